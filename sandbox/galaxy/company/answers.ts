/**
 * The company's own answers, worked out from what happened and never from its forms. Decimals are exact text, and
 * records go by their present numbers and names.
 */
import type { BaseKind } from '../base-data.js';
import { idAt } from '../fields.js';
import type { Cell } from '../values.js';
import { exact, share, total } from './amounts.js';
import { dateText, lastDay } from './calendar.js';
import { baseUnitId, materialId, orgId, ownerId, ownerType, statusId, unitId, warehouseId } from './forms/cells.js';
import { isFinished, isPriced, moneyOf, partsOf, unsettledOf, unshipped } from './lines.js';
import { hasParty, type Bill, type Holding, type Line, type PartyBill, type Side } from './model.js';
import type { State } from './state.js';
import { lineCost, movesOf, type Move } from './stock.js';
import { bookOf, BOOKS, orgOf } from './structure.js';
import { turnoverOf, vouchersOf } from './turnover.js';

export type Answer = Record<string, string | boolean | null>;

export interface Answers {
  /** A row for each line that was sold or bought. Returns are negative, and a kit counts once. */
  netSales: () => Answer[];
  netPurchases: () => Answer[];
  /** A row for each line that is still to come. */
  openSalesOrders: () => Answer[];
  openPurchaseOrders: () => Answer[];
  /** A row for each unsettled amount. Those of the `kind` "estimate" are not yet debts. */
  receivables: () => Answer[];
  payables: () => Answer[];
  stockMovements: () => Answer[];
  /** A row for each material, warehouse, owner, status and lot that is not zero. */
  stockOnHand: () => Answer[];
  /** The same by business date, for each period that is over. */
  stockAtMonthEnd: () => Answer[];
  /** A row for each book, period and leaf account that is not all zero. Credit balances are negative. */
  trialBalance: () => Answer[];
  unpostedVouchers: () => Answer[];
}

export function answersOf(state: State): Answers {
  const text = (kind: BaseKind, id: Cell, key = 'fnumber'): string | null =>
    state.tenant.attribute(kind, id, key) as string | null;
  const named = (key: string, kind: BaseKind, id: Cell): Answer => ({
    [key]: text(kind, id),
    [`${key}Name`]: text(kind, id, 'fname'),
  });
  const ofBill = ({ form, number, day }: Bill): Answer => ({ form, billNo: number, date: dateText(day) });
  const billsOf = (side: Side, ...kinds: PartyBill['kind'][]): PartyBill[] =>
    state
      .counted()
      .filter(hasParty)
      .filter(({ terms, kind }) => terms.side === side && kinds.includes(kind));

  const ofParty = (bill: PartyBill): Answer => ({
    ...ofBill(bill),
    org: text('org', orgId(bill.org)),
    ...named('party', bill.terms.party.kind, bill.terms.party.ids[bill.org] ?? 0),
    currency: text('currency', bill.terms.currency),
    baseCurrency: text('currency', bookOf(bill.org).currency),
    rate: exact(bill.terms.rate, 4),
  });

  const ofLine = (bill: PartyBill, line: Line): Answer => ({
    ...ofParty(bill),
    lineId: String(line.id),
    person: text('employee', idAt('employee', bill.terms.person)),
    department: text('department', idAt('department', bill.terms.department)),
    ...named('material', 'material', materialId(line.material, bill.org)),
    gift: !!line.gift,
    unit: text('unit', unitId(line)),
    baseUnit: text('unit', baseUnitId(line.material)),
  });

  const net = (side: Side): Answer[] =>
    billsOf(side, 'shipment', 'return')
      .filter(({ generated, fromInspection }) => !generated && !fromInspection)
      .flatMap((bill) =>
        bill.lines.filter(isPriced).map((line) => {
          const signed = (value: bigint): string => exact(bill.kind === 'return' ? -value : value);
          const money = moneyOf(line);
          return {
            ...ofLine(bill, line),
            ...{ qty: signed(line.quantity / line.pack), baseQty: signed(line.quantity) },
            ...{ amount: signed(money.net), amountWithTax: signed(money.withTax) },
            ...{ baseAmount: signed(money.baseNet), baseAmountWithTax: signed(money.baseWithTax) },
            baseCost: signed(total([line, ...partsOf(line)], lineCost)),
          };
        }),
      );

  const open = (side: Side): Answer[] =>
    billsOf(side, 'order')
      .filter(({ closed }) => !closed)
      .flatMap((bill) =>
        bill.lines
          .filter((line) => isPriced(line) && !isFinished(line))
          .map((line) => ({
            ...ofLine(bill, line),
            ...{
              dueDate: dateText(line.due ?? bill.day),
              frozen: !!line.stopped,
              qty: exact(line.quantity / line.pack),
            },
            ...{ openQty: exact(unshipped(line) / line.pack), openBaseQty: exact(unshipped(line)) },
            openAmount: exact(share(moneyOf(line).net, unshipped(line), line.quantity)),
          })),
      );

  const unsettled = (side: Side): Answer[] =>
    billsOf(side, 'invoice', 'other', 'cash', 'refund')
      .flatMap(({ debts }) => debts.filter((debt) => unsettledOf(debt) !== 0n))
      .map((debt) => ({
        ...ofParty(debt.bill),
        kind: debt.bill.invoiceType === 'estimate' ? 'estimate' : debt.bill.kind,
        ...{
          internal: debt.bill.terms.party.internal,
          dueDate: dateText(debt.due),
          openAmount: exact(unsettledOf(debt)),
        },
      }));

  const ofHolding = (holding: Holding): Answer => ({
    org: text('org', orgId(orgOf(holding))),
    ...named('warehouse', 'stock', warehouseId(holding)),
    ...named('material', 'material', materialId(holding.material, 0)),
    ownerType: ownerType(holding),
    owner: text(typeof holding.owner === 'number' ? 'org' : 'supplier', ownerId(holding)),
    status: text('stockStatus', statusId(holding)),
    lot: text('lot', holding.lot),
    baseUnit: text('unit', baseUnitId(holding.material)),
  });

  const moves = (): Move[] => state.counted().flatMap(movesOf);

  function stockOn(day: number): Answer[] {
    const held = new Map<Holding, bigint>();
    for (const { line, holding, quantity } of moves()) {
      // Colours are not told apart.
      const place = state.stock.holding({ ...holding, properties: 0 });
      if (line.bill.day <= day) held.set(place, (held.get(place) ?? 0n) + quantity);
    }
    return [...held].flatMap(([holding, quantity]) =>
      quantity ? { ...ofHolding(holding), baseQty: exact(quantity) } : [],
    );
  }

  const trialBalance = (): Answer[] =>
    BOOKS.flatMap((book) =>
      state.periods.flatMap((period) =>
        [...turnoverOf(state, book, period)]
          .filter(([, { opening, debit, credit }]) => opening || debit || credit)
          .map(([account, { opening, debit, credit }]) => ({
            ...{ book: text('book', book.id), period, account, currency: text('currency', book.currency) },
            ...{
              opening: exact(opening),
              debit: exact(debit),
              credit: exact(credit),
              closing: exact(opening + debit - credit),
            },
          })),
      ),
    );

  return {
    netSales: () => net('sales'),
    netPurchases: () => net('purchases'),
    openSalesOrders: () => open('sales'),
    openPurchaseOrders: () => open('purchases'),
    receivables: () => unsettled('sales'),
    payables: () => unsettled('purchases'),
    stockMovements: () =>
      moves().map(({ line, holding, quantity }) => ({
        ...ofBill(line.bill),
        lineId: String(line.id),
        ...ofHolding(holding),
        baseQty: exact(quantity),
      })),
    stockOnHand: () => stockOn(Infinity),
    stockAtMonthEnd: () =>
      state.periods.slice(0, -1).flatMap((period) => stockOn(lastDay(period)).map((row) => ({ period, ...row }))),
    trialBalance,
    unpostedVouchers: () =>
      BOOKS.flatMap((book) =>
        vouchersOf(state, book).flatMap((voucher) =>
          voucher.posted ? [] : { ...ofBill(voucher), book: text('book', book.id), period: voucher.period },
        ),
      ),
  };
}
