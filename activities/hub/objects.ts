// Which tables and views kdflow looks after, and which of those it created.
import type { Sql } from '../databases/mysql/database.js';

export interface OwnedObject {
  name: string;
  kind: 'table' | 'view';
  strategy: string;
  created: boolean;
  /** True from the start for a table that kdflow created, and for another once someone has allowed a removal. */
  removalAllowed: boolean;
}

export async function readObjects(db: Sql): Promise<OwnedObject[]> {
  const rows = await db.rows<OwnedObject>(
    'SELECT name, kind, strategy, created, removal_allowed AS removalAllowed FROM kdflow_object',
  );
  return rows.map((row) => ({ ...row, created: Boolean(row.created), removalAllowed: Boolean(row.removalAllowed) }));
}

export async function saveObject(
  db: Sql,
  { name, kind, strategy, created, removalAllowed }: OwnedObject,
): Promise<void> {
  await db.run('REPLACE INTO kdflow_object (name, kind, strategy, created, removal_allowed) VALUES (?)', [
    [name, kind, strategy, created, removalAllowed],
  ]);
}

export async function renameObject(db: Sql, from: string, to: string): Promise<void> {
  await forgetObject(db, to);
  await db.run('UPDATE kdflow_object SET name = ? WHERE name = ?', [to, from]);
}

export async function forgetObject(db: Sql, name: string): Promise<void> {
  await db.run('DELETE FROM kdflow_object WHERE name = ?', [name]);
}

export async function allowRemovals(db: Sql, table: string): Promise<void> {
  await db.run('UPDATE kdflow_object SET removal_allowed = TRUE WHERE name = ?', [table]);
}
