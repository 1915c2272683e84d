// What a query says of a mistake in it, and of its answer.
import { grouped, oneLine, plural } from '../words.js';
import { lengthOfTime, names, sentences, type Text } from './text.js';

const quoted = (typed: string): string => JSON.stringify(oneLine(typed, 60));

export const whyNoSum = {
  wholeBill: { en: 'It belongs to the whole bill, and repeats on each line.', zh: '它是整单的数值，在每一行重复。' },
  unknownUnit: {
    en: 'It may be a price or a rate, and has no known currency or unit.',
    zh: '它可能是单价或比率，且不知道其币别或单位。',
  },
  empty: { en: 'It is not filled, or its currency or unit is not.', zh: '该列或其币别、单位没有数据。' },
  other: { en: 'It is not an amount or a quantity.', zh: '它不是金额或数量。' },
};

export const mistakes = {
  noTable: (typed: string, suggestion: string): Text => ({
    en: `There is no table or view ${quoted(typed)}. ${suggestion}`,
    zh: `没有名为 ${quoted(typed)} 的表或视图。`,
  }),
  noColumn: (typed: string, table: string, suggestion: string): Text => ({
    en: `${table} has no column ${quoted(typed)}. ${suggestion}`,
    zh: `${table} 没有 ${quoted(typed)} 这一列。`,
  }),
  ambiguous: (typed: string, meant: string[]): Text => ({
    en: `${quoted(typed)} is the label of ${names(meant).en}. Give one of these names.`,
    zh: `${quoted(typed)} 可以指 ${names(meant).zh}，请写出其中一个名称。`,
  }),
  refuses: (table: string, why: Text, isView: boolean): Text =>
    sentences(
      { en: `${table} cannot answer, since its figures would be wrong.`, zh: `${table} 的数据不完整，暂时无法查询。` },
      why,
      { en: `See: kdflow ${isView ? 'views' : 'status'} ${table}`, zh: '请联系工程师处理。' },
    ),
  empty: (column: string): Text => ({
    en: `${column} is not filled, since Kingdee does not give its field or it is still being loaded. No figure can go by it.`,
    zh: `金蝶没有提供 ${column} 的字段，或该列仍在加载，不能用于筛选、分组或合计。`,
  }),
  noSum(column: string, why: keyof typeof whyNoSum | undefined, others: string[], isOwn: boolean): Text {
    const setting = isOwn ? `the view's columns: { ${column}: { per: COLUMN } }` : "the strategy's totals.sums";
    return sentences(
      { en: `${column} cannot be added up.`, zh: `${column} 不能合计。` },
      whyNoSum[why ?? 'other'],
      why === 'unknownUnit' && { en: `If it has one, name that in ${setting}.`, zh: '如果有，请工程师在配置中指明。' },
      others.length > 0 && {
        en: `These can be added up: ${names(others).en}.`,
        zh: `可以合计的有：${names(others).zh}。`,
      },
    );
  },
  noDate: (table: string): Text => ({
    en: `The rows of ${table} belong to no day or month. Give a condition on one of its columns instead.`,
    zh: `${table} 的行不属于某一天或某个月，请改用某一列的条件。`,
  }),
  monthAndDays: { en: 'Give a month, or else a first and a last day.', zh: '请指定月份，或者起止日期，不能同时指定。' },
  backwards: { en: 'The first day is after the last.', zh: '起始日期晚于截止日期。' },
  notADate: (typed: string, why: string): Text => ({
    en: why,
    zh: `${quoted(typed)} 不是有效的日期。请先写四位年份，如 2026-03-01 或 2026-03。`,
  }),
  notANumber: (typed: string, column: string): Text => ({
    en: `${column} holds numbers, and ${quoted(typed)} is not one. Write it as 1234.5.`,
    zh: `${column} 是数字，而 ${quoted(typed)} 不是。请写成 1234.5 的形式。`,
  }),
  notYesOrNo: (typed: string, column: string): Text => ({
    en: `${column} is true or false, and ${quoted(typed)} is neither.`,
    zh: `${column} 只能为“是”或“否”，不能为 ${quoted(typed)}。`,
  }),
  noValue: (column: string, operator: string): Text => ({
    en: `The condition "${column} ${operator}" needs a value. To find rows that have none, use "empty".`,
    zh: `条件“${column} ${operator}”缺少值。`,
  }),
  oneValue: (column: string, operator: string): Text => ({
    en: `The condition "${column} ${operator}" takes one value.`,
    zh: `条件“${column} ${operator}”只能有一个值。`,
  }),
  needlessValue: (column: string, operator: string): Text => ({
    en: `The condition "${column} ${operator}" takes no value.`,
    zh: `条件“${column} ${operator}”不需要值。`,
  }),
  tooMany: (most: number): Text => ({
    en: `A query takes at most ${grouped(most)} values, in all of its lists together.`,
    zh: `一次查询最多可以有 ${grouped(most)} 个值。`,
  }),
  columnsOfGroups: {
    en: 'A query gives either chosen columns, or groups with their sums and counts. To show a column, group by it.',
    zh: '选择列与分组合计不能同时使用。要显示某一列，请按该列分组。',
  },
  notByDate: (column: string, by: string): Text => ({
    en: `${column} cannot be grouped by ${by}, since it does not hold such dates.`,
    zh: `${column} 不是相应的日期，不能这样分组。`,
  }),
  badBands: (column: string): Text => ({
    en: `Bands need a column of numbers, and whole numbers in rising order, such as 0, 30, 60. Check those of ${column}.`,
    zh: `${column} 的分段有误：该列须为数字，分段须为递增的整数，如 0、30、60。`,
  }),
  twice: (column: string): Text => ({
    en: `The answer would have two columns called ${column}. Group by it or add it up, but not both.`,
    zh: `结果中会有两列都叫 ${column}。不能既按它分组又对它合计。`,
  }),
  tooSlow: (limit: number): Text => ({
    en: `The query was stopped after ${lengthOfTime(limit).en}. Choose fewer rows, such as one month.`,
    zh: `查询超过 ${lengthOfTime(limit).zh}，已中止。请缩小范围，如只查一个月。`,
  }),
};

export const queryNotes = {
  onlyCounted: (condition: Text): Text => ({
    en: `Only the rows that count are included: ${condition.en}.`,
    zh: `只包含有效的行：${condition.zh}。`,
  }),
  split: (columns: Text[]): Text => ({
    en: `Sums are split by ${columns.map(({ en }) => en).join(', ')}. Do not add them across these.`,
    zh: `合计按${columns.map(({ zh }) => zh).join('、')}分开列示，不能跨这些项相加。`,
  }),
  blanks: (column: Text, rows: number): Text => ({
    en: `${column.en} has no value on ${plural(rows, 'row')}, which its sums leave out.`,
    zh: `有 ${grouped(rows)} 行的${column.zh}没有数值，未计入合计。`,
  }),
  unknownCode: (column: string, typed: string, codes: string[]): Text => ({
    en: `${quoted(typed)} is not a known code of ${column}. These are: ${names(codes).en}.`,
    zh: `${quoted(typed)} 不是 ${column} 的已知取值。已知的有：${names(codes).zh}。`,
  }),
  emptyColumns: (columns: string[]): Text => ({
    en: `These columns are not filled: ${names(columns).en}.`,
    zh: `以下列没有数据：${names(columns).zh}。`,
  }),
  tooManyTotals: (most: number): Text => ({
    en: `There are no totals, since they would have over ${grouped(most)} parts. Choose fewer rows or columns.`,
    zh: `合计超过 ${grouped(most)} 项，因此没有列出。请减少行或列。`,
  }),
  behind: {
    en: 'The view has yet to follow the latest changes to its tables.',
    zh: '视图尚未跟上表中最新的变化。',
  },
  paused: { en: 'It is paused, so it falls behind Kingdee.', zh: '已暂停，数据会落后于金蝶。' },
};

/** The columns that a query adds. */
export const addedLabels = {
  rows: { en: 'Rows', zh: '行数' },
  counted: { en: 'Counts', zh: '是否有效' },
  period: { en: 'Period', zh: '会计期间' },
  count: ({ en, zh }: Text): Text => ({ en: `${en} (how many)`, zh: `${zh}（个数）` }),
  day: ({ en, zh }: Text): Text => ({ en: `${en} (day)`, zh: `${zh}（日）` }),
  month: ({ en, zh }: Text): Text => ({ en: `${en} (month)`, zh: `${zh}（月）` }),
  year: ({ en, zh }: Text): Text => ({ en: `${en} (year)`, zh: `${zh}（年）` }),
};

export const operatorWords = {
  '=': { en: 'is', zh: '为' },
  '!=': { en: 'is not', zh: '不是' },
  '<': { en: '<', zh: '<' },
  '<=': { en: '≤', zh: '≤' },
  '>': { en: '>', zh: '>' },
  '>=': { en: '≥', zh: '≥' },
  contains: { en: 'contains', zh: '包含' },
  starts: { en: 'starts with', zh: '开头是' },
  empty: { en: 'is empty', zh: '为空' },
  filled: { en: 'is not empty', zh: '不为空' },
};

export const exported = {
  sheet: { en: 'About', zh: '说明与合计' },
  warningsSheet: { en: 'WARNINGS', zh: '注意：数据可能有误' },
  warning: { en: 'Warning', zh: '注意' },
  table: { en: 'Table or view', zh: '表或视图' },
  meaning: { en: 'Meaning', zh: '口径' },
  readAt: { en: 'Exported', zh: '导出时间' },
  syncedAt: { en: 'Last synced', zh: '最近同步' },
  verdict: { en: 'Last verdict', zh: '最近核对结论' },
  covered: { en: 'It covered', zh: '核对范围' },
  total: { en: 'Total', zh: '合计' },
  cut: (cells: number, most: number): Text => ({
    en: `A cell of Excel holds ${grouped(most)} characters, so ${plural(cells, 'cell')} had to be cut. CSV has them whole.`,
    zh: `Excel 的单元格最多容纳 ${grouped(most)} 个字符，有 ${grouped(cells)} 个单元格被截断。CSV 中是完整的。`,
  }),
  tooLongForExcel: (most: number): Text => ({
    en: `Excel and WPS show only the first ${grouped(most)} lines of this file. As .xlsx, the rest go on in further sheets.`,
    zh: `Excel 和 WPS 只能显示该文件的前 ${grouped(most)} 行。导出为 .xlsx 时，其余的行会接在后面的工作表中。`,
  }),
};
