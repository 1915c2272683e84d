// What each type of source gives for one query: the source itself, its check, its cost and its preview.
import type { ColumnType, Mirror, Writeback } from '../../strategies/model.js';
import type { Findings } from '../runtime/findings.js';
import type { Page, Source, SourceContext } from './source.js';

export interface Adapter {
  /** What a proof says was read. */
  about: { source: string; filter: string[]; dataCentre: string };
  /** The config's key that chooses its rows. */
  chosenBy: 'filter' | 'model';
  pageSize: number;
  /** Its pages are of whole bills, with any number of lines. */
  pagesBills?: boolean;
  /** Its bills' keys are whole numbers, and sort as such. */
  hasNumericKeys?: boolean;
  /** Where a bill never goes by itself: the guard's objection to the loss of these. */
  objectToLoss?(bills: string): string;
  /** Where a field can go empty without being refused: why that is, and what to do. */
  whyUnread?: string;
  /** With `rows`, it is for a preview that stops after so many. */
  open(context: SourceContext, kinds: FieldKinds, rows?: number): Source;
  /** With `kinds`, the caller goes on to map some rows. */
  check(mirror?: Mirror, kinds?: FieldKinds): Findings<SourceVerdict>;
  /** What more there is to say once rows have been read. */
  checkRows?(): Findings;
  /** Where it describes its fields: gives the type of each that holds a value of its own. */
  readTypes?: () => Promise<(field: string) => ColumnType | undefined>;
  /** A plain query, by which a Galaxy login is tried. */
  probe?: { form: string; fields: string[] };
  price(pricing: Pricing): Promise<Prices>;
}

export interface FieldKinds {
  /** Those that hold dates or times. They are given as wall time. */
  dates: string[];
  /** Those in which asterisks could pass for a value, and so are told from a mask. */
  text: string[];
}

export interface SourceVerdict {
  /** Whether a job's query would be answered. */
  readable: boolean;
  absentFields: string[];
  /** The source's own count, if it gave one unasked. */
  rows?: number;
  /** What a sync would read, if that has been read. A report is too slow to be read again for a sample. */
  read?: { pages: Page[]; isAll: boolean };
}

export interface Asked {
  calls: number;
  rows: number;
}

/** What one step's source is asked. */
export interface Prices {
  /** By each sync, whatever has changed. */
  sync: Asked;
  /** By one that does not count, if that is less. */
  lightSync?: Asked;
  /** By a reconcile of the last so many days, or of everything. */
  reconcile(days?: number): Promise<Asked>;
  /** Over a day, to read what changes. */
  changes?: Asked;
}

export interface Pricing {
  strategy: Mirror | Writeback;
  source: Source;
  context: SourceContext;
  /** How many rows `check` found. */
  rows: number;
  /** The time that many days ago, on Kingdee's clock. */
  ago: (days: number) => string;
}

export const asSettings = (keys: object): string[] =>
  Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
