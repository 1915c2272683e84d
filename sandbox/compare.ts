// Compares a table with a simulator's own data. It shares no code with kdflow's mapper, whose mistakes it must show.
import type { Connection } from 'mysql2/promise';
import pg from 'pg';

export interface ComparedColumn {
  name: string;
  /** The key under which the simulator's rows hold the value. */
  from: string;
  type: string;
}

type Plain = Record<string, unknown>;

export interface Comparison {
  rows: number;
  /** Empty if the table is equal. */
  differences: string[];
}

/** `key` is one of the columns. The connection must give dates and big numbers as text. */
export async function compareTable(
  mysql: Pick<Connection, 'query' | 'escapeId'>,
  { table, columns, key, where = 'TRUE' }: { table: string; columns: ComparedColumn[]; key: string; where?: string },
  expected: Iterable<Plain>,
): Promise<Comparison> {
  const [found] = await mysql.query(`SELECT * FROM ${mysql.escapeId(table)} WHERE ${where}`);
  return compareRows({ table, columns, key }, found as Plain[], expected);
}

/** Under the mirror's own names, written without quotes as an analyst would. Every cell is text. */
export async function readPostgres(client: pg.Client, table: string, columns: ComparedColumn[]): Promise<Plain[]> {
  const cells = columns.map(
    ({ name, type }) => `${name}${type === 'boolean' ? '::int' : ''}::text AS ${pg.escapeIdentifier(name)}`,
  );
  return (await client.query<Plain>(`SELECT ${cells.join(', ')} FROM ${table}`)).rows;
}

export function compareRows(
  { table, columns, key }: { table: string; columns: ComparedColumn[]; key: string },
  found: Plain[],
  expected: Iterable<Plain>,
): Comparison {
  const keyField = columns.find(({ name }) => name === key)!.from;
  const stored = new Map(found.map((row) => [textOf(row[key]), row]));
  const differences = stored.size === found.length ? [] : [`${table} repeats a key`];
  let rows = 0;
  for (const source of expected) {
    const id = textOf(source[keyField]);
    const row = stored.get(id);
    rows++;
    if (!stored.delete(id)) differences.push(`${table} lacks row ${id}`);
    for (const { name, from, type } of row ? columns : []) {
      const [want, got] = [wantedCell(source[from], type), storedCell(row![name], type)];
      if (want !== got)
        differences.push(`${table} row ${id}, ${name}: ${JSON.stringify(got)}, not ${JSON.stringify(want)}`);
    }
  }
  for (const id of stored.keys()) differences.push(`${table} has an extra row ${id}`);
  return { rows, differences };
}

/** A simulator's value and a table's, spelled so that they are the same text if the cell is right. */
export const wantedCell = (value: unknown, type: string): string | null => spelled(wanted(value, type), type);
export const storedCell = (value: unknown, type: string): string | null => spelled(textOf(value), type);

function textOf(value: unknown): string | null {
  return value === null || value === undefined ? null : `${value as string}`;
}

function wanted(value: unknown, type: string): string | null {
  const text = textOf(value);
  if (text === null || /^\s*$/.test(text) || (type === 'id' && text === '0')) return null;
  return type === 'boolean' ? String(Number(value)) : text;
}

/** Without the differences that are only spelling: a T in a time, and zeros that end a fraction. */
function spelled(text: string | null, type: string): string | null {
  if (text === null || !['decimal', 'integer', 'date', 'datetime'].includes(type)) return text;
  const trimmed = text.includes('.') ? text.replace(/\.?0*$/, '') : text;
  return trimmed.replace('T', ' ').replace(/ 00:00:00$/, '');
}
