// Reads the reply that nearly every call gets: a JSON list of rows of plain values. Most cells repeat an earlier one,
// so each distinct text is decoded once and then shared, which halves the time and the memory that parsing takes.
import { MOST_VALUES } from './json.js';
import type { Cell } from './source.js';

const [QUOTE, BACKSLASH, COMMA, OPEN, CLOSE, SPACE] = [0x22, 0x5c, 0x2c, 0x5b, 0x5d, 0x20];
const NUMBER = /^-?\d[\d+\-.eE]*$/;
const WORDS: Record<string, Cell> = { null: null, true: true, false: false };

/** For each hash, the last cell that had it. */
const SLOTS = 1 << 14;
const [starts, ends] = [new Int32Array(SLOTS), new Int32Array(SLOTS)];
const cells = new Array<Cell>(SLOTS).fill(null);

/** As `parseJson` would give them. Undefined for any other JSON, and for rows that are spaced out or of another width. */
export function parseRows(bytes: Buffer, width: number): Cell[][] | undefined {
  const { length } = bytes;
  const rows: Cell[][] = [];
  ends.fill(0);
  let at = 0;
  for (let before = OPEN; bytes[at] === before && bytes[at + 1] === OPEN; before = COMMA) {
    if (rows.length * (width + 3) > MOST_VALUES) return undefined;
    const row = new Array<Cell>(width);
    at += 2;
    for (let column = 0; column < width; column++) {
      const start = at;
      let hash = 0;
      let byte = bytes[at]!;
      if (byte === QUOTE) {
        while (++at < length && (byte = bytes[at]!) !== QUOTE) {
          if (byte === BACKSLASH) at++;
          hash = (hash * 31 + byte) | 0;
        }
        at++;
      } else {
        for (; at < length && (byte = bytes[at]!) !== COMMA && byte !== CLOSE; at++) hash = (hash * 33 + byte) | 0;
      }
      if (at >= length || at === start) return undefined;

      const slot = (hash ^ (hash >>> 14)) & (SLOTS - 1);
      if (!repeats(bytes, starts[slot]!, ends[slot]!, start, at)) {
        const cell = decode(bytes, start, at);
        if (cell === undefined) return undefined;
        starts[slot] = start;
        ends[slot] = at;
        cells[slot] = cell;
      }
      row[column] = cells[slot]!;
      if (bytes[at++] !== (column === width - 1 ? CLOSE : COMMA)) return undefined;
    }
    rows.push(row);
  }
  return rows.length > 0 && at === length - 1 && bytes[at] === CLOSE ? rows : undefined;
}

function repeats(bytes: Buffer, earlier: number, earlierEnd: number, start: number, end: number): boolean {
  if (earlierEnd - earlier !== end - start) return false;
  while (start < end) if (bytes[earlier++] !== bytes[start++]) return false;
  return true;
}

function decode(bytes: Buffer, start: number, end: number): Cell | undefined {
  if (bytes[start] !== QUOTE) {
    const text = bytes.toString('latin1', start, end);
    return NUMBER.test(text) ? text : Object.hasOwn(WORDS, text) ? WORDS[text] : undefined;
  }
  let at = start + 1;
  while (at < end && bytes[at]! >= SPACE && bytes[at] !== BACKSLASH) at++;
  if (at === end) return bytes.toString('utf8', start + 1, end - 1);
  try {
    return JSON.parse(bytes.toString('utf8', start, end)) as string;
  } catch {
    return undefined;
  }
}
