/** Routes a request, and applies sessions, limits, faults and latency to it. */
import { badGateway, htmlPage, isDeliveryFault, json, MinuteWindow, waitOut } from '../http.js';
import type { Faults, Reply, Request, Stats } from '../http.js';
import { LOGINS, type Gate, type Session } from './auth.js';
import { readArguments } from './envelope.js';
import { businessInfo } from './metadata.js';
import { runQuery } from './query.js';
import type { Reports } from './reports/index.js';
import type { Tenant } from './tenant.js';
import { Refusal, type GalaxyCall, type GalaxyFault } from './types.js';
import { formatStamp } from './values.js';

const SERVICE = /^\/k3cloud\/Kingdee\.BOS\.(\w+\.ServicesStub\.[\w.]+)\.(\w+)\.common\.kdsvc$/i;
const WEB_API = 'webapi.servicesstub';
const KINDS: Record<string, GalaxyCall['kind'] | undefined> = {
  ...Object.fromEntries(Object.keys(LOGINS).map((login) => [`${WEB_API}.authservice.${login}`, 'login'])),
  [`${WEB_API}.dynamicformservice.executebillquery`]: 'query',
  [`${WEB_API}.dynamicformservice.billquery`]: 'query',
  [`${WEB_API}.dynamicformservice.getsysreportdata`]: 'report',
  [`${WEB_API}.dynamicformservice.querybusinessinfo`]: 'metadata',
  'servicefacade.servicesstub.account.accountservice.getdatacenterlist': 'dataCenters',
};

export function handler(
  tenant: Tenant,
  reports: Reports,
  gate: Gate,
  faults: Faults<GalaxyFault, GalaxyCall>,
  stats: Stats<GalaxyCall>,
): (request: Request) => Promise<Reply> {
  const { settings } = tenant;
  const minute = new MinuteWindow();

  function responseError(message: string): Reply {
    const body = `response_error:发生时间：\t${formatStamp(tenant.wallClock())}\r\n错误信息：\t${message}`;
    return { type: 'text/plain; charset=utf-8', body };
  }

  /** The reply that takes the place of the real one, for the faults that have one. */
  function faultReply(call: GalaxyCall, fault: GalaxyFault | undefined, session?: Session): Reply | undefined {
    switch (fault?.kind) {
      case 'sessionLost':
        if (session) gate.drop(session);
        return sessionLost(call);
      case 'badGateway':
        return badGateway(fault.status);
      case 'rateLimit':
        return rateLimited(call, fault.waitSeconds ?? 1);
      case 'responseError':
        return responseError(fault.message ?? '未将对象引用设置到对象的实例。');
      case 'msgCode':
        return failure(call, fault.code, fault.message ?? '操作失败', fault.shape);
      case 'reply':
        return { status: fault.status, body: fault.body };
      case 'gateway':
        return json(
          { errcode: fault.errcode ?? 4002, description: 'Unauthorized[GW]', description_cn: '认证失败[网关]' },
          519,
        );
      default:
        return undefined;
    }
  }

  /** Answers with `answer`, unless a fault is planted, and takes the modelled time over it. */
  async function serve(call: GalaxyCall, answer: (empty: boolean) => Reply, session?: Session): Promise<Reply> {
    const startedAt = performance.now();
    const fault = faults.take(call);
    call.fault = fault?.kind;
    let reply: Reply;
    try {
      reply = faultReply(call, fault, session) ?? answer(fault?.kind === 'empty');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reply = failure(call, error.msgCode, error.message);
    }
    await waitOut(settings.latency, call.rows, startedAt);
    return isDeliveryFault(fault) ? { ...reply, fault } : reply;
  }

  function read(call: GalaxyCall, empty: boolean): Reply {
    if (!call.form)
      throw call.fields.length > 0 ? new Refusal(5, '表单标识不能为空') : new Refusal(8, '接口参数 data 不能为空');
    if (call.kind === 'metadata') return json(businessInfo(tenant, call.form));
    if (![call.startRow, call.topRowCount, call.limit].every((number) => Number.isInteger(number) && number >= 0)) {
      throw new Refusal(8, 'StartRow、Limit、TopRowCount 必须是非负整数。');
    }
    const { body, rows } = runQuery(tenant, call, empty);
    call.rows = rows;
    return { body };
  }

  async function onSession(call: GalaxyCall, session: Session, body: string): Promise<Reply> {
    call.session = session.id;
    const waitSeconds = minute.admit(tenant.instant(), settings.callsPerMinute);
    if (waitSeconds > 0) return rateLimited(call, waitSeconds);
    const reply = session.turn.then(async () => {
      if (call.kind === 'query') await settings.beforeQuery?.(call);
      return serve(
        call,
        (empty) => (call.kind === 'report' ? reports.answer(body, call, empty) : read(call, empty)),
        session,
      );
    });
    session.turn = reply.catch(() => undefined);
    return reply;
  }

  return async (request) => {
    const { pathname } = request.url;
    if (!/^\/k3cloud\//i.test(pathname)) return { status: 403, type: 'text/html', body: '' };
    const [, service, operation] = SERVICE.exec(pathname) ?? [];
    if (!operation || request.method !== 'POST') return htmlPage(404, 'Not Found');

    const kind = KINDS[`${service}.${operation}`.toLowerCase()] ?? 'other';
    const given = readArguments(request.body, kind === 'login' ? LOGINS[operation.toLowerCase()] : undefined);
    const call = describeCall(kind, operation, given);
    stats.record(call, request.closed);
    if (kind === 'other') return responseError(`服务 ${service}.${operation} 不存在。`);
    if (kind === 'dataCenters') return serve(call, () => gate.dataCenters());
    if (kind === 'login') return serve(call, () => gate.login(operation.toLowerCase(), given));

    const { session, headers, reply } = gate.admit(request);
    return (
      reply ?? {
        ...(session ? await onSession(call, session, request.body) : (settings.deadSession ?? sessionLost(call))),
        headers,
      }
    );
  };
}

function describeCall(kind: GalaxyCall['kind'], operation: string, given: Record<string, string>): GalaxyCall {
  return {
    time: Date.now(),
    kind,
    operation,
    form: given.formid ?? '',
    fields: given.fieldkeys?.trim() ? given.fieldkeys.split(',').map((key) => key.trim()) : [],
    filter: given.filterstring ?? '',
    order: given.orderstring ?? '',
    startRow: Number(given.startrow ?? 0),
    topRowCount: Number(given.toprowcount ?? 0),
    limit: Number(given.limit ?? 0),
    rows: 0,
  };
}

/** ExecuteBillQuery reports an error as the only cell of the only row; the other calls as a bare object. */
function failure(call: GalaxyCall, MsgCode: number, Message: string, shape?: 1 | 2): Reply {
  call.msgCode = MsgCode;
  const Errors = [{ FieldName: null, Message, DIndex: 0 }];
  const status = { ErrorCode: 500, IsSuccess: false, Errors, SuccessEntitys: [], SuccessMessages: [], MsgCode };
  const error = { Result: { ResponseStatus: status } };
  return json((shape ? shape === 1 : call.operation.toLowerCase() === 'executebillquery') ? [[error]] : error);
}

function sessionLost(call: GalaxyCall): Reply {
  return failure(call, 1, '会话信息已丢失，请重新登录');
}

function rateLimited(call: GalaxyCall, waitSeconds: number): Reply {
  return failure(call, 14, `系统对WebAPI接口调用进行了限流，当前调用已超过限制，请在${waitSeconds}秒后重试。`);
}
