// Values as a spreadsheet's cells. Whatever Excel would round, shorten or compute stays text.
import type { ColumnType, Language } from '../../strategies/model.js';
import type { Text } from '../contract/catalogue/text.js';
import type { Look, Styled } from './styles.js';

/** A cell as it goes into the file. */
export interface Written extends Styled {
  value: string | number | Date | null;
  /** It is its own cell too, so one that stands in many places of a book need be worked out only once. */
  isWritten: true;
  /** Kept by the book that it has gone into. */
  xml: string | Buffer | undefined;
}

type Words = Text | string | null | undefined;
export type Formatted = Omit<Styled, 'value'> & { value: Words | number | Date };

/** Words alone are a cell of text, with the plain look. The book gives them its language. */
export type Cell = Words | Formatted | Written;

/** In characters. A longer text is wrapped. */
export const WIDEST_COLUMN = 44;
export const LONGEST_TEXT = 32_767;
const MOST_DIGITS = 15;
/** Excel's calendar has a 29 February 1900, and nothing before that year. */
const FIRST_DAY = '1900-03-01';

/** XML cannot hold these, so the format spells them `_x0001_`. Text that looks like that is spelled so too. */
const UNWRITABLE = /(?![\t\n])[\p{Cc}\uFFFE\uFFFF]|_(?=x[\da-f]{4}_)/giu;

/** Chinese takes twice the room. This is near enough, and quick enough for every cell. */
export const textWidth = (words: string): number => words.length + (words.match(/[\u2e80-\uffff]/g)?.length ?? 0);

export const text = (value: Words, look?: Look): Formatted => ({ value, look });

/** Most texts have nothing that `spelled` would change, and this is much quicker to find out. */
const MAY_NEED_SPELLING = /[^ -~\u00a0-\ud7ff\ue000-\ufffd]|_x/i;

function spelled(words: string): string {
  if (words.length <= LONGEST_TEXT && !MAY_NEED_SPELLING.test(words)) return words;
  return words
    .slice(0, LONGEST_TEXT)
    .toWellFormed()
    .replace(UNWRITABLE, (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`);
}

const isWritten = (cell: Formatted | Written): cell is Written => 'isWritten' in cell;

/** It runs for every cell of an export, so it copies no object by spreading. */
export function written(given: Cell, language: Language): Written {
  const cell = typeof given === 'object' && given && 'value' in given ? given : text(given);
  if (isWritten(cell)) return cell;
  const { value = null, format, look, right } = cell;
  if (value === null || typeof value === 'number' || value instanceof Date)
    return { value, format, look, right, isWritten: true, xml: undefined };
  const words = spelled(typeof value === 'string' ? value : value[language]);
  const wraps = words.includes('\n') || (2 * words.length > WIDEST_COLUMN && textWidth(words) > WIDEST_COLUMN);
  // Excel shows a long text in the text format as ###.
  return {
    value: words,
    format: words.length > 255 ? undefined : '@',
    look: look ?? (wraps ? 'wrapped' : undefined),
    right,
    isWritten: true,
    xml: undefined,
  };
}

export function number(given: string, { decimals = 0, look }: { decimals?: number; look?: Look } = {}): Formatted {
  const [, whole, fraction = ''] = /^-?(\d+)(?:\.(\d+))?$/.exec(given) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '').length;
  if (whole === undefined || digits > MOST_DIGITS) return { ...text(given, look), right: true };
  const shown = Math.max(fraction.length, decimals);
  return { value: Number(given), look, right: true, format: shown > 0 ? `#,##0.${'0'.repeat(shown)}` : '#,##0' };
}

/** Of a wall time. A cell has no zone, so its Date is read as UTC. */
export function date(given: string | null): Formatted {
  const [, day, time = '00:00:00', fraction] =
    /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d(\.\d{1,3})?))?$/.exec(given ?? '') ?? [];
  const value = new Date(`${day}T${time}Z`);
  if (!day || day < FIRST_DAY || Number.isNaN(value.getTime())) return text(given);
  return { value, format: `yyyy-mm-dd${time === '00:00:00' ? '' : ' hh:mm:ss'}${fraction ? '.000' : ''}` };
}

/** Ids and codes are text, whatever they look like. */
export function typed(value: string, type: ColumnType | undefined): Cell {
  if (type === 'decimal') return number(value, { decimals: 2 });
  if (type === 'date' || type === 'datetime') return date(value);
  const cell = type === 'integer' ? number(value) : text(value);
  // A year, or a line's number, takes no comma.
  return typeof cell.value === 'number' ? { ...cell, format: '0' } : cell;
}
