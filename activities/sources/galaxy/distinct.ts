// Kingdee has no DISTINCT, so each call asks for a row with a value that has not been seen yet.
import { isOneOf } from '../../../strategies/schema/conditions.js';
import type { Cell } from '../source.js';
import type { BillQuery, GalaxyClient } from './client.js';

/** One row for each value of the query's first field, which must be text, up to the query's limit. */
export async function firstOfEach(client: GalaxyClient, query: BillQuery): Promise<Map<string, Cell[]>> {
  const [field] = query.fields;
  const found = new Map<string, Cell[]>();
  while (found.size < query.limit) {
    const unseen = found.size > 0 ? isOneOf(`${field} not`, [...found.keys()]) : `${field} is not null`;
    const { rows } = await client.query({ ...query, conditions: [...(query.conditions ?? []), unseen], limit: 1 });
    const [value, ...others] = rows[0] ?? [];
    if (typeof value !== 'string' || found.has(value)) break;
    found.set(value, others);
  }
  return found;
}
