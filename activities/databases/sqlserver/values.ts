import iconv from 'iconv-lite';
import { because, type ReasonKey } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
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
export function whyUnfit({ name, type, length, codePage }: TextColumn, text: string): Text | undefined {
  if (!text.isWellFormed()) return because('notUnicode');
  const tooLong = (size: number, reason: ReasonKey) => (size > length ? because(reason, size, name, type) : undefined);
  if (codePage === undefined) return tooLong(text.length, 'takesCharacters');

  const encoding = codePage === UTF8_CODE_PAGE ? 'utf8' : `cp${codePage}`;
  const bytes = iconv.encode(text, encoding);
  if (iconv.decode(bytes, encoding) !== text) {
    return because('outsideCodePage', name, type, codePage);
  }
  return tooLong(bytes.length, 'takesBytes');
}

/** Why no row of the table can have this key, without quoting it; undefined when one can. */
export function whyBadKey({ key: column }: KeyedTable, key: string): Text | undefined {
  if (key.trim() === '') return because('emptyKey');
  if (column.kind === 'text') return whyUnfit(column, withoutPadding(key));
  if (column.kind === 'guid') {
    if (!GUID.test(bareGuid(key))) return because('notAGuid', column.name, column.type);
    return /^[0-]+$/.test(bareGuid(key)) ? because('emptyGuid') : undefined;
  }
  if (!/^\s*-?\d+(\.0+)?\s*$/.test(key)) return because('keyNotWhole', column.name, column.type);
  const number = wholeNumber(key);
  if (number < column.min || number > column.max) return because('keyOutOfRange', column.name, column.type);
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
