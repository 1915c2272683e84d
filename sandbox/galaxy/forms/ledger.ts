/** Vouchers, and the balances of accounts. */
import { recordOf, recordsOf } from '../base-data.js';
import { divided, sum } from '../decimals.js';
import { derived, entry, flex, idAt, integer, reference, stamp, status, text, unknown } from '../fields.js';
import type { Field, Form, View } from '../fields.js';
import { cycle, Random } from '../random.js';
import type { Cell } from '../values.js';
import { amount, auditedLifeCycle, exchangeRate, unchecked, withKeys, withUnknown, zero } from './common.js';

const dimensions = (key: string): Field =>
  flex(key, '核算维度', 'dimensions', {
    FFLEX4: { label: '供应商', base: 'supplier' },
    FFLEX5: { label: '部门', base: 'department' },
    FFLEX6: { label: '客户', base: 'customer' },
    FFLEX7: { label: '员工', base: 'employee' },
    FFLEX8: { label: '物料', base: 'material' },
    FFLEX9: { label: '费用项目', base: 'expense' },
  });

const DIMENSION_OF: Record<string, string> = { 1122: 'fflex6', 2202: 'fflex4', 1405: 'fflex8', '6602.01': 'fflex9' };

/** The ids of the sets of dimensions that an account is kept by. Most accounts have none. */
function dimensionsOf(account: Cell): Cell[] {
  const key = DIMENSION_OF[recordOf('account', account)?.fnumber ?? ''];
  return recordsOf('dimensions').flatMap((set) => (key && set[key] ? [set.id] : []));
}

export const accountId = (number: string): Cell => recordsOf('account').find((a) => a.fnumber === number)?.id ?? 0;

/** What a voucher is about: its explanation, the account debited and the account credited. */
const POSTINGS = [
  ['确认销售收入', '1122', '6001'],
  ['收到货款', '1002.01', '1122'],
  ['采购入库', '1405', '2202'],
  ['支付货款', '2202', '1002.01'],
  ['结转销售成本', '6401', '1405'],
  ['报销费用', '6602.01', '1001'],
  ['提取现金', '1001', '1002.01'],
] as const;

const posting = ({ get }: View): (typeof POSTINGS)[number] => cycle(POSTINGS, Number(get('FVOUCHERGROUPNO')) || 0);
const dateOf = ({ get }: View): Date => new Date(Number(get('FDate')) || 0);
/** The last line credits what all lines debit, so a voucher balances whatever lines it gains or loses. */
const credits = ({ seq, of }: View): boolean => seq === of;

const voucher: Form = {
  id: 'GL_VOUCHER',
  name: '凭证',
  table: 'T_GL_VOUCHER',
  billKey: 'FVOUCHERID',
  numberKey: 'FBillNo',
  numberPrefix: 'PZ',
  header: [
    text('FBillNo', '单据编号', undefined, 12),
    stamp('FDate', '日期'),
    ...withUnknown('FAuditDate FCheckerId', withKeys({ FAuditorId: 'FCheckerId' }, auditedLifeCycle)),
    reference('FAccountBookID', '账簿', 'book'),
    derived(integer('FYear', '会计年度'), (view) => dateOf(view).getUTCFullYear()),
    derived(integer('FPeriod', '期间'), (view) => dateOf(view).getUTCMonth() + 1),
    reference('FVOUCHERGROUPID', '凭证字', 'voucherGroup'),
    derived(integer('FVOUCHERGROUPNO', '凭证号'), ({ id }) => id % 100_000),
    status('FInvalid', '作废状态', { 0: '正常', 1: '已作废' }),
    { ...reference('FPOSTERID', '过账', 'user'), sample: undefined },
    stamp('FPOSTDATE', '过账日期'),
    unchecked('FIsAdjustVoucher', '是否调整期凭证'),
  ],
  entries: [
    entry(
      'FEntity',
      'T_GL_VOUCHERENTRY',
      [
        derived(text('FEXPLANATION', '摘要'), (view) => posting(view)[0]),
        derived(reference('FACCOUNTID', '科目编码', 'account'), (view) =>
          accountId(posting(view)[credits(view) ? 2 : 1]),
        ),
        derived(dimensions('FDETAILID'), ({ get, id }) => cycle(dimensionsOf(get('FACCOUNTID')), id) ?? 0),
        // Debit and credit are in the book's currency, whatever the line's is.
        reference('FCURRENCYID', '币别', 'currency', (scene) => idAt('currency', scene.odd(0.1) ? 3 : 0)),
        amount('FDEBIT', '借方金额', (view) =>
          credits(view) ? '0.0' : sum(new Random(view.id).between(100, 5e6) / 100),
        ),
        amount('FCREDIT', '贷方金额', (view) => (credits(view) ? sum(...view.each('FDEBIT')) : '0.0')),
        ...[
          exchangeRate('FCURRENCYID'),
          amount('FAMOUNTFOR', '原币金额', ({ get }) =>
            divided(sum(get('FDEBIT'), get('FCREDIT')), get('FExchangeRate'), 2),
          ),
        ].map(unknown),
        derived(integer('FDC', '借贷方向'), (view) => (credits(view) ? -1 : 1)),
      ],
      { seqKey: 'FEntrySeq', measure: 'FDEBIT', rows: [2, 5] },
    ),
  ],
};

const BALANCE_AMOUNTS = {
  FBeginBalance: '期初余额',
  FDebit: '本期借方',
  FCredit: '本期贷方',
  FYtdDebit: '本年累计借方',
  FYtdCredit: '本年累计贷方',
  FEndBalance: '期末余额',
};

/** It has no id, no number and no date. The company's posting fills it. */
export const BALANCES: Form = {
  id: 'GL_BALANCE',
  name: '科目余额',
  table: 'T_GL_BALANCE',
  billKey: '',
  numberKey: '',
  numberPrefix: '',
  optional: Object.keys(BALANCE_AMOUNTS).flatMap((key) => [key, `${key}For`]),
  header: [
    reference('FACCOUNTBOOKID', '账簿', 'book', () => idAt('book', 0)),
    integer('FYear', '会计年度', ({ day }) => new Date(day).getUTCFullYear()),
    integer('FPeriod', '期间', ({ day }) => new Date(day).getUTCMonth() + 1),
    integer('FAdjustPeriod', '调整期间', () => 0),
    reference('FAccountID', '科目', 'account', () => idAt('account', 0)),
    reference('FCurrencyID', '币别', 'currency', () => idAt('currency', 0)),
    { ...dimensions('FDetailID'), sample: () => 0 },
    ...Object.entries(BALANCE_AMOUNTS).flatMap(([key, label]) => [
      zero(key, `${label}(本位币)`),
      { ...zero(`${key}For`, `${label}(原币)`), unknown: true },
    ]),
  ],
  entries: [],
};

export const LEDGER: Form[] = [voucher, BALANCES];
