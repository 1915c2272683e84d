// Keeps the table behind a view equal to its SQL, by following the journals of the mirrors that it reads.
import { randomUUID } from 'node:crypto';
import { quoted } from '../../strategies/load/business-views/sql.js';
import type { KeptView, ViewDataCentre } from '../../strategies/view-model.js';
import { countOf, type Session } from '../databases/mysql/database.js';
import { literal } from '../databases/mysql/statements.js';
import { findMissed, readStretch } from '../journal/follow/cursor.js';
import { countAfter, journalEnd } from '../journal/store.js';
import { billsTiedTo, formerLinks } from './changes.js';
import { tablesOf, type Judgement, type Placed, type SourceFacts } from './lacks.js';
import { insertOf, listOf, selectsOf, type Bills } from './statements.js';
import type { ViewState } from './store.js';

export interface Keeping {
  tx: Session;
  kept: KeptView;
  judged: Judgement;
  facts: ReadonlyMap<string, SourceFacts & { journalEnd: number }>;
  /** The cursors in it are moved. */
  state: ViewState;
}

const ENTRIES_AT_ONCE = 2000;
/** A mirror that commits meanwhile can show a bill twice, or not at all, until its entries have been followed too. */
const MOST_ROUNDS = 3;
/** Following an entry costs more than working out this many rows together with all the others. */
const ROWS_FOR_AN_ENTRY = 3;
/** A copy that is further behind than this compares the whole view. */
const REMEMBERED = { bills: 5000, steps: 50 };

function noteRewritten(state: ViewState, bills?: Bills): void {
  const step = { id: randomUUID(), bills: [...(bills?.values() ?? [])].flatMap((keys) => [...keys]) };
  const steps = [...((bills && state.rewritten) ?? []), step].slice(-REMEMBERED.steps);
  while (steps.slice(1).reduce((sum, one) => sum + one.bills.length, 0) > REMEMBERED.bills) steps.shift();
  state.rewritten = [{ id: steps[0]!.id, bills: [] }, ...steps.slice(1)];
}

async function makeRows(
  { tx, kept, judged, state }: Keeping,
  dataCentre: ViewDataCentre,
  bills?: Bills,
): Promise<void> {
  noteRewritten(state, bills);
  const connection = literal(dataCentre.connection);
  for (const [form, keys] of bills ?? []) {
    const own = `bill_id IN (${listOf(keys)}) AND form = ${literal(form)} AND connection = ${connection}`;
    if (keys.size > 0) await tx.run(`DELETE FROM ${quoted(kept.table)} WHERE ${own}`);
  }
  for (const select of selectsOf(kept.statements, dataCentre, { bills, doubted: judged.doubted }))
    await tx.run(insertOf(kept, select, { connection, form: 'v.form', bill_id: 'v.bill_id' }, judged.emptyColumns));
}

async function makeAllRows(keeping: Keeping): Promise<void> {
  const { tx, kept, facts, state } = keeping;
  for (const [strategy, { id }] of facts) state.sources[strategy]!.cursor = await journalEnd(tx, id);
  await tx.run(`DELETE FROM ${quoted(kept.table)}`);
  for (const dataCentre of kept.dataCentres) await makeRows(keeping, dataCentre);
}

/** Hands over the bills that have changed since the cursor, some at a time. False if the journal cannot tell which. */
export async function followChanges(
  { tx, facts, state }: Keeping,
  { dataCentre, source, table }: Placed,
  work: (bills: Bills) => Promise<void>,
): Promise<boolean> {
  const [{ id }, known] = [facts.get(table.strategy)!, state.sources[table.strategy]!];
  const end = await journalEnd(tx, id);
  while (known.cursor !== end) {
    if (known.cursor === undefined || known.cursor > end || source.isLookup) return false;
    const stretch = await readStretch(tx, id, known.cursor, ENTRIES_AT_ONCE);
    const { gaps, isUnknown } = await findMissed(tx, id, known.cursor);
    if (!stretch || isUnknown || Object.keys(gaps).length > 0) return false;
    const entries = stretch.entries.filter(({ position }) => position <= end);
    const former = formerLinks(table, entries);
    const changed = new Map([[source.form, new Set(entries.map(({ bill }) => bill))]]);
    const bills = former && (await billsTiedTo(tx, dataCentre, changed, former));
    if (!bills) return false;
    await work(bills);
    known.cursor = Math.min(stretch.upTo, end);
  }
  return true;
}

/** Whether so much has changed that it is less work to make every row again. It reads in step with the entries. */
async function isMassChange({ tx, kept, facts, state }: Keeping): Promise<boolean> {
  const tables = [...new Map(tablesOf(kept).map(({ table }) => [table.strategy, table])).values()];
  let entries = 0;
  for (const { strategy } of tables) {
    const [{ id, journalEnd }, { cursor }] = [facts.get(strategy)!, state.sources[strategy]!];
    if (cursor !== undefined && cursor < journalEnd) entries += await countAfter(tx, id, cursor);
  }
  if (entries <= ENTRIES_AT_ONCE) return false;
  let rows = entries * ROWS_FOR_AN_ENTRY;
  for (const { table } of tables) {
    rows -= await countOf(tx, `SELECT COUNT(*) FROM (SELECT 1 FROM ${quoted(table)} LIMIT ${rows}) counted`);
    if (rows === 0) return false;
  }
  return true;
}

export async function keepRows(keeping: Keeping, isNew: boolean): Promise<void> {
  if (isNew || (await isMassChange(keeping))) await makeAllRows(keeping);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const before = JSON.stringify(keeping.state.sources);
    for (const placed of tablesOf(keeping.kept)) {
      if (await followChanges(keeping, placed, (bills) => makeRows(keeping, placed.dataCentre, bills))) continue;
      await makeAllRows(keeping);
      break;
    }
    if (JSON.stringify(keeping.state.sources) === before) return;
  }
}
