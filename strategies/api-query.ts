// What a strategy asks of a Cosmic query API.
import { sameName } from './problems.js';
import type { Query } from './queries.js';

/** A line's field begins with the name of its entry, as the lineKey does: `billentry.qty`. */
export interface ApiQuery extends Query {
  type: 'cosmic';
  path: string;
  method: 'POST' | 'GET';
  data: Record<string, unknown>;
  pageSize: number;
  maxRows: number;
  /** The inputs that select by a field, where they do not have the usual names. None, if the list is empty. */
  inputs?: Record<string, string[]>;
  /** A bill is given only if each of these header fields holds one of its values. An API may ignore an input, so rows are tested. */
  only?: { field: string; values: string[] }[];
}

/** The nested lists that lead from a bill to its lines. */
export const entriesOf = ({ lineKey = '' }: Pick<Query, 'lineKey'>): string[] => lineKey.split('.').slice(0, -1);

/** How many entries down a field lies, and its name there. */
export function placeOf(query: Pick<Query, 'lineKey'>, field: string): { depth: number; name: string } {
  const [entries, parts] = [entriesOf(query), field.split('.')];
  let depth = 0;
  while (depth < Math.min(entries.length, parts.length - 1) && sameName(entries[depth]!, parts[depth]!)) depth++;
  return { depth, name: parts.slice(depth).join('.') };
}
