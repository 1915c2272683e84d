// Which bills a target may still lack the changes of, by the rules in docs/guarantees.md.

/** What finds a change: a sync by its dates, a sync that nothing disturbed by counting, or only a reconcile. */
export type FoundBy = 'date' | 'count' | 'reconcile';

export function trackDues(clocks) {
  const changes: { bill: string; at: number; foundBy: FoundBy }[] = [];
  /** Every change before these times must be in the target. Undefined until its first load. */
  let settled: Record<FoundBy, number> | undefined;

  const open = (upTo = settled) => changes.filter(({ at, foundBy }) => !upTo || at >= upTo[foundBy]);
  const note = (bill: string, foundBy: FoundBy) => void changes.push({ bill, at: clocks.now, foundBy });

  return {
    note,
    isLoaded: () => settled !== undefined,
    changedSince: (time: number) => new Set(changes.flatMap(({ bill, at }) => (at >= time ? bill : []))),
    /** With `caughtUpTo`, as if a sync that began then had read its changes. */
    excused(caughtUpTo = 0) {
      const upTo = settled ?? { date: caughtUpTo, count: 0, reconcile: 0 };
      return new Set(open({ ...upTo, date: Math.max(upTo.date, caughtUpTo) }).map(({ bill }) => bill));
    },
    /** A job that began at this time has ended well. */
    settle(kind: string, startedAt: number) {
      const undisturbed = changes.every(({ at }) => at < startedAt);
      const finds = { sync: undisturbed ? ['date', 'count'] : ['date'], backfill: ['date'] }[kind] ?? [];
      if (kind === 'reconcile' || (kind === 'backfill' && undisturbed)) finds.push('date', 'count', 'reconcile');
      if (!settled && kind !== 'backfill') return;
      settled ??= { date: 0, count: 0, reconcile: 0 };
      for (const foundBy of finds) settled[foundBy] = Math.max(settled[foundBy], startedAt);
    },
    /** The watermark may have passed the open changes while they were hidden. */
    leaveOpenTo: (foundBy: FoundBy) => open().forEach(({ bill }) => note(bill, foundBy)),
    backUp() {
      const copy = structuredClone(settled);
      return () => void (settled = structuredClone(copy));
    },
  };
}
