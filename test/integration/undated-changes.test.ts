// Changes that move no date, in numbers or in shapes that could hide them or swamp the job that looks for them.
import { expect, test } from 'vitest';
import { rowsServed, startWorld, until } from '../support/world.js';

const DAY = 86_400_000;
const FORM = 'STK_TRANSFEROUT';
const OLD = { bills: 300, fromDaysAgo: 400, toDaysAgo: 60 };
const auditedIn = ({ galaxy }) => [
  ...new Set(galaxy.rows(FORM, ['FID', 'FDocumentStatus'], (row) => row.FDocumentStatus === 'C').map(({ FID }) => FID)),
];
/** Hours of the day in Kingdee's zone that are far from now. */
function otherHours({ galaxy }) {
  const at = (hours) => galaxy.now(hours * 3_600_000).slice(11, 16);
  return `${at(10)}-${at(11)}`;
}

test('scattered un-audits are found with small messages, and a failure on the way costs only its own part', async () => {
  const galaxy = { data: { [FORM]: { ...OLD, bills: 4000 } } };
  const world = await startWorld({ galaxy, erp: { pageSize: 500 } });
  await world.job('backfill');
  await world.reconfigure({ erp: { pageSize: 10 } });
  const audited = auditedIn(world);
  for (const id of audited.slice(-1000).filter((_, n) => n % 10 === 0)) world.out.unaudit(id);
  let [largest, counts] = [0, 0];
  const repeated = new Set();
  const asked = new Set();
  world.hooks.beforeActivity = (name, args) => {
    if (/Pass$|Batch$/.test(name)) largest = Math.max(largest, JSON.stringify(args).length);
  };
  world.galaxy.settings.beforeQuery = ({ fields, filter }) => {
    if (fields[0] !== 'count(1)') return;
    (asked.has(filter) ? repeated : asked).add(filter);
    if (++counts === 120) world.galaxy.plant({ kind: 'badGateway' }, { times: 13 });
  };

  await world.job('sync');

  await world.expectEqual();
  expect(counts).toBeGreaterThan(120);
  expect(largest).toBeLessThan(1500);
  expect(repeated.size).toBeLessThan(20);
});

test('un-audits are found where the status is stored only through a code map', async () => {
  const codes = { Z: 'open', A: 'open', B: 'open', D: 'open', C: 'audited' };
  const world = await startWorld({
    erp: { pageSize: 20 },
    galaxy: { data: { [FORM]: OLD } },
    out: {
      columns: { FDocumentStatus: { from: 'FDocumentStatus', codeMap: 'status' } },
      views: { transfer_out_counted: null },
    },
    sections: { codeMaps: { status: { codes } } },
  });
  await world.job('backfill');
  const id = auditedIn(world)[40];
  world.out.unaudit(id);
  await world.job('sync');
  expect(await world.sql('SELECT DISTINCT FDocumentStatus AS status FROM transfer_out WHERE FID = ?', [id])).toEqual([
    { status: 'open' },
  ]);

  world.galaxy.stats.reset();
  await world.job('sync');
  expect(world.galaxy.stats.calls.length).toBeLessThanOrEqual(5);
});

test('a nightly reconcile that repairs many rows goes on to the days before, as far as they differ', async () => {
  const world = await startWorld({ galaxy: { data: { [FORM]: { bills: 300, fromDaysAgo: 400, toDaysAgo: 130 } } } });
  const { out, galaxy } = world;
  const lastMonth = Array.from({ length: 31 }, (_, n) =>
    out.create({ status: 'C', lines: 3, stamp: galaxy.now(-(n + 5) * DAY) }),
  );
  await world.job('backfill');
  for (const { id, lineIds } of lastMonth) for (const line of lineIds) out.editLine(id, line, { FQty: '12.34' }, null);
  galaxy.stats.reset();

  const { verdict } = await world.job('reconcile', '--days', '30');

  await world.expectEqual();
  expect(verdict.outcome).toBe('equal');
  expect(verdict.covered).toContain(galaxy.now(-120 * DAY).slice(0, 7));
  expect(rowsServed(world)).toBeLessThan((await world.count()) / 2);
});

test('a sync leaves the bills of a widened filter to the reload, which keeps to the heavy hours', async () => {
  const world = await startWorld({
    erp: { pageSize: 20 },
    galaxy: { data: { [FORM]: OLD } },
    apply: false,
    worker: false,
  });
  await world.reconfigure({ out: { since: world.galaxy.now(-100 * DAY).slice(0, 10) } });
  await world.job('backfill');
  const before = await world.count();
  world.configure({ out: {}, erp: { pageSize: 20, heavyHours: otherHours(world) } });
  await world.ok('apply');
  world.loseOwners();
  await world.work();

  const { lineIds } = world.out.create();
  // The command would also wait for the reload behind it.
  world.job('sync').catch(() => undefined);
  await until(async () => (await world.runs()).some(({ kind, outcome }) => kind === 'sync' && outcome === 'done'));

  expect(await world.count()).toBe(before + lineIds.length);
  expect((await world.status()).remarks).toMatchObject([{ en: expect.stringContaining('reload') }]);
});

test('a sync leaves a large difference to the heavy hours and says so, unless it is told not to wait', async () => {
  const world = await startWorld({ erp: { pageSize: 20 }, galaxy: { data: { [FORM]: OLD } } });
  await world.job('backfill');
  await world.reconfigure({ erp: { pageSize: 20, heavyHours: otherHours(world) } });
  await world.sql('DELETE FROM transfer_out WHERE FID <> ?', [world.out.ids()[0]]);
  world.galaxy.stats.reset();

  await world.job('sync');
  expect(world.galaxy.stats.calls.length).toBeLessThanOrEqual(15);
  expect((await world.status()).problems.join()).toMatch(/heavy hours.*sync transfer-out --now/);

  await world.job('sync', '--now');
  await world.expectEqual();
  await world.ok('status', '--check');
});
