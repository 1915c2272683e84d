// Logs in to MySQL, and tries what kdflow needs of the server. The first finding is `ok` exactly when the login worked.
import { randomUUID } from 'node:crypto';
import type { MysqlConnection } from '../../../strategies/model.js';
import { countOf, type Database, type Sql } from '../../databases/mysql/database.js';
import { MysqlFault } from '../../databases/mysql/errors.js';
import { lockName } from '../../databases/mysql/locks.js';
import { ok, problem, type Finding, type Findings } from '../../runtime/findings.js';

export async function* checkMysql(db: Database, settings: MysqlConnection): Findings {
  yield* checkMysqlServer(db, settings);
  yield await checkLocks(db);
}

/** What any server that kdflow writes to must have. */
export async function* checkMysqlServer(db: Database, { user, database, tls }: MysqlConnection): Findings {
  const rows = await db.arrays(
    "SHOW VARIABLES WHERE Variable_name IN ('version', 'read_only', 'log_bin', 'binlog_format')",
  );
  const settings = new Map(rows.map(([name, value]) => [name, String(value)]));
  const link = `${tls ? 'with' : 'without'} TLS`;
  yield ok(`Logged in to MySQL ${settings.get('version')} as ${user}, to the database ${database}, ${link}.`);
  if (settings.get('read_only') !== 'OFF') yield problem('The server is read-only. Connect to the primary.');
  if (settings.get('log_bin') === 'ON' && settings.get('binlog_format') === 'STATEMENT') {
    yield problem('binlog_format is STATEMENT, which refuses writes at READ COMMITTED. Set it to ROW or MIXED.');
  }
}

/** As the workers use them: one session holds two at once, and another can have neither until they are released. */
async function checkLocks(db: Database): Promise<Finding> {
  const names = [randomUUID(), randomUUID()].map((id) => lockName(db, id));
  const onBoth = (session: Sql, call: string): Promise<number> => countOf(session, `SELECT ${call} + ${call}`, names);
  const [take, release] = ['GET_LOCK(?, 0)', 'RELEASE_LOCK(?)'];
  const advice =
    "Workers need them to share Kingdee's budget, and `apply` to run alone. Connect to a single primary that has them.";
  try {
    const answers = await db.session((first) =>
      db.session(async (second) => [
        await onBoth(first, take),
        await onBoth(second, take),
        await onBoth(first, release),
        await onBoth(second, take),
        await onBoth(second, release),
      ]),
    );
    return String(answers) === '2,0,2,2,2'
      ? ok('Its named locks work.')
      : problem(`Its named locks (GET_LOCK) do not keep two sessions apart. ${advice}`);
  } catch (error) {
    if (!(error instanceof MysqlFault) || error.transient) throw error;
    return problem(`It refuses named locks: ${error.serverMessage}. ${advice}`);
  }
}
