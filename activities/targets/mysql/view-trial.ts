// The server judges a view before anything is made, on queries that stand in for the tables and views to come.
import { withoutTexts } from '../../../strategies/schema/conditions.js';
import { mentionsIn, namesRead } from '../../../strategies/load/business-views/reading.js';
import { refusalOf } from '../../hub/views.js';
import type { Sql } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { serverWords } from './table-trial.js';

/** `queries` has one for each name, in lower case, that it stands in for. */
export function withStandIns(sql: string, queries: ReadonlyMap<string, string | null>): string {
  return mentionsIn(sql).reduceRight((whole, { name, start, end, hasAlias }) => {
    const query = queries.get(name.toLowerCase());
    const alias = hasAlias ? '' : ` ${quoteName(name)}`;
    return query ? `${whole.slice(0, start)}(${query})${alias}${whole.slice(end)}` : whole;
  }, sql);
}

/** `future` has a query for each name that is about to change, and null for one that will not be there. */
export async function whyViewIsRefused(
  db: Sql,
  select: string,
  future: ReadonlyMap<string, string | null>,
): Promise<{ refusal?: string; standIn: string }> {
  const standIn = withStandIns(select, future);
  const missing = namesRead(select).find((name) => future.get(name.toLowerCase()) === null);
  if (missing) return { standIn, refusal: `it reads ${missing}, which is dropped or depends on this view` };
  // A query may have these, but a view may not.
  if (/[@?]/.test(withoutTexts(select).replace(/`[^`]*`/g, ''))) return { standIn, refusal: 'it has a variable' };
  const fault = await refusalOf(db, standIn);
  return { standIn, refusal: fault && serverWords(fault) };
}
