// What the pages read and act through. Many people may keep a page open, so they share what is read.
import { Client, Connection } from '@temporalio/client';
import { gatherOverview, type Overview } from '../../activities/admin/overview.js';
import { problemOf } from '../../activities/contract/health.js';
import { duration } from '../../activities/contract/words.js';
import { Fault } from '../../activities/runtime/fault.js';
import { within } from '../../activities/runtime/within.js';
import { connectionsForBudget, sharedBudget } from '../../activities/sources/shared-budget.js';
import { openHub } from '../../activities/hub/open.js';
import { openSystems, type Systems } from '../../activities/systems.js';
import type { Config } from '../../strategies/model.js';
import { readTemporalSettings } from '../../worker/temporal-settings.js';
import { reachTemporal } from '../../worker/temporal.js';
import type { Connections } from '../invocation.js';

export interface Backend extends Connections {
  systems: Systems;
  namespace: string;
  /** It answers within a few seconds, whatever is away. */
  overview(): Promise<Overview>;
  /** Gives what was read under the key less than `lasts` milliseconds ago, or is being read now. */
  shared<T>(key: string, lasts: number, read: () => Promise<T>): Promise<T>;
  /** Without a key, forgets everything: an action's effect must show at once. */
  forget(key?: string): void;
  close(): Promise<void>;
}

const OVERVIEW_LASTS = 2000;
const TEMPORAL_TIME = 5000;
/** An open page gives up on the console after 10 seconds. */
const OVERVIEW_TIME = 8000;

/** `reach` stands in for Temporal. */
export function openBackend(config: Config, reach?: () => Promise<Client>): Backend {
  // Calls to Kingdee count against the workers' budget, and keep its quiet hours.
  const needs = Object.values(config.connections).map((each) => ('sessions' in each ? connectionsForBudget(each) : 0));
  const budgets = openHub(config, Math.max(...needs, 1));
  const systems = openSystems(config, { budgetFor: (connection) => sharedBudget(budgets, connection) });
  const { namespace, connection } = readTemporalSettings(config.temporal);
  const client = new Client({ connection: Connection.lazy(connection), namespace });
  const known = new Map<string, Promise<unknown>>();

  function shared<T>(key: string, lasts: number, read: () => Promise<T>): Promise<T> {
    if (known.has(key)) return known.get(key) as Promise<T>;
    const reading = read();
    const drop = (): unknown => known.get(key) === reading && known.delete(key);
    known.set(key, reading);
    reading.then(() => setTimeout(drop, lasts).unref(), drop);
    return reading;
  }

  function temporal(): Promise<Client> {
    const reaching = shared('temporal', OVERVIEW_LASTS, reach ?? (() => reachTemporal(config).then(() => client)));
    return within(TEMPORAL_TIME, reaching, () => {
      throw new Fault('Unavailable', `Temporal did not answer within ${duration(TEMPORAL_TIME)}.`);
    });
  }

  function overview(): Promise<Overview> {
    const strategies = Object.values(config.strategies);
    const gather = (): Promise<Overview> =>
      gatherOverview(config, systems.hub, temporal(), strategies, { brief: true });
    return within(OVERVIEW_TIME, shared('overview', OVERVIEW_LASTS, gather), () => {
      const detail = `MySQL did not answer within ${duration(OVERVIEW_TIME)}.`;
      const problemDetails = [problemOf('setup', { key: 'hubAway', args: { detail } })];
      return { healthy: false, problems: [detail], problemDetails, strategies: [] };
    });
  }

  return {
    ...{ systems, namespace, overview, shared, temporal },
    config: () => config,
    hub: () => systems.hub,
    forget: (key) => (key === undefined ? known.clear() : void known.delete(key)),
    close: async () => void (await Promise.all([systems.close(), budgets.close(), client.connection.close()])),
  };
}
