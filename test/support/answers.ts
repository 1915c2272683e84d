// Holds a business view against the practice company's own answers, which come from its events and from no SQL.
import { expect } from 'vitest';

const cents = (value) => Math.round(Number(value) * 100);
const snake = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

interface Question {
  answers(answers): object[];
  /** The answers' names. Each is also a column, in snake case, unless `columns` says otherwise. */
  by: string;
  sums: string;
  columns?: Record<string, string>;
}

const LINE = 'billNo lineId date org party partyName material materialName gift unit baseUnit currency';
const NET = {
  by: `form ${LINE} person department baseCurrency`,
  sums: 'qty baseQty amount amountWithTax baseAmount baseAmountWithTax',
};
const OPEN = { by: `${LINE} dueDate frozen`, sums: 'qty openQty openBaseQty openAmount' };
const FLAGS = { gift: 'is_gift', frozen: 'is_frozen' };
const SALE = { ...FLAGS, party: 'customer', partyName: 'customer_name', person: 'salesperson' };
const PURCHASE = { ...FLAGS, party: 'supplier', partyName: 'supplier_name', person: 'buyer' };
const PLACE = 'org warehouse warehouseName material materialName ownerType owner status baseUnit';
const DEBT = {
  by: 'form billNo date dueDate org party partyName kind currency baseCurrency',
  sums: 'openAmount estimatedAmount',
  columns: { kind: "IF(kind IN ('receipt', 'payment'), 'cash', kind)" },
};
const estimatesApart = (rows) =>
  rows.map((row) =>
    row.kind === 'estimate'
      ? { ...row, openAmount: 0, estimatedAmount: row.openAmount }
      : { ...row, estimatedAmount: 0 },
  );

export const QUESTIONS: Record<string, Question> = {
  net_sales: { answers: (all) => all.netSales(), by: NET.by, sums: `${NET.sums} baseCost`, columns: SALE },
  net_purchases: { answers: (all) => all.netPurchases(), ...NET, columns: PURCHASE },
  open_sales_orders: { answers: (all) => all.openSalesOrders(), ...OPEN, columns: SALE },
  open_purchase_orders: { answers: (all) => all.openPurchaseOrders(), ...OPEN, columns: PURCHASE },
  receivables_ageing: { answers: (all) => estimatesApart(all.receivables()), ...DEBT },
  payables_ageing: { answers: (all) => estimatesApart(all.payables()), ...DEBT },
  stock_movements: {
    answers: (all) => all.stockMovements(),
    by: `form billNo lineId date lot ${PLACE}`,
    sums: 'baseQty',
  },
  stock_on_hand: { answers: (all) => all.stockOnHand(), by: PLACE, sums: 'baseQty' },
  stock_at_month_end: {
    answers: (all) => all.stockAtMonthEnd().filter(({ ownerType }) => ownerType === 'BD_OwnerOrg'),
    ...{
      by: 'period org warehouse warehouseName material materialName owner',
      sums: 'baseQty',
      columns: { period: 'month' },
    },
  },
  trial_balance: {
    answers: (all) => all.trialBalance(),
    by: 'book period account currency',
    sums: 'opening debit credit closing',
  },
};

/** One line for each group that has any amount, in cents. */
export function addUp(rows, by: string[], sums: string[]): string[] {
  const groups = new Map<string, number[]>();
  for (const row of rows) {
    const key = by.map((name) => (typeof row[name] === 'boolean' ? +row[name] : (row[name] ?? ''))).join(' | ');
    groups.set(
      key,
      sums.map((name, index) => (groups.get(key)?.[index] ?? 0) + cents(row[name])),
    );
  }
  return [...groups].flatMap(([key, totals]) => (totals.some(Boolean) ? `${key}: ${totals.join(' ')}` : [])).sort();
}

export async function expectAnswers(world, view: string, without: string[] = []) {
  const { answers, columns = {}, ...names } = QUESTIONS[view];
  const [by, sums] = [names.by, names.sums].map((some) => some.split(' ').filter((name) => !without.includes(name)));
  const list = [...by, ...sums].map((name) => `${columns[name] ?? snake(name)} AS \`${name}\``);
  const expected = addUp(answers(world.galaxy.company.answers), by, sums);
  expect(expected.length, view).toBeGreaterThan(3);
  expect.soft(addUp(await world.sql(`SELECT ${list.join(', ')} FROM ${view}`), by, sums), view).toEqual(expected);
}

/** The answers' names for these columns of a view. */
export function namesOfColumns(view: string, some: string[]): string[] {
  const { by, sums, columns = {} } = QUESTIONS[view];
  return `${by} ${sums}`.split(' ').filter((name) => some.includes(columns[name] ?? snake(name)));
}
