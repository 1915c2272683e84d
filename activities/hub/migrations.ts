// The hub's own tables. Add a migration to the end of the list; never edit one that has been released.
import { hash } from 'node:crypto';
import type { Database, Sql } from '../databases/mysql/database.js';
import { runDdl } from '../databases/mysql/ddl.js';
import { MysqlFault, NO_SUCH_TABLE } from '../databases/mysql/errors.js';
import { Fault } from '../runtime/fault.js';
import { CONSOLE_TABLES } from './console-tables.js';
import { NOTICE_TABLES } from './notice-tables.js';
import { PROOF_TABLES } from '../months/store/tables.js';
import { JOB, OPTIONS, STRATEGY } from './table-parts.js';

/** Stands for a write-back's step, and the column that it fills. */
const PLACE = 'place CHAR(24) CHARACTER SET ascii COLLATE ascii_bin NOT NULL';
const FINDING = `job, bill, position, kind, difference, bill_number, dated, row_key, line_number, column_name,
  kingdee_value, reason, accepted_note`;
const ENTRY = 'strategy, position, job, seen_at, changed_at, bill, bill_number, row_key, cause, old_values, new_values';

/** A view cannot signal an error, but an overflow quotes its expression. */
const refusal = (why: string): string =>
  `~0 + LENGTH(CONCAT('kdflow: this cursor is too old, ${why}. Start from a snapshot', action))`;

/** DDL cannot be rolled back, so each statement must be safe to run again. All times are UTC. */
export const MIGRATIONS: string[][] = [
  [
    `CREATE TABLE IF NOT EXISTS kdflow_strategy (
      ${STRATEGY} PRIMARY KEY,
      task_queue VARCHAR(64) NOT NULL,
      name VARCHAR(64) NOT NULL,
      definition MEDIUMTEXT NOT NULL,
      fingerprint CHAR(64) NOT NULL,
      revision CHAR(12) NOT NULL,
      retired BOOLEAN NOT NULL DEFAULT FALSE,
      absent_fields TEXT NULL,
      live BOOLEAN NOT NULL DEFAULT FALSE,
      owner_state LONGTEXT NULL,
      owner_jobs TEXT NULL,
      owner_saved_at BIGINT NOT NULL DEFAULT 0
    ) ${OPTIONS}`,
    // Apart from kdflow_strategy, because every write keeps its row locked.
    `CREATE TABLE IF NOT EXISTS kdflow_epoch (${STRATEGY} PRIMARY KEY, epoch BIGINT NOT NULL) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_object (
      name VARCHAR(64) NOT NULL PRIMARY KEY,
      kind VARCHAR(8) NOT NULL,
      ${STRATEGY},
      created BOOLEAN NOT NULL,
      removal_allowed BOOLEAN NOT NULL
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_connection (
      account CHAR(64) NOT NULL PRIMARY KEY,
      next_call_micros BIGINT NOT NULL DEFAULT 0,
      refused_credentials CHAR(64) NULL,
      refusal TEXT NULL
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_worker (
      id CHAR(36) NOT NULL PRIMARY KEY,
      task_queue VARCHAR(64) NOT NULL,
      host VARCHAR(255) NOT NULL,
      expires_at DATETIME(3) NOT NULL
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_batch (
      ${STRATEGY},
      batch CHAR(36) CHARACTER SET ascii NOT NULL,
      stage VARCHAR(8) NOT NULL,
      parts INT NOT NULL,
      counts TEXT NULL,
      PRIMARY KEY (strategy, batch)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_batch_part (
      ${STRATEGY},
      batch CHAR(36) CHARACTER SET ascii NOT NULL,
      stage VARCHAR(8) NOT NULL,
      part INT NOT NULL,
      piece INT NOT NULL,
      data LONGBLOB NOT NULL,
      PRIMARY KEY (strategy, batch, stage, part, piece)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_job_bill (
      ${JOB},
      round INT NOT NULL,
      suspect BOOLEAN NOT NULL,
      bill VARCHAR(255) NOT NULL,
      line_count INT NOT NULL DEFAULT 0,
      PRIMARY KEY (job, round, suspect, bill)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_removal (
      ${STRATEGY},
      step VARCHAR(64) NOT NULL,
      bill VARCHAR(255) NOT NULL,
      row_key VARCHAR(255) NOT NULL,
      ${JOB},
      round INT NOT NULL,
      PRIMARY KEY (strategy, step, bill, row_key)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_removed_row (
      id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      ${STRATEGY},
      ${JOB},
      row_key VARCHAR(255) NOT NULL,
      last_values LONGTEXT NOT NULL,
      removed_at DATETIME(3) NOT NULL,
      KEY (strategy, removed_at)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_dead_letter (
      ${STRATEGY},
      step VARCHAR(64) NOT NULL,
      bill VARCHAR(255) NOT NULL,
      row_key VARCHAR(255) NOT NULL,
      kind VARCHAR(16) NOT NULL,
      bill_number VARCHAR(255) NULL,
      column_name VARCHAR(128) NULL,
      value TEXT NULL,
      reason VARCHAR(255) NOT NULL,
      opened_at DATETIME(3) NOT NULL,
      closed_at DATETIME(3) NULL,
      PRIMARY KEY (strategy, step, bill, row_key),
      KEY (strategy, closed_at)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_difference (
      id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      ${STRATEGY},
      ${JOB},
      kind VARCHAR(16) NOT NULL,
      bill_number VARCHAR(255) NULL,
      row_key VARCHAR(255) NOT NULL,
      column_name VARCHAR(128) NULL,
      kingdee_value TEXT NULL,
      target_value TEXT NULL,
      found_at DATETIME(3) NOT NULL,
      KEY (job, kind),
      KEY (strategy, found_at)
    ) ${OPTIONS}`,
    // For audit, so no retention applies. Here and in kdflow_stamp, changed_at is the bill's, in Kingdee's time.
    `CREATE TABLE IF NOT EXISTS kdflow_ledger (
      id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      intent CHAR(36) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      ${STRATEGY},
      step VARCHAR(64) NOT NULL,
      ${PLACE},
      ${JOB},
      table_name TEXT NOT NULL,
      column_name TEXT NOT NULL,
      bill VARCHAR(255) NOT NULL,
      bill_number VARCHAR(255) NULL,
      changed_at VARCHAR(23) NULL,
      row_key VARCHAR(255) NOT NULL,
      old_value LONGTEXT NULL,
      new_value LONGTEXT NULL,
      state VARCHAR(8) NOT NULL,
      written_at DATETIME(3) NOT NULL,
      UNIQUE KEY intent (intent),
      KEY (place, state),
      KEY (bill_number)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_stamp (
      ${PLACE},
      row_key VARCHAR(255) NOT NULL,
      bill VARCHAR(255) NOT NULL,
      bill_number VARCHAR(255) NULL,
      value LONGTEXT NOT NULL,
      changed_at VARCHAR(23) NULL,
      PRIMARY KEY (place, row_key),
      KEY (place, bill),
      KEY (place, changed_at)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_run (
      ${STRATEGY},
      ended_at DATETIME(3) NOT NULL,
      ${JOB},
      kind VARCHAR(16) NOT NULL,
      outcome VARCHAR(16) NOT NULL,
      started_at DATETIME(3) NOT NULL,
      summary TEXT NOT NULL,
      counts TEXT NOT NULL,
      notes MEDIUMTEXT NOT NULL,
      PRIMARY KEY (strategy, ended_at, job)
    ) ${OPTIONS}`,
  ],
  [
    `ALTER TABLE kdflow_strategy
      ADD COLUMN owner_record MEDIUMTEXT NULL,
      ADD COLUMN saved_at BIGINT NOT NULL DEFAULT 0`,
    // Apart from kdflow_strategy, which the owner writes while it waits for the epoch that a job's write holds.
    `CREATE TABLE IF NOT EXISTS kdflow_standing (${STRATEGY} PRIMARY KEY, standing MEDIUMTEXT NOT NULL) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_open_difference (
      ${STRATEGY},
      step VARCHAR(64) NOT NULL,
      bill VARCHAR(255) NOT NULL,
      kind VARCHAR(16) NOT NULL,
      bill_number VARCHAR(255) NULL,
      column_names VARCHAR(255) NULL,
      ${JOB},
      found_at DATETIME(3) NOT NULL,
      PRIMARY KEY (strategy, step, bill)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_bill_list (
      list CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      position INT NOT NULL,
      bill_number VARCHAR(255) NOT NULL,
      saved_at DATETIME(3) NOT NULL,
      PRIMARY KEY (list, position)
    ) ${OPTIONS}`,
    `ALTER TABLE kdflow_removal
      ADD COLUMN bill_number VARCHAR(255) NULL,
      ADD COLUMN whole_bill BOOLEAN NOT NULL DEFAULT FALSE,
      ADD COLUMN organisations TEXT NULL,
      ADD COLUMN done BOOLEAN NOT NULL DEFAULT FALSE,
      DROP PRIMARY KEY, ADD PRIMARY KEY (job, round, done, bill, row_key),
      ADD KEY (strategy, step, done, bill)`,
    `ALTER TABLE kdflow_dead_letter
      ADD COLUMN digest CHAR(16) CHARACTER SET ascii NULL,
      ADD COLUMN retry_until DATETIME(3) NULL,
      ADD COLUMN accepted_at DATETIME(3) NULL,
      ADD COLUMN accepted_note VARCHAR(255) NULL`,
    `UPDATE kdflow_dead_letter SET retry_until = opened_at + INTERVAL 30 DAY
    WHERE closed_at IS NULL AND (kind = 'no-row-yet' OR reason = 'another audited bill names the same row')`,
    `CREATE TABLE IF NOT EXISTS kdflow_gap (
      ${STRATEGY},
      step VARCHAR(64) NOT NULL,
      bill VARCHAR(255) NOT NULL,
      state VARCHAR(255) NOT NULL,
      in_kingdee INT NOT NULL,
      in_target INT NOT NULL,
      PRIMARY KEY (strategy, step, bill, state)
    ) ${OPTIONS}`,
    // A write-back's side of the count: every audited bill, also those that it never had to write.
    `CREATE TABLE IF NOT EXISTS kdflow_audited_bill (${PLACE}, bill DECIMAL(20) NOT NULL, PRIMARY KEY (place, bill)) ${OPTIONS}`,
    'INSERT IGNORE INTO kdflow_audited_bill (place, bill) SELECT place, bill FROM kdflow_stamp',
    'ALTER TABLE kdflow_connection ADD COLUMN call_day DATE NULL, ADD COLUMN calls_that_day INT NOT NULL DEFAULT 0',
    // changed_at is the bill's, in Kingdee's time. A gap has no job.
    `CREATE TABLE IF NOT EXISTS kdflow_journal (
      ${STRATEGY},
      position BIGINT NOT NULL,
      ${JOB},
      seen_at DATETIME(3) NOT NULL,
      changed_at VARCHAR(32) CHARACTER SET ascii NULL,
      bill VARCHAR(255) NOT NULL,
      bill_number VARCHAR(255) NULL,
      former_number VARCHAR(255) NULL,
      row_key VARCHAR(255) NOT NULL,
      action VARCHAR(8) CHARACTER SET ascii NOT NULL,
      cause VARCHAR(8) CHARACTER SET ascii NOT NULL,
      old_values LONGTEXT NULL,
      new_values LONGTEXT NULL,
      PRIMARY KEY (strategy, position),
      KEY (strategy, bill),
      KEY (strategy, job, bill),
      KEY (strategy, bill_number),
      KEY (strategy, former_number)
    ) ${OPTIONS}`,
    `CREATE TABLE IF NOT EXISTS kdflow_journal_end (${STRATEGY} PRIMARY KEY, position BIGINT NOT NULL) ${OPTIONS}`,
    // What a table held before the upgrade was not journalled.
    `INSERT IGNORE INTO kdflow_journal (strategy, position, job, seen_at, bill, row_key, action, cause)
    SELECT strategy, 1, '', UTC_TIMESTAMP(3), '', '', 'gap', '' FROM kdflow_strategy`,
    'INSERT IGNORE INTO kdflow_journal_end (strategy, position) SELECT strategy, 1 FROM kdflow_strategy',
    `CREATE OR REPLACE VIEW kdflow_change AS SELECT ${ENTRY}, action FROM kdflow_journal WHERE action <> 'gap'`,
    // A view cannot signal an error, but an overflow quotes its expression.
    `CREATE OR REPLACE VIEW kdflow_feed AS SELECT ${ENTRY},
      IF(action = 'gap', ~0 + LENGTH(CONCAT('kdflow: this cursor is too old, so start from a snapshot', action)), action) AS action
    FROM kdflow_journal`,
    `CREATE TABLE IF NOT EXISTS kdflow_imprint (
      ${STRATEGY},
      bill VARCHAR(255) NOT NULL,
      layout CHAR(8) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      digests MEDIUMTEXT NOT NULL,
      PRIMARY KEY (strategy, bill)
    ) ${OPTIONS}`,
    // The last message of each bill that a push has sent, or was about to. taken_in is the job that saw it taken.
    `CREATE TABLE IF NOT EXISTS kdflow_pushed (
      ${STRATEGY},
      bill VARCHAR(255) NOT NULL,
      bill_number VARCHAR(255) NULL,
      version BIGINT NOT NULL,
      digest CHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      is_removal BOOLEAN NOT NULL,
      taken_in CHAR(12) CHARACTER SET ascii NULL,
      PRIMARY KEY (strategy, bill),
      KEY (strategy, bill_number)
    ) ${OPTIONS}`,
    'ALTER TABLE kdflow_ledger ADD COLUMN theirs BOOLEAN NOT NULL DEFAULT FALSE, ADD KEY (place, row_key), ADD KEY (job, row_key)',
    'ALTER TABLE kdflow_object ADD COLUMN digest CHAR(16) CHARACTER SET ascii NULL',
    ...PROOF_TABLES,
    ...NOTICE_TABLES,
    ...CONSOLE_TABLES,
  ],
  [
    // 0.2.0 recorded its migration in a second table. Once that is gone, its workers see this one begun, and wait.
    'ALTER TABLE kdflow_migration MODIFY applied_at DATETIME(3) NULL',
    'INSERT IGNORE INTO kdflow_migration VALUES (2, UTC_TIMESTAMP(3)), (3, NULL)',
    'DROP TABLE IF EXISTS kdflow_upgrade, kdflow_batch_part',
    `ALTER TABLE kdflow_strategy
      DROP COLUMN absent_fields, DROP COLUMN live, DROP COLUMN owner_saved_at,
      ADD COLUMN applied_by VARCHAR(64) NULL,
      ADD COLUMN applying BOOLEAN NOT NULL DEFAULT FALSE`,
    // What 0.1.0 had staged and not written.
    'DELETE FROM kdflow_batch WHERE counts IS NULL',
    'ALTER TABLE kdflow_batch DROP COLUMN stage, DROP COLUMN parts',
    `ALTER TABLE kdflow_open_difference
      CHANGE kind reason VARCHAR(16) NOT NULL,
      DROP COLUMN job,
      ADD COLUMN lost_row VARCHAR(255) NULL,
      ADD COLUMN counts MEDIUMTEXT NULL,
      ADD COLUMN counted_in VARCHAR(32) CHARACTER SET ascii NULL,
      ADD KEY reason (strategy, reason),
      RENAME TO kdflow_unsettled_bill`,
    // 0.2.0 did not tell what the guard held from other extra rows. The next sync counts these bills again.
    `UPDATE kdflow_unsettled_bill SET reason = IF(reason = 'extra', 'held', 'undone'), column_names = NULL
    WHERE reason = 'extra' OR (reason = 'unproven' AND column_names = 'undone')`,
    'DROP TABLE IF EXISTS kdflow_gap',
    `ALTER TABLE kdflow_removal
      DROP COLUMN organisations, ADD COLUMN loss MEDIUMTEXT NULL, ADD COLUMN held BOOLEAN NOT NULL DEFAULT FALSE,
      ADD COLUMN elsewhere BOOLEAN NOT NULL DEFAULT FALSE`,
    // A job that goes on finds these rows again.
    'DELETE FROM kdflow_removal WHERE NOT done',
    'ALTER TABLE kdflow_job_bill CHANGE suspect list TINYINT NOT NULL',
    'ALTER TABLE kdflow_connection ADD COLUMN last_time_out TEXT NULL',
    'ALTER TABLE kdflow_incident ADD COLUMN webhook_fault TEXT NULL',
    'ALTER TABLE kdflow_stamp ADD COLUMN organisation VARCHAR(255) NULL, ADD COLUMN unsure BOOLEAN NOT NULL DEFAULT FALSE',
    'ALTER TABLE kdflow_ledger ADD COLUMN organisation VARCHAR(255) NULL, ADD KEY bill (place, bill)',
    'ALTER TABLE kdflow_epoch ADD COLUMN earlier_batches BIGINT NOT NULL DEFAULT 0',
    `CREATE OR REPLACE VIEW kdflow_feed AS SELECT ${ENTRY}, CASE
      WHEN action <> 'gap' THEN action
      WHEN cause = 'restored' THEN ${refusal('as the hub was restored')}
      WHEN cause IN ('added', 'renamed') THEN ${refusal('as the columns have changed')}
      ELSE ${refusal('as entries are missing')} END AS action
    FROM kdflow_journal`,
    `ALTER TABLE kdflow_dead_letter
      ADD COLUMN awaits TEXT NULL, ADD COLUMN doubted_by CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NULL`,
    `UPDATE kdflow_dead_letter SET awaits = JSON_OBJECT(column_name, value) WHERE closed_at IS NULL AND value IS NOT NULL
    AND (reason LIKE 'no match in %' OR reason LIKE 'several matches in %')`,
    // A proof's findings join the other differences. A row with a bill is a proof's, and has no found_at.
    `ALTER TABLE kdflow_difference
      ADD COLUMN bill VARCHAR(255) NULL, ADD COLUMN position INT NULL, ADD COLUMN difference VARCHAR(16) NULL,
      ADD COLUMN dated VARCHAR(32) NULL, ADD COLUMN line_number VARCHAR(32) NULL,
      ADD COLUMN reason VARCHAR(255) NULL, ADD COLUMN accepted_note VARCHAR(255) NULL,
      MODIFY kingdee_value MEDIUMTEXT NULL, MODIFY target_value MEDIUMTEXT NULL, MODIFY found_at DATETIME(3) NULL,
      ADD UNIQUE KEY finding (job, bill, position)`,
    'DELETE FROM kdflow_difference WHERE bill IS NULL AND job IN (SELECT job FROM kdflow_proof)',
    // An earlier attempt may have dropped it.
    ...PROOF_TABLES.filter((table) => table.includes('kdflow_proof_finding')),
    `INSERT IGNORE INTO kdflow_difference (strategy, target_value, ${FINDING})
    SELECT (SELECT strategy FROM kdflow_proof WHERE job = found.job), table_value, ${FINDING}
    FROM kdflow_proof_finding found WHERE job IN (SELECT job FROM kdflow_proof) ORDER BY job, bill, position`,
    'DROP TABLE kdflow_proof_finding',
  ],
];

/** The hub's own views, each with the last statement that made it. */
export const HUB_VIEWS: ReadonlyMap<string, string> = new Map(
  MIGRATIONS.flat().flatMap((sql): [string, string][] => {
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
    for (const statement of MIGRATIONS[version - 1]!) {
      await runDdl(db, statement).catch((error: unknown) => {
        const made = statement.includes('RENAME TO') ? [NO_SUCH_TABLE] : ALREADY_MADE;
        if (!(error instanceof MysqlFault && made.includes(error.errno))) throw error;
      });
    }
    await db.run('REPLACE INTO kdflow_migration (version, applied_at) VALUES (?, UTC_TIMESTAMP(3))', [version]);
  }
}
