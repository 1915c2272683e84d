/** Receivables and payables, and what finance bills have in common. */
import { divided, exceeds, minus, sum } from '../decimals.js';
import {
  byRowId,
  choice,
  decimal,
  derived,
  entry,
  link,
  materialOf,
  note,
  ofMaterial,
  org,
  reference,
} from '../fields.js';
import { unknown, type Field, type Form, type Scene } from '../fields.js';
import type { Cell } from '../values.js';
import {
  amount,
  baseCurrency,
  billHeader,
  blank,
  cost,
  currencyOf,
  daysLater,
  exchangeRate,
  inBase,
} from './common.js';
import { computed, costAmount, kitFields, prices, remaining, total, unchecked, zero } from './common.js';

export type PartyKind = 'customer' | 'supplier';

const bill = { billKey: 'FID', numberKey: 'FBillNo' };
export const settleOrg: Field = org('FSettleOrgId', '结算组织', 'from');
export const isOpening: Field = unchecked('FIsInit', '是否期初单据');
export const someMoney = ({ random }: Scene): string =>
  `${random.between(100, 90_000)}.${random.pick(['0', '5', '38'])}`;

const SETTLED = { A: '未核销', B: '部分核销', C: '完全核销' };
/** A red-letter bill's amounts are negative. */
const size = (cell: Cell): Cell => (exceeds(0, cell) ? minus(0, cell) : cell);
const settled = (all: Cell, done: Cell): string =>
  !exceeds(size(done), 0) ? 'A' : exceeds(size(all), size(done)) ? 'B' : 'C';
export const writtenOff = (all: string, done: string): Field =>
  derived(choice('FWRITTENOFFSTATUS', '核销状态', SETTLED), ({ each }) =>
    settled(sum(...each(all)), sum(...each(done))),
  );
export const rowWrittenOff = (key: string, all: string, done: string): Field =>
  derived(choice(key, '明细核销状态', SETTLED), ({ get }) => settled(get(all), get(done)));

export const staff = (party: PartyKind): Field[] =>
  party === 'customer'
    ? [byRowId('FSaleerId', '销售员', 'employee'), byRowId('FSaleDeptId', '销售部门', 'department')]
    : [byRowId('FPurchaserId', '采购员', 'employee'), byRowId('FPurchaseDeptId', '采购部门', 'department')];

export const contactUnit = (party: PartyKind): Field[] => [
  choice('FCONTACTUNITTYPE', '往来单位类型', { BD_Customer: '客户', BD_Supplier: '供应商' }, () =>
    party === 'customer' ? 'BD_Customer' : 'BD_Supplier',
  ),
  { ...reference('FCONTACTUNIT', '往来单位', party), element: 16 },
  currencyOf('FCURRENCYID', '币别', 'FCONTACTUNIT', party),
  exchangeRate('FCURRENCYID'),
];

interface Debt extends Pick<Form, 'id' | 'name' | 'table' | 'source'> {
  typePrefix: string;
  numberPrefix: string;
  party: Field;
  paid: Field;
  more: Field[];
}

function debt({ typePrefix, party, paid, more, ...form }: Debt): Form {
  const bought = party.base === 'supplier';
  const kind = bought ? 'supplier' : 'customer';
  const lines = [
    materialOf('FMaterialID', '物料编码', 'from'),
    ofMaterial('FPriceUnitId', '计价单位'),
    decimal('FPriceQty', '计价数量'),
    ...prices({
      quantity: 'FPriceQty',
      currency: 'FCurrencyID',
      price: bought ? cost : undefined,
      amount: 'FNoTaxAmountFor_D',
      withTax: 'FALLAMOUNTFOR_D',
    }),
    amount('FTaxAmountFor_D', '税额', ({ get }) => minus(get('FALLAMOUNTFOR_D'), get('FNoTaxAmountFor_D'))),
    blank('FSourceBillNo', '源单编号'),
    paid,
    remaining('FNORECEIVEAMOUNT', '未结算金额', 'FALLAMOUNTFOR_D', paid.key),
    inBase('FNoTaxAmount_D', '不含税金额', 'FNoTaxAmountFor_D'),
    inBase('FAllAmount_D', '价税合计', 'FALLAMOUNTFOR_D'),
    unchecked('FIsFree', '是否赠品'),
    ...kitFields.map(unknown),
    ...(bought ? [] : [costAmount('FCostAmtSum', '成本金额', 'FPriceQty')]),
  ];
  const plan = [
    daysLater('FEndDate', '到期日', ({ seq }) => 30 * seq),
    amount('FPayAmountFor', bought ? '应付金额' : '应收金额', ({ get, of }) => divided(get('FALLAMOUNTFOR'), of, 2)),
    inBase('FPayAmount', bought ? '应付金额' : '应收金额', 'FPayAmountFor'),
    amount('FWrittenOffAmountFor_P', '已核销金额', ({ each, of }) => divided(sum(...each(paid.key)), of, 2)),
    computed('FNotVerificateAmount', '未核销金额', ({ get }) =>
      minus(get('FPayAmountFor'), get('FWrittenOffAmountFor_P')),
    ),
    rowWrittenOff('FWrittenOffStatus_P', 'FPayAmountFor', 'FWrittenOffAmountFor_P'),
  ];
  const table = `${form.table}ENTRY`;
  return {
    ...bill,
    ...form,
    progress: { done: paid.key, of: 'FALLAMOUNTFOR_D' },
    header: [
      ...billHeader(typePrefix),
      settleOrg,
      party,
      choice('FSetAccountType', '立账类型', { 1: '业务', 2: '暂估', 3: '财务' }),
      currencyOf('FCurrencyID', '币别', party.key, kind),
      total('FALLAMOUNTFOR', '价税合计', 'FALLAMOUNTFOR_D'),
      writtenOff('FALLAMOUNTFOR_D', paid.key),
      choice('FOPENSTATUS', '开票核销状态', SETTLED),
      baseCurrency('FMainBookStdCurrId'),
      exchangeRate('FCurrencyID'),
      total('FAllAmount', '价税合计(本位币)', 'FAllAmount_D'),
      total('FNoTaxAmount', '不含税金额(本位币)', 'FNoTaxAmount_D'),
      ...staff(kind),
      unknown(isOpening),
      ...more,
    ],
    entries: [
      entry('FEntityDetail', table, lines, {
        measure: 'FPriceQty',
        subEntries: [link('FEntityDetail', table, { numberKey: 'FSourceBillNo' })],
      }),
      entry('FEntityPlan', `${form.table}PLAN`, plan, { label: bought ? '付款计划' : '收款计划', rows: [1, 1] }),
    ],
  };
}

const dueDate = daysLater('FENDDATE_H', '到期日', () => 30);
const redBlue = choice('FRedBlue', '红蓝字', { 0: '蓝字', 1: '红字' }, () => '0');

const receivable = debt({
  id: 'AR_receivable',
  name: '应收单',
  table: 'T_AR_RECEIVABLE',
  typePrefix: 'YSD',
  numberPrefix: 'AR',
  source: { form: 'SAL_OUTSTOCK', writeBack: 'FARJoinQty' },
  party: reference('FCustomerID', '客户', 'customer'),
  paid: zero('FRECEIVEAMOUNT', '已结算金额'),
  more: [dueDate, redBlue],
});

const payable = debt({
  id: 'AP_Payable',
  name: '应付单',
  table: 'T_AP_PAYABLE',
  typePrefix: 'YFD',
  numberPrefix: 'AP',
  source: { form: 'STK_InStock', writeBack: 'FRealQty' },
  party: reference('FSupplierID', '供应商', 'supplier'),
  paid: zero('FPAYMENTAMOUNT', '已结算金额'),
  more: [dueDate, redBlue].map(unknown),
});

function other(
  id: string,
  name: string,
  typePrefix: string,
  party: PartyKind,
  measure: string,
  inBaseKey: string,
): Form {
  const done = 'FWrittenOffAmountFor_D';
  const table = `T_${id.toUpperCase()}`;
  const lines = [
    decimal(measure, '总金额', someMoney),
    inBase(inBaseKey, '总金额', measure),
    unknown(zero(done, '已核销金额')),
    remaining('FNotWrittenOffAmountFor', '未核销金额', measure, done),
  ];
  return {
    ...bill,
    id,
    name,
    table,
    numberPrefix: typePrefix,
    progress: { done, of: measure },
    header: [
      ...billHeader(typePrefix),
      settleOrg,
      ...contactUnit(party),
      baseCurrency('FMainBookStdCurrId'),
      dueDate,
      writtenOff(measure, done),
      isOpening,
      unknown(note('FRemark')),
    ],
    entries: [entry('FEntity', `${table}ENTRY`, lines, { measure, rows: [1, 2] })],
  };
}

export const DEBTS: Form[] = [
  receivable,
  payable,
  other('AR_OtherRecAble', '其他应收单', 'QTYSD', 'customer', 'FAmountFor_D', 'FAmount_D'),
  other('AP_OtherPayable', '其他应付单', 'QTYFD', 'supplier', 'FTotalAmountFor', 'FTotalAmount'),
];
