// What a proof and a closed month consist of. These hold cell values, so they stay in the hub and out of Temporal.
import type { Text } from '../../contract/catalogue/text.js';
import type { Verdict } from '../../contract/verdict.js';
import type { ColumnFacts } from '../../display/columns.js';
import type { RowNaming } from '../../display/rows.js';
import type { DifferingCellKind } from '../../hub/differences.js';
import type { Cause, Cells, Change } from '../../journal/store.js';

type Value = string | null;

/** How a month is added up. Everything is named by its column. */
export interface TotalsPlan extends RowNaming {
  /** `YYYY-MM`. A row is in it by its business date, or else by its year and period. A snapshot has neither. */
  month: string;
  date?: string;
  period?: string[];
  by: string[];
  /** `header`: it counts once a bill. */
  sums: { column: string; units: string[]; header: boolean }[];
  /** The SQL condition of the rows that count. Without one, all do. */
  counted?: string;
  /** For a column of codes, the one that holds their names. No total goes by a name, since names change. */
  names: Record<string, string>;
  /** For each field that names the organisation, its code and its name. */
  organisations: string[][];
}

/**
 * One side of one bill. Each part has the lines that agree in everything that a total goes by. Among tallies that are
 * made or read together, equal keys are one array.
 */
export type BillTally = [key: Value[], lines: number, sums: Value[]][];

export interface Measure {
  counted: boolean;
  /** The values of the plan's `by` columns. Absent for the whole month. */
  group?: Cells;
  of: 'bills' | 'lines' | 'sum';
  /** For a sum: its column, and its unit or its currency. */
  column?: string;
  unit?: Cells;
  /** The names of the codes in `group` and `unit`, by the same columns. */
  names: Cells;
}

/** The numbers are exact decimals. */
export interface Total extends Measure {
  kingdee: string;
  table: string;
  /** The table's less Kingdee's. */
  difference: string;
}

export interface Effect extends Measure {
  /** What the change added to the total. */
  change: string;
}

export interface ProvedColumn extends ColumnFacts {
  /** The most that any of its totals has, if it is summed. */
  decimals?: number;
}

/** Who did something and when, in epoch milliseconds. */
export interface Signature {
  by: string;
  at: number;
  note?: string;
}

/** What the first sheet says. Times are epoch milliseconds. */
export interface ProofFacts {
  /** The form, the report or the API's path, and what limits it. */
  source: string;
  filter: string[];
  /** What Kingdee calls the form. 0.2.0 did not keep it. */
  title?: string;
  connection: string;
  server: string;
  dataCentre: string;
  user: string;
  timeZone: string;
  database: string;
  table: string;
  revision: string;
  columns: Record<string, ProvedColumn>;
  /** The code and the name of each organisation in Kingdee's replies. */
  organisations: Value[][];
  rows: number;
  /** SHA-256 of what Kingdee gave for the month. */
  digest: string;
  /** How many rows there are of each kind. */
  found: Partial<Record<DifferingCellKind, number>>;
  /** What keeps it from being equal, apart from differences. */
  doubts: Text[];
  /** What was found in each copy that depends on the table. */
  copies?: Text[];
  /** Its only doubt is that the month has no bills. */
  isOnlyEmpty?: boolean;
  /** Columns whose fields Kingdee did not give: those that hold values in the table, and those that hold none. */
  lostColumns: string[];
  absentColumns: string[];
  /** The fields among them that the views and totals do without, on a person's word. 0.2.0 had none. */
  waived?: string[];
  /** How many of the table's bills have a row with no business date, and so in no month. */
  undated: number;
}

export interface Proof extends ProofFacts {
  /** The id of its job. */
  id: string;
  strategy: string;
  month: string;
  outcome: Verdict['outcome'];
  /** By the hub's clock, as the times of closes and changes are. */
  begunAt: number;
  provedAt: number;
  /** The journal's end when it began. */
  position: number;
  plan: TotalsPlan;
}

export interface Close {
  id: number;
  month: string;
  proof: string;
  by: string[];
  position: number;
  closed: Signature;
  reopened?: Signature;
}

/** One journal entry of a late change. */
export interface LateEntry extends Pick<Change, 'rowKey' | 'action' | 'old' | 'new' | 'changedAt'> {
  /** Its number, or the name of a row that is no bill's line. */
  line: Value;
  cause: Cause;
}

/**
 * Why a change cannot move a figure. `follow-up`: the bill was written off, invoiced or delivered. `remark`: only a note
 * changed, or the bill was saved again. `subtotal`: a row of balances that does not count moved with one that does.
 */
export type MinorKind = 'rename' | 'follow-up' | 'remark' | 'subtotal';

/** One record's new code or name, however many bills have it. */
export interface LateRename {
  old: Cells;
  new: Cells;
  bills: number;
  seenAt: number;
}

/** What one job did to one bill of a closed month. */
export interface LateChange {
  id: number;
  month: string;
  job: string;
  seenAt: number;
  /** Null where the journal has a gap: the table changed, and nobody knows how. */
  bill: Value;
  billNumber: Value;
  entries: LateEntry[];
  /** On the totals by group. */
  effects: Effect[];
  /** Such a change waits for nobody. */
  minor?: MinorKind;
  acknowledged?: Signature;
  /** The month has been reopened since. */
  reopened?: Signature;
}

/** As much of a proof as it takes to put totals into words. */
export type Described = Pick<Proof, 'columns' | 'source' | 'plan'>;
