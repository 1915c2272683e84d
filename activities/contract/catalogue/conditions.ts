// The words for conditions, and for the inputs of Kingdee's reports.
import type { Text } from './text.js';

export const connectives = {
  comma: { en: '; ', zh: '，' },
  and: { en: ' and ', zh: '且' },
  or: { en: ' or ', zh: '或' },
  bracketed: ({ en, zh }: Text): Text => ({ en: `(${en})`, zh: `（${zh}）` }),
  /** Of a report's input that is switched off. */
  off: ({ en, zh }: Text): Text => ({ en: `${en}: no`, zh: `不${zh}` }),
  not: ({ en, zh }: Text): Text => ({ en: `not (${en})`, zh: `不满足（${zh}）` }),
};

type Test = (label: Text, values?: Text[]) => Text;

const says =
  (verb: Text, between: Text = connectives.or): Test =>
  (label, values = []) => ({
    en: `${label.en} ${verb.en} ${values.map(({ en }) => `“${en}”`).join(between.en)}`.trimEnd(),
    zh: `${label.zh}${verb.zh}${values.map(({ zh }) => `“${zh}”`).join(between.zh)}`,
  });

/** By whether the pattern is open at its start, and at its end. */
const matching =
  (verbs: Record<'%_' | '_%' | '%%' | '__', Text>): Test =>
  (label, [pattern] = []) => {
    const [, start, middle = '', end] = /^(%?)([^%_[\\]*)(%?)$/.exec(pattern!.en) ?? [];
    const ends = `${start || '_'}${end || '_'}` as keyof typeof verbs;
    return says(verbs[ends])(label, [ends === '__' ? pattern! : { en: middle, zh: middle }]);
  };

/** By SQL's operator. */
export const tests = {
  '=': says({ en: 'is', zh: '为' }),
  '<>': says({ en: 'is not', zh: '不是' }, { en: ' or ', zh: '、' }),
  '>': says({ en: 'is above', zh: '大于' }),
  '<': says({ en: 'is below', zh: '小于' }),
  '>=': says({ en: 'is at least', zh: '不小于' }),
  '<=': says({ en: 'is at most', zh: '不大于' }),
  between: says({ en: 'is from', zh: '介于' }, { en: ' to ', zh: '至' }),
  'is null': says({ en: 'is blank', zh: '为空' }),
  'is not null': says({ en: 'is not blank', zh: '不为空' }),
  like: matching({
    '_%': { en: 'begins with', zh: '开头是' },
    '%_': { en: 'ends in', zh: '结尾是' },
    '%%': { en: 'contains', zh: '包含' },
    __: { en: 'has the form', zh: '形如' },
  }),
  'not like': matching({
    '_%': { en: 'does not begin with', zh: '开头不是' },
    '%_': { en: 'does not end in', zh: '结尾不是' },
    '%%': { en: 'does not contain', zh: '不包含' },
    __: { en: 'does not have the form', zh: '不形如' },
  }),
};

/** The built-ins' own conditions that mean more than they say. */
export const knownConditions: [RegExp, Text][] = [
  [
    /^COALESCE\(FRowType, ''\) <> 'Parent' OR .* NOT EXISTS/s,
    { en: "a kit's amount counts once", zh: '套件的金额只计一次' },
  ],
  [/^COALESCE\(FAccountID_FIsDetail, /, { en: 'leaf accounts only', zh: '只计明细科目' }],
  [/^COALESCE\(FAdjustPeriod, 0\) = 0$/, { en: 'no adjustment periods', zh: '不含调整期' }],
  [/^COALESCE\(FDetailID, 0\) = 0$/, { en: 'all dimensions together', zh: '不分核算维度' }],
  [/^FCurrencyID <> 0$/, { en: 'no rows that total the currencies', zh: '不含各币别的合计行' }],
  [/^FPosterID <= 0$/, { en: 'not posted', zh: '未过账' }],
];

export const reportInputs: Record<string, Text> = {
  orgs: { en: 'Book or organisation', zh: '账簿或组织' },
  FACCTBOOKID: { en: 'Book', zh: '账簿' },
  FCURRENCY: { en: 'Currency', zh: '币别' },
  FBALANCELEVEL: { en: 'Account level', zh: '科目级别' },
  FSHOWDETAIL: { en: 'By dimension', zh: '显示核算维度明细' },
  FSHOWDETAILONLY: { en: 'Leaf accounts only', zh: '只显示明细科目' },
  FDETAILSHOWACCT: { en: "Account on a dimension's row", zh: '在核算维度行显示科目' },
  FNOTPOSTVOUCHER: { en: 'With unposted vouchers', zh: '包括未过账凭证' },
  FBALANCEZERO: { en: 'With zero balances', zh: '包括余额为零的科目' },
  FPERIODNOBALANCE: { en: 'With accounts idle this period', zh: '包括本期无发生额的科目' },
  FYEARNOBALANCE: { en: 'With accounts idle this year', zh: '包括本年无发生额的科目' },
  FFORBIDBALANCE: { en: 'With forbidden accounts', zh: '包括禁用科目' },
  FNOBUSINESS: { en: 'With accounts never used', zh: '包括没有业务发生的科目' },
  FACCTGSYSTEMID: { en: 'Accounting system', zh: '核算体系' },
  FACCTGORGID: { en: 'Accounting organisation', zh: '核算组织' },
  FACCTPOLICYID: { en: 'Accounting policy', zh: '会计政策' },
  FCOMBOTotalType: { en: 'Way of totalling', zh: '汇总方式' },
  FCONTACTUNITTYPE: { en: 'Type of party', zh: '往来单位类型' },
  FSettleOrgLst: { en: 'Settling organisation', zh: '结算组织' },
  FUSEDATE: { en: 'By date', zh: '按日期查询' },
  FOutSettle: { en: 'With outside parties', zh: '包括对外结算' },
  FInSettle: { en: 'With your own organisations', zh: '包括内部结算' },
  FNOAUDIT: { en: 'With unaudited bills', zh: '包括未审核单据' },
  FShowLocal: { en: 'With the base currency', zh: '显示本位币' },
  FIncludePayEvaluate: { en: 'With unbilled goods', zh: '包括未立账的出入库单' },
  FIncludePayEvaluate_New: { en: 'With estimates', zh: '包括暂估单据' },
};
