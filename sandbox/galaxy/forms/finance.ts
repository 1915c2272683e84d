/** Receivables, payables, receipts and payments. */
import { padded, recordOf } from '../base-data.js';
import { exceeds, minus, sum } from '../decimals.js';
import {
  choice,
  decimal,
  derived,
  entry,
  idAt,
  link,
  materialOf,
  note,
  ofMaterial,
  org,
  reference,
  text,
} from '../fields.js';
import { unknown, type Entry, type Field, type Form } from '../fields.js';
import type { Cell } from '../values.js';
import { amount, billHeader, blank, cost, currencyOf, daysLater, prices, remaining, total, zero } from './common.js';

const bill = { billKey: 'FID', numberKey: 'FBillNo' };
const settleOrg = org('FSettleOrgId', '结算组织', 'from');

const SETTLED = { A: '未核销', B: '部分核销', C: '完全核销' };
const settled = (all: Cell, done: Cell): string => (!exceeds(done, 0) ? 'A' : exceeds(all, done) ? 'B' : 'C');
const writtenOff = (all: string, done: string): Field =>
  derived(choice('FWRITTENOFFSTATUS', '核销状态', SETTLED), ({ each }) =>
    settled(sum(...each(all)), sum(...each(done))),
  );

interface Debt extends Pick<Form, 'id' | 'name' | 'table' | 'source'> {
  typePrefix: string;
  numberPrefix: string;
  party: Field;
  dueDate: Field;
  paid: Field;
}

function debt({ typePrefix, party, dueDate, paid, ...form }: Debt): Form {
  const bought = party.base === 'supplier';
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
      currencyOf('FCurrencyID', '币别', party.key, bought ? 'supplier' : 'customer'),
      total('FALLAMOUNTFOR', '价税合计', 'FALLAMOUNTFOR_D'),
      dueDate,
      writtenOff('FALLAMOUNTFOR_D', paid.key),
      choice('FOPENSTATUS', '开票核销状态', SETTLED),
    ],
    entries: [
      entry('FEntityDetail', table, lines, {
        measure: 'FPriceQty',
        subEntries: [link('FEntityDetail', table, { numberKey: 'FSourceBillNo' })],
      }),
    ],
  };
}

const dueDate = daysLater('FENDDATE_H', '到期日', () => 30);

const receivable = debt({
  id: 'AR_receivable',
  name: '应收单',
  table: 'T_AR_RECEIVABLE',
  typePrefix: 'YSD',
  numberPrefix: 'AR',
  source: { form: 'SAL_OUTSTOCK', writeBack: 'FARJoinQty' },
  party: reference('FCustomerID', '客户', 'customer'),
  dueDate,
  paid: zero('FRECEIVEAMOUNT', '已结算金额'),
});

const payable = debt({
  id: 'AP_Payable',
  name: '应付单',
  table: 'T_AP_PAYABLE',
  typePrefix: 'YFD',
  numberPrefix: 'AP',
  source: { form: 'STK_InStock', writeBack: 'FRealQty' },
  party: reference('FSupplierID', '供应商', 'supplier'),
  dueDate: unknown(dueDate),
  paid: zero('FPAYMENTAMOUNT', '已结算金额'),
});

interface Cash extends Pick<Form, 'id' | 'name' | 'numberPrefix'> {
  party: 'customer' | 'supplier';
  /** 收 or 付, and what stands for it in keys. */
  verb: string;
  word: 'REC' | 'PAY';
  entryKey: string;
  more?: Entry[];
}

function cash({ party, verb, word, entryKey, more = [], ...form }: Cash): Form {
  const measure = `FREAL${word}AMOUNTFOR_D`;
  const done = 'FWRITTENOFFAMOUNTFOR_D';
  const lines = [
    reference('FSETTLETYPEID', '结算方式', 'settleType'),
    reference('FPURPOSEID', `${verb}款用途`, 'purpose', () => idAt('purpose', word === 'REC' ? 0 : 1)),
    decimal(
      measure,
      `实${verb}金额`,
      ({ random }) => `${random.between(100, 90_000)}.${random.pick(['0', '5', '38'])}`,
    ),
    decimal('FHANDLINGCHARGEFOR', '手续费', (scene) => (scene.odd(0.2) ? '15.0' : '0.0')),
    zero(done, '已核销金额'),
    remaining('FNOTVERIFICATEAMOUNT', '未核销金额', measure, done),
    derived(choice('FWRITTENOFFSTATUS_D', '明细核销状态', SETTLED), ({ get }) => settled(get(measure), get(done))),
    derived(
      text('FOPPOSITEBANKACCOUNT', '对方银行账号'),
      ({ get }) => `0000${padded(Number(get('FCONTACTUNIT')), 15)}`,
    ),
    derived(
      text('FOPPOSITECCOUNTNAME', '对方账户名称'),
      ({ get }) => recordOf(party, get('FCONTACTUNIT'))?.fname ?? ' ',
    ),
    text('FOPPOSITEBANKNAME', '对方开户行', () => '示例银行营业部'),
  ];
  return {
    ...bill,
    ...form,
    table: `T_${form.id}`,
    progress: { done, of: measure },
    header: [
      ...billHeader(`${form.numberPrefix}LX`),
      org('FPayOrgId', `${verb}款组织`, 'from'),
      settleOrg,
      choice('FCONTACTUNITTYPE', '往来单位类型', { BD_Customer: '客户', BD_Supplier: '供应商' }, () =>
        party === 'customer' ? 'BD_Customer' : 'BD_Supplier',
      ),
      { ...reference('FCONTACTUNIT', '往来单位', party), element: 16 },
      currencyOf('FCURRENCYID', '币别', 'FCONTACTUNIT', party),
      currencyOf('FSettleCur', '结算币别', 'FCONTACTUNIT', party),
      total(`F${word}AMOUNTFOR`, `${verb}款金额`, measure),
      note('FREMARK'),
      writtenOff(measure, done),
    ],
    entries: [entry(entryKey, `T_${form.id}ENTRY`, lines, { measure, rows: [1, 2] }), ...more],
  };
}

const receipt = cash({
  id: 'AR_RECEIVEBILL',
  name: '收款单',
  numberPrefix: 'SKD',
  party: 'customer',
  verb: '收',
  word: 'REC',
  entryKey: 'FRECEIVEBILLENTRY',
  more: [
    entry('FRECEIVEBILLSRCENTRY', 'T_AR_RECEIVEBILLSRCENTRY', [blank('FSRCBILLNO', '源单编号')], {
      label: '源单明细',
      rows: [0, 1],
    }),
  ],
});

const payment = cash({
  id: 'AP_PAYBILL',
  name: '付款单',
  numberPrefix: 'FKD',
  party: 'supplier',
  verb: '付',
  word: 'PAY',
  entryKey: 'FPAYBILLENTRY',
});

export const FINANCE: Form[] = [receivable, payable, receipt, payment];
