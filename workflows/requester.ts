// The workflows that people and schedules start. Each asks the strategy's owner for a job and ends with its result.
import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  getExternalWorkflowHandle,
  isCancellation,
  setCurrentDetails,
  setHandler,
  sleep,
  TemporalFailure,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { ActionRef } from '../activities/contract/actions.js';
import { isTransient } from '../activities/contract/faults.js';
import {
  ASK_VERSION,
  becauseOf,
  isSuccess,
  type Ask,
  type JobKind,
  type JobResult,
  type Requester,
} from '../activities/contract/jobs.js';
import { STRATEGY_ATTRIBUTE } from '../activities/contract/search-attributes.js';
import { ASK, type TickInput } from '../activities/contract/signals.js';
import type { Asked } from '../activities/owner/asking.js';
import { requesterDetails } from './details.js';
import { newsSignal, statusQuery, watchUpdate, withdrawSignal, type News, type Watched } from './messages.js';
import { attempt, chores, ending, failure, faultOf, forRecords, patiently } from './proxies.js';
import { forwardTo, onSignals } from './signals.js';

export const backfill = (input?: unknown): Promise<JobResult> => new Request('backfill', input).run();
export const sync = (input?: unknown): Promise<JobResult> => new Request('sync', input).run();
export const verify = (input?: unknown): Promise<JobResult> => new Request('verify', input).run();
export const reconcile = (input?: unknown): Promise<JobResult> => new Request('reconcile', input).run();
export const replay = (input?: unknown): Promise<JobResult> => new Request('replay', input).run();
export const prove = (input?: unknown): Promise<JobResult> => new Request('prove', input).run();
export const undo = (input?: unknown): Promise<JobResult> => new Request('undo', input).run();

const LONGEST_HISTORY = 2000;
/** With their waits, about as long as a job backs off before it is failing. */
const KEEP_ALIVE_ATTEMPTS = 4;

class Request {
  private readonly requester: Requester;
  private owner?: string;
  private news: Partial<News> = {};
  private heard = 0;
  /** Lets go of whoever is watching, since this run is about to end. */
  private leaving = false;

  constructor(
    private readonly kind: JobKind,
    private readonly input: unknown,
  ) {
    const { workflowId, firstExecutionRunId: ticket, memo } = workflowInfo();
    this.requester = { ticket, workflowId, scheduled: memo?.scheduled === true };
    onSignals(
      { [newsSignal.name]: (news?: News) => void (news?.ticket === ticket && this.hear(news)) },
      forwardTo(() => this.ownerOnceKnown(), { ticket }),
    );
    setHandler(defineQuery(statusQuery.name), () => this.news, { description: 'How this job stands' });
    setHandler(watchUpdate, (seen) => this.watch(seen), { description: 'Used by the kdflow command' });
    setCurrentDetails(requesterDetails(kind, {}));
  }

  async run(): Promise<JobResult> {
    try {
      while (!this.news.result) await this.askAndWait();
    } catch (error) {
      await CancellationScope.nonCancellable(() => this.giveUp(error));
      throw error;
    }
    const { result } = this.news;
    await this.answerAction(result);
    await this.leave();
    // Only a job that did what was asked, and found nothing wrong, shows as completed in the UI.
    if (isSuccess(result) || result.outcome === 'skipped') return result;
    const types = { failed: 'JobFailed', cancelled: 'JobCancelled', done: 'DifferencesFound' };
    throw ending(result.summary, result.verdict?.outcome === 'unproven' ? 'Unproven' : types[result.outcome], result);
  }

  /** Asking again is harmless, and brings back an owner that was terminated. */
  private async askAndWait(): Promise<void> {
    const { owner, askAgainAfter, searchAs, keepAlive } = (await this.askAsTick()) ?? (await this.ask());
    if (searchAs && !this.owner && !workflowInfo().typedSearchAttributes.get(STRATEGY_ATTRIBUTE)) {
      upsertSearchAttributes([{ key: STRATEGY_ATTRIBUTE, value: searchAs }]);
    }
    this.owner = owner;
    if (keepAlive) {
      const caller = patiently(keepAlive.timing, 'Call Kingdee once', KEEP_ALIVE_ATTEMPTS);
      return this.hear({ result: await caller.keepAlive(keepAlive.strategy, KEEP_ALIVE_ATTEMPTS) });
    }
    for (let more = true; more && !this.news.result;) {
      const { heard } = this;
      const { historyLength, continueAsNewSuggested } = workflowInfo();
      if (historyLength > LONGEST_HISTORY || continueAsNewSuggested) {
        await this.leave();
        if (!this.news.result) await continueAsNew(this.input);
      } else more = await condition(() => this.heard > heard, askAgainAfter);
    }
  }

  /** A scheduled sync has nothing to check, so it signals its owner itself. That fails if the owner is not running. */
  private async askAsTick(): Promise<Asked | undefined> {
    const { kind, requester } = this;
    const { strategy, askAgainAfter, ...options } = Object(this.input) as TickInput;
    if (!requester.scheduled || kind !== 'sync' || !askAgainAfter || Object.keys(options).length > 0) return undefined;
    const owner = `${workflowInfo().taskQueue}-${strategy}`;
    const ask: Ask = { version: ASK_VERSION, request: { kind }, requester };
    const send = () => getExternalWorkflowHandle(owner).signal(ASK, ask);
    return (await attempt(() => CancellationScope.nonCancellable(send))) ? undefined : { owner, askAgainAfter };
  }

  private async ask(): Promise<Asked> {
    for (;;) {
      const ask = () => chores().askOwner(this.kind, this.input, this.requester);
      const asked = await CancellationScope.nonCancellable(ask).catch(faultOf);
      if ('owner' in asked) return asked;
      if (!isTransient(asked)) throw failure(asked);
      if (asked.message !== this.news.waiting) this.hear({ waiting: asked.message });
      if (workflowInfo().historyLength > LONGEST_HISTORY) await this.leave().then(() => continueAsNew(this.input));
      await sleep('5 seconds');
    }
  }

  private async ownerOnceKnown(): Promise<string> {
    await condition(() => this.owner !== undefined || this.leaving);
    if (!this.owner) throw new Error('The request never reached a strategy.');
    return this.owner;
  }

  private hear(news: Partial<News>): void {
    if (this.news.result) return;
    this.news = news;
    this.heard += 1;
    setCurrentDetails(requesterDetails(this.kind, news));
  }

  private async watch(seen?: string): Promise<Watched> {
    const now = (): string => `${workflowInfo().runId}/${this.heard}`;
    await CancellationScope.nonCancellable(() => condition(() => this.leaving || (this.heard > 0 && now() !== seen)));
    return { seen: now(), job: this.news.job, waiting: this.news.waiting };
  }

  private async giveUp(error: unknown): Promise<void> {
    const cancelled = isCancellation(error);
    if (!cancelled && this.leaving) return;
    const summary = cancelled ? 'Its workflow was cancelled.' : (error as Error).message;
    const outcome = cancelled ? 'cancelled' : 'failed';
    const result: JobResult = { strategy: '', kind: this.kind, outcome, summary, counts: {}, notes: [] };
    this.hear({ result });
    if (cancelled && this.owner) {
      await getExternalWorkflowHandle(this.owner)
        .signal(withdrawSignal, this.requester.ticket)
        .catch(() => undefined);
    }
    const fault = !cancelled && error instanceof TemporalFailure ? becauseOf(faultOf(error)) : undefined;
    await this.answerAction({ ...result, ...fault });
    await this.leave();
  }

  /** For a job that the console started. */
  private async answerAction(result: JobResult): Promise<void> {
    const action = workflowInfo().memo?.action as ActionRef | undefined;
    const record = () => forRecords('Record the outcome').answerAction(action!, result);
    if (action) await attempt(() => CancellationScope.nonCancellable(record));
  }

  private leave(): Promise<void> {
    this.leaving = true;
    return condition(allHandlersFinished);
  }
}
