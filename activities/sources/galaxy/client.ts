import type { GalaxyConnection } from '../../../strategies/model.js';
import { isMapping, valueAt } from '../../../strategies/problems.js';
import { Fault } from '../../runtime/fault.js';
import type { Budget } from '../budget.js';
import { ConnectionFault } from '../faults.js';
import { parseRows } from '../json-rows.js';
import { textAt } from '../json.js';
import { createPageSizes } from '../page-sizes.js';
import { type Reply } from '../reply.js';
import { withRetries } from '../retry.js';
import type { Cell } from '../source.js';
import { createTransport, startOf, type OnCall } from '../transport.js';
import { classifyCall, notGalaxy, readAnswer } from './errors.js';
import { allOf } from './filter.js';
import { createHeaderFields, type HeaderFields } from './header-fields.js';
import { createLargerPages, type ReadLarger } from './larger-pages.js';
import { readMetadata, type FormMetadata } from './metadata.js';
import { createSessions } from './sessions.js';

export interface BillQuery {
  form: string;
  fields: string[];
  /** Filter conditions that must all hold. */
  conditions?: string[];
  /** Field keys. */
  orderBy?: string[];
  descending?: boolean;
  startRow?: number;
  limit: number;
  /** The caller would take as many rows, where larger pages have proved safe. */
  mostRows?: number;
}

export interface Answer {
  /** Cells in the order of the query's fields. */
  rows: Cell[][];
  /** How many were asked for: fewer than the query's limit where pages have failed, and more within `mostRows`. */
  limit: number;
  /** Kingdee's clock, in epoch milliseconds, no later than the start of the call. */
  startedAt: number;
}

export interface ReportCall {
  report: string;
  fields: string[];
  model: object;
  scheme?: string;
  startRow: number;
  limit: number;
}

export interface ReportAnswer extends Omit<Answer, 'limit'> {
  /** Of the whole report, or only of this page: servers may differ. */
  rowCount: number;
}

export interface GalaxyClient {
  readonly connection: GalaxyConnection;
  query(query: BillQuery, signal?: AbortSignal): Promise<Answer>;
  report(call: ReportCall, signal?: AbortSignal): Promise<ReportAnswer>;
  metadata(form: string, signal?: AbortSignal): Promise<FormMetadata>;
  headerFields: HeaderFields;
  /** The server's offset from UTC in minutes, once a login reply has given it. Signed headers get no such reply. */
  utcOffset(): number | undefined;
  /** Likewise, such as 9.0.100.1. */
  version(): string | undefined;
  close(): void;
}

export function createGalaxyClient(connection: GalaxyConnection, budget: Budget, onCall?: OnCall): GalaxyClient {
  const transport = createTransport(connection, budget, onCall);
  const sessions = createSessions(connection, budget, transport);
  const pageSizes = createPageSizes();
  const largerPages = new Map<string, ReadLarger>();

  /** Leaves rows unparsed, so that the session is free for the next call in the meantime. */
  function screen(reply: Reply): Reply {
    if (!looksLikeRows(reply) && !Array.isArray(readAnswer(connection, reply))) throw notGalaxy(connection, reply);
    return reply;
  }

  function readRows(reply: Reply, { form, fields }: BillQuery): Cell[][] {
    const plain = parseRows(reply.body, fields.length);
    if (plain) return plain;
    const rows = readAnswer(connection, reply) as unknown[];
    if (rows.every((row) => isRow(row, fields))) return rows;
    const problem = `the rows of ${form} do not hold one plain value for each of the ${fields.length} fields asked for.`;
    throw new ConnectionFault(connection, 'BadQuery', problem);
  }

  function readForm(reply: Reply): FormMetadata {
    const data = valueAt(readAnswer(connection, reply), 'Result', 'NeedReturnData');
    if (!isMapping(data)) throw notGalaxy(connection, reply);
    return readMetadata(data, connection.lcid);
  }

  async function queryOnce(
    query: BillQuery,
    attempt: number,
    signal?: AbortSignal,
  ): Promise<Answer & { took: number }> {
    const argument = {
      FormId: query.form,
      FieldKeys: query.fields.join(','),
      FilterString: allOf(query.conditions ?? []),
      OrderString: (query.orderBy ?? []).map((key) => `${key} ${query.descending ? 'DESC' : 'ASC'}`).join(','),
      TopRowCount: 0,
      StartRow: query.startRow ?? 0,
      Limit: query.limit,
      SubSystemId: '',
    };
    const reply = await sessions.call({ operation: 'ExecuteBillQuery', argument, read: screen }, attempt, signal);
    try {
      const { took = 0 } = reply;
      return { rows: readRows(reply, query), limit: query.limit, startedAt: startOf(connection, reply), took };
    } catch (error) {
      if (error instanceof Fault) transport.noteFailed(reply, error);
      throw error;
    }
  }

  function readReport(reply: Reply, { report, fields }: ReportCall): ReportAnswer {
    const result = valueAt(readAnswer(connection, reply), 'Result');
    if (!isMapping(result)) throw notGalaxy(connection, reply);
    if (textAt(result, 'IsSuccess').toLowerCase() !== 'true')
      throw classifyCall(connection, reply, '', textAt(result, 'Message'));
    const rows = result.Rows === null ? [] : result.Rows;
    if (!Array.isArray(rows) || !rows.every((row) => isRow(row, fields))) {
      const problem = `the layout of the report ${report} is not as expected: its rows do not hold one plain value for each of the ${fields.length} columns asked for.`;
      const fix = "Compare the strategy's columns with the report in Kingdee.";
      throw new ConnectionFault(connection, 'BadData', `${problem} ${fix}`);
    }
    return { rows, rowCount: Number(textAt(result, 'RowCount')), startedAt: startOf(connection, reply) };
  }

  function report(call: ReportCall, signal?: AbortSignal): Promise<ReportAnswer> {
    const argument = {
      FieldKeys: call.fields.join(','),
      SchemeId: call.scheme ?? '',
      StartRow: call.startRow,
      Limit: call.limit,
      IsVerifyBaseDataField: 'true',
      FilterString: [],
      Model: call.model,
    };
    const read = (reply: Reply): ReportAnswer => readReport(reply, call);
    const request = { operation: 'GetSysReportData', form: call.report, argument, read } as const;
    return withRetries((attempt) => sessions.call(request, attempt, signal), signal);
  }

  function metadata(form: string, signal?: AbortSignal): Promise<FormMetadata> {
    const call = { operation: 'QueryBusinessInfo', argument: { FormId: form }, read: readForm } as const;
    return withRetries((attempt) => sessions.call(call, attempt, signal), signal);
  }

  return {
    connection,
    query(query, signal) {
      const kind = `${query.form} ${query.fields.length}`;
      if (!largerPages.has(kind)) largerPages.set(kind, createLargerPages(query.fields.length, connection.timeout));
      return pageSizes(kind)({ wanted: query.limit, signal }, (usual, attempt) => {
        const ask = (limit: number) => queryOnce({ ...query, limit }, attempt, signal);
        if (!query.mostRows || usual < connection.pageSize || attempt > 1) return ask(usual);
        return largerPages.get(kind)!({ usual, most: Math.min(query.mostRows, connection.largestPage) }, ask);
      });
    },
    report,
    metadata,
    headerFields: createHeaderFields(metadata),
    utcOffset: () => sessions.utcOffset(),
    version: () => sessions.version(),
    close: () => transport.close(),
  };
}

/** An error comes as an object in the first cell. */
function looksLikeRows({ status, body }: Reply): boolean {
  const [start, end] = [body.subarray(0, 3).toString('latin1'), body.subarray(-2).toString('latin1')];
  return status === 200 && /^\[\[[^{\s]/.test(start) && end === ']]';
}

function isRow(row: unknown, fields: string[]): row is Cell[] {
  return (
    Array.isArray(row) && row.length === fields.length && row.every((cell) => cell === null || typeof cell !== 'object')
  );
}
