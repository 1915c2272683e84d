// Asks an API for less than its whole list. It may ignore or refuse any input, so no answer is taken on trust.
import { DateTime } from 'luxon';
import type { ApiQuery } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import type { WallTime, Window } from '../../contract/ranges.js';
import { ignoring, QueryRefused } from '../faults.js';
import { asWallTime } from './cells.js';
import type { ApiPage, CosmicClient } from './client.js';

/** Some APIs need both ends of a range. */
export const EARLIEST = '1970-01-02 00:00:00';
const LATEST = '2099-12-31 23:59:59';
/** No bill has changed since. */
const FUTURE = '2099-01-01 00:00:00';

const namesFor = ({ inputs = {} }: ApiQuery, field: string): string[] | undefined =>
  Object.entries(inputs).find(([name]) => sameName(name, field))?.[1];

export function timeInputs(query: ApiQuery, date: string): string[] {
  return namesFor(query, date) ?? [`start_${date}`, `end_${date}`];
}

/** A wall time so many seconds later, in whole seconds. */
export const later = (time: WallTime, seconds: number): WallTime =>
  DateTime.fromSQL(time, { zone: 'utc' }).plus({ seconds }).toISO()!.slice(0, 19).replace('T', ' ');

/** A second wider at each end, since whether an API includes the ends is not known. */
export const widened = ({ from, to }: Window): Window => ({ from: from && later(from, -1), to: to && later(to, 1) });

/** The query for a range of one date. A narrower range in its own `data` stays. Undefined if there is no such input. */
export function within(client: CosmicClient, query: ApiQuery, date: string, range: Window): ApiQuery | undefined {
  const [start, end] = timeInputs(query, date);
  if (!start) return undefined;
  const { from = EARLIEST, to = LATEST } = range;
  const data = { ...query.data };
  function narrow(input: string, time: WallTime, isWider: (own: string) => boolean): void {
    const own = data[input];
    if (typeof own !== 'string' || own === '*' || isWider(String(asWallTime(own, client.connection.timeZone))))
      data[input] = time;
  }
  narrow(start, from, (own) => own < from);
  if (end) narrow(end, to, (own) => own > to);
  return { ...query, data };
}

/** The query for a list of one field's values. Undefined if there is no such input, or its own `data` uses it. */
export function among(query: ApiQuery, field: string, values: string[]): ApiQuery | undefined {
  const [input] = namesFor(query, field) ?? [field];
  return input && !(input in query.data) ? { ...query, data: { ...query.data, [input]: values } } : undefined;
}

const isRefused = (error: unknown): boolean => error instanceof QueryRefused;

/** Undefined if the API has no such input, or refuses it. */
export async function firstPage(client: CosmicClient, query?: ApiQuery, size = 1): Promise<ApiPage | undefined> {
  return query && client.page(query, 1, size).catch(ignoring(isRefused));
}

export const totalOf = async (client: CosmicClient, query: ApiQuery): Promise<number | undefined> =>
  (await client.page(query, 1, 1)).totalCount;

/** Whether the API does not select by this date. It costs a call. */
export async function ignoresDate(client: CosmicClient, query: ApiQuery, date: string): Promise<boolean> {
  return (await firstPage(client, within(client, query, date, { from: FUTURE })))?.rows.length !== 0;
}
