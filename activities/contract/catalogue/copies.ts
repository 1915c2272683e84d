// What a proof and the console say of copies.
import { grouped, plural } from '../words.js';
import { phrases, type Text } from './text.js';

export const ofCopies = {
  heading: { en: 'Copies', zh: '副本' },
  columns: { en: 'Columns', zh: '复制的列' },
  inCopy: { en: 'In the copy', zh: '副本中的列名' },
  inHub: { en: 'In the hub', zh: '中间库中的列名' },
  verify: { en: 'Verify', zh: '与中间库核对' },
  held: {
    en: 'The hub lacks rows that the copy has of these bills, and kdflow has kept them.',
    zh: '副本中这些单据的部分或全部行是中间库没有的，kdflow 暂未删除。',
  },
  differences: {
    missing: { en: 'only in the hub', zh: '仅中间库中有' },
    held: { en: 'not in the hub, and kept', zh: '中间库中没有，暂未删除' },
  },
  allColumns: { en: 'Every column of the view is copied.', zh: '复制该视图的全部列。' },
  alsoKeys: {
    en: 'The keys are always copied. In PostgreSQL, names are in lower case.',
    zh: '主键和单据内码总会复制。在 PostgreSQL 中，列名为小写。',
  },
  about: (table: string, connection: string, found: Text): Text => ({
    en: `The copy of ${table} in ${connection}: ${found.en}.`,
    zh: `${connection} 中的副本 ${table}：${found.zh}。`,
  }),
  unfilled: { en: 'not compared, since it has yet to be filled', zh: '尚未写入完毕，本次未核对' },
  unread: { en: 'not compared, since it could not be read', zh: '无法读取，本次未核对' },
  compared: ({
    rows,
    differing,
    waiting,
    deadLetters,
  }: Record<'rows' | 'differing' | 'waiting' | 'deadLetters', number>): Text =>
    phrases(
      differing + waiting + deadLetters === 0
        ? { en: 'equal to the hub', zh: '与中间库一致' }
        : { en: 'not equal to the hub', zh: '与中间库不完全一致' },
      { en: `${plural(rows, 'row')} compared`, zh: `比对 ${grouped(rows)} 行` },
      differing && { en: `${plural(differing, 'bill')} wrong`, zh: `${grouped(differing)} 张单据有误` },
      waiting && { en: `${plural(waiting, 'bill')} still to be copied`, zh: `${grouped(waiting)} 张单据尚待复制` },
      deadLetters && {
        en: `${plural(deadLetters, 'bill')} with dead letters`,
        zh: `${grouped(deadLetters)} 张单据有异常数据`,
      },
    ),
  mustBeRepaired: (strategy: string): Text => ({
    en: `The copy ${strategy} differs from the hub. Reconcile it, and prove the month again.`,
    zh: `副本 ${strategy} 与中间库不一致。请先修复该副本，再重新核对本月。`,
  }),
};
