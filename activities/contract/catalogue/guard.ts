// Why the removal guard holds rows. Each sign is a clause that follows `wouldGo`.
import { grouped, listed, plural } from '../words.js';
import { names, type Text } from './text.js';

export const wouldGo = (rows: number, of: number): Text => ({
  en: `${grouped(rows)} of ${plural(of, 'row')} would go`,
  zh: `${grouped(of)} 行中将删除 ${grouped(rows)} 行`,
});

export const shares = {
  rows: (most: number): Text => ({ en: `more than ${grouped(most)}`, zh: `超过 ${grouped(most)} 行` }),
  half: { en: 'more than half', zh: '超过一半' },
  percent: (most: number): Text => ({ en: `more than ${most}%`, zh: `超过 ${most}%` }),
};

export const lostBy = {
  organisation: (code: string, field: string): Text => ({
    en: `the organisation ${code} (${field})`,
    zh: `组织 ${code}（${field}）`,
  }),
  other: (field: string): Text => ({ en: `their ${field}`, zh: `这些行所用的 ${field}` }),
};

export const signs = {
  noRows: { en: 'and Kingdee gives no rows at all', zh: '而且金蝶没有返回任何数据' },
  heldAlready: (byEarlierJob: boolean): Text => ({
    en: `and the guard has held them${byEarlierJob ? ' since an earlier job' : ''}`,
    zh: '这些行此前已被暂缓删除',
  }),
  lostReferences: (lost: Text[]): Text => ({
    en: `and Kingdee no longer gives any row with ${listed(lost.map(({ en }) => en))}`,
    zh: `而且按这些条件在金蝶中已查不到任何数据：${lost.map(({ zh }) => zh).join('、')}`,
  }),
  /** `said` is the source's own account. */
  lostWhole: (said: string, bills: Text): Text => ({
    en: `and ${said}`,
    zh: `而且金蝶不再返回 ${bills.zh} 的任何数据`,
  }),
  tooMany: (share: Text): Text => ({ en: `which is ${share.en}`, zh: share.zh }),
  inherited: {
    en: 'the first from a table that kdflow did not create',
    zh: '这是第一次从并非 kdflow 创建的表中删除数据',
  },
  undated: (bills: string[], total: number): Text => ({
    en: `and no date has moved on audited bills that lose lines: ${names(bills, total).en}`,
    zh: `而且这些已审核单据少了分录行，修改日期却没有变：${names(bills, total).zh}`,
  }),
  vanished: (bills: number): Text => ({
    en: `and ${plural(bills, 'audited bill')} have vanished from Kingdee at once`,
    zh: `而且有 ${grouped(bills)} 张已审核单据同时从金蝶消失`,
  }),
  returned: {
    en: 'and Kingdee gives some of them again, which the next sync will see',
    zh: '而且其中一部分在金蝶中又能查到了，下次同步会再作判断',
  },
};

export const asSentence = ({ en, zh }: Text): Text => ({ en: `${en}.`, zh: `${zh}。` });
