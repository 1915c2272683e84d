// The business views as people are told of them: what each means, its columns, what it reads and what it lacks.
import { readingOf, strategiesRead } from '../../strategies/load/business-views/reading.js';
import { quoted } from '../../strategies/load/business-views/sql.js';
import type { Config } from '../../strategies/model.js';
import { sameName } from '../../strategies/problems.js';
import type { BusinessView, KeptView, Lack, ViewColumn, ViewMeaning } from '../../strategies/view-model.js';
import type { Sql } from '../databases/mysql/database.js';
import { pendingMigrations } from '../hub/migrations.js';
import { readObjects } from '../hub/objects.js';
import { readAllApplied } from '../hub/strategies.js';
import { findUnreadable } from '../hub/views.js';
import { readTableShape } from '../targets/mysql/table-shape.js';
import { isUpToDate, readSourceFacts, type Facts } from './follow.js';
import { judgeView, refusing } from './lacks.js';
import { isAnothers } from './names.js';
import { readStoredViews, type StoredView } from './store.js';

export interface DescribedView extends ViewMeaning {
  name: string;
  isOwn: boolean;
  /** `partial` answers, and says what it leaves out. `refuses` is there, but a query on it fails. */
  state: 'whole' | 'partial' | 'refuses' | 'not made';
  /** It has yet to follow the latest changes to its tables. */
  isBehind: boolean;
  strategies: string[];
  lacks: Lack[];
  /** NULL on every row, since a field that they need is not given. */
  emptyColumns: string[];
}

export type TakenMonth = Record<'connection' | 'month' | 'method' | 'takenAt', string>;

export const isApplied = (kept: KeptView | undefined, stored?: StoredView): boolean =>
  stored !== undefined && JSON.stringify(kept) === JSON.stringify(stored.kept);

type Health = Pick<DescribedView, 'state' | 'isBehind' | 'lacks' | 'emptyColumns'>;

const notMade = (lacks: Lack[]): Health => ({ state: 'not made', isBehind: false, lacks, emptyColumns: [] });

async function healthOfShipped(
  db: Sql,
  { name, kept, unmade }: BusinessView,
  facts: Facts,
  stored?: StoredView,
): Promise<Health> {
  // A history stays when its strategies have left.
  if (!kept) return stored?.answers ? { ...notMade(unmade), state: 'partial' } : notMade(unmade);
  const { lacks, emptyColumns } = judgeView(kept, facts, stored?.state);
  if (!stored || !isApplied(kept, stored) || (await findUnreadable(db, [name])))
    return { ...notMade([{ why: 'notApplied' }, ...lacks]), emptyColumns };
  lacks.push(...stored.state.lacks.filter(({ why }) => why === 'failed'));
  if (!stored.answers && refusing(lacks).length === 0) lacks.push({ why: 'unfilled' });
  const state = !stored.answers ? 'refuses' : lacks.length + emptyColumns.length > 0 ? 'partial' : 'whole';
  return { state, lacks, emptyColumns, isBehind: stored.answers && !isUpToDate(kept, stored.state, facts) };
}

/** Those that the config does not describe take the labels of the views that it reads. */
async function columnsOfOwn(db: Sql, view: BusinessView, read: BusinessView[]): Promise<ViewColumn[]> {
  const known = [...view.columns, ...read.flatMap(({ columns }) => columns)];
  const names = [...((await readTableShape(db, view.name))?.columns.values() ?? view.columns)].map(({ name }) => name);
  return names.map((name) => {
    const same = known.find((one) => sameName(one.name, name));
    const { label = { en: name, zh: name }, note, per, apart, codes } = same ?? {};
    const canBeAdded = [per, ...(apart ?? [])].every((needed) => names.some((other) => other === needed));
    return { name, label, note, codes, ...(canBeAdded && { per, apart }) };
  });
}

/** `absent` has the fields that Kingdee has just been found not to give, by strategy. */
export async function describeViews(
  db: Sql,
  config: Config,
  absent = new Map<string, string[]>(),
): Promise<DescribedView[]> {
  const { done, left } = await pendingMigrations(db);
  const isSetUp = left === 0;
  const owners = { objects: done > 0 ? await readObjects(db) : [], applied: await readAllApplied(db) };
  const [stored, facts] = isSetUp
    ? [await readStoredViews(db, config), await readSourceFacts(db, config)]
    : [[], new Map() as Facts];
  for (const [name, fields] of absent) {
    const known = facts.get(name) ?? { id: '', revision: '', rejected: 0, journalEnd: 0, targetState: {} };
    const found = Object.fromEntries(fields.map((field) => [field, {}]));
    facts.set(name, {
      ...known,
      targetState: { ...known.targetState, absent: { ...known.targetState.absent, ...found } },
    });
  }
  const storedAs = (view: BusinessView): StoredView | undefined => stored.find(({ name }) => name === view.name);
  const ofShipped = new Map<BusinessView, Health>();
  for (const view of config.businessViews.filter(({ file }) => file)) {
    const isTaken = view.kept && (await isAnothers(db, config, view.name, owners));
    ofShipped.set(
      view,
      isTaken ? notMade([{ why: 'nameTaken' }]) : await healthOfShipped(db, view, facts, storedAs(view)),
    );
  }

  async function describeOwn(view: BusinessView): Promise<Health & Pick<ViewMeaning, 'columns'>> {
    const { shipped, mirrors } = readingOf(config, view);
    const read = shipped.map((one) => ofShipped.get(one)!);
    const unloaded = [...new Set(mirrors)].filter((strategy) => !facts.get(strategy)?.targetState.watermark);
    const lacks = [
      ...read.flatMap((one) => one.lacks),
      ...unloaded.map((strategy): Lack => ({ why: 'unloaded', strategy })),
    ];
    if (!storedAs(view) || (await findUnreadable(db, [view.name])))
      return { ...notMade([{ why: 'notApplied' }]), columns: view.columns };
    const state = read.some((one) => one.state === 'refuses') ? 'refuses' : lacks.length > 0 ? 'partial' : 'whole';
    return {
      state,
      lacks,
      emptyColumns: [],
      isBehind: read.some((one) => one.isBehind),
      columns: await columnsOfOwn(db, view, shipped),
    };
  }

  const described: DescribedView[] = [];
  for (const view of config.businessViews) {
    const { name, label, meaning, columns, key, date, file } = view;
    const about = { name, isOwn: !file, label, meaning, columns, key, date, strategies: strategiesRead(config, view) };
    described.push({ ...about, ...(ofShipped.get(view) ?? (await describeOwn(view))) });
  }
  return described;
}

export const monthsTaken = (db: Sql, view: string): Promise<TakenMonth[]> =>
  db.rows(
    `SELECT connection, month, MIN(method) AS method, MAX(taken_at) AS takenAt FROM ${quoted(view)}
    GROUP BY month, connection ORDER BY month, connection`,
  );
