import { exceeds, times } from '../decimals.js';
import {
  byRowId,
  checkbox,
  choice,
  decimal,
  derived,
  entry,
  link,
  lot,
  materialOf,
  note,
  ofMaterial,
} from '../fields.js';
import { optional, org, reference, stamp, subEntry, unknown, type Field, type Form, type SubEntry } from '../fields.js';
import { amount, billHeader, bin, blank, closeStatus, computed, costAmount, currencyOf, daysLater } from './common.js';
import {
  forSettlement,
  kitFields,
  listPrice,
  orderDates,
  orderLineStatuses,
  partOfLine,
  prices,
  properties,
  remaining,
} from './common.js';
import { baseAmounts, baseCurrency, exchangeRate, owner, ownerId, stockStatus, unchecked } from './common.js';
import { same, serialNumbers, taxDetails, total, withUnknown, zero } from './common.js';

const bill = { billKey: 'FID', numberKey: 'FBillNo' };
const saleOrg = org('FSaleOrgId', '销售组织', 'from');
const stockOrg = org('FStockOrgId', '库存组织', 'from');
const material = [materialOf('FMaterialId', '物料编码', 'from'), ofMaterial('FUnitID', '销售单位')];
const currencies = (customerKey: string): Field[] => [
  currencyOf('FSettleCurrId', '结算币别', customerKey, 'customer'),
  baseCurrency('FLocalCurrId'),
  exchangeRate('FSettleCurrId'),
];
const stockHeader = [byRowId('FSaleDeptId', '销售部门', 'department'), ownerId('FOwnerIdHead', '货主', 'FStockOrgId')];
const stockLine = [
  ...baseAmounts(),
  costAmount('FCostAmount_LC', '总成本(本位币)', 'FRealQty'),
  unchecked('FIsFree', '是否赠品'),
  ...owner(),
  unknown(stockStatus()),
];
const inBaseUnit = [ofMaterial('FBaseUnitID', '基本单位'), same('FBaseUnitQty', '库存基本数量', 'FRealQty')];
const sourceNumber = blank('FSrcBillNo', '源单编号');
const linkOf = (table: string): SubEntry => link('FEntity', table, { numberKey: 'FSrcBillNo' });

const deliveryPlan = subEntry(
  'FOrderEntryPlan',
  '交货明细',
  'T_SAL_ORDERENTRYDELIPLAN',
  [
    daysLater('FPlanDate', '要货日期', ({ seq }) => 7 * seq),
    computed('FPlanQty', '数量', partOfLine),
    byRowId('FStockId', '仓库', 'stock'),
  ],
  [0, 2],
);

const order: Form = {
  ...bill,
  id: 'SAL_SaleOrder',
  name: '销售订单',
  table: 'T_SAL_ORDER',
  numberPrefix: 'XSDD',
  progress: { done: 'FStockOutQty', of: 'FQty' },
  header: [
    ...billHeader('XSDD'),
    saleOrg,
    reference('FCustId', '客户', 'customer'),
    reference('FSalerId', '销售员', 'employee'),
    optional('FSaleDeptId', '销售部门', 'department'),
    closeStatus,
    note('FNote'),
    ...orderDates,
    ...currencies('FCustId'),
    total('FBillAllAmount', '价税合计', 'FAllAmount'),
  ],
  entries: [
    entry(
      'FSaleOrderEntry',
      'T_SAL_ORDERENTRY',
      [
        ...material,
        decimal('FQty', '销售数量'),
        ofMaterial('FBaseUnitID', '基本单位'),
        same('FBaseQty', '基本单位数量', 'FQty'),
        same('FBaseUnitQty', '销售基本数量', 'FQty'),
        ...prices({
          quantity: 'FQty',
          currency: 'FSettleCurrId',
          price: (view) => (view.get('FIsFree') === true ? 0 : listPrice(view)),
        }),
        daysLater('FDeliveryDate', '要货日期', () => 7),
        checkbox('FIsFree', '是否赠品', (scene) => scene.odd(0.05)),
        note('FEntryNote'),
        properties,
        same('FDeliQty', '累计发货通知数量', 'FStockOutQty'),
        zero('FStockOutQty', '累计出库数量'),
        zero('FReturnQty', '累计退货数量'),
        remaining('FRemainOutQty', '剩余未出数量', 'FQty', 'FStockOutQty'),
        same('FARQTY', '累计应收数量', 'FStockOutQty'),
        amount('FARAMOUNT', '累计应收金额', ({ get }) => times(get('FARQTY'), get('FTaxPrice'), 2)),
        ...orderLineStatuses('FRemainOutQty'),
        ...baseAmounts(),
        ...owner('FSaleOrgId'),
        byRowId('FSOStockId', '仓库', 'stock'),
        ...kitFields,
      ],
      { subEntries: [deliveryPlan] },
    ),
  ],
};

const notice: Form = {
  ...bill,
  id: 'SAL_DELIVERYNOTICE',
  name: '发货通知单',
  table: 'T_SAL_DELIVERYNOTICE',
  numberPrefix: 'FHTZD',
  progress: { done: 'FSumOutQty', of: 'FQty' },
  source: { form: order.id, writeBack: 'FDeliQty' },
  header: [
    ...withUnknown('FDocumentStatus FCreateDate FApproveDate FCancelStatus FCancelDate', billHeader('FHTZD')),
    saleOrg,
    reference('FCustomerID', '客户', 'customer'),
    closeStatus,
    stamp('FCloseDate', '关闭日期'),
  ],
  entries: [
    entry(
      'FEntity',
      'T_SAL_DELIVERYNOTICEENTRY',
      [
        ...withUnknown('FUnitID', material),
        decimal('FQty', '销售数量'),
        zero('FSumOutQty', '累计出库数量'),
        derived(choice('FCLOSESTATUS_MX', '行关闭状态', { A: '未关闭', B: '已关闭' }), ({ get }) =>
          exceeds(get('FQty'), get('FSumOutQty')) ? 'A' : 'B',
        ),
        sourceNumber,
        remaining('FRemainOutQty', '未出库数量', 'FQty', 'FSumOutQty'),
        choice('FTerminationStatus', '业务终止', { A: '正常', B: '业务终止' }, () => 'A'),
        ...kitFields,
      ],
      { subEntries: [linkOf('T_SAL_DELIVERYNOTICEENTRY')] },
    ),
  ],
};

const delivery: Form = {
  ...bill,
  id: 'SAL_OUTSTOCK',
  name: '销售出库单',
  table: 'T_SAL_OUTSTOCK',
  numberPrefix: 'XSCKD',
  progress: { done: 'FARJoinQty', of: 'FRealQty' },
  source: { form: order.id, writeBack: 'FStockOutQty' },
  header: [
    ...billHeader('XSCKD'),
    saleOrg,
    stockOrg,
    reference('FCustomerID', '客户', 'customer'),
    ...currencies('FCustomerID'),
    byRowId('FSalesManID', '销售员', 'employee'),
    ...stockHeader,
    forSettlement,
    total('FBillAllAmount', '价税合计', 'FAllAmount'),
  ],
  entries: [
    entry(
      'FEntity',
      'T_SAL_OUTSTOCKENTRY',
      [
        ...material,
        decimal('FRealQty', '实发数量'),
        ...inBaseUnit,
        reference('FStockID', '仓库', 'stock'),
        bin,
        lot('FLot'),
        properties,
        ...prices({ quantity: 'FRealQty', currency: 'FSettleCurrId' }),
        costAmount('FEntryCostAmount', '总成本', 'FRealQty'),
        ...stockLine,
        sourceNumber,
        derived(blank('FSoorDerno', '订单单号'), ({ get }) => get('FSrcBillNo')),
        zero('FSumRetStockQty', '累计退货数量'),
        zero('FARJoinQty', '关联应收数量'),
        amount('FARAMOUNT', '累计应收金额', ({ get }) => times(get('FARJoinQty'), get('FTaxPrice'), 2)),
        remaining('FARNOTJOINQTY', '未关联应收数量', 'FRealQty', 'FARJoinQty'),
        ...kitFields,
      ],
      {
        measure: 'FRealQty',
        subEntries: [
          serialNumbers('T_SAL_OUTSTOCKSERIAL', 'X'),
          taxDetails('T_SAL_OUTSTOCKENTRYTAX', 'FAmount'),
          linkOf('T_SAL_OUTSTOCKENTRY'),
        ],
      },
    ),
  ],
};

const salesReturn: Form = {
  ...bill,
  id: 'SAL_RETURNSTOCK',
  name: '销售退货单',
  table: 'T_SAL_RETURNSTOCK',
  numberPrefix: 'XSTHD',
  source: { form: delivery.id, writeBack: 'FSumRetStockQty', share: '0.2' },
  header: [
    ...billHeader('XSTHD'),
    saleOrg,
    stockOrg,
    reference('FRetcustId', '退货客户', 'customer'),
    reference('FSalesManId', '销售员', 'employee'),
    ...currencies('FRetcustId'),
    ...stockHeader,
    forSettlement,
  ],
  entries: [
    entry(
      'FEntity',
      'T_SAL_RETURNSTOCKENTRY',
      [
        ...material,
        decimal('FRealQty', '实退数量'),
        ...inBaseUnit,
        reference('FStockId', '仓库', 'stock'),
        lot('FLot'),
        ...prices({ quantity: 'FRealQty', currency: 'FSettleCurrId' }),
        sourceNumber,
        blank('FOrderNo', '订单单号'),
        ...stockLine,
        ...kitFields,
      ],
      { measure: 'FRealQty', subEntries: [linkOf('T_SAL_RETURNSTOCKENTRY')] },
    ),
  ],
};

export const SALES: Form[] = [order, notice, delivery, salesReturn];
