import { DateTime, Info } from 'luxon';

const YEARS_AHEAD = 10;

const known = new Map<string, string>();

/** SQL for today's date in a zone. */
export function todayIn(timeZone: string): string {
  const { year } = DateTime.utc();
  const key = `${year} ${timeZone}`;
  return known.get(key) ?? known.set(key, spellOut(timeZone, DateTime.utc(year))).get(key)!;
}

/** Most servers have no time zone tables, so changes of offset are spelled out. */
function spellOut(timeZone: string, start: DateTime): string {
  const zone = Info.normalizeZone(timeZone);
  const changes: string[] = [];
  let before = start.toMillis();
  for (let month = 1; month <= 12 * YEARS_AHEAD; month++) {
    const offset = zone.offset(before);
    const end = start.plus({ months: month }).toMillis();
    if (zone.offset(end) !== offset) {
      let after = end;
      while (after - before > 1) {
        const middle = Math.floor((before + after) / 2);
        if (zone.offset(middle) === offset) before = middle;
        else after = middle;
      }
      changes.push(`WHEN UTC_TIMESTAMP() < '${new Date(after).toISOString().slice(0, 19)}' THEN ${offset}`);
    }
    before = end;
  }
  const minutes =
    changes.length > 0 ? `CASE ${changes.join(' ')} ELSE ${zone.offset(before)} END` : zone.offset(before);
  return `DATE(UTC_TIMESTAMP() + INTERVAL (${minutes}) MINUTE)`;
}
