// Numbers, lengths of time and users' text, as messages spell them.
import ms from 'ms';

export const grouped = (count: number): string => count.toLocaleString('en-US');

export const plural = (count: number, thing: string): string => `${grouped(count)} ${thing}${count === 1 ? '' : 's'}`;

export const DAY = 24 * 60 * 60 * 1000;
/** From here on, the hours would round to 24. */
const NEARLY_A_DAY = DAY - 30 * 60 * 1000;

/** Rounded to its largest unit, from a second to days. */
export const duration = (milliseconds: number): string =>
  milliseconds < NEARLY_A_DAY
    ? ms(Math.max(milliseconds, 1000), { long: true })
    : plural(Math.round(milliseconds / DAY), 'day');

const CONTROLS = /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Keeps text from acting on a terminal. */
export const withoutControls = (text: string): string =>
  text.replace(CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A value on one line, so that it cannot pass for more of the report. */
export function oneLine(text: string, most = Infinity): string {
  const line = withoutControls(text.replace(/\n/g, '\\n'));
  return line.length > most ? `${line.slice(0, most - 1).toWellFormed()}…` : line;
}

export const showValue = (value: string | null): string => (value === null ? 'NULL' : oneLine(value, 60));

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** `some` are the first few of `total`. */
export function listed(some: string[], total = some.length): string {
  return some.join(', ') + (total > some.length ? `, and ${grouped(total - some.length)} more` : '');
}

/** Cuts between characters, never inside one. */
export function excerpt(text: string | null, most: number): string | null {
  return text === null || text.length <= most ? text : `${text.slice(0, most - 1).toWellFormed()}…`;
}

/** A draft has no number, so it goes by its id. */
export function nameBill(id: string, number: string | null, detail?: string | null): string {
  return oneLine(number ?? `id ${id}`, 60) + (detail ? ` (${oneLine(detail, 100)})` : '');
}
