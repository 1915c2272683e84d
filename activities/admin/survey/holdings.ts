// What a tenant holds: its organisations, books and currencies, and a form's bills in each organisation.
import type { FormQuery, Mirror } from '../../../strategies/model.js';
import { ignoring } from '../../sources/faults.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { isRefusal } from '../../sources/galaxy/diagnose.js';
import { firstOfEach } from '../../sources/galaxy/distinct.js';
import { isEqual } from '../../sources/galaxy/filter.js';
import { readRecords, type RecordList } from '../../sources/galaxy/records.js';
import { withTenantKeys } from '../../sources/galaxy/tenant-keys.js';
import { asFormQuery } from '../../sources/keyed/list.js';
import { LISTS } from '../../sources/keyed/report-lists.js';
import type { Cell } from '../../sources/source.js';
import type { ServerTraits } from './server.js';

export interface Listed {
  code: string;
  name: string;
  /** A book's. */
  currency?: string;
}

/** Each is absent if Kingdee refuses that list. */
export type TenantLists = Partial<Record<'organisations' | 'books' | 'currencies', Listed[]>>;

export interface Bills {
  bills: number;
  /** There are more, on a server that does not count. */
  orMore?: boolean;
  /** The earliest business date. */
  since?: string;
}

export interface Holding extends Bills {
  /** They are bills, and not base data or balances. */
  isDated: boolean;
  by: 'organisation' | 'book';
  each: (Bills & { code: string })[];
}

const MOST_ORGANISATIONS = 200;
const CURRENCIES = { form: 'BD_Currency', key: 'FCURRENCYID', optionalFields: ['FName'] };

export async function readLists(client: GalaxyClient): Promise<TenantLists> {
  async function read(list: Pick<RecordList, 'form' | 'key' | 'optionalFields'>): Promise<Listed[] | undefined> {
    const rows = await readRecords(client, { ...list, numericKey: true, fields: ['FNumber'] }).catch(
      ignoring(isRefusal),
    );
    return rows?.map((row) => ({ code: row.FNumber!, name: row.FName ?? '', currency: row['FCurrencyID.FNumber'] }));
  }
  return {
    organisations: await read(LISTS.organisation),
    books: await read(LISTS.book),
    currencies: await read(CURRENCIES),
  };
}

/** By the server's count, or else as many as one page shows. `key` is on the header. */
export async function countBills(
  client: GalaxyClient,
  { counts }: ServerTraits,
  { form, billKey: key, conditions }: Pick<FormQuery, 'form' | 'billKey' | 'conditions'>,
): Promise<Bills> {
  if (counts !== 'refused' && counts !== 'wrong') {
    const answer = await client.query({ form, fields: ['count(1)'], conditions, limit: 0 }).catch(ignoring(isRefusal));
    const count = String(answer?.rows[0]?.[0]);
    if (/^\d+$/.test(count)) return { bills: Number(count) };
  }
  const call = { form, fields: [key], orderBy: [key], conditions };
  const { length: bills } = (await client.query({ ...call, limit: client.connection.pageSize })).rows;
  const orMore = bills > 0 && (await client.query({ ...call, startRow: bills, limit: 1 })).rows.length > 0;
  return { bills, ...(orMore && { orMore }) };
}

/** `unusable` are the fields that Kingdee does not give, or masks. */
export async function readHolding(
  given: GalaxyClient,
  traits: ServerTraits,
  { source, orgField, businessDate, columns, header }: Mirror,
  unusable: string[],
): Promise<Holding | undefined> {
  if (source.type !== 'galaxy' && source.type !== 'list') return undefined;
  const client = withTenantKeys(given, source.tenantKeys);
  const { form, billKey } = source.type === 'list' ? asFormQuery(source) : source;
  const count = (...conditions: string[]): Promise<Bills> => countBills(client, traits, { form, billKey, conditions });
  // A condition on a line's field would count lines.
  const usable = (field?: string): string[] =>
    columns.flatMap(({ name, from }) =>
      from === field && header.includes(name) && !unusable.includes(from) ? from : [],
    );
  const [[org], dates] = [usable(orgField), usable(businessDate).slice(0, 1)];
  const dayOf = (cell?: Cell) => (typeof cell === 'string' ? { since: cell.slice(0, 10) } : {});

  const by = /book/i.test(orgField ?? '') ? 'book' : 'organisation';
  const all = { ...(await count()), isDated: businessDate !== undefined, by } as const;
  if (all.bills === 0) return { ...all, each: [] };
  const earliest = { form, orderBy: dates, limit: 1 };
  const [first] = dates.length > 0 ? (await client.query({ ...earliest, fields: dates })).rows : [];
  const each: Holding['each'] = [];
  const firsts =
    org && (await firstOfEach(client, { ...earliest, fields: [org, ...dates], limit: MOST_ORGANISATIONS }));
  for (const [code, [date]] of firsts || []) each.push({ code, ...(await count(isEqual(org!, code))), ...dayOf(date) });
  return { ...all, ...dayOf(first?.[0]), each: each.sort((a, b) => a.code.localeCompare(b.code, 'en')) };
}
