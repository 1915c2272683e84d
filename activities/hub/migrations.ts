// Brings the hub's own tables up to date. All their times are UTC.
import { hash } from 'node:crypto';
import type { Database, Sql } from '../databases/mysql/database.js';
import { runDdl } from '../databases/mysql/ddl.js';
import { MysqlFault, NO_SUCH_TABLE } from '../databases/mysql/errors.js';
import { Fault } from '../runtime/fault.js';
import { MIGRATION_1 } from './migrations/1.js';
import { MIGRATION_2 } from './migrations/2.js';
import { MIGRATION_3, type MigrationStep } from './migrations/3.js';
import { OPTIONS } from './table-parts.js';

export const MIGRATIONS: MigrationStep[][] = [MIGRATION_1, MIGRATION_2, MIGRATION_3];

/** The hub's own views, each with the last statement that made it. */
export const HUB_VIEWS: ReadonlyMap<string, string> = new Map(
  MIGRATIONS.flat()
    .filter((step) => typeof step === 'string')
    .flatMap((sql): [string, string][] => {
      const [, name] = /^CREATE OR REPLACE VIEW (\w+)/.exec(sql) ?? [];
      return name ? [[name, sql]] : [];
    }),
);

/** An ALTER is made whole or not at all, so these say that an earlier attempt made it: a column or key is there, or gone. */
const ALREADY_MADE = [1054, 1060, 1061, 1091];

/** A migration with no time has only been begun. */
async function versionsIn(db: Sql, table: string): Promise<{ begun: number; done: number }> {
  const select = `SELECT MAX(version), MAX(IF(applied_at IS NULL, 0, version)) FROM ${table}`;
  const [[begun, done] = []] = await db.arrays(select).catch((error: unknown) => {
    if (error instanceof MysqlFault && error.errno === NO_SUCH_TABLE) return [];
    throw error;
  });
  return { begun: Number(begun ?? 0), done: Number(done ?? 0) };
}

/** How many migrations the hub has had, and still lacks. */
export async function pendingMigrations(db: Sql): Promise<{ done: number; left: number }> {
  const versions = await versionsIn(db, 'kdflow_migration');
  if (versions.begun > MIGRATIONS.length) {
    throw new Fault(
      'Outdated',
      `The hub is at version ${versions.begun}, from a newer kdflow than this. Upgrade kdflow here.`,
    );
  }
  const done = (versions.done === 1 && (await versionsIn(db, 'kdflow_upgrade')).done) || versions.done;
  return { done, left: MIGRATIONS.length - done };
}

/** A condition that holds where `requireCurrentHub` passes. */
export const HUB_IS_CURRENT = `(SELECT version = ${MIGRATIONS.length} AND applied_at IS NOT NULL
  FROM kdflow_migration ORDER BY version DESC LIMIT 1)`;

export const notUpgraded = (): Fault => new Fault('Outdated', 'The hub is from an older kdflow. Run: kdflow apply');

export async function requireCurrentHub(db: Sql): Promise<void> {
  const { done, left } = await pendingMigrations(db);
  if (left > 0) throw done > 0 ? notUpgraded() : new Fault('Config', 'The hub is not set up. Run: kdflow apply');
}

/** Tells this hub from any other, also from a copy of it under another name. Undefined until it is set up. */
export async function hubIdentity(db: Database): Promise<string | undefined> {
  if ((await pendingMigrations(db)).done === 0) return undefined;
  const [madeAt] = await db.arrays('SELECT applied_at FROM kdflow_migration WHERE version = 1');
  return hash('sha256', JSON.stringify([db.name, madeAt])).slice(0, 12);
}

/** The caller holds the lock that lets one `apply` run at a time. */
export async function migrate(db: Database): Promise<void> {
  await runDdl(
    db,
    `CREATE TABLE IF NOT EXISTS kdflow_migration (version INT PRIMARY KEY, applied_at DATETIME(3) NULL) ${OPTIONS}`,
  );
  for (let version = (await pendingMigrations(db)).done + 1; version <= MIGRATIONS.length; version++) {
    for (const step of MIGRATIONS[version - 1]!) await (typeof step === 'string' ? runStatement(db, step) : step(db));
    await db.run('REPLACE INTO kdflow_migration (version, applied_at) VALUES (?, UTC_TIMESTAMP(3))', [version]);
  }
}

async function runStatement(db: Database, sql: string): Promise<void> {
  await runDdl(db, sql).catch((error: unknown) => {
    const made = sql.includes('RENAME TO') ? [NO_SUCH_TABLE] : ALREADY_MADE;
    if (!(error instanceof MysqlFault && made.includes(error.errno))) throw error;
  });
}
