// The target of each step of a strategy. A new kind of target is added here, and no workflow changes.
import type { Mover } from '../../strategies/model.js';
import { auditedSourceOf } from '../sources/index.js';
import type { Systems } from '../systems.js';
import { pushTarget } from './http/target.js';
import { mirrorTarget } from './mysql/target.js';
import type { Target, TargetContext } from './target.js';

export async function openTarget(
  systems: Systems,
  strategy: Mover,
  step: number,
  context: TargetContext,
): Promise<Target> {
  if (strategy.kind === 'mirror') return mirrorTarget(strategy, context);
  if (strategy.kind === 'push') return pushTarget(systems, strategy, context);
  // Its driver is slow to load, and most configs never need it.
  const { writebackTarget } = await import('./writeback/target.js');
  const own = strategy.steps[step]!;
  return writebackTarget(systems, strategy, own, auditedSourceOf(systems, strategy, own, context.signal), context);
}
