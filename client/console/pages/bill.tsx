// Finding a bill, and its trace.
import type { VNode } from 'preact';
import { isTraceable, type Search } from '../../../activities/admin/console/search.js';
import type { Trace, TracedBill } from '../../../activities/journal/trace/index.js';
import { differenceKinds, letterReason } from '../../../activities/contract/catalogue/letters.js';
import { phrases } from '../../../activities/contract/catalogue/text.js';
import type { Cells, Entry } from '../../../activities/journal/store.js';
import type { Strategy } from '../../../strategies/model.js';
import { subtitleOf } from '../subtitles.js';
import { paths, useVisit, type Visit } from '../visit.js';
import { bills as words, causes, frame, heads, ledgerStates, whyItDiffers } from '../words.js';
import { Cell, Edits, FieldName } from './cells.js';
import type { Page } from './layout.js';
import { Act, Card, Detail, Facts, Grid, Heading, Notice, Table, Time, Value } from './parts.js';

const MOST_SHOWN = 200;

export function searchPage({ t, config }: Visit, typed: string, search?: Search): Page {
  const links = (found: Search['found']): VNode => (
    <ul class="tiles wide">
      {found.map(({ strategy, number }) => (
        <li>
          <a class="card" href={paths.bill(strategy, number)}>
            {strategy}
            <small>{t(subtitleOf(config.strategies[strategy]!))}</small>
          </a>
        </li>
      ))}
    </ul>
  );
  const traceable = Object.values(config.strategies).filter(isTraceable);
  const content = (
    <>
      <Heading title={t(words.title)} />
      <Card>
        <form action="/bills" role="search" class="row search">
          <input
            name="number"
            value={typed}
            aria-label={t(words.number)}
            placeholder={t(words.number)}
            maxLength={255}
            required
            autoFocus={!search}
          />
          <button class="primary">{t(words.search)}</button>
        </form>
        <p class="muted">{t(words.hint)}</p>
      </Card>
      {search && search.unsearched.length > 0 && <Notice tone="warn" title={words.unsearched(search.unsearched)} />}
      {search && search.found.length > 0 && <Card title={words.foundIn}>{links(search.found)}</Card>}
      {search?.found.length === 0 && (
        <Card title={words.notFound(typed)}>
          <p>{t(words.askKingdee)}</p>
          {links(traceable.map(({ name }) => ({ strategy: name, number: typed })))}
        </Card>
      )}
    </>
  );
  return { title: words.title, section: 'bills', content };
}

export function billPage(
  { t, time }: Visit,
  strategy: Strategy,
  typed: string,
  { bills, unasked, journalFrom }: Trace,
): Page {
  const number = bills.find((bill) => bill.number)?.number ?? typed;
  const content = (
    <>
      <Heading title={<Value of={number} />} strategy={strategy.name}>
        {bills.length > 0 && <Act kind="replay-bill" strategy={strategy.name} fields={{ bill: number }} />}
      </Heading>
      {unasked && (
        <Notice tone="warn" title={words.unasked}>
          <Detail lines={[unasked]} />
        </Notice>
      )}
      {bills.length === 0 && <Card>{t(unasked ? words.notFound(typed) : words.unknown)}</Card>}
      {bills.map((bill) => (
        <Bill strategy={strategy} bill={bill} />
      ))}
      {bills.length > 0 && journalFrom && <small>{t(words.journalFrom(time(journalFrom)))}</small>}
    </>
  );
  return { title: number, section: 'bills', content };
}

/** Newest first, those of one job together. */
function byJob(past: Entry[]): Entry[][] {
  const jobs: Entry[][] = [];
  for (const entry of past) {
    const [last] = jobs.at(-1) ?? [];
    if (last?.job === entry.job && last.cause === entry.cause) jobs.at(-1)!.push(entry);
    else jobs.push([entry]);
  }
  return jobs.reverse();
}

function Bill({ strategy, bill }: { strategy: Strategy; bill: TracedBill }): VNode {
  const { t, time } = useVisit();
  const { id, step, inKingdee, kingdee = [], rows, differences, past, writebacks } = bill;
  const lines = words.lineCount(kingdee.length);
  const given = {
    'within the filter': lines,
    'outside the filter': phrases(lines, words.outsideFilter),
    'not given': words.notGiven,
  };
  const jobs = byJob(past);
  const isEqual = differences.length === 0;
  const shown = rows?.length ? rows : kingdee;
  return (
    <>
      <Card>
        {inKingdee && (
          <Notice
            tone={isEqual ? 'good' : 'warn'}
            title={frame.asOf(isEqual ? words.equal : words.differs, time(Date.now()))}
          />
        )}
        <Facts
          of={[
            [
              words.id,
              <>
                <Value of={id} />
                {step && <small>{step}</small>}
              </>,
            ],
            inKingdee && [words.inKingdee, t(given[inKingdee])],
            rows && [words.inTable, t(words.rowCount(rows.length))],
          ]}
        />
        {!isEqual && <Differences strategy={strategy} differences={differences} />}
      </Card>
      {past.length > 0 && (
        <Card title={words.past}>
          <Table
            rows={jobs.slice(0, MOST_SHOWN)}
            columns={[
              { head: heads.when, cell: ([first]) => <Time at={first!.seenAt} /> },
              { head: heads.change, cell: (entries) => <Edits strategy={strategy} entries={entries} /> },
              { head: words.cause, cell: ([first]) => t(causes[first!.cause]) },
            ]}
          />
          <Rest total={jobs.length} />
        </Card>
      )}
      {writebacks.length > 0 && (
        <Card title={words.writtenBack}>
          <Table
            rows={writebacks.toReversed()}
            columns={[
              { head: heads.when, cell: ({ writtenAt }) => <Time at={writtenAt} /> },
              { head: heads.target, cell: ({ table }) => <code>{table}</code> },
              { head: heads.row, cell: ({ key }) => <Value of={key} /> },
              {
                head: heads.change,
                cell: ({ old, value }) => (
                  <>
                    <Value of={old} /> → <Value of={value} />
                  </>
                ),
              },
              { head: heads.state, cell: ({ state }) => (ledgerStates[state] ? t(ledgerStates[state]) : state) },
            ]}
          />
        </Card>
      )}
      {shown.length > 0 && (
        <Card title={shown === rows ? words.inTable : words.inKingdee}>
          <Rows strategy={strategy} rows={shown} />
        </Card>
      )}
    </>
  );
}

function Rest({ total }: { total: number }): VNode | null {
  const { t } = useVisit();
  return total > MOST_SHOWN ? <p class="muted">{t(frame.firstOf(MOST_SHOWN, total))}</p> : null;
}

function Differences({ strategy, differences }: { strategy: Strategy; differences: TracedBill['differences'] }): VNode {
  const { t } = useVisit();
  type Difference = (typeof differences)[number];
  const side = (name: 'kingdee' | 'target') => (row: Difference) =>
    row.columns[0] && <Cell strategy={strategy} name={row.columns[0]} of={row[name]} />;
  return (
    <>
      <Table
        rows={differences.slice(0, MOST_SHOWN)}
        columns={[
          { head: heads.row, cell: ({ rowKey }) => <Value of={rowKey} /> },
          {
            head: heads.difference,
            cell: ({ difference = 'unproven', columns }) => (
              <>
                {t(differenceKinds[difference as keyof typeof differenceKinds])}
                {columns.map((name) => (
                  <small>
                    <FieldName strategy={strategy} name={name} />
                  </small>
                ))}
              </>
            ),
          },
          differences.some(({ columns }) => columns[0]) && { head: heads.kingdee, cell: side('kingdee') },
          differences.some(({ columns }) => columns[0]) && { head: heads.target, cell: side('target') },
          {
            head: heads.reason,
            cell: ({ cause, obstacle }) => (
              <>
                {t(whyItDiffers[cause])}
                {obstacle && (
                  <small>{[obstacle.column, t(letterReason(obstacle.reason))].filter(Boolean).join(': ')}</small>
                )}
              </>
            ),
          },
        ]}
      />
      <Rest total={differences.length} />
    </>
  );
}

/** A form has many columns, so what all lines share is shown once. */
function Rows({ strategy, rows }: { strategy: Strategy; rows: Cells[] }): VNode {
  const { t } = useVisit();
  const names = Object.keys(rows[0]!);
  const varying = names.filter((name) => rows.some((row) => row[name] !== rows[0]![name]));
  return (
    <>
      <dl class="cells">
        {names
          .filter((name) => !varying.includes(name))
          .map((name) => (
            <div>
              <dt>
                <FieldName strategy={strategy} name={name} />
              </dt>
              <dd>
                <Cell strategy={strategy} name={name} of={rows[0]![name]} />
              </dd>
            </div>
          ))}
      </dl>
      {varying.length > 0 && (
        <>
          <h3>{t(words.lines)}</h3>
          <Grid
            label={t(words.lines)}
            head={varying.map((name) => (
              <FieldName strategy={strategy} name={name} />
            ))}
            rows={rows
              .slice(0, MOST_SHOWN)
              .map((row) => varying.map((name) => <Cell strategy={strategy} name={name} of={row[name]} />))}
          />
          <Rest total={rows.length} />
        </>
      )}
    </>
  );
}
