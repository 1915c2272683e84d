// Rows as CSV that Excel and WPS open rightly. It goes from MySQL's bytes to the file's with no string between, which a
// CSV library cannot, and which is most of an export's speed.
import { CellReader } from '../../databases/mysql/row-bytes.js';
import type { Column } from './model.js';

export interface CsvColumn extends Pick<Column, 'type'> {
  heading: string;
  /** What is written in place of each of these values. */
  words?: Map<string, string>;
}

const [TAB, LF, CR, QUOTE, COMMA, POINT, ZERO] = [9, 10, 13, 34, 44, 46, 48];
/** Without it, Excel reads the file in the computer's own encoding. */
const BOM = Buffer.from('\uFEFF');
const EXCELS_DIGITS = 15;
const DAY_LENGTH = 10;
const MIDNIGHT = Buffer.from(' 00:00:00');

/** Text that a spreadsheet would compute, or turn into a number, a date, a truth value or an error. */
const IS_CONVERTED =
  /^(?:[\s\d=+\-@.,(#%'＝＋－＠０-９（\p{Sc}]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s./-]*\d|(?:true|false)$)/iu;
/** No more of a text is needed to tell. */
const BYTES_TESTED = 16;

/** By its first byte: 0 if a text is never converted, 1 if it always is, and 2 if its next bytes decide. */
const RISKS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte >= 0x80) return byte >= 0xe4 && byte <= 0xe9 ? 0 : 2;
  const first = String.fromCharCode(byte);
  return IS_CONVERTED.test(first) ? 1 : /[jfmasondt]/i.test(first) ? 2 : 0;
});

/** The bytes that the first three letters of a month, or of true or false, give when they are packed into a number. */
const RISKY_STARTS = new Set(
  'jan feb mar apr may jun jul aug sep oct nov dec tru fal'
    .split(' ')
    .map((word) => Buffer.from(word).readUIntBE(0, 3)),
);
const LOWER_CASE = 0x202020;

function isConverted(bytes: Buffer, start: number, end: number): boolean {
  const risk = RISKS[bytes[start]!];
  if (risk !== 2) return risk === 1;
  if (bytes[start]! < 0x80) {
    const letters = (bytes[start]! << 16) | (bytes[start + 1]! << 8) | bytes[start + 2]! | LOWER_CASE;
    if (!RISKY_STARTS.has(letters)) return false;
  }
  return IS_CONVERTED.test(bytes.toString('utf8', start, Math.min(end, start + BYTES_TESTED)));
}

class CsvPiece {
  private out: Buffer;
  private at = 0;

  constructor(size: number) {
    this.out = Buffer.allocUnsafe(size);
  }

  get bytes(): Buffer {
    return this.out.subarray(0, this.at);
  }

  private makeRoom(more: number): void {
    if (this.at + more > this.out.length) this.out = Buffer.concat([this.bytes], 2 * (this.at + more));
  }

  /** A tab keeps a cell text, and shows as nothing. Quotes alone do not. */
  add(bytes: Buffer, start: number, end: number, keepsText: boolean): void {
    this.makeRoom(2 * (end - start) + 3);
    const { out } = this;
    let [at, from] = [this.at, start];
    if (!keepsText) {
      for (; from < end; from++) {
        const byte = bytes[from]!;
        if (byte <= COMMA && (byte === COMMA || byte === QUOTE || byte === LF || byte === CR)) break;
        out[at++] = byte;
      }
    }
    if (from < end) {
      at = this.at;
      out[at++] = QUOTE;
      if (keepsText) out[at++] = TAB;
      for (from = start; from < end; from++) if ((out[at++] = bytes[from]!) === QUOTE) out[at++] = QUOTE;
      out[at++] = QUOTE;
    }
    this.at = at;
  }

  endCell(isLast: boolean): void {
    this.makeRoom(2);
    if (isLast) this.out[this.at++] = CR;
    this.out[this.at++] = isLast ? LF : COMMA;
  }
}

/** Where a decimal or a time ends, without the last zeros of its fraction. */
function endOfDigits(bytes: Buffer, start: number, end: number): number {
  let last = end - 1;
  while (last > start && bytes[last] === ZERO) last--;
  if (bytes[last] === POINT) return last;
  for (let at = last; at > start; at--) if (bytes[at] === POINT) return last + 1;
  return end;
}

/** Midnight is left out. A time with a fraction stays text, or Excel would show its minutes and seconds alone. */
function addTime(piece: CsvPiece, bytes: Buffer, start: number, end: number): void {
  const last = endOfDigits(bytes, start, end);
  const hasFraction = last - start > DAY_LENGTH + MIDNIGHT.length;
  let same = 0;
  while (same < MIDNIGHT.length && bytes[start + DAY_LENGTH + same] === MIDNIGHT[same]) same++;
  piece.add(bytes, start, same === MIDNIGHT.length && !hasFraction ? start + DAY_LENGTH : last, hasFraction);
}

/** `pieces` have whole rows, as MySQL sends them. `raw` is for programs, which get each text exactly as it is. */
export async function* csvOf(
  columns: CsvColumn[],
  pieces: AsyncIterable<Buffer>,
  { raw, onRows }: { raw?: boolean; onRows: (count: number) => void },
): AsyncGenerator<Buffer> {
  const last = columns.length - 1;
  const addWords = (piece: CsvPiece, words: Buffer): void =>
    piece.add(words, 0, words.length, !raw && isConverted(words, 0, words.length));

  const head = new CsvPiece(0);
  for (const [index, { heading }] of columns.entries()) {
    addWords(head, Buffer.from(heading));
    head.endCell(index === last);
  }
  yield raw ? head.bytes : Buffer.concat([BOM, head.bytes]);

  const isDecimal = columns.map(({ type }) => type === 'decimal');
  const isTime = columns.map(({ type }) => !raw && type === 'datetime');
  const isInteger = columns.map(({ type }) => !raw && type === 'integer');
  const isText = columns.map(({ type }) => !raw && ['text', 'longtext', 'id', 'month'].includes(type));
  const spelled = columns.map(
    ({ words }) => words && new Map([...words].map(([code, one]) => [code, Buffer.from(one)])),
  );

  function convert(bytes: Buffer): Buffer {
    const piece = new CsvPiece(bytes.length + (bytes.length >> 2));
    let rows = 0;
    for (const cell = new CellReader(bytes); cell.hasMore; rows++) {
      for (let index = 0; index <= last; index++) {
        if (cell.next()) {
          const { start, end } = cell;
          const words = spelled[index]?.get(
            end - start === 1 ? String.fromCharCode(bytes[start]!) : bytes.toString('utf8', start, end),
          );
          if (words) addWords(piece, words);
          else if (isText[index]) piece.add(bytes, start, end, isConverted(bytes, start, end));
          else if (isTime[index]) addTime(piece, bytes, start, end);
          else if (isDecimal[index]) piece.add(bytes, start, endOfDigits(bytes, start, end), false);
          else piece.add(bytes, start, end, isInteger[index]! && end - start > EXCELS_DIGITS);
        }
        piece.endCell(index === last);
      }
    }
    onRows(rows);
    return piece.bytes;
  }
  for await (const bytes of pieces) yield convert(bytes);
}
