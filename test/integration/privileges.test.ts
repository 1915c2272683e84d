import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { onTemporal, OUT, until } from '../support/world.js';

/** The manual's own statements, so that what it promises is what is run. */
const ACCOUNTS = /```sql\n(CREATE USER 'kdflow_apply'.*?)```/s.exec(
  readFileSync('docs/reference/mysql.md', 'utf8'),
)![1]!;

test("the manual's two MySQL accounts suffice, and the worker's cannot change a table's shape", async () => {
  const world = await onTemporal({ bills: 40, apply: false, worker: false });
  const { queue, out } = world;
  const statements = ACCOUNTS.replaceAll('kdflow_', `${queue}_`).replaceAll('kingdee.', `${queue}.`);
  for (const statement of statements.split(';').slice(0, -1)) await world.sql(statement);
  onTestFinished(() => world.sql(`DROP USER ${queue}_apply, ${queue}_worker`).then());
  const become = (role: string, changes = {}) => {
    const login = { user: `${queue}_${role}`, password: `${role}-password` };
    const warehouse = { type: 'mysql', url: `${world.servers.mysql}/${queue}`, ...login };
    world.configure({ connections: { warehouse }, ...changes });
  };

  become('apply');
  await world.ok('apply');
  const changed = { columns: { extra: 'FBillNo' }, views: { transfer_out_counted: null, drafts: 'FBillNo IS NULL' } };
  become('worker', { out: changed });
  expect(await world.kdflow('apply')).toMatchObject({ code: 1, stderr: expect.stringContaining('denied') });
  become('apply');
  expect(await world.ok('apply')).toMatch(/Drop the view.*Alter the table.*Create the view/s);

  become('worker');
  expect(await world.kdflow('health')).toMatchObject({ code: 1, stderr: expect.stringContaining('No worker on') });
  await world.work();
  await until(async () => (await world.kdflow('health')).code === 0);
  await world.job('backfill');
  world.galaxy.churn({ kinds: ['create'] });
  expect((await world.job('sync')).counts.written).toBeGreaterThan(0);
  out.delete(out.ids()[0]);
  expect((await world.job('reconcile')).counts.removed).toBeGreaterThan(0);
  await world.expectEqual();
  expect(await world.status()).toMatchObject({ phase: 'live', rows: await world.count(), problems: [] });
  for (const command of ['check', 'runs', 'dead-letters']) await world.ok(command, OUT);

  await world.stopWorkers();
  await world.sql(`INSERT INTO kdflow_worker VALUES ('another', ?, 'another-container', '2999-01-01')`, [queue]);
  expect((await world.kdflow('health')).code).toBe(1);
});
