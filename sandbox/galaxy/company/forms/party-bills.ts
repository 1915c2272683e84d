/** How orders, shipments, invoices and cash appear in their forms. */
import { idAt } from '../../fields.js';
import { abs, atRate, decimalCell, share, spread, total } from '../amounts.js';
import { cashOf } from '../business/vouchers.js';
import { descendants, moneyOf, moneyOfAll, partsOf, quantityOf, settledOf, taken, unshipped } from '../lines.js';
import { counts, type Debt, type Line, type PartyBill } from '../model.js';
import type { State } from '../state.js';
import { lineCost } from '../stock.js';
import { bookOf, mainWarehouse, taxPercent } from '../structure.js';
import { goodsCells, inUnit, orgId, warehouseId, type Cells, type Contents, type Row } from './cells.js';

function header(bill: PartyBill): Cells {
  const { party, currency, rate, person, department } = bill.terms;
  return {
    'FSaleOrgId FPurchaseOrgId FStockOrgId FSettleOrgId FPayOrgId': orgId(bill.org),
    'FCustId FCustomerId FRetcustId FSupplierId FContactUnit': party.ids[bill.org] ?? 0,
    'FSettleCurrId FCurrencyId FSettleCur': currency,
    'FLocalCurrId FMainBookStdCurrId FMainBookCurId FMainBookId FMainBookCurrId': bookOf(bill.org).currency,
    'FSalerId FSalesManId FSaleerId FPurchaserId': idAt('employee', person),
    'FSaleDeptId FPurchaseDeptId': idAt('department', department),
    FExchangeRate: decimalCell(rate, 4),
    FIsInit: !!bill.opening,
  };
}

/** A kit's own line shows the sums of its parts, where both carry the money. */
function priceCells(line: Line): Cells {
  const { form } = line.bill;
  const shown = line.kit === 'both' ? partsOf(line) : [line];
  const { net, withTax, baseNet, baseWithTax } = moneyOfAll(shown);
  return {
    FPrice: decimalCell(total(shown, ({ price, quantity }) => (price * quantity) / line.quantity)),
    FEntryTaxRate: decimalCell(100n * taxPercent(line.material)),
    'FAmount FEntryAmount FNoTaxAmountFor_D': decimalCell(net),
    'FAllAmount FAllAmountFor_D': decimalCell(withTax),
    'FAmount_LC FNoTaxAmount_D': decimalCell(baseNet),
    'FAllAmount_LC FAllAmount_D': decimalCell(baseWithTax),
    FGiveAway: !!line.gift,
    FIsFree: !!line.gift && form !== 'STK_InStock',
  };
}

const billed = (lines: Line[]): Line[] => lines.filter(({ bill }) => bill.kind === 'invoice' && counts(bill));

function orderCells(line: Line): Cells {
  const { stopped, bill } = line;
  const [shipped, rest, invoices] = [taken(line, 'shipment'), unshipped(line), billed(descendants(line, counts))];
  const isClosed = rest === 0n || stopped?.how === 'closed';
  const status = (how: string): string => (stopped?.how === how ? 'B' : 'A');
  return {
    'FStockOutQty FSumOutQty FStockInQty FReceiveQty': inUnit(line, shipped),
    'FRemainOutQty FRemainStockInQty': inUnit(line, rest),
    FDeliQty: inUnit(line, taken(line, 'notice')),
    'FReturnQty FMrbQty': inUnit(line, taken(line, 'return')),
    FARQty: inUnit(line, quantityOf(invoices)),
    'FARAmount FAPJoinAmount': decimalCell(moneyOfAll(invoices).withTax),
    'FMrpCloseStatus FCloseStatus_MX': isClosed ? 'B' : 'A',
    FMrpTerminateStatus: status('terminated'),
    FMrpFreezeStatus: status('frozen'),
    FTerminateDate: stopped?.how === 'terminated' ? stopped.at : null,
    FFreezeDate: stopped?.how === 'frozen' ? stopped.at : null,
    FDeliveryDate: line.due ?? null,
    FAuxPropId: 0,
    'FSOStockId FStockId': warehouseId({ warehouse: mainWarehouse(bill.org) }),
  };
}

function shipmentCells(line: Line): Cells {
  const invoices = billed(line.followers);
  let order = line.source;
  while (order?.source) order = order.source;
  return {
    'FCostAmount_LC FEntryCostAmount': decimalCell(lineCost(line)),
    'FSoorDerno FOrderNo': order?.bill.number ?? ' ',
    FSumRetStockQty: inUnit(line, taken(line, 'return')),
    FARJoinQty: inUnit(line, quantityOf(invoices)),
    FARAmount: decimalCell(moneyOfAll(invoices).withTax),
  };
}

function goods(state: State, bill: PartyBill): Contents {
  const isOrder = bill.kind === 'order' || bill.kind === 'notice';
  const rows = bill.lines.map((line) => ({
    line,
    cells: [...goodsCells(state, line), priceCells(line), isOrder ? orderCells(line) : shipmentCells(line)],
  }));
  return {
    header: {
      FBillAllAmount: decimalCell(moneyOfAll(bill.lines).withTax),
      FCloseStatus: bill.closed ? 'B' : 'A',
      FCloseDate: bill.closed?.at ?? null,
      FChangeDate: bill.changedAt ?? null,
      FMRType: bill.fromInspection ? 'A' : 'B',
      FMRMode: bill.replaced ? 'A' : 'B',
    },
    // A purchase order has a plan of payments too.
    entries: bill.form === 'PUR_PurchaseOrder' ? [rows, [{ cells: [] }]] : [rows],
  };
}

const INVOICE_TYPES = { business: '1', estimate: '2', financial: '3' };

function invoice(state: State, { lines, debts, invoiceType = 'business' }: PartyBill): Contents {
  const amounts = lines.map((line) => moneyOf(line).withTax);
  const settled = spread(total(debts, settledOf), amounts);
  const rows = lines.map((line, index): Row => {
    const [amount = 0n, paid = 0n] = [amounts[index], settled[index]];
    const { source } = line;
    const cost = source ? share(lineCost(source), line.quantity, source.quantity) : 0n;
    const cells = {
      'FReceiveAmount FPaymentAmount': decimalCell(paid),
      FNoReceiveAmount: decimalCell(amount - paid),
      FSourceBillNo: source?.bill.number ?? ' ',
      FCostAmtSum: decimalCell(cost),
    };
    return { line, cells: [...goodsCells(state, line), priceCells(line), cells] };
  });
  const plan = (debt: Debt): Cells => ({
    FEndDate: debt.due,
    FPayAmountFor: decimalCell(debt.amount),
    FPayAmount: decimalCell(debt.baseAmount),
    FWrittenOffAmountFor_P: decimalCell(settledOf(debt)),
  });
  const isRed = lines.some(({ quantity }) => quantity < 0n);
  return {
    header: {
      FSetAccountType: INVOICE_TYPES[invoiceType],
      FRedBlue: isRed ? '1' : '0',
      FEndDate_H: debts.at(-1)?.due ?? null,
    },
    entries: [rows, debts.map((debt) => ({ cells: [plan(debt)] }))],
  };
}

/** Other debts, cash and refunds all hold positive amounts. */
function money(bill: PartyBill): Contents {
  const { debts, terms, source, fee = 0n } = bill;
  const rows = debts.map((debt) => ({
    cells: [
      {
        'FAmountFor_D FTotalAmountFor FRecTotalAmountFor FPayTotalAmountFor FRefundAmountFor': decimalCell(
          abs(debt.amount),
        ),
        'FAmount_D FTotalAmount FRecTotalAmount FPayTotalAmount FRefundAmount': decimalCell(abs(debt.baseAmount)),
        'FRealRecAmountFor_D FRealPayAmountFor_D FRealRefundAmountFor_D': decimalCell(cashOf(bill)),
        'FRealRecAmount_D FRealPayAmount_D FRealRefundAmount_D': decimalCell(atRate(cashOf(bill), terms.rate)),
        FHandlingChargeFor: decimalCell(fee),
        FWrittenOffAmountFor_D: decimalCell(abs(settledOf(debt))),
      },
    ],
  }));
  const sources = bill.form === 'AR_RECEIVEBILL' && source ? [{ cells: [{ FSrcBillNo: source.number }] }] : [];
  return { header: { FEndDate_H: debts[0]?.due ?? null }, entries: [rows, sources] };
}

export function partyContents(state: State, bill: PartyBill): Contents {
  const own = bill.kind === 'invoice' ? invoice(state, bill) : bill.debts.length > 0 ? money(bill) : goods(state, bill);
  return { header: Object.assign(header(bill), own.header), entries: own.entries };
}
