// The Temporal that `kdflow start` runs, once it has chosen to.
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import { prepareFolder, readFolderNote, writeFolderNote } from '../../worker/own-temporal.js';
import { localPort, readTemporalSettings } from '../../worker/temporal-settings.js';
import { reachTemporal } from '../../worker/temporal.js';

export interface OwnTemporal {
  uiUrl: string;
  /** It is started again whenever it dies. This fails if it cannot be. */
  lost: Promise<never>;
  stop(): Promise<void>;
}

/** Temporal's own rule: 8233 beside 7233. */
const UI_PORT_ABOVE = 1000;
/** A busy one can take longer than a service manager allows. All that it has answered for is on disk already. */
const TIME_TO_SHUT_DOWN = 3000;

export async function runTemporal(config: Config, folder: string, say: (text: string) => void): Promise<OwnTemporal> {
  const { freePort, startTemporal } = await import('../../sandbox/services/index.js');
  const isFree = (port: number): Promise<boolean> => freePort(port).then(Boolean, () => false);
  const port = localPort(config.temporal);
  if (!(await isFree(port))) {
    const fix = 'Stop what uses it, or set another in KDFLOW_TEMPORAL_PORT.';
    throw new Fault('Config', `Port ${port} is in use, though no Temporal answers there. ${fix}`);
  }
  const before = readFolderNote(folder)?.port ?? port;
  if (before !== port && !(await isFree(before))) {
    const fix = 'Stop that one, or name another folder with --state.';
    throw new Fault('Config', `The Temporal in ${folder} last ran at port ${before}, which is still in use. ${fix}`);
  }
  prepareFolder(folder);

  let lose: (fault: Fault) => void;
  const lost = new Promise<never>((_, reject) => (lose = reject));
  lost.catch(() => undefined);
  let restarting: Promise<void> = Promise.resolve();
  async function restart(output: string): Promise<void> {
    say(`Temporal has ended, and is started again. ${output}`.trim());
    await server.restart();
    // It would run with no schedules. The next start makes them again.
    if ((await reachTemporal(config)).id !== id) throw new Error(`Its state is no longer in ${folder}.`);
  }
  function onDeath(output: string): void {
    restarting = restart(output).catch(({ message }: Error) =>
      lose(new Fault('Unavailable', `Temporal could not be started again: ${message.trim()} Run kdflow start.`)),
    );
  }

  say(`No Temporal is named, and none answers at port ${port}. Starting one…`);
  const server = await startTemporal({
    ...{ port, onDeath, dataDir: folder, namespace: readTemporalSettings(config.temporal).namespace },
    ui: port + UI_PORT_ABOVE <= 65_535 && (await isFree(port + UI_PORT_ABOVE)) ? port + UI_PORT_ABOVE : true,
  }).catch(({ message }: Error) => {
    throw new Fault(
      'Unavailable',
      `Temporal could not be started: ${message.trim()}\n` +
        'Name a Temporal in temporal.address, or the temporal program in KDFLOW_TEMPORAL_CLI. ' +
        `If its state is damaged, delete ${folder}: it is made again from the hub.`,
    );
  });
  const { id } = await reachTemporal(config).catch(async (error: unknown) => {
    await server.stop();
    throw error;
  });
  writeFolderNote(folder, { id, port });
  async function stop(): Promise<void> {
    await restarting;
    await Promise.race([server.shutDown(), sleep(TIME_TO_SHUT_DOWN, undefined, { ref: false })]);
    await server.stop();
  }
  return { uiUrl: server.uiUrl!, lost, stop };
}
