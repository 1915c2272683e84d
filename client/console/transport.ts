// How requests reach the console: over its own TLS, through declared proxies, or from this machine.
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { dirname, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { Request, RequestHandler } from 'express';
import { Fault } from '../../activities/runtime/fault.js';
import { cleartextProblem, isCleartext, isLoopback } from '../../strategies/cleartext.js';
import type { Config } from '../../strategies/model.js';
import type { ConsoleSettings } from '../../strategies/schema/console-schema.js';
import { hasLogins } from './access.js';
import { Refused } from './refused.js';

const PROXY_HEADERS = ['forwarded', 'via', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];

/** Beyond loopback the console needs logins, and they need TLS. */
export function requireSafeAccess(settings: ConsoleSettings): void {
  const { listen, url, proxies, tls, allowCleartext } = settings;
  const exposure =
    (!isLoopback(listen.replace(/:\d+$/, '')) && `listen at ${listen}`) ||
    (url && !isLoopback(new URL(url).hostname) && `be reached at ${url}`) ||
    (proxies.length > 0 && 'stand behind a proxy');
  if (!exposure) return;
  if (!hasLogins(settings)) {
    const fix = 'Add console.users to the config, or set KDFLOW_CONSOLE_PASSWORD for one user named admin.';
    throw new Fault('Config', `The console shows business data, so it needs logins to ${exposure}. ${fix}`);
  }
  if (allowCleartext) return;
  const refusal = (where: string, fix: string) => new Fault('Config', cleartextProblem('Passwords', where, fix));
  if (url && isCleartext(url)) throw refusal(url, 'Under console, give a url that starts with https://');
  if (!tls && proxies.length === 0)
    throw refusal('the console', `To ${exposure}, set tls under console, or name your TLS proxy in proxies`);
}

/** The files are read here and not with the config, so that no worker needs the key. */
export function readCertificate({ file, console: { tls } }: Config): { cert?: Buffer; key?: Buffer } | undefined {
  if (!tls) return undefined;
  try {
    const [cert, key] = [tls.certFile, tls.keyFile].map((name) => readFileSync(resolve(dirname(file), name)));
    createSecureContext({ cert, key });
    return { cert, key };
  } catch (error) {
    const fix = 'Name a PEM certificate in certFile, and its key, with no passphrase, in keyFile.';
    throw new Fault('Config', `console.tls cannot be used (${(error as Error).message}). ${fix}`);
  }
}

/** Some proxies write `address:port`, which would make each connection a new visitor, and each proxy a stranger. */
export const dropForwardedPorts: RequestHandler = ({ headers }, _response, next) => {
  const addressOf = (entry: string) => (isIP(entry) ? entry : entry.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''));
  headers['x-forwarded-for'] &&= String(headers['x-forwarded-for'])
    .split(/\s*,\s*/)
    .map(addressOf)
    .join(',');
  next();
};

/** Catches what the config does not show: a proxy that it does not name, and a visitor who goes around the proxy. */
export function safeAccessOnly(settings: ConsoleSettings): RequestHandler {
  return (request, _response, next) => {
    const isProxied = PROXY_HEADERS.some((name) => name in request.headers);
    if (!hasLogins(settings) && isProxied) throw new Refused('proxyNeedsLogins');
    const isLocal = !isProxied && isLoopback(request.socket.remoteAddress ?? '');
    if (!(isLocal || settings.tls || settings.allowCleartext || isFromDeclaredProxy(request)))
      throw new Refused('cleartext');
    next();
  };
}

/** Express lists forwarded addresses only as far as it trusts those that forwarded them. */
const isFromDeclaredProxy = (request: Request): boolean => request.ips.length > 0;
