// Cosmic's error codes are in the body, under HTTP 200 or under a status of their own, so the body is read first.
import type { CosmicConnection } from '../../../strategies/model.js';
import { type FaultKind } from '../../contract/faults.js';
import type { Fault } from '../../runtime/fault.js';
import {
  ConnectionFault,
  jsonOf,
  OVERLOAD,
  QueryRefused,
  quoteKingdee,
  rateLimited,
  refusedLogin,
  saidOfQuery,
  ServerError,
  SessionLost,
  strangeReply,
} from '../faults.js';
import { textAt } from '../json.js';
import type { Reply } from '../reply.js';

/** An API may be set to refuse a request that it has seen this recently. */
const REPEAT_WINDOW = 30_000;
const REFUSED = /不存在或未启用|密钥|代理用户|用户无效|已连续/;
const URL_ADVICE = 'Check url: some tenants need /ierp at its end, and others nothing.';
const LOGIN_ADVICE = `${URL_ADVICE} Servers before V6 need auth: two-step.`;

type Meaning = [FaultKind, fix: string];
const BAD_INPUT: Meaning = ['BadQuery', "Check the strategy's data, method and pageSize against the API's definition."];
const BROKEN_API: Meaning = ['BadQuery', "The API's script or plug-in fails: ask the tenant's administrator."];
const NO_SUCH_API: Meaning = ['BadQuery', "Check the strategy's path, and that the API is published and enabled."];
const NO_IDENTITY: Meaning = ['Config', "Set gatewayIdentity to the app's x-acgw-identity value."];
const TRANSIENT: Meaning = ['Unavailable', "If this lasts, see the API's log in Kingdee."];

const QUERY_CODES: Record<string, Meaning> = {
  400: BAD_INPUT,
  403: ['Credentials', "In Kingdee, grant this API to the app, and allow this machine's IP address."],
  404: NO_SUCH_API,
  405: BAD_INPUT,
  406: BAD_INPUT,
  415: BAD_INPUT,
  601: BAD_INPUT,
  602: BAD_INPUT,
  603: BAD_INPUT,
  611: BAD_INPUT,
  612: ['Credentials', 'In Kingdee, give the user the right to view this data.'],
  701: BROKEN_API,
  702: BROKEN_API,
  2501: NO_IDENTITY,
  2505: ['Config', 'In Kingdee, subscribe the app to this API.'],
  2530: NO_SUCH_API,
};

interface Failure {
  code: string;
  words: string;
}

/** The JSON of a business call's reply, unless it is an error. */
export function readAnswer(connection: CosmicConnection, reply: Reply, path: string, token: string): unknown {
  const json = jsonOf(connection, reply);
  const failure = failureIn(json);
  if (failure?.code === '401' || (!failure && reply.status === 401)) {
    const problem = 'Kingdee rejects a token that it has just issued. If this lasts, check that the app is enabled.';
    throw new SessionLost(connection, 'Unavailable', problem);
  }
  if (!failure) return successOf(connection, reply, json, URL_ADVICE);

  const { code, words } = failure;
  if (isRateLimit(reply, failure)) throw rateLimited(connection, reply, words);
  const said = saidOfQuery(connection, reply, words, [token]);
  const problem = `${path} failed with ${quoteKingdee(connection, code, [token])}: ${said.safe}.`;
  if (code === '604') throw new ConnectionFault(connection, 'RateLimited', problem, { retryAfter: REPEAT_WINDOW });
  const [kind, fix] = QUERY_CODES[code] ?? (reply.status === 519 ? NO_IDENTITY : TRANSIENT);
  if (kind === 'Unavailable') throw new ServerError(connection, `${problem} ${fix}`, said);
  throw new (kind === 'BadQuery' ? QueryRefused : ConnectionFault)(connection, kind, `${problem} ${fix}`);
}

/** The JSON of the reply to one step of a login, unless it is an error. */
export function readLogin(connection: CosmicConnection, reply: Reply, tokens: string[] = []): unknown {
  const json = jsonOf(connection, reply);
  const failure = failureIn(json);
  if (!failure) return successOf(connection, reply, json, LOGIN_ADVICE);
  if (isRateLimit(reply, failure)) throw rateLimited(connection, reply, failure.words);
  const [kind, fix] = meaningOfLogin(connection, reply, failure);
  const said = quoteKingdee(connection, `${failure.code} ${failure.words}`, tokens);
  if (kind === 'Credentials') throw refusedLogin(connection, said, fix);
  throw new ConnectionFault(connection, kind, `Kingdee failed during login: ${said}. ${fix}`);
}

export function notCosmic(connection: CosmicConnection, reply: Reply): Fault {
  return strangeReply(connection, reply, URL_ADVICE);
}

function meaningOfLogin(connection: CosmicConnection, { status }: Reply, { code, words }: Failure): Meaning {
  const refused: Meaning = [
    'Credentials',
    "Check accountId, appId and appSecret, and that username is the app's proxy user.",
  ];
  if (REFUSED.test(words)) return refused;
  if (code === '404' || code === '2530') return ['Config', LOGIN_ADVICE];
  if (code === '2501' || status === 519) return NO_IDENTITY;
  // The next attempt has a new nonce.
  if (words.includes('已经调用过了')) return TRANSIENT;
  if (/timestamp|时间戳/i.test(words)) {
    return ['Config', `Check that timeZone, now ${connection.timeZone}, is the server's.`];
  }
  return code === '500' || code === '999' || status >= 500 || OVERLOAD.test(words) ? TRANSIENT : refused;
}

function failureIn(json: unknown): Failure | undefined {
  const codes = [textAt(json, 'errorCode'), textAt(json, 'data', 'error_code')];
  const code = codes.find((text) => !['', '0', 'success'].includes(text));
  const failed = textAt(json, 'status') === 'false' || textAt(json, 'data', 'success') === 'false';
  if (code === undefined && !failed && textAt(json, 'state') !== 'error') return undefined;
  const words = textAt(json, 'data', 'error_desc') || textAt(json, 'message') || textAt(json, 'messagecn');
  return { code: code ?? '', words };
}

function isRateLimit({ status }: Reply, { code, words }: Failure): boolean {
  return status === 429 || code === '429' || /限流|频繁/.test(words);
}

function successOf(connection: CosmicConnection, reply: Reply, json: unknown, advice: string): unknown {
  if (reply.status !== 200 || json === undefined) throw strangeReply(connection, reply, advice);
  return json;
}
