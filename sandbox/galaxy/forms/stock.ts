import { choice, decimal, derived, entry, idAt, link, lot, materialOf, note, ofMaterial, optional } from '../fields.js';
import { org, reference, stamp, unknown, type Field, type Form } from '../fields.js';
import { MATERIALS_ON_BILLS } from '../base-data.js';
import { CHANGE_KEYS, costAmount, owner, ownerId, ownerType, stockStatus } from './common.js';
import { billHeader, bin, blank, businessType, direction, lotDates, properties } from './common.js';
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
      costAmount('FAmount', '总成本', 'FQty'),
      same('FBaseQty', '基本单位数量', 'FQty'),
      ...[stockStatus(), ...owner()].map(unknown),
    ]),
  ],
});

type Movement = [
  id: string,
  name: string,
  typePrefix: string,
  entry: string,
  quantity: string,
  ...inBaseUnit: string[],
];

/** Little more than their ids and their quantities is published. */
const MOVEMENTS: Movement[] = [
  ['STK_InvInit', '初始库存', 'CSKC', 'FInvInitDetail', 'FQty', 'FBaseQty'],
  ['STK_StockCountGain', '盘盈单', 'PY', 'FBillEntry', 'FGainQty', 'FBaseGainQty'],
  ['STK_StockCountLoss', '盘亏单', 'PK', 'FBillEntry', 'FLossQty', 'FBaseLossQty'],
  ['PRD_INSTOCK', '生产入库单', 'SCRKD', 'FEntity', 'FRealQty', 'FBaseRealQty'],
  ['PRD_RetStock', '生产退库单', 'SCTK', 'FEntity', 'FRealQty', 'FBaseRealQty'],
  ['PRD_PickMtrl', '生产领料单', 'SCLLD', 'FEntity', 'FActualQty', 'FBaseActualQty', 'FBaseStockActualQty'],
  ['PRD_FeedMtrl', '生产补料单', 'SCBLD', 'FEntity', 'FActualQty', 'FBaseActualQty', 'FBaseStockActualQty'],
  ['PRD_ReturnMtrl', '生产退料单', 'SCTLD', 'FEntity', 'FQty', 'FBaseQty', 'FBaseStockQty'],
];

function movement([id, name, typePrefix, entryKey, measure, ...inBaseUnit]: Movement): Form {
  const isProduction = id.startsWith('PRD_');
  const table = `T_${id.toUpperCase()}`;
  const lines = [
    material,
    decimal(measure, '数量'),
    ...inBaseUnit.map((key) => same(key, '基本单位数量', measure)),
    reference('FStockId', '仓库', 'stock'),
    ...[ofMaterial('FUnitID', '单位'), baseUnit, lot('FLot'), stockStatus(), ...owner()].map(unknown),
    unknown(costAmount('FAmount', '总成本', measure)),
    ...(isProduction ? [unknown(blank('FMoBillNo', '生产订单编号'))] : []),
  ];
  return {
    ...bill,
    id,
    name,
    table,
    numberPrefix: typePrefix,
    header: [
      ...withUnknown(CHANGE_KEYS, billHeader(typePrefix, isProduction ? 'FBillType' : undefined)),
      stockOrg,
      ...(isProduction ? [unknown(org('FPrdOrgId', '生产组织', 'from'))] : []),
    ],
    entries: [entry(entryKey, `${table}ENTRY`, lines, { measure })],
  };
}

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
        ...[
          ...[
            ownerType('FOwnerTypeOutId', '调出货主类型'),
            ownerId('FOwnerOutId', '调出货主', 'FStockOutOrgId'),
            ...owner(),
          ],
          ...[stockStatus('FSrcStockStatusId', '调出库存状态'), stockStatus('FDestStockStatusId', '调入库存状态')],
        ].map(unknown),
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
    ...owner().map(unknown),
  ],
  entries: [],
};

export const STOCK: Form[] = [
  other('STK_MISCELLANEOUS', '其他入库单', 'QTRK', optional('FSupplierId', '供应商', 'supplier')),
  other('STK_MisDelivery', '其他出库单', 'QTCK', optional('FCustId', '客户', 'customer')),
  ...MOVEMENTS.map(movement),
  directTransfer,
  inventory,
];
