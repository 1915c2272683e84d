import { DateTime } from 'luxon';

const DATE = /^(\d{4})(?:\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})(?!\d)(?:\s*[日号])?|(\d\d)(\d\d)(?!\d))/;
const TIME = /^(?:T|\s*)(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(Z|[+-]\d\d(?::?\d\d)?)?$/i;
const YEAR_LAST = /^\d{1,2}[-/.]\d{1,2}[-/.]\d{1,4}(?!\d)/;

/**
 * Reads a date or time as people type it, and gives Kingdee's wall time as `YYYY-MM-DD HH:mm:ss`.
 * A range excludes its `to`, so a bare `to` date gives the next midnight and that whole day is included.
 */
export function parseWhen(text: string, timeZone: string, edge: 'from' | 'to'): string {
  const typed = text.normalize('NFKC').trim();
  const quoted = JSON.stringify(text.slice(0, 60));
  if (YEAR_LAST.test(typed)) {
    throw new Error(`${quoted} is ambiguous. Write a four-digit year first, then month and day, as in 2026-03-01.`);
  }
  const date = DATE.exec(typed);
  const rest = typed.slice(date?.[0].length);
  const time = TIME.exec(rest);
  if (!date || (rest !== '' && !time)) {
    throw new Error(`${quoted} is not a date. Write 2026-03-01, 2026-03-01 08:00 or 2026-03-01T08:00:00+08:00.`);
  }

  const pad = (digits = '0'): string => digits.padStart(2, '0');
  const [, hour, minutes = ':00', offset = ''] = time ?? [];
  const iso = `${date[1]}-${pad(date[2] ?? date[4])}-${pad(date[3] ?? date[5])}T${pad(hour)}${minutes}${offset}`;
  // Wall time is read as UTC, where no hour is skipped or repeated.
  let when = DateTime.fromISO(iso.toUpperCase(), { zone: offset ? timeZone : 'utc' });
  if (!when.isValid) throw new Error(`${quoted} is not on the calendar. Check its month, day and time.`);
  if (edge === 'to' && !time) when = when.plus({ days: 1 });
  if (edge === 'to' && when.millisecond > 0) when = when.plus({ seconds: 1 });
  return when.toFormat('yyyy-MM-dd HH:mm:ss', { locale: 'en-US' });
}

const MONTH = /^(\d{4})(?:\s*[-/.年]\s*(\d{1,2})\s*[月期]?|(\d\d))$/;

/** Reads a month as people type it, or a date in it, and gives `YYYY-MM`. */
export function parseMonth(text: string): string {
  const [, year, month, joined] = MONTH.exec(text.normalize('NFKC').trim()) ?? [];
  try {
    return parseWhen(year ? `${year}-${month ?? joined}-01` : text, 'UTC', 'from').slice(0, 7);
  } catch {
    throw new Error(`${JSON.stringify(text.slice(0, 60))} is not a month. Write its year and number, as in 2026-03.`);
  }
}
