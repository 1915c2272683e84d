// How the stand-in recognises a statement, and what it makes of one.
import type { Value } from './columns.js';
import { SqlError } from './errors.js';
import type { Parameters } from './requests.js';
import type { Query, Store, Table } from './store.js';
import type { ResultSet } from './tokens.js';

/** A query that the stand-in knows, ready to run. */
export type Plan =
  | { kind: 'ping' | 'describe'; table?: Table; results: ResultSet[] }
  | { kind: 'select' | 'lock'; table: Table; query: Query; columns: ResultSet['columns'] }
  | { kind: 'update'; table: Table; query: Query }
  | { kind: 'write'; table: Table; queries: Query[] }
  | { kind: 'define'; table?: Table; run: () => void }
  | { kind: 'kill'; table?: Table };

export type Parts = Record<string, string | undefined>;
export type Planner = (parts: Parts, store: Store, parameters: Parameters) => Plan;

export const NAME: string = String.raw`\[(?:[^\]]|\]\])+\]`;
/** Matches this T-SQL with any spacing. `{name}` stands for one of `patterns`, and for the same text each time. */
export function shapeWith(patterns: Record<string, string>, template: string): RegExp {
  const seen = new Set<string>();
  const source = template
    .replace(/[.*+()[\]]/g, '\\$&')
    .replace(/\s+/g, '\\s+')
    .replace(/\{(\w+)\}/g, (_, name: string) => {
      if (seen.has(name)) return `\\k<${name}>`;
      seen.add(name);
      return `(?<${name}>${patterns[name]})`;
    });
  return new RegExp(`^\\s*(?:SET DEADLOCK_PRIORITY LOW;\\s*)?${source}\\s*$`);
}

export function unquote(name = ''): string {
  return name.replace(new RegExp(NAME, 'g'), (part) => part.slice(1, -1).replaceAll(']]', ']'));
}

export function parameter(parameters: Parameters, name: string): Value {
  const value = parameters.get(name);
  if (value === undefined) throw new SqlError(137, `Must declare the scalar variable "${name}".`, 15);
  return value;
}

/** The rows of a VALUES list. */
export function listed({ rows = '' }: Parts, parameters: Parameters): Value[][] {
  const valueOf = (term: string) => (/^\d+$/.test(term) ? Number(term) : parameter(parameters, term));
  return [...rows.matchAll(/\((.+?)\)/g)].map(([, terms = '']) => terms.split(', ').map(valueOf));
}

export function valuesList(rows: Value[][]): Query {
  const values = rows.flat().map((value) => (typeof value === 'bigint' ? String(value) : value));
  return { sql: `(VALUES ${rows.map((row) => `(${row.map(() => '?').join()})`).join()}) AS v`, values };
}
