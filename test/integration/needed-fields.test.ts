// What happens where Kingdee does not give a field that a view or a total needs.
import { expect, onTestFinished, test } from 'vitest';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { startReceiver } from '../../sandbox/receiver.js';
import { MARCH, prove } from '../support/workbook.js';
import { startWorld } from '../support/world.js';

const DAY = 86_400_000;
const USE = 'sales-deliveries';

/** Two audited deliveries, a draft, and one that settlement between organisations made. */
async function deliveries(lacking: string[], options = {}) {
  const world = await startWorld({ galaxy: { data: {} }, strategies: { d: { use: USE } }, ...options });
  const form = world.galaxy.form('SAL_OUTSTOCK');
  const create = (status, header = {}) =>
    form.create({ status, stamp: world.galaxy.now(-DAY), header: { FDate: `${MARCH}-05T00:00:00`, ...header } });
  const audited = [create('C'), create('C')];
  create('A');
  create('C', { FIsGenForIOS: true });
  form.hideFields(lacking);
  await world.ok('backfill', 'd');
  return { world, form, audited, counted: () => world.count('sales_delivery_counted') };
}

test('check, status, prove and close all object, until each field is waived by name', async () => {
  const { world, counted } = await deliveries(['FAllAmount', 'FIsGenForIOS', 'FLot']);
  const { kdflow, ok } = world;
  async function expectObjections(fields: string) {
    const named = `Kingdee does not give ${fields}, which`;
    const checked = await kdflow('check');
    expect([checked.code, checked.stdout]).toEqual([1, expect.stringContaining(`PROBLEM  ${named}`)]);
    expect((await world.status('d')).problems).toEqual([expect.stringContaining(named)]);
    const { code, book } = await prove(world, 'd');
    expect([code, book.verdict()]).toEqual([1, expect.stringContaining(`Unproven: ${named}`)]);
    expect((await kdflow('close', 'd', '--month', MARCH, '--by', 'Li')).stderr).toContain('cannot be closed');
  }
  await expectObjections('FIsGenForIOS, FAllAmount');
  expect(await counted()).toBe(0);

  await world.reconfigure({ strategies: { d: { use: USE, waive: ['fisgenforios'] } } });
  await expectObjections('FAllAmount');
  expect(await counted()).toBe(3);

  const printed = await world.reconfigure({ strategies: { d: { use: USE, waive: ['FIsGenForIOS', 'FAllAmount'] } } });
  expect(printed).not.toContain('reload');
  await ok('check');
  expect((await world.status('d')).problems).toEqual([]);
  const { book } = await prove(world, 'd');
  expect(book.verdict()).toMatch(/^Equal to Kingdee/);
  expect(book.facts().Remarks).toMatch(/waived.*FIsGenForIOS.*FAllAmount/);
  await ok('close', 'd', '--month', MARCH, '--by', 'Li');
});

test('a view counts no draft without the status, and is whole again once the tenant gives it', async () => {
  const { world, form, counted } = await deliveries(['FDocumentStatus', 'FIsGenForIOS']);
  expect(await counted()).toBe(0);

  form.hideFields([]);
  // The reload starts by itself.
  let asItBegins;
  world.hooks.beforeActivity = async (name, [pass]) => {
    if (name === 'openPass' && pass.request.reload) asItBegins ??= (await world.status('d')).problems;
  };
  await world.ok('sync', 'd');
  expect(asItBegins).toEqual([expect.stringContaining('is not filled yet')]);
  expect((await world.status('d')).problems).toEqual([]);
  expect(await counted()).toBe(2);
});

test('a push sends no draft, and takes nothing back, while the status is lost', async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  const { world, form, audited, counted } = await deliveries([], {
    strategies: { d: { use: USE }, wms: { kind: 'push', from: 'd', to: 'wms', view: 'sales_delivery_counted' } },
    connections: { wms: { type: 'http', url: receiver.url, secret: receiver.secret, callsPerMinute: 60_000 } },
  });
  await world.ok('backfill', 'wms');
  const sent = structuredClone(receiver.bills());
  expect(sent).toHaveLength(2);

  form.hideFields(['FDocumentStatus']);
  form.create({ status: 'A' });
  const later = form.create({ status: 'C' });
  form.unaudit(audited[0].id);
  form.editLine(audited[0].id, audited[0].lineIds[0], { FRealQty: '999' });
  await world.kdflow('sync', 'd');
  await world.kdflow('sync', 'wms');
  expect(receiver.bills()).toEqual(sent);
  expect(await counted()).toBeLessThan(3);
  expect((await world.status('wms')).problems.join()).toContain('FDocumentStatus');

  form.hideFields([]);
  await world.ok('sync', 'd');
  await world.ok('sync', 'wms');
  expect(
    receiver
      .bills()
      .map(({ header }) => header.FBillNo)
      .sort(),
  ).toEqual([audited[1].number, later.number]);
});

test.each([
  ['a filter', { filter: 'FQty < 5' }, []],
  ['bill types', { billTypes: ['FBDR01_SYS'] }, []],
  ['a date other than FDate', { since: '2020-01-01', sinceField: 'FCreateDate' }, []],
  ['no void status', {}, ['FCancelStatus']],
])('what is in transit is unknown where transfer-in has %s', async (_, keys, lacking) => {
  const world = await startWorld({ strategies: { out: { use: 'transfer-out' }, in: { use: 'transfer-in', ...keys } } });
  const flow = transferFlow(world.galaxy);
  const out = flow.send({}, [{ material: 0, qty: 10 }]);
  for (const qty of [1, 6]) flow.receive(out, {}, [{ material: 0, qty }]);
  world.galaxy.form('STK_TRANSFERIN').hideFields(lacking);
  await world.ok('backfill', '--all');
  expect(await world.sql('SELECT state, in_transit_qty FROM transfer_out_in_transit')).toEqual([
    { state: 'unknown', in_transit_qty: null },
  ]);
});

test('a field under another key is named by its label, and tenantKeys fills the usual column from it', async () => {
  const galaxy = { data: { SAL_OUTSTOCK: { bills: 12 } }, unknownKeys: 'accepted' as const };
  const world = await startWorld({ galaxy, strategies: { d: { use: USE } } });
  const form = world.galaxy.form('SAL_OUTSTOCK');
  const tenantKeys = { FAllAmount: 'FSumWithTax', FCustomerID: 'FBuyer', FApproveDate: 'FCheckedOn' };
  form.changeKeys(tenantKeys);
  form.hideFields(['FExchangeRate']);
  const { stdout } = await world.kdflow('check');
  const advised = [...stdout.matchAll(/set tenantKeys: { (\w+): (\w+) }/g)].map(([, usual, own]) => [usual, own]);
  expect(Object.fromEntries(advised)).toEqual(tenantKeys);

  form.hideFields([]);
  await world.reconfigure({ strategies: { d: { use: USE, tenantKeys } } });
  await world.ok('check');
  await world.ok('backfill', 'd');
  // Only the date under the other key shows this one to the sync's filter.
  const { id, lineIds } = form.create({ stamp: world.galaxy.now(-DAY) });
  await world.ok('sync', 'd');
  form.editLine(id, lineIds[0], { FAllAmount: '77.5' }, null);
  form.audit(id);
  await world.ok('sync', 'd');
  await world.expectEqual('d');
});
