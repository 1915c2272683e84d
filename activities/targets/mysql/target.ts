// A MySQL table as a target. A write starts from the comparison, so only rows that differ are ever written.
import type { Mirror } from '../../../strategies/model.js';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import { rowId } from '../../hub/dead-letters.js';
import { overtaken } from '../../hub/epoch.js';
import { allowRemovals, readObjects } from '../../hub/objects.js';
import { loadInBulk } from '../../databases/mysql/bulk.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { Fault } from '../../runtime/fault.js';
import type { Comparison, Target, TargetContext } from '../target.js';
import { blankedFields, leaveOut, tableColumns } from './blanks.js';
import { mirrorRowCounter } from './row-counter.js';
import { compareBill, type RowMismatch } from './compare.js';
import { tableFiller } from './fill.js';
import { requireShape, rowKeyField } from './layout.js';
import { arrivals } from './lookups.js';
import { mapPage } from './map-page.js';
import { createRecorder } from '../../journal/record/recorder.js';
import { findHolders } from './renamed.js';
import { tallySides, unfitCells, type MappedPage } from './sides.js';
import { tableProblems } from './table-problems.js';
import { tableQueries } from './table-queries.js';
import { keyOf, openTable, type RowRefusal } from './table.js';
import { wholeRows } from './whole-rows.js';

export async function mirrorTarget(mirror: Mirror, context: TargetContext): Promise<Target<MappedPage>> {
  const { tx, absentFields, maskedFields = [] } = context;
  const shape = await requireShape(tx, mirror);
  const table = openTable(tx, mirror, shape);
  const { layout } = table;
  const columns = layout.columns.map(({ name }) => name);
  const rowKeys = new Set<string>();
  const recorder = createRecorder(mirror, layout, wholeRows(tx, mirror, shape, layout), context);

  async function compare(
    page: MappedPage,
    masked = maskedFields,
  ): Promise<Omit<Comparison, 'mismatches'> & { mismatches: RowMismatch[] }> {
    if (String(page.columns) !== String(columns)) throw overtaken();
    leaveOut(layout, page, masked);
    const stored = page.stored ?? (await table.readBills(page.bills.map(({ key }) => key)));
    const mismatches: RowMismatch[] = [];
    let unread = 0;
    for (const bill of page.bills) {
      for (const { [layout.rowKey]: key } of bill.rows) {
        if (key !== null && rowKeys.size === rowKeys.add(keyOf(key)).size) throw repeatedKey(mirror);
      }
      const compared = compareBill(layout, bill, stored.get(bill.key)!, page.absent);
      for (const mismatch of compared.mismatches) mismatches.push(mismatch);
      unread += compared.unread;
    }
    const blanked = blankedFields(layout, mirror, page, mismatches);
    return {
      mismatches,
      unread,
      blanked,
      tally: (plan) => tallySides({ tx, mirror, shape, layout }, plan, page, stored),
    };
  }

  const queries = tableQueries(tx, mirror, layout);
  return {
    ...queries,
    rowCounter: mirrorRowCounter(tx, mirror, layout, queries, [...absentFields, ...maskedFields]),
    columns: tableColumns(tx, mirror, layout, async (page) => (await compare(page, [])).mismatches),
    filler: tableFiller(table, context),
    names: { holdersOf: (renames) => findHolders(tx, mirror, layout, renames) },
    retries: { arrivals: (awaited) => arrivals(tx, layout.columns, awaited) },
    finish: () => recorder.finish(),

    async compare(page) {
      const comparison = await compare(page);
      if (!context.readOnly) await recorder.compared(page.bills, comparison.mismatches);
      return comparison;
    },

    async check() {
      const lacking = mirror.columns.filter(({ name }) => !shape.columns.has(name.toLowerCase()));
      const problems = await tableProblems(tx, mirror, shape);
      if (lacking.length > 0) {
        problems.push(
          `${quoteName(mirror.table)} lacks ${lacking.map(({ name }) => name).join(', ')}. Run: kdflow apply`,
        );
      }
      if (problems.length > 0)
        throw new Fault('Config', problems.join(' '), { reason: ofJobs.unfitTable(mirror.table) });
    },

    async map(page) {
      const absent = layout.columns.flatMap(({ from }, column) => (!from || page.fields.includes(from) ? [] : column));
      const bills = await mapPage(tx, layout, page);
      return { columns, absent, bills, unfit: unfitCells(layout, page, bills) };
    },

    async write(page) {
      const { mismatches, unread, blanked } = await compare(page);
      const due = mismatches.filter(({ row, difference }) => row && difference);
      const written = await recorder.writing(page.bills, mismatches, async () => {
        const rows = due.map(({ row }) => row!);
        const areNew = due.every(({ stored }) => !stored);
        const into = { table: mirror.table, columns: layout.columns };
        if (areNew && (await loadInBulk(tx, into, rows, mirror.writeBatch))) return due;
        const refused = await table.write(rows);
        for (const mismatch of refused.size > 0 ? due : []) obstruct(mismatch, refused.get(mismatch.row!));
        return due.filter(({ row }) => !refused.has(row!));
      });
      return { mismatches, unread, blanked, written: written.length };
    },

    async remove(rows) {
      // A row that has since been written under another bill is no longer the one to remove.
      const asked = new Set(rows.map(rowId));
      const stored = await table.readBills([...new Set(rows.map(({ bill }) => bill))]);
      const due = [...stored]
        .flatMap(([key, storedRows]) => compareBill(layout, { key, rows: [] }, storedRows).mismatches)
        .filter((mismatch) => asked.has(rowId(mismatch)));
      const removed = await recorder.removing(due, async () => {
        const refused = await table.remove(context, due);
        for (const mismatch of due) obstruct(mismatch, refused.get(mismatch));
        return due.filter(({ obstacle }) => !obstacle);
      });
      if (context.allowDeletes) await allowRemovals(tx, mirror.table);
      return { removed, refused: due.filter(({ obstacle }) => obstacle) };
    },

    takeover: {
      isInherited: async () =>
        !(await readObjects(tx)).some(({ name, removalAllowed }) => name === mirror.table && removalAllowed),
    },
  };
}

function obstruct(mismatch: RowMismatch, refusal?: RowRefusal): void {
  if (!refusal) return;
  const { reason, detail: value } = refusal;
  // What it refuses may be the NULL of a lookup.
  const { awaits } = mismatch.obstacle ?? {};
  mismatch.obstacle = { kind: 'rejected', column: null, value, reason, awaits, isRefused: mismatch.row !== undefined };
}

function repeatedKey(mirror: Mirror): Fault {
  return new Fault(
    'BadData',
    `${rowKeyField(mirror)} is not unique: lines of different bills share a value, and would overwrite each other. ` +
      "Use the line's entry id as lineKey.",
  );
}
