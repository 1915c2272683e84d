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
  const desk = {
    state: newOwnerState('s'),
    outbox: newOutbox(),
    plan: { steps: [''], movesRows: true, live: true, filled: true, revision: 'r', timing, ...plan },
    newId: () => `job${++ids}`,
  };
  return Object.assign(desk, {
    ask(kind, more = {}, scheduled = false) {
      const ticket = `ticket${++ids}`;
      takeRequest(desk, { kind, ...more }, { ticket, workflowId: ticket, scheduled });
      return ticket;
    },
    /** Runs one slice of the next job, which ends it unless there is a fault or `finished` is false. */
    run(fault?, finished = !fault) {
      const job = nextJob(desk);
      Object.assign(checkpointFor(desk, job), { finished, batches: 1 });
      afterSlice(desk, job, fault);
      return job.request.kind;
    },
    kinds: () => desk.state.jobs.map(({ request }) => request.kind),
    results: () => desk.outbox.results.map(({ result }) => result.outcome),
  });
}

describe('the queue', () => {
  it('merges requests that have not begun, but not one that allows more', () => {
    const desk = owner();
    for (const more of [{}, {}, { allowDeletes: true }, { dryRun: true }, { days: 1 }]) desk.ask('reconcile', more);
    expect(desk.state.jobs.map(({ requesters }) => requesters.length)).toEqual([2, 1, 1, 1]);
  });

  it('lets ready jobs pass one that is backing off', () => {
    const desk = owner();
    for (const kind of ['verify', 'replay', 'reconcile']) desk.ask(kind);
    expect([desk.run(DOWN), desk.run(), desk.run()]).toEqual(['verify', 'replay', 'reconcile']);
    expect(nextJob(desk)).toBeUndefined();
    expect(nextAttemptAt(desk)).toBeGreaterThan(Date.now());
  });

  it('has syncs take turns with a long job, and with a backfill only until that has begun', () => {
    const desk = owner();
    for (const kind of ['verify', 'backfill']) desk.ask(kind);
    desk.ask('sync', {}, true);
    expect([nextJob(desk, 'verify'), nextJob(desk, 'sync')].map(({ request }) => request.kind)).toEqual([
      'sync',
      'verify',
    ]);

    expect([desk.run(), desk.run(), desk.run(undefined, false)]).toEqual(['sync', 'verify', 'backfill']);
    desk.ask('sync', {}, true);
    expect(desk.results().at(-1)).toBe('skipped');
    desk.ask('sync');
    expect(nextJob(desk).request.kind).toBe('backfill');
  });

  it('keeps what follows a first backfill behind it, even while that backs off', () => {
    const desk = owner({ live: false });
    desk.ask('sync');
    expect(desk.results()).toEqual(['failed']);
    for (const kind of ['backfill', 'sync', 'verify']) desk.ask(kind);
    desk.run(DOWN);
    expect(nextJob(desk)).toBeUndefined();
  });

  it('refuses people past its limit, and never a schedule', () => {
    const desk = owner();
    for (let days = 0; days <= MOST_REQUESTS; days++) desk.ask('verify', { days });
    desk.ask('sync', {}, true);
    expect(desk.results()).toEqual(['failed']);
    expect(desk.kinds()).toHaveLength(MOST_REQUESTS + 1);
  });

  it('ends a job with its last requester, unless the owner wants it too', () => {
    const desk = owner();
    const tickets = [desk.ask('verify'), desk.ask('verify'), desk.ask('sync')];
    enqueue(desk, { kind: 'sync' });
    const left = tickets.map((ticket) => (withdraw(desk, ticket), String(desk.kinds())));
    expect(left).toEqual(['verify,sync', 'sync', 'sync']);
  });
});

describe('pauses', () => {
  it('nest, and resume says what it did', () => {
    const desk = owner();
    pause(desk, 'month-end');
    pause(desk, 'month-end');
    pause(desk, { all: true });
    expect(resume(desk, { all: true }).text).toMatch(
      /^Lifted one with no reason \(--all\)\. s is still paused, by "month-end"/,
    );
    expect(resume(desk, { all: true }).text).toMatch(/^s is still paused/);
    expect(desk.kinds()).toEqual([]);
    expect(resume(desk, undefined).text).toBe('Lifted "month-end". s goes on.');
    expect(desk.kinds()).toEqual(['sync']);
  });

  it('are lifted by reason, or all by force', () => {
    const desk = owner();
    for (const reason of ['a', 'b', 'c']) pause(desk, { reason });
    resume(desk, { reason: 'a' });
    expect(desk.state.pauses.map(({ reason }) => reason)).toEqual(['b', 'c']);
    resume(desk, { force: true });
    expect(desk.state.pauses).toEqual([]);
  });

  it.each([{ strategy: 'other' }, { raison: 'x' }, { reason: 5 }, [1], 7])('ignore the input %j', (input) => {
    const desk = owner();
    desk.ask('verify');
    pause(desk, 'kept');
    expect(
      [pause(desk, input), resume(desk, input), cancelCommand(desk, input, {})].map(({ refused }) => refused),
    ).toEqual([true, true, true]);
    expect([desk.state.pauses.length, desk.kinds()]).toEqual([1, ['verify']]);
  });

  it('make up for the widest reconcile that fell in them', () => {
    const desk = owner();
    pause(desk, null);
    for (const more of [{ days: 30 }, {}, { days: 30 }]) desk.ask('reconcile', more, true);
    resume(desk, null);
    expect(desk.state.jobs.map(({ request }) => request)).toEqual([{ kind: 'sync' }, { kind: 'reconcile' }]);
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
    const desk = owner();
    for (const kind of ['sync', 'reconcile']) desk.ask(kind, {}, true);
    desk.run(DENIED);
    desk.run(DENIED);
    desk.ask('sync', {}, true);
    desk.run();
    expect(desk.state.failures).toHaveLength(1);
    expect(desk.run()).toBe('reconcile');
    expect(desk.state.failures).toEqual([]);
  });

  it('is one of a bounded few, and none is forgotten', () => {
    const desk = owner();
    for (let days = 1; days <= 30; days++) {
      desk.ask('reconcile', { days });
      desk.run(DENIED);
    }
    expect(desk.state.failures.length).toBeLessThanOrEqual(10);
    desk.ask('reconcile', { days: 30 });
    desk.run();
    expect(desk.state.failures).toHaveLength(1);
  });
});
