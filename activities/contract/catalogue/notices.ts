// The notices' own words.
import type { Counts } from '../counts.js';
import type { News } from '../notices.js';
import { grouped, plural } from '../words.js';
import { counted } from './jobs.js';
import { problems } from './problems.js';
import { lengthOfTime, names, sentences, type Text } from './text.js';

const NAMED = 5;
const some = (strategies: string[]): Text => names(strategies.slice(0, NAMED), strategies.length);

const EVENTS: Record<News['event'], (several: boolean) => Text> = {
  failing: (several) => ({ en: `${several ? 'are' : 'is'} failing`, zh: '出现故障' }),
  recovered: (several) => ({ en: `${several ? 'have' : 'has'} recovered`, zh: '已恢复' }),
  'dead-letters': () => ({ en: 'needs a look', zh: '有异常数据待处理' }),
  removed: () => ({ en: 'has removed bills', zh: '已删除单据' }),
  'closed-month': () => ({ en: 'has changes in a closed month', zh: '已结账的月份有变动' }),
  restored: () => ({ en: 'needs a look after a restore', zh: '从备份恢复后需要核对' }),
  'copy-changed': (several) => ({ en: `${several ? 'are' : 'is'} being put right`, zh: '副本正在修复' }),
  undelivered: (several) => ({ en: `${several ? 'have' : 'has'} notices that did not arrive`, zh: '有通知未能送达' }),
  summary: () => ({ en: 'has its daily summary', zh: '每日汇总' }),
  test: () => ({ en: 'sends a test', zh: '测试通知' }),
};

export const frame = {
  /** It starts with kdflow, which can be a robot's keyword. */
  headline(event: News['event'], subject: string, others: number): Text {
    const { en, zh } = EVENTS[event](others > 0);
    return {
      en: `kdflow: ${subject}${others > 0 ? ` and ${others} more` : ''} ${en}.`,
      zh: `kdflow：${subject} ${others > 0 ? `等 ${others + 1} 个策略` : ''}${zh}。`,
    };
  },
  means: { en: 'Effect: ', zh: '对报表的影响：' },
  remedy: { en: 'To do: ', zh: '处理办法：' },
  detail: { en: 'Detail: ', zh: '技术详情：' },
  time: { en: 'Time: ', zh: '时间：' },
};

export const notices = {
  othersToo: {
    en: 'Other strategies that meet the same cause get no notice of their own.',
    zh: '其他策略遇到同一原因时不再另行通知。',
  },
  recovered: (lasted: number, behind: string[]): News => ({
    event: 'recovered',
    what: {
      en: `It is working again. The problem was reported ${lengthOfTime(lasted).en} ago.`,
      zh: `${lengthOfTime(lasted).zh}前通知的问题已经解除。`,
    },
    means:
      behind.length === 0
        ? { en: 'Reports follow Kingdee again.', zh: '报表已恢复正常更新。' }
        : {
            en: `Reports follow Kingdee again, except for these, which catch up with their next job: ${some(behind).en}.`,
            zh: `报表已恢复正常更新。以下策略将在下一次作业时补齐：${some(behind).zh}。`,
          },
  }),
  newLetters: (strategy: string, counts: Counts, open: { alarming: number; awaiting: number }): News => {
    const { means, remedy } = problems.deadLetters({
      strategy,
      count: open.alarming,
      awaiting: open.awaiting,
      examples: [],
    });
    const what = {
      en: `${counted(counts).en}. List them with: kdflow dead-letters ${strategy}`,
      zh: `${counted(counts).zh}。`,
    };
    return { event: 'dead-letters', what, means, remedy, path: `/strategies/${strategy}#letters` };
  },
  noLongerFollowed: (count: number, numbers: string[]): News => ({
    event: 'removed',
    what: {
      en: `Removed ${plural(count, 'bill')} from the receiver, with no change in Kingdee: ${names(numbers, count).en}.`,
      zh: `已从接收方删除 ${grouped(count)} 张单据（金蝶中并无相应变动）：${names(numbers, count).zh}。`,
    },
    means: { en: 'The receiver no longer has them.', zh: '接收方不再保留这些单据。' },
    remedy: {
      en: "Nothing, if the push should no longer send them. Otherwise correct the push's view, and they are sent again.",
      zh: '如果确实不应再推送这些单据，无需处理；否则请改正推送所用的视图，单据会重新推送。',
    },
  }),
  /** `since` is the time of the backup's last sync. */
  restored: (since?: string): News => ({
    event: 'restored',
    what: {
      en: 'The hub was restored from a backup, so every bill is sent to the receiver again.',
      zh: '中间库已从备份恢复，因此全部单据将重新推送给接收方。',
    },
    means: {
      en: `kdflow cannot know of bills that were created after ${since ?? 'the backup'} and deleted before the restore. They stay in the receiver.`,
      zh: `${since ? `${since} ` : '备份'}之后新建、恢复之前又被删除的单据，kdflow 无从得知，它们会留在接收方。`,
    },
    remedy: {
      en: 'When the push has finished, remove from the receiver each bill that it did not get again, and that is no dead letter.',
      zh: '推送完成后，请在接收方删除没有重新收到、也不在异常数据中的单据。',
    },
  }),
  copyChanged: (table: string, connection: string): News => ({
    event: 'copy-changed',
    what: {
      en: `${table} in ${connection} is not as kdflow left it, so every bill is compared with the hub and put right.`,
      zh: `${connection} 中的 ${table} 与 kdflow 上次写入后的状态不同，正在与中间库逐单核对并修复。`,
    },
    means: {
      en: 'The table was edited or emptied, a database was restored, or a worker stopped while it wrote. Reports on the table may be wrong until this job ends.',
      zh: '可能是该表被修改或清空、数据库从备份恢复，或同步程序在写入时中断。本次作业结束前，基于该表的报表可能有误。',
    },
  }),
  restoredWriteback: (days: number, since?: string): News => ({
    event: 'restored',
    what: {
      en: 'The hub was restored from a backup, so kdflow looks in SQL Server for the numbers that it wrote since.',
      zh: '中间库已从备份恢复，kdflow 将在 SQL Server 中找回备份之后回写的单号。',
    },
    means: {
      en:
        `kdflow cannot know of bills that it wrote back after ${since ?? 'the backup'} and that have since been deleted or left the filter. ` +
        `The same goes for a bill that is no longer audited and was last edited over ${plural(days, 'day')} before the backup. Their numbers stay in SQL Server.`,
      zh:
        `${since ? `${since} ` : '备份'}之后回写、随后又被删除或不再符合过滤条件的单据，kdflow 无从得知；` +
        `已反审核且最后修改早于备份 ${days} 天的单据也是如此。它们的单号会留在 SQL Server 中。`,
    },
    remedy: {
      en: "Look in Kingdee's operation log for bills that were un-audited or deleted since then, and check their rows in SQL Server.",
      zh: '请在金蝶的上机操作日志中查找此后反审核或删除的单据，并核对 SQL Server 中对应的行。',
    },
  }),
  /** `numbers` are the first few of `count`. */
  removed: (count: number, numbers: string[]): News => ({
    event: 'removed',
    what: {
      en: `Removed ${plural(count, 'bill')} that Kingdee no longer gives: ${names(numbers, count).en}.`,
      zh: `金蝶中已查不到 ${grouped(count)} 张单据，已同步删除：${names(numbers, count).zh}。`,
    },
    means: { en: 'Reports no longer count them.', zh: '报表不再包含这些单据。' },
    remedy: {
      en: "Nothing, if they were deleted or no longer match the filter. Otherwise check the sync user's permissions.",
      zh: '如果这些单据确已删除或不再符合过滤条件，无需处理；否则请检查同步用户的权限。',
    },
  }),
};

export const testNotice: News = {
  event: 'test',
  what: { en: 'Notices arrive here.', zh: '通知可以送达这里。' },
  means: { en: 'None.', zh: '没有影响。' },
};

/** It has no bill's number and no error's text, either of which the webhook may have refused. */
export const undelivered: News = {
  event: 'undelivered',
  what: {
    en: 'The webhook refused one or more notices, or they waited for over three days. They will not be sent.',
    zh: '有通知被 webhook 拒收，或等待已超过三天，不会再发送。',
  },
  means: { en: 'Reports may have changed, or have a problem, with nobody told.', zh: '报表可能有变动或问题未能告知。' },
  remedy: {
    en: "Have an engineer read them in the workers' logs.",
    zh: '请工程师在同步服务的日志中查看这些通知的原文。',
  },
};

export interface Day {
  strategies: number;
  unhealthy: string[];
  paused: string[];
  /** In the last 24 hours. */
  jobs: number;
  failedJobs: number;
  counts: Counts;
}

export const summary = ({ strategies, unhealthy, paused, jobs, failedJobs, counts }: Day): News => ({
  event: 'summary',
  what: sentences(
    unhealthy.length === 0
      ? {
          en: `No problems in ${strategies === 1 ? 'the one strategy' : `any of ${strategies} strategies`}.`,
          zh: `${strategies} 个策略均未发现问题。`,
        }
      : {
          en: `Problems in ${unhealthy.length} of ${strategies}: ${some(unhealthy).en}.`,
          zh: `${strategies} 个策略中有 ${unhealthy.length} 个需要关注：${some(unhealthy).zh}。`,
        },
    paused.length > 0 && { en: `Paused: ${some(paused).en}.`, zh: `已暂停：${some(paused).zh}。` },
    {
      en: `In the last 24 hours: ${plural(jobs, 'job')}, ${grouped(failedJobs)} failed; ${counted(counts).en || 'no rows changed'}.`,
      zh: `过去 24 小时运行作业 ${grouped(jobs)} 次，失败 ${grouped(failedJobs)} 次；${counted(counts).zh || '数据没有变动'}。`,
    },
  ),
  means:
    unhealthy.length + paused.length === 0
      ? { en: 'Nothing is known to be wrong with the reports.', zh: '未发现影响报表的问题。' }
      : {
          en: 'Reports that rest on the strategies named may be behind or incomplete.',
          zh: '用到上述策略的报表可能不是最新的，或者不完整。',
        },
});
