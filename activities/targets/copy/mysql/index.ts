// Copies in a MySQL other than the hub.
import type { MysqlConnection } from '../../../../strategies/model.js';
import { openDatabase } from '../../../databases/mysql/database.js';
import { runDdl } from '../../../databases/mysql/ddl.js';
import { RowRefused } from '../../../databases/mysql/errors.js';
import { readPrivileges, TO_RUN } from '../../../databases/mysql/grants.js';
import { Fault } from '../../../runtime/fault.js';
import { checkMysqlServer } from '../../mysql/check.js';
import { readTableShape } from '../../mysql/table-shape.js';
import type { CopyDatabase } from '../database.js';
import { sessionOn } from './session.js';
import { describe, statementsFor, typeOf } from './tables.js';

const CONNECTIONS = 8;

const NAMES = `SELECT TABLE_NAME AS name FROM information_schema.TABLES
  WHERE TABLE_SCHEMA = DATABASE() AND LOWER(TABLE_NAME) = LOWER(?)`;

export function openMysqlCopies(settings: MysqlConnection, silenceLimit: number): CopyDatabase {
  const db = openDatabase({ ...settings, holdsCopies: true }, { connections: CONNECTIONS, silenceLimit });
  const system = { type: 'mysql', name: settings.name } as const;

  return {
    // They come from the hub, where they work already.
    nameOf: (name) => name,
    typeOf,
    statementsFor,

    readTable: (wanted, signal) =>
      db.lane('copies', signal).session(async (session) => {
        const names = (await session.rows<{ name: string }>(NAMES, [wanted])).map(({ name }) => name);
        const name = names.includes(wanted) ? wanted : names[0];
        const shape = name && (await readTableShape(session, name));
        if (!shape) return undefined;
        if (shape.engine === 'InnoDB') return describe(session, name, shape);
        const what = shape.isView ? 'a view' : `a table in ${shape.engine}`;
        const problem = `${name} is ${what}. A copy needs an InnoDB table, or readers would see half a bill.`;
        throw new Fault('Config', `MySQL "${settings.name}": ${problem}`, { system, table: name });
      }),

    async define(statements, signal) {
      for (const sql of statements) await runDdl(db.lane('changes to tables', signal), sql);
    },

    transaction: (work, { signal, writes = 'copies' } = {}) =>
      db.lane(writes, signal).transaction((tx) => work(sessionOn(tx, system))),

    whyRefused: (error) =>
      error instanceof RowRefused ? { reason: error.letterReason, detail: error.serverMessage || null } : undefined,

    checkLogin: () => checkMysqlServer(db, settings),

    async lackingPrivileges(name, actual) {
      const { everywhere, onSomeTables } = await readPrivileges(db, actual?.name ?? name);
      const needed = actual ? TO_RUN : [...TO_RUN, 'CREATE'];
      return needed.filter((privilege) => !everywhere.has(privilege) && !onSomeTables.has(privilege));
    },

    close: () => db.close(),
  };
}
