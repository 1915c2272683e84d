import { OPTIONS } from './table-parts.js';

export const NOTICE_TABLES: string[] = [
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
];
