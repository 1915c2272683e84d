// The words for actions and their outcomes, and for the field mapping's rules.
import { names, type Text } from '../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../activities/contract/words.js';

const NAMED = 5;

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

export const rules = {
  unlisted: {
    'dead-letter': { en: 'any other code makes the row a dead letter', zh: '其他编码会使该行成为异常数据' },
    keep: { en: 'any other code is kept as it is', zh: '其他编码原样保留' },
    blank: { en: 'any other code leaves it empty', zh: '其他编码留空' },
  },
  required: { en: 'with no match, the row is not written', zh: '找不到时，该行不写入' },
  optional: { en: 'with no match, it stays empty and is reported', zh: '找不到时留空，并列为异常数据' },
  mayBeAbsent: { en: 'stays empty if Kingdee lacks the field', zh: '金蝶没有该字段时留空' },
  needed: { en: 'it is a problem if Kingdee lacks the field', zh: '金蝶没有该字段时报告问题' },
  billAmount: { en: 'the whole bill’s amount, repeated on each line', zh: '整单金额，每行重复，不能按行合计' },
  joinedKey: { en: 'the parts of the key, joined', zh: '由联合主键的各部分拼成' },
  covers: { en: 'Bills that are checked again', zh: '复查的单据' },
  auditedIn: (days: number): Text => ({
    en: `those audited in the last ${plural(days, 'day')}`,
    zh: `最近 ${days} 天内审核的单据`,
  }),
  otherValue: { en: 'If the row has someone else’s value', zh: '目标行已有别人填写的值时' },
  overwritten: { en: 'it is replaced', zh: '覆盖' },
  leftAlone: { en: 'it stays, and is reported', zh: '不覆盖，并列为异常数据' },
  withdrawn: { en: 'If a bill is un-audited, voided or deleted', zh: '单据被反审核、作废或删除时' },
  onWithdrawn: {
    list: { en: 'its number stays, and is reported', zh: '保留已回写的编号，并列为异常数据' },
    clear: { en: 'its number is cleared', zh: '清除已回写的编号' },
  },
  keyPart: { en: 'part of the key', zh: '联合主键的一部分' },
  key: { en: 'A row is known by', zh: '联合主键' },
  open: { en: 'Read again each hour', zh: '每小时重新读取的单据' },
};
