// What tests of the business views share.
import { expect } from 'vitest';
import { openHub } from '../../activities/hub/open.js';
import { followViews } from '../../activities/views/follow.js';
import { loadConfig } from '../../strategies/load/index.js';
import { meter } from './cost.js';

/** A query must fail, and say why, even if it would find no rows. */
export async function expectRefusal(world, view: string) {
  for (const query of [`SELECT COUNT(*) FROM ${view}`, `SELECT * FROM ${view} WHERE connection = 'none'`])
    await expect(world.sql(query), query).rejects.toThrow('kdflow: these figures would be incomplete');
}

export const describeView = async (world, name: string) => (await world.kdflow('views', name, '--json')).json;

/** How many rows the server reads on a session, while `work` lasts. */
async function readsDuring(rows: (sql: string) => Promise<{ Value: string }[]>, work: () => Promise<unknown>) {
  const reads = async () =>
    (await rows("SHOW SESSION STATUS LIKE 'Handler_read%'")).reduce((sum, row) => sum + Number(row.Value), 0);
  // Asking costs reads too.
  const [first, second] = [await reads(), await reads()];
  await work();
  return (await reads()) - second - (second - first);
}

/** How many rows a query gives, and how many the server reads for it. */
export async function costOf(world, query: string) {
  const session = await world.db.getConnection();
  const ask = async (sql: string) => (await session.query(sql))[0];
  let rows;
  const reads = await readsDuring(ask, async () => (rows = (await ask(query)).length)).finally(() => session.release());
  return { rows, reads };
}

/** What it costs to bring the views up to date with these jobs, which are kept from doing that themselves. */
export async function costOfFollowing(world, jobs: () => Promise<unknown>) {
  const config = loadConfig(world.file, world.env);
  await world.sql("UPDATE kdflow_view SET task_queue = ''");
  await jobs();
  await world.sql('UPDATE kdflow_view SET task_queue = ?', [world.queue]);
  const hub = openHub(config);
  return meter(() => followViews(hub, config)).finally(() => hub.close());
}
