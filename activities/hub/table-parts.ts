// What the definitions of the hub's tables share.

export const OPTIONS = 'ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin';
/** `<taskQueue>-<strategy>`, the id of the strategy's workflow. */
export const STRATEGY = 'strategy VARCHAR(128) CHARACTER SET ascii COLLATE ascii_bin NOT NULL';
export const JOB = 'job CHAR(12) CHARACTER SET ascii COLLATE ascii_bin NOT NULL';

/** What examples are grouped by. Each organisation's copy of a record has the same number, and is named once. */
export const BILL_NAME = 'COALESCE(bill_number, bill)';
