// Cuts a large list into stretches of its first change date, oldest first, so that a job can stop between them.
// An edit only moves a bill to a later stretch, so none is skipped.
import { DateTime } from 'luxon';
import type { ApiQuery } from '../../../strategies/model.js';
import type { WallTime } from '../../contract/ranges.js';
import { toWallTime } from '../wall-time.js';
import type { CosmicClient } from './client.js';
import { EARLIEST, firstPage, ignoresDate, later, totalOf, within } from './inputs.js';

const PAGES_IN_A_STRETCH = 50;
const TRIES_AT_A_STILL_COUNT = 3;

export const isLarge = ({ changeDates, pageSize, maxRows }: ApiQuery, total = 0): boolean =>
  changeDates.length > 0 && total > Math.min(PAGES_IN_A_STRETCH * pageSize, maxRows);

/** Whether the API selects by the date, and every bill has one. */
export async function canStretch(client: CosmicClient, query: ApiQuery): Promise<boolean> {
  const date = query.changeDates[0]!;
  if (await ignoresDate(client, query, date)) return false;
  let before = await totalOf(client, query);
  for (let tries = 0; tries < TRIES_AT_A_STILL_COUNT; tries++) {
    const dated = await firstPage(client, within(client, query, date, {}));
    const after = await totalOf(client, query);
    if (after === before) return dated?.totalCount === after;
    before = after;
  }
  return false;
}

/** Where the stretch that begins there should end. Undefined for the last. */
export async function stretchEnd(
  client: CosmicClient,
  query: ApiQuery,
  from: WallTime = EARLIEST,
): Promise<WallTime | undefined> {
  const most = Math.min(PAGES_IN_A_STRETCH * query.pageSize, query.maxRows / 2);
  const count = (to?: WallTime) => firstPage(client, within(client, query, query.changeDates[0]!, { from, to }));
  const rest = await count();
  if (!rest?.totalCount || rest.totalCount <= most) return undefined;
  const seconds = (time: WallTime): number => DateTime.fromSQL(time, { zone: 'utc' }).toSeconds();
  const now = toWallTime(rest.startedAt, client.connection.timeZone);
  let [short, long, inLong] = [0, seconds(now) - seconds(from), rest.totalCount];
  while (long - short > 1) {
    const length = Math.floor((short + long) / 2);
    const bills = (await count(later(from, length)))?.totalCount ?? Infinity;
    if (bills > most) [long, inLong] = [length, bills];
    else if (bills >= most / 4) return later(from, length);
    else short = length;
  }
  // Many bills share one second, as after an import. If all do, or the end is ignored, there is no cutting them.
  return inLong < rest.totalCount ? later(from, long + 1) : undefined;
}
