// The words of a strategy's page.
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { grouped } from '../../../activities/contract/words.js';

export const kinds = {
  writeback: { en: 'Write-back to SQL Server', zh: '回写到 SQL Server' },
  push: { en: 'Push to another system', zh: '推送到其他系统' },
  copy: { en: 'Copy in another database', zh: '复制到其他数据库' },
  'keep-alive': { en: "Keeps Kingdee's session alive", zh: '保持金蝶会话' },
};

export const strategy = {
  days: (count: number): Text => ({ en: `The last ${count} days`, zh: `最近 ${count} 天` }),
  rowsChart: { en: 'Rows', zh: '同步行数' },
  written: { en: 'Written', zh: '写入' },
  removed: { en: 'Removed', zh: '删除' },
  failuresChart: { en: 'Failures', zh: '失败次数' },
  failedJobs: { en: 'Failed jobs', zh: '失败的作业' },
  freshnessChart: { en: 'Freshness', zh: '数据新鲜度' },
  oldest: { en: 'Most minutes without a good sync', zh: '距上次成功同步的最长分钟数' },
  staleAfter: { en: 'Stale after', zh: '过期界限' },
  callsChart: (connection: string): Text => ({
    en: `Kingdee calls (${connection})`,
    zh: `金蝶调用次数（${connection}）`,
  }),
  calls: { en: 'Calls of all its strategies', zh: '该连接上所有策略的调用' },
  budget: { en: 'Daily budget', zh: '每日额度' },
  callsToday: { en: 'Kingdee calls today', zh: '今日金蝶调用' },
  noBudget: { en: 'no daily budget', zh: '未设每日额度' },
  ofBudget: (calls: number): Text => ({ en: `of ${grouped(calls)} a day`, zh: `每日额度 ${grouped(calls)}` }),
  figures: { en: 'Show the figures', zh: '查看具体数字' },
  jobs: { en: 'Jobs', zh: '作业' },
  allJobs: { en: 'All jobs', zh: '全部作业' },
  onlyEventful: { en: 'Syncs that found nothing to change are left out.', zh: '没有发现变动的增量同步未列出。' },
  noJobs: { en: 'There is no job to show.', zh: '没有可显示的作业。' },
  nothingToChange: { en: 'nothing to change', zh: '没有变动' },
  inTemporal: { en: 'Open the job in the Temporal UI', zh: '在 Temporal 界面中打开该作业' },
  differences: { en: 'Differences', zh: '差异' },
  removals: { en: 'Held removals', zh: '暂缓删除的单据' },
  removalsMean: {
    en: 'Kingdee no longer gives rows of these bills, and kdflow has kept them.',
    zh: '金蝶不再返回这些单据的部分或全部行，kdflow 暂未删除。',
  },
  nothingOpen: {
    en: 'No difference, dead letter or held removal is open.',
    zh: '没有未处理的差异、异常数据或暂缓删除的单据。',
  },
};
