// Cuts a large list into stretches of its first change date, oldest first, so that a job can stop between them.
// An edit only moves a bill to a later stretch, so none is skipped.
import { DateTime } from 'luxon';
import type { ApiQuery } from '../../../strategies/model.js';
import type { WallTime, Window } from '../../contract/ranges.js';
import { toWallTime } from '../wall-time.js';
import type { ApiPage, CosmicClient } from './client.js';
import { EARLIEST, firstPage, ignoredDates, later, within } from './inputs.js';

const PAGES_IN_A_STRETCH = 50;
const TRIES_AT_A_STILL_COUNT = 3;

export interface Stretches {
  /** Whether the API selects by the date, and every bill has one. */
  work(): Promise<boolean>;
  /** Where the stretch that begins there should end. Undefined for the last. */
  endOf(from?: WallTime): Promise<WallTime | undefined>;
}

export const isLarge = ({ changeDates, pageSize, maxRows }: ApiQuery, total = 0): boolean =>
  changeDates.length > 0 && total > Math.min(PAGES_IN_A_STRETCH * pageSize, maxRows);

export function stretchesOf(client: CosmicClient, query: ApiQuery, signal?: AbortSignal): Stretches {
  const date = query.changeDates[0]!;
  const most = Math.min(PAGES_IN_A_STRETCH * query.pageSize, query.maxRows / 2);
  const count = (range: Window): Promise<ApiPage | undefined> =>
    firstPage(client, within(client, query, date, range), 1, signal);
  const total = async (): Promise<number | undefined> => (await client.page(query, 1, 1, signal)).totalCount;

  return {
    async work() {
      if ((await ignoredDates(client, query, [date], signal)).length > 0) return false;
      let before = await total();
      for (let tries = 0; tries < TRIES_AT_A_STILL_COUNT; tries++) {
        const [dated, after] = [(await count({}))?.totalCount, await total()];
        if (after === before) return dated === after;
        before = after;
      }
      return false;
    },

    async endOf(from = EARLIEST) {
      const rest = await count({ from });
      if (!rest?.totalCount || rest.totalCount <= most) return undefined;
      const seconds = (time: WallTime): number => DateTime.fromSQL(time, { zone: 'utc' }).toSeconds();
      const now = toWallTime(rest.startedAt, client.connection.timeZone);
      let [short, long, inLong] = [0, seconds(now) - seconds(from), rest.totalCount];
      while (long - short > 1) {
        const length = Math.floor((short + long) / 2);
        const bills = (await count({ from, to: later(from, length) }))?.totalCount ?? Infinity;
        if (bills > most) [long, inLong] = [length, bills];
        else if (bills >= most / 4) return later(from, length);
        else short = length;
      }
      // Many bills share one second, as after an import. If all do, or the end is ignored, there is no cutting them.
      return inLong < rest.totalCount ? later(from, long + 1) : undefined;
    },
  };
}
