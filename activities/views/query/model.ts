// The one query behind `export`, the console's reports and `mcp`: what can be asked, of what, and what comes back.
import type { ColumnType } from '../../../strategies/model.js';
import type { Lack } from '../../../strategies/view-model.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { Problem } from '../../contract/health.js';
import type { Verdict } from '../../contract/verdict.js';

/** A business view, or a mirror's table. */
export interface Table {
  /** What a query calls it: the view's name, or the strategy's. */
  name: string;
  /** `own` is a business view of the user's. */
  kind: 'view' | 'own' | 'mirror';
  /** The name of a shipped view's file, which is the same in every config. */
  file?: string;
  label: Text;
  meaning?: Text;
  /** A mirror's rows that count. A query leaves out the others, unless it has `allRows`. */
  counts?: Text;
  columns: TableColumn[];
  roles: Roles;
  /** Those that it reads. */
  strategies: string[];
  /** If not, a query fails with `lacks` as its reason. */
  answers: boolean;
  lacks: Lack[];
}

export interface Column {
  name: string;
  label: Text;
  /** A month is text, such as 2026-03. */
  type: ColumnType | 'month';
  /** What people call each known value. */
  codes?: Record<string, Text & { note?: Text }>;
}

export interface TableColumn extends Column {
  /** What its label has no room for. */
  note?: Text;
  /** The column that has the names of its codes. */
  names?: string;
  /** Set if it can be added up: the columns by which its sum is always split, such as its currency or its unit. */
  per?: string[];
  /** Why a number cannot be added up. */
  noSum?: 'wholeBill' | 'unknownUnit' | 'empty';
  /** Kingdee does not give its field, or it is still being filled. It can be shown, and nothing else. */
  isEmpty?: boolean;
  /** Set if it holds bill numbers. `strategyOfBill` picks from these. */
  bills?: { strategy: string; connection: string; form: string }[];
}

/** Column names. Each list has codes and names, so that a condition on all of it finds either. */
export interface Roles {
  organisation: string[];
  party: string[];
  material: string[];
  /** What `month`, `from` and `to` go by. */
  date?: string;
  /** In days. */
  age?: string;
  /** The first is the row's own bill. */
  bill: string[];
  /** Set where there can be several. */
  dataCentre?: string;
}

export const OPERATORS = ['=', '!=', '<', '<=', '>', '>=', 'contains', 'starts', 'empty', 'filled'] as const;

/** Wherever a query names a column, its label in any language will do. Values are as people type them. */
export interface Query {
  /** Its name or its label. For a mirror, its table's name will do too. */
  table: string;
  /** By default all, apart from amounts of the whole bill. Not with `groupBy`, `sum` or `count`. */
  columns?: string[];
  where?: Condition[];
  month?: string;
  /** Both days are included. */
  from?: string;
  to?: string;
  /** Also a mirror's rows that do not count. The added column `counted` then keeps their sums apart. */
  allRows?: boolean;
  /**
   * With any of these three, a row is a group. It has the columns grouped by, those that the sums are split by, the
   * names of all those codes, then `rows`, each count as `NAME_count`, and each sum under its column's name.
   */
  groupBy?: Grouping[];
  sum?: string[];
  /** The columns whose different values are counted. */
  count?: string[];
  /** By default as the rows are stored, by date where dates are chosen, or by what is grouped by. */
  order?: { column: string; descending?: boolean }[];
}

export interface Condition {
  /** Of several, any may match. */
  column: string | string[];
  is: (typeof OPERATORS)[number];
  /** Of several, any may match. For `!=`, none may. A day, a month or a year stands for all of it. */
  value?: string | string[];
}

export interface Grouping {
  column: string;
  /** For a date. */
  by?: 'day' | 'month' | 'year';
  /** For a number: the highest value of each band but the last. 0 and 30 give "≤ 0", "1–30" and "> 30". */
  bands?: number[];
}

export interface ReadOptions {
  /** The tables that the caller may see, by any of their names. By default all. */
  only?: string[];
  signal?: AbortSignal;
  /** In milliseconds. */
  timeLimit?: number;
}

export interface PageOptions extends ReadOptions {
  /** 0 reads no rows, for those who want only the totals. */
  limit: number;
  offset?: number;
  /** Reads every row that matches, so on a large table it takes much longer than a page. */
  totals?: boolean;
}

/** Exact text. A decimal has no zeros at its end, and a boolean is 0 or 1. */
export type Row = Record<string, string | null>;

export interface Answer extends About {
  rows: Row[];
  /** There are rows after this page. */
  hasMore: boolean;
  totals?: Totals;
}

/** What every answer and every export carries. */
export interface About {
  table: Table;
  columns: Column[];
  freshness: Freshness;
  /** What the reader should know about the rows that were chosen, and about their sums. */
  notes: Text[];
}

/** Of all rows that match, on every page. */
export interface Totals {
  rows: number;
  /** One for each summed column, or else for each shown column that can be added up. */
  sums: { column: Column; per: Column[]; parts: { of: Row; sum: string | null }[] }[];
}

/** Times are ISO 8601 in UTC. */
export interface Freshness {
  /** The moment of the snapshot. */
  readAt: string;
  /** The zone in which people are shown these times. */
  timeZone: string;
  /** The oldest of the sources' last good syncs. */
  syncedAt?: string;
  sources: { strategy: string; syncedAt?: string; verdict?: Verdict; problems: Problem[] }[];
  /** All that could make the answer wrong or incomplete, in words. It includes the sources' problems. */
  warnings: Text[];
}

export interface Health {
  healthy: boolean;
  /** Each with what it lacks itself. The problems of its strategies are in `freshness`. */
  tables: (Table & Pick<Freshness, 'warnings'>)[];
  freshness: Freshness;
}

export const FORMATS = ['xlsx', 'csv'] as const;

export interface ExportOptions extends ReadOptions {
  format: (typeof FORMATS)[number];
  language: keyof Text;
  /** For programs: names as headings, and values as they are stored. */
  raw?: boolean;
  /** Called once the query is known to be right, before the first byte is written. */
  onStart?: (about: About) => void;
  /** Called with the number of rows so far. */
  onRows?: (rows: number) => void;
  /** In a sheet. Excel's limit by default. */
  mostRows?: number;
}
