// What is worth knowing about a strategy, and is no problem.
import { grouped, plural } from '../words.js';
import { lengthOfTime, names, type Text } from './text.js';

export const remarks = {
  noCount: (days: number): Text => ({
    en: `Kingdee gives no count to go by, so the keys of the last ${days} days are read hourly. Older deletions wait for the full reconcile.`,
    zh: `金蝶不提供行数，因此每小时读取一次最近 ${days} 天的单据内码。更早单据的删除要到全量对账修复时才会发现。`,
  }),
  slowCount: (took: number, wait: number): Text => ({
    en: `Kingdee takes ${lengthOfTime(took).en} to count, so counts are compared only every ${lengthOfTime(wait).en}.`,
    zh: `金蝶统计行数需要 ${lengthOfTime(took).zh}，因此每 ${lengthOfTime(wait).zh}才核对一次行数。`,
  }),
  awaitsReload: {
    en: 'Syncs compare no counts until the reload has filled the table, so deletions and un-audits wait for it.',
    zh: '重新加载完成之前，同步不核对行数，因此单据的删除和反审核要等重新加载时才会反映到表中。',
  } satisfies Text,
  renamesWait: (bills: number): Text => ({
    en: `A record was renamed in Kingdee, and ${plural(bills, 'bill')} that hold it wait for the heavy hours.`,
    zh: `金蝶中有基础资料改名或改编码，引用它的 ${grouped(bills)} 张单据要到大作业时段才会更新。`,
  }),
  ignoredInputs: (dates: string[]): Text => ({
    en: `The API does not select by ${names(dates).en}, so each sync reads its whole list. Give the API's own names under inputs.`,
    zh: `该接口不按 ${names(dates).zh} 过滤，因此每次同步都要读取全部数据。请在 inputs 中填写该接口的入参名称。`,
  }),
  absentFields: (fields: string[]): Text => ({
    en: `The tenant lacks these optional fields: ${names(fields).en}.`,
    zh: `该账套没有这些可选字段：${names(fields).zh}。`,
  }),
};
