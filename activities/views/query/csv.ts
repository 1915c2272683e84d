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
const BOM = '\uFEFF';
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

/** Returns where the cell ends in `out`. A tab keeps a cell text, and shows as nothing. Quotes alone do not. */
function copyCell(bytes: Buffer, start: number, end: number, keepsText: boolean, out: Buffer, place: number): number {
  let at = place;
  let from = start;
  for (; !keepsText && from < end; from++) {
    const byte = bytes[from]!;
    if (byte <= COMMA && (byte === COMMA || byte === QUOTE || byte === LF || byte === CR)) break;
    out[at++] = byte;
  }
  if (from === end) return at;
  at = place;
  out[at++] = QUOTE;
  if (keepsText) out[at++] = TAB;
  for (from = start; from < end; from++) if ((out[at++] = bytes[from]!) === QUOTE) out[at++] = QUOTE;
  out[at++] = QUOTE;
  return at;
}

function cellOfWords(words: string, raw?: boolean): Buffer {
  const bytes = Buffer.from(words);
  const out = Buffer.alloc(2 * bytes.length + 3);
  return out.subarray(0, copyCell(bytes, 0, bytes.length, !raw && isConverted(bytes, 0, bytes.length), out, 0));
}

/** Where a decimal or a time ends, without the last zeros of its fraction. */
function endOfDigits(bytes: Buffer, start: number, end: number): number {
  let last = end - 1;
  while (last > start && bytes[last] === ZERO) last--;
  if (bytes[last] === POINT) return last;
  for (let at = last; at > start; at--) if (bytes[at] === POINT) return last + 1;
  return end;
}

function holds(bytes: Buffer, start: number, end: number, wanted: Buffer): boolean {
  if (end - start !== wanted.length) return false;
  for (let at = start; at < end; at++) if (bytes[at] !== wanted[at - start]) return false;
  return true;
}

const [PLAIN, TEXT, DECIMAL, INTEGER, TIME] = [0, 1, 2, 3, 4];
const KINDS: Record<Column['type'], number> = {
  ...{ text: TEXT, longtext: TEXT, id: TEXT, month: TEXT },
  ...{ decimal: DECIMAL, integer: INTEGER, datetime: TIME, date: PLAIN, boolean: PLAIN },
};

interface Layout {
  kinds: Uint8Array;
  /** For each column, its codes and the cells that stand for them. */
  codes: { code: Buffer; cell: Buffer }[][];
  /** The most bytes that one byte of MySQL's can become. */
  growth: number;
}

/** Returns how many rows it wrote into `out`, and how many bytes. */
function convert(bytes: Buffer, { kinds, codes }: Layout, out: Buffer): { rows: number; size: number } {
  let [rows, at] = [0, 0];
  for (const cell = new CellReader(bytes); cell.hasMore; rows++) {
    for (let column = 0; column < kinds.length; column++) {
      if (column > 0) out[at++] = COMMA;
      if (!cell.next()) continue;
      const { start } = cell;
      let { end } = cell;
      const known = codes[column]!;
      let meant = 0;
      while (meant < known.length && !holds(bytes, start, end, known[meant]!.code)) meant++;
      if (meant < known.length) {
        const words = known[meant]!.cell;
        for (let from = 0; from < words.length; from++) out[at++] = words[from]!;
        continue;
      }
      const kind = kinds[column];
      let keepsText = false;
      if (kind === TEXT) keepsText = isConverted(bytes, start, end);
      else if (kind === INTEGER) keepsText = end - start > EXCELS_DIGITS;
      else if (kind !== PLAIN) end = endOfDigits(bytes, start, end);
      if (kind === TIME) {
        // Excel would show a time that has a fraction as its minutes and seconds alone.
        keepsText = end - start > DAY_LENGTH + MIDNIGHT.length;
        if (holds(bytes, start + DAY_LENGTH, end, MIDNIGHT)) end = start + DAY_LENGTH;
      }
      at = copyCell(bytes, start, end, keepsText, out, at);
    }
    out[at++] = CR;
    out[at++] = LF;
  }
  return { rows, size: at };
}

function layoutOf(columns: CsvColumn[], raw?: boolean): Layout {
  const codes = columns.map(({ words = [] }) =>
    [...words].map(([code, means]) => ({ code: Buffer.from(code), cell: cellOfWords(means) })),
  );
  return {
    kinds: Uint8Array.from(columns, ({ type }) => (raw && type !== 'decimal' ? PLAIN : KINDS[type])),
    codes,
    // At worst, a cell of one character takes two bytes, and becomes seven with its quotes, its tab and the line's end.
    growth: Math.max(4, ...codes.flat().map(({ code, cell }) => Math.ceil((cell.length + 2) / (code.length + 1)))),
  };
}

/** `pieces` have whole rows, as MySQL sends them. `raw` is for programs, which get each text exactly as it is. */
export async function* csvOf(
  columns: CsvColumn[],
  pieces: AsyncIterable<Buffer>,
  { raw, onRows }: { raw?: boolean; onRows: (count: number) => void },
): AsyncGenerator<Buffer> {
  const headings = columns.map(({ heading }) => cellOfWords(heading, raw).toString());
  yield Buffer.from(`${raw ? '' : BOM}${headings.join(',')}\r\n`);
  const layout = layoutOf(columns, raw);
  let out = Buffer.alloc(0);
  for await (const bytes of pieces) {
    if (out.length < layout.growth * bytes.length) out = Buffer.allocUnsafe(layout.growth * bytes.length);
    const { rows, size } = convert(bytes, layout, out);
    onRows(rows);
    yield Buffer.from(out.subarray(0, size));
  }
}
