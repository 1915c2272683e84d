// Every kind of fault, with its remedy.
import type { FaultKind, FaultReport, System } from '../faults.js';
import { sentences, type Explanation, type Text } from './text.js';

const SYSTEMS: Record<System['type'], (name: string) => Text> = {
  kingdee: (name) => ({ en: `Kingdee (${name})`, zh: `金蝶（${name}）` }),
  hub: (name) => ({ en: `The MySQL database (${name})`, zh: `MySQL 中间库（${name}）` }),
  mysql: (name) => ({ en: `MySQL (${name})`, zh: `MySQL 数据库（${name}）` }),
  postgres: (name) => ({ en: `PostgreSQL (${name})`, zh: `PostgreSQL 数据库（${name}）` }),
  sqlserver: (name) => ({ en: `SQL Server (${name})`, zh: `SQL Server 数据库（${name}）` }),
  receiver: (name) => ({ en: `The receiver (${name})`, zh: `推送接收方（${name}）` }),
};
const SOME_SYSTEM: Text = { en: 'A system that the job needs', zh: '作业所需的系统' };

export const effects = {
  behind: {
    en: 'Reports do not show the latest changes. Nothing is lost: kdflow catches up afterwards.',
    zh: '报表暂时看不到最新的变动。数据不会丢失，恢复后会自动补齐。',
  },
  stopped: {
    en: 'Reports may lack the latest changes until someone puts this right. What was stored is kept.',
    zh: '处理之前，报表可能缺少最新的变动。已同步的数据不受影响。',
  },
  held: {
    en: 'Reports may still count bills that Kingdee no longer shows. Nothing is lost.',
    zh: '报表可能仍包含金蝶中已查不到的单据。数据没有丢失。',
  },
  oldValues: {
    en: 'Reports show old or empty values for that field.',
    zh: '报表中该字段显示的是旧值或空值。',
  },
} satisfies Record<string, Text>;

const { behind, stopped, held, oldValues } = effects;
const NOTHING_TO_DO: Text = { en: 'Nothing: the job goes on by itself.', zh: '无需处理，作业会自动继续。' };

/** `who` is the system that failed. */
export const faults: Record<FaultKind, (who: Text) => Explanation> = {
  Unavailable: (who) => ({
    what: { en: `${who.en} does not answer as it should.`, zh: `${who.zh}无法访问或响应异常。` },
    means: behind,
    remedy: {
      en: 'Ask its administrator whether it is up, and check the network. kdflow keeps trying by itself.',
      zh: '请向其管理员确认服务和网络是否正常。kdflow 会自动重试。',
    },
  }),
  RateLimited: (who) => ({
    what: { en: `${who.en} is limiting calls.`, zh: `${who.zh}正在限制调用频率。` },
    means: behind,
    remedy: {
      en: 'kdflow waits as asked. If this is frequent, have an engineer lower callsPerMinute.',
      zh: 'kdflow 会按要求等待。如果经常出现，请工程师调低 callsPerMinute。',
    },
  }),
  Deadlock: (who) => ({
    what: { en: `${who.en} has a table locked by another program.`, zh: `${who.zh}的表被其他程序锁住。` },
    means: behind,
    remedy: {
      en: "Ask the database's administrator to look for a long report, a backup or an open transaction.",
      zh: '请数据库管理员查看是否有长时间运行的报表、备份或未提交的事务。',
    },
  }),
  Superseded: () => ({
    what: { en: 'Newer work took the place of this work.', zh: '这次执行已被更新的执行取代。' },
    means: behind,
    remedy: NOTHING_TO_DO,
  }),
  Waiting: () => ({
    what: { en: 'The job is waiting until it may run.', zh: '作业正在等待运行条件。' },
    means: behind,
    remedy: NOTHING_TO_DO,
  }),
  Outdated: () => ({
    what: {
      en: "A worker's config or version is not the one that was applied.",
      zh: '同步服务（worker）的配置或版本与已应用的不一致。',
    },
    means: stopped,
    remedy: {
      en: 'Have an engineer give the workers the applied config file and version.',
      zh: '请工程师为同步服务换上已应用的配置文件和版本。',
    },
  }),
  Credentials: (who) => ({
    what: { en: `${who.en} denied access.`, zh: `${who.zh}拒绝访问。` },
    means: stopped,
    remedy: {
      en: "Ask its administrator to check the account's password, permissions and licence. Then sync again.",
      zh: '请其管理员检查账号的密码、权限和许可，然后重新同步。',
    },
  }),
  BadQuery: () => ({
    what: {
      en: 'Kingdee refused the query: a form, a field or the filter is not valid.',
      zh: '金蝶拒绝了查询：表单、字段或过滤条件无效。',
    },
    means: stopped,
    remedy: {
      en: "Ask Kingdee's administrator whether the form has changed, and have an engineer correct the config.",
      zh: '请向金蝶管理员确认表单是否有改动，并请工程师修改配置。',
    },
    command: 'kdflow check',
  }),
  Config: (who) => ({
    what:
      who === SOME_SYSTEM
        ? {
            en: 'The config does not fit Kingdee or the database as they are now.',
            zh: '配置与金蝶或数据库的现状不符。',
          }
        : { en: `${who.en} is not as the config expects.`, zh: `${who.zh}的现状与配置不符。` },
    means: stopped,
    remedy: { en: 'Have an engineer check the config, and correct it.', zh: '请工程师检查并修改配置。' },
    command: 'kdflow check',
  }),
  BadData: () => ({
    what: {
      en: 'The data breaks a rule that the whole job depends on, such as a unique key or a size limit.',
      zh: '数据不符合整个作业依赖的规则，例如主键重复或超出大小限制。',
    },
    means: stopped,
    remedy: {
      en: 'Pass the detail to an engineer, who corrects the data or the config.',
      zh: '请把详情转给工程师，由其修正数据或配置。',
    },
  }),
  AllRefused: () => ({
    what: {
      en: "The target table's own rules, such as a trigger, refuse every row that kdflow sends.",
      zh: '目标表自身的规则（例如触发器）拒绝了 kdflow 写入的每一行。',
    },
    means: stopped,
    remedy: {
      en: "Show the dead letters to the table's owner. Once the table takes rows again, the next sync writes them.",
      zh: '请把异常数据中的原因转给该表的负责人。目标表恢复接受写入后，下一次同步会自动补写。',
    },
  }),
  MostlyRejected: () => ({
    what: {
      en: 'The backfill stopped, because nearly all of its first rows cannot be stored, for one reason.',
      zh: '全量加载已停止：最先读到的行几乎都因同一原因无法写入。',
    },
    means: {
      en: 'The table is not complete. Do not use it for reports yet.',
      zh: '表中数据不完整，暂时不要用于报表。',
    },
    remedy: {
      en: 'Have an engineer correct that column, and start the backfill again.',
      zh: '请工程师修正该列的配置，再重新发起全量加载。',
    },
  }),
  UnknownError: (who) => ({
    what: {
      en: `${who.en} gives the same error each time, and it is not one that kdflow knows.`,
      zh: `${who.zh}每次都返回同一个错误，kdflow 无法识别该错误。`,
    },
    means: stopped,
    remedy: {
      en: "Pass the detail to Kingdee's administrator: a plug-in, a field or one bill may cause it. Scheduled jobs try again. A backfill must be started again, and goes on where it stopped.",
      zh: '请把详情转给金蝶管理员：原因可能是某个插件、字段或单据。定时作业会自动再试；全量加载需要重新发起，并会从中断处继续。',
    },
    command: 'kdflow check',
  }),
  BadRequest: () => ({
    what: { en: 'The request is not valid.', zh: '请求的内容有误。' },
    means: { en: 'Nothing was changed.', zh: '没有改动任何数据。' },
    remedy: { en: 'Put that right, and ask again.', zh: '请处理后重新提交。' },
  }),
  RemovalRefused: () => ({
    what: {
      en: 'Rows have gone from Kingdee in a way that looks like a lost permission, so kdflow has kept them.',
      zh: '金蝶中有数据查不到了，情形很像权限被收回，因此 kdflow 暂未删除这些行。',
    },
    means: held,
    remedy: {
      en: "Look up some of the bills in Kingdee as another user. If they are there, restore the sync user's data permissions. If they were deleted, tick them in the console, or ask an engineer to confirm that.",
      zh: '请用其他用户在金蝶中抽查这些单据。如果单据还在，请恢复同步用户的组织和数据权限；如果确已删除，可在控制台中勾选并确认删除，或请工程师确认。',
    },
  }),
  NoRows: () => ({
    what: {
      en: 'Kingdee gives no rows at all, as after a lost permission.',
      zh: '金蝶没有返回任何数据，可能是权限被收回。',
    },
    means: stopped,
    remedy: {
      en: "Have Kingdee's administrator check the sync user's rights to the form and the organisations. If the form is truly empty, ask an engineer to confirm that.",
      zh: '请金蝶管理员检查同步用户对该表单和各组织的权限。如果表单确实没有数据，请工程师确认。',
    },
  }),
  FieldLost: () => ({
    what: { en: 'Kingdee no longer gives a field.', zh: '金蝶不再返回某个字段。' },
    means: oldValues,
    remedy: {
      en: "Restore the field or the Kingdee user's right to it, or drop its column from the config.",
      zh: '请恢复该字段或同步用户的字段权限；如果不再需要，请工程师从配置中去掉该列。',
    },
  }),
  Bug: () => ({
    what: { en: 'kdflow met an error that it does not expect.', zh: 'kdflow 遇到了意外的程序错误。' },
    means: stopped,
    remedy: { en: "Have an engineer read the worker's log.", zh: '请工程师查看同步服务（worker）的日志。' },
  }),
};

const symptoms: Record<NonNullable<FaultReport['symptom']>, (who: Text) => Explanation> = {
  'time-out': (who) => ({
    what: { en: `${who.en} does not answer in time.`, zh: `${who.zh}没有及时响应。` },
    means: behind,
    remedy: {
      en: 'Ask its administrator whether it hangs or is overloaded, or whether a firewall drops the calls. kdflow keeps trying by itself.',
      zh: '请向其管理员确认服务是否卡住或负载过高，以及防火墙是否丢弃了请求。kdflow 会自动重试。',
    },
  }),
  'server-error': (who) => ({
    what: { en: `${who.en} answers with an error of its own.`, zh: `${who.zh}返回了内部错误。` },
    means: behind,
    remedy: {
      en: 'kdflow tries again by itself. If it lasts, pass the detail to its administrator.',
      zh: 'kdflow 会自动重试。如果持续出现，请把详情转给其管理员。',
    },
  }),
  'unexplained-removals': () => ({
    what: {
      en: 'Many bills would be removed from the target, and no change in Kingdee explains it. kdflow has not removed them.',
      zh: '有大量单据将从目标中删除，但金蝶中没有相应的变动，因此 kdflow 暂未删除。',
    },
    means: {
      en: 'The target keeps those bills. Other changes still arrive.',
      zh: '目标中仍保留这些单据，其他变动照常送达。',
    },
    remedy: {
      en: "Ask an engineer to check the last change to the config, such as a view's condition, and to correct or confirm it.",
      zh: '请工程师检查最近的配置改动（例如视图的条件），改正或确认。',
    },
  }),
  'takes-nothing': (who) => ({
    what: { en: `${who.en} does not take any bill.`, zh: `${who.zh}不接收任何单据。` },
    means: {
      en: 'It lacks the latest changes. Nothing is lost: kdflow sends them once it takes bills again.',
      zh: '接收方暂时收不到最新的变动。数据不会丢失，恢复后会自动补发。',
    },
    remedy: {
      en: 'Give the detail to whoever runs the receiver, and ask them to look at its log.',
      zh: '请把技术详情发给接收方的维护人员，请其查看接收方的日志。',
    },
  }),
  'login-refused': (who) => ({
    what: {
      en: `${who.en} refused the login. kdflow does not try again, so that the account is not locked.`,
      zh: `${who.zh}拒绝登录。为避免账号被锁定，kdflow 不再自动重试。`,
    },
    means: stopped,
    remedy: {
      en: "Have Kingdee's administrator check the sync user and the third-party login authorisation. Then resume the strategy: in the console, that is “Try again now”.",
      zh: '请金蝶管理员检查同步用户和“第三方系统登录授权”，处理后再恢复该策略（控制台中的“立即重试”）。',
    },
  }),
};

export function explainFault({ kind, message, system, symptom, reason }: FaultReport): Explanation {
  const who = system ? SYSTEMS[system.type](system.name) : SOME_SYSTEM;
  // A newer worker may have recorded a kind that this one does not know.
  const entry = ((symptom && symptoms[symptom]) ?? faults[kind] ?? faults.Bug)(who);
  const what = reason && SAY_LITTLE.includes(kind) ? reason : sentences(entry.what, reason);
  return { ...entry, what, detail: message };
}

/** A reason stands in place of these kinds' own words, and after those of the others. */
const SAY_LITTLE: FaultKind[] = ['BadRequest', 'Config', 'Waiting'];

/** The messages of these tell what a system did or holds. Any other may say to run a command that changes data. */
const QUOTED_IN_NOTICES: FaultKind[] = [
  ...(['Unavailable', 'RateLimited', 'Deadlock', 'Credentials', 'UnknownError'] as const),
  ...(['BadQuery', 'BadData', 'MostlyRejected', 'AllRefused', 'Bug'] as const),
];

/** A refused login's message ends in how to resume. One with a `reason` has been said already. */
export const isQuotedInNotices = ({ kind, symptom, reason }: FaultReport): boolean =>
  QUOTED_IN_NOTICES.includes(kind) && symptom !== 'login-refused' && !reason;
