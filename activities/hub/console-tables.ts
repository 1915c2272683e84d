// The tables that only the console reads.
import { OPTIONS } from './table-parts.js';

export const CONSOLE_TABLES: string[] = [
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
