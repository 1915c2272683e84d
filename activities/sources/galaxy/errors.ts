// Tells Galaxy's answers from its errors, most of which come inside HTTP 200, and says which errors will pass.
import type { GalaxyConnection } from '../../../strategies/model.js';
import { valueAt } from '../../../strategies/problems.js';
import { Fault } from '../../runtime/fault.js';
import {
  ConnectionFault,
  jsonOf,
  LoginFailure,
  OVERLOAD,
  QueryRefused,
  quoteKingdee,
  rateLimited,
  refusedLogin,
  type LoginRefused,
  saidOfQuery,
  ServerError,
  SessionLost,
  strangeReply,
} from '../faults.js';
import { listAt, textAt } from '../json.js';
import type { Reply } from '../reply.js';

/** Whether another query might be answered. A failure of the server usually passes, but some field keys cause it every time. */
export function blamesQuery(error: unknown): error is Fault {
  return error instanceof ServerError || (error instanceof Fault && error.kind === 'BadQuery');
}

const CODE = { lost: '1', denied: '2', licence: '7', noField: '9', rateLimit: '14', administrator: '15' };
const BAD_QUERY_CODES = ['3', '5', '8', '11'];
const BAD_QUERY =
  /字段[\w.]*不存在|业务对象不存在|只支持简单账表|GetRealExpress|无法解析|(对象|列)名.*无效|Invalid (object|column) name|语法错误|Incorrect syntax|转换.*(失败|出错)|Conversion failed|Error converting/i;
const SESSION_LOST = /会话信息已丢失|未登录|ctx == null|ByRspRetStatusCode -- N001/;
/** Signed headers name an account set or an app that Kingdee does not find, or are out of date. */
const NO_PASSPORT = /Fail to (verify ?thirty ?passport|RestoreSessionByApi)/i;
const NOT_ALLOWED = /未指定允许调用|不允许用户/;
/** Login results, and words, of a wrong password or secret. */
const WRONG_SECRET = { results: ['0', '-2', '-3'], words: /密码|[密秘]钥|签名|验证失败|锁定|password|secret|locked/i };
/** -5 asks the user to attend to a form, but the session is open. */
const LOGGED_IN = ['1', '-5'];

/** The reply's JSON, unless it is an error of any shape. */
export function readAnswer(connection: GalaxyConnection, reply: Reply, classify = classifyCall): unknown {
  const json = jsonOf(connection, reply);
  const status = valueAt(json, 0, 0, 'Result', 'ResponseStatus') ?? valueAt(json, 'Result', 'ResponseStatus');
  if (status && textAt(status, 'IsSuccess').toLowerCase() !== 'true') {
    const words = listAt(status, 'Errors').map((error) => textAt(error, 'Message'));
    throw classify(connection, reply, textAt(status, 'MsgCode'), words.join('; '));
  }
  if (textAt(json, 'errcode')) throw gatewayFault(connection, reply, json);
  if (reply.status === 200 && json !== undefined) return json;

  const start = reply.body.toString('utf8', 0, 4096).trimStart();
  if (start.startsWith('response_error:')) {
    throw classify(connection, reply, '', start.replace(/^response_error:(.*?错误信息[:：]?)?/s, ''));
  }
  // Rows that were cut short may hold any words.
  const [known] = (!start.startsWith('[') && (NO_PASSPORT.exec(start) ?? SESSION_LOST.exec(start))) || [];
  throw known ? classify(connection, reply, '', known) : notGalaxy(connection, reply);
}

/** The reply to a login that succeeded. */
export function readLogin(connection: GalaxyConnection, reply: Reply): unknown {
  const json = readAnswer(connection, reply, classifyLogin);
  const result = textAt(json, 'LoginResultType');
  if (LOGGED_IN.includes(result) || textAt(json, 'IsSuccessByAPI') === 'true') return json;
  if (!result) throw notGalaxy(connection, reply);
  const words = textAt(json, 'Message');
  if (words.includes('限流')) throw rateLimited(connection, reply, words);
  if (WRONG_SECRET.results.includes(result) || canLock(words)) throw refusal(connection, words);
  // -1 is a wrong account id, and also a data centre that is not up yet.
  throw loginFailure(connection, result === '-1' ? 'Unavailable' : 'Credentials', words);
}

function loginFailure(connection: GalaxyConnection, kind: 'Unavailable' | 'Credentials', words: string): LoginFailure {
  const fix =
    kind === 'Unavailable'
      ? "If this lasts, check acctId, and the app's settings in Kingdee."
      : 'In Kingdee, make sure that this user can log in, and is not the administrator.';
  return new LoginFailure(connection, kind, `the login failed: ${quoteKingdee(connection, words)}. ${fix}`);
}

const MORE_CAUSES: Partial<Record<GalaxyConnection['auth'], string>> = {
  sign: ' Servers older than 8.0.0.202205 need signHash: sha1.',
  headers: " A disabled app, a user with no licence, or an app's 链接有效时间 of 0 looks the same.",
};

export function refusal(connection: GalaxyConnection, words: string): LoginRefused {
  const settings = connection.auth === 'password' ? 'username and password' : 'username, appId and appSecret';
  const fix = NOT_ALLOWED.test(words)
    ? "In Kingdee, allow this user to call the WebAPI, and add it to the app's users."
    : `Check acctId, ${settings}.${MORE_CAUSES[connection.auth] ?? ''}`;
  return refusedLogin(connection, quoteKingdee(connection, words), fix);
}

export function notGalaxy(connection: GalaxyConnection, reply: Reply): Fault {
  const advice = /\/k3cloud$/i.test(connection.url)
    ? 'Check url, and that this machine is allowed to reach it.'
    : `A Galaxy url normally ends in /k3cloud: try ${new URL(connection.url).origin}/k3cloud.`;
  return strangeReply(connection, reply, advice);
}

/** An error in place of a login's result is never a query's fault, and may be how a wrong password is worded. */
function classifyLogin(connection: GalaxyConnection, reply: Reply, code: string, words: string): Fault {
  if (canLock(words)) return refusal(connection, words);
  const fault = classifyCall(connection, reply, code, words);
  return fault.transient ? new Fault(fault.kind, fault.message, fault) : loginFailure(connection, 'Credentials', words);
}

function canLock(words: string): boolean {
  return (WRONG_SECRET.words.test(words) || NOT_ALLOWED.test(words)) && !OVERLOAD.test(words);
}

export function classifyCall(connection: GalaxyConnection, reply: Reply, code: string, words: string): Fault {
  const said = saidOfQuery(connection, reply, words);
  const refused = `Kingdee refused the query: ${said.safe}.`;
  if (NO_PASSPORT.test(words)) return loginFailure(connection, 'Unavailable', words);
  if (code === CODE.noField || BAD_QUERY.test(words)) {
    return new QueryRefused(connection, 'BadQuery', refused);
  }
  if (code === CODE.lost || SESSION_LOST.test(words)) {
    return new SessionLost(connection, 'Unavailable', 'Kingdee lost the session straight after a login.');
  }
  if (code === CODE.rateLimit || words.includes('限流')) return rateLimited(connection, reply, words);
  if (NOT_ALLOWED.test(words)) return refusal(connection, words);
  if (code === CODE.administrator) return loginFailure(connection, 'Credentials', words);
  if (code === CODE.denied || code === CODE.licence || /没有.*权限/.test(words)) {
    const fix = `In Kingdee, give ${connection.username} a licence, and the right to view this form in each organisation.`;
    return new ConnectionFault(connection, 'Credentials', `Kingdee denied access: ${said.safe}. ${fix}`);
  }
  if (BAD_QUERY_CODES.includes(code)) return new ConnectionFault(connection, 'BadQuery', refused);
  const problem = `Kingdee failed on the call${/^\d+$/.test(code) ? ` (MsgCode ${code})` : ''}: ${said.safe}.`;
  return new ServerError(connection, `${problem} \`kdflow check\` shows whether a field causes it.`, said);
}

function gatewayFault(connection: GalaxyConnection, reply: Reply, json: unknown): Fault {
  const code = textAt(json, 'errcode');
  const words = `${textAt(json, 'description')} ${textAt(json, 'description_cn')}`;
  if (reply.status === 429 || words.includes('限流')) return rateLimited(connection, reply, words);
  // A stale timestamp passes, since this very reply has set the clock right.
  const transient = code === '4006' || (reply.status >= 500 && reply.status !== 519) || OVERLOAD.test(words);
  const problem = `Kingdee's gateway refused the call: ${quoteKingdee(connection, `${code} ${words}`)}.`;
  if (transient) return new ConnectionFault(connection, 'Unavailable', problem);
  const fix = "Set url to the tenant's own address, or check appId and set auth: headers.";
  if (code.startsWith('4')) return new LoginFailure(connection, 'Credentials', `${problem} ${fix}`);
  return new ConnectionFault(connection, 'Config', `${problem} ${fix}`);
}
