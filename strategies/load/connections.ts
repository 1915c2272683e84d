import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { z } from 'zod';
import { isLoopback, refuseCleartextLogin, refuseCleartextToken } from '../cleartext.js';
import { minutesAllowed } from '../hours.js';
import type { Connection, GalaxyConnection, MysqlConnection } from '../model.js';
import { suggest, type Report } from '../problems.js';
import { connectionSchemas, LARGEST_PAGE, type ConnectionSettings } from '../schema/connection-schema.js';
import { choice } from '../schema/values.js';
import { validate } from './validate.js';

const MEGABYTE = 1024 * 1024;
/** What every server allows, unless its administrator has set less. */
const USUAL_PAGE = 2000;
const USUAL_PORTS = { mysql: 3306, postgres: 5432, sqlserver: 1433 };

const typed = z.object({
  type: choice(['galaxy', 'cosmic', 'mysql', 'postgres', 'sqlserver', 'http']).describe(
    'galaxy, cosmic, mysql, postgres, sqlserver or http.',
  ),
});

export function connectionType(written: unknown, report: Report): Connection['type'] | undefined {
  return validate(typed, written, report)?.type;
}

/** `declared` has every connection, also those with mistakes. */
export function chooseHub(
  declared: ReadonlyMap<string, { type?: Connection['type'] }>,
  named: string | undefined,
  report: Report,
): string | undefined {
  const all = [...declared].filter(([, { type }]) => type === 'mysql').map(([name]) => name);
  if (all.length === 0 && [...declared.values()].every(({ type }) => type)) {
    report(['connections'], 'There is no MySQL connection to be the hub. Add one with type: mysql.');
  } else if (named !== undefined && !all.includes(named)) {
    report(['hub'], `There is no MySQL connection ${named}. ${suggest(named, all)}`);
  } else if (named === undefined && all.length > 1) {
    const fix = `Say which is the hub with a line at the top of the file, such as hub: ${all[0]}`;
    report(['connections'], `There are several MySQL connections: ${all.join(', ')}. ${fix}`);
  }
  return all.find((name) => name === named) ?? all[0];
}

/** `folder` holds the config file. */
export function loadConnection(name: string, written: unknown, folder: string, report: Report): Connection | undefined {
  const type = connectionType(written, report);
  if (!type) return undefined;
  const schema: z.ZodType<ConnectionSettings<typeof type>> = connectionSchemas[type];
  const settings = validate(schema, written, report);
  if (!settings) return undefined;
  const { caFile, ...own } = settings;
  const shared = { name, ...(caFile && { ca: readCertificates(resolve(folder, caFile), report) }) };

  if (own.type === 'http' && !own.allowCleartext) refuseCleartextToken(own, report);
  if (own.type === 'http') return { ...own, ...shared };
  if (own.type === 'mysql' || own.type === 'postgres' || own.type === 'sqlserver') {
    const { url, ...keys } = own;
    const part = (key: 'host' | 'user' | 'database'): string => {
      const value = keys[key] ?? url?.[key];
      if (!value) report([key], `This key is missing. Add it, or give a url that includes the ${key}.`);
      return value ?? '';
    };
    const address = {
      host: part('host'),
      port: keys.port ?? url?.port ?? USUAL_PORTS[keys.type],
      user: part('user'),
      password: keys.password ?? url?.password ?? '',
      database: part('database'),
    };
    if (caFile && (keys.type === 'sqlserver' ? keys.encrypt : keys.tls) === false) {
      report(['caFile'], 'A certificate authority is of no use with TLS off. Turn TLS on, or remove caFile.');
    }
    if (keys.type === 'sqlserver') return { ...keys, ...address, ...shared };
    return {
      ...keys,
      ...address,
      ...shared,
      ...settleTls({ ...url?.options }, { ...keys, caFile, host: address.host }, report),
    };
  }

  if (minutesAllowed(own, 'light') === 0) {
    report(
      ['quietHours'],
      'These cover the whole day, so nothing would ever sync. To stop for a while, use kdflow pause.',
    );
  } else if (minutesAllowed(own, 'heavy') === 0) {
    report(
      ['heavyHours'],
      'These leave no time outside quietHours, so no backfill could run. Add some, or remove the key.',
    );
  }
  const { maxReplyMegabytes, ...keys } = own;
  const kingdee = { ...shared, maxReplyBytes: maxReplyMegabytes * MEGABYTE };
  const connection =
    keys.type === 'cosmic'
      ? { ...keys, ...kingdee }
      : { ...keys, ...kingdee, ...pageSizes(keys), auth: galaxyAuth(keys, report) };
  if (!keys.allowCleartext) refuseCleartextLogin(connection, report);
  return connection;
}

/** The keys beat the URL's options, so a certificate that the config names is used whatever the URL says. */
function settleTls(
  inUrl: Partial<Pick<MysqlConnection, 'tls' | 'fingerprint'>>,
  {
    host,
    tls,
    caFile,
    fingerprint,
  }: Pick<ConnectionSettings<'mysql'>, 'tls' | 'caFile' | 'fingerprint'> & { host: string },
  report: Report,
): Pick<MysqlConnection, 'tls' | 'fingerprint'> {
  if (fingerprint && caFile) report(['fingerprint'], 'A fingerprint alone decides. Remove it, or remove caFile.');
  const chosen = caFile || fingerprint ? { tls, fingerprint } : { ...inUrl, tls: tls ?? inUrl.tls };
  if (chosen.fingerprint && chosen.tls === false) {
    report(
      [fingerprint ? 'fingerprint' : 'url'],
      'A fingerprint is of no use with TLS off. Turn TLS on, or remove it.',
    );
  }
  return { ...chosen, tls: chosen.tls ?? (Boolean(caFile ?? chosen.fingerprint) || !isLoopback(host)) };
}

const pageSizes = ({ pageSize }: { pageSize?: number }): Pick<GalaxyConnection, 'pageSize' | 'largestPage'> => ({
  pageSize: pageSize ?? USUAL_PAGE,
  largestPage: pageSize ?? LARGEST_PAGE,
});

function galaxyAuth(
  settings: Pick<ConnectionSettings<'galaxy'>, 'auth' | 'appId' | 'appSecret' | 'password'>,
  report: Report,
): GalaxyConnection['auth'] {
  const { auth = 'sign' } = settings;
  if (!settings.auth && settings.password && !settings.appSecret) {
    report(['password'], 'The default login needs appId and appSecret. To log in by password, add auth: password.');
    return auth;
  }
  for (const key of auth === 'password' ? (['password'] as const) : (['appId', 'appSecret'] as const)) {
    if (!settings[key]) report([key], `This key is missing. Add it: auth: ${auth} needs it.`);
  }
  return auth;
}

function readCertificates(file: string, report: Report): string | undefined {
  try {
    const pem = readFileSync(file, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    const cause = syscall ? `cannot be read (${code})` : 'holds no PEM certificate';
    report(['caFile'], `${file} ${cause}. Name a file that has -----BEGIN CERTIFICATE----- in it.`);
    return undefined;
  }
}

export function secretsOf(connection: Connection): (string | undefined)[] {
  if (connection.type === 'galaxy' || connection.type === 'cosmic') {
    const own = connection.type === 'galaxy' ? connection.password : connection.gatewayIdentity;
    const { username = '', password = '' } = connection.proxy ? new URL(connection.proxy) : {};
    return [connection.appSecret, own, ...[username, password].flatMap((part) => [part, unescape(part)])];
  }
  if (connection.type !== 'http') return [connection.password];
  // Only the long ones can be tokens, and scrubbing a short one would garble other text.
  const { username, password, searchParams } = new URL(connection.url);
  const parts = [
    username,
    ...searchParams.values(),
    ...Object.values(connection.headers).flatMap((value) => value.split(' ')),
  ];
  const keys = [connection.secret, connection.previousSecret].flatMap((key) => key?.replace(/^whsec_/, '') ?? []);
  return [...keys, password, ...parts.filter(({ length }) => length >= 12)];
}
