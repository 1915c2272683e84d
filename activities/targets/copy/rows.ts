// A copy's rows: whether its table can hold them, and how they differ from what it holds.
import type { ColumnType, Copy } from '../../../strategies/model.js';
import { because } from '../../contract/catalogue/reasons.js';
import { excerpt } from '../../contract/words.js';
import { DIGEST_BITS } from '../../hub/copied.js';
import type { Obstacle } from '../../hub/dead-letters.js';
import { overtaken } from '../../hub/epoch.js';
import type { Page } from '../../sources/source.js';
import { digestOf } from '../digest.js';
import { covers } from '../mysql/column-types.js';
import { checkFit, spelled, toValue, Unfit } from '../mysql/values.js';
import type { Mismatch, MismatchDetails } from '../target.js';
import type { ActualColumn, ActualTable, CopyDatabase, Row, Table } from './database.js';
import { copiedAs, type Original, type OriginalColumn } from './original.js';
import { DIGEST, NUMBER } from './source.js';
import { findColumn } from './table-plan.js';

/** The original's columns on the copy's table. The numbers are positions among them. */
export interface CopyLayout {
  original: Original;
  table: Table;
  key: number;
  bill: number;
  number: number;
  /** Under these, two spellings of one value are equal. */
  types: ColumnType[];
}

export interface CopiedBill {
  key: string;
  rows: Row[];
  digest?: string;
  /** Where it is not among the copy's columns. */
  number?: string | null;
  /** By row. With any, nothing of the bill is written, so that no reader sees half of it. */
  obstacles?: Map<Row, Obstacle>;
}

/** Undefined if the table lacks a column. */
export function layoutOn(db: CopyDatabase, original: Original, actual: ActualTable): CopyLayout | undefined {
  const columns = original.columns.flatMap((column) => findColumn(db, actual, column) ?? []);
  if (columns.length < original.columns.length) return undefined;
  const at = (column?: OriginalColumn): number => original.columns.indexOf(copiedAs(original.columns, column)!);
  const [key, bill] = [at(original.key), at(original.bill)];
  const types = original.columns.map(({ capacity }, index): ColumnType => {
    const { family } = columns[index]!.capacity.family === 'text' ? capacity : columns[index]!.capacity;
    return family === 'number' ? 'decimal' : family === 'other' ? 'text' : family;
  });
  const table = { name: actual.name, columns, key: columns[key]!, bill: columns[bill]! };
  return { original, table, key, bill, number: at(original.number), types };
}

type Fit = (cell: string) => string | Unfit | { reason: Unfit['reason'] };

/** Undefined where every value of the hub's column fits as it is, which is usual. */
function fitterFor({ holds }: OriginalColumn, column: ActualColumn, type: ColumnType): Fit | undefined {
  const { capacity } = column;
  const isRoomy =
    holds.family === capacity.family &&
    covers(capacity, holds) &&
    (capacity.family !== 'number' || capacity.min !== 0n) &&
    (capacity.family !== 'text' || (capacity.keepsTrailingSpaces && capacity.bytes >= 4 * capacity.characters));
  if (isRoomy && (capacity.family === 'number' || !column.whyUnfit)) return undefined;
  return (cell) => {
    const value = isRoomy || type === 'text' ? cell : (toValue(cell, type) ?? cell);
    const fitted = isRoomy || typeof value !== 'string' ? value : checkFit(value, capacity);
    const reason = typeof fitted === 'string' && column.whyUnfit?.(fitted);
    return reason ? { reason } : fitted;
  };
}

/** Those of these bills that the copy's column can hold, and so can be asked for. */
export function askable({ original, table, types, bill }: CopyLayout, keys: string[]): string[] {
  const fit = fitterFor(original.bill, table.bill, types[bill]!);
  return keys.filter((key) => key !== '' && typeof (fit?.(key) ?? key) === 'string');
}

/** Every sync tries it again, since a person's acceptance in the mirror leaves no trace in the journal. */
const UNTIL_WHOLE = 36_500;

/** It changes the page's lines in place. */
export function mapPage({ original, table, types }: CopyLayout, copy: Copy, { fields, bills }: Page): CopiedBill[] {
  const [hasNumber, hasDigest] = [NUMBER, DIGEST].map((field) => fields.includes(field));
  const names = original.columns.map(({ name }) => name);
  if (String(fields.filter((field) => field !== NUMBER && field !== DIGEST)) !== String(names)) throw overtaken();
  const fitters = original.columns.flatMap((column, at) => {
    const fit = fitterFor(column, table.columns[at]!, types[at]!);
    // Most cells repeat the one above.
    return fit ? { at, fit, cell: null as string | null, fitted: '' as ReturnType<Fit> } : [];
  });

  return bills.map(({ key, lines, incomplete }) => {
    const bill: CopiedBill = { key, rows: lines as Row[] };
    if (hasDigest && lines.length > 0)
      bill.digest = String(
        BigInt.asUintN(
          DIGEST_BITS,
          bill.rows.reduce((sum, row) => sum + BigInt(row.pop()!), 0n),
        ),
      );
    for (const row of bill.rows) {
      if (hasNumber) bill.number = row.pop();
      for (const last of fitters) {
        const cell = row[last.at]!;
        if (cell === null) continue;
        if (cell !== last.cell) last.fitted = last.fit((last.cell = cell));
        if (typeof last.fitted === 'string') row[last.at] = last.fitted;
        else if (!bill.obstacles?.has(row)) {
          const about = { column: table.columns[last.at]!.name, value: excerpt(cell, 1000) };
          (bill.obstacles ??= new Map()).set(row, { kind: 'rejected', ...about, reason: last.fitted.reason });
        }
      }
    }
    if (incomplete && lines.length > 0) {
      const reason = because('notWholeInMirror', copy.mirror);
      const waits: Obstacle = { kind: 'rejected', column: null, value: null, reason, retryDays: UNTIL_WHOLE };
      bill.obstacles ??= new Map([[bill.rows[0]!, waits]]);
    }
    return bill;
  });
}

export const spelledAt = ({ types }: CopyLayout, row: Row, at: number): string | null => spelled(row[at]!, types[at]!);

function differingColumns({ types }: CopyLayout, row: Row, stored: Row): number[] {
  const differing: number[] = [];
  for (let at = 0; at < types.length; at++) {
    if (row[at] !== stored[at] && spelled(row[at]!, types[at]!) !== spelled(stored[at]!, types[at]!))
      differing.push(at);
  }
  return differing;
}

/** A class, since a load has one for every row. */
export class RowMismatch implements Mismatch {
  readonly bill: string;
  readonly rowKey: string;
  readonly billNumber: string | null;
  readonly difference: Mismatch['difference'];
  obstacle?: Obstacle;
  loss?: Mismatch['loss'];
  isAsLeft?: boolean;

  constructor(
    private readonly layout: CopyLayout,
    { key, number }: CopiedBill,
    readonly row?: Row,
    readonly stored?: Row,
  ) {
    this.bill = key;
    this.rowKey = (row ?? stored)![layout.key]!;
    this.billNumber = (row ?? stored)![layout.number] ?? number ?? null;
    this.difference = !stored ? 'missing' : !row ? 'extra' : 'different';
  }

  details(): MismatchDetails {
    const { layout, row, stored, obstacle } = this;
    const differing = row && stored ? differingColumns(layout, row, stored) : [];
    const [first = -1] = differing;
    const cellOf = (cells: Row | undefined, at: number) => (cells && at >= 0 ? spelledAt(layout, cells, at) : null);
    const names = layout.table.columns.map(({ name }) => name);
    return {
      columns: differing.map((at) => names[at]!),
      ...{ kingdee: cellOf(row, first), target: cellOf(stored, first) },
      kept: cellOf(stored, names.indexOf(obstacle?.column ?? '')),
      digest: digestOf(row, stored),
    };
  }
}

/** Of a bill that cannot be written, only the rows at fault are reported. */
export function compareBill(layout: CopyLayout, bill: CopiedBill, stored: Row[] = []): RowMismatch[] {
  const { rows, obstacles } = bill;
  if (stored.length === 0 && !obstacles) return rows.map((row) => new RowMismatch(layout, bill, row));
  const unmatched = new Map(stored.map((row) => [spelledAt(layout, row, layout.key), row]));
  const mismatches: RowMismatch[] = [];
  for (const row of rows) {
    const rowKey = spelledAt(layout, row, layout.key);
    const [held, obstacle] = [unmatched.get(rowKey), obstacles?.get(row)];
    unmatched.delete(rowKey);
    if (obstacles ? obstacle : !held || differingColumns(layout, row, held).length > 0)
      mismatches.push(Object.assign(new RowMismatch(layout, bill, row, held), { obstacle }));
  }
  for (const extra of obstacles ? [] : unmatched.values()) {
    const loss = { wholeBill: rows.length === 0 };
    mismatches.push(Object.assign(new RowMismatch(layout, bill, undefined, extra), { loss }));
  }
  return mismatches;
}
