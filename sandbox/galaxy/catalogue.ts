/** Fills BOS_ObjectType and BOS_SubSystem: the simulated forms, and others that are only listed. */
import { padded } from './base-data.js';
import { OBJECT_TYPES, SUBSYSTEMS } from './forms/catalogue.js';
import { cycle } from './random.js';
import type { Table } from './table.js';
import type { Tenant } from './tenant.js';
import { guid, type Cell } from './values.js';

const [BILL, BASE_DATA, REPORT, DYNAMIC] = [100, 400, 900, 500];

/** By the prefix of their forms' ids: the id, the name and the cloud. */
const MODULES: Record<string, [string, string, string]> = {
  SAL: ['23', '销售管理', 'SCM'],
  PUR: ['20', '采购管理', 'SCM'],
  STK: ['21', '库存管理', 'SCM'],
  AR: ['36', '应收款管理', 'FIN'],
  AP: ['35', '应付款管理', 'FIN'],
  GL: ['30', '总账', 'FIN'],
  CN: ['32', '出纳管理', 'FIN'],
  HS: ['37', '存货核算', 'CB'],
  PRD: ['47', '生产管理', 'MFG'],
  ENG: ['40', '工程数据', 'MFG'],
  BD: ['10', '基础资料', 'BASE'],
};

/** The reports answer GetSysReportData if they are simulated. The others have no table, and cannot be queried. */
const ONLY_LISTED: [id: string, name: string, model: number][] = [
  ['GL_RPT_AccountBalance', '科目余额表', REPORT],
  ['GL_RPT_SubLedger', '明细分类账', REPORT],
  ['HS_INOUTSTOCKSUMMARYRPT', '存货收发存汇总表', REPORT],
  ['HS_NoDimInOutStockDetailRpt', '存货收发存明细表', REPORT],
  ['AR_SumReport', '应收款汇总表', REPORT],
  ['AP_SumReport', '应付款汇总表', REPORT],
  ['AR_AgingAnalysis', '应收款账龄分析表', REPORT],
  ['CN_CashDailyReport', '现金日报表', REPORT],
  ['SAL_DetailReport', '销售订单执行明细表', REPORT],
  ['SAL_OrderFilter', '销售订单过滤条件', DYNAMIC],
  ['SAL_MobileOrder', '销售订单', DYNAMIC],
  ['BD_Customer_All', '客户', BASE_DATA],
];

/** An extension has a GUID for an id, and the name of the form that it extends. */
const EXTENDED = ['SAL_SaleOrder', 'SAL_OUTSTOCK', 'BD_MATERIAL'];

function add(table: Table, id: string, cells: Record<string, Cell>): void {
  if (table.find(id)) return;
  const row = { id, own: [], shared: [], lines: [] };
  for (const [key, cell] of Object.entries(cells)) table.set(row, key, cell);
  table.insert(row);
}

function list(table: Table, id: string, FName: string, FModelTypeId: number, like = id): void {
  const [FSubSystemId = '10'] = MODULES[like.split('_')[0] ?? ''] ?? [];
  add(table, id, { FName, FModelTypeId, FSubSystemId });
}

export function fillCatalogue(tenant: Tenant): void {
  for (const [id, FName, FTopClassId] of Object.values(MODULES)) {
    add(tenant.table(SUBSYSTEMS.id), id, { FName, FTopClassId });
  }
  const table = tenant.table(OBJECT_TYPES.id);
  for (const { form } of tenant.tables) {
    const model = form.numberKey === 'FBillNo' || form.id.startsWith('STK_') ? BILL : BASE_DATA;
    list(table, form.id, form.name, model);
    if (EXTENDED.includes(form.id)) list(table, guid(EXTENDED.indexOf(form.id)), form.name, model, form.id);
  }
  for (const listed of ONLY_LISTED) list(table, ...listed);
}

/** A real tenant lists about 10,000 forms. */
export function padCatalogue(table: Table, total: number): void {
  for (let serial = 1; table.bills.length < total; serial++) {
    const id = `${cycle(Object.keys(MODULES), serial)}_Other${padded(serial, 5)}`;
    list(table, id, `其他业务对象${serial}`, cycle([BILL, BASE_DATA, REPORT, DYNAMIC], serial));
  }
}
