// What `kdflow check` tries: each connection, then each strategy, then the hub's tables. Nothing is changed.
import PQueue from 'p-queue';
import type { Strategy } from '../../../strategies/model.js';
import { lineFor } from '../../contract/catalogue/problems.js';
import { status } from '../../contract/catalogue/status.js';
import { zoneOf } from '../../contract/times.js';
import { HUB_VIEWS } from '../../hub/migrations.js';
import { followsMirror } from '../../hub/strategies.js';
import { findFrozen, findUnreadable } from '../../hub/views.js';
import { privilegesFor } from '../../databases/mysql/ddl.js';
import { Fault } from '../../runtime/fault.js';
import { collect, notice, ok, orFault, problem, type Finding, type Findings } from '../../runtime/findings.js';
import type { SourceVerdict } from '../../sources/adapter.js';
import { checkForm } from '../../sources/galaxy/check/form.js';
import { adapterOf, fieldKindsOf } from '../../sources/index.js';
import { kingdeeOf, stepsOf, type Systems } from '../../systems.js';
import { kindOf } from '../../targets/index.js';
import type { Hub } from '../apply/hub.js';
import { planHub, type HubPlan } from '../apply/index.js';
import { repeatsIn, type ApplyStep } from '../apply/step.js';
import { checkConnection } from './connections.js';
import { dailyCost, describeCost, judgeCost, sumOfCosts, type Cost, type Known } from './cost.js';
import { checkPrivileges } from './privileges.js';
import { describeSchedules } from './schedules.js';
import { checkViews } from './views.js';

export interface Section {
  kind: 'connection' | 'strategy' | 'calls' | 'views' | 'tables';
  name: string;
  findings: Finding[];
}

interface Checking {
  systems: Systems;
  /** The connections that took a login. The others are not tried again, since refused logins lock an account. */
  open: Set<string>;
  plan?: HubPlan;
  /** Of the strategies that can be read. */
  costs: Map<Strategy, Cost>;
  /** The fields that Kingdee does not give, by strategy. */
  absent: Map<string, string[]>;
}

/** Enough to keep a connection's sessions busy. */
const AT_ONCE = 4;

/** Checks the whole config, or some strategies and the connections that they use. */
export async function* checkConfig(systems: Systems, only?: Strategy[]): AsyncGenerator<Section> {
  const { config } = systems;
  const strategies = only ?? Object.values(config.strategies);
  const used = only ? [config.hub.name, ...only.flatMap(connectionsOf)] : Object.keys(config.connections);
  const open = new Set<string>();
  const connections = Object.values(config.connections).filter(({ name }) => used.includes(name));
  yield* inOrder(connections, async (connection) => {
    const findings = await collect(checkConnection(systems, connection, strategies));
    if (findings[0]?.level === 'ok') open.add(connection.name);
    return { kind: 'connection', name: connection.name, findings };
  });

  const plan = open.has(config.hub.name) ? await orFault(planHub(systems, { open })) : undefined;
  const checking: Checking = {
    systems,
    open,
    costs: new Map(),
    absent: new Map(),
    plan: plan instanceof Fault ? undefined : plan,
  };
  const zone = zoneOf(config, strategies);
  yield* inOrder(strategies, async (strategy) => {
    const source = await collect(checkStrategy(checking, strategy));
    const table = checking.plan?.problems.filter((found) => found.strategy === strategy.name) ?? [];
    const findings = [...source, ...table.map(({ message }) => problem(message)), describeSchedules(strategy, zone)];
    return { kind: 'strategy', name: strategy.name, findings };
  });
  if (!only) yield* describeCalls(checking);
  const views = checking.plan ? await collect(checkViews(checking.plan, checking.absent, only)) : [];
  if (views.length > 0) yield { kind: 'views', name: config.hub.name, findings: views };
  if (plan) yield { kind: 'tables', name: config.hub.name, findings: await collect(checkTables(systems, plan)) };
}

/** Checks several side by side. */
async function* inOrder<Item>(items: Item[], check: (item: Item) => Promise<Section>): AsyncGenerator<Section> {
  const queue = new PQueue({ concurrency: AT_ONCE });
  const sections = items.map((item) => queue.add(() => check(item)));
  // An error is thrown in its turn.
  void Promise.allSettled(sections);
  try {
    for (const section of sections) yield await section;
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}

function* describeCalls({ systems, costs }: Checking): Generator<Section> {
  for (const name of Object.keys(systems.config.connections)) {
    const own = [...costs].filter(([{ from }]) => from === name);
    if (own.length === 0) continue;
    const total = sumOfCosts(own.map(([, cost]) => cost));
    yield { kind: 'calls', name, findings: [judgeCost(kingdeeOf(systems.config, own[0]![0]), total)] };
  }
}

async function* checkCost({ systems, costs }: Checking, strategy: Strategy, known?: Known): Findings {
  if (followsMirror(strategy) || strategy.schedules.length === 0) return;
  costs.set(strategy, await dailyCost(systems, strategy, known));
  yield ok(`A day of its schedules costs ${describeCost(costs.get(strategy)!)}.`);
}

const connectionsOf = (strategy: Strategy): string[] => [
  ...(followsMirror(strategy) ? [] : [strategy.from]),
  ...('to' in strategy ? [strategy.to] : []),
];

async function* checkStrategy(checking: Checking, strategy: Strategy): Findings {
  const { systems, open, plan } = checking;
  let source: SourceVerdict = { readable: true, absentFields: [] };
  if (!followsMirror(strategy) && !open.has(strategy.from))
    return yield notice(`Skipped, since the connection ${strategy.from} failed.`);
  if (strategy.kind === 'keep-alive') {
    const { form, field } = strategy;
    yield* checkForm(systems.galaxy(strategy.from), { form, fields: [field], conditions: [], optionalFields: [] });
    return yield* checkCost(checking, strategy);
  }

  const typed = plan?.tables.find(({ mirror }) => mirror.name === strategy.name)?.mirror ?? strategy;
  if (!followsMirror(typed)) {
    for (const step of stepsOf(typed).keys()) {
      const adapter = adapterOf(systems, typed, step);
      const verdict = yield* typed.kind === 'mirror'
        ? adapter.check(typed, fieldKindsOf(typed, step))
        : adapter.check();
      if (source.readable) source = verdict;
    }
  }
  checking.absent.set(strategy.name, source.absentFields);
  yield* kindOf(typed).check(systems, typed, {
    open,
    source,
    checkCost: (rows = 0) => checkCost(checking, typed, { absentFields: source.absentFields, rows }),
  });
}

const privilegesOf = ({ needs, sql }: ApplyStep): string[] => needs ?? privilegesFor(sql);

/** What is there already. An older hub's views are made again as it is upgraded. */
async function* checkObjects({ db, config, migrations, ours, objects }: Hub): Findings {
  if (migrations.left > 0) return;
  const live = objects.filter(
    ({ kind, strategy }) => kind === 'view' && ours.some((one) => one.id === strategy && !one.retired),
  );
  const unreadable = await findUnreadable(db, [...live.map(({ name }) => name), ...HUB_VIEWS.keys()]);
  if (unreadable) yield problem(lineFor({ key: 'unreadableViews', args: unreadable }));
  const frozen = await findFrozen(db, config);
  if (frozen.length > 0) yield notice(status.frozen(frozen).en);
}

async function* checkTables({ hub }: Systems, plan: HubPlan | Fault): Findings {
  if (plan instanceof Fault) {
    yield problem(plan.message);
    return yield* checkPrivileges(hub, []);
  }
  const changes = plan.steps.filter(({ description }) => description);
  yield* checkPrivileges(hub, plan.steps.flatMap(privilegesOf));
  yield* checkObjects(plan.hub);
  const refused = [...new Set(plan.problems.map(({ strategy }) => strategy))];
  if (refused.length > 0) yield notice(`kdflow apply will refuse, because of ${refused.join(', ')}.`);
  else if (changes.length === 0) yield ok('The tables match the config.');
  else {
    const { isRepeat, sumUp } = repeatsIn(changes);
    const lines = [
      ...changes.filter((step) => !isRepeat(step)).map(({ description }) => description),
      ...sumUp(changes, false),
    ];
    yield ok(`kdflow apply would do this: ${lines.join('; ')}.`);
  }
}
