// Why a row differs.
import type { Answer, Kingdee } from './kingdee.js';
import type { Reason, Row, Suspect } from './model.js';
import type { Plan } from './plan.js';
import { isNeverAudited, type Scope } from './scope.js';

export interface Explained {
  /** Absent if it turns out to be no difference. */
  reason?: Reason;
  /** The row that the old table should have, if any. */
  right?: Row;
}

const VOIDED = 'B';

export interface Statuses {
  /** The positions of the status and the mark of a voided bill, where the mirror has them. */
  positions: number[];
  /** Audited and not voided. */
  counts: (row: Row) => boolean;
  /** The same, as far as the old table's columns show it. */
  seemsToCount: (row: Row) => boolean;
}

export function statusesOf(plan: Plan): Statuses {
  const { status } = plan;
  const cancelAt = plan.holding('FCancelStatus');
  const tests = [
    ...(status ? [{ at: status.at, holds: (row: Row) => row[status.at] === status.audited }] : []),
    ...(cancelAt === undefined ? [] : [{ at: cancelAt, holds: (row: Row) => row[cancelAt] !== VOIDED }]),
  ];
  const shown = tests.filter(({ at }) => plan.isPaired(at));
  return {
    positions: tests.map(({ at }) => at),
    counts: (row) => tests.every(({ holds }) => holds(row)),
    seemsToCount: (row) => shown.every(({ holds }) => holds(row)),
  };
}

export function explainerOf(
  plan: Plan,
  scope: Scope,
  kingdee: Kingdee,
): (suspect: Suspect, answer?: Answer) => Explained {
  const { counts, seemsToCount, positions } = statusesOf(plan);

  function ofBoth({ stale = [], cut = [] }: Suspect, old: Row, mirror: Row, belongs: boolean): Explained {
    const right = belongs ? mirror : undefined;
    const isWithdrawn = seemsToCount(old) && (!seemsToCount(mirror) || (!counts(mirror) && !belongs));
    if (isWithdrawn) return { reason: 'unaudited', right };
    if (!belongs) return { reason: 'leftFilter' };
    return { reason: stale.length > 0 ? 'stale' : cut.length > 0 ? 'cut' : undefined, right };
  }

  function ofOld(old: Row, answer?: Answer): Reason {
    if (typeof answer !== 'object') return answer === 'gone' ? 'deleted' : (answer ?? 'notAsked');
    const { now, isWithinFilter } = answer;
    if (isWithinFilter) return 'mirrorBehind';
    // A code map hides what Kingdee's code stands for.
    const isKnown = positions.every((at) => kingdee.asked.includes(at));
    const wasNeverAudited = plan.status && !plan.isPaired(plan.status.at) && isNeverAudited(now[plan.status.at]!);
    if (isKnown && seemsToCount(old) && !counts(now) && !wasNeverAudited) return 'unaudited';
    const hasMoved = kingdee.filtered.some(
      (at) => plan.isPaired(at) && old[at]?.slice(0, 19) !== now[at]?.slice(0, 19),
    );
    return hasMoved ? 'leftFilter' : 'outsideStrategy';
  }

  return (suspect, answer) => {
    const { old, mirror, is, meetsFilter } = suspect;
    if (is) return { reason: is };
    if (!mirror) return { reason: ofOld(old!, answer) };
    const belongs = meetsFilter ?? scope.belongs(mirror);
    const explained: Explained = old
      ? ofBoth(suspect, old, mirror, belongs)
      : { reason: belongs ? 'neverLoaded' : 'outsideOldFilter', right: belongs ? mirror : undefined };
    if (!explained.reason || explained.reason === 'outsideOldFilter') return explained;
    const isBehind = kingdee.isBehind(mirror);
    return isBehind === false ? explained : { reason: isBehind ? 'mirrorBehind' : 'notAsked' };
  };
}
