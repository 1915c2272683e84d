// Who may use the console: anyone on this machine, or those who have a login.
import { hash, randomBytes } from 'node:crypto';
import type { Request, RequestHandler, Response } from 'express';
import { ipKeyGenerator, rateLimit, type Options } from 'express-rate-limit';
import session from 'express-session';
import memoryStore from 'memorystore';
import { loginName, type ConsoleSettings } from '../../strategies/schema/console-schema.js';
import { isSecret } from '../listening.js';
import { field } from './fields.js';

export interface Person {
  /** Null on a console with no logins. */
  name: string | null;
  mayAct: boolean;
}

declare module 'express-session' {
  interface SessionData {
    login: { name: string; until: number };
  }
}

const MINUTE = 60_000;
/** An open page keeps asking, so a login ends by the clock and not by idleness. */
const LOGIN_LASTS = 12 * 60 * MINUTE;

export const hasLogins = ({ users }: ConsoleSettings): boolean => Object.keys(users).length > 0;

/** They are kept in memory, so a restart ends them all. So does a change to the logins. */
export function sessions({ url, tls }: ConsoleSettings, taskQueue: string): RequestHandler {
  const secure = Boolean(tls ?? url?.startsWith('https:'));
  return session({
    // Cookies do not tell ports apart, and a machine may run a console for each config.
    name: `${secure ? '__Host-' : ''}kdflow-${taskQueue}`,
    secret: randomBytes(32).toString('hex'),
    store: new (memoryStore(session))({ checkPeriod: 10 * MINUTE, max: 10_000 }),
    resave: false,
    saveUninitialized: false,
    // Lax, so that a link in a notice opens its page.
    cookie: { httpOnly: true, sameSite: 'lax', secure, maxAge: LOGIN_LASTS },
  });
}

export function personOf(settings: ConsoleSettings, request: Request): Person | undefined {
  if (!hasLogins(settings)) return { name: null, mayAct: true };
  const { name, until = 0 } = request.session?.login ?? {};
  return name && until > Date.now() ? { name, mayAct: settings.users[name]!.role === 'operator' } : undefined;
}

const typedName = (request: Request): string => loginName(field(request.body, 'name'));

/** Returns the user's name, if the password was right. */
export async function logIn({ users }: ConsoleSettings, request: Request): Promise<string | undefined> {
  const name = Object.keys(users).find((known) => loginName(known) === typedName(request));
  const typed = (request.body as { password?: unknown } | undefined)?.password;
  const isRight = isSecret(typeof typed === 'string' ? typed : '', users[name!]?.password ?? '');
  if (name === undefined || !isRight) return undefined;
  await new Promise((resolve) => request.session.regenerate(resolve));
  request.session.login = { name, until: Date.now() + LOGIN_LASTS };
  return name;
}

/**
 * Counts wrong passwords for a name from one address, and from the address. Too many for a name from all addresses
 * only lower what each address may try, so that no one can lock its user out from elsewhere.
 */
export function slowWrongPasswords(refuse: (request: Request, response: Response) => unknown): RequestHandler[] {
  const address = (request: Request): string => ipKeyGenerator(request.ip ?? '');
  const name = (request: Request): string => hash('sha256', typedName(request));
  const both = (request: Request): string => `${address(request)} ${name(request)}`;
  const forMuchGuessedName = new WeakSet<Request>();
  const limits: Partial<Options>[] = [
    { keyGenerator: both, limit: 5, windowMs: 5 * MINUTE },
    { keyGenerator: address, limit: 30 },
    { keyGenerator: name, limit: 30, handler: (request, _, next) => (forMuchGuessedName.add(request), next()) },
    { keyGenerator: both, limit: (request) => (forMuchGuessedName.has(request) ? 2 : 30) },
  ];
  const usual = { windowMs: 15 * MINUTE, skipSuccessfulRequests: true, handler: refuse, validate: false };
  return limits.map((limit) => rateLimit({ ...usual, ...limit }));
}
