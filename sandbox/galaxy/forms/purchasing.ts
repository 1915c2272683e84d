import { divided, times } from '../decimals.js';
import {
  byRowId,
  choice,
  decimal,
  entry,
  link,
  lot,
  materialOf,
  ofMaterial,
  optional,
  org,
  reference,
  subEntry,
} from '../fields.js';
import { unknown, type Field, type Form } from '../fields.js';
import { amount, billHeader, bin, blank, closeStatus, computed, cost, currencyOf, daysLater } from './common.js';
import { orderDates, orderLineStatuses, partOfLine, prices, properties, remaining } from './common.js';
import {
  baseAmounts,
  baseCurrency,
  CHANGE_KEYS,
  costAmount,
  exchangeRate,
  owner,
  ownerId,
  stockStatus,
  unchecked,
} from './common.js';
import { forSettlement, kitFields, same, serialNumbers, total, withUnknown, zero } from './common.js';

const purchaseOrg = org('FPurchaseOrgId', '采购组织', 'from');
const supplier = reference('FSupplierId', '供应商', 'supplier');
const currency = currencyOf('FSettleCurrId', '结算币别', 'FSupplierId', 'supplier');
const material = materialOf('FMaterialId', '物料编码', 'from');
const inBaseCurrency = [baseCurrency('FLocalCurrId'), exchangeRate('FSettleCurrId')];
const purchaser = byRowId('FPurchaserId', '采购员', 'employee');
const gift = unchecked('FGiveAway', '是否赠品');
const stockHeader = [
  purchaser,
  byRowId('FPurchaseDeptId', '采购部门', 'department'),
  ownerId('FOwnerIdHead', '货主', 'FStockOrgId'),
];
const stockLine = (quantityKey: string): Field[] => [
  ...baseAmounts(),
  costAmount('FCostAmount_LC', '总成本(本位币)', quantityKey),
  gift,
  ...owner(),
  unknown(stockStatus()),
];

const deliveryPlan = subEntry(
  'FEntryDeliveryPlan',
  '交货明细',
  'T_PUR_POENTRYDELIPLAN',
  [daysLater('FDeliveryDate_Plan', '交货日期', ({ seq }) => 14 * seq), computed('FPlanQty', '数量', partOfLine)],
  [0, 2],
);

/** FAmount is here, and not on the order's lines. */
const payments = subEntry(
  'FOrderActualPaySubEntity',
  '实际付款',
  'T_PUR_POORDERPAYMENT',
  [amount('FAmount', '付款金额', ({ get }) => get('FYFAMOUNT'))],
  [0, 1],
);

const order: Form = {
  id: 'PUR_PurchaseOrder',
  name: '采购订单',
  table: 'T_PUR_POORDER',
  billKey: 'FID',
  numberKey: 'FBillNo',
  numberPrefix: 'CGDD',
  progress: { done: 'FStockInQty', of: 'FQty' },
  header: [
    ...billHeader('CGDD'),
    purchaseOrg,
    supplier,
    optional('FPurchaseDeptId', '采购部门', 'department'),
    closeStatus,
    ...orderDates,
    currency,
    ...inBaseCurrency,
    purchaser,
    total('FBillAllAmount', '价税合计', 'FAllAmount'),
  ],
  entries: [
    entry(
      'FPOOrderEntry',
      'T_PUR_POORDERENTRY',
      [
        material,
        ofMaterial('FUnitId', '采购单位'),
        decimal('FQty', '采购数量'),
        same('FBaseUnitQty', '采购基本数量', 'FQty'),
        ...prices({ quantity: 'FQty', currency: 'FSettleCurrId', price: cost, amount: 'FEntryAmount' }),
        daysLater('FDeliveryDate', '交货日期', () => 14),
        properties,
        same('FReceiveQty', '累计收料数量', 'FStockInQty'),
        zero('FStockInQty', '累计入库数量'),
        remaining('FRemainStockINQty', '剩余入库数量', 'FQty', 'FStockInQty'),
        zero('FMrbQty', '累计退料数量'),
        amount('FAPJoinAmount', '关联应付金额', ({ get }) => times(get('FStockInQty'), get('FTaxPrice'), 2)),
        ...orderLineStatuses('FRemainStockINQty'),
        ...baseAmounts('FEntryAmount'),
        gift,
        byRowId('FStockId', '仓库', 'stock'),
        ...[...kitFields, ofMaterial('FBaseUnitId', '基本单位')].map(unknown),
      ],
      { subEntries: [deliveryPlan] },
    ),
    entry(
      'FIinstallment',
      'T_PUR_POORDERINSTALLMENT',
      [
        computed('FYFRATIO', '应付比例%', ({ of }) => divided(100, of, 2)),
        amount('FYFAMOUNT', '应付金额', ({ get, of }) => divided(get('FBillAllAmount'), of, 2)),
      ],
      { label: '付款计划', rows: [1, 1], subEntries: [payments] },
    ),
  ],
};

const receipt: Form = {
  id: 'STK_InStock',
  name: '采购入库单',
  table: 'T_STK_INSTOCK',
  billKey: 'FID',
  numberKey: 'FBillNo',
  numberPrefix: 'CGRK',
  source: { form: order.id, writeBack: 'FStockInQty' },
  header: [
    ...withUnknown('FApproveDate FCancelDate', billHeader('RKD')),
    org('FStockOrgId', '收料组织', 'from'),
    purchaseOrg,
    supplier,
    ...[currency, forSettlement].map(unknown),
    ...inBaseCurrency,
    ...stockHeader,
  ],
  entries: [
    entry(
      'FInStockEntry',
      'T_STK_INSTOCKENTRY',
      [
        material,
        unknown(ofMaterial('FUnitID', '库存单位')),
        decimal('FRealQty', '实收数量'),
        same('FBaseUnitQty', '库存基本数量', 'FRealQty'),
        unknown(ofMaterial('FBaseUnitID', '基本单位')),
        ...prices({ quantity: 'FRealQty', currency: 'FSettleCurrId', price: cost }).map(unknown),
        reference('FStockId', '仓库', 'stock'),
        bin,
        lot('FLot'),
        properties,
        blank('FSrcBillNo', '源单编号'),
        ...kitFields,
        ...stockLine('FRealQty'),
        // It is there, and is not what marks a gift.
        unchecked('FIsFree', '是否免费'),
      ],
      {
        measure: 'FRealQty',
        subEntries: [
          serialNumbers('T_STK_INSTOCKSERIAL', 'R'),
          link('FInStockEntry', 'T_STK_INSTOCKENTRY', { numberKey: 'FSrcBillNo' }),
        ],
      },
    ),
  ],
};

const purchaseReturn: Form = {
  id: 'PUR_MRB',
  name: '采购退料单',
  table: 'T_PUR_MRB',
  billKey: 'FID',
  numberKey: 'FBillNo',
  numberPrefix: 'CGTL',
  header: [
    ...withUnknown(CHANGE_KEYS, billHeader('TLD')),
    org('FStockOrgId', '退料组织', 'from'),
    purchaseOrg,
    supplier,
    currency,
    forSettlement,
    ...withUnknown('FLocalCurrId', inBaseCurrency),
    ...stockHeader.map(unknown),
    choice('FMRType', '退料类型', { B: '库存退料', A: '检验退料' }),
    choice('FMRMode', '退料方式', { B: '退料并扣款', A: '退料补料' }),
  ],
  entries: [
    entry(
      'FPURMRBENTRY',
      'T_PUR_MRBENTRY',
      [
        material,
        decimal('FRMRealQty', '实退数量'),
        same('FBaseUnitQty', '库存基本数量', 'FRMRealQty'),
        reference('FStockId', '仓库', 'stock'),
        ...[
          ofMaterial('FUnitID', '库存单位'),
          ofMaterial('FBaseUnitID', '基本单位'),
          ...prices({ quantity: 'FRMRealQty', currency: 'FSettleCurrId', price: cost }),
          lot('FLot'),
          blank('FSrcBillNo', '源单编号'),
          ...kitFields,
          ...stockLine('FRMRealQty'),
        ].map(unknown),
      ],
      { measure: 'FRMRealQty' },
    ),
  ],
};

export const PURCHASING: Form[] = [order, receipt, purchaseReturn];
