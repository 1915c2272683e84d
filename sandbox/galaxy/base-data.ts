/** The records that references point at: organisations, warehouses, units and so on. */
import { cycle } from './random.js';
import type { Cell, Id } from './values.js';

/** Attributes by lower-case key: `fnumber`, `fname`, and for a material `fspecification`, `fmasterid` and others. */
export interface BaseRecord {
  id: Id | string;
  fnumber: string;
  fname: string;
  [attribute: string]: Cell;
}

export const padded = (value: number, digits: number): string => String(value).padStart(digits, '0');

const SURNAMES = [...'王李张刘陈杨黄赵吴周徐孙马朱胡郭何'];
const GIVEN_NAMES = '伟 芳 秀英 敏 静 建国 磊 洋 丽娟 志强 晓东 婷 海燕'.split(' ');

/** Bills name employees E-0001 up to this one. The Cosmic simulator's first users are the same people. */
export const EMPLOYEES_ON_BILLS = 20;

export function employee(index: number): { number: string; name: string } {
  return { number: `E-${padded(index + 1, 4)}`, name: cycle(SURNAMES, index) + cycle(GIVEN_NAMES, index) };
}

/** Bills use this many materials, each allocated to every organisation. */
export const MATERIALS_ON_BILLS = 60;
const GOODS = '不锈钢螺栓 深沟球轴承 瓦楞纸箱 铜芯电缆 有机绿茶 保温杯 纯棉毛巾 控制主板 密封圈 润滑油 滤芯'.split(' ');
const GRADES = '标准型 加强型 经济型 出口型 定制款 礼盒装 散装'.split(' ');
const SPECIFICATIONS = ['M8×40', 'Φ25mm', '500g/袋', ' ', '600*400*300', '3/4"', '220V 50Hz', '12支/盒'];

export const materialCopyId = (index: number, org: number): number => 200_000 + index * 10 + org;

/** The copy of material number `index` in organisation number `org`. The copy in the first one is the master. */
export function material(index: number, org: number): BaseRecord {
  return {
    id: materialCopyId(index, org),
    fmasterid: materialCopyId(index, 0),
    fnumber: `M-${padded(index + 1, 4)}`,
    fname: `${cycle(GOODS, index)}（${cycle(GRADES, index)}）`,
    fspecification: cycle(SPECIFICATIONS, index),
    fisinventory: (index + 1) % 20 > 0,
  };
}

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));

/** Records from `number:name` pairs. */
function numbered(firstId: number, pairs: string): BaseRecord[] {
  return pairs.split(' ').map((pair, index) => {
    const [fnumber = '', fname = ''] = pair.split(':');
    return { id: firstId + index, fnumber, fname };
  });
}

const people = (firstId: number, count: number): BaseRecord[] =>
  times(count, (index) => ({ id: firstId + index, fnumber: employee(index).number, fname: employee(index).name }));

const ORGS = numbered(100_001, '100:华辰集团总部 101:华辰香港分公司 102:华辰深圳工厂 001:华辰成都门店');

const BILL_NAMES = {
  FBDC: '分步式调出单',
  FBDR: '分步式调入单',
  DBSQD: '调拨申请单',
  XSDD: '销售订单',
  FHTZD: '发货通知单',
  XSCKD: '销售出库单',
  XSTHD: '销售退货单',
  CGDD: '采购订单',
  RKD: '采购入库单',
  QTRKD: '其他入库单',
  QTCKD: '其他出库单',
  ZJDB: '直接调拨单',
  YSD: '应收单',
  YFD: '应付单',
  SKDLX: '收款单',
  FKDLX: '付款单',
  SCDD: '生产订单',
  WLQD: '物料清单',
  TLD: '采购退料单',
  SKTKDLX: '收款退款单',
  FKTKDLX: '付款退款单',
  QTYSD: '其他应收单',
  QTYFD: '其他应付单',
  CSKC: '初始库存',
  PY: '盘盈单',
  PK: '盘亏单',
  SCRKD: '生产入库单',
  SCTK: '生产退库单',
  SCLLD: '生产领料单',
  SCBLD: '生产补料单',
  SCTLD: '生产退料单',
};

const BILL_TYPES = Object.entries(BILL_NAMES)
  .map(([prefix, name]) => `${prefix}01_SYS:标准${name} ${prefix}02_SYS:VMI${name} ${prefix}_MD:门店${name}`)
  .join(' ');

/** Those abroad trade in another currency, given by its id. */
const abroad = (records: BaseRecord[], currencies: Record<string, number>): BaseRecord[] =>
  records.map((record) => ({ ...record, currency: currencies[record.fnumber] ?? 1 }));

const CUSTOMERS = abroad(
  numbered(
    160_001,
    'C001:杭州云杉商贸 C002:北京北辰百货 C003:广州南粤五金 C004:武汉江城超市 C005:香港维港贸易 C006:新加坡海峡供应链 ' +
      'C007:成都锦官便利 C008:西安长乐机电',
  ),
  { C005: 2, C006: 7 },
);

const SUPPLIERS = abroad(
  numbered(
    165_001,
    'VEN001:宁波甬江紧固件 VEN002:东莞松湖电子 VEN003:苏州吴中包装 VEN004:汉堡北港轴承 VEN005:福建武夷茶业 VEN006:加州湾区芯片',
  ),
  { VEN004: 3, VEN006: 7 },
);

/** Auxiliary data has text ids, and is named by `.FDataValue`. */
const auxiliary = (idPrefix: string, pairs: string): BaseRecord[] =>
  numbered(1, pairs).map((record) => ({ ...record, id: `${idPrefix}${record.id}`, fdatavalue: record.fname }));

const COLOURS = auxiliary('5f1c20aa7be3d', 'RED:红色 BLUE:蓝色 WHITE:白色');
const SIZES = auxiliary('5f1c20bb7be4e', 'S:小号 L:大号');
const BINS = numbered(115_001, 'A-01:A区01架 A-02:A区02架 B-01:B区01架 B-02:B区02架');
const DEPARTMENTS = numbered(170_001, 'BM01:仓储部 BM02:销售部 BM03:生产部');
const EMPLOYEES = people(140_001, EMPLOYEES_ON_BILLS);
const EXPENSES = numbered(20_045, 'CI001:差旅费 CI002:办公费 CI003:运输费');

/** A unit that no material has as its base unit. */
export const CARTON: BaseRecord = { id: 10_201, fnumber: 'ctn', fname: '件' };

/** A flex field holds the id of one set of values, each under its dimension's key. */
const valueSets = (firstId: number, sets: Record<string, Cell>[]): BaseRecord[] =>
  sets.map((set, index) => ({ ...set, id: firstId + index, fnumber: '', fname: '' }));

export const BASE_DATA = {
  org: { formId: 'ORG_Organizations', records: ORGS },
  billType: {
    formId: 'BOS_BillType',
    records: numbered(0xa1, BILL_TYPES).map((type) => ({
      ...type,
      id: `ce8f49055c5c4782b65463a3f863bb${type.id.toString(16)}`,
    })),
  },
  material: {
    formId: 'BD_MATERIAL',
    records: times(MATERIALS_ON_BILLS, (index) => times(ORGS.length, (org) => material(index, org))).flat(),
  },
  stock: {
    formId: 'BD_STOCK',
    records: numbered(110_001, 'CK001:原料仓 CK002:成品仓 CK003:半成品仓 CK004:门店仓 CK005:退货仓 CK006:冷藏仓'),
  },
  stockStatus: {
    formId: 'BD_StockStatus',
    records: numbered(
      10_000,
      'KCZT01_SYS:可用 KCZT05_SYS:在途 KCZT02_SYS:待检 KCZT03_SYS:冻结 KCZT04_SYS:退回冻结 KCZT06_SYS:收货冻结 KCZT07_SYS:废品 KCZT08_SYS:不良',
    ),
  },
  unit: { formId: 'BD_UNIT', records: numbered(10_101, 'Pcs:个 kg:千克 box:箱 m:米') },
  lot: {
    formId: 'BD_BatchMainFile',
    records: times(40, (i) => ({ id: 130_001 + i, fnumber: `PH${padded(i + 1, 5)}`, fname: `PH${padded(i + 1, 5)}` })),
  },
  employee: { formId: 'BD_Empinfo', records: EMPLOYEES },
  user: { formId: 'SEC_User', records: people(150_001, 8) },
  customer: { formId: 'BD_Customer', records: CUSTOMERS },
  supplier: { formId: 'BD_Supplier', records: SUPPLIERS },
  department: { formId: 'BD_Department', records: DEPARTMENTS },
  materialGroup: { formId: 'SAL_MATERIALGROUP', records: numbered(180_001, '01:五金件 02:包装材料 03:日用品') },
  category: { formId: 'BD_MATERIALCATEGORY', records: numbered(237, 'CHLB01_SYS:原材料 CHLB05_SYS:产成品') },
  auxiliary: {
    formId: 'BOS_ASSISTANTDATA_SELECT',
    records: auxiliary('46a524cf-5797-4e46-bd0a-7203fc426d9', 'CN:中国 SG:新加坡'),
  },
  colour: { formId: 'BOS_ASSISTANTDATA_SELECT', records: COLOURS },
  size: { formId: 'BOS_ASSISTANTDATA_SELECT', records: SIZES },
  bin: { formId: 'BD_FLEXVALUESENTRY', records: BINS },
  expense: { formId: 'BD_Expense', records: EXPENSES },
  currency: {
    formId: 'BD_Currency',
    records: [
      { id: 1, fnumber: 'PRE001', fname: '人民币', fcode: 'CNY', rate: '1.0' },
      { id: 2, fnumber: 'PRE002', fname: '香港元', fcode: 'HKD', rate: '0.9125' },
      { id: 3, fnumber: 'PRE003', fname: '欧元', fcode: 'EUR', rate: '7.8231' },
      { id: 7, fnumber: 'PRE007', fname: '美元', fcode: 'USD', rate: '7.1056' },
    ],
  },
  rateType: { formId: 'BD_RateType', records: numbered(1, 'HLTX01_SYS:固定汇率 HLTX02_SYS:即期汇率') },
  book: {
    formId: 'BD_AccountBook',
    records: [
      { id: 120_001, fnumber: '001', fname: '华辰集团主账簿', currency: 1, org: 100_001 },
      { id: 120_002, fnumber: '002', fname: '华辰香港账簿', currency: 2, org: 100_002 },
    ],
  },
  policy: { formId: 'BD_ACCTPOLICY', records: numbered(1, 'KJZC01_SYS:中国准则会计政策') },
  accountGroup: { formId: 'BD_AccountGroup', records: numbered(3001, '1:资产 2:负债 4:所有者权益 5:成本 6:损益') },
  account: {
    formId: 'BD_Account',
    records: numbered(
      4001,
      '1001:库存现金 1002:银行存款 1002.01:工商银行 1002.02:中国银行 1122:应收账款 1221:其他应收款 1402:在途物资 ' +
        '1405:库存商品 1511:长期股权投资 1901:待处理财产损溢 2202:应付账款 2221:应交税费 2241:其他应付款 ' +
        '4001:实收资本 4103:本年利润 5001:生产成本 6001:主营业务收入 6051:其他业务收入 6401:主营业务成本 ' +
        '6602:管理费用 6602.01:办公费 6602.02:综合计量费 6603:财务费用',
    ).map((account, _, all) => ({
      ...account,
      fisdetail: !all.some(({ fnumber }) => fnumber.startsWith(`${account.fnumber}.`)),
    })),
  },
  voucherGroup: { formId: 'BD_VOUCHERGROUP', records: numbered(1, 'PRE001:记') },
  settleType: {
    formId: 'BD_SETTLETYPE',
    records: numbered(1, 'JSFS01_SYS:现金 JSFS04_SYS:电汇 JSFS07_SYS:银行承兑汇票'),
  },
  purpose: { formId: 'CN_RECPAYPURPOSE', records: numbered(20_010, 'SFKYT01_SYS:销售收款 SFKYT08_SYS:采购付款') },
  payCondition: { formId: 'BD_PaymentCondition', records: numbered(20_020, 'FKTJ01_SYS:货到付款 FKTJ02_SYS:月结30天') },
  customerGroup: { formId: 'BD_CustomerGroup', records: numbered(181_001, '01:经销商 02:零售商') },
  supplierGroup: { formId: 'BD_SupplierGroup', records: numbered(182_001, '01:原材料 02:包装物') },
  post: { formId: 'HR_ORG_HRPOST', records: numbered(183_001, 'GW01:仓管员 GW02:销售员 GW03:车间主任') },
  bom: {
    formId: 'ENG_BOM',
    records: times(MATERIALS_ON_BILLS, (i) => ({
      id: 135_001 + i,
      fnumber: `${material(i, 0).fnumber}_V1.0`,
      fname: ' ',
    })),
  },
  cloud: {
    formId: 'BOS_TopClass',
    records: Object.entries({ SCM: '供应链', FIN: '财务会计', CB: '成本管理', MFG: '生产制造', BASE: '基础管理' }).map(
      ([id, fname]) => ({ id, fnumber: id, fname }),
    ),
  },
  properties: {
    formId: 'BD_FLEXSITEMDETAILV',
    records: valueSets(
      100_101,
      COLOURS.flatMap(({ id }) => [{ ff100001: id }, ...SIZES.map((size) => ({ ff100001: id, ff100002: size.id }))]),
    ),
  },
  location: {
    formId: 'BD_FLEXVALUESDETAIL',
    records: valueSets(
      100_201,
      BINS.map(({ id }) => ({ ff100004: id })),
    ),
  },
  dimensions: {
    formId: 'BD_FLEXITEMDETAILV',
    records: valueSets(100_301, [
      ...CUSTOMERS.map(({ id }) => ({ fflex6: id })),
      ...SUPPLIERS.map(({ id }) => ({ fflex4: id })),
      ...times(6, (i) => ({ fflex8: material(i, 0).id })),
      ...times(6, (i) => ({
        fflex5: cycle(DEPARTMENTS, i).id,
        fflex7: cycle(EMPLOYEES, i).id,
        fflex9: cycle(EXPENSES, i >> 1).id,
      })),
    ]),
  },
  /** Stands in for any form that is not simulated. */
  other: { formId: '', records: numbered(190_001, 'QT01:其他资料一 QT02:其他资料二 QT03:其他资料三') },
} satisfies Record<string, { formId: string; records: BaseRecord[] }>;

export type BaseKind = keyof typeof BASE_DATA;

export const recordsOf = (kind: BaseKind): BaseRecord[] => BASE_DATA[kind].records;
export const recordOf = (kind: BaseKind, id: Cell): BaseRecord | undefined =>
  recordsOf(kind).find((record) => record.id === id);
export const hasTextId = (kind: BaseKind): boolean => typeof recordsOf(kind)[0]?.id === 'string';
export const isAuxiliary = (kind: BaseKind): boolean => BASE_DATA[kind].formId === BASE_DATA.auxiliary.formId;

/** The `index` that `material` was given. */
export const materialIndex = (id: Cell): number => Math.max(0, Math.floor((Number(id) - 200_000) / 10) || 0);
