// Runs one kind of job for the chosen strategies, side by side, each after those that it comes after.
import { setTimeout as sleep } from 'node:timers/promises';
import { sideBySide } from '../../activities/admin/apply/step.js';
import { NO_WORKER } from '../../activities/admin/overview.js';
import type { JobKind } from '../../activities/contract/jobs.js';
import type { Choice } from '../choose.js';
import { lacksWorker } from '../hub-lookups.js';
import { asFault, type Invocation } from '../invocation.js';
import { progressDisplay } from '../progress.js';
import { followJob, startJob } from './follow.js';
import { showTurns } from './progress.js';
import { endingOf, neverLoaded, planTurns, readLoad, type Ending, type Turn } from './turns.js';

const LOOK_EVERY = 1000;
/** An update needs a worker, so after this much silence the hub is asked whether there is one. */
const SILENCE = 5000;
/** A job that has backed off this often in a row has met an outage, which may last for hours. */
const ATTEMPTS_TO_WAIT_FOR = 3;

/**
 * Gives an ending for each strategy, in their order. One named strategy is waited for however long that takes, and
 * its refusal is thrown. Of several, those that are paused or in an outage are left once the others have ended.
 */
export async function runJobs(
  invocation: Invocation,
  kind: JobKind,
  choice: Choice,
  { detach, ...flags }: { detach?: boolean } & Record<string, unknown>,
): Promise<Ending[]> {
  const turns = await planTurns(invocation, kind, choice, flags);
  // That Temporal is away is said once, and not for each.
  await invocation.temporal();
  const open = (): Turn[] => turns.filter(({ ending }) => !ending);
  const display = progressDisplay(invocation.terminal);
  const leaving = new AbortController();
  const following: Promise<void>[] = [];
  let changed = new AbortController();
  let heardAt = Date.now();
  let crash: unknown;

  /** Of several, what goes wrong with one is only its ending. */
  function fail(turn: Turn, error: unknown): void {
    const fault = asFault(error);
    if (fault && !choice.only) turn.ending ??= endingOf(kind, turn, 'failed', fault);
    else crash ??= error;
    changed.abort();
  }

  async function start(turn: Turn): Promise<void> {
    turn.handle = await startJob(invocation, kind, { strategy: turn.strategy.name, ...flags });
    if (detach) turn.ending = endingOf(kind, turn, 'started', turn.handle.workflowId);
    else following.push(follow(turn).catch((error: unknown) => fail(turn, error)));
  }

  async function follow(turn: Turn): Promise<void> {
    const hear = (news: Turn['news']): void => void ([turn.news, heardAt] = [news, Date.now()]);
    const result = await followJob(invocation, turn.handle!, hear, leaving.signal);
    turn.ending ??= { ...result, fault: undefined };
    changed.abort();
  }

  /** Their owners would wait for ever for a first load that has failed. */
  async function abandonStranded(): Promise<void> {
    for (let turn; (turn = open().find(({ after }) => after.some(failedToLoad)));) {
      turn.ending = endingOf(kind, turn, 'failed', neverLoaded(turn.after.find(failedToLoad)!.strategy.name));
      await turn.handle?.cancel().catch(() => undefined);
    }
  }

  // What an owner holds back by itself is started at once, so that it does not depend on this command staying open.
  const isDue = ({ handle, after }: Turn): boolean =>
    !handle && after.every(({ ending, stuck, firstLoad }) => ending ?? stuck ?? (detach || firstLoad));

  try {
    for (;;) {
      changed = new AbortController();
      await abandonStranded();
      if (!choice.only) await Promise.all(open().map(async (turn) => (turn.stuck = await whyStuck(invocation, turn))));
      await sideBySide(open().filter(isDue), (turn) => start(turn).catch((error: unknown) => fail(turn, error)));
      if (crash) throw crash as Error;
      if (!changed.signal.aborted && open().every(({ stuck }) => stuck)) break;

      const isSilent = Date.now() - heardAt >= SILENCE;
      if (isSilent && (await lacksWorker(invocation))) display.tell(`Waiting. ${NO_WORKER}`);
      else showTurns(display, turns);
      await sleep(LOOK_EVERY, undefined, changed).catch(() => undefined);
    }
    return turns.map((turn) => turn.ending ?? endingOf(kind, turn, 'unfinished', turn.stuck!));
  } finally {
    leaving.abort();
    await Promise.all(following);
    display.stop();
  }
}

const failedToLoad = ({ firstLoad, ending }: Turn): boolean =>
  firstLoad === true && (ending?.outcome === 'failed' || ending?.outcome === 'cancelled');

async function whyStuck(invocation: Invocation, { strategy, news, after, stuck }: Turn): Promise<string | undefined> {
  if (!news?.waiting && !news?.job?.retrying) return undefined;
  const { paused, jobs = [] } = (await readLoad(invocation, strategy.name))?.record ?? {};
  if (paused) return `It is paused. Its job goes on after: kdflow resume ${strategy.name}`;
  // Asking for a job sets off an attempt at once, which may be the one that works.
  const outage = jobs.find(
    ({ retrying }) =>
      retrying && retrying.attempts >= ATTEMPTS_TO_WAIT_FOR && (stuck ?? Date.parse(retrying.nextAttempt) > Date.now()),
  );
  if (outage) return `It goes on trying by itself. ${outage.retrying!.error}`;

  for (const name of strategy.after) {
    const turn = after.find((other) => other.strategy.name === name);
    if (turn && !turn.ending && !turn.stuck) continue;
    const load = await readLoad(invocation, name);
    if (load?.live === false) return `It goes on by itself after the first load of ${name}.`;
  }
  return undefined;
}
