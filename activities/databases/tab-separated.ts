// Rows in the text that both MySQL's LOAD DATA and PostgreSQL's COPY read by default.
type Row = (string | null)[];

const PIECE_BYTES = 128 * 1024;
const [TAB, NEW_LINE, SPACE, BACKSLASH, LETTER_N, DELETE] = [0x09, 0x0a, 0x20, 0x5c, 0x4e, 0x7f];
const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };
const TO_ESCAPE = /[\\\t\n\r]/g;

/** A unit of text takes at most three bytes, escaped or not. This leaves room for quotes and commas too. */
export function mostBytesOf(row: Row): number {
  let bytes = 2;
  for (let column = 0; column < row.length; column++) bytes += 3 * (row[column]?.length ?? 1) + 3;
  return bytes;
}

/** Pieces of whole rows. Most cells repeat the one above, and are copied from there. */
export function* tabSeparated(rows: Row[]): Generator<Buffer> {
  const width = rows[0]?.length ?? 0;
  /** Where each cell of the last row begins, and where that row ends. */
  const starts = new Int32Array(width + 1);
  let [piece, at, above]: [Buffer, number, Row] = [Buffer.alloc(0), 0, []];
  for (const row of rows) {
    const most = mostBytesOf(row);
    if (at + most > piece.length) {
      if (at > 0) yield piece.subarray(0, at);
      [piece, at, above] = [Buffer.allocUnsafe(Math.max(PIECE_BYTES, most)), 0, []];
    }
    at = writeRow(piece, at, row, above, starts);
    above = row;
  }
  if (at > 0) yield piece.subarray(0, at);
}

/** This and the next return where they end. */
function writeRow(piece: Buffer, at: number, row: Row, above: Row, starts: Int32Array): number {
  const width = row.length;
  for (let column = 0; column < width;) {
    const from = starts[column]!;
    if (row[column] === above[column]) {
      do starts[column]! += at - from;
      while (++column < width && row[column] === above[column]);
      piece.copyWithin(at, from, starts[column]);
      at += starts[column]! - from;
    } else {
      starts[column] = at;
      at = writeCell(piece, at, row[column]!);
      piece[at++] = ++column < width ? TAB : NEW_LINE;
    }
  }
  return (starts[width] = at);
}

function writeCell(piece: Buffer, at: number, cell: string | null): number {
  if (cell === null) return ((piece[at] = BACKSLASH), (piece[at + 1] = LETTER_N), at + 2);
  for (let index = 0; index < cell.length; index++) {
    const unit = cell.charCodeAt(index);
    if (unit < SPACE || unit > DELETE || unit === BACKSLASH) return at + piece.write(escaped(cell), at);
    piece[at + index] = unit;
  }
  return at + cell.length;
}

const escaped = (cell: string): string => cell.replace(TO_ESCAPE, (character) => ESCAPES[character]!);
