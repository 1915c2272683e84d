// What a database implements to hold copies. It only spells statements: what to write, and when, is decided above it.
import type { ColumnType } from '../../../strategies/model.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { Findings } from '../../runtime/findings.js';
import type { Capacity } from '../mysql/table-shape.js';

/**
 * A cell for each of a table's `columns`, as text. A number may end in zeros, and has no exponent. A time is
 * `YYYY-MM-DD HH:mm:ss`, with or without a fraction. A flag is `1` or `0`.
 */
export type Row = (string | null)[];

/** A column as kdflow would make it. Its capacity is never `other`. */
export interface WantedColumn {
  name: string;
  type: ColumnType;
  capacity: Capacity;
  label?: string;
}

/** A column as it is. */
export interface ActualColumn {
  name: string;
  /** Spelled as `typeOf` spells it. */
  type: string;
  /** `other` for a type that cannot keep a value exactly, such as a float. A flag is a number from 0 to 1. */
  capacity: Capacity;
  nullable: boolean;
  /** It has a default, or the database fills it. */
  hasDefault: boolean;
  comment: string;
  /** For a database that must restate a column to alter it. */
  definition?: string;
  /** What `capacity` cannot say of a text, such as a character outside a code page. It must not quote the text. */
  whyUnfit?(text: string): Text | undefined;
}

export interface ActualTable {
  /** In the database's own letter case. */
  name: string;
  columns: ActualColumn[];
  indexes: { columns: string[]; unique: boolean }[];
}

/** Names have been through `nameOf`. */
export interface TableChange {
  table: string;
  /** What `readTable` gave. */
  actual?: ActualTable;
  /** For a table that is not there: its primary key, which is among `added`, and its comment. */
  create?: { key: string; label?: string };
  /** Each allows NULL, and gets its label as a comment. */
  added: WantedColumn[];
  widened: WantedColumn[];
  relabelled: WantedColumn[];
  indexes: { columns: string[]; unique: boolean }[];
}

/** The columns that kdflow fills. `key` is unique, and `bill` has an index. They may be the same column. */
export interface Table {
  name: string;
  columns: ActualColumn[];
  key: ActualColumn;
  bill: ActualColumn;
}

/** `sum` adds up a whole number for each row, which changes whenever someone changes that row. */
export interface Summary {
  rows: number;
  sum: bigint;
}

/** The rows with a value in `column` at or after `from`, and before `to`. */
export interface Period {
  column: ActualColumn;
  from?: string;
  to?: string;
}

/**
 * One transaction, which sees what others have committed. A list may be of any length but zero, and its values fit
 * their columns. Values are matched as the column's collation does, so a read may give more rows than were meant.
 */
export interface CopySession {
  /** With `lock`, nobody else changes or locks those rows until the transaction ends. */
  read(table: Table, by: ActualColumn, values: string[], lock?: boolean): Promise<Row[]>;
  /** By the database's bulk path. */
  insert(table: Table, rows: Row[]): Promise<void>;
  /** Each row is there, under its key. The table's other columns keep their values. */
  update(table: Table, rows: Row[]): Promise<void>;
  remove(table: Table, keys: string[]): Promise<void>;
  /** Of these bills, or of the whole table. Every sync asks for the whole, so it should be cheap. */
  summarise(table: Table, bills?: string[]): Promise<Summary>;
  /** Each once and never NULL, in the database's own order. */
  listBills(table: Table, part: { after?: string; limit: number; period?: Period }): Promise<string[]>;
  /** The keys of the rows whose bill is NULL, up to `MOST_KEYS_WITHOUT_BILL`. */
  keysWithoutBill(table: Table): Promise<string[]>;
}

export const MOST_KEYS_WITHOUT_BILL = 10_000;

export interface Work {
  signal?: AbortSignal;
  /** The table that it writes to, for `endWriters`. */
  writes?: string;
}

/** Every error that it expects is a `Fault` with a `system`, and every wait has a deadline. */
export interface CopyDatabase {
  /** A table's or a column's name in this database's own habits. */
  nameOf(name: string): string;
  typeOf(column: WantedColumn): string;
  /** The name may differ in letter case. */
  readTable(name: string, signal?: AbortSignal): Promise<ActualTable | undefined>;
  statementsFor(change: TableChange): string[];
  /** Runs those statements. */
  define(statements: string[], signal?: AbortSignal): Promise<void>;
  /** It commits if `work` returns, and is rolled back if it throws. */
  transaction<T>(work: (session: CopySession) => Promise<T>, options?: Work): Promise<T>;
  /** Ends the open transactions that write to a table, where the server would wait for a frozen worker for ever. */
  endWriters?(table: string, signal?: AbortSignal): Promise<void>;
  /** If the error of a transaction says that some row is at fault. Only `detail` may quote a value. */
  whyRefused(error: unknown): { reason: Text; detail: string | null } | undefined;
  /** The first finding is `ok` exactly when the login worked. */
  checkLogin(): Findings;
  /** The privileges that the account lacks to fill this table, or to make it if it is not there. It changes nothing. */
  lackingPrivileges(name: string, actual?: ActualTable): Promise<string[]>;
  close(): Promise<void>;
}
