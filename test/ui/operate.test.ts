import { expect, test } from 'vitest';
import { holdPagesAfter, isPage, OUT, onTemporal, until } from '../support/world.js';
import { openUi } from './temporal-ui.js';

const MARKUP = '[a](http://127.0.0.1/) ![b](/b.png) http://127.0.0.1/c <b>d</b> *e* `f` \\ 月结';

test('a backfill is started, paused and resumed in the Temporal UI, which explains each state', async () => {
  const world = await onTemporal({
    bills: 200,
    out: { schedule: '0 0 29 2 *', reconcile: 'manual' },
    erp: { pageSize: 25, sessions: 1, timeout: '10m' },
  });
  const total = world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  const owner = world.owner().workflowId;
  const ui = await openUi(world);

  const held = holdPagesAfter(world, 22);
  await ui.start('backfill', 'first-load', { strategy: OUT });
  await until(async () => held.reached > 0 && (await world.count()) > 0);
  const loading = await ui.details(
    owner,
    new RegExp(`running[^]*Done: check the target[^]*Now: load, \\d+ of ${total} rows .* a second, about .* left`),
  );
  expect(loading.text).toContain('Phase: backfilling');
  expect(loading.text).not.toContain('\\');
  await ui.screenshot('backfilling');
  await ui.details('first-load', /backfill, running[^]*Now: load/);

  await ui.open(owner);
  expect(await ui.showing(`backfill of ${OUT}`)).not.toContain('\\');
  await ui.open((await world.owner().describe()).raw.pendingChildren[0].workflowId);
  await ui.showing(/Load: write \d+ rows/);
  await ui.page.getByRole('heading', { name: 'Timeline' }).evaluate((heading) => heading.scrollIntoView());
  await ui.screenshot('slice');

  await ui.signal('first-load', 'pause', { reason: 'month-end close' });
  const paused = await ui.details(owner, /Paused since .*month-end close/);
  expect(paused.text).toMatch(new RegExp(`waiting for resume[^]*Now: load, \\d+ of ${total} rows`));
  await ui.screenshot('paused');
  await world.ok('pause', OUT, '--reason', MARKUP);
  expect(await ui.details(owner, /月结/)).toEqual({ text: expect.stringContaining(MARKUP), markup: 0 });
  await world.ok('resume', OUT);
  held.open();
  const written = await world.count();
  expect(written).toBeLessThan(total);
  await ui.go(`workflows?query=${encodeURIComponent('KdflowPhase="paused"')}`);
  await ui.showing(owner);
  expect(await world.count()).toBe(written);

  const outage = world.galaxy.plant({ kind: 'responseError', message: MARKUP }, { when: isPage });
  await ui.signal(owner, 'resume');
  const retrying = await ui.details(owner, /Retrying since/);
  // Any of Kingdee's words may be a cell, so only their shape is left.
  expect(retrying).toEqual({ text: expect.stringContaining('"[a](…". `kdflow check` shows'), markup: 0 });
  expect(retrying.text).not.toContain('月结');
  await ui.screenshot('retrying');

  outage.clear();
  await world.client.workflow.getHandle('first-load').result();
  await world.expectEqual();
  await ui.details(owner, /Phase: live[^]*Watermark: [^]*Last good sync: /);

  await world.sql('DELETE FROM transfer_out LIMIT 2');
  await ui.start('verify', 'spot-check', { strategy: OUT });
  await expect(world.client.workflow.getHandle('spot-check').result()).rejects.toThrow();
  await ui.open('spot-check');
  expect(await ui.showing(`Differs from Kingdee, for every bill: ${total} rows read, 2 missing.`)).not.toContain(
    'requester.js',
  );
  const { number } = world.out.bill(world.out.ids()[0]);
  await ui.details(
    owner,
    new RegExp(`Phase: live, failing[^]*Problem: +Differs from Kingdee in .*${number} \\(missing\\)`),
  );
  await ui.screenshot('verify');

  await ui.go('workflows');
  await ui.showing('spot-check');
  await ui.screenshot('workflows');
  await ui.go('schedules');
  await ui.showing(`${owner}-sync`);
  await ui.screenshot('schedules');
});
