// A strategy's owner as a workflow: Temporal's signals, timers, children and UI around the owner's loop.
import {
  allHandlersFinished,
  ApplicationFailure,
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  makeContinueAsNewFunc,
  setCurrentDetails,
  setHandler,
  upsertSearchAttributes,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { isTransient } from '../../activities/contract/faults.js';
import { PHASE_ATTRIBUTE, STRATEGY_ATTRIBUTE } from '../../activities/contract/search-attributes.js';
import type { OwnerInput } from '../../activities/contract/signals.js';
import { ownerDetails, plain } from '../details.js';
import { answerUpdate, newsSignal, statusQuery } from '../messages.js';
import { attempt, chores, failure, faultOf, patiently } from '../proxies.js';
import { requireOwnRelease } from '../release.js';
import { onSignals } from '../signals.js';
import type { OwnerHost } from './host.js';
import { Inbox } from './inbox.js';
import { loadFromHub, OwnerLoop, type Carried } from './loop.js';
import { sliceId, startSlice } from './slices.js';

/** Past these, the owner continues as new between two slices; at twice as much, it ends the slice to do so. */
const LONG_HISTORY = { events: 2000, bytes: 1_000_000 };

export async function owner(
  { strategy = '', carried }: OwnerInput & { carried?: Carried } = {} as OwnerInput,
): Promise<never> {
  // Under any other id it is a person's mistake, and is refused below.
  if (workflowInfo().workflowId === `${workflowInfo().taskQueue}-${strategy}`) requireOwnRelease();
  let loop: OwnerLoop | undefined = undefined;
  const inbox = new Inbox(carried?.answers ?? []);
  listen(inbox, () => loop?.hasTakenHold() ?? false);
  const showPhase = phaseAttribute(strategy);
  loop = new OwnerLoop(carried ?? (await restore(strategy, inbox)), inbox, onTemporal(showPhase));
  setHandler(statusQuery, () => loop.status(), { description: 'Phase, running job, progress, watermark and problems' });

  try {
    for (;;) {
      await loop.attend();
      if (loop.hasWork()) continue;
      if (!historyIsLong(1)) await loop.takeTurn();
      else if (allHandlersFinished()) break;
      else await condition(() => allHandlersFinished() || loop.hasWork());
    }
  } finally {
    // A run that has ended must not be found under its last phase.
    showPhase(undefined, loop.context.plan.searchable);
    setCurrentDetails('- **This run has ended.** A newer one takes over, at the latest with the next job or signal.');
  }
  // Only the first run knows which signals of the owner that it replaced it has had already.
  return makeContinueAsNewFunc<typeof owner>({ memo: { replaced: null } })({ strategy, carried: loop.carried() });
}

/** `hasTakenHold` is whether everything that signals have asked for so far is done, and shows in the hub. */
function listen(inbox: Inbox, hasTakenHold: () => boolean): void {
  onSignals({}, (name, input, origin) => inbox.add(name, input, origin ?? {}));
  const answerTo = (command: string) => inbox.answers.find((answer) => answer.command === command);
  setHandler(
    answerUpdate,
    async (command: string) => {
      await condition(() => inbox.signals.length === 0 && hasTakenHold());
      return answerTo(command) ?? { text: 'The signal was taken in.' };
    },
    {
      description: 'Used by the kdflow command',
      validator: (command: string) => {
        if (answerTo(command) || inbox.signals.some(({ origin }) => origin.command === command)) return;
        throw ApplicationFailure.nonRetryable('No signal of that command has come.');
      },
    },
  );
}

type ShowPhase = (phase: string | undefined, searchable: boolean) => void;

function onTemporal(showPhase: ShowPhase): OwnerHost {
  return {
    ...{ chores: chores(), sliceId, startSlice },
    newId: () => uuid4().replaceAll('-', '').slice(0, 12),
    waitFor: (done, deadline) =>
      deadline === Infinity ? condition(done) : condition(done, Math.max(deadline - Date.now(), 1)),
    tell: async (workflowId, news) =>
      !(await attempt(() => getExternalWorkflowHandle(workflowId).signal(newsSignal, news))),
    show(status, { searchable }) {
      setCurrentDetails(ownerDetails(status));
      showPhase(status.paused ? 'paused' : status.failing ? 'failing' : status.phase, searchable);
    },
    callKingdee: (strategy, { timing }) =>
      void patiently(timing, 'Call Kingdee once', 1)
        .keepAlive(strategy, 1)
        .catch(() => undefined),
    needsNewRun: () => historyIsLong(2),
    isCancelled: () => CancellationScope.current().consideredCancelled,
  };
}

function phaseAttribute(strategy: string): ShowPhase {
  let shown: string | undefined;
  return (phase, searchable) => {
    if (!searchable || phase === shown) return;
    shown = phase;
    upsertSearchAttributes([
      { key: STRATEGY_ATTRIBUTE, value: strategy },
      { key: PHASE_ATTRIBUTE, value: phase ?? null },
    ]);
  };
}

async function restore(strategy: string, inbox: Inbox): Promise<Carried> {
  for (let wait = 1000; ; wait = Math.min(wait * 2, 60_000)) {
    const signals = inbox.signals.length;
    const loaded = await loadFromHub(chores(), strategy, workflowInfo().workflowId).catch(faultOf);
    if ('plan' in loaded) return loaded;
    if (!isTransient(loaded) || historyIsLong(2)) throw failure(loaded);
    setCurrentDetails(`- **Waiting for the hub:** ${plain(loaded.message)}`);
    // `apply` signals when it is done.
    await condition(() => inbox.signals.length > signals, wait);
  }
}

function historyIsLong(times: number): boolean {
  const { historyLength, historySize, continueAsNewSuggested } = workflowInfo();
  return (
    continueAsNewSuggested || historyLength > LONG_HISTORY.events * times || historySize > LONG_HISTORY.bytes * times
  );
}
