// The words for actions and their outcomes.
import { names, type Text } from '../../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../../activities/contract/words.js';

const NAMED = 5;

export const actions = {
  pause: { en: 'Pause', zh: '暂停' },
  resume: { en: 'Resume', zh: '恢复' },
  sync: { en: 'Sync now', zh: '立即同步' },
  verify: { en: 'Verify', zh: '与金蝶核对' },
  'remove-held': { en: 'Let the ticked bills go', zh: '确认删除所选单据' },
  'replay-bill': { en: 'Replay the bill', zh: '重新拉取该单据' },
  'replay-letters': { en: 'Replay the dead letters', zh: '重新拉取异常数据' },
  prove: { en: 'Prove', zh: '开始核对' },
  close: { en: 'Close the month', zh: '结账' },
  acknowledge: { en: 'Acknowledge changes', zh: '确认变动' },
  reopen: { en: 'Reopen the month', zh: '反结账' },
  'sign-gaps': { en: 'Sign gaps', zh: '签认勾稽差额' },
  accept: { en: 'Accept dead letters', zh: '接受异常数据' },
  unaccept: { en: 'Take back an acceptance', zh: '取消接受' },
};

export const acting = {
  pauseAll: { en: 'Pause all', zh: '全部暂停' },
  allStrategies: { en: 'all strategies', zh: '全部策略' },
  pauseMeans: {
    en: 'kdflow stops calling Kingdee and writing, after the batch under way. Reports fall behind, and catch up when it goes on.',
    zh: '处理完当前批次后，kdflow 将停止调用金蝶和写入数据。暂停期间报表会滞后，恢复后会自动补齐。',
  },
  reason: { en: 'Reason', zh: '暂停原因' },
  until: (zone: string): Text => ({
    en: `Go on by itself at (${zone}; optional)`,
    zh: `自动恢复时间（${zone}，可不填）`,
  }),
  noReason: { en: 'Give a reason, so that others know why.', zh: '请填写暂停原因，方便其他同事了解。' },
  badUntil: { en: 'The end must lie ahead, and within a year.', zh: '自动恢复时间必须晚于现在，且在一年以内。' },
  endsAt: (time: string): Text => ({ en: `until ${time}`, zh: `至 ${time}` }),
  thisMachine: { en: 'someone on this machine', zh: '本机用户' },
  none: { en: 'Nobody has done anything in the console yet.', zh: '还没有人在控制台中执行过操作。' },
  onlyHere: {
    en: 'What engineers do with the command or in the Temporal UI is in the list of jobs and in Temporal.',
    zh: '工程师通过命令行或 Temporal 界面执行的操作，请在作业列表和 Temporal 中查看。',
  },
};

export const ops = {
  onlyLooks: {
    en: 'Your login may only look, so there are no buttons. Ask an operator to act.',
    zh: '您的账号只能查看，因此没有操作按钮。如需操作，请联系有操作权限的同事。',
  },
  lift: { en: 'Resume', zh: '恢复' },
  liftOne: { en: 'Lift this pause', zh: '解除这一条暂停' },
  liftAll: (reason?: string, by?: string): Text => ({
    en: `Lift “Pause all”${reason ? `: ${reason}` : ''}${by ? ` (${by})` : ''}`,
    zh: `解除“全部暂停”${reason ? `：${reason}` : ''}${by ? `（${by}）` : ''}`,
  }),
  tryAgain: { en: 'Try again now', zh: '立即重试' },
  endsAt: (time: string): Text => ({ en: `This pause ends at ${time}.`, zh: `这一条暂停将于 ${time} 自动解除。` }),
  signed: (count: number): Text => ({ en: `${plural(count, 'gap')} signed.`, zh: `已签认 ${grouped(count)} 项差额。` }),
  pauseEnded: { en: 'A pause ended at its set time', zh: '暂停到期，自动解除' },
  pausedBy: (by: string): Text => ({ en: `paused by ${by}`, zh: `由 ${by} 暂停` }),
  mended: { en: 'put right since', zh: '此后已修复' },
  nobody: { en: 'kdflow', zh: 'kdflow' },
  about: (strategies: string[], said: Text): Text => ({
    en: `${names(strategies.slice(0, NAMED), strategies.length).en}: ${said.en}`,
    zh: `${names(strategies.slice(0, NAMED), strategies.length).zh}：${said.zh}`,
  }),
  noReason: {
    en: 'An earlier release recorded why in English alone.',
    zh: '原因由旧版本记录，只有英文，见技术详情。',
  },
  changed: (rows: number, bills: string[], total: number): Text => ({
    en: `${plural(rows, 'row')}, of ${names(bills, total).en}.`,
    zh: `共 ${grouped(rows)} 行：${names(bills, total).zh}。`,
  }),
  noneChanged: {
    en: 'Nothing was changed: those rows are as you ask already, or are no dead letters any more.',
    zh: '没有改动：所选的行已是这个状态，或已不再是异常数据。',
  },
  checkFirst: {
    en: 'Look each bill up in Kingdee as another user. Tick those that were really deleted. Each is read once more, and goes only if Kingdee still does not give it.',
    zh: '请先用其他用户在金蝶中查找这些单据，再勾选确已删除的。kdflow 会重新读取所选单据，金蝶仍不返回的才会删除。',
  },
  noOutcome: {
    en: "Its workflow was ended in Temporal before it had a result. The job may still have run: see the strategy's jobs.",
    zh: '该操作的工作流在得出结果之前已在 Temporal 中被终止。任务仍可能已经执行，请查看该策略的任务记录。',
  },
  notHeld: (bills: string[]): Text => ({
    en: `Nothing was removed, since these are no longer held: ${names(bills).en}.`,
    zh: `没有删除任何数据，因为这些单据已不在暂缓删除之列：${names(bills).zh}。`,
  }),
};

export const actionOutcomes = {
  asked: { en: 'no answer yet', zh: '尚无结果' },
  started: { en: 'started', zh: '已提交' },
  noWorker: { en: 'sent, and waits for a worker', zh: '已提交，等待同步服务启动' },
  paused: { en: 'sent, and waits for the pause to end', zh: '已提交，等待暂停解除' },
  done: { en: 'done', zh: '已执行' },
  unchanged: { en: 'nothing changed', zh: '没有改动' },
  cancelled: { en: 'cancelled', zh: '已取消' },
  refused: { en: 'refused', zh: '被拒绝' },
  failed: { en: 'failed', zh: '失败' },
  unconfirmed: { en: 'not confirmed', zh: '未能确认' },
};
