// Proofs and closed months: why a proof is not equal, and what people are told of a change after a close.
import { grouped, plural } from '../words.js';
import { names, type Explanation, type Text } from './text.js';

export const doubts = {
  unsynced: (rows: number): Text => ({
    en: `${plural(rows, 'row')} changed in Kingdee after the last sync. Prove the month again.`,
    zh: `有 ${grouped(rows)} 行在上次同步之后发生了变动。请重新核对本月。`,
  }),
  notCompared: (rows: number): Text => ({
    en: `${plural(rows, 'row')} could not be compared. A proof needs every row, even an accepted dead letter.`,
    zh: `有 ${grouped(rows)} 行无法比对。月度核对要求每一行都能比对，已接受的异常数据也不例外。`,
  }),
  empty: {
    en: 'Neither side has a bill in this month. If it truly has none, say so on the Months page, or with --allow-empty.',
    zh: '本月两边都没有单据。如果确实没有业务，请在控制台的“月度核对”页面确认。',
  },
  totals: {
    en: 'The totals differ, though no row was found to. Prove the month again.',
    zh: '没有发现不一致的行，但合计不相等。请重新核对本月。',
  },
  lostColumns: (columns: string[], labels: string[]): Text => ({
    en: `Kingdee no longer gives ${names(columns).en}, so the table's values could not be compared.`,
    zh: `金蝶不再返回${names(labels).zh}，表中这些列的值无法比对。`,
  }),
};

/** Why a month cannot be closed. Each finishes a sentence. */
export const objections = {
  snapshot: { en: 'it holds the balances of the moment, and has no months', zh: '它只有即时余额，不分月份，无需结账' },
  noJournal: {
    en: 'it keeps no journal, so a later change would go unseen',
    zh: '该策略没有记录变动日志，结账后的变动将无法发现',
  },
  underWay: { en: 'a proof of it is under way', zh: '本月正在核对，请等核对结束' },
  newerProof: { en: 'it has a newer proof than the one that was shown', zh: '已有更新的核对结果，请先查看' },
  noProof: { en: 'it has no proof', zh: '本月还没有核对' },
  differs: { en: 'its last proof differs', zh: '最近一次核对的结论是不一致' },
  unproven: { en: 'its last proof is unproven', zh: '最近一次核对的结论是无法确认' },
  needed: (fields: string[]): Text => ({
    en: `its last proof was made without ${fields.join(', ')}, which nobody has waived`,
    zh: `最近一次核对缺少必需的字段 ${names(fields).zh}`,
  }),
  config: { en: 'its config has changed since its last proof', zh: '核对之后配置有变更，请重新核对' },
  gap: { en: 'the journal does not go back to its last proof', zh: '核对之后的变动记录不完整，请重新核对' },
  changed: (bills: string[], total: number): Text => ({
    en: `${names(bills, total).en} changed after its last proof`,
    zh: `${names(bills, total).zh} 在核对之后有变动，请重新核对`,
  }),
  unequal: (bill: string): Text => ({
    en: `${bill} was found to differ from Kingdee after its last proof`,
    zh: `核对之后发现 ${bill} 与金蝶不一致，请重新核对`,
  }),
};

/** Why a strategy has no proof of a month, by its kind. */
export const skipped = {
  mirror: { en: 'Skipped: it has no business date and no totals', zh: '未核对：没有业务日期，也没有金额或数量' },
  push: { en: 'Skipped: a push keeps no table', zh: '未核对：推送策略没有自己的表' },
  copy: { en: "Skipped: its mirror's proof covers a copy", zh: '不单独核对：副本随其来源表一并核对' },
  writeback: { en: 'Skipped: a write-back keeps no table', zh: '未核对：回写策略没有自己的表' },
  'keep-alive': { en: 'Skipped: a keep-alive reads no bills', zh: '未核对：只保持会话，不读取单据' },
};

export const closing = {
  count: (closed: number, of: number): Text => ({
    en: `${grouped(closed)} of ${grouped(of)} closed`,
    zh: `共 ${grouped(of)} 项，已结账 ${grouped(closed)} 项`,
  }),
  notOver: (month: string): Text => ({
    en: `${month} is not over. Once it is closed, each new bill of it is reported as a change.`,
    zh: `${month} 尚未结束。结账后，该月每一张新单据都会作为结账后变动提示。`,
  }),
  unwritten: (bills: number): Text => ({
    en: `${plural(bills, 'change')} in Kingdee could not be written, and became dead letters. No total here has them.`,
    zh: `金蝶中有 ${grouped(bills)} 处变动无法写入中间库，已列为异常数据，未计入这里的合计。`,
  }),
  mayBeElsewhere: { en: 'a new bill, whose month is not known', zh: '新单据，所属月份未知' },
  onBills: (bills: number): Text => ({ en: `on ${plural(bills, 'bill')}`, zh: `涉及 ${grouped(bills)} 张单据` }),
};

export const minorKinds = {
  rename: { en: 'renamed', zh: '基础资料改名' },
  'follow-up': { en: 'written off, or followed by another bill', zh: '核销或后续单据' },
  subtotal: { en: 'a subtotal or a part of a row that changed', zh: '汇总行或明细行随之变动' },
  remark: { en: 'a note, or saved again', zh: '修改备注或重新保存' },
};

export const measures = {
  bills: { en: 'Bills', zh: '单据张数' },
  lines: { en: 'Lines', zh: '分录行数' },
  counted: { en: 'Counted', zh: '有效单据' },
  notCounted: { en: 'Not counted', zh: '未计入单据' },
  all: { en: 'All', zh: '全部单据' },
};

/** For a table of balances, which has no bills. */
export const rowMeasures: typeof measures = {
  bills: measures.bills,
  lines: { en: 'Rows', zh: '行数' },
  counted: { en: 'Counted', zh: '计入的行' },
  notCounted: { en: 'Not counted', zh: '未计入的行' },
  all: { en: 'All', zh: '全部' },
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
