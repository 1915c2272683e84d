/** Made-up sales orders (sm_salorder): each row is a bill, with its lines in `billentry`, and theirs in `orderdeliverentry`. */
import { DateTime } from 'luxon';
import { material, MATERIALS_ON_BILLS, padded } from '../galaxy/base-data.js';
import { cycle, Random } from '../galaxy/random.js';
import { DAY, HOUR, Raw, raw } from '../galaxy/values.js';
import type { CosmicRow, CosmicSettings, CosmicValue, QueryApi } from './types.js';

export const ORDERS_PATH = '/kapi/v2/sm/sm_salorder/query';

const TIMES = ['modifytime', 'createtime', 'auditdate', 'bizdate'];
const UNITS = ['Pcs', 'kg', 'box', 'm'];

export interface Orders {
  /** Assign to a key at any time, as an administrator edits the API: `orders.api.ranges = {}`. */
  api: QueryApi;
  /** Adds bills, oldest first, whose times end an hour ago. */
  seed: (options: { bills: number; fromDaysAgo?: number }) => void;
  ids: () => string[];
  lineIds: (id: string) => string[];
  /** Adds a saved bill, and returns its id. What is not given is made up. */
  create: (header?: CosmicRow, lines?: number | CosmicRow[]) => string;
  /** These four move modifytime, unless the header's values give one. */
  edit: (id: string, header: CosmicRow) => void;
  editLine: (id: string, lineId: string, values: CosmicRow) => void;
  addLine: (id: string, values?: CosmicRow) => string;
  removeLines: (id: string, lineIds: string[] | 'all') => void;
  /** Sets auditdate. modifytime stays, unless `auditMovesModifyTime` is set. */
  audit: (id: string) => void;
  /** Moves no time. */
  unaudit: (id: string) => void;
  delete: (id: string) => void;
  /** Makes one random change that a sync can find, and says which. */
  churn: () => { kind: string; id: string };
  /**
   * The simulator's own data: one object for each row of the entry, or of the sub-entry, with the header repeated. A
   * line's keys are such as `billentry.qty`, and numbers are exact strings.
   */
  lines: (entry?: 'billentry' | 'billentry.orderdeliverentry') => Record<string, string | boolean | null>[];
}

export function salesOrders(settings: CosmicSettings, now: () => number): Orders {
  const random = new Random(7);
  const rows: CosmicRow[] = [];
  let [idsMade, billsMade] = [0, 0];
  const newId = (): string => `21${padded(++idsMade, 17)}`;
  const wall = (instant = now()): string =>
    DateTime.fromMillis(instant, { zone: settings.timeZone }).toISO()!.slice(0, 19).replace('T', ' ');
  const decimal = (value: number): Raw => raw(value.toFixed(10));

  function billOf(id: string): CosmicRow {
    const bill = rows.find((row) => row.id === id);
    if (!bill) throw new Error(`No order has the id ${id}`);
    return bill;
  }
  const linesOf = (bill: CosmicRow): CosmicRow[] => bill.billentry as CosmicRow[];
  const idsOf = (list: CosmicRow[]): string[] => list.map(({ id }) => id as string);

  function amounts(qty: number, price: number): CosmicRow {
    const [amount, withTax] = [qty * price, Math.round(qty * price * 113) / 100];
    return { qty: decimal(qty), baseqty: decimal(qty), amount: decimal(amount), amountandtax: raw(withTax.toFixed(2)) };
  }

  function addLine(bill: CosmicRow, values: CosmicRow = {}): string {
    const index = random.between(0, MATERIALS_ON_BILLS - 1);
    const [id, qty, price] = [newId(), random.between(1, 400) / 2, 5 + 3 * index];
    const parts = random.between(0, 2);
    linesOf(bill).push({
      ...{ id, seq: linesOf(bill).length + 1, material_masterid_number: material(index, 0).fnumber },
      ...{ unit_number: cycle(UNITS, index), price: decimal(price), ...amounts(qty, price) },
      ...{ warehouse_number: `CK00${1 + (index % 3)}`, rowclosestatus: 'A', rowterminatestatus: 'A' },
      auxpty: index % 4 ? null : { 颜色: '红色' },
      orderdeliverentry: Array.from({ length: parts }, (_, part) => ({
        ...{ id: newId(), seq: part + 1, qty: decimal(qty / parts) },
      })),
      ...values,
    });
    return id;
  }

  function create(instant: number, header: CosmicRow, lines: number | CosmicRow[]): string {
    const time = wall(instant);
    const bill: CosmicRow = {
      ...{ id: newId(), billno: `SO-${padded(++billsMade, 6)}`, billstatus: 'A', closestatus: 'A' },
      ...{ bizdate: `${time.slice(0, 10)} 00:00:00`, createtime: time, modifytime: time, auditdate: null },
      ...{ org_number: random.pick(['100', '101', '102']), customer_number: `C00${random.between(1, 4)}` },
      ...{ billentry: [], ...header },
    };
    for (const values of typeof lines === 'number' ? new Array<CosmicRow>(lines).fill({}) : lines)
      addLine(bill, values);
    rows.push(bill);
    return bill.id as string;
  }

  const touch = (id: string): CosmicRow => Object.assign(billOf(id), { modifytime: wall() });

  function flat(row: CosmicRow, [entry, ...deeper]: string[], prefix = ''): ReturnType<Orders['lines']> {
    const own = Object.fromEntries(Object.entries(row).map(([name, value]) => [prefix + name, plain(value)]));
    if (!entry) return [own];
    const lines = (row[entry] as CosmicRow[]).flatMap((line) => flat(line, deeper, `${prefix}${entry}.`));
    return lines.map((line) => ({ ...own, ...line }));
  }

  const orders: Orders = {
    api: {
      rows,
      inputs: ['id', 'billno', 'billstatus', 'org_number'],
      ranges: Object.fromEntries(TIMES.map((field) => [field, [`start_${field}`, `end_${field}`]])),
      unsorted: ['billentry', 'orderdeliverentry'],
    },
    seed({ bills, fromDaysAgo = 180 }) {
      for (let made = 0; made < bills; made++) {
        const instant = now() - HOUR - Math.round((1 - (made + random.fraction()) / bills) * fromDaysAgo * DAY);
        const audited: CosmicRow = random.chance(0.8) ? { billstatus: 'C', auditdate: wall(instant) } : {};
        create(instant, audited, random.between(1, 5));
      }
    },
    ids: () => idsOf(rows),
    lineIds: (id) => idsOf(linesOf(billOf(id))),
    create: (header = {}, lines = 1) => create(now(), header, lines),
    edit: (id, header) => void Object.assign(touch(id), header),
    editLine: (id, lineId, values) =>
      void Object.assign(
        linesOf(touch(id)).find((line) => line.id === lineId)!,
        values,
      ),
    addLine: (id, values) => addLine(touch(id), values),
    removeLines(id, lineIds) {
      const bill = touch(id);
      bill.billentry = linesOf(bill).filter((line) => lineIds !== 'all' && !lineIds.includes(line.id as string));
    },
    audit(id) {
      Object.assign(settings.auditMovesModifyTime ? touch(id) : billOf(id), { billstatus: 'C', auditdate: wall() });
    },
    unaudit: (id) => void Object.assign(billOf(id), { billstatus: 'A', auditdate: null }),
    delete: (id) => void rows.splice(rows.indexOf(billOf(id)), 1),
    churn() {
      const kind = random.pick(['create', 'create', 'editLine', 'addLine', 'removeLine', 'audit', 'delete'] as const);
      if (kind === 'create' || rows.length === 0)
        return { kind: 'create', id: orders.create({}, random.between(1, 5)) };
      const bill = random.pick(rows);
      const [id, [line, ...others]] = [bill.id as string, linesOf(bill)];
      if (kind === 'audit' || kind === 'delete') orders[kind](id);
      else if (kind === 'editLine' && line)
        orders.editLine(id, line.id as string, amounts(random.between(1, 200), Number(plain(line.price!))));
      else if (kind === 'removeLine' && others.length > 0) orders.removeLines(id, [line!.id as string]);
      else return (orders.addLine(id), { kind: 'addLine', id });
      return { kind, id };
    },
    lines: (entry = 'billentry') => rows.flatMap((bill) => flat(bill, entry.split('.'))),
  };
  return orders;
}

function plain(value: CosmicValue): string | boolean | null {
  if (value instanceof Raw) return value.json;
  if (value === null || typeof value === 'boolean') return value;
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
