// What `check` asks of an API.
import { entriesOf, type ApiQuery } from '../../../strategies/api-query.js';
import { linesOf, timeOf } from './cells.js';
import type { ApiPage, ApiRow, CosmicClient } from './client.js';
import { firstPage, ignoresDate, widened, within } from './inputs.js';
import { createSurvey } from './survey.js';

export interface Inspection extends Omit<ApiPage, 'lastPage'> {
  /** The fields that the rows of the first page have, and how many lines. */
  keys: string[];
  lines: number;
  /** The query's fields that none of those rows has. With no rows there is no telling, and this is empty. */
  missingFields: string[];
}

/** Cosmic never refuses a field, so a misspelt one shows only by its absence from the rows. */
export async function inspectApi(client: CosmicClient, query: ApiQuery): Promise<Inspection> {
  const { rows, totalCount, filter, startedAt } = await client.page(query, 1, query.pageSize);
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
  if (await ignoresDate(client, query, date)) return 'ignored';
  const timesOf = (rows: ApiRow[]): string[] => rows.map((row) => timeOf(row, date, client.connection.timeZone));
  const times = timesOf(sample).filter((time) => /^\d{4}-/.test(time));
  times.sort();
  // Of two, since one may be edited meanwhile.
  for (const time of [times.at(-1), times[0]]) {
    if (time === undefined) return 'works';
    const page = await firstPage(
      client,
      within(client, query, date, widened({ from: time, to: time })),
      query.pageSize,
    );
    if (page?.lastPage === false || timesOf(page?.rows ?? []).includes(time)) return 'works';
  }
  return 'misses';
}
