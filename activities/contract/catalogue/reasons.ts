// Why a row is a dead letter. The hub keeps the words of every language, and groups letters by the English.
import type { Language } from '../../../strategies/settings.js';
import type { Text } from './text.js';

/** `{1}` stands for the first of a reason's parts: a name, a number or another reason, and never a row's value. */
export const REASONS = {
  masked: { en: 'masked: the Kingdee user may not see this field', zh: '字段被屏蔽：同步用户没有该字段的查看权限' },
  notAnId: { en: 'not a numeric id; use type: text', zh: '不是数字内码；该列应改为 type: text' },
  notWhole: { en: 'not a whole number', zh: '不是整数' },
  notANumber: { en: 'not a number', zh: '不是数字' },
  notADate: { en: 'not a date', zh: '不是日期' },
  notAFlag: { en: 'not true or false', zh: '不是“是/否”值' },
  hasTime: { en: 'has a time of day; use type: datetime', zh: '日期带有时间；该列应改为 type: datetime' },
  halfCharacter: { en: 'holds half of a Unicode character', zh: '含有不完整的字符' },
  tooManyBytes: { en: "longer than the column's {1} bytes", zh: '超过该列 {1} 字节的长度限制' },
  tooManyCharacters: {
    en: "longer than the column's {1} characters; raise its length, or use type: longtext",
    zh: '超过该列 {1} 个字符的长度限制；应加大列长，或改为 type: longtext',
  },
  endsInSpace: { en: 'ends in a space, which CHAR drops', zh: '末尾有空格，CHAR 类型的列存不下来' },
  tooManyDecimals: { en: "has more than the column's {1} decimals", zh: '小数超过该列的 {1} 位' },
  outOfRange: { en: "out of the column's range", zh: '超出该列的取值范围' },
  tooFine: { en: 'has a finer fraction of a second than the column', zh: '时间的精度高于该列' },
  notInCodeMap: { en: 'not in the code map {1}', zh: '编码对照表 {1} 中没有这个值' },
  noMatch: { en: 'no match in {1}', zh: '在 {1} 中找不到对应的记录' },
  severalMatches: { en: 'several matches in {1}', zh: '在 {1} 中找到多条对应的记录' },

  overPacket: { en: "larger than MySQL's max_allowed_packet", zh: '超过 MySQL 的 max_allowed_packet 限制' },
  rowTooLarge: { en: 'it is too large for a MySQL row', zh: '超过 MySQL 单行的大小限制' },
  changeReferredTo: { en: 'a foreign key refuses its change', zh: '外键约束不允许修改' },
  removalReferredTo: { en: 'a foreign key refuses its removal', zh: '外键约束不允许删除' },
  refersToNothing: { en: 'a foreign key finds no row for it to refer to', zh: '外键所引用的记录不存在' },
  repeatsKey: { en: 'it repeats a unique key', zh: '唯一键重复' },
  mustNotBeNull: { en: 'a NOT NULL column would be blank', zh: '不允许为空的列没有值' },
  doesNotFit: { en: 'a value does not fit its column', zh: '有值与列的类型或长度不符' },
  failsCheck: { en: 'a CHECK constraint refuses it', zh: '不满足 CHECK 约束' },
  trigger: { en: 'a trigger refuses it', zh: '被触发器拒绝' },
  mysqlError: { en: 'MySQL refuses it with error {1}', zh: '被 MySQL 拒绝，错误号 {1}' },
  holdsNul: {
    en: "holds a NUL character, which PostgreSQL's text cannot",
    zh: '含有 NUL 字符，PostgreSQL 的文本无法保存',
  },
  outsideEncoding: {
    en: "it has characters that the database's encoding lacks",
    zh: '含有该数据库的编码无法保存的字符',
  },
  tooLargeForIndex: { en: 'it is too large for a row or an index', zh: '超过单行或索引的大小限制' },
  foreignKey: { en: 'a foreign key refuses it', zh: '外键约束不允许' },
  postgresError: { en: 'PostgreSQL refuses it with error {1}', zh: '被 PostgreSQL 拒绝，错误号 {1}' },

  httpStatus: { en: 'the receiver answered HTTP {1}', zh: '接收方返回 HTTP {1}' },
  noAnswer: { en: 'the receiver gave no answer', zh: '接收方没有应答' },
  saidFailed: { en: 'the receiver answered that it failed', zh: '接收方答复处理失败' },
  notSuccess: {
    en: "the receiver's reply is not what the setting success describes",
    zh: '接收方的答复与 success 设置不符',
  },
  notWholeBill: {
    en: 'it waits, since it is not whole in {1}: a line is a dead letter there, or was deleted from the table',
    zh: '单据在 {1} 中不完整，暂不推送：有分录行是异常数据，或已被人从表中删除',
  },
  notWholeInMirror: {
    en: 'its bill waits, since a line of it is a dead letter in {1}',
    zh: '该单据有分录行在 {1} 中是异常数据，整张单据暂不复制',
  },
  unevenHeader: {
    en: "it is on the header, but differs between the bill's lines",
    zh: '该列属于单据头，但各分录行的值不同',
  },

  blankKey: {
    en: "the bill's {1} is blank; fill it in, or leave such bills out with a filter",
    zh: '单据的 {1} 为空；请补填，或用过滤条件排除这类单据',
  },
  blankNumber: { en: "the bill's {1} is blank", zh: '单据的 {1} 为空' },
  badKey: { en: "the bill's {1} cannot be a key: {2}", zh: '单据的 {1} 不能用作主键：{2}' },
  maskedField: {
    en: '{1} is masked: the Kingdee user may not see this field',
    zh: '{1} 被屏蔽：同步用户没有该字段的查看权限',
  },
  unfitValue: { en: 'the value does not fit: {1}', zh: '值无法写入：{1}' },
  keyTooLong: { en: 'it has over {1} characters', zh: '超过 {1} 个字符' },
  notUnicode: { en: 'it is not valid Unicode', zh: '含有无效的字符' },
  takesCharacters: { en: 'it takes {1} characters, and {2} is {3}', zh: '有 {1} 个字符，而 {2} 的类型是 {3}' },
  takesBytes: { en: 'it takes {1} bytes, and {2} is {3}', zh: '占 {1} 字节，而 {2} 的类型是 {3}' },
  outsideCodePage: {
    en: 'it has characters that {1}, {2} in code page {3}, cannot hold',
    zh: '含有 {1}（{2}，代码页 {3}）无法保存的字符',
  },
  emptyKey: { en: 'it is empty', zh: '内容为空' },
  emptyGuid: { en: 'it is the empty GUID', zh: '是空的 GUID' },
  notAGuid: { en: 'it is not a GUID, and {1} is {2}', zh: '不是 GUID，而 {1} 的类型是 {2}' },
  keyNotWhole: { en: 'it is not a whole number, and {1} is {2}', zh: '不是整数，而 {1} 的类型是 {2}' },
  keyOutOfRange: { en: 'it is out of range, as {1} is {2}', zh: '超出范围，{1} 的类型是 {2}' },
  noRowYet: { en: 'no row has this key yet', zh: '目标表中还没有这个主键的记录' },
  severalRows: { en: 'several rows have this key', zh: '目标表中有多条记录使用这个主键' },
  claimedTwice: { en: 'another audited bill names the same row', zh: '另一张已审核的单据指向同一条记录' },
  othersValue: { en: 'the row holds a value that kdflow did not write', zh: '目标记录中已有别人写入的值' },
  mayBeTheirs: {
    en: '{1}; the hub was restored, so kdflow cannot tell who wrote it',
    zh: '{1}；中间库曾从备份恢复，无法确定它是谁写入的',
  },
  rowLeft: {
    en: 'the bill no longer names this row, which still holds its number',
    zh: '单据不再指向这条记录，但记录中仍留有它的编号',
  },
  withdrawn: {
    en: 'the bill was un-audited, voided, deleted or edited out of the filter, and the row still holds its number',
    zh: '单据已反审核、作废、删除或不再符合过滤条件，但记录中仍留有它的编号',
  },
  notKept: {
    en: 'the row did not hold the value when it was read back, as when a trigger or a code page alters it',
    zh: '写入后读回的值不同，可能被触发器或代码页改动',
  },
  sqlServerError: { en: 'SQL Server refuses it with error {1}', zh: '被 SQL Server 拒绝，错误号 {1}' },
  miscounted: { en: 'the update did not change exactly one row', zh: '更新影响的记录不是恰好一条' },
  constraint: { en: 'a constraint on the column refuses the value', zh: '该列的约束不接受这个值' },
  notUnique: {
    en: 'another row holds the value, and the column is unique',
    zh: '该列要求唯一，而另一条记录已有这个值',
  },
  tooLongForTable: {
    en: 'the value is too long for the column, or for one that a trigger copies it to',
    zh: '值超过该列（或触发器写入的列）的长度',
  },
} satisfies Record<string, Text>;

export type ReasonKey = keyof typeof REASONS;
export type ReasonPart = string | number | Text;

export function because(key: ReasonKey, ...parts: ReasonPart[]): Text {
  const inWords = (language: Language): string =>
    REASONS[key][language].replace(/\{(\d)\}/g, (_, position: string) => {
      const part = parts[Number(position) - 1]!;
      return typeof part === 'object' ? part[language] : String(part);
    });
  return { en: inWords('en'), zh: inWords('zh') };
}

/** What `because` was given. The hub keeps a reason as its English words, and letters with the same words are a group. */
export function parseReason(words: string): { key: ReasonKey; parts: string[] } | undefined {
  // The longest first, since a part may stand for anything.
  for (const [key, { en }] of Object.entries(REASONS).sort(([, a], [, b]) => b.en.length - a.en.length)) {
    const pattern = en.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(/\{\d\}/g, '(.+?)');
    const parts = new RegExp(`^${pattern}$`, 's').exec(words)?.slice(1);
    if (parts) return { key: key as ReasonKey, parts };
  }
  return undefined;
}
