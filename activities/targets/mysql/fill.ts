// Makes whole rows of a page that has only the keys, the dates and some new fields. The table gives the other cells.
import { sameName } from '../../../strategies/problems.js';
import type { Stored } from '../../databases/mysql/database.js';
import { readRowDigests, type RowDigests } from '../../hub/row-digests.js';
import type { Filler, TargetContext } from '../target.js';
import type { MappedBill, MappedRow } from './map-page.js';
import { digestOfRow, rowDigester } from './row-digest.js';
import type { MappedPage } from './sides.js';
import { keyOf, type MirrorTable } from './table.js';
import { isStored, spelled } from './values.js';

export function tableFiller(table: MirrorTable, { tx, strategy, fill }: TargetContext): Filler<MappedPage> {
  const { columns, changeDates, rowKey } = table.layout;

  /** For each list of columns that a bill's digests may cover: the digest of a row under it. */
  function digestersByLayout(): Map<string, (row: MappedRow) => string> {
    const positionOf = (name: string): number => columns.findIndex((column) => sameName(column.name, name));
    return new Map(
      [...fill!.layouts, columns.map(({ name }) => name)].map((all) => {
        const names = all.filter((name) => positionOf(name) >= 0);
        const [positions, digestOf] = [names.map(positionOf), rowDigester(names.length)];
        return [digestOfRow(names), (row) => digestOf(positions.map((position) => row[position]!))];
      }),
    );
  }

  return {
    async complete(page, doubted) {
      const keys = page.bills.map(({ key }) => key);
      const [stored, digests] = [await table.readBills(keys), await readRowDigests(tx, strategy, keys)];
      const digesters = digestersByLayout();
      const all = [...columns.keys()];
      const isNew = (column: number): boolean => fill!.columns.includes(columns[column]!.name);
      const given = all.filter((column) => !page.absent.includes(column));
      // A new date that has a value may tell of a change which no sync could see.
      const mustAgree = given.filter((column) => !isNew(column) || changeDates.includes(column));

      function complete({ key, rows, flaws }: MappedBill, storedRows: Stored[][], known?: RowDigests): MappedBill[] {
        if (flaws || doubted.has(key) || rows.length !== storedRows.length) return [];
        const byKey = new Map(storedRows.map((row) => [keyOf(row[rowKey]), row]));
        const digestOf = known && digesters.get(known.layout);
        const whole: MappedRow[] = [];
        for (const row of rows) {
          const old = byKey.get(keyOf(row[rowKey]));
          if (!old || !mustAgree.every((at) => isStored(old[at]!, row[at]!, columns[at]!.type))) return [];
          const cells = columns.map(({ type }, column) => spelled(old[column]!, type));
          // Its next digest would pass an edit in MySQL off as Kingdee's value.
          if (digestOf && digestOf(cells) !== known.rows.get(keyOf(row[rowKey]))) return [];
          for (const column of given) cells[column] = row[column]!;
          whole.push(cells);
        }
        return [{ key, rows: whole, fromTable: digestOf ? 'as left' : 'unchecked' }];
      }

      const bills = page.bills.flatMap((bill) => complete(bill, stored.get(bill.key)!, digests.get(bill.key)));
      const absent = page.absent.filter(isNew);
      return { mapped: { columns: page.columns, absent, bills, stored }, bills: bills.map(({ key }) => key) };
    },
  };
}
