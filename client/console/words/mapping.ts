// The words of the field mapping.
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { plural } from '../../../activities/contract/words.js';

export const mapping = {
  title: { en: 'Field mapping', zh: '字段映射' },
  print: { en: 'Print', zh: '打印' },
  connection: { en: 'Kingdee connection', zh: '金蝶连接' },
  source: { en: 'Source', zh: '数据来源' },
  filter: { en: 'Filter', zh: '过滤条件' },
  view: (name: string): Text => ({ en: `View ${name}`, zh: `视图 ${name}` }),
  schedule: { en: 'Schedule', zh: '定时计划' },
  manual: { en: 'only when asked', zh: '仅手动执行' },
  column: { en: 'Column', zh: '列名' },
  lastDays: (days: number): Text => ({ en: `the last ${plural(days, 'day')}`, zh: `最近 ${days} 天` }),
  field: { en: 'Kingdee field', zh: '金蝶字段' },
  label: { en: 'Name', zh: '名称' },
  type: { en: 'Type', zh: '类型' },
  rule: { en: 'Rule', zh: '规则' },
  billKey: { en: "the bill's id", zh: '单据内码' },
  lineKey: { en: "the line's id", zh: '分录内码' },
  billNumber: { en: "the bill's number", zh: '单据编号' },
  changeDate: { en: 'shows that the bill has changed', zh: '用于发现单据变动' },
  businessDate: { en: "decides the bill's month", zh: '业务日期，决定所属月份' },
  constant: (value: string): Text => ({ en: `always ${value}`, zh: `固定值 ${value}` }),
  computed: (sql: string): Text => ({ en: `computed: ${sql}`, zh: `计算列：${sql}` }),
  codes: (pairs: string[]): Text => ({ en: `codes: ${pairs.join(', ')}`, zh: `编码对照：${pairs.join('，')}` }),
  lookup: (table: string, match: string, value: string): Text => ({
    en: `${table}.${value} of the row whose ${match} equals the field`,
    zh: `按 ${match} 在 ${table} 中查找，取 ${value}`,
  }),
  findsTheRow: { en: 'finds the row', zh: '用于查找目标记录' },
  isWritten: { en: 'is written once the bill is audited', zh: '单据审核后写入' },
  inMessage: { en: 'Name in the message', zh: '消息中的名称' },
  header: { en: 'Header', zh: '单据头' },
  lines: { en: 'Lines', zh: '分录行' },
};

export const rules = {
  unlisted: {
    'dead-letter': { en: 'any other code makes the row a dead letter', zh: '其他编码会使该行成为异常数据' },
    keep: { en: 'any other code is kept as it is', zh: '其他编码原样保留' },
    blank: { en: 'any other code leaves it empty', zh: '其他编码留空' },
  },
  required: { en: 'with no match, the row is not written', zh: '找不到时，该行不写入' },
  optional: { en: 'with no match, it stays empty and is reported', zh: '找不到时留空，并列为异常数据' },
  mayBeAbsent: { en: 'stays empty if Kingdee lacks the field', zh: '金蝶没有该字段时留空' },
  needed: { en: 'it is a problem if Kingdee lacks the field', zh: '金蝶没有该字段时报告问题' },
  billAmount: { en: 'the whole bill’s amount, repeated on each line', zh: '整单金额，每行重复，不能按行合计' },
  joinedKey: { en: 'the parts of the key, joined', zh: '由联合主键的各部分拼成' },
  covers: { en: 'Bills that are checked again', zh: '复查的单据' },
  auditedIn: (days: number): Text => ({
    en: `those audited in the last ${plural(days, 'day')}`,
    zh: `最近 ${days} 天内审核的单据`,
  }),
  otherValue: { en: 'If the row has someone else’s value', zh: '目标行已有别人填写的值时' },
  overwritten: { en: 'it is replaced', zh: '覆盖' },
  leftAlone: { en: 'it stays, and is reported', zh: '不覆盖，并列为异常数据' },
  withdrawn: { en: 'If a bill is un-audited, voided or deleted', zh: '单据被反审核、作废或删除时' },
  onWithdrawn: {
    list: { en: 'its number stays, and is reported', zh: '保留已回写的编号，并列为异常数据' },
    clear: { en: 'its number is cleared', zh: '清除已回写的编号' },
  },
  keyPart: { en: 'part of the key', zh: '联合主键的一部分' },
  key: { en: 'A row is known by', zh: '联合主键' },
  open: { en: 'Read again each hour', zh: '每小时重新读取的单据' },
};
