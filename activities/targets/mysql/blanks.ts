// Finds the columns in which Kingdee's asterisks, blanks or zeros would take the place of values.
import type { Mirror } from '../../../strategies/model.js';
import type { Session, Stored } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import type { Columns } from '../target.js';
import type { RowMismatch } from './compare.js';
import type { Layout } from './layout.js';
import type { MappedPage } from './sides.js';
import { keyOf } from './table.js';

/** In a spelling that MySQL reads too. */
const BLANK = /^([*]+|0([.]0*)?| *)$/;

const isBlank = (value: Stored | undefined): boolean => BLANK.test(String(value ?? ''));
const isAsterisks = (value: Stored | undefined): boolean => String(value).startsWith('*');
const empties = ({ row, stored }: RowMismatch, column: number): boolean =>
  row !== undefined && stored !== undefined && isBlank(row[column]) && !isBlank(stored[column]);
const hasNoValue = ({ bills }: MappedPage, column: number): boolean =>
  bills.every(({ rows }) => rows.every((row) => isBlank(row[column])));

/** A flag and a change date are often empty, a lookup's value is not Kingdee's, and what `open` tests is meant to reach 0. */
function columnsThatCanBeMasked({ columns, changeDates }: Layout, { open }: Mirror): number[] {
  return columns.flatMap(({ from, name, type, lookup }, column) => {
    const runsDown = (type === 'decimal' || type === 'integer') && open?.inTable.includes(quoteName(name));
    return !from || lookup || type === 'boolean' || changeDates.includes(column) || runsDown ? [] : column;
  });
}

/** The fields with no value anywhere in the page, which would empty a cell, or bring asterisks into a new row. */
export function blankedFields(layout: Layout, mirror: Mirror, page: MappedPage, mismatches: RowMismatch[]): string[] {
  const isBlanked = (column: number): boolean =>
    hasNoValue(page, column) && mismatches.some((one) => empties(one, column) || isAsterisks(one.row?.[column]));
  const columns = mismatches.length > 0 ? columnsThatCanBeMasked(layout, mirror).filter(isBlanked) : [];
  return [...new Set(columns.map((column) => layout.columns[column]!.from))];
}

/** Makes the page read as if Kingdee had not given these fields. */
export function leaveOut({ columns }: Layout, page: MappedPage, fields: string[]): void {
  for (const [column, { from }] of columns.entries()) {
    if (!fields.includes(from) || page.absent.includes(column)) continue;
    page.absent.push(column);
    for (const { rows } of page.bills) for (const row of rows) row[column] = null;
  }
}

export function tableColumns(
  tx: Session,
  mirror: Mirror,
  layout: Layout,
  mismatchesIn: (page: MappedPage) => Promise<RowMismatch[]>,
): Columns<MappedPage> {
  const columnOf = (field: string): number =>
    columnsThatCanBeMasked(layout, mirror).find((column) => layout.columns[column]!.from === field)!;
  const nameAt = (column: number): string => quoteName(layout.columns[column]!.name);
  const bill = nameAt(layout.billKey);
  return {
    async holdValuesOf(field) {
      const filled = layout.columns
        .filter(({ from }) => from === field)
        .map(({ name }) => `${quoteName(name)} IS NOT NULL`);
      return (
        (await tx.arrays(`SELECT 1 FROM ${quoteName(mirror.table)} WHERE ${filled.join(' OR ') || 'FALSE'} LIMIT 1`))
          .length > 0
      );
    },

    async billsWithValues(field, most, of) {
      const rows = await tx.arrays(
        `SELECT ${bill} FROM ${quoteName(mirror.table)} WHERE ${nameAt(columnOf(field))} NOT REGEXP '${BLANK.source}'
        GROUP BY ${bill} ORDER BY ${of === 'newest' ? `${bill} DESC` : `CRC32(${bill})`} LIMIT ${most}`,
      );
      return rows.map(([key]) => keyOf(key));
    },

    async countBlanked(page, field) {
      const column = columnOf(field);
      if (!hasNoValue(page, column)) return undefined;
      // A bill that is settled or edited shows that in another cell. No such change turns a value into asterisks.
      const isUnexplained = (mismatch: RowMismatch): boolean =>
        isAsterisks(mismatch.row![column]) || mismatch.columns.every((other) => empties(mismatch, other));
      return (await mismatchesIn(page)).filter((one) => empties(one, column) && isUnexplained(one)).length;
    },
  };
}
