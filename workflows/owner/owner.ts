// A strategy's owner: it holds the strategy's queue, takes its signals, and lets one thing run at a time.
import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  setCurrentDetails,
  setHandler,
  upsertSearchAttributes,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { isTransient, type FaultReport } from '../../activities/contract/faults.js';
import { outlookOf, statusOf, type Facts } from '../../activities/contract/health.js';
import type { Ask, JobKind } from '../../activities/contract/jobs.js';
import { newOwnerState, recordOf, type OwnerCopy, type QueuedJob } from '../../activities/contract/owner.js';
import { PHASE_ATTRIBUTE, STRATEGY_ATTRIBUTE } from '../../activities/contract/search-attributes.js';
import { ASK, REFRESH, type OwnerInput } from '../../activities/contract/signals.js';
import { ownerDetails, plain } from '../details.js';
import { progressSignal, statusQuery, type SliceProgress, type Stop } from '../messages.js';
import { attempt, chores, failure, faultOf, patiently } from '../proxies.js';
import { requireOwnRelease } from '../release.js';
import { liftEndedPauses, nextPauseEnd } from './commands.js';
import { Inbox, type Answers, type Signal } from './inbox.js';
import { Newsroom } from './news.js';
import { copyOf, newOutbox, type Desk } from './outbox.js';
import { afterRestore, afterSlice, checkpointFor, noteProgress, refuse, reloadIfConfigChanged } from './outcomes.js';
import { mustStop, nextAttemptAt, nextJob, noteTurn, wakeUnder, whyNotYet } from './queue.js';
import { sliceId, startSlice, type SliceEnd, type StartedSlice } from './slices.js';

/** Passed on by continue-as-new. Without it, the owner starts from its copy in the hub. */
type Carried = Omit<Desk, 'newId'> & { facts: Facts; answers: Answers; fence: boolean };

/** Past these, the owner continues as new between two slices; at twice as much, it ends the slice to do so. */
const LONG_HISTORY = { events: 2000, bytes: 1_000_000 };

export async function owner(
  { strategy = '', carried }: OwnerInput & { carried?: Carried } = {} as OwnerInput,
): Promise<never> {
  // Under any other id it is a person's mistake, and is refused below.
  if (workflowInfo().workflowId === `${workflowInfo().taskQueue}-${strategy}`) requireOwnRelease();
  let self: Owner | undefined = undefined;
  const inbox = new Inbox(carried?.answers ?? [], () => self?.hasTakenHold() ?? false);
  self = new Owner(carried ?? (await restore(strategy, inbox)), inbox);
  return self.run();
}

class Owner {
  private readonly desk: Desk;
  private readonly newsroom: Newsroom;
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
  private shownPhase?: string;

  constructor(
    { state, outbox, plan, facts, fence }: Carried,
    private readonly inbox: Inbox,
  ) {
    this.desk = { state, outbox, plan, newId: () => uuid4().replaceAll('-', '').slice(0, 12) };
    this.newsroom = new Newsroom(this.desk, () => this.facts.timeZone);
    [this.facts, this.fence] = [facts, fence];
    const description = 'Phase, running job, progress, watermark and problems';
    setHandler(statusQuery, () => statusOf(recordOf(state, this.desk.plan.steps), this.facts, Date.now()), {
      description,
    });
  }

  async run(): Promise<never> {
    const { desk, inbox } = this;
    try {
      for (;;) {
        await this.attend();
        if (this.hasWork()) continue;
        if (historyIsLong(1) && !allHandlersFinished()) await condition(() => allHandlersFinished() || this.hasWork());
        else if (historyIsLong(1)) break;
        else {
          const job = nextJob(desk, this.lastRun);
          await (job ? this.runSlice(job) : this.waitForWork(() => false, nextAttemptAt(desk)));
        }
      }
    } finally {
      // A run that has ended must not be found under its last phase.
      this.showPhase(undefined);
      setCurrentDetails('- **This run has ended.** A newer one takes over, at the latest with the next job or signal.');
    }
    const { state, outbox, plan } = desk;
    const carried = { state, outbox, plan, facts: this.facts, fence: this.fence, answers: inbox.answers };
    return continueAsNew<typeof owner>({ strategy: state.strategy, carried });
  }

  hasTakenHold(): boolean {
    const { pauses, jobs, running } = this.desk.state;
    return (
      !this.changed && !this.attending && !(running && pauses.length > 0) && !jobs.some(({ cancelling }) => cancelling)
    );
  }

  private hasWork(): boolean {
    return this.changed || this.inbox.signals.length > 0;
  }

  private async waitForWork(or: () => boolean, until?: number): Promise<void> {
    const deadline = Math.min(until ?? Infinity, this.retrySaveAt ?? Infinity, nextPauseEnd(this.desk.state));
    const done = (): boolean => this.hasWork() || or();
    await (deadline === Infinity ? condition(done) : condition(done, Math.max(deadline - Date.now(), 1)));
  }

  /** Takes in what arrived, and brings the hub, the UI and the requesters up to date. */
  private async attend(): Promise<void> {
    const { desk, inbox, newsroom } = this;
    const { state, outbox } = desk;
    [this.changed, this.attending] = [false, true];
    const hasCommands = inbox.signals.some(({ origin }) => origin.command);
    await inbox.takeAll(desk, (signal) => this.onSignal(signal));
    liftEndedPauses(desk);

    let fault = this.fence || this.outdated ? await attempt(() => this.catchUpWithHub()) : undefined;
    if (this.reloadIsDue && !fault) reloadIfConfigChanged(desk);
    if (!fault) this.reloadIsDue = false;

    // A job that is about to run is saved as its slice begins.
    const next = state.running || hasCommands || outbox.results.length > 0 ? undefined : nextJob(desk, this.lastRun);
    if (!next) fault ??= await attempt(() => this.save((copy) => chores().saveOwner(copy)));
    this.retrySaveAt = fault && Date.now() + 6 * desk.plan.timing.firstRetry;
    this.display();
    const [, someoneLeft] = await Promise.all([
      newsroom.sendResults(),
      newsroom.sendProgress(state.running ? undefined : nextJob(desk, this.lastRun)),
    ]);
    this.changed ||= someoneLeft;
    this.attending = false;
  }

  private onSignal({ name, input }: Signal): boolean {
    if (name === ASK) this.newsroom.forget((input as Ask | undefined)?.requester?.ticket ?? '');
    if (name === REFRESH || name === 'accept') this.outdated = true;
    if (name === REFRESH) this.reloadIsDue = true;
    if (name === REFRESH && input) wakeUnder(this.desk.state, input);
    const progress = name === progressSignal.name ? (input as SliceProgress | undefined) : undefined;
    if (this.slice && progress?.slice === this.slice.id) this.noteSlice(this.slice.job, progress);
    return name === REFRESH || name === progressSignal.name;
  }

  private noteSlice(job: QueuedJob, { checkpoint, written }: SliceProgress): void {
    noteProgress(job, checkpoint);
    this.desk.state.position!.batches = written;
  }

  private async catchUpWithHub(): Promise<void> {
    const { state } = this.desk;
    const fence = this.fence && !state.running;
    const { plan, facts, fenced } = await chores().brief(state.strategy, fence && (state.position ?? true));
    [this.desk.plan, this.facts, this.outdated] = [plan, facts, false];
    if (fenced) this.noteEpoch(fenced);
  }

  private noteEpoch({ epoch, restored }: { epoch: number; restored: boolean }): void {
    this.desk.state.position = { epoch, batches: 0 };
    this.fence = false;
    if (restored) afterRestore(this.desk.state);
    this.outdated ||= restored;
  }

  /** Hands `save` a copy of the state, unless the hub has that already and `always` is not set. */
  private async save<T>(save: (copy: OwnerCopy) => Promise<T>, always = false): Promise<T | undefined> {
    const { state, outbox, plan } = this.desk;
    if (outbox.allowLogin) {
      await chores().allowLogin(state.strategy);
      outbox.allowLogin = false;
      if (this.facts.callFault)
        void patiently(plan.timing, 'Call Kingdee once', 1)
          .keepAlive(state.strategy, 1)
          .catch(() => undefined);
    }
    noteTurn(this.desk, this.lastRun);
    const record = recordOf(state, plan.steps);
    record.shown = outlookOf(record, this.facts, Date.now());
    const current = JSON.stringify([{ ...state, savedAt: 0 }, record]);
    if (!always && current === this.saved && outbox.runs.length === 0) return undefined;
    const copy = copyOf(this.desk, record);
    const result = await save(copy);
    outbox.runs = outbox.runs.filter((run) => !copy.runs.includes(run));
    this.saved = current;
    return result;
  }

  private async runSlice(job: QueuedJob): Promise<void> {
    const { desk } = this;
    const refusal = whyNotYet(desk, job.request);
    if (refusal) refuse(desk, job, refusal);
    else {
      this.lastRun = job.request.kind;
      desk.state.running = job.id;
      const fault = await this.superviseSlice(job).catch((error: unknown) => this.readFailure(job, error));
      this.fence ||= this.slice !== undefined;
      desk.state.running = this.slice = undefined;
      this.reloadIsDue ||= job.checkpoint?.finished === true;
      afterSlice(desk, job, fault);
    }
    this.changed = true;
  }

  private async superviseSlice(job: QueuedJob): Promise<FaultReport | undefined> {
    const { desk, inbox } = this;
    const { state } = desk;
    const { strategy } = state;
    // This also finds out whether whoever asked is still there.
    await this.newsroom.sendProgress();
    if (job.cancelling) return;
    const { plan, fenced } = (await this.save((copy) => chores().beginSlice(copy), true))!;
    desk.plan = plan;
    this.noteEpoch(fenced);
    await inbox.takeAll(desk, (signal) => ((this.changed = true), this.onSignal(signal)));
    if (mustStop(state, job) || whyNotYet(desk, job.request)) return;

    const checkpoint = checkpointFor(desk, job);
    const input = { strategy, job: job.id, epoch: fenced.epoch, request: job.request, plan, checkpoint };
    this.slice = { job, id: sliceId(input) };
    const slice = await startSlice(input, (progress) => (this.noteSlice(job, progress), (this.changed = true)));
    this.display();
    const { progress, fault } = await this.watch(job, slice);
    if (progress) this.noteSlice(job, progress);
    return fault;
  }

  /** Goes on taking signals while the slice runs, and asks it to stop when something else must happen. */
  private async watch(job: QueuedJob, slice: StartedSlice): Promise<SliceEnd> {
    const { desk } = this;
    let ended = false;
    let asked: Stop | undefined;
    const end = (): void => void (ended = true);
    slice.ended.then(end, end);
    while (!ended) {
      const syncIsDue = job.request.kind !== 'sync' && nextJob(desk)?.request.kind === 'sync';
      const how = mustStop(desk.state, job) ? 'now' : syncIsDue || historyIsLong(2) ? 'drain' : undefined;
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
    if (CancellationScope.current().consideredCancelled) throw error;
    if (isCancellation(error)) return void (job.cancelling = true);
    return faultOf(error);
  }

  private display(): void {
    const { state, plan } = this.desk;
    const status = statusOf(recordOf(state, plan.steps), this.facts, Date.now());
    setCurrentDetails(ownerDetails(status));
    this.showPhase(status.paused ? 'paused' : status.failing ? 'failing' : status.phase);
  }

  private showPhase(phase: string | undefined): void {
    if (!this.desk.plan.searchable || phase === this.shownPhase) return;
    this.shownPhase = phase;
    upsertSearchAttributes([
      { key: STRATEGY_ATTRIBUTE, value: this.desk.state.strategy },
      { key: PHASE_ATTRIBUTE, value: phase ?? null },
    ]);
  }
}

async function restore(strategy: string, inbox: Inbox): Promise<Carried> {
  for (let wait = 1000; ; wait = Math.min(wait * 2, 60_000)) {
    const signals = inbox.signals.length;
    const loaded = await chores().loadOwner(strategy, workflowInfo().workflowId).catch(faultOf);
    if ('plan' in loaded) {
      const state = { ...(loaded.state ?? newOwnerState(strategy)), running: undefined };
      return { state, plan: loaded.plan, facts: loaded.facts, outbox: newOutbox(), answers: [], fence: false };
    }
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
