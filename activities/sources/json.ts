import { valueAt } from '../../strategies/problems.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const ZERO = 0x30;
const NINE = 0x39;

const [COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from(',:[]{}');

/** Parsed, a few bytes can take a hundred times their size. These keep any reply within a small heap. */
const DEEPEST = 64;
export const MOST_VALUES = 3_200_000;
/** A list, an object or one of its keys takes as much memory as this many short texts. */
const VALUES_IN_A_STRUCTURE = 3;

export class TooComplex extends Error {}

const IN_NUMBER = new Uint8Array(256);
for (const byte of Buffer.from('0123456789+-.eE')) IN_NUMBER[byte] = 1;

/**
 * Parses UTF-8 JSON, giving each number as a string of its exact digits, or undefined if it is not JSON.
 * It throws `TooComplex` for what would not fit in memory.
 */
export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(quoteNumbers(bytes));
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function quoteNumbers(bytes: Buffer): string {
  const end = bytes.length;
  // At worst every other byte is a number, and gains two quotes.
  const quoted = Buffer.allocUnsafe(2 * end + 2);
  let from = 0;
  let to = 0;
  let depth = 0;
  let values = 0;
  while (from < end) {
    let byte = bytes[from++]!;
    if (byte === QUOTE) {
      quoted[to++] = byte;
      while (from < end) {
        byte = quoted[to++] = bytes[from++]!;
        if (byte === QUOTE) break;
        if (byte === BACKSLASH) quoted[to++] = bytes[from++]!;
      }
    } else if (byte === MINUS || (byte >= ZERO && byte <= NINE)) {
      quoted[to++] = QUOTE;
      quoted[to++] = byte;
      while (from < end && IN_NUMBER[bytes[from]!]) quoted[to++] = bytes[from++]!;
      quoted[to++] = QUOTE;
    } else {
      quoted[to++] = byte;
      if (byte === COMMA) values++;
      else if (byte === COLON) values += VALUES_IN_A_STRUCTURE;
      else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        values += VALUES_IN_A_STRUCTURE;
        if (++depth > DEEPEST) throw new TooComplex('is nested too deeply');
      }
    }
  }
  if (values > MOST_VALUES) throw new TooComplex('holds too many values');
  return quoted.toString('utf8', 0, to);
}

/** The text, number or boolean at a path as text, or an empty text. */
export function textAt(json: unknown, ...path: (string | number)[]): string {
  const value = valueAt(json, ...path);
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : '';
}

export function listAt(json: unknown, ...path: (string | number)[]): unknown[] {
  const value = valueAt(json, ...path);
  return Array.isArray(value) ? value : [];
}
