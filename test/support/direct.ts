// Runs kdflow's jobs on the real activities and a real MySQL, without Temporal: the owner's own loop, on a plain host.
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { parseArgs } from 'node:util';
import { WorkflowFailedError } from '@temporalio/client';
import { ApplicationFailure, noopMetricMeter } from '@temporalio/common';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { lastSteps, planHub, requireNoProblems } from '../../activities/admin/apply/index.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { raiseNotices } from '../../activities/admin/notices/raise.js';
import { overviewInHub } from '../../activities/admin/overview.js';
import { JOB_KINDS } from '../../activities/contract/jobs.js';
import { REFRESH } from '../../activities/contract/signals.js';
import { readUnsent } from '../../activities/hub/notices.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { createActivities } from '../../activities/index.js';
import { Fault } from '../../activities/runtime/fault.js';
import { createMetrics } from '../../activities/runtime/metrics.js';
import { localBudget } from '../../activities/sources/local-budget.js';
import { sharedBudget } from '../../activities/sources/shared-budget.js';
import { openHub } from '../../activities/hub/open.js';
import { openSystems } from '../../activities/systems.js';
import { makeSteps } from '../../client/commands/apply.js';
import { beginInvocation } from '../../client/invocation.js';
import { runCommand } from '../../client/program.js';
import { loadConfig } from '../../strategies/load/index.js';
import { withdrawSignal } from '../../workflows/messages.js';
import { faultOf } from '../../workflows/proxies.js';
import { plainOwner } from './plain-owner.js';

const logger = new DefaultLogger((process.env.KDFLOW_TEST_LOG ?? 'ERROR') as 'ERROR');
const newId = () => randomBytes(6).toString('hex');

/** For `hooks.shouldStop`. It goes by fetches, since a slow MySQL may commit no batch before the last fetch has begun. */
export const afterFetches = (fetches: number) => (checkpoint) => checkpoint.scan !== undefined && fetches-- <= 0;

/** `hooks.beforeActivity(name, args)` is awaited, and `hooks.shouldStop(checkpoint)` can cancel the running job. `hooks.twice` names an activity to repeat, as when its answer is lost. */
export function directEngine(file: string, env: object) {
  /** Promises, by strategy. */
  const owners = new Map();
  /** By ticket. */
  const listeners = new Map();
  const notices = [];
  const hooks: { beforeActivity?; shouldStop?; twice? } = {};
  let systems;
  let budgetHub;
  let activities;
  let closed = false;

  /** A test that sets a daily limit, or lifts the rate limit altogether, is about the workers' own budget. */
  const budgetFor = (connection) =>
    connection.callsPerDay || connection.callsPerMinute === 10_000_000
      ? sharedBudget((budgetHub ??= openHub(loadConfig(file, env))), connection)
      : localBudget(connection);

  /** As restarting the worker does. */
  async function restart() {
    await systems?.close();
    systems = openSystems(loadConfig(file, env), { budgetFor });
    const signalOwner = async (name, ...signal) => void (await send(name, ...signal));
    const plain = createActivities({ systems, metrics: createMetrics(noopMetricMeter), signalOwner });
    activities = Object.fromEntries(
      Object.entries(plain).map(([name, activity]) => [
        name,
        async (...args) => {
          args = structuredClone(args);
          await hooks.beforeActivity?.(name, args);
          const environment = new MockActivityEnvironment({}, { logger, metricMeter: noopMetricMeter });
          if (hooks.twice === name) await environment.run(activity, ...args);
          return structuredClone(await environment.run(activity, ...args));
        },
      ]),
    );
  }

  function ownerOf(name) {
    if (!owners.has(name))
      owners.set(
        name,
        startOwner(name).catch((error) => (owners.delete(name), Promise.reject(error))),
      );
    return owners.get(name);
  }

  async function startOwner(name) {
    // A restart replaces the activities.
    const current = new Proxy({}, { get: (_, activity) => activities[activity] });
    const events = new EventEmitter();
    function watchSlice({ job: id, checkpoint }) {
      const job = owner.context.state.jobs.find((queued) => queued.id === id);
      return { shouldStop: () => closed || (job.cancelling ||= hooks.shouldStop?.(checkpoint)) };
    }
    const owner = await plainOwner(name, strategyId(systems.config, name), {
      ...{ chores: current, work: current, newId, watchSlice, pollEvery: 20 },
      tell: (news) => listeners.get(news.ticket)?.(news),
      show: () => events.emit('shown'),
    });
    return Object.assign(owner, { events });
  }

  async function takeNotices() {
    // Each round judges every strategy, which would slow the tests that have many.
    if (Object.keys(systems.config.strategies).length > 4) return;
    await raiseNotices(systems);
    const raised = await readUnsent(systems.hub, systems.config.temporal.taskQueue, 1000);
    notices.splice(0, Infinity, ...raised.map((notice) => ({ ...notice, message: notice.what.en })));
  }

  /** Runs the owner until its queue is empty, or waits for a pause to be lifted. */
  function run(owner) {
    async function turns() {
      const { state } = owner.context;
      while (!closed) {
        await owner.attend();
        if (!owner.hasWork() && !owner.nextJob()) await takeNotices();
        if (owner.hasWork()) continue;
        if (state.jobs.length === 0 || (state.pauses.length > 0 && !owner.nextJob())) break;
        await owner.takeTurn();
      }
      owner.running = undefined;
    }
    owner.running ??= turns();
    owner.running.catch(() => undefined);
    return owner.running;
  }

  async function send(name, ...signal) {
    const owner = await ownerOf(name);
    owner.signal(...signal);
    void run(owner);
    return owner;
  }

  /** What a requester does. It also waits for the jobs behind its own, so that a test finds the owner at rest. */
  async function request(asking, { strategy }, ended) {
    const asked = await asking;
    if (asked.keepAlive) return activities.keepAlive(asked.keepAlive.strategy, 1);
    const owner = await ownerOf(strategy);
    await owner.running;
    const result = await ended;
    await owner.running;
    return result;
  }

  /** As much of Temporal's client as the commands that start jobs and send signals use. */
  const client = {
    connection: { close() {} },
    withDeadline: (_, call) => call(),
    withAbortSignal: (signal, call) =>
      Promise.race([call(), once(signal, 'abort').then(() => Promise.reject(signal.reason))]),
    workflow: {
      async start(kind, { workflowId, args: [input], memo }) {
        const ticket = newId();
        const requester = { ticket, workflowId, scheduled: false };
        let news = {};
        const ended = new Promise((end) =>
          listeners.set(ticket, (heard) => (news = heard).result && end(heard.result)),
        );
        const asking = activities.askOwner(kind, input, requester);
        const ending = request(asking, input, ended).catch((error) => {
          const cause = ApplicationFailure.create({ details: [faultOf(error)] });
          throw new WorkflowFailedError('Workflow execution failed', cause, undefined);
        });
        ending.then((result) => memo && activities.answerAction(memo.action, result)).catch(() => undefined);
        async function cancel() {
          await asking;
          await (
            await send(input.strategy, withdrawSignal.name, ticket)
          ).running;
        }
        return { workflowId, result: () => ending, executeUpdate: async () => ({ seen: '', ...news }), cancel };
      },
      getHandle: (id) => ({
        async executeUpdate(_, { args: [command] }) {
          const owner = await ownerOf(id.slice(systems.config.temporal.taskQueue.length + 1));
          return owner.carried().answers.find((answer) => answer.command === command);
        },
      }),
      async signalWithStart(_, { args: [{ strategy }], signal, signalArgs }) {
        const owner = await send(strategy, signal, ...signalArgs);
        while (owner.hasWork()) await once(owner.events, 'shown');
        // A test may pause from within the running job.
        if (owner.context.state.pauses.length === 0 || !owner.context.state.running) await owner.running;
      },
    },
  };

  /** What a restarted worker does unasked: the reloads that `apply` has made due. */
  async function reload() {
    await restart();
    // A renamed strategy has no owner yet.
    const renamed = Object.values(systems.config.strategies).filter(({ renamedFrom, group }) => renamedFrom ?? group);
    for (const name of new Set([...owners.keys(), ...renamed.map(({ name }) => name)])) {
      if (Object.hasOwn(systems.config.strategies, name))
        await (
          await send(name, REFRESH).catch(() => undefined)
        )?.running;
    }
  }

  async function endOldOwner(name) {
    await hooks.beforeActivity?.('endOldOwner', [name]);
    (await owners.get(name))?.context.state.jobs.splice(0);
    owners.delete(name);
  }

  /** Jobs and signals get the client above. apply and status lose their part in Temporal. The rest are as they are. */
  async function command([name, ...args], environment) {
    const invocation = beginInvocation(environment);
    if ([...JOB_KINDS, 'close', 'pause', 'resume', 'cancel'].includes(name)) invocation.temporal = async () => client;
    if (name !== 'apply' && name !== 'status') return runCommand([name, ...args], environment, invocation);
    const { strategy, json, check, ...flags } = readFlags(args);
    const { terminal } = invocation;
    try {
      if (name === 'apply') {
        await withLocalSystems(invocation.config(), async (local) => {
          const plan = await planHub(local, { ...flags, countLosses: true, endOldOwner });
          requireNoProblems(plan);
          await makeSteps(terminal, [...plan.steps, ...lastSteps(plan.hub)], { ...flags, json });
        });
      } else {
        const config = invocation.config();
        const chosen = strategy ? [config.strategies[strategy]] : Object.values(config.strategies);
        const strategies = await Promise.all(
          chosen.map((one) => overviewInHub(config, invocation.hub(), one, { exact: Boolean(strategy) })),
        );
        const problems = strategies.flatMap((one) => one.problems);
        terminal.print(json ? JSON.stringify({ strategies }) : problems.join('\n'));
        return check && problems.length > 0 ? 1 : 0;
      }
      return invocation.exitCode;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      terminal.say(error.message);
      return error.kind === 'Config' || error.kind === 'BadRequest' ? 2 : 1;
    } finally {
      await invocation.close();
    }
  }

  async function close() {
    closed = true;
    await Promise.all([systems?.close(), budgetHub?.close()]);
  }

  const loseOwners = (only?: string) => (only ? owners.delete(only) : owners.clear());
  return { command, reload, close, notices, hooks, client, loseOwners };
}

function readFlags(args) {
  const { values, positionals } = parseArgs({ args, strict: false, allowPositionals: true });
  const camel = (flag) => flag.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
  const flags = Object.fromEntries(Object.entries(values).map(([flag, value]) => [camel(flag), value]));
  return { strategy: positionals[0], ...flags };
}
