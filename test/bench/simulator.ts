// The Galaxy simulator in a process of its own, so that its work is not the benchmark's. The parent asks by message.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { startGalaxy, type GalaxyOptions } from '../../sandbox/galaxy/index.js';

export async function forkGalaxy(options: GalaxyOptions) {
  const child = fork(fileURLToPath(import.meta.url), ['serve', JSON.stringify(options)]);
  const [{ url, credentials }] = await once(child, 'message');
  return {
    url,
    credentials,
    /** Changes settings, and returns how many calls there have been since it was last asked. */
    async tally(settings = {}): Promise<number> {
      child.send(settings);
      return (await once(child, 'message'))[0];
    },
    stop: () => (child.kill(), once(child, 'exit')),
  };
}

if (process.argv[2] === 'serve') {
  const galaxy = await startGalaxy(JSON.parse(process.argv[3]));
  process.on('disconnect', () => process.exit());
  process.on('message', (settings) => {
    Object.assign(galaxy.settings, settings);
    process.send(galaxy.stats.calls.length);
    galaxy.stats.reset();
  });
  process.send({ url: galaxy.url, credentials: galaxy.credentials });
}
