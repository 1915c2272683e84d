import { times } from '../decimals.js';
import { choice, decimal, derived, entry, idAt, link, lot, materialOf, note, ofMaterial, optional } from '../fields.js';
import { org, reference, stamp, unknown, type Field, type Form } from '../fields.js';
import { MATERIALS_ON_BILLS } from '../base-data.js';
import { amount, billHeader, bin, blank, businessType, cost, direction, lotDates, properties } from './common.js';
import { forSettlement, kitFields, same, serialNumbers, transferType, withUnknown, zero } from './common.js';

const bill = { billKey: 'FID', numberKey: 'FBillNo' };
const stockOrg = org('FStockOrgId', '库存组织', 'from');
const material = materialOf('FMaterialId', '物料编码', 'from');
const baseUnit = ofMaterial('FBaseUnitId', '基本单位');

const other = (id: string, name: string, numberPrefix: string, party: Field): Form => ({
  ...bill,
  id,
  name,
  table: `T_${id.toUpperCase()}`,
  numberPrefix,
  header: [
    ...withUnknown('FApproveDate FCancelStatus FCancelDate', billHeader(`${numberPrefix}D`)),
    stockOrg,
    choice('FStockDirect', '库存方向', { GENERAL: '普通', RETURN: '退货' }),
    optional('FDeptId', '部门', 'department'),
    party,
    reference('FBaseCurrId', '本位币', 'currency', () => idAt('currency', 0)),
  ],
  entries: [
    entry('FEntity', `T_${id.toUpperCase()}ENTRY`, [
      material,
      baseUnit,
      unknown(ofMaterial('FUnitID', '单位')),
      decimal('FQty', '数量'),
      reference('FStockId', '仓库', 'stock'),
      bin,
      lot('FLot'),
      amount('FAmount', '总成本', (view) => times(view.get('FQty'), cost(view), 2)),
    ]),
  ],
});

const directTransfer: Form = {
  ...bill,
  id: 'STK_TransferDirect',
  name: '直接调拨单',
  table: 'T_STK_STKTRANSFERIN',
  numberPrefix: 'ZJDB',
  header: [
    ...billHeader('ZJDB'),
    org('FStockOrgId', '调入库存组织', 'to'),
    org('FStockOutOrgId', '调出库存组织', 'from'),
    direction,
    transferType('FTransferBizType'),
    businessType('FBizType'),
    note('FNote'),
    unknown(forSettlement),
  ],
  entries: [
    entry(
      'FBillEntry',
      'T_STK_STKTRANSFERINENTRY',
      [
        material,
        materialOf('FDestMaterialId', '调入物料', 'to'),
        ofMaterial('FUnitID', '单位'),
        decimal('FQty', '调拨数量'),
        unknown(baseUnit),
        same('FBaseQty', '基本单位数量', 'FQty'),
        reference('FSrcStockId', '调出仓库', 'stock'),
        reference('FDestStockId', '调入仓库', 'stock'),
        lot('FLot'),
        derived({ ...lot('FDestLot'), label: '调入批号' }, ({ get }) => get('FLot')),
        properties,
        blank('FSrcBillNo', '源单编号'),
        ...kitFields,
      ],
      {
        subEntries: [
          serialNumbers('T_STK_STKTRANSFERINSERIAL', 'D'),
          link('FBillEntry', 'T_STK_STKTRANSFERINENTRY', { numberKey: 'FSrcBillNo' }),
        ],
      },
    ),
  ],
};

const inventory: Form = {
  id: 'STK_Inventory',
  name: '即时库存',
  table: 'T_STK_INVENTORY',
  billKey: 'FID',
  textKey: true,
  numberKey: '',
  numberPrefix: '',
  modifyKey: 'FUpdateTime',
  header: [
    stamp('FUpdateTime', '最后更新日期'),
    stockOrg,
    // A material's next row is in another warehouse.
    reference('FStockId', '仓库', 'stock', ({ serial }) =>
      idAt('stock', serial + Math.floor(serial / MATERIALS_ON_BILLS)),
    ),
    bin,
    reference('FStockStatusId', '库存状态', 'stockStatus', (scene) => idAt('stockStatus', scene.odd(0.1) ? 1 : 0)),
    material,
    properties,
    baseUnit,
    decimal('FBaseQty', '库存量(基本单位)', (scene) => (scene.odd(0.05) ? '0.0' : scene.quantity)),
    zero('FAVBQty', '可用量(主单位)'),
    lot('FLot'),
    ...lotDates,
  ],
  entries: [],
};

export const STOCK: Form[] = [
  other('STK_MISCELLANEOUS', '其他入库单', 'QTRK', optional('FSupplierId', '供应商', 'supplier')),
  other('STK_MisDelivery', '其他出库单', 'QTCK', optional('FCustId', '客户', 'customer')),
  directTransfer,
  inventory,
];
