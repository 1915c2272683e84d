// Finding a bill, and its trace.
import type { VNode } from 'preact';
import { isTraceable, type Search } from '../../../activities/admin/console/search.js';
import type { Trace, TracedBill } from '../../../activities/admin/trace/index.js';
import { differenceKinds, letterReason } from '../../../activities/contract/catalogue/letters.js';
import { phrases } from '../../../activities/contract/catalogue/text.js';
import type { Cells, Change } from '../../../activities/hub/journal.js';
import type { Column, Strategy } from '../../../strategies/model.js';
import { subtitleOf } from '../subtitles.js';
import { paths, useVisit, type Visit } from '../visit.js';
import { bills as words, causes, changes, frame, heads, ledgerStates, whyItDiffers } from '../words.js';
import type { Page } from './layout.js';
import { Act, Card, decimal, Detail, Facts, Grid, Heading, Notice, Table, Time, Value } from './parts.js';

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

const columnsOf = (strategy: Strategy): Column[] => (strategy.kind === 'mirror' ? strategy.columns : []);

interface Field {
  strategy: Strategy;
  /** A column's, or a Kingdee field's. */
  name: string;
}

const columnOf = ({ strategy, name }: Field): Column | undefined =>
  columnsOf(strategy).find((column) => column.name === name) ?? columnsOf(strategy).find(({ from }) => from === name);

/** Labels are Kingdee's own, in Chinese. */
function FieldName(field: Field): VNode {
  const label = useVisit().language === 'zh' && columnOf(field)?.label;
  return <span title={field.name}>{label || field.name}</span>;
}

function Cell({ of, ...field }: Field & { of?: string | null }): VNode {
  const type = columnOf(field)?.type;
  return (
    <Value
      of={of && (type === 'decimal' ? decimal(of) : type === 'datetime' ? of.replace(/( 00:00:00)?(\.0+)?$/, '') : of)}
    />
  );
}

export function Changed({
  strategy,
  change,
}: {
  strategy: Strategy;
  change: Pick<Change, 'action' | 'old' | 'new'>;
}): VNode {
  const { t } = useVisit();
  if (change.action !== 'changed') return <>{t(changes[change.action])}</>;
  return (
    <ul>
      {Object.entries(change.new!).map(([name, value]) => (
        <li>
          <span class="aside">
            <FieldName strategy={strategy} name={name} />
          </span>{' '}
          <del>
            <Cell strategy={strategy} name={name} of={change.old![name]} />
          </del>
          {' → '}
          <ins>
            <Cell strategy={strategy} name={name} of={value} />
          </ins>
        </li>
      ))}
    </ul>
  );
}

function Bill({ strategy, bill }: { strategy: Strategy; bill: TracedBill }): VNode {
  const { t } = useVisit();
  const { id, step, inKingdee, kingdee = [], rows, differences, past, writebacks } = bill;
  const lines = words.lineCount(kingdee.length);
  const given = {
    'within the filter': lines,
    'outside the filter': phrases(lines, words.outsideFilter),
    'not given': words.notGiven,
  };
  const isEqual = differences.length === 0;
  const shown = rows?.length ? rows : kingdee;
  return (
    <>
      <Card>
        {inKingdee && <Notice tone={isEqual ? 'good' : 'warn'} title={isEqual ? words.equal : words.differs} />}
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
            rows && [words.inTable, t(words.lineCount(rows.length))],
          ]}
        />
        {!isEqual && <Differences strategy={strategy} differences={differences} />}
      </Card>
      {past.length > 0 && (
        <Card title={words.past}>
          <Table
            rows={past.toReversed().slice(0, MOST_SHOWN)}
            columns={[
              { head: heads.when, cell: ({ seenAt }) => <Time at={seenAt} /> },
              { head: heads.row, cell: ({ rowKey }) => <Value of={rowKey} /> },
              { head: heads.change, cell: (change) => <Changed strategy={strategy} change={change} /> },
              { head: words.cause, cell: ({ cause }) => t(causes[cause]) },
            ]}
          />
          <Rest total={past.length} />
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
