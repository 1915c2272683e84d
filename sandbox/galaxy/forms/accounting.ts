/** The base data of the books: currencies, exchange rates, accounts and the books themselves. */
import { padded, recordOf, recordsOf, type BaseKind, type BaseRecord } from '../base-data.js';
import { checkbox, choice, derived, idAt, integer, org, reference, stamp, text, unknown } from '../fields.js';
import type { Field, Form, View } from '../fields.js';
import { DAY } from '../values.js';
import { auditedLifeCycle, CHANGE_KEYS, exchangeRate, forbidding, withUnknown } from './common.js';

const life = withUnknown(`${CHANGE_KEYS} FAuditDate FAuditorId`, [...auditedLifeCycle, ...forbidding]);
const named = [text('FNumber', '编码'), text('FName', '名称')];
const record = { numberKey: 'FNumber', numberPrefix: '', entries: [] };
const more = (base: BaseKind, prefix: string, name: string): Form['lists'] => ({
  base,
  more: (serial) => ({ FNumber: prefix + padded(serial + 1, 3), FName: `${name}${serial + 1}` }),
});

const currencies: Form = {
  ...record,
  id: 'BD_Currency',
  name: '币别',
  table: 'T_BD_CURRENCY',
  billKey: 'FCurrencyID',
  lists: more('currency', 'CUR', '其他币别'),
  header: [
    ...named,
    derived(text('FCode', '货币代码'), ({ id }) => recordOf('currency', id)?.fcode ?? 'XXX'),
    integer('FAmountDigits', '金额精度', () => 2),
    integer('FPriceDigits', '单价精度', () => 6),
    ...life,
  ],
};

const rates: Form = {
  ...record,
  id: 'BD_Rate',
  name: '汇率',
  table: 'T_BD_RATE',
  billKey: 'FRateID',
  numberKey: '',
  header: [
    reference('FRateTypeId', '汇率类型', 'rateType', () => idAt('rateType', 0)),
    reference('FCyForID', '原币', 'currency', ({ random }) => idAt('currency', random.between(1, 3))),
    reference('FCyToID', '目标币', 'currency', () => idAt('currency', 0)),
    exchangeRate('FCyForID'),
    { ...stamp('FBegDate', '生效日期'), sample: ({ day }) => day },
    { ...stamp('FEndDate', '失效日期'), sample: ({ day }) => day + 29 * DAY },
    ...life,
  ],
};

const numberOf = ({ get }: View): string => get('FNumber') as string;
const parentOf = (view: View): BaseRecord | undefined =>
  recordsOf('account').find(({ fnumber }) => numberOf(view).startsWith(`${fnumber}.`));

const accounts: Form = {
  ...record,
  id: 'BD_Account',
  name: '科目',
  table: 'T_BD_ACCOUNT',
  billKey: 'FAcctID',
  lists: more('account', '1', '其他科目'),
  header: [
    integer('FMasterId', '主数据内码'),
    ...named,
    derived(text('FFullName', '全名'), (view) =>
      [parentOf(view)?.fname ?? [], view.get('FName') as string].flat().join('_'),
    ),
    derived(integer('FLevel', '级次'), (view) => numberOf(view).split('.').length),
    derived(
      checkbox('FIsDetail', '明细科目', () => true),
      ({ id }) => recordOf('account', id)?.fisdetail ?? true,
    ),
    derived(choice('FDC', '余额方向', { 1: '借方', '-1': '贷方' }), (view) =>
      /^(2|4|60)/.test(numberOf(view)) ? '-1' : '1',
    ),
    derived(
      reference('FGroupID', '科目类别', 'accountGroup'),
      (view) => recordsOf('accountGroup').find(({ fnumber }) => numberOf(view).startsWith(fnumber))?.id ?? 0,
    ),
    derived(reference('FParentID', '上级科目', 'account'), (view) => parentOf(view)?.id ?? 0),
    org('FUseOrgId', '使用组织', 'to'),
    ...life,
  ],
};

const ofBook = (key: string, label: string, base: 'currency' | 'org'): Field =>
  derived(reference(key, label, base), ({ id }) => recordOf('book', id)?.[base] ?? idAt(base, 0));
const period = (prefix: string, label: string): Field[] => [
  integer(`${prefix}Year`, `${label}年度`, ({ day }) => new Date(day).getUTCFullYear()),
  integer(`${prefix}Period`, `${label}期间`, ({ day }) => new Date(day).getUTCMonth() + 1),
];

const books: Form = {
  ...record,
  id: 'BD_AccountBook',
  name: '账簿',
  table: 'T_BD_ACCOUNTBOOK',
  billKey: 'FBookID',
  lists: more('book', '', '其他账簿'),
  header: [
    ...named,
    ofBook('FCurrencyID', '记账本位币', 'currency'),
    ofBook('FAccountOrgID', '核算组织', 'org'),
    ofBook('FUseOrgId', '使用组织', 'org'),
    unknown(reference('FAcctPolicyID', '会计政策', 'policy')),
    ...period('FStart', '启用'),
    ...period('FCurrent', '当前'),
    ...life,
  ],
};

export const ACCOUNTING: Form[] = [currencies, rates, accounts, books];
