// Paging by key. Servers cut pages short without saying so, hence only an empty page ends a scan.
import type { FormQuery } from '../../../strategies/model.js';
import type { KeyRange } from '../../contract/ranges.js';
import { Fault } from '../../runtime/fault.js';
import type { Bill, Cell, Page } from '../source.js';
import { groupBills, readKey } from './bills.js';
import { afterLine, inRange, isNested } from './filter.js';
import { keysOf, type Reader } from './reader.js';

const READS_OF_A_LONG_BILL = 4;
/** A scan that is not chasing new bills ends with two short pages: its last, and its last bill again. */
const SHORT_PAGES_IN_A_CHASE = 3;

export interface ScanOptions {
  fields: (query: FormQuery) => string[];
  conditions: (query: FormQuery) => string[];
  /** `rows` is about how many the caller wants. Without it, pages keep their usual size. */
  range: KeyRange & { rows?: number };
  pageSize: number;
}

/** A bill that has filled a page by itself, and so is being read by line. */
interface LongBill extends Bill {
  /** The key of the last of its lines. */
  line: string;
  lastRow: Cell[];
  /** Whether that row was left out of `lines`, so that the next page must begin with it. */
  overlaps: boolean;
}

/** Yields whole bills in key order. */
export async function* scan(
  reader: Reader,
  { fields: fieldsOf, conditions, range, pageSize }: ScanOptions,
): AsyncGenerator<Page> {
  const { rows: wanted = 0 } = range;
  let { after, upTo } = range;
  let read = 0;
  let shortPages = 0;
  let long: LongBill | undefined;
  let reads = 1;
  let fullestPage = 0;

  const nextPage = (query: FormQuery) => ({
    fields: fieldsOf(query),
    conditions: [
      ...conditions(query),
      ...inRange(query, { after, upTo }),
      ...(long ? [afterLine(query, long.key, long.line)] : []),
    ],
    orderBy: keysOf(query),
    // A repeated key shows only where two rows share a page.
    limit: Math.max(pageSize, 2),
    // A few rows too many cost less than a call for the few that are missing.
    mostRows: Math.max(wanted - read, wanted / 2),
  });

  for (;;) {
    const { query, rows, limit } = await reader.ask(nextPage);
    const fields = fieldsOf(query);
    const bills = groupBills(query, fields, rows, long ? { bill: long.key, line: long.line } : { bill: after });
    fullestPage = Math.min(Math.max(fullestPage, rows.length), limit);

    if (long) {
      const rest = bills[0]?.key === long.key ? bills.shift()?.lines : undefined;
      if (long.lastRow.length !== fields.length || (await hasChanged(reader, fields, long, rest?.[0]))) {
        if (++reads > READS_OF_A_LONG_BILL) throw keepsChanging(query);
        long = undefined;
        continue;
      }
      const lines = long.lines.concat(rest ?? []);
      bills.unshift({ key: long.key, lines, ...(lines.length === 0 && { header: long.header }) });
      long = undefined;
    }

    if (rows.length > 0) {
      // The last bill may go on past the page, so it is read again with the next. A collation may take keys that
      // differ only in case for one key, so those stay together.
      const lastKey = fold(bills.at(-1)?.key);
      const trailing = bills.findIndex(({ key }) => fold(key) === lastKey);
      if (trailing > 0) bills.length = trailing;
      else {
        long = asLongBill(query, fields, bills.at(-1), rows.length > 1 && rows.length === fullestPage);
        if (long) bills.pop();
      }
    }

    const given = rows.length;
    read += given;
    // Or they would be kept in memory until the next page has come.
    rows.length = 0;
    if (bills.length > 0) {
      after = bills.at(-1)?.key;
      reads = 1;
      yield { fields, bills };
    }
    if (given === 0) return;
    // Where bills keep arriving, no page is ever empty. Those that came after the scan began are the next sync's.
    if (upTo === undefined && given < Math.min(limit, pageSize) / 2 && ++shortPages === SHORT_PAGES_IN_A_CHASE) {
      upTo = await highestKey(reader, conditions);
    }
  }
}

async function highestKey(reader: Reader, conditions: ScanOptions['conditions']): Promise<string | undefined> {
  const { query, rows } = await reader.ask((current) => ({
    fields: [current.billKey],
    conditions: conditions(current),
    orderBy: [current.billKey],
    descending: true,
    limit: 1,
  }));
  return rows[0] && readKey(query, 'bill', rows[0][0]);
}

/**
 * Undefined for a bill that cannot have more lines. Where the page looks full, its last line is read again too:
 * that shows a line key that repeats across the boundary, and a bill that has left the selection meanwhile.
 */
function asLongBill(query: FormQuery, fields: string[], bill: Bill | undefined, full: boolean): LongBill | undefined {
  // The blank rows of lines without sub-rows may have filled the page. Every real key comes after 0.
  if (bill?.header && isNested(query)) return { ...bill, line: '0', lastRow: bill.header, overlaps: false };
  const lastRow = bill?.lines.at(-1);
  if (!bill || !lastRow || !query.lineKey) return undefined;
  const overlaps = full && bill.lines.length > 1;
  const lines = overlaps ? bill.lines.slice(0, -1) : bill.lines;
  const line = String(lines.at(-1)?.[fields.indexOf(query.lineKey)]);
  return { key: bill.key, lines, line, lastRow, overlaps };
}

async function hasChanged(reader: Reader, fields: string[], long: LongBill, nextRow?: Cell[]): Promise<boolean> {
  if (!nextRow) return long.overlaps;
  const moved = (date: string) => nextRow[fields.indexOf(date)] !== long.lastRow[fields.indexOf(date)];
  if (!reader.query().changeDates.some(moved)) return false;
  // Another line may have a date of its own.
  return long.overlaps || (await reader.headerDates()).some(moved);
}

function fold(key = ''): string {
  return key.trimEnd().toLowerCase();
}

function keepsChanging({ form }: FormQuery): Fault {
  const problem = `A bill of ${form} that is longer than a page changed each of the ${READS_OF_A_LONG_BILL} times it was read.`;
  return new Fault('Unavailable', `${problem} If this lasts, raise pageSize.`);
}
