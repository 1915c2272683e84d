// One strategy's view of a watched bill: what changed between two readings, and which job would bring that.
import type { FormQuery, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { duration } from '../../contract/words.js';
import { notice, ok, problem, type Finding } from '../../runtime/findings.js';
import { ignoring } from '../../sources/faults.js';
import { diagnose, diagnosisFault, isRefusal } from '../../sources/galaxy/diagnose.js';
import { inLists, inWindow, keysIn } from '../../sources/galaxy/filter.js';
import { isOnHeader } from '../../sources/galaxy/metadata.js';
import { keysOf } from '../../sources/galaxy/reader.js';
import { withTenantKeys } from '../../sources/galaxy/tenant-keys.js';
import { sourceOf } from '../../sources/index.js';
import type { Cell, Unit } from '../../sources/source.js';
import { lookBackFrom } from '../../sources/wall-time.js';
import type { Systems } from '../../systems.js';
import { NEARLY_NOW } from './server-findings.js';
import { stampIn } from './server.js';

export type FormMirror = Mirror & { source: FormQuery };

export interface Step {
  strategy: string;
  /** Such as `audited`. */
  what: string;
  /** The dates that got a new value, those that were emptied, and the other stored fields that changed. */
  moved: string[];
  cleared: string[];
  fields: string[];
  /** The job that would bring it to the table, were the bill an old one. */
  arrives: 'next sync' | 'next few syncs' | 'within the hour' | 'reconcile' | 'nothing to bring';
  findings: Finding[];
}

export interface Follower {
  findings: Finding[];
  /** Reads the bill again, and gives a step if it has changed. */
  look(): Promise<Step[]>;
  isGone(): boolean;
}

interface Reading {
  rows: Cell[][];
  /** On Kingdee's clock. */
  at: number;
}

/** How many of the bill's rows the strategy's filter keeps, and whether it is `open`. */
interface Place {
  kept: number;
  isOpen: boolean;
}

const STATUS = 'FDocumentStatus';
/** Each sync counts the bills in these states. */
const ALWAYS_COUNTED = ['B', 'C'];
const NAMES: Record<string, Record<string, string>> = {
  fdocumentstatus: { A: 'saved', B: 'submitted', C: 'audited', D: 'un-audited' },
  fcancelstatus: { A: 'un-voided', B: 'voided' },
  fclosestatus: { A: 'reopened', B: 'closed' },
  fforbidstatus: { A: 'enabled', B: 'forbidden' },
};

export async function followBill(systems: Systems, mirror: FormMirror, key: string): Promise<Follower> {
  const { source: query, name: strategy } = mirror;
  const { form } = query;
  const client = withTenantKeys(systems.galaxy(mirror.from), query.tenantKeys);
  const { timeZone, pageSize } = client.connection;
  const metadata = await client.metadata(form).catch(ignoring(isRefusal));
  const headerDates = (metadata?.fields ?? []).filter(
    (one) => one.type === 'datetime' && isOnHeader(metadata!, one.key),
  );
  const wanted = [...query.fields, ...keysIn(query.conditions), ...headerDates.map((date) => date.key)].filter(
    (field, at, all) => all.findIndex((other) => sameName(other, field)) === at,
  );
  const diagnosis = await diagnose(client, { form, fields: wanted, conditions: query.conditions });
  const lacked = diagnosis.badFields.filter((field) => query.fields.includes(field));
  const required = lacked.filter((field) => !query.optionalFields.includes(field));
  if (diagnosis.refused || required.length > 0)
    throw diagnosisFault(client, form, { ...diagnosis, badFields: required });

  const fields = wanted.filter((field) => !diagnosis.badFields.includes(field));
  const changeDates = query.changeDates.filter((date) => fields.includes(date));
  const dates = fields.filter(
    (field) => changeDates.includes(field) || headerDates.some((one) => sameName(one.key, field)),
  );
  const ask = (asked: string[], ...more: string[]) => {
    const conditions = [...inLists(query.billKey, [key], query.numericKeys.bill), ...more];
    return client.query({ form, fields: asked, conditions, orderBy: keysOf(query), limit: pageSize });
  };
  const read = (): Promise<Reading> => ask(fields).then(({ rows, startedAt: at }) => ({ rows, at }));
  async function locate(): Promise<Place> {
    const { rows } = await ask(keysOf(query), ...query.conditions);
    // A condition on a field that the tenant lacks matches nothing.
    const open = mirror.open && (await ask(keysOf(query), mirror.open.inKingdee).catch(ignoring(isRefusal)));
    return { kept: rows.length, isOpen: Boolean(open?.rows.length) };
  }
  const context = { absentFields: lacked, rememberAbsent: () => Promise.resolve() };
  const unit = await sourceOf(systems, mirror, 0, context).counter?.unit();
  let last = await read();
  let place = await locate();

  const valuesIn = ({ rows }: Reading, field: string): Cell[] => rows.map((row) => row[fields.indexOf(field)] ?? null);
  const latest = (reading: Reading, date: string): string | undefined =>
    valuesIn(reading, date)
      .flatMap((cell) => (typeof cell === 'string' ? cell : []))
      .sort()
      .at(-1);

  /** Asks Kingdee as the next sync would. Other dates may be recent from an earlier step, so each is tried alone. */
  async function judgeDates(
    before: Reading,
    now: Reading,
    moved: string[],
  ): Promise<{ isSeen: boolean; findings: Finding[] }> {
    const from = lookBackFrom(before.at, mirror.lookBack, timeZone);
    const ageOf = (date: string): number => now.at - stampIn(latest(now, date), timeZone);
    const own = moved.filter((date) => changeDates.includes(date));
    for (const by of own) {
      if ((await ask(keysOf(query), ...inWindow(query, { from, by }))).rows.length === 0) continue;
      const ahead = `${by} is ${duration(-ageOf(by))} ahead of Kingdee's clock in ${timeZone}. Set timeZone to the zone of its dates.`;
      const zone = ageOf(by) < -NEARLY_NOW ? [notice(ahead)] : [];
      return { isSeen: true, findings: [ok(`The next sync brings it, by ${by}.`), ...zone] };
    }
    const [behind] = own;
    if (!behind) return { isSeen: false, findings: [] };
    const said = `${behind} moved, but lies ${duration(ageOf(behind))} before Kingdee's clock in ${timeZone}, so a sync does not select it.`;
    return { isSeen: false, findings: [problem(`${said} Set timeZone to the zone of its dates.`)] };
  }

  async function judge(before: Reading, now: Reading, was: Place): Promise<Step> {
    const isGone = now.rows.length === 0;
    const isChanged = (field: string): boolean =>
      !isGone && String([...new Set(valuesIn(before, field))]) !== String([...new Set(valuesIn(now, field))]);
    const differs = (field: string): boolean =>
      before.rows.length === now.rows.length
        ? String(valuesIn(before, field)) !== String(valuesIn(now, field))
        : isChanged(field);
    const changed = fields.filter(differs);
    const stamped = changed.filter((field) => dates.includes(field));
    const [moved, cleared] = [
      stamped.filter((date) => latest(now, date)),
      stamped.filter((date) => !latest(now, date)),
    ];
    const stored = changed.filter((field) => query.fields.includes(field));
    const names = changed.flatMap((field) => NAMES[field.toLowerCase()]?.[String(valuesIn(now, field)[0])] ?? []);
    const what = isGone ? 'deleted' : names.join(' and ') || 'changed';
    const step = { strategy, what, moved, cleared, fields: stored.filter((field) => !dates.includes(field)) };

    if (was.kept === place.kept && (place.kept === 0 || stored.length === 0)) {
      const why = place.kept === 0 ? 'Its filter leaves this bill out.' : 'It stores nothing that changed.';
      return { ...step, arrives: 'nothing to bring', findings: [ok(why)] };
    }
    if (query.changeDates.length === 0)
      return {
        ...step,
        arrives: 'next sync',
        findings: [ok('The next sync brings it, since it reads the whole form.')],
      };
    const { isSeen, findings } =
      place.kept > 0 ? await judgeDates(before, now, moved) : { isSeen: false, findings: [] };
    if (isSeen) return { ...step, arrives: 'next sync', findings };

    const watched = stored.filter((field) => mirror.watch.includes(field));
    const status = watched.find((field) => sameName(field, STATUS));
    const codes = status ? [before, now].map((reading) => String(valuesIn(reading, status)[0])) : [];
    const isRecent = (date: string): boolean => Math.abs(now.at - stampIn(latest(now, date), timeZone)) < NEARLY_NOW;
    const [arrives, finding] = judgeUndated(mirror, unit, {
      ...{ was, is: place, watched, isCounted: codes.some((code) => ALWAYS_COUNTED.includes(code)) },
      otherDate: moved.find((date) => !changeDates.includes(date) && isRecent(date)),
    });
    return { ...step, arrives, findings: [...findings, finding] };
  }

  return {
    findings: place.kept > 0 ? [] : [notice(`The filter of ${strategy} leaves this bill out, as it is now.`)],
    isGone: () => last.rows.length === 0,
    async look() {
      const [before, was] = [last, place];
      last = await read();
      if (JSON.stringify(last.rows) === JSON.stringify(before.rows)) return [];
      place = await locate();
      return [await judge(before, last, was)];
    },
  };
}

interface Undated {
  was: Place;
  is: Place;
  /** The watched fields that changed, and whether every sync counts the old value or the new. */
  watched: string[];
  isCounted: boolean;
  /** A date that was stamped, and is not among the `changeDates`. */
  otherDate?: string;
}

/** For a change that no date shows to a sync. */
function judgeUndated(mirror: Mirror, unit: Unit | undefined, change: Undated): [Step['arrives'], Finding] {
  const { was, is, watched, isCounted, otherDate } = change;
  const cameOrWent = was.kept === 0 || is.kept === 0;
  const inCounts = cameOrWent || isCounted || (unit === 'lines' && was.kept !== is.kept);
  const byDate = otherDate ? ` To bring it with the next sync, add ${otherDate} to changeDates.` : '';
  if (unit && inCounts) return ['next sync', ok('The next sync brings it, by comparing counts.')];
  if (unit && watched.length > 0)
    return [
      'next few syncs',
      ok(`One of the next few syncs brings it, by counting ${watched.join(' and ')}.${byDate}`),
    ];
  if (!unit && (cameOrWent || watched.length > 0)) {
    const said =
      'The server does not count, so a sync brings it within the hour. On an old bill it waits for a reconcile.';
    return ['within the hour', notice(said + byDate)];
  }
  if (was.isOpen || is.isOpen)
    return ['within the hour', ok(`A sync brings it within the hour, because the bill is open.${byDate}`)];
  const hasReconcile = mirror.schedules.some(({ job }) => job === 'reconcile');
  const said = `No sync brings it. It waits for a reconcile${hasReconcile ? '' : ', and none is scheduled'}.`;
  return ['reconcile', problem(said + (byDate || ' Cover such bills with open or watch, or reconcile more often.'))];
}
