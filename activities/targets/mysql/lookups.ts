import type { Column, Lookup } from '../../../strategies/model.js';
import type { Awaited } from '../../hub/waiting-letters.js';
import type { Session, Stored } from '../../databases/mysql/database.js';
import { lists, literal, quoteName } from '../../databases/mysql/statements.js';

/** The distinct values that each code finds. MySQL's match ignores case and may coerce, so the exact one is made here. */
export async function lookUp(db: Session, lookup: Lookup, codes: string[]): Promise<Map<string, Set<Stored>>> {
  const match = quoteName(lookup.match);
  const found = new Map<string, Set<Stored>>();
  for (const list of lists(db, codes.map(literal))) {
    const select = `SELECT ${match}, ${quoteName(lookup.value)} FROM ${quoteName(lookup.table)} WHERE ${match} IN (${list})`;
    for (const [code, value = null] of await db.arrays(select)) {
      found.set(String(code), (found.get(String(code)) ?? new Set()).add(value));
    }
  }
  return found;
}

export async function arrivals(
  db: Session,
  columns: Column[],
  awaited: Awaited[],
): Promise<(codes: Awaited) => boolean> {
  const found = new Map<string, Map<string, Set<Stored>>>();
  for (const { name, lookup } of columns) {
    if (lookup) found.set(name, await lookUp(db, lookup, [...new Set(awaited.flatMap((codes) => codes[name] ?? []))]));
  }
  return (codes) => Object.entries(codes).some(([column, code]) => found.get(column)?.get(code)?.size === 1);
}
