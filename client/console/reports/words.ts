import type { Text } from '../../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../../activities/contract/words.js';

export const reports = {
  title: { en: 'Reports', zh: '报表' },
  none: { en: 'No report can be made from the forms that are synced.', zh: '当前同步的单据还不足以生成任何报表。' },
  notMade: { en: 'Reports that need more forms', zh: '还需同步更多单据的报表' },
  refuses: { en: 'not ready', zh: '暂不可用' },
  partial: { en: 'leaves something out', zh: '数据不全' },
  noFigures: { en: 'This report has no figures yet, since they would be wrong.', zh: '此报表的数据不完整，暂不显示。' },
  doubtful: { en: 'These figures may be wrong, or leave something out.', zh: '以下数字可能有误或不完整。' },
  excel: { en: 'Download for Excel', zh: '下载 Excel' },
  csv: { en: 'CSV', zh: 'CSV' },
  totals: { en: 'Totals', zh: '合计' },
  addingUp: { en: 'The totals are being added up.', zh: '正在计算合计……' },
  rowCount: (rows: number): Text => ({ en: plural(rows, 'row'), zh: `共 ${grouped(rows)} 行` }),
  noRows: { en: 'No rows match.', zh: '没有符合条件的记录。' },
  bills: { en: 'Bills', zh: '单据张数' },
  chart: (of: Text, by: Text): Text => ({ en: `${of.en}, by ${by.en.toLowerCase()}`, zh: `${of.zh}，按${by.zh}` }),
  month: { en: 'Month', zh: '月份' },
  day: { en: 'Day', zh: '日期' },
  largest: (most: number): Text => ({ en: `The largest ${most}`, zh: `前 ${most} 名` }),
  moreCharts: (more: number): Text => ({
    en: `${grouped(more)} more currencies or units are not drawn. Narrow the filter to see them.`,
    zh: `另有 ${grouped(more)} 种币别或单位未画出，缩小筛选范围即可看到。`,
  }),
  showOnly: { en: 'Show only these', zh: '只看此项' },
  synced: (time: string): Text => ({ en: `Synced with Kingdee up to ${time}`, zh: `已与金蝶同步至 ${time}` }),
};

export const filterWords = {
  title: { en: 'Filter', zh: '筛选' },
  clear: { en: 'Clear', zh: '清除' },
  organisation: { en: 'Organisation', zh: '组织' },
  hint: { en: 'Code, or part of a name', zh: '编码，或名称的一部分' },
  from: { en: 'From', zh: '起始日期' },
  to: { en: 'To', zh: '截止日期' },
  over: (age: Text): Text => ({ en: `${age.en}, over`, zh: `${age.zh}超过` }),
};
