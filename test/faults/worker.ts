// Runs the real activities one at a time, as Temporal and a worker would, and strikes them with faults.
// A fault is placed by counting ("the fifth statement of this attempt"), never by the time.
import { ApplicationFailure, noopMetricMeter } from '@temporalio/common';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { judgeHealth } from '../../activities/contract/health.js';
import { readFacts } from '../../activities/hub/facts.js';
import { requireApplied } from '../../activities/hub/strategies.js';
import { createActivities } from '../../activities/index.js';
import { Fault } from '../../activities/runtime/fault.js';
import { createMetrics } from '../../activities/runtime/metrics.js';
import { localBudget } from '../../activities/sources/local-budget.js';
import { openSystems } from '../../activities/systems.js';
import { FAULTS } from './faults.js';
import { cut, tapMysql } from './mysql-tap.js';
import { tapPostgres } from './postgres-tap.js';
import { WRITEBACK } from './site.js';

/** Of a fault in each attempt at a job's work or an owner's chore, and in each call, message or query besides. */
const CHANCE = { work: 0.45, chore: 0.15, call: 0.05, message: 0.1, query: 0.012, copyCommit: 0.25, lateOne: 0.08 };
/** What an activity is taken to do until one like it has been seen. */
const USUAL = { statement: 12, commit: 3, request: 0 };

export function startWorker(world) {
  const { config, galaxy, receiver, store, clocks, random, turn, judge } = world;
  const logger = new DefaultLogger('ERROR', ({ message, meta }) =>
    judge.object(`${message}: ${meta?.error?.stack ?? ''}`),
  );
  /** How many statements, calls and so on each kind of activity made last time. */
  const sizes = new Map();
  /** The faults that last, with how many more attempts each will strike. */
  const spells = new Map();
  /** The attempts that Temporal has given up on, and that have yet to end. */
  const late = [];
  let current;
  let systems;
  let activities;

  function boot() {
    // A wait that a server asks for would be real time.
    systems = openSystems(config, { budgetFor: (to) => ({ ...localBudget(to), holdOff: async () => undefined }) });
    systems.together = oneByOne;
    activities = createActivities({ systems, metrics: createMetrics(noopMetricMeter), signalOwner: world.signalOwner });
  }
  boot();

  function draw(chance: number, suits) {
    if (!world.stormy() || !random.chance(chance)) return undefined;
    const possible = Object.entries(FAULTS).filter(([, fault]) => suits(fault));
    let left = random.fraction() * possible.reduce((sum, [, { weight }]) => sum + weight, 0);
    return possible.find(([, { weight }]) => (left -= weight) < 0)?.[0];
  }

  /** The fault that strikes this statement, call, request or message of the running attempt. */
  function faultFor(on: string, what?: object) {
    if (!current) return undefined;
    const isChosen = current.made[on]++ === current.at && FAULTS[current.fault]?.on === on;
    const lasting = [...spells.keys()].find((name) => FAULTS[name].on === on && (FAULTS[name].suits?.(what) ?? true));
    if (lasting) return (current.spells.add(lasting), FAULTS[lasting]);
    const name =
      on in CHANCE ? draw(CHANCE[on], (fault) => fault.on === on && !fault.lasts) : isChosen && current.fault;
    if (name) world.noteStruck(name);
    return FAULTS[name];
  }

  const untap = tapMysql(clocks, async (statement) => {
    const attempt = current;
    if (!attempt) return statement.pass();
    if (attempt.killed) return statement.hangUp();
    const { sql, connection } = statement;
    // SQL Server would keep the locks of a worker that froze here, and no other attempt could go on until it woke.
    if (sql === 'DO 0' && attempt.args[0]?.strategy === WRITEBACK && /Worker: it freezes within/.test(attempt.fault))
      attempt.at++;
    const fault = faultFor('statement', statement) ?? (sql === 'COMMIT' && faultFor('commit'));
    const kill = () => ((attempt.killed = true), statement.hangUp());
    const result = await (fault ? fault.strike({ ...statement, kill, freeze }, world) : statement.pass());
    if (sql === 'START TRANSACTION') attempt.inTransaction.add(connection);
    if (sql === 'COMMIT') attempt.inTransaction.delete(connection);
    return result;
  });

  const untapPostgres = tapPostgres(async (query) => {
    const attempt = current;
    if (!attempt) return query.pass();
    if (attempt.killed) return query.hangUp();
    const { sql, connection } = query;
    const commits = sql.endsWith('COMMIT');
    if (/^(BEGIN|COPY|UPDATE|DELETE)/.test(sql)) attempt.hasWritten = !sql.startsWith('BEGIN');
    const fault = faultFor('query') ?? (commits && attempt.hasWritten && faultFor('copyCommit'));
    const result = await (fault ? fault.strike({ ...query, freeze }, world) : query.pass());
    if (sql.startsWith('BEGIN')) attempt.inTransaction.add(connection);
    if (commits) attempt.inTransaction.delete(connection);
    return result;
  });

  /** MySQL and PostgreSQL end the transactions of a worker that has gone silent. */
  async function freeze() {
    const attempt = current;
    await Promise.all([...attempt.inTransaction].map(cut));
    await new Promise((thaw) => {
      late.push({ attempt, resume: () => (thaw(undefined), attempt.ended) });
      attempt.giveUp();
    });
    if (attempt.killed) throw new Fault('Unavailable', 'The worker was killed.');
  }

  galaxy.settings.beforeQuery = (call) => {
    // Time passes with a change. Before the first answer, that would pass for Kingdee's clock gaining on MySQL's.
    if (current?.isAnswered) world.betweenCalls();
    const fault = faultFor('call');
    if (fault) fault.strike(call, world);
    else if (current) current.isAnswered = true;
  };
  const stopIntercepting = store.intercept((statement, moment) => {
    if (['set', 'ping', 'rollback'].includes(statement.kind)) return undefined;
    if (current?.killed) return 'drop';
    return faultFor('request')?.strike({ ...statement, moment }, world);
  });
  receiver.answer = ({ headers, body, bill: { id: bill } }) => {
    if (headers['x-taken']) return void judge.seeMessage(headers['webhook-id'], body, true);
    const fault = world.poisoned.has(bill) ? { strike: () => ({ status: 500 }) } : faultFor('message');
    judge.seeMessage(headers['webhook-id'], body, !fault);
    const signed = Object.entries(headers).filter(([name]) => name.startsWith('webhook-'));
    const take = () => fetch(receiver.url, { method: 'POST', headers: [...signed, ['x-taken', 'yes']], body });
    return fault?.strike({ take }, world);
  };

  /** Settles when the attempt ends, or freezes. */
  async function inWorker(attempt, work) {
    [current, clocks.inWorker] = [attempt, true];
    const givenUp = new Promise((_, reject) => (attempt.giveUp = () => reject(timedOut())));
    try {
      return await Promise.race([work(), givenUp]);
    } finally {
      [current, clocks.inWorker] = [undefined, false];
      for (const name of attempt.spells) {
        const spell = spells.get(name);
        if (spell.struck++ === 0) world.noteStruck(name);
        if (spell.struck === spell.attempts) spells.delete(name);
      }
      attempt.spells.clear();
      await judge.afterActivity(attempt);
    }
  }

  function newAttempt(name: string, args: unknown[], more = {}) {
    const made = { statement: 0, commit: 0, query: 0, copyCommit: 0, call: 0, request: 0, message: 0 };
    const attempt = {
      name,
      args,
      askedAt: clocks.now,
      made,
      spells: new Set(),
      inTransaction: new Set(),
      ...more,
      start,
    };
    function start() {
      const environment = new MockActivityEnvironment({ isLocal: true }, { logger, metricMeter: noopMetricMeter });
      return (attempt.ended = environment.run(activities[name], ...JSON.parse(JSON.stringify(args))));
    }
    return attempt;
  }

  async function runLate() {
    const [{ attempt, resume }] = late.splice(random.between(0, late.length - 1), 1);
    world.log(`late ${attempt.name}`);
    await judge.watchLate(attempt, () => inWorker(attempt, resume).catch(() => undefined));
  }

  async function runAllLate() {
    while (late.length > 0) await runLate();
  }

  async function shutDown() {
    for (const { attempt, resume } of late.splice(0)) {
      if (attempt.ended) await inWorker(Object.assign(attempt, { killed: true }), resume).catch(() => undefined);
    }
    await systems.close();
  }

  async function attemptOnce(owner, name: string, args: unknown[]) {
    await world.betweenActivities();
    if (late.length > 0 && random.chance(CHANCE.lateOne)) await runLate();

    const kind = `${owner.strategy} ${name} ${args[0]?.title ?? ''}`;
    const size = sizes.get(kind) ?? USUAL;
    const chance = args[0]?.epoch ? CHANCE.work : CHANCE.chore;
    const drawn = draw(chance, ({ on, lasts }) => lasts || (!(on in CHANCE) && size[on] !== 0));
    const { on, lasts, strike } = FAULTS[drawn] ?? {};
    if (lasts && !spells.has(drawn)) spells.set(drawn, { struck: 0, attempts: random.between(2, 7) });
    if (on === 'world' && (await strike(world)) !== false) world.noteStruck(drawn);
    await judge.beforeActivity(owner, name, args);

    const placed = on in size && !lasts ? { fault: drawn, at: random.between(0, size[on] - 1) } : {};
    const attempt = newAttempt(name, args, placed);
    const run = () => inWorker(attempt, attempt.start);
    const postpone = () => late.push({ attempt, resume: attempt.start });
    if (on === 'activity') world.noteStruck(drawn);
    try {
      const result = await (on === 'activity' ? strike({ run, postpone, timeOut, owner }) : run());
      if (!attempt.killed) {
        sizes.set(kind, attempt.made);
        world.log(`${kind}: done`, attempt.made);
        judge.seeHistory([args, result]);
        return result === undefined ? undefined : JSON.parse(JSON.stringify(result));
      }
    } catch (error) {
      if (!error.details) throw error;
      world.log(`${kind}: ${error.details[0].kind}`, undefined, error.details[0].message);
      judge.seeHistory(error.details);
      if (!attempt.killed) throw error;
    } finally {
      clocks.tick();
    }
    await shutDown();
    boot();
    return timeOut();
  }

  return {
    /** The activities, with so many attempts at each. */
    activitiesFor: (owner, attempts: number) =>
      Object.fromEntries(
        Object.keys(activities).map((name) => [
          name,
          async (...args) => {
            for (let attempt = 1; ; attempt++) {
              try {
                return await turn(() => (owner.lost ? timeOut() : attemptOnce(owner, name, args)));
              } catch (error) {
                if (!error.details || error.nonRetryable || attempt === attempts) throw error;
              }
            }
          },
        ]),
      ),
    /** What `kdflow status` would say is wrong. */
    async problemsOf(strategy: string, record) {
      const facts = await readFacts(systems.hub, config, await requireApplied(systems.hub, config, strategy));
      return judgeHealth(record, facts, clocks.of('worker'));
    },
    runAllLate,
    endSpells: () => spells.clear(),
    async stop() {
      await shutDown();
      stopIntercepting();
      untap();
      untapPostgres();
    },
  };
}

async function oneByOne(...work) {
  const results = [];
  for (const start of work) results.push(await start());
  return results;
}

const timedOut = () =>
  ApplicationFailure.create({ details: [{ kind: 'Unavailable', message: 'The work was interrupted.' }] });
const timeOut = () => Promise.reject(timedOut());
