// Every signal waits here, and the owner takes them one at a time, in the order sent.
import { ApplicationFailure, condition, setHandler } from '@temporalio/workflow';
import { ASK_VERSION, JOB_KINDS, type Ask } from '../../activities/contract/jobs.js';
import { iso, type PauseEnd } from '../../activities/contract/owner.js';
import { ASK, FOLLOW, type Origin } from '../../activities/contract/signals.js';
import { plural } from '../../activities/contract/words.js';
import { answerUpdate, withdrawSignal, type Answer } from '../messages.js';
import { attempt, chores } from '../proxies.js';
import { onSignals } from '../signals.js';
import { cancelCommand, pause, resume, withdraw } from './commands.js';
import type { Desk } from './outbox.js';
import { enqueue, retryNow, takeRequest, whyRefused } from './queue.js';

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

  /** `hasTakenHold` is whether everything that signals have asked for so far is done, and shows in the hub. */
  constructor(
    public answers: Answers,
    hasTakenHold: () => boolean,
  ) {
    onSignals({}, (name, input, origin) => void this.signals.push({ name, input, origin: origin ?? {} }));
    const answerTo = (command: string) => this.answers.find((answer) => answer.command === command);
    setHandler(
      answerUpdate,
      async (command: string) => {
        await condition(() => this.signals.length === 0 && hasTakenHold());
        return answerTo(command) ?? { text: 'The signal was taken in.' };
      },
      {
        description: 'Used by the kdflow command',
        validator: (command: string) => {
          if (answerTo(command) || this.signals.some(({ origin }) => origin.command === command)) return;
          throw ApplicationFailure.nonRetryable('No signal of that command has come.');
        },
      },
    );
  }

  /** `own` acts on the signals that concern the owner's own running, and says whether it knew this one. */
  async takeAll(desk: Desk, own: (signal: Signal) => boolean): Promise<void> {
    for (let signal; (signal = this.signals[0]); this.signals.shift()) {
      const answer = own(signal) ? undefined : await act(desk, signal);
      const { command } = signal.origin;
      if (answer && command) this.answers = [...this.answers, { ...answer, command }].slice(-ANSWERS_KEPT);
      else if (answer?.refused) {
        const ignored = { at: iso(Date.now()), message: answer.text.slice(0, 500).toWellFormed() };
        desk.state.ignoredSignals = [...desk.state.ignoredSignals, ignored].slice(-IGNORED_SIGNALS_KEPT);
      }
    }
  }
}

async function act(desk: Desk, { name, input, origin }: Signal): Promise<Answer | undefined> {
  switch (name) {
    case 'pause':
      return withChore(name, async () => pause(desk, input, await endOf(desk, input)));
    case 'resume':
      return resume(desk, input);
    case 'cancel':
      return cancelCommand(desk, input, origin);
    case 'replay':
      return withChore(name, () => replay(desk, input));
    case 'accept':
      return withChore(name, async () => ({
        text: `Accepted ${plural(await chores().accept(desk.state.strategy, input ?? null), 'dead letter')}.`,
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

async function endOf({ state }: Desk, input: unknown): Promise<PauseEnd | undefined> {
  const { until } = (input ?? {}) as { until?: unknown };
  return typeof until === 'string' ? chores().readPauseEnd(state.strategy, until) : undefined;
}

async function replay(desk: Desk, input: unknown): Promise<Answer> {
  const request = await chores().readReplay(desk.state.strategy, input ?? null);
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
