// The read model: everything that a strategy's health is judged from.
import { afterAllowed, type Hours, type Load } from '../../strategies/hours.js';
import { unmetNeeds } from '../../strategies/load/views.js';
import type { Column, Config, KingdeeConnection, Mirror, Schedule, Strategy } from '../../strategies/model.js';
import { longestGap } from '../../strategies/next-runs.js';
import { remarks as said } from '../contract/catalogue/remarks.js';
import type { Facts } from '../contract/health.js';
import { zoneOf } from '../contract/times.js';
import { DAY } from '../contract/words.js';
import type { Sql } from '../databases/mysql/database.js';
import { accountOf, readTimeOut } from './accounts.js';
import { summariseLetters } from './dead-letters.js';
import { summariseLateChanges } from '../months/store/late-changes.js';
import { lostFields, stepsWithNoRows } from './target-state.js';
import { followsMirror, type AppliedStrategy } from './strategies.js';
import { summariseUnsettled } from './unsettled.js';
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

export async function readFacts(db: Sql, config: Config, applied: AppliedStrategy): Promise<Facts> {
  const { id, definition, targetState } = applied;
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
    ...(await summariseUnsettled(db, id)),
    countsDifferBy: Object.values(targetState.counting ?? {}).reduce(
      (sum, { leftOver = 0 }) => sum + Math.abs(leftOver),
      0,
    ),
    letters: await summariseLetters(db, id),
    lateChanges: await summariseLateChanges(db, id),
    noRows: stepsWithNoRows(targetState),
    absentFields: Object.keys(targetState.absent ?? {}),
    lostFields: lostFields(targetState),
    ...(definition.kind === 'mirror' && {
      neededFields: unmetNeeds(definition, Object.keys(targetState.absent ?? {})),
      unreadableViews: await findUnreadableOf(db, id),
      unfilled: isUnfilled(applied, definition) ? definition.table : undefined,
    }),
    remarks: [...new Map(remarks.map((remark) => [remark.en, remark])).values()],
    callFault: callFault === undefined ? undefined : { kind: 'Unavailable', ...callFailed, message: callFault },
    pausedSchedules: targetState.pausedSchedules ?? [],
    progressWithin: WORKER_TIMEOUTS_TO_PROGRESS * config.timing.workerTimeout,
    timeOut: hours && (await readTimeOut(db, accountOf(hours))),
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

/** Walking a cron line is slow, and a process meets few of them. */
const gaps = new Map<string, number>();

/** Two more runs may be missed, but a weekly one is not left for three weeks. */
function dueWithin(when: Schedule['when']): number {
  const key = JSON.stringify(when);
  const gap = gaps.get(key) ?? longestGap(when);
  gaps.set(key, gap);
  return gap + Math.min(Math.max(2 * gap, SHORTEST_GRACE), DAY);
}
