// The read model: everything that a strategy's health is judged from.
import { afterAllowed, type Hours, type Load } from '../../strategies/hours.js';
import { unmetNeeds } from '../../strategies/load/views.js';
import type { Column, Config, KingdeeConnection, Mirror, Schedule, Strategy } from '../../strategies/model.js';
import { longestGap } from '../../strategies/next-runs.js';
import { remarks as said } from '../contract/catalogue/remarks.js';
import type { Facts } from '../contract/health.js';
import type { TimeOut } from '../contract/progress.js';
import { zoneOf } from '../contract/times.js';
import { DAY } from '../contract/words.js';
import type { Sql } from '../databases/mysql/database.js';
import { accountOf, readTimeOuts } from './accounts.js';
import { openLettersOf, summariseLetters } from './dead-letters.js';
import { summariseLateChanges, waitingChangesOf } from '../months/store/late-changes.js';
import { lostFields, stepsWithNoRows } from './target-state.js';
import { followsMirror, type AppliedStrategy } from './strategies.js';
import { problemsOf, summariseUnsettled } from './unsettled.js';
import { findUnreadableOf } from './views.js';

const WORKER_TIMEOUTS_TO_RESTART = 10;
const WORKER_TIMEOUTS_TO_PROGRESS = 60;
const SHORTEST_GRACE = 5 * 60_000;
const LAST_CHANCE = 2 * 60 * 60_000;

export const isLive = ({ definition, targetState }: AppliedStrategy): boolean =>
  targetState.watermark !== undefined || definition.kind === 'keep-alive';

/** A push does not call Kingdee, and so keeps no hours. */
export const hoursOf = ({ connections }: Config, strategy: Strategy): KingdeeConnection | undefined =>
  followsMirror(strategy) ? undefined : (connections[strategy.from] as KingdeeConnection | undefined);

/** No job is late for a time in which it may not run: the end of a limit is counted in the hours that allow it. */
export function stretched(hours: Hours | undefined, load: Load, since: number | undefined, limit: number): number {
  if (!hours || since === undefined) return limit;
  const chance = Math.min(limit, LAST_CHANCE);
  return afterAllowed(hours, load, since + limit - chance, chance) - since;
}

/** What is not in a strategy's own row. */
type Lists = Pick<Facts, 'differences' | 'held' | 'letters' | 'lateChanges'>;

/** One statement finds which lists have anything in them, and only those are summed up. */
async function summariseLists(db: Sql, all: AppliedStrategy[]): Promise<Lists[]> {
  const queries = all.map(({ id }, place) => {
    const lists = [problemsOf(id), openLettersOf(id), waitingChangesOf(id)];
    return `SELECT ${place}, ${lists.map((list) => `EXISTS (${list})`).join()}`;
  });
  const summaries: Lists[] = [];
  for (const row of await db.arrays(queries.join(' UNION ALL '))) {
    const [place, unsettled, letters, late] = row.map(Number);
    const { id } = all[place!]!;
    summaries[place!] = {
      differences: { differing: 0, unproven: 0, examples: [] },
      held: { count: 0, examples: [] },
      ...(unsettled ? await summariseUnsettled(db, id) : {}),
      letters: letters
        ? await summariseLetters(db, id)
        : { open: 0, accepted: 0, alarming: 0, awaiting: 0, bills: 0, examples: [] },
      lateChanges: late ? await summariseLateChanges(db, id) : [],
    };
  }
  return summaries;
}

/** In the same order. While nothing is wrong, many strategies take no more statements than one. */
export async function readFactsOfAll(db: Sql, config: Config, all: AppliedStrategy[]): Promise<Facts[]> {
  if (all.length === 0) return [];
  const mirrors = all.flatMap(({ id, definition }) => (definition.kind === 'mirror' ? id : []));
  const lists = await summariseLists(db, all);
  const [views, timeOuts] = [await findUnreadableOf(db, mirrors), await readTimeOuts(db)];
  return all.map((applied, place) => factsOf(config, applied, lists[place]!, views.get(applied.id), timeOuts));
}

export const readFacts = async (db: Sql, config: Config, applied: AppliedStrategy): Promise<Facts> =>
  (await readFactsOfAll(db, config, [applied]))[0]!;

function factsOf(
  config: Config,
  applied: AppliedStrategy,
  lists: Lists,
  unreadableViews: Facts['unreadableViews'],
  timeOuts: Map<string, TimeOut>,
): Facts {
  const { definition, targetState } = applied;
  const { lastGoodSync, callFault, callFailed, reconciled: { all, recent } = {} } = targetState;
  const hours = hoursOf(config, definition);
  const remarks = Object.values(targetState.counting ?? {}).flatMap(({ remark }) => remark ?? []);
  if (targetState.newSelection) remarks.push(said.awaitsReload);
  if (targetState.followed?.waiting) remarks.push(said.renamesWait(targetState.followed.waiting));
  return {
    timeZone: zoneOf(config, [definition]),
    movesRows: definition.kind !== 'keep-alive',
    live: isLive(applied),
    watermark: targetState.watermark?.at,
    lastGoodSync,
    staleAfter: definition.staleAfter && stretched(hours, 'light', lastGoodSync, definition.staleAfter),
    reconciles: definition.schedules
      .filter(({ job }) => job === 'reconcile')
      .map(({ name, when }) => {
        const whole = name === 'reconcile-all';
        const lastGood = whole ? all : recent;
        return { whole, lastGood, within: stretched(hours, whole ? 'heavy' : 'light', lastGood, dueWithin(when)) };
      }),
    keepsHeavyHours: hours?.heavyHours !== undefined,
    isCopy: definition.kind === 'copy' || undefined,
    verdict: targetState.verdict,
    ...lists,
    countsDifferBy: Object.values(targetState.counting ?? {}).reduce(
      (sum, { leftOver = 0 }) => sum + Math.abs(leftOver),
      0,
    ),
    noRows: stepsWithNoRows(targetState),
    absentFields: Object.keys(targetState.absent ?? {}),
    lostFields: lostFields(targetState),
    ...(definition.kind === 'mirror' && {
      neededFields: unmetNeeds(definition, Object.keys(targetState.absent ?? {})),
      unreadableViews,
      unfilled: isUnfilled(applied, definition) ? definition.table : undefined,
    }),
    remarks: [...new Map(remarks.map((remark) => [remark.en, remark])).values()],
    callFault: callFault === undefined ? undefined : { kind: 'Unavailable', ...callFailed, message: callFault },
    pausedSchedules: targetState.pausedSchedules ?? [],
    progressWithin: WORKER_TIMEOUTS_TO_PROGRESS * config.timing.workerTimeout,
    timeOut: hours && timeOuts.get(accountOf(hours)),
    answered: targetState.answered,
    restartWithin: WORKER_TIMEOUTS_TO_RESTART * config.timing.workerTimeout,
  };
}

/** Any other reload leaves what the views and totals go by as it was. */
export function isUnfilled(
  { targetState }: Pick<AppliedStrategy, 'targetState'>,
  { columns, needed = [] }: Mirror,
): boolean {
  const { watermark, newTable, filledRevision, filledAt = {} } = targetState;
  const isNew = ({ name, from }: Column): boolean => filledAt[name] === null && needed.includes(from);
  return watermark !== undefined && (newTable === true || filledRevision === undefined || columns.some(isNew));
}

/** Two more runs may be missed, but a weekly one is not left for three weeks. */
function dueWithin(when: Schedule['when']): number {
  const gap = longestGap(when);
  return gap + Math.min(Math.max(2 * gap, SHORTEST_GRACE), DAY);
}
