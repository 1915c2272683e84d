// What an activity has to hand while it works for a pass.
import type { Config, SourceQuery, KingdeeConnection, Mover } from '../../strategies/model.js';
import { factsOf } from '../../strategies/query-facts.js';
import type { PassInput } from '../contract/passes.js';
import type { JobScope } from '../hub/bill-lists.js';
import { fenced } from '../hub/epoch.js';
import { changeTargetState, maskedFields, type TargetState } from '../hub/target-state.js';
import { asApplied, followsMirror, requireApplied, type AppliedStrategy } from '../hub/strategies.js';
import type { Database, Session } from '../databases/mysql/database.js';
import { Fault } from '../runtime/fault.js';
import type { Together } from '../runtime/together.js';
import type { Adapter } from '../sources/adapter.js';
import { requireCallsForLongJob } from '../sources/daily-calls.js';
import { adapterOf, queryOf, sourceOf, unfilteredSourceOf } from '../sources/index.js';
import { refusedKeyPart } from '../sources/refused-key.js';
import { callsToday } from '../sources/shared-budget.js';
import type { Source } from '../sources/source.js';
import { kingdeeOf, stepsOf, type Systems } from '../systems.js';
import { kindOf, openTarget } from '../targets/index.js';
import { mirrorOf } from '../journal/follow/table.js';
import { neighboursOf } from '../journal/record/references.js';
import type { Target } from '../targets/target.js';

export interface PassContext {
  config: Config;
  systems: Systems;
  signal: AbortSignal;
  pass: PassInput;
  strategy: Mover;
  /** For a push or a copy, these three are its mirror's. */
  connection: KingdeeConnection;
  query: SourceQuery;
  adapter: Adapter;
  applied: AppliedStrategy;
  scope: JobScope;
  hub: Database;
  source: Source;
  /** Tells a row that has left the strategy's filter from one that Kingdee no longer gives. */
  unfilteredSource: () => Source;
  together: Together;
  /** These three run in a hub transaction, unless a newer slice has begun. */
  fenced: <T>(work: (tx: Session) => Promise<T>) => Promise<T>;
  withTarget: <T>(work: (target: Target, tx: Session) => Promise<T>) => Promise<T>;
  changeTargetState: (change: (targetState: TargetState) => unknown) => Promise<void>;
}

export async function passContext(systems: Systems, pass: PassInput, signal: AbortSignal): Promise<PassContext> {
  const { config } = systems;
  const hub = systems.hub.lane(pass.strategy, signal);
  const applied = await requireApplied(hub, config, pass.strategy);
  const strategy = asApplied(config, applied);
  if (strategy.kind === 'keep-alive') throw new Fault('Config', `${strategy.name} is a keep-alive now.`);
  const { job, round, step, request } = pass;
  const { watermark, newTable = false, filledAt = {}, fill } = applied.targetState;
  const newColumns = Object.keys(filledAt).filter((column) => filledAt[column] === null);
  const neighbours = strategy.kind === 'mirror' ? neighboursOf(config, strategy) : [];
  const syncedAt = watermark ? Math.floor(watermark.at - watermark.ahead) : 0;
  const whose = {
    ...{ strategy: applied.id, job, epoch: pass.epoch, signal, allowDeletes: request.allowDeletes, fill },
    journal: { firstLoad: !watermark || newTable, reload: Boolean(request.reload), newColumns, neighbours, syncedAt },
    resend: request.kind === 'backfill' || request.kind === 'replay',
  };
  const absentFields = (): string[] => Object.keys(applied.targetState.absent ?? {});

  async function rememberAbsent(fields: string[]): Promise<void> {
    for (const field of fields.filter((one) => factsOf(context.query).key.includes(one))) {
      if (await context.withTarget(async ({ columns }) => columns?.holdValuesOf(field)))
        throw refusedKeyPart([field], strategy.name, 'every row would be stored a second time');
    }
    await context.changeTargetState((targetState) => {
      targetState.absent = { ...Object.fromEntries(fields.map((field) => [field, {}])), ...targetState.absent };
    });
  }

  const scope = { strategy: applied.id, step: stepsOf(strategy)[step]!, job, round };
  const inFence: PassContext['fenced'] = (work) => fenced(hub, applied.id, pass.epoch, work);
  const reader = followsMirror(strategy) ? mirrorOf(systems, strategy) : strategy;
  const context: PassContext = {
    ...{ config, systems, signal, pass, strategy, applied, hub, together: systems.together },
    connection: kingdeeOf(config, strategy),
    query: queryOf(reader, step),
    adapter: adapterOf(systems, reader, step),
    scope,
    source: followsMirror(strategy)
      ? kindOf(strategy).follower!.source(systems, strategy, signal, { scope, fenced: inFence })
      : sourceOf(systems, strategy, step, {
          signal,
          absentFields: absentFields(),
          rememberAbsent,
        }),
    unfilteredSource: () =>
      followsMirror(strategy)
        ? context.source
        : unfilteredSourceOf(systems, strategy, step, {
            signal,
            absentFields: absentFields(),
            rememberAbsent: async () => {},
          }),
    fenced: inFence,
    withTarget: (work) =>
      context.fenced(async (tx) => {
        const fields = { absentFields: absentFields(), maskedFields: maskedFields(applied.targetState) };
        const target = await openTarget(systems, strategy, step, { ...whose, tx, ...fields });
        const result = await work(target, tx);
        await target.finish?.();
        return result;
      }),
    async changeTargetState(change) {
      applied.targetState = await context.fenced((tx) => changeTargetState(tx, applied.id, change));
    },
  };
  return context;
}

/** A long job leaves the day's last calls to the syncs. */
export async function yieldToSyncs({ config, pass, strategy, connection, hub }: PassContext): Promise<void> {
  if (!pass.urgent && !followsMirror(strategy) && connection.callsPerDay)
    requireCallsForLongJob(config, connection, await callsToday(hub, connection));
}
