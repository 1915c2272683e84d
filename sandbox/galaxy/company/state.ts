/** Everything that has happened in the company, and what it still means to do. */
import { Random } from '../random.js';
import type { Tenant } from '../tenant.js';
import { DAY } from '../values.js';
import { Balances } from './balances.js';
import { addMonths, dayOf, firstDay, periodOf } from './calendar.js';
import { counts, type Bill, type KitMoney, type Party, type Side, type Signature, type StockValues } from './model.js';
import { Stock } from './stock.js';
import { GOODS } from './structure.js';

export interface CompanyOptions {
  /** The sales orders of its past. Its other bills are in proportion, about twenty for each. Default 40. */
  orders?: number;
  /** How many months its books hold, this one included. Default 4, and at least 2. */
  months?: number;
  /** Which lines of a kit show its money. Default `mixed`: each way in turn. */
  kitMoney?: KitMoney | 'mixed';
  /** Whether GL_BALANCE has rows for each set of dimensions, beside the total with FDetailID 0. Default true. */
  dimensions?: boolean;
  /** Whether it has rows with currency 0, which total all currencies. Default true. */
  allCurrencies?: boolean;
  /** Whether it has rows for the adjustment period that follows December. Default true. */
  adjustments?: boolean;
}

const DEFAULTS = {
  orders: 40,
  months: 4,
  kitMoney: 'mixed',
  dimensions: true,
  allCurrencies: true,
  adjustments: true,
} as const;
const USERS = 8;

export class State {
  readonly options: Required<CompanyOptions>;
  /** Apart from the tenant's, so that loose bills and the company do not change each other. */
  readonly random: Random;
  readonly firstPeriod: string;
  /** Bills of earlier periods can no longer be audited or un-audited. */
  firstOpenPeriod: string;
  /** The wall clock, which shows a past time while the past is made. */
  now: number;
  /** The materials that it trades in. A small company has few, so that each has several bills. */
  readonly goods: number[];
  readonly parties: Record<Side, Party[]> = { sales: [], purchases: [] };
  readonly stock = new Stock();
  readonly balances = new Balances();
  /** What costing last found at the end of a period, by `book period`. */
  readonly stockValues = new Map<string, StockValues>();
  /** By period, and then by `from to`. */
  readonly rates = new Map<string, Map<string, bigint>>();
  /** The ids of sets of dimensions, by `dimension id`. */
  readonly dimensionSets = new Map<string, number>();
  /** By the period of their date. Deleted ones stay here. */
  readonly bills = new Map<string, Bill[]>();
  /** Those that the forms do not show as they are yet. */
  readonly unwritten = new Set<Bill>();
  /** Steps by the day that they are planned for. */
  readonly plans = new Map<number, (() => void)[]>();
  private readonly turns = new Map<string, number>();

  constructor(
    readonly tenant: Tenant,
    seed: number,
    options: CompanyOptions,
  ) {
    this.options = { ...DEFAULTS, ...options };
    const { orders, months } = this.options;
    if (months < 2) throw new Error('The company needs at least two months');
    this.random = new Random(seed ^ 0x2545f491);
    this.firstOpenPeriod = this.firstPeriod = addMonths(periodOf(tenant.wallClock()), 1 - months);
    this.now = firstDay(this.firstPeriod) - DAY;
    this.goods = GOODS.slice(0, 8 + Math.floor(orders / 5));
  }

  get today(): number {
    return dayOf(this.now);
  }

  /** From the first to the present one. */
  get periods(): string[] {
    const periods = [];
    for (let period = this.firstPeriod; period <= periodOf(this.now); period = addMonths(period, 1))
      periods.push(period);
    return periods;
  }

  billsOf(period: string): Bill[] {
    return this.bills.get(period) ?? [];
  }

  counted(): Bill[] {
    return [...this.bills.values()].flatMap((bills) => bills.filter(counts));
  }

  sign(): Signature {
    return { at: this.now, user: this.random.between(0, USERS - 1) };
  }

  /** Plans a step for a day between these two, counted from today. */
  later(soonest: number, latest: number, step: () => void): void {
    const day = this.today + Math.max(1, this.random.between(soonest, latest)) * DAY;
    const steps = this.plans.get(day);
    if (steps) steps.push(step);
    else this.plans.set(day, [step]);
  }

  /** Counts from 0, for each name. */
  turn(name: string): number {
    const turn = this.turns.get(name) ?? 0;
    this.turns.set(name, turn + 1);
    return turn;
  }

  /** True once in `times` calls with this name. Unlike chance, it gives even a small company every kind of case. */
  every(times: number, name: string): boolean {
    return (this.turn(name) + name.length) % times === 0;
  }
}
