// A report's totals are ordinary rows with no flag. They are left out, and the last is used to check the others.
import { Fault } from '../../runtime/fault.js';
import type { Cell } from '../source.js';
import { isRatio, readAmount } from './display-text.js';
import { isBlank } from './row-key.js';
import { cellsOf, isCode, isSpace, keyFieldsOf, type Shown } from './shown.js';

/** Only at the end, since a real name may hold these words. */
const LABEL = /([合小总總][计計]|\b(sub)?total)[)）:：]?\s*$/i;

/** Says for each row whether it is a total. It fails rather than drop a row that may be real. */
export function findTotals(shown: Shown): boolean[] {
  const { query, where, rows } = shown;
  const { blankInTotals, merged } = query;
  const key = keyFieldsOf(query);
  const isLabel = (cell: Cell | undefined): boolean => LABEL.test(String(cell));
  const fail = (fields: string[], problem: string): Fault =>
    new Fault('BadData', `${fields.join(', ')} of ${where} ${problem}`);

  const totals = rows.map((row, index) => {
    const [first] = cellsOf(shown, row, key);
    if (isLabel(first) || (isBlank(first) && row.some(isLabel))) return true;
    if (blankInTotals?.length && cellsOf(shown, row, blankInTotals).every(isLabel)) return true;
    if (!blankInTotals || !cellsOf(shown, row, blankInTotals).every(isBlank)) return false;
    if (merged || !isSpace(first) || index === rows.length - 1) return true;
    throw fail(
      blankInTotals,
      'is blank in rows that look merged with the row above, and blankInTotals would drop them. If they are no ' +
        'totals, remove blankInTotals. If they are, set merged: [].',
    );
  });
  if (rows.length > 1 && !totals.at(-1)) totals[rows.length - 1] = endsInUnmarkedTotal(shown, totals);
  if (rows.length > 2 && totals.every(Boolean)) {
    throw fail(
      blankInTotals ?? key,
      "is blank in every row, so all look like totals. The report's layout may have changed.",
    );
  }
  return totals;
}

function endsInUnmarkedTotal(shown: Shown, totals: boolean[]): boolean {
  const { query, fields, rows } = shown;
  const [key, last] = [keyFieldsOf(query), rows.at(-1)!];
  const parts = cellsOf(shown, last, key);
  if (!parts.every(isBlank)) return false;
  if (!(query.merged ? query.merged.length > 0 : isSpace(parts[0])))
    return query.key.length > 0 || last.every((cell) => isBlank(cell) || readAmount(String(cell)));

  // It may as well be a further row of the last order, so it must be the sum of several orders in every amount.
  const above = rows.slice(0, -1).filter((_, index) => !totals[index]);
  const sums = summedIn(shown).map((field) =>
    [[last], above].map((some) => sumOf(some.map((row) => row[fields.indexOf(field)]!))),
  );
  return (
    above.filter((row) => !isBlank(cellsOf(shown, row, key)[0])).length > 1 &&
    sums.some(([total]) => total) &&
    sums.every(([total, sum]) => total === sum)
  );
}

const summedIn = ({ query, fields }: Shown): string[] =>
  fields.filter(
    (field) =>
      query.addsUp?.includes(field) ?? (query.shownAs[field] === 'number' && !isRatio(field) && !isCode(query, field)),
  );

/** The fields whose rows do not add up to the report's last row, if that is a total. */
export function notAddingUp(shown: Shown, totals: boolean[], real: Cell[][]): string[] {
  const { query, fields, rows } = shown;
  if (!totals.at(-1)) return [];
  const ways = [real, topLevel(shown, real), rows.slice(totals.lastIndexOf(true, -2) + 1, -1)];

  return summedIn(shown).filter((field) => {
    const at = fields.indexOf(field);
    // Many reports total only some of their columns.
    if (!query.addsUp && isBlank(rows.at(-1)![at])) return false;
    const [total, ...sums] = [rows.slice(-1), ...ways].map((some) => sumOf(some.map((row) => row[at]!)));
    // An amount that cannot be read is its row's dead letter, and leaves nothing to compare.
    return total !== undefined && sums[0] !== undefined && !sums.includes(total);
  });
}

/** An account holds its sub-accounts (1122.01 under 1122), and its rows for each dimension. */
function topLevel(shown: Shown, rows: Cell[][]): Cell[][] {
  const keys = rows.map((row) => cellsOf(shown, row, keyFieldsOf(shown.query)));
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
