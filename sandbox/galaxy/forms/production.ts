import { material, materialIndex, MATERIALS_ON_BILLS } from '../base-data.js';
import { exceeds } from '../decimals.js';
import { billType, choice, decimal, derived, entry, idAt, integer, materialOf, ofMaterial, org } from '../fields.js';
import { reference, text, unknown, type Form } from '../fields.js';
import { billHeader, blank, daysLater, forbidding, lifeCycle, withUnknown, zero } from './common.js';

const STAGES = { 1: '计划', 2: '计划确认', 3: '下达', 4: '开工', 5: '完工', 6: '结案', 7: '结算' };

const order: Form = {
  id: 'PRD_MO',
  name: '生产订单',
  table: 'T_PRD_MO',
  billKey: 'FID',
  numberKey: 'FBillNo',
  numberPrefix: 'MO',
  progress: { done: 'FStockInQuaAuxQty', of: 'FQty' },
  header: [
    ...withUnknown('FApproveDate FCancelDate', billHeader('SCDD', 'FBillType')),
    org('FPrdOrgId', '生产组织', 'from'),
  ],
  entries: [
    entry('FTreeEntity', 'T_PRD_MOENTRY', [
      materialOf('FMaterialId', '物料编码', 'from'),
      unknown(ofMaterial('FUnitId', '单位')),
      decimal('FQty', '数量'),
      daysLater('FPlanStartDate', '计划开工时间', () => 2),
      daysLater('FPlanFinishDate', '计划完工时间', () => 9),
      ofMaterial('FBomId', 'BOM版本', 'bom'),
      reference('FWorkShopID', '生产车间', 'department', () => idAt('department', 2)),
      reference('FStockId', '仓库', 'stock'),
      blank('FSaleOrderNo', '需求单据'),
      zero('FStockInQuaAuxQty', '合格品入库数量'),
      derived(choice('FStatus', '业务状态', STAGES), ({ get, id }) => {
        const done = get('FStockInQuaAuxQty');
        if (!exceeds(done, 0)) return get('FDocumentStatus') === 'C' ? String(2 + (id % 2)) : '1';
        return exceeds(get('FQty'), done) ? '4' : String(5 + (id % 3));
      }),
    ]),
  ],
};

const bom: Form = {
  id: 'ENG_BOM',
  name: '物料清单',
  table: 'T_ENG_BOM',
  billKey: 'FID',
  numberKey: 'FNumber',
  numberPrefix: 'BOM',
  lists: {
    base: 'bom',
    more: (serial) => ({
      FNumber: `${material(serial % MATERIALS_ON_BILLS, 0).fnumber}_V1.${Math.floor(serial / MATERIALS_ON_BILLS)}`,
    }),
  },
  header: [
    integer('FMasterId', '主数据内码'),
    text('FNumber', 'BOM版本'),
    billType('WLQD', 'FBillType'),
    ...withUnknown('FCreateDate FApproveDate FForbidDate', [...lifeCycle, ...forbidding]),
    org('FUseOrgId', '使用组织', 'to'),
    materialOf('FMaterialId', '父项物料编码', 'to'),
    choice('FBOMUse', 'BOM用途', { 99: '通用', 2: '自制', 3: '委外' }),
  ],
  entries: [
    entry(
      'FTreeEntity',
      'T_ENG_BOMCHILD',
      [
        derived(
          materialOf('FMaterialIdChild', '子项物料编码', 'to'),
          ({ get, seq }) => material((materialIndex(get('FMaterialId')) + seq) % MATERIALS_ON_BILLS, 0).id,
        ),
        decimal('FNumerator', '用量:分子', ({ random }) => `${random.between(1, 8)}.0`),
        decimal('FDenominator', '用量:分母', (scene) => (scene.odd(0.2) ? '100.0' : '1.0')),
        choice('FIssueType', '发料方式', { 1: '直接领料', 2: '直接倒冲', 3: '调拨领料' }),
      ],
      { label: '子项明细', measure: 'FNumerator' },
    ),
  ],
};

export const PRODUCTION: Form[] = [order, bom];
