// A strategy's owner: it holds the strategy's queue, takes its signals, and lets one thing run at a time. All of its
// I/O goes through its host, so tests run this same loop without Temporal.
import { isCancellation } from '@temporalio/workflow';
import type { FaultReport } from '../../activities/contract/faults.js';
import { outlookOf, statusOf, type Facts, type StrategyStatus } from '../../activities/contract/health.js';
import type { Ask, JobKind } from '../../activities/contract/jobs.js';
import { newOwnerState, recordOf, type OwnerCopy, type QueuedJob } from '../../activities/contract/owner.js';
import { ASK, REFRESH } from '../../activities/contract/signals.js';
import { progressSignal, type SliceProgress, type Stop } from '../messages.js';
import { attempt, faultOf } from '../proxies.js';
import { liftEndedPauses, nextPauseEnd } from './commands.js';
import type { OwnerHost, SliceEnd, StartedSlice } from './host.js';
import type { Answers, Inbox, Signal } from './inbox.js';
import { decideWhetherToCount, enqueueOwnSync, nextOwnSyncAt } from './light-syncs.js';
import { RequesterUpdates } from './news.js';
import type { Fence } from '../../activities/owner/chores.js';
import { copyOf, newOutbox, type OwnerContext } from './outbox.js';
import { afterRestore, afterSlice, checkpointFor, noteProgress, refuse, reloadIfConfigChanged } from './outcomes.js';
import { mustStop, nextAttemptAt, nextJob, noteTurn, wakeUnder, whyNotYet } from './queue.js';

/** Passed on by continue-as-new. Without it, the owner starts from its copy in the hub. */
export type Carried = Omit<OwnerContext, 'newId'> & { facts: Facts; answers: Answers; fence: boolean };

export async function loadFromHub(chores: OwnerHost['chores'], strategy: string, workflowId: string): Promise<Carried> {
  const { state = newOwnerState(strategy), plan, facts } = await chores.loadOwner(strategy, workflowId);
  // The hub may have been restored since that count.
  const loaded = { ...state, running: undefined, countedAt: undefined };
  return { state: loaded, plan, facts, outbox: newOutbox(), answers: [], fence: false };
}

export class OwnerLoop {
  readonly context: OwnerContext;
  private readonly updates: RequesterUpdates;
  private facts: Facts;
  /** A slice has ended, and its late writes are not shut out yet. */
  private fence: boolean;
  /** The hub may know something that `facts` and the plan do not. */
  private outdated = false;
  private reloadIsDue = true;
  /** Whether the hub, the UI and the requesters have yet to hear of a change. */
  private changed = true;
  private attending = false;
  private saved?: string;
  private retrySaveAt?: number;
  private lastRun?: JobKind;
  private slice?: { job: QueuedJob; id: string };

  constructor(
    { state, outbox, plan, facts, fence }: Carried,
    private readonly inbox: Inbox,
    private readonly host: OwnerHost,
  ) {
    this.context = { state, outbox, plan, newId: () => host.newId() };
    this.updates = new RequesterUpdates(this.context, host, () => this.facts.timeZone);
    [this.facts, this.fence] = [facts, fence];
  }

  carried(): Carried {
    const { state, outbox, plan } = this.context;
    return { state, outbox, plan, facts: this.facts, fence: this.fence, answers: this.inbox.answers };
  }

  status(): StrategyStatus {
    return statusOf(recordOf(this.context.state, this.context.plan.steps), this.facts, Date.now());
  }

  nextJob(): QueuedJob | undefined {
    return nextJob(this.context, this.lastRun);
  }

  /** Runs the next job's slice and gives its fault, or waits until there is something to do. `attend` must follow. */
  async takeTurn(): Promise<FaultReport | undefined> {
    const job = this.nextJob();
    if (job) return this.runSlice(job);
    await this.waitForWork(() => false, nextAttemptAt(this.context));
  }

  /** Whether the last attempt to bring the hub up to date failed. */
  isHubBehind(): boolean {
    return this.retrySaveAt !== undefined;
  }

  hasTakenHold(): boolean {
    const { pauses, jobs, running } = this.context.state;
    return (
      !this.changed && !this.attending && !(running && pauses.length > 0) && !jobs.some(({ cancelling }) => cancelling)
    );
  }

  hasWork(): boolean {
    return this.changed || this.inbox.signals.length > 0;
  }

  private async waitForWork(or: () => boolean, until?: number): Promise<void> {
    const own = Math.min(nextPauseEnd(this.context.state), nextOwnSyncAt(this.context));
    const deadline = Math.min(until ?? Infinity, this.retrySaveAt ?? Infinity, own);
    await this.host.waitFor(() => this.hasWork() || or(), deadline);
  }

  /** Takes in what arrived, and brings the hub, the UI and the requesters up to date. */
  async attend(): Promise<void> {
    const { context, inbox, updates } = this;
    const { state, outbox } = context;
    [this.changed, this.attending] = [false, true];
    const hasCommands = inbox.signals.some(({ origin }) => origin.command);
    await inbox.takeAll(context, this.host.chores, (signal) => this.onSignal(signal));
    liftEndedPauses(context);
    enqueueOwnSync(context);

    let fault = this.fence || this.outdated ? await attempt(() => this.catchUpWithHub()) : undefined;
    if (this.reloadIsDue && !fault) reloadIfConfigChanged(context);
    if (!fault) this.reloadIsDue = false;

    // A job that is about to run is saved as its slice begins.
    const hasAnswers = hasCommands || outbox.results.length + outbox.actions.length > 0;
    const next = state.running || hasAnswers ? undefined : this.nextJob();
    if (!next) fault ??= await attempt(() => this.save((copy) => this.host.chores.saveOwner(copy)));
    this.retrySaveAt = fault && Date.now() + 6 * context.plan.timing.firstRetry;
    this.display();
    const [, someoneLeft] = await Promise.all([
      updates.sendResults(),
      updates.sendProgress(state.running ? undefined : this.nextJob()),
    ]);
    this.changed ||= someoneLeft;
    this.attending = false;
  }

  private onSignal({ name, input }: Signal): boolean {
    if (name === ASK) this.updates.forget((input as Ask | undefined)?.requester?.ticket ?? '');
    if (name === REFRESH || name === 'accept') this.outdated = true;
    if (name === REFRESH) this.reloadIsDue = true;
    if (name === REFRESH && input) wakeUnder(this.context.state, input);
    const progress = name === progressSignal.name ? (input as SliceProgress | undefined) : undefined;
    if (this.slice && progress?.slice === this.slice.id) this.noteSlice(this.slice.job, progress);
    return name === REFRESH || name === progressSignal.name;
  }

  private noteSlice(job: QueuedJob, { checkpoint, written }: SliceProgress): void {
    noteProgress(job, checkpoint);
    this.context.state.position!.batches = written;
  }

  private async catchUpWithHub(): Promise<void> {
    const { state } = this.context;
    const fence = this.fence && !state.running;
    const { plan, facts, fenced } = await this.host.chores.brief(state.strategy, fence && (state.position ?? true));
    [this.context.plan, this.facts, this.outdated] = [plan, facts, false];
    if (fenced) this.noteEpoch(fenced);
  }

  private noteEpoch({ position, restored }: Fence): void {
    this.context.state.position = position;
    this.fence = false;
    if (restored) afterRestore(this.context.state);
    this.outdated ||= restored;
  }

  /** Hands `save` a copy of the state, unless the hub has that already and `always` is not set. */
  private async save<T>(save: (copy: OwnerCopy) => Promise<T>, always = false): Promise<T | undefined> {
    const { state, outbox, plan } = this.context;
    if (outbox.allowLogin) {
      await this.host.chores.allowLogin(state.strategy);
      outbox.allowLogin = false;
      if (this.facts.callFault) this.host.callKingdee(state.strategy, plan);
    }
    noteTurn(this.context, this.lastRun);
    const record = recordOf(state, plan.steps);
    record.shown = outlookOf(record, this.facts, Date.now());
    const current = JSON.stringify([{ ...state, savedAt: 0 }, record]);
    if (!always && current === this.saved && outbox.runs.length + outbox.actions.length === 0) return undefined;
    const copy = copyOf(this.context, record);
    const result = await save(copy);
    outbox.runs = outbox.runs.filter((run) => !copy.runs.includes(run));
    outbox.actions = outbox.actions.filter((news) => !copy.actions.includes(news));
    this.saved = current;
    return result;
  }

  private async runSlice(job: QueuedJob): Promise<FaultReport | undefined> {
    const { context } = this;
    const refusal = whyNotYet(context, job.request);
    let fault;
    if (refusal) refuse(context, job, refusal);
    else {
      this.lastRun = job.request.kind;
      context.state.running = job.id;
      fault = await this.superviseSlice(job).catch((error: unknown) => this.readFailure(job, error));
      this.fence ||= this.slice !== undefined;
      context.state.running = this.slice = undefined;
      this.reloadIsDue ||= job.checkpoint?.finished === true;
      afterSlice(context, job, fault);
    }
    this.changed = true;
    return fault;
  }

  private async superviseSlice(job: QueuedJob): Promise<FaultReport | undefined> {
    const { context, inbox } = this;
    const { state } = context;
    const { strategy } = state;
    // This also finds out whether whoever asked is still there.
    await this.updates.sendProgress();
    if (job.cancelling) return;
    const { plan, fenced, lastRound } = (await this.save((copy) => this.host.chores.beginSlice(copy), true))!;
    context.plan = plan;
    this.noteEpoch(fenced);
    await inbox.takeAll(context, this.host.chores, (signal) => ((this.changed = true), this.onSignal(signal)));
    if (mustStop(state, job) || whyNotYet(context, job.request)) return;

    const checkpoint = checkpointFor(context, job, lastRound);
    decideWhetherToCount(context, job);
    const input = { strategy, job: job.id, epoch: fenced.position.epoch, request: job.request, plan, checkpoint };
    this.slice = { job, id: this.host.sliceId(input) };
    const slice = await this.host.startSlice(
      input,
      (progress) => (this.noteSlice(job, progress), (this.changed = true)),
    );
    this.display();
    const { progress, fault } = await this.watch(job, slice);
    if (progress) this.noteSlice(job, progress);
    return fault;
  }

  /** Goes on taking signals while the slice runs, and asks it to stop when something else must happen. */
  private async watch(job: QueuedJob, slice: StartedSlice): Promise<SliceEnd> {
    const { context } = this;
    let ended = false;
    let asked: Stop | undefined;
    const end = (): void => void (ended = true);
    slice.ended.then(end, end);
    while (!ended) {
      const syncIsDue = job.request.kind !== 'sync' && nextJob(context)?.request.kind === 'sync';
      const how = mustStop(context.state, job) ? 'now' : syncIsDue || this.host.needsNewRun() ? 'drain' : undefined;
      if (how && how !== asked && asked !== 'now') {
        asked = how;
        await slice.stop(how);
      }
      await this.waitForWork(() => ended);
      if (!ended) await this.attend();
    }
    return slice.ended;
  }

  /** A slice that someone cancelled cancels its job. */
  private readFailure(job: QueuedJob, error: unknown): FaultReport | undefined {
    if (this.host.isCancelled()) throw error;
    if (isCancellation(error)) return void (job.cancelling = true);
    return faultOf(error);
  }

  private display(): void {
    this.host.show(this.status(), this.context.plan);
  }
}
