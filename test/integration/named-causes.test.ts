// What is wrong is named by the fault's fields, wherever it is shown.
import { expect, test } from 'vitest';
import { OUT, startWorld } from '../support/world.js';

test("a fault's fields reach the status through Temporal and the owner's saved record", async () => {
  const world = await startWorld({ bills: 2 });
  await world.job('backfill');
  world.configure({ erp: { appSecret: 'a'.repeat(32) } });
  await world.moveToTemporal();
  expect((await world.kdflow('sync', OUT)).code).toBe(1);
  expect((await world.status()).problemDetails).toMatchObject([
    { args: { kind: 'Credentials', system: { type: 'kingdee', name: 'erp' }, symptom: 'login-refused' } },
  ]);
});
