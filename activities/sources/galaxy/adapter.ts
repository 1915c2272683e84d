import type { ColumnType, FormQuery } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import type { Window } from '../../contract/ranges.js';
import type { Adapter, Prices, Pricing } from '../adapter.js';
import { CALLS_OF_AN_IDLE_SYNC, syncsPerDay } from '../daily-calls.js';
import { add, paged, readWhole, RECENT_DAYS, timesRead } from '../prices.js';
import type { Source } from '../source.js';
import { checkBillTypes } from './check/bill-types.js';
import { checkForm } from './check/form.js';
import type { GalaxyClient } from './client.js';
import { galaxySource } from './source.js';
import { withTenantKeys } from './tenant-keys.js';

const SMALLEST_PAGE = 100;
/** Reading a range's keys ends with its last bill again, and an empty page. */
const CALLS_TO_END_A_SCAN = 2;
/** A reconcile splits its keys, ends each range, and checks the count. */
const CALLS_AROUND_A_RECONCILE = 20;
/** One to find its first key, one for a page that is not full, and those that end it. */
const CALLS_AROUND_A_RANGE = 2 + CALLS_TO_END_A_SCAN;

export function formAdapter(given: GalaxyClient, query: FormQuery): Adapter {
  const client = withTenantKeys(given, query.tenantKeys);
  const { acctId, pageSize, sessions } = client.connection;
  return {
    about: { source: query.form, filter: query.conditions, dataCentre: acctId },
    chosenBy: 'filter',
    pageSize,
    hasNumericKeys: query.numericKeys.bill,
    open: (context, { text }, rows = Infinity) =>
      galaxySource(client, query, Math.min(pageSize, rows + SMALLEST_PAGE), context, text),
    check: (mirror) => checkForm(client, query, mirror),
    checkRows: () => checkBillTypes(client, query),
    readTypes: () => readTypes(client, query.form),
    probe: { form: query.form, fields: [query.billKey] },
    async price(pricing) {
      if (query.changeDates.length > 0) return priceForm(pricing, pageSize);
      const { ranges, rows = 0 } = await pricing.source.split({}, sessions);
      return readWhole(paged(pageSize, rows, ranges.length * CALLS_AROUND_A_RANGE));
    },
  };
}

export async function readTypes(
  client: GalaxyClient,
  form: string,
): Promise<(field: string) => ColumnType | undefined> {
  const { fields } = await client.metadata(form);
  return (key) => {
    const field = fields.find((one) => sameName(one.key, key));
    return field?.reference ? undefined : field?.type;
  };
}

const rowsOf = async (source: Source, window: Window = {}): Promise<number> =>
  (await source.split(window, 1)).rows ?? 0;

async function priceForm({ strategy, source, ago }: Pricing, pageSize: number): Promise<Prices> {
  const syncs = syncsPerDay(strategy);
  const [all, recent] = [await rowsOf(source), await rowsOf(source, { from: ago(RECENT_DAYS) })];
  const rowsRead = (recent / RECENT_DAYS) * timesRead(strategy);
  const changes = paged(pageSize, rowsRead, Math.min(syncs, rowsRead) * CALLS_TO_END_A_SCAN);
  const open = strategy.kind === 'mirror' && strategy.open && source.where?.(strategy.open.inKingdee);
  if (open) add(changes, 2 * Math.min(syncs, 24), paged(pageSize, await rowsOf(open), CALLS_TO_END_A_SCAN));
  const isSmall = all <= pageSize / 4;
  return {
    sync: { calls: CALLS_OF_AN_IDLE_SYNC, rows: isSmall ? all : 0 },
    lightSync: { calls: 1, rows: 0 },
    changes,
    async reconcile(days) {
      const rows = !days ? all : days === RECENT_DAYS ? recent : await rowsOf(source, { from: ago(days) });
      return paged(pageSize, rows, CALLS_AROUND_A_RECONCILE);
    },
  };
}
