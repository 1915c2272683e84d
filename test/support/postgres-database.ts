// An empty PostgreSQL database for one test.
import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { inject, onTestFinished } from 'vitest';
import { startPostgres } from '../../sandbox/services/index.js';
import { makeAuthority } from './certificates.js';

/** Every cell comes as the server's own text, so nothing passes through a double or a time zone. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

export async function connectPostgres(url: string) {
  const client = new pg.Client({ connectionString: url, types: AS_TEXT });
  // A test may shut the server down. The next statement then fails.
  client.on('error', () => undefined);
  await client.connect();
  const sql = async (statement: string, values?: unknown[]) =>
    (await client.query<Record<string, string | null>>(statement, values)).rows;
  return { sql, end: () => client.end() };
}

/** Runs one statement in a session of its own, so it also works after a restart. */
export async function onPostgres(url: string, statement: string, values?: unknown[]) {
  const { sql, end } = await connectPostgres(url);
  return sql(statement, values).finally(end);
}

/** `options` are those of CREATE DATABASE, such as `ENCODING 'LATIN1'`. */
export async function startPostgresDatabase({ server = inject('servers').postgres as string, options = '' } = {}) {
  const name = `t${randomBytes(5).toString('hex')}`;
  const url = `${server}/${name}`;
  const users: string[] = [];
  await onPostgres(`${server}/postgres`, `CREATE DATABASE ${name} TEMPLATE template0 ${options}`);
  onTestFinished(async () => {
    await onPostgres(`${server}/postgres`, `DROP DATABASE ${name} WITH (FORCE)`);
    for (const user of users) await onPostgres(`${server}/postgres`, `DROP ROLE ${user}`);
  });
  /** Someone else's session, such as a report's. */
  async function other() {
    const session = await connectPostgres(url);
    onTestFinished(session.end);
    return session.sql;
  }
  const sql = await other();

  return {
    name,
    url,
    sql,
    other,
    /** The URL of a new user, who has only these grants, such as `CREATE ON SCHEMA public`. */
    async userWith(...grants: string[]) {
      const username = `u${randomBytes(5).toString('hex')}`;
      await sql(`CREATE ROLE ${username} LOGIN PASSWORD 'a-long-password'`);
      users.push(username);
      for (const grant of grants) await sql(`GRANT ${grant} TO ${username}`);
      return Object.assign(new URL(url), { username, password: 'a-long-password' }).href;
    },
  };
}

/** A server of the test's own that offers TLS. Its certificate is for `host`, and comes from `authority`. */
export async function startPostgresWithTls(host = 'localhost') {
  const authority = await makeAuthority('postgres-ca');
  const server = await startPostgres({ tls: await authority.issue(host) });
  onTestFinished(server.stop);
  return { ...server, authority };
}
