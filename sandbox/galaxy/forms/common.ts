/** Fields that many forms have. */
import { materialIndex, padded, recordOf, type BaseKind } from '../base-data.js';
import { divided, exceeds, minus, sum, times } from '../decimals.js';
import {
  billType,
  checkbox,
  choice,
  decimal,
  derived,
  flex,
  idAt,
  lotDate,
  ofMaterial,
  reference,
  stamp,
} from '../fields.js';
import { status, subEntry, text, unknown, type Derive, type Field, type SubEntry, type View } from '../fields.js';
import { DAY, type Cell } from '../values.js';

export const lifeCycle: Field[] = [
  status('FDocumentStatus', '单据状态', { Z: '暂存', A: '创建', B: '审核中', C: '已审核', D: '重新审核' }),
  stamp('FCreateDate', '创建日期', 26),
  stamp('FModifyDate', '最后修改日期', 28),
  stamp('FApproveDate', '审核日期'),
  { ...reference('FCreatorId', '创建人', 'user'), element: 17 },
  { ...reference('FModifierId', '最后修改人', 'user'), element: 27 },
  { ...reference('FApproverId', '审核人', 'user'), sample: undefined },
];

export const forbidding: Field[] = [
  status('FForbidStatus', '禁用状态', { A: '否', B: '是' }),
  stamp('FForbidDate', '禁用日期'),
];

export const billHeader = (typePrefix: string, typeKey?: string): Field[] => [
  text('FBillNo', '单据编号', undefined, 12),
  stamp('FDate', '日期'),
  billType(typePrefix, typeKey),
  ...lifeCycle,
  status('FCancelStatus', '作废状态', { A: '未作废', B: '已作废' }),
  stamp('FCancelDate', '作废日期'),
];

/** The same fields, under the keys that this form has for them. */
export const withKeys = (keys: Record<string, string>, fields: Field[]): Field[] =>
  fields.map((field) => ({ ...field, key: keys[field.key] ?? field.key }));

/** The same, on the forms that say "audit" where others say "approve". */
export const auditedLifeCycle: Field[] = withKeys({ FApproveDate: 'FAuditDate', FApproverId: 'FAuditorId' }, lifeCycle);

/** Marks the fields that no source has seen on this form. */
export const withUnknown = (keys: string, fields: Field[]): Field[] =>
  fields.map((field) => (keys.split(' ').includes(field.key) ? unknown(field) : field));

/** Nobody has published which of these the less used forms have. */
export const CHANGE_KEYS =
  'FCreateDate FModifyDate FApproveDate FCancelDate FForbidDate FCreatorId FModifierId FApproverId';

export const direction: Field = choice('FTransferDirect', '调拨方向', { GENERAL: '普通', RETURN: '退货' });
export const transferType = (key: string): Field =>
  choice(key, '调拨类型', { InnerOrgTransfer: '组织内调拨', OverOrgTransfer: '跨组织调拨' }, ({ from, to }) =>
    from === to ? 'InnerOrgTransfer' : 'OverOrgTransfer',
  );
export const businessType = (key: string): Field => choice(key, '业务类型', { NORMAL: '标准', VMI: 'VMI' });

export const forSettlement: Field = checkbox('FIsGenForIOS', '组织间结算生成', (scene) => scene.odd(0.04));

export const closeStatus: Field = choice('FCloseStatus', '关闭状态', { A: '未关闭', B: '已关闭' });
export const orderDates: Field[] = [stamp('FCloseDate', '关闭日期'), stamp('FChangeDate', '变更日期')];

/** An order's line closes by itself when nothing of it remains. */
export const orderLineStatuses = (remainKey: string): Field[] => [
  derived(choice('FMrpCloseStatus', '业务关闭', { A: '未关闭', B: '业务关闭' }), ({ get }) =>
    exceeds(get(remainKey), 0) ? 'A' : 'B',
  ),
  choice('FMrpTerminateStatus', '业务终止', { A: '正常', B: '业务终止' }, () => 'A'),
  choice('FMrpFreezeStatus', '业务冻结', { A: '正常', B: '业务冻结' }, () => 'A'),
  stamp('FTerminateDate', '终止日期'),
  stamp('FFreezeDate', '冻结日期'),
];

export const lotDates: Field[] = [lotDate('FProduceDate', '生产日期', -30), lotDate('FExpiryDate', '有效期至', 335)];

export const quantities = (label: string): Field[] => [
  ofMaterial('FUnitID', '单位'),
  decimal('FQty', label),
  ofMaterial('FBaseUnitID', '基本单位'),
  decimal('FBaseQty', '基本单位数量'),
];

export const blank = (key: string, label: string): Field => text(key, label, () => ' ');
export const rowType: Field = choice(
  'FRowType',
  '产品类型',
  { Standard: '标准产品', Parent: '套件父项', Son: '套件子项', Service: '服务' },
  ({ material }) => (material % 7 === 3 ? ' ' : 'Standard'),
);
/** A kit is a `Parent` line, and a `Son` line for each part. Only the company's bills have one. A type may be blank. */
export const kitFields: Field[] = [rowType, blank('FRowId', '行标识'), blank('FParentRowId', '父行标识')];
export const zero = (key: string, label: string): Field => decimal(key, label, () => '0.0');
export const computed = (key: string, label: string, derive: Derive): Field => derived(decimal(key, label), derive);
export const amount = (key: string, label: string, derive: Derive): Field => ({
  ...computed(key, label, derive),
  element: 21,
});
export const same = (key: string, label: string, other: string): Field => computed(key, label, ({ get }) => get(other));
export const total = (key: string, label: string, lineKey: string): Field =>
  amount(key, label, ({ each }) => sum(...each(lineKey)));
export const remaining = (key: string, label: string, all: string, done: string): Field =>
  computed(key, label, ({ get }) => (exceeds(get(all), get(done)) ? minus(get(all), get(done)) : '0.0'));

export const daysLater = (key: string, label: string, days: (view: View) => number): Field =>
  derived(stamp(key, label), (view) => {
    const date = view.get('FDate');
    return typeof date === 'number' ? date + days(view) * DAY : null;
  });

/** A bill is in the currency of its customer or supplier. */
export const currencyOf = (key: string, label: string, partyKey: string, party: BaseKind): Field =>
  derived(reference(key, label, 'currency'), ({ get }) => recordOf(party, get(partyKey))?.currency ?? 1);
export const rateOf = (currency: Cell): Cell => recordOf('currency', currency)?.rate ?? 1;

export const baseCurrency = (key: string): Field => reference(key, '本位币', 'currency', () => idAt('currency', 0));
export const exchangeRate = (currencyKey: string, key = 'FExchangeRate'): Field =>
  computed(key, '汇率', ({ get }) => rateOf(get(currencyKey)));
/** The twin of an amount, in the base currency. */
export const inBase = (key: string, label: string, original: string): Field =>
  amount(key, `${label}(本位币)`, ({ get }) => times(get(original), get('FExchangeRate'), 2));
export const baseAmounts = (net = 'FAmount'): Field[] => [
  inBase('FAmount_LC', '金额', net),
  inBase('FAllAmount_LC', '价税合计', 'FAllAmount'),
];

export const unchecked = (key: string, label: string): Field => checkbox(key, label, () => false);

export const ownerType = (key: string, label: string): Field =>
  choice(key, label, { BD_OwnerOrg: '业务组织', BD_Supplier: '供应商', BD_Customer: '客户' }, () => 'BD_OwnerOrg');
/** The organisation under `orgKey`, until it is set to another, or to a supplier. */
export const ownerId = (key: string, label: string, orgKey: string): Field => ({
  ...derived(reference(key, label, 'org'), ({ get }) => get(orgKey)),
  element: 16,
  otherBase: 'supplier',
});
export const owner = (orgKey = 'FStockOrgId'): Field[] => [
  ownerType('FOwnerTypeId', '货主类型'),
  ownerId('FOwnerId', '货主', orgKey),
];
export const stockStatus = (key = 'FStockStatusId', label = '库存状态', index = 0): Field =>
  reference(key, label, 'stockStatus', () => idAt('stockStatus', index));

/** In yuan, before tax. */
export const listPrice = ({ get }: View): number => 5 + materialIndex(get('FMaterialId')) * 3;
export const cost = (view: View): string => times(listPrice(view), '0.62');
export const costAmount = (key: string, label: string, quantityKey: string): Field =>
  amount(key, label, (view) => times(view.get(quantityKey), cost(view), 2));

interface Pricing {
  quantity: string;
  currency: string;
  price?: (view: View) => Cell;
  amount?: string;
  withTax?: string;
}

export function prices({ quantity, currency, price = listPrice, ...keys }: Pricing): Field[] {
  const { amount: net = 'FAmount', withTax = 'FAllAmount' } = keys;
  const taxed = ({ get }: View, key: string, places: number): string =>
    times(get(key), sum(1, divided(get('FEntryTaxRate'), 100)), places);
  return [
    computed('FPrice', '单价', (view) => divided(price(view), rateOf(view.get(currency)), 4)),
    decimal('FEntryTaxRate', '税率%', ({ material }) => (material % 11 === 4 ? '9.0' : '13.0')),
    computed('FTaxPrice', '含税单价', (view) => taxed(view, 'FPrice', 6)),
    amount(net, '金额', ({ get }) => times(get(quantity), get('FPrice'), 2)),
    amount(withTax, '价税合计', (view) => taxed(view, net, 2)),
  ];
}

/** Every fourth material comes in colours, and some of those in sizes. */
export const properties: Field = flex(
  'FAuxPropId',
  '辅助属性',
  'properties',
  { FF100001: { label: '颜色', base: 'colour' }, FF100002: { label: '尺码', base: 'size' } },
  ({ material, quantity }) => (material % 4 === 1 ? idAt('properties', material + parseInt(quantity)) : 0),
);

export const bin: Field = flex(
  'FStockLocId',
  '仓位',
  'location',
  { FF100004: { label: '货架', base: 'bin' } },
  (scene) => (scene.material % 2 ? 0 : idAt('location', scene.material >> 1)),
);

export const serialNumbers = (table: string, prefix: string): SubEntry => ({
  ...subEntry(
    'FSerialSubEntity',
    '序列号子单据体',
    table,
    [text('FSerialNo', '序列号', ({ serial }) => `SN${prefix}${padded(serial + 1, 7)}`), blank('FSerialNote', '备注')],
    [1, 4],
  ),
  serials: true,
});

/** A sub-row's part of its line's quantity. The first takes what does not divide. */
export const partOfLine: Derive = ({ get, seq, of }) => {
  const part = divided(get('FQty'), of, 0);
  return seq > 1 ? part : minus(get('FQty'), times(part, of - 1));
};

export const taxDetails = (table: string, net: string): SubEntry =>
  subEntry(
    'FTaxDetailSubEntity',
    '税务明细',
    table,
    [
      same('FTaxRate', '税率%', 'FEntryTaxRate'),
      amount('FTaxAmount', '税额', ({ get }) => minus(get('FAllAmount'), get(net))),
      zero('FCostAmount', '计入成本金额'),
    ],
    [0, 1],
  );
