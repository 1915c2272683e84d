// The words for how the installation and each strategy are doing. Problems and faults are in the catalogue.
import { names, type Text } from '../../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../../activities/contract/words.js';

const strategies = (count: number): string => (count === 1 ? '1 strategy' : `${grouped(count)} strategies`);

export const answers = {
  fine: { en: 'Everything is fine.', zh: '一切正常。' },
  attention: (count: number, total: number): Text => ({
    en: `${grouped(count)} of ${strategies(total)} ${count === 1 ? 'needs' : 'need'} attention.`,
    zh: `${grouped(total)} 个策略中有 ${grouped(count)} 个需要处理。`,
  }),
  held: (some: Text): Text => ({ en: `Nothing is failing: ${some.en}.`, zh: `没有故障：${some.zh}。` }),
  inState: (count: number, state: Text): Text => ({
    en: `${count} ${state.en.toLowerCase()}`,
    zh: `${count} 个策略${state.zh}`,
  }),
  stopped: { en: 'Nothing is being synced.', zh: '同步已全部停止。' },
  cannotTell: { en: 'kdflow cannot tell now.', zh: '目前无法判断同步是否正常。' },
  none: { en: 'The config has no strategies yet.', zh: '配置中还没有任何策略。' },
  allHealthy: (total: number): Text => ({
    en: `${total === 1 ? 'The strategy is' : `All ${strategies(total)} are`} healthy.`,
    zh: `${grouped(total)} 个策略全部运行正常。`,
  }),
  lastKnown: { en: 'Below is the last that was known.', zh: '以下是最后一次记录的情况。' },
};

export const states = {
  healthy: { en: 'Healthy', zh: '正常' },
  unknown: { en: 'Unknown', zh: '未知' },
  failing: { en: 'Failing', zh: '故障' },
  differs: { en: 'Not equal', zh: '有差异' },
  overdue: { en: 'Overdue', zh: '对账逾期' },
  stale: { en: 'Stale', zh: '已过期' },
  'dead-letters': { en: 'Dead letters', zh: '有异常数据' },
  'closed-month': { en: 'Late changes', zh: '结账后有变动' },
  'never-loaded': { en: 'Not loaded', zh: '未加载' },
  setup: { en: 'Check the config', zh: '配置待处理' },
  loading: { en: 'Loading', zh: '加载中' },
  paused: { en: 'Paused', zh: '已暂停' },
  pausing: { en: 'Pausing', zh: '暂停中' },
  schedulePaused: { en: 'Schedule paused', zh: '定时已暂停' },
  retrying: { en: 'Retrying', zh: '重试中' },
};

export const status = {
  whatToDo: { en: 'What to do: ', zh: '处理办法：' },
  look: { en: 'See them', zh: '查看' },
  idle: { en: 'idle', zh: '空闲' },
  waiting: { en: 'waiting', zh: '等待中' },
  notCompared: { en: 'not compared yet', zh: '尚未核对' },
  inPart: { en: 'in part', zh: '部分单据' },
  moreJobs: (count: number): Text => ({ en: `${plural(count, 'more job')} queued`, zh: `另有 ${count} 个作业排队` }),
  nextTry: (time: string): Text => ({ en: `next attempt at ${time}`, zh: `${time} 再次尝试` }),
  quietUntil: (time: string): Text => ({ en: `quiet hours until ${time}`, zh: `静默时段，至 ${time}` }),
  staleAt: (time: string): Text => ({ en: `stale from ${time}`, zh: `${time} 起视为过期` }),
  pausedSince: (time: string, by?: string): Text => ({
    en: `Paused${by ? ` by ${by}` : ''} at ${time}.`,
    zh: `${by ? `由 ${by} ` : ''}于 ${time} 暂停。`,
  }),
  pausedUntil: (time: string): Text => ({ en: `It goes on by itself at ${time}.`, zh: `将于 ${time} 自动恢复。` }),
  pausedUntilResumed: { en: 'It stays paused until someone resumes it.', zh: '需要手动恢复。' },
  schedulesPaused: (schedules: string[]): Text => ({
    en: `Someone paused these schedules in the Temporal UI: ${names(schedules).en}.`,
    zh: `有人在 Temporal 界面中暂停了这些定时计划：${names(schedules).zh}。`,
  }),
};
