// What a comparison covered, and what it found.
import type { Counts } from '../counts.js';
import type { Window } from '../ranges.js';
import type { Verdict } from '../verdict.js';
import { grouped, plural } from '../words.js';
import { counted } from './jobs.js';
import { lengthOfTime, names, type Text } from './text.js';

export const outcomes: Record<Verdict['outcome'], Text> = {
  equal: { en: 'equal', zh: '一致' },
  differs: { en: 'differs', zh: '不一致' },
  unproven: { en: 'unproven', zh: '无法确认' },
};

export const headlines: Record<Verdict['outcome'], Text> = {
  equal: { en: 'Equal to Kingdee', zh: '与金蝶一致' },
  differs: { en: 'Differs from Kingdee', zh: '与金蝶不一致' },
  unproven: { en: 'Unproven', zh: '无法确认是否与金蝶一致' },
};

const ofCopies: typeof headlines = {
  equal: { en: 'Equal to the hub', zh: '与中间库一致' },
  differs: { en: 'Differs from the hub', zh: '与中间库不一致' },
  unproven: { en: 'Unproven', zh: '无法确认是否与中间库一致' },
};

const edges = ({ from, to }: Window): Text => ({
  en: [from && `from ${from}`, to && `before ${to}`].filter(Boolean).join(' and '),
  zh: [from && `不早于 ${from}`, to && `早于 ${to}`].filter(Boolean).join(' 且'),
});

export const scopes = {
  every: { en: 'every bill', zh: '全部单据' },
  named: { en: 'the bills that were named', zh: '指定的单据' },
  month: (month: string, by: string): Text => ({
    en: `bills dated in ${month} (by ${by})`,
    zh: `业务日期在 ${month} 的单据（按 ${by}）`,
  }),
  dated: (window: Window): Text => ({
    en: `bills dated ${edges(window).en} (by ${window.by})`,
    zh: `业务日期${edges(window).zh} 的单据（按 ${window.by}）`,
  }),
  changed: (window: Window, zone: string, dates: string[], withLedger: boolean): Text => ({
    en: `bills changed ${edges(window).en} (${zone}, by ${dates.join(', ')})${withLedger ? ', and every bill in the ledger' : ''}`,
    zh: `变动时间${edges(window).zh} 的单据（${zone}，按 ${dates.join('、')}）${withLedger ? '，以及回写台账中的全部单据' : ''}`,
  }),
};

export const verdicts = {
  found: (outcome: Verdict['outcome'], covered: Text, counts: Counts, isCopy = false): Text => ({
    en: `${(isCopy ? ofCopies : headlines)[outcome].en}, for ${covered.en}: ${counted(counts).en || 'no rows to read'}.`,
    zh: `${(isCopy ? ofCopies : headlines)[outcome].zh}。范围：${covered.zh}；${counted(counts).zh || '没有可读取的行'}。`,
  }),
  first: (bills: string[]): Text => ({ en: `First: ${names(bills).en}.`, zh: `例如：${names(bills).zh}。` }),
  stillOpen: (bills: string[]): Text => ({
    en: `Not yet put right: ${names(bills).en}.`,
    zh: `尚未修复：${names(bills).zh}。`,
  }),
  mended: {
    en: 'The bills that it found have been put right, or accepted, since.',
    zh: '当时发现问题的单据此后均已修复或已接受。',
  },
  behind: (age: number): Text => ({
    en: `The last good sync was ${lengthOfTime(age).en} ago, so those changes are overdue.`,
    zh: `上次成功同步是在 ${lengthOfTime(age).zh}前，这些变动本应已经同步。`,
  }),
  manyGone: (rows: number): Text => ({
    en: `Kingdee no longer gives ${plural(rows, 'row')}, which may be a lost permission. The next sync will hold them.`,
    zh: `金蝶不再返回其中的 ${grouped(rows)} 行，可能是权限被收回。下次同步不会删除这些行，需要人工确认。`,
  }),
  withheld: { en: 'Kingdee withheld a field during the job.', zh: '作业期间金蝶没有返回某个字段。' },
  noRows: {
    en: "Kingdee gives no rows at all, as after a lost permission. Check the Kingdee user's rights.",
    zh: '金蝶没有返回任何数据，可能是权限被收回。请检查同步用户的权限。',
  },
  /** `notes` name them, in English. */
  unmatched: (notes: string[]): Text => ({
    en: notes.join(' '),
    zh: `有指定的单据编号没有找到（${notes.join(' ')}）。`,
  }),
  since: {
    differs: {
      en: 'It differs, for reasons outside its last comparison.',
      zh: '在上次核对的结果之外，另有单据与金蝶不一致。',
    },
    unproven: {
      en: 'It is unproven, for reasons outside its last comparison.',
      zh: '在上次核对的结果之外，另有数据无法确认。',
    },
  },
};
