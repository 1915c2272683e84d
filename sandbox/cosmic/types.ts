import type { Raw } from '../galaxy/values.js';
import type { Latency, NetworkFault } from '../http.js';

export interface CosmicCredentials {
  accountId: string;
  username: string;
  /** `client_id` in the enhanced flow, and `appId` in the older one. */
  clientId: string;
  /** `client_secret`, or `appSecret`. */
  clientSecret: string;
  /** When set, every request needs it as `x-acgw-identity`, as on a hosted tenant. */
  gatewayIdentity?: string;
}

export const DEFAULT_CREDENTIALS: CosmicCredentials = {
  accountId: '1900000000000000001',
  username: 'api.reader',
  clientId: 'demo_sync',
  clientSecret: 'Sandbox-Secret#2025',
};

export interface CosmicSettings {
  /** Which token flows the server offers. */
  tokenFlow: 'both' | 'enhanced' | 'legacy';
  /** The spelling of the secret that the older flow takes. */
  legacySecretKey: 'either' | 'appSecret' | 'appSecuret';
  tokenLifetimeMs: number;
  /** Whether a new token ends the earlier ones. */
  singleToken: boolean;
  /** A larger `pageSize` is cut to this, silently, and pages are numbered by the cut size. */
  pageCap: number;
  totalCount: 'number' | 'string' | 'missing';
  lastPage: 'given' | 'missing';
  /** What a page past the end holds. */
  pastTheEnd: 'empty' | 'lastPageAgain';
  /** A key whose value is null is left out of a row. */
  omitNulls: boolean;
  /** An entry with no lines. */
  emptyEntry: 'null' | 'list' | 'missing';
  /** What becomes of an input that the API does not define. */
  unknownInputs: 'ignored' | 'refused';
  /** Whether a range of time includes its start, and its end. */
  rangeIncludes: 'start' | 'end' | 'both';
  /** One end of a range without the other is refused. */
  needsBothEnds: boolean;
  auditMovesModifyTime: boolean;
  /** Replies hold only what would be under `data`. */
  strippedEnvelope: boolean;
  /** `2025-03-11 17:00:00`, `2025-03-11T17:00:00.000+08:00` or `2025-03-11T09:00:00.000Z`. */
  timeFormat: 'plain' | 'offset' | 'utc';
  /** Errors come with HTTP 200, or with an HTTP status that matches the code in the body. */
  errorStatus: 'always200' | 'matching';
  latency: Latency;
  /** How far the server's clock is ahead of real time. */
  clockOffsetMs: number;
  timeZone: string;
  /** Awaited before each authorised query reads its rows: shift rows here, or hold the call. */
  beforeQuery?: (call: CosmicCall) => unknown;
}

export const DEFAULT_SETTINGS: CosmicSettings = {
  tokenFlow: 'both',
  legacySecretKey: 'either',
  tokenLifetimeMs: 2 * 3_600_000,
  singleToken: false,
  pageCap: 2000,
  totalCount: 'number',
  lastPage: 'given',
  pastTheEnd: 'empty',
  omitNulls: false,
  emptyEntry: 'null',
  unknownInputs: 'ignored',
  rangeIncludes: 'both',
  needsBothEnds: false,
  auditMovesModifyTime: false,
  strippedEnvelope: false,
  timeFormat: 'plain',
  errorStatus: 'always200',
  latency: {},
  clockOffsetMs: 0,
  timeZone: 'Asia/Shanghai',
};

/** Times are text such as `2025-03-11 17:00:00`. Use `raw('2.0000000000')` for a bare number with exact digits. */
export type CosmicValue = string | number | boolean | null | Raw | CosmicRow | CosmicRow[];

export interface CosmicRow {
  [name: string]: CosmicValue;
}

export interface QueryApi {
  /** Default POST. */
  method?: 'POST' | 'GET';
  /** In the order served. The array is live: change it to change the data. */
  rows: CosmicRow[];
  /** The inputs that the API defines, each selecting rows whose field of that name equals it, or is in its list. */
  inputs?: string[];
  /** For a time, the inputs that give its start and its end. */
  ranges?: Record<string, [start: string, end: string]>;
  /** In place of the array's order. With `looseTies`, equal rows come in another order in each reply. */
  sort?: { by: string; descending?: boolean; looseTies?: boolean };
  /** Fields that the API is not set to give, and those that it gives as `***`, at any depth. */
  hidden?: string[];
  masked?: string[];
  /** Entries whose lines come in another order in each reply. */
  unsorted?: string[];
}

export type CosmicFault =
  | NetworkFault
  /** Any platform code, such as `'429'`, `'403'` or `'604'`. */
  | { kind: 'error'; code: string; message?: string }
  /** The gateway's refusal: 2501 and 2505 come with HTTP 519, and 2530 with 404. */
  | { kind: 'gateway'; code?: GatewayCode }
  /** No rows and no error, as when an administrator edits the API's filter. */
  | { kind: 'empty' };

export type GatewayCode = '2501' | '2505' | '2530';

export interface CosmicCall {
  /** Real time of arrival, in epoch milliseconds. */
  time: number;
  kind: 'login' | 'query';
  method: string;
  /** Without the base URL's prefix. */
  path: string;
  /** A query's inputs and paging, as sent. */
  data?: Record<string, unknown>;
  pageNo: number;
  pageSize: number;
  /** The rest is filled in as the call is served. */
  rows: number;
  errorCode?: string;
  fault?: CosmicFault['kind'];
}

/** An error that the platform reports in a reply's body. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}
