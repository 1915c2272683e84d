/** The company's past, and the changes with which it goes on. Both are made of the same steps. */
import { material, recordsOf, type BaseKind } from '../base-data.js';
import { DAY, HOUR } from '../values.js';
import { payInAdvance } from './business/cash.js';
import { partOf } from './business/goods.js';
import { oweOther } from './business/invoices.js';
import { runCosting } from './business/month-end.js';
import { openBooks } from './business/opening.js';
import { addGoods, placeOrder, refuseGoods, stop } from './business/orders.js';
import { transferDirectly, transferInTwoSteps } from './business/transfers.js';
import { payExpense } from './business/vouchers.js';
import { countStock, moveOtherGoods, produce } from './business/warehouse.js';
import { dayOf, firstDay, lastDay, periodOf } from './calendar.js';
import { audit, save, unaudit, withdraw } from './life.js';
import { counts, hasParty, isAlive, type Bill, type PartyBill } from './model.js';
import type { State } from './state.js';

/** How each kind of business begins, and how often for each sales order. */
const STARTS: [share: number, start: (state: State) => void][] = [
  [1, (state) => placeOrder(state, 'sales')],
  [0.7, (state) => placeOrder(state, 'purchases')],
  [0.5, transferInTwoSteps],
  [0.2, transferDirectly],
  [0.2, moveOtherGoods],
  [0.15, produce],
  [0.15, payExpense],
  [0.1, countStock],
  [0.1, (state) => payInAdvance(state, 'sales')],
  [0.1, (state) => payInAdvance(state, 'purchases')],
  [0.1, (state) => oweOther(state, 'sales')],
  [0.1, (state) => oweOther(state, 'purchases')],
  [0.02, refuseGoods],
];

const [WORK_BEGINS, WORK_LASTS] = [8 * HOUR, 10 * HOUR];

/** Works through each day up to yesterday. What was planned for later stays planned. */
export function makePast(state: State): void {
  const today = dayOf(state.tenant.wallClock());
  const days = (today - firstDay(state.firstPeriod)) / DAY;
  openBooks(state);
  for (const [share, start] of STARTS) {
    const count = Math.ceil(state.options.orders * share);
    for (let made = 0; made < count; made++) {
      const day = 1 + Math.floor(((made + state.random.fraction() / 2) * days) / count);
      state.later(day, day, () => start(state));
    }
  }
  for (let day = firstDay(state.firstPeriod); day < today; day += DAY) {
    const steps = state.plans.get(day) ?? [];
    state.plans.delete(day);
    for (const [index, step] of steps.entries()) {
      state.now = day + WORK_BEGINS + Math.floor(((index + state.random.fraction()) * WORK_LASTS) / steps.length);
      step();
    }
    state.now = day + WORK_BEGINS + WORK_LASTS;
    if (day === lastDay(periodOf(day))) runCosting(state);
  }
  state.now = today;
}

/** Each moves a date on its own bill. What it does to other bills moves none, unless `writeBackMovesModifyDate` is set. */
export const DATED_TRADE = ['start', 'proceed', 'edit', 'audit'] as const;
export const ALL_TRADE = [...DATED_TRADE, 'unaudit', 'void', 'delete', 'close', 'cost', 'rename', 'renumber'] as const;
export type TradeKind = (typeof ALL_TRADE)[number];

export interface Trade {
  kind: TradeKind;
  /** The first bill that it changed, or the record that was renamed. */
  form: string;
  id: string;
}

/** A start leads to many steps, so those come most often. */
const WEIGHTS: Partial<Record<TradeKind, number>> = { start: 3, proceed: 14, edit: 2, audit: 2 };
const TRIES = 200;

function start(state: State): void {
  let left = state.random.fraction() * STARTS.reduce((sum, [share]) => sum + share, 0);
  STARTS.find(([share]) => (left -= share) < 0)?.[1](state);
}

/** Takes the step that was planned for the earliest day. */
function proceed(state: State): void {
  const day = Math.min(...state.plans.keys());
  const steps = state.plans.get(day) ?? [];
  if (steps.length <= 1) state.plans.delete(day);
  steps.shift()?.();
}

const isOrder = (bill: Bill): bill is PartyBill => bill.kind === 'order';

/** A quantity can change until the audit, and on an open order after it too. Anything else is a note. */
function edit(state: State, bill: Bill): void {
  const plain = bill.lines.filter(({ kit, parent }) => !kit && !parent);
  const line = plain.length > 0 ? state.random.pick(plain) : undefined;
  const isChangeOrder = isOrder(bill) && counts(bill) && !bill.closed;
  if (isOrder(bill) && (isChangeOrder || bill.status !== 'C') && state.random.chance(0.3)) {
    addGoods(state, bill, state.random.pick(state.goods));
  } else if (isChangeOrder && line) line.quantity += 100n * line.pack;
  else if (bill.status !== 'C' && line && !(hasParty(bill) && bill.debts.length > 0)) {
    if (plain.length > 1 && isOrder(bill) && state.random.chance(0.5)) bill.lines.splice(bill.lines.indexOf(line), 1);
    else line.quantity = partOf(line, line.quantity, 70n);
  }
  bill.note = `第${state.turn('edits') + 1}次修改`;
  if (isChangeOrder) {
    bill.changedAt = state.now;
    bill.onAudit?.();
  }
  save(state, bill);
}

/** Each is tried on one bill after another, and does nothing to a bill that it does not suit. */
const ON_A_BILL: Partial<Record<TradeKind, (state: State, bill: Bill) => unknown>> = {
  edit: (state, bill) => isAlive(bill) && edit(state, bill),
  audit,
  unaudit,
  void: (state, bill) => (unaudit(state, bill), withdraw(state, bill, 'void')),
  delete: (state, bill) => (unaudit(state, bill), withdraw(state, bill, 'delete')),
  close: (state, bill) => isOrder(bill) && stop(state, bill),
};

function renameRecord(state: State, kind: 'rename' | 'renumber'): Trade {
  const { tenant, random } = state;
  const records: [BaseKind, string, (number | bigint | string)[]][] = [
    ['material', 'BD_MATERIAL', state.goods.map((index) => material(index, 0).id)],
    ['customer', 'BD_Customer', recordsOf('customer').map(({ id }) => id)],
    ['stock', 'BD_STOCK', recordsOf('stock').map(({ id }) => id)],
    ['supplier', 'BD_Supplier', recordsOf('supplier').map(({ id }) => id)],
  ];
  const [base, form, ids] = records[state.turn(kind) % records.length] as (typeof records)[number];
  const id = random.pick(ids);
  const key = kind === 'rename' ? 'fname' : 'fnumber';
  const [number = '', old = ''] = ['fnumber', key].map((attribute) => tenant.attribute(base, id, attribute) as string);
  const version = state.turn('new names and numbers') + 1;
  const text =
    kind === 'rename' ? old.replace(/(第\d+版)?$/, `第${version}版`) : old.replace(/(\.\d+)?$/, `.${version}`);
  tenant.rename(base, number, key, text);
  return { kind, form, id: String(id) };
}

/** Makes one change now. If no bill suits the kind that was picked, some business is started instead. */
export function trade(state: State, kinds: readonly TradeKind[]): Trade {
  const { random, unwritten } = state;
  const picked = random.pick(kinds.flatMap((kind) => new Array<TradeKind>(WEIGHTS[kind] ?? 1).fill(kind)));
  if (picked === 'rename' || picked === 'renumber') return renameRecord(state, picked);
  const onABill = ON_A_BILL[picked];
  const open = state.periods.filter((period) => period >= state.firstOpenPeriod && state.billsOf(period).length > 0);
  if (picked === 'cost') runCosting(state);
  for (let tries = 0; ; tries++) {
    const kind = tries < TRIES ? picked : 'start';
    let chosen: Bill | undefined;
    if (kind === 'start') start(state);
    else if (kind === 'proceed') proceed(state);
    else if (onABill && open.length > 0) {
      chosen = random.pick(state.billsOf(random.pick(open)));
      if (!chosen.automatic && !chosen.generated) onABill(state, chosen);
    }
    const [first] = unwritten;
    if (first) return { kind, form: (chosen ?? first).form, id: String((chosen ?? first).id) };
  }
}
