/** The ways in which the practice server can differ from the usual one, as real servers and tenants may. */
import type { Galaxy, GalaxyOptions } from '../galaxy/index.js';

export interface ServerOptions {
  pageCap?: number;
  counts?: 'lines' | 'bills' | 'refused' | 'wrong';
  /** In seconds. */
  clockAhead?: number;
  zone?: string;
  callsPerMinute?: number;
  differs?: Difference[];
}

interface Way {
  options?: GalaxyOptions;
  /** Once the company has its past. */
  change?: (galaxy: Galaxy) => void;
}

const field = (Key: string, Value: string, FieldType: number, ElementType: number, LookUpObjectFormId?: string) => ({
  ...{ Key, Name: [{ Key: 2052, Value }], FieldType, ElementType, LookUpObjectFormId },
});

/** As QueryBusinessInfo describes a bill with one entry. */
function billForm(Id: string, Value: string, Fields: object[]): object {
  const header = [field('FBillNo', '单据编号', 231, 12), field('FDate', '日期', 61, 4)];
  const Entrys = [
    { Key: 'FBillHead', EntityType: 'HeadEntity', EntryPkFieldName: 'FID', Fields: header },
    { Key: 'FEntity', EntityType: 'EntryEntity', EntryPkFieldName: 'FEntryID', Fields },
  ];
  return { Result: { NeedReturnData: { Id, Name: [{ Key: 2052, Value }], PkFieldName: 'FID', Entrys } } };
}

const GOODS = [field('FStockId', '仓库', 127, 13, 'BD_STOCK'), field('FQty', '数量', 106, 22)];
const MONEY = [field('FCurrencyId', '币别', 127, 13, 'BD_Currency'), field('FAmount', '金额', 106, 21)];

const WAYS = {
  masks: { change: (galaxy) => galaxy.form('SAL_OUTSTOCK').maskFields(['FPrice', 'FAllAmount', 'FStockID.FName']) },
  'other-keys': {
    change(galaxy) {
      galaxy.form('SAL_OUTSTOCK').changeKeys({ FExchangeRate: 'FExchRate', FCustomerID: 'FBuyerId' });
      galaxy.form('AR_receivable').changeKeys({ FDate: 'FBizDate' });
    },
  },
  'own-forms': {
    options: {
      forms: [
        billForm('ZZZZ_SampleIssue', '样品领用单', GOODS),
        billForm('ZZZZ_Deposit', '押金单', MONEY),
        billForm('ZZZZ_OldDeposit', '押金单（停用）', MONEY),
        billForm('ZZZZ_Visit', '拜访记录', [field('FNote', '备注', 231, 1)]),
      ],
      data: { ZZZZ_SampleIssue: { bills: 12 }, ZZZZ_Deposit: { bills: 5 }, ZZZZ_Visit: { bills: 30 } },
    },
  },
  'no-form-list': {
    change: (galaxy) => galaxy.plant({ kind: 'empty' }, { when: ({ form }) => form === 'BOS_ObjectType' }),
  },
  'refuses-large-pages': { options: { abovePageCap: 'refused' } },
  'ignores-order': { options: { ignores: 'order' } },
  'ignores-start-row': { options: { ignores: 'startRow' } },
  'refuses-dates': { options: { datesInFilters: 'refused' } },
  'dates-by-day': { options: { datesInFilters: 'days' } },
  'no-fractions': { options: { datesInFilters: 'seconds' } },
  'zero-line-id': {
    options: { emptyEntryId: 0 },
    change: (galaxy) => galaxy.form('SAL_SaleOrder').create({ status: 'Z', lines: 0 }),
  },
  'audit-moves-date': { options: { auditMovesModifyDate: true } },
} satisfies Record<string, Way>;

export type Difference = keyof typeof WAYS;

export const DIFFERENCES = Object.keys(WAYS) as Difference[];

const COUNTS = { lines: 'lines', bills: 'headersOnly', refused: 'unsupported', wrong: 'wrong' } as const;

export function serverOf({
  pageCap,
  counts,
  clockAhead,
  zone,
  callsPerMinute,
  differs = [],
}: ServerOptions): Required<Way> {
  const ways: Way[] = differs.map((name) => WAYS[name]);
  const options: GalaxyOptions = {
    ...(pageCap && { pageCap }),
    ...(counts && { count: COUNTS[counts] }),
    ...(clockAhead && { clockOffsetMs: clockAhead * 1000 }),
    ...(zone && { timeZone: zone }),
    ...(callsPerMinute && { callsPerMinute }),
  };
  return {
    options: ways.reduce<GalaxyOptions>((all, way) => ({ ...all, ...way.options }), options),
    change: (galaxy) => ways.forEach(({ change }) => change?.(galaxy)),
  };
}

export const TEST_BILL = 'TEST0001';

/** Each call takes a sales order one step further, as a person would. After the last it is made again. */
export function testBill(galaxy: Galaxy): () => void {
  const orders = galaxy.form('SAL_SaleOrder');
  const create = (): string => orders.create({ header: { FBillNo: TEST_BILL } }).id;
  let id = create();
  const steps = [
    () => orders.edit(id, { FNote: '试一试' }),
    () => orders.submit(id),
    () => orders.audit(id),
    () => orders.unaudit(id),
    () => orders.delete(id),
    () => void (id = create()),
  ];
  let made = 0;
  return () => steps[made++ % steps.length]!();
}
