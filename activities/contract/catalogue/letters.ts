// Dead letters and differences: their kinds, and the reasons that the hub keeps in English.
import type { Text } from './text.js';

export const letterKinds = {
  rejected: { en: 'not written', zh: '未能写入' },
  'lookup-miss': { en: 'lookup found no match', zh: '关联值未找到' },
  conflict: { en: 'conflict', zh: '回写冲突' },
  'no-row-yet': { en: 'no row yet', zh: '目标行尚不存在' },
  withdrawn: { en: 'withdrawn', zh: '单据已撤回' },
} satisfies Record<string, Text>;

export const awaitsLookup: Text = {
  en: 'A row whose lookup found no match heals with the next sync once the other table has its value. If that never comes, check the filter of the strategy that fills that table.',
  zh: '关联值未找到的行，在被关联的表中有了该值之后，会在下一次同步时自动补齐。如果一直没有补齐，请检查该表所属策略的过滤条件。',
};

const correctIt: Text = {
  en: 'Read the reason. Correct the bill in Kingdee, or the column or rule that refuses it, and replay it. Or accept the row as it is.',
  zh: '请查看原因：在金蝶中改正单据，或修改拒绝它的列或规则，然后重新拉取；也可以确认接受现状。',
};

/** `awaiting` of the letters only wait for a lookup's value. */
export function letterRemedy(count: number, awaiting: number): Text {
  if (awaiting === 0 || awaiting >= count) return awaiting === 0 ? correctIt : awaitsLookup;
  return { en: `${correctIt.en} ${awaitsLookup.en}`, zh: `${correctIt.zh}${awaitsLookup.zh}` };
}

export const differenceKinds = {
  missing: { en: 'only in Kingdee', zh: '仅金蝶中有' },
  extra: { en: 'only in the target', zh: '仅目标表中有' },
  different: { en: 'values differ', zh: '值不一致' },
  unproven: { en: 'unproven', zh: '无法确认' },
  held: { en: 'gone from Kingdee, and kept', zh: '金蝶中已查不到，暂未删除' },
  undone: { en: 'undone, and not compared since', zh: '已撤销，尚未重新比对' },
} satisfies Record<string, Text>;

/** In Chinese, by their English. `{}` stands for a name, a number or another reason, and `{1}` for the first of those. */
export const REASONS: Record<string, string> = {
  'masked: the Kingdee user may not see this field': '字段被屏蔽：同步用户没有该字段的查看权限',
  'not a numeric id; use type: text': '不是数字内码；该列应改为 type: text',
  'not a whole number': '不是整数',
  'not a number': '不是数字',
  'not a date': '不是日期',
  'not true or false': '不是“是/否”值',
  'has a time of day; use type: datetime': '日期带有时间；该列应改为 type: datetime',
  'holds half of a Unicode character': '含有不完整的字符',
  "longer than the column's {} bytes": '超过该列 {1} 字节的长度限制',
  "longer than the column's {} characters; raise its length, or use type: longtext":
    '超过该列 {1} 个字符的长度限制；应加大列长，或改为 type: longtext',
  'ends in a space, which CHAR drops': '末尾有空格，CHAR 类型的列存不下来',
  "has more than the column's {} decimals": '小数超过该列的 {1} 位',
  "out of the column's range": '超出该列的取值范围',
  'has a finer fraction of a second than the column': '时间的精度高于该列',
  'not in the code map {}': '编码对照表 {1} 中没有这个值',
  'no match in {}': '在 {1} 中找不到对应的记录',
  'several matches in {}': '在 {1} 中找到多条对应的记录',

  "larger than MySQL's max_allowed_packet": '超过 MySQL 的 max_allowed_packet 限制',
  'it is too large for a MySQL row': '超过 MySQL 单行的大小限制',
  'a foreign key refuses its change': '外键约束不允许修改',
  'a foreign key refuses its removal': '外键约束不允许删除',
  'a foreign key finds no row for it to refer to': '外键所引用的记录不存在',
  'it repeats a unique key': '唯一键重复',
  'a NOT NULL column would be blank': '不允许为空的列没有值',
  'a value does not fit its column': '有值与列的类型或长度不符',
  'a CHECK constraint refuses it': '不满足 CHECK 约束',
  'a trigger refuses it': '被触发器拒绝',
  'MySQL refuses it with error {}': '被 MySQL 拒绝，错误号 {1}',

  'the receiver answered HTTP {}': '接收方返回 HTTP {1}',
  'the receiver gave no answer': '接收方没有应答',
  'the receiver answered that it failed': '接收方答复处理失败',
  "the receiver's reply is not what the setting success describes": '接收方的答复与 success 设置不符',
  'it waits, since it is not whole in {}: a line is a dead letter there, or was deleted from the table':
    '单据在 {1} 中不完整，暂不推送：有分录行是异常数据，或已被人从表中删除',
  "it is on the header, but differs between the bill's lines": '该列属于单据头，但各分录行的值不同',

  "the bill's {} is blank; fill it in, or leave such bills out with a filter":
    '单据的 {1} 为空；请补填，或用过滤条件排除这类单据',
  "the bill's {} is blank": '单据的 {1} 为空',
  "the bill's {} cannot be a key: {}": '单据的 {1} 不能用作主键：{2}',
  '{} is masked: the Kingdee user may not see this field': '{1} 被屏蔽：同步用户没有该字段的查看权限',
  'the value does not fit: {}': '值无法写入：{1}',
  'it has over {} characters': '超过 {1} 个字符',
  'it is not valid Unicode': '含有无效的字符',
  'it takes {} characters, and {} is {}': '有 {1} 个字符，而 {2} 的类型是 {3}',
  'it takes {} bytes, and {} is {}': '占 {1} 字节，而 {2} 的类型是 {3}',
  'it has characters that {}, {} in code page {}, cannot hold': '含有 {1}（{2}，代码页 {3}）无法保存的字符',
  'it is empty': '内容为空',
  'it is the empty GUID': '是空的 GUID',
  'it is not a GUID, and {} is {}': '不是 GUID，而 {1} 的类型是 {2}',
  'it is not a whole number, and {} is {}': '不是整数，而 {1} 的类型是 {2}',
  'it is out of range, as {} is {}': '超出范围，{1} 的类型是 {2}',
  'no row has this key yet': '目标表中还没有这个主键的记录',
  'several rows have this key': '目标表中有多条记录使用这个主键',
  'another audited bill names the same row': '另一张已审核的单据指向同一条记录',
  'the row holds a value that kdflow did not write': '目标记录中已有别人写入的值',
  '{}; the hub was restored, so kdflow cannot tell who wrote it': '{1}；中间库曾从备份恢复，无法确定它是谁写入的',
  'the bill no longer names this row, which still holds its number': '单据不再指向这条记录，但记录中仍留有它的编号',
  'the bill was un-audited, voided, deleted or edited out of the filter, and the row still holds its number':
    '单据已反审核、作废、删除或不再符合过滤条件，但记录中仍留有它的编号',
  'the row did not hold the value when it was read back, as when a trigger or a code page alters it':
    '写入后读回的值不同，可能被触发器或代码页改动',
  'SQL Server refuses it with error {}': '被 SQL Server 拒绝，错误号 {1}',
  'the update did not change exactly one row': '更新影响的记录不是恰好一条',
  'a constraint on the column refuses the value': '该列的约束不接受这个值',
  'another row holds the value, and the column is unique': '该列要求唯一，而另一条记录已有这个值',
  'the value is too long for the column, or for one that a trigger copies it to':
    '值超过该列（或触发器写入的列）的长度',
};

const PATTERNS = Object.entries(REASONS).map(([english, chinese]) => ({
  pattern: new RegExp(`^${english.replaceAll('{}', '(.+?)')}$`),
  chinese,
}));

function inChinese(reason: string): string {
  for (const { pattern, chinese } of PATTERNS) {
    const parts = pattern.exec(reason);
    if (parts) return chinese.replace(/\{(\d)\}/g, (_, index: string) => inChinese(parts[Number(index)]!));
  }
  return reason;
}

export const letterReason = (reason: string): Text => ({ en: reason, zh: inChinese(reason) });
