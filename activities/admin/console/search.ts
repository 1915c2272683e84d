// Finds the strategies that know a bill's number. It asks the hub, and never Kingdee.
import PQueue from 'p-queue';
import type { Mirror, Strategy, Writeback } from '../../../strategies/model.js';
import { billsOnceNumbered } from '../../journal/store.js';
import { readOwnApplied } from '../../hub/strategies.js';
import { tuple } from '../../databases/mysql/statements.js';
import type { Systems } from '../../systems.js';
import { openTarget } from '../../targets/index.js';

export interface Search {
  /** With the number as that strategy spells it. */
  found: { strategy: string; number: string }[];
  /** Their tables did not answer, so they may know it too. */
  unsearched: string[];
}

const AT_ONCE = 6;
const TIME_FOR_A_TABLE = 5000;
/** Where a bill shows that never reached its table, or that has no table. */
const HUB_TABLES = ['kdflow_dead_letter', 'kdflow_unsettled_bill', 'kdflow_ledger'];

export const isTraceable = (strategy: Strategy): strategy is Mirror | Writeback =>
  strategy.kind === 'mirror' || strategy.kind === 'writeback';

export async function searchBill(systems: Systems, typed: string): Promise<Search> {
  const { config, hub } = systems;
  // A Chinese keyboard gives full-width letters and digits.
  const spellings = [...new Set([typed, typed.normalize('NFKC'), typed.normalize('NFKC').toUpperCase()])];
  const among = (table: string): string =>
    `SELECT strategy, bill_number FROM ${table} WHERE bill_number IN ${tuple(spellings)}`;
  const [applied, inHub] = await Promise.all([
    readOwnApplied(hub, config),
    hub.arrays(HUB_TABLES.map(among).join(' UNION ')),
  ]);

  const search: Search = { found: [], unsearched: [] };
  async function inMirror(mirror: Mirror, id: string): Promise<string | undefined> {
    const signal = AbortSignal.timeout(TIME_FOR_A_TABLE);
    const searching = hub.lane(mirror.name, signal).transaction(async (tx) => {
      const context = { tx, strategy: id, job: '', signal, absentFields: [], readOnly: true };
      const target = await openTarget(systems, mirror, 0, context);
      const [now] = await target.billsNumbered(spellings);
      return (now ?? (await billsOnceNumbered(tx, id, spellings))[0])?.number;
    });
    return searching.catch(() => void search.unsearched.push(mirror.name));
  }

  const searches = applied
    .filter(({ definition, retired }) => !retired && definition.name in config.strategies && isTraceable(definition))
    .map(({ id, definition }) => async () => {
      const number =
        inHub.find(([strategy]) => strategy === id)?.[1]?.toString() ??
        (definition.kind === 'mirror' ? await inMirror(definition, id) : undefined);
      return number === undefined ? [] : [{ strategy: definition.name, number }];
    });
  search.found = (await new PQueue({ concurrency: AT_ONCE }).addAll(searches)).flat();
  return search;
}
