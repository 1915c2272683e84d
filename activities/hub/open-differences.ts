import type { Facts } from '../contract/health.js';
import type { Sql } from '../mysql/database.js';
import { summariseUnsettled } from './unsettled.js';

export async function summariseOpenDifferences(db: Sql, strategy: string): Promise<Facts['differences']> {
  const { differing, unproven, examples, held } = await summariseUnsettled(db, strategy);
  return { differing: differing + held.count, unproven, examples: [...held.examples, ...examples] };
}
