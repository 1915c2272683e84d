// What 0.2.0 added to the hub. It is released, so never edit it.
import { JOB, OPTIONS, STRATEGY } from '../table-parts.js';
import { PLACE } from './1.js';

const MONTH = 'month CHAR(7) CHARACTER SET ascii NOT NULL';
export const ENTRY =
  'strategy, position, job, seen_at, changed_at, bill, bill_number, row_key, cause, old_values, new_values';

export const PROOF_FINDING: string = `CREATE TABLE IF NOT EXISTS kdflow_proof_finding (
    ${JOB},
    bill VARCHAR(255) NOT NULL,
    position INT NOT NULL,
    kind VARCHAR(16) NOT NULL,
    difference VARCHAR(16) NULL,
    bill_number VARCHAR(255) NULL,
    dated VARCHAR(32) NULL,
    row_key VARCHAR(255) NOT NULL,
    line_number VARCHAR(32) NULL,
    column_name VARCHAR(128) NULL,
    kingdee_value MEDIUMTEXT NULL,
    table_value MEDIUMTEXT NULL,
    reason VARCHAR(255) NULL,
    accepted_note VARCHAR(255) NULL,
    PRIMARY KEY (job, bill, position)
  ) ${OPTIONS}`;

export const MIGRATION_2: string[] = [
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
  // Without an outcome while its job runs. position is the journal's end when it began.
  `CREATE TABLE IF NOT EXISTS kdflow_proof (
    ${JOB} PRIMARY KEY,
    ${STRATEGY},
    ${MONTH},
    position BIGINT NOT NULL,
    begun_at DATETIME(3) NOT NULL,
    plan MEDIUMTEXT NOT NULL,
    outcome VARCHAR(8) NULL,
    proved_at DATETIME(3) NULL,
    facts MEDIUMTEXT NULL,
    KEY (strategy, month, proved_at)
  ) ${OPTIONS}`,
  // in_table is NULL where it came to the same as in_kingdee. A large bill, such as a report's period, is in pieces.
  `CREATE TABLE IF NOT EXISTS kdflow_proof_bill (
    ${JOB},
    bill VARCHAR(255) NOT NULL,
    piece INT NOT NULL,
    pieces INT NOT NULL,
    row_count INT NOT NULL,
    digest CHAR(44) CHARACTER SET ascii NULL,
    in_kingdee LONGTEXT NOT NULL,
    in_table LONGTEXT NULL,
    PRIMARY KEY (job, bill, piece)
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_proof_total (
    ${JOB},
    by_group BOOLEAN NOT NULL,
    position INT NOT NULL,
    total MEDIUMTEXT NOT NULL,
    PRIMARY KEY (job, by_group, position)
  ) ${OPTIONS}`,
  PROOF_FINDING,
  // One row for each time that a month was closed. position is how far the journal has been read for it.
  `CREATE TABLE IF NOT EXISTS kdflow_close (
    id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    ${STRATEGY},
    ${MONTH},
    proof CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    grouped_by TEXT NOT NULL,
    position BIGINT NOT NULL,
    closed_at DATETIME(3) NOT NULL,
    closed_by VARCHAR(255) NOT NULL,
    closed_note VARCHAR(255) NULL,
    reopened_at DATETIME(3) NULL,
    reopened_by VARCHAR(255) NULL,
    reopened_note VARCHAR(255) NULL,
    KEY (strategy, month)
  ) ${OPTIONS}`,
  // What one job did to one bill of a closed month. With no bill, it stands for a gap in the journal.
  `CREATE TABLE IF NOT EXISTS kdflow_late_change (
    id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    close_id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    ${JOB},
    seen_at DATETIME(3) NOT NULL,
    bill VARCHAR(255) NULL,
    bill_number VARCHAR(255) NULL,
    acknowledged_at DATETIME(3) NULL,
    acknowledged_by VARCHAR(255) NULL,
    acknowledged_note VARCHAR(255) NULL,
    UNIQUE KEY (close_id, position),
    KEY (close_id, bill),
    KEY (close_id, acknowledged_at)
  ) ${OPTIONS}`,
  // Copies of its journal entries, since the journal is not kept for ever.
  `CREATE TABLE IF NOT EXISTS kdflow_late_entry (
    close_id BIGINT NOT NULL,
    change_position BIGINT NOT NULL,
    position BIGINT NOT NULL,
    changed_at VARCHAR(32) CHARACTER SET ascii NULL,
    row_key VARCHAR(255) NOT NULL,
    line_number VARCHAR(32) NULL,
    action VARCHAR(8) CHARACTER SET ascii NOT NULL,
    cause VARCHAR(8) CHARACTER SET ascii NOT NULL,
    old_values LONGTEXT NULL,
    new_values LONGTEXT NULL,
    PRIMARY KEY (close_id, change_position, position)
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_late_effect (
    close_id BIGINT NOT NULL,
    change_position BIGINT NOT NULL,
    position INT NOT NULL,
    counted BOOLEAN NOT NULL,
    group_values MEDIUMTEXT NOT NULL,
    total_of VARCHAR(8) CHARACTER SET ascii NOT NULL,
    column_name VARCHAR(128) NULL,
    unit TEXT NULL,
    code_names TEXT NOT NULL,
    amount VARCHAR(128) CHARACTER SET ascii NOT NULL,
    PRIMARY KEY (close_id, change_position, position)
  ) ${OPTIONS}`,
  `CREATE OR REPLACE VIEW kdflow_closed_month_effect AS
  SELECT m.strategy, m.month, c.id AS change_id, c.seen_at, c.bill, c.bill_number, e.counted, e.group_values, e.total_of,
    e.column_name, e.unit, CAST(e.amount AS DECIMAL(65, 30)) AS amount, c.acknowledged_at, m.reopened_at
  FROM kdflow_close m JOIN kdflow_late_change c ON c.close_id = m.id
    JOIN kdflow_late_effect e ON e.close_id = c.close_id AND e.change_position = c.position`,
  `CREATE OR REPLACE VIEW kdflow_closed_month_change AS
  SELECT m.strategy, m.month, c.id AS change_id, c.job, c.seen_at, e.changed_at, c.bill, c.bill_number, e.row_key,
    e.line_number, COALESCE(e.action, 'gap') AS action, e.cause, e.old_values, e.new_values,
    c.acknowledged_at, c.acknowledged_by, c.acknowledged_note, m.closed_at, m.closed_by, m.reopened_at, m.reopened_by
  FROM kdflow_close m JOIN kdflow_late_change c ON c.close_id = m.id
    LEFT JOIN kdflow_late_entry e ON e.close_id = c.close_id AND e.change_position = c.position`,
  // strategy is empty for a notice about several, or none.
  `CREATE TABLE IF NOT EXISTS kdflow_notice (
    id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    task_queue VARCHAR(64) NOT NULL,
    strategy VARCHAR(128) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    once CHAR(64) CHARACTER SET ascii COLLATE ascii_bin NULL,
    notice MEDIUMTEXT NOT NULL,
    raised_at DATETIME(3) NOT NULL,
    settled_at DATETIME(3) NULL,
    posted BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE KEY (once),
    KEY (task_queue, settled_at)
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_incident (
    task_queue VARCHAR(64) NOT NULL PRIMARY KEY,
    incidents MEDIUMTEXT NOT NULL
  ) ${OPTIONS}`,
  // An action with no strategy was for all of them.
  `CREATE TABLE IF NOT EXISTS kdflow_action (
    id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    at DATETIME(3) NOT NULL,
    task_queue VARCHAR(64) NOT NULL,
    strategy VARCHAR(128) CHARACTER SET ascii COLLATE ascii_bin NULL,
    person VARCHAR(64) NULL,
    address VARCHAR(64) NOT NULL,
    kind VARCHAR(16) NOT NULL,
    input MEDIUMTEXT NOT NULL,
    outcome VARCHAR(8) NOT NULL,
    answer TEXT NULL
  ) ${OPTIONS}`,
  `CREATE TABLE IF NOT EXISTS kdflow_call_day (
    account CHAR(64) NOT NULL,
    day DATE NOT NULL,
    calls INT NOT NULL,
    PRIMARY KEY (account, day)
  ) ${OPTIONS}`,
];
