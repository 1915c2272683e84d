/** Writes what has happened into the tenant's forms. Nothing is ever read back from them. */
import { addLink, addSubRow, hasSerials } from '../../details.js';
import { idAt, type Scene } from '../../fields.js';
import { Random } from '../../random.js';
import { sampled } from '../../scene.js';
import { newBill, nextBillId } from '../../seed.js';
import type { Bill as TableBill, Cells as TableCells, Line as TableLine, Slot, Table } from '../../table.js';
import { addToId, type BillId, type Cell } from '../../values.js';
import { decimalCell } from '../amounts.js';
import { firstDay } from '../calendar.js';
import { hasParty, isVoucher, type Bill, type Holding, type Line } from '../model.js';
import type { State } from '../state.js';
import { orgOf } from '../structure.js';
import { holdingCells, materialId, orgId, type Cells, type Row } from './cells.js';
import { balanceRows, voucherContents, writeBooks, writeRates } from './ledger.js';
import { partyContents } from './party-bills.js';
import { stockContents } from './stock-bills.js';

/** The fields that the company has no value for are made up, the same each time that the row is written. */
function sceneOf(seed: number, org: number, day: number, material = 0): Scene {
  return { random: new Random(seed), from: org, to: org, material, quantity: '0.0', serial: 0, day, odd: () => false };
}

const slotsByTable = new WeakMap<Table, Map<string, Slot[]>>();

/** Changes a row that has just been made. A large company writes millions of cells, so each key is looked up once. */
function filled(table: Table, place: Slot['place'], made: TableCells, all: Cells[]): TableCells {
  let known = slotsByTable.get(table);
  if (!known) slotsByTable.set(table, (known = new Map<string, Slot[]>()));
  for (const cells of all) {
    for (const keys in cells) {
      let slots = known.get(keys);
      if (!slots) known.set(keys, (slots = keys.split(' ').flatMap((key) => table.slot(key) ?? [])));
      for (const slot of slots) if (slot.place === place) (made as (Cell | undefined)[])[slot.index] = cells[keys];
    }
  }
  return made;
}

function put(table: Table, row: TableBill, ...header: Cells[]): TableBill {
  row.own = filled(table, 'own', row.own, header) as TableBill['own'];
  row.shared = filled(table, 'shared', row.shared, header);
  const old = table.find(row.id);
  if (!old) table.insert(row);
  return old ? Object.assign(old, row) : row;
}

function lifeCells({ created, modified, audited, generated, note }: Bill): Cells {
  return {
    'FCreatorId FCreaterId': idAt('user', created.user),
    FModifierId: idAt('user', modified.user),
    'FApproverId FCheckerId': audited ? idAt('user', audited.user) : 0,
    FIsGenForIOS: !!generated,
    ...(note && { 'FNote FRemark FRemarks': note }),
  };
}

export class Writer {
  private readonly inventoryIds = new Map<Holding, BillId>();
  private readonly balanceIds = new Map<string, BillId>();
  private readonly ratePeriods = new Set<string>();
  /** Which periods there were, and which were open, at the last writing. */
  private periods = '';

  constructor(private readonly state: State) {}

  /** Brings every form up to date. */
  write(): void {
    const { state } = this;
    const { unwritten, stock, balances, tenant } = state;
    // A bill comes here after the one that it is drawn from, unless that has been written before.
    for (const bill of unwritten) this.writeBill(bill);
    unwritten.clear();
    for (const [holding, time] of stock.unwritten) this.writeHolding(holding, time);
    stock.unwritten.clear();

    const periods = `${state.firstOpenPeriod} ${state.periods.length}`;
    const [isPast, isNewPeriod] = [this.periods === '', periods !== this.periods];
    this.periods = periods;
    if (isNewPeriod) writeBooks(state);
    for (const [key, cells] of balanceRows(state, (key) => isNewPeriod || balances.unwritten.has(key))) {
      this.writeRow(tenant.table('GL_BALANCE'), this.balanceIds, key, cells);
    }
    balances.unwritten.clear();
    for (const [period, rates] of state.rates) {
      if (!this.ratePeriods.has(period)) writeRates(state, period, rates, isPast ? firstDay(period) : state.now);
      this.ratePeriods.add(period);
    }
  }

  private writeRow<Key>(table: Table, ids: Map<Key, BillId>, key: Key, cells: Cells, material = 0): void {
    const id = ids.get(key) ?? nextBillId(this.state.tenant, table);
    ids.set(key, id);
    put(table, { id, own: [], shared: sampled(table.fields.shared, sceneOf(0, 0, 0, material)), lines: [] }, cells);
  }

  /** A row of inventory names the original record of its material, and stays when it is empty. */
  private writeHolding(holding: Holding, FUpdateTime: number): void {
    const { material, quantity } = holding;
    const cells = {
      FStockOrgId: orgId(orgOf(holding)),
      FMaterialId: materialId(material, 0),
      FBaseQty: decimalCell(quantity),
      FUpdateTime,
    };
    const table = this.state.tenant.table('STK_Inventory');
    this.writeRow(table, this.inventoryIds, holding, { ...holdingCells(this.state, holding), ...cells }, material);
  }

  private writeBill(bill: Bill): void {
    const { state } = this;
    const table = state.tenant.table(bill.form);
    const old = table.find(bill.id);
    if (bill.deleted) return void (old && table.bills.splice(table.seek(bill.id), 1));
    const nextLineId = (): TableLine['id'] => (table.lastLineId = addToId(table.lastLineId, 1));
    for (const line of bill.lines) line.id ??= nextLineId();

    const { header, entries } = isVoucher(bill)
      ? voucherContents(bill)
      : hasParty(bill)
        ? partyContents(state, bill)
        : stockContents(state, bill);
    const { id, org, day, status, number, created, modified, audited, voidedAt } = bill;
    const life = {
      status,
      number,
      created: created.at,
      modified: modified.at,
      approved: audited?.at ?? 0,
      withdrawn: voidedAt,
    };
    const row = newBill(table, id, sceneOf(Number(id), org, day), life);
    const { measure = 'FQty' } = table.form.entries[0] ?? {};
    const withoutDetails: [TableLine, Line][] = [];
    const toLine = ({ cells, line }: Row, entry: number, index: number): TableLine => {
      const before = old?.lines.find((other) =>
        line ? other.id === line.id : other.entry === entry && other.seq === index + 1,
      );
      const lineId = line?.id ?? before?.id ?? nextLineId();
      const made = sampled(table.fields.line, sceneOf(Number(lineId), org, day, line?.material));
      const written: TableLine = {
        id: lineId,
        entry,
        seq: index + 1,
        shared: filled(table, 'line', made, cells),
        subRows: undefined,
      };
      // Serial numbers depend on the quantity.
      const isSame = old && before && table.get(old, measure, before) === table.get(row, measure, written);
      if (isSame) written.subRows = before.subRows;
      else if (line) withoutDetails.push([written, line]);
      return written;
    };
    row.lines = entries.flatMap((rows, entry) => rows.map((each, index) => toLine(each, entry, index)));
    row.lines.sort((a, b) => Number(a.id) - Number(b.id));
    const written = put(table, row, lifeCells(bill), header);
    for (const [tableLine, line] of withoutDetails) this.addDetails(table, written, tableLine, line);
  }

  /** The link to the source line, serial numbers, and on every other line a row of each further sub-entry. */
  private addDetails(table: Table, bill: TableBill, line: TableLine, { source, material, quantity }: Line): void {
    const { tenant } = this.state;
    for (const subEntry of table.form.entries[0]?.subEntries ?? []) {
      if (!subEntry.link) {
        const count = subEntry.serials ? (hasSerials(material) ? Number(quantity / 100n) : 0) : Number(line.id) % 2;
        for (let made = 0; made < count; made++) addSubRow(tenant, { table, bill, line }, subEntry);
      } else if (source) {
        const from = tenant.table(source.bill.form);
        const sourceBill = from.find(source.bill.id);
        const sourceLine = sourceBill?.lines.find(({ id }) => id === source.id);
        if (sourceBill && sourceLine)
          addLink(tenant, { table, bill, line }, { table: from, bill: sourceBill, line: sourceLine });
      }
    }
  }
}
