// LOAD DATA LOCAL, which takes a third less of the server's time than INSERT. Many servers and proxies refuse it, and it
// turns errors into warnings. So it only counts if it took every row without a word, and INSERT decides all the rest.
import { Fault } from '../../runtime/fault.js';
import { tabSeparated } from '../tab-separated.js';
import type { Session } from './database.js';
import { quoteName } from './statements.js';

/** Fewer are not worth the statements around them. */
const FEWEST_ROWS = 200;
/** A Galera cluster may commit by itself after 10,000. */
const MOST_ROWS = 5000;

/** Adds all of these rows, or else changes nothing and returns false. */
export async function loadInBulk(
  tx: Session,
  { table, columns }: { table: string; columns: { name: string; nullable: boolean }[] },
  rows: (string | null)[][],
  rowsInAStatement = MOST_ROWS,
): Promise<boolean> {
  const { bulk } = tx;
  const most = Math.min(rowsInAStatement, MOST_ROWS);
  if (bulk.works === false || Math.min(rows.length, most) < FEWEST_ROWS) return false;
  // Where the table has a trigger, MySQL stores '' or 0 for such a NULL, and does not even warn.
  if (columns.some(({ nullable }, at) => !nullable && rows.some((row) => row[at] === null))) return false;
  const sql = `LOAD DATA LOCAL INFILE 'kdflow-rows' INTO TABLE ${quoteName(table)} CHARACTER SET utf8mb4
    (${columns.map(({ name }) => quoteName(name)).join(',')})`;

  async function loadAll(): Promise<boolean> {
    const size = Math.ceil(rows.length / Math.ceil(rows.length / most));
    for (let first = 0; first < rows.length; first += size) {
      const some = rows.slice(first, first + size);
      const pieces = [...tabSeparated(some)];
      // Such a row might be stored, and then be too large to read or to change.
      if (pieces.some(({ length }) => length > tx.maxStatement / 4)) return false;
      const { affectedRows, warningStatus } = await tx.sendFile(sql, pieces);
      bulk.works = true;
      if (affectedRows !== some.length || warningStatus > 0) return false;
    }
    return true;
  }

  await tx.run('SAVEPOINT bulk');
  let failure: Fault | undefined;
  try {
    if (await loadAll()) return true;
  } catch (error) {
    if (!(error instanceof Fault) || error.kind === 'Deadlock') throw error;
    bulk.works ??= false;
    failure = error;
  }
  await tx.run('ROLLBACK TO SAVEPOINT bulk').catch((error: Error) => Promise.reject(failure ?? error));
  return false;
}
