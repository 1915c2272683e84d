// What every target offers the pipeline. It compares, writes and removes; what that means for the job is not its affair.
import type { KeyRange, WallTime, Window } from '../contract/ranges.js';
import type { Obstacle, RowRef } from '../hub/dead-letters.js';
import type { Cells } from '../journal/store.js';
import type { TotalsPlan } from '../months/store/model.js';
import type { TalliedBill } from '../months/store/tallies.js';
import type { Rename } from '../hub/record-names.js';
import type { Loss } from '../hub/removals.js';
import type { Fill } from '../hub/target-state.js';
import type { RowCounts } from '../hub/unsettled.js';
import type { Awaited } from '../hub/waiting-letters.js';
import type { Session } from '../databases/mysql/database.js';
import type { Page, State } from '../sources/source.js';
import type { Counter } from './row-counter.js';

/** A row that is not simply equal to Kingdee's. */
export interface Mismatch extends RowRef {
  billNumber: string | null;
  /** Absent if nothing that could be compared differs. */
  difference?: 'missing' | 'extra' | 'different';
  obstacle?: Obstacle;
  /** For an extra row that the target would remove if told to. `replaced`: its bill gains as many as it loses. */
  loss?: Loss & { replaced?: boolean };
  /** Where no date tells of a change: the target's side is as kdflow last left it, so Kingdee's has moved. */
  isAsLeft?: boolean;
  /** Not known to be kdflow's. It is listed for a person, but a verdict leaves it out, like any value of someone else's. */
  mayBeTheirs?: boolean;
  /** Worked out on demand, since a load has a mismatch for every row. */
  details(): MismatchDetails;
  /** The bill's latest change date that the target has not heard of. */
  changedAt?(): WallTime | undefined;
  /** As much of the row as could be read, from a target that holds whole rows. */
  cells?(): Cells;
}

export interface MismatchDetails {
  /** Those that differ, and both values of the first. */
  columns: string[];
  kingdee: string | null;
  target: string | null;
  /** What the target holds in the obstacle's column. */
  kept: string | null;
  /** Stands for the row on both sides. */
  digest: string;
}

export interface Comparison {
  mismatches: Mismatch[];
  /** How many rows hold a value that could not be compared, since Kingdee did not give its field. */
  unread?: number;
  /** The fields that may be masked: the page has no value in them, where the target has. */
  blanked?: string[];
  /** For a proof, from a target that holds whole rows: the bills that were compared. */
  tally?(plan: TotalsPlan): Promise<ProvenBill[]>;
}

export interface ProvenBill extends TalliedBill {
  /** Each side's rows, by their keys. */
  cells(): Record<'kingdee' | 'table', Map<string, Cells>>;
}

/** The mismatches are those found before the write, with an obstacle on each that it could not put right. */
export interface Written extends Comparison {
  written: number;
  /** Rows that went with no need of the guard: their value moved to another, or a push's mirror removed them. */
  moved?: number;
  /** Other bills' rows that the write took over. */
  takenOver?: RowRef[];
}

export interface ListedBill {
  key: string;
  /** Where the target has a row for each line. */
  rows?: number;
}

export interface BillScope extends Window, KeyRange {
  /** Only those that the strategy's `open` holds for. */
  open?: boolean;
}

/** The first few, in an order of the target's own. The rest are after `next`. */
export interface Listed {
  bills: ListedBill[];
  next?: string;
}

/** What a sync holds against Kingdee's counts. */
export interface RowCounter<Mapped = unknown> extends Counter, Pick<BillList, 'listBills' | 'countRows'> {
  fields: string[];
  /** The state that rows are in for which Kingdee gives this code. */
  stateOf?(field: string, code: string): State | undefined;
  /** How Kingdee counts the bills of a page. */
  countsIn(page: Mapped): Map<string, RowCounts>;
  /**
   * Where it is a list apart from the target: takes in bills that Kingdee counts, without writing them. Leaves out and
   * gives those that must be written: they were removed from the target, or changed since `from` while they were hidden.
   */
  learn?(bills: string[], given: Mapped, from: WallTime): Promise<string[]>;
  /** The reverse, for those of the bills that the target never wrote. Returns the others. */
  forget?(bills: string[]): Promise<Set<string>>;
}

export interface Writer<Mapped = unknown> {
  /** Fails, naming the cause and the fix, if the target cannot take this strategy's rows. */
  check(writes: boolean): Promise<void>;
  /** A bill with no lines is one of which Kingdee gives none. */
  map(page: Page): Promise<Mapped>;
  compare(page: Mapped): Promise<Comparison>;
  /** Adds and changes rows, and removes none. A repeat after a rollback must end the same. */
  write(page: Mapped): Promise<Written>;
  /** Keeps the rows' last values. Returns those that went, and those that it could not remove. */
  remove(rows: RowRef[]): Promise<{ removed: RowRef[]; refused: Mismatch[] }>;
  /** The transaction's last work. */
  finish?(): Promise<void>;
}

export interface BillList {
  listBills(scope: BillScope): Promise<Listed>;
  billsNumbered(numbers: string[]): Promise<{ key: string; number: string }[]>;
  /** It may stop counting at `enough`. */
  countRows(enough?: number): Promise<number>;
}

/** It has a row for each line, so the job's own list of lines can be held against it. */
export interface Lines {
  countOf(bills: string[]): Promise<Map<string, number>>;
  /** That of all its bills, as `digestOfBills` gives it. */
  digest(): Promise<string>;
}

/** It has a column for each field, so it can tell a field that is lost or masked from one that is empty in some bills. */
export interface Columns<Mapped = unknown> {
  holdValuesOf(field: string): Promise<boolean>;
  billsWithValues(field: string, most: number, of: 'newest' | 'any'): Promise<string[]>;
  /** How many of the page's rows would lose their value for no reason that shows. Undefined if any row has a value. */
  countBlanked(page: Mapped, field: string): Promise<number | undefined>;
}

/** It keeps its rows, so new columns can be filled without reading the others again. */
export interface Filler<Mapped = unknown> {
  /** Of a page that has only some fields: the bills that it holds in that very version, made whole. */
  complete(page: Mapped, doubted: Set<string>): Promise<{ mapped: Mapped; bills: string[] }>;
}

/** It knows its rows' references, so the guard can tell that one is lost. */
export interface References {
  /** Rows with this value in this field, each of another bill. Those of bills that are not audited come last. */
  rowsWith(field: string, value: string, most: number): Promise<(RowRef & { isDraft?: boolean })[]>;
}

/** The bills that hold one version of a record in one field. */
export interface Holders {
  bills: Set<string>;
  /** That version, by field, if its id is stored. */
  cells?: Cells;
}

/** It holds the codes and names of records, such as materials. */
export interface RecordNames {
  /** The versions that these renames may have outdated. */
  holdersOf(renames: Rename[]): Promise<Holders[]>;
}

/** It may hold other people's data. */
export interface Takeover {
  /** Whether it was there before kdflow, and nobody has yet let kdflow remove a bill from it. */
  isInherited?(): Promise<boolean>;
  /** The checks that are too costly for every job. */
  requireFitToGoLive?(window: Window): Promise<void>;
}

/** It has bills that are worth another try, although Kingdee has not changed them. */
export interface Retries {
  /** Looks these codes up now. Gives a test of whether any of a letter's codes has found its value. */
  arrivals?(awaited: Awaited[]): Promise<(codes: Awaited) => boolean>;
  /** The bills whose write was interrupted. */
  unfinishedBills?(): Promise<string[]>;
}

/** Open for one hub transaction. Beyond writing and listing bills, it has those abilities that fit it. */
export interface Target<Mapped = unknown> extends Writer<Mapped>, BillList {
  rowCounter?: RowCounter<Mapped>;
  lines?: Lines;
  columns?: Columns<Mapped>;
  filler?: Filler<Mapped>;
  references?: References;
  names?: RecordNames;
  takeover?: Takeover;
  retries?: Retries;
}

export interface TargetContext {
  tx: Session;
  /** The strategy's id in the hub. */
  strategy: string;
  job: string;
  /** That of the slice, for a target with a fence of its own. */
  epoch?: number;
  signal: AbortSignal;
  allowDeletes?: boolean;
  /** The optional fields that Kingdee does not give. */
  absentFields: string[];
  /** Those that it gives with no values. */
  maskedFields?: string[];
  /**
   * What a write means for the journal. `newColumns` are being filled for the first time. `neighbours` are the mirrors
   * that hear of its renames, and `syncedAt` is the hub's clock when the last good sync began.
   */
  journal?: { firstLoad: boolean; reload: boolean; newColumns: string[]; neighbours: string[]; syncedAt: number };
  fill?: Fill;
  /** Outside a job, nothing is noted in the hub either. */
  readOnly?: boolean;
  /** A push sends a bill even if the receiver has it. */
  resend?: boolean;
}
