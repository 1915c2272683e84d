// What `apply` does to views: those of each mirror, those over several, and the hub's own. Tables come first.
import { columnsOfView } from '../../../strategies/load/views.js';
import type { JoinedView } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { HUB_VIEWS } from '../../hub/migrations.js';
import { forgetObject, type OwnedObject } from '../../hub/objects.js';
import { strategyId } from '../../hub/strategies.js';
import { findUnreadable } from '../../hub/views.js';
import { runDdl } from '../../databases/mysql/ddl.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { digestOf } from '../../targets/digest.js';
import { readTableShape } from '../../targets/mysql/table-shape.js';
import { namesRead, whyViewIsRefused } from '../../targets/mysql/view-trial.js';
import { described } from '../../targets/planning.js';
import type { Hub } from './hub.js';
import type { ApplyStep, Problem } from './step.js';
import { namesOf, type PlannedTable } from './tables.js';

interface View extends JoinedView {
  /** Changes when the view must be made again. */
  digest: string;
  isJoined?: boolean;
}

interface ViewsPlan {
  steps: ApplyStep[];
  problems: Problem[];
}

function viewsOn({ mirror, columns }: PlannedTable): View[] {
  const all = [...columns.keys()];
  return Object.entries(mirror.views).map(([name, condition]) => {
    const shown = columnsOfView(mirror, name, all);
    const list = shown.length < all.length ? shown.map(quoteName).join(', ') : '*';
    const select = `SELECT ${list} FROM ${quoteName(mirror.table)} WHERE (${condition}\n)`;
    // MySQL spells out the * when it makes the view.
    return { name, select, strategies: [mirror.name], digest: digestOf([select, ...all].join()) };
  });
}

/** Each after those that it reads. */
function inOrder(views: View[]): View[] {
  const [begun, ordered] = [new Set<View>(), [] as View[]];
  function add(view: View): void {
    if (begun.has(view)) return;
    begun.add(view);
    const read = namesRead(view.select);
    views.filter(({ name }) => read.some((other) => sameName(other, name))).forEach(add);
    ordered.push(view);
  }
  views.forEach(add);
  return ordered;
}

export async function planViews(hub: Hub, tables: PlannedTable[]): Promise<ViewsPlan> {
  const { db, config, objects, migrations, theirs } = hub;
  const plan: ViewsPlan = { steps: await repairHubViews(hub), problems: [] };
  const saved = migrations.left > 0 ? [] : await db.arrays('SELECT name, digest FROM kdflow_object');
  const digests = new Map(saved.map(([name, digest]) => [name, digest]));
  const joined = config.joinedViews
    .filter(({ strategies }) => strategies.every((name) => tables.some(({ mirror }) => mirror.name === name)))
    .map((view) => ({ ...view, digest: digestOf(view.select), isJoined: true }));
  const views = inOrder([...tables.flatMap(viewsOn), ...joined]);

  // What each name will stand for by the time that a view is made. Null is for nothing.
  const future = new Map<string, string | null>(
    [...unwantedViews(hub), ...views].map(({ name }) => [name.toLowerCase(), null]),
  );
  for (const { mirror, columns, exists } of tables) {
    const list = [...columns].map(([name, value]) => `${value} AS ${quoteName(name)}`).join(', ');
    future.set(mirror.table.toLowerCase(), `SELECT ${list}${exists ? ` FROM ${quoteName(mirror.table)}` : ''}`);
  }

  for (const view of views) {
    const { name, select, digest } = view;
    const strategy = view.strategies[0]!;
    const id = strategyId(config, strategy);
    const existing = await readTableShape(db, name);
    const owned = objects.find((object) => object.name === name);
    const isAnothers = theirs.some((other) => other.id === owned?.strategy && !other.retired);
    const isTaken = existing && !(existing.isView && owned?.kind === 'view' && !isAnothers);
    const isRight = existing && owned?.strategy === id && digests.get(name) === digest;
    if (!isTaken && isRight && !(await findUnreadable(db, [name]))) {
      future.delete(name.toLowerCase());
      continue;
    }

    const { refusal, standIn } = await whyViewIsRefused(db, select, future);
    future.set(name.toLowerCase(), standIn);
    // One over several strategies is kdflow's own SQL, and fails only by another's problem, if there is any.
    const follows = view.isJoined && plan.problems.length > 0;
    if (isTaken) plan.problems.push({ strategy, message: nameIsTaken(view) });
    else if (refusal && !follows) {
      const fix = view.isJoined ? 'the columns and views that it reads' : 'its condition under `views`';
      plan.problems.push({
        strategy,
        message: `MySQL refuses the view ${quoteName(name)}: ${refusal}. Fix: correct ${fix}.`,
      });
    }

    const sql = `CREATE OR REPLACE VIEW ${quoteName(name)} AS ${select}`;
    const save = (made: string | null): Promise<unknown> =>
      db.run(
        `REPLACE INTO kdflow_object (name, kind, strategy, created, removal_allowed, digest) VALUES (?, 'view', ?, TRUE, FALSE, ?)`,
        [name, id, made],
      );
    const make = async (): Promise<void> => {
      await save(null);
      await runDdl(db, sql);
      await save(digest);
    };
    plan.steps.push({ ...described('Create', 'view', name), sql, make });
  }
  return plan;
}

function nameIsTaken({ name, strategies, isJoined }: View): string {
  return isJoined
    ? `${quoteName(name)} already exists, and is not a view that this config made. kdflow needs that name for ` +
        `the view over ${strategies.join(', ')}. Fix: RENAME TABLE ${quoteName(name)} TO ${quoteName(`${name.slice(0, 60)}_old`)};`
    : `${quoteName(name)} already exists, and is not a view that kdflow made. ` +
        'Fix: under `views`, set it to null and give the view another name.';
}

async function repairHubViews({ db, migrations }: Hub): Promise<ApplyStep[]> {
  const unreadable = migrations.done > 0 ? await findUnreadable(db, [...HUB_VIEWS.keys()]) : undefined;
  return (unreadable?.views ?? []).map((name) => {
    const sql = HUB_VIEWS.get(name)!;
    // Those of an older hub are a part of its upgrade.
    return {
      description: migrations.left > 0 ? undefined : `Create the view ${name}`,
      sql,
      make: () => runDdl(db, sql),
    };
  });
}

/** Those of a retired strategy stay, with its table. */
function unwantedViews({ config, objects }: Hub): OwnedObject[] {
  const strategies = Object.values(config.strategies);
  const wanted = [...strategies.flatMap(namesOf), ...config.joinedViews.map(({ name }) => name.toLowerCase())];
  return objects
    .filter(({ kind, name }) => kind === 'view' && !wanted.includes(name.toLowerCase()))
    .filter(({ strategy }) => strategies.some(({ name }) => strategyId(config, name) === strategy));
}

/** A view holds no data. */
export function dropUnwantedViews(hub: Hub): ApplyStep[] {
  return unwantedViews(hub).map(({ name }) => {
    const sql = `DROP VIEW IF EXISTS ${quoteName(name)}`;
    const make = (): Promise<void> => runDdl(hub.db, sql).then(() => forgetObject(hub.db, name));
    return { ...described('Drop', 'view', name), sql, make };
  });
}
