/** Selling and buying: an order, its shipments and their returns. */
import { cycle } from '../../random.js';
import { DAY } from '../../values.js';
import { share } from '../amounts.js';
import { after, enterAudited, hasFollower, submit, writeBack } from '../life.js';
import { addLine, follow, isFinished, partsOf, untaken } from '../lines.js';
import { counts, type Line, type PartyBill, type Side } from '../model.js';
import type { State } from '../state.js';
import { CONSUMABLE, isStocked, KIT, lastWarehouse, listPrice, SERVICE, standardCost, STATUS } from '../structure.js';
import { newHolding, partOf, someMaterials, somePacking } from './goods.js';
import { invoice } from './invoices.js';
import { firstBill, nextBill } from './terms.js';

/** Each part, and how many of it a kit has. */
const KIT_PARTS = [
  [0, 2n],
  [4, 1n],
] as const;

function priceOf({ random }: State, { terms }: PartyBill, material: number): bigint {
  const usual = (terms.side === 'sales' ? listPrice : standardCost)(material, terms.currency);
  return share(usual, BigInt(random.between(90, 105)), 100n);
}

const dueDay = (state: State): number => state.today + state.random.between(3, 30) * DAY;

export function addGoods(state: State, order: PartyBill, material: number, gift = false): void {
  const { quantity, pack } = somePacking(state, material, gift ? 5 : order.terms.side === 'sales' ? 80 : 160);
  const price = gift ? 0n : pack * priceOf(state, order, material);
  addLine(order, { material, quantity, pack, price, gift, due: dueDay(state) });
}

function addKit(state: State, order: PartyBill): void {
  const { kitMoney } = state.options;
  const kit =
    kitMoney === 'mixed' ? cycle(['parent', 'parts', 'both'] as const, state.turn(`kit of ${order.form}`)) : kitMoney;
  const [quantity, due] = [100n * BigInt(state.random.between(4, 20)), dueDay(state)];
  const parent = addLine(order, { material: KIT, quantity, kit, due });
  for (const [material, each] of KIT_PARTS) {
    const price = priceOf(state, order, material);
    if (kit === 'parent') parent.price += each * price;
    addLine(order, { material, quantity: each * quantity, price: kit === 'parent' ? 0n : price, parent, due });
  }
}

export function placeOrder(state: State, side: Side): void {
  const order = firstBill(state, 'order', side);
  const every = (times: number, what: string): boolean => state.every(times, `${side} ${what}`);
  for (const material of someMaterials(state, 3)) addGoods(state, order, material);
  if (every(3, 'kit')) addKit(state, order);
  if (every(5, 'gift')) addGoods(state, order, state.random.pick(state.goods), true);
  if (every(7, 'service'))
    addLine(order, { material: SERVICE, quantity: 100n, price: priceOf(state, order, SERVICE), due: dueDay(state) });
  if (side === 'purchases' && every(5, 'consumable')) addGoods(state, order, CONSUMABLE);
  order.onAudit = () => after(state, order, 1, 12, () => ship(state, order));
  submit(state, order);
}

/** A kit's parts go in step with it. */
function followWithParts(bill: PartyBill, line: Line, quantity: bigint, place: (line: Line) => Partial<Line>): void {
  for (const each of [line, ...partsOf(line)]) {
    follow(bill, each, { quantity: (each.quantity * quantity) / line.quantity, ...place(each) });
  }
}

/** Ships an order or a notice, or a part of it. Some sales orders get a notice first. */
function ship(state: State, source: PartyBill): void {
  const { org, terms, kind } = source;
  const sells = terms.side === 'sales';
  const every = (times: number, what: string): boolean =>
    kind === 'order' && state.every(times, `${terms.side} ${what}`);
  const rest = (line: Line): bigint => untaken(line, 'notice', 'shipment');
  const isInStock = (line: Line, quantity: bigint): boolean =>
    [line, ...partsOf(line)].every(
      ({ material, quantity: all }) =>
        !isStocked(material) ||
        (state.stock.largest(org, material)?.quantity ?? 0n) >= (all * quantity) / line.quantity,
    );
  const due = source.lines.filter((line) => !line.parent && !line.stopped && rest(line) > 0n);
  if (source.closed || due.length === 0) return;
  const percent = every(4, 'part') ? 40n : 100n;
  const going = due
    .map((line) => ({ line, quantity: partOf(line, rest(line), percent) }))
    .filter(({ line, quantity }) => !sells || isInStock(line, quantity));
  if (going.length === 0) return;

  const bill = nextBill(state, sells && every(3, 'notice') ? 'notice' : 'shipment', source);
  for (const { line, quantity } of going) {
    followWithParts(bill, line, quantity, ({ material }) => {
      if (bill.kind === 'notice') return {};
      return sells
        ? { from: state.stock.largest(org, material) ?? newHolding(state, org, material) }
        : { to: newHolding(state, org, material) };
    });
  }
  const isReturned = bill.kind === 'shipment' && state.every(4, `${terms.side} return`);
  bill.onAudit = () => {
    if (bill.kind === 'notice') return after(state, bill, 1, 3, () => ship(state, bill));
    after(state, bill, 1, 8, () => invoice(state, bill));
    if (isReturned) after(state, bill, 3, 15, () => sendBack(state, bill));
  };
  submit(state, bill);
  if (percent === 100n) return;
  // The rest is shipped, given up, or left to wait.
  const turn = state.turn(`${terms.side} rest`) % 4;
  if (turn === 2) after(state, source, 5, 25, () => ship(state, source));
  else if (turn % 2) after(state, source, 5, 15, () => stop(state, source));
}

/** Closes an open order by hand, or stops one of its lines. */
export function stop(state: State, order: PartyBill): boolean {
  const line = order.lines.find((each) => !each.parent && !each.stopped && !isFinished(each));
  if (!counts(order) || order.closed || !line) return false;
  const how = cycle(['frozen', 'whole', 'terminated', 'closed'] as const, state.turn('stopped orders'));
  if (how === 'whole') order.closed = { at: state.now, byHand: true };
  else for (const each of [line, ...partsOf(line)]) each.stopped = { how, at: state.now };
  writeBack(state, order);
  return true;
}

function sendBack(state: State, shipment: PartyBill): void {
  if (hasFollower(shipment, ({ kind }) => kind === 'return')) return;
  const { org, terms, source: order } = shipment;
  const bill = Object.assign(nextBill(state, 'return', shipment), { reversed: true });
  const turn = state.turn(`${terms.side} returns`);
  const lines = shipment.lines.filter(({ parent, material }) => !parent && material !== SERVICE);
  for (const line of lines.filter(({ kit }, index) => kit ?? index === 0)) {
    followWithParts(bill, line, partOf(line, line.quantity, 30n), ({ from, to }) => {
      const status = turn % 3 === 1 ? STATUS.defective : STATUS.available;
      return { from: to, to: from && state.stock.holding({ ...from, warehouse: lastWarehouse(org), status }) };
    });
  }
  if (bill.lines.length === 0) return;
  bill.replaced = terms.side === 'purchases' && turn % 2 === 1;
  bill.onAudit = () => {
    after(state, bill, 1, 5, () => invoice(state, bill));
    if (bill.replaced) order?.onAudit?.();
  };
  submit(state, bill);
}

/** Goods that fail their inspection go back without ever having been received. */
export function refuseGoods(state: State): void {
  const bill = Object.assign(firstBill(state, 'return', 'purchases'), { reversed: true, fromInspection: true });
  addGoods(state, bill, state.random.pick(state.goods));
  for (const line of bill.lines) line.from = newHolding(state, bill.org, line.material);
  enterAudited(state, bill);
}
