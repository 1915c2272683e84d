// How one bill in Kingdee differs from its rows in the table.
import type { Loss, Reference } from '../../hub/removals.js';
import type { Stored } from '../../databases/mysql/database.js';
import type { Cells } from '../../journal/store.js';
import { digestOf } from '../digest.js';
import type { Mismatch, MismatchDetails } from '../target.js';
import type { Layout } from './layout.js';
import type { Flaw, MappedBill, MappedRow } from './map-page.js';
import { keyOf } from './table.js';
import { isStored, spelled } from './values.js';

export interface RowMismatch extends Mismatch {
  /** What to write, unless a flaw forbids it. */
  row?: MappedRow;
  stored?: Stored[];
  /** Those in which the two differ. */
  columns: number[];
}

interface Compared {
  layout: Layout;
  bill: MappedBill;
  storedRows: Stored[][];
  /** Kept, since each of a long bill's rows asks for it. */
  unheard?: string[];
}

const NO_COLUMNS: number[] = [];

/** A class, since a load has one for every row, and a closure in each is costly to keep. */
class Found implements RowMismatch {
  readonly bill: string;
  readonly billNumber: string | null;
  readonly difference: Mismatch['difference'];
  readonly obstacle: Mismatch['obstacle'];
  readonly row?: MappedRow;
  readonly columns: number[];

  constructor(
    private readonly compared: Compared,
    readonly rowKey: string,
    private readonly given?: MappedRow,
    readonly stored?: Stored[],
    private readonly flaw?: Flaw,
  ) {
    const { layout, bill } = compared;
    this.bill = bill.key;
    this.billNumber = flaw?.billNumber ?? textOf(given ?? stored, layout.billNumber);
    this.columns = given && stored ? differingColumns(layout, given, stored, flaw) : NO_COLUMNS;
    this.difference = !stored ? 'missing' : !given ? 'extra' : this.columns.length > 0 ? 'different' : undefined;
    this.obstacle = flaw?.obstacle;
    this.row = flaw?.obstacle.kind === 'rejected' ? undefined : given;
  }

  cells(): Cells {
    const { columns } = this.compared.layout;
    return Object.fromEntries(columns.map(({ name }, at) => [name, textOf(this.given ?? this.stored, at)]));
  }

  details(): MismatchDetails {
    const { compared, columns, given, stored, flaw } = this;
    return {
      columns: columns.map((column) => compared.layout.columns[column]!.name),
      kingdee: textOf(given, columns[0]),
      target: textOf(stored, columns[0]),
      kept: textOf(stored, flaw?.unfit[0]),
      // A row with a miss is written, so only the miss itself is left to accept.
      digest: digestOf(flaw?.obstacle.value, flaw?.obstacle.kind === 'lookup-miss' || [given, stored]),
    };
  }

  changedAt(): string | undefined {
    return (this.compared.unheard ??= unheardChanges(this.compared)).at(-1);
  }
}

/**
 * `absent` are the columns whose fields Kingdee did not give. What they hold stays, and `unread` counts the rows where
 * that is a value.
 */
export function compareBill(
  layout: Layout,
  bill: MappedBill,
  storedRows: Stored[][],
  absent: number[] = [],
): { mismatches: RowMismatch[]; unread: number } {
  const compared = { layout, bill, storedRows };
  // As in nearly every bill of a load.
  if (storedRows.length === 0 && !bill.flaws) {
    return { mismatches: bill.rows.map((row) => new Found(compared, keyOf(row[layout.rowKey]), row)), unread: 0 };
  }
  const unmatched = new Map(storedRows.map((stored) => [keyOf(stored[layout.rowKey]), stored]));
  const kept = new Set<Stored[]>();
  const mismatches: RowMismatch[] = [];
  let [gained, unread] = [0, 0];

  for (const [index, row] of bill.rows.entries()) {
    const flaw = bill.flaws?.[index];
    const rowKey = flaw?.rowKey ?? keyOf(row[layout.rowKey]);
    const stored = unmatched.get(rowKey);
    if (stored) kept.add(stored);
    else if (flaw?.obstacle.kind !== 'rejected') gained++;
    if (stored && absent.some((column) => stored[column] !== null)) {
      for (const column of absent) row[column] = textOf(stored, column);
      unread++;
    }
    if (flaw || !stored || differingColumns(layout, row, stored).length > 0) {
      mismatches.push(new Found(compared, rowKey, row, stored, flaw));
    }
  }

  const extra = storedRows.filter((stored) => !kept.has(stored));
  if (extra.length === 0) return { mismatches, unread };
  const loss = { ...lossOf(layout, extra, bill.rows), replaced: gained >= extra.length };
  for (const stored of extra) {
    mismatches.push(Object.assign(new Found(compared, keyOf(stored[layout.rowKey]), undefined, stored), { loss }));
  }
  return { mismatches, unread };
}

const textOf = (values: Stored[] | undefined, column = -1): string | null => values?.[column]?.toString() ?? null;

function differingColumns({ columns }: Layout, row: MappedRow, stored: Stored[], flaw?: Flaw): number[] {
  const differing: number[] = [];
  for (let column = 0; column < columns.length; column++) {
    if (isStored(stored[column]!, row[column]!, columns[column]!.type) || flaw?.unfit.includes(column)) continue;
    differing.push(column);
  }
  return differing;
}

function lossOf({ columns, changeDates, references, status }: Layout, lost: Stored[][], staying: MappedRow[]): Loss {
  const dates = changeDates.map((column) => ({ column, given: new Set(staying.map((row) => row[column])) }));
  const hasSameDates = (stored: Stored[]): boolean =>
    dates.every(({ column, given }) => given.has(spelled(stored[column]!, 'datetime')));
  const statuses = status ? lost.flatMap((stored) => textOf(stored, status.column) ?? []) : [];
  return {
    wholeBill: staying.length === 0,
    audited: statuses.length > 0 ? statuses.includes(status!.audited!) : undefined,
    undated: changeDates.length > 0 && staying.length > 0 && lost.some(hasSameDates),
    references: references.flatMap(({ column, kind }) => {
      const leaving = new Set(lost.flatMap((stored) => textOf(stored, column) ?? []));
      for (const row of staying) leaving.delete(row[column]!);
      return Array.from(leaving, (value): Reference => [columns[column]!.from, value, kind]);
    }),
  };
}

function unheardChanges({ layout, bill, storedRows }: Compared): string[] {
  const unheard = layout.changeDates.flatMap((column, index) => {
    const heard = new Set(storedRows.map((stored) => spelled(stored[column]!, 'datetime')));
    const stamps = new Set(bill.stamps ? [bill.stamps[index]] : bill.rows.map((row) => row[column]));
    return [...stamps].flatMap((stamp) => (stamp && !heard.has(stamp) ? stamp : []));
  });
  return unheard.sort();
}
