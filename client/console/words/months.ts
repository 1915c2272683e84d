// The words of the Months pages.
import { sentences, type Text } from '../../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../../activities/contract/words.js';

export const months = {
  about: {
    en: "A proof syncs, compares every cell of a month's bills with Kingdee, and gives a workbook to sign.",
    zh: '月度核对先同步一次，再把该月单据的每个字段与金蝶逐项比对，并生成可供签字的 Excel 报告。',
  },
  notSetUp: {
    en: 'No strategy has a business date, so there is no month to prove.',
    zh: '没有带业务日期的策略，无法按月核对。',
  },
  none: { en: 'No month has been proved yet.', zh: '还没有核对过任何月份。' },
  month: { en: 'Month', zh: '月份' },
  underWay: { en: 'Under way', zh: '正在核对' },
  unfinished: (strategy: Text): Text => ({
    en: `The last proof of ${strategy.en} did not finish.`,
    zh: `${strategy.zh}最近一次月度核对没有完成。`,
  }),
  workbook: { en: 'Workbook', zh: '核对报告' },
  download: { en: 'Download for Excel', zh: '下载 Excel 报告' },
  proveAgain: { en: 'Prove again', zh: '重新核对' },
  found: (what: Text, rows: number): Text => ({
    en: `${plural(rows, 'row')}: ${what.en}`,
    zh: `${what.zh} ${grouped(rows)} 行`,
  }),
  seeWorkbook: (found: Text): Text => ({
    en: `${found.en}. The workbook lists every difference.`,
    zh: `${found.zh}。全部差异见 Excel 报告。`,
  }),
  moreInWorkbook: { en: 'The workbook has the rest.', zh: '其余内容见 Excel 报告。' },
  earlier: { en: 'Earlier proofs', zh: '以往的核对' },
  closedOn: { en: 'the close rests on it', zh: '结账依据' },
  aboutClosing: {
    en: 'The month is not closed. Once its latest proof is equal it can be, and any later change to it is then reported. Nothing is locked in Kingdee.',
    zh: '本月尚未结账。最近一次核对一致后即可结账，此后该月的任何变动都会提示。这里的结账不会锁定金蝶中的单据。',
  },
  note: { en: 'Note (optional)', zh: '备注（可不填）' },
  acknowledgeTicked: { en: 'Acknowledge the ticked', zh: '确认所选变动' },
  reopened: { en: 'month reopened', zh: '已反结账' },
  show: { en: 'Show', zh: '查看' },
  otherMonths: { en: 'Other months', zh: '其他月份' },
  next: { en: 'Next step', zh: '下一步' },
  proveAll: { en: 'Prove all', zh: '全部核对' },
  closeAll: (count: number): Text => ({
    en: `Close the ${grouped(count)} that are equal`,
    zh: `将一致的 ${grouped(count)} 项结账`,
  }),
  downloadAll: { en: "Download the month's workbook", zh: '下载本月 Excel 报告' },
  notProved: { en: 'not proved', zh: '尚未核对' },
  outdated: { en: 'changed since', zh: '核对后有变动' },
  outdatedMeans: {
    en: 'The month has changed since this proof, so its totals may no longer hold.',
    zh: '核对之后本月又有变动，下面的合计可能已经过时。',
  },
  noClose: { en: 'balances of the moment, with no close', zh: '即时余额，无需结账' },
  empty: { en: 'Neither Kingdee nor the table has a bill in this month.', zh: '本月金蝶和中间库都没有单据。' },
  noBills: { en: 'no bills', zh: '本月无单据' },
  confirmEmpty: { en: 'It truly has none', zh: '确认本月没有业务' },
  seeLetters: { en: 'See the dead letters', zh: '查看异常数据' },
  repair: { en: 'Repair and prove again', zh: '修复并重新核对' },
  rowsOfBill: (what: Text, rows: number): Text => ({
    en: `${what.en}, ${plural(rows, 'row')}`,
    zh: `${what.zh}，${grouped(rows)} 行`,
  }),
  notCompared: { en: 'could not be compared', zh: '无法比对' },
  acknowledgeAll: (count: number): Text => ({
    en: `Acknowledge all ${grouped(count)}`,
    zh: `全部确认（${grouped(count)} 处）`,
  }),
  minorMeans: { en: 'These need no acknowledgement.', zh: '这些变动无需确认。' },
  wholeMonth: { en: 'All of this month', zh: '本月全部项目' },
  reopenTitle: (month: string, name: Text): Text => ({
    en: `Reopen ${month} of ${name.en}?`,
    zh: `确定对${name.zh}的 ${month} 反结账吗？`,
  }),
  reopenMeans: {
    en: 'Changes to the month are then no longer reported, and those that wait need no acknowledgement. To close it again, it needs a proof that is still true.',
    zh: '反结账后，该月的变动不再提示，尚未确认的变动也不再等待确认。如果核对之后有过变动，再次结账前需要重新核对。',
  },
};

export const answers = {
  closedAlready: (strategy: Text, by: string): Text => ({
    en: `${strategy.en} was closed already, by ${by}.`,
    zh: `${strategy.zh}此前已由 ${by} 结账。`,
  }),
  notClosed: (strategy: Text, why: Text): Text => ({
    en: `${strategy.en} cannot be closed: ${why.en}.`,
    zh: `${strategy.zh}未能结账：${why.zh}。`,
  }),
  closes: (closed: number, refusals: Text[]): Text =>
    sentences(closed > 0 && { en: `${grouped(closed)} closed.`, zh: `已结账 ${grouped(closed)} 项。` }, ...refusals),
  acknowledged: (count: number): Text =>
    count > 0
      ? { en: `${plural(count, 'change')} acknowledged.`, zh: `已确认 ${grouped(count)} 处变动。` }
      : { en: 'These changes had been acknowledged already.', zh: '这些变动此前已经确认过了。' },
};
