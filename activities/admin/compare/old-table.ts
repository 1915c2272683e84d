// Another tool's table, which is only ever read.
import { openDatabase, type Database } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import type { Hub } from '../../months/admin/open.js';
import { Fault } from '../../runtime/fault.js';
import { readTableShape, type TableShape } from '../../targets/mysql/table-shape.js';

export interface Whereabouts {
  /** TABLE or DATABASE.TABLE, with or without backticks. */
  table: string;
  /** A MySQL connection, if not the hub. */
  in?: string;
}

export interface OldTable {
  db: Database;
  /** With its database, if that was given. */
  name: string;
  inSql: string;
  shape: TableShape;
}

export async function withOldTable<T>(
  { config, hub }: Hub,
  { table, in: connection = config.hub.name }: Whereabouts,
  work: (old: OldTable) => Promise<T>,
): Promise<T> {
  const settings = config.connections[connection];
  if (settings?.type !== 'mysql') throw new Fault('BadRequest', `The config has no MySQL connection ${connection}.`);
  const options = { connections: 1, silenceLimit: config.timing.workerTimeout };
  const db = connection === config.hub.name ? hub : openDatabase(settings, options);
  try {
    const parts = table.trim().replaceAll('`', '').split('.');
    const [name, shape] = [
      parts.join('.'),
      parts.length <= 2 && (await readTableShape(db, parts.at(-1)!, parts.at(-2))),
    ];
    if (shape) return await work({ db, name, inSql: parts.map(quoteName).join('.'), shape });
    throw new Fault(
      'BadRequest',
      `"${connection}" has no table ${name}, or its user may not read it. For another database of that server, write DATABASE.TABLE. For another server, add a connection and name it with --in.`,
    );
  } finally {
    if (db !== hub) await db.close();
  }
}
