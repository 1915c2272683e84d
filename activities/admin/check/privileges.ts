// Reads the hub user's privileges from SHOW GRANTS, which includes those of its active roles. Nothing is tried out.
import type { Database } from '../../databases/mysql/database.js';
import { DDL_PRIVILEGES } from '../../databases/mysql/ddl.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import { notice, ok, problem, type Findings } from '../../runtime/findings.js';

const TO_RUN = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];
const ALL = [...TO_RUN, ...DDL_PRIVILEGES];
const NAME = '\\*|`(?:[^`]|``)+`|[\\w$]+';
const GRANT = new RegExp(`^(GRANT|REVOKE) (.+?) ON (${NAME})\\.(${NAME}) (?:TO|FROM) `);

/** `toApply` are those that the changes now due need. */
export async function* checkPrivileges(db: Database, toApply: string[]): Findings {
  const grants = (await db.arrays('SHOW GRANTS')).map(([grant]) => String(grant));
  const { everywhere, onSomeTables } = privilegesIn(grants, db.name);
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

export function privilegesIn(grants: string[], database: string): Record<'everywhere' | 'onSomeTables', Set<string>> {
  const [global, inDatabase, onSomeTables, revoked] = [[], [], [], []] as [string[], string[], string[], string[]];
  for (const grant of grants) {
    const [, verb, list = '', schema = '', table] = GRANT.exec(grant) ?? [];
    if (!verb || !(schema === '*' || names(schema, database))) continue;
    const into = verb === 'REVOKE' ? revoked : schema === '*' ? global : table === '*' ? inDatabase : onSomeTables;
    into.push(...(list.startsWith('ALL') ? ALL : list.split(/, ?/)));
  }
  return {
    everywhere: new Set([...global.filter((privilege) => !revoked.includes(privilege)), ...inDatabase]),
    onSomeTables: new Set(onSomeTables),
  };
}

/** In a grant, a database's name is a LIKE pattern. */
function names(quoted: string, database: string): boolean {
  const pattern = quoted
    .replace(/^`|`$/g, '')
    .replaceAll('``', '`')
    .replace(/\\?./gsu, (token) => {
      if (token === '%' || token === '_') return token === '%' ? '.*' : '.';
      return `\\u{${[...token].at(-1)!.codePointAt(0)!.toString(16)}}`;
    });
  return new RegExp(`^${pattern}$`, 'isu').test(database);
}
