// What `check` and `preview` show of a write-back. Neither writes anywhere, nor needs the hub's tables.
// The work is imported on demand, because it brings in the SQL Server driver, which is slow to load.
import type { Writeback, WritebackStep } from '../../../strategies/model.js';
import type { Finding } from '../../runtime/findings.js';
import type { AuditedSource } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import type { WritebackChange } from './preview.js';

type SourceOf = (step: WritebackStep) => AuditedSource;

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
