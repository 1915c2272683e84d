// What `apply` finds in the hub before it changes anything, with the new names of the strategies that it renames.
import type { Config } from '../../../strategies/model.js';
import { OWNER_VERSION } from '../../contract/jobs.js';
import { pendingMigrations } from '../../hub/migrations.js';
import { readObjects } from '../../hub/objects.js';
import { readAllApplied, strategyId, type AppliedStrategy } from '../../hub/strategies.js';
import type { Database } from '../../databases/mysql/database.js';
import { Fault } from '../../runtime/fault.js';
import type { Planning } from '../../targets/planning.js';
import { readStoredViews, type StoredView } from '../../views/store.js';
import { afterRenames, findRenames, type Renames } from './renames.js';
import { targetStateAfterUpgrade } from './upgrade/from-0.1.0.js';
import { stateVersion } from './upgrade/index.js';

export interface Hub extends Planning, Renames {
  migrations: { done: number; left: number };
  views: StoredView[];
  /** Those of ours whose state an older kdflow saved, under the names that they have now. */
  toUpgrade: AppliedStrategy[];
}

export async function readHub(db: Database, config: Config): Promise<Hub> {
  const migrations = await pendingMigrations(db);
  const applied = await readAllApplied(db);
  const ours = applied.filter(({ taskQueue }) => taskQueue === config.temporal.taskQueue);
  const theirs = applied.filter((other) => !ours.includes(other));
  const toUpgrade: AppliedStrategy[] = [];
  for (const one of ours) {
    const version = await stateVersion(db, one);
    if (version > OWNER_VERSION)
      throw new Fault(
        'Outdated',
        `A newer kdflow than this saved the state of ${one.definition.name}. Upgrade kdflow here.`,
      );
    if (version < OWNER_VERSION) toUpgrade.push(one);
    if (version === 1) one.targetState = await targetStateAfterUpgrade(db, config, one);
  }
  const objects = migrations.done > 0 ? await readObjects(db) : [];
  const views = migrations.left > 0 ? [] : await readStoredViews(db, config);

  const { renames, problems } = await findRenames(db, config, ours);
  for (const { from, to, table } of renames) {
    for (const object of objects.filter(({ strategy }) => strategy === strategyId(config, from))) {
      object.strategy = strategyId(config, to);
      if (object.name === table?.from) object.name = table.to;
    }
  }
  const renamed = ours.map((one) => afterRenames(config, one, renames));
  const oldNames = new Map(renames.flatMap(({ table }) => (table?.pending ? [[table.to, table.from] as const] : [])));
  return { db, config, migrations, ours: renamed, theirs, objects, oldNames, views, toUpgrade, renames, problems };
}
