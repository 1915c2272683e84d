// Every signal waits here, and the owner takes them one at a time, in the order sent.
import type { ActionAnswer } from '../../activities/contract/actions.js';
import { explainFault } from '../../activities/contract/catalogue/faults.js';
import { ofOwners } from '../../activities/contract/catalogue/refusals.js';
import type { FaultReport } from '../../activities/contract/faults.js';
import { ASK_VERSION, JOB_KINDS, type Ask } from '../../activities/contract/jobs.js';
import { iso, type PauseEnd } from '../../activities/contract/owner.js';
import { ASK, FOLLOW, TRIGGER, type Origin } from '../../activities/contract/signals.js';
import { plural } from '../../activities/contract/words.js';
import { withdrawSignal, type Answer } from '../messages.js';
import { attempt } from '../proxies.js';
import { cancelCommand, pause, refused, resume, withdraw } from './commands.js';
import type { OwnerHost } from './host.js';
import { takeCall } from './light-syncs.js';
import { logAction, type OwnerContext } from './outbox.js';
import { enqueue, retryNow, takeRequest, whyRefused } from './queue.js';

type Chores = OwnerHost['chores'];

export interface Signal {
  name: string;
  input: unknown;
  origin: Origin;
}

/** For the commands that sent the latest signals. */
export type Answers = (Answer & { command: string })[];
const ANSWERS_KEPT = 20;
const IGNORED_SIGNALS_KEPT = 3;

export class Inbox {
  readonly signals: Signal[] = [];

  constructor(public answers: Answers) {}

  add(name: string, input: unknown, origin: Origin): void {
    this.signals.push({ name, input, origin });
  }

  /** `own` acts on the signals that concern the owner's own running, and says whether it knew this one. */
  async takeAll(context: OwnerContext, chores: Chores, own: (signal: Signal) => boolean): Promise<void> {
    for (let signal; (signal = this.signals[0]); this.signals.shift()) {
      const answer = own(signal) ? undefined : await act(context, chores, signal);
      const { command, action } = signal.origin;
      if (answer && action) logAction(context, { action, answer: forTheRecord(answer) });
      if (answer && command) this.answers = [...this.answers, { ...answer, command }].slice(-ANSWERS_KEPT);
      else if (answer?.refused) {
        const ignored = { at: iso(Date.now()), message: answer.text.slice(0, 500).toWellFormed() };
        context.state.ignoredSignals = [...context.state.ignoredSignals, ignored].slice(-IGNORED_SIGNALS_KEPT);
      }
    }
  }
}

function forTheRecord({ text, refused, unchanged, said }: Answer): ActionAnswer {
  return refused ? { outcome: 'refused', said, detail: text } : { outcome: unchanged ? 'unchanged' : 'done', said };
}

const refusedFor = (fault: FaultReport, text = fault.message): Answer => ({
  text,
  said: explainFault(fault).what,
  refused: true,
});

async function act(
  context: OwnerContext,
  chores: Chores,
  { name, input, origin }: Signal,
): Promise<Answer | undefined> {
  switch (name) {
    case 'pause':
      return withChore(name, async () => pause(context, input, await endOf(context, chores, input)));
    case 'resume':
      return resume(context, input);
    case 'cancel':
      return cancelCommand(context, input, origin);
    case 'replay':
      return withChore(name, () => replay(context, chores, input));
    case 'accept':
      return withChore(name, async () => ({
        text: `Accepted ${plural(await chores.accept(context.state.strategy, input ?? null), 'dead letter')}.`,
      }));
    case ASK:
      return ask(context, input);
    case FOLLOW:
      return context.plan.live
        ? void enqueue(context, context.plan.follows ? { kind: 'sync', light: true } : { kind: 'sync' })
        : undefined;
    case TRIGGER:
      return void takeCall(context, input);
    case withdrawSignal.name:
      return void withdraw(context, input);
    default:
      return refused(ofOwners.noSignal(name), 'The signals are pause, resume, replay, cancel and accept.');
  }
}

async function withChore(name: string, work: () => Promise<Answer>): Promise<Answer | undefined> {
  let answer: Answer | undefined;
  const fault = await attempt(async () => (answer = await work()));
  return fault ? refusedFor(fault, `${name}: ${fault.message}`) : answer;
}

async function endOf({ state }: OwnerContext, chores: Chores, input: unknown): Promise<PauseEnd | undefined> {
  const { until } = (input ?? {}) as { until?: unknown };
  return typeof until === 'string' ? chores.readPauseEnd(state.strategy, until) : undefined;
}

async function replay(context: OwnerContext, chores: Chores, input: unknown): Promise<Answer> {
  const request = await chores.readReplay(context.state.strategy, input ?? null);
  const refusal = whyRefused(context, request);
  if (refusal) return refusedFor(refusal);
  enqueue(context, request);
  retryNow(context.state);
  return { text: 'The replay is queued.' };
}

function ask(context: OwnerContext, input: unknown): Answer | undefined {
  const { version, request, requester } = (input ?? {}) as Partial<Ask>;
  if (!request || !JOB_KINDS.includes(request.kind) || typeof requester?.workflowId !== 'string') {
    return refused(ofOwners.ownSignal(ASK), 'Start a backfill, sync, verify or reconcile instead.');
  }
  // One that a worker of another version made is made again, by a worker of this one.
  if (version === ASK_VERSION) takeRequest(context, request, requester);
  return undefined;
}
