// The words for finding a bill, and of a bill's page.
import { names, type Text } from '../../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../../activities/contract/words.js';

export const bills = {
  title: { en: 'Find a bill', zh: '查找单据' },
  number: { en: 'Bill number', zh: '单据编号' },
  search: { en: 'Search', zh: '查找' },
  hint: {
    en: 'Type its number, or its last digits. Every strategy is searched, also for bills that were deleted or renumbered.',
    zh: '请输入单据编号，或编号的末几位（至少 3 位）。会在所有策略中查找，已删除或改过编号的单据也能找到。',
  },
  foundIn: { en: 'These strategies know it', zh: '这些策略中有该单据' },
  endIn: (typed: string): Text => ({ en: `Bills whose number ends in ${typed}`, zh: `编号以 ${typed} 结尾的单据` }),
  typeMore: { en: 'There are more. Type more of the number.', zh: '还有更多单据未列出，请多输入几位。' },
  notFound: (number: string): Text => ({ en: `No strategy has seen ${number}.`, zh: `没有任何策略同步过 ${number}。` }),
  askKingdee: {
    en: 'It may be new, or outside a filter. Choose a strategy to ask Kingdee for it:',
    zh: '它可能是新单据，也可能不符合过滤条件。请选择一个策略，直接向金蝶查询：',
  },
  unsearched: (some: string[]): Text => ({
    en: `These could not be searched: ${names(some).en}.`,
    zh: `这些策略暂时无法查找：${names(some).zh}。`,
  }),
  unknown: { en: 'Neither Kingdee nor kdflow knows this bill.', zh: '金蝶和 kdflow 中都没有这张单据。' },
  asking: {
    en: 'Kingdee has not answered yet. This is what kdflow knows. The comparison follows by itself.',
    zh: '金蝶尚未响应。以下是 kdflow 已有的数据，比对结果稍后会自动显示。',
  },
  deletedBill: { en: 'What it said when it was removed', zh: '删除前的内容' },
  deletedLines: { en: 'Removed lines, as they last were', zh: '已删除的分录行（删除前的内容）' },
  unasked: { en: 'Kingdee could not be asked, so nothing was compared.', zh: '暂时无法向金蝶查询，因此没有比对。' },
  equal: { en: 'The target is as it should be', zh: '目标表中的数据与金蝶一致' },
  differs: { en: 'The target is not as it should be', zh: '目标表中的数据与金蝶不一致' },
  id: { en: 'Id', zh: '单据内码' },
  inKingdee: { en: 'In Kingdee now', zh: '金蝶中' },
  inTable: { en: 'In the table now', zh: '目标表中' },
  changedBy: { en: 'Last changed by', zh: '最后修改人' },
  auditedBy: { en: 'Audited by', zh: '审核人' },
  lineCount: (count: number): Text => ({ en: plural(count, 'line'), zh: `${grouped(count)} 行` }),
  rowCount: (count: number): Text => ({ en: plural(count, 'row'), zh: `${grouped(count)} 行` }),
  outsideFilter: { en: 'outside the filter', zh: '不符合过滤条件' },
  notGiven: { en: 'deleted, or hidden from its user', zh: '已删除，或同步用户无权查看' },
  lines: { en: 'Lines', zh: '分录行' },
  past: { en: 'Its past', zh: '变动历史' },
  cause: { en: 'Cause', zh: '来源' },
  journalFrom: (time: string): Text => ({ en: `Changes are on record since ${time}.`, zh: `变动记录始于 ${time}。` }),
  writtenBack: { en: 'Written back', zh: '回写记录' },
};

export const whyItDiffers = {
  letter: { en: 'a dead letter', zh: '异常数据' },
  'will-be-letter': { en: 'it will be a dead letter', zh: '同步时会成为异常数据' },
  'not-given': {
    en: 'deleted in Kingdee, or hidden from its user, and not removed yet',
    zh: '金蝶中已删除或同步用户无权查看，目标表中尚未删除',
  },
  'outside-filter': { en: 'outside the filter now, and not removed yet', zh: '已不符合过滤条件，目标表中尚未删除' },
  'not-loaded': { en: 'not loaded yet', zh: '尚未全量加载' },
  'not-synced': { en: 'not synced yet', zh: '尚未同步' },
  undated: {
    en: 'changed on either side with no new date; a replay of the bill repairs it',
    zh: '有一边被改动，但修改日期没有变；重新拉取该单据即可修复',
  },
};

export const changes = {
  added: { en: 'added', zh: '新增' },
  header: { en: 'Header', zh: '单据头' },
  moreLines: (count: number): Text => ({ en: `and ${plural(count, 'more line')}`, zh: `另有 ${grouped(count)} 行` }),
  removed: { en: 'removed', zh: '删除' },
};

export const causes = {
  kingdee: { en: 'Kingdee', zh: '金蝶' },
  rename: { en: 'a rename in Kingdee', zh: '金蝶基础资料改名或改编码' },
  repair: { en: 'repair of an edit in MySQL', zh: '修复 MySQL 中的改动' },
  both: { en: 'Kingdee, and an edit in MySQL', zh: '金蝶，且 MySQL 中也被改动' },
  unknown: { en: 'unknown', zh: '未知' },
  config: { en: 'new config', zh: '配置变更' },
  undo: { en: 'undo', zh: '撤销' },
};

export const ledgerStates: Record<string, Text> = {
  written: { en: 'written', zh: '已写入' },
  intended: { en: 'being written', zh: '写入中' },
  unknown: { en: 'unknown', zh: '结果未知' },
};
