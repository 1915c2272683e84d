/**
 * The Galaxy simulator as a process of its own. It takes the options of `startGalaxy`, `transfers` to seed that many
 * linked transfers, and `churnEveryMs` to keep bills changing:
 *
 *     tsx sandbox/galaxy/serve.ts '{"port":8080,"data":{"STK_TRANSFEROUT":{"lines":1000000}}}'
 */
import { serveFromArguments } from '../http.js';
import { ALL_CHANGES, startGalaxy, type GalaxyOptions } from './index.js';
import { transferFlow } from './transfer-flow.js';

type Options = GalaxyOptions & { transfers?: number; churnEveryMs?: number };

await serveFromArguments(async ({ transfers, churnEveryMs, ...options }: Options) => {
  const galaxy = await startGalaxy(options);
  const flow = transferFlow(galaxy);
  if (transfers) flow.seed({ transfers });
  // Only the flow creates linked transfers.
  const kinds = ALL_CHANGES.filter((kind) => !transfers || kind !== 'create');
  let ticks = 0;
  const change = (): unknown => (transfers && ticks++ % 2 ? flow.step() : galaxy.churn({ kinds }));
  if (churnEveryMs) setInterval(change, churnEveryMs).unref();
  return galaxy;
});
