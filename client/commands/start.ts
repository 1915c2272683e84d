import { basename, dirname, extname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { duration } from '../../activities/contract/words.js';
import { withLock } from '../../activities/databases/mysql/locks.js';
import { applyLock } from '../../activities/hub/applying.js';
import { Fault } from '../../activities/runtime/fault.js';
import { orFault } from '../../activities/runtime/findings.js';
import type { Config } from '../../strategies/model.js';
import { chooseTemporal } from '../../worker/own-temporal.js';
import { serve } from '../../worker/service.js';
import { withConsoleOptions, type ConsoleFlags } from '../console-options.js';
import type { Invocation } from '../invocation.js';
import { servingOf, type LogFlags } from '../serving.js';
import { paragraph } from '../table.js';
import type { Terminal } from '../terminal.js';
import { apply } from './apply.js';
import { runTemporal, type OwnTemporal } from './start-temporal.js';

interface Options extends ConsoleFlags, LogFlags {
  state?: string;
  allowDeletes?: boolean;
  takeOver?: boolean;
}

const WORKER_TIMEOUTS_TO_WAIT = 10;

export async function startCommand(invocation: Invocation, options: Options): Promise<void> {
  const { terminal, cwd } = invocation;
  const config = invocation.config();
  const { file } = config;
  const folder = resolve(cwd, options.state ?? join(dirname(file), '.kdflow', basename(file, extname(file))));
  const { allowDeletes, takeOver } = options;
  const [{ consoleService, requireSafeAccess }, { workerService }, { triggerService }] = await Promise.all([
    import('../console/service.js'),
    import('../../worker/process.js'),
    import('../trigger/service.js'),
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
        if (lostState) terminal.say(paragraph(lostStateIn(folder)));
        if (runsOwn) own = await runTemporal(config, folder, (text) => terminal.say(text));
        await apply(invocation, systems, { allowDeletes, takeOver, temporalFolder: own && folder }).catch((error) => {
          // Its Temporal ends with it, and apply alone would then find none.
          if (own) terminal.say('The apply failed. Where the advice below says kdflow apply, run kdflow start.');
          throw error;
        });
      });
    });

    const serving = await servingOf(invocation, options, (read) => withConsoleOptions(read, options, own?.uiUrl));
    let consoleUrl = '';
    await serve(serving, [consoleService((url) => (consoleUrl = url)), workerService, triggerService], {
      onReady: () => terminal.say(invitation(consoleUrl, folder, own)),
      until: own?.lost,
    });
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

const lostStateIn = (folder: string): string =>
  `The state of this hub's Temporal is no longer in ${folder}. It is made again from the hub, with every pause and ` +
  'checkpoint. Only the workflow histories and the pauses of schedules are lost.';

function invitation(consoleUrl: string, folder: string, own?: OwnTemporal): string {
  const temporal = own && [
    `Temporal UI  ${own.uiUrl}`,
    `Its state    ${folder}`,
    '',
    paragraph(
      "This is Temporal's development server. It is good for a trial, and for one machine where syncs may stop while " +
        'that is down. It has no login, so every user of this machine can run and pause jobs. Your data and checkpoints ' +
        'are in the hub. For production, or workers on several machines, name a Temporal in temporal.address.',
    ),
  ];
  const next = 'kdflow is running, and Ctrl-C stops it. To load new tables, in another terminal: kdflow backfill --all';
  return ['', `Console      ${consoleUrl}`, ...(temporal ?? []), '', next].join('\n');
}
