// What 0.3.0 changed in the hub. It is released, so never edit it.
import { because, parseReason } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { Sql } from '../../databases/mysql/database.js';
import { JOB, OPTIONS, STRATEGY } from '../table-parts.js';
import { ENTRY, PROOF_FINDING } from './2.js';

/** A statement, or work that SQL cannot do. DDL cannot be rolled back, so each must be safe to run again. */
export type MigrationStep = string | ((db: Sql) => Promise<void>);

const FINDING = `job, bill, position, kind, difference, bill_number, dated, row_key, line_number, column_name,
  kingdee_value, reason, accepted_note`;

/** A view cannot signal an error, but an overflow quotes its expression. */
const refusal = (why: string): string =>
  `~0 + LENGTH(CONCAT('kdflow: this cursor is too old, ${why}. Start from a snapshot', action))`;

export const MIGRATION_3: MigrationStep[] = [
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
  'ALTER TABLE kdflow_run ADD COLUMN fault TEXT NULL',
  'ALTER TABLE kdflow_action MODIFY outcome VARCHAR(16) NOT NULL, ADD COLUMN answers MEDIUMTEXT NULL',
  // 0.2.0 never learnt what came of these.
  `UPDATE kdflow_action SET outcome = IF(outcome = 'waiting', 'started', 'unconfirmed')
    WHERE answers IS NULL AND outcome IN ('waiting', 'failed')`,
  'ALTER TABLE kdflow_incident ADD COLUMN webhook_fault TEXT NULL',
  'ALTER TABLE kdflow_stamp ADD COLUMN organisation VARCHAR(255) NULL, ADD COLUMN unsure BOOLEAN NOT NULL DEFAULT FALSE',
  'ALTER TABLE kdflow_ledger ADD COLUMN organisation VARCHAR(255) NULL, ADD KEY bill (place, bill)',
  'ALTER TABLE kdflow_epoch ADD COLUMN earlier_batches BIGINT NOT NULL DEFAULT 0',
  // For readers of kdflow_change. With the time first, it serves one strategy or all, and grows only at its end.
  'ALTER TABLE kdflow_journal ADD KEY seen_at (seen_at)',
  `CREATE OR REPLACE VIEW kdflow_feed AS SELECT ${ENTRY}, CASE
      WHEN action <> 'gap' THEN action
      WHEN cause = 'restored' THEN ${refusal('as the hub was restored')}
      WHEN cause IN ('added', 'renamed') THEN ${refusal('as the columns have changed')}
      ELSE ${refusal('as entries are missing')} END AS action
    FROM kdflow_journal`,
  `ALTER TABLE kdflow_dead_letter
      ADD COLUMN reason_zh VARCHAR(255) NULL, ADD COLUMN line_number VARCHAR(255) NULL,
      ADD COLUMN awaits TEXT NULL, ADD COLUMN doubted_by CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NULL`,
  `UPDATE kdflow_dead_letter SET awaits = JSON_OBJECT(column_name, value) WHERE closed_at IS NULL AND value IS NOT NULL
    AND (reason LIKE 'no match in %' OR reason LIKE 'several matches in %')`,
  // A row that is no bill's line has a name in place of a number.
  'ALTER TABLE kdflow_late_entry MODIFY line_number VARCHAR(255) NULL, ADD KEY cause (close_id, cause)',
  'ALTER TABLE kdflow_difference MODIFY line_number VARCHAR(255) NULL',
  // Nobody acknowledges a minor change, so the index of those that wait must leave them out.
  `ALTER TABLE kdflow_late_change
      ADD COLUMN minor VARCHAR(16) CHARACTER SET ascii NULL,
      DROP KEY close_id_3, ADD KEY waiting (close_id, acknowledged_at, minor), ADD KEY in_order (close_id, id)`,
  `CREATE OR REPLACE VIEW kdflow_closed_month_change AS
    SELECT m.strategy, m.month, c.id AS change_id, c.job, c.seen_at, e.changed_at, c.bill, c.bill_number, e.row_key,
      e.line_number, COALESCE(e.action, 'gap') AS action, e.cause, e.old_values, e.new_values,
      c.acknowledged_at, c.acknowledged_by, c.acknowledged_note, m.closed_at, m.closed_by, m.reopened_at, m.reopened_by,
      c.minor
    FROM kdflow_close m JOIN kdflow_late_change c ON c.close_id = m.id
      LEFT JOIN kdflow_late_entry e ON e.close_id = c.close_id AND e.change_position = c.position`,
  `CREATE TABLE IF NOT EXISTS kdflow_held_record (
    ${STRATEGY},
    id VARCHAR(255) NOT NULL,
    digest CHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    field VARCHAR(255) NOT NULL,
    names TEXT NOT NULL,
    PRIMARY KEY (strategy, id, digest)
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_rename (
    ${STRATEGY},
    position BIGINT NOT NULL,
    id VARCHAR(255) NULL,
    old_names TEXT NOT NULL,
    new_names TEXT NOT NULL,
    seen_at DATETIME(3) NOT NULL,
    PRIMARY KEY (strategy, position)
  ) ${OPTIONS}`,
  // A proof's findings join the other differences. A row with a bill is a proof's, and has no found_at.
  `ALTER TABLE kdflow_difference
      ADD COLUMN bill VARCHAR(255) NULL, ADD COLUMN position INT NULL, ADD COLUMN difference VARCHAR(16) NULL,
      ADD COLUMN dated VARCHAR(32) NULL, ADD COLUMN line_number VARCHAR(32) NULL,
      ADD COLUMN reason VARCHAR(255) NULL, ADD COLUMN reason_zh VARCHAR(255) NULL, ADD COLUMN accepted_note VARCHAR(255) NULL,
      MODIFY kingdee_value MEDIUMTEXT NULL, MODIFY target_value MEDIUMTEXT NULL, MODIFY found_at DATETIME(3) NULL,
      ADD UNIQUE KEY finding (job, bill, position)`,
  'DELETE FROM kdflow_difference WHERE bill IS NULL AND job IN (SELECT job FROM kdflow_proof)',
  // An earlier attempt may have dropped it.
  PROOF_FINDING,
  `INSERT IGNORE INTO kdflow_difference (strategy, target_value, ${FINDING})
    SELECT (SELECT strategy FROM kdflow_proof WHERE job = found.job), table_value, ${FINDING}
    FROM kdflow_proof_finding found WHERE job IN (SELECT job FROM kdflow_proof) ORDER BY job, bill, position`,
  'DROP TABLE kdflow_proof_finding',
  translateReasons,
  `CREATE TABLE IF NOT EXISTS kdflow_signed_gap (
      task_queue VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      month CHAR(7) CHARACTER SET ascii NOT NULL,
      gap CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      figures TEXT NOT NULL,
      signed_at DATETIME(3) NOT NULL,
      signed_by VARCHAR(255) NOT NULL,
      signed_note VARCHAR(255) NOT NULL,
      PRIMARY KEY (task_queue, month, gap)
    ) ${OPTIONS}`,
  // A shipped business view reads `answers` and `warning` itself.
  `CREATE TABLE IF NOT EXISTS kdflow_view (
    name VARCHAR(64) NOT NULL PRIMARY KEY,
    task_queue VARCHAR(64) NOT NULL,
    answers BOOLEAN NOT NULL,
    warning TEXT NULL,
    definition MEDIUMTEXT NULL,
    state MEDIUMTEXT NOT NULL
  ) ${OPTIONS}`,
  // A bill's rows are those of the saving that it names.
  `CREATE TABLE IF NOT EXISTS kdflow_saved_bill (
    ${JOB},
    ${STRATEGY},
    round INT NOT NULL,
    query CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    bill VARCHAR(255) NOT NULL,
    saving CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    PRIMARY KEY (job, strategy, round, query, bill)
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_saved_row (
    ${JOB},
    saving CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    bill VARCHAR(255) NOT NULL,
    id BIGINT UNSIGNED NOT NULL,
    cells LONGTEXT NULL,
    PRIMARY KEY (job, saving, bill, id)
  ) ${OPTIONS}`,
  // The list has every number that its mirror had up to that position of the journal.
  `CREATE TABLE IF NOT EXISTS kdflow_number_list (
    list CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
    task_queue VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    position BIGINT NULL
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_reversed_number (
    list CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    reversed VARCHAR(255) NOT NULL,
    PRIMARY KEY (list, reversed)
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_failed_reply (
    account CHAR(64) CHARACTER SET ascii NOT NULL,
    digest CHAR(64) CHARACTER SET ascii NOT NULL,
    shape TEXT NOT NULL,
    times BIGINT NOT NULL,
    first_at DATETIME(3) NOT NULL,
    last_at DATETIME(3) NOT NULL,
    PRIMARY KEY (account, digest)
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_apply (
    task_queue VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY,
    temporal TEXT NULL,
    stamp VARCHAR(64) CHARACTER SET ascii NULL
  ) ${OPTIONS}`,
];

/** Earlier releases kept a dead letter's reason in English alone. */
async function translateReasons(db: Sql): Promise<void> {
  for (const table of ['kdflow_dead_letter', 'kdflow_difference']) {
    for (const [reason] of await db.arrays(`SELECT DISTINCT reason FROM ${table} WHERE reason IS NOT NULL`))
      await db.run(`UPDATE ${table} SET reason_zh = LEFT(?, 255) WHERE reason = ?`, [
        recognise(String(reason)).zh,
        reason,
      ]);
  }
  const cause = "JSON_UNQUOTE(JSON_EXTRACT(input, '$.cause'))";
  for (const [id, reason] of await db.arrays(`SELECT id, ${cause} FROM kdflow_action WHERE ${cause} IS NOT NULL`))
    await db.run("UPDATE kdflow_action SET input = JSON_SET(input, '$.causeZh', ?) WHERE id = ?", [
      recognise(String(reason)).zh,
      id,
    ]);
}

/** Words that are no reason's, such as a name, stay as they are. */
function recognise(words: string): Text {
  const reason = parseReason(words);
  return reason ? because(reason.key, ...reason.parts.map(recognise)) : { en: words, zh: words };
}
