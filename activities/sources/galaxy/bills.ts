// Groups a page's rows into bills, and refuses keys that paging cannot rely on.
import type { FormQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import type { Bill, Cell } from '../source.js';
import { compareNumbers, isNested, isWholeNumber, realLines } from './filter.js';

/** The last bill that was read, and its last line if more of them may follow. */
export interface Position {
  bill?: string;
  line?: string;
}

/** The rows must be in key order and come after `from`. */
export function groupBills(query: FormQuery, fields: string[], rows: Cell[][], from: Position): Bill[] {
  const { billKey, lineKey, numericKeys } = query;
  const billAt = fields.indexOf(billKey);
  const lineAt = lineKey === undefined ? -1 : fields.indexOf(lineKey);
  const nested = isNested(query);
  const bills: Bill[] = [];
  const billKeys = new Set<string>();
  // A line's key is its key in the table, so it must not come up in another bill either.
  const lineKeys = new Set<string>();
  let { bill: lastBill, line: lastLine } = from;
  let bill: Bill | undefined;

  for (const row of rows) {
    const key = readKey(query, 'bill', row[billAt]);
    const isBlank = lineAt >= 0 && (row[lineAt] === null || row[lineAt] === '0');
    if (key !== lastBill) {
      if (billKeys.has(key) || !follows(key, lastBill, numericKeys.bill)) throw notUnique(query, 'bill');
      [lastBill, lastLine] = [key, undefined];
    } else if (lastLine === undefined && !(bill && nested)) {
      throw bill?.header ? blankKey(query, 'line') : notUnique(query, 'bill');
    }
    if (bill?.key !== key) {
      bill = { key, lines: [] };
      bills.push(bill);
      billKeys.add(key);
    }

    if (lineAt >= 0) {
      // Blanks sort first in SQL Server, and last in other databases.
      if (isBlank && (nested || lastLine === undefined)) {
        if (lastLine === undefined) bill.header = row;
        continue;
      }
      if (bill.header) delete bill.header;
      const line = readKey(query, 'line', row[lineAt]);
      if (lineKeys.has(line) || !follows(line, lastLine, numericKeys.line)) throw notUnique(query, 'line');
      lineKeys.add(line);
      lastLine = line;
    }
    bill.lines.push(row);
  }
  return bills;
}

/** Text keys can only be told apart, since their order is up to the database's collation. */
function follows(key: string, previous: string | undefined, numeric: boolean): boolean {
  return previous === undefined || (numeric ? compareNumbers(key, previous) > 0 : key !== previous);
}

type Level = 'bill' | 'line';

export function readKey(query: FormQuery, level: Level, cell: Cell | undefined): string {
  const numeric = query.numericKeys[level];
  if (typeof cell !== 'string' || cell.trim() === '' || (numeric && cell === '0')) {
    throw blankKey(query, level);
  }
  if (numeric && !isWholeNumber(cell)) {
    throw keyFault(query, level, 'is not a whole number in every row. Give its column the type text.');
  }
  return cell;
}

function blankKey(query: FormQuery, level: Level): Fault {
  const nested = level === 'line' ? ` If it is a sub-entry's id, add filter: ${realLines(query).join()}.` : '';
  const problem = 'is blank in some rows, so it is not a unique key.';
  return keyFault(query, level, `${problem} ${betterKey(query, level)}${nested}`);
}

function notUnique(query: FormQuery, level: Level): Fault {
  return keyFault(query, level, `is not unique: a value repeats or comes out of order. ${betterKey(query, level)}`);
}

function betterKey({ form, lineKey }: FormQuery, level: Level): string {
  const lineId = "the entry's id, such as FEntity_FEntryID";
  const primaryKey =
    "Use the form's primary key, such as FID or FMATERIALID: bill numbers, FNumber and FMasterId repeat.";
  const advice =
    level === 'line'
      ? `Use ${lineId}, or the sub-entry's id if a column reads a sub-entry.`
      : `${primaryKey}${lineKey ? '' : ` If a column reads a line's field, set lineKey to ${lineId}.`}`;
  return `${advice} \`kdflow fields ${form}\` shows the keys.`;
}

function keyFault(query: FormQuery, level: Level, problem: string): Fault {
  const setting = `${level}Key` as const;
  return new Fault('BadData', `The ${setting} ${query[setting]} of ${query.form} ${problem}`);
}
