// Judges the jobs of a mirror or a write-back, and the rows that they leave.
import { isDeepStrictEqual } from 'node:util';
import { trackDues } from './dues.js';
import { billsByRow, differences, type Rows } from './history.js';
import { trackHolds } from './holds.js';
import { WRITEBACK } from './site.js';
import { trackVerdicts } from './verdicts.js';

/** `read` gives the target's rows. */
export function startTargetJudge(world, strategy: string, { history, read, object }) {
  const { clocks } = world;
  const writesBack = strategy === WRITEBACK;
  const [dues, holds] = [trackDues(history, writesBack), trackHolds(history, writesBack)];
  const verdicts = trackVerdicts(clocks, writesBack);
  /** The numbers that a restored hub no longer knows that it wrote, and so cannot take back. */
  const forgotten = new Set<string>();
  /** The target when it was last judged. */
  let before = { at: clocks.now, rows: new Map() as Rows };
  /** The target as the last activity left it, if the hub has been restored since. */
  let undone;
  /** The target as each batch of a verify met it. A sync may take its turns in between. */
  const compared: { at: number; rows: Rows }[] = [];
  let [restoredAt, syncedAt] = [-1, 0];
  /** When a restore last took back rows that a job had written. One that takes back nothing leaves no trace. */
  let [writes, writesLostAt] = [0, -1];

  /** A lost permission destroys nothing: a row that Kingdee has had all along must stay. */
  function objectToLosses(stored: Rows, when: string) {
    const since = history.since(before.at);
    for (const row of before.rows.values()) {
      const isLost = !stored.has(row.id) && since.every(({ rows }) => rows.has(row.id));
      if (isLost && !holds.passesForDeleted(row, before.rows, since))
        object(`${when}, row ${row.id} of bill ${row.FID} has gone, though Kingdee still has it.`);
    }
  }

  /** Returns those that only wait for the guard. */
  function objectToOverdue(overdue, when: string) {
    const known = overdue.filter(({ id, kind }) => !(kind === 'extra' && forgotten.has(id)));
    const held = known.filter(({ id, kind }) => kind === 'extra' && holds.heldAt(id) !== undefined);
    for (const difference of known) if (!held.includes(difference)) object(`${when}, ${difference.words}.`);
    return held;
  }

  return {
    dues,
    /** The clock moves on after a restore, so a sync that ended at the same moment came before it. */
    isBehindRestore: () => syncedAt <= restoredAt,

    /** A repair would put right what the job has lost, so the target is judged before each. */
    async beforeActivity(name: string, { request: { kind }, write }, { startedAt }) {
      undone = undefined;
      verdicts.noteActivity(kind);
      if (name === 'writeBatch') writes++;
      if (name === 'writeBatch' && kind === 'verify') compared.push({ at: clocks.now, rows: await read() });
      if (name !== 'writeBatch' || write !== 'repair') return;
      const couldLoad = dues.isLoaded() || history.since(startedAt).every(({ hidden }) => hidden.size === 0);
      const hasCaughtUp = (kind === 'sync' || kind === 'backfill') && restoredAt < startedAt && couldLoad;
      if (!hasCaughtUp && !dues.isLoaded()) return;
      const [stored, when] = [await read(), `Before a repair by the ${kind} of ${strategy}`];
      objectToLosses(stored, when);
      if (dues.isLoaded()) objectToOverdue(dues.overdue(stored), when);
      // The rows that this job has seen go may still wait for the guard.
      const caughtUp = hasCaughtUp ? dues.overdueAfterCatchUp(stored, startedAt) : [];
      objectToOverdue(
        caughtUp.filter(({ id, kind }) => kind === 'missing' || history.all.at(-1).rows.has(id)),
        when,
      );
    },

    async afterJob({ request, requesters, checkpoint, askedAt }, run, fault) {
      const { kind, outcome, summary } = run;
      const { startedAt = askedAt } = checkpoint ?? {};
      const [stored, during] = [await read(), history.since(startedAt)];
      const met = compared.flatMap(({ at, rows }) => (kind === 'verify' && at >= startedAt ? rows : []));
      const job = { request, during, forgotten, met, endedAt: clocks.now, ...(undone ?? { stored, before }) };

      holds.holdVanishedBills(job);
      if (outcome !== 'done') {
        if (!holds.mayStop(fault?.kind, job))
          object(`The ${kind} of ${strategy} failed for no good reason: ${summary}`);
        if (fault?.kind === 'RemovalRefused' && during.every(({ hidden }) => hidden.size === 0))
          world.askToAllowDeletes(strategy);
      }
      const objection = run.verdict && verdicts.objectionTo(run, job);
      if (objection) object(`The ${kind} of ${strategy} said "${run.verdict.summary}", ${objection}.`);
      if (outcome === 'done' && !undone) {
        dues.settle(request, startedAt, stored);
        holds.release(job);
        if (request.light && (requesters.length > 0 || syncedAt <= writesLostAt))
          object(`A sync of ${strategy} did not count, though a person asked for it or the hub was restored.`);
        if ((kind === 'sync' && !request.light) || kind === 'backfill') {
          verdicts.noteSynced(startedAt);
          syncedAt = clocks.now;
        }
      }

      const when = `After the ${kind} of ${strategy}`;
      objectToLosses(stored, when);
      before = { at: clocks.now, rows: stored };
      const held = dues.isLoaded() ? objectToOverdue(dues.overdue(stored), when) : [];
      const known = held.find(({ id }) => holds.heldAt(id) > restoredAt);
      if (known && (await world.problemsOf(strategy)).length === 0)
        object(`${when}, its status is healthy, though ${known.words}.`);
    },

    /** Returns what to call before and after the hub is put back to how it is now. `filled` reads SQL Server. */
    backUp(filled: () => Rows) {
      const [putBack, known] = [[dues, holds, verdicts].map((one) => one.backUp()), filled()];
      const writesBefore = writes;
      let stored: Rows;
      return {
        async before() {
          stored = await read();
          objectToLosses(stored, 'Before a restore');
          undone ??= { stored, before };
        },
        async after() {
          putBack.forEach((one) => one());
          [restoredAt, before] = [clocks.now, { at: clocks.now, rows: await read() }];
          if (writes > writesBefore && !isDeepStrictEqual(stored, before.rows)) writesLostAt = restoredAt;
          if (writesBack) for (const bill of filled().keys()) if (!known.has(bill)) forgotten.add(bill);
        },
      };
    },

    /** Once nothing changes or fails any more, and the strategy has reconciled. */
    async judgeEnd() {
      const [stored, { rows }] = [await read(), history.all.at(-1)];
      const left = differences(stored, billsByRow(history.all), () => [rows]);
      for (const { id, kind, words } of left)
        if (!(kind === 'extra' && forgotten.has(id))) object(`In the end, ${words}.`);
    },
  };
}
