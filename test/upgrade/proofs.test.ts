import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { tidyHub } from '../../activities/hub/upkeep.js';
import { loadConfig } from '../../strategies/load/index.js';
import { dateBills, MARCH, openWorkbook } from '../support/workbook.js';
import { onTemporal, OUT } from '../support/world.js';
import { installOld } from './installation.js';
import { buildRelease } from './release.js';

test("a proof of 0.2.0 keeps every finding, also beyond the run log's retention", async () => {
  const world = await onTemporal({ bills: 4, apply: false, worker: false });
  const [changed, missing] = dateBills(world.out, 4);
  world.out.create({ header: { FDate: `${MARCH}-10T00:00:00` }, lines: [{ FQty: '***' }] });
  const { old, worker } = await installOld(world, buildRelease('0.2.0'));
  await old('backfill', OUT);
  await world.sql("UPDATE transfer_out SET FQty = 999, FNOTE = REPEAT('改', 200) WHERE FID = ?", [changed.id]);
  await world.sql('DELETE FROM transfer_out WHERE FID = ?', [missing.id]);
  const [before, after] = ['before.xlsx', 'after.xlsx'].map((name) => join(world.folder, name));
  await expect(old('prove', OUT, '--month', MARCH, '--out', before)).rejects.toMatchObject({ code: 1 });
  await worker.kill();

  await world.ok('apply');
  const config = loadConfig(world.file, world.env);
  await withLocalSystems(config, ({ hub }) => tidyHub(hub, { ...config, retention: { ...config.retention, runs: 0 } }));
  const [{ job }] = await world.sql('SELECT job FROM kdflow_proof');
  await world.kdflow('workbook', '--proof', job, '--out', after);
  const [was, is] = [await openWorkbook(before), await openWorkbook(after)];
  for (const sheet of ['Differences', 'Not compared']) {
    expect(was.list(sheet).length).toBeGreaterThan(0);
    expect(is.list(sheet)).toEqual(was.list(sheet));
  }
});
