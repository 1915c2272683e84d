import type { Latency, NetworkFault } from '../http.js';

export interface GalaxyCredentials {
  acctId: string;
  username: string;
  password: string;
  appId: string;
  appSecret: string;
}

export const DEFAULT_CREDENTIALS: GalaxyCredentials = {
  acctId: '0123456789abcd',
  username: 'sync_user',
  password: 'Sandbox-Pa55word',
  appId: '100001_bWFkZS11cC1hcHAtaWQtdGFpbC0wMDAx',
  appSecret: '00112233445566778899aabbccddeeff',
};

/** Where real servers differ, or nobody has published what they do, there is a switch. */
export interface GalaxySettings {
  /** Pages are cut to this many rows, silently. */
  pageCap: number;
  /** What becomes of a query that asks for more. */
  abovePageCap: 'cut' | 'refused';
  /** A part of every query that has no effect. */
  ignores?: 'order' | 'startRow';
  /** A date in a filter is taken as it is, without its fraction of a second, without its time of day, or not at all. */
  datesInFilters: 'exact' | 'seconds' | 'days' | 'refused';
  /** The time spent building a reply counts within it. */
  latency: Latency;
  /** Queries beyond this many in sixty seconds get MsgCode 14. */
  callsPerMinute: number;
  /** How far the server's clock is ahead of real time. */
  clockOffsetMs: number;
  /** Stops the server's clock at this instant, so that the same seed gives the same dates too. */
  clockStoppedAt?: number;
  timeZone: string;
  /** What LoginBySign must be signed with: old servers take only SHA-1. */
  signHash: 'sha256' | 'sha1';
  /** Old servers reply with a null KDSVCSessionId, and give the session in cookies only. */
  nullSessionId: boolean;
  /** How far a login's or a signed request's timestamp may be from the server's clock. */
  timestampWindowMs: number;
  /** GetDataCenterList gives a list, or the same as base64 of gzip, or a proxy does not pass it on. */
  dataCenterList: 'plain' | 'gzip' | 'blocked';
  /** What a query without a live session gets, in place of MsgCode 1. */
  deadSession?: CannedReply;
  /** `count(1)` counts lines when the filter names a line field (`lines`), always counts bills, is refused, or ignores the filter. */
  count: 'lines' | 'headersOnly' | 'unsupported' | 'wrong';
  /** The entry id in the one row of a bill that has no lines. */
  emptyEntryId: null | 0;
  /** The sub-row's id in the one row of a line that has none, and the source ids of a line with no link. */
  emptySubEntryId: null | 0;
  /** What becomes of the keys that no source has seen on a form, a link's own id (`<entry>_Link_FLinkId`) among them. */
  unknownKeys: 'refused' | 'accepted';
  auditMovesModifyDate: boolean;
  /** Whether the company's write-backs, settlements, posting and costing move the modify date of the bill that they change. */
  writeBackMovesModifyDate: boolean;
  /** Whose dates a new name or number moves: those of every organisation's copy of the record, the original's, or none. */
  renameMovesDates: 'all' | 'original' | 'none';
  /** Awaited before each authenticated query reads its rows: change data here, or hold the call. */
  beforeQuery?: (call: GalaxyCall) => unknown;
}

export const DEFAULT_SETTINGS: GalaxySettings = {
  pageCap: 2000,
  abovePageCap: 'cut',
  datesInFilters: 'exact',
  latency: {},
  callsPerMinute: Infinity,
  clockOffsetMs: 0,
  timeZone: 'Asia/Shanghai',
  signHash: 'sha256',
  nullSessionId: false,
  timestampWindowMs: Infinity,
  dataCenterList: 'plain',
  count: 'lines',
  emptyEntryId: null,
  emptySubEntryId: null,
  unknownKeys: 'refused',
  auditMovesModifyDate: false,
  writeBackMovesModifyDate: false,
  renameMovesDates: 'all',
};

/** HTTP 200 unless `status` says otherwise. */
export interface CannedReply {
  status?: number;
  body: string;
}

export type GalaxyFault =
  | NetworkFault
  /** Ends the caller's session and replies with MsgCode 1. */
  | { kind: 'sessionLost' }
  /** MsgCode 14, with a hint to wait `waitSeconds` (default 1). */
  | { kind: 'rateLimit'; waitSeconds?: number }
  /** Plain text that starts `response_error:`, with HTTP 200. */
  | { kind: 'responseError'; message?: string }
  /** Any error: as the only cell of the only row (shape 1), or as a bare object (shape 2). */
  | { kind: 'msgCode'; code: number; message?: string; shape?: 1 | 2 }
  /** HTTP 519 from Kingdee's shared gateway; `errcode` is 4002 unless given. */
  | { kind: 'gateway'; errcode?: number }
  /** Exactly this reply. */
  | ({ kind: 'reply' } & CannedReply)
  /** No rows and a count of 0, with no error: what a lost permission looks like. */
  | { kind: 'empty' };

export interface GalaxyCall {
  /** Real time of arrival, in epoch milliseconds. */
  time: number;
  kind: 'login' | 'query' | 'report' | 'metadata' | 'dataCenters' | 'other';
  /** Such as `ExecuteBillQuery` or `LoginBySign`. */
  operation: string;
  /** As the caller wrote them; empty where the call has none. */
  form: string;
  fields: string[];
  filter: string;
  order: string;
  startRow: number;
  topRowCount: number;
  limit: number;
  /** The rest is filled in as the call is served. */
  session?: string;
  rows: number;
  msgCode?: number;
  fault?: GalaxyFault['kind'];
}

/** An error that the server reports inside an HTTP 200 reply. */
export class Refusal extends Error {
  constructor(
    readonly msgCode: number,
    message: string,
  ) {
    super(message);
  }
}
