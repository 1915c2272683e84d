/**
 * Fills GL_BALANCE by posting to it, so that its rows agree: debits equal credits, a period opens as the last one closed,
 * and dimensions add up to their account, children to their parent and currencies to currency 0. Credit balances are
 * negative. The postings are made up here, and are not those of the simulated vouchers.
 */
import { recordOf, recordsOf } from './base-data.js';
import { divided, minus, sum } from './decimals.js';
import { rateOf } from './forms/common.js';
import { accountId, dimensionsOf, POSTINGS } from './forms/ledger.js';
import { Random } from './random.js';
import { newScene, sampled } from './scene.js';
import type { Bill, Table } from './table.js';
import type { Tenant } from './tenant.js';
import { addToId, type Cell } from './values.js';

export interface BalanceOptions {
  /** How many months, up to this one. December has an adjustment period too. Default 3, or as many as `bills` needs. */
  periods?: number;
  /** Whether an account kept by dimensions has a row for each set, beside its total with FDetailID 0. Default true. */
  dimensions?: boolean;
  /** Whether rows with currency 0 total all currencies. Default true. */
  allCurrencies?: boolean;
}

const PERIOD_KEYS = ['FACCOUNTBOOKID', 'FYear', 'FPeriod', 'FAdjustPeriod'];
const PLACE_KEYS = ['FAccountID', 'FCurrencyID', 'FDetailID'];
/** A little fewer than one month gives with every switch off. */
const ROWS_A_MONTH = 10;

/** The rows of one book in one period. */
class Period {
  readonly rows = new Map<string, Bill>();

  constructor(
    private readonly table: Table,
    private readonly key: Cell[],
    private readonly options: BalanceOptions,
  ) {}

  adopt(row: Bill): void {
    this.rows.set(JSON.stringify(PLACE_KEYS.map((key) => this.table.get(row, key))), row);
  }

  /** Opens with what `last` closed with. */
  follow(last: Period): void {
    const { table } = this;
    for (const old of last.rows.values()) {
      const row = this.row(PLACE_KEYS.map((key) => table.get(old, key)));
      const sameYear = last.key[1] === this.key[1];
      const carried = { FBeginBalance: 'FEndBalance', FEndBalance: 'FEndBalance' };
      const yearToDate = sameYear ? { FYtdDebit: 'FYtdDebit', FYtdCredit: 'FYtdCredit' } : {};
      for (const [key, from] of Object.entries({ ...carried, ...yearToDate })) {
        for (const twin of ['', 'For']) table.set(row, key + twin, table.get(old, from + twin));
      }
    }
  }

  /** Posts one made-up voucher, and returns the first row that it changed. */
  post(random: Random, [, debit, credit] = random.pick(POSTINGS), currency: Cell = 1): Bill {
    const amount = sum(random.between(100, 5e6) / 100);
    const changed = this.enter(random, debit, 'Debit', currency, amount);
    this.enter(random, credit, 'Credit', currency, amount);
    return changed;
  }

  private enter(random: Random, number: string, side: 'Debit' | 'Credit', currency: Cell, amount: string): Bill {
    const { table, options } = this;
    const account = accountId(number);
    const parent = accountId(number.split('.')[0] ?? '');
    const sets = dimensionsOf(account).slice(0, 3);
    const details = options.dimensions !== false && sets.length > 0 ? [0, random.pick(sets)] : [0];
    const currencies = options.allCurrencies === false ? [currency] : [currency, 0];
    const rows = [...new Set([account, parent])].flatMap((id) =>
      currencies.flatMap((inCurrency) => details.map((detail) => this.row([id, inCurrency, detail]))),
    );
    for (const row of rows) {
      const original = recordOf('currency', table.get(row, 'FCurrencyID')) ? divided(amount, rateOf(currency), 2) : 0;
      for (const [twin, value] of [['', amount] as const, ['For', original] as const]) {
        const change = (key: string, by = sum): void =>
          table.set(row, key + twin, by(table.get(row, key + twin), value));
        change(`F${side}`);
        change(`FYtd${side}`);
        change('FEndBalance', side === 'Debit' ? sum : minus);
      }
    }
    return rows[0] as Bill;
  }

  private row(place: Cell[]): Bill {
    const { table } = this;
    let row = this.rows.get(JSON.stringify(place));
    if (!row) {
      const shared = sampled(table.fields.shared, newScene(new Random(0), 0));
      table.insert((row = { id: addToId(table.lastBillId, 1), own: [], shared, lines: [] }));
      const cells = [...this.key, ...place];
      for (const [index, key] of [...PERIOD_KEYS, ...PLACE_KEYS].entries()) table.set(row, key, cells[index] ?? null);
      this.adopt(row);
    }
    return row;
  }
}

/** With `bills`, only that many rows are kept, the newest, and the oldest period kept may not be whole. */
export function seedBalances(tenant: Tenant, table: Table, options: BalanceOptions & { bills?: number }): void {
  const { random } = tenant;
  const { bills, periods = bills === undefined ? 3 : Math.ceil(bills / ROWS_A_MONTH) } = options;
  if (table.bills.length > 0) throw new Error('GL_BALANCE is seeded once, while it is empty');
  const today = new Date(tenant.wallClock());
  const last = new Map<Cell, Period>();
  for (let back = periods - 1; back >= 0; back--) {
    const month = new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - back));
    for (const { id: book } of recordsOf('book')) {
      for (const adjusting of month.getUTCMonth() === 11 ? [0, 1] : [0]) {
        const period = new Period(table, [book, month.getUTCFullYear(), month.getUTCMonth() + 1, adjusting], options);
        const before = last.get(book);
        if (before) period.follow(before);
        for (const posting of adjusting ? POSTINGS.slice(-2, -1) : [...POSTINGS, ...POSTINGS])
          period.post(random, posting);
        if (!adjusting) period.post(random, POSTINGS[0], 7);
        last.set(book, period);
      }
    }
  }
  if (bills !== undefined) table.bills.splice(0, table.bills.length - bills);
}

/** Posts a voucher to the newest period, and returns a row that it changed. */
export function postToBalances({ random }: Tenant, table: Table): Bill {
  const keyOf = (row: Bill): Cell[] => PERIOD_KEYS.map((key) => table.get(row, key));
  const newest = table.bills.at(-1);
  if (!newest) throw new Error('GL_BALANCE has no period to post to');
  const rows = table.bills.filter((row) => keyOf(row).every((cell, index) => cell === keyOf(newest)[index]));
  const period = new Period(table, keyOf(newest), {
    dimensions: rows.some((row) => table.get(row, 'FDetailID') !== 0),
    allCurrencies: rows.some((row) => table.get(row, 'FCurrencyID') === 0),
  });
  for (const row of rows) period.adopt(row);
  return period.post(random);
}
