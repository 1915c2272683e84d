// What the console's server and the trigger's have in common: their address, their TLS, their proxies and their secrets.
import { hash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { isIP, type AddressInfo, type Server } from 'node:net';
import { dirname, resolve } from 'node:path';
import { createSecureContext, Server as TlsServer } from 'node:tls';
import type { Request, RequestHandler } from 'express';
import { Fault } from '../activities/runtime/fault.js';
import { isLoopback } from '../strategies/cleartext.js';
import type { Config } from '../strategies/model.js';
import type { ConsoleSettings } from '../strategies/schema/console-schema.js';

const PROXY_HEADERS = ['forwarded', 'via', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];

/** Gives the server's URL. */
export async function listenAt(server: Server, address: string): Promise<string> {
  const host = address.slice(0, address.lastIndexOf(':'));
  await once(server.listen(Number(address.slice(host.length + 1)), host.replace(/^\[|\]$/g, '')), 'listening');
  return `${server instanceof TlsServer ? 'https' : 'http'}://${host}:${(server.address() as AddressInfo).port}`;
}

/** The files are read here and not with the config, so that only the process that serves them needs the key. */
export function readCertificate(
  config: Config,
  section: 'console' | 'trigger',
): { cert?: Buffer; key?: Buffer } | undefined {
  const tls = config[section]?.tls;
  if (!tls) return undefined;
  try {
    const [cert, key] = [tls.certFile, tls.keyFile].map((name) => readFileSync(resolve(dirname(config.file), name)));
    createSecureContext({ cert, key });
    return { cert, key };
  } catch (error) {
    const fix = 'Name a PEM certificate in certFile, and its key, with no passphrase, in keyFile.';
    throw new Fault('Config', `${section}.tls cannot be used (${(error as Error).message}). ${fix}`);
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

export const isProxied = ({ headers }: Request): boolean => PROXY_HEADERS.some((name) => name in headers);

/** Catches what the config does not show: a proxy that it does not name, and a visitor who goes around the proxy. */
export function cameSafely(request: Request, settings: Pick<ConsoleSettings, 'tls' | 'allowCleartext'>): boolean {
  const isLocal = !isProxied(request) && isLoopback(request.socket.remoteAddress ?? '');
  // Express lists forwarded addresses only as far as it trusts those that forwarded them.
  return Boolean(isLocal || settings.tls || settings.allowCleartext || request.ips.length > 0);
}

/** It takes as long whatever was given. */
export function isSecret(given: string, secret: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', secret, 'buffer'));
}
