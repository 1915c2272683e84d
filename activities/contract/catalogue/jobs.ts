// Jobs: their kinds, how far they have come, why they wait, and what they counted.
import { describeCounts, type Counts } from '../counts.js';
import type { Wait } from '../faults.js';
import type { Run } from '../jobs.js';
import { describeProgress, type JobStatus, type Phase, type Progress } from '../owner.js';
import { grouped } from '../words.js';
import { lengthOfTime, type Text } from './text.js';

export const phases: Record<Phase | 'unknown', Text> = {
  new: { en: 'new', zh: '未加载' },
  backfilling: { en: 'backfilling', zh: '全量加载中' },
  verifying: { en: 'verifying', zh: '核对中' },
  live: { en: 'live', zh: '已上线' },
  unknown: { en: 'unknown', zh: '未知' },
};

export const jobKinds: Record<Run['kind'], Text> = {
  backfill: { en: 'backfill', zh: '全量加载' },
  sync: { en: 'sync', zh: '增量同步' },
  verify: { en: 'verify', zh: '核对' },
  reconcile: { en: 'reconcile', zh: '对账修复' },
  replay: { en: 'replay', zh: '重新拉取' },
  prove: { en: 'prove', zh: '月度核对' },
  undo: { en: 'undo', zh: '撤销' },
};

export const jobStates: Record<JobStatus['state'], Text> = {
  running: { en: 'running', zh: '运行中' },
  queued: { en: 'queued', zh: '排队中' },
  retrying: { en: 'retrying', zh: '重试中' },
  cancelling: { en: 'cancelling', zh: '取消中' },
};

export const jobOutcomes: Record<Run['outcome'], Text> = {
  done: { en: 'done', zh: '已完成' },
  failed: { en: 'failed', zh: '失败' },
  cancelled: { en: 'cancelled', zh: '已取消' },
  skipped: { en: 'skipped', zh: '已跳过' },
};

/** `until` is a time as it should be shown. */
export const holds: Record<Wait['why'], (until: string) => Text> = {
  quiet: (until) => ({
    en: `waits until ${until}, when the quiet hours end`,
    zh: `处于静默时段，${until} 自动继续`,
  }),
  heavy: (until) => ({
    en: `waits until ${until}, when the heavy hours begin`,
    zh: `等待大作业时段，${until} 自动继续`,
  }),
  'retry-after': (until) => ({
    en: `waits until ${until}, as the receiver asked`,
    zh: `按推送接收方的要求等待，${until} 自动继续`,
  }),
  calls: (until) => ({
    en: `waits until ${until}, for the next day's calls`,
    zh: `今日调用额度已用完，${until} 自动继续`,
  }),
};

/** In Chinese, by their titles. */
export const PASSES: Record<string, string> = {
  'add up and judge': '汇总并得出结论',
  'ask the guard': '评估删除',
  'begin the proof': '开始月度核对',
  'catch up': '读取变动',
  'check the target': '检查目标表',
  compare: '比对',
  confirm: '复核差异',
  count: '核对行数',
  'find the bills': '查找单据',
  finish: '收尾',
  'go live': '上线',
  judge: '得出结论',
  load: '加载',
  'move the cursor': '记录推送位置',
  'move the watermark': '记录同步位置',
  'note the new config': '记录新配置',
  'read the bills': '读取单据',
  'put back': '恢复原值',
  'read the keys': '读取内码',
  remove: '删除',
  repair: '修复',
  send: '推送',
};

export function progress(given: Progress): Text {
  const { step, pass, rows, expectedRows, rowsPerSecond, secondsLeft } = given;
  const parts = [
    `${step ? `${step}: ` : ''}${PASSES[pass] ?? pass}`,
    expectedRows
      ? `${grouped(rows)} / ${grouped(expectedRows)} 行（${Math.floor((rows * 100) / expectedRows)}%）`
      : rows > 0 && `${grouped(rows)} 行`,
    rowsPerSecond && `每秒 ${grouped(rowsPerSecond)} 行`,
    secondsLeft && `约剩 ${lengthOfTime(secondsLeft * 1000).zh}`,
  ];
  return { en: describeProgress(given), zh: parts.filter(Boolean).join('，') };
}

/** In Chinese, by their names. */
export const COUNTS: Record<string, (count: string) => string> = {
  read: (count) => `读取 ${count} 行`,
  missing: (count) => `缺少 ${count} 行`,
  extra: (count) => `多出 ${count} 行`,
  different: (count) => `不一致 ${count} 行`,
  written: (count) => `写入 ${count} 行`,
  removed: (count) => `删除 ${count} 行`,
  putBack: (count) => `恢复原值 ${count} 行`,
  leftAlone: (count) => `未处理的单据 ${count} 张`,
  unsynced: (count) => `上次同步后有变动 ${count} 行`,
  unproven: (count) => `无法确认 ${count} 行`,
  accepted: (count) => `已接受的异常数据 ${count} 行`,
  newDeadLetters: (count) => `新增异常数据（死信）${count} 行`,
  newConflicts: (count) => `新增回写冲突 ${count} 行`,
  newWithdrawn: (count) => `回写后被反审核、作废或删除的单据 ${count} 张`,
};

/** Empty if there is nothing to say. */
export function counted(counts: Counts): Text {
  const byName: Partial<Record<string, number>> = counts;
  const parts = Object.entries(COUNTS).flatMap(([name, say]) => (byName[name] ? say(grouped(byName[name])) : []));
  return { en: describeCounts(counts), zh: parts.join('，') };
}
