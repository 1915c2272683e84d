// Whether the hub's user has the privileges that kdflow needs. Nothing is tried out.
import type { Database } from '../../databases/mysql/database.js';
import { ALL, readPrivileges, TO_RUN } from '../../databases/mysql/grants.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import { notice, ok, problem, type Findings } from '../../runtime/findings.js';

/** `toApply` are those that the changes now due need. */
export async function* checkPrivileges(db: Database, toApply: string[]): Findings {
  const { everywhere, onSomeTables } = await readPrivileges(db);
  const missing = ALL.filter((privilege) => !everywhere.has(privilege));
  if (missing.length === 0) return yield ok('The MySQL user has every privilege that kdflow needs.');

  const account = String((await db.arrays('SELECT CURRENT_USER()'))[0]![0]);
  const at = account.lastIndexOf('@');
  const grantee = `${literal(account.slice(0, at))}@${literal(account.slice(at + 1))}`;
  const fix = `Fix: GRANT ${missing.join(', ')} ON ${quoteName(db.name)}.* TO ${grantee};`;
  const needed = missing.filter((privilege) => TO_RUN.includes(privilege) || toApply.includes(privilege));
  const lacking = needed.filter((privilege) => !onSomeTables.has(privilege));

  if (lacking.length > 0) yield problem(`The MySQL user lacks ${lacking.join(', ')}. ${fix}`);
  else if (needed.length > 0) {
    yield notice(`The MySQL user has ${needed.join(', ')} on single tables only, which may not be all of them. ${fix}`);
  } else yield notice(`The MySQL user can run this config, but changing it may need ${missing.join(', ')}. ${fix}`);

  const canTry = everywhere.has('DROP') || everywhere.has('CREATE TEMPORARY TABLES');
  if (lacking.length === 0 && toApply.includes('CREATE') && !canTry) {
    yield notice('Without DROP or CREATE TEMPORARY TABLES, changes to tables are not tried out before they are made.');
  }
}
