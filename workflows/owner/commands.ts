// What people's pause, resume and cancel do to the owner's state. Each says what it did.
import { pauseAnswers } from '../../activities/contract/catalogue/actions.js';
import { ofOwners } from '../../activities/contract/catalogue/refusals.js';
import { sentences, type Text } from '../../activities/contract/catalogue/text.js';
import { refusalOf } from '../../activities/contract/faults.js';
import {
  idOfPause,
  nameOfPause,
  NO_PAUSE,
  type OwnerState,
  type Pause,
  type PauseEnd,
  type QueuedJob,
} from '../../activities/contract/owner.js';
import type { Origin } from '../../activities/contract/signals.js';
import type { Answer } from '../messages.js';
import { logAction, type OwnerContext } from './outbox.js';
import { cancel, startOver } from './outcomes.js';
import { enqueue, jobOfTicket, MOST_PAUSES, payOwed, retryNow } from './queue.js';

const LONGEST_REASON = 200;

/** `advice` is for a terminal. */
export const refused = (said: Text, advice?: string): Answer => ({
  text: refusalOf(said, advice).message,
  said,
  refused: true,
});

/** The input's keys, unless it has others than these, of other types, or names another strategy. */
function read<Options>({ strategy: name }: OwnerState, input: unknown, types: Record<keyof Options, string>) {
  const isObject = typeof input === 'object' && !Array.isArray(input);
  const { strategy = name, ...options } = (isObject ? (input ?? {}) : { reason: input }) as Record<string, unknown>;
  const fits = ([key, value]: [string, unknown]): boolean =>
    value == null || typeof value === types[key as keyof Options];
  return strategy === name && Object.entries(options).every(fits) ? (options as Partial<Options>) : undefined;
}

const reasonOf = (typed?: string): string | undefined =>
  typed?.trim().slice(0, LONGEST_REASON).toWellFormed() || undefined;
const describe = (pauses: Pause[]): string =>
  pauses
    .map(({ reason, all, by }) => {
      const whose = [by, all && '--all'].filter(Boolean).join(', ');
      return `${reason ? JSON.stringify(reason) : 'one with no reason'}${whose && ` (${whose})`}`;
    })
    .join(', ');

/** `end` is what the input's `until` has been read as. */
export function pause({ state }: OwnerContext, input: unknown, end?: PauseEnd): Answer {
  const { strategy, pauses } = state;
  const options = read<{ reason: string; all: boolean; until: string; by: string }>(state, input, {
    reason: 'string',
    all: 'boolean',
    until: 'string',
    by: 'string',
  });
  if (!options)
    return refused(
      ofOwners.badInput(
        'pause',
        'no input, a reason in quotes, or {"reason":"...","until":"..."},',
        strategy,
        'It did not pause.',
      ),
    );
  const [reason, all, by] = [reasonOf(options.reason), options.all || undefined, reasonOf(options.by)];
  const asked: Pause = { at: Date.now(), reason, all, until: end?.at, by };
  const same = pauses.find((other) => nameOfPause(other) === nameOfPause(asked));
  const others = pauses.filter((other) => other !== same);
  if (others.length >= MOST_PAUSES) return refused(ofOwners.tooManyPauses(strategy, MOST_PAUSES));
  const unchanged = same !== undefined && same.until === asked.until;
  const isOutlasted = end && others.some(({ until = Infinity }) => until > end.at);
  const said = sentences(
    same && (unchanged ? pauseAnswers.same : end ? pauseAnswers.endSet(end.shown) : pauseAnswers.endRemoved),
    isOutlasted && pauseAnswers.outlasted,
  );
  if (same) same.until = asked.until;
  else pauses.push(asked);
  const text = [
    `${strategy} is paused${end && !isOutlasted ? ` until ${end.shown}` : ''}.`,
    others.length > 0 && `It was paused already, by ${describe(others)}.`,
    said.en,
  ];
  return { text: text.filter(Boolean).join(' '), unchanged, said };
}

/** When a pause next lifts itself. */
export const nextPauseEnd = ({ pauses }: OwnerState): number =>
  Math.min(...pauses.map(({ until = Infinity }) => until));

/** Nobody has looked at the account meanwhile, so this allows no login after a refused one. */
export function liftEndedPauses(context: OwnerContext): void {
  const { state } = context;
  if (nextPauseEnd(state) > Date.now()) return;
  const ended = state.pauses.filter(({ until = Infinity }) => until <= Date.now());
  state.pauses = state.pauses.filter((pause) => !ended.includes(pause));
  for (const { reason, by } of ended) logAction(context, { pauseEndedAt: Date.now(), reason, by });
  if (state.pauses.length === 0) goOn(context, true);
}

export function resume(context: OwnerContext, input: unknown): Answer {
  const { state, outbox } = context;
  const { strategy, pauses } = state;
  const options = read<{ reason: string; all: boolean; force: boolean; pause: string }>(state, input, {
    reason: 'string',
    all: 'boolean',
    force: 'boolean',
    pause: 'string',
  });
  if (!options)
    return refused(
      ofOwners.badInput('resume', 'no input, {"reason":"..."} or {"force":true},', strategy, 'It did not resume.'),
    );
  const reason = reasonOf(options.reason);
  const matching = pauses
    .filter((pause) => (!options.all || pause.all) && (!reason || pause.reason === reason))
    .filter((pause) => !options.pause || [idOfPause(pause), nameOfPause(pause)].includes(options.pause));
  const lifted = options.force ? pauses : matching.slice(-1);
  state.pauses = pauses.filter((pause) => !lifted.includes(pause));
  const did = lifted.length > 0 ? `Lifted ${describe(lifted)}. ` : '';
  const onlyRetries = options.pause === NO_PAUSE;
  const notLifted = { unchanged: true, said: onlyRetries ? pauseAnswers.pausedMeanwhile : pauseAnswers.noSuchPause };
  const whose = lifted[0]?.by ? pauseAnswers.lifted(lifted[0].by) : undefined;
  if (state.pauses.length > 0) {
    return {
      ...(lifted.length > 0 ? { said: sentences(whose, pauseAnswers.stillPaused) } : notLifted),
      text: `${did}${strategy} is still paused, by ${describe(state.pauses)}. Lift that with: kdflow resume ${strategy}`,
    };
  }

  state.ignoredSignals = [];
  outbox.allowLogin = true;
  goOn(context, lifted.length > 0);
  const text = lifted.length > 0 ? `${did}${strategy} goes on.` : `${strategy} was not paused. It retries at once.`;
  return lifted.length > 0 || onlyRetries ? { text, said: whose } : { text, ...notLifted };
}

function goOn(context: OwnerContext, wasPaused: boolean): void {
  const { state, plan } = context;
  retryNow(state);
  const missedSyncs = wasPaused || state.failures.some(({ request }) => request.kind === 'sync');
  const loads = state.jobs.some(({ request, backOff }) => request.kind === 'backfill' && !backOff?.held);
  if (missedSyncs && plan.live && plan.movesRows && !loads) {
    // A sync that the pause interrupted starts over, so that one run covers all that was missed.
    const interrupted = state.jobs.find((job) => job.request.kind === 'sync' && job.id !== state.running);
    if (interrupted) startOver(interrupted);
    else enqueue(context, { kind: 'sync' });
  }
  payOwed(context);
}

/** Sent to a job's own page, it ends that job and no other. */
export function cancelCommand(context: OwnerContext, input: unknown, { ticket, job: id }: Origin): Answer {
  const { state } = context;
  const { strategy, jobs } = state;
  if (!read(state, input, {}))
    return refused(ofOwners.badInput('cancel', 'no input, and is', strategy, 'It cancelled nothing.'));
  // A sync that is taking its turn between two slices of a long job is not what people mean.
  const begun = jobs.filter((job) => job.startedAt !== undefined);
  const long = begun.filter(({ request }) => request.kind !== 'sync');
  const current = long.find((job) => job.id === state.running) ?? long[0] ?? begun[0] ?? jobs[0];
  const job = ticket ? jobOfTicket(state, ticket) : id ? jobs.find((queued) => queued.id === id) : current;
  if (!job) return refused(ofOwners.noJob(strategy));
  cancelJob(context, job);
  return { text: `${strategy} has ended its ${job.request.kind}.` };
}

function cancelJob(context: OwnerContext, job: QueuedJob): void {
  if (job.id === context.state.running) job.cancelling = true;
  else cancel(context, job);
}

/** A requester was cancelled or terminated. A job that several asked for goes on until the last of them has gone. */
export function withdraw(context: OwnerContext, ticket: unknown): void {
  const job = jobOfTicket(context.state, ticket);
  if (!job) return;
  job.requesters = job.requesters.filter((requester) => requester.ticket !== ticket);
  if (job.requesters.length === 0 && !job.standalone) cancelJob(context, job);
}
