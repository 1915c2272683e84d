/** Two-step transfers, and their requisitions. Seeded ones stand alone: the control `link` joins them. */
import { choice, decimal, entry, idAt, link, lot, materialOf, note, optional, org } from '../fields.js';
import { reference, text, type Field, type Form } from '../fields.js';
import {
  billHeader,
  businessType,
  closeStatus,
  direction,
  forSettlement,
  lotDates,
  ownerId,
  ownerType,
  quantities,
  rowType,
  stockStatus,
  transferType,
} from './common.js';

/** Blank until the line is linked. The draws keep a seed's other values what tests know them to be. */
const sourceType = text('FSrcBillTypeId', '源单类型', ({ random }) => (random.fraction(), ' '));
const sourceNumber = text('FSrcBillNo', '源单编号', ({ random }) => (random.chance(0.3) || random.fraction(), ' '));

/** Several sources agree on the other keys of these forms. */
const LESS_SURE = [
  ...['FCreateDate', 'FCancelStatus', 'FCancelDate', 'FCreatorId', 'FModifierId', 'FApproverId'],
  ...['FNote', 'FRemarks', 'FEntryNote', 'FBusinessType', 'FCloseStatus', 'FBusinessClose', 'FBusinessEnd'],
  ...['FBaseUnitID', 'FBaseQty', 'FLot', 'FProduceDate', 'FExpiryDate', 'FSrcBillTypeId'],
];

const transferHeader = [
  direction,
  transferType('FTransferBizType'),
  businessType('FBizType'),
  choice('FVESTONWAY', '在途归属', { A: '调出方', B: '调入方' }),
  optional('FSTOCKERID', '仓管员', 'employee'),
  note('FNOTE'),
  forSettlement,
  text('F_CDPS_SID', '门店系统单据内码'),
];

const transferLine = [
  reference('FSrcStockID', '调出仓库', 'stock'),
  reference('FDestStockID', '调入仓库', 'stock'),
  lot('FLOT'),
  note('FEntryNote'),
];

const transferOut: Form = {
  id: 'STK_TRANSFEROUT',
  name: '分步式调出单',
  table: 'T_STK_STKTRANSFEROUT',
  billKey: 'FID',
  numberKey: 'FBillNo',
  numberPrefix: 'FBDC',
  optional: [...LESS_SURE, 'FSrcBillNo', 'FRowType', 'FOwnerID', 'FOwnerInID'],
  header: [
    ...billHeader('FBDC'),
    ...transferHeader,
    org('FStockOrgID', '调出库存组织', 'from'),
    org('FStockInOrgID', '调入库存组织', 'to'),
    ownerType('FOwnerTypeIdHead', '调出货主类型'),
    org('FOwnerIdHead', '调出货主', 'from'),
    ownerType('FOwnerTypeInIdHead', '调入货主类型'),
    org('FOwnerInIdHead', '调入货主', 'to'),
  ],
  entries: [
    entry(
      'FSTKTRSOUTENTRY',
      'T_STK_STKTRANSFEROUTENTRY',
      [
        materialOf('FMaterialID', '物料编码', 'from'),
        materialOf('FDestMaterialID', '调入物料', 'to'),
        ...quantities('调出数量'),
        ...transferLine,
        stockStatus('FSrcStockStatusID', '调出库存状态'),
        stockStatus('FDestStockStatusID', '调入库存状态', 1),
        ...lotDates,
        sourceType,
        sourceNumber,

        rowType,
        ownerId('FOwnerID', '调出货主', 'FOwnerIdHead'),
        ownerId('FOwnerInID', '调入货主', 'FOwnerInIdHead'),
      ],
      {
        subEntries: [
          link('FSTKTRSOUTENTRY', 'T_STK_STKTRANSFEROUTENTRY', { numberKey: 'FSrcBillNo', typeKey: 'FSrcBillTypeId' }),
        ],
      },
    ),
  ],
};

const transferIn: Form = {
  id: 'STK_TRANSFERIN',
  name: '分步式调入单',
  table: 'T_STK_STKTRANSFERIN',
  billKey: 'FID',
  numberKey: 'FBillNo',
  numberPrefix: 'FBDR',
  optional: [...LESS_SURE, 'FRowType', 'FSrcStockStatusID', 'FDestStockStatusID'],
  header: [
    ...billHeader('FBDR'),
    ...transferHeader,
    choice('FTransferMode', '调拨方式', { INDIRECT: '分步调拨' }),
    org('FStockOrgID', '调入库存组织', 'to'),
    org('FStockOutOrgID', '调出库存组织', 'from'),
    ownerType('FOwnerTypeOutIdHead', '调出货主类型'),
    org('FOwnerOutIdHead', '调出货主', 'from'),
    ownerType('FOwnerTypeIdHead', '调入货主类型'),
  ],
  entries: [
    entry(
      'FSTKTRSINENTRY',
      'T_STK_STKTRANSFERINENTRY',
      [
        materialOf('FMaterialID', '物料编码', 'to'),
        materialOf('FSrcMaterialId', '调出物料', 'from'),
        ...quantities('调入数量'),
        ...transferLine,
        decimal('FPlanTransferQty', '计划调拨数量'),
        decimal('FPathLossQty', '途损数量', (scene) => (scene.odd(0.05) ? '0.5' : '0.0')),
        choice('FPathLossRespParty', '途损责任方', { ' ': '', A: '调出方', B: '调入方' }),
        lot('FDestLot'),
        org('FOwnerID', '调入货主', 'to'),
        org('FOwnerOutID', '调出货主', 'from'),
        sourceNumber,

        rowType,
        stockStatus('FSrcStockStatusID', '调出库存状态', 1),
        stockStatus('FDestStockStatusID', '调入库存状态'),
      ],
      // Kingdee spells the link's key so.
      { subEntries: [link('FSTKTSTKRANSFERINENTRY', 'T_STK_STKTRANSFERINENTRY', { numberKey: 'FSrcBillNo' })] },
    ),
  ],
};

const usualStatus = (key: string, label: string): Field =>
  reference(key, label, 'stockStatus', ({ random }) => idAt('stockStatus', random.between(0, 1)));

const requisition: Form = {
  id: 'STK_TRANSFERAPPLY',
  name: '调拨申请单',
  table: 'T_STK_STKTRANSFERAPP',
  billKey: 'FID',
  numberKey: 'FBillNo',
  numberPrefix: 'DBSQ',
  optional: LESS_SURE,
  header: [
    ...billHeader('DBSQD'),
    direction,
    org('FAPPORGID', '申请组织', 'to'),
    transferType('FTRANSTYPE'),
    businessType('FBusinessType'),
    ownerType('FOwnerTypeIdHead', '调出货主类型'),
    ownerType('FOwnerTypeInIdHead', '调入货主类型'),
    closeStatus,
    note('FRemarks'),
    optional('F_PRSH_Base_83g1', '申请部门', 'department'),
  ],
  entries: [
    entry('FEntity', 'T_STK_STKTRANSFERAPPENTRY', [
      materialOf('FMATERIALID', '物料编码', 'from'),
      ...quantities('申请数量'),
      org('FStockOrgId', '调出组织', 'from'),
      org('FStockOrgInId', '调入组织', 'to'),
      optional('FStockId', '调出仓库', 'stock'),
      optional('FStockInId', '调入仓库', 'stock'),
      org('FOwnerId', '调出货主', 'from'),
      org('FOwnerInId', '调入货主', 'to'),
      usualStatus('FStockStatusId', '调出库存状态'),
      usualStatus('FStockStatusInId', '调入库存状态'),
      lot('FLot'),
      ...lotDates,
      note('FNote'),
      choice('FBusinessClose', '业务关闭', { A: '正常', B: '业务关闭' }),
      choice('FBusinessEnd', '业务终止', { A: '正常', B: '业务终止' }),
    ]),
  ],
};

export const TRANSFERS: Form[] = [transferOut, transferIn, requisition];
