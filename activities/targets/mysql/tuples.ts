// Rows as the text of a VALUES list. A load writes a great deal of it, and joining strings is much slower.
import type { Value } from './values.js';

const [QUOTE, BACKSLASH, COMMA, OPEN, CLOSE, ZERO] = [0x27, 0x5c, 0x2c, 0x28, 0x29, 0x30];
const NULL = Array.from('NULL', (letter) => letter.charCodeAt(0));
const usual = new Uint16Array(512 * 1024);

/** Each value as `literal` would write it. One that repeats the value above is copied from there. */
export function tuples(rows: Value[][]): string {
  let text = usual;
  // What does not fit is dropped, but still counted.
  const length = writeRows(text, rows);
  if (length > text.length) writeRows((text = new Uint16Array(length)), rows);
  return Buffer.from(text.buffer).toString('utf16le', 0, 2 * (length - 1));
}

/** Ends with a comma. This and the next return where they end. */
function writeRows(text: Uint16Array, rows: Value[][]): number {
  const width = rows[0]!.length;
  const [starts, ends] = [new Int32Array(width), new Int32Array(width)];
  let above: Value[] = [];
  let at = 0;
  for (const row of rows) {
    for (let column = 0; column < width; column++) {
      text[at++] = column === 0 ? OPEN : COMMA;
      if (row[column] === above[column]) {
        for (let from = starts[column]!, end = ends[column]!; from < end; from++) text[at++] = text[from]!;
      } else {
        starts[column] = at;
        ends[column] = at = writeValue(text, at, row[column]!);
      }
    }
    text[at++] = CLOSE;
    text[at++] = COMMA;
    above = row;
  }
  return at;
}

function writeValue(text: Uint16Array, at: number, value: Value): number {
  if (value === null) {
    for (const unit of NULL) text[at++] = unit;
    return at;
  }
  text[at++] = QUOTE;
  for (let index = 0, { length } = value; index < length; index++) {
    const unit = value.charCodeAt(index);
    if (unit === QUOTE || unit === BACKSLASH || unit === 0) text[at++] = BACKSLASH;
    text[at++] = unit === 0 ? ZERO : unit;
  }
  text[at++] = QUOTE;
  return at;
}
