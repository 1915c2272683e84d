// Finding a bill, and its trace.
import type { Request } from 'express';
import type { VNode } from 'preact';
import { isTraceable, searchBill, type Search } from '../../../activities/admin/console/search.js';
import { traceBill, type Trace, type TracedBill } from '../../../activities/journal/trace/index.js';
import { differenceKinds } from '../../../activities/contract/catalogue/letters.js';
import { phrases } from '../../../activities/contract/catalogue/text.js';
import { labelOf } from '../../../activities/display/columns.js';
import { hasNoBills, nameRow, namingOf } from '../../../activities/display/rows.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { columnsHolding, rowKeyField } from '../../../activities/targets/mysql/layout.js';
import type { Cells } from '../../../activities/journal/store.js';
import { groupNeighbours } from '../../../activities/runtime/collections.js';
import type { Strategy } from '../../../strategies/model.js';
import { within } from '../../../activities/runtime/within.js';
import { field } from '../fields.js';
import { Refused } from '../refused.js';
import { paths, strategyNamed, useVisit, type Visit } from '../visit.js';
import { bills as words, causes, ledgerStates, whyItDiffers } from '../words/bills.js';
import { frame, heads } from '../words/frame.js';
import { BillRows, byColumn } from './bill-rows.js';
import { Cell, Edits, FieldName, RowName, tableOf } from './cells.js';
import type { Page } from './layout.js';
import { Act, Card, Detail, Facts, Heading, Notice, Table, Time, Value } from './parts.js';

const MOST_SHOWN = 200;
const LONGEST_NUMBER = 255;
const TIME_FOR_KINGDEE = 1000;
/** An open page asks again after five seconds. */
const ANSWER_LASTS = 15_000;

function numberIn({ query }: Request): string {
  const number = field(query, 'number');
  if (number.length > LONGEST_NUMBER) throw new Refused('badRequest');
  return number;
}

export async function searchPage({ t, config, backend }: Visit, request: Request): Promise<Page | string> {
  const typed = numberIn(request);
  const search = typed ? await searchBill(backend.systems, typed) : undefined;
  const only = search?.found.length === 1 && search.unsearched.length === 0 && search.found[0];
  if (only) return paths.bill(only.strategy, only.number);

  const links = (found: Search['found'], showsNumbers = false): VNode => (
    <ul class="tiles wide">
      {found.map(({ strategy, number }) => (
        <li>
          <a class="card" href={paths.bill(strategy, number)}>
            <Value of={showsNumbers ? number : t(nameOfStrategy(config, strategy))} />
            {showsNumbers && <small>{t(nameOfStrategy(config, strategy))}</small>}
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
            maxLength={LONGEST_NUMBER}
            required
            autoFocus={!search}
          />
          <button class="primary">{t(words.search)}</button>
        </form>
        <p class="muted">{t(words.hint)}</p>
      </Card>
      {search && search.unsearched.length > 0 && <Notice tone="warn" title={words.unsearched(search.unsearched)} />}
      {search && search.found.length > 0 && (
        <Card title={search.byEnding ? words.endIn(typed) : words.foundIn}>
          {links(search.found, search.byEnding)}
          {search.hasMore && <p class="muted">{t(words.typeMore)}</p>}
        </Card>
      )}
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

/** If Kingdee is slow, it gives what the hub knows, and keeps Kingdee's answer for the page's next request. */
async function traceSoon({ backend }: Visit, strategy: Strategy, typed: string): Promise<Trace & { isAsking?: true }> {
  const key = JSON.stringify(['trace', strategy.name, typed]);
  const asking = backend.shared(key, ANSWER_LASTS, () => traceBill(backend.systems, strategy, typed));
  const answer = await within<Trace | undefined>(TIME_FOR_KINGDEE, asking, () => undefined);
  if (!answer)
    return { ...(await traceBill(backend.systems, strategy, typed, { withoutKingdee: true })), isAsking: true };
  backend.forget(key);
  return answer;
}

export async function billPage(visit: Visit, request: Request): Promise<Page> {
  const { t, time } = visit;
  const [strategy, typed] = [strategyNamed(visit, request.params.name), numberIn(request)];
  if (!typed || !isTraceable(strategy)) throw new Refused('notFound');
  const { bills, unasked, journalFrom, isAsking } = await traceSoon(visit, strategy, typed);
  const number = bills.find((bill) => bill.number)?.number ?? typed;
  const title = titleOfBill(strategy, bills[0]) ?? number;
  const content = (
    <>
      <Heading title={<Value of={title} />} strategy={strategy.name}>
        {bills.length > 0 && <Act kind="replay-bill" strategy={strategy.name} fields={{ bill: number }} />}
      </Heading>
      {isAsking && (
        <div id="asking">
          <Notice tone="idle" title={words.asking} />
        </div>
      )}
      {unasked && (
        <Notice tone="warn" title={words.unasked}>
          <Detail lines={[unasked]} />
        </Notice>
      )}
      {bills.length === 0 && !isAsking && <Card>{t(unasked ? words.notFound(typed) : words.unknown)}</Card>}
      {bills.map((bill) => (
        <Bill strategy={strategy} bill={bill} />
      ))}
      {bills.length > 0 && journalFrom && <small>{t(words.journalFrom(time(journalFrom)))}</small>}
    </>
  );
  return { title, section: 'bills', live: isAsking, content };
}

/** Its number as the table spells it, whatever was typed. A row of balances has a name in place of a number. */
function titleOfBill(strategy: Strategy, bill?: TracedBill): string | null | undefined {
  if (strategy.kind !== 'mirror' || !bill || bill.number) return bill?.number;
  const { columns, source } = strategy;
  const row = bill.rows?.[0] ?? bill.past.findLast(({ action }) => action === 'removed')?.old;
  const [number] = columnsHolding(columns, source.billNumber);
  return number ? row?.[number.name] : hasNoBills(strategy) ? nameRow(namingOf(strategy), row) : undefined;
}

type Known = (rowKey: string) => { row?: Cells; name?: string | null };

/** Of two rows with one key, the later counts. */
function rowsByKey(strategy: Strategy, rows: Cells[]): Known {
  if (strategy.kind !== 'mirror') return () => ({});
  const [key, naming] = [columnsHolding(strategy.columns, rowKeyField(strategy))[0]!.name, namingOf(strategy)];
  const known = new Map(rows.map((row) => [row[key], { row, name: nameRow(naming, row) }]));
  return (rowKey) => known.get(rowKey) ?? {};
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
  const jobs = groupNeighbours(past, ({ job, cause }) => `${job} ${cause}`).reverse();
  const isEqual = differences.length === 0;
  const inKingdeeNow = kingdee.map((row) => byColumn(tableOf(strategy), row));
  const shown = rows?.length ? rows : inKingdeeNow;
  const lastEntries = new Map(past.map((entry) => [entry.rowKey, entry]));
  const removed = [...lastEntries.values()].flatMap(({ action, old }) => (action === 'removed' && old ? [old] : []));
  const everHad = past.flatMap(({ action, old, new: now }) => (action === 'changed' ? [] : [(old ?? now)!]));
  const known = rowsByKey(strategy, [...everHad, ...inKingdeeNow, ...(rows ?? [])]);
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
            [words.id, <Value of={id} />, step],
            inKingdee && [words.inKingdee, t(given[inKingdee])],
            bill.changedBy && [words.changedBy, <Value of={bill.changedBy.name} />, bill.changedBy.at],
            bill.auditedBy && [words.auditedBy, <Value of={bill.auditedBy.name} />, bill.auditedBy.at],
            rows && [words.inTable, t(words.rowCount(rows.length))],
          ]}
        />
        {!isEqual && <Differences strategy={strategy} differences={differences} known={known} />}
      </Card>
      {past.length > 0 && (
        <Card title={words.past}>
          <Table
            rows={jobs}
            most={MOST_SHOWN}
            columns={[
              { head: heads.when, cell: ([first]) => <Time at={first!.seenAt} /> },
              {
                head: heads.change,
                cell: (entries) => (
                  <Edits
                    strategy={strategy}
                    entries={entries.map((one) => ({ ...one, line: known(one.rowKey).name }))}
                    row={known(entries[0]!.rowKey).row}
                  />
                ),
              },
              { head: words.cause, cell: ([first]) => t(causes[first!.cause]) },
            ]}
          />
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
              { head: heads.change, cell: ({ old, value }) => [<Value of={old} />, ' → ', <Value of={value} />] },
              { head: heads.state, cell: ({ state }) => (ledgerStates[state] ? t(ledgerStates[state]) : state) },
            ]}
          />
        </Card>
      )}
      {shown.length > 0 && (
        <Card title={shown === rows ? words.inTable : words.inKingdee}>
          <BillRows strategy={strategy} rows={shown} />
        </Card>
      )}
      {removed.length > 0 && (
        <Card id="removed" title={rows?.length ? words.deletedLines : words.deletedBill}>
          <BillRows strategy={strategy} rows={removed} />
        </Card>
      )}
    </>
  );
}

function Differences({
  strategy,
  differences,
  known,
}: {
  strategy: Strategy;
  differences: TracedBill['differences'];
  known: Known;
}): VNode {
  const { t } = useVisit();
  const table = tableOf(strategy);
  type Difference = (typeof differences)[number];
  const side = (name: 'kingdee' | 'target') => (row: Difference) =>
    row.columns[0] && <Cell table={table} name={row.columns[0]} of={row[name]} row={known(row.rowKey).row} exact />;
  const hasCells = differences.some(({ columns }) => columns[0]);
  return (
    <Table
      rows={differences}
      most={MOST_SHOWN}
      columns={[
        { head: heads.row, cell: ({ rowKey }) => <RowName name={known(rowKey).name} rowKey={rowKey} /> },
        {
          head: heads.difference,
          cell: ({ difference = 'unproven' }) => t(differenceKinds[difference as keyof typeof differenceKinds]),
          note: ({ columns }) =>
            columns.length > 0 &&
            columns.map((name, at) => [at > 0 && <br />, <FieldName table={table} name={name} />]),
        },
        hasCells && { head: heads.kingdee, cell: side('kingdee') },
        hasCells && { head: heads.target, cell: side('target') },
        {
          head: heads.reason,
          cell: ({ cause }) => t(whyItDiffers[cause]),
          note: ({ obstacle }) =>
            obstacle &&
            [obstacle.column && t(labelOf(table, obstacle.column)), t(obstacle.text)].filter(Boolean).join(': '),
        },
      ]}
    />
  );
}
