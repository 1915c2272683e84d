/** Goods that come and go with no party: other receipts and issues, stock counts, and production. */
import { cycle } from '../../random.js';
import { after, blankBill, hasFollower, submit } from '../life.js';
import { addLine, follow } from '../lines.js';
import type { Bill, StockBill } from '../model.js';
import type { State } from '../state.js';
import { ORG } from '../structure.js';
import { newHolding, partOf, someMaterials, somePacking, someQuantity } from './goods.js';

export function stockBill(state: State, kind: StockBill['kind'], form: string, org: number, source?: Bill): StockBill {
  return Object.assign(blankBill(state, form, org, source), { kind });
}

/** Adds a few lines of goods that arrive, or of goods that are there to leave, and submits the bill if it has any. */
function submitGoods(state: State, bill: StockBill, arrive: boolean, most: number): void {
  for (const material of someMaterials(state, 3)) {
    const size =
      bill.kind === 'other' ? somePacking(state, material, most) : { quantity: someQuantity(state, material, most) };
    const from = state.stock.largest(bill.org, material);
    if (arrive) addLine(bill, { material, ...size, to: newHolding(state, bill.org, material) });
    else if (from && from.quantity >= size.quantity) addLine(bill, { material, ...size, from });
  }
  if (bill.lines.length > 0) submit(state, bill);
}

const anyOrg = ({ random }: State): number => random.pick(Object.values(ORG));

export function moveOtherGoods(state: State): void {
  const turn = state.turn('other movements');
  const [isReceipt, reversed] = [turn % 2 === 0, turn % 6 > 3];
  const bill = stockBill(state, 'other', isReceipt ? 'STK_MISCELLANEOUS' : 'STK_MisDelivery', anyOrg(state));
  submitGoods(state, Object.assign(bill, { reversed }), isReceipt !== reversed, 20);
}

export function countStock(state: State): void {
  const isGain = state.turn('counts') % 2 === 0;
  submitGoods(
    state,
    stockBill(state, 'count', isGain ? 'STK_StockCountGain' : 'STK_StockCountLoss', anyOrg(state)),
    isGain,
    4,
  );
}

/** A production order, what it uses and what it makes. */
export function produce(state: State): void {
  const org = ORG.factory;
  const order = stockBill(state, 'plan', 'PRD_MO', org);
  const material = state.random.pick(state.goods);
  const product = addLine(order, {
    material,
    quantity: someQuantity(state, material, 100),
    to: newHolding(state, org, material),
  });
  const turn = state.turn('production orders');

  /** Each form once for its source, which for a return is the bill that it takes back. */
  function step(source: Bill, days: number, form: string, fill: (bill: StockBill) => void): void {
    after(state, source, days, days + 1, () => {
      if (!hasFollower(source, (next) => next.form === form)) fill(stockBill(state, 'production', form, org, source));
    });
  }
  function planReturn(source: StockBill, form: string): void {
    source.onAudit = () =>
      step(source, 1, form, (bill) => {
        for (const line of source.lines.slice(0, 1)) {
          follow(bill, line, { quantity: partOf(line, line.quantity, 20n), from: line.to, to: line.from });
        }
        submit(state, Object.assign(bill, { reversed: true }));
      });
  }

  order.onAudit = () => {
    step(order, 1, 'PRD_PickMtrl', (bill) => {
      if (turn % 2 === 0) planReturn(bill, 'PRD_ReturnMtrl');
      submitGoods(state, bill, false, 30);
    });
    if (turn % 2 === 1) step(order, 3, 'PRD_FeedMtrl', (bill) => submitGoods(state, bill, false, 5));
    step(order, 6, 'PRD_INSTOCK', (bill) => {
      follow(bill, product, {
        quantity: partOf(product, product.quantity, cycle([100n, 100n, 60n], turn)),
        to: product.to,
      });
      if (turn % 3 === 0) planReturn(bill, 'PRD_RetStock');
      submit(state, bill);
    });
  };
  submit(state, order);
}
