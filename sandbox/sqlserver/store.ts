import { hash } from 'node:crypto';
import initSqlJs, { type Database, type SqlValue } from 'sql.js';
import {
  collate,
  comparable,
  defineColumn,
  toStored,
  type Column,
  type ColumnDefinition,
  type Value,
} from './columns.js';
import { SqlError } from './errors.js';

export interface TableDefinition {
  /** `T` or `schema.T`, without brackets. The default schema is dbo. */
  name: string;
  columns: Record<string, ColumnDefinition>;
  /** An update trigger. It adds row counts of its own to the reply, and what it returns is what gets stored. */
  trigger?: (value: string | null) => string | null;
  /** An update trigger written for one row: it adds the key of one updated row to this table, which has one column. */
  logsTo?: string;
  /** It is known as a view, so the catalog shows neither the indexes nor the triggers behind it. */
  view?: boolean;
}

export interface Table extends Omit<TableDefinition, 'columns'> {
  /** Its name in SQLite, where each column is two: c0 as it is stored, and f0 in the form that is compared. */
  storage: string;
  columns: Column[];
  indexes: Index[];
}

export interface Index {
  name: string;
  columns: string[];
  unique: boolean;
  /** It leaves out the rows that have a NULL in it. */
  filtered?: boolean;
}

/** A statement in SQLite's dialect. */
export interface Query {
  sql: string;
  values: SqlValue[];
}

export type Cells = Record<string, Value>;

function qualified(name: string): string {
  return (name.includes('.') ? name : `dbo.${name}`).toLowerCase();
}

/** The column, and its names in SQLite. */
export function columnOf(table: Table, name: string): Column & { storage: string; compared: string } {
  const position = table.columns.findIndex((column) => column.name.toLowerCase() === name.toLowerCase());
  const column = table.columns[position];
  if (!column) throw new SqlError(207, `Invalid column name '${name}'.`);
  return { ...column, storage: `c${position}`, compared: `f${position}` };
}

/** A cell as it is stored, and as it is compared. */
export function bothForms(column: Column, value: Value): (string | null)[] {
  const stored = toStored(column, value);
  return [stored, comparable(column, stored)];
}

/** A column that the row leaves out is NULL. */
export function insertion(table: Table, row: Cells): Query {
  const given = new Map(Object.entries(row).map(([column, value]) => [columnOf(table, column).name, value]));
  const values = table.columns.flatMap((column) => bothForms(column, given.get(column.name) ?? null));
  return { sql: `INSERT INTO ${table.storage} VALUES (${values.map(() => '?').join(', ')})`, values };
}

const declarationsOf = ({ type }: Column, position: number): string[] =>
  ['c', 'f'].map((form) => `${form}${position} ${type.endsWith('int') ? 'INTEGER' : 'TEXT'}`);

/** The stand-in's data. Tests and the demo use it directly: it shows only what is committed, and heeds no lock. */
export class Store {
  private readonly tables = new Map<string, Table>();
  private created = 0;
  /** The privileges that the account is said to lack. */
  readonly lacking = new Set<string>();

  private constructor(private readonly sqlite: Database) {}

  static async open(): Promise<Store> {
    const digest = (bytes: string): number =>
      hash('md5', Buffer.from(bytes, 'hex').subarray(0, 8000), 'buffer').readUInt32BE();
    const sqlite = new (await initSqlJs()).Database();
    return new Store(sqlite.create_function('collated', collate).create_function('digest', digest));
  }

  close(): void {
    this.sqlite.close();
  }

  find(name: string): Table | undefined {
    return this.tables.get(qualified(name));
  }

  table(name: string): Table {
    const table = this.find(name);
    if (!table) throw new SqlError(208, `Invalid object name '${name}'.`);
    return table;
  }

  createTable({ name, columns: definitions, ...rest }: TableDefinition): void {
    if (this.find(name)) throw new SqlError(2714, `There is already a table named '${name}'.`);
    const storage = `t${this.created++}`;
    const columns = Object.entries(definitions).map(([column, definition], n) =>
      defineColumn(column, definition, n === 0),
    );
    this.sqlite.run(`CREATE TABLE ${storage} (${columns.flatMap(declarationsOf).join(', ')})`);
    const indexes: Index[] = [];
    columns.forEach(({ name: column, indexed, nullable }, n) => {
      const unique = definitions[column]?.unique ?? false;
      if (indexed) indexes.push({ name: column, columns: [column], unique, filtered: unique && nullable });
      this.sqlite.run(`CREATE ${unique ? 'UNIQUE ' : ''}INDEX ${storage}_${n} ON ${storage} (f${n})`);
    });
    this.tables.set(qualified(name), { name, storage, columns, indexes, ...rest });
  }

  addColumn(table: Table, column: Column): void {
    if (table.columns.some(({ name }) => name.toLowerCase() === column.name.toLowerCase())) {
      throw new SqlError(2705, `Column name '${column.name}' is specified more than once.`);
    }
    for (const declaration of declarationsOf(column, table.columns.push(column) - 1)) {
      this.sqlite.run(`ALTER TABLE ${table.storage} ADD ${declaration}`);
    }
  }

  /** Each value is converted to the new type. */
  alterColumn(table: Table, column: Column): void {
    const { storage, compared, name, indexed, description } = columnOf(table, column.name);
    const rows = this.run(
      [{ sql: `SELECT rowid, CAST(${storage} AS TEXT) FROM ${table.storage}`, values: [] }],
      'ROLLBACK',
    );
    const sql = `UPDATE ${table.storage} SET ${storage} = ?, ${compared} = ? WHERE rowid = ?`;
    this.run(
      rows.map(([id, value]) => ({ sql, values: [...bothForms(column, value as Value), id!] })),
      'COMMIT',
    );
    table.columns[table.columns.findIndex((one) => one.name === name)] = { ...column, name, indexed, description };
  }

  addIndex(table: Table, index: Index): void {
    const { name, columns, unique, filtered } = index;
    if (table.indexes.some((other) => other.name === name))
      throw new SqlError(1913, `An index '${name}' exists already.`);
    // To SQL Server's unique indexes, NULL is a value like any other.
    const parts = columns
      .map((column) => columnOf(table, column))
      .map(({ compared, nullable }) => (unique && nullable && !filtered ? `COALESCE(${compared}, x'00')` : compared));
    const sql = `CREATE ${unique ? 'UNIQUE ' : ''}INDEX i${this.created++} ON ${table.storage} (${parts.join()})`;
    this.run([{ sql, values: [] }], 'COMMIT');
    table.indexes.push(index);
    table.columns.find((column) => column.name === columnOf(table, columns[0]!).name)!.indexed ||= !filtered;
  }

  dropTable(name: string): void {
    this.sqlite.run(`DROP TABLE ${this.table(name).storage}`);
    this.tables.delete(qualified(name));
  }

  insert(name: string, rows: Cells[]): void {
    const table = this.table(name);
    this.run(
      rows.map((row) => insertion(table, row)),
      'COMMIT',
    );
  }

  /** Changes the rows whose cells are exactly those of `where`. */
  update(name: string, where: Cells, changes: Cells): void {
    const table = this.table(name);
    const terms = (cells: Cells, operator: string) =>
      Object.keys(cells)
        .map((column) => columnOf(table, column))
        .flatMap(({ storage, compared }) => [`${storage} ${operator} ?`, `${compared} ${operator} ?`]);
    const values = [changes, where].flatMap((cells) =>
      Object.entries(cells).flatMap(([column, value]) => bothForms(columnOf(table, column), value)),
    );
    const condition = ['TRUE', ...terms(where, 'IS')].join(' AND ');
    const sql = `UPDATE ${table.storage} SET ${terms(changes, '=').join(', ')} WHERE ${condition}`;
    this.run([{ sql, values }], 'COMMIT');
  }

  /** All rows, ordered by the first column and then the next. Integers come as text, so that none is rounded. */
  rows(name: string): Record<string, string | null>[] {
    const { storage, columns } = this.table(name);
    const cells = columns.map((_, n) => `CAST(c${n} AS BLOB)`).join(', ');
    const sql = `SELECT ${cells} FROM ${storage} ORDER BY ${columns.map((_, n) => `c${n}`).join(', ')}`;
    return this.run([{ sql, values: [] }], 'ROLLBACK').map((row) =>
      Object.fromEntries(columns.map((column, n) => [column.name, row[n] as string | null])),
    );
  }

  /**
   * Runs the queries as one, and returns the last one's rows. SQLite has one connection here, so a client's transaction
   * is a list of writes, which is run ahead of each of its statements and rolled back again, until it commits.
   */
  run(queries: Query[], end: 'COMMIT' | 'ROLLBACK'): SqlValue[][] {
    let last: Query | undefined;
    this.sqlite.run('BEGIN');
    try {
      const results = queries.map((query) => this.sqlite.exec((last = query).sql, query.values));
      this.sqlite.run(end);
      // A text that is asked for as a blob keeps a byte order mark or a NUL, which sql.js would drop.
      const asText = (cell: SqlValue): SqlValue => (cell instanceof Uint8Array ? Buffer.from(cell).toString() : cell);
      return results.at(-1)?.[0]?.values.map((row) => row.map(asText)) ?? [];
    } catch (error) {
      this.sqlite.run('ROLLBACK');
      if (!String(error).includes('UNIQUE')) throw error;
      throw new SqlError(2627, `Violation of a UNIQUE constraint, in the row (${String(last?.values[0])}).`, 14);
    }
  }
}
