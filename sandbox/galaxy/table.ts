/** One form's bills, kept in key order so that a key range is found as an index would find it. */
import type { Field, Form, SubEntry, View } from './fields.js';
import { toId, type BillId, type Cell, type Id } from './values.js';

/**
 * Used by many rows, which is how a million lines fit in memory: copy them to change one. A derived field's cell is
 * undefined until it is set.
 */
export type Cells = readonly (Cell | undefined)[];

/** A line, or a sub-row of one. */
export interface Line {
  id: Id;
  /** Which of the form's entries it is a line of, or which of the table's sub-entries it is a row of. */
  entry: number;
  seq: number;
  shared: Cells;
  subRows?: Line[];
  /** Only on the copies that a query on a sub-entry reads: the sub-row that this one is joined to. */
  subRow?: Line;
}

export interface Bill {
  id: BillId;
  own: Cell[];
  shared: Cells;
  /** In id order. */
  lines: Line[];
}

/** Where a field's value is kept. */
export interface Slot {
  field: Field;
  place: 'own' | 'shared' | 'line' | 'sub';
  index: number;
  /** For a field of a line or a sub-row, its entry; and for the latter, its sub-entry. */
  entry?: number;
  sub?: number;
}

/** Text ids are ordered without regard to case. */
const rank = (id: BillId): BillId => (typeof id === 'string' ? id.toLowerCase() : id);

export class Table {
  readonly bills: Bill[] = [];
  /** Lower-case keys that this tenant lacks. */
  readonly hidden = new Set<string>();
  /** The keys that this tenant has in place of the usual ones, which are in lower case. */
  readonly otherKeys = new Map<string, string>();
  /** Lower-case keys whose values the user may not see. */
  readonly masked = new Set<string>();
  /** What else the user has no right to. */
  hiddenBills?: { fields: string[]; value: string };
  hiddenLines = false;
  readonly fields: Record<Slot['place'], Field[]>;
  /** Those of every entry. */
  readonly subEntries: SubEntry[];
  /** The date that an edit moves, if the form has one. */
  readonly modifyKey: string | undefined;
  private readonly slots = new Map<string, Slot>();
  /** Ids and numbers are never given out twice. */
  lastBillId: Id = 100_000;
  lastLineId: Id = 500_000;
  lastSerial = 0;
  subRowsMade = 0;

  constructor(readonly form: Form) {
    const isOwn = ({ sample, derive }: Field): boolean => !sample && !derive;
    this.subEntries = form.entries.flatMap(({ subEntries = [] }) => subEntries);
    this.fields = { own: [], shared: [], line: [], sub: [] };
    const keep = (field: Field, place: Slot['place'], entry?: number, sub?: number): void =>
      void this.slots.set(field.key.toLowerCase(), {
        field,
        place,
        index: this.fields[place].push(field) - 1,
        entry,
        sub,
      });
    for (const field of form.header) keep(field, isOwn(field) ? 'own' : 'shared');
    for (const [entry, { fields, subEntries = [] }] of form.entries.entries()) {
      for (const field of fields) keep(field, 'line', entry);
      for (const subEntry of subEntries) {
        for (const field of subEntry.fields) keep(field, 'sub', entry, this.subEntries.indexOf(subEntry));
      }
    }
    this.modifyKey = this.slot(form.modifyKey ?? 'FModifyDate')?.field.key;
  }

  /** A bill's lines in one entry. */
  linesOf(bill: Bill, entry: number): Line[] {
    return this.form.entries.length > 1 ? bill.lines.filter((line) => line.entry === entry) : bill.lines;
  }

  subRowsOf(line: Line, sub: number): Line[] {
    return line.subRows?.filter((row) => row.entry === sub) ?? [];
  }

  /** A left join: a line comes once for each of its sub-rows, and once if it has none. */
  joined(lines: Line[], sub: number | undefined): Line[] {
    if (sub === undefined) return lines;
    return lines.flatMap((line) => {
      const rows = this.subRowsOf(line, sub);
      return rows.length > 0 ? rows.map((subRow) => ({ ...line, subRow })) : [line];
    });
  }

  slot(key: string): Slot | undefined {
    return this.slots.get(key.toLowerCase());
  }

  /** The first of these keys that is in the header. */
  headerKey(...keys: string[]): string | undefined {
    return keys.find((key) => this.slot(key) && this.slot(key)?.entry === undefined);
  }

  /** A value of the header, or of `line`; null if the form has no such field. */
  get(bill: Bill, key: string, line?: Line): Cell {
    const slot = this.slot(key);
    return slot ? this.read(slot, bill, line) : null;
  }

  read({ field, place, index }: Slot, bill: Bill, line: Line | undefined): Cell {
    if (place === 'own') return bill.own[index] ?? null;
    const row = place === 'shared' ? bill : place === 'line' ? line : line?.subRow;
    const cell = row ? row.shared[index] : null;
    return cell === undefined ? (field.derive?.(this.view(place, bill, line)) ?? null) : cell;
  }

  private view(place: Slot['place'], bill: Bill, line: Line | undefined): View {
    const row = place === 'shared' ? undefined : place === 'line' ? line : line?.subRow;
    const beside = row && line && (row === line ? this.linesOf(bill, row.entry) : this.subRowsOf(line, row.entry));
    return {
      get: (key) => this.get(bill, key, line),
      each: (key) => this.linesOf(bill, this.slot(key)?.entry ?? 0).map((other) => this.get(bill, key, other)),
      id: Number((row ?? bill).id),
      seq: row?.seq ?? 1,
      of: beside?.length ?? 1,
    };
  }

  set(bill: Bill, key: string, cell: Cell): void {
    const slot = this.slot(key);
    if (!slot || slot.entry !== undefined) throw new Error(`${this.form.id} has no header field ${key}`);
    if (slot.place === 'own') bill.own[slot.index] = cell;
    else bill.shared = bill.shared.with(slot.index, cell);
  }

  /** Sets a value of a line, or of a sub-row. */
  setOn(row: Line, key: string, cell: Cell): void {
    const slot = this.slot(key);
    if (slot?.entry === undefined) throw new Error(`${key} is a header field of ${this.form.id}`);
    row.shared = row.shared.with(slot.index, cell);
  }

  toId(id: string | number | bigint): BillId {
    return this.form.textKey ? String(id) : toId(id);
  }

  /** The position of the first bill whose id is at least `id`, or, with `above`, greater than it. */
  seek(id: BillId, above = false): number {
    const sought = rank(id);
    let [low, high] = [0, this.bills.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const found = rank((this.bills[middle] as Bill).id);
      if (above ? found <= sought : found < sought) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  find(id: BillId): Bill | undefined {
    const bill = this.bills[this.seek(id)];
    return bill && rank(bill.id) === rank(id) ? bill : undefined;
  }

  insert(bill: Bill): void {
    if (typeof bill.id !== 'string' && bill.id > this.lastBillId) {
      this.lastBillId = bill.id;
      this.bills.push(bill);
    } else if (this.find(bill.id)) {
      throw new Error(`${this.form.id} already has a bill ${bill.id}`);
    } else {
      this.bills.splice(this.seek(bill.id), 0, bill);
    }
  }
}
