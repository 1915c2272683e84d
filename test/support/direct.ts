// Runs kdflow's jobs on the real activities and a real MySQL, without Temporal: the owner's own rules, in a plain loop.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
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
import { jobStatus, newOwnerState, recordOf } from '../../activities/contract/owner.js';
import { ASK, FOLLOW } from '../../activities/contract/signals.js';
import { readUnsent } from '../../activities/hub/notices.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { createActivities } from '../../activities/index.js';
import { Fault } from '../../activities/runtime/fault.js';
import { createMetrics } from '../../activities/runtime/metrics.js';
import { localBudget } from '../../activities/sources/local-budget.js';
import { sharedBudget } from '../../activities/sources/shared-budget.js';
import { openHub, openSystems } from '../../activities/systems.js';
import { makeSteps } from '../../client/commands/apply.js';
import { beginInvocation } from '../../client/invocation.js';
import { runCommand } from '../../client/program.js';
import { loadConfig } from '../../strategies/load/index.js';
import { cancelCommand, pause, resume, withdraw } from '../../workflows/owner/commands.js';
import { copyOf as copy, newOutbox } from '../../workflows/owner/outbox.js';
import * as outcomes from '../../workflows/owner/outcomes.js';
import { enqueue, jobOfTicket, mustStop, nextJob, takeRequest } from '../../workflows/owner/queue.js';
import { runPasses } from '../../workflows/run-passes.js';

const logger = new DefaultLogger((process.env.KDFLOW_TEST_LOG ?? 'ERROR') as 'ERROR');
const newId = () => randomBytes(6).toString('hex');

function faultOf(error) {
  if (!error.details?.[0]) throw error;
  return error.details[0];
}

/** For `hooks.shouldStop`. It goes by fetches, since a slow MySQL may commit no batch before the last fetch has begun. */
export const afterFetches = (fetches: number) => (checkpoint) => checkpoint.scan !== undefined && fetches-- <= 0;

/** `hooks.beforeActivity(name, args)` is awaited, and `hooks.shouldStop(checkpoint)` can cancel the running job. `hooks.twice` names an activity to repeat, as when its answer is lost. */
export function directEngine(file: string, env: object) {
  const desks = new Map();
  const notices = [];
  const hooks: { beforeActivity?; shouldStop?; twice? } = {};
  let systems;
  let budgetHub;
  let activities;
  let closed = false;

  const budgetFor = (connection) =>
    connection.callsPerDay
      ? sharedBudget((budgetHub ??= openHub(loadConfig(file, env))), connection)
      : localBudget(connection);

  /** As restarting the worker does. */
  async function restart() {
    await systems?.close();
    systems = openSystems(loadConfig(file, env), { budgetFor });
    async function signalOwner(name, signal, ask) {
      if (signal === ASK) takeRequest(await deskOf(name), ask.request, ask.requester);
      if (signal !== FOLLOW) return;
      enqueue(await deskOf(name), { kind: 'sync' });
      void drain(desks.get(name)).catch(() => undefined);
    }
    const plain = createActivities({ systems, metrics: createMetrics(noopMetricMeter), signalOwner });
    activities = Object.fromEntries(
      Object.entries(plain).map(([name, activity]) => [
        name,
        async (...args) => {
          await hooks.beforeActivity?.(name, args);
          const environment = new MockActivityEnvironment({}, { logger, metricMeter: noopMetricMeter });
          if (hooks.twice === name) await environment.run(activity, ...args);
          return structuredClone(await environment.run(activity, ...args));
        },
      ]),
    );
  }

  async function deskOf(name) {
    const { plan, state = newOwnerState(name) } = await activities.loadOwner(name, strategyId(systems.config, name));
    if (!desks.has(name))
      desks.set(name, { state: { ...state, running: undefined }, outbox: newOutbox(), newId, turn: Promise.resolve() });
    return Object.assign(desks.get(name), { plan });
  }

  const copyOf = (desk) => ({ ...copy(desk, recordOf(desk.state, desk.plan.steps)), runs: desk.outbox.runs.splice(0) });

  function noteBriefing(desk, { plan, fenced }) {
    desk.plan = plan;
    desk.state.position = { epoch: fenced.epoch, batches: 0 };
    if (fenced.restored) outcomes.afterRestore(desk.state);
  }

  async function runSlice(desk, job) {
    const { state } = desk;
    const saved = copyOf(desk);
    noteBriefing(desk, await activities.beginSlice({ ...saved, state: { ...saved.state, running: job.id } }));
    const checkpoint = structuredClone(outcomes.checkpointFor(desk, job));
    const shouldStop = () => closed || mustStop(state, job) || (job.cancelling ||= hooks.shouldStop?.(checkpoint));
    const host = { written: 0, activities: () => activities, shouldStop, onProgress() {} };
    const input = {
      strategy: state.strategy,
      job: job.id,
      epoch: state.position.epoch,
      request: job.request,
      plan: desk.plan,
    };
    await runPasses({ ...input, checkpoint }, host).finally(() => {
      state.position.batches = host.written;
      outcomes.noteProgress(job, JSON.parse(JSON.stringify(checkpoint)));
    });
  }

  async function attend(desk) {
    const { state } = desk;
    const briefing = await activities.brief(state.strategy, state.position ?? true);
    noteBriefing(desk, briefing);
    await activities.saveOwner(copyOf(desk));
    // Each round judges every strategy, which would slow the tests that have many.
    if (Object.keys(systems.config.strategies).length > 4) return;
    await raiseNotices(systems);
    const raised = await readUnsent(systems.hub, systems.config.temporal.taskQueue, 1000);
    notices.splice(0, Infinity, ...raised.map((notice) => ({ ...notice, message: notice.what.en })));
  }

  /** Runs the strategy's queue until it is empty. */
  function drain(desk) {
    return (desk.turn = desk.turn.then(async () => {
      while (desk.state.jobs.length > 0 && !closed) {
        const job = nextJob(desk);
        if (!job) {
          await sleep(20);
          continue;
        }
        outcomes.afterSlice(desk, job, await runSlice(desk, job).catch(faultOf));
        await attend(desk).catch(faultOf);
      }
    }));
  }

  /** What a requester does. */
  async function request(asking, input, requester) {
    const asked = await asking;
    if (asked.keepAlive) return activities.keepAlive(asked.keepAlive.strategy, 1);
    const desk = desks.get(input.strategy);
    await drain(desk);
    return desk.outbox.results.find((answer) => answer.requester.ticket === requester.ticket)?.result;
  }

  /** As much of Temporal's client as the commands that start jobs and send signals use. */
  const client = {
    connection: { close() {} },
    withDeadline: (_, call) => call(),
    withAbortSignal: (signal, call) =>
      Promise.race([call(), once(signal, 'abort').then(() => Promise.reject(signal.reason))]),
    workflow: {
      async start(kind, { workflowId, args: [input] }) {
        const ticket = newId();
        const requester = { ticket, workflowId, scheduled: false };
        const asking = activities.askOwner(kind, input, requester);
        const ending = request(asking, input, requester).catch((error) => {
          const cause = ApplicationFailure.create({ details: [faultOf(error)] });
          throw new WorkflowFailedError('Workflow execution failed', cause, undefined);
        });
        ending.catch(() => undefined);
        async function watch() {
          const { state, plan } = desks.get(input.strategy);
          const job = jobStatus(jobOfTicket(state, ticket), true, plan.steps);
          return { seen: '', job, waiting: state.pauses.length > 0 ? 'It is paused.' : undefined };
        }
        async function cancel() {
          await asking;
          const desk = desks.get(input.strategy);
          withdraw(desk, ticket);
          await drain(desk).then(() => attend(desk));
        }
        return { workflowId, result: () => ending, executeUpdate: watch, cancel };
      },
      async signalWithStart(_, { args: [{ strategy }], signal, signalArgs: [input, origin] }) {
        const desk = await deskOf(strategy);
        const end = input.until && (await activities.readPauseEnd(strategy, input.until));
        ({ pause, resume, cancel: cancelCommand })[signal](desk, input, signal === 'pause' ? end : origin);
        await attend(desk);
        if (desk.state.pauses.length === 0) await drain(desk);
      },
    },
  };

  /** What a restarted worker does unasked: the reloads that `apply` has made due. */
  async function reload() {
    await restart();
    // A renamed strategy has no desk yet.
    const renamed = Object.values(systems.config.strategies).filter(({ renamedFrom, group }) => renamedFrom ?? group);
    for (const name of new Set([...desks.keys(), ...renamed.map(({ name }) => name)])) {
      const desk = await deskOf(name).catch(() => undefined);
      if (!desk) continue;
      outcomes.reloadIfConfigChanged(desk);
      if (desk.state.pauses.length === 0) await drain(desk);
    }
  }

  async function endOldOwner(name) {
    await hooks.beforeActivity?.('endOldOwner', [name]);
    desks.get(name)?.state.jobs.splice(0);
    desks.delete(name);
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

  return { command, reload, close, notices, hooks, client, loseOwners: () => desks.clear() };
}

function readFlags(args) {
  const { values, positionals } = parseArgs({ args, strict: false, allowPositionals: true });
  const camel = (flag) => flag.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
  const flags = Object.fromEntries(Object.entries(values).map(([flag, value]) => [camel(flag), value]));
  return { strategy: positionals[0], ...flags };
}
