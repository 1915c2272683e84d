// Some reports give an order's columns once and leave them blank in its further rows, and likewise for each line.
// Those names are carried down. Amounts never are, since they would be counted twice.
import { isAmount } from '../../../strategies/queries.js';
import { Fault } from '../../runtime/fault.js';
import type { Cell } from '../source.js';
import { readAmount, readFlag } from './display-text.js';
import { isBlank } from './row-key.js';
import { cellsOf, isCode, isSpace, keyFieldsOf, type Shown } from './shown.js';

/** A column that is no amount. `digits` could be either. */
interface Column {
  field: string;
  kind: 'name' | 'flag' | 'digits';
  cells: Cell[];
}

/** Columns that are merged together, and the rows that share them with the row above. */
interface Level {
  fields: string[];
  further: number[];
}

export interface Unmerged {
  rows: Cell[][];
  /** The positions of the rows that go on from the row above. */
  further: Set<number>;
  /** The value of `merged` that says what was done. */
  merged: string[][];
}

const BILL_NUMBER = /^FBillNo$/i;

export const showMerged = (merged: string[][]): string =>
  `merged: [${merged.map((fields) => `[${fields.join(', ')}]`).join(', ')}]`;

/** `shown` has no total rows. */
export function carryDown(shown: Shown): Unmerged {
  const levels = shown.query.merged ? statedLevels(shown, shown.query.merged) : findLevels(shown);
  const rows = shown.rows.map((row) => [...row]);
  for (const { fields, further } of levels) {
    const places = fields.map((field) => shown.fields.indexOf(field));
    for (const row of further) for (const at of places) rows[row]![at] = rows[row - 1]![at]!;
  }
  return { rows, further: new Set(levels[0]?.further), merged: levels.map(({ fields }) => fields) };
}

/** A merged checkbox shows as "no". */
export const isEmpty = (cell: Cell | undefined): boolean => isBlank(cell) || readFlag(String(cell)) === 'false';

function statedLevels(shown: Shown, merged: string[][]): Level[] {
  let further = [...shown.rows.keys()].slice(1);
  return merged.flatMap((stated) => {
    const fields = stated.filter((field) => shown.fields.includes(field));
    if (fields.length === 0) return [];
    const cellsAt = (row: number, some: string[]): Cell[] => cellsOf(shown, shown.rows[row]!, some);
    further = further.filter((row) => isBlank(cellsAt(row, fields)[0]));
    const filled = fields.filter((field) => further.some((row) => !isEmpty(cellsAt(row, [field])[0])));
    if (filled.length === 0) return { fields, further };
    throw new Fault(
      'BadData',
      `In ${shown.where}, ${filled.join(', ')} is filled in rows where ${fields[0]} is blank, so they are not merged ` +
        'together. Correct merged: each level begins with a column that is blank only where it is merged.',
    );
  });
}

function columnsOf({ query, fields, rows }: Shown): Column[] {
  return fields.flatMap((field, at): Column[] => {
    const cells = rows.map((row) => row[at]!);
    if (cells.every(isBlank)) return [];
    const all = (read: (text: string) => unknown): boolean =>
      cells.every((cell) => isBlank(cell) || read(String(cell)));
    const shownAs = query.shownAs[field];
    if (shownAs === 'flag' || all(readFlag)) return [{ field, kind: 'flag', cells }];
    const isNumber = shownAs === 'number' || all(readAmount);
    if (!isNumber || isCode(query, field)) return [{ field, kind: 'name', cells }];
    return shownAs === 'number' || isAmount(field) ? [] : [{ field, kind: 'digits', cells }];
  });
}

/** Fails wherever a blank may as well be empty as merged, and the two would give different rows. */
function findLevels(shown: Shown): Level[] {
  const { key } = shown.query;
  const columns = columnsOf(shown);
  const levels: Level[] = [];
  const cannotTell = (doubtful: Column[]): Fault => inDoubt(shown, doubtful, levels);

  // The first row has nothing to be merged with, so a column that is blank there can be empty.
  const startFilled = columns.filter(({ cells }) => !isBlank(cells[0]));
  const spaced = startFilled.filter(({ cells }) => cells.some(isSpace));
  const leading = [keyFieldsOf(shown.query)[0], columns[0]?.field];
  let first =
    spaced.find(({ field }) => BILL_NUMBER.test(field)) ?? spaced.find(({ field }) => leading.includes(field));
  let further = [...shown.rows.keys()].filter((row) => isSpace(first?.cells[row]));

  for (let rest = columns; first && further.length > 0;) {
    const { merged, doubtful } = columnsMergedWith(first, rest, further, levels.length === 0, key);
    if (merged.length > 0) levels.push({ fields: merged.map(({ field }) => field), further });
    if (doubtful.length > 0) throw cannotTell(doubtful);

    // The next level begins at the first name that each of this level's first rows has.
    const isFurther = new Set(further);
    rest = rest.filter((column) => !merged.includes(column));
    const next = rest.find(({ kind, cells }) => kind === 'name' && isFilledApartFrom(cells, isFurther));
    [first, further] = [next, further.filter((row) => isBlank(next?.cells[row]))];
  }

  const carried = new Set(levels[0]?.further);
  const unexplained = startFilled.filter(
    ({ field, cells }) =>
      (field === leading[0] && !isFilledApartFrom(cells, carried)) ||
      (key.length === 0 && levels.length === 0 && cells.some(isSpace)),
  );
  if (unexplained.length > 0) throw cannotTell(unexplained);
  return levels;
}

const isFilledApartFrom = (cells: Cell[], rows: Set<number>): boolean =>
  cells.every((cell, row) => rows.has(row) || !isBlank(cell));

/** On the outermost level a merged cell holds a space. Below that it holds nothing, just as an empty one does. */
function columnsMergedWith(
  first: Column,
  columns: Column[],
  further: number[],
  isOutermost: boolean,
  key: string[],
): { merged: Column[]; doubtful: Column[] } {
  const isFurther = new Set(further);
  const isOwn = ({ cells }: Column): boolean => further.some((row) => !isEmpty(cells[row]));
  // Merged columns stand side by side, with none of the further rows' own between them.
  const start = columns.findLastIndex((column, at) => at < columns.indexOf(first) && isOwn(column)) + 1;
  const end = columns.findIndex((column, at) => at >= start && isOwn(column));
  const beside = columns.slice(start, end < 0 ? undefined : end);

  const blank = columns.filter(({ cells }) => further.every((row) => (isOutermost ? isSpace : isEmpty)(cells[row])));
  const merged = blank.filter(
    (column) =>
      beside.includes(column) &&
      column.kind !== 'digits' &&
      (isOutermost || isFilledApartFrom(column.cells, isFurther)),
  );
  // One blank column by itself is no pattern.
  const isPattern = merged.length > 1 && (isOutermost || end >= 0);
  const isSure = isPattern || (isOutermost ? BILL_NUMBER.test(first.field) : key.includes(first.field));
  const doubtful = blank.filter(
    (column) =>
      !(isSure && merged.includes(column)) &&
      (isOutermost || column.kind !== 'flag') &&
      further.some((row) => !isEmpty(column.cells[row - 1])),
  );
  return { merged: isSure ? merged : [], doubtful };
}

function inDoubt({ where }: Shown, doubtful: Column[], levels: Level[]): Fault {
  const fields = doubtful.map(({ field }) => field).join(', ');
  const known = showMerged(levels.map((level) => level.fields));
  return new Fault(
    'BadData',
    `kdflow cannot tell whether ${fields} is empty in some rows of ${where}, or merged with the row above. If it is ` +
      `empty, set ${known}. If it is merged, add it there to the other columns of its level, such as those of the ` +
      'order or of the line. Never add an amount.',
  );
}
