/**
 * Transfers whose bills name each other: a requisition, its transfer-outs, and their transfer-ins.
 *
 *     const flow = transferFlow(galaxy);
 *     flow.seed({ transfers: 200 });
 *     const truck = flow.send({ daysAgo: 9 }, [{ material: 3, qty: 24, packed: true }]);
 *     flow.receive(truck, {}, [{ material: 3, qty: 20, lost: 1 }]);
 *     const expected = flow.inTransit();
 *
 * The flow keeps its own account of the goods, and never reads it back from the bills. So the account is right only
 * while nothing else changes them.
 */
import { BASE_DATA, material, MATERIALS_ON_BILLS } from './base-data.js';
import type { Values } from './controls.js';
import type { Galaxy } from './index.js';
import { cycle, Random } from './random.js';
import { DAY } from './values.js';

/** A carton holds this many of any material's base unit. */
const IN_A_CARTON = 12;
const ORGS = BASE_DATA.org.records;
const STOCKS = BASE_DATA.stock.records;

export interface Goods {
  /** The index of a material. */
  material: number;
  /** In the base unit, as `lost` is. */
  qty: number;
  /** On a transfer-in. */
  lost?: number;
  /** On a transfer-out. */
  requisition?: FlowBill;
  /** The line is written in cartons. */
  packed?: boolean;
  /** The receiver's code for the material, where it has its own. */
  receiversCode?: string;
  /** More values for the line. */
  values?: Values;
}

export interface Heading {
  /** Indexes of organisations. Default: from 0 to 1, or those of the transfer-out that is received. */
  from?: number;
  to?: number;
  direction?: 'GENERAL' | 'RETURN';
  daysAgo?: number;
  /** Default C. */
  status?: 'Z' | 'A' | 'B' | 'C';
  /** Made by inter-org settlement: no goods move. */
  generated?: boolean;
}

export interface FlowBill extends Required<Pick<Heading, 'from' | 'to' | 'direction'>> {
  form: string;
  id: string;
  number: string;
  /** The business date. */
  day: string;
  goods: Goods[];
  counts: boolean;
  /** The transfer-ins of a transfer-out. */
  receipts: FlowBill[];
}

/** One material of a transfer-out, in its base unit. */
export interface OnTheWay {
  number: string;
  day: string;
  direction: string;
  material: string;
  unit: string;
  sent: number;
  received: number;
  lost: number;
}

export interface TransferFlow {
  request: (heading: Heading, goods: Goods[]) => FlowBill;
  send: (heading: Heading, goods: Goods[]) => FlowBill;
  /** Without a transfer-out, a receipt that has no source. */
  receive: (out: FlowBill | undefined, heading: Heading, goods: Goods[]) => FlowBill;
  withdraw: (bill: FlowBill, how: 'unaudit' | 'void' | 'delete') => void;
  /** Makes up a past: about three lines a bill, and all but the latest and a forgotten few received. */
  seed: (options: { transfers: number; fromDaysAgo?: number; toDaysAgo?: number }) => void;
  /** Starts a transfer or receives some of one, now. It only ever adds bills. */
  step: () => FlowBill;
  /** What the counted transfer-outs sent, where that is not what their counted receipts account for. */
  inTransit: () => OnTheWay[];
}

const sum = (goods: Goods[], of: 'qty' | 'lost'): number => goods.reduce((total, line) => total + (line[of] ?? 0), 0);
const unitOf = (index: number): string => cycle(BASE_DATA.unit.records, index).fnumber;
const digits = (value: number): string => value.toFixed(10).replace(/(\.\d+?)0+$/, '$1');
const inUnit = ({ packed }: Goods, base: number): string => digits(packed ? base / IN_A_CARTON : base);

function quantities(line: Goods): Values {
  const unit = unitOf(line.material);
  return {
    'FUnitID.FNumber': line.packed ? 'ctn' : unit,
    FQty: inUnit(line, line.qty),
    'FBaseUnitID.FNumber': unit,
    FBaseQty: digits(line.qty),
  };
}

/** Each of a transfer-out's materials, with what has become of it. */
function accountOf(out: FlowBill): { index: number; rest: number; account: OnTheWay }[] {
  const arrived = out.receipts
    .filter(({ counts, direction }) => counts && direction === out.direction)
    .flatMap(({ goods }) => goods);
  return [...new Set(out.goods.map((line) => line.material))].map((index) => {
    const of = (goods: Goods[]): Goods[] => goods.filter((line) => line.material === index);
    const [sent, received, lost] = [sum(of(out.goods), 'qty'), sum(of(arrived), 'qty'), sum(of(arrived), 'lost')];
    const { number, day, direction } = out;
    const what = { material: material(index, 0).fnumber, unit: unitOf(index) };
    return { index, rest: sent - received - lost, account: { number, day, direction, ...what, sent, received, lost } };
  });
}

export function transferFlow(galaxy: Pick<Galaxy, 'form' | 'now'>, seed = 1): TransferFlow {
  const random = new Random(seed);
  const outs: FlowBill[] = [];
  /** Those that `step` may yet receive. */
  const underWay: FlowBill[] = [];

  type Describe = (from: number, to: number) => { header: Values; line: (goods: Goods) => Values };
  function write(form: string, heading: Heading, goods: Goods[], describe: Describe): FlowBill {
    const { from = 0, to = 1, direction = 'GENERAL', daysAgo = 0, status = 'C', generated = false } = heading;
    const stamp = galaxy.now(-Math.round(daysAgo * DAY));
    const { header, line } = describe(from, to);
    const { id, number } = galaxy.form(form).create({
      status,
      stamp,
      header: { FTransferDirect: direction, ...header, ...(generated && { FIsGenForIOS: true }) },
      lines: goods.map((each) => ({ ...line(each), ...quantities(each), ...each.values })),
    });
    const counts = status === 'C' && !generated;
    return { form, id, number, day: stamp.slice(0, 10), from, to, direction, goods, counts, receipts: [] };
  }

  const org = (index: number): Values[string] => cycle(ORGS, index).id;
  const stock = (index: number): Values[string] => cycle(STOCKS, index).id;
  const kind = (from: number, to: number): string => (from === to ? 'InnerOrgTransfer' : 'OverOrgTransfer');
  const stocks = (from: number, to: number): Values => ({ FSrcStockID: stock(from), FDestStockID: stock(to + 1) });
  const copyIn = (key: string, line: Goods, index: number, code?: string): Values =>
    code ? { [`${key}.FNumber`]: code } : { [key]: material(line.material, index).id };

  const request: TransferFlow['request'] = (heading, goods) =>
    write('STK_TRANSFERAPPLY', heading, goods, (from, to) => ({
      header: { FAPPORGID: org(to), FTRANSTYPE: kind(from, to) },
      line: (line) => ({
        ...copyIn('FMATERIALID', line, from, line.receiversCode),
        ...{ FStockOrgId: org(from), FOwnerId: org(from), FStockId: stock(from) },
        ...{ FStockOrgInId: org(to), FOwnerInId: org(to), FStockInId: stock(to + 1) },
      }),
    }));

  const send: TransferFlow['send'] = (heading, goods) => {
    const out = write('STK_TRANSFEROUT', heading, goods, (from, to) => ({
      header: {
        FTransferBizType: kind(from, to),
        ...{ FStockOrgID: org(from), FOwnerIdHead: org(from), FStockInOrgID: org(to), FOwnerInIdHead: org(to) },
      },
      line: (line) => ({
        ...copyIn('FMaterialID', line, from),
        ...copyIn('FDestMaterialID', line, to, line.receiversCode),
        ...stocks(from, to),
        FSrcBillTypeId: line.requisition ? 'STK_TRANSFERAPPLY' : ' ',
        FSrcBillNo: line.requisition?.number ?? ' ',
      }),
    }));
    outs.push(out);
    return out;
  };

  const receive: TransferFlow['receive'] = (out, heading, goods) => {
    const like = { from: out?.from, to: out?.to, direction: out?.direction, ...heading };
    const receipt = write('STK_TRANSFERIN', like, goods, (from, to) => ({
      header: {
        FTransferBizType: kind(from, to),
        ...{ FStockOutOrgID: org(from), FOwnerOutIdHead: org(from), FStockOrgID: org(to) },
      },
      line: (line) => ({
        ...copyIn('FMaterialID', line, to, line.receiversCode),
        ...copyIn('FSrcMaterialId', line, from),
        ...{ ...stocks(from, to), FOwnerOutID: org(from), FOwnerID: org(to) },
        FPlanTransferQty: inUnit(line, line.qty + (line.lost ?? 0)),
        FPathLossQty: inUnit(line, line.lost ?? 0),
        FSrcBillNo: out?.number ?? ' ',
      }),
    }));
    out?.receipts.push(receipt);
    return receipt;
  };

  function start(daysAgo: number, sentDaysAgo: number): FlowBill {
    const from = random.between(0, ORGS.length - 1);
    const to = random.between(0, ORGS.length - 1);
    const heading = { from, to, direction: random.chance(0.05) ? 'RETURN' : 'GENERAL' } as const;
    const goods = Array.from({ length: random.between(1, 5) }, () => ({
      material: random.between(0, MATERIALS_ON_BILLS - 1),
      qty: IN_A_CARTON * random.between(1, 40),
      packed: random.chance(0.15),
    }));
    const requisition = random.chance(0.7) ? request({ ...heading, daysAgo }, goods) : undefined;
    const sent = goods.map((line) => ({ ...line, requisition, qty: random.chance(0.05) ? line.qty / 2 : line.qty }));
    return send({ ...heading, daysAgo: sentDaysAgo }, sent);
  }

  /** Receives `share` of what is left, now and then with a piece lost. */
  function arrive(out: FlowBill, daysAgo: number, share: number): FlowBill {
    const goods = accountOf(out).map(({ index, rest }) => {
      const [qty, lost] = [Math.ceil(rest * share), random.chance(0.03) ? 1 : 0];
      return { material: index, qty: qty - lost, lost };
    });
    return receive(out, { daysAgo }, goods);
  }

  return {
    request,
    send,
    receive,
    withdraw(bill, how) {
      galaxy.form(bill.form)[how](bill.id);
      bill.counts = false;
    },
    seed({ transfers, fromDaysAgo = 180, toDaysAgo = 0 }) {
      const latest = Math.max(toDaysAgo, 1 / 24);
      for (let made = 0; made < transfers; made++) {
        const daysAgo = fromDaysAgo - ((made + random.fraction()) / transfers) * (fromDaysAgo - latest);
        const after = (days: number): number => Math.max(daysAgo - days, latest);
        const out = start(daysAgo, after(0.2));
        const days = random.between(1, 6);
        const isLate = daysAgo < days || random.chance(0.03);
        if (random.chance(isLate ? 0.4 : 0.1)) arrive(out, after(days / 2), 0.5);
        if (!isLate) arrive(out, after(days), 1);
        else if (daysAgo < days) underWay.push(out);
      }
    },
    step() {
      if (underWay.length > 0 && random.chance(0.5)) return arrive(underWay.shift()!, 0, 1);
      underWay.push(start(0, 0));
      return underWay.at(-1)!;
    },
    inTransit: () =>
      outs
        .filter(({ counts }) => counts)
        .flatMap(accountOf)
        .flatMap(({ rest, account }) => (rest === 0 ? [] : account)),
  };
}
