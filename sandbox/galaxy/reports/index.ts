/** GetSysReportData: the company's reports, and any report that a test lays out. */
import { json, type Reply } from '../../http.js';
import { exact } from '../company/amounts.js';
import type { State } from '../company/state.js';
import { Refusal, type GalaxyCall } from '../types.js';
import { accountBalances } from './account-balances.js';
import { shown, type Report, type ReportRow, type ReportSettings } from './display.js';
import { partySummary } from './party-summary.js';
import { stockSummary } from './stock-summary.js';

export type { Report } from './display.js';

export interface Reports {
  settings: ReportSettings;
  /** By id in lower case. Add one, or take a column out of one. */
  byId: Map<string, Report>;
  /** The simulator's own rows, without totals, and with exact numbers. */
  rows(report: string, model: object): Record<string, string | null>[];
  /** `body` is the request's. */
  answer(body: string, call: GalaxyCall, empty: boolean): Reply;
}

const NOT_SIMPLE = ['gl_rpt_subledger', 'hs_inoutstockdetailrpt'];

const inLowerCase = (value: unknown): Record<string, unknown> =>
  Object.fromEntries(Object.entries(value ?? {}).map(([key, item]) => [key.toLowerCase(), item]));

/** With no company, they have no rows. */
export function createReports(company: State | undefined): Reports {
  const settings: ReportSettings = {
    pageCap: 10_000,
    rowCount: 'whole',
    pastTheEnd: 'empty',
    unknownColumn: 'error',
    bookCurrency: 'own',
  };
  const byId = new Map([
    ['gl_rpt_accountbalance', accountBalances(company, settings)],
    ['hs_inoutstocksummaryrpt', stockSummary(company)],
    ['ar_sumreport', partySummary(company, 'sales')],
    ['ap_sumreport', partySummary(company, 'purchases')],
  ]);

  function reportOf(id: string): Report {
    const report = byId.get(id.toLowerCase());
    if (NOT_SIMPLE.includes(id.toLowerCase())) throw new Refusal(0, '此接口暂时只支持简单账表');
    if (!report) throw new Refusal(4, `标识为“${id}”的业务对象不存在，或者被删除。`);
    return report;
  }

  const cellsOf = (row: ReportRow, columns: (string | undefined)[], spell: (hundredths: bigint) => string) =>
    columns.map((column) => {
      const cell = row[column ?? ''] ?? null;
      return typeof cell === 'bigint' ? spell(cell) : cell;
    });

  return {
    settings,
    byId,

    rows(id, model) {
      const report = reportOf(id);
      return report.run(inLowerCase(model)).real.map((row) => {
        const cells = cellsOf(row, report.columns, exact);
        return Object.fromEntries(report.columns.map((column, index) => [column, cells[index] ?? null]));
      });
    },

    answer(body, call, empty) {
      const { parameters, formid, data } = inLowerCase(JSON.parse(body));
      const [id, request] = (parameters as unknown[] | undefined) ?? [formid, data];
      if (typeof id !== 'string' || typeof request !== 'string') throw new Refusal(8, '接口参数 data 不能为空');
      const { fieldkeys = '', startrow = 0, limit = 2000, model } = inLowerCase(JSON.parse(request));
      const fields = String(fieldkeys).split(',');
      Object.assign(call, { form: id, fields, filter: JSON.stringify(model), startRow: startrow, limit });

      const report = reportOf(id);
      const columns = fields.map((field) =>
        report.columns.find((column) => column.toLowerCase() === field.toLowerCase()),
      );
      const unknown = fields[columns.indexOf(undefined)];
      if (unknown !== undefined && settings.unknownColumn === 'error')
        throw new Refusal(9, `元数据中标识为${unknown}的字段不存在`);
      const laidOut = empty ? [] : report.run(inLowerCase(model)).laidOut;
      const rows = laidOut.map((row) => cellsOf(row, columns, (number) => shown(number, report.trimsZeros)));
      settings.tamper?.(rows, call);
      if (call.startRow > 0 && call.startRow >= rows.length && settings.pastTheEnd === 'error')
        throw new Refusal(0, '索引超出范围。');

      const page = rows.slice(call.startRow, call.startRow + Math.min(call.limit, settings.pageCap));
      call.rows = page.length;
      const RowCount = settings.rowCount === 'whole' ? rows.length : page.length;
      return json({ Result: { IsSuccess: true, RowCount, Rows: page.length > 0 ? page : null } });
    },
  };
}
