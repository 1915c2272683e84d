// What each kind of target gives from its own folder: the target itself, its plan, its check and its preview.
import type { Config, Mover } from '../../strategies/model.js';
import type { AppliedStrategy } from '../hub/strategies.js';
import type { Finding, Findings } from '../runtime/findings.js';
import type { SourceVerdict } from '../sources/adapter.js';
import type { Systems } from '../systems.js';
import type { FollowerKind } from './follower.js';
import type { PlannedTable, Planning, TargetPlan } from './planning.js';
import type { Target, TargetContext } from './target.js';

export interface TargetKind<S extends Mover = Mover> {
  open(systems: Systems, strategy: S, context: TargetContext, step: number): Target | Promise<Target>;
  /** Whether another strategy, of any kind, has filled the same target. */
  isSameTarget(strategy: S, other: AppliedStrategy, config: Config): boolean;
  follower?: FollowerKind<S>;
  /** `tables` are those of the mirrors that have been planned before it. */
  plan?(systems: Systems, strategy: S, hub: Planning, tables: PlannedTable[]): TargetPlan | Promise<TargetPlan>;
  /** It follows the check of the strategy's source. */
  check(systems: Systems, strategy: S, checking: TargetCheck): Findings | Finding[];
  preview(systems: Systems, strategy: S, options: PreviewOptions): Promise<Preview>;
}

export interface TargetCheck {
  /** The connections that took a login. */
  open: ReadonlySet<string>;
  source: SourceVerdict;
  /** Says what a day of its schedules asks of Kingdee, which has so many rows. */
  checkCost(rows?: number): Findings;
}

/** How many rows, or changes, a preview shows unless it is told, and the most that it can be told. */
export const PREVIEW_LIMITS = { rows: 3, changes: 20, most: 10_000 };

export interface PreviewOptions {
  limit?: number;
  billNumber?: string;
}

export interface Preview {
  json: object;
  /** Rows as they would be written, under the name of their table. */
  written?: { name: string; columns: string[]; rows: (string | null)[][] };
  /** What would be set aside or changed. */
  list: { head: string[]; lines: string[][] };
  notes: string[];
}
