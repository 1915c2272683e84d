// Business views as loaded: what each means, and how it is made from this config's tables.
import type { Language } from './settings.js';

type Label = Record<Language, string>;

export const VIEW_COLUMN_TYPES = [
  'text',
  'longtext',
  'id',
  'integer',
  'decimal',
  'date',
  'datetime',
  'boolean',
] as const;

export interface ViewColumn {
  name: string;
  label: Label;
  /** What a heading has no room for. */
  note?: Label;
  /** Absent in a user's own view, where MySQL decides. */
  type?: (typeof VIEW_COLUMN_TYPES)[number];
  /** The column with the currency or the unit. Only rows that agree in it may be added up. */
  per?: string;
  /** Rows that differ in these overlap, as a balance does with the next period's, and are never added up. */
  apart?: string[];
  /** Each value that it can have, and what people call it. */
  codes?: Record<string, Label & { note?: Label }>;
}

/** What a view means, whatever the config. */
export interface ViewMeaning {
  label: Label;
  meaning?: Label;
  /** A user's own view lists only those that the config describes. */
  columns: ViewColumn[];
  /** The columns that tell its rows apart. Any of them may be NULL. */
  key: string[];
  /** The column that says which day or month a row belongs to. */
  date?: string;
}

export interface BusinessView extends ViewMeaning {
  name: string;
  /** The name of its file in `strategies/views/`. A user's own has none. */
  file?: string;
  /** Why it cannot be made. */
  unmade: Lack[];
  select: string;
  kept?: KeptView;
}

/** The table behind a view that kdflow ships, and how to fill it. The hub stores this, so that all workers agree. */
export interface KeptView {
  table: string;
  /** `from` names the source fields without which the column is left empty. */
  columns: { name: string; type: NonNullable<ViewColumn['type']>; from: string[] }[];
  indexes: string[][];
  /** SELECTs with placeholders. */
  statements: string[];
  /** Its rows are taken month by month, and outlive their sources. */
  isHistory: boolean;
  dataCentres: ViewDataCentre[];
  /** What the config alone shows it to lack. */
  lacks: Lack[];
  language: Language;
}

export interface ViewDataCentre {
  connection: string;
  /** Stays the same when the connection is renamed. */
  digest: string;
  timeZone: string;
  sources: ViewSource[];
}

/** One form's rows, under the names that the view's SQL uses. */
export interface ViewSource {
  /** That of the built-in which mirrors the form. */
  name: string;
  form: string;
  /** It only adds to the rows of other sources, so it is always read whole. */
  isLookup: boolean;
  /** The view's SQL asks whether it covers a bill, and so is right whatever it lacks. */
  isAsked: boolean;
  /** A query with its columns and no rows. */
  empty: string;
  /** None, where it is missing. */
  tables: SourceTable[];
}

export interface SourceTable {
  strategy: string;
  table: string;
  /** The list of a SELECT, with every name that the view's SQL has. */
  values: string;
  /** What follows FROM. It calls the table `r`, and ends in a WHERE clause. */
  from: string;
  /** A line's id, as text that compares with any other table's. */
  lineId: string;
  billColumn: string;
  /** The columns whose values tie a bill to the others that it is added up with. */
  linkColumns: string[];
  /** The Kingdee fields without which the rows would be wrong. */
  needs: string[];
  /** For each name in the SQL, the Kingdee fields that can give it. */
  gives: Record<string, string[]>;
  /** The column of each field that is read. */
  columns: Record<string, string>;
  /** Changes when the values in those columns, or the rows that count, would. */
  digest: string;
  /** The strategy's filter. */
  conditions: string[];
}

/** Something that keeps a view from being whole. */
export type Lack = {
  /** The view still answers. */
  isAllowed?: boolean;
  connection?: string;
  source?: string;
} & (
  | { why: 'missing' | 'uncovered' | 'nameTaken' | 'notApplied' | 'unfilled' }
  | { why: 'unloaded' | 'reloading'; strategy: string }
  | { why: 'filtered'; strategy: string; filter: string }
  | { why: 'unstored' | 'absent'; strategy: string; fields: string[] }
  | { why: 'rejected'; strategy: string; rows: number }
  | { why: 'failed'; message: string }
);

/** For the dictionary, which has room for the note. */
export const withNote = ({ en, zh }: Label, note?: Label): Label =>
  note ? { en: `${en}. ${note.en}`, zh: `${zh}。${note.zh}` } : { en, zh };
