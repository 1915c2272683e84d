import { expect, test } from 'vitest';
import { openConsole } from '../support/console.js';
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
