// What `apply` does to views: those of each mirror, those over several data centres, the business views, and the hub's own.
// Tables come first.
import { namesRead, strategiesRead } from '../../../strategies/load/business-views/reading.js';
import { columnsOfView } from '../../../strategies/load/views.js';
import type { JoinedView } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import type { BusinessView } from '../../../strategies/view-model.js';
import { HUB_VIEWS } from '../../hub/migrations.js';
import { forgetObject, type OwnedObject } from '../../hub/objects.js';
import { strategyId } from '../../hub/strategies.js';
import { findUnreadable } from '../../hub/views.js';
import { runDdl } from '../../databases/mysql/ddl.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { digestOf } from '../../targets/digest.js';
import { whyViewIsRefused } from '../../targets/mysql/view-trial.js';
import { described, tableNow } from '../../targets/planning.js';
import { isAnothers } from '../../views/names.js';
import {
  followAll,
  prepareView,
  removeView,
  storedAs,
  tryBusinessView,
  wantedBusinessViews,
} from './business-views.js';
import type { Hub } from './hub.js';
import { VIEWS, type ApplyStep, type Problem } from './step.js';
import { namesOf, type PlannedTable } from './tables.js';

interface View extends JoinedView {
  /** Changes when the view must be made again. */
  digest: string;
  isJoined?: boolean;
  business?: BusinessView;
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

/** A view belongs to the first strategy that it reads, whose status says when it cannot be read. */
function businessViews({ config }: Hub): View[] {
  return config.businessViews
    .filter(({ unmade }) => unmade.length === 0)
    .map((business) => {
      const { name, select, kept } = business;
      return {
        name,
        select,
        business,
        strategies: strategiesRead(config, business),
        digest: digestOf(select + JSON.stringify(kept)),
      };
    });
}

/** MySQL spells out a * when it makes a view, so one of the user's is made again whenever what it reads has changed. */
function noteWhatIsRead(ordered: View[], tables: PlannedTable[]): void {
  for (const view of ordered.filter(({ business }) => business && !business.kept)) {
    const isRead = (name: string): boolean => namesRead(view.select).some((other) => sameName(other, name));
    const columns = tables.filter(({ mirror }) => isRead(mirror.table)).flatMap((table) => [...table.columns.keys()]);
    view.digest = digestOf(
      [view.digest, ...columns, ...ordered.filter(({ name }) => isRead(name)).map(({ digest }) => digest)].join(),
    );
  }
}

export async function planViews(hub: Hub, tables: PlannedTable[]): Promise<ViewsPlan> {
  const { db, config, objects, migrations, theirs } = hub;
  const plan: ViewsPlan = { steps: await repairHubViews(hub), problems: [] };
  const saved = migrations.left > 0 ? [] : await db.arrays('SELECT name, digest FROM kdflow_object');
  const digests = new Map(saved.map(([name, digest]) => [name, digest]));
  const joined = config.joinedViews.map((view) => ({ ...view, digest: digestOf(view.select), isJoined: true }));
  const overSeveral = [...joined, ...businessViews(hub)].filter(({ strategies }) =>
    strategies.every((name) => tables.some(({ mirror }) => mirror.name === name)),
  );
  const views = inOrder([...tables.flatMap(viewsOn), ...overSeveral]);
  noteWhatIsRead(views, tables);

  // What each name will stand for by the time that a view is made. Null is for nothing.
  const future = new Map<string, string | null>(
    [...unwantedViews(hub), ...views].map(({ name }) => [name.toLowerCase(), null]),
  );
  for (const { mirror, columns, exists } of tables) {
    const list = [...columns].map(([name, value]) => `${value} AS ${quoteName(name)}`).join(', ');
    future.set(
      mirror.table.toLowerCase(),
      `SELECT ${list}${exists ? ` FROM ${quoteName(tableNow(hub, mirror))}` : ''}`,
    );
  }

  for (const view of views) {
    const { name, select, digest, business } = view;
    const id = strategyId(config, view.strategies[0] ?? Object.keys(config.strategies)[0] ?? '');
    const strategy = business ? VIEWS : view.strategies[0]!;
    const owned = objects.find((object) => object.name === name);
    const isFreed = [...hub.oldNames.values()].includes(name);
    const isTaken = !isFreed && (await isAnothers(db, config, name, { objects, applied: theirs }));
    const isRight = owned?.strategy === id && digests.get(name) === digest && (!business || storedAs(hub, name));
    // Nobody asked for a shipped view, so it gives way. `kdflow views` says so.
    const givesWay = isTaken && business?.kept;
    if (givesWay && storedAs(hub, name)) plan.steps.push({ make: () => removeView(hub, name) });
    if (givesWay || (!isTaken && isRight && !(await findUnreadable(db, [name])))) {
      future.delete(name.toLowerCase());
      continue;
    }

    const { refusal, standIn } = await (business
      ? tryBusinessView(db, business, future)
      : whyViewIsRefused(db, select, future));
    future.set(name.toLowerCase(), standIn);
    // kdflow's own SQL fails only by another's problem, if there is any.
    const follows = (view.isJoined || business?.kept) && plan.problems.length > 0;
    if (isTaken) plan.problems.push({ strategy, message: nameIsTaken(view) });
    else if (refusal && !follows) {
      plan.problems.push({
        strategy,
        message: `MySQL refuses the view ${quoteName(name)}: ${refusal}. Fix: ${howToCorrect(view)}.`,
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
      await (business ? prepareView(hub, business) : removeView(hub, name));
      await runDdl(db, sql);
      await save(digest);
    };
    plan.steps.push({
      ...described('Create', 'view', name),
      sql,
      needs: business?.kept && ['CREATE', 'CREATE VIEW', 'DROP'],
      make,
    });
  }
  if (config.businessViews.some(({ kept }) => kept)) plan.steps.push(followAll(hub));
  return plan;
}

function howToCorrect({ isJoined, business }: View): string {
  if (business?.file)
    return `correct the columns and views that it reads, or do without it: views: { ${business.file}: null }`;
  return business
    ? 'correct its `sql`'
    : isJoined
      ? 'correct the columns and views that it reads'
      : 'correct its condition under `views`';
}

function nameIsTaken({ name, strategies, isJoined, business }: View): string {
  if (business)
    return `${quoteName(name)} already exists, and is not a view that this config made. Fix: give yours another name.`;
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

/** Those of a retired strategy stay, with its table. A business view would be wrong without it, and goes. */
function unwantedViews(hub: Hub): OwnedObject[] {
  const { config, objects } = hub;
  const strategies = Object.values(config.strategies);
  const overSeveral = [...config.joinedViews.map(({ name }) => name), ...wantedBusinessViews(hub)];
  const wanted = [...strategies.flatMap(namesOf), ...overSeveral.map((name) => name.toLowerCase())];
  return objects
    .filter(({ kind, name }) => kind === 'view' && !wanted.includes(name.toLowerCase()))
    .filter(
      (view) => storedAs(hub, view.name) ?? strategies.some(({ name }) => strategyId(config, name) === view.strategy),
    );
}

/** A view holds no data. */
export function dropUnwantedViews(hub: Hub): ApplyStep[] {
  return unwantedViews(hub).map(({ name }) => {
    const sql = `DROP VIEW IF EXISTS ${quoteName(name)}`;
    const make = async (): Promise<void> => {
      await runDdl(hub.db, sql);
      await removeView(hub, name);
      await forgetObject(hub.db, name);
    };
    return { ...described('Drop', 'view', name), sql, make };
  });
}
