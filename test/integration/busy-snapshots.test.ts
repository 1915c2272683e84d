import { describe, expect, it } from 'vitest';
import { cosmicConnection } from '../support/cosmic.js';
import { startWorld } from '../support/world.js';

/** Each gives its world, the keys that Kingdee has now, and a way to make a row come, go or change before every call. */
const SNAPSHOTS = {
  async 'a form with no change date'(keys) {
    const galaxy = { data: { STK_Inventory: { bills: 150 } }, pageCap: 60 };
    const world = await startWorld({ galaxy, strategies: { s: { use: 'inventory', table: 's', ...keys } } });
    const form = world.galaxy.form('STK_Inventory');
    let calls = 0;
    function move() {
      form.create();
      form.edit(form.ids()[10], { FBaseQty: String(++calls) }, null);
      if (calls % 8 === 0) form.delete(form.ids()[20]);
    }
    return { world, settings: world.galaxy.settings, move, key: 'FID', column: 'FBaseQty', now: () => form.ids() };
  },

  async 'a form with a compound key'(keys) {
    const galaxy = { company: { orders: 3, months: 2 }, pageCap: 60 };
    const world = await startWorld({ galaxy, strategies: { s: { use: 'gl-balances', table: 's', ...keys } } });
    const form = world.galaxy.form('GL_BALANCE');
    const key = ['FAccountBookID', 'FYear', 'FPeriod', 'FAdjustPeriod', 'FAccountID', 'FCurrencyID', 'FDetailID'];
    let calls = 0;
    // A row comes at each end of the list.
    function move() {
      for (const FAccountBookID of [0, 999_999_999]) form.create({ header: { FAccountBookID, FYear: 2100 + ++calls } });
      if (calls % 8 === 0) form.delete(form.ids()[20]);
    }
    const now = () => world.galaxy.rows('GL_BALANCE', key).map((row) => Object.values(row).join('|'));
    return { world, settings: world.galaxy.settings, move, key: 'row_key', column: 'FDebit', now };
  },

  async 'a report'(keys) {
    const columns = { item: 'FItem', qty: 'FQty' };
    const world = await startWorld({
      strategies: { s: { report: 'Stock', table: 's', key: 'FItem', columns, ...keys } },
    });
    const real = Array.from({ length: 150 }, (_, index) => ({ FItem: `M-${index}`, FQty: 100n }));
    const total = () => ({ FItem: '合计', FQty: real.reduce((sum, { FQty }) => sum + FQty, 0n) });
    const { byId, settings } = world.galaxy.reports;
    byId.set('stock', { columns: ['FItem', 'FQty'], run: () => ({ real, laidOut: [...real, total()] }) });
    settings.pageCap = 60;
    let calls = 0;
    function move() {
      real.unshift({ FItem: `N-${++calls}`, FQty: 1n });
      real[10].FQty++;
      if (calls % 8 === 0) real.splice(20, 1);
    }
    const now = () => real.map(({ FItem }) => FItem);
    return { world, settings, hook: 'tamper', move, key: 'row_key', column: 'qty', now };
  },

  async 'a Cosmic list'(keys) {
    const { cosmic, connection } = await cosmicConnection({ users: 250 });
    const strategies = { s: { use: 'users', from: 'cloud', table: 's', inputs: { id: [] }, ...keys } };
    const world = await startWorld({ connections: { cloud: connection }, strategies });
    const now = () => cosmic.users().map(({ id }) => id);
    let calls = 0;
    function move() {
      cosmic.addUser();
      cosmic.editUser(now()[10], { name: `第 ${++calls} 次改名` });
      if (calls % 8 === 0) cosmic.removeUser(now()[20]);
    }
    return { world, kingdee: cosmic, settings: cosmic.settings, move, key: 'id', column: 'name', now };
  },
};

describe.each([
  ['a form with no change date', {}],
  ['a form with a compound key', {}],
  ['a report', { journal: false }],
  ['a Cosmic list', {}],
])('a busy snapshot of %s', (kind, keys) => {
  it("loads, and its verdict tells Kingdee's movement from a wrong table", async () => {
    const { world, settings, hook = 'beforeQuery', move, key, column, now } = await SNAPSHOTS[kind](keys);
    const first = now().map(String);
    const staying = () => first.filter((id) => now().map(String).includes(id));
    const held = async () => (await world.sql(`SELECT ${key} AS id FROM s`)).map(({ id }) => String(id));
    const verify = async () => (await world.kdflow('verify', 's', '--json')).json;
    settings[hook] = move;

    for (const job of ['backfill', 'sync']) {
      await world.ok(job, 's');
      expect(await held()).toEqual(expect.arrayContaining(staying()));
    }
    const moving = await verify();
    expect([moving.verdict.outcome, moving.counts.unsynced > 0]).toEqual(['equal', true]);

    const [edited, lost, renamed] = staying().slice(-3);
    await world.sql(`UPDATE s SET ${column} = '4321' WHERE ${key} = ?`, [edited]);
    await world.sql(`DELETE FROM s WHERE ${key} = ?`, [lost]);
    await world.sql(`UPDATE s SET ${key} = '77' WHERE ${key} = ?`, [renamed]);
    expect(await verify()).toMatchObject({
      verdict: { outcome: 'differs' },
      counts: { different: 1, missing: 2, extra: 1 },
    });

    settings[hook] = undefined;
    await world.ok('sync', 's');
    expect((await held()).sort()).toEqual(now().map(String).sort());
    expect((await world.ok('verify', 's', '--json')).counts).toEqual({ read: now().length });
  });
});

describe('a snapshot', () => {
  it('loads when a bill arrives between its scan and its count', async () => {
    const world = await startWorld({ bills: 30, out: { changeDates: [] } });
    world.galaxy.settings.beforeQuery = ({ fields, filter }) =>
      /count/i.test(fields) && !filter.includes('FID') && world.out.create();
    await world.job('backfill');
    expect((await world.job('verify')).verdict.outcome).toBe('equal');
    world.galaxy.settings.beforeQuery = undefined;
    await world.job('sync');
    await world.expectEqual();
  });

  it('is not equal while rows have gone that the guard would hold, or does hold', async () => {
    const { world } = await SNAPSHOTS['a form with no change date']({});
    const form = world.galaxy.form('STK_Inventory');
    const outcome = async () => (await world.kdflow('verify', 's', '--json')).json.verdict.outcome;
    await world.ok('backfill', 's');
    for (const id of form.ids().slice(0, 60)) form.delete(id);
    expect(await outcome()).toBe('unproven');
    expect((await world.kdflow('sync', 's')).stderr).toContain('Nothing was removed');
    expect(await outcome()).toBe('differs');
  });

  it.each(['a form with a compound key', 'a report', 'a Cosmic list'])(
    'of %s loses no row to one empty reply, wherever it comes',
    async (kind) => {
      const { world, kingdee = world.galaxy, column, now } = await SNAPSHOTS[kind]({});
      await world.ok('backfill', 's');
      for (let after = 0, hits = 1; hits > 0; after++) {
        // The edited row is read once more, by its key, before it is repaired.
        await world.sql(`UPDATE s SET ${column} = '4321' LIMIT 1`);
        const fault = kingdee.plant({ kind: 'empty' }, { when: (call) => call.kind !== 'login', after, times: 1 });
        await world.kdflow('reconcile', 's');
        expect(await world.count('s'), `after ${after} calls`).toBe(now().length);
        ({ hits } = fault);
      }
    },
  );

  it('says so when Kingdee refuses a part of its key, and keeps its rows', async () => {
    const strategies = {
      s: { use: 'gl-balances', table: 's', filter: 'FAdjustPeriod = 0' },
      fresh: { use: 'gl-balances', table: 'fresh' },
    };
    const world = await startWorld({ strategies, galaxy: { company: { orders: 1, months: 2, dimensions: false } } });
    const form = world.galaxy.form('GL_BALANCE');
    await world.ok('backfill', 's');
    const rows = await world.count('s');
    // The rest of the key is unique, so nothing else would stop the job.
    form.hideFields(['FDetailID']);
    expect((await world.kdflow('sync', 's')).stderr).toContain('Kingdee refuses FDetailID, which is a part of the key');
    expect(await world.count('s')).toBe(rows);

    const [{ FAccountBookID, FYear, FPeriod, FAccountID, FCurrencyID }] = await world.sql('SELECT * FROM s LIMIT 1');
    form.create({
      header: { FAccountBookID, FYear, FPeriod, FAdjustPeriod: 0, FAccountID, FCurrencyID, FDetailID: 7 },
    });
    expect((await world.kdflow('backfill', 'fresh')).stderr).toContain(
      'Kingdee refuses FDetailID, which is a part of the key of GL_BALANCE',
    );
  });

  describe('whose key gains a part', () => {
    async function loadedWithoutDetailId() {
      const strategies = { s: { use: 'gl-balances', table: 's' } };
      const galaxy = { company: { orders: 1, months: 3, dimensions: false } };
      const world = await startWorld({ strategies, galaxy });
      const form = world.galaxy.form('GL_BALANCE');
      form.hideFields(['FDetailID']);
      await world.ok('backfill', 's');
      form.hideFields([]);
      return { world, form };
    }

    it('holds each row once when the tenant gains the field, and is guarded as before afterwards', async () => {
      const { world, form } = await loadedWithoutDetailId();
      await world.ok('sync', 's');
      expect(await world.count('s')).toBe(form.ids().length);
      expect(await world.sql('SELECT * FROM s WHERE FDetailID IS NULL')).toEqual([]);

      const old = form.ids();
      for (const id of old) form.create({ header: { FYear: 3000 + (Number(id) % 5000), FDetailID: Number(id) } });
      for (const id of old) form.delete(id);
      expect((await world.kdflow('sync', 's')).stderr).toContain('may be a lost permission');
    });

    it('keeps its old rows if many are hidden at the same time', async () => {
      const { world, form } = await loadedWithoutDetailId();
      const before = form.ids();
      for (const id of before.slice(0, before.length / 2)) form.delete(id);
      expect((await world.kdflow('sync', 's')).stderr).toContain('Nothing was removed');
      expect(await world.count('s')).toBe(before.length + form.ids().length);
    });
  });
});
