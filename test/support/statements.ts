// Counts the statements that one installation sends to MySQL, whatever else the server is doing.
import { inject } from 'vitest';
import { startRelay } from './mysql-proxies.js';

/** Give `servers` to the world. Only kdflow's own statements count, each START TRANSACTION and COMMIT among them. */
export async function watchStatements() {
  const relay = await startRelay(inject('servers').mysql);
  /** The start of each, since the last call. */
  const take = () =>
    relay.sent
      .splice(0)
      .flatMap((data) => /\/\* kdflow \w+ \*\/\s*(.{0,200})/s.exec(data.toString('latin1'))?.[1] ?? []);
  return {
    servers: { mysql: relay.url },
    relay,
    take,
    async during(work: () => Promise<unknown>) {
      take();
      await work();
      return take();
    },
  };
}
