// Runs the product's own owner loop without Temporal.
import { Inbox } from '../../workflows/owner/inbox.js';
import { loadFromHub, OwnerLoop } from '../../workflows/owner/loop.js';
import { faultOf } from '../../workflows/proxies.js';
import { runPasses } from '../../workflows/run-passes.js';

export interface PlainOptions {
  /** The activities, with one attempt and with as many as a job's work has. */
  chores: object;
  work: object;
  newId(): string;
  tell(news): void;
  /** Called as a slice begins. It says when the slice ends early, when it reports, and whether it has been lost. */
  watchSlice(input): { shouldStop(): boolean; reports?(): boolean; isLost?(): boolean };
  /** How often the clock is looked at. Without it, no wait ends by the time. */
  pollEvery?: number;
  show?(): void;
}

export async function plainOwner(strategy: string, workflowId: string, options: PlainOptions) {
  const { chores, work, newId, pollEvery } = options;
  const inbox = new Inbox([]);
  let wake = () => {};

  async function waitFor(done, deadline) {
    // Lets a slice that has just ended be seen as ended.
    await Promise.resolve();
    while (!done() && !(pollEvery && Date.now() >= deadline)) {
      await new Promise<void>((resolve) => ((wake = resolve), pollEvery && setTimeout(resolve, pollEvery)));
    }
  }

  async function startSlice(input, report) {
    const checkpoint = structuredClone(input.checkpoint);
    const { shouldStop, reports, isLost } = options.watchSlice({ ...input, checkpoint });
    const progress = () => ({ checkpoint: JSON.parse(JSON.stringify(checkpoint)), written: host.written });
    let stop;
    const host = {
      written: 0,
      activities: (_, quick) => (quick ? chores : work),
      shouldStop: () => stop === 'now' || (stop && checkpoint.batches > input.checkpoint.batches) || shouldStop(),
      onProgress: () => reports?.() && !isLost?.() && (report(progress()), wake()),
    };
    const ended = runPasses({ ...input, checkpoint }, host)
      .then(() => undefined, faultOf)
      .then((fault) => ({ fault, progress: isLost?.() ? undefined : progress() }));
    ended.catch(() => undefined).then(() => wake());
    return { stop: (how) => (stop = how), ended };
  }

  const loop = new OwnerLoop(await loadFromHub(chores, strategy, workflowId), inbox, {
    ...{ chores, newId, waitFor, startSlice },
    sliceId: ({ epoch }) => String(epoch),
    tell: async (_, news) => (options.tell(news), true),
    show: () => options.show?.(),
    callKingdee: () => void work.keepAlive(strategy, 1).catch(() => undefined),
    needsNewRun: () => false,
    isCancelled: () => false,
  });
  const signal = (name: string, input?: unknown, origin = {}) => (inbox.add(name, input, origin), wake());
  return Object.assign(loop, { signal });
}
