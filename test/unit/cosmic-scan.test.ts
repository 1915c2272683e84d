// A list that pages by number, while people work on it.
import { expect, test } from 'vitest';
import { scan } from '../../activities/sources/cosmic/scan.js';
import { cosmicSource } from '../../activities/sources/cosmic/source.js';
import { ORDERS_PATH, type CosmicOptions } from '../../sandbox/cosmic/index.js';
import { Random } from '../../sandbox/galaxy/random.js';
import { billsOf, cosmicAndClient, faultOf } from './kingdee-support.js';

const ORDERS = {
  ...{ type: 'cosmic', path: ORDERS_PATH, method: 'POST', data: {}, pageSize: 20, maxRows: 10_000 },
  ...{ billKey: 'id', lineKey: 'billentry.id', billNumber: 'billno', changeDates: ['modifytime', 'auditdate'] },
  fields: ['id', 'billentry.id', 'billno', 'modifytime', 'auditdate', 'customer_number', 'billentry.qty'],
} as const;

async function setUp(options: CosmicOptions) {
  const { cosmic, client, queries } = await cosmicAndClient(options);
  const context = { absentFields: [], rememberAbsent: async (fields) => void (context.absentFields = fields) };
  const kinds = { dates: ['modifytime', 'auditdate', 'bizdate'], text: ['customer_number'] };
  const source = (changes = {}) => cosmicSource(client, { ...ORDERS, ...changes }, context, kinds);
  async function keys(changes = {}) {
    const met = [];
    for await (const { rows } of scan(client, { ...ORDERS, ...changes })) met.push(...rows.map(({ id }) => id));
    return met;
  }
  const selected = async (selection, changes = {}) =>
    (await billsOf(source(changes).read(selection, {}))).map(({ key }) => key).sort();
  return { cosmic, orders: cosmic.orders, queries, context, source, keys, selected };
}

const SORTS = [undefined, { by: 'id', descending: true }, { by: 'modifytime' }, { by: 'modifytime', descending: true }];
const RUNS = Number(process.env.KDFLOW_PROPERTY_RUNS ?? 1);

test.each([
  {},
  { totalCount: 'missing' },
  { totalCount: 'missing', lastPage: 'missing', pastTheEnd: 'lastPageAgain', pageCap: 15 },
] as const)('with %j, a change before every call voids no scan, and hides no bill', async (options) => {
  const { cosmic, orders, keys, queries } = await setUp({ ...options, orders: 90 });
  const random = new Random(5);
  for (const sort of Array(RUNS).fill(SORTS).flat()) {
    orders.api.sort = sort;
    orders.seed({ bills: Math.max(90 - orders.ids().length, 0) });
    const [before, calls, edited] = [orders.ids(), queries().length, new Set()];
    cosmic.settings.beforeQuery = () => {
      cosmic.settings.clockOffsetMs += 1000;
      edited.add(orders.churn().id);
      // More than a page's overlap goes at once, from either end.
      if (queries().length - calls === 3)
        for (const id of random.pick([orders.ids().slice(0, 12), orders.ids().slice(-12)])) orders.delete(id);
    };
    const met = await keys();
    expect(met).toEqual(expect.arrayContaining(orders.ids().filter((id) => before.includes(id) && !edited.has(id))));
    expect(new Set(met).size).toBe(met.length);
    expect(queries().length - calls).toBeLessThan(before.length / 3);
  }
});

test.each(['number', 'missing'] as const)(
  'where totalCount is %s, a bill that jumps to the first page is read',
  async (totalCount) => {
    const { cosmic, orders, keys, queries } = await setUp({ totalCount, orders: 90 });
    orders.api.sort = { by: 'modifytime', descending: true };
    const ids = orders.ids();
    // The deletion makes up for it, in the pages' offsets and in the number of bills met.
    cosmic.settings.beforeQuery = () => queries().length === 3 && (orders.edit(ids[0], {}), orders.delete(ids.at(-1)));
    const met = await keys();
    expect(met).toContain(ids[0]);
  },
);

test('a list with no fixed order is read until it is whole, or else is a fault', async () => {
  const { cosmic, orders, keys } = await setUp({ orders: 120 });
  orders.api.rows.forEach((row, index) => (row.bizdate = `2026-03-${10 + Math.floor(index / 7)} 00:00:00`));
  orders.api.sort = { by: 'bizdate', looseTies: true };
  for (const totalCount of ['number', 'missing'] as const) {
    cosmic.settings.totalCount = totalCount;
    expect((await keys()).sort()).toEqual(orders.ids());
  }
  cosmic.settings.totalCount = 'number';
  orders.api.sort = { by: 'closestatus', looseTies: true };
  expect(await faultOf(keys())).toMatchObject({ kind: 'Unavailable', message: expect.stringContaining('sort by id') });
});

test('pages too small to overlap still give every bill, and a permission lost in mid-scan gives a fault', async () => {
  const { cosmic, orders, keys } = await setUp({ orders: 13 });
  for (const totalCount of ['number', 'missing'] as const) {
    cosmic.settings.totalCount = totalCount;
    for (const pageSize of [1, 3]) expect(await keys({ pageSize })).toEqual(orders.ids());
    cosmic.plant({ kind: 'empty' }, { after: 1 });
    expect((await faultOf(keys({ pageSize: 5 }))).kind).toBe('Unavailable');
    cosmic.clearFaults();
  }
});

test('bills are passed on before the list has been read', async () => {
  const { source, queries } = await setUp({ orders: 1500 });
  await source({ pageSize: 200 }).read({}, {}).pages[Symbol.asyncIterator]().next();
  expect(queries().reduce((rows, call) => rows + call.rows, 0)).toBeLessThan(1000);
});

test('a selection is the same whether the API obeys its inputs, ignores them, refuses them or gets them wrong', async () => {
  const { cosmic, orders, selected, queries } = await setUp({ orders: 100, needsBothEnds: true, timeFormat: 'utc' });
  const { rows, ranges, inputs } = orders.api;
  const [ids, time] = [orders.ids(), (index: number) => rows[index].modifytime];
  rows[3].auditdate = time(96);
  rows[50].bizdate = '2020-03-01 00:00:00';
  const cases = [
    [{ from: time(95), to: time(98) }, [3, 95, 96, 97]],
    [{ from: time(98) }, [98, 99]],
    [{ from: '2020-03-01 00:00:00', to: '2020-04-01 00:00:00', by: 'bizdate' }, [50]],
    [{ keys: [ids[70], '404'] }, [70]],
    [{ numbers: ['SO-000081'] }, [80]],
  ] as const;
  async function rowsServed(changes = {}) {
    const calls = queries().length;
    for (const [selection, expected] of cases)
      expect(await selected(selection, changes)).toEqual(expected.map((index) => ids[index]));
    return queries()
      .slice(calls)
      .reduce((sum, call) => sum + call.rows, 0);
  }

  for (const rangeIncludes of ['start', 'end'] as const) {
    cosmic.settings.rangeIncludes = rangeIncludes;
    expect(await rowsServed()).toBeLessThan(70);
  }
  Object.assign(orders.api, { ranges: { ...ranges, modifytime: ['since', 'until'] }, inputs });
  expect(await rowsServed({ inputs: { ModifyTime: ['since', 'until'] } })).toBeLessThan(70);
  Object.assign(orders.api, { ranges: {}, inputs: [] });
  expect(await rowsServed()).toBeGreaterThan(500);
  cosmic.settings.unknownInputs = 'refused';
  await rowsServed();
  // In an address, the list of ids is one text, which matches no bill.
  Object.assign(orders.api, { ranges, inputs, method: 'GET' });
  await rowsServed({ method: 'GET' });

  const own = { method: 'GET', data: { start_modifytime: time(96), end_modifytime: '2099-01-01 00:00:00' } };
  cosmic.settings.rangeIncludes = 'both';
  expect(await selected({ from: time(90) }, own)).toEqual(ids.slice(96));
});

test('a few changed bills are not enough to call a field gone, or asterisks a value', async () => {
  const { orders, source, context, queries } = await setUp({ orders: 60, omitNulls: true });
  const id = orders.create({ modifytime: '2098-01-01 00:00:00', customer_number: '***' });
  const changes = async () => {
    for await (const page of source().read({ from: '2098-01-01 00:00:00' }, {}).pages) return page;
  };
  expect(await changes()).toMatchObject({ fields: ORDERS.fields, bills: [{ key: id }] });
  expect((await changes()).bills[0].masked).toBeUndefined();
  expect(queries().filter(({ pageNo }) => pageNo > 1)).toEqual([]);

  Object.assign(orders.api, { masked: ['customer_number'], hidden: ['qty'] });
  expect((await changes()).bills[0].masked).toEqual(['customer_number']);
  expect(context.absentFields).toEqual(['billentry.qty']);
  orders.api.hidden = ['modifytime', 'auditdate'];
  expect((await faultOf(changes())).message).toContain('has modifytime or auditdate');
});

test('a repeated or missing key is named, with its cause', async () => {
  const { orders, selected } = await setUp({ orders: 5 });
  const messageOf = async (changes) => (await faultOf(selected({}, changes))).message;
  const keyedBy = (lineKey: string) => ({ lineKey, fields: ['id', lineKey] });
  expect(await messageOf(keyedBy('billentry.seq'))).toMatch(/billentry.seq .* not unique.* usually billentry.id/);
  expect(await messageOf(keyedBy('billentry.entryid'))).toMatch(/billentry.entryid .* missing/);
  expect(await messageOf(keyedBy('billno.id'))).toContain('not a list of lines');
  orders.api.rows.push({ ...orders.api.rows[4], qty: 2 });
  expect(await messageOf({})).toMatch(/billKey id .* not unique.* one flat row for each line/);
});
