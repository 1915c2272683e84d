// The server judges a view before anything is made, on queries that stand in for the tables and views to come.
import { withoutTexts } from '../../../strategies/schema/conditions.js';
import { refusalOf } from '../../hub/views.js';
import type { Sql } from '../../mysql/database.js';
import { quoteName } from '../../mysql/statements.js';
import { serverWords } from './table-trial.js';

const NAME = '`[^`]+`|[\\p{L}\\p{N}_$]+';
/** In a list of tables, what may follow one that has no alias. */
const NO_ALIAS = 'WHERE|ON|USING|JOIN|LEFT|RIGHT|INNER|CROSS|NATURAL|STRAIGHT_JOIN|GROUP|HAVING|ORDER|LIMIT|UNION';
const ALIAS = `\\s+(?:AS\\s+)?(?!(?:${NO_ALIAS})\\b)(?:${NAME})`;
const TABLE = new RegExp(`(${NAME})(${ALIAS})?`, 'giu');
const TABLES = new RegExp(`(?<=\\b(?:FROM|JOIN)\\s+)${TABLE.source}(?:\\s*,\\s*${TABLE.source})*`, 'giu');

interface Mention {
  name: string;
  start: number;
  end: number;
  hasAlias: boolean;
}

function mentionsIn(select: string): Mention[] {
  return [...withoutTexts(select).matchAll(TABLES)].flatMap((list) =>
    [...list[0].matchAll(TABLE)].map(({ 1: written, 2: alias, index }) => ({
      name: written!.replaceAll('`', ''),
      start: list.index + index,
      end: list.index + index + written!.length,
      hasAlias: alias !== undefined,
    })),
  );
}

export const namesRead = (select: string): string[] => mentionsIn(select).map(({ name }) => name);

/** `future` has a query for each name, in lower case, that is about to change, and null for one that will not be there. */
export async function whyViewIsRefused(
  db: Sql,
  select: string,
  future: ReadonlyMap<string, string | null>,
): Promise<{ refusal?: string; standIn: string }> {
  let standIn = select;
  for (const { name, start, end, hasAlias } of mentionsIn(select).toReversed()) {
    const query = future.get(name.toLowerCase());
    if (query === null) return { standIn, refusal: `it reads ${name}, which is dropped or depends on this view` };
    if (query)
      standIn = `${standIn.slice(0, start)}(${query})${hasAlias ? '' : ` ${quoteName(name)}`}${standIn.slice(end)}`;
  }
  // A query may have these, but a view may not.
  if (/[@?]/.test(withoutTexts(select).replace(/`[^`]*`/g, ''))) return { standIn, refusal: 'it has a variable' };
  const fault = await refusalOf(db, standIn);
  return { standIn, refusal: fault && serverWords(fault) };
}
