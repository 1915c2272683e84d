// Holds apply to what docs/ops/changing-the-config.md says.
import { expect, test } from 'vitest';
import { OUT, startWorld } from '../support/world.js';

test('only a change to what the table should hold sets off a reload, and a removed strategy comes back as it was', async () => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  async function effectOf(changes) {
    world.configure({ out: {}, erp: {}, ...changes });
    const { code, stdout } = await world.kdflow('apply', '--dry-run');
    const ddl = /ALTER TABLE|CREATE TABLE|(CREATE OR REPLACE|DROP) VIEW/.exec(stdout)?.[0];
    return code === 0 ? [ddl, stdout.includes('It reloads') && 'reload'].filter(Boolean).join(', ') : 'refused';
  }

  for (const [out, effect] of [
    [{ columns: { source: { value: 'erp' } } }, 'ALTER TABLE, reload'],
    [{ columns: { FBizType: null } }, 'reload'],
    [{ columns: { FVESTONWAY: { from: 'FDocumentStatus', length: 36 } } }, 'reload'],
    [{ columns: { FBillNo: { length: 200 } } }, 'ALTER TABLE, reload'],
    [{ columns: { FQty: { scale: 2 } } }, 'refused'],
    [{ since: '2001-01-01' }, 'reload'],
    [{ changeDates: ['FModifyDate'] }, 'reload'],
    [{ form: 'STK_TRANSFERIN' }, 'refused'],
    [{ table: 'moves' }, 'DROP VIEW, reload'],
    [{ columns: { twice: { sql: 'FQty * 2', type: 'decimal' } } }, 'ALTER TABLE'],
    [{ indexes: [['FBizType']] }, 'ALTER TABLE'],
    [{ views: { big: 'FQty > 100' } }, 'CREATE OR REPLACE VIEW'],
    [{ columns: { FQty: { optional: true, label: 'Quantity' } } }, ''],
    [{ watch: ['FDocumentStatus'], businessDate: 'FCreateDate' }, ''],
    [{ schedule: 'every 1h', staleAfter: '3h', lookBack: '1h', write: 'replace', writeBatch: 9, journal: false }, ''],
  ]) {
    expect.soft(await effectOf({ out }), JSON.stringify(out)).toBe(effect);
  }
  const url = world.galaxy.url.replace('127.0.0.1', 'localhost');
  expect(await effectOf({ erp: { url, username: 'another', sessions: 1 } })).toBe('');

  expect(await world.reconfigure({ erp: {}, strategies: {} })).toContain(`Retire ${OUT}`);
  expect(await world.count('transfer_out_counted')).toBeGreaterThan(0);
  world.out.create();
  expect(await world.reconfigure({ strategies: undefined })).toBe(`Add ${OUT} again, with the state that it had\n`);
  await world.job('sync');
  await world.expectEqual();
});
