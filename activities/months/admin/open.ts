// The strategy whose months someone asks about.
import type { Mirror } from '../../../strategies/model.js';
import { requireApplied, type AppliedStrategy } from '../../hub/strategies.js';
import { requireProvable } from '../jobs/input.js';
import { findStrategy } from '../../owner/requests.js';
import { followClosedMonths } from '../jobs/closed-months.js';
import type { Systems } from '../../systems.js';

export type Hub = Pick<Systems, 'config' | 'hub'>;

export type OpenMonths = AppliedStrategy & { mirror: Mirror };

/** It first catches up with the journal, which an undo or a job that was stopped may have left unread. */
export async function openMonths({ config, hub }: Hub, typed: string): Promise<OpenMonths> {
  const applied = await requireApplied(hub, config, findStrategy(config, typed).name);
  // This process's config may be ahead of the table, or behind it.
  const mirror = requireProvable(applied.definition);
  await followClosedMonths(hub.lane(mirror.name), mirror, applied.id);
  return { ...applied, mirror };
}
