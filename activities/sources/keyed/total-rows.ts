// A report's totals are ordinary rows with no flag. They are left out, and the last is used to check the others.
import type { ReportQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import type { Cell } from '../source.js';
import { isRatio, readAmount } from './display-text.js';
import { isBlank } from './row-key.js';

/** Only at the end, since a real name may hold these words. */
const LABEL = /([合小总總][计計]|\b(sub)?total)[)）:：]?\s*$/i;

/** One reading of a report, as it came. */
export interface Shown {
  query: ReportQuery;
  /** Names the report and its period. */
  where: string;
  fields: string[];
  rows: Cell[][];
}

const cellsOf = ({ fields }: Shown, row: Cell[], some: string[]): Cell[] =>
  some.map((field) => row[fields.indexOf(field)] ?? null);

/** Says for each row whether it is a total. It fails rather than drop a row that may be real. */
export function findTotals(shown: Shown): boolean[] {
  const { query, where, rows } = shown;
  const { key, blankInTotals } = query;
  const isLabel = (cell: Cell | undefined): boolean => LABEL.test(String(cell));
  const fail = (fields: string[], problem: string): Fault =>
    new Fault('BadData', `${fields.join(', ')} of ${where} ${problem}`);

  const totals = rows.map((row, index) => {
    if (blankInTotals && cellsOf(shown, row, blankInTotals).every(isBlank)) return true;
    const parts = cellsOf(shown, row, key);
    if (isLabel(parts[0]) || (isBlank(parts[0]) && row.some(isLabel))) return true;
    if (!parts.every(isBlank)) return false;
    if (index > 0 && index === rows.length - 1) return true;
    throw fail(
      key,
      "is blank in rows that are not marked as totals. The report's layout may have changed, or it merges cells. " +
        'Choose a key that every row has, or say by blankInTotals which rows are totals.',
    );
  });
  if (rows.length > 2 && totals.every(Boolean)) {
    throw fail(
      blankInTotals ?? key,
      "is blank in every row, so all look like totals. The report's layout may have changed.",
    );
  }
  return totals;
}

/** The fields whose rows do not add up to the report's last row, if that is a total. */
export function notAddingUp(shown: Shown, totals: boolean[]): string[] {
  const { query, fields, rows } = shown;
  if (!totals.at(-1)) return [];
  const real = rows.filter((_, index) => !totals[index]);
  const ways = [real, topLevel(shown, real), rows.slice(totals.lastIndexOf(true, -2) + 1, -1)];
  const summed = query.addsUp ?? fields.filter((field) => query.shownAs[field] === 'number' && !isRatio(field));

  return summed.filter((field) => {
    const at = fields.indexOf(field);
    // Many reports total only some of their columns.
    if (at < 0 || (!query.addsUp && isBlank(rows.at(-1)![at]))) return false;
    const [total, ...sums] = [rows.slice(-1), ...ways].map((some) => sumOf(some.map((row) => row[at]!)));
    // An amount that cannot be read is its row's dead letter, and leaves nothing to compare.
    return total !== undefined && sums[0] !== undefined && !sums.includes(total);
  });
}

/** An account holds its sub-accounts (1122.01 under 1122), and its rows for each dimension. */
function topLevel(shown: Shown, rows: Cell[][]): Cell[][] {
  const keys = rows.map((row) => cellsOf(shown, row, shown.query.key));
  const parents = new Set(keys.flatMap(([code, ...rest]) => (rest.every(isBlank) ? String(code) : [])));
  return rows.filter((_, index) => {
    const [code, ...rest] = keys[index]!;
    const steps = String(code).split('.');
    const above = steps.map((_, depth) => steps.slice(0, depth + 1).join('.'));
    return !isBlank(code) && !(rest.every(isBlank) ? above.slice(0, -1) : above).some((one) => parents.has(one));
  });
}

const DECIMALS = 30;

function sumOf(cells: Cell[]): bigint | undefined {
  let sum = 0n;
  for (const cell of cells) {
    const [whole, fraction = ''] = (isBlank(cell) ? '0' : readAmount(String(cell)))?.split('.') ?? [];
    if (whole === undefined || fraction.length > DECIMALS) return undefined;
    sum += BigInt(whole + fraction.padEnd(DECIMALS, '0'));
  }
  return sum;
}
