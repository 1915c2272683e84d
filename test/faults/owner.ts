// A strategy's owner and a requester, without Temporal. The owner can lose its slice or its state.
import { recordOf } from '../../activities/contract/owner.js';
import { TRIGGER } from '../../activities/contract/signals.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { retryNow, whyNotYet } from '../../workflows/owner/queue.js';
import { faultOf } from '../../workflows/proxies.js';
import { plainOwner } from '../support/plain-owner.js';

/** A job that needs more has stopped getting anywhere. */
const MOST_TURNS = 300;
const CALL = { atOnce: true, lookAgainAfter: 5000 };

export function startOwner(world, strategy: string) {
  const { config, worker, random, judge, newId } = world;
  const owner = {
    strategy,
    /** Signals wait here. */
    inbox: [],
    /** The checkpoint of the running slice. */
    checkpoint: undefined,
    lost: undefined,
    lose: (what: 'slice' | 'state') => void (owner.lost = what),
    record: () => recordOf(loop.context.state, loop.context.plan.steps),
    request,
  };
  const [work, chores] = [worker.activitiesFor(owner, 3), worker.activitiesFor(owner, 1)];
  const results = new Map();
  let loop;

  function watchSlice({ checkpoint }) {
    judge.noteSlice(strategy);
    owner.checkpoint = checkpoint;
    const lastBatch = checkpoint.batches + random.pick([1, 3, 250, 250]);
    return {
      shouldStop: () => checkpoint.batches >= lastBatch,
      reports: () => random.chance(0.3),
      isLost: () => owner.lost !== undefined,
    };
  }

  async function restore() {
    const tell = ({ ticket, result }) => result && owner.lost !== 'state' && results.set(ticket, result);
    loop = await plainOwner(strategy, strategyId(config, strategy), { chores, work, newId, tell, watchSlice });
  }

  /** Says whether the job waits for another strategy. */
  async function giveTurn(job): Promise<boolean> {
    const { context } = loop;
    const isRefused = whyNotYet(context, job.request);
    const fault = await loop.takeTurn();
    if (owner.lost === 'state') return false;
    owner.lost = undefined;
    if (!isRefused && !context.state.jobs.includes(job))
      await judge.afterJob(strategy, job, context.outbox.runs.at(-1), fault);
    if (fault?.kind === 'Waiting') await loop.attend();
    return fault?.kind === 'Waiting' && !owner.lost;
  }

  /**
   * Asks for a job, and runs the queue until it is empty. Gives no result for a job that waits for another strategy, or
   * for a `call` to the trigger. With no kind, it only does what it has been signalled.
   */
  async function request(kind?: string, flags = {}) {
    const requester = { ticket: newId(), workflowId: kind, scheduled: false };
    let asked = false;
    for (let turns = 0; turns < MOST_TURNS; turns++) {
      if (owner.lost === 'state') [loop, asked, owner.inbox] = [undefined, results.has(requester.ticket), []];
      owner.lost = undefined;
      if (!loop) await restore().catch(faultOf);
      else if (!asked && !kind) asked = true;
      else if (!asked && kind === 'call') asked = owner.inbox.push([TRIGGER, CALL]) > 0;
      else if (!asked) await work.askOwner(kind, { strategy, ...flags }, requester).then(() => (asked = true), faultOf);
      else {
        for (const signal of owner.inbox.splice(0)) loop.signal(...signal);
        // Time stands still, so a back-off would never end.
        retryNow(loop.context.state);
        await loop.attend();
        if (owner.lost || loop.hasWork()) continue;
        const job = loop.nextJob();
        if (job && (await giveTurn(job))) return undefined;
        if (!job && !loop.isHubBehind()) return results.get(requester.ticket);
      }
    }
    throw new Error(`The ${kind} of ${strategy} had not ended after ${MOST_TURNS} turns.`);
  }

  return owner;
}
