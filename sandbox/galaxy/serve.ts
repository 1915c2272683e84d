/**
 * The Galaxy simulator as a process of its own. It takes the options of `startGalaxy`, and `churnEveryMs` to keep
 * bills changing:
 *
 *     tsx sandbox/galaxy/serve.ts '{"port":8080,"data":{"STK_TRANSFEROUT":{"lines":1000000}}}'
 */
import { serveFromArguments } from '../http.js';
import { startGalaxy, type GalaxyOptions } from './index.js';

await serveFromArguments(async ({ churnEveryMs, ...options }: GalaxyOptions & { churnEveryMs?: number }) => {
  const galaxy = await startGalaxy(options);
  if (churnEveryMs) setInterval(() => galaxy.churn(), churnEveryMs).unref();
  return galaxy;
});
