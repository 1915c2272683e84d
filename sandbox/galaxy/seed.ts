/** Makes up bills: single ones for the controls, and whole forms. */
import { MATERIALS_ON_BILLS, material, materialIndex, padded, recordsOf } from './base-data.js';
import { padCatalogue } from './catalogue.js';
import { addHistory } from './details.js';
import { idAt, type Scene } from './fields.js';
import { OBJECT_TYPES } from './forms/catalogue.js';
import { BALANCES } from './forms/ledger.js';
import type { Random } from './random.js';
import { lineCells, newScene, ORGS, randomQuantity, sampled } from './scene.js';
import type { Bill, Cells, Line, Table } from './table.js';
import type { Tenant } from './tenant.js';
import { addToId, DAY, guid, HOUR, type BillId, type Cell, type Id } from './values.js';

export interface SeedOptions {
  /** Exactly this many bills (for base data, records; for inventory, rows)... */
  bills?: number;
  /** ...or exactly this many lines, in each entry but those that hold a few rows, such as bank accounts. */
  lines?: number;
  /** The fewest and the most lines in a bill. Default [1, 7], or what suits the form. */
  linesPerBill?: [number, number];
  /** Bunches the keys into this many clumps, a hundred million ids apart. */
  clumps?: number;
  /** Stamps are spread over this period, which ends an hour ago at the latest. Default: from 180 to 0. */
  fromDaysAgo?: number;
  toDaysAgo?: number;
}

const CLUMP_GAP = 100_000_000;
/** Once this many sets of values have been made up for a pair of organisations, further rows share them. */
const POOL_SIZE = 250;

export function nextNumber(table: Table): string {
  return table.form.numberPrefix + padded(++table.lastSerial, 6);
}

export interface Life {
  status: string;
  created: number;
  modified: number;
  approved: number;
  /** When it was voided or forbidden. */
  withdrawn?: number;
  /** Default: the form's next, or a blank on a draft. */
  number?: string;
}

interface Facts extends Life {
  id: BillId;
  number: string;
  scene: Scene;
}

const approveDate = ({ status, approved }: Facts): Cell => (status === 'C' ? approved : null);
const approver = ({ status, scene }: Facts): Cell => (status === 'C' ? idAt('user', scene.from) : 0);

/** The header fields that follow from a bill's life, by lower-case key. */
const OWN: Record<string, (facts: Facts) => Cell> = {
  fbillno: ({ number }) => number,
  fdate: ({ scene }) => scene.day,
  fdocumentstatus: ({ status }) => status,
  fcreatedate: ({ created }) => created,
  fmodifydate: ({ modified }) => modified,
  fapprovedate: approveDate,
  fauditdate: approveDate,
  fapproverid: approver,
  fauditorid: approver,
  fcheckerid: approver,
  fcancelstatus: ({ withdrawn }) => (withdrawn ? 'B' : 'A'),
  fcanceldate: ({ withdrawn }) => withdrawn ?? null,
  fforbidstatus: ({ withdrawn }) => (withdrawn ? 'B' : 'A'),
  fforbiddate: ({ withdrawn }) => withdrawn ?? null,
  // Unlike FID, so that mistaking one for the other shows.
  f_cdps_sid: ({ id }) => String(addToId(id as Id, 7_000_000)),
  fupdatetime: ({ modified }) => modified,
  finvalid: ({ withdrawn }) => (withdrawn ? '1' : '0'),
  fposterid: (facts) => (facts.withdrawn || facts.approved % 4 === 0 ? 0 : approver(facts)),
  fmasterid: ({ id }) => id,
  fnumber: ({ number }) => number,
  fname: () => '新物料',
  fspecification: () => ' ',
};
export const OWN_KEYS: string[] = Object.keys(OWN);

/** A bill with no lines yet. */
export function newBill(table: Table, id: BillId, scene: Scene, life: Life, shared?: Cells): Bill {
  const facts = { ...life, id, scene, number: life.number ?? (life.status === 'Z' ? ' ' : nextNumber(table)) };
  shared ??= sampled(table.fields.shared, scene);
  return { id, own: table.fields.own.map(({ key }) => OWN[key.toLowerCase()]?.(facts) ?? null), shared, lines: [] };
}

/** Those of a bill have a date and pass through review; a record of base data is created, and may be forbidden. */
export const holdsBills = ({ form }: Table): boolean => form.entries.length > 0 && !form.lists;

/** An id that was never given out, and is not that of a record that bills already refer to. */
export function nextBillId(tenant: Tenant, table: Table, gap = 0): BillId {
  const { lists, textKey } = table.form;
  const reserved =
    table === tenant.materials ? material(MATERIALS_ON_BILLS, 0).id : lists && recordsOf(lists.base).at(-1)?.id;
  const id = addToId(table.lastBillId > Number(reserved ?? 0) ? table.lastBillId : Number(reserved), gap + 1);
  return textKey ? guid((table.lastBillId = id)) : id;
}

/** A scene for the next record of base data, or the next row of inventory. */
export function recordScene(table: Table, scene: Scene): Scene {
  const serial = table.lastSerial;
  const goods = { serial, material: serial % MATERIALS_ON_BILLS, quantity: randomQuantity(scene.random) };
  return { ...scene, ...goods, ...(table.form.lists && { from: 0, to: 0 }) };
}

/** Adds bills above the form's highest id, oldest first. */
export function seed(tenant: Tenant, table: Table, options: SeedOptions): void {
  const { random } = tenant;
  if (table.form === BALANCES) throw new Error('GL_BALANCE is filled by the option `company`');
  if (table.form === OBJECT_TYPES) return padCatalogue(table, options.bills ?? 0);
  const {
    linesPerBill = table.form.entries[0]?.rows ?? [1, 7],
    clumps = 1,
    fromDaysAgo = 180,
    toDaysAgo = 0,
  } = options;
  const total = options.lines ?? options.bills ?? 0;
  const end = tenant.wallClock() - Math.max(HOUR, Math.round(toDaysAgo * DAY));
  const start = Math.min(end, tenant.wallClock() - Math.round(fromDaysAgo * DAY));
  const soonAfter = (stamp: number): number => random.between(stamp, Math.min(end, stamp + 2 * HOUR));
  const hasLines = table.form.entries.length > 0;
  const isBill = holdsBills(table);
  const { lists, textKey } = table.form;
  const add = (table === tenant.materials ? materialAdder : lists || textKey ? recordAdder : billAdder)(tenant, table);
  const before = table.bills.length;

  for (let made = 0, clump = 0; made < total;) {
    const created = start + Math.floor(((made + random.fraction()) / total) * (end - start));
    const modified = soonAfter(created);
    const approved = soonAfter(modified);
    const status = random.chance(0.8) ? 'C' : random.pick(isBill ? 'ZABD'.split('') : 'ABD'.split(''));
    const withdrawn = status !== 'Z' && random.chance(isBill ? 0.04 : 0.1) ? soonAfter(approved) : undefined;

    const nextClump = Math.floor((made / total) * clumps);
    const lines = Math.min(random.between(...linesPerBill), options.lines === undefined ? Infinity : total - made);
    add({ status, created, modified, approved, withdrawn }, nextClump > clump ? CLUMP_GAP : 0, lines);
    clump = nextClump;
    made += options.lines === undefined || !hasLines ? 1 : lines;
  }
  if (isBill) addHistory(tenant, table, table.bills.slice(before));
}

/** Adds one bill, leaving `gap` ids unused before it. */
type Adder = (life: Life, gap: number, lines: number) => void;

function addLines(table: Table, random: Random, bill: Bill, lines: number, cells: () => Cells): void {
  const counts = table.form.entries.map(({ rows }, entry) => (rows && entry > 0 ? random.between(...rows) : lines));
  bill.lines = new Array<Line>(counts.reduce((all, count) => all + count, 0));
  let index = 0;
  for (const [entry, count] of counts.entries()) {
    for (let seq = 1; seq <= count; seq++) {
      table.lastLineId = addToId(table.lastLineId, 1);
      bill.lines[index++] = { id: table.lastLineId, entry, seq, shared: cells() };
    }
  }
}

function billAdder({ random }: Tenant, table: Table): Adder {
  const pools: Cells[][] = [];
  function pooled(key: number, make: () => Cells): Cells {
    const pool = (pools[key] ??= []);
    return pool.length < POOL_SIZE ? (pool[pool.length] = make()) : random.pick(pool);
  }

  return (life, gap, lines) => {
    const scene = newScene(random, life.created, true);
    const pair = 2 * (scene.from * ORGS + scene.to);
    const id = addToId(table.lastBillId, gap + (random.chance(0.05) ? random.between(2, 9) : 1));
    const header = pooled(pair, () => sampled(table.fields.shared, scene));
    const bill = newBill(table, id, scene, life, header);
    table.lastLineId = addToId(table.lastLineId, gap);
    addLines(table, random, bill, lines, () => pooled(pair + 1, () => lineCells(table, scene)));
    table.insert(bill);
  };
}

/** First the records that bills refer to, and then others. Some of those are copies for another organisation. */
function recordAdder(tenant: Tenant, table: Table): Adder {
  const { random } = tenant;
  const { lists } = table.form;
  let copyOf: { cells: Record<string, Cell>; org: number } | undefined;
  return (life, gap, lines) => {
    const scene = recordScene(table, newScene(random, life.created, true));
    const known = lists && recordsOf(lists.base)[scene.serial];
    const cells =
      copyOf?.cells ?? (known ? { FNumber: known.fnumber, FName: known.fname } : (lists?.more(scene.serial) ?? {}));
    if (copyOf) scene.to = copyOf.org;
    const id = known?.id ?? nextBillId(tenant, table, gap);
    const record = newBill(table, id, scene, known ? { ...life, status: 'C', withdrawn: undefined } : life);
    for (const [key, cell] of Object.entries(cells)) if (table.slot(key)) table.set(record, key, cell);
    addLines(table, random, record, lines, () => lineCells(table, scene));
    table.insert(record);
    copyOf =
      lists?.copied && !known && scene.to + 1 < ORGS && random.chance(0.25)
        ? { cells: { FMasterId: id, ...cells }, org: scene.to + 1 }
        : undefined;
  };
}

/** Each material is created in the first organisation, and then copied to others. */
function materialAdder({ random }: Tenant, table: Table): Adder {
  let index = table.lastBillId < Number(material(0, 0).id) ? 0 : materialIndex(table.lastBillId) + 1;
  let org = 0;
  return (life, gap) => {
    if (gap > 0) [index, org] = [index + gap / 10, 0];
    const { id, ...attributes } = material(index, org);
    const scene = { ...newScene(random, life.created, true), from: 0, to: org, material: index };
    const copy = newBill(table, Number(id), { ...scene, quantity: randomQuantity(random) }, life);
    for (const [key, cell] of Object.entries(attributes)) table.set(copy, key, cell);
    table.insert(copy);
    if (++org === ORGS || (index >= MATERIALS_ON_BILLS && random.chance(0.3))) [index, org] = [index + 1, 0];
  };
}
