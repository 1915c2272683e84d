// The actions that Temporal's own server counts for a scheduled sync of one batch.
import { setTimeout as sleep } from 'node:timers/promises';

const TICKS = 5;
/** The server's counters are published once a second. */
const PUBLISHED_WITHIN = 2500;

async function actionsSoFar(metricsUrl: string): Promise<Record<string, number>> {
  await sleep(PUBLISHED_WITHIN);
  const counters = (await (await fetch(metricsUrl)).text()).matchAll(/^action\{.*action_type="(\w+)".*\} (\d+)$/gm);
  const counts = {};
  for (const [, type, count] of counters) counts[type] = (counts[type] ?? 0) + Number(count);
  // The benchmark's own request for a tick.
  return { ...counts, grpc_PatchSchedule: 0 };
}

/** For each type of action, the mean over some ticks that each bring a new bill. */
export async function actionsOfATick({ galaxy, tick, run, servers }): Promise<Record<string, number>> {
  let [before, after] = [{}, {}];
  await run('backfill', 'sync', async () => {
    before = await actionsSoFar(servers.metrics);
    for (let ticks = 0; ticks < TICKS; ticks++) {
      await galaxy.ask('work', 0, 5);
      const { counts } = await tick();
      if (!(counts.written >= 5)) throw new Error('The sync did not write the new bill.');
    }
    after = await actionsSoFar(servers.metrics);
  });
  const types = Object.keys(after).filter((type) => after[type] > (before[type] ?? 0));
  return Object.fromEntries(types.map((type) => [type, (after[type] - (before[type] ?? 0)) / TICKS]));
}
