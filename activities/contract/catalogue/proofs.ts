// Proofs and closed months: why a proof is not equal, and what people are told of a change after a close.
import { grouped, plural } from '../words.js';
import { names, type Explanation, type Text } from './text.js';

export const doubts = {
  unsynced: (rows: number): Text => ({
    en: `${plural(rows, 'row')} changed in Kingdee after the last sync. Sync, then prove the month again.`,
    zh: `有 ${grouped(rows)} 行在上次同步之后发生了变动。请先同步，再重新核对本月。`,
  }),
  notCompared: (rows: number): Text => ({
    en: `${plural(rows, 'row')} could not be compared. A proof needs every row, even an accepted dead letter.`,
    zh: `有 ${grouped(rows)} 行无法比对。月度核对要求每一行都能比对，已接受的异常数据也不例外。`,
  }),
  empty: {
    en: 'Neither side has a bill in this month. If it truly has none, prove it with --allow-empty.',
    zh: '本月两边都没有单据。如果确实没有业务，请加上 --allow-empty 重新核对。',
  },
  totals: {
    en: 'The totals differ, though no row was found to. Prove the month again.',
    zh: '没有发现不一致的行，但合计不相等。请重新核对本月。',
  },
  lostColumns: (columns: string[]): Text => ({
    en: `Kingdee no longer gives ${names(columns).en}, so the table's values could not be compared.`,
    zh: `金蝶不再返回 ${names(columns).zh}，表中这些列的值无法比对。`,
  }),
};

export const measures = {
  bills: { en: 'Bills', zh: '单据张数' },
  lines: { en: 'Lines', zh: '分录行数' },
  counted: { en: 'Counted', zh: '有效单据' },
  notCounted: { en: 'Not counted', zh: '未计入单据' },
};

export const actions = {
  added: { en: 'line added', zh: '新增分录' },
  changed: { en: 'changed', zh: '修改' },
  removed: { en: 'line removed', zh: '删除分录' },
  gap: {
    en: 'The table changed while no journal was kept. Prove the month again.',
    zh: '表中数据有过变动，但当时没有记录变动日志。请重新核对本月。',
  },
};

export const causes = {
  kingdee: { en: 'changed in Kingdee', zh: '金蝶中的变动' },
  rename: { en: 'a code or name was changed in Kingdee', zh: '金蝶中的基础资料改名或改编码' },
  repair: { en: 'an edit in MySQL was put back', zh: '修复了 MySQL 中的改动' },
  both: { en: 'changed in Kingdee and in MySQL', zh: '金蝶和 MySQL 中都有改动' },
  unknown: { en: 'not known', zh: '原因不明' },
  config: { en: 'the config changed', zh: '配置变更' },
  undo: { en: 'a job was undone', zh: '撤销了作业' },
};

/** `more`: there may be others. With no bills, the journal has a gap. */
export const lateNews = (
  month: string,
  bills: string[],
  more: boolean,
): Pick<Explanation, 'what' | 'means' | 'remedy'> => ({
  what:
    bills.length > 0
      ? {
          en: `${month} is closed, and its bills have changed${more ? ', among them' : ''}: ${names(bills).en}.`,
          zh: `${month} 已结账，但该月的单据有变动：${names(bills).zh}${more ? ' 等' : ''}。`,
        }
      : {
          en: `${month} is closed, and the table has changed with no record of how.`,
          zh: `${month} 已结账，但表中数据有过变动，且没有变动记录。`,
        },
  means: {
    en: 'Reports follow the table, so they may no longer match the proof that was signed.',
    zh: '报表已随之更新，可能与已签字的核对结果不符。',
  },
  remedy: {
    en: 'Look at the changes, then acknowledge them or reopen the month.',
    zh: '请查看这些变动，然后确认变动或反结账。',
  },
});
