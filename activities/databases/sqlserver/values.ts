import iconv from 'iconv-lite';
import type { KeyedTable, TextColumn } from './table.js';

const UTF8_CODE_PAGE = 65001;
const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

function withoutPadding(value: string | null): string {
  return (value ?? '').replace(/(?<! ) +$/, '');
}

/** NULL, '' and ' ' all mean empty, and trailing spaces are padding. Letter case counts, whatever the collation. */
export function sameValue(a: string | null, b: string | null): boolean {
  return withoutPadding(a) === withoutPadding(b);
}

/** Why the column cannot hold the text whole, without quoting it; undefined when it can. */
export function whyUnfit({ name, type, length, codePage }: TextColumn, text: string): string | undefined {
  if (!text.isWellFormed()) return 'it is not valid Unicode';
  const tooLong = (size: number, unit: string) =>
    size > length ? `it takes ${size} ${unit}, and ${name} is ${type}` : undefined;
  if (codePage === undefined) return tooLong(text.length, 'characters');

  const encoding = codePage === UTF8_CODE_PAGE ? 'utf8' : `cp${codePage}`;
  const bytes = iconv.encode(text, encoding);
  if (iconv.decode(bytes, encoding) !== text) {
    return `it has characters that ${name}, ${type} in code page ${codePage}, cannot hold`;
  }
  return tooLong(bytes.length, 'bytes');
}

/** Why no row of the table can have this key, without quoting it; undefined when one can. */
export function whyBadKey({ key: column }: KeyedTable, key: string): string | undefined {
  if (key.trim() === '') return 'it is empty';
  if (column.kind === 'text') return whyUnfit(column, withoutPadding(key));
  if (column.kind === 'guid') {
    if (!GUID.test(bareGuid(key))) return `it is not a GUID, and ${column.name} is ${column.type}`;
    return /^[0-]+$/.test(bareGuid(key)) ? 'it is the empty GUID' : undefined;
  }
  if (!/^\s*-?\d+(\.0+)?\s*$/.test(key)) return `it is not a whole number, and ${column.name} is ${column.type}`;
  const number = wholeNumber(key);
  if (number < column.min || number > column.max) return `it is out of range, as ${column.name} is ${column.type}`;
  return undefined;
}

/** A decimal field spells a whole number as `100001.00`. */
function wholeNumber(key: string): bigint {
  return BigInt(key.replace(/\.0+/, ''));
}

function bareGuid(key: string): string {
  return key.trim().replace(/^\{(.*)\}$/, '$1');
}

/** A good key as the server is sent it. Which texts mean one row is left to the server. */
export function keyToSend({ key: column }: KeyedTable, key: string): string {
  if (column.kind === 'text') return withoutPadding(key);
  return column.kind === 'guid' ? bareGuid(key).toUpperCase() : String(wholeNumber(key));
}

/** Orders good keys. Writers that lock rows in one order do not deadlock each other. */
export function compareKeys(table: KeyedTable, a: string, b: string): number {
  const rank = (key: string) => (table.key.kind === 'integer' ? wholeNumber(key) : keyToSend(table, key));
  const [first, second] = [rank(a), rank(b)];
  return first < second ? -1 : Number(first > second);
}

/** The usual other ways to write a good key: in either case, and in either width. Some may mean another row. */
export function spellingsOf(table: KeyedTable, key: string): string[] {
  const sent = keyToSend(table, key);
  if (table.key.kind === 'integer') return [key, sent];
  const narrow = sent.normalize('NFKC');
  const cases = [narrow, narrow.toLowerCase(), narrow.toUpperCase()];
  const widened = narrow.replace(/[!-~]/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0));
  return [key, sent, sent.toLowerCase(), ...cases, table.key.kind === 'guid' ? `{${sent}}` : widened];
}
