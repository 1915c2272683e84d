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
}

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
}

export function createSessions(connection: GalaxyConnection, budget: Budget, transport: Transport): Sessions {
  /** The last one used is the next one used, so a quiet connection keeps just one session alive. */
  let idle: Session[] = [];
  let utcOffset: number | undefined;
  let failedLogin: { fault: LoginFailure; pause: number; at: number } | undefined;
  const renewal = createRenewal();
  const nonceAt = createNonces();

  const newSession = (): Session => ({ cookies: new Map(), usedAt: performance.now() });

  function post<T>(turn: Turn, session: Session, service: string, parameters: () => unknown[], read: Call<T>['read']) {
    const path = `${SERVICES}.${service}.common.kdsvc`;
    const signature = () =>
      connection.auth === 'headers' ? signedHeaders(connection, connection.url + path, nonceAt(transport.now())) : {};
    return transport.send(
      turn,
      () => ({
        method: 'POST',
        path,
        headers: { ...signature(), ...sessionHeaders(session) },
        body: { parameters: parameters() },
      }),
      (reply) => {
        keepCookies(session, reply);
        session.usedAt = performance.now();
        return read(reply);
      },
    );
  }

  function perform<T>(turn: Turn, session: Session, { operation, form, argument, read }: Call<T>): Promise<T> {
    return post(
      turn,
      session,
      `DynamicFormService.${operation}`,
      () => [...(form ? [form] : []), JSON.stringify(argument)],
      read,
    );
  }

  async function callOn<T>(turn: Turn, session: Session, call: Call<T>): Promise<T> {
    try {
      const result = await perform(turn, session, call);
      idle.push(session);
      return result;
    } catch (error) {
      // After a time-out or an abort Kingdee may still be busy on the session, and the next call would queue there.
      const answered = error instanceof Fault && !(error instanceof NoReply);
      if (answered && !(error instanceof SessionLost)) idle.push(session);
      throw error;
    }
  }

  async function logIn(turn: Turn): Promise<Session> {
    const { auth, acctId, username, password, appId, appSecret, lcid } = connection;
    const bySign = () => {
      const timestamp = String(Math.floor(transport.now() / 1000));
      return [acctId, username, appId, timestamp, loginSignature(connection, timestamp), lcid];
    };
    const session = newSession();
    const attempt = (service: string, parameters: () => unknown[]) =>
      post(turn, session, `AuthService.${service}`, parameters, (reply) => readLogin(connection, reply));

    let answer: unknown;
    if (auth === 'password') answer = await attempt('ValidateUser', () => [acctId, username, password, lcid]);
    else if (auth === 'app-secret') {
      answer = await attempt('LoginByAppSecret', () => [acctId, username, appId, appSecret, lcid]);
    } else {
      await transport.learnClock(turn, OPEN_TO_ALL);
      answer = await attempt('LoginBySign', bySign);
    }

    // Version 7 gives the id only as a cookie.
    const id = textAt(answer, 'KDSVCSessionId');
    if (id) session.cookies.set(SESSION_ID, id);
    const ticks = textAt(answer, 'Context', 'STimeZone', 'OffsetTicks');
    utcOffset = ticks ? Number(ticks) / TICKS_PER_MINUTE : undefined;
    const mismatch = utcOffset !== undefined && zoneMismatch(connection.timeZone, utcOffset, transport.now());
    if (mismatch) throw new LoginFailure(connection, 'Config', mismatch);
    return session;
  }

  /** With signed headers, the first call without a session is the login. */
  async function callAsLogin<T>(turn: Turn, call: Call<T>): Promise<T> {
    await transport.learnClock(turn, OPEN_TO_ALL);
    for (let attempt = 0; attempt < 2; attempt++) {
      const session = newSession();
      try {
        const result = await perform(turn, session, call);
        idle.push(session);
        return result;
      } catch (error) {
        // Wrong credentials get cookies too, so a session is kept only if Kingdee has shown that it is live.
        if (error instanceof QueryRefused) idle.push(session);
        if (!(error instanceof SessionLost)) throw error;
      }
    }
    throw refusal(connection, 'the signed headers opened no session');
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
    if (connection.auth === 'headers') return asLogin(() => callAsLogin(turn, call));
    return callOn(turn, await asLogin(() => logIn(turn)), call);
  }

  return {
    call: (call, attempt, signal) =>
      budget.withSession(async (pace) => {
        const turn = { pace, signal };
        idle = idle.filter(({ usedAt }) => performance.now() - usedAt < SESSION_LIFETIME);
        const session = idle.pop();
        const onNew = () => {
          idle = idle.filter((other) => other !== session);
          return callOnNewSession(turn, call);
        };
        if (session) return renewal(attempt, () => callOn(turn, session, call), onNew);
        return onNew().catch((error: unknown) => {
          if (!(error instanceof SessionLost)) throw error;
          return onNew();
        });
      }, signal),
    utcOffset: () => utcOffset,
  };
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
