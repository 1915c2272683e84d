// Turns what one transaction does to a mirror's table into journal entries, and keeps the rows' digests.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Mirror } from '../../../strategies/model.js';
import { rowId, type RowRef } from '../../hub/dead-letters.js';
import { anyDigest, dropRowDigests, readRowDigests, saveRowDigests, type RowDigests } from '../../hub/row-digests.js';
import { appendChanges, appendGap, holdJournal, type Cause, type Cells, type Change } from '../store.js';
import type { TargetContext } from '../../targets/target.js';
import { shareColumns, splitRenames } from './causes.js';
import { watchRenames, type RenameInRow } from './renames.js';
import type { RowMismatch } from '../../targets/mysql/compare.js';
import type { Layout } from '../../targets/mysql/layout.js';
import type { MappedBill, MappedRow } from '../../targets/mysql/map-page.js';
import { digestOfRow, rowDigester } from '../../targets/mysql/row-digest.js';
import { keyOf } from '../../targets/mysql/table.js';
import { spelled, type Value } from '../../targets/mysql/values.js';
import type { WholeRow, WholeRows } from '../../targets/mysql/whole-rows.js';

export interface Recorder {
  /** These two go around the work, which returns the rows that it did write or remove. */
  writing(bills: MappedBill[], mismatches: RowMismatch[], write: () => Promise<RowMismatch[]>): Promise<RowMismatch[]>;
  removing(rows: RowMismatch[], remove: () => Promise<RowMismatch[]>): Promise<RowMismatch[]>;
  /**
   * For a comparison that writes nothing: an equal bill that has no digest yet gets one, and a snapshot's
   * mismatches are told whether the table is as kdflow left it.
   */
  compared(bills: MappedBill[], mismatches: RowMismatch[]): Promise<void>;
  finish(): Promise<void>;
}

const MANY_CHANGES = 1000;

const pack = (changes: Change[]): Buffer => deflateRawSync(JSON.stringify(changes), { level: 1 });
const unpack = (bytes: Buffer): Change[] => JSON.parse(inflateRawSync(bytes).toString()) as Change[];

function unwrittenOf(mismatches: RowMismatch[], written: RowMismatch[]): RowMismatch[] {
  if (written.length === mismatches.length) return [];
  const done = new Set(written);
  return mismatches.filter((mismatch) => !done.has(mismatch) && (mismatch.difference || !mismatch.row));
}

export const layoutDigest = ({ columns }: Layout): string => digestOfRow(columns.map(({ name }) => name));

export function createRecorder(mirror: Mirror, layout: Layout, whole: WholeRows, context: TargetContext): Recorder {
  const [{ tx, strategy, job, journal }, isOn] = [context, mirror.journal];
  const { newColumns = [], firstLoad, reload } = journal ?? {};
  const records = isOn && !firstLoad;
  // Where no date tells of a change, a verdict needs the digests even with no journal.
  const isUndated = layout.changeDates.length === 0;
  const rowDigests = isOn || isUndated;
  const current = layoutDigest(layout);
  const changes: Change[] = [];
  /** Those of earlier pages. As they are, a batch's changes would take many times the memory of its rows. */
  const packed: Buffer[] = [];
  const watcher = watchRenames(mirror, layout, context);
  let changedUnrecorded = false;

  const nameAt = (column = -1): string => layout.columns[column]?.name ?? '';
  const cellsOf = (row: Value[], columns: Iterable<number> = row.keys()): Cells =>
    Object.fromEntries(Array.from(columns, (column) => [nameAt(column), row[column]!]));
  const digestsOf = async (bills: string[]): Promise<Map<string, RowDigests>> =>
    new Map(
      [...(rowDigests && !firstLoad ? await readRowDigests(tx, strategy, bills) : [])].filter(
        ([, { layout }]) => layout === current,
      ),
    );

  /** A row that is still to go, or that could not be written, keeps the digest that it had. */
  async function saveDigests(
    bills: MappedBill[],
    before: Map<string, RowDigests>,
    unwritten: RowMismatch[],
  ): Promise<void> {
    if (!rowDigests) return;
    const digestOf = rowDigester(layout.columns.length);
    const after = new Map<string, RowDigests['rows']>();
    for (const { key, rows } of bills) {
      const digests = after.set(key, new Map()).get(key)!;
      for (const row of rows) digests.set(keyOf(row[layout.rowKey]), digestOf(row));
    }
    for (const { bill, rowKey } of unwritten) {
      const digest = before.get(bill)?.rows.get(rowKey);
      if (digest) after.get(bill)!.set(rowKey, digest);
      else after.get(bill)!.delete(rowKey);
    }
    for (const { key, fromTable } of bills) if (fromTable === 'unchecked') after.delete(key);
    const changed = [...after].filter(([bill, rows]) =>
      before.has(bill) ? String([...rows]) !== String([...before.get(bill)!.rows]) : rows.size > 0,
    );
    await saveRowDigests(
      tx,
      strategy,
      changed.map(([bill, rows]) => [bill, { layout: current, rows }]),
    );
  }

  async function markAsLeft(mismatches: RowMismatch[]): Promise<void> {
    if (!isUndated || firstLoad || mismatches.length === 0 || !(await anyDigest(tx, strategy))) return;
    const known = await readRowDigests(tx, strategy, [...new Set(mismatches.map(({ bill }) => bill))]);
    for (const mismatch of mismatches) {
      const { layout: covered = current, rows } = known.get(mismatch.bill) ?? {};
      const values =
        mismatch.stored && layout.columns.map(({ type }, column) => spelled(mismatch.stored![column]!, type));
      // kdflow writes no empty text, and a digest does not tell it from NULL.
      if (covered !== current || values?.includes('')) continue;
      mismatch.isAsLeft = rows?.get(mismatch.rowKey) === (values && digestOfRow(values));
    }
  }

  async function forget(rows: RowRef[]): Promise<void> {
    const known = await readRowDigests(tx, strategy, [...new Set(rows.map(({ bill }) => bill))]);
    for (const { bill, rowKey } of rows) known.get(bill)?.rows.delete(rowKey);
    await saveRowDigests(tx, strategy, [...known]);
  }

  function noteRemoved({ bill, rowKey, cells }: WholeRow, cause: Cause): void {
    const billNumber = cells[nameAt(layout.billNumber)] ?? null;
    changes.push({ bill, billNumber, rowKey, action: 'removed', cause, old: cells, new: null, changedAt: null });
  }

  function noteAdded({ bill, billNumber, rowKey }: RowMismatch, row: MappedRow, known?: RowDigests): void {
    const wasThere = known?.rows.get(rowKey);
    const cause = wasThere ? (wasThere === digestOfRow(row) ? 'repair' : 'both') : reload ? 'config' : 'kingdee';
    const changedAt = cause === 'repair' ? null : latestDate(row, layout.changeDates);
    changes.push({ bill, billNumber, rowKey, action: 'added', cause, old: null, new: cellsOf(row), changedAt });
  }

  function latestDate(row: Value[], columns: number[]): string | null {
    return columns.reduce<Value>(
      (latest, column) => ((row[column] ?? '') > (latest ?? '') ? row[column]! : latest),
      null,
    );
  }

  function storedOf({ row = [], stored, columns }: RowMismatch): Value[] {
    const values = [...row];
    for (const column of columns) values[column] = spelled(stored![column]!, layout.columns[column]!.type);
    return values;
  }

  /** Under a new config, a column may hold another field than it did. */
  function renamesIn(mismatch: RowMismatch): RenameInRow[] {
    const isDated = mismatch.columns.some((column) => layout.changeDates.includes(column));
    return mismatch.stored && (isDated || !reload) ? watcher.renamesIn(storedOf(mismatch), mismatch.row!) : [];
  }

  /** A load's pages are written in any order, and a filled row's names are the table's own. So neither is the latest word. */
  function watch(bills: MappedBill[], written: RowMismatch[]): void {
    for (const mismatch of firstLoad ? [] : written) watcher.noteRenamed(renamesIn(mismatch));
    const rows = written.map(({ row }) => row!);
    watcher.noteRows(rows, !firstLoad && !bills[0]?.fromTable);
  }

  /** `others` are the user's own columns before and after, which a trigger or an ON UPDATE can change. */
  function noteChanged(mismatch: RowMismatch, known: RowDigests | undefined, others: [Cells, Cells]): void {
    const { bill, billNumber, rowKey, row = [] } = mismatch;
    const stored = storedOf(mismatch);
    const columns = mismatch.columns.filter(
      (column) => stored[column] !== null || !newColumns.includes(nameAt(column)),
    );
    if (columns.length === 0) return;
    const movedDates = (some: number[]): number[] => some.filter((column) => layout.changeDates.includes(column));
    const digest = known?.rows.get(rowKey);
    const guess = latestDate(row, movedDates(columns)) ? 'kingdee' : reload ? 'config' : 'unknown';
    const shares: [Cause, number[]][] = digest ? shareColumns(stored, row, columns, digest) : [[guess, columns]];
    const parts = splitRenames(shares, renamesIn(mismatch), mismatch.columns);
    for (const [index, { cause, changed, shown, isOwn }] of parts.entries()) {
      const changedAt = cause === 'repair' ? null : latestDate(row, movedDates(isOwn ? columns : changed));
      const [old, now] = index === 0 ? others : [];
      changes.push({
        ...{ bill, billNumber, rowKey, action: 'changed', changedAt },
        formerNumber: changed.includes(layout.billNumber!) ? stored[layout.billNumber!] : null,
        cause: cause === 'kingdee' && reload && !changedAt ? 'config' : cause,
        old: Object.assign(cellsOf(stored, shown), old),
        new: Object.assign(cellsOf(row, shown), now),
      });
    }
  }

  /** Someone deleted these rows from the table, and then Kingdee did. Followers of the journal still have them. */
  function noteLostOnBothSides(bills: MappedBill[], mismatches: RowMismatch[], known: Map<string, RowDigests>): void {
    const differing = new Set(mismatches.map(rowId));
    for (const { key: bill, rows } of bills) {
      const given = new Set(rows.map((row) => keyOf(row[layout.rowKey])));
      for (const rowKey of known.get(bill)?.rows.keys() ?? []) {
        if (given.has(rowKey) || differing.has(rowId({ bill, rowKey }))) continue;
        changes.push({
          bill,
          billNumber: null,
          rowKey,
          action: 'removed',
          cause: 'both',
          old: null,
          new: null,
          changedAt: null,
        });
      }
    }
  }

  const byKey = async (rows: RowMismatch[]): Promise<Map<string, WholeRow>> =>
    new Map((await whole.withKeys(rows.map(({ rowKey }) => rowKey))).map((row) => [row.rowKey, row]));

  function othersThatChanged(before?: WholeRow, after?: WholeRow): [Cells, Cells] {
    const names = whole.others.filter((name) => before?.cells[name] !== after?.cells[name]);
    const pick = (row?: WholeRow): Cells => Object.fromEntries(names.map((name) => [name, row!.cells[name]!]));
    return [pick(before), pick(after)];
  }

  return {
    async writing(bills, mismatches, write) {
      if (changes.length >= MANY_CHANGES) packed.push(pack(changes.splice(0)));
      const known = await digestsOf(bills.map(({ key }) => key));
      const due = records ? mismatches.filter(({ row, difference }) => row && difference) : [];
      const hasOthers = whole.others.length > 0;
      // A row that its bill lacks may be in the table under another bill.
      const before = await byKey(due.filter(({ stored }) => hasOthers || !stored));
      const written = await write();
      const after = await byKey(hasOthers ? due : []);

      changedUnrecorded ||= !records && (Boolean(firstLoad) || written.length > 0);
      const moved: WholeRow[] = [];
      for (const mismatch of records ? written : []) {
        const was = before.get(mismatch.rowKey);
        if (mismatch.stored) {
          noteChanged(mismatch, known.get(mismatch.bill), othersThatChanged(was, after.get(mismatch.rowKey)));
          continue;
        }
        if (was) {
          noteRemoved(was, 'kingdee');
          moved.push(was);
        }
        noteAdded(mismatch, mismatch.row!, known.get(mismatch.bill));
      }
      watch(bills, written);
      if (records) noteLostOnBothSides(bills, mismatches, known);
      await saveDigests(bills, known, unwrittenOf(mismatches, written));
      await forget(moved);
      return written;
    },

    async removing(rows, remove) {
      const bills = [...new Set(rows.map(({ bill }) => bill))];
      const known = await digestsOf(bills);
      const before = records ? await whole.ofBills(bills) : [];
      const removed = await remove();

      changedUnrecorded ||= !records && removed.length > 0;
      const gone = new Set(removed.map(rowId));
      for (const row of before.filter((row) => gone.has(rowId(row)))) {
        const digested = known.get(row.bill)?.rows;
        noteRemoved(row, reload ? 'config' : !digested ? 'unknown' : digested.has(row.rowKey) ? 'kingdee' : 'repair');
      }
      await forget(removed);
      return removed;
    },

    async compared(bills, mismatches) {
      await markAsLeft(mismatches);
      const differing = new Set(mismatches.map(({ bill }) => bill));
      const equal = bills.filter(({ key }) => !differing.has(key));
      watcher.noteRows(
        equal.flatMap(({ rows }) => rows),
        false,
      );
      const known = await digestsOf(equal.map(({ key }) => key));
      await saveDigests(
        equal.filter(({ key }) => !known.has(key)),
        known,
        [],
      );
    },

    async finish() {
      // Out of date, they would pass Kingdee's changes off as edits once the journal is on again.
      if (changedUnrecorded && !rowDigests) await dropRowDigests(tx, strategy);
      if (changedUnrecorded) await appendGap(tx, strategy);
      else if (packed.length + changes.length > 0) {
        for (const some of packed) await appendChanges(tx, strategy, job, unpack(some));
        await appendChanges(tx, strategy, job, changes);
      } else if (watcher.hasWork()) await holdJournal(tx, strategy);
      await watcher.finish();
    },
  };
}
