import { entriesOf, type ApiQuery } from '../../../strategies/api-query.js';
import type { CosmicConnection } from '../../../strategies/model.js';
import { isMapping, sameName, valueAt } from '../../../strategies/problems.js';
import type { Budget } from '../budget.js';
import { ConnectionFault } from '../faults.js';
import { listAt, textAt } from '../json.js';
import { createPageSizes } from '../page-sizes.js';
import { createRenewal } from '../renewal.js';
import { type Reply } from '../reply.js';
import { withRetries } from '../retry.js';
import type { Cell } from '../source.js';
import { createTransport, startOf, type OnCall, type Request, type Turn } from '../transport.js';
import { readAnswer } from './errors.js';
import { createTokens, gatewayHeader } from './token.js';

export type Api = Pick<ApiQuery, 'path' | 'method' | 'data' | 'lineKey'>;

/** Only the entries that the lineKey goes through are lists. Any other nested value is its JSON text. */
export interface ApiRow {
  [name: string]: Cell | ApiRow[];
}

export interface ApiPage {
  /** With every key that the API gives, personal data included. */
  rows: ApiRow[];
  /** Not every API gives these three. The filter is the one that the server applied. */
  lastPage?: boolean;
  totalCount?: number;
  filter?: string;
  /** Kingdee's clock, in epoch milliseconds, no later than the start of the call. */
  startedAt: number;
}

export interface CosmicClient {
  readonly connection: CosmicConnection;
  /** Pages are numbered from 1. The first may be cut short, and its length is then the size to ask for. */
  page(api: Api, pageNo: number, pageSize: number, signal?: AbortSignal): Promise<ApiPage>;
  /** Gets a token, and gives Kingdee's clock in epoch milliseconds. Pages do not need it called first. */
  login(): Promise<number>;
  close(): void;
}

export function createCosmicClient(connection: CosmicConnection, budget: Budget, onCall?: OnCall): CosmicClient {
  const transport = createTransport(connection, budget, onCall);
  const getToken = createTokens(connection, budget, transport);
  const renewal = createRenewal();
  const pageSizes = createPageSizes();

  function readPage(reply: Reply, api: Api, token: string): ApiPage {
    const { path } = api;
    const json = readAnswer(connection, reply, path, token);
    // An API may be set to leave out the envelope.
    const at = isMapping(valueAt(json, 'data')) ? ['data'] : [];
    const [rows, totalCount, lastPage, filter] = ['rows', 'totalCount', 'lastPage', 'filter'].map((key) =>
      valueAt(json, ...at, key),
    );
    if (!(Array.isArray(rows) ? rows.every(isMapping) : rows === null)) {
      const problem = `${path} does not answer with a list of rows. Set the strategy's path to a query API.`;
      throw new ConnectionFault(connection, 'BadQuery', problem);
    }
    let plain: unknown[] | undefined;
    const plainRows = (): unknown[] => (plain ??= listAt(JSON.parse(reply.body.toString()), ...at, 'rows'));
    return {
      rows: flatten((rows ?? []) as Record<string, unknown>[], entriesOf(api), plainRows),
      lastPage: lastPage === undefined || lastPage === null ? undefined : textAt(lastPage) === 'true',
      totalCount: /^\d+$/.test(textAt(totalCount)) ? Number(totalCount) : undefined,
      filter: textAt(filter) || undefined,
      startedAt: startOf(connection, reply),
    };
  }

  async function pageOnce(turn: Turn, attempt: number, api: Api, request: Request): Promise<ApiPage> {
    function call(token: string): Promise<ApiPage> {
      const withToken = () => ({ ...request, headers: { ...gatewayHeader(connection), accesstoken: token } });
      return turn.send(withToken, (reply) => readPage(reply, api, token));
    }
    const token = await getToken(turn);
    const onNewToken = async () => call(await getToken(turn, token));
    return renewal(attempt, () => call(token), onNewToken);
  }

  return {
    connection,
    // The size of any page but the first says where it begins.
    page: (api, pageNo, wanted, signal) =>
      pageSizes(api.path)({ wanted, isFixed: pageNo > 1, signal }, (limit, attempt) =>
        transport.withTurn((turn) => pageOnce(turn, attempt, api, pageRequest(api, pageNo, limit)), signal),
      ),
    login: () => withRetries(() => transport.withTurn(getToken)).then(() => transport.now()),
    close: () => transport.close(),
  };
}

function pageRequest({ path, method, data }: Api, pageNo: number, pageSize: number): Request {
  if (method === 'POST') return { method, path, body: { data, pageNo, pageSize } };
  const inputs = Object.entries({ ...data, pageNo, pageSize }).map(
    ([name, value]: [string, unknown]) =>
      `${encodeURIComponent(name)}=${encodeURIComponent(typeof value === 'string' ? value : JSON.stringify(value))}`,
  );
  return { method, path: `${path}${path.includes('?') ? '&' : '?'}${inputs.join('&')}` };
}

/** Turns each nested value into its JSON text. The plain parse shows which of the exact texts in it were numbers. */
function flatten(rows: Record<string, unknown>[], entries: string[], plainRows: () => unknown): ApiRow[] {
  rows.forEach((row, index) => {
    for (const key in row) {
      const value = row[key];
      if (typeof value !== 'object' || value === null) continue;
      const plain = (): unknown => valueAt(plainRows(), index, key);
      const isEntry = sameName(key, entries[0] ?? '') && Array.isArray(value) && value.every(isMapping);
      row[key] = isEntry ? flatten(value, entries.slice(1), plain) : toJson(value, plain());
    }
  });
  return rows as ApiRow[];
}

function toJson(exact: unknown, plain: unknown): string {
  const inner = (key: string | number) => toJson(valueAt(exact, key), valueAt(plain, key));
  if (Array.isArray(exact)) return `[${exact.map((_, index) => inner(index)).join()}]`;
  const member = (key: string) => `${JSON.stringify(key)}:${inner(key)}`;
  if (isMapping(exact)) return `{${Object.keys(exact).map(member).join()}}`;
  return typeof plain === 'number' ? String(exact) : JSON.stringify(exact);
}
