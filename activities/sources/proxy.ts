// The way to Kingdee: straight there, or through the connection's own proxy. The environment's is never used.
import http from 'node:http';
import https from 'node:https';
import { unescape } from 'node:querystring';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { KingdeeConnection } from '../../strategies/model.js';
import type { Fault } from '../runtime/fault.js';
import { ConnectionFault, networkFault, NoReply } from './faults.js';
import { textAt } from './json.js';

/** Firewalls forget idle connections without a word, so none is kept for long. */
const KEPT = { keepAlive: true, timeout: 30_000 };

type Connect = Parameters<HttpsProxyAgent<string>['connect']>;

export function createAgent(connection: KingdeeConnection): http.Agent {
  const { url, proxy, ca, timeout } = connection;
  const trust = { ca, rejectUnauthorized: true };
  const isSecure = /^https:/i.test(url);
  if (!proxy) return isSecure ? new https.Agent({ ...KEPT, ...trust }) : new http.Agent(KEPT);

  // The agents would throw on a password with a bare % in it.
  const { origin, username, password } = new URL(proxy);
  const account = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  const headers = username || password ? { 'Proxy-Authorization': `Basic ${account}` } : {};
  const options = { ...KEPT, ...trust, headers };
  if (!isSecure)
    return new HttpProxyAgent(origin, { ...options, headers: { ...headers, 'Cache-Control': 'no-cache' } });

  class Tunnel extends HttpsProxyAgent<string> {
    override async connect(...[request, target]: Connect): ReturnType<HttpsProxyAgent<string>['connect']> {
      // Where Kingdee has only an IP address, the agent would hold its certificate against the proxy's name.
      const identity = {
        checkServerIdentity: (_: string, cert: PeerCertificate) => checkServerIdentity(target.host!, cert),
      };
      let status = 0;
      request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => (status = statusCode));
      // Until the tunnel stands, the request has no socket to close when it is given up.
      const opening = new AbortController();
      const timer = setTimeout(() => opening.abort(), timeout).unref();
      Object.assign(this.connectOpts, { signal: opening.signal });
      try {
        const socket = await super.connect(request, { ...target, ...trust, ...identity });
        // The agent would pass the proxy's refusal off as Kingdee's reply.
        if (status === 200) return socket.setTimeout(KEPT.timeout);
      } catch (error) {
        if (status === 0) throw proxyUnreachable(connection, textAt(error, 'code') || 'it closed the connection');
      } finally {
        clearTimeout(timer);
      }
      throw proxyRefusal(connection, status);
    }
  }
  return new Tunnel(origin, options);
}

class ProxyAway extends NoReply {}
class ProxyRefusal extends ConnectionFault {}

export const isProxyFault = (fault: Fault): boolean => fault instanceof ProxyAway || fault instanceof ProxyRefusal;

/** Without its user and password. */
const hostOf = ({ proxy }: KingdeeConnection): string => new URL(proxy!).host;

/** A sentence to end a fault's message with, since the proxy may be its cause. */
export const viaProxy = (connection: KingdeeConnection): string =>
  connection.proxy ? ` Calls go through the proxy ${hostOf(connection)}.` : '';

export function proxyUnreachable(connection: KingdeeConnection, code: string): Fault {
  const fault = networkFault({ ...connection, url: connection.proxy! }, code);
  const problem = `the proxy ${hostOf(connection)} cannot be reached (${code}).`;
  return fault.transient
    ? new ProxyAway(connection, `${problem} If this lasts, check proxy and the network.`)
    : new ProxyRefusal(
        connection,
        'Config',
        `${problem} Most proxies take http://. For https://, caFile must hold the authority that signed its certificate.`,
      );
}

export function proxyRefusal(connection: KingdeeConnection, status: number): Fault {
  const [proxy, { host }] = [`the proxy ${hostOf(connection)}`, new URL(connection.url)];
  if (status === 407) {
    const problem = new URL(connection.proxy!).username ? 'refuses the user and password' : 'needs a user and password';
    const fix = 'Give them in proxy, as in http://USER:PASSWORD@HOST:PORT, with special characters percent-encoded.';
    return new ProxyRefusal(connection, 'Config', `${proxy} ${problem} (HTTP 407). ${fix}`);
  }
  if (status >= 500 || status === 408 || status === 429)
    return new ProxyAway(connection, `${proxy} cannot reach ${host} (HTTP ${status}). If this lasts, check url.`);
  const problem = `${proxy} will not connect to ${host} (HTTP ${status}). Ask its administrator to allow that.`;
  return new ProxyRefusal(connection, 'Config', problem);
}
