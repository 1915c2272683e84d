// Times as people are shown them: in Kingdee's zone, which is named. JSON and the hub keep UTC.
import type { Config, Strategy } from '../../strategies/model.js';

/** The zone of these strategies' Kingdee. Where theirs differ, or there are none, that of the first connection. */
export function zoneOf(
  { connections, strategies: all }: Pick<Config, 'connections' | 'strategies'>,
  strategies: Pick<Strategy, 'from'>[] = Object.values(all),
): string {
  const kingdees = Object.values(connections).flatMap((connection) => ('timeZone' in connection ? connection : []));
  const used = kingdees.find(({ name }) => strategies.some(({ from }) => from === name));
  return (used ?? kingdees[0])?.timeZone ?? 'UTC';
}

/** A format is slow to make, and a process meets few zones. */
const formats = new Map<string, Intl.DateTimeFormat>();

/** `2026-03-01 08:00:00`, of epoch milliseconds or ISO 8601. For where a heading names the zone. */
export function showTime(time: number | string | Date, timeZone: string): string {
  // Sweden writes its dates as ISO 8601 does.
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  formats.set(timeZone, format);
  return format.format(new Date(time).getTime());
}

/** `2026-03-01 08:00:00 Asia/Shanghai`. */
export const showZonedTime = (time: number | string | Date, timeZone: string): string =>
  `${showTime(time, timeZone)} ${timeZone}`;
