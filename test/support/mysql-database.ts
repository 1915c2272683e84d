// An empty database for one test, with no Temporal: kdflow's connections to it, and other people's.
import { randomBytes } from 'node:crypto';
import mysql from 'mysql2/promise';
import { inject, onTestFinished } from 'vitest';
import { openDatabase, type DatabaseOptions } from '../../activities/databases/mysql/database.js';
import type { MysqlConnection } from '../../strategies/model.js';

export function settingsOf(url: string): MysqlConnection {
  const { hostname: host, port, username: user, password, pathname } = new URL(url);
  const address = { host, port: Number(port), user, password, database: pathname.slice(1) };
  return { type: 'mysql', name: 'warehouse', ...address, tls: false };
}

export async function startDatabase(server: string = inject('servers').mysql) {
  const name = `t${randomBytes(5).toString('hex')}`;
  const url = `${server}/${name}`;
  const admin = await mysql.createConnection({ uri: server, charset: 'utf8mb4' });
  await admin.query(`CREATE DATABASE ${name}`);
  await admin.query(`USE ${name}`);
  onTestFinished(() => admin.query(`DROP DATABASE ${name}`).then(() => admin.end()));
  const runner = (connection: mysql.Connection) => async (statement: string, values?: unknown[]) =>
    (await connection.query(statement, values))[0] as Record<string, string | number>[];
  const sql = runner(admin);

  return {
    name,
    url,
    sql,
    /** kdflow's connections, by default straight to the server. */
    open({ through = url, ...options }: Partial<DatabaseOptions> & { through?: string } = {}) {
      const db = openDatabase(settingsOf(through), { connections: 16, silenceLimit: 30_000, ...options });
      onTestFinished(() => db.close());
      return db;
    },
    /** Someone else's session, such as a report's. */
    async other() {
      const connection = await mysql.createConnection(url);
      onTestFinished(() => connection.end());
      return runner(connection);
    },
    /** The URL of a new user, who has only these privileges on the database. */
    async userWith(privileges: string) {
      const username = `u${randomBytes(5).toString('hex')}`;
      await sql(`CREATE USER ${username} IDENTIFIED BY 'a-long-password'`);
      await sql(`GRANT ${privileges} ON ${name}.* TO ${username}`);
      onTestFinished(() => sql(`DROP USER ${username}`).then(() => undefined));
      return Object.assign(new URL(url), { username, password: 'a-long-password' }).href;
    },
    /** How many sessions in the database have this text in their statement or their state. */
    async running(text: string) {
      const sessions = await sql('SHOW FULL PROCESSLIST');
      return sessions.filter(({ db, Info, State }) => db === name && `${Info} ${State}`.includes(text)).length;
    },
  };
}
