import { basename, dirname, extname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '@temporalio/common';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { duration } from '../../activities/contract/words.js';
import { withLock } from '../../activities/databases/mysql/locks.js';
import { applyLock } from '../../activities/hub/applying.js';
import { Fault } from '../../activities/runtime/fault.js';
import { orFault } from '../../activities/runtime/findings.js';
import type { Config } from '../../strategies/model.js';
import { chooseTemporal, prepareFolder, readFolderNote, writeFolderNote } from '../../worker/own-temporal.js';
import { serve, type StartService } from '../../worker/service.js';
import { localPort, readTemporalSettings } from '../../worker/temporal-settings.js';
import { reachTemporal } from '../../worker/temporal.js';
import { consoleOptions, withConsoleOptions, type ConsoleFlags } from '../console-options.js';
import { examples, type Commands, type Invocation } from '../invocation.js';
import { logLevelOption, servingOf, type LogFlags } from '../serving.js';
import { paragraph } from '../table.js';
import type { Terminal } from '../terminal.js';
import { apply } from './apply.js';

interface Options extends ConsoleFlags, LogFlags {
  state?: string;
  allowDeletes?: boolean;
  takeOver?: boolean;
}

interface OwnTemporal {
  uiUrl: string;
  /** Starts it again whenever it dies, and ends the process if it cannot. Stopping that service leaves it running. */
  keep: StartService;
  stop(): Promise<void>;
}

const WORKER_TIMEOUTS_TO_WAIT = 10;
/** Temporal's own rule: 8233 beside 7233. */
const UI_PORT_ABOVE = 1000;

export const startCommand: Commands = (program, invocation) => {
  const command = program
    .command('start')
    .description('Apply the config, then run a worker and the console until stopped. With no Temporal, it runs one too')
    .option('--state <folder>', 'where its own Temporal keeps its state (default: in .kdflow, beside the config)')
    .option('--allow-deletes', 'as for apply')
    .option('--take-over', 'as for apply. It also runs its own Temporal in place of one that is gone for good');
  consoleOptions(command)
    .addOption(logLevelOption())
    .addHelpText('after', examples('kdflow start', 'kdflow start --state /var/lib/kdflow --log-level warn'))
    .action((options: Options) => start(invocation, options));
};

async function start(invocation: Invocation, options: Options): Promise<void> {
  const { terminal, cwd } = invocation;
  const config = invocation.config();
  const { file } = config;
  const folder = resolve(cwd, options.state ?? join(dirname(file), '.kdflow', basename(file, extname(file))));
  const { allowDeletes, takeOver } = options;
  const [{ consoleService, requireSafeAccess }, { workerService }] = await Promise.all([
    import('../console/service.js'),
    import('../../worker/process.js'),
  ]);
  requireSafeAccess(withConsoleOptions(config, options).console);

  let own: OwnTemporal | undefined;
  try {
    await withLocalSystems(config, async (systems) => {
      const choose = () => chooseTemporal(config, systems.hub, { folder, takeOver });
      await untilAvailable(terminal, config, choose);
      // Of two that start at once, the second chooses only when the first has recorded its Temporal.
      await withLock(systems.hub, applyLock(systems.hub), async () => {
        const { runsOwn, lostState } = await choose();
        if (lostState) terminal.say(paragraph(LOST_STATE.replace('FOLDER', () => folder)));
        if (runsOwn) own = await runTemporal(terminal, config, folder);
        await apply(invocation, systems, { allowDeletes, takeOver, temporalFolder: own && folder }).catch((error) => {
          // Its Temporal ends with it, and apply alone would then find none.
          if (own) terminal.say('The apply failed. Where the advice below says kdflow apply, run kdflow start.');
          throw error;
        });
      });
    });

    const serving = await servingOf(invocation, options, (read) => withConsoleOptions(read, options, own?.uiUrl));
    let consoleUrl = '';
    const services = [...(own ? [own.keep] : []), consoleService((url) => (consoleUrl = url)), workerService];
    await serve(serving, services, () => terminal.say(invitation(consoleUrl, folder, own)));
  } finally {
    await own?.stop();
  }
}

/** As after a restart of the machine, when MySQL or Temporal may be slower to start than kdflow. */
async function untilAvailable(terminal: Terminal, { timing }: Config, attempt: () => Promise<unknown>): Promise<void> {
  const limit = WORKER_TIMEOUTS_TO_WAIT * timing.workerTimeout;
  const deadline = performance.now() + limit;
  let said: string | undefined;
  for (;;) {
    const fault = await orFault(attempt());
    if (!(fault instanceof Fault)) return;
    if (fault.kind !== 'Unavailable' || performance.now() > deadline) throw fault;
    if (fault.message !== said) terminal.say(`${fault.message}\nWaiting for it, for up to ${duration(limit)}…`);
    said = fault.message;
    await sleep(timing.firstRetry);
  }
}

async function runTemporal(terminal: Terminal, config: Config, folder: string): Promise<OwnTemporal> {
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

  terminal.say(`No Temporal is named, and none answers at port ${port}. Starting one…`);
  let onDeath: (output: string) => void = () => undefined;
  const server = await startTemporal({
    ...{ port, dataDir: folder, namespace: readTemporalSettings(config.temporal).namespace },
    ui: (await isFree(port + UI_PORT_ABOVE)) ? port + UI_PORT_ABOVE : true,
    onDeath: (output) => onDeath(output),
  }).catch((error: Error) => {
    const fix = `Name a Temporal in temporal.address, or the temporal program in KDFLOW_TEMPORAL_CLI. If its state is damaged, delete ${folder}: the hub has all that it needs.`;
    throw new Fault('Unavailable', `Temporal could not be started: ${error.message.trimEnd()}\n${fix}`);
  });
  try {
    writeFolderNote(folder, { id: (await reachTemporal(config)).id, port });
  } catch (error) {
    await server.stop();
    throw error;
  }

  let restarting: Promise<unknown> = Promise.resolve();
  function keep(_: Config, logger: Logger): ReturnType<StartService> {
    const ended = new Promise<void>((_, fail) => {
      onDeath = (output) => {
        logger.error('Temporal has ended, and is started again', { output });
        restarting = server.restart().catch((error: Error) => fail(new Fault('Unavailable', error.message)));
      };
    });
    const nothing = (): Promise<void> => Promise.resolve();
    return Promise.resolve({ ended, follow: nothing, stop: () => ((onDeath = () => undefined), nothing()) });
  }
  return { uiUrl: server.uiUrl!, keep, stop: () => restarting.then(server.shutDown) };
}

const LOST_STATE =
  "The state of this hub's Temporal is no longer in FOLDER. It is made again from the hub, with every pause and " +
  'checkpoint. Lost are the workflow histories, and any pause of a schedule.';

function invitation(consoleUrl: string, folder: string, own?: OwnTemporal): string {
  const temporal = own && [
    `Temporal UI  ${own.uiUrl}`,
    `Its state    ${folder}`,
    '',
    paragraph(
      "This Temporal is its makers' development server. It is good for a trial, and for one machine where syncs may " +
        'stop while that is down. It has no login, so every user of this machine can run and pause jobs. Your data and ' +
        'checkpoints are in the hub. For workers on several machines, name a Temporal in temporal.address.',
    ),
  ];
  const next = 'kdflow is running, and Ctrl-C stops it. To load new tables, in another terminal: kdflow backfill --all';
  return ['', `Console      ${consoleUrl}`, ...(temporal ?? []), '', next].join('\n');
}
