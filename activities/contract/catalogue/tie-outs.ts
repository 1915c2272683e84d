// Tie-outs: a month's bills against Kingdee's own reports.
import { grouped, plural } from '../words.js';
import { names, type Text } from './text.js';

export const titles = {
  ledger: { en: 'Vouchers and balances', zh: '凭证与科目余额' },
  stock: { en: 'Stock bills and summary', zh: '库存单据与收发存' },
  receivables: { en: 'Receivables and summary', zh: '应收单据与汇总表' },
  payables: { en: 'Payables and summary', zh: '应付单据与汇总表' },
};

export const titleOf = ({ title, connection }: { title: Text; connection?: string }): Text =>
  connection ? { en: `${title.en} (${connection})`, zh: `${title.zh}（${connection}）` } : title;

export const measures = {
  debit: { en: 'Debits', zh: '本期借方' },
  credit: { en: 'Credits', zh: '本期贷方' },
  netMovement: { en: 'Quantity in, less out', zh: '收入减发出数量' },
  billed: { en: 'Billed', zh: '本期立账' },
  received: { en: 'Received, less refunds', zh: '本期收款（减退款）' },
  paid: { en: 'Paid, less refunds', zh: '本期付款（减退款）' },
};

export const outcomes = {
  ties: { en: 'Ties', zh: '勾稽相符' },
  gaps: { en: 'Has gaps', zh: '有差额' },
  signed: { en: 'Gaps signed', zh: '差额已签认' },
  lacks: { en: 'Not made', zh: '无法勾稽' },
};

const THINGS = {
  ledger: { en: 'account', zh: '个科目' },
  stock: { en: 'material', zh: '种物料' },
  receivables: { en: 'customer balance', zh: '项客户往来' },
  payables: { en: 'supplier balance', zh: '项供应商往来' },
};

interface Summary {
  kind: keyof typeof titles;
  outcome: keyof typeof outcomes;
  compared: number;
  gaps: { signed?: unknown }[];
}

export function outcomeOf({ kind, outcome, compared, gaps }: Summary): Text {
  const things = { en: plural(compared, THINGS[kind].en), zh: `${grouped(compared)} ${THINGS[kind].zh}` };
  if (outcome === 'lacks') return { en: 'It cannot be made.', zh: '缺少勾稽所需的数据。' };
  if (compared === 0) return { en: 'Nothing moved on either side.', zh: '本月两边都没有发生额。' };
  if (outcome === 'ties')
    return { en: `It ties exactly, for the ${things.en} that moved.`, zh: `本月有发生额的 ${things.zh}全部相符。` };
  const signed = grouped(gaps.filter((gap) => gap.signed).length);
  return {
    en: `${plural(gaps.length, 'gap')} among ${things.en}, of which ${signed} signed.`,
    zh: `${things.zh}中有 ${grouped(gaps.length)} 项差额，已签认 ${signed} 项。`,
  };
}

export const remarks = {
  unseen: (places: string[]): Text => ({
    en: `The report has figures for ${names(places.slice(0, 10), places.length).en}, and kdflow has no bill there in this month. Its Kingdee user may lack the right to see them.`,
    zh: `报表中有${names(places.slice(0, 10), places.length).zh}的数据，但本月没有同步到那里的任何单据。如果相关单据都已同步，则可能是同步所用的金蝶用户没有查看权限。`,
  }),
  unposted: (some: string[], total: number): Text => ({
    en: `Neither side has ${plural(total, 'voucher')}, audited but not posted: ${names(some, total).en}.`,
    zh: `另有 ${grouped(total)} 张凭证已审核但未过账，两边均未计入：${names(some, total).zh}。`,
  }),
  someOrganisations: (strategy: Text): Text => ({
    en: `${strategy.en} reads the report for only some organisations.`,
    zh: `${strategy.zh}只读取了部分组织的报表。`,
  }),
  noRows: (strategy: Text): Text => ({
    en: `${strategy.en} has no rows for this month.`,
    zh: `${strategy.zh}没有本月的数据。`,
  }),
  unreadable: (table: string): Text => ({
    en: `MySQL cannot read ${table} now. It may be locked, or the config may not be applied.`,
    zh: `暂时无法读取 ${table}：该表可能被锁定，或配置尚未应用。`,
  }),
  readBeforeTheEnd: {
    en: 'Some of the data was read before the month was over.',
    zh: '部分数据是在本月结束之前读取的。',
  },
  changed: {
    en: 'Nothing was signed: a gap has changed or been signed since it was shown. Look at the tie-outs again.',
    zh: '未签认任何差额：所选差额在显示之后已有变化或已被签认，请重新查看。',
  },
};

export const usualReasons = {
  ledger: {
    en: 'A voucher was posted or unposted between the reading of the two sides, or was posted without an audit. Or the Kingdee user cannot see some vouchers.',
    zh: '读取两边数据之间有凭证过账或反过账；凭证未经审核即已过账；或金蝶用户看不到部分凭证。',
  },
  stock: {
    en: 'Assembly, conversion and subcontracting bills, which kdflow does not count. Bills that move stock before their audit. Sales between your organisations. An organisation with no stock accounting. A bill that changed between the reading of the two sides.',
    zh: 'kdflow 不统计的组装拆卸、形态转换和委外单据；审核前即更新库存的单据；组织间交易；未启用存货核算的组织；读取两边数据之间有单据变动。',
  },
  parties: {
    en: "A debt that was moved to another party. A report's model that counts estimates or unaudited bills, or leaves out your own organisations. Bills that the Kingdee user cannot see. A bill that changed between the reading of the two sides.",
    zh: '应收应付转销；报表方案包含了暂估或未审核单据，或不含内部往来；金蝶用户看不到部分单据；读取两边数据之间有单据变动。',
  },
};

export const heads = {
  tieOut: { en: 'Tie-out', zh: '勾稽项目' },
  outcome: { en: 'Result', zh: '结果' },
  code: { en: 'Code', zh: '编码' },
  name: { en: 'Name', zh: '名称' },
  per: { en: 'Book, unit or currency', zh: '账簿、单位或币别' },
  measure: { en: 'Figure', zh: '项目' },
  bills: { en: 'Bills', zh: '单据合计' },
  report: { en: "Kingdee's report", zh: '金蝶报表' },
  gap: { en: 'Gap', zh: '差额' },
  places: { en: 'Where', zh: '差额所在' },
  signedBy: { en: 'Signed by', zh: '签认人' },
  signedAt: { en: 'Signed at', zh: '签认时间' },
  note: { en: 'Note', zh: '差额说明' },
  usualReasons: { en: 'Usual reasons', zh: '常见原因' },
};

export const words = {
  title: { en: "Tie-outs with Kingdee's reports", zh: '与金蝶报表的勾稽' },
  gaps: { en: 'Tie-out gaps', zh: '勾稽差额' },
  about: {
    en: "A tie-out adds up the month's bills, and holds them against Kingdee's own report. It finds bills that kdflow cannot see, and forms that it does not mirror.",
    zh: '勾稽把本月的单据加总后与金蝶自己的报表比对，可以发现 kdflow 无权查看的单据和没有同步的单据类型。',
  },
  apart: { en: 'Tie-outs are no part of the verdict.', zh: '勾稽结果不影响核对结论。' },
  seeTheSheet: { en: 'The sheet "Tie-out gaps" lists each gap.', zh: '各项差额见“勾稽差额”工作表。' },
  readAt: (time: string): Text => ({
    en: `Read from Kingdee at ${time} or later.`,
    zh: `数据读取时间不早于 ${time}。`,
  }),
  usualReasons: { en: 'Usual reasons: ', zh: '常见原因：' },
  signTicked: { en: 'Sign the ticked gaps', zh: '签认所选差额' },
  signAll: (count: number): Text => ({ en: `Sign all ${grouped(count)}`, zh: `签认全部 ${grouped(count)} 项` }),
};
