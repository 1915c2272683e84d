// The owner's queue, its commands, and what a job's end does to it.
import { describe, expect, it } from 'vitest';
import { newOwnerState } from '../../activities/contract/owner.js';
import { covers } from '../../activities/contract/requests.js';
import { cancelCommand, pause, resume, withdraw } from '../../workflows/owner/commands.js';
import { newOutbox } from '../../workflows/owner/outbox.js';
import { afterSlice, checkpointFor } from '../../workflows/owner/outcomes.js';
import { enqueue, MOST_REQUESTS, nextAttemptAt, nextJob, takeRequest } from '../../workflows/owner/queue.js';

const DOWN = { kind: 'Unavailable', message: 'down' };
const DENIED = { kind: 'Credentials', message: 'denied' };

function owner(plan = {}) {
  let ids = 0;
  const timing = { firstRetry: 60_000, longestRetry: 300_000 };
  const context = {
    state: newOwnerState('s'),
    outbox: newOutbox(),
    plan: { steps: [''], movesRows: true, live: true, filled: true, revision: 'r', timing, ...plan },
    newId: () => `job${++ids}`,
  };
  return Object.assign(context, {
    ask(kind, more = {}, scheduled = false) {
      const ticket = `ticket${++ids}`;
      takeRequest(context, { kind, ...more }, { ticket, workflowId: ticket, scheduled });
      return ticket;
    },
    /** Runs one slice of the next job, which ends it unless there is a fault or `finished` is false. */
    run(fault?, finished = !fault) {
      const job = nextJob(context);
      Object.assign(checkpointFor(context, job), { finished, batches: 1 });
      afterSlice(context, job, fault);
      return job.request.kind;
    },
    kinds: () => context.state.jobs.map(({ request }) => request.kind),
    results: () => context.outbox.results.map(({ result }) => result.outcome),
  });
}

describe('the queue', () => {
  it('merges requests that have not begun, but not one that allows more', () => {
    const context = owner();
    for (const more of [{}, {}, { allowDeletes: true }, { dryRun: true }, { days: 1 }]) context.ask('reconcile', more);
    expect(context.state.jobs.map(({ requesters }) => requesters.length)).toEqual([2, 1, 1, 1]);
  });

  it('lets ready jobs pass one that is backing off', () => {
    const context = owner();
    for (const kind of ['verify', 'replay', 'reconcile']) context.ask(kind);
    expect([context.run(DOWN), context.run(), context.run()]).toEqual(['verify', 'replay', 'reconcile']);
    expect(nextJob(context)).toBeUndefined();
    expect(nextAttemptAt(context)).toBeGreaterThan(Date.now());
  });

  it("keeps a copy's verify behind a sync that was asked for first", () => {
    const context = owner({ follows: true, copies: true });
    for (const kind of ['sync', 'verify']) context.ask(kind);
    expect(nextJob(context, 'sync').request.kind).toBe('sync');
    expect([context.run(), context.run()]).toEqual(['sync', 'verify']);
  });

  it('has syncs take turns with a long job, and with a backfill only until that has begun', () => {
    const context = owner();
    for (const kind of ['verify', 'backfill']) context.ask(kind);
    context.ask('sync', {}, true);
    expect([nextJob(context, 'verify'), nextJob(context, 'sync')].map(({ request }) => request.kind)).toEqual([
      'sync',
      'verify',
    ]);

    expect([context.run(), context.run(), context.run(undefined, false)]).toEqual(['sync', 'verify', 'backfill']);
    context.ask('sync', {}, true);
    expect(context.results().at(-1)).toBe('skipped');
    context.ask('sync');
    expect(nextJob(context).request.kind).toBe('backfill');
  });

  it('keeps what follows a first backfill behind it, even while that backs off', () => {
    const context = owner({ live: false });
    context.ask('sync');
    expect(context.results()).toEqual(['failed']);
    for (const kind of ['backfill', 'sync', 'verify']) context.ask(kind);
    context.run(DOWN);
    expect(nextJob(context)).toBeUndefined();
  });

  it('refuses people past its limit, and never a schedule', () => {
    const context = owner();
    for (let days = 0; days <= MOST_REQUESTS; days++) context.ask('verify', { days });
    context.ask('sync', {}, true);
    expect(context.results()).toEqual(['failed']);
    expect(context.kinds()).toHaveLength(MOST_REQUESTS + 1);
  });

  it('ends a job with its last requester, unless the owner wants it too', () => {
    const context = owner();
    const tickets = [context.ask('verify'), context.ask('verify'), context.ask('sync')];
    enqueue(context, { kind: 'sync' });
    const left = tickets.map((ticket) => (withdraw(context, ticket), String(context.kinds())));
    expect(left).toEqual(['verify,sync', 'sync', 'sync']);
  });
});

describe('pauses', () => {
  it('nest, and resume says what it did', () => {
    const context = owner();
    pause(context, 'month-end');
    pause(context, 'month-end');
    pause(context, { all: true });
    expect(resume(context, { all: true }).text).toMatch(
      /^Lifted one with no reason \(--all\)\. s is still paused, by "month-end"/,
    );
    expect(resume(context, { all: true }).text).toMatch(/^s is still paused/);
    expect(context.kinds()).toEqual([]);
    expect(resume(context, undefined).text).toBe('Lifted "month-end". s goes on.');
    expect(context.kinds()).toEqual(['sync']);
  });

  it('are each person’s own, and one that is repeated takes the new end', () => {
    const context = owner();
    const [early, late] = [1, 2].map((hours) => ({ at: Date.now() + hours * 3_600_000, shown: `${hours}:00` }));
    const ends = () => context.state.pauses.map(({ by, until }) => [by, until]);
    pause(context, { reason: 'count', by: 'Li' });
    expect(pause(context, { reason: 'count', by: 'Li' }, late).text).toMatch(/^s is paused until 2:00\./);
    expect(pause(context, { reason: 'count', by: 'Wang' }, early).text).toMatch(
      /^s is paused\. .*\(Li\).*lasts longer/,
    );
    expect(ends()).toEqual([
      ['Li', late.at],
      ['Wang', early.at],
    ]);
    expect(pause(context, { reason: 'count', by: 'Wang' }, early).unchanged).toBe(true);
    pause(context, { reason: 'count', by: 'Li' });
    expect(ends()).toEqual([
      ['Li', undefined],
      ['Wang', early.at],
    ]);
  });

  it('with no reason never give an end to one that has none', () => {
    const context = owner();
    pause(context, { by: 'ops' });
    pause(context, { by: 'ops' }, { at: Date.now() + 1000, shown: 'soon' });
    expect(context.state.pauses.map(({ until }) => Boolean(until))).toEqual([false, true]);
  });

  it('are lifted by reason, or all by force', () => {
    const context = owner();
    for (const reason of ['a', 'b', 'c']) pause(context, { reason });
    resume(context, { reason: 'a' });
    expect(context.state.pauses.map(({ reason }) => reason)).toEqual(['b', 'c']);
    resume(context, { force: true });
    expect(context.state.pauses).toEqual([]);
  });

  it.each([{ strategy: 'other' }, { raison: 'x' }, { reason: 5 }, [1], 7])('ignore the input %j', (input) => {
    const context = owner();
    context.ask('verify');
    pause(context, 'kept');
    expect(
      [pause(context, input), resume(context, input), cancelCommand(context, input, {})].map(({ refused }) => refused),
    ).toEqual([true, true, true]);
    expect([context.state.pauses.length, context.kinds()]).toEqual([1, ['verify']]);
  });

  it('make up for the widest reconcile that fell in them', () => {
    const context = owner();
    pause(context, null);
    for (const more of [{ days: 30 }, {}, { days: 30 }]) context.ask('reconcile', more, true);
    resume(context, null);
    expect(context.state.jobs.map(({ request }) => request)).toEqual([{ kind: 'sync' }, { kind: 'reconcile' }]);
  });
});

describe('a failure', () => {
  const reconcile = (more = {}) => ({ kind: 'reconcile', ...more });
  it.each([
    [{ kind: 'sync' }, reconcile(), false],
    [reconcile(), { kind: 'sync' }, false],
    [{ kind: 'verify' }, reconcile(), false],
    [reconcile({ dryRun: true }), reconcile(), false],
    [reconcile({ days: 30 }), reconcile(), false],
    [reconcile({ days: 1 }), reconcile({ days: 30 }), false],
    [reconcile({ days: 30 }), reconcile({ from: '2020-01-01' }), false],
    [reconcile({ from: '2020-02-01' }), reconcile({ from: '2020-01-01' }), false],
    [reconcile({ from: '2020-01-01', to: '2020-02-01' }), reconcile({ from: '2020-01-01' }), false],
    [reconcile({ from: '2020-01-01' }), reconcile({ from: '2020-02-01', to: '2020-03-01' }), true],
    [reconcile({ days: 30 }), reconcile({ days: 30 }), true],
    [reconcile(), { kind: 'backfill' }, true],
    [{ kind: 'backfill' }, { kind: 'sync' }, true],
  ])('is ended by %j, if it was of %j: %s', (done, failed, expected) => expect(covers(done, failed)).toBe(expected));

  it('of a scheduled reconcile is made up for once the syncs work again', () => {
    const context = owner();
    for (const kind of ['sync', 'reconcile']) context.ask(kind, {}, true);
    context.run(DENIED);
    context.run(DENIED);
    context.ask('sync', {}, true);
    context.run();
    expect(context.state.failures).toHaveLength(1);
    expect(context.run()).toBe('reconcile');
    expect(context.state.failures).toEqual([]);
  });

  it('is one of a bounded few, and none is forgotten', () => {
    const context = owner();
    for (let days = 1; days <= 30; days++) {
      context.ask('reconcile', { days });
      context.run(DENIED);
    }
    expect(context.state.failures.length).toBeLessThanOrEqual(10);
    context.ask('reconcile', { days: 30 });
    context.run();
    expect(context.state.failures).toHaveLength(1);
  });
});
