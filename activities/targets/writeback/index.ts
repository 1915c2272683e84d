// A column in SQL Server as a target. Its check and its preview neither write anywhere, nor need the hub's tables.
// The work is imported on demand, because it brings in the SQL Server driver, which is slow to load.
import type { Writeback, WritebackStep } from '../../../strategies/model.js';
import { plural, showValue } from '../../contract/words.js';
import { columnOf } from '../../hub/strategies.js';
import { notice, type Finding } from '../../runtime/findings.js';
import type { AuditedSource } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import { PREVIEW_LIMITS, type TargetKind } from '../kind.js';
import { planPlaces } from './plan.js';
import type { WritebackChange } from './preview.js';

type SourceOf = (step: WritebackStep) => AuditedSource;

/** No target opens a source, so it is told how to get the audited bills of a step. */
export const writebackKind = (
  audited: (systems: Systems, strategy: Writeback, step: WritebackStep, signal?: AbortSignal) => AuditedSource,
): TargetKind<Writeback> => ({
  async open(systems, strategy, context, index) {
    const { writebackTarget } = await import('./target.js');
    const step = strategy.steps[index]!;
    return writebackTarget(systems, strategy, step, audited(systems, strategy, step, context.signal), context);
  },
  isSameTarget: (strategy, { targetState: { places = [] } }, config) =>
    strategy.steps.some((step) => places.some(({ column }) => column === columnOf(config, strategy, step))),
  plan: (_, strategy, hub) => planPlaces(hub, strategy),

  async *check(systems, strategy, checking) {
    const { readable } = checking.source;
    const closed = [strategy.to, systems.config.hub.name].find((name) => !checking.open.has(name));
    if (closed) yield notice(`The SQL Server tables were skipped, since the connection ${closed} failed.`);
    else if (readable) yield* await checkWriteback(systems, strategy, (step) => audited(systems, strategy, step));
    if (readable) yield* checking.checkCost();
  },

  async preview(systems, strategy, { limit = PREVIEW_LIMITS.changes, billNumber }) {
    const sourceOf: SourceOf = (step) => audited(systems, strategy, step);
    const changes = await previewWriteback(systems, strategy, sourceOf, limit, billNumber);
    const lines = changes.map((b) => [b.step, ...[b.billNumber, b.key, b.old, b.new].map(showValue), b.action]);
    const which = billNumber ? 'that bill, if it was' : 'the bills';
    const none = `There is nothing to change for ${which} audited in the last ${plural(strategy.days, 'day')}.`;
    return {
      json: { changes },
      list: { head: ['Step', 'Bill', 'Key', 'Has', 'Would have', 'Action'], lines },
      notes: [...(changes.length > 0 ? [] : [none]), 'Nothing was written.'],
    };
  },
});

export async function checkWriteback(systems: Systems, strategy: Writeback, sourceOf: SourceOf): Promise<Finding[]> {
  const { checkStep } = await import('./check.js');
  const checks: Finding[] = [];
  for (const step of strategy.steps) checks.push(...(await checkStep(systems, strategy, step, sourceOf(step))));
  return checks;
}

/** Up to `limit` for each step. Rows that already hold their number are left out. */
export async function previewWriteback(
  systems: Systems,
  strategy: Writeback,
  sourceOf: SourceOf,
  limit: number,
  billNumber?: string,
): Promise<WritebackChange[]> {
  const { previewStep } = await import('./preview.js');
  const changes: WritebackChange[][] = [];
  for (const step of strategy.steps)
    changes.push(await previewStep(systems, strategy, step, sourceOf(step), limit, billNumber));
  return changes.flat();
}
