import { padded } from '../base-data.js';
import { checkbox, choice, decimal, integer, note, ofMaterial, org, text, type Field, type Form } from '../fields.js';
import { forbidding, lifeCycle } from './common.js';

const allowed = (key: string, label: string, exceptEvery: number): Field =>
  checkbox(key, label, (scene) => (scene.material + 1) % exceptEvery > 0);

export const MATERIALS: Form = {
  id: 'BD_MATERIAL',
  name: '物料',
  table: 'T_BD_MATERIAL',
  billKey: 'FMATERIALID',
  numberKey: 'FNumber',
  numberPrefix: 'M-',
  // Several sources agree on the others.
  optional: [
    ...['FStoreUnitID', 'FSaleUnitId', 'FPurchaseUnitId', 'FIsSubContract', 'FIsAsset', 'FSafeStock'],
    ...['FApproveDate', 'FForbidDate', 'FCreatorId', 'FModifierId', 'FApproverId'],
  ],
  header: [
    integer('FMasterId', '主数据内码'),
    text('FNumber', '编码'),
    text('FName', '名称'),
    text('FSpecification', '规格型号'),
    text('FMnemonicCode', '助记码', (scene) => (scene.material % 2 ? ' ' : `WL${scene.material}`)),
    text('FOldNumber', '旧物料编码', (scene) => (scene.material % 5 ? ' ' : padded(scene.material, 6))),
    text('FBARCODE', '条码', (scene) => (scene.material % 4 ? `690${padded(scene.material, 10)}` : '')),
    note('FDescription', '描述'),
    org('FCreateOrgId', '创建组织', 'from'),
    org('FUseOrgId', '使用组织', 'to'),
    ofMaterial('FMaterialGroup', '物料分组', 'materialGroup'),
    choice('FErpClsID', '物料属性', { 1: '外购', 2: '自制', 3: '委外' }, (scene) => String(1 + (scene.material % 3))),
    ofMaterial('FCategoryID', '存货类别', 'category'),
    ofMaterial('FBaseUnitId', '基本单位'),
    ofMaterial('FStoreUnitID', '库存单位'),
    ofMaterial('FSaleUnitId', '销售单位'),
    ofMaterial('FPurchaseUnitId', '采购单位'),
    allowed('FIsPurchase', '允许采购', 4),
    allowed('FIsSale', '允许销售', 3),
    allowed('FIsInventory', '允许库存', 20),
    allowed('FIsProduce', '允许生产', 2),
    checkbox('FIsSubContract', '允许委外', (scene) => scene.material % 3 === 2),
    checkbox('FIsAsset', '允许资产', (scene) => scene.material % 25 === 24),
    checkbox('FIsBatchManage', '启用批号管理', (scene) => scene.material % 3 === 0),
    checkbox('FIsKFPeriod', '启用保质期管理', (scene) => scene.material % 3 === 0),
    integer('FExpPeriod', '保质期', (scene) => (scene.material % 3 ? 0 : 365)),
    decimal('FSafeStock', '安全库存'),
    ...lifeCycle,
    ...forbidding,
  ],
  entries: [],
};
