/** Routes a request, and applies the gateway, tokens, faults and latency to it. */
import { badGateway, htmlPage, isDeliveryFault, isRecord, json, parseJson, waitOut } from '../http.js';
import type { Faults, Reply, Request, Stats } from '../http.js';
import { page } from './page.js';
import type { Tokens } from './tokens.js';
import { Refusal } from './types.js';
import type { CosmicCall, CosmicCredentials, CosmicFault, CosmicSettings, GatewayCode, QueryApi } from './types.js';

export interface Platform {
  prefix: string;
  settings: CosmicSettings;
  credentials: CosmicCredentials;
  tokens: Tokens;
  apis: Map<string, QueryApi>;
  faults: Faults<CosmicFault, CosmicCall>;
  stats: Stats<CosmicCall>;
}

const LOGINS: Record<string, { flow: 'enhanced' | 'legacy'; step: 'getToken' | 'getAppToken' | 'login' } | undefined> =
  {
    '/kapi/oauth2/getToken': { flow: 'enhanced', step: 'getToken' },
    '/api/getAppToken.do': { flow: 'legacy', step: 'getAppToken' },
    '/api/login.do': { flow: 'legacy', step: 'login' },
  };

const GATEWAY_ERRORS: Record<GatewayCode, [status: number, message: string]> = {
  2501: [519, '不存在应用信息[网关]'],
  2505: [519, '应用未订阅此API[网关]'],
  2530: [404, '路由不存在[网关]'],
};

const MESSAGES: Record<string, string | undefined> = {
  401: '未经授权的访问。',
  403: '没有此接口访问权限',
  404: 'Cannot found OpenAPI(or disabled)',
  405: '请求方式不正确',
  406: '请求数据无法解析',
  415: '不支持的媒体类型',
  429: '请求过于频繁，请稍后再试。',
  604: '请勿重复请求',
};

const refusal = (code: string, message = MESSAGES[code] ?? '系统异常'): Refusal => new Refusal(code, message);

export async function handle(platform: Platform, request: Request): Promise<Reply> {
  const { prefix, settings, stats } = platform;
  const path = request.url.pathname.slice(prefix.length);
  const login = LOGINS[path];
  const served = login ? ['both', login.flow].includes(settings.tokenFlow) : path.startsWith('/kapi/v2/');
  if (!request.url.pathname.startsWith(prefix) || !served) return htmlPage(404, 'Not Found');

  const sent = request.method === 'GET' ? fromQueryString(request.url) : parseJson(request.body);
  const given = isRecord(sent) ? sent : undefined;
  const call: CosmicCall = {
    time: Date.now(),
    kind: login ? 'login' : 'query',
    method: request.method,
    path,
    data: isRecord(given?.data) ? given.data : undefined,
    pageNo: Number(given?.pageNo ?? 1),
    pageSize: Number(given?.pageSize ?? 0),
    rows: 0,
  };
  stats.record(call, request.closed);

  const startedAt = performance.now();
  const fault = platform.faults.take(call);
  call.fault = fault?.kind;
  const reply = await answer(platform, request, call, given, fault).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    call.errorCode = error.code;
    const status = settings.errorStatus === 'always200' ? 200 : Number(error.code) < 600 ? Number(error.code) : 400;
    return json({ data: null, errorCode: error.code, message: error.message, status: false }, status);
  });
  await waitOut(settings.latency, call.rows, startedAt);
  return isDeliveryFault(fault) ? { ...reply, fault } : reply;
}

function fromQueryString(url: URL): object {
  const { pageNo, pageSize, ...data } = Object.fromEntries(url.searchParams);
  return { data, pageNo, pageSize };
}

async function answer(
  { settings, credentials, tokens, apis }: Platform,
  { method, headers }: Request,
  call: CosmicCall,
  given: Record<string, unknown> | undefined,
  fault: CosmicFault | undefined,
): Promise<Reply> {
  if (fault?.kind === 'badGateway') return badGateway(fault.status);
  const { gatewayIdentity } = credentials;
  if (fault?.kind === 'gateway' || (gatewayIdentity && headers['x-acgw-identity'] !== gatewayIdentity)) {
    call.errorCode = (fault?.kind === 'gateway' && fault.code) || '2501';
    const [status, message] = GATEWAY_ERRORS[call.errorCode as GatewayCode];
    return json({ errorCode: call.errorCode, message, status: false }, status);
  }
  if (fault?.kind === 'error') throw refusal(fault.code, fault.message);

  const login = LOGINS[call.path];
  const api = apis.get(call.path);
  if (!login && !tokens.isLive(headers.accesstoken ?? headers.access_token)) throw refusal('401');
  if ((login ?? api) && method !== (api?.method ?? 'POST')) throw refusal('405');
  if (method === 'POST' && !headers['content-type']?.startsWith('application/json')) throw refusal('415');
  if (!given) throw refusal('406');
  if (login) return json(tokens[login.step]({ accountId: headers.accountid, ...given }));
  if (!api) throw refusal('404');

  await settings.beforeQuery?.(call);
  const { body, rows } = page(fault?.kind === 'empty' ? { ...api, rows: [] } : api, call, settings);
  call.rows = rows;
  return { body };
}
