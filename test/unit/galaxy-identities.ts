// What must agree in the company's books. Each figure is read over the wire, and held against another that must equal it.
import { expect } from 'vitest';
import type { GalaxyOptions } from '../../sandbox/galaxy/index.js';
import { start } from './galaxy-wire.js';

const cents = (value) => Math.round(Number(String(value ?? '').replaceAll(',', '')) * 100);
const monthOf = (date) => date.slice(0, 7);
export const periodOf = ({ FYear, FPeriod }) => `${FYear}-${String(FPeriod).padStart(2, '0')}`;

/** Sums by key, without the keys that come to nothing. */
export function sums(rows, key, ...amounts) {
  const all = {};
  for (const row of rows) {
    const sum = (all[key(row)] ??= amounts.map(() => 0));
    amounts.forEach((of, index) => (sum[index] += typeof of === 'string' ? cents(row[of]) : of(row)));
  }
  return Object.fromEntries(Object.entries(all).filter(([, sum]) => sum.some(Boolean)));
}

export function expectSame(actual, expected) {
  expect(Object.keys(expected).length).toBeGreaterThan(0);
  expect(actual).toEqual(expected);
}

export async function open(options: GalaxyOptions = {}) {
  const { galaxy, logIn, query, report } = await start({
    company: {},
    unknownKeys: 'accepted',
    pageCap: 1e6,
    ...options,
  });
  const objects = (keys, rows) => rows.map((row) => Object.fromEntries(keys.map((key, at) => [key, row[at]])));
  /** Takes `{ name: key }`, or a list of keys. */
  async function read(form, fields, FilterString = '') {
    const rows = await query(form, Object.values(fields).join(), { FilterString });
    expect(rows[0]?.[0]?.Result?.ResponseStatus.Errors, form).toBeUndefined();
    return objects(Array.isArray(fields) ? fields : Object.keys(fields), rows);
  }
  const counted = (form, fields, more = '') =>
    read(form, fields, `FDocumentStatus = 'C' and FCancelStatus = 'A'${more && ` and ${more}`}`);
  const run = async (id, keys, model) => objects(keys, await report(id, keys.join(), model));
  return { galaxy, company: galaxy.company, answers: galaxy.company.answers, logIn, read, counted, run };
}

export const PLACE = { warehouse: 'FStockId.FNumber', status: 'FStockStatusId.FNumber', owner: 'FOwnerId.FNumber' };
const GOODS = {
  date: 'FDate',
  material: 'FMaterialId.FNumber',
  stocked: 'FMaterialId.FIsInventory',
  lot: 'FLot.FNumber',
};
const OWN = "FIsGenForIOS = 0 and FRowType <> 'Parent'";
const ONE_WAY = [
  ['STK_InStock', 'FBaseUnitQty', 1, OWN],
  ['PUR_MRB', 'FBaseUnitQty', -1, `${OWN} and FMRType = 'B'`],
  ['SAL_OUTSTOCK', 'FBaseUnitQty', -1, OWN],
  ['SAL_RETURNSTOCK', 'FBaseUnitQty', 1, OWN],
  ['STK_MISCELLANEOUS', 'FBaseQty', 1, "FStockDirect = 'GENERAL'"],
  ['STK_MISCELLANEOUS', 'FBaseQty', -1, "FStockDirect = 'RETURN'"],
  ['STK_MisDelivery', 'FBaseQty', -1, "FStockDirect = 'GENERAL'"],
  ['STK_MisDelivery', 'FBaseQty', 1, "FStockDirect = 'RETURN'"],
  ['STK_InvInit', 'FBaseQty', 1],
  ['STK_StockCountGain', 'FBaseGainQty', 1],
  ['STK_StockCountLoss', 'FBaseLossQty', -1],
  ['PRD_INSTOCK', 'FBaseRealQty', 1],
  ['PRD_RetStock', 'FBaseRealQty', -1],
  ['PRD_PickMtrl', 'FBaseActualQty', -1],
  ['PRD_FeedMtrl', 'FBaseActualQty', -1],
  ['PRD_ReturnMtrl', 'FBaseQty', 1],
];

/** What the bills say has moved, in hundredths. */
export async function movements({ counted }) {
  const moves = [];
  for (const [form, qty, sign, more] of ONE_WAY) {
    const lines = await counted(form, { ...PLACE, ...GOODS, qty }, more);
    moves.push(...lines.filter(({ stocked }) => stocked).map((line) => ({ ...line, qty: sign * cents(line.qty) })));
  }
  const transfers = (form, sender, receiver, more = {}) =>
    counted(
      form,
      { ...GOODS, qty: 'FBaseQty', from: 'FSrcStockId.FNumber', to: 'FDestStockId.FNumber', sender, receiver, ...more },
      OWN,
    );
  const move = (line, atReceiver, status, qty) =>
    moves.push({
      ...line,
      warehouse: atReceiver ? line.to : line.from,
      owner: atReceiver ? line.receiver : line.sender,
      status,
      qty,
    });
  const [FREE, TRANSIT, vest] = ['KCZT01_SYS', 'KCZT05_SYS', 'FVestOnWay'];
  for (const line of await transfers('STK_TransferDirect', 'FOwnerOutId.FNumber', 'FOwnerId.FNumber')) {
    move(line, false, FREE, -cents(line.qty));
    move(line, true, FREE, cents(line.qty));
  }
  for (const line of await transfers('STK_TRANSFEROUT', 'FOwnerId.FNumber', 'FOwnerInId.FNumber', { vest })) {
    move(line, false, FREE, -cents(line.qty));
    move(line, line.vest === 'B', TRANSIT, cents(line.qty));
  }
  const received = { vest, lost: 'FPathLossQty', inUnit: 'FQty' };
  for (const line of await transfers('STK_TRANSFERIN', 'FOwnerOutId.FNumber', 'FOwnerId.FNumber', received)) {
    move(line, line.vest === 'B', TRANSIT, -cents(line.qty) - cents((line.lost * line.qty) / line.inUnit));
    move(line, true, FREE, cents(line.qty));
  }
  return moves;
}

const STAGES = ['FINIT', 'FRECEIVE', 'FSEND', 'FEND'];
export async function stockSummary({ run }, org, period) {
  const [FYear, FPeriod] = period.split('-').map(Number);
  const references = { FACCTGSYSTEMID: 'KJHSTX01_SYS', FACCTGORGID: org, FACCTPOLICYID: 'KJZC01_SYS' };
  const model = Object.fromEntries(Object.entries(references).map(([key, FNumber]) => [key, { FNumber }]));
  const columns = [
    'FMATERIALBASEID',
    'FSTOCKSTATUSNAME',
    ...STAGES.flatMap((stage) => [`${stage}Qty`, `${stage}Amount`]),
  ];
  return (await run('HS_INOUTSTOCKSUMMARYRPT', columns, { ...model, FYear, FPeriod })).filter(
    (row) => row.FSTOCKSTATUSNAME,
  );
}

async function expectStockAgrees(books) {
  const { read, answers, company } = books;
  const moves = await movements(books);
  const where = (row) => [row.material, row.warehouse, row.owner, row.status, row.lot].join();
  const when = (row) => `${row.date.slice(0, 10)} ${where(row)}`;
  const qty = (row) => row.qty;
  const inventory = await read('STK_Inventory', {
    ...PLACE,
    material: GOODS.material,
    lot: GOODS.lot,
    qty: 'FBaseQty',
  });
  expectSame(sums(moves, when, qty), sums(answers.stockMovements(), when, 'baseQty'));
  expectSame(sums(inventory, where, 'qty'), sums(moves, where, qty));
  expectSame(sums(inventory, where, 'qty'), sums(answers.stockOnHand(), where, 'baseQty'));
  expect(inventory.filter((row) => row.qty < 0)).toEqual([]);

  for (const period of company.periods) {
    const soFar = moves.filter(({ date }) => monthOf(date) <= period);
    const atEnd = answers.stockAtMonthEnd().filter((row) => row.period === period);
    if (period !== company.periods.at(-1)) expectSame(sums(atEnd, where, 'baseQty'), sums(soFar, where, qty));
    for (const [org, owners] of Object.entries({ 100: ['100', '102', '001'], 101: ['101'] })) {
      const rows = await stockSummary(books, org, period);
      const owned = soFar.filter(({ owner }) => owners.includes(owner));
      const opening = (row) => (monthOf(row.date) < period ? row.qty : 0);
      expectSame(
        sums(rows, (row) => row.FMATERIALBASEID, 'FINITQty', 'FENDQty'),
        sums(owned, (row) => row.material, opening, qty),
      );
      for (const unit of ['Qty', 'Amount']) {
        const gap = (row) => STAGES.reduce((sum, stage, at) => sum + (at < 2 ? 1 : -1) * cents(row[stage + unit]), 0);
        expect(rows.filter(gap)).toEqual([]);
      }
    }
  }
}

const BALANCE = {
  ...{ book: 'FAccountBookId.FNumber', FYear: 'FYear', FPeriod: 'FPeriod', account: 'FAccountId.FNumber' },
  ...{ isLeaf: 'FAccountId.FIsDetail', currency: 'FCurrencyId', debit: 'FDebit', credit: 'FCredit' },
};
const FIGURES = ['opening', 'debit', 'credit', 'closing'];
export const balancesIn = ({ read }) =>
  read('GL_BALANCE', {
    ...BALANCE,
    adjusting: 'FAdjustPeriod',
    detail: 'FDetailId',
    opening: 'FBeginBalance',
    closing: 'FEndBalance',
  });
export const vouchersIn = ({ read }, filter) =>
  read(
    'GL_VOUCHER',
    { ...BALANCE, adjusting: 'FIsAdjustVoucher', billNo: 'FBillNo' },
    `FDocumentStatus = 'C' and FInvalid = '0' and ${filter}`,
  );

export async function expectLedgerAgrees(books) {
  const { answers, company, run } = books;
  const rows = await balancesIn(books);
  const when = (row) => `${row.book} ${periodOf(row)} ${Number(row.adjusting)}`;
  const place = (row) => `${when(row)} ${row.account}`;
  const totals = rows.filter(({ detail, currency }) => !detail && !currency);
  const leaves = totals.filter(({ isLeaf }) => isLeaf);
  const posted = await vouchersIn(books, 'FPosterId > 0');
  expectSame(sums(leaves, place, 'debit', 'credit'), sums(posted, place, 'debit', 'credit'));
  expect(
    sums(
      posted,
      (row) => row.billNo,
      (row) => cents(row.debit) - cents(row.credit),
    ),
  ).toEqual({});
  expect(rows.filter((row) => cents(row.opening) + cents(row.debit) - cents(row.credit) - cents(row.closing))).toEqual(
    [],
  );
  expect(sums(leaves, when, 'opening', 'closing')).toEqual({});

  // Currencies, dimensions and children each add up to the row that totals them.
  const figures = (some, key = place) => sums(some, key, ...FIGURES);
  const byDimension = rows.filter(({ detail, currency }) => detail && !currency);
  const top = totals.filter(({ account }) => !account.includes('.'));
  expectSame(figures(rows.filter(({ detail, currency }) => !detail && currency)), figures(totals));
  expectSame(
    figures(byDimension.filter(({ account }) => account === '1122')),
    figures(totals.filter(({ account }) => account === '1122')),
  );
  expectSame(
    figures(leaves, (row) => place(row).split('.')[0]),
    figures(top),
  );
  for (const book of ['001', '002']) {
    const inPeriod = (period, key) =>
      sums(
        leaves.filter((row) => when(row) === period),
        (row) => row.account,
        key,
      );
    const periods = [...new Set(leaves.filter((row) => row.book === book).map(when))].sort();
    for (const [at, period] of periods.slice(1).entries())
      expectSame(inPeriod(period, 'opening'), inPeriod(periods[at], 'closing'));

    for (const period of company.periods) {
      const [FSTARTYEAR, FSTARTPERIOD] = period.split('-').map(Number);
      const every = { FBALANCEZERO: true, FPERIODNOBALANCE: true, FYEARNOBALANCE: true };
      const model = { FACCTBOOKID: { FNumber: book }, FCURRENCY: '0', FSTARTYEAR, FSTARTPERIOD, ...every };
      const shown = await run(
        'GL_RPT_AccountBalance',
        ['FBALANCEID', 'FDEBITLOCAL', 'FENDDEBITLOCAL', 'FENDCREDITLOCAL'],
        model,
      );
      const closing = (row) => cents(row.FENDDEBITLOCAL) - cents(row.FENDCREDITLOCAL);
      expectSame(
        sums(shown.slice(0, -1), (row) => row.FBALANCEID, 'FDEBITLOCAL', closing),
        sums(
          top.filter((row) => when(row) === `${book} ${period} 0`),
          (row) => row.account,
          'debit',
          'closing',
        ),
      );
    }
  }
  const answered = figures(answers.trialBalance(), (row) => `${row.book} ${row.period} 0 ${row.account}`);
  expectSame(figures(leaves.filter(({ adjusting }) => !adjusting)), answered);
  const unposted = new Set((await vouchersIn(books, 'FPosterId <= 0')).map(({ billNo }) => billNo));
  expect(unposted).toEqual(new Set(answers.unpostedVouchers().map(({ billNo }) => billNo)));
}

const DEBTS = {
  AR: [
    'AR_receivable',
    'FCustomerId',
    'AR_OtherRecAble',
    'FAmountFor_D',
    'AR_RECEIVEBILL',
    'FRecTotalAmountFor',
    'receivables',
  ],
  AP: [
    'AP_Payable',
    'FSupplierId',
    'AP_OtherPayable',
    'FTotalAmountFor',
    'AP_PAYBILL',
    'FPayTotalAmountFor',
    'payables',
  ],
};

async function expectDebtsAgree({ counted, read, run, answers, company }, side) {
  const [invoices, partyKey, others, otherAmount, cash, cashAmount, answer] = DEBTS[side];
  async function bills(form, sign, amount, open, dueDate, more = {}, party = 'FContactUnit') {
    const head = {
      billNo: 'FBillNo',
      date: 'FDate',
      party: `${party}.FNumber`,
      org: 'FSettleOrgId.FName',
      currency: 'FCurrencyId.FName',
    };
    const rows = await counted(form, { ...head, amount, open, dueDate, ...more });
    return rows.map((row) => ({ ...row, form, amount: sign * cents(row.amount), open: sign * cents(row.open) }));
  }
  const type = { type: 'FSetAccountType' };
  const plans = await bills(invoices, 1, 'FPayAmountFor', 'FNotVerificateAmount', 'FEndDate', type, partyKey);
  const lines = await bills(invoices, 1, 'FAllAmountFor_D', 'FNoReceiveAmount', 'FEndDate_H', type, partyKey);
  const billed = [...plans, ...(await bills(others, 1, otherAmount, 'FNotWrittenOffAmountFor', 'FEndDate_H'))];
  const paid = [
    ...(await bills(cash, -1, cashAmount, 'FNotVerificateAmount', 'FDate')),
    ...(await bills(`${side}_REFUNDBILL`, 1, 'FRefundAmountFor', 'FNotVerificateAmount', 'FDate')),
  ];
  const [amount, open] = [(row) => row.amount, (row) => row.open];
  expectSame(
    sums(lines, (row) => row.billNo, amount, open),
    sums(plans, (row) => row.billNo, amount, open),
  );
  const due = (row) =>
    [row.billNo, row.party, row.dueDate.slice(0, 10), row.type === '2' || row.kind === 'estimate'].join();
  expectSame(sums([...billed, ...paid], due, open), sums(answers[answer](), due, 'openAmount'));

  const FSettleOrgLst = (await read('ORG_Organizations', ['FOrgID'])).map(({ FOrgID }) => FOrgID).join();
  const AMOUNTS = ['FINITAMOUNTFOR', 'FAMOUNTFOR', 'FREALAMOUNTFOR', 'FLEFTAMOUNTFOR'];
  const NAMES = ['FCONTACTUNITNUMBER', 'FSETTLEORGNAME', 'FCURRENCYFORNAME'];
  const party = (row) => [row.party, row.org, row.currency].join();
  for (const period of company.periods) {
    for (const withEstimates of [false, true]) {
      const model = {
        FSettleOrgLst,
        FBeginDate: `${period}-01`,
        FEndDate: `${period}-31`,
        FInSettle: true,
        FIncludePayEvaluate_New: withEstimates,
      };
      const rows = (await run(`${side}_SumReport`, [...NAMES, ...AMOUNTS], model)).filter((row) => row.FSETTLEORGNAME);
      const shown = (...keys) => sums(rows, (row) => NAMES.map((key) => row[key]).join(), ...keys);
      const all = [...billed, ...paid].filter(
        (row) => monthOf(row.date) <= period && (withEstimates || row.type !== '2'),
      );
      const within = (some, sign) => (row) =>
        monthOf(row.date) === period && some.includes(row) ? sign * row.amount : 0;
      const opening = (row) => (monthOf(row.date) < period ? row.amount : 0);
      expectSame(shown(...AMOUNTS), sums(all, party, opening, within(billed, 1), within(paid, -1), amount));
      if (period === company.periods.at(-1)) expectSame(shown('FLEFTAMOUNTFOR'), sums(all, party, open));
    }
  }
}

const KIT = { rowType: 'FRowType', rowId: 'FRowId', parentId: 'FParentRowId' };
const TRADE = {
  sales: {
    order: ['SAL_SaleOrder', 'FSaleOrderEntry', 'FRemainOutQty', 'FStockOutQty', 'FAmount'],
    shipments: [
      ['SAL_OUTSTOCK', 'FEntity', 'FCustomerId', 1, ''],
      ['SAL_RETURNSTOCK', 'FEntity', 'FRetcustId', -1, ''],
    ],
    keys: {
      gift: 'FIsFree',
      person: 'FSalesManId.FNumber',
      department: 'FSaleDeptId.FNumber',
      org: 'FSaleOrgId.FNumber',
    },
    answers: ['netSales', 'openSalesOrders'],
  },
  purchases: {
    order: ['PUR_PurchaseOrder', 'FPOOrderEntry', 'FRemainStockINQty', 'FStockInQty', 'FEntryAmount'],
    shipments: [
      ['STK_InStock', 'FInStockEntry', 'FSupplierId', 1, ''],
      ['PUR_MRB', 'FPURMRBENTRY', 'FSupplierId', -1, " and FMRType = 'B'"],
    ],
    keys: {
      gift: 'FGiveAway',
      person: 'FPurchaserId.FNumber',
      department: 'FPurchaseDeptId.FNumber',
      org: 'FPurchaseOrgId.FNumber',
    },
    answers: ['netPurchases', 'openPurchaseOrders'],
  },
};

/** A kit's parts if they carry money, and otherwise the kit. */
function onceEach(lines) {
  const byParts = new Set(
    lines.filter(({ rowType, amount }) => rowType === 'Son' && amount).map(({ parentId }) => parentId),
  );
  return lines.filter(({ rowType, rowId, parentId }) =>
    rowType === 'Parent' ? !byParts.has(rowId) : rowType !== 'Son' || byParts.has(parentId),
  );
}

async function expectTradeAgrees({ counted, answers }, side) {
  const { order, shipments, keys, answers: names } = TRADE[side];
  const [net, open] = names.map((name) => answers[name]());
  const text = {
    ...keys,
    billNo: 'FBillNo',
    material: 'FMaterialId.FNumber',
    currency: 'FSettleCurrId.FNumber',
    baseCurrency: 'FLocalCurrId.FNumber',
  };
  const amounts = {
    baseQty: 'FBaseUnitQty',
    amount: 'FAmount',
    amountWithTax: 'FAllAmount',
    baseAmount: 'FAmount_LC',
    baseAmountWithTax: 'FAllAmount_LC',
  };
  const lines = [];
  for (const [form, entry, party, sign, more] of shipments) {
    const fields = {
      ...text,
      ...amounts,
      ...KIT,
      lineId: `${entry}_FEntryID`,
      party: `${party}.FNumber`,
      rate: 'FExchangeRate',
      baseCost: 'FCostAmount_LC',
    };
    lines.push(...(await counted(form, fields, `FIsGenForIOS = 0${more}`)).map((line) => ({ ...line, sign })));
  }
  const signed = (key) => (row) => row.sign * cents(row[key]);
  const line = (row) => [...Object.keys(text), 'lineId', 'party'].map((key) => row[key]).join();
  expectSame(
    sums(onceEach(lines), line, ...Object.keys(amounts).map(signed)),
    sums(net, line, ...Object.keys(amounts)),
  );
  expectSame(
    sums(lines, (row) => row.billNo, signed('baseCost')),
    sums(net, (row) => row.billNo, 'baseCost'),
  );
  expect(
    onceEach(lines).filter(({ amount, rate, baseAmount }) => Math.abs(amount * rate - baseAmount) > 0.00501),
  ).toEqual([]);

  const [form, entry, rest, shipped, amount] = order;
  const fields = {
    ...KIT,
    lineId: `${entry}_FEntryID`,
    dueDate: 'FDeliveryDate',
    frozen: 'FMrpFreezeStatus',
    openQty: rest,
    amount,
  };
  const waiting = await counted(
    form,
    fields,
    "FCloseStatus = 'A' and FMrpCloseStatus = 'A' and FMrpTerminateStatus = 'A'",
  );
  const orderLine = (row) => [row.lineId, row.dueDate.slice(0, 10), row.frozen === true || row.frozen === 'B'].join();
  expectSame(sums(onceEach(waiting), orderLine, 'openQty'), sums(open, orderLine, 'openQty'));

  // An order's line shows what the lines that link to it have shipped.
  const [[shipmentForm, shipmentEntry]] = shipments;
  const linked = await counted(
    shipmentForm,
    { source: `${shipmentEntry}_Link_FSId`, table: `${shipmentEntry}_Link_FSTableName`, qty: 'FRealQty' },
    'FIsGenForIOS = 0',
  );
  const notices = await counted('SAL_DELIVERYNOTICE', { id: 'FEntity_FEntryID', source: 'FEntity_Link_FSId' });
  const ordered = ({ source, table }) =>
    table.includes('NOTICE') ? notices.find(({ id }) => id === source).source : source;
  expectSame(
    sums(await counted(form, { id: `${entry}_FEntryID`, shipped }), (row) => row.id, 'shipped'),
    sums(linked, ordered, 'qty'),
  );
}

export async function expectAllAgrees(books) {
  await expectStockAgrees(books);
  await expectLedgerAgrees(books);
  for (const side of ['AR', 'AP']) await expectDebtsAgree(books, side);
  for (const side of ['sales', 'purchases']) await expectTradeAgrees(books, side);
}
