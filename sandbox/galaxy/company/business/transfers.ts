/** Transfers in one step and in two, and the bills with which the two books settle those between them. */
import { cycle } from '../../random.js';
import { after, enterAudited, hasFollower, submit } from '../life.js';
import { addLine, follow, untaken, type NewLine } from '../lines.js';
import type { Bill, Holding, Side, StockBill } from '../model.js';
import type { State } from '../state.js';
import { bookOf, lastWarehouse, mainWarehouse, ORG, standardCost, STATUS, YUAN } from '../structure.js';
import { partOf, someMaterials, somePacking } from './goods.js';
import { invoice } from './invoices.js';
import { partyBill, termsWith } from './terms.js';
import { stockBill } from './warehouse.js';

type Route = Required<Pick<StockBill, 'org' | 'toOrg' | 'reversed' | 'transitAtReceiver'>>;

const WAYS = [
  [ORG.headOffice, ORG.shop],
  [ORG.headOffice, ORG.hongKong],
  [ORG.factory, ORG.headOffice],
  [ORG.factory, ORG.factory],
  [ORG.shop, ORG.headOffice],
] as const;

function nextRoute(state: State, name: string): Route {
  const turn = state.turn(name);
  const [org, toOrg] = cycle(WAYS, turn);
  return { org, toOrg, reversed: org === ORG.shop, transitAtReceiver: turn % 3 === 1 };
}

const transferBill = (state: State, form: string, route: Route, source?: Bill): StockBill =>
  Object.assign(stockBill(state, form === 'STK_TRANSFERAPPLY' ? 'plan' : 'transfer', form, route.org, source), route);

function arrival({ stock }: State, { org, toOrg }: Route, like: Holding): Holding {
  const warehouse = org === toOrg ? lastWarehouse(toOrg) : mainWarehouse(toOrg);
  return stock.holding({ ...like, warehouse, owner: toOrg, status: STATUS.available });
}

function someGoods(state: State, route: Route): (NewLine & { from: Holding; to: Holding })[] {
  return someMaterials(state, 4).flatMap((material) => {
    const [from, size] = [state.stock.largest(route.org, material), somePacking(state, material, 60)];
    const to = from && arrival(state, route, from);
    return from && to && from !== to && from.quantity >= size.quantity ? [{ material, ...size, from, to }] : [];
  });
}

/** The sender sells what it sent, and the receiver buys it. These bills move nothing. */
function settleBetweenBooks(state: State, transfer: StockBill, route: Route): void {
  if (bookOf(route.org) === bookOf(route.toOrg) || hasFollower(transfer, ({ generated }) => !!generated)) return;
  const copy = Object.assign(transferBill(state, transfer.form, route, transfer), { generated: true });
  for (const line of transfer.lines) addLine(copy, { ...line, id: undefined, source: undefined });
  enterAudited(state, copy);
  for (const side of ['sales', 'purchases'] satisfies Side[]) {
    const sells = side === 'sales';
    for (const party of state.parties[side].filter(({ internal }) => internal)) {
      const bill = partyBill(
        state,
        'shipment',
        sells ? route.org : route.toOrg,
        termsWith(state, side, party),
        transfer,
      );
      for (const { material, quantity, pack, from } of transfer.lines) {
        const place = sells ? { from } : { to: from && arrival(state, route, from) };
        addLine(bill, { material, quantity, pack, price: pack * standardCost(material, YUAN), ...place });
      }
      Object.assign(bill, { generated: true, onAudit: () => after(state, bill, 1, 3, () => invoice(state, bill)) });
      enterAudited(state, bill);
    }
  }
}

export function transferDirectly(state: State): void {
  const route = nextRoute(state, 'direct transfers');
  const bill = transferBill(state, 'STK_TransferDirect', route);
  for (const goods of someGoods(state, route)) addLine(bill, goods);
  bill.onAudit = () => after(state, bill, 1, 2, () => settleBetweenBooks(state, bill, route));
  if (bill.lines.length > 0) submit(state, bill);
}

/** Most begin with a requisition. */
export function transferInTwoSteps(state: State): void {
  const route = nextRoute(state, 'two-step transfers');
  const goods = someGoods(state, route);
  if (goods.length === 0) return;
  if (state.every(3, 'no requisition')) return send(state, route, goods);
  const request = transferBill(state, 'STK_TRANSFERAPPLY', route);
  const asked = goods.map((line) => ({ ...line, source: addLine(request, line) }));
  request.onAudit = () =>
    after(state, request, 1, 2, () => hasFollower(request, Boolean) || send(state, route, asked, request));
  submit(state, request);
}

function send(state: State, route: Route, goods: ReturnType<typeof someGoods>, request?: Bill): void {
  const out = transferBill(state, 'STK_TRANSFEROUT', route, request);
  for (const line of goods) {
    const to = state.stock.holding({ ...(route.transitAtReceiver ? line.to : line.from), status: STATUS.inTransit });
    addLine(out, { ...line, to, destination: line.to });
  }
  const isForgotten = state.every(7, 'a forgotten transfer');
  out.onAudit = () => {
    after(state, out, 1, 2, () => settleBetweenBooks(state, out, route));
    if (!isForgotten) after(state, out, 1, 6, () => receive(state, out, route));
  };
  submit(state, out);
}

/** All that is on the way or half of it, now and then with a piece lost. */
function receive(state: State, out: StockBill, route: Route): void {
  const due = out.lines.filter((line) => untaken(line, 'transfer') > 0n);
  if (due.length === 0) return;
  const bill = transferBill(state, 'STK_TRANSFERIN', route, out);
  const percent = state.every(4, 'half received') ? 50n : 100n;
  for (const line of due) {
    const quantity = partOf(line, untaken(line, 'transfer'), percent);
    const lost = quantity > 100n * line.pack && state.every(7, 'lost on the way') ? 100n * line.pack : 0n;
    follow(bill, line, { quantity: quantity - lost, lost, from: line.to, to: line.destination });
  }
  submit(state, bill);
  if (percent < 100n) after(state, out, 2, 6, () => receive(state, out, route));
}
