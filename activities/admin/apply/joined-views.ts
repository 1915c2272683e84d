// What `apply` does to the views that read the tables of several strategies.
import { strategyId } from '../../hub/strategies.js';
import { runDdl } from '../../mysql/ddl.js';
import { quoteName } from '../../mysql/statements.js';
import { digestOf } from '../../targets/digest.js';
import { readTableShape } from '../../targets/mysql/table-shape.js';
import type { Hub } from './hub.js';
import type { ApplyStep } from './step.js';

interface JoinedPlan {
  steps: ApplyStep[];
  problems: { strategy: string; message: string }[];
}

/** Its steps come after those that make the tables. */
export async function planJoinedViews({ db, config, objects, migrations, theirs }: Hub): Promise<JoinedPlan> {
  const plan: JoinedPlan = { steps: [], problems: [] };
  const digests = new Map(
    migrations.left > 0
      ? []
      : (await db.arrays('SELECT name, digest FROM kdflow_object')).map(([name, digest]) => [name, digest]),
  );
  for (const { name, select, strategies } of config.joinedViews) {
    const strategy = strategies[0]!;
    const existing = await readTableShape(db, name);
    const owned = objects.find((object) => object.name === name);
    const isAnothers = theirs.some(({ id, retired }) => id === owned?.strategy && !retired);
    if (existing && !(existing.isView && owned?.kind === 'view' && !isAnothers)) {
      const message =
        `${quoteName(name)} already exists, and is not a view that this config made. kdflow needs that name for ` +
        `the view over ${strategies.join(', ')}. Fix: RENAME TABLE ${quoteName(name)} TO ${quoteName(`${name.slice(0, 60)}_old`)};`;
      plan.problems.push({ strategy, message });
      continue;
    }
    const [sql, digest] = [`CREATE OR REPLACE VIEW ${quoteName(name)} AS ${select}`, digestOf(select)];
    if (existing && digests.get(name) === digest) continue;
    const save = (made: string | null): Promise<unknown> =>
      db.run(
        `REPLACE INTO kdflow_object (name, kind, strategy, created, removal_allowed, digest) VALUES (?, 'view', ?, TRUE, FALSE, ?)`,
        [name, strategyId(config, strategy), made],
      );
    const make = async (): Promise<void> => {
      await save(null);
      await runDdl(db, sql);
      await save(digest);
    };
    plan.steps.push({ description: `Create the view ${name}`, sql, make });
  }
  return plan;
}
