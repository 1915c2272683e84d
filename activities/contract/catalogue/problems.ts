// What can be wrong with a strategy, or with the whole installation. A problem travels as a key and its arguments.
import type { FaultReport } from '../faults.js';
import type { JobKind } from '../jobs.js';
import { grouped, plural } from '../words.js';
import { effects, explainFault, faults } from './faults.js';
import { jobKinds } from './jobs.js';
import { letterRemedy } from './letters.js';
import { lengthOfTime, names, type Explanation, type Text } from './text.js';
import { verdicts } from './verdicts.js';

interface Examples {
  strategy: string;
  count: number;
  examples: string[];
}

const WRONG_IN_COPY: Text = {
  en: 'Reports on the copy are wrong for these bills.',
  zh: '读取该副本的报表中，这些单据的数据有误。',
};
const KINGDEE: Text = { en: 'Kingdee', zh: '金蝶' };
const INCOMPLETE: Text = {
  en: 'The table is not complete. Do not use it for reports yet.',
  zh: '表中数据不完整，暂时不要用于报表。',
};
const NO_SYNCS: Text = {
  en: 'Nothing is synced, so reports fall behind. kdflow catches up afterwards.',
  zh: '同步全部停止，报表会逐渐落后。恢复后会自动补齐。',
};
const RECONCILE: Text = { en: 'Have an engineer run a reconcile.', zh: '请工程师运行一次对账修复。' };
const APPLY = {
  remedy: { en: 'Have an engineer apply the config.', zh: '请工程师应用配置。' },
  command: 'kdflow apply',
};

/** The remedy, where it is known why the syncs are late. */
const WHILE_STALE = {
  fault: { en: 'It ends with the problem that stops its jobs.', zh: '导致作业受阻的问题解决后即可恢复。' },
  calls: {
    en: "The day's calls are used up. Wait for the next day, or have an engineer raise callsPerDay.",
    zh: '当天的调用次数已用完。请等到次日，或请工程师调高 callsPerDay。',
  },
  job: { en: 'Wait for the job that is under way.', zh: '请等待当前作业完成。' },
} satisfies Record<string, Text>;

const unloaded = (what: Text, strategy: string): Explanation => ({
  what,
  means: INCOMPLETE,
  remedy: { en: 'Have an engineer start its backfill.', zh: '请工程师发起全量加载。' },
  command: `kdflow backfill ${strategy}`,
});

export const problems = {
  fault: (fault: FaultReport) => explainFault(fault),
  noRows: () => faults.NoRows(KINGDEE),
  lostFields: ({ fields }: { fields: string[] }) => ({
    ...faults.FieldLost(KINGDEE),
    what: {
      en: `Kingdee no longer gives ${fields.join(', ')}, so the table keeps the old values.`,
      zh: `金蝶不再返回字段 ${fields.join('、')}，表中保留的是旧值。`,
    },
  }),
  neededFields: ({ fields }: { fields: string[] }) => ({
    what: {
      en: `Kingdee does not give ${fields.join(', ')}, which the views or the totals need.`,
      zh: `金蝶没有返回视图或合计所需的字段 ${fields.join('、')}。`,
    },
    means: {
      en: 'Views leave out the rows that they cannot judge, totals are incomplete, and no month can be closed.',
      zh: '视图会缺少无法判断的行，合计不完整，也无法结账。',
    },
    remedy: {
      en: `Let the Kingdee user see each, or correct its key. To do without, give the mirror waive: [${fields.join(', ')}].`,
      zh: `请为同步用户开放这些字段，或改正字段标识。如果确实不需要，请在镜像策略中加上 waive: [${fields.join(', ')}]。`,
    },
  }),
  unreadableViews: ({ views, makerGone }: { views: string[]; makerGone: boolean }) => ({
    what: {
      en: `These views cannot be read${makerGone ? ', since the MySQL account that made them is gone or locked' : ''}: ${views.join(', ')}.`,
      zh: `以下视图无法读取${makerGone ? '，因为创建它们的 MySQL 账号已被删除或锁定' : ''}：${views.join('、')}。`,
    },
    means: { en: 'Reports that use them fail.', zh: '使用这些视图的报表会报错。' },
    ...APPLY,
  }),
  unfilled: ({ table }: { table: string }) => ({
    what: {
      en: `The table ${table} is not filled yet, so its views and totals are incomplete until its reload ends.`,
      zh: `表 ${table} 尚未填充完毕，在重新加载结束前，其视图和合计都不完整。`,
    },
    means: INCOMPLETE,
    remedy: {
      en: 'The reload runs by itself, once the workers have the new config and the heavy hours allow it.',
      zh: '同步服务使用新配置后，会在允许的大作业时段内自动重新加载。',
    },
  }),
  differs: ({ strategy, count, examples }: Examples) => ({
    what: {
      en: `Differs from Kingdee in ${plural(count, 'bill')}: ${names(examples, count).en}.`,
      zh: `有 ${grouped(count)} 张单据与金蝶不一致：${names(examples, count).zh}。`,
    },
    means: { en: 'Reports are wrong for these bills.', zh: '报表中这些单据的数据有误。' },
    remedy: RECONCILE,
    command: `kdflow reconcile ${strategy}`,
  }),
  held: ({ strategy, count, examples }: Examples) => ({
    ...faults.RemovalRefused(KINGDEE),
    what: {
      en: `Kingdee no longer gives rows of ${plural(count, 'bill')}, and the guard holds them: ${names(examples, count).en}. That may be a lost permission.`,
      zh: `有 ${grouped(count)} 张单据的数据在金蝶中查不到了，可能是权限被收回，因此暂未删除：${names(examples, count).zh}。`,
    },
    command: `kdflow reconcile ${strategy} --dry-run`,
  }),
  copyDiffers: ({ strategy, count, examples }: Examples) => ({
    what: {
      en: `Differs from the hub in ${plural(count, 'bill')}: ${names(examples, count).en}.`,
      zh: `有 ${grouped(count)} 张单据与中间库不一致：${names(examples, count).zh}。`,
    },
    means: WRONG_IN_COPY,
    remedy: RECONCILE,
    command: `kdflow reconcile ${strategy}`,
  }),
  heldInCopy: ({ strategy, count, examples }: Examples) => ({
    what: {
      en: `The copy has rows of ${plural(count, 'bill')} that the hub lacks, and the guard holds them: ${names(examples, count).en}.`,
      zh: `副本中有 ${grouped(count)} 张单据的数据是中间库没有的，暂未删除：${names(examples, count).zh}。`,
    },
    means: WRONG_IN_COPY,
    remedy: {
      en: 'Ask an engineer whether someone added them to the copy, or a new condition leaves them out. Then let them go, or correct that.',
      zh: '请工程师确认这些数据是有人写入副本的，还是被新的条件排除了，然后确认删除或改正。',
    },
    command: `kdflow reconcile ${strategy} --dry-run`,
  }),
  countsDiffer: ({ strategy, count }: Omit<Examples, 'examples'>) => ({
    what: {
      en: `Kingdee's count differs from the table's by ${plural(count, 'row')}. So large a repair waits for the heavy hours.`,
      zh: `金蝶的行数与表中相差 ${grouped(count)} 行。修复的工作量较大，要等到大作业时段。`,
    },
    means: { en: 'Reports are wrong until then.', zh: '在此之前，报表的数据有误。' },
    remedy: { en: 'If that is too late, have an engineer repair it now.', zh: '如果等不及，请工程师立即修复。' },
    command: `kdflow sync ${strategy} --now`,
  }),
  unproven: ({ strategy, count, examples }: Examples) => ({
    what: {
      en: `Unproven in ${plural(count, 'bill')}: ${names(examples, count).en}.`,
      zh: `有 ${grouped(count)} 张单据无法确认是否与金蝶一致：${names(examples, count).zh}。`,
    },
    means: { en: 'Reports may be wrong for these bills.', zh: '报表中这些单据的数据可能有误。' },
    remedy: RECONCILE,
    command: `kdflow reconcile ${strategy}`,
  }),
  deadLetters: ({
    strategy,
    count,
    examples,
    bills,
    awaiting = 0,
  }: Examples & { bills?: number; awaiting?: number }) => ({
    what: {
      en: `${plural(count, 'dead letter')}: ${names(examples, bills).en}.`,
      zh: `有 ${grouped(count)} 行异常数据（死信）：${names(examples, bills).zh}。`,
    },
    means: {
      en: 'These rows are missing from reports, or are not up to date. The rest keeps syncing.',
      zh: '报表缺少这些行，或这些行不是最新的。其余数据照常同步。',
    },
    remedy: letterRemedy(count, awaiting),
    command: `kdflow dead-letters ${strategy}`,
  }),
  lateChanges: ({
    strategy,
    month,
    changes,
    examples,
  }: Omit<Examples, 'count'> & { month: string; changes: number }) => ({
    what: {
      en: `${month} is closed, and has ${plural(changes, 'change')} that nobody has acknowledged${examples.length > 0 ? `: ${names(examples).en}` : ''}.`,
      zh: `${month} 已结账，之后有 ${grouped(changes)} 处变动尚未确认${examples.length > 0 ? `：${names(examples).zh}` : ''}。`,
    },
    means: {
      en: 'Reports follow Kingdee, so they may no longer match the proof that was signed.',
      zh: '报表已随金蝶更新，可能与已签字的核对结果不符。',
    },
    remedy: {
      en: 'Have finance look at the changes, and acknowledge them or reopen the month.',
      zh: '请财务查看这些变动，然后确认，或者反结账。',
    },
    command: `kdflow months ${strategy} --month ${month}`,
  }),
  overdue: ({ strategy, whole, age }: { strategy: string; whole: boolean; age: number }) => ({
    what: {
      en: `No ${whole ? 'full reconcile' : 'reconcile of recent bills'} has succeeded for ${lengthOfTime(age).en}.`,
      zh: `已有 ${lengthOfTime(age).zh}没有成功完成${whole ? '全量' : '近期单据的'}对账修复。`,
    },
    means: {
      en: 'A change that the syncs cannot see may be missing from reports.',
      zh: '增量同步发现不了的变动可能还没有反映到报表中。',
    },
    remedy: RECONCILE,
    command: `kdflow reconcile ${strategy}`,
  }),
  stalled: ({ job, age }: { job: JobKind; age: number }) => ({
    what: {
      en: `The ${job} has made no progress for ${lengthOfTime(age).en}.`,
      zh: `${jobKinds[job].zh}已有 ${lengthOfTime(age).zh}没有进展。`,
    },
    means: effects.stopped,
    remedy: {
      en: "Have an engineer open the strategy's workflow in Temporal, which shows what the job waits for, or why it is ended.",
      zh: '请工程师在 Temporal 中打开该策略的工作流，查看作业在等待什么，或者为何被终止。',
    },
  }),
  stale: ({ age, because }: { age: number; because?: keyof typeof WHILE_STALE }) => ({
    what: {
      en: `Stale: no good sync for ${lengthOfTime(age).en}.`,
      zh: `数据已过期：${lengthOfTime(age).zh}没有成功同步。`,
    },
    means: effects.behind,
    remedy: because
      ? WHILE_STALE[because]
      : {
          en: 'If it is paused, resume it. If not, have an engineer check the workers, Temporal and the schedule.',
          zh: '如果策略已暂停，请恢复；否则请工程师检查同步服务、Temporal 和定时计划。',
        },
  }),
  neverLoaded: ({ strategy }: { strategy: string }) =>
    unloaded({ en: 'It has never been loaded.', zh: '还没有做过全量加载。' }, strategy),
  needsBackfill: ({ strategy }: { strategy: string }) =>
    unloaded({ en: 'It needs a new backfill.', zh: '需要重新全量加载。' }, strategy),
  backfilling: () => ({
    what: { en: 'Its backfill has not finished yet.', zh: '全量加载尚未完成。' },
    means: INCOMPLETE,
    remedy: { en: 'Wait for it to finish.', zh: '请等待加载完成。' },
  }),

  notApplied: () => ({
    what: { en: 'It has not been applied.', zh: '该策略的配置尚未应用。' },
    means: { en: 'Nothing is synced for it yet.', zh: '该策略还没有开始同步。' },
    ...APPLY,
  }),
  applyStopped: () => ({
    what: { en: 'The last apply stopped half way.', zh: '上一次应用配置中途停止了。' },
    means: {
      en: 'Some tables, views or schedules may not match the config yet.',
      zh: '部分表、视图或定时计划可能还与配置不一致。',
    },
    ...APPLY,
  }),
  configDiffers: () => ({
    what: { en: 'This config differs from the one that was applied.', zh: '当前配置与已应用的配置不一致。' },
    means: { en: 'Reports follow the config that was applied.', zh: '报表仍以已应用的配置为准。' },
    remedy: APPLY.remedy,
  }),
  noSchedule: () => ({
    what: { en: 'Temporal has no schedule for it.', zh: 'Temporal 中没有该策略的定时计划。' },
    means: effects.stopped,
    ...APPLY,
  }),
  noWorker: () => ({
    what: { en: 'No worker is running.', zh: '同步服务（worker）没有运行。' },
    means: NO_SYNCS,
    remedy: { en: 'Have an engineer start one.', zh: '请工程师启动同步服务。' },
    command: 'kdflow worker',
  }),
  hubAway: ({ detail }: { detail: string }) => ({
    what: { en: 'kdflow cannot use the MySQL database.', zh: 'kdflow 无法使用 MySQL 中间库。' },
    means: NO_SYNCS,
    remedy: {
      en: "Ask the database's administrator whether it is up, and check the network and the account.",
      zh: '请数据库管理员确认 MySQL、网络和账号是否正常。',
    },
    detail,
  }),
  hubNotReady: ({ detail }: { detail: string }) => ({
    what: {
      en: 'The MySQL database is not set up for this version of kdflow.',
      zh: 'MySQL 中间库尚未按当前版本的 kdflow 初始化。',
    },
    means: NO_SYNCS,
    ...APPLY,
    detail,
  }),
  webhookFails: ({ why }: { why: string }) => ({
    what: { en: 'Notices do not arrive at the webhook.', zh: '通知无法送达 webhook。' },
    means: {
      en: 'Syncs go on, but nobody is told when one fails. Notices wait for three days.',
      zh: '同步不受影响，但出现故障时无人收到通知。未送达的通知会保留三天。',
    },
    remedy: {
      en: "Have an engineer check the robot's address, secret and keywords, and send a test.",
      zh: '请工程师检查机器人的地址、密钥和关键词，并发送一条测试通知。',
    },
    command: 'kdflow check --send-test',
    detail: why,
  }),
  temporalAway: ({ detail }: { detail: string }) => ({
    what: { en: 'Temporal, which runs the jobs, does not answer.', zh: '调度服务 Temporal 没有响应。' },
    means: NO_SYNCS,
    remedy: { en: 'Have an engineer check Temporal and the network.', zh: '请工程师检查 Temporal 和网络。' },
    detail,
  }),
} satisfies Record<string, (args: never) => Explanation>;

type Entries = typeof problems;

export type Message = { [Key in keyof Entries]: { key: Key; args: Parameters<Entries[Key]>[0] } }[keyof Entries];

export const explain = ({ key, args }: Message): Explanation => (problems[key] as (args: unknown) => Explanation)(args);

export const NO_ROWS = verdicts.noRows.en.replace(/\.$/, '');
export const NO_WORKER = 'No worker is running. Start one: kdflow worker';

/** One line of English for engineers and their monitors, which match on its words. */
export function lineFor(message: Message): string {
  const { what, remedy, command, detail } = explain(message);
  switch (message.key) {
    case 'noRows':
      return `${NO_ROWS}. If it is truly empty, sync with --allow-empty.`;
    case 'lostFields':
    case 'neededFields':
      return `${what.en} ${remedy.en}`;
    case 'held':
    case 'heldInCopy':
      return `${what.en} If they should go, run: kdflow sync ${message.args.strategy} --allow-deletes`;
    case 'deadLetters':
      return `${what.en}${message.args.awaiting ? ` ${remedy.en}` : ''} See: ${command}`;
    case 'lateChanges':
      return `${what.en} See: ${command}`;
    case 'webhookFails':
      return `${what.en} ${detail} To try it: ${command}`;
    case 'noWorker':
      return `${NO_WORKER}. This is the last state that one saved.`;
    default:
      return detail ?? (command ? `${what.en} Run: ${command}` : what.en);
  }
}
