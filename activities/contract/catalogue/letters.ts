// Dead letters and differences: their kinds, and what to do about them.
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
