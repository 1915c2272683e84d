import { expect, onTestFinished, test, vi } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { loadConfig } from '../../strategies/load/index.js';
import { todayIn } from '../../strategies/load/business-views/today.js';
import { startWorld } from '../support/world.js';

const TRANSFERS = {
  out: { use: 'transfer-out' },
  in: { use: 'transfer-in' },
  asked: { use: 'transfer-requisition' },
};

const quantities = (row, names: string) => names.split(' ').map((name) => row[`${name}_qty`] && +row[`${name}_qty`]);
const sorted = (rows: object[]) => rows.map((row) => JSON.stringify(Object.entries(row).sort())).sort();

/** The view's rows that have a transfer-out, as the flow's account has them. */
const asAccount = (rows) =>
  rows
    .filter(({ state }) => state !== 'unmatched' && state !== 'no_source')
    .map((row) => {
      const [sent, received, lost] = quantities(row, 'sent received lost');
      const { transfer_out_no: number, date: day, direction, material, unit } = row;
      return { number, day, direction, material, unit, sent, received, lost };
    });

async function loadAll(world) {
  for (const name of Object.keys(loadConfig(world.file, world.env).strategies)) await world.ok('backfill', name);
}

test('what is in transit is what the goods did, and each odd case is right or shown apart', async () => {
  const world = await startWorld({ strategies: TRANSFERS });
  const flow = transferFlow(world.galaxy);
  flow.seed({ transfers: 60, fromDaysAgo: 20 });
  await loadAll(world);
  for (let steps = 0; steps < 10; steps++) flow.step();

  const line = (qty: number, more = {}) => ({ material: 0, qty, ...more });
  function transfer(sent, ...receipts) {
    const out = flow.send({ daysAgo: 9 }, sent);
    for (const goods of receipts) flow.receive(out, {}, goods);
    return out;
  }
  const inParts = transfer(
    [line(10), line(5, { values: { 'FDestStockID.FNumber': 'CK006' } })],
    [line(4)],
    [line(6, { lost: 0.5 })],
  );
  const inOtherUnit = transfer([line(24, { packed: true }), line(5)], [line(7)], [line(12, { packed: true, lost: 6 })]);
  const rounded = transfer([line(10, { packed: true })], [line(6, { packed: true })], [line(4, { packed: true })]);
  const allLost = transfer([line(24, { packed: true })], [line(0, { packed: true, lost: 24 })]);
  const recoded = transfer([line(8, { receiversCode: 'SH-77' })], [line(5, { receiversCode: 'SH-77' })]);
  const tooMany = transfer([line(8), { material: 1, qty: 3 }], [line(9), { material: 2, qty: 3 }]);
  const sentBack = flow.send({ direction: 'RETURN' }, [line(6)]);
  flow.receive(sentBack, {}, [line(2)]);
  const refused = transfer([line(6)]);
  flow.receive(refused, { direction: 'RETURN' }, [line(6)]);
  const uncounted = transfer([line(7)]);
  flow.receive(uncounted, { status: 'B' }, [line(1)]);
  flow.receive(uncounted, { generated: true }, [line(1)]);
  flow.withdraw(flow.receive(uncounted, {}, [line(1)]), 'void');
  const reopened = transfer([line(7)], [line(7)]);
  flow.withdraw(reopened, 'unaudit');
  flow.send({ status: 'Z' }, [line(1)]);
  flow.send({ generated: true }, [line(1)]);
  const lone = [flow.receive(undefined, { daysAgo: 2 }, [line(3)]), flow.receive(undefined, {}, [line(4)])];

  const ask = (goods = [line(10)]) => flow.request({ daysAgo: 12 }, goods);
  const [waiting, half, done, closed, over, own, packed] = [
    ...[ask(), ask(), ask([line(4), line(6)]), ask(), ask()],
    ...[ask([line(10, { receiversCode: 'SH-77' })]), ask([line(24, { packed: true })])],
  ];
  transfer([line(6, { requisition: half })], [line(3, { lost: 1 })]);
  transfer([line(3, { requisition: done })], [line(3)]);
  const last = transfer([line(7, { requisition: done }), { material: 1, qty: 2, requisition: done }], [line(7)]);
  transfer([line(4, { requisition: closed })], [line(4)]);
  world.galaxy.form(closed.form).edit(closed.id, { FCloseStatus: 'B' });
  transfer([line(11, { requisition: over })]);
  transfer([line(10, { requisition: own, receiversCode: 'SH-77' })]);
  transfer([line(20, { requisition: packed })], [line(12, { packed: true })]);
  const [first, second, third, fourth] = [ask(), ask(), ask(), ask()];
  transfer([line(10, { requisition: first }), line(5, { requisition: second })], [line(7)]);
  transfer([line(10, { requisition: third }), line(5, { requisition: fourth })], [line(15)]);
  await world.ok('sync', '--all');

  const rows = await world.sql('SELECT * FROM transfer_out_in_transit ORDER BY state, material, excess_qty');
  expect(sorted(asAccount(rows))).toEqual(sorted(flow.inTransit()));
  const of = ({ number }) => rows.filter((row) => row.transfer_out_no === number);
  const brief = (out) => of(out).map((row) => [row.state, ...quantities(row, 'in_transit excess')].join(' '));
  expect(of(inParts)).toMatchObject([
    {
      ...{ connection: 'erp', state: 'in_transit', in_transit_qty: '4.5000000000', from_org: '100', to_org: '101' },
      ...{
        from_warehouse: '原料仓',
        to_warehouse: '冷藏仓, 半成品仓',
        last_transfer_in_no: inParts.receipts[1].number,
      },
    },
  ]);
  expect(Number(of(inParts)[0].age_days)).toBe(
    (Date.parse(world.galaxy.now().slice(0, 10)) - Date.parse(inParts.day)) / 864e5,
  );
  expect([inOtherUnit, rounded, allLost, recoded, tooMany, sentBack, refused, uncounted, reopened].map(brief)).toEqual([
    ['in_transit 4 0'],
    [],
    [],
    ['in_transit 3 0'],
    ['in_transit 3 0', 'over_received 0 1', 'unmatched 0 3'],
    ['returning 4 0'],
    ['in_transit 6 0', 'unmatched 0 6'],
    ['in_transit 7 0'],
    ['unmatched 0 7'],
  ]);
  expect(rows.filter(({ state }) => state === 'no_source')).toMatchObject(
    lone.map(({ number, day }) => ({ transfer_out_no: null, last_transfer_in_no: number, date: day })),
  );

  const followed = await world.sql('SELECT * FROM transfer_out_flow ORDER BY material');
  const progress = ({ number }) =>
    followed
      .filter((row) => row.requisition_no === number)
      .map((row) =>
        [row.state, ...quantities(row, 'requested to_send sent received lost in_transit shared')].join(' '),
      );
  expect([waiting, half, done, closed, over, own, packed, first, second, third, fourth].map(progress)).toEqual([
    ['to_send 10 10 0 0 0 0 0'],
    ['in_transit 10 4 6 3 1 2 0'],
    ['done 10 0 10 10 0 0 0', 'unmatched 0 0 2 0 0 2 0'],
    ['closed 10 0 4 4 0 0 0'],
    ['over_sent 10 0 11 0 0 11 0'],
    ['in_transit 10 0 10 0 0 10 0'],
    ['in_transit 24 4 20 12 0 8 0'],
    ['shared 10 0 10 0 0 0 10'],
    ['shared 10 5 5 0 0 0 5'],
    ['done 10 0 10 10 0 0 0'],
    ['to_send 10 5 5 5 0 0 0'],
  ]);
  expect(followed.find((row) => row.requisition_no === done.number)).toMatchObject({
    last_transfer_out_no: last.number,
    last_transfer_in_no: last.receipts[0].number,
  });

  // The day turns at Kingdee's midnight, in summer too, whatever the session's zone.
  vi.useFakeTimers({ now: Date.UTC(2026, 0, 5), toFake: ['Date'] });
  const [berlin, shanghai] = [todayIn('Europe/Berlin'), todayIn('Asia/Shanghai')];
  vi.useRealTimers();
  const session = await world.db.getConnection();
  onTestFinished(() => session.destroy());
  await session.query('SET NAMES utf8mb4 COLLATE utf8mb4_unicode_ci');
  const [returning] = await session.query(
    "SELECT * FROM transfer_out_in_transit WHERE state = 'returning' AND connection = 'erp' AND unit <> '个'",
  );
  expect(returning).toEqual(expect.arrayContaining(of(sentBack)));
  const days = [];
  for (const instant of ['2027-01-10T22:30Z', '2027-07-10T22:30Z', '2027-07-10T15:59Z', '2027-07-10T16:00Z']) {
    await session.query(`SET time_zone = '-05:00', timestamp = ${Date.parse(instant) / 1000}`);
    days.push((await session.query({ sql: `SELECT ${berlin}, ${shanghai}`, rowsAsArray: true }))[0][0].join(' '));
  }
  session.destroy();
  expect(days).toEqual([
    '2027-01-10 2027-01-11',
    '2027-07-11 2027-07-11',
    '2027-07-10 2027-07-10',
    '2027-07-10 2027-07-11',
  ]);
});

test('the views follow any names and filters, keep data centres apart, and do without optional fields', async () => {
  const west = await startGalaxy({ credentials: { acctId: 'west0123456789' } });
  onTestFinished(west.stop);
  const { acctId, username, appId, appSecret } = west.credentials;
  const from = ['erp', 'west-2'];
  const renamed = { FQty: null, 数量: { from: 'fqty', type: 'decimal' } };
  const world = await startWorld({
    connections: {
      'west-2': { type: 'galaxy', url: west.url, acctId, username, appId, appSecret, callsPerMinute: 60_000 },
    },
    strategies: {
      out: {
        use: 'transfer-out',
        from,
        table: 'sent',
        columns: renamed,
        totals: { sums: {} },
        views: { '{table}_counted': null },
      },
      in: { use: 'transfer-in', from, orgs: ['100', '101'], waive: ['FCancelStatus'] },
      // Overlaps the other.
      more: { use: 'transfer-in', table: 'stores_in', orgs: ['101', '001'] },
      asked: { use: 'transfer-requisition' },
    },
  });
  const flows = { erp: transferFlow(world.galaxy), 'west-2': transferFlow(west) };
  west.form('STK_TRANSFERIN').hideFields(['FBaseQty', 'FBaseUnitID', 'FCancelStatus']);
  world.out.hideFields(['FBaseQty', 'FSrcBillNo']);
  const requisition = flows.erp.request({}, [{ material: 0, qty: 24 }]);
  for (const [qty, flow] of [
    [6, flows.erp],
    [18, flows['west-2']],
  ]) {
    const packed = { material: 0, qty: 24, packed: true };
    flow.receive(flow.send({}, [{ ...packed, requisition }]), {}, [{ ...packed, qty }]);
    flow.receive(flow.send({ to: 3 }, [{ material: 1, qty: 5 }]), {}, [{ material: 1, qty: 4 }]);
  }
  await loadAll(world);
  // As in a table that another tool made.
  await world.sql('ALTER TABLE stores_in MODIFY FSrcBillNo VARCHAR(100) CHARACTER SET latin1');
  await world.sql('ALTER TABLE transfer_in_erp MODIFY FSrcBillNo VARCHAR(100) COLLATE utf8mb4_unicode_ci');

  for (const view of ['sent_in_transit', 'sent_flow']) await world.ok('views', view, '--refill');
  const rows = await world.sql('SELECT * FROM sent_in_transit ORDER BY connection, transfer_out_no');
  expect(
    rows.map((row) => [row.connection, row.transfer_out_no, row.state, row.unit, ...quantities(row, 'in_transit')]),
  ).toEqual([
    ['erp', 'FBDC000001', 'in_transit', 'ctn', 1.5],
    ['erp', 'FBDC000002', 'in_transit', 'kg', 1],
    ['west-2', 'FBDC000001', 'in_transit', 'Pcs', 6],
    ['west-2', 'FBDC000002', 'unknown', 'kg', null],
  ]);
  expect(await world.sql('SELECT state, to_send_qty FROM sent_flow')).toEqual([
    { state: 'unknown', to_send_qty: null },
  ]);
});
