import type { GalaxyConnection } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import type { Budget } from '../budget.js';
import { LoginFailure, NoReply, QueryRefused, SessionLost } from '../faults.js';
import { listAt, textAt } from '../json.js';
import { createRenewal } from '../renewal.js';
import type { Reply } from '../reply.js';
import type { Request, Transport, Turn } from '../transport.js';
import { readLogin, refusal } from './errors.js';
import { createNonces, loginSignature, signedHeaders } from './signing.js';
import { zoneMismatch } from './time-zone.js';

const SERVICES = '/Kingdee.BOS.WebApi.ServicesStub';
const OPEN_TO_ALL: Request = {
  method: 'POST',
  path: '/Kingdee.BOS.ServiceFacade.ServicesStub.Account.AccountService.GetDataCenterList.common.kdsvc',
  body: {},
};
const SESSION_ID = 'kdservice-sessionid';
/** Kingdee ends a session that has been idle for this long. */
const SESSION_LIFETIME = 20 * 60_000;
/** The wait after a login that failed without being refused. It doubles each time. */
const LOGIN_PAUSE = { first: 5000, longest: 120_000 };
const TICKS_PER_MINUTE = 600_000_000;

interface Session {
  cookies: Map<string, string>;
  usedAt: number;
  /** Wrong signed headers get cookies too, so a session is kept only once Kingdee has shown that it is live. */
  isLive?: boolean;
}

/** A service, and its parameters. */
type Service = [name: string, ...parameters: unknown[]];

export interface Call<T> {
  operation: 'ExecuteBillQuery' | 'QueryBusinessInfo' | 'GetSysReportData';
  /** For a call that takes the form's id before its argument. */
  form?: string;
  argument: object;
  /** Throws the reply's fault, if it has one. */
  read: (reply: Reply) => T;
}

export interface Sessions {
  /** Makes a call on a session that nothing else is using. If that session may be dead, it is repeated on a new one. */
  call<T>(call: Call<T>, attempt: number, signal?: AbortSignal): Promise<T>;
  utcOffset(): number | undefined;
  version(): string | undefined;
}

export function createSessions(connection: GalaxyConnection, budget: Budget, transport: Transport): Sessions {
  /** The last one used is the next one used, so a quiet connection keeps just one session alive. */
  let idle: Session[] = [];
  let utcOffset: number | undefined;
  let version: string | undefined;
  let failedLogin: { fault: LoginFailure; pause: number; at: number } | undefined;
  const renewal = createRenewal();
  const nonceAt = createNonces();
  const isSigned = connection.auth === 'headers';

  const newSession = (): Session => ({ cookies: new Map(), usedAt: performance.now() });

  function post<T>(turn: Turn, session: Session, service: () => Service, read: Call<T>['read']): Promise<T> {
    function request(): Request {
      const [name, ...parameters] = service();
      const path = `${SERVICES}.${name}.common.kdsvc`;
      const signature = isSigned && signedHeaders(connection, connection.url + path, nonceAt(transport.now()));
      return { method: 'POST', path, headers: { ...signature, ...sessionHeaders(session) }, body: { parameters } };
    }
    return turn.send(request, (reply) => {
      keepCookies(session, reply);
      session.usedAt = performance.now();
      return read(reply);
    });
  }

  async function callOn<T>(turn: Turn, session: Session, { operation, form, argument, read }: Call<T>): Promise<T> {
    const service: Service = [`DynamicFormService.${operation}`, ...(form ? [form] : []), JSON.stringify(argument)];
    const keep = () => idle.push(Object.assign(session, { isLive: true }));
    try {
      const result = await post(turn, session, () => service, read);
      keep();
      return result;
    } catch (error) {
      // After a time-out or an abort Kingdee may still be busy on the session, and the next call would queue there.
      const answered = error instanceof Fault && !(error instanceof NoReply);
      if (error instanceof QueryRefused || (session.isLive && answered && !isLost(error))) keep();
      throw error;
    }
  }

  async function logIn(turn: Turn): Promise<Session> {
    const session = { ...newSession(), isLive: true };
    if (connection.auth === 'sign') await turn.learnClock(OPEN_TO_ALL);
    const login = (): Service => loginService(connection, transport.now());
    const answer = await post(turn, session, login, (reply) => readLogin(connection, reply));

    // Version 7 gives the id only as a cookie.
    const id = textAt(answer, 'KDSVCSessionId');
    if (id) session.cookies.set(SESSION_ID, id);
    version = /^\d+(\.\d+)+/.exec(textAt(answer, 'Context', 'DisplayVersion'))?.[0];
    const ticks = textAt(answer, 'Context', 'STimeZone', 'OffsetTicks');
    utcOffset = ticks ? Number(ticks) / TICKS_PER_MINUTE : undefined;
    const mismatch = utcOffset !== undefined && zoneMismatch(connection.timeZone, utcOffset, transport.now());
    if (mismatch) throw new LoginFailure(connection, 'Config', mismatch);
    return session;
  }

  /** With signed headers, the first call without a session is the login. */
  async function callAsLogin<T>(turn: Turn, call: Call<T>): Promise<T> {
    await turn.learnClock(OPEN_TO_ALL);
    return againIfLost(() => callOn(turn, newSession(), call)).catch((error: unknown) => {
      throw isLost(error) ? refusal(connection, 'the signed headers opened no session') : error;
    });
  }

  function asLogin<T>(attempt: () => Promise<T>): Promise<T> {
    return budget.login(async () => {
      if (failedLogin && performance.now() < failedLogin.at + failedLogin.pause) throw failedLogin.fault;
      try {
        const result = await attempt();
        failedLogin = undefined;
        return result;
      } catch (fault) {
        if (!(fault instanceof LoginFailure)) throw fault;
        const pause = failedLogin ? Math.min(2 * failedLogin.pause, LOGIN_PAUSE.longest) : LOGIN_PAUSE.first;
        failedLogin = { fault, pause, at: performance.now() };
        throw fault;
      }
    });
  }

  async function callOnNewSession<T>(turn: Turn, call: Call<T>): Promise<T> {
    if (isSigned) return asLogin(() => callAsLogin(turn, call));
    return callOn(turn, await asLogin(() => logIn(turn)), call);
  }

  return {
    call: (call, attempt, signal) =>
      transport.withTurn((turn) => {
        idle = idle.filter(({ usedAt }) => performance.now() - usedAt < SESSION_LIFETIME);
        const session = idle.pop();
        const onNew = () => {
          idle = idle.filter((other) => other !== session);
          return callOnNewSession(turn, call);
        };
        return session ? renewal(attempt, () => callOn(turn, session, call), onNew) : againIfLost(onNew);
      }, signal),
    utcOffset: () => utcOffset,
    version: () => version,
  };
}

const isLost = (error: unknown): boolean => error instanceof SessionLost;

/** Even a new session may be lost once. */
function againIfLost<T>(call: () => Promise<T>): Promise<T> {
  return call().catch((error: unknown) => {
    if (!isLost(error)) throw error;
    return call();
  });
}

function loginService(connection: GalaxyConnection, now: number): Service {
  const { auth, acctId, username, password, appId, appSecret, lcid } = connection;
  if (auth === 'password') return ['AuthService.ValidateUser', acctId, username, password, lcid];
  if (auth === 'app-secret') return ['AuthService.LoginByAppSecret', acctId, username, appId, appSecret, lcid];
  const timestamp = String(Math.floor(now / 1000));
  return ['AuthService.LoginBySign', acctId, username, appId, timestamp, loginSignature(connection, timestamp), lcid];
}

function sessionHeaders({ cookies }: Session): Record<string, string> {
  const id = cookies.get(SESSION_ID);
  const cookie = [...cookies].map(([name, value]) => `${name}=${value}`).join('; ');
  return { ...(cookie && { Cookie: cookie }), ...(id && { [SESSION_ID]: id }) };
}

function keepCookies(session: Session, reply: Reply): void {
  for (const header of listAt(reply.headers, 'set-cookie')) {
    const [, name, value = ''] = /^\s*([^=;]+)=([^;]*)/.exec(String(header)) ?? [];
    if (name) session.cookies.set(name, value);
  }
}
