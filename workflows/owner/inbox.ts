// Every signal waits here, and the owner takes them one at a time, in the order sent.
import { ASK_VERSION, JOB_KINDS, type Ask } from '../../activities/contract/jobs.js';
import { iso, type PauseEnd } from '../../activities/contract/owner.js';
import { ASK, FOLLOW, type Origin } from '../../activities/contract/signals.js';
import { plural } from '../../activities/contract/words.js';
import { withdrawSignal, type Answer } from '../messages.js';
import { attempt } from '../proxies.js';
import { cancelCommand, pause, resume, withdraw } from './commands.js';
import type { OwnerHost } from './host.js';
import type { Desk } from './outbox.js';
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
  async takeAll(desk: Desk, chores: Chores, own: (signal: Signal) => boolean): Promise<void> {
    for (let signal; (signal = this.signals[0]); this.signals.shift()) {
      const answer = own(signal) ? undefined : await act(desk, chores, signal);
      const { command } = signal.origin;
      if (answer && command) this.answers = [...this.answers, { ...answer, command }].slice(-ANSWERS_KEPT);
      else if (answer?.refused) {
        const ignored = { at: iso(Date.now()), message: answer.text.slice(0, 500).toWellFormed() };
        desk.state.ignoredSignals = [...desk.state.ignoredSignals, ignored].slice(-IGNORED_SIGNALS_KEPT);
      }
    }
  }
}

async function act(desk: Desk, chores: Chores, { name, input, origin }: Signal): Promise<Answer | undefined> {
  switch (name) {
    case 'pause':
      return withChore(name, async () => pause(desk, input, await endOf(desk, chores, input)));
    case 'resume':
      return resume(desk, input);
    case 'cancel':
      return cancelCommand(desk, input, origin);
    case 'replay':
      return withChore(name, () => replay(desk, chores, input));
    case 'accept':
      return withChore(name, async () => ({
        text: `Accepted ${plural(await chores.accept(desk.state.strategy, input ?? null), 'dead letter')}.`,
      }));
    case ASK:
      return ask(desk, input);
    case FOLLOW:
      return desk.plan.follows && desk.plan.live ? void enqueue(desk, { kind: 'sync' }) : undefined;
    case withdrawSignal.name:
      return void withdraw(desk, input);
    default:
      return {
        text: `There is no signal "${name}". The signals are pause, resume, replay, cancel and accept.`,
        refused: true,
      };
  }
}

async function withChore(name: string, work: () => Promise<Answer>): Promise<Answer | undefined> {
  let answer: Answer | undefined;
  const fault = await attempt(async () => (answer = await work()));
  return fault ? { text: `${name}: ${fault.message}`, refused: true } : answer;
}

async function endOf({ state }: Desk, chores: Chores, input: unknown): Promise<PauseEnd | undefined> {
  const { until } = (input ?? {}) as { until?: unknown };
  return typeof until === 'string' ? chores.readPauseEnd(state.strategy, until) : undefined;
}

async function replay(desk: Desk, chores: Chores, input: unknown): Promise<Answer> {
  const request = await chores.readReplay(desk.state.strategy, input ?? null);
  const refusal = whyRefused(desk, request);
  if (refusal) return { text: refusal, refused: true };
  enqueue(desk, request);
  retryNow(desk.state);
  return { text: 'The replay is queued.' };
}

function ask(desk: Desk, input: unknown): Answer | undefined {
  const { version, request, requester } = (input ?? {}) as Partial<Ask>;
  if (!request || !JOB_KINDS.includes(request.kind) || typeof requester?.workflowId !== 'string') {
    return { text: `${ASK} is for kdflow itself. Start a backfill, sync, verify or reconcile instead.`, refused: true };
  }
  // One that a worker of another version made is made again, by a worker of this one.
  if (version === ASK_VERSION) takeRequest(desk, request, requester);
  return undefined;
}
