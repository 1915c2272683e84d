// Meets again what may have gone wrong: the login, the survey's tests of the server, and each strategy's query.
import { ConfigError } from '../../../strategies/config-error.js';
import type { Connection, Strategy } from '../../../strategies/model.js';
import type { FaultReport } from '../../contract/faults.js';
import type { ReplyShape } from '../../hub/failed-replies.js';
import { Fault } from '../../runtime/fault.js';
import { orFault, readAll } from '../../runtime/findings.js';
import { adapterOf } from '../../sources/index.js';
import { stepsOf, type Systems } from '../../systems.js';
import { loadBuiltIns, logIn, requireAnswer, surveyServer } from '../survey/connection.js';
import type { ServerTraits } from '../survey/server.js';
import { withReach, type Setup } from '../survey/setup.js';

export interface Tried {
  connection?: Connection;
  server?: ServerTraits;
  /** By strategy, for each of its steps. */
  checks: Map<string, object[]>;
  /** What ended the attempt. */
  fault?: Pick<FaultReport, 'kind'>;
  failedRepliesNow?: ReplyShape[];
}

export async function tryKingdee(setup: Setup, name: string, strategies: Strategy[]): Promise<Tried> {
  const tried: Tried = { checks: new Map() };
  try {
    tried.connection = setup.load(name).connections[name];
  } catch (error) {
    if (error instanceof ConfigError) return { ...tried, fault: { kind: 'Config' } };
    throw error;
  }
  return withReach(setup, name, async (reach) => {
    async function attempt(): Promise<void> {
      const loggedIn = tried.connection?.type === 'galaxy' ? await logIn(setup, name, reach) : undefined;
      const systems = reach.systemsOf(setup.load(name, loggedIn?.keys));
      const requireAlive = () => (loggedIn ? requireAnswer(loggedIn.client) : systems.cosmic(name).login());
      if (!loggedIn) await requireAlive();
      for (const strategy of strategies.filter(({ from }) => from === name))
        tried.checks.set(strategy.name, await checkSteps(systems, strategy, requireAlive));
      if (!loggedIn) return;
      const traits = await surveyServer(loggedIn, Object.values(loadBuiltIns(setup, name, loggedIn.keys)));
      tried.server = { ...traits, limitedAt: reach.limitedAt() };
    }
    const fault = await orFault(attempt());
    return { ...tried, ...(fault && { fault }), failedRepliesNow: reach.failedReplies() };
  });
}

async function checkSteps(
  systems: Systems,
  strategy: Strategy,
  requireAlive: () => Promise<unknown>,
): Promise<object[]> {
  if (strategy.kind !== 'mirror' && strategy.kind !== 'writeback') return [];
  const checks = [];
  for (const step of stepsOf(strategy).keys()) {
    const checking = adapterOf(systems, strategy, step).check(strategy.kind === 'mirror' ? strategy : undefined);
    const checked = await orFault(readAll(checking));
    if (checked instanceof Fault) await requireAlive();
    checks.push(
      checked instanceof Fault ? { fault: checked } : { ...checked.result, problems: checked.problems.length },
    );
  }
  return checks;
}
