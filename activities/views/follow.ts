// Brings the shipped views up to date. Each is judged and filled in one transaction, so a reader gets whole figures or an error.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { strategiesOf } from '../../strategies/load/business-views/reading.js';
import { quoted } from '../../strategies/load/business-views/sql.js';
import { shortDigest } from '../../strategies/load/business-views/sources.js';
import type { Config } from '../../strategies/model.js';
import type { KeptView } from '../../strategies/view-model.js';
import { describeLacks } from '../contract/catalogue/views.js';
import { countOf, type Database, type Session, type Sql } from '../databases/mysql/database.js';
import { requireAppliedRelease } from '../hub/applying.js';
import { readOwnApplied } from '../hub/strategies.js';
import { Fault } from '../runtime/fault.js';
import { keepHistory, lacksOf } from './history.js';
import { judgeView, refusing, tablesOf, type Judgement, type SourceFacts } from './lacks.js';
import { keepRows } from './rows.js';
import { lockView, readStoredViews, saveState, type StoredView, type ViewState } from './store.js';

export type Facts = Map<string, SourceFacts & { journalEnd: number }>;

/** A job's last step has a minute. */
const LONGEST_WAIT = 30_000;

/** Of every strategy that has been applied. */
export async function readSourceFacts(db: Sql, config: Config): Promise<Facts> {
  const applied = (await readOwnApplied(db, config)).filter(({ retired }) => !retired);
  const counted = await db.rows<Record<'id' | 'end' | 'rejected', string>>(
    `SELECT s.strategy AS id, (SELECT position FROM kdflow_journal_end WHERE strategy = s.strategy) AS \`end\`,
      (SELECT COUNT(*) FROM kdflow_dead_letter WHERE strategy = s.strategy AND closed_at IS NULL AND kind = 'rejected') AS rejected
    FROM kdflow_strategy s WHERE task_queue = ?`,
    [config.temporal.taskQueue],
  );
  return new Map(
    applied.map((strategy) => {
      const { end, rejected } = counted.find(({ id }) => id === strategy.id) ?? {};
      return [strategy.definition.name, { ...strategy, journalEnd: Number(end ?? 0), rejected: Number(rejected ?? 0) }];
    }),
  );
}

/** A history answers with the months that it has, whatever its sources lack now. */
const canBeFilled = (kept: KeptView, { lacks }: Judgement): boolean =>
  kept.isHistory
    ? tablesOf(kept).some((placed) => refusing(lacksOf(lacks, placed)).length === 0)
    : refusing(lacks).length === 0;

/** The state that a judgement leads to, with the cursors where they were. */
function stateAfter(kept: KeptView, { sources, rewritten }: ViewState, judged: Judgement): ViewState {
  const under = kept.isHistory ? [] : [judged.emptyColumns, judged.doubted];
  return {
    madeUnder: canBeFilled(kept, judged) ? shortDigest(under) : undefined,
    sources: Object.fromEntries(
      Object.entries(judged.sources).map(([name, now]) => [name, { ...sources[name], ...now }]),
    ),
    lacks: judged.lacks,
    rewritten,
  };
}

export function isUpToDate(kept: KeptView, state: ViewState, facts: Facts): boolean {
  const judged = judgeView(kept, facts, state);
  const next = stateAfter(kept, state, judged);
  const read = tablesOf(kept).filter(
    (placed) => next.madeUnder && refusing(lacksOf(judged.lacks, placed)).length === 0,
  );
  const isFollowed = (strategy: string): boolean => {
    const [{ cursor, readAt } = {}, { journalEnd, targetState }] = [state.sources[strategy], facts.get(strategy)!];
    return cursor === journalEnd && (!kept.isHistory || readAt === targetState.watermark!.at);
  };
  return (
    isDeepStrictEqual(JSON.parse(JSON.stringify(next)), state) && read.every(({ table }) => isFollowed(table.strategy))
  );
}

/** Takes the transaction back, since a source lost something while its rows were being read. */
class SourceChanged extends Error {}

async function bringUpToDate(tx: Session, config: Config, name: string, refill: boolean): Promise<void> {
  const { kept, state: before } = (await lockView(tx, name)) ?? {};
  if (!kept || !before) return;
  const all = await readSourceFacts(tx, config);
  const judged = judgeView(kept, all, before);
  const state = stateAfter(kept, before, judged);
  if (state.madeUnder) {
    const facts = new Map([...all].filter(([strategy]) => strategiesOf(kept).includes(strategy)));
    await tx.run('SET SESSION group_concat_max_len = 1000000');
    await (kept.isHistory ? keepHistory : keepRows)(
      { tx, kept, judged, facts, state },
      refill || state.madeUnder !== before.madeUnder,
    );
    const after = judgeView(kept, await readSourceFacts(tx, config), before);
    const isAnother = stateAfter(kept, before, after).madeUnder !== state.madeUnder;
    if (isAnother || refusing(after.lacks).length > refusing(judged.lacks).length) throw new SourceChanged();
  }
  const answers = state.madeUnder !== undefined || (await hasMonths(tx, kept));
  await saveState(tx, name, state, answers, describeLacks(judged.lacks)[kept.language] || undefined);
}

const hasMonths = async (db: Sql, { isHistory, table }: KeptView): Promise<boolean> =>
  isHistory && (await countOf(db, `SELECT EXISTS (SELECT 1 FROM ${quoted(table)})`)) > 0;

/** Its rows are out of date from now on, and all of them are made again at the next attempt. */
async function noteFailure(tx: Session, name: string, { message }: Fault): Promise<void> {
  const { kept, state, answers } = (await lockView(tx, name)) ?? {};
  if (!kept || !state) return;
  const failed: ViewState = { sources: state.sources, lacks: [{ why: 'failed', message }], failedAt: Date.now() };
  await saveState(tx, name, failed, kept.isHistory && answers!);
}

async function followView(db: Database, config: Config, name: string, refill = false): Promise<void> {
  try {
    await db.transaction((tx) => bringUpToDate(tx, config, name, refill));
  } catch (error) {
    if (error instanceof SourceChanged) return followView(db, config, name, refill);
    if (!(error instanceof Fault) || error.transient) throw error;
    await db.transaction((tx) => noteFailure(tx, name, error));
  }
}

interface FollowOptions {
  signal?: AbortSignal;
  isChosen?: (view: StoredView) => boolean;
  /** Also those that have only just failed. */
  retryNow?: boolean;
  /** Runs in the transaction that looks at the views, before it does. */
  first?: (tx: Sql) => Promise<void>;
}

/** One that cannot be filled now does not keep the others waiting, and its fault is thrown last. */
export async function followViews(
  hub: Database,
  config: Config,
  { signal, isChosen = () => true, retryNow, first }: FollowOptions = {},
): Promise<void> {
  const { views, facts } = await hub.transaction(async (tx) => {
    await first?.(tx);
    const views = (await readStoredViews(tx, config)).filter((view) => view.kept && isChosen(view));
    return { views, facts: views.length > 0 ? await readSourceFacts(tx, config) : (new Map() as Facts) };
  });
  const errors: unknown[] = [];
  for (const { name, kept, state } of views) {
    const isResting = !retryNow && Math.abs(Date.now() - (state.failedAt ?? 0)) < config.timing.longestRetry;
    if (isResting || isUpToDate(kept!, state, facts)) continue;
    await followView(hub.lane(`the view ${name}`, signal), config, name).catch((error: unknown) => errors.push(error));
  }
  if (errors.length > 0) throw errors[0];
}

/**
 * At the end of a mirror's job, so that whoever waited for the job finds the views up to date. It never fails the job,
 * and long work goes on without it. What is left undone is found by the workers' own round.
 */
export async function followViewsOf(hub: Database, config: Config, strategy: string): Promise<void> {
  const reads = ({ kept }: Pick<StoredView, 'kept'>): boolean =>
    kept !== undefined && strategiesOf(kept).includes(strategy);
  if (!config.businessViews.some(reads)) return;
  const waiting = new AbortController();
  const patience = sleep(Math.min(config.timing.workerTimeout, LONGEST_WAIT), undefined, waiting);
  await Promise.race([followViews(hub, config, { isChosen: reads }), patience]).catch(() => undefined);
  waiting.abort();
}

/** Makes all of a view's rows again. It goes on answering meanwhile. */
export async function refillView(hub: Database, config: Config, name: string): Promise<void> {
  await requireAppliedRelease(hub, config);
  const isKept = (await readStoredViews(hub, config)).some((view) => view.name === name && view.kept);
  if (!isKept)
    throw new Fault('BadRequest', `${name} has no rows of its own to fill. To see its state: kdflow views ${name}`);
  await followView(hub.lane(`the view ${name}`), config, name, true);
}
