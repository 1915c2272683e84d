// No secret crosses a network without TLS, unless the config says `allowCleartext: true`.
import { BlockList, isIP } from 'node:net';
import type { HttpConnection, KingdeeConnection, Webhook } from './settings.js';
import type { Report } from './problems.js';
import type { TriggerSettings } from './schema/trigger-schema.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  return /^localhost$/i.test(host) || LOOPBACK.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');
}

/** Whether it is an http:// address on another machine. */
export function isCleartext(address: string): boolean {
  const { protocol, hostname } = new URL(address);
  return protocol === 'http:' && !isLoopback(hostname);
}

export const cleartextProblem = (secret: string, host: string, fix: string, where = ''): string =>
  `${secret} would go to ${host} in clear text. ${fix}, or add allowCleartext: true${where} if you trust that network.`;

/** X-Kd-Signature has no time in it, so whoever sees it once can log in with it. */
const SENT_AT_LOGIN: Record<string, string> = { password: 'The password', headers: 'A signature that never expires' };
const USE_TLS = 'Use an https:// address';
/** Such as a UUID. */
const TOKEN_IN_PATH = /\/(?=[\w-]*\d)[\w-]{20}/;

function refuse(secret: string | undefined, address: string | undefined, key: string, report: Report, fix = USE_TLS) {
  if (secret && address && isCleartext(address)) report([key], cleartextProblem(secret, new URL(address).host, fix));
}

function tokenIn(address: string): string | undefined {
  const { username, password, search, pathname } = new URL(address);
  return username || password || search || TOKEN_IN_PATH.test(pathname) ? 'A token in the address' : undefined;
}

export function refuseCleartextLogin(
  { type, auth, url, proxy }: Pick<KingdeeConnection, 'type' | 'auth' | 'url' | 'proxy'>,
  report: Report,
): void {
  // An https url is tunnelled through the proxy, which reads any other.
  if (auth !== 'sign' && url.startsWith('http:')) {
    const secret = SENT_AT_LOGIN[auth] ?? 'The app secret';
    refuse(secret, url, 'url', report, type === 'galaxy' ? `${USE_TLS} or auth: sign` : USE_TLS);
    refuse(secret, proxy, 'proxy', report);
  }
  if (proxy && tokenIn(proxy)) refuse("The proxy's password", proxy, 'proxy', report);
}

/** Any header may hold a token. The signing secret is never sent. */
export function refuseCleartextToken({ url, headers }: Pick<HttpConnection, 'url' | 'headers'>, report: Report): void {
  refuse(Object.keys(headers).length > 0 ? 'A token in headers' : tokenIn(url), url, 'url', report);
}

export function refuseCleartextWebhook({ url, format }: Webhook, report: Report): void {
  refuse(format === 'json' ? tokenIn(url) : "The robot's address, which is its password,", url, 'url', report);
}

export function refuseCleartextTrigger({ listen, tls, proxies }: TriggerSettings, report: Report): void {
  if (tls || proxies.length > 0 || isLoopback(listen.replace(/:\d+$/, ''))) return;
  const fix = 'Set tls under trigger, name your TLS proxy in proxies';
  report(['listen'], cleartextProblem("The trigger's secret", listen, fix));
}

/** The TEMPORAL_* variables that are sent to the server as credentials. */
export const TEMPORAL_CREDENTIAL: RegExp = /^TEMPORAL_(API_KEY$|GRPC_META_.*(AUTH|TOKEN|KEY|SECRET|PASSWORD))/i;
