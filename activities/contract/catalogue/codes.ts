// Kingdee's codes, with the Chinese that its own screens use.
import type { Text } from './text.js';

type Meanings = Record<string, [en: string, zh: string]>;

const texts = (meanings: Meanings): Record<string, Text> =>
  Object.fromEntries(Object.entries(meanings).map(([code, [en, zh]]) => [code, { en, zh }]));

const YES_OR_NO: Meanings = { 0: ['no', '否'], 1: ['yes', '是'] };
export const FLAG: Record<string, Text> = texts(YES_OR_NO);

const accountTypes = (side: string): Meanings => ({
  1: ['business', `业务${side}`],
  2: ['estimate', `暂估${side}`],
  3: ['financial', `财务${side}`],
});

/** The first that fits counts. A pattern is tried on `FORM/FIELD`. */
const CODES: [RegExp, Meanings][] = [
  [
    /\/FDocumentStatus$/i,
    {
      Z: ['draft', '暂存'],
      A: ['created', '创建'],
      B: ['in review', '审核中'],
      C: ['audited', '已审核'],
      D: ['to audit again', '重新审核'],
    },
  ],
  [/\/FCancelStatus$/i, { A: ['not voided', '未作废'], B: ['voided', '已作废'] }],
  [/\/FInvalid$/i, { 0: ['not voided', '未作废'], 1: ['voided', '已作废'] }],
  [/\/FForbidStatus$/i, { A: ['not forbidden', '未禁用'], B: ['forbidden', '已禁用'] }],
  [/\/F((Mrp)?CloseStatus(_MX)?|BusinessClose)$/i, { A: ['open', '未关闭'], B: ['closed', '已关闭'] }],
  [/\/F(MrpTerminateStatus|TerminationStatus|BusinessEnd)$/i, { A: ['normal', '正常'], B: ['terminated', '已终止'] }],
  [/\/FMrpFreezeStatus$/i, { A: ['normal', '正常'], B: ['frozen', '已冻结'] }],
  [
    /\/F(WrittenOffStatus(_[DP])?|OpenStatus)$/i,
    { A: ['not written off', '未核销'], B: ['partly written off', '部分核销'], C: ['written off', '完全核销'] },
  ],
  [/^AP_.*\/FSetAccountType$/i, accountTypes('应付')],
  [/\/FSetAccountType$/i, accountTypes('应收')],
  [/\/F(Transfer|Stock)Direct$/i, { GENERAL: ['general', '普通'], RETURN: ['return', '退货'] }],
  [
    /\/F(TransferBizType|TransType)$/i,
    {
      InnerOrgTransfer: ['within an organisation', '组织内调拨'],
      OverOrgTransfer: ['between organisations', '跨组织调拨'],
    },
  ],
  [/\/F(Biz|Business)Type$/i, { NORMAL: ['standard', '标准'] }],
  [/\/FVestOnWay$/i, { A: ['sender', '调出方'], B: ['receiver', '调入方'] }],
  [
    /\/FRowType$/i,
    {
      Standard: ['standard', '标准产品'],
      Parent: ['kit', '套件父项'],
      Son: ['part of a kit', '套件子项'],
      Service: ['service', '服务'],
    },
  ],
  [
    /\/F(OwnerType\w*|ContactUnitType)$/i,
    {
      BD_OwnerOrg: ['organisation', '业务组织'],
      ORG_Organizations: ['organisation', '组织机构'],
      BD_Supplier: ['supplier', '供应商'],
      BD_Customer: ['customer', '客户'],
      BD_Department: ['department', '部门'],
      BD_Empinfo: ['employee', '员工'],
      FIN_OTHERS: ['other party', '其他往来单位'],
    },
  ],
  [/\/FDC$/i, { 1: ['debit', '借'], '-1': ['credit', '贷'] }],
  [/\/FMRType$/i, { A: ['from inspection', '检验退料'], B: ['from stock', '库存退料'] }],
  [/\/FMRMode$/i, { A: ['replace', '退料补料'], B: ['deduct', '退料并扣款'] }],
  [
    /^PRD_MO\/FStatus$/i,
    {
      1: ['planned', '计划'],
      2: ['confirmed', '计划确认'],
      3: ['released', '下达'],
      4: ['started', '开工'],
      5: ['done', '完工'],
      6: ['closed', '结案'],
      7: ['costed', '结算'],
    },
  ],
  [
    /[/.]FErpClsID$/i,
    {
      1: ['bought', '外购'],
      2: ['made', '自制'],
      3: ['subcontracted', '委外'],
      4: ['feature', '特征'],
      5: ['phantom', '虚拟'],
      6: ['service', '服务'],
      7: ['one-off', '一次性'],
      9: ['configured', '配置'],
      10: ['asset', '资产'],
      11: ['expense', '费用'],
      12: ['model', '模型'],
      13: ['product family', '产品系列'],
    },
  ],
  // A report's input.
  [/^\/FCURRENCY$/i, { 0: ['all', '所有币别'] }],
  [/[/._]FIs[A-Z]\w*$/, YES_OR_NO],
];

/** Undefined where the field is not known to have codes. It may hold others than these. */
export function codesOfField(field: string, form = ''): Record<string, Text> | undefined {
  const meanings = CODES.find(([known]) => known.test(`${form}/${field}`))?.[1];
  return meanings && texts(meanings);
}
