// What a comparison with another tool's table finds.
import type { Text } from '../../contract/catalogue/text.js';
import type { Verdict } from '../../contract/verdict.js';
import type { Described, Total } from '../../months/store/model.js';
import type { Value } from '../../targets/mysql/values.js';

/** The old table is wrong. */
export const ERRORS = [
  'deleted',
  'unaudited',
  'stale',
  'repeated',
  'neverLoaded',
  'leftFilter',
  'cut',
  'noKey',
] as const;
/** The two tables are meant to hold different bills. */
export const OUT_OF_SCOPE = ['outsideOldFilter', 'outsideStrategy'] as const;
/** It is not known whether the old table is wrong. */
export const DOUBTS = ['mirrorBehind', 'hidden', 'notAsked'] as const;
export const REASONS = [...ERRORS, ...OUT_OF_SCOPE, ...DOUBTS] as const;
export type Reason = (typeof REASONS)[number];

export const isError = (reason: Reason): boolean => ERRORS.some((one) => one === reason);
export const isDoubt = (reason: Reason): boolean => DOUBTS.some((one) => one === reason);

/** Ways of storing a value that are no difference. */
export type Habit = 'blank' | 'float' | 'milliseconds' | 'spelling';

/** Values in the order of the plan's columns, whichever table they are from. */
export type Row = Value[];

/** What the walk cannot settle by itself. */
export interface Suspect {
  /** An old row has the mirror's values wherever it has none of its own, or agrees. */
  old?: Row;
  mirror?: Row;
  /** The positions of the cells that differ. */
  stale?: number[];
  cut?: number[];
  is?: 'repeated' | 'noKey';
  /** Whether the mirror's row meets the old filter, if one was given. */
  meetsFilter?: boolean;
}

export interface Difference {
  reason: Reason;
  month: Value;
  billNumber: Value;
  key: string;
  isIn: 'old' | 'mirror' | 'both';
  /** Each cell that differs. For a row that only one table has, its amounts. */
  cells: { column: string; old: Value; mirror: Value }[];
}

export interface ColumnResult {
  old: string;
  /** The mirror's column. Without one it is not compared. */
  column?: string;
  isKey: boolean;
  differing: number;
  habits: Partial<Record<Habit, number>>;
}

export interface Comparison extends Described {
  strategy: string;
  table: string;
  oldTable: string;
  outcome: Verdict['outcome'];
  /** Epoch milliseconds. */
  at: number;
  syncedAt: number;
  timeZone: string;
  rows: Record<'old' | 'mirror' | 'equal', number>;
  found: Partial<Record<Reason, number>>;
  /** The first few of each reason. */
  examples: Difference[];
  compared: ColumnResult[];
  /** The strategy's conditions, and the old tool's as they were given. */
  filter: string[];
  oldFilter?: string[];
  /** Where none was given: the kinds of bill that the old table has none of. */
  seemsLeftOut: { column: string; test: '<>' | '=' | '<'; value: string }[];
  remarks: Text[];
  /** Of all months and of each. `kingdee` is what a total should be, and `table` is the old table's. */
  totals: Total[];
  /** Of the differing rows, by month and reason. */
  byReason: Total[];
}

/** They stand among the columns of a total's group. */
export const [MONTH, REASON] = ['(month)', '(reason)'];
