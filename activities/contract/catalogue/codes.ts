// Kingdee's codes and conditions, in the Chinese that its own screens use. English readers see them as they are.
import type { Text } from './text.js';

const CLOSED = { A: '未关闭', B: '已关闭' };

/** `*` stands for 应收 or 应付. */
const CODES: [field: RegExp, words: Record<string, string>][] = [
  [/^FDocumentStatus$/i, { Z: '暂存', A: '创建', B: '审核中', C: '已审核', D: '重新审核' }],
  [/^FCancelStatus$/i, { A: '未作废', B: '已作废' }],
  [/^FForbidStatus$/i, { A: '未禁用', B: '已禁用' }],
  [/^F(Mrp)?CloseStatus$|^FBusinessClose$/i, CLOSED],
  [/^FWrittenOffStatus(_[DP])?$/i, { A: '未核销', B: '部分核销', C: '完全核销' }],
  [/^FSetAccountType$/i, { 1: '业务*', 2: '暂估*', 3: '财务*' }],
  [/^F(Transfer|Stock)Direct$/i, { GENERAL: '普通', RETURN: '退货' }],
  [/^F(TransferBizType|TransType)$/i, { InnerOrgTransfer: '组织内调拨', OverOrgTransfer: '跨组织调拨' }],
  [/^FVestOnWay$/i, { A: '调出方', B: '调入方' }],
  [/^FRowType$/i, { Standard: '标准产品', Parent: '套件父项', Son: '套件子项', Service: '服务' }],
  [/^FIs[A-Z]|[._]FIs[A-Z]|^FInvalid$/, { 0: '否', 1: '是' }],
];

/** Undefined where the field has no codes, or this one is not known. */
export function spellCode(field: string, value: string | null | undefined, form = ''): Text | undefined {
  const words = CODES.find(([known]) => known.test(field))?.[1];
  if (!value || !words || !Object.hasOwn(words, value)) return undefined;
  return { en: value, zh: words[value]!.replace('*', /^AP_/i.test(form) ? '应付' : '应收') };
}

const VALUE = String.raw`'(?:[^']|'')*'|-?\d+(?:\.\d+)?`;
const COMPARISON = new RegExp(
  String.raw`^(?:COALESCE\(([\w.]+), *(?:''|0)\)|([\w.]+)) *(=|<>|!=|>=|<=|>|<|(?:not +)?in\b) *` +
    String.raw`(${VALUE}|\( *(?:${VALUE})(?: *, *(?:${VALUE}))* *\))$`,
  'i',
);
const VERBS: Record<string, string> = { '=': '为', in: '为', '>=': '不小于', '<=': '不大于', '>': '大于', '<': '小于' };
/** The built-ins' own conditions that are more than a comparison. */
const KNOWN: [RegExp, string][] = [
  [/^\(COALESCE\(FRowType, ''\) <> 'Parent' OR .* NOT EXISTS/s, '套件的金额只计一次'],
  [/^COALESCE\(FAccountID_FIsDetail, /, '只计明细科目'],
];

/** The terms of a view's condition, or of a Kingdee filter. One that has no words stays as it was written. */
export function describeCondition(terms: string[], labelOf: (name: string) => string | undefined, form = ''): Text {
  function describe(given: string): string {
    // A part that reads a waived field is wrapped, so that a NULL passes it.
    const part = /^\((.*)\) IS NOT FALSE$/s.exec(given)?.[1] ?? given;
    const [, wrapped, name = wrapped, operator = '', list = ''] = COMPARISON.exec(part) ?? [];
    const label = name && labelOf(name);
    if (!label) return KNOWN.find(([known]) => known.test(part))?.[1] ?? given;
    const values = [...list.matchAll(new RegExp(VALUE, 'g'))]
      .map(([value]) => value.replace(/^'|'$/g, '').replaceAll("''", "'"))
      .map((value) => `“${spellCode(name, value, form)?.zh ?? (value || '空')}”`);
    const verb = VERBS[operator.toLowerCase()];
    return `${label}${verb ?? '不是'}${values.join(verb ? '或' : '、')}`;
  }
  const zh = terms.map(describe).join('，');
  return { en: terms.join(' AND '), zh };
}
