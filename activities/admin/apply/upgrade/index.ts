// Takes an owner's saved state to the present version, by numbered steps. The old owner has been ended by then.
import type { Config } from '../../../../strategies/model.js';
import { OWNER_VERSION } from '../../../contract/jobs.js';
import { recordOf, type OwnerState } from '../../../contract/owner.js';
import { epochLane, raiseEpoch } from '../../../hub/epoch.js';
import { readOwnerState, saveOwnerCopy } from '../../../hub/owners.js';
import type { AppliedStrategy } from '../../../hub/strategies.js';
import type { Database, Sql } from '../../../databases/mysql/database.js';
import { stepsOf } from '../../../systems.js';
import { fromVersion1 } from './from-0.1.0.js';
import { fromVersion2 } from './from-0.2.0.js';
import type { UpgradeStep } from './step.js';

/** The first takes version 1 to 2, and so on. Each describes the old shape itself, since today's types will change. */
const STEPS: UpgradeStep[] = [fromVersion1, fromVersion2];

/** The longest that an ended owner's last save can still be under way. */
const LATE_SAVES = 60_000;

export async function stateVersion(db: Sql, { id, upgraded }: AppliedStrategy): Promise<number> {
  return upgraded ? ((await readOwnerState<{ version: number }>(db, id))?.version ?? OWNER_VERSION) : 1;
}

/** In one transaction, so an `apply` that is killed has done all of it or none. */
export function upgradeStrategy(db: Database, config: Config, applied: AppliedStrategy): Promise<void> {
  const { id, definition } = applied;
  return epochLane(db, definition.name).transaction(async (tx) => {
    await raiseEpoch(tx, id);
    await tx.run('UPDATE kdflow_strategy SET saved_at = saved_at + ? WHERE strategy = ?', [LATE_SAVES, id]);
    let saved = await readOwnerState<unknown>(tx, id);
    for (const step of STEPS.slice((await stateVersion(tx, applied)) - 1))
      saved = await step(saved as never, { tx, config, applied });
    const state = saved as OwnerState;
    state.savedAt = (state.savedAt ?? 0) + LATE_SAVES;
    await saveOwnerCopy(tx, id, { state, record: recordOf(state, stepsOf(definition)), runs: [], actions: [] });
  });
}
