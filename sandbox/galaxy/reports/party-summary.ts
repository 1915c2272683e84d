/** 应收款汇总表 and 应付款汇总表, worked out from the company's debts and cash. The company offsets nothing. */
import { total } from '../company/amounts.js';
import { dateText } from '../company/calendar.js';
import { orgId } from '../company/forms/cells.js';
import { counts, hasParty, isAlive, type PartyBill, type Side } from '../company/model.js';
import type { State } from '../company/state.js';
import { isOn, NO_ROWS, sumOf, type Report, type ReportRow } from './display.js';

const STAGES = ['FINITAMOUNT', 'FAMOUNT', 'FREALAMOUNT', 'FOFFAMOUNT', 'FLEFTAMOUNT'];
const ORIGINAL = STAGES.map((stage) => `${stage}FOR`);
const PARTY_TYPES = { sales: 'BD_Customer', purchases: 'BD_Supplier' };

const dateIn = (value: unknown): string | undefined =>
  typeof value === 'string' ? /^\d{4}-\d\d-\d\d/.exec(value)?.[0] : undefined;

function billsFor(state: State, side: Side, model: Record<string, unknown>): PartyBill[] {
  const orgs = String(model.fsettleorglst).split(',').map(Number);
  const [outside, inside] = [isOn(model.foutsettle ?? true), isOn(model.finsettle)];
  return [...state.bills.values()]
    .flat()
    .filter(hasParty)
    .filter(
      (bill) =>
        bill.terms.side === side &&
        bill.debts.length > 0 &&
        (isOn(model.fnoaudit) ? isAlive(bill) && bill.status !== 'Z' : counts(bill)) &&
        orgs.includes(Number(orgId(bill.org))) &&
        (bill.terms.party.internal ? inside : outside) &&
        (bill.invoiceType !== 'estimate' || isOn(model.fincludepayevaluate_new)),
    );
}

function figuresOf(bills: PartyBill[], begin: string, key: 'amount' | 'baseAmount', columns: string[]): ReportRow {
  const sum = (some: PartyBill[]): bigint =>
    total(
      some.flatMap(({ debts }) => debts),
      (debt) => debt[key],
    );
  const isCash = ({ kind }: PartyBill): boolean => kind === 'cash' || kind === 'refund';
  const within = bills.filter(({ day, opening }) => !opening && dateText(day) >= begin);
  const paid = -sum(within.filter(isCash));
  const amounts = [sum(bills) - sum(within), sum(within) + paid, paid, 0n, sum(bills)];
  return Object.fromEntries(columns.map((column, index) => [column, amounts[index]!]));
}

export function partySummary(state: State | undefined, side: Side): Report {
  return {
    columns: ['FCONTACTUNITNUMBER', 'FCONTACTUNITNAME', 'FSETTLEORGNAME', 'FCURRENCYFORNAME', ...ORIGINAL, ...STAGES],
    run(model) {
      const [begin, end] = [dateIn(model.fbegindate), dateIn(model.fenddate)];
      if (!state || !begin || !end || (model.fcontactunittype || PARTY_TYPES[side]) !== PARTY_TYPES[side])
        return NO_ROWS;
      if (end < state.firstPeriod) return NO_ROWS;
      const { tenant } = state;
      const groups = new Map<string, PartyBill[]>();
      for (const bill of billsFor(state, side, model).filter(({ day }) => dateText(day) <= end)) {
        const key = [bill.terms.party.ids[0], bill.org, bill.terms.currency].join();
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key)?.push(bill);
      }
      const showsBase = isOn(model.fshowlocal);
      const summed = showsBase ? [...ORIGINAL, ...STAGES] : ORIGINAL;
      const real = [...groups.keys()]
        .sort()
        .map((key): ReportRow => {
          const bills = groups.get(key) ?? [];
          const [{ org, terms }] = bills as [PartyBill];
          const ofParty = (attribute: string): string =>
            tenant.attribute(terms.party.kind, terms.party.ids[org] ?? 0, attribute) as string;
          return {
            ...{ FCONTACTUNITNUMBER: ofParty('fnumber'), FCONTACTUNITNAME: ofParty('fname') },
            FSETTLEORGNAME: tenant.attribute('org', orgId(org), 'fname') as string,
            FCURRENCYFORNAME: tenant.attribute('currency', terms.currency, 'fname') as string,
            ...figuresOf(bills, begin, 'amount', ORIGINAL),
            ...(showsBase && figuresOf(bills, begin, 'baseAmount', STAGES)),
          };
        })
        .filter((row) => summed.some((column) => row[column]));
      if (real.length === 0) return NO_ROWS;
      const sumRow = (rows: ReportRow[], FCONTACTUNITNUMBER: string, FCONTACTUNITNAME: string): ReportRow => ({
        ...{ FCONTACTUNITNUMBER, FCONTACTUNITNAME, FSETTLEORGNAME: '', FCURRENCYFORNAME: '' },
        ...sumOf(rows, summed),
      });
      const withSubtotals = [...new Set(real.map((row) => row.FCONTACTUNITNUMBER as string))].flatMap((number) => {
        const rows = real.filter((row) => row.FCONTACTUNITNUMBER === number);
        return [...rows, sumRow(rows, number, `${rows[0]?.FCONTACTUNITNAME as string}(小计)`)];
      });
      return { real, laidOut: [...withSubtotals, sumRow(real, '合计', '')] };
    },
  };
}
