// Deleting or un-auditing a bill moves no date, but it does move a count. So each sync ends by comparing counts.
import { barredUntil } from '../../../strategies/hours.js';
import { remarks } from '../../contract/catalogue/remarks.js';
import type { Checked, PassTotals } from '../../contract/passes.js';
import { DAY } from '../../contract/words.js';
import { countSuspects } from '../../hub/bill-lists.js';
import { billsWithProblems } from '../../hub/unsettled.js';
import type { Unit } from '../../sources/source.js';
import { toWallTime } from '../../sources/wall-time.js';
import type { PassContext } from '../context.js';
import { requireRows } from '../guard/no-rows.js';
import { recentDays } from '../selections.js';
import { count } from './count.js';
import { countingOf, note } from './counts.js';
import { suspectOpen } from './open-bills.js';
import { planByDate, planByKey, type Planned } from './plan-scan.js';

/** A little under, so that it falls due on the sync before the hour is over and not the one after. */
const HOURLY = 55 * 60_000;
/** In pages. Reading so much is heavy work. */
const HEAVY_READ = 25;
/** On a busy source, other bills can make the same difference again. */
const MOST_DOUBTS = 2;

interface Compared extends Planned {
  /** Kingdee's count of everything, if it gave one. */
  all?: number;
  /** Whether it was a count of lines, and the target accounts for it. */
  agrees?: boolean;
  surplus?: number;
}

/** Until the reload, a table with a new filter is not meant to count as Kingdee does. */
const awaitsReload = ({ applied, pass }: PassContext): boolean =>
  Boolean(applied.targetState.newSelection) && pass.request.kind !== 'backfill';

/** Open bills are read again each hour, although neither a date nor a count has moved. */
export async function suspectOpenHourly(context: PassContext): Promise<Checked> {
  const { scope, applied } = context;
  const now = Date.now();
  const isDue = now >= (countingOf(applied.targetState, scope.step).openReadAt ?? 0) + HOURLY && !awaitsReload(context);
  if (isDue && (await suspectOpen(context))) await note(context, { openReadAt: now });
  return {};
}

export async function compareCounts(given: PassContext, totals: PassTotals): Promise<Checked> {
  // A report's periods were read whole, and it has nothing to count.
  if (!given.source.counter || awaitsReload(given)) return requireRows(given, { ...totals, rows: 0 });
  // When the changes were last read: by this pass, or by an earlier one.
  const context = { ...given, pass: { ...given.pass, since: totals.clock ?? given.pass.since } };
  const { hub, scope } = context;
  const notes: string[] = [];
  const compared = await chooseScan(context, notes);
  const { all = 0, agrees } = compared;
  const scan = (await leaveToHeavyHours(context, compared)) ? undefined : compared.scan;
  // Held bills that are back would cancel out as many that have gone.
  const provisional = all > 0 && !compared.scan && (await countSuspects(hub, scope, billsWithProblems(scope))) > 0;
  // A count shows that Kingdee still gives rows, which saves a call.
  return { scan, agrees, provisional, notes, ...(await requireRows(context, { ...totals, rows: all })) };
}

/** Returns whether it did. Status then says how far the counts differ. */
async function leaveToHeavyHours(context: PassContext, { all, surplus, cost = 0 }: Compared): Promise<boolean> {
  const { pass, scope, connection, applied } = context;
  const isHeavy = cost > HEAVY_READ * context.adapter.pageSize && !pass.request.now;
  const waits = isHeavy && barredUntil(connection, 'heavy', Date.now()) !== undefined;
  const leftOver = waits ? surplus : undefined;
  if (all !== undefined && leftOver !== applied.targetState.counting?.[scope.step]?.leftOver)
    await note(context, { leftOver });
  return waits;
}

/** For a backfill, which must leave alone the rows of a table that was there before. */
export async function compareCountsOfOwnTable(context: PassContext, totals: PassTotals): Promise<Checked> {
  const isOwn = (await context.withTarget(async ({ takeover }) => takeover?.isInherited?.())) === false;
  return isOwn ? compareCounts(context, totals) : {};
}

async function chooseScan(context: PassContext, notes: string[]): Promise<Compared> {
  const { pass, query, scope, source, applied, withTarget } = context;
  const known = countingOf(applied.targetState, scope.step);
  const now = Date.now();

  // Reading the keys of a small table costs no more calls than counting it, and misses nothing.
  const pageSize = context.adapter.pageSize;
  const rows = await withTarget((target) => target.rowCounter!.countRows(2 * pageSize + 1));
  if (rows <= pageSize / 4 && !pass.keyScan) return { scan: { last: true } };

  let { unit } = known;
  if (now >= (known.askAgainAt ?? 0)) {
    unit = (await source.counter?.unit()) ?? 'nothing';
    const ignored = (await source.counter?.byDate?.ignored(query.changeDates)) ?? [];
    const remark = ignored.length > 0 ? remarks.ignoredInputs(ignored) : undefined;
    await note(context, { unit, askAgainAt: now + DAY, remark });
    if (remark) notes.push(remark.en);
  }
  if (unit === 'lines' || unit === 'bills') {
    if (now < (known.slowUntil ?? 0) && !pass.keyScan) return {};
    const compared = await countAndPlan(context, unit, notes);
    if (compared) return compared;
    await note(context, { unit: 'nothing', askAgainAt: now + HOURLY });
  }

  if (rows <= 2 * pageSize) return { scan: { last: true } };
  if (now < (known.scannedAt ?? 0) + HOURLY) return {};
  const days = recentDays(context) ?? 30;
  const remark = remarks.noCount(days);
  await note(context, { remark });
  notes.push(remark.en);
  return {
    scan: { window: { from: toWallTime(now - days * DAY, context.connection.timeZone) }, split: true, last: true },
  };
}

async function countAndPlan(context: PassContext, unit: Unit, notes: string[]): Promise<Compared | undefined> {
  const counted = await count(context, unit, notes);
  if (!counted) return undefined;
  const { total, withRows: all, differing } = counted;
  const { doubts = 0 } = countingOf(context.applied.targetState, context.scope.step);
  if (!differing && doubts > 0) await note(context, { doubts: 0 });
  if (!differing) return { all, agrees: unit === 'lines' && total !== undefined };

  const counter = context.source.counter!;
  const { isCountWrong, ...planned } = await (counter.byDate
    ? planByDate(context, total!, differing)
    : planByKey(context, unit, differing));
  if (isCountWrong) {
    // It may be of bills instead of lines, or of rows that are hidden.
    const other = await counter.unit();
    const mayBeChance = other === unit && context.pass.keyScan!.found && doubts < MOST_DOUBTS;
    const askAgainAt = Date.now() + (counter.byDate ? HOURLY : DAY);
    await note(
      context,
      mayBeChance ? { doubts: doubts + 1 } : { unit: other === unit ? 'nothing' : other, askAgainAt },
    );
  }
  return { all, ...planned, surplus: differing.surplus };
}
