// Reads a user's privileges from SHOW GRANTS, which includes those of its active roles.
import type { Database } from './database.js';
import { DDL_PRIVILEGES } from './ddl.js';
import { quoteName } from './statements.js';

type Privileges = Record<'everywhere' | 'onSomeTables', Set<string>>;

export const TO_RUN: string[] = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];
export const ALL: string[] = [...TO_RUN, ...DDL_PRIVILEGES];
const NAME = '\\*|`(?:[^`]|``)+`|[\\w$]+';
const GRANT = new RegExp(`^(GRANT|REVOKE) (.+?) ON (${NAME})\\.(${NAME}) (?:TO|FROM) `);

/** With `onlyTable`, the grants on other single tables are left out. */
export async function readPrivileges(db: Database, onlyTable?: string): Promise<Privileges> {
  const grants = (await db.arrays('SHOW GRANTS')).map(([grant]) => String(grant));
  return privilegesIn(grants, db.name, onlyTable);
}

export function privilegesIn(grants: string[], database: string, onlyTable?: string): Privileges {
  const [global, inDatabase, onSomeTables, revoked] = [[], [], [], []] as [string[], string[], string[], string[]];
  for (const grant of grants) {
    const [, verb, list = '', schema = '', table] = GRANT.exec(grant) ?? [];
    if (!verb || !(schema === '*' || names(schema, database))) continue;
    if (onlyTable && ![quoteName(onlyTable), onlyTable, '*'].includes(table!)) continue;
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
