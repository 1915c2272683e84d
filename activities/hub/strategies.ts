// The hub's row for each strategy: what was applied.
import { createHash, randomBytes } from 'node:crypto';
import { sourceOfStep } from '../../strategies/load/writeback.js';
import type {
  Config,
  Copy,
  Push,
  SqlServerConnection,
  Strategy,
  Writeback,
  WritebackStep,
} from '../../strategies/model.js';
import { factsOf } from '../../strategies/query-facts.js';
import { ofJobs, ofRequests } from '../contract/catalogue/refusals.js';
import type { Sql } from '../databases/mysql/database.js';
import { MysqlFault } from '../databases/mysql/errors.js';
import { Fault, refusal } from '../runtime/fault.js';
import { thisRelease } from '../runtime/release.js';
import { tenantOf } from './accounts.js';
import { HUB_IS_CURRENT, notUpgraded, pendingMigrations, requireCurrentHub } from './migrations.js';
import type { TargetState } from './target-state.js';

export interface AppliedStrategy {
  id: string;
  taskQueue: string;
  definition: Strategy;
  fingerprint: string;
  revision: string;
  retired: boolean;
  /** False for one that an older kdflow applied, until this one has. */
  upgraded: boolean;
  /** The release whose `apply` last started its owner. */
  appliedBy?: string;
  targetState: TargetState;
  /** The hub's clock when this was read, in epoch milliseconds. */
  readAt: number;
}

/** A strategy's id in the hub is also the id of its owner workflow. */
export const strategyId = (config: Config, name: string): string => `${config.temporal.taskQueue}-${name}`;

/** It reads the hub, and never calls Kingdee. */
export type Follower = Push | Copy;

export const followsMirror = (strategy: Strategy): strategy is Follower =>
  strategy.kind === 'push' || strategy.kind === 'copy';

/** The names of those that it follows. */
export const mirrorsOf = (strategy: Strategy): string[] =>
  strategy.kind === 'copy' ? strategy.mirrors : strategy.kind === 'push' ? [strategy.mirror] : [];

/** Covers what decides the target's contents, so that other settings can change without a reload. */
export function fingerprintOf(config: Config, strategy: Strategy): string {
  const connection = config.connections[strategy.from];
  const tenant = connection !== undefined && tenantOf(connection);
  const contents =
    strategy.kind === 'mirror'
      ? [
          strategy.table,
          factsOf(strategy.source).contents,
          strategy.columns.map((column) => ({ ...column, label: undefined })),
        ]
      : strategy.kind === 'writeback'
        ? [strategy.steps.map((step) => ({ ...step, orgField: undefined })), strategy.overwrite, strategy.onWithdrawn]
        : strategy.kind === 'push'
          ? [strategy.mirror, strategy.to, strategy.condition, strategy.header, strategy.lines]
          : strategy.kind === 'copy'
            ? [strategy.to, strategy.table, strategy.original, strategy.condition, strategy.sql, strategy.columns]
            : [strategy.form, strategy.field];
  return createHash('sha256')
    .update(JSON.stringify([tenant, contents]))
    .digest('hex');
}

async function selectApplied(db: Sql, added: string, where: string, values: string[]): Promise<AppliedStrategy[]> {
  const rows = await db.rows<Record<keyof AppliedStrategy, string>>(
    `SELECT strategy AS id, task_queue AS taskQueue, definition, fingerprint, revision, retired, ${added},
      TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000 AS readAt
    FROM kdflow_strategy s WHERE ${where} ORDER BY strategy`,
    values,
  );
  return rows.map((row) => ({
    ...row,
    definition: JSON.parse(row.definition) as Strategy,
    retired: Boolean(row.retired),
    appliedBy: row.appliedBy ?? undefined,
    upgraded: row.targetState !== null,
    targetState: JSON.parse(row.targetState ?? '{}') as TargetState,
    readAt: Number(row.readAt),
  }));
}

const TARGET_STATE = '(SELECT standing FROM kdflow_standing WHERE strategy = s.strategy) AS targetState';
const ALL_ADDED = `${TARGET_STATE}, applied_by AS appliedBy`;

/** Of every task queue, from a hub of any version. */
export async function readAllApplied(db: Sql): Promise<AppliedStrategy[]> {
  const { done } = await pendingMigrations(db);
  return done === 0 ? [] : selectApplied(db, ['NULL AS targetState', TARGET_STATE][done - 1] ?? ALL_ADDED, 'TRUE', []);
}

/** Of this config's task queue, retired ones too. */
export const readOwnApplied = async (db: Sql, config: Config): Promise<AppliedStrategy[]> =>
  (await readAllApplied(db)).filter(({ taskQueue }) => taskQueue === config.temporal.taskQueue);

/** Those of one task queue's strategies that follow a mirror. */
export const followersOf = (applied: AppliedStrategy[], mirror: string): AppliedStrategy[] =>
  applied.filter(({ definition, retired }) => !retired && mirrorsOf(definition).includes(mirror));

export function requireThisRelease(appliedBy?: string): void {
  if (appliedBy === undefined || appliedBy === thisRelease()) return;
  throw new Fault(
    'Outdated',
    `The config was applied by kdflow ${appliedBy}, and this is ${thisRelease()}. ` +
      'Restart the workers with that release, or apply with this one: kdflow apply',
  );
}

export async function readApplied(db: Sql, config: Config, name: string): Promise<AppliedStrategy | undefined> {
  const where = `strategy = ? AND task_queue = ? AND NOT retired AND ${HUB_IS_CURRENT}`;
  const read = () => selectApplied(db, ALL_ADDED, where, [strategyId(config, name), config.temporal.taskQueue]);
  // Every activity asks, so the hub's version has a statement of its own only when there is no answer.
  let [applied] = await read().catch((error: unknown) => {
    if (error instanceof MysqlFault && error.kind === 'Config') return [];
    throw error;
  });
  if (!applied) [applied] = await requireCurrentHub(db).then(read);
  if (applied?.upgraded === false) throw notUpgraded();
  requireThisRelease(applied?.appliedBy);
  if (applied?.targetState.renaming && !applied.targetState.renaming.moved)
    throw new Fault('Outdated', `${name} is being renamed. If no apply is at work, finish it with: kdflow apply`);
  return applied;
}

export async function requireApplied(db: Sql, config: Config, name: string): Promise<AppliedStrategy> {
  const applied = await readApplied(db, config, name);
  if (applied) return applied;
  const heir = (await readOwnApplied(db, config)).find(
    ({ definition, targetState }) => definition.renamedFrom === name || targetState.renaming?.from === name,
  );
  if (!heir) throw refusal(ofJobs.notApplied(name), 'Run: kdflow apply', 'Config');
  const advice = 'Use the applied config file, here and for the workers.';
  throw refusal(ofRequests.renamed(name, heir.definition.name), advice, 'Config');
}

/** The strategy in this process's config, which must be the one that was applied. */
export function asApplied(
  config: Config,
  { definition: { name }, fingerprint, targetState }: AppliedStrategy,
): Strategy {
  const strategy = config.strategies[name];
  const placed =
    strategy?.kind !== 'writeback' || strategy.steps.every((s) => placeOf(config, strategy, s, targetState));
  if (strategy && placed && fingerprintOf(config, strategy) === fingerprint) return strategy;
  throw new Fault(
    'Outdated',
    `This worker's config for ${name} differs from the one that was applied, so it waits. ` +
      'Give the worker the applied file, or apply its own: kdflow apply',
  );
}

/** Stands for the column that a step fills, and for the form that it fills it from. */
export function columnOf(config: Config, { to }: Writeback, step: WritebackStep): string {
  const { host, port, database } = config.connections[to] as SqlServerConnection;
  const names = [host, String(port), database, step.table, step.keyColumn, step.column, sourceOfStep(step)];
  const spelled = names.map((name) => name.replace(/[[\]]/g, '').toLowerCase());
  return createHash('sha256').update(JSON.stringify(spelled)).digest('hex').slice(0, 24);
}

/** The name of a step's pages in the ledger, once `apply` has given it one. */
export function placeOf(
  config: Config,
  strategy: Writeback,
  step: WritebackStep,
  targetState: TargetState,
): string | undefined {
  const column = columnOf(config, strategy, step);
  return targetState.places?.find((known) => known.step === step.name && known.column === column)?.place;
}

/** With `refill`, the target no longer holds what it should: a reload follows. */
export async function saveApplied(db: Sql, config: Config, strategy: Strategy, refill: boolean): Promise<void> {
  await db.run(
    `INSERT INTO kdflow_strategy (strategy, task_queue, name, definition, fingerprint, revision, applying) VALUES (?)
    ON DUPLICATE KEY UPDATE definition = VALUES(definition), fingerprint = VALUES(fingerprint), retired = FALSE
      ${refill ? ', revision = VALUES(revision)' : ''}`,
    [
      [
        strategyId(config, strategy.name),
        config.temporal.taskQueue,
        strategy.name,
        JSON.stringify(strategy),
        fingerprintOf(config, strategy),
        randomBytes(6).toString('hex'),
        1,
      ],
    ],
  );
}

export async function redefine(db: Sql, { id, definition, fingerprint }: AppliedStrategy): Promise<void> {
  const values = [JSON.stringify(definition), fingerprint, id];
  await db.run('UPDATE kdflow_strategy SET definition = ?, fingerprint = ? WHERE strategy = ?', values);
}

/** From now on, only workers of this release do its work. */
export async function noteRelease(db: Sql, id: string): Promise<void> {
  await db.run('UPDATE kdflow_strategy SET applied_by = ? WHERE strategy = ?', [thisRelease(), id]);
}

export async function retire(db: Sql, id: string): Promise<void> {
  await db.run('UPDATE kdflow_strategy SET retired = TRUE WHERE strategy = ?', [id]);
}
