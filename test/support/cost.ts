// What some work costs MySQL, counted on the sessions that kdflow opens in this process.
import { vi } from 'vitest';
import { Connection } from '../../activities/databases/mysql/connection.js';

const READS_ROWS = /^[\s(]*(SELECT|WITH|INSERT|REPLACE|UPDATE|DELETE)\b/i;

/** MariaDB counts apart the index entries that it reads and passes over. */
const WEIGHTS = { Handler_icp_attempts: 1, Handler_icp_match: -1 };
const STATUS = "SHOW SESSION STATUS WHERE Variable_name LIKE 'Handler_read%' OR Variable_name LIKE 'Handler_icp%'";

/** The driver sends in the order of the calls, so nothing comes between this and the statement beside it. */
const readsSoFar = (connection) =>
  new Promise<number>((resolve) =>
    connection.driver.query(STATUS, (error, rows) =>
      resolve(error ? NaN : rows.reduce((sum, row) => sum + (WEIGHTS[row.Variable_name] ?? 1) * Number(row.Value), 0)),
    ),
  );

/** `each` has every statement, with the rows that the server read for it. */
export async function meter(work: () => Promise<unknown>) {
  const counting: Promise<{ sql: string; reads: number }>[] = [];
  const askingCosts = new Map<Connection, Promise<number>>();
  const spies = (['send', 'stream'] as const).map((method) => {
    const plain = Connection.prototype[method];
    return vi.spyOn(Connection.prototype, method).mockImplementation(function (this: Connection, statement) {
      const sql = statement.sql ?? statement;
      // Whether a connection has to be opened is a matter of timing.
      if (!this.packetLimit) return plain.call(this, statement);
      if (this.ended || !READS_ROWS.test(sql)) {
        counting.push(Promise.resolve({ sql, reads: 0 }));
        return plain.call(this, statement);
      }
      if (!askingCosts.has(this)) {
        const twice = Promise.all([readsSoFar(this), readsSoFar(this)]);
        askingCosts.set(
          this,
          twice.then(([first, second]) => second - first),
        );
      }
      const [before, result, after] = [readsSoFar(this), plain.call(this, statement), readsSoFar(this)];
      const counts = Promise.all([before, after, askingCosts.get(this)]);
      counting.push(counts.then(([from, to, asking]) => ({ sql, reads: to - from - asking || 0 })));
      return result;
    });
  });
  await work().finally(() => spies.forEach((spy) => spy.mockRestore()));
  const each = await Promise.all(counting);
  /** Of the statements that name a table which starts like this. */
  const readsOf = (table: string) => each.reduce((sum, { sql, reads }) => sum + (sql.includes(table) ? reads : 0), 0);
  return { statements: each.length, reads: readsOf(''), readsOf, each };
}
