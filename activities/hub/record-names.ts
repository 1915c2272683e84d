// The codes and names that each table holds for the records that it refers to, and the renames that jobs have met.
import type { Session, Sql } from '../databases/mysql/database.js';
import { literal, MICROSECONDS_NOW, rowsForLists, runForLists, tuple } from '../databases/mysql/statements.js';

/** By attribute, such as `number`, `name` or `specification`. */
export type Names = Record<string, string | null>;

/** A record, such as a material, as one field of one table has it. A table may have it in several versions. */
export interface HeldRecord {
  strategy: string;
  id: string;
  field: string;
  names: Names;
  /** Of the field and the names. */
  digest: string;
}

/** It only says which bills are worth reading again. No value of it is ever written to a table. */
export interface Rename {
  /** Null where the table that met it does not store the id. */
  id: string | null;
  old: Names;
  new: Names;
}

export async function readHeldRecords(tx: Session, strategies: string[], ids: string[]): Promise<HeldRecord[]> {
  const select = `SELECT strategy, id, field, names, digest FROM kdflow_held_record WHERE strategy IN ${tuple(strategies)}`;
  const withIds = (list: string): string => `${select} AND id IN (${list})`;
  const rows = await rowsForLists<Record<keyof HeldRecord, string>>(tx, [...new Set(ids)], withIds);
  return rows.map((row) => ({ ...row, names: JSON.parse(row.names) as Names }));
}

/** For these three, the caller holds the strategy's journal. */
export async function saveHeldRecords(tx: Session, records: HeldRecord[]): Promise<void> {
  await runForLists(
    tx,
    records.map(({ strategy, id, digest, field, names }) =>
      tuple([strategy, id, digest, field, JSON.stringify(names)]),
    ),
    (list) => `INSERT IGNORE INTO kdflow_held_record (strategy, id, digest, field, names) VALUES ${list}`,
  );
}

export async function dropHeldRecords(tx: Session, strategy: string, records: HeldRecord[]): Promise<void> {
  await runForLists(
    tx,
    records.map(({ id, digest }) => tuple([strategy, id, digest])),
    (list) =>
      `DELETE FROM kdflow_held_record WHERE strategy = ${literal(strategy)} AND (strategy, id, digest) IN (${list})`,
  );
}

/** As in the journal, positions are microseconds, and become visible in order. */
export async function appendRenames(tx: Session, strategy: string, renames: Rename[]): Promise<void> {
  if (renames.length === 0) return;
  const [[first] = []] = await tx.arrays(
    `SELECT GREATEST(COALESCE(MAX(position), 0) + 1, ${MICROSECONDS_NOW}) FROM kdflow_rename WHERE strategy = ${literal(strategy)}`,
  );
  const pieces = renames.map(({ id, old, new: now }, index) => {
    const values = [strategy, Number(first) + index, id, JSON.stringify(old), JSON.stringify(now)];
    return `(${values.map(literal).join(',')},UTC_TIMESTAMP(3))`;
  });
  await runForLists(
    tx,
    pieces,
    (list) => `INSERT INTO kdflow_rename (strategy, position, id, old_names, new_names, seen_at) VALUES ${list}`,
  );
}

/** Those after each strategy's position, oldest first. */
export async function renamesAfter(
  db: Sql,
  cursors: [strategy: string, position: number][],
): Promise<(Rename & { strategy: string; position: number })[]> {
  const ranges = cursors.map(([strategy, position]) => `(strategy = ${literal(strategy)} AND position > ${position})`);
  const rows = await db.rows<Record<keyof Rename | 'strategy' | 'position', string>>(
    `SELECT strategy, position, id, old_names AS \`old\`, new_names AS \`new\` FROM kdflow_rename
    WHERE ${ranges.join(' OR ')} ORDER BY position`,
  );
  return rows.map((row) => ({
    ...row,
    position: Number(row.position),
    old: JSON.parse(row.old) as Names,
    new: JSON.parse(row.new) as Names,
  }));
}
