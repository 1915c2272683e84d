/** Receipts, payments and their refunds. A line settles a debt, and its cash differs from that by the fee. */
import { padded, recordOf } from '../base-data.js';
import { decimal, derived, entry, idAt, note, org, reference, text, type Entry, type Form } from '../fields.js';
import {
  baseCurrency,
  billHeader,
  blank,
  currencyOf,
  inBase,
  remaining,
  same,
  total,
  withKeys,
  zero,
} from './common.js';
import { computed, withUnknown } from './common.js';
import {
  contactUnit,
  isOpening,
  rowWrittenOff,
  settleOrg,
  someMoney,
  staff,
  writtenOff,
  type PartyKind,
} from './debts.js';

interface Cash extends Pick<Form, 'id' | 'name' | 'numberPrefix'> {
  party: PartyKind;
  /** 收, 付 or 退, and what stands for it in keys. */
  verb: string;
  word: 'REC' | 'PAY' | 'REFUND';
  entryKey: string;
  baseCurrencyKey: string;
  more?: Entry[];
}

function cash({ party, verb, word, entryKey, baseCurrencyKey, more = [], ...form }: Cash): Form {
  const isRefund = word === 'REFUND';
  const measure = `FREAL${word}AMOUNTFOR_D`;
  const debt = isRefund ? 'FREFUNDAMOUNT' : `F${word}TOTALAMOUNT`;
  const done = 'FWRITTENOFFAMOUNTFOR_D';
  const lines = [
    reference('FSETTLETYPEID', '结算方式', 'settleType'),
    reference('FPURPOSEID', `${verb}款用途`, 'purpose', () => idAt('purpose', party === 'customer' ? 0 : 1)),
    decimal(measure, `实${verb}金额`, someMoney),
    decimal('FHANDLINGCHARGEFOR', '手续费', (scene) => (scene.odd(0.2) ? '15.0' : '0.0')),
    zero(done, '已核销金额'),
    remaining('FNOTVERIFICATEAMOUNT', '未核销金额', `${debt}FOR`, done),
    rowWrittenOff('FWRITTENOFFSTATUS_D', `${debt}FOR`, done),
    derived(
      text('FOPPOSITEBANKACCOUNT', '对方银行账号'),
      ({ get }) => `0000${padded(Number(get('FCONTACTUNIT')), 15)}`,
    ),
    derived(
      text('FOPPOSITECCOUNTNAME', '对方账户名称'),
      ({ get }) => recordOf(party, get('FCONTACTUNIT'))?.fname ?? ' ',
    ),
    text('FOPPOSITEBANKNAME', '对方开户行', () => '示例银行营业部'),
    same(`${debt}FOR`, `应${verb}金额`, measure),
    inBase(debt, `应${verb}金额`, `${debt}FOR`),
    inBase(`FREAL${word}AMOUNT_D`, `实${verb}金额`, measure),
  ];
  const header = [
    ...withKeys(isRefund ? { FCreatorId: 'FCreaterId' } : {}, billHeader(`${form.numberPrefix}LX`)),
    org('FPayOrgId', `${verb}款组织`, 'from'),
    settleOrg,
    ...contactUnit(party),
    currencyOf('FSettleCur', '结算币别', 'FCONTACTUNIT', party),
    ...(isRefund ? [] : [total(`F${word}AMOUNTFOR`, `${verb}款金额`, `${debt}FOR`)]),
    note('FREMARK'),
    writtenOff(`${debt}FOR`, done),
    baseCurrency(baseCurrencyKey),
    computed('FSettleRate', '结算汇率', () => '1.0'),
    ...staff(party),
    isOpening,
  ];
  return {
    ...form,
    billKey: 'FID',
    numberKey: 'FBillNo',
    table: `T_${form.id}`,
    progress: { done, of: `${debt}FOR` },
    header: withUnknown(isRefund ? '' : 'FIsInit', header),
    entries: [entry(entryKey, `T_${form.id}ENTRY`, lines, { measure, rows: [1, 2] }), ...more],
  };
}

const refund = {
  verb: '退',
  word: 'REFUND',
  entryKey: 'FREFUNDBILLENTRY',
  baseCurrencyKey: 'FMainBookCurrId',
} as const;

export const CASH: Form[] = [
  cash({
    id: 'AR_RECEIVEBILL',
    name: '收款单',
    numberPrefix: 'SKD',
    party: 'customer',
    verb: '收',
    word: 'REC',
    entryKey: 'FRECEIVEBILLENTRY',
    baseCurrencyKey: 'FMainBookCurId',
    more: [
      entry('FRECEIVEBILLSRCENTRY', 'T_AR_RECEIVEBILLSRCENTRY', [blank('FSRCBILLNO', '源单编号')], {
        label: '源单明细',
        rows: [0, 1],
      }),
    ],
  }),
  cash({
    id: 'AP_PAYBILL',
    name: '付款单',
    numberPrefix: 'FKD',
    party: 'supplier',
    verb: '付',
    word: 'PAY',
    entryKey: 'FPAYBILLENTRY',
    baseCurrencyKey: 'FMainBookId',
  }),
  cash({ ...refund, id: 'AR_REFUNDBILL', name: '收款退款单', numberPrefix: 'SKTKD', party: 'customer' }),
  cash({ ...refund, id: 'AP_REFUNDBILL', name: '付款退款单', numberPrefix: 'FKTKD', party: 'supplier' }),
];
