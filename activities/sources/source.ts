// What every source offers to the fetch activity.
import type { KeyRange, WallTime, Window } from '../contract/ranges.js';
import type { CountedState } from '../hub/unsettled.js';

/** A value as Kingdee sent it, with numbers as their exact digits. A nested value comes as its JSON text. */
export type Cell = string | boolean | null;

export interface Bill {
  key: string;
  /** Cells in the order of the page's fields. Empty for a header that has no lines. */
  lines: Cell[][];
  /** The one row that such a header gives. */
  header?: Cell[];
  /** The fields whose cells of asterisks are Kingdee's mask in this bill, and not text that someone typed. */
  masked?: string[];
  /** It was asked for by id, and Kingdee does not give it. */
  gone?: boolean;
  /** Lines of it are known to be missing, so it is not to be passed on. */
  incomplete?: boolean;
}

export type FieldValue = [field: string, value: string, ...unknown[]];

/** Whole bills, each once. */
export interface Page {
  fields: string[];
  bills: Bill[];
  /** A source that is not `resumable` can go on after this page all the same, with `after` set to this. */
  resumeAfter?: string;
  /** What `check` says of how these rows were read. */
  notes?: string[];
}

export type Selection = Window | { keys: string[] } | { numbers: string[] };

export interface Reading {
  /** Read on demand, in key order if the source is resumable. They end only when the source has shown that nothing is left. */
  pages: AsyncIterable<Page>;
  /** Kingdee's clock, in epoch milliseconds, no later than the start of the first call. Known once that call is answered. */
  startedAt(): number | undefined;
}

export type State = CountedState;

export type Unit = 'lines' | 'bills';

/** The server's own count, at one call each. Both give undefined if it will not count. */
export interface SourceCounter {
  count(range: KeyRange, state?: State): Promise<number | undefined>;
  /** Whether its total includes the bills that have no lines. */
  countsBillsWithoutLines?: boolean;
  /** What it counts. */
  unit(): Promise<Unit | undefined>;
  /** For a source that cannot count by key or by state. `countFrom` counts those whose `date` is at or after a time. */
  byDate?: {
    countFrom(date: string, from: string): Promise<number | undefined>;
    ignored(dates: string[]): Promise<string[]>;
  };
}

export interface Source {
  /**
   * Whether a reading can stop after any page and go on later with `after` set to its last bill. If not, one
   * reading takes the whole selection, and a list of keys may be of any length.
   */
  readonly resumable: boolean;
  /**
   * With `fields`, pages hold only the keys and those fields. A window selects a bill whole, by any of its dates. A
   * caller that says about how many `rows` it wants may get larger pages.
   */
  read(selection: Selection, range: KeyRange & { rows?: number }, fields?: string[]): Reading;
  /** Cuts a window into at most `parts` adjoining ranges of like size that cover every key. `rows` is an estimate. */
  split(window: Window, parts: number): Promise<{ ranges: KeyRange[]; rows?: number }>;
  /** The source's own count of the lines in a range, or undefined if each reading proves itself complete. */
  count(window: Window, range: KeyRange): Promise<number | undefined>;
  counter?: SourceCounter;
  /** Where it is read by key only. */
  batch?: {
    /** The most in a batch. */
    bills: number;
    /** How many of the first suspects in a range fit in one. */
    countFitting?(keys: string[], range: KeyRange): Promise<number>;
    /** A batch is mapped and written at once, however many rows it has. */
    isOnePart?: boolean;
  };
  /** For a source that has no change dates, and that a sync reads only in part: whether one since then reads this bill. */
  isRecent?(bill: string, since: WallTime): boolean;
  /** The same source, with one more condition. A condition on lines leaves out a bill's other lines. */
  where?(condition: string): Source;
  /** Whether the strategy's filter matches nothing, or only headers with no lines, as after a lost permission. */
  isEmpty(): Promise<boolean>;
  /** For each, whether any line within the strategy's filter has that value in that field. */
  has?(asked: FieldValue[]): Promise<boolean[]>;
  /** One more field of these bills, by bill. Empty if the tenant lacks the field. */
  valuesOf?(field: string, bills: string[]): Promise<Map<string, string>>;
  /** Those of the optional fields that the tenant still refuses. None, where each reading finds that out by itself. */
  stillAbsent(fields: string[]): Promise<string[]>;
}

/** A source that gives only audited bills, with the other ways in which a write-back reads them. */
export interface AuditedSource extends Source {
  ofAnyStatus: Source;
  /** The same bills, selected by this field where `numbers` are asked for. */
  numberedBy(field: string): Source;
}

/** What a source needs from the activity or command that is using it. */
export interface SourceContext {
  /** Aborts calls, and waits for a turn to call. */
  signal?: AbortSignal;
  /** Optional fields that this tenant is known to lack. They are not queried, and pages do not list them. */
  absentFields: string[];
  /** Called with the whole new list when it changes, before the first page that lacks them. */
  rememberAbsent(fields: string[]): Promise<void>;
}
