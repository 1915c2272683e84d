/** Customers, suppliers, people and places. Telephone numbers, addresses and bank accounts are made up. */
import { employee, padded, recordOf, type BaseKind } from '../base-data.js';
import { checkbox, choice, derived, entry, idAt, integer, note, optional, org, reference, text } from '../fields.js';
import type { Entry, Field, Form } from '../fields.js';
import { cycle } from '../random.js';
import { auditedLifeCycle, forbidding, lifeCycle, withUnknown } from './common.js';

const CITIES = '上海 南京 青岛 厦门 长沙 重庆 沈阳 昆明 郑州 合肥 南宁'.split(' ');
const BRANDS = '恒远 嘉禾 启明 瑞丰 同舟 万象 新叶'.split(' ');

/** Numbers and names for the records that no bill refers to. */
const more = (base: BaseKind, prefix: string, digits: number, name: (serial: number) => string): Form['lists'] => ({
  base,
  more: (serial) => ({ FNumber: prefix + padded(serial + 1, digits), FName: name(serial) }),
  copied: base === 'customer' || base === 'supplier',
});
const firm = (trade: string) => (serial: number) => cycle(CITIES, serial) + cycle(BRANDS, serial) + trade;
const place = (kind: string) => (serial: number) => cycle(CITIES, serial) + kind;
const person = (serial: number): string => employee(serial).name;

const masterId = integer('FMasterId', '主数据内码');
const named = [text('FNumber', '编码'), text('FName', '名称'), note('FDescription', '描述')];
const orgs = [org('FCreateOrgId', '创建组织', 'from'), org('FUseOrgId', '使用组织', 'to')];
const life = (unknownKeys: string): Field[] => withUnknown(unknownKeys, [...lifeCycle, ...forbidding]);
const shortName = derived(text('FShortName', '简称'), ({ get }) => {
  const name = get('FName');
  return typeof name === 'string' ? name.slice(0, 4) : ' ';
});

const phone = (key: string, label: string): Field => text(key, label, ({ serial }) => `100${padded(serial + 1, 8)}`);
const email = text('FEmail', '电子邮箱', ({ serial }) => `user${serial + 1}@example.com`);
const address = text('FAddress', '地址', ({ serial }) => `${cycle(CITIES, serial)}市示例路${serial + 1}号`);

const banks = (table: string): Entry =>
  entry(
    'FBankInfo',
    table,
    [
      derived(text('FBankCode', '银行账号'), ({ id }) => `0000${padded(id, 15)}`),
      derived(text('FBankHolder', '账户名称'), ({ get }) => get('FName')),
      text('FOpenBankName', '开户银行', () => '示例银行营业部'),
    ],
    { label: '银行信息', idKey: 'FBankId', seqKey: undefined, rows: [0, 2] },
  );

const record = { numberKey: 'FNumber', numberPrefix: '', entries: [] };

const customers: Form = {
  ...record,
  id: 'BD_Customer',
  name: '客户',
  table: 'T_BD_CUSTOMER',
  billKey: 'FCUSTID',
  lists: more('customer', 'C', 3, firm('商贸')),
  header: [
    masterId,
    ...named,
    shortName,
    ...orgs,
    ...life('FApproveDate FForbidDate'),
    reference('FGroup', '客户分组', 'customerGroup'),
    optional('FSeller', '销售员', 'employee'),
    address,
    phone('FTEL', '联系电话'),
    text('FTaxRegisterCode', '纳税登记号', ({ serial }) => `91000000${padded(serial + 1, 9)}X`),
  ],
};

const suppliers: Form = {
  ...record,
  id: 'BD_Supplier',
  name: '供应商',
  table: 'T_BD_SUPPLIER',
  billKey: 'FSupplierId',
  lists: more('supplier', 'VEN', 3, firm('实业')),
  header: [
    masterId,
    ...named,
    shortName,
    ...orgs,
    ...auditedLifeCycle,
    ...forbidding,
    reference('FGroup', '供应商分组', 'supplierGroup'),
    optional('FPayCondition', '付款条件', 'payCondition'),
    choice('FInvoiceType', '发票类型', { 1: '增值税专用发票', 2: '普通发票' }),
  ],
  entries: [
    banks('T_BD_SUPPLIERBANK'),
    entry(
      'FSupplierContact',
      'T_BD_SUPPLIERCONTACT',
      [text('FContact', '联系人', ({ material }) => person(material)), phone('FMobile', '手机'), email],
      { label: '联系人', idKey: 'FContactId', seqKey: undefined, rows: [0, 2] },
    ),
  ],
};

const employees: Form = {
  ...record,
  id: 'BD_Empinfo',
  name: '员工',
  table: 'T_HR_EMPINFO',
  billKey: 'FID',
  lists: more('employee', 'E-', 4, person),
  header: [
    masterId,
    ...named,
    derived(text('FStaffNumber', '员工编号'), ({ get }) => get('FNumber')),
    ...orgs,
    ...auditedLifeCycle,
    ...forbidding,
    phone('FMobile', '移动电话'),
    email,
    address,
  ],
  entries: [
    entry(
      'FPostEntity',
      'T_BD_STAFFTEMP',
      [
        ...[reference('FPost', '就任岗位', 'post'), reference('FPostDept', '所属部门', 'department')].map((field) =>
          derived(field, ({ id }) => idAt(field.base ?? 'post', id)),
        ),
        derived(
          checkbox('FIsFirstPost', '是否主任岗', () => true),
          ({ seq }) => seq === 1,
        ),
      ],
      { label: '任岗信息', seqKey: undefined, rows: [0, 2] },
    ),
    banks('T_HR_EMPINFOBANK'),
  ],
};

const warehouses: Form = {
  ...record,
  id: 'BD_STOCK',
  name: '仓库',
  table: 'T_BD_STOCK',
  billKey: 'FSTOCKID',
  lists: more('stock', 'CK', 3, place('中转仓')),
  header: [
    masterId,
    ...named,
    ...orgs,
    ...withUnknown('FCreateDate FAuditDate FForbidDate', [...auditedLifeCycle, ...forbidding]),
  ],
};

const departments: Form = {
  ...record,
  id: 'BD_Department',
  name: '部门',
  table: 'T_BD_DEPARTMENT',
  billKey: 'FDEPTID',
  lists: more('department', 'BM', 2, place('办事处')),
  header: [
    masterId,
    ...named,
    ...orgs,
    ...withUnknown('FAuditDate FForbidDate', [...auditedLifeCycle, ...forbidding]),
    // The branch offices are under sales.
    reference('FParentID', '上级部门', 'department', ({ serial }) => (serial < 3 ? 0 : idAt('department', 1))),
    derived(text('FFullName', '部门全称'), ({ get }) =>
      [recordOf('department', get('FParentID'))?.fname, get('FName')]
        .filter((part) => typeof part === 'string')
        .join('_'),
    ),
    derived(integer('FDepth', '深度'), ({ get }) => (get('FParentID') ? 2 : 1)),
  ],
};

const organisations: Form = {
  ...record,
  id: 'ORG_Organizations',
  name: '组织机构',
  table: 'T_ORG_ORGANIZATIONS',
  billKey: 'FOrgID',
  lists: more('org', '2', 2, (serial) => `华辰${place('门店')(serial)}`),
  header: [...named, ...life('FDocumentStatus FCreateDate FModifyDate FApproveDate FForbidDate')],
};

const users: Form = {
  ...record,
  id: 'SEC_User',
  name: '用户',
  table: 'T_SEC_USER',
  billKey: 'FUserID',
  lists: more('user', 'E-', 4, person),
  header: [
    ...withUnknown('FNumber', named),
    ...life('FDocumentStatus FModifyDate FApproveDate FForbidDate'),
    text('FUserAccount', '用户账号', ({ serial }) => `user${serial + 1}`),
    choice('FUserType', '用户类型', { 1: '注册用户', 2: '外部用户' }),
    reference('FLinkObject', '联系对象', 'employee', ({ serial }) => (serial < 20 ? idAt('employee', serial) : 0)),
    phone('FPhone', '移动电话'),
    email,
  ],
};

export const MASTER_DATA: Form[] = [customers, suppliers, employees, warehouses, departments, organisations, users];
