import { expect, test } from 'vitest';
import { keepNumberLists } from '../../activities/admin/console/endings.js';
import { openConsole, withWorker } from '../support/console.js';
import { meter } from '../support/cost.js';
import { OUT, startWorld } from '../support/world.js';

const pageOf = ({ number }) => `/strategies/${OUT}/bill?number=${number}`;

test('a bill is found however it is typed, shows what was removed, and comes while Kingdee hangs', async () => {
  const world = await startWorld({ galaxy: { data: { STK_TRANSFEROUT: { bills: 3 } } } });
  const { galaxy, out, ok } = world;
  const create = (FBillNo: string, ...quantities: string[]) =>
    out.create({ header: { FBillNo }, lines: quantities.map((FQty) => ({ FQty })) });
  const [kept, gone] = [create('A-2026-770451', '111.5', '222.25'), create('B-2026-880451', '333.75')];
  create('451', '1');
  await ok('backfill', OUT);
  out.delete(gone.id);
  out.removeLines(kept.id, [kept.lineIds[1]]);
  await ok('reconcile', OUT, '--allow-deletes');
  const site = await openConsole(world);
  const search = (typed: string) => site.get(`/bills?number=${encodeURIComponent(typed)}`);

  for (const typed of ['a-2026- 770451', 'A-2026-77\u200B0451', 'Ａ-2026\u00A0-770451\uFEFF', '770451', '70 451'])
    expect((await search(typed)).to, typed).toBe(pageOf(kept));
  expect((await search('880451')).to).toBe(pageOf(gone));
  expect((await search('0451')).text).toMatch(/ends in 0451 B-2026-880451 .* A-2026-770451/);
  expect((await search('451')).text).toMatch(/ends in 451 451 .* B-2026-880451 .* A-2026-770451/);
  for (const typed of ['%451', '7_0451', '2026']) expect((await search(typed)).text).toContain('No strategy has seen');
  expect(await ok('trace', OUT, 'a-2026-77\u200B0451')).toContain(kept.number);

  expect((await site.get(pageOf(gone))).text).toMatch(/What it said when it was removed .*333\.75/);
  const { text } = await site.get(pageOf(kept));
  expect(text).toMatch(/In the table now .*111\.5.* Removed lines, as they last were .*222\.25/);
  expect(text.split('Removed lines')[1]).not.toContain('111.5');

  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  galaxy.settings.beforeQuery = () => answered;
  const waiting = await site.glance(pageOf(kept));
  expect(waiting.text).toMatch(/Kingdee has not answered yet.*In the table now .*111\.5/);
  expect(waiting.text).not.toContain('as it should be');
  expect(waiting.html).toContain(`data-live="${pageOf(kept)}"`);
  answer();
  expect((await site.get(pageOf(kept))).text).toContain('The target is as it should be');
});

test('a search by the last digits reads no more among ten times the bills, and hides none while its list is behind', async () => {
  const world = await startWorld({ bills: 100 });
  const { out, ok, sql } = world;
  const create = (FBillNo: string) => out.create({ header: { FBillNo }, lines: 2 });
  const [kept, renumbered, gone] = ['K-770451', 'R-660451', 'G-550451'].map(create);
  await ok('backfill', OUT);
  const { hub, config } = await withWorker(world);
  const site = await openConsole(world);
  const endingIn = async (digits: string) =>
    [...(await site.get(`/bills?number=${digits}`)).html.matchAll(/bill\?number=([\w-]+)/g)].map(([, one]) => one);
  async function readsOfASearch() {
    await keepNumberLists(hub, config);
    const { readsOf } = await meter(async () => expect((await site.get('/bills?number=770451')).to).toBe(pageOf(kept)));
    // Only the search's own statements, which have the digits in one order or the other.
    return readsOf('770451') + readsOf('154077');
  }
  const few = await readsOfASearch();
  for (let bill = 0; bill < 900; bill++) create(`MORE-${bill}`);
  await ok('sync', OUT);
  expect(await readsOfASearch()).toBeLessThan(few + 10);

  create('N-880451');
  out.edit(renumbered.id, { FBillNo: 'R-990451' });
  out.delete(gone.id);
  await ok('reconcile', OUT, '--allow-deletes');
  const all = ['R-990451', 'R-660451', 'N-880451', 'K-770451', 'G-550451'];
  expect(await endingIn('0451')).toEqual(all);
  const { reads } = await meter(() => keepNumberLists(hub, config));
  expect(reads).toBeLessThan(200);
  expect(await endingIn('0451')).toEqual(all);

  // A change that the journal does not have, and then a journal that has expired.
  await world.reconfigure({ out: { journal: false } });
  create('U-440451');
  await ok('sync', OUT);
  await world.reconfigure({ out: {} });
  expect(await endingIn('0451')).toEqual(['U-440451', ...all]);
  await keepNumberLists(hub, config);
  await sql("DELETE FROM kdflow_journal WHERE action <> 'gap'");
  expect(await endingIn('0451')).toEqual(['U-440451', 'R-990451', 'N-880451', 'K-770451']);

  await world.reconfigure({ out: { journal: false } });
  await keepNumberLists(hub, config);
  expect(await world.count('kdflow_reversed_number')).toBe(0);
});
