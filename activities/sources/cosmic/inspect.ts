// What `check` asks of an API.
import { entriesOf, type ApiQuery } from '../../../strategies/api-query.js';
import { asWallTime, cellOf, isKey, linesOf } from './cells.js';
import type { ApiPage, ApiRow, CosmicClient } from './client.js';
import { firstPage, ignoredDates, later, within } from './inputs.js';
import { createSurvey } from './survey.js';

export interface Inspection extends Omit<ApiPage, 'lastPage'> {
  /** The fields that the rows of the first page have, and how many lines. */
  keys: string[];
  lines: number;
  /** The query's fields that none of those rows has. With no rows there is no telling, and this is empty. */
  missingFields: string[];
}

/** Cosmic never refuses a field, so a misspelt one shows only by its absence from the rows. */
export async function inspectApi(client: CosmicClient, query: ApiQuery, signal?: AbortSignal): Promise<Inspection> {
  const { rows, totalCount, filter, startedAt } = await client.page(query, 1, query.pageSize, signal);
  const survey = createSurvey(query, query.fields);
  survey.add(rows);
  const lines = rows.flatMap((row) => linesOf(query, row));
  const entries = entriesOf(query);
  const keys = [...rows.map((row) => [row]), ...lines].flatMap((line) =>
    line.flatMap((row, depth) => Object.keys(row).map((key) => [...entries.slice(0, depth), key].join('.'))),
  );
  const missingFields = query.fields.filter((field) => survey.lacks(field));
  return { rows, keys: [...new Set(keys)], lines: lines.length, missingFields, totalCount, filter, startedAt };
}

/** An input `misses` bills when it is bound to another field, or goes by another time zone. */
export async function tryTimeInput(
  client: CosmicClient,
  query: ApiQuery,
  date: string,
  sample: ApiRow[],
): Promise<'works' | 'ignored' | 'misses'> {
  if ((await ignoredDates(client, query, [date])).length > 0) return 'ignored';
  const timeOf = (row: ApiRow): string => String(asWallTime(cellOf(row, date) ?? '', client.connection.timeZone));
  const times = sample
    .map(timeOf)
    .filter((time) => isKey(time) && /^\d{4}-/.test(time))
    .sort();
  // Of two, since one may be edited meanwhile.
  for (const time of [times.at(-1), times[0]]) {
    if (time === undefined) return 'works';
    const range = { from: later(time, -1), to: later(time, 1) };
    const page = await firstPage(client, within(client, query, date, range), query.pageSize);
    if (page?.lastPage === false || page?.rows.some((row) => timeOf(row) === time)) return 'works';
  }
  return 'misses';
}
