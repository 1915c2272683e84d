// Where Temporal is, by the config and by Temporal's standard variables.
import { readFileSync } from 'node:fs';
import type { ConnectionOptions, TLSConfig } from '@temporalio/client';
import { Fault } from '../activities/runtime/fault.js';
import { cleartextProblem, isLoopback, TEMPORAL_CREDENTIAL } from '../strategies/cleartext.js';
import type { Config } from '../strategies/model.js';

export interface TemporalSettings {
  namespace: string;
  /** False if nothing says which server to use, or how to log in to it. */
  isNamed: boolean;
  /** For a command's connection and a worker's alike. */
  connection: Pick<ConnectionOptions, 'channelArgs'> & {
    address: string;
    tls: TLSConfig | boolean;
    apiKey?: string;
    metadata: Record<string, string>;
  };
}

/** By their names without `TEMPORAL_`. */
type Variables = Partial<Record<string, string>>;

const HEADER = 'GRPC_META_';
/** A worker's native connection ignores `http_proxy` and its kin. A command's would obey them, even for loopback. */
const NO_PROXY = { 'grpc.enable_http_proxy': 0 };

export function unusableSettings(why: string): Fault {
  return new Fault('Config', `The TEMPORAL_* settings cannot be used: ${why}`);
}

/** Where Temporal is on this machine, unless an address is named. */
export function localPort({ env }: Config['temporal']): number {
  const typed = env.KDFLOW_TEMPORAL_PORT?.trim() || '7233';
  if (/^[1-9]\d*$/.test(typed) && Number(typed) <= 65_535) return Number(typed);
  throw new Fault('Config', 'KDFLOW_TEMPORAL_PORT must be a whole number from 1 to 65535.');
}

/** The config file comes first. An empty variable counts as unset. */
export function readTemporalSettings(temporal: Config['temporal']): TemporalSettings {
  const given = Object.entries(temporal.env).flatMap(([name, value]): [string, string][] =>
    value && name.startsWith('TEMPORAL_') ? [[name.slice('TEMPORAL_'.length), value]] : [],
  );
  const variables: Variables = Object.fromEntries(given);
  const address = temporal.address ?? variables.ADDRESS;
  if (!address && variables.PROFILE) {
    throw unusableSettings(
      'kdflow reads no profile. Set TEMPORAL_ADDRESS and the others in place of TEMPORAL_PROFILE.',
    );
  }
  const tls = readTls(variables);
  const credential = Object.keys(temporal.env).find((name) => temporal.env[name] && TEMPORAL_CREDENTIAL.test(name));
  if (credential && !tls && !temporal.allowCleartext && address && !isLoopback(address.replace(/:\d+$/, ''))) {
    throw unusableSettings(cleartextProblem(credential, address, 'Set TEMPORAL_TLS=true', ' under temporal'));
  }
  const headers = given.flatMap(([name, value]): [string, string][] =>
    name.startsWith(HEADER) ? [[name.slice(HEADER.length).toLowerCase().replaceAll('_', '-'), value]] : [],
  );
  return {
    namespace: temporal.namespace ?? variables.NAMESPACE ?? 'default',
    isNamed: Boolean(address ?? (tls || credential)),
    connection: {
      address: address ?? `localhost:${localPort(temporal)}`,
      tls,
      apiKey: variables.API_KEY,
      metadata: Object.fromEntries(headers),
      channelArgs: NO_PROXY,
    },
  };
}

/** An API key or any of the TLS variables turns it on, unless TEMPORAL_TLS is false. */
function readTls(variables: Variables): TLSConfig | boolean {
  const flag = variables.TLS?.toLowerCase();
  if (flag === 'false' || flag === '0') return false;
  if (flag && flag !== 'true' && flag !== '1') throw unusableSettings('TEMPORAL_TLS must be true or false.');

  const [authority, crt, key] = ['SERVER_CA_CERT', 'CLIENT_CERT', 'CLIENT_KEY'].map((name) => readPem(variables, name));
  if (!crt !== !key) {
    throw unusableSettings(
      'a client certificate needs both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH.',
    );
  }
  if (!flag && !variables.API_KEY && !variables.TLS_SERVER_NAME && !authority && !crt) return false;
  return {
    serverNameOverride: variables.TLS_SERVER_NAME,
    serverRootCACertificate: authority,
    clientCertPair: crt && key && { crt, key },
  };
}

function readPem(variables: Variables, name: string): Buffer | undefined {
  const [path, data] = [variables[`TLS_${name}_PATH`], variables[`TLS_${name}_DATA`]];
  const variable = `TEMPORAL_TLS_${name}`;
  if (!path) return data ? Buffer.from(data) : undefined;
  if (data) throw unusableSettings(`set ${variable}_PATH or ${variable}_DATA, not both.`);
  // The error of reading it would quote the key.
  if (path.includes('-----'))
    throw unusableSettings(`${variable}_PATH holds PEM text, which goes in ${variable}_DATA.`);
  try {
    return readFileSync(path);
  } catch (error) {
    throw unusableSettings(`${variable}_PATH cannot be read (${(error as Error).message}).`);
  }
}
