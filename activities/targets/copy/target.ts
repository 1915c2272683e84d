// A table in another database as a target. A page is one transaction there, and only rows that differ are written.
import { goesByJournal } from '../../../strategies/load/copies.js';
import type { Copy } from '../../../strategies/model.js';
import { rowsForLists } from '../../databases/mysql/statements.js';
import { readBillDigests, saveBillDigests } from '../../hub/copied.js';
import { rowId } from '../../hub/dead-letters.js';
import { requireApplied, strategyId } from '../../hub/strategies.js';
import { changeTargetState } from '../../hub/target-state.js';
import { billsChanged } from '../../journal/store.js';
import { groupBy } from '../../runtime/collections.js';
import type { Systems } from '../../systems.js';
import { NO_KEY } from '../mysql/table.js';
import type { Target, TargetContext } from '../target.js';
import type { CopySession, Row, Summary } from './database.js';
import { lostTable, takeFence, type Fence } from './fence.js';
import { readOriginal } from './original.js';
import { findFreeToLose } from './removals.js';
import {
  askable,
  compareBill,
  layoutOn,
  mapPage,
  spelledAt,
  type CopiedBill,
  type CopyLayout,
  type RowMismatch,
} from './rows.js';

export interface CopyTarget extends Target<CopiedBill[]> {
  layout: CopyLayout;
  fence(): Promise<Fence>;
}

const NOTHING: Summary = { rows: 0, sum: 0n };

async function readStored(tx: CopySession, layout: CopyLayout, bills: string[]): Promise<Map<string, Row[]>> {
  const { table } = layout;
  const [asked, keys] = [askable(layout, bills), bills.includes(NO_KEY) ? await tx.keysWithoutBill(table) : []];
  const rows = asked.length > 0 ? await tx.read(table, table.bill, asked) : [];
  const strays = keys.length > 0 ? await tx.read(table, table.key, keys) : [];
  return groupBy([...rows, ...strays], (row) => spelledAt(layout, row, layout.bill) ?? NO_KEY);
}

export async function copyTarget(systems: Systems, copy: Copy, context: TargetContext): Promise<CopyTarget> {
  const { config } = systems;
  const { tx: hub, strategy, signal, epoch = 0, journal } = context;
  const db = await systems.copyDatabase(copy.to);
  const actual = await db.readTable(db.nameOf(copy.table), signal);
  const found = actual && layoutOn(db, await readOriginal(hub, config, copy), actual);
  if (!found) throw lostTable(copy, db.nameOf(copy.table));
  const [layout, { table }] = [found, found];

  let taken: Promise<Fence> | undefined;
  // The hub's transaction holds the epoch for as long as it lives.
  const confirm = (): Promise<unknown> => hub.run('DO 0');
  const fence = (): Promise<Fence> => (taken ??= takeFence(db, copy, table.name, { epoch, signal, confirm }));
  /** What this has done to the table's summary. */
  const change = { ...NOTHING, writes: 0 };
  let writesSeen: number | undefined;

  async function compare(tx: CopySession, bills: CopiedBill[]): Promise<RowMismatch[]> {
    const stored = await readStored(
      tx,
      layout,
      bills.map(({ key }) => key),
    );
    return bills.flatMap((bill) => compareBill(layout, bill, stored.get(bill.key)));
  }

  /** Gives what it did to the summary. A first load does not expect to find a row under another bill. */
  async function makeEqual(tx: CopySession, due: RowMismatch[], isFirstTry: boolean): Promise<Summary> {
    const { missing = [], different = [], extra = [] } = Object.fromEntries(groupBy(due, (one) => one.difference!));
    const keysOf = (some: RowMismatch[]): string[] => some.map(({ rowKey }) => rowKey);
    const rowsOf = (some: RowMismatch[]): Row[] => some.map(({ row }) => row!);
    const mayHaveMoved = missing.length > 0 && !(journal?.firstLoad && isFirstTry);
    const elsewhere = mayHaveMoved ? await tx.read(table, table.key, keysOf(missing)) : [];
    const moved = new Set(elsewhere.map((row) => spelledAt(layout, row, layout.key)));
    const theirBills = elsewhere.flatMap((row) => row[layout.bill] ?? []);
    const bills = [...new Set([...due.map(({ bill }) => bill), ...theirBills])].filter((bill) => bill !== NO_KEY);
    const summarise = async (): Promise<Summary> => (bills.length > 0 ? tx.summarise(table, bills) : NOTHING);

    const before = await summarise();
    const gone = keysOf(extra).filter((key) => !moved.has(key));
    const changed = [...different, ...missing.filter(({ rowKey }) => moved.has(rowKey))];
    const added = moved.size > 0 ? missing.filter(({ rowKey }) => !moved.has(rowKey)) : missing;
    if (gone.length > 0) await tx.remove(table, gone);
    if (changed.length > 0) await tx.update(table, rowsOf(changed));
    if (added.length > 0) await tx.insert(table, rowsOf(added));
    const after = await summarise();
    return { rows: after.rows - before.rows, sum: after.sum - before.sum };
  }

  /** A refused transaction changes nothing, so halving it finds the bills at fault. Their rows get an obstacle. */
  async function commit(due: RowMismatch[], isFirstTry = true): Promise<void> {
    if (due.length === 0) return;
    try {
      const { rows, sum } = await (await fence()).transaction((tx) => makeEqual(tx, due, isFirstTry));
      Object.assign(change, { rows: change.rows + rows, sum: change.sum + sum, writes: change.writes + 1 });
    } catch (error) {
      const refusal = db.whyRefused(error);
      if (!refusal) throw error;
      const bills = [...groupBy(due, ({ bill }) => bill).values()];
      if (bills.length > 1 || isFirstTry) {
        for (const half of [bills.splice(0, bills.length >> 1), bills]) await commit(half.flat(), false);
        return;
      }
      const { reason, detail: value } = refusal;
      const isRefused = due.some(({ row }) => row);
      for (const mismatch of due)
        Object.assign(mismatch, {
          loss: undefined,
          obstacle: { kind: 'rejected', column: null, value, reason, isRefused },
        });
    }
  }

  /** Once the fence is taken, no older work can change what this reads. */
  const findMismatches = async (bills: CopiedBill[]): Promise<RowMismatch[]> => {
    if (!context.readOnly) writesSeen = (await fence()).row.writes;
    return db.transaction((tx) => compare(tx, bills), { signal });
  };

  /** Those that have changed in the hub since the copy last followed it. */
  async function findWaiting(bills: CopiedBill[]): Promise<Set<string>> {
    const keys = bills.map(({ key }) => key);
    if (!goesByJournal(copy)) {
      const copied = await readBillDigests(hub, strategy, keys);
      return new Set(bills.flatMap(({ key, digest }) => (copied.get(key) === digest ? [] : key)));
    }
    const { cursor = 0 } = (await requireApplied(hub, config, copy.name)).targetState;
    const changed = billsChanged(strategyId(config, copy.mirror), cursor, Number.MAX_SAFE_INTEGER);
    const rows = await rowsForLists<{ bill: string }>(hub, keys, (list) => `${changed} AND bill IN (${list})`);
    return new Set(rows.map(({ bill }) => bill));
  }

  return {
    layout,
    fence,
    check: () => Promise.resolve(),
    map: (page) => Promise.resolve(mapPage(layout, copy, page)),

    async compare(bills) {
      const mismatches = await findMismatches(bills);
      const differing = new Set(mismatches.map(({ bill }) => bill));
      const waiting = await findWaiting(bills.filter(({ key }) => differing.has(key)));
      for (const mismatch of mismatches) mismatch.isAsLeft = waiting.has(mismatch.bill);
      return { mismatches };
    },

    async write(bills) {
      const mismatches = await findMismatches(bills);
      const losing = groupBy(
        mismatches.filter(({ loss }) => loss),
        ({ bill }) => bill,
      );
      const free = await findFreeToLose(hub, config, copy, [...losing.keys()], (await fence()).row.created);
      const gaining = groupBy(
        mismatches.filter(({ bill, stored }) => losing.has(bill) && !stored),
        ({ bill }) => bill,
      );
      for (const [bill, lost] of losing) {
        const isReplaced = (gaining.get(bill)?.length ?? 0) >= lost.length;
        if (isReplaced || free.has(bill)) for (const mismatch of lost) mismatch.loss = undefined;
      }
      const due = mismatches.filter(({ loss, obstacle }) => !loss && !obstacle);
      await commit(due);
      if (!goesByJournal(copy)) await saveBillDigests(hub, strategy, bills);
      const done = due.filter(({ obstacle }) => !obstacle);
      const moved = done.filter(({ row }) => !row).length;
      return { mismatches, written: done.length - moved, moved };
    },

    async remove(rows) {
      const asked = new Set(rows.map(rowId));
      const bills = Array.from(new Set(rows.map(({ bill }) => bill)), (key) => ({ key, rows: [] }));
      const due = (await findMismatches(bills)).filter((mismatch) => asked.has(rowId(mismatch)));
      await commit(due);
      return { removed: due.filter(({ obstacle }) => !obstacle), refused: due.filter(({ obstacle }) => obstacle) };
    },

    /** If this is lost after the copy has committed, the counts of writes differ, and the next sync compares every bill. */
    async finish() {
      if (writesSeen === undefined) return;
      await changeTargetState(hub, strategy, ({ copied }) => {
        if (!copied) return;
        copied.rows += change.rows;
        copied.sum = String(BigInt(copied.sum) + change.sum);
        copied.writes += change.writes;
        copied.writesSeen = Math.max(copied.writesSeen, writesSeen!);
      });
    },

    listBills: () => Promise.resolve({ bills: [] }),
    async billsNumbered(numbers) {
      const column = table.columns[layout.number];
      const asked = numbers.filter((number) => !column?.whyUnfit?.(number));
      if (column?.capacity.family !== 'text' || asked.length === 0) return [];
      const rows = await db.transaction((tx) => tx.read(table, column, asked), { signal });
      return rows.map((row) => ({ key: row[layout.bill] ?? NO_KEY, number: row[layout.number]! }));
    },
    countRows: async () => (await db.transaction((tx) => tx.summarise(table), { signal })).rows,
    takeover: {
      isInherited: async () => Boolean(journal?.firstLoad) && !(await fence()).row.created,
    },
  };
}
