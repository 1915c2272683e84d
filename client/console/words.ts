// The console's own words, in the catalogue's form. Health, faults and verdicts are in the catalogue itself.
import { lengthOfTime, names, type Text } from '../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../activities/contract/words.js';

const strategies = (count: number): string => (count === 1 ? '1 strategy' : `${grouped(count)} strategies`);

export const frame = {
  overview: { en: 'Overview', zh: '总览' },
  bills: { en: 'Bills', zh: '查单据' },
  months: { en: 'Months', zh: '月度核对' },
  reports: { en: 'Reports', zh: '报表' },
  activity: { en: 'Activity', zh: '操作记录' },
  menu: { en: 'Main menu', zh: '主菜单' },
  skip: { en: 'Skip to the content', zh: '跳到正文' },
  logOut: { en: 'Log out', zh: '退出' },
  zone: (zone: string): Text => ({ en: `Times are in Kingdee's zone, ${zone}.`, zh: `时间均为金蝶所在时区 ${zone}。` }),
  readAt: (time: string): Text => ({ en: `As of ${time}.`, zh: `数据截至 ${time}。` }),
  asOf: (verdict: Text, time: string): Text => ({
    en: `${verdict.en}, as of ${time}`,
    zh: `${verdict.zh}（核对于 ${time}）`,
  }),
  noContact: { en: 'The console does not answer.', zh: '与控制台的连接已中断。' },
  noContactMeans: {
    en: 'What this page shows is old, and may be wrong now. It keeps trying by itself.',
    zh: '本页显示的是旧内容，可能已不准确。页面会自动重试。',
  },
  forEngineers: { en: 'Detail for engineers', zh: '技术详情（供工程师查看）' },
  ago: (time: number): Text => ({ en: `${lengthOfTime(time).en} ago`, zh: `${lengthOfTime(time).zh}前` }),
  never: { en: 'never', zh: '从未' },
  blank: { en: '(blank)', zh: '（空）' },
  previous: { en: 'Previous page', zh: '上一页' },
  next: { en: 'Next page', zh: '下一页' },
  firstOf: (shown: number, total: number): Text => ({
    en: `These are the first ${grouped(shown)} of ${grouped(total)}.`,
    zh: `共 ${grouped(total)} 条，这里显示前 ${grouped(shown)} 条。`,
  }),
  all: { en: 'All', zh: '全部' },
  cancel: { en: 'Cancel', zh: '取消' },
};

export const heads = {
  strategy: { en: 'Strategy', zh: '策略' },
  strategies: { en: 'Strategies', zh: '同步策略' },
  health: { en: 'Health', zh: '状态' },
  lastGoodSync: { en: 'Last good sync', zh: '上次成功同步' },
  verdict: { en: 'Last verdict', zh: '上次核对结论' },
  now: { en: 'Now', zh: '当前作业' },
  bill: { en: 'Bill', zh: '单据编号' },
  row: { en: 'Row', zh: '行' },
  column: { en: 'Column', zh: '字段' },
  value: { en: 'Value', zh: '值' },
  reason: { en: 'Reason', zh: '原因' },
  since: { en: 'Since', zh: '发现时间' },
  when: { en: 'When', zh: '时间' },
  job: { en: 'Job', zh: '作业' },
  outcome: { en: 'Outcome', zh: '结果' },
  result: { en: 'Result', zh: '详情' },
  took: { en: 'Took', zh: '用时' },
  rows: { en: 'Rows', zh: '行数' },
  difference: { en: 'Difference', zh: '差异' },
  kingdee: { en: 'Kingdee', zh: '金蝶' },
  target: { en: 'Target', zh: '目标表' },
  change: { en: 'Change', zh: '变动' },
  state: { en: 'State', zh: '状态' },
  day: { en: 'Day', zh: '日期' },
  who: { en: 'Who', zh: '操作人' },
  action: { en: 'Action', zh: '操作' },
};

export const refusals = {
  unknownHost: {
    en: 'The console does not answer to this host name. To use it, set console.url in the config.',
    zh: '控制台不接受通过这个主机名访问。如需使用，请在配置中设置 console.url。',
  },
  proxyNeedsLogins: {
    en: 'Behind a proxy the console needs logins. Add console.users to the config.',
    zh: '通过代理访问控制台必须登录。请在配置中添加 console.users。',
  },
  cleartext: {
    en: "Your password would cross the network in clear text. Open the console's https:// address. If this is it, name the proxy in console.proxies, and have it send X-Forwarded-For.",
    zh: '这样登录，密码会以明文在网络中传输。请打开控制台的 https:// 地址。如果当前就是该地址，请在 console.proxies 中写明代理的地址，并让代理发送 X-Forwarded-For。',
  },
  otherSite: {
    en: "This request did not come from the console's own pages. Behind a proxy, set console.url in the config.",
    zh: '该请求不是从控制台自己的页面发出的，已被拒绝。如果使用了代理，请在配置中设置 console.url。',
  },
  mayOnlyLook: { en: 'Your login may look, but not act.', zh: '您的账号只能查看，不能操作。' },
  notFound: { en: 'There is no such page.', zh: '没有这个页面。' },
  noneTicked: { en: 'Go back, and tick one or more bills first.', zh: '请返回上一页，先勾选单据。' },
  badRequest: { en: 'The request is not valid. Nothing was changed.', zh: '请求的内容有误，没有改动任何数据。' },
  tooManyTraces: {
    en: 'Each look at a bill calls Kingdee, and there have been many. Wait a minute.',
    zh: '每次查看单据都会调用金蝶，刚才查询过于频繁，请一分钟后再试。',
  },
  unexpected: {
    en: "The console met an error that it does not expect. Have an engineer read the console's log.",
    zh: '控制台遇到了意外的程序错误，请工程师查看控制台的日志。',
  },
  cannotShow: { en: 'This page cannot be shown', zh: '无法显示此页面' },
  notDone: { en: 'Nothing was done', zh: '操作未执行' },
};

export const login = {
  title: { en: 'Log in', zh: '登录' },
  name: { en: 'Name', zh: '用户名' },
  password: { en: 'Password', zh: '密码' },
  wrong: { en: 'The name or the password is wrong.', zh: '用户名或密码错误。' },
  tooMany: { en: 'Too many wrong passwords. Try again in a few minutes.', zh: '密码错误次数过多，请几分钟后再试。' },
};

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

export const letters = {
  title: { en: 'Dead letters', zh: '异常数据（死信）' },
  accepted: { en: 'Accepted', zh: '已接受' },
  someAccepted: (count: number): Text => ({ en: `${grouped(count)} accepted`, zh: `${grouped(count)} 行已接受` }),
  none: { en: 'None is open for this reason.', zh: '这个原因下已没有未处理的异常数据。' },
  count: (count: number): Text => ({ en: plural(count, 'row'), zh: `共 ${grouped(count)} 行` }),
  advice: {
    en: 'Correct the bill in Kingdee and replay it, or accept it as it is. An accepted row stays wrong or missing in reports, and stops alarming until it changes. A tick stands for all rows of its bill that have this reason.',
    zh: '可以在金蝶中改正单据后重新拉取，也可以接受现状。接受后，该行在报表中仍然缺失或有误，只是在再次变动之前不再告警。勾选一行，即选中该单据中同一原因的所有行。',
  },
  note: { en: 'Why they are accepted', zh: '接受的理由' },
  acceptTicked: { en: 'Accept the ticked', zh: '接受所选' },
  acceptAll: (count: number): Text => ({ en: `Accept all ${grouped(count)}`, zh: `全部接受（${grouped(count)} 行）` }),
  unacceptTicked: { en: 'Take back the ticked', zh: '取消接受所选' },
};

export const mapping = {
  title: { en: 'Field mapping', zh: '字段映射' },
  print: { en: 'Print', zh: '打印' },
  connection: { en: 'Kingdee connection', zh: '金蝶连接' },
  source: { en: 'Source', zh: '数据来源' },
  filter: { en: 'Filter', zh: '过滤条件' },
  view: (name: string): Text => ({ en: `View ${name}`, zh: `视图 ${name}` }),
  schedule: { en: 'Schedule', zh: '定时计划' },
  manual: { en: 'only when asked', zh: '仅手动执行' },
  column: { en: 'Column', zh: '列名' },
  lastDays: (days: number): Text => ({ en: `the last ${plural(days, 'day')}`, zh: `最近 ${days} 天` }),
  field: { en: 'Kingdee field', zh: '金蝶字段' },
  label: { en: 'Name', zh: '名称' },
  type: { en: 'Type', zh: '类型' },
  rule: { en: 'Rule', zh: '规则' },
  billKey: { en: "the bill's id", zh: '单据内码' },
  lineKey: { en: "the line's id", zh: '分录内码' },
  billNumber: { en: "the bill's number", zh: '单据编号' },
  changeDate: { en: 'shows that the bill has changed', zh: '用于发现单据变动' },
  businessDate: { en: "decides the bill's month", zh: '业务日期，决定所属月份' },
  constant: (value: string): Text => ({ en: `always ${value}`, zh: `固定值 ${value}` }),
  computed: (sql: string): Text => ({ en: `computed: ${sql}`, zh: `计算列：${sql}` }),
  codes: (pairs: string[]): Text => ({ en: `codes: ${pairs.join(', ')}`, zh: `编码对照：${pairs.join('，')}` }),
  lookup: (table: string, match: string, value: string): Text => ({
    en: `${table}.${value} of the row whose ${match} equals the field`,
    zh: `按 ${match} 在 ${table} 中查找，取 ${value}`,
  }),
  findsTheRow: { en: 'finds the row', zh: '用于查找目标记录' },
  isWritten: { en: 'is written once the bill is audited', zh: '单据审核后写入' },
  inMessage: { en: 'Name in the message', zh: '消息中的名称' },
  header: { en: 'Header', zh: '单据头' },
  lines: { en: 'Lines', zh: '分录行' },
};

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
