// One step of a write-back, connected to Kingdee and to SQL Server.
import type { Config, Writeback, WritebackStep } from '../../../strategies/model.js';
import type { Window } from '../../contract/ranges.js';
import { DAY } from '../../contract/words.js';
import type { TargetState } from '../../hub/target-state.js';
import { placeOf, readAllApplied, strategyId } from '../../hub/strategies.js';
import type { Sql } from '../../databases/mysql/database.js';
import type { AuditedSource } from '../../sources/source.js';
import { toWallTime } from '../../sources/wall-time.js';
import { kingdeeOf, type Systems } from '../../systems.js';
import { askKingdee, type Kingdee } from './bills.js';
import type { SqlServer } from '../../databases/sqlserver/pool.js';
import { describeTable, type KeyedTable } from '../../databases/sqlserver/table.js';
import type { LedgerScope } from './ledger.js';

export interface ConnectedStep {
  strategy: Writeback;
  step: WritebackStep;
  kingdee: Kingdee;
  server: SqlServer;
  table: KeyedTable;
  ledgerScope: LedgerScope;
}

/** A few repeated keys cost only their own bills. More than this, and the column is no key at all. */
export const MOST_STRAY_KEYS = 100;

/** The strategy's `days` before a time, and all that follows. */
export function windowAt({ config }: Systems, strategy: Writeback, time = Date.now()): Window {
  return { from: toWallTime(time - strategy.days * DAY, kingdeeOf(config, strategy).timeZone) };
}

export async function targetStateOf(config: Config, db: Sql, { name }: Writeback): Promise<TargetState> {
  return (await readAllApplied(db)).find(({ id }) => id === strategyId(config, name))?.targetState ?? {};
}

/** A column that `apply` has not met yet has no id, and so no entries. */
export function ledgerScopeOf(
  config: Config,
  strategy: Writeback,
  step: WritebackStep,
  targetState: TargetState,
): LedgerScope {
  const id = strategyId(config, strategy.name);
  const columnId = placeOf(config, strategy, step, targetState) ?? '';
  return { strategy: id, step: step.name, columnId, table: step.table, column: step.column };
}

export async function connectStep(
  systems: Systems,
  strategy: Writeback,
  step: WritebackStep,
  source: AuditedSource,
  ledgerScope?: LedgerScope,
): Promise<ConnectedStep> {
  const server = await systems.sqlServer(strategy.to);
  return {
    strategy,
    step,
    kingdee: askKingdee(source, step),
    server,
    table: await describeTable(server, step),
    ledgerScope:
      ledgerScope ??
      ledgerScopeOf(systems.config, strategy, step, await targetStateOf(systems.config, systems.hub, strategy)),
  };
}

/** Why the user cannot write, if the server says so. */
export function whyReadOnly({ server, table }: ConnectedStep): string | undefined {
  if (table.mayUpdate) return undefined;
  return `"${server.settings.user}" may not update ${table.value.name} of ${table.name}. Grant it UPDATE on that column.`;
}
