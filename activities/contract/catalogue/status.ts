// The words of `kdflow status`. Times are given as they should be shown.
import { grouped } from '../words.js';
import { lengthOfTime, type Text } from './text.js';

export const headings = {
  strategy: { en: 'Strategy', zh: '策略' },
  state: { en: 'State', zh: '状态' },
  synced: { en: 'Synced', zh: '上次同步' },
  rows: { en: 'Rows', zh: '行数' },
  letters: { en: 'Dead letters', zh: '异常数据' },
  verdict: { en: 'Verdict', zh: '核对结论' },
  now: { en: 'Now', zh: '当前' },
};

export const states = {
  paused: { en: 'paused', zh: '已暂停' },
  pausing: { en: 'pausing', zh: '暂停中' },
  failing: { en: 'failing', zh: '故障' },
  stale: { en: 'stale', zh: '已过期' },
};

/** As short as a table needs: 5m, 3h, 2d. */
function age(milliseconds: number): Text {
  const { en, zh } = lengthOfTime(milliseconds);
  return { en: en.replace(/ (\w).*/, '$1'), zh: zh.replace(' ', '') };
}

export const status = {
  frozen: (objects: string[]): Text => ({
    en: `These tables, views or columns are no longer kept up to date, since they have left the config: ${objects.join(', ')}. Drop them once nothing reads them.`,
    zh: `以下表、视图或列已不在配置中，不再更新：${objects.join('、')}。确认无人使用后请删除。`,
  }),
  never: { en: 'never', zh: '从未' },
  ago: (milliseconds: number): Text => ({ en: `${age(milliseconds).en} ago`, zh: `${age(milliseconds).zh}前` }),
  verdict: (outcome: Text, mark: string, milliseconds: number): Text => ({
    en: `${outcome.en}${mark} ${age(milliseconds).en}`,
    zh: `${outcome.zh}${mark} ${age(milliseconds).zh}前`,
  }),
  colon: { en: ': ', zh: '：' },
  until: (time: string): Text => ({ en: `until ${time}`, zh: `${time} 自动恢复` }),
  by: (who: string): Text => ({ en: `by ${who}`, zh: `操作人 ${who}` }),
  nextAttempt: (time: string): Text => ({ en: `next attempt at ${time}`, zh: `${time} 再次尝试` }),
  waiting: { en: 'waiting', zh: '等待中' },
  quiet: (connection: string, until: string): Text => ({
    en: `${connection} is in its quiet hours until ${until}. Its syncs go on by themselves then.`,
    zh: `${connection} 处于静默时段，${until} 自动继续同步。`,
  }),
  schedulePaused: { en: 'schedule paused', zh: '定时计划已暂停' },
  accepted: (count: number): Text => ({
    en: `${grouped(count)} of its dead letters accepted`,
    zh: `已接受 ${grouped(count)} 行异常数据`,
  }),
  ignored: (time: string, why: string): Text => ({
    en: `Ignored a signal at ${time}: ${why}`,
    zh: `${time} 忽略了一个信号：${why}`,
  }),
  lastSync: (time: string): Text => ({ en: `Last good sync: ${time}`, zh: `上次成功同步：${time}` }),
  nextRun: (time: string): Text => ({ en: `Next run: ${time}`, zh: `下次运行：${time}` }),
  lastVerdict: (time: string, summary: Text): Text => ({
    en: `Last verified: ${time}. ${summary.en}`,
    zh: `上次核对：${time}。${summary.zh}`,
  }),
  command: { en: 'Command: ', zh: '命令：' },
  zone: (zone: string): Text => ({ en: `Times are in ${zone}.`, zh: `时间均为 ${zone} 时区。` }),
  estimated: { en: '~ is an estimate: name one strategy to count it.', zh: '~ 为估计值，指定单个策略可得到精确行数。' },
  inPart: { en: '* covered only some bills.', zh: '* 表示只核对了部分单据。' },
  healthy: { en: 'No problems.', zh: '没有发现问题。' },
};
