import { randomBytes } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { chown, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import pg from 'pg';
import { debianPrograms } from './debian.js';
import { findProgram, installCondaProgram, isRoot, programFromSetting, run } from './install.js';
import { freePort, LOOPBACK, namedServer, startServer, type LocalServer } from './server-process.js';

export interface PostgresOptions {
  port?: number;
  /** More settings for the server, such as `{ fsync: 'off' }`. They override the usual ones. */
  settings?: Record<string, string>;
  /** A certificate and its key, as PEM. With them the server offers TLS. */
  tls?: { cert: string; key: string };
}

export interface LocalPostgres extends LocalServer {
  /** Names no database. Its user is a superuser, and the database `postgres` is there. */
  url: string;
}

/** PostgreSQL refuses to run as root. */
const NOBODY = { uid: 65534, gid: 65534 };

/** The folder that has both the server and its own `initdb`. Some machines put only a link to the server on PATH. */
function folderOf(program: string): string | undefined {
  return [dirname(realpathSync(program)), dirname(program)].find((folder) => {
    const initdb = findProgram(['initdb'], [folder]);
    return initdb && dirname(initdb) === folder;
  });
}

function presentFolder(): string | undefined {
  const named = programFromSetting('KDFLOW_POSTGRES');
  const program = named ?? findProgram(['postgres']);
  const folder = program && folderOf(program);
  if (named && !folder) throw new Error(`initdb was not found beside ${named}. Install the whole server.`);
  return folder;
}

async function cachedProgram(): Promise<string> {
  const command = process.platform === 'darwin' ? 'brew install postgresql' : 'sudo apt-get install postgresql';
  const advice = `No PostgreSQL server was found. Install one, and set KDFLOW_POSTGRES to its program "postgres":\n\n  ${command}\n`;
  const inPackage = (name: string) => `exec "$root"/usr/lib/postgresql/*/bin/${name} "$@"`;
  try {
    if (findProgram(['apt-get'])) {
      const commands = { postgres: inPackage('postgres'), initdb: inPackage('initdb') };
      // LLVM serves only the JIT, which is switched off, and Perl only Debian's own scripts.
      const unused = /llvm|libz3|perl|^locales/;
      return (await debianPrograms({ packages: ['postgresql'], unused, commands })).postgres;
    }
    if (findProgram(['micromamba'])) return await installCondaProgram('postgresql', 'postgres');
  } catch (cause) {
    throw new Error(advice, { cause });
  }
  throw new Error(advice);
}

async function programFolder(scratch: string): Promise<string> {
  const present = presentFolder();
  if (present) return present;
  const folder = dirname(await cachedProgram());
  if (!isRoot()) return folder;
  // The server's user cannot enter root's home, where the cache is.
  const copy = join(scratch, 'programs');
  await run('cp', ['-RP', dirname(folder), copy]);
  await run('chmod', ['-R', 'a+rX', copy]);
  return join(copy, basename(folder));
}

async function probe(url: string): Promise<void> {
  const client = new pg.Client(`${url}/postgres`);
  await client.connect();
  await client.end();
}

/** Starts an empty PostgreSQL server on loopback. */
export async function startPostgres({ port, settings, tls }: PostgresOptions = {}): Promise<LocalPostgres> {
  const password = randomBytes(12).toString('hex');
  let url = '';

  const server = await startServer('postgres', async (scratch) => {
    const folder = await programFolder(scratch);
    const user = isRoot() ? { ...NOBODY, cwd: scratch } : undefined;
    const handOver = (path: string) => user && chown(path, user.uid, user.gid);
    async function privateFile(name: string, text: string): Promise<string> {
      const path = join(scratch, name);
      await writeFile(path, text, { mode: 0o600 });
      await handOver(path);
      return path;
    }

    await handOver(scratch);
    const data = join(scratch, 'data');
    const account = [
      '--username=kdflow',
      `--pwfile=${await privateFile('password', password)}`,
      '--auth=scram-sha-256',
    ];
    const env = { LC_ALL: 'C' };
    await run(join(folder, 'initdb'), [...account, '--encoding=UTF8', '--no-sync', data], env, scratch, user);

    const listenPort = await freePort(port);
    url = `postgres://kdflow:${password}@${LOOPBACK}:${listenPort}`;
    const all = {
      listen_addresses: LOOPBACK,
      port: listenPort,
      unix_socket_directories: '',
      max_connections: 300,
      jit: 'off',
      ...(tls && {
        ssl: 'on',
        ssl_cert_file: await privateFile('server.pem', tls.cert),
        ssl_key_file: await privateFile('server.key', tls.key),
      }),
      ...settings,
    };
    return {
      program: join(folder, 'postgres'),
      args: ['-D', data, ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])],
      env,
      user,
      // SIGTERM would wait for every client, and SIGKILL would leave the shared memory behind.
      signals: { shutDown: 'SIGINT', kill: 'SIGQUIT' },
      probe: () => probe(url),
    };
  });
  return { url, ...server };
}

/** The server that KDFLOW_TEST_POSTGRES_URL names, which `stop` leaves running; without that setting, a new one. */
export async function useOrStartPostgres(): Promise<Pick<LocalPostgres, 'url' | 'stop'>> {
  const named = await namedServer('KDFLOW_TEST_POSTGRES_URL', 'postgres://user:password@host:5432', probe);
  // Making a database waits for the disk, and a test's data need not outlive a power cut.
  return named ?? startPostgres({ settings: { fsync: 'off' } });
}
