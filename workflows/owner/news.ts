// Tells each requester of its own job, and of nothing else.
import type { Requester } from '../../activities/contract/jobs.js';
import { jobStatus, type QueuedJob } from '../../activities/contract/owner.js';
import { stopsForPause } from '../../activities/contract/requests.js';
import type { News } from '../messages.js';
import { withdraw } from './commands.js';
import type { OwnerHost } from './host.js';
import type { OwnerContext } from './outbox.js';

/** Nobody watches a tick that is over in a moment, and there are many. */
const TICKS_HEAR_AFTER = 5000;

export class RequesterUpdates {
  /** By ticket. */
  private lastSent = new Map<string, string>();

  constructor(
    private readonly context: OwnerContext,
    private readonly host: OwnerHost,
    private readonly timeZone: () => string,
  ) {}

  /** A requester that asks again may have continued as new. */
  forget(ticket: string): void {
    this.lastSent.delete(ticket);
  }

  async sendResults(): Promise<void> {
    const results = this.context.outbox.results.splice(0);
    for (const { requester } of results) this.forget(requester.ticket);
    await Promise.all(results.map(({ requester, result }) => this.send(requester, { result })));
  }

  /** A requester that turns out to have been terminated is withdrawn. Returns whether any was. */
  async sendProgress(except?: QueuedJob): Promise<boolean> {
    const sending = this.context.state.jobs.flatMap((job) => {
      const news = this.newsOf(job);
      const text = JSON.stringify(news);
      const isYoung = Date.now() - job.askedAt < TICKS_HEAR_AFTER;
      return job.requesters
        .filter(
          ({ ticket, scheduled }) => job !== except && !(scheduled && isYoung) && this.lastSent.get(ticket) !== text,
        )
        .map(async (requester) => {
          this.lastSent.set(requester.ticket, text);
          return (await this.send(requester, news)) ? [] : [requester.ticket];
        });
    });
    const gone = (await Promise.all(sending)).flat();
    for (const ticket of gone) withdraw(this.context, ticket);
    return gone.length > 0;
  }

  private send({ workflowId, ticket }: Requester, news: Omit<News, 'ticket'>): Promise<boolean> {
    return this.host.tell(workflowId, { ticket, ...news });
  }

  private newsOf(job: QueuedJob): Omit<News, 'ticket'> {
    const { state, plan } = this.context;
    const status = { ...jobStatus(job, job.id === state.running, plan.steps), requesters: [] };
    const ends = state.pauses.every(({ until }) => until) ? 'It goes on by itself, or' : 'Go on';
    const paused =
      state.pauses.length > 0 &&
      stopsForPause(job.request) &&
      `${state.strategy} is paused. ${ends} with: kdflow resume ${state.strategy}`;
    return {
      job: status,
      timeZone: this.timeZone(),
      waiting: paused || (status.state === 'queued' ? 'Another job is ahead of it.' : undefined),
    };
  }
}
