// Reads the journal for changes to closed months: to any bill that is dated in one, or has been since it was closed.
import type { Mirror } from '../../../strategies/model.js';
import { lateNews } from '../../contract/catalogue/proofs.js';
import { nameBill, oneLine } from '../../contract/words.js';
import { isLineNumber, nameRow } from '../../display/rows.js';
import { entriesOfBills, holdJournal, journalEnd, type Cells, type Entry, type GapCause } from '../../journal/store.js';
import { raiseNotice } from '../../hub/notices.js';
import { closedMonths, moveCloses } from '../store/closes.js';
import { billsChangedLate, hasWaitingGap, saveLateChanges, type FoundChange } from '../store/late-changes.js';
import type { Close, TotalsPlan } from '../store/model.js';
import { readWholeEdits } from '../../journal/follow/cursor.js';
import type { Database, Session } from '../../databases/mysql/database.js';
import { groupNeighbours } from '../../runtime/collections.js';
import type { LaidTable } from '../../targets/mysql/counted.js';
import { layoutOf, requireShape } from '../../targets/mysql/layout.js';
import { rewind, rowsOf, withoutRepairs, type Rows } from '../../journal/follow/rewind.js';
import { inKeyOrder, tallyBills } from '../../targets/mysql/tally.js';
import { byBill, wholeRows } from '../../targets/mysql/whole-rows.js';
import { monthTest } from '../store/in-month.js';
import { hasMonths } from './input.js';
import { minorKindOf } from './minor-changes.js';
import { createAdder, planTotals } from './totals.js';

const ENTRIES_AT_ONCE = 2000;
const BILLS_NAMED = 10;
/** A restore takes a month's cursor back with the rows, and nobody has signed for a column that was only added. */
const HIDE_CHANGES: GapCause[] = ['missing', 'renamed'];

/** What one job did to one bill. */
interface Edit {
  entries: Entry[];
  before: Rows;
  after: Rows;
}

/** The journal's next stretch, up to a position. Without edits it is a gap. */
export interface EditStretch {
  upTo: number;
  seenAt: number;
  table: LaidTable;
  edits?: Edit[];
}

/** Notes the changes up to the journal's end, and tells people. `strategy` is the mirror's id. */
export async function followClosedMonths(hub: Database, mirror: Mirror, strategy: string): Promise<void> {
  const [closed] = await closedMonths(hub, strategy);
  if (!closed || closed.position >= (await journalEnd(hub, strategy))) return;
  while (await hub.transaction((tx) => followStretch(tx, mirror, strategy, closed.position)));
}

/** False at the journal's end. A month gets one notice for all the stretches since `began`. */
export async function followStretch(tx: Session, mirror: Mirror, strategy: string, began: number): Promise<boolean> {
  const end = await holdJournal(tx, strategy);
  const closes = await closedMonths(tx, strategy);
  const stretch = closes[0] && (await readNextEdits(tx, mirror, strategy, closes[0].position));
  if (!stretch) return false;
  for (const close of closes) {
    if (!stretch.edits && (await hasWaitingGap(tx, close.id))) continue;
    const changes = await changesTo(close, stretch);
    if (changes.length === 0) continue;
    await saveLateChanges(tx, strategy, close.id, changes);
    if (changes.every(({ minor }) => minor)) continue;
    const bills = billsOf(changes);
    const news = lateNews(close.month, bills.slice(0, BILLS_NAMED), bills.length > BILLS_NAMED || stretch.upTo < end);
    const path = `/months/${mirror.name}`;
    await raiseNotice(tx, strategy, { event: 'closed-month', ...news, path }, `close ${close.id} ${began}`);
  }
  await moveCloses(tx, strategy, stretch.upTo);
  return true;
}

/** Those whose changes can move a figure. Rows that are no bill's lines go by their own names. */
export function billsOf(changes: FoundChange[]): string[] {
  const named = changes.flatMap(({ bill, billNumber, minor, entries }) => {
    if (bill === null || minor) return [];
    const rows = entries.flatMap(({ line }) => (line && !isLineNumber(line) ? oneLine(line, 60) : []));
    return rows.length > 0 ? rows : nameBill(bill, billNumber);
  });
  return [...new Set(named)];
}

/** The caller holds the journal. Undefined at its end. */
export async function readNextEdits(
  tx: Session,
  mirror: Mirror,
  strategy: string,
  after: number,
): Promise<EditStretch | undefined> {
  const stretch = await readWholeEdits(tx, strategy, after, ENTRIES_AT_ONCE);
  if (!stretch) return undefined;
  const { upTo, seenAt, entries, gap } = stretch;
  const shape = await requireShape(tx, mirror);
  const table = { tx, mirror, shape, layout: layoutOf(mirror, shape) };
  if ((gap && HIDE_CHANGES.includes(gap)) || !hasMonths(mirror)) return { upTo, seenAt, table };

  const bills = [...new Set(entries.map(({ bill }) => bill))];
  const now = byBill(await wholeRows(tx, mirror, shape, table.layout).ofBills(bills));
  const edits = [...(await entriesOfBills(tx, strategy, bills, after))].flatMap(([bill, all]) =>
    editsOf(rowsOf(now.get(bill)), all, upTo),
  );
  return { upTo, seenAt, table, edits: edits.sort((a, b) => a.entries[0]!.position - b.entries[0]!.position) };
}

/** A repair puts back what was signed for, so it is listed, and moves no total. */
function editsOf(now: Rows, entries: Entry[], upTo: number): Edit[] {
  const inStretch = entries.filter(({ position }) => position <= upTo);
  const runs = groupNeighbours(inStretch, ({ job }) => job);
  let before = rewind(now, withoutRepairs(entries.filter(({ position }) => position > upTo)));
  return runs.toReversed().map((run) => {
    const after = before;
    before = rewind(after, withoutRepairs(run));
    return { entries: run, before, after };
  });
}

/** A month that is not closed yet has no id. */
export async function changesTo(
  { id, month, by }: Pick<Close, 'month' | 'by'> & { id?: number },
  { upTo, seenAt, table, edits }: EditStretch,
): Promise<FoundChange[]> {
  if (!edits) return [{ position: upTo, seenAt, job: '', bill: null, billNumber: null, entries: [], effects: [] }];
  const plan = planTotals(table.mirror, month, by);
  const billOf = ({ entries }: Edit): string => entries[0]!.bill;
  const known = id === undefined ? new Set() : await billsChangedLate(table.tx, id, edits.map(billOf));
  const late = edits.filter((edit) => {
    if (isDatedIn(plan, edit)) known.add(billOf(edit));
    return known.has(billOf(edit));
  });

  const laid = (rows: Rows) =>
    inKeyOrder(
      table.layout,
      Array.from(rows.values(), (cells) => table.layout.columns.map(({ name }) => cells[name] ?? null)),
    );
  const tallies = await tallyBills(
    table,
    plan,
    late.flatMap(({ before, after }) => [laid(before), laid(after)]),
  );
  const counts = (index: number): boolean =>
    [...tallies[2 * index]!, ...tallies[2 * index + 1]!].some(([[counted]]) => counted === '1');
  const jobOf = ({ entries }: Edit): string => entries[0]!.job;
  // One voucher moves an account, its parents, and the rows that total its currencies. People are asked about the account.
  const movedBalances = new Set(
    late
      .filter((edit, index) => plan.namedBy && counts(index) && edit.entries.some(({ cause }) => cause !== 'rename'))
      .map(jobOf),
  );
  return late.map(({ entries, before, after }, index) => {
    const adder = createAdder(plan);
    adder.add(tallies[2 * index]!, tallies[2 * index + 1]!);
    const { position, job, seenAt, bill } = entries.at(-1)!;
    const effects = adder
      .totals()
      .filter(({ group, difference }) => group && difference !== '0')
      .map(({ counted, group, of, column, unit, names, difference }) => ({
        ...{ counted, group, of, column, unit, names },
        change: difference,
      }));
    const isSubtotal = movedBalances.has(job) && !counts(index);
    const minor = minorKindOf(table.mirror, entries, effects) ?? (isSubtotal ? 'subtotal' : undefined);
    return {
      ...{ position, job, seenAt, bill, minor },
      billNumber: entries.findLast(({ billNumber }) => billNumber !== null)?.billNumber ?? null,
      entries: entries.map(({ position, cause, rowKey, old }) => ({
        position,
        cause,
        line: nameRow(plan, after.get(rowKey) ?? before.get(rowKey) ?? old),
      })),
      effects: minor ? [] : effects,
    };
  });
}

function isDatedIn(plan: TotalsPlan, { entries, before, after }: Edit): boolean {
  const rows = [...before.values(), ...after.values(), ...entries.map(({ old }) => old)];
  return rows.some(monthTest<Cells | null>(plan, (column) => (cells) => cells?.[column]));
}
