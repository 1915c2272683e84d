/** What a test can do to a form's bills. No business rule stands in the way: an audited bill can be edited. */
import { hasTextId } from './base-data.js';
import { column, readerOf } from './columns.js';
import { addLink, addSubRow, writeBack, type Placed } from './details.js';
import { idAt } from './fields.js';
import { lineCells, newScene } from './scene.js';
import { holdsBills, newBill, nextBillId, nextNumber, recordScene, seed, type SeedOptions } from './seed.js';
import type { Bill, Line, Slot, Table } from './table.js';
import type { Tenant } from './tenant.js';
import { addToId, parseStamp, toId, toPlain, type Cell } from './values.js';

type AnyId = string | number | bigint;
/** Wall-clock text such as `galaxy.now(-60_000)`, or an instant. Where it is optional, the default is now. */
type Stamp = string | Date;

/**
 * Values by field key, in any letter case. Give decimals and large ids as strings, and dates as stamps. A reference
 * takes an id, null for none, or a number under its dotted key (`'FSalerId.FNumber': 'E-0003'`; an unknown number adds
 * the record). What does not suit the field goes on the wire as it is (`FQty: '***'`), and so does `raw(json)`.
 * A flex field takes a dimension at a time (`'FDETAILID.FFLEX6.FNumber': 'C001'`). Amounts, totals and what remains follow
 * from the quantity and the price, until they are given values of their own.
 */
export type Values = Record<string, Cell | Date>;

/** What is not given is made up, as an ordinary bill of the standard type. */
export interface NewBill {
  id?: AnyId;
  /** Default `A`. A draft (`Z`) has a blank number, and an audited bill (`C`) an approve date. */
  status?: 'Z' | 'A' | 'B' | 'C' | 'D';
  /** Its create, modify and approve dates. */
  stamp?: Stamp;
  header?: Values;
  /**
   * How many lines (default 1), or the values of each, with its entry id under `id` if that matters. A line
   * goes in the entry whose fields it names, or else in the first.
   */
  lines?: number | Values[];
}

export interface BillIds {
  id: string;
  number: string;
  lineIds: string[];
}

export interface SourceLine {
  form: string;
  id: AnyId;
  lineId: AnyId;
}

export interface FormControls {
  /** Adds made-up bills, as the `data` option does. */
  seed: (options: SeedOptions) => void;
  /** Every bill's id, in order. */
  ids: () => string[];
  /** The ids of the bills whose headers hold these values. A row of GL_BALANCE has an id here, though not on the wire. */
  find: (header: Record<string, string | number | boolean | null>) => string[];
  bill: (id: AnyId) => BillIds;
  create: (bill?: NewBill) => BillIds;

  /** These set FModifyDate (on inventory, FUpdateTime) to `stamp`. With a null stamp they move no date, like an UPDATE in the database. */
  edit: (id: AnyId, header: Values, stamp?: Stamp | null) => void;
  editLine: (id: AnyId, lineId: AnyId, values: Values, stamp?: Stamp | null) => void;
  /** Returns the new line's id. */
  addLine: (id: AnyId, values?: Values, stamp?: Stamp | null) => string;
  removeLines: (id: AnyId, lineIds: AnyId[] | 'all', stamp?: Stamp | null) => void;
  /** Returns the new sub-row's id. A created line has no sub-rows. */
  addSubRow: (id: AnyId, lineId: AnyId, subEntry: string, values?: Values, stamp?: Stamp | null) => string;
  editSubRow: (id: AnyId, subRowId: AnyId, values: Values, stamp?: Stamp | null) => void;
  /** Removes sub-rows, or links. */
  removeSubRows: (id: AnyId, subRowIds: AnyId[], stamp?: Stamp | null) => void;
  /** Adds a link to a source line, gives the line the source bill's number, and returns the link's id. */
  link: (id: AnyId, lineId: AnyId, source: SourceLine, stamp?: Stamp | null) => string;

  /** Later bills have taken this share of every line (default '1'), which may close an order. Moves no date. */
  writeBack: (id: AnyId, share?: string) => void;
  /** For an order: FCloseStatus B and FCloseDate. */
  close: (id: AnyId, stamp?: Stamp) => void;
  /** Status B. A draft gets its number. Moves no date. */
  submit: (id: AnyId) => void;
  /** Status C and FApproveDate, or FAuditDate. A draft gets its number. FModifyDate stays, unless `auditMovesModifyDate` is set. */
  audit: (id: AnyId, stamp?: Stamp) => void;
  /** Status D and a null FApproveDate. Moves no date. */
  unaudit: (id: AnyId) => void;
  /** FCancelStatus B and FCancelDate; for a voucher, FInvalid 1 and no date. */
  void: (id: AnyId, stamp?: Stamp) => void;
  /** For base data: FForbidStatus B and FForbidDate. */
  forbid: (id: AnyId, stamp?: Stamp) => void;
  /** For base data: FForbidStatus A and a null FForbidDate. Moves no date. */
  enable: (id: AnyId) => void;
  delete: (id: AnyId) => void;
  /** Makes the tenant lack these keys, in queries and metadata, in place of those hidden before. */
  hideFields: (keys: string[]) => void;
  /** Gives fields other keys, in queries and metadata. Their labels stay, and `galaxy.rows` takes the usual keys. */
  changeKeys: (keys: Record<string, string>) => void;

  // These three take a permission away. `galaxy.rows` still gives the truth.
  /** Replies hold `***` for these keys, in place of those masked before. Filters still see the true values. */
  maskFields: (keys: string[]) => void;
  /** Queries and counts leave out the bills, or the lines, with this value: `FStockOrgID.FNumber` and `101`, say. */
  hideBills: (hidden: { field: string; value: string } | undefined) => void;
  /** Every bill comes as a header with no lines. */
  hideLines: (on: boolean) => void;
}

const NEW_RECORDS = 6000;

export function formControls(tenant: Tenant, table: Table): FormControls {
  const { form } = table;
  const hasLines = form.entries.length > 0;

  function billOf(id: AnyId): Bill {
    const bill = table.find(table.toId(id));
    if (!bill) throw new Error(`${form.id} has no bill ${id}`);
    return bill;
  }

  function lineOf(bill: Bill, id: AnyId): Line {
    const line = bill.lines.find((candidate) => candidate.id === toId(id));
    if (!line) throw new Error(`Bill ${bill.id} of ${form.id} has no line ${id}`);
    return line;
  }

  function subRowOf(bill: Bill, id: AnyId): { line: Line; row: Line } {
    for (const line of bill.lines) {
      const row = line.subRows?.find((candidate) => candidate.id === toId(id));
      if (row) return { line, row };
    }
    throw new Error(`Bill ${bill.id} of ${form.id} has no sub-row ${id}`);
  }

  function wall(stamp?: Stamp): number {
    const time = typeof stamp === 'string' ? parseStamp(stamp) : tenant.wallClock(stamp?.getTime());
    if (time === undefined) throw new Error(`${String(stamp)} is not a stamp like 2025-01-02T03:04:05.67`);
    return time;
  }

  /** `held` reads what the row holds now, to which a flex field's dimension is added. */
  function cellOf(key: string, value: Cell | Date, held: (slot: Slot) => Cell): [Slot, Cell] {
    const byNumber = /\.FNumber$/i.test(key);
    const [head = '', name, ...deeper] = (byNumber ? key.slice(0, -'.FNumber'.length) : key).split('.');
    const slot = table.slot(head);
    const dimension = name === undefined ? undefined : slot?.field.dimensions?.[name.toUpperCase()];
    if (!slot || (byNumber && !slot.field.base) || (name !== undefined && !dimension) || deeper.length > 0) {
      throw new Error(`${form.id} has no field ${key} that can be set`);
    }
    const { base, type } = slot.field;
    if (value instanceof Date) return [slot, wall(value)];
    if (base && name && dimension) {
      const byId = hasTextId(dimension.base) ? value : Number(value);
      const id = byNumber && typeof value === 'string' ? tenant.idOf(dimension.base, value) : value && byId;
      return [slot, tenant.withDimension(base, held(slot), name.toLowerCase(), id)];
    }
    if (base && value === null) return [slot, type === 'text' ? ' ' : 0];
    if (typeof value === 'object' || typeof value === 'boolean') return [slot, value];
    if (base && byNumber) return [slot, tenant.idOf(base, String(value))];
    if (type === 'integer' && /^-?\d+$/.test(String(value))) return [slot, toId(value)];
    return [slot, (type === 'date' ? parseStamp(String(value)) : undefined) ?? String(value)];
  }

  function setHeader(bill: Bill, values: Values): void {
    for (const [key, value] of Object.entries(values)) {
      const [slot, cell] = cellOf(key, value, (held) => table.read(held, bill, undefined));
      table.set(bill, slot.field.key, cell);
    }
  }

  /** Sets values of the line, or of one of its sub-rows. */
  function setLine(bill: Bill, line: Line, values: Values, subRow?: Line): void {
    for (const [key, value] of Object.entries(values)) {
      const [slot, cell] = cellOf(key, value, (held) => table.read(held, bill, { ...line, subRow }));
      if (slot.sub !== subRow?.entry) throw new Error(`${key} is not a field of this ${subRow ? 'sub-row' : 'line'}`);
      table.setOn(subRow ?? line, slot.field.key, cell);
    }
  }

  function appendLine(bill: Bill, { id: given, ...values }: Values, scene = newScene(tenant.random, wall())): Line {
    if (!hasLines) throw new Error(`${form.id} has no lines`);
    const id = given === undefined ? addToId(table.lastLineId, 1) : toId(given as AnyId);
    const [named] = Object.keys(values).flatMap((key) => table.slot(key.split('.')[0] ?? '') ?? []);
    const entry = named?.entry ?? 0;
    const line = { id, entry, seq: table.linesOf(bill, entry).length + 1, shared: lineCells(table, scene) };
    setLine(bill, line, values);
    if (id > table.lastLineId) table.lastLineId = id;
    bill.lines.splice(bill.lines.findLastIndex((other) => other.id < id) + 1, 0, line);
    return line;
  }

  const placed = (bill: Bill, lineId: AnyId): Placed => ({ table, bill, line: lineOf(bill, lineId) });

  function touch(id: AnyId, stamp: Stamp | null | undefined): Bill {
    const bill = billOf(id);
    if (stamp !== null && table.modifyKey) table.set(bill, table.modifyKey, wall(stamp));
    return bill;
  }

  function setCells(id: AnyId, cells: Record<string, Cell>): void {
    const bill = billOf(id);
    if (cells.FDocumentStatus && table.get(bill, form.numberKey) === ' ') cells[form.numberKey] = nextNumber(table);
    for (const [key, cell] of Object.entries(cells)) table.set(bill, key, cell);
  }

  /** Forms differ in what they call these. */
  function approval(date: Cell, user: Cell): Record<string, Cell> {
    const cells = { FApproveDate: date, FAuditDate: date, FApproverId: user, FAuditorId: user, FCheckerId: user };
    return Object.fromEntries(Object.entries(cells).filter(([key]) => table.slot(key)));
  }

  const idsOf = (bill: Bill): BillIds => ({
    id: String(bill.id),
    number: (table.get(bill, form.numberKey) ?? '') as string,
    lineIds: bill.lines.map((line) => String(line.id)),
  });

  return {
    seed: (options) => seed(tenant, table, options),
    ids: () => table.bills.map((bill) => String(bill.id)),
    find(header) {
      const tests = Object.entries(header).map(([key, value]) => {
        const found = column(tenant, table, key);
        const read = readerOf(found);
        const sought = typeof value === 'number' ? String(value) : value;
        return (bill: Bill) => toPlain(found.type, read(bill, undefined)) === sought;
      });
      return table.bills.filter((bill) => tests.every((test) => test(bill))).map((bill) => String(bill.id));
    },
    bill: (id) => idsOf(billOf(id)),
    create({
      id,
      status = 'A',
      stamp,
      header = {},
      lines = hasLines ? Math.max(1, form.entries[0]?.rows?.[0] ?? 1) : 0,
    } = {}) {
      const time = wall(stamp);
      const plain = { ...newScene(tenant.random, time), ...(holdsBills(table) ? {} : { from: 0, to: 0 }) };
      const scene = form.lists || form.textKey ? recordScene(table, plain) : plain;
      const life = { status, created: time, modified: time, approved: time };
      const bill = newBill(table, id === undefined ? nextBillId(tenant, table) : table.toId(id), scene, life);
      // Beyond the numbers of the records that bills refer to.
      if (form.lists) setHeader(bill, form.lists.more(scene.serial + NEW_RECORDS));
      setHeader(bill, header);
      for (const values of typeof lines === 'number' ? new Array<Values>(lines).fill({}) : lines) {
        appendLine(bill, values, scene);
      }
      table.insert(bill);
      return idsOf(bill);
    },
    edit: (id, header, stamp) => setHeader(touch(id, stamp), header),
    editLine: (id, lineId, values, stamp) => setLine(billOf(id), lineOf(touch(id, stamp), lineId), values),
    addLine: (id, values = {}, stamp) => String(appendLine(touch(id, stamp), values).id),
    removeLines(id, lineIds, stamp) {
      const bill = touch(id, stamp);
      const removed = new Set(lineIds === 'all' ? bill.lines : lineIds.map((lineId) => lineOf(bill, lineId)));
      bill.lines = bill.lines.filter((line) => !removed.has(line));
      for (const entry of form.entries.keys()) {
        const lines = table.linesOf(bill, entry).toSorted((a, b) => a.seq - b.seq);
        lines.forEach((line, index) => (line.seq = index + 1));
      }
    },
    addSubRow(id, lineId, key, values = {}, stamp) {
      const target = placed(touch(id, stamp), lineId);
      const { subEntries = [] } = form.entries[target.line.entry] ?? {};
      const subEntry = subEntries.find((candidate) => candidate.key.toLowerCase() === key.toLowerCase());
      if (!subEntry) throw new Error(`Line ${lineId} of ${form.id} has no sub-entry ${key}`);
      const row = addSubRow(tenant, target, subEntry);
      setLine(target.bill, target.line, values, row);
      return String(row.id);
    },
    editSubRow(id, subRowId, values, stamp) {
      const { line, row } = subRowOf(touch(id, stamp), subRowId);
      setLine(billOf(id), line, values, row);
    },
    removeSubRows(id, subRowIds, stamp) {
      const bill = touch(id, stamp);
      for (const { line, row } of subRowIds.map((subRowId) => subRowOf(bill, subRowId))) {
        line.subRows = line.subRows?.filter((other) => other !== row);
        table.subRowsOf(line, row.entry).forEach((other, index) => (other.seq = index + 1));
      }
    },
    link(id, lineId, source, stamp) {
      const from = tenant.table(source.form);
      const bill = from.find(from.toId(source.id));
      const line = bill?.lines.find((candidate) => candidate.id === toId(source.lineId));
      if (!bill || !line) throw new Error(`${source.form} has no bill ${source.id} with a line ${source.lineId}`);
      return String(addLink(tenant, placed(touch(id, stamp), lineId), { table: from, bill, line }).id);
    },
    writeBack: (id, share = '1') => writeBack(table, billOf(id), share),
    close: (id, stamp) => setCells(id, { FCloseStatus: 'B', FCloseDate: wall(stamp) }),
    submit: (id) => setCells(id, { FDocumentStatus: 'B' }),
    audit(id, stamp) {
      setCells(id, { FDocumentStatus: 'C', ...approval(wall(stamp), idAt('user', 0)) });
      if (tenant.settings.auditMovesModifyDate) touch(id, stamp);
    },
    unaudit: (id) => setCells(id, { FDocumentStatus: 'D', ...approval(null, 0) }),
    void: (id, stamp) =>
      setCells(id, table.slot('FInvalid') ? { FInvalid: '1' } : { FCancelStatus: 'B', FCancelDate: wall(stamp) }),
    forbid: (id, stamp) => setCells(id, { FForbidStatus: 'B', FForbidDate: wall(stamp) }),
    enable: (id) => setCells(id, { FForbidStatus: 'A', FForbidDate: null }),
    delete: (id) => void table.bills.splice(table.seek(billOf(id).id), 1),
    hideFields: (keys) => refill(table.hidden, keys),
    changeKeys: (keys) => Object.entries(keys).forEach(([usual, own]) => table.otherKeys.set(usual.toLowerCase(), own)),
    maskFields: (keys) => refill(table.masked, keys),
    hideBills(hidden) {
      // A misspelt field fails here, and not in each query.
      if (hidden) column(tenant, table, hidden.field);
      table.hiddenBills = hidden && { fields: [hidden.field], value: hidden.value };
    },
    hideLines: (on) => void (table.hiddenLines = on),
  };
}

function refill(set: Set<string>, keys: string[]): void {
  set.clear();
  for (const key of keys) set.add(key.toLowerCase());
}
