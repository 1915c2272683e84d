// Which verdict a comparison must give, by the rules in docs/ops/daily-work.md.
import { billsByRow, CHANGE_DATES, differences, type Moment, type Rows } from './history.js';

/** With no schedule, syncs are late this long after the last. */
const LATE_AFTER = 3_600_000;
/** The look-back, and the time that a call takes. */
const MARGIN = 60_000;
const MACHINES = ['kingdee', 'hub', 'worker'];
/** Of the simulator's stamps. */
const instantOf = (stamp: string) =>
  Date.parse(`${stamp.includes(' ') ? stamp.replace(' ', 'T') : `${stamp}T00:00`}+08:00`);

export function trackVerdicts(clocks, writesBack: boolean) {
  /** The clocks at each activity of the strategy's jobs. */
  const readings = [];
  /** The watermark lies between these, on Kingdee's clock. `end` is the reading at the end of the last good sync. */
  let synced = { earliest: -Infinity, latest: -Infinity, end: undefined };

  /** A bill's dates that the target does not have. */
  function unheardStamps(bill: string, { headers }: Moment, stored: Rows) {
    const own = [...stored.values()].filter(({ FID }) => FID === bill);
    return (writesBack ? ['FModifyDate', 'FApproveDate'] : CHANGE_DATES).flatMap((date) => {
      const stamp = headers.get(bill)?.[date];
      return stamp && !own.some((row) => row[date] === stamp) ? instantOf(stamp) : [];
    });
  }

  /** The rows that a comparison `must` report, those that it `may`, and those that it must count as not yet synced. */
  function rowsToReport({ stored, forgotten, during }) {
    const bills = billsByRow(during);
    const against = (moments: Moment[]) => {
      const isWithheld = (_, column: string) => moments.some(({ absent, masked }) => (absent ?? masked) === column);
      return differences(stored, bills, () => moments.map(({ shown }) => shown), isWithheld);
    };
    const may = during.flatMap((moment) =>
      against([moment]).filter(({ bill, id }) => {
        const awaitsSync = synced.end && unheardStamps(bill, moment, stored).some((at) => at > synced.latest + MARGIN);
        return !awaitsSync || (writesBack && !moment.shown.has(id));
      }),
    );
    const always = against(during).filter(({ id, kind }) => !(kind === 'extra' && forgotten.has(id)));
    const mayAwaitSync = ({ bill }) =>
      during.some((moment) => unheardStamps(bill, moment, stored).some((at) => at >= synced.earliest));
    return {
      may: new Set(may.map(({ id }) => id)),
      must: always.filter((difference) => !mayAwaitSync(difference)),
      unsynced: always.filter(mayAwaitSync),
    };
  }

  /** No clock is known to be right, so an hour on any of them counts. */
  const areSyncsLate = () =>
    !synced.end ||
    MACHINES.some((machine) => Math.abs(readings.at(-1)[machine] - synced.end[machine]) > LATE_AFTER - MARGIN);

  return {
    noteActivity(kind: string) {
      readings.push({
        at: clocks.now,
        ...Object.fromEntries(MACHINES.map((machine) => [machine, clocks.of(machine)])),
      });
      if (kind === 'sync' || kind === 'backfill') synced.latest = Math.max(synced.latest, clocks.of('kingdee'));
    },
    noteSynced(startedAt: number) {
      const own = readings.filter(({ at }) => at >= startedAt);
      const lowest = (of) => Math.min(...own.map(of));
      synced = {
        earliest: lowest(({ hub }) => hub) + lowest(({ kingdee, hub }) => kingdee - hub) - MARGIN,
        latest: Math.max(...own.map(({ kingdee }) => kingdee)),
        end: own.at(-1),
      };
    },
    /** Returns what to call when the hub has been put back to how it is now. */
    backUp() {
      const copy = { ...synced };
      return () => void (synced = { ...copy });
    },

    /** Says what is wrong with a job's verdict, if anything. */
    objectionTo({ kind, verdict: { outcome }, counts }, job) {
      const { during } = job;
      const { must, unsynced } = rowsToReport(job);
      const may = new Set([job.stored, ...job.met].flatMap((stored) => [...rowsToReport({ ...job, stored }).may]));
      const isBlind = ({ shown, absent, masked }: Moment) => shown.size === 0 || absent || masked;
      if (outcome === 'equal' && during.every(isBlind)) return 'though Kingdee withheld a field or the whole form';
      const isBehind = kind === 'verify' && counts.unsynced > 0 && areSyncsLate();
      if (outcome === 'unproven' && !during.some(isBlind) && !isBehind) return 'though everything could be compared';

      // A row that cannot be written, or a form that gives none, is in doubt whatever else is true of it.
      const isPlain = !during.some(({ shown, masked }) => shown.size === 0 || masked) || outcome === 'equal';
      if (kind !== 'verify') {
        if (outcome === 'differs') return 'though it should have repaired that';
        const [left] = [...must, ...unsynced];
        return isPlain && left && `though ${left.words}`;
      }

      const { missing = 0, extra = 0, different = 0 } = counts;
      const reported = missing + extra + different;
      if ((outcome === 'differs') !== reported > 0) return `though it counted ${reported} differences`;
      if (reported > may.size)
        return `though only ${may.size} rows ever differed, apart from changes since the last sync`;
      if (!isPlain) return undefined;
      if (reported < must.length)
        return `though ${must.length} rows differ: ${must.map(({ words }) => words).join('; ')}`;
      if (reported + (counts.unsynced ?? 0) < must.length + unsynced.length) return `though ${unsynced[0].words}`;
      return undefined;
    },
  };
}
