// Every month that has a proof, and the form that starts one.
import type { Request } from 'express';
import { DateTime } from 'luxon';
import type { VNode } from 'preact';
import {
  listMonthsOfAll,
  provableStrategies,
  type Months,
  type MonthSummary,
} from '../../../activities/months/admin/index.js';
import type { Proof } from '../../../activities/months/store/model.js';
import { outcomes } from '../../../activities/contract/catalogue/verdicts.js';
import { cover, headings } from '../../../activities/contract/catalogue/workbook.js';
import { grouped } from '../../../activities/contract/words.js';
import type { Tone } from '../health.js';
import { Refused } from '../refused.js';
import { subtitleOf } from '../subtitles.js';
import { paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { acting, actions, frame, heads, months as words } from '../words.js';
import type { Page } from './layout.js';
import { ActionForm, Badge, Card, Detail, Field, Heading, Notice, StrategyLink, Table, Time } from './parts.js';
import { Now, VERDICT_TONES } from './status.js';

const MONTHS_OFFERED = 36;
const MONTHS_LAST = 15_000;

/** An equal proof is no longer green once its month has changes that nobody has looked at. */
export const toneOfProof = ({ outcome }: Proof, { waiting }: MonthSummary): Tone =>
  outcome === 'equal' && waiting > 0 ? 'idle' : VERDICT_TONES[outcome];

export const Outcome = ({ proof, tone }: { proof: Proof; tone: Tone }): VNode => (
  <Badge tone={tone} label={outcomes[proof.outcome]} />
);

export const Download = ({ proof }: { proof: Proof }): VNode => (
  <a class="whole" href={paths.workbook(proof.id)}>
    {useVisit().t(words.download)}
  </a>
);

/** With `only`, of one strategy. */
function readMonths({ backend, config, overview }: Visit, only?: string): Promise<Months> {
  const provable = provableStrategies(config).map(({ name }) => name);
  if (only && !provable.includes(only)) throw new Refused('notFound');
  const applied = overview!.strategies.filter(
    ({ strategy, problemDetails }) =>
      (only ? strategy === only : provable.includes(strategy)) &&
      problemDetails.every(({ key }) => key !== 'notApplied'),
  );
  // A proof that has just ended, or a change that has just been seen, shows at once.
  const news = applied.map(({ strategy, jobs, problemDetails }) => [
    strategy,
    jobs.flatMap(({ kind, id }) => (kind === 'prove' ? id : [])),
    problemDetails.flatMap(({ kind, message }) => (kind === 'closed-month' ? message : [])),
  ]);
  const names = applied.map(({ strategy }) => strategy);
  return backend.shared(`months ${String(news)}`, MONTHS_LAST, () => listMonthsOfAll(backend.systems, names));
}

export async function monthsPage(visit: Visit, { params }: Request): Promise<Page> {
  const { t, config, person } = visit;
  const only = params.name && strategyNamed(visit, params.name).name;
  const { months, unfinished } = await readMonths(visit, only);
  const isSetUp = provableStrategies(config).length > 0;
  const content = (
    <>
      <Heading title={t(frame.months)} strategy={only} />
      <Card id="prove">
        <p>{t(isSetUp ? words.about : words.notSetUp)}</p>
        {isSetUp && person!.mayAct && <ProveForm only={only} />}
      </Card>
      <UnderWay only={only} />
      {unfinished.map(({ strategy, summary }) => (
        <Notice tone="bad" title={words.unfinished(strategy)}>
          <Detail lines={[summary]} />
        </Notice>
      ))}
      {isSetUp && (
        <Card id="months">
          <List months={months} />
        </Card>
      )}
    </>
  );
  return { title: frame.months, section: 'months', live: true, content };
}

function ProveForm({ only }: { only?: string }): VNode {
  const { t, config, zone } = useVisit();
  const now = DateTime.now().setZone(zone);
  const offered = Array.from({ length: MONTHS_OFFERED }, (_, back) =>
    now.minus({ months: back }).toISODate()!.slice(0, 7),
  );
  return (
    <ActionForm kind="prove" strategy={only} as="row fields">
      {!only && (
        <Field label={heads.strategy}>
          <select name="strategy">
            {provableStrategies(config).map((strategy) => (
              <option value={strategy.name}>{`${strategy.name} (${t(subtitleOf(strategy))})`}</option>
            ))}
            <option value="">{t(acting.allStrategies)}</option>
          </select>
        </Field>
      )}
      <Field label={words.month}>
        <select name="month">
          {offered.map((month, back) => (
            <option selected={back === 1}>{month}</option>
          ))}
        </select>
      </Field>
      <button class="primary">{t(actions.prove)}</button>
    </ActionForm>
  );
}

export function UnderWay({ only }: { only?: string }): VNode | null {
  const rows = useVisit().overview!.strategies.flatMap((seen) => {
    const jobs = seen.jobs.filter(({ kind }) => kind === 'prove');
    return jobs.length > 0 && (only ?? seen.strategy) === seen.strategy ? { ...seen, jobs } : [];
  });
  return rows.length === 0 ? null : (
    <Card id="under-way" title={words.underWay}>
      <Table
        rows={rows}
        columns={[
          { head: heads.strategy, cell: ({ strategy }) => <StrategyLink name={strategy} /> },
          { head: heads.now, cell: (seen) => <Now seen={seen} /> },
        ]}
      />
    </Card>
  );
}

function List({ months }: { months: MonthSummary[] }): VNode {
  const { t, time, skip } = useVisit();
  return (
    <Table
      rows={months.slice(skip)}
      paged
      empty={months.length === 0 ? words.none : undefined}
      idOf={({ strategy, month }) => `month-${strategy}-${month}`}
      columns={[
        {
          head: words.month,
          cell: ({ strategy, month }) => (
            <a class="whole" href={paths.month(strategy, month)}>
              {month}
            </a>
          ),
        },
        { head: heads.strategy, cell: ({ strategy }) => strategy },
        {
          head: headings.verdict,
          cell: (summary) => <Outcome proof={summary.proof} tone={toneOfProof(summary.proof, summary)} />,
          note: ({ proof }) => <Time at={proof.provedAt} />,
        },
        { head: heads.rows, number: true, cell: ({ proof }) => grouped(proof.rows) },
        {
          head: headings.close,
          cell: ({ strategy, month, close, changes, waiting }) =>
            close ? (
              <>
                {t(cover.closed(close.closed.by, time(close.closed.at)))}
                <small class={waiting > 0 ? 'toned warn' : undefined}>
                  {changes > 0 ? (
                    <a href={paths.month(strategy, month)}>{t(cover.changes(changes, waiting))}</a>
                  ) : (
                    t(words.noChanges)
                  )}
                </small>
              </>
            ) : (
              <span class="muted">{t(words.open)}</span>
            ),
        },
        { head: words.workbook, cell: ({ proof }) => <Download proof={proof} /> },
      ]}
    />
  );
}
