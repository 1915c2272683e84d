import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, isIP, type AddressInfo } from 'node:net';
import { createSecureContext } from 'node:tls';
import { generate } from 'selfsigned';
import { plantedFaults, type PlantedFaults, type Statement } from './hooks.js';
import { Session, type Instance, type LoginAttempt } from './session.js';
import { Store } from './store.js';
import type { Quirks } from './transaction.js';

export type { ColumnDefinition } from './columns.js';
export { SqlError } from './errors.js';
export type { Hook, Statement } from './hooks.js';
export type { Cells, TableDefinition } from './store.js';

export interface SqlServerOptions extends Quirks {
  port?: number;
  /** Random unless given. */
  password?: string;
  /** The default is `offered`. `legacy` offers only TLS 1.0. */
  tls?: 'offered' | 'required' | 'legacy' | 'off';
  /** The name or address on its certificate. The default is localhost. */
  certifiedAs?: string;
}

export interface SqlServerStandIn extends PlantedFaults {
  host: string;
  port: number;
  user: string;
  password: string;
  database: string;
  url: string;
  /** The certificate, as PEM text, for a client to trust. Absent without TLS. */
  ca?: string;
  data: Pick<Store, 'createTable' | 'dropTable' | 'insert' | 'update' | 'rows' | 'lacking'>;
  /** Every request so far, including transactions' beginnings and ends. */
  statements: Statement[];
  /** Every login packet so far, accepted or not. Each one held a password. */
  logins: LoginAttempt[];
  /** Answers every login with these errors, until it is called with none. */
  refuseLogins: (...errors: number[]) => void;
  /** As ALTER LOGIN does: open connections go on. */
  changePassword: (password: string) => void;
  /** Drops every connection, runs `whileDown`, and listens again on the same port with the same data. */
  restart: (whileDown?: () => Promise<void>) => Promise<void>;
  stop: () => Promise<void>;
}

const HOST = 'localhost';
const LOOPBACK = '127.0.0.1';
const TLS_1_0 = { minVersion: 'TLSv1', maxVersion: 'TLSv1', ciphers: 'DEFAULT@SECLEVEL=0' } as const;

function makeCertificate(name: string) {
  return generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    // A client's clock may be behind.
    notBeforeDate: new Date(Date.now() - 24 * 3600 * 1000),
    extensions: [{ name: 'subjectAltName', altNames: [isIP(name) ? { type: 7, ip: name } : { type: 2, value: name }] }],
  });
}

/** A stand-in for SQL Server. It speaks TDS to the real driver, and runs only the statements that kdflow sends. */
export async function startSqlServer(options: SqlServerOptions = {}): Promise<SqlServerStandIn> {
  const { tls = 'offered', certifiedAs = HOST, password = randomBytes(12).toString('hex') } = options;
  const account = { user: 'kdflow', password, database: 'stores' };
  const certificate = tls === 'off' ? undefined : await makeCertificate(certifiedAs);
  const versions = tls === 'legacy' ? TLS_1_0 : ({ maxVersion: 'TLSv1.2' } as const);
  const instance: Instance = {
    account,
    tls: certificate && {
      context: createSecureContext({ key: certificate.private, cert: certificate.cert, ...versions }),
      required: tls === 'required',
    },
    quirks: options,
    loginErrors: [],
    store: await Store.open(),
    locks: new Map(),
    hooks: new Set(),
    statements: [],
    logins: [],
  };

  const sessions = new Set<Session>();
  const server = createServer((socket) => {
    const session = new Session(socket, instance);
    sessions.add(session);
    socket.on('close', () => sessions.delete(session));
  });
  const listen = (port: number) => once(server.listen(port, LOOPBACK), 'listening');
  const shutDown = async () => {
    for (const session of sessions) session.drop();
    await once(server.close(), 'close');
  };
  await listen(options.port ?? 0);
  const { port } = server.address() as AddressInfo;

  return {
    host: HOST,
    port,
    ...account,
    url: `mssql://${account.user}:${encodeURIComponent(password)}@${HOST}:${port}/${account.database}`,
    ca: certificate?.cert,
    data: instance.store,
    statements: instance.statements,
    logins: instance.logins,
    ...plantedFaults(instance.hooks),
    refuseLogins: (...errors) => void (instance.loginErrors = errors),
    changePassword: (next) => void (account.password = next),
    async restart(whileDown) {
      await shutDown();
      try {
        await whileDown?.();
      } finally {
        await listen(port);
      }
    },
    async stop() {
      await shutDown();
      instance.store.close();
    },
  };
}
