// The hub of 0.1.0. It is released, so never edit it.
import { JOB, OPTIONS, STRATEGY } from '../table-parts.js';

/** Stands for a write-back's step, and the column that it fills. */
export const PLACE = 'place CHAR(24) CHARACTER SET ascii COLLATE ascii_bin NOT NULL';

export const MIGRATION_1: string[] = [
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
];
