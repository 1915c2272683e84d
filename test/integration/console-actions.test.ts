// An action does what the person saw, and its record tells what came of it.
import { expect, onTestFinished, test } from 'vitest';
import { announceWorker } from '../../activities/hub/upkeep.js';
import { openHub } from '../../activities/systems.js';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { loadConfig } from '../../strategies/load/index.js';
import { openConsole, USERS } from '../support/console.js';
import { OUT, startWorld, until } from '../support/world.js';

const PAGE = `/strategies/${OUT}`;

/** The jobs run without a worker's process, so the hub is told of one. */
async function loaded(world) {
  const hub = openHub(loadConfig(world.file, world.env));
  onTestFinished(() => hub.close());
  await announceWorker(hub, 'worker', world.queue, 600_000);
  await world.job('backfill');
}

/** The hidden fields of each of a page's forms for an action. */
const formsOf = ({ html }, action: string) =>
  [...html.matchAll(new RegExp(`action="/actions/${action}".*?</form>`, 'gs'))].map(([form]) =>
    Object.fromEntries(
      [...form.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [
        name,
        value.replaceAll('&amp;', '&'),
      ]),
    ),
  );

const hasRun = (world, kind: string) => until(async () => (await world.runs()).find((run) => run.kind === kind));

test('each pause is lifted by name, and "accept all" takes the letters that were on the page', async () => {
  const world = await startWorld({ bills: 2 });
  const bad = () => world.out.create({ lines: [{ FQty: 'many' }] });
  const seen = [bad(), bad()];
  await loaded(world);
  const site = await openConsole(world);
  expect(formsOf(await site.get('/'), 'resume')).toEqual([]);

  await site.post(`${PAGE}/pause`, { reason: '盘点' });
  await site.post(`${PAGE}/pause`, { reason: 'upgrade' });
  const [first, second, ...others] = formsOf(await site.get('/'), 'resume');
  expect([first.reason, second.reason, others]).toEqual(['盘点', 'upgrade', []]);
  expect((await site.act('/actions/resume', first)).text).toMatch(/Resume, done.*Another pause still holds/);
  expect((await site.act('/actions/resume', first)).text).toMatch(/Resume, nothing changed.*nothing was lifted/);
  expect((await site.act('/actions/resume', {})).text).toMatch(/Resume, nothing changed.*nothing was lifted/);
  await site.post('/actions/resume', { strategy: OUT, pause: 'none' });
  expect((await world.status()).paused.reason).toBe('upgrade');
  await site.post('/actions/resume', second);
  expect((await world.status()).paused).toBeUndefined();

  const path = /\/strategies\/[^"]*\/letters[^"]*/.exec((await site.get(PAGE)).html)[0].replaceAll('&amp;', '&');
  const [form] = formsOf(await site.get(path), 'accept');
  const later = bad();
  await world.kdflow('sync', OUT);
  const { text } = await site.act('/actions/accept', { ...form, all: 'true' });
  expect(text).toContain(`2 rows, of ${seen[0].number}, ${seen[1].number}.`);
  const waiting = await world.sql('SELECT bill_number FROM kdflow_dead_letter WHERE accepted_at IS NULL');
  expect(waiting).toEqual([{ bill_number: later.number }]);
  expect((await site.act('/actions/accept', { ...form, all: 'true' })).text).toContain('Nothing was changed');

  expect(formsOf(await site.get(PAGE), 'verify')).toHaveLength(1);
  await site.post('/actions/verify', { strategy: OUT });
  expect(await hasRun(world, 'verify')).toMatchObject({ outcome: 'done' });
});

test('an operator lets exactly the ticked held bills go, a viewer is told why not, and the mapping has each rule', async () => {
  const columns = { state: { from: 'FDocumentStatus', codeMap: 'states' } };
  const sections = { codeMaps: { states: { codes: { C: 'audited' }, unlisted: 'keep' } } };
  const world = await startWorld({ out: { columns }, sections });
  const flow = transferFlow(world.galaxy);
  const kept = flow.send({ daysAgo: 2 }, [{ material: 2, qty: 12 }]);
  const gone = [3, 4].map((material) => flow.send({ from: 2, daysAgo: 3 }, [{ material, qty: 1 }]));
  await loaded(world);
  for (const bill of gone) flow.withdraw(bill, 'delete');
  await world.kdflow('sync', OUT);
  const site = await openConsole(world);
  const numbers = async () =>
    (await world.sql('SELECT FBillNo FROM transfer_out ORDER BY 1')).map((row) => row.FBillNo);
  const { html } = await site.get(PAGE);
  expect([...html.matchAll(/name="bill" value="([^"]+)"/g)].map(([, bill]) => bill)).toEqual(
    gone.map((bill) => bill.number),
  );

  const jobs = await site.visitor({ 'accept-language': 'zh' }).get(`${PAGE}/jobs`);
  expect(jobs.text).toMatch(/失败 .* 金蝶中有数据查不到了/);

  const refused = await site.act('/actions/remove-held', { strategy: OUT, bill: kept.number });
  expect(refused.text).toContain(`no longer held: ${kept.number}`);
  await site.post('/actions/remove-held', { strategy: OUT, bill: gone[0].number });
  await hasRun(world, 'replay');
  expect(await numbers()).toEqual([kept.number, gone[1].number]);
  await world.kdflow('sync', OUT);
  expect(await numbers()).toEqual([kept.number, gone[1].number]);

  expect((await site.get(`${PAGE}/mapping`)).text).toMatch(/C → audited, any other code is kept as it is/);
  const viewer = await openConsole(world, { settings: { users: USERS } });
  await viewer.logIn('audit');
  for (const path of ['/', PAGE]) expect((await viewer.get(path)).text).toContain('there are no buttons');
});
