// Undoes a job in a mirror's table, a whole bill at a time, so that no bill is left half of one version.
import type { Mirror } from '../../../strategies/model.js';
import { saveRowDigests, type RowDigests } from '../../hub/row-digests.js';
import {
  columnsThatDiffer,
  appendChanges,
  billsOfJob,
  entriesOfBills,
  type Cells,
  type Change,
  type Entry,
} from '../store.js';
import type { Session } from '../../databases/mysql/database.js';
import { digestOfRow } from '../../targets/mysql/row-digest.js';
import { layoutOf, requireShape, type Layout } from '../../targets/mysql/layout.js';
import { layoutDigest } from '../record/recorder.js';
import { rewind, rewindOne, rowsOf, withoutRepairs, type Rows } from '../follow/rewind.js';
import type { TableShape } from '../../targets/mysql/table-shape.js';
import { findRefused, runAsOne } from '../../targets/mysql/table.js';
import { byBill, wholeRows } from '../../targets/mysql/whole-rows.js';
import { statementsFor } from './statements.js';
import { doubtBills, type Undoing, type UndoneBill } from './undoing.js';

/** A page is held in memory with its bills' other rows. */
const AT_ONCE = { entries: 5000, bills: 2000 };

export async function* undoInMirror(undoing: Undoing, mirror: Mirror): AsyncGenerator<UndoneBill> {
  const { scope, undone, transaction } = undoing;
  const shape = await transaction((tx) => requireShape(tx, mirror));
  const refused: string[] = [];
  for (let bills: string[] = [], more = true; more; more = bills.length > 0) {
    const after = bills.at(-1);
    const page = await transaction(async (tx) => {
      bills = (await billsOfJob(tx, scope.strategy, undone, AT_ONCE.entries, after)).slice(0, AT_ONCE.bills);
      return undoBills(tx, undoing, mirror, shape, bills);
    });
    for (const bill of page) {
      if (bill.isRefused) refused.push(bill.bill);
      else yield bill;
    }
  }
  // A row that the job moved to another bill can go back once that bill has let it go.
  if (refused.length > 0) yield* await transaction((tx) => undoBills(tx, undoing, mirror, shape, refused));
}

async function undoBills(
  tx: Session,
  { scope, undone, make }: Undoing,
  mirror: Mirror,
  shape: TableShape,
  bills: string[],
): Promise<UndoneBill[]> {
  const layout = layoutOf(mirror, shape);
  const whole = wholeRows(tx, mirror, shape, layout);
  const stored = byBill(await whole.ofBills(bills, { lock: make }));
  const planned = Array.from(await entriesOfBills(tx, scope.strategy, bills), ([bill, entries]) =>
    planBill(bill, rowsOf(stored.get(bill)), entries, undone),
  );
  if (!make) return planned;

  const due = planned.filter(({ leftAlone, isBack }) => !leftAlone && !isBack);
  const write = (some: UndoneBill[]): Promise<void> =>
    runAsOne(tx, statementsFor({ tx, name: mirror.table, layout, whole }, some));
  for (const [bill, { reason }] of await findRefused(due, write))
    Object.assign(bill, { leftAlone: `MySQL refuses it: ${reason.en}`, isRefused: true });
  const made = due.filter(({ leftAlone }) => !leftAlone);
  const now = byBill(await whole.ofBills(made.map(({ bill }) => bill)));
  await saveRowDigests(
    tx,
    scope.strategy,
    made.map(({ bill }) => [bill, digestsOfBill(layout, rowsOf(now.get(bill)))]),
  );
  await doubtBills(tx, scope, made);
  const changes = made.flatMap(({ bill, billNumber, rows }) =>
    rows.map((row): Change => ({ ...row, bill, billNumber, cause: 'undo', changedAt: null })),
  );
  await appendChanges(tx, scope.strategy, scope.job, changes);
  return planned;
}

function planBill(bill: string, now: Rows, entries: Entry[], job: string): UndoneBill {
  const [first, last] = [
    entries.findIndex((entry) => entry.job === job),
    entries.findLastIndex((entry) => entry.job === job),
  ];
  const [own, later] = [entries.slice(first, last + 1), withoutRepairs(entries.slice(last + 1))];
  const about = { bill, billNumber: own.at(-1)!.billNumber };
  const leftAlone = (why: string): UndoneBill => ({ ...about, rows: [], leftAlone: why });
  const changedBy = (other: Entry): UndoneBill => leftAlone(`the job ${other.job} has changed it since`);
  const between = own.find((entry) => entry.job !== job);
  if (between) return changedBy(between);

  const after = rewind(now, later);
  const latest = stepsBetween(now, after).length > 0 ? later.at(-1) : undefined;
  if (latest && latest.cause !== 'undo') return changedBy(latest);
  const before = rewindIfUntouched(now, latest ? [...own, ...later] : own);
  if (!before) return leftAlone('someone has changed it in MySQL since');
  const isBack = stepsBetween(now, before).length === 0;
  return latest && !isBack ? changedBy(latest) : { ...about, rows: stepsBetween(after, before), isBack };
}

/** Undefined unless each entry's row is as that entry left it. */
function rewindIfUntouched(now: Rows, entries: Entry[]): Rows | undefined {
  const rows = new Map(now);
  for (const entry of entries.toReversed()) {
    const row = rows.get(entry.rowKey);
    const isAsLeft = entry.new ? row && columnsThatDiffer(entry.new, row).length === 0 : !row;
    if (!isAsLeft) return undefined;
    rewindOne(rows, entry);
  }
  return rows;
}

function stepsBetween(from: Rows, to: Rows): UndoneBill['rows'] {
  const gone = [...from].filter(([rowKey]) => !to.has(rowKey));
  const others = [...to].flatMap(([rowKey, cells]): UndoneBill['rows'] => {
    const old = from.get(rowKey);
    if (!old) return [{ rowKey, action: 'added', old: null, new: cells }];
    const columns = columnsThatDiffer(old, cells);
    const pick = (row: Cells): Cells => Object.fromEntries(columns.map((column) => [column, row[column]!]));
    return columns.length > 0 ? [{ rowKey, action: 'changed', old: pick(old), new: pick(cells) }] : [];
  });
  return [...gone.map(([rowKey, old]) => ({ rowKey, action: 'removed' as const, old, new: null })), ...others];
}

const digestsOfBill = (layout: Layout, rows: Rows): RowDigests => ({
  layout: layoutDigest(layout),
  rows: new Map(Array.from(rows, ([key, cells]) => [key, digestOfRow(layout.columns.map(({ name }) => cells[name]!))])),
});
