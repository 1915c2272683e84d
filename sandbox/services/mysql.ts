import { createConnection } from 'mysql2/promise';
import { randomBytes } from 'node:crypto';
import { realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { debianPrograms } from './debian.js';
import { findProgram, installCondaProgram, isRoot, programFromSetting, run } from './install.js';
import { freePort, LOOPBACK, namedServer, startServer, type LocalServer } from './server-process.js';

export interface MysqlOptions {
  port?: number;
  /** More options for the server, such as `--sql-mode=`. They override the usual ones. */
  serverArgs?: string[];
}

export interface LocalMysql extends LocalServer {
  /** Names no database. Its user has every privilege. */
  url: string;
}

async function unpackedMariadb(): Promise<string> {
  // `--no-defaults` must stay the first argument.
  const command = (path: string) => `exec "$root/usr/${path}" "$@" --basedir="$root/usr"`;
  const programs = await debianPrograms({
    // The client's package has my_print_defaults, which the installer runs.
    packages: ['mariadb-server-core', 'mariadb-client-core'],
    commands: { mariadbd: command('sbin/mariadbd'), 'mariadb-install-db': command('bin/mariadb-install-db') },
  });
  return programs.mariadbd;
}

async function serverProgram(): Promise<string> {
  const present = programFromSetting('KDFLOW_MYSQLD') ?? findProgram(['mariadbd', 'mysqld']);
  if (present) return present;

  const command = process.platform === 'darwin' ? 'brew install mysql' : 'sudo apt-get install mariadb-server';
  const advice = `No MySQL server was found. Set KDFLOW_MYSQLD to one, or install one and try again:\n\n  ${command}\n`;
  try {
    if (findProgram(['apt-get'])) return await unpackedMariadb();
    if (findProgram(['micromamba'])) return await installCondaProgram('mysql-server', 'mysqld');
  } catch (cause) {
    throw new Error(advice, { cause });
  }
  throw new Error(advice);
}

/** Makes the data folder, and returns the options that only MariaDB needs. */
async function initializeMariadb(program: string, common: string[]): Promise<string[]> {
  const folder = dirname(await realpath(program));
  const installer = findProgram(['mariadb-install-db'], [folder, join(folder, '../bin'), join(folder, '../scripts')]);
  if (!installer) throw new Error(`mariadb-install-db was not found beside ${program}. Install the whole server.`);
  // These leave root@localhost as the only account that can log in, and no anonymous one.
  await run(installer, [...common, '--skip-test-db', '--auth-root-socket-user=root']);
  return [];
}

/** Makes the data folder, and returns the options that only MySQL needs. */
async function initializeMysql(program: string, common: string[], serverArgs: string[]): Promise<string[]> {
  // A packaged server insists on its own export folder, which only the `mysql` user can read.
  const noExports = '--secure-file-priv=NULL';
  const fixedForGood = serverArgs.filter((arg) => /^--lower[-_]case[-_]table[-_]names/.test(arg));
  await run(program, [...common, '--initialize-insecure', noExports, ...fixedForGood]);
  // The X plugin would listen on every interface. `loose` is for 5.7, which lacks it.
  return [noExports, '--loose-mysqlx=OFF'];
}

/** The server runs this before it accepts a connection, at every start. It takes one statement a line. */
function accountsSql(password: string): string {
  return [
    `ALTER USER 'root'@'localhost' IDENTIFIED BY '${password}';`,
    `CREATE USER IF NOT EXISTS 'kdflow'@'${LOOPBACK}' IDENTIFIED BY '${password}';`,
    `GRANT ALL ON *.* TO 'kdflow'@'${LOOPBACK}' WITH GRANT OPTION;`,
    '',
  ].join('\n');
}

/** MySQL remembers this login, so that later ones need no key. */
async function probe(url: string): Promise<void> {
  await (await createConnection({ uri: url, allowPublicKeyRetrieval: true })).end();
}

/** Starts an empty MySQL or MariaDB server on loopback. */
export async function startMysql({ port, serverArgs = [] }: MysqlOptions = {}): Promise<LocalMysql> {
  const program = await serverProgram();
  const isMariadb = (await run(program, ['--no-defaults', '--version'])).includes('MariaDB');
  const password = randomBytes(12).toString('hex');
  let url = '';

  const server = await startServer('mysql', async (scratch) => {
    // --no-defaults must come first. Servers that share a tmpdir delete each other's files as they start.
    const common = ['--no-defaults', `--datadir=${join(scratch, 'data')}`, `--tmpdir=${scratch}`];
    if (isRoot()) common.push('--user=root');
    const particular = await (isMariadb ? initializeMariadb : initializeMysql)(program, common, serverArgs);
    const initFile = join(scratch, 'accounts.sql');
    await writeFile(initFile, accountsSql(password));

    const listenPort = await freePort(port);
    url = `mysql://kdflow:${password}@${LOOPBACK}:${listenPort}`;
    const args = [
      ...common,
      ...particular,
      `--bind-address=${LOOPBACK}`,
      `--port=${listenPort}`,
      `--socket=${join(scratch, 'socket')}`,
      `--init-file=${initFile}`,
      '--skip-name-resolve',
      '--max-connections=1000',
      '--innodb-buffer-pool-size=512M',
      '--local-infile=1',
      ...serverArgs,
    ];
    return { program, args, probe: () => probe(url) };
  });
  return { url, ...server };
}

/** The server that KDFLOW_TEST_MYSQL_URL names, which `stop` leaves running; without that setting, a new one. */
export async function useOrStartMysql(): Promise<Pick<LocalMysql, 'url' | 'stop'>> {
  return (await namedServer('KDFLOW_TEST_MYSQL_URL', 'mysql://user:password@host:3306', probe)) ?? startMysql();
}
