// The words of a proof's workbook.
import { grouped, plural } from '../words.js';
import { names, type Text } from './text.js';

export const sheets = {
  proof: { en: 'Proof', zh: '核对结论' },
  totals: { en: 'Totals', zh: '本月合计' },
  groups: { en: 'Totals by group', zh: '分组合计' },
  differences: { en: 'Differences', zh: '差异明细' },
  notCompared: { en: 'Not compared', zh: '无法比对' },
  changes: { en: 'Changes after close', zh: '结账后变动' },
  billEffects: { en: 'Effect by bill', zh: '各单据的影响' },
  minor: { en: 'Changes to no figure', zh: '不影响数字的变动' },
  effects: { en: 'Effect on totals', zh: '对合计的影响' },
};

export const headings = {
  number: { en: 'No.', zh: '序号' },
  strategy: { en: 'Strategy', zh: '同步策略' },
  subject: { en: 'Strategy', zh: '核对项目' },
  verdict: { en: 'Verdict', zh: '结论' },
  source: { en: 'Form', zh: '业务对象' },
  filter: { en: 'Filter', zh: '过滤条件' },
  date: { en: 'Month by', zh: '月份依据' },
  dataCentre: { en: 'Data centre', zh: '账套' },
  user: { en: 'Kingdee user', zh: '金蝶用户' },
  organisations: { en: 'Organisations seen', zh: '取到数据的组织' },
  table: { en: 'Table', zh: '中间库' },
  ran: { en: 'Compared', zh: '核对时间' },
  rows: { en: 'Rows compared', zh: '比对行数' },
  found: { en: 'Found', zh: '发现' },
  counting: { en: 'Counted bills', zh: '计入条件' },
  close: { en: 'Close', zh: '结账情况' },
  remarks: { en: 'Remarks', zh: '备注' },
  digest: { en: 'Digest (SHA-256)', zh: '数据摘要 (SHA-256)' },
  id: { en: 'Proof id', zh: '核对编号' },
  counted: { en: 'Which bills', zh: '范围' },
  measure: { en: 'Total of', zh: '合计项目' },
  unit: { en: 'Unit or currency', zh: '单位或币别' },
  kingdee: { en: 'Kingdee', zh: '金蝶' },
  difference: { en: 'Difference', zh: '差额' },
  kind: { en: 'What', zh: '类型' },
  bill: { en: 'Bill', zh: '单据编号' },
  billId: { en: 'Bill id', zh: '单据内码' },
  dated: { en: 'Business date', zh: '业务日期' },
  line: { en: 'Line', zh: '行号' },
  lineOrRow: { en: 'Line', zh: '行号或项目' },
  lineId: { en: 'Line id', zh: '分录内码' },
  field: { en: 'Field', zh: '字段' },
  column: { en: 'Column', zh: '列名' },
  reason: { en: 'Reason', zh: '原因' },
  accepted: { en: 'Accepted', zh: '已接受' },
  change: { en: 'Change', zh: '变动编号' },
  seenAt: { en: 'Seen at', zh: '发现时间' },
  old: { en: 'Old value', zh: '原值' },
  new: { en: 'New value', zh: '新值' },
  cause: { en: 'Cause', zh: '变动原因' },
  handled: { en: 'Acknowledged', zh: '确认情况' },
  monthEffect: { en: 'Effect on the month', zh: '结账后合计增减' },
  group: { en: 'Group', zh: '分组' },
  effect: { en: 'Effect', zh: '增减' },
  preparedBy: { en: 'Prepared by', zh: '制表人' },
  reviewedBy: { en: 'Reviewed by', zh: '复核人' },
  signedOn: { en: 'Date', zh: '日期' },
};

export const values = {
  none: { en: 'None', zh: '无' },
  blank: { en: '(blank)', zh: '（空）' },
  yes: { en: 'Yes', zh: '是' },
  no: { en: 'No', zh: '否' },
  missing: { en: 'only in Kingdee', zh: '仅金蝶中有' },
  extra: { en: 'only in the table', zh: '仅中间库中有' },
  different: { en: 'values differ', zh: '值不一致' },
  unsynced: { en: 'changed since the last sync', zh: '上次同步后有变动' },
  lostColumn: { en: 'Kingdee no longer gives this field', zh: '金蝶不再返回该字段' },
  absentColumn: {
    en: 'This Kingdee lacks the optional field, and the column is empty',
    zh: '该账套没有这个可选字段，此列为空',
  },
  waiting: { en: 'not yet', zh: '尚未确认' },
  noProof: { en: 'No proof', zh: '未完成核对' },
  page: { en: 'Page &P of &N', zh: '第 &P 页，共 &N 页' },
};

export const monthInWords = (month: string): Text => ({
  en: month,
  zh: `${month.slice(0, 4)} 年 ${Number(month.slice(5))} 月`,
});

export const cover = {
  /** Without a form's title, it is of the whole month. */
  title: (month: string, form?: string): Text => ({
    en: `Proof of ${month}`,
    zh: `${monthInWords(month).zh}${form ?? '数据'}核对报告`,
  }),
  equal: {
    en: "Every cell of the month's bills was compared, and the table holds what Kingdee gave.",
    zh: '已逐项比对本月单据的每一个字段，中间库与金蝶返回的数据完全相同。',
  },
  differs: {
    en: 'The table does not hold what Kingdee gave. Every difference is listed in this workbook.',
    zh: '中间库与金蝶返回的数据不同，全部差异见“差异明细”。',
  },
  several: {
    en: 'This is the gravest of the verdicts below. Each has a sheet of its own, with its scope and its totals.',
    zh: '以上为下列各项中最严重的结论。每一项另有单独的工作表，载明核对范围和合计。',
  },
  user: (user: string): Text => ({
    en: `${user}. Bills that this user may not see are outside this proof.`,
    zh: `${user}（该用户无权查看的单据不在本次核对范围内）`,
  }),
  noOrganisationColumn: { en: 'No column names an organisation', zh: '表中没有组织列' },
  ran: (from: string, to: string, zone: string): Text => ({
    en: `${from} to ${to} (${zone})`,
    zh: `${from} 至 ${to}（${zone}）`,
  }),
  rows: (rows: number, columns: number): Text => ({
    en: `${plural(rows, 'row')}, of ${plural(columns, 'column')} each`,
    zh: `${grouped(rows)} 行，每行 ${columns} 个字段`,
  }),
  noDifferences: { en: 'No differences', zh: '没有差异' },
  closed: (by: string, at: string): Text => ({ en: `Closed by ${by} at ${at}.`, zh: `${by} 于 ${at} 结账。` }),
  reopened: (by: string, at: string): Text => ({ en: `Reopened by ${by} at ${at}.`, zh: `${by} 于 ${at} 反结账。` }),
  changes: (changes: number, waiting: number): Text => ({
    en: `${plural(changes, 'change')} after the close, ${waiting > 0 ? `${grouped(waiting)} not yet` : 'all'} acknowledged.`,
    zh: `结账后有 ${grouped(changes)} 处变动，${waiting > 0 ? `其中 ${grouped(waiting)} 处尚未确认` : '均已确认'}。`,
  }),
  noChanges: { en: 'Nothing has changed since the close.', zh: '结账后没有变动。' },
  noFigureChanged: { en: 'No figure has changed since the close.', zh: '结账后没有影响数字的变动。' },
  isClosed: { en: 'closed', zh: '已结账' },
  isOpen: { en: 'not closed', zh: '未结账' },
  needsNoClose: { en: 'needs no close', zh: '无需结账' },
  waiting: (changes: number): Text => ({
    en: `${grouped(changes)} to acknowledge`,
    zh: `${grouped(changes)} 处变动待确认`,
  }),
  dataCentre: (id: string, connection: string, server: string): Text => ({
    en: `${id} (${connection}, ${server})`,
    zh: `${connection}（账套 ID ${id}，服务器 ${server}）`,
  }),
  notOver: { en: 'The month was not over when it was compared.', zh: '核对时本月尚未结束。' },
  allowedEmpty: {
    en: 'The month has no bills, and whoever ran the proof said that this is right.',
    zh: '本月没有单据，发起核对的人已确认属实。',
  },
  undated: (bills: number): Text => ({
    en: `The table has ${plural(bills, 'bill')} with no business date. Such a bill is in no month.`,
    zh: `表中有 ${grouped(bills)} 张单据没有业务日期，不属于任何月份。`,
  }),
  absent: (columns: string[], total: number): Text => ({
    en: `This Kingdee lacks some optional fields, so no total or condition can go by them: ${names(columns, total).en}.`,
    zh: `该账套没有以下可选字段，合计和条件都无法使用它们：${names(columns, total).zh}。`,
  }),
  waived: (fields: string[]): Text => ({
    en: `The config has waived ${names(fields).en}, so the totals, and which bills count, do not go by them.`,
    zh: `配置中已豁免字段 ${names(fields).zh}，合计以及有效单据的判断都不使用这些字段。`,
  }),
  byReportPeriod: { en: "The report's period", zh: '报表期间' },
  byPeriod: { en: 'The accounting period. All periods were compared', zh: '会计期间（比对了全部期间，合计只含本期）' },
  snapshot: {
    en: 'None: these are the balances when they were compared, not at the end of the month',
    zh: '无：这是核对时的即时余额，不是月末余额',
  },
  continued: { en: 'The totals go on below the signatures.', zh: '其余合计接在签字栏之后。' },
  moreTotals: { en: 'The sheet Totals has the rest.', zh: '其余合计见“本月合计”。' },
  aboutTotals: {
    en: "Each side is added up by itself. A difference is the table's total less Kingdee's.",
    zh: '两边分别独立汇总。差额 = 中间库 − 金蝶。',
  },
};
