// The words of a comparison with another tool's table.
import { grouped, plural } from '../words.js';
import { names, type Text } from './text.js';

export const reasons = {
  deleted: {
    name: { en: 'Deleted in Kingdee', zh: '金蝶中已删除' },
    means: {
      en: 'The bill or the line is gone, and the old table still has it.',
      zh: '单据或分录已被删除，旧表仍然保留。',
    },
  },
  unaudited: {
    name: { en: 'Un-audited or voided', zh: '已反审核或作废' },
    means: { en: 'The old table still has the bill as a valid one.', zh: '旧表仍把它当作有效单据。' },
  },
  stale: {
    name: { en: 'Stale value', zh: '值已过时' },
    means: { en: 'Kingdee has another value than the old table.', zh: '金蝶中现在的值与旧表不同。' },
  },
  repeated: {
    name: { en: 'Repeated', zh: '重复' },
    means: { en: 'A second or further copy of one row.', zh: '同一行写入了多次，这里只计多出的部分。' },
  },
  neverLoaded: {
    name: { en: 'Never loaded', zh: '漏同步' },
    means: { en: 'Kingdee has the row, and the old table should too.', zh: '金蝶中有，旧表应有而没有。' },
  },
  leftFilter: {
    name: { en: 'Has left the filter', zh: '已不符合过滤条件' },
    means: {
      en: 'The bill no longer meets the filter, and the old table still has it.',
      zh: '单据已不符合过滤条件，旧表仍然保留。',
    },
  },
  cut: {
    name: { en: 'Cut or rounded', zh: '被截断或舍入' },
    means: {
      en: "The old table's column cannot hold all of the value.",
      zh: '旧表的列容纳不下完整的值。',
    },
  },
  noKey: {
    name: { en: 'Has no key', zh: '没有内码' },
    means: {
      en: 'Its key is blank or 0, as it is for a bill with no lines.',
      zh: '用于匹配的列为空或为 0，例如没有分录的单据。',
    },
  },
  outsideOldFilter: {
    name: { en: 'Outside the old filter', zh: '不在旧方案的范围内' },
    means: {
      en: 'No error: the old table is not meant to have it. It is in no total.',
      zh: '不算错误：旧表本来就不同步这类单据，不计入合计。',
    },
  },
  outsideStrategy: {
    name: { en: "Outside the strategy's filter", zh: '不在 kdflow 的范围内' },
    means: {
      en: 'Kingdee has it, and the strategy leaves it out. Its values were not compared.',
      zh: '金蝶中有，但策略不同步它。未比对，按旧表原值计入合计。',
    },
  },
  mirrorBehind: {
    name: { en: 'kdflow is behind', zh: 'kdflow 尚未同步' },
    means: {
      en: 'The bill has changed since the last sync, or has a problem. Sync, see the status, and compare again.',
      zh: '单据在上次同步后有变动，或有未解决的问题。请同步并查看状态后重新比对。',
    },
  },
  hidden: {
    name: { en: 'Deleted, or hidden', zh: '已删除或无权查看' },
    means: {
      en: "kdflow's Kingdee user sees no bill of that organisation. Check its permissions.",
      zh: 'kdflow 的金蝶用户看不到该组织的任何单据，请检查其权限。',
    },
  },
  notAsked: {
    name: { en: 'Reason not known', zh: '原因未查明' },
    means: {
      en: 'The two tables differ, and Kingdee could not be asked why.',
      zh: '两表不一致，但未能向金蝶查明原因。',
    },
  },
};

export const habits = {
  blank: { en: 'a space or 0 for a blank', zh: '用空格或 0 表示空值' },
  float: { en: 'floats', zh: '浮点误差' },
  milliseconds: { en: 'lost milliseconds', zh: '丢失毫秒' },
  spelling: { en: 'another spelling of the same value', zh: '同一个值的不同写法' },
};

export const verdicts = {
  equal: { en: 'The old table is equal to Kingdee', zh: '旧表与金蝶一致' },
  wrong: { en: 'The old table differs from Kingdee', zh: '旧表与金蝶不一致' },
  otherBills: { en: 'No error was found, but the tables hold different bills', zh: '未发现旧表有误，但两表的范围不同' },
  unproven: { en: 'Unproven', zh: '无法确认旧表是否与金蝶一致' },
};

export const sheets = {
  first: { en: 'Comparison', zh: '比对结论' },
  totals: { en: 'Totals by month', zh: '各月合计' },
  byReason: { en: 'Totals by reason', zh: '各原因的影响' },
  columns: { en: 'Columns', zh: '列对照' },
};

export const headings = {
  month: { en: 'Month', zh: '月份' },
  oldTable: { en: 'Old table', zh: '旧表' },
  shouldBe: { en: 'Should be', zh: '应为' },
  offBy: { en: 'Off by', zh: '多计（+）少计（−）' },
  share: { en: 'In %', zh: '偏差率（%）' },
  rows: { en: 'Rows', zh: '行数' },
  means: { en: 'Meaning', zh: '说明' },
  mirror: { en: "kdflow's table", zh: 'kdflow 的表' },
  mirrorFilter: { en: "The strategy's filter", zh: 'kdflow 的范围' },
  oldFilter: { en: 'The old filter', zh: '旧方案的范围' },
  key: { en: 'Matched by', zh: '匹配依据' },
  rowKey: { en: 'Key', zh: '匹配值' },
  notCompared: { en: 'Not compared', zh: '未比对的列' },
  allowed: { en: 'Allowed for', zh: '不算差异' },
  differing: { en: 'Cells that differ', zh: '不一致的单元格' },
};

export const values = {
  allMonths: { en: 'All months', zh: '全部月份' },
  allBills: { en: 'None', zh: '全部单据' },
  noMonth: { en: 'No date', zh: '无日期' },
  audited: { en: 'Audited', zh: '已审核' },
  others: { en: 'Not audited, or voided', zh: '未审核或已作废' },
};

export const cover = {
  title: (form: Text): Text => ({ en: `The old table of ${form.en}`, zh: `${form.zh} 旧表比对报告` }),
  rows: (old: number, equal: number): Text => ({
    en: `The old table has ${plural(old, 'row')}, and ${grouped(equal)} of them agree with Kingdee.`,
    zh: `旧表共 ${grouped(old)} 行，其中 ${grouped(equal)} 行与金蝶一致。`,
  }),
  errors: (wrong: number, missing: number): Text => ({
    en: `Wrong rows: ${grouped(wrong)}. Missing rows: ${grouped(missing)}.`,
    zh: `有误的 ${grouped(wrong)} 行，另外遗漏 ${grouped(missing)} 行。`,
  }),
  offBy: (currency: Text, amount: string, isTooLow: boolean): Text => ({
    en: `${amount} too ${isTooLow ? 'low' : 'high'} in ${currency.en}`,
    zh: `${currency.zh}${isTooLow ? '少计' : '多计'} ${amount}`,
  }),
  overAll: (figure: Text, amounts: Text): Text => ({
    en: `Over all months, ${figure.en} is ${amounts.en}.`,
    zh: `${figure.zh}累计：${amounts.zh}。`,
  }),
  monthsOff: (off: number, all: number): Text => ({
    en: `Its totals are off in ${grouped(off)} of ${plural(all, 'month')}.`,
    zh: `${grouped(all)} 个月中，有 ${grouped(off)} 个月的合计有偏差。`,
  }),
  aboutTotals: {
    en: '"Should be" is the old total with the errors put right. Different units and currencies are never added together.',
    zh: '“应为”是按金蝶纠正上述错误之后的合计。不同单位、不同币别分别汇总。',
  },
  onlyAudited: {
    en: 'These totals are of audited bills that are not voided.',
    zh: '此处只计已审核且未作废的单据。',
  },
  moreTotals: { en: 'The next sheet has every total of every month.', zh: '每个月的全部合计见“各月合计”。' },
  tooMany: { en: 'Not all fit here.', zh: '此处未能全部列出。' },
  synced: (table: string, rows: number, at: string): Text => ({
    en: `${table}, with ${plural(rows, 'row')}. It stands for Kingdee as of its last sync, at ${at}.`,
    zh: `${table}，共 ${grouped(rows)} 行。金蝶的数据以它为准，最近一次同步于 ${at}。`,
  }),
  noFilter: { en: 'It was not given.', zh: '未提供。' },
  onlyOfAudited: {
    en: 'The old table has only audited bills, so the others are taken to be outside its filter.',
    zh: '旧表中只有已审核的单据，因此其余单据视为不在其范围内。',
  },
  leftOut: (kinds: Text[]): Text => ({
    en: `The old table has no bills with ${kinds.map(({ en }) => en).join(', or with ')}, so those are taken to be outside its filter.`,
    zh: `旧表中没有${kinds.map(({ zh }) => zh).join('，也没有')}的单据，因此视为不在其范围内。`,
  }),
  kind: (label: Text, isBefore: boolean, value: string): Text => ({
    en: `${label.en} ${isBefore ? 'before ' : ''}${value}`,
    zh: `${label.zh}${isBefore ? '早于' : '为'}“${value}”`,
  }),
  cells: (habit: Text, cells: number): Text => ({
    en: `${habit.en} (${plural(cells, 'cell')})`,
    zh: `${habit.zh}（${grouped(cells)} 处）`,
  }),
};

export const remarks = {
  notAsked: (fault: string): Text => ({
    en: `Kingdee did not answer. Compare again when it does. ${fault}`,
    zh: '金蝶没有应答，请稍后重新比对。',
  }),
  empty: { en: 'Both tables are empty, which proves nothing.', zh: '两张表都是空的，无法得出结论。' },
  noSums: {
    en: "Only rows are counted. To add amounts up, name them and their units or currencies under the strategy's totals.sums.",
    zh: '只统计了行数。如需汇总金额或数量，请在策略的 totals.sums 中写明这些列及其币别或单位。',
  },
  notAdded: (columns: string[]): Text => ({
    en: `Compared but not added up, as an amount of a whole bill or one with no unit: ${names(columns).en}.`,
    zh: `以下列是整单金额或缺少单位，只比对、不汇总：${names(columns).zh}。`,
  }),
  withoutUnit: (rows: number): Text => ({
    en: `The unit or currency of ${plural(rows, 'old row')} is not known, so those figures are in no total. The list of differences has them.`,
    zh: `旧表有 ${grouped(rows)} 行无法确定单位或币别，相应的数字未计入合计，见“差异明细”。`,
  }),
};
