// How requests reach the console: over its own TLS, through declared proxies, or from this machine.
import type { RequestHandler } from 'express';
import { Fault } from '../../activities/runtime/fault.js';
import { cleartextProblem, isCleartext, isLoopback } from '../../strategies/cleartext.js';
import type { ConsoleSettings } from '../../strategies/schema/console-schema.js';
import { cameSafely, isProxied } from '../listening.js';
import { hasLogins } from './access.js';
import { Refused } from './refused.js';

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

export function safeAccessOnly(settings: ConsoleSettings): RequestHandler {
  return (request, _response, next) => {
    if (!hasLogins(settings) && isProxied(request)) throw new Refused('proxyNeedsLogins');
    if (!cameSafely(request, settings)) throw new Refused('cleartext');
    next();
  };
}
