import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import readWorkbook from 'read-excel-file/node';
import { expect, test } from 'vitest';
import { readDays } from '../../activities/admin/console/days.js';
import { logRun } from '../../activities/hub/runs.js';
import { withdrawWorker } from '../../activities/hub/upkeep.js';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { openConsole, withWorker } from '../support/console.js';
import { OUT, startWorld, until } from '../support/world.js';

const MARKUP = '<img src=x onerror="alert(1)">';
const PAGE = `/strategies/${OUT}`;
const GREEN = /class="(badge|answer) good"/;

/** The jobs run without a worker's process, so the hub is told of one. */
const hasRun = (world, kind: string, times = 1) =>
  until(async () => (await world.runs()).filter((run) => run.kind === kind).length >= times);

test('dead letters are explained in both languages, accepted by reason, and replayed; text stays text', async () => {
  const world = await startWorld({ bills: 3 });
  const { out } = world;
  const odd = out.create({ lines: [{ FQty: MARKUP }, { FQty: '***' }] });
  const masked = out.create({ lines: [{ FQty: '***' }] });
  await withWorker(world);
  await world.job('backfill');
  const site = await openConsole(world);

  expect((await site.get('/')).text).toMatch(
    /1 of 1 strategy needs attention.*3 dead letters.*What to do: Read the reason/,
  );
  const chinese = site.visitor({ 'accept-language': 'zh-CN,zh;q=0.9,en;q=0.8' });
  const { text, html } = await chinese.get(PAGE);
  expect(text).toContain(
    '字段被屏蔽：同步用户没有该字段的查看权限 调出数量 未能写入 2 0 不是数字 调出数量 未能写入 1 0',
  );
  await chinese.get('/?lang=en');
  expect((await chinese.get('/bills')).text).toContain('Find a bill');

  const [ofMasked, ofOdd] = html
    .match(/\/strategies\/[^"]*\/letters[^"]*/g)
    .map((path) => path.replaceAll('&amp;', '&'));
  const listed = await site.get(ofOdd);
  expect(listed.text).toContain(`${odd.number} Line 1 ${MARKUP}`);
  const form = { strategy: OUT, back: ofMasked, ...Object.fromEntries(new URLSearchParams(ofMasked.split('?')[1])) };
  const accepted = () =>
    world
      .sql('SELECT row_key FROM kdflow_dead_letter WHERE accepted_at IS NOT NULL ORDER BY 1')
      .then((rows) => rows.map(({ row_key }) => row_key));
  expect((await site.post('/actions/accept', form)).status).toBe(400);
  const after = await site.act('/actions/accept', { ...form, bill: odd.number, note: MARKUP });
  expect(after.text).toContain(`Accepted ${MARKUP}`);
  // The bill's other line has another reason.
  expect(await accepted()).toEqual([odd.lineIds[1]]);
  await site.post('/actions/accept', { ...form, all: 'true' });
  await site.post('/actions/unaccept', { ...form, bill: odd.number });
  expect(await accepted()).toEqual(masked.lineIds);

  // It never reached the table, and is typed on a Chinese keyboard.
  const typed = masked.number
    .toLowerCase()
    .replace(/./g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));
  expect((await site.get(`/bills?number=${encodeURIComponent(typed)}`)).to).toBe(
    `${PAGE}/bill?number=${masked.number}`,
  );
  const others = ['/activity', `${PAGE}/bill?number=${odd.number}`, `/bills?number=${encodeURIComponent(MARKUP)}`];
  for (const page of [listed, after, ...(await Promise.all(others.map((path) => site.get(path))))]) {
    expect(page.text).toContain(MARKUP);
    expect(page.html).not.toContain('<img src=x');
  }

  for (const line of odd.lineIds) out.editLine(odd.id, line, { FQty: '1' }, null);
  expect((await site.act('/actions/replay-letters', { strategy: OUT })).text).toContain(
    'Replay the dead letters, started',
  );
  await hasRun(world, 'replay');
  await until(async () => (await site.get('/')).text.includes('Everything is fine.'));
});

test('a bill is found in every strategy, traced and replayed; pauses and held removals show', async () => {
  const world = await startWorld({
    erp: { callsPerDay: 9000 },
    strategies: {
      [OUT]: { use: OUT },
      in: { use: 'transfer-in' },
      copy: { form: 'STK_TRANSFEROUT', table: 'copy', billKey: 'FID', columns: { no: 'FBillNo' } },
    },
  });
  const flow = transferFlow(world.galaxy);
  const old = flow.send({ daysAgo: 40 }, [{ material: 1, qty: 1200 }]);
  flow.receive(old, { daysAgo: 39 }, [{ material: 1, qty: 150 }]);
  const recent = flow.send({ daysAgo: 2 }, [{ material: 2, qty: 12 }]);
  const elsewhere = [3, 4].map((material) => flow.send({ from: 2, daysAgo: 3 }, [{ material, qty: 1 }]));
  for (const bill of elsewhere) flow.receive(bill, {}, bill.goods);
  await withWorker(world);
  await world.ok('backfill', '--all');
  const site = await openConsole(world);

  // The day turns, and the console's own first call starts the next count.
  const [{ calls }] = await world.sql('SELECT calls_that_day AS calls FROM kdflow_connection');
  await world.sql('UPDATE kdflow_connection SET call_day = call_day - INTERVAL 1 DAY');
  await site.get(`${PAGE}/bill?number=${old.number}`);
  const yesterday = world.galaxy.now(-86_400_000).slice(0, 10);
  expect((await site.get(PAGE)).text).toMatch(
    new RegExp(`calls today [1-9] of 9,000 a day.*${yesterday} 0 0 0 ${calls} `),
  );
  expect((await site.get(`${PAGE}/mapping`)).text).toMatch(
    /STK_TRANSFEROUT.* FBillNo .*VARCHAR\(\d+\) the bill's number/,
  );

  expect((await site.get(`/bills?number=${old.number}`)).text).toMatch(/These strategies know it copy transfer-out/);
  expect((await site.get('/bills?number=NONE')).text).toContain('No strategy has seen NONE.');
  world.out.editLine(recent.id, world.out.bill(recent.id).lineIds[0], { FQty: '7' }, null);
  const trace = `${PAGE}/bill?number=${recent.number}`;
  expect((await site.get(trace)).text).toContain('values differ FQty 7 12 changed on either side with no new date');
  await site.post('/actions/replay-bill', { strategy: OUT, bill: recent.number });
  await hasRun(world, 'replay');
  expect((await site.get(trace)).text).toMatch(/The target is as it should be.*FQty 12 → 7/);

  const end = world.galaxy.now(3_600_000).slice(0, 16).replace(' ', 'T');
  expect((await site.post(`${PAGE}/pause`, { reason: '盘点', until: '2020-01-01T08:00' })).text).toContain(
    'must lie ahead',
  );
  const paused = await site.act(`${PAGE}/pause`, { reason: '盘点', until: end, back: PAGE });
  expect(paused.text).toContain(`It goes on by itself at ${end.replace('T', ' ')}. 盘点`);
  expect((await site.act('/pause', { reason: 'upgrade' })).html).not.toMatch(GREEN);
  expect((await site.act('/actions/resume', {})).text).toContain('Nothing is failing: 1 paused.');
  expect((await site.act('/actions/resume', { strategy: OUT })).text).toContain('Everything is fine.');

  // A whole organisation's bills go, as after a lost permission.
  for (const bill of elsewhere) flow.withdraw(bill, 'delete');
  const syncs = (await world.runs()).filter(({ kind }) => kind === 'sync').length;
  await site.post('/actions/sync', { strategy: OUT, allowDeletes: 'true', allowEmpty: 'true' });
  await hasRun(world, 'sync', syncs + 1);

  const held = await (await openConsole(world)).get(PAGE);
  expect(held.text).toMatch(new RegExp(`Failing.*Held removals.*${elsewhere[0].number}`));
  expect(await world.count()).toBe(4);
});

test('a month is proved, downloaded and closed, and a later change is shown and acknowledged', async () => {
  const world = await startWorld();
  const stamp = world.galaxy.now(-40 * 86_400_000);
  const month = stamp.slice(0, 7);
  const bill = world.out.create({ stamp, status: 'C', lines: [{ FQty: '1234.5' }] });
  await withWorker(world);
  await world.job('backfill');
  const site = await openConsole(world);
  const form = { strategy: OUT, month, back: `/months/${OUT}/${month}` };

  expect((await site.post('/actions/prove', { month: 'March' })).status).toBe(400);
  await site.post('/actions/prove', { month });
  await hasRun(world, 'prove');
  await until(async () => (await site.get(`/months?month=${month}`)).text.includes(`${OUT} equal`));
  const { text, html } = await site.act('/actions/close', form);
  expect(text).toMatch(/Equal to Kingdee, as of .*Closed by console .*FQty \D+ 1,234.5 1,234.5 0/);
  const download = await fetch(`${site.url}${/\/workbooks\/\w+/.exec(html)[0]}?lang=zh`);
  expect(download.headers.get('content-disposition')).toContain(`${OUT}-${month}.xlsx`);
  expect((await readWorkbook(Buffer.from(await download.arrayBuffer())))[0].sheet).toBe('核对结论');

  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '1200' });
  await world.job('sync');
  const changed = await site.get(form.back);
  expect(changed.text).toMatch(new RegExp(`1 not yet acknowledged.*${bill.number}.*FQty 1,234.5 → 1,200.*-34.5`));
  const [, change] = /name="change" value="(\d+)"/.exec(changed.html);
  expect((await site.act('/actions/acknowledge', { ...form, change })).text).toContain('all acknowledged');
  expect((await site.act('/actions/acknowledge', { ...form, change })).text).toMatch(
    /nothing changed.*acknowledged already/,
  );
  expect((await site.act('/actions/reopen', form)).html).not.toMatch(/class="notice good/);
  expect((await site.act('/actions/close', form)).text).toMatch(
    new RegExp(
      `Close the month, refused.*${bill.number} changed after its last proof.*has changed since this proof.*Reopened by`,
    ),
  );
});

test('with the workers, Temporal or the hub away it says so, and nothing is green', async () => {
  const world = await startWorld({ bills: 2 });
  const { hub, config } = await withWorker(world);
  await world.job('backfill');
  const sockets = [];
  const relay = createServer((socket) => {
    const server = connect(config.hub.port, config.hub.host);
    sockets.push(...[socket, server].map((end) => end.on('error', () => undefined)));
    socket.pipe(server).pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const site = await openConsole(world, { hub: { port: relay.address().port } });
  expect((await site.get('/')).html).toMatch(GREEN);

  async function expectAway(at, said: string) {
    await until(async () => (await at.get('/')).text.includes(said));
    for (const path of ['/', PAGE, '/bills', '/pulse']) {
      const { text, html } = await at.get(path);
      expect(text).toContain(said);
      expect(html).not.toMatch(GREEN);
    }
  }
  await expectAway(
    await openConsole(world, { temporal: () => Promise.reject(new Error('Gone')) }),
    'Temporal, which runs the jobs, does not answer.',
  );
  await withdrawWorker(hub, 'worker');
  const fresh = await openConsole(world);
  await expectAway(fresh, 'No worker is running.');

  relay.close();
  for (const socket of sockets) socket.destroy();
  await expectAway(site, 'kdflow cannot use the MySQL database.');
  const refused = await site.post(`${PAGE}/pause`, { reason: 'unrecorded' });
  expect([refused.status, refused.text]).toEqual([503, expect.stringContaining('Nothing was done')]);
  expect((await world.status()).paused).toBeUndefined();
});

test("days are Kingdee's, and a gap between syncs shows on each day that it spans", async () => {
  const world = await startWorld();
  const { hub, config } = await withWorker(world);
  const at = (time: string) => Date.parse(`2026-03-${time}:00+08:00`);
  const runs = [
    ['01T23:00', 'backfill', 'done', { written: 900 }],
    ['17T23:30', 'sync', 'done', { written: 5 }],
    ['18T00:10', 'sync', 'done', { written: 2, removed: 1 }],
    ['18T12:00', 'sync', 'failed', {}],
    ['19T09:00', 'reconcile', 'done', { written: 4 }],
    ['20T06:00', 'sync', 'done', {}],
  ];
  for (const [time, kind, outcome, counts] of runs) {
    const run = { job: 'job', kind, outcome, counts, summary: '', notes: [], startedAt: at(time), endedAt: at(time) };
    await logRun(hub, `${world.queue}-${OUT}`, run);
  }
  const days = await readDays(hub, config, config.strategies[OUT], at('20T07:00'));
  const figures = days.map(({ date, written, removed, failures, oldest }) => [
    date,
    written,
    removed,
    failures,
    oldest,
  ]);
  expect(figures[0]).toEqual(['2026-03-07', 0, 0, 0, at('08T00:00') - at('01T23:00')]);
  expect(figures.slice(-4)).toEqual([
    ['2026-03-17', 5, 0, 0, at('17T23:30') - at('01T23:00')],
    ['2026-03-18', 2, 1, 1, at('19T00:00') - at('18T00:10')],
    ['2026-03-19', 4, 0, 0, at('20T00:00') - at('18T00:10')],
    ['2026-03-20', 0, 0, 0, at('20T06:00') - at('18T00:10')],
  ]);
});
