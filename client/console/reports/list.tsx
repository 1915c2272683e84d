// Every business view, and what each still needs.
import { describeLacks } from '../../../activities/contract/catalogue/views.js';
import { listTables } from '../../../activities/views/query/index.js';
import type { Table } from '../../../activities/views/query/model.js';
import type { Page } from '../pages/layout.js';
import { Badge, Card, Facts, Heading } from '../pages/parts.js';
import { paths, type Visit } from '../visit.js';
import { reports as words } from './words.js';

export async function reportsPage({ t, config, backend }: Visit): Promise<Page> {
  const all = await listTables(backend.hub(), config, ['view', 'own']);
  const isMade = ({ kind, strategies, answers }: Table): boolean => kind === 'own' || strategies.length > 0 || answers;
  const [made, unmade] = [all.filter(isMade), all.filter((table) => !isMade(table))];
  const sharesLabel = ({ label }: Table): boolean => made.filter((other) => other.label.en === label.en).length > 1;
  const content = (
    <>
      <Heading title={t(words.title)} />
      {made.length === 0 && <Card>{t(words.none)}</Card>}
      <ul class="tiles wide">
        {made.map((table) => (
          <li>
            <a class="card" href={paths.report(table.name)}>
              <span>
                {t(table.label)} {sharesLabel(table) && <span class="aside">{table.name}</span>}{' '}
                {!table.answers && <Badge tone="warn" label={words.refuses} />}
                {table.answers && table.lacks.length > 0 && <Badge tone="warn" label={words.partial} />}
              </span>
              {table.meaning && <small>{t(table.meaning).replace(/(?<=\. |。).*/s, '')}</small>}
            </a>
          </li>
        ))}
      </ul>
      {unmade.length > 0 && (
        <Card>
          <details>
            <summary>{t(words.notMade)}</summary>
            <Facts as="list" of={unmade.map(({ label, lacks }) => [label, t(describeLacks(lacks))])} />
          </details>
        </Card>
      )}
    </>
  );
  return { title: words.title, section: 'reports', content };
}
