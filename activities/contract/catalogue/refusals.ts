// Why a request is refused, or a job cannot go on, where the fault's kind alone does not say.
import type { JobKind } from '../jobs.js';
import { grouped } from '../words.js';
import { jobKinds } from './jobs.js';
import { names, type Text } from './text.js';

const quoted = (typed: string): string => JSON.stringify(typed.slice(0, 100));

export const ofRequests = {
  noStrategy: (typed: string): Text => ({
    en: `There is no strategy ${quoted(typed)}.`,
    zh: `没有名为 ${quoted(typed)} 的策略。`,
  }),
  unnamedStrategy: (example: string): Text => ({
    en: `The input must name a strategy, as in {"strategy":"${example}"}.`,
    zh: '没有指定策略。',
  }),
  otherStrategy: (name: string): Text => ({
    en: `It names another strategy than ${name}, which it was sent to.`,
    zh: `请求发给了 ${name}，其中指定的却是另一个策略。`,
  }),
  group: (typed: string, members: string[]): Text => ({
    en: `${typed} stands for one strategy in each data centre: ${members.join(', ')}. Name one.`,
    zh: `${typed} 在每个数据中心各有一个策略，请指定其中之一：${members.join('、')}。`,
  }),
  renamed: (from: string, to: string): Text => ({
    en: `${from} has been renamed to ${to}.`,
    zh: `${from} 已改名为 ${to}。`,
  }),
  noOption: (kind: JobKind, typed: string): Text => ({
    en: `A ${kind} has no option ${quoted(typed)}.`,
    zh: `${jobKinds[kind].zh}没有 ${quoted(typed)} 这个选项。`,
  }),
  badOption: (option: string, problem: string): Text => ({
    en: `"${option}" ${problem}.`,
    zh: option.startsWith('bill') ? '单据编号为空、过长或过多。' : `选项 ${option} 的值无效。`,
  }),
  badDate: (option: string, problem: string): Text => ({
    en: `"${option}": ${problem}`,
    zh: `${option} 不是有效的日期，请写成 2026-03-01 的形式。`,
  }),
  datesReversed: (first: string, last: string): Text => ({
    en: `"${first}" must come before "${last}".`,
    zh: '开始时间必须早于结束时间。',
  }),
  daysAndRange: { en: 'Give either "days" or a time range, not both.', zh: '天数和时间范围只能指定一个。' },
  billsAndTime: { en: 'Give either bills or a time, not both.', zh: '单据和时间只能指定一个。' },
  severalWindows: {
    en: 'Give only one of a month, a range of business dates, and a range of change dates.',
    zh: '月份、业务日期范围和修改日期范围只能指定一个。',
  },
  whatToReplay: {
    en: 'A replay takes exactly one of a time range, {"from":"2026-03-01","to":"2026-03-31"}; bill numbers, {"bills":["FBDC000123"]}; or the dead letters, {"deadLetters":true}.',
    zh: '重新拉取时，时间范围、单据编号和异常数据必须且只能指定一个。',
  },
  whatToAccept: {
    en: 'Say which dead letters: all of them, or those of some bills or of a column.',
    zh: '请指定要接受的异常数据：全部、某些单据的，或某一列的。',
  },
  onlySyncs: (name: string, kind: JobKind): Text => ({
    en: `${name} writes nothing, so it has no ${kind}. Its only job is sync.`,
    zh: `${name} 只用于保持金蝶会话，不写入数据，因此不能${jobKinds[kind].zh}。`,
  }),
  cannotCompare: (name: string): Text => ({
    en: `${name} cannot ask its receiver what it holds. A backfill sends every bill again.`,
    zh: `${name} 无法查询接收方已有的数据，因此不能核对。全量加载会重新推送全部单据。`,
  }),
  lostBillList: {
    en: "The hub has lost this replay's bill numbers. Ask for it again.",
    zh: '中间库中已找不到这次重新拉取的单据编号，请重新提交。',
  },
  cannotUndo: (name: string, kind: string): Text => ({
    en: `${name} is a ${kind}. Only a mirror's or a write-back's job can be undone.`,
    zh: `${name} 的作业不能撤销。只有镜像和回写的作业可以撤销。`,
  }),
  nothingToUndo: (name: string, job: string): Text => ({
    en: `${name} has no changes on record for the job ${job}. It may have changed nothing, been a first load, or be older than the journal.`,
    zh: `${name} 没有作业 ${job} 的变动记录。该作业可能没有改动数据、是首次加载，或早于变动记录的保留期。`,
  }),
  startedByHand: {
    en: 'An owner cannot be started by hand.',
    zh: 'owner 工作流不能手动发起。',
  },
};

export const ofPauseEnds = {
  unreadable: {
    en: 'is not a time. Write 18:00, 2026-03-01 08:00, or a length such as 2h',
    zh: '不是有效的时间',
  },
  passed: { en: 'has passed', zh: '已经过去' },
  tooLate: { en: 'is more than a year away', zh: '在一年以后' },
  refused: (typed: string, why: Text): Text => ({
    en: `The end of the pause, ${JSON.stringify(typed.slice(0, 60))}, ${why.en}. Nothing was paused.`,
    zh: `自动恢复时间${why.zh}，因此没有暂停。`,
  }),
};

export const ofOwners = {
  paused: (name: string): Text => ({ en: `${name} is paused.`, zh: `${name} 已暂停。` }),
  backfilling: (name: string): Text => ({ en: `${name} is being backfilled.`, zh: `${name} 正在全量加载。` }),
  notLive: (name: string): Text => ({ en: `${name} is not live yet.`, zh: `${name} 还没有完成全量加载。` }),
  nowKeepAlive: (name: string): Text => ({
    en: `${name} is a keep-alive now.`,
    zh: `${name} 现在只用于保持金蝶会话。`,
  }),
  noLongerKeepAlive: (name: string): Text => ({
    en: `${name} is no longer a keep-alive.`,
    zh: `${name} 已不再用于保持金蝶会话。`,
  }),
  tooManyRequests: (name: string, most: number): Text => ({
    en: `${name} has ${most} requests waiting, which is its limit. Ask again when some have ended.`,
    zh: `${name} 已有 ${most} 个请求在排队，达到上限。请等其中一些结束后再提交。`,
  }),
  tooManyPauses: (name: string, most: number): Text => ({
    en: `${name} has ${most} pauses, which is its limit. It stays paused.`,
    zh: `${name} 已有 ${most} 条暂停，达到上限，因此没有新增。策略仍处于暂停状态。`,
  }),
  badInput: (signal: string, takes: string, name: string, undone: string): Text => ({
    en: `${signal} takes ${takes} for ${name} alone. ${undone}`,
    zh: `发给 ${name} 的 ${signal} 信号内容有误，没有执行。`,
  }),
  noJob: (name: string): Text => ({ en: `${name} has no job to cancel.`, zh: `${name} 没有可以取消的作业。` }),
  noSignal: (name: string): Text => ({ en: `There is no signal "${name}".`, zh: `没有名为 ${name} 的信号。` }),
  ownSignal: (name: string): Text => ({ en: `${name} is for kdflow itself.`, zh: `${name} 只供 kdflow 内部使用。` }),
};

export const ofMonths = {
  unnamed: { en: 'Say which month, as in {"month":"2026-03"}.', zh: '没有指定月份。' },
  unreadable: (problem: string): Text => ({ en: problem, zh: '月份无效，请写成 2026-03 的形式。' }),
  undated: (name: string): Text => ({
    en: `${name} has no business date.`,
    zh: `${name} 没有配置业务日期，无法按月份处理。`,
  }),
  noTable: (name: string): Text => ({
    en: `${name} keeps no table, so it has no months.`,
    zh: `${name} 没有自己的表，无法按月份处理。`,
  }),
  noColumn: (name: string, typed: string): Text => ({
    en: `${name} has no column ${quoted(typed)} to group by.`,
    zh: `${name} 没有可用于分组的列 ${quoted(typed)}。`,
  }),
  noGrouping: { en: '"by" names no column.', zh: '没有指定用于分组的列。' },
  tooManyTotals: (by: string[], most: number): Text => ({
    en: `Grouping by ${by.join(', ')} makes more than ${grouped(most)} totals.`,
    zh: `按 ${by.join('、')} 分组会产生超过 ${grouped(most)} 个合计，请减少分组的列。`,
  }),
  noProof: (id: string): Text => ({
    en: `There is no proof ${quoted(id)}.`,
    zh: `没有编号为 ${quoted(id)} 的核对记录。`,
  }),
  noSigner: { en: 'Say who is doing this, with --by.', zh: '没有填写操作人。' },
  notClosed: (name: string, month: string): Text => ({
    en: `${month} of ${name} is not closed.`,
    zh: `${name} 的 ${month} 尚未结账，或已被反结账。`,
  }),
  noNote: { en: 'Nothing was signed. Give a note that explains the gap.', zh: '没有签认。请填写差额的说明。' },
};

export const ofTraces = {
  noBills: (name: string): Text => ({ en: `${name} holds no bills.`, zh: `${name} 不保存单据。` }),
  follower: (name: string, mirror: string): Text => ({
    en: `The bills of ${name} are those of ${mirror}.`,
    zh: `${name} 的单据来自 ${mirror}，请在该策略中查看。`,
  }),
  noPast: { en: '--as-of is for a mirror.', zh: '只有镜像策略可以查看过去某一时刻的内容。' },
  tooEarly: (name: string, start: string): Text => ({
    en: `The journal of ${name} goes back only to ${start}.`,
    zh: `${name} 的变动记录最早只到 ${start}。`,
  }),
};

export const ofSelections = {
  noNumbers: (form: string): Text => ({
    en: `Bills of ${form} cannot be selected by number: the strategy has no billNumber.`,
    zh: `策略没有配置单据编号字段（billNumber），无法按编号选择 ${form} 的单据。`,
  }),
  unnumberedRows: (name: string): Text => ({
    en: `The rows of ${name} have no bill numbers.`,
    zh: `${name} 的数据没有单据编号。`,
  }),
  noSetting: (path: string, by: string, key: string): Text => ({
    en: `Rows of ${path} cannot be selected by ${by}: the strategy has no ${key}.`,
    zh: `策略没有配置 ${key}，无法按这个条件选择 ${path} 的数据。`,
  }),
  noChangeDates: (name: string): Text => ({
    en: `${name} has no change dates to select by.`,
    zh: `${name} 没有可用的修改日期，无法按时间选择。`,
  }),
  notWholeKeys: { en: 'A key range on a numeric key must be of whole numbers.', zh: '内码的范围必须是整数。' },
  notAPeriod: (problem: string): Text => ({
    en: `A report's bills are its periods. ${problem}`,
    zh: '报表以期间作为单据编号，请写成 2026-03 的形式。',
  }),
};

export const ofJobs = {
  notApplied: (name: string): Text => ({ en: `${name} has not been applied.`, zh: `${name} 的配置尚未应用。` }),
  noTable: (table: string): Text => ({ en: `The table ${table} does not exist.`, zh: `表 ${table} 不存在。` }),
  unfitTable: (table: string): Text => ({
    en: `The table ${table} is not as its strategy needs it.`,
    zh: `表 ${table} 的结构与策略的配置不符。`,
  }),
  untrusted: (host: string): Text => ({
    en: `The TLS certificate of ${host} is not trusted.`,
    zh: `${host} 的 TLS 证书不受信任。`,
  }),
  differedBeforeUpgrade: {
    en: 'The last comparison before the upgrade found differences.',
    zh: '升级前的最后一次核对发现了差异。',
  },
  awaitsLoad: (name: string): Text => ({
    en: `Waiting for the first load of ${name}.`,
    zh: `正在等待 ${name} 完成首次全量加载。`,
  }),
  awaitsReload: (name: string): Text => ({
    en: `Waiting for ${name} to reload.`,
    zh: `正在等待 ${name} 重新加载完成。`,
  }),
  noFields: (form: string, fields: string[]): Text => ({
    en: `${form} does not give ${names(fields).en}.`,
    zh: `${form} 没有这些字段，或同步用户无权读取：${names(fields).zh}。`,
  }),
  repeatedKey: (key: string[]): Text => ({
    en: `Two rows have the same ${names(key).en}.`,
    zh: `有两行的 ${names(key).zh} 完全相同，无法区分。`,
  }),
  tooManyRows: (most: number): Text => ({
    en: `There are more than ${grouped(most)} rows, which is maxRows.`,
    zh: `数据超过 ${grouped(most)} 行的上限（maxRows）。`,
  }),
  wrongUrl: (host: string, status: number): Text => ({
    en: `${host} answers HTTP ${status}, so the url may be wrong.`,
    zh: `${host} 返回 HTTP ${status}，配置中的地址（url）可能有误。`,
  }),
  oldTls: (host: string): Text => ({
    en: `${host} does not speak TLS 1.2 or later.`,
    zh: `${host} 不支持 TLS 1.2 及以上版本。`,
  }),
  noDatabase: (name: string): Text => ({ en: `There is no database ${name}.`, zh: `数据库 ${name} 不存在。` }),
  noTableOrColumn: (table: string): Text => ({
    en: `The table ${table}, or one of its columns, is missing.`,
    zh: `找不到表 ${table}，或它缺少所需的列。`,
  }),
  fields: (fields: string[]): Text => ({
    en: `That concerns ${names(fields).en}.`,
    zh: `涉及字段：${names(fields).zh}。`,
  }),
};
