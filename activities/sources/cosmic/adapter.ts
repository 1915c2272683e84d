import type { ApiQuery } from '../../../strategies/model.js';
import { asSettings, type Adapter, type Asked, type Prices, type Pricing } from '../adapter.js';
import { readWhole, RECENT_DAYS, timesRead } from '../prices.js';
import { checkApi } from './check.js';
import type { CosmicClient } from './client.js';
import { cosmicSource } from './source.js';

/** Its pages overlap, so that a moving list skips nothing. */
const NEW_IN_A_PAGE = 0.85;

export function apiAdapter(client: CosmicClient, query: ApiQuery): Adapter {
  return {
    about: { source: query.path, filter: asSettings(query.data), dataCentre: client.connection.accountId },
    chosenBy: 'filter',
    pageSize: query.pageSize,
    pagesBills: true,
    open: (context, kinds, rows) =>
      cosmicSource(rows ? firstRowsOnly(client, rows + 1) : client, query, context, kinds),
    check: () => checkApi(client, query),
    price: (pricing) => priceApi(pricing, query),
  };
}

/** The client, with every API seeming to end after the page that holds this many rows. */
function firstRowsOnly(client: CosmicClient, rows: number): CosmicClient {
  return {
    ...client,
    async page(api, pageNo, pageSize, signal) {
      const page = await client.page(api, pageNo, pageSize, signal);
      if ((page.totalCount ?? Infinity) <= rows) return page;
      const reached = (pageNo - 1) * pageSize + page.rows.length;
      return { ...page, totalCount: undefined, lastPage: reached >= rows || page.lastPage };
    },
  };
}

/** Its pages and its counts are of bills. */
async function priceApi({ strategy, source, ago, rows }: Pricing, query: ApiQuery): Promise<Prices> {
  const { changeDates, pageSize } = query;
  const { byDate } = source.counter!;
  const all = (query.lineKey && (await source.counter!.count({}))) || rows;
  const reading = (bills: number, scans = 1): Asked => ({
    rows: all && (bills * rows) / all,
    calls: scans * (Math.floor(bills / (NEW_IN_A_PAGE * pageSize)) + 1),
  });
  if (changeDates.length === 0 || (await byDate!.ignored(changeDates)).length > 0) return readWhole(reading(all));

  const billsOfLast = async (days: number): Promise<number> =>
    (await byDate!.countFrom(changeDates[0]!, ago(days))) ?? all;
  return {
    sync: { calls: changeDates.length + 1, rows: 0 },
    lightSync: { calls: changeDates.length, rows: 0 },
    changes: reading(((await billsOfLast(RECENT_DAYS)) / RECENT_DAYS) * timesRead(strategy)),
    reconcile: async (days) => (days ? reading(await billsOfLast(days), changeDates.length) : reading(all)),
  };
}
