/** Who a bill is with, and at what rate. */
import { EMPLOYEES_ON_BILLS, recordsOf } from '../../base-data.js';
import { cycle, Random } from '../../random.js';
import { RATE_ONE, share } from '../amounts.js';
import { firstDay, periodOf } from '../calendar.js';
import { blankBill } from '../life.js';
import type { Bill, PartyBill, Side, Terms } from '../model.js';
import type { State } from '../state.js';
import { bookOf, BOOKS, inYuan, ORG } from '../structure.js';

const FORMS: Record<PartyBill['kind'], Record<Side, string>> = {
  order: { sales: 'SAL_SaleOrder', purchases: 'PUR_PurchaseOrder' },
  notice: { sales: 'SAL_DELIVERYNOTICE', purchases: 'PUR_ReceiveBill' },
  shipment: { sales: 'SAL_OUTSTOCK', purchases: 'STK_InStock' },
  return: { sales: 'SAL_RETURNSTOCK', purchases: 'PUR_MRB' },
  invoice: { sales: 'AR_receivable', purchases: 'AP_Payable' },
  other: { sales: 'AR_OtherRecAble', purchases: 'AP_OtherPayable' },
  cash: { sales: 'AR_RECEIVEBILL', purchases: 'AP_PAYBILL' },
  refund: { sales: 'AR_REFUNDBILL', purchases: 'AP_REFUNDBILL' },
};

const TRADING_ORGS: Record<Side, number[]> = {
  sales: [ORG.headOffice, ORG.hongKong, ORG.headOffice, ORG.shop],
  purchases: [ORG.headOffice, ORG.hongKong, ORG.factory, ORG.headOffice],
};

/** Each month has its own rates, into the currency of each book. */
function ratesOf(state: State, period: string): Map<string, bigint> {
  const drift = new Random(firstDay(period) / 1000);
  const pairs = BOOKS.flatMap(({ currency: to }) =>
    recordsOf('currency').flatMap(({ id }): [string, bigint][] =>
      id === to ? [] : [[`${id} ${to}`, share(inYuan(Number(id)), BigInt(drift.between(9800, 10_200)), inYuan(to))]],
    ),
  );
  const rates = new Map(pairs);
  state.rates.set(period, rates);
  return rates;
}

function rateToday(state: State, currency: number, org: number): bigint {
  const period = periodOf(state.now);
  return (state.rates.get(period) ?? ratesOf(state, period)).get(`${currency} ${bookOf(org).currency}`) ?? RATE_ONE;
}

/** At today's rate. */
export function partyBill(
  state: State,
  kind: PartyBill['kind'],
  org: number,
  terms: Omit<Terms, 'rate'>,
  source?: Bill,
): PartyBill {
  const rate = rateToday(state, terms.currency, org);
  return Object.assign(blankBill(state, FORMS[kind][terms.side], org, source), {
    kind,
    terms: { ...terms, rate },
    debts: [],
  });
}

export const nextBill = (state: State, kind: PartyBill['kind'], source: PartyBill): PartyBill =>
  partyBill(state, kind, source.org, source.terms, source);

export function termsWith(state: State, side: Side, party: Terms['party']): Omit<Terms, 'rate'> {
  const person = state.random.between(0, EMPLOYEES_ON_BILLS - 1);
  return { side, party, currency: party.currency, person, department: person % 3 };
}

/** The first bill of some business with an outside party. */
export function firstBill(state: State, kind: PartyBill['kind'], side: Side): PartyBill {
  const org = cycle(TRADING_ORGS[side], state.turn(`${side} ${kind}`));
  const party = state.random.pick(state.parties[side].filter(({ internal }) => !internal));
  return partyBill(state, kind, org, termsWith(state, side, party));
}
