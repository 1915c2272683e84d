// A strategy's owner, its slices and a requester, without Temporal: their own rules, in a loop that can lose its state.
import { newOwnerState, recordOf } from '../../activities/contract/owner.js';
import { ASK, FOLLOW } from '../../activities/contract/signals.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { copyOf, newOutbox } from '../../workflows/owner/outbox.js';
import * as outcomes from '../../workflows/owner/outcomes.js';
import { enqueue, nextJob, retryNow, takeRequest, whyNotYet } from '../../workflows/owner/queue.js';
import { runPasses } from '../../workflows/run-passes.js';

/** A job that needs more has stopped getting anywhere. */
const MOST_SLICES = 200;

function faultOf(error) {
  if (!error.details) throw error;
  return error.details[0];
}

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
    record: () => recordOf(desk.state, desk.plan.steps),
    request,
  };
  const [work, chores] = [worker.activitiesFor(owner, 3), worker.activitiesFor(owner, 1)];
  let desk;

  async function save(activity) {
    const { state, plan, outbox } = desk;
    const runs = [...outbox.runs];
    const result = await activity(structuredClone(copyOf(desk, recordOf(state, plan.steps))));
    outbox.runs = outbox.runs.filter((run) => !runs.includes(run));
    return result;
  }

  function noteBriefing({ plan, fenced }) {
    desk.plan = plan;
    desk.state.position = { epoch: fenced.epoch, batches: 0 };
    if (fenced.restored) outcomes.afterRestore(desk.state);
  }

  async function runSlice(job) {
    const { state } = desk;
    noteBriefing(await save(chores.beginSlice));
    judge.noteSlice(strategy);
    if (whyNotYet(desk, job.request)) return;
    const checkpoint = (owner.checkpoint = structuredClone(outcomes.checkpointFor(desk, job)));
    const lastBatch = checkpoint.batches + random.pick([1, 3, 250, 250]);
    function report() {
      if (owner.lost) return;
      outcomes.noteProgress(job, JSON.parse(JSON.stringify(checkpoint)));
      state.position.batches = host.written;
    }
    const host = {
      written: 0,
      activities: (_, quick) => (quick ? chores : work),
      shouldStop: () => checkpoint.batches >= lastBatch,
      onProgress: () => random.chance(0.3) && report(),
    };
    const input = { strategy, job: job.id, epoch: state.position.epoch, request: job.request, plan: desk.plan };
    await runPasses({ ...input, checkpoint }, host).finally(report);
  }

  /** Returns the slice's fault. */
  async function giveTurn(job) {
    const { state, outbox } = desk;
    const refusal = whyNotYet(desk, job.request);
    if (refusal) return outcomes.refuse(desk, job, refusal);
    state.running = job.id;
    const fault = await runSlice(job).catch(faultOf);
    state.running = undefined;
    if (owner.lost === 'state') return fault;
    owner.lost = undefined;
    outcomes.afterSlice(desk, job, fault);
    if (!state.jobs.includes(job)) await judge.afterJob(strategy, job, outbox.runs.at(-1), fault);
    desk.isOutdated = true;
    await attend().catch(faultOf);
    return fault;
  }

  async function attend() {
    noteBriefing(await chores.brief(strategy, desk.state.position ?? true));
    desk.isOutdated = false;
    await save(chores.saveOwner);
  }

  async function restore() {
    const { plan, state = newOwnerState(strategy) } = await chores.loadOwner(strategy, strategyId(config, strategy));
    desk = { state: { ...state, running: undefined }, plan, outbox: newOutbox(), newId };
  }

  /** Asks for a job, and runs the queue until it is empty. Gives no result for a job that waits for another strategy. */
  async function request(kind: string, flags = {}) {
    const requester = { ticket: newId(), workflowId: kind, scheduled: false };
    let [asked, result, lastRun] = [false, undefined, undefined];
    for (let slices = 0; slices < MOST_SLICES; slices++) {
      if (owner.lost === 'state') [desk, asked, owner.inbox] = [undefined, result !== undefined, []];
      owner.lost = undefined;
      if (!desk) await restore().catch(faultOf);
      else if (!asked) await work.askOwner(kind, { strategy, ...flags }, requester).then(() => (asked = true), faultOf);
      else {
        if (desk.isOutdated && !nextJob(desk) && (await attend().catch(faultOf))) continue;
        for (const [signal, ask] of owner.inbox.splice(0)) {
          if (signal === ASK) takeRequest(desk, ask.request, ask.requester);
          if (signal === FOLLOW && desk.plan.live) enqueue(desk, { kind: 'sync' });
        }
        result ??= desk.outbox.results.find((answer) => answer.requester.ticket === requester.ticket)?.result;
        retryNow(desk.state);
        const job = nextJob(desk, lastRun);
        if (!job) return result;
        lastRun = job.request.kind;
        if ((await giveTurn(job))?.kind === 'Waiting' && !owner.lost) return undefined;
      }
    }
    throw new Error(`The ${kind} of ${strategy} had not ended after ${MOST_SLICES} slices.`);
  }

  return owner;
}
