// What each tie-out adds up on its two sides. Where a business view says how a form counts, that is taken from the view.
import { viewFiles, type FileReading, type FileSource, type ViewFile } from '../../../strategies/view-files.js';
import type { Text } from '../../contract/catalogue/text.js';
import { measures, remarks, titles, usualReasons } from '../../contract/catalogue/tie-outs.js';
import type { TieOut } from './model.js';

/** As in a view's file. Each statement gives `code`, `name`, `per` and `place`, and the amounts `one` and `two`. */
export type Side = FileReading;

export interface Definition {
  kind: TieOut['kind'];
  title: Text;
  /** What `one` is, and `two` if it is used. */
  measures: Text[];
  /** Whether `per` tells two figures of one code apart. Otherwise it is only shown. */
  isPerPartOfKey: boolean;
  bills: Side;
  report: Side;
  usualReasons: Text;
  /** Bills that neither side counts, and that finance should know of. The statement gives their `bill_id` and `bill_no`. */
  leftOut?: { statement: string; remark: (some: string[], total: number) => Text };
}

const fileOf = (view: string): ViewFile => viewFiles().find(({ name }) => name === view)!;

function withFields(source: FileSource, fields: Record<string, string>): FileSource {
  const more = Object.entries(fields).map(([name, field]): [string, string[]] => [name, [field]]);
  return { ...source, fields: { ...source.fields, ...Object.fromEntries(more) } };
}

const sourceOf = (name: string, fields: Record<string, string>): FileSource =>
  withFields({ name, fields: {}, constants: {}, links: [], lookup: false, optional: false }, fields);

function ledger(): Definition {
  const balances = fileOf('trial_balance').sources.filter(({ lookup }) => !lookup);
  const vouchers = sourceOf('vouchers', {
    ...{ bill_no: 'FBillNo', year: 'FYear', period_no: 'FPeriod', debit: 'FDebit', credit: 'FCredit' },
    ...{ book: 'FAccountBookID.FNumber', account: 'FAccountID.FNumber', account_name: 'FAccountID.FName' },
    ...{ poster: 'FPosterID', is_adjustment: 'FIsAdjustVoucher' },
  });
  const needs = ['book', 'account', 'year', 'period_no', 'debit', 'credit'];
  const select =
    'SELECT account AS code, account_name AS name, book AS per, book AS place, debit AS one, credit AS two';
  return {
    ...{ kind: 'ledger', title: titles.ledger, usualReasons: usualReasons.ledger },
    measures: [measures.debit, measures.credit],
    isPerPartOfKey: true,
    bills: {
      sources: [vouchers],
      needs: [...needs, 'poster'],
      // The balances leave adjustment periods out too.
      statements: [`${select} FROM {each} l WHERE poster > 0 AND (is_adjustment = 1) IS NOT TRUE`],
    },
    report: { sources: balances, needs, statements: [`${select} FROM {each} l`] },
    leftOut: {
      statement: 'SELECT bill_id, bill_no FROM {each} l WHERE (poster > 0) IS NOT TRUE',
      remark: remarks.unposted,
    },
  };
}

/** By net movement, since the report shows a return as a negative on its original side. Amounts would not be exact. */
function stock(): Definition {
  const { sources, needs, statements } = fileOf('stock_movements');
  const summary = sourceOf('stock-summary', {
    ...{ period: 'period', material: 'FMATERIALBASEID', material_name: 'FMATERIALNAME', unit: 'FUNITNAME' },
    ...{ warehouse_name: 'FSTOCKId', received: 'FRECEIVEQty', issued: 'FSENDQty' },
  });
  const select = 'SELECT material AS code, material_name AS name, warehouse_name AS place, 0 AS two';
  return {
    ...{ kind: 'stock', title: titles.stock, usualReasons: usualReasons.stock },
    measures: [measures.netMovement],
    isPerPartOfKey: false,
    bills: {
      // The report has opening stock in its opening balance, and has only the goods that the organisations own.
      sources: sources.filter(({ constants }) => constants.kind !== 'opening'),
      needs,
      statements: statements.map(
        (movements) => `${select}, base_unit AS per, base_qty AS one FROM (${movements}) l
          WHERE (owner_type IN ('BD_Supplier', 'BD_Customer')) IS NOT TRUE`,
      ),
    },
    report: {
      sources: [summary],
      needs: ['period', 'material', 'received', 'issued'],
      statements: [`${select}, unit AS per, COALESCE(received, 0) - COALESCE(issued, 0) AS one FROM {each} l`],
    },
  };
}

const PARTIES = {
  receivables: { type: 'BD_Customer', summary: 'receivables-summary', cash: measures.received },
  payables: { type: 'BD_Supplier', summary: 'payables-summary', cash: measures.paid },
};

/** In the bills' own currency, which no revaluation changes. The report knows a currency only by its name. */
function parties(kind: keyof typeof PARTIES): Definition {
  const { type, summary, cash } = PARTIES[kind];
  const bills = fileOf(`${kind}_ageing`)
    // A plan repeats its invoice's amount.
    .sources.filter(({ name }) => !name.endsWith('-plans'))
    .map((source) => withFields(source, { currency_name: 'FCurrencyID.FName', is_opening: 'FIsInit' }));
  const report = sourceOf(summary, {
    ...{ period: 'period', org_name: 'org_name', party: 'FCONTACTUNITNUMBER', party_name: 'FCONTACTUNITNAME' },
    ...{ currency_name: 'FCURRENCYFORNAME', billed: 'FAMOUNTFOR', cash: 'FREALAMOUNTFOR' },
  });
  const select = 'SELECT party AS code, party_name AS name, currency_name AS per, org_name AS place';
  const isBilled = "kind IN ('invoice', 'other')";
  return {
    ...{ kind, title: titles[kind], usualReasons: usualReasons.parties },
    measures: [measures.billed, cash],
    isPerPartOfKey: true,
    bills: {
      sources: bills,
      needs: ['date', 'party', 'party_type', 'account_type', 'currency_name', 'amount'],
      // The report counts no estimates, and has opening bills in its opening balance.
      statements: [
        `${select}, IF(${isBilled}, amount, 0) AS one, IF(${isBilled}, 0, -sign * amount) AS two FROM {each} l
          WHERE party_type = '${type}' AND (account_type = '2' OR is_opening = 1) IS NOT TRUE`,
      ],
    },
    report: {
      sources: [report],
      needs: ['period', 'party', 'currency_name', 'billed', 'cash'],
      statements: [`${select}, billed AS one, cash AS two FROM {each} l`],
    },
  };
}

export const definitions = (): Definition[] => [ledger(), stock(), parties('receivables'), parties('payables')];
