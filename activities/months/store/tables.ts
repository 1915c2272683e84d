import { JOB, OPTIONS, STRATEGY } from '../../hub/table-parts.js';

const MONTH = 'month CHAR(7) CHARACTER SET ascii NOT NULL';

export const PROOF_TABLES: string[] = [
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
  `CREATE TABLE IF NOT EXISTS kdflow_proof_finding (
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
  ) ${OPTIONS}`,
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
];
