// A sheet's rows as the bytes of their XML. Joining strings for each cell, and encoding them, would be most of an
// export's time.
import type { Written } from './cells.js';
import type { Styles } from './styles.js';
import { escaped } from './xml.js';

const DAY = 86_400_000;
/** The number of 1 January 1970 among Excel's days. */
const UNIX_EPOCH = 25_569;
const CHUNK = 128 * 1024;
/** Enough for a row's own tags, or for a cell's address and the end of its row. */
const ROOM_FOR_TAGS = 100;
/** In UTF-8, of one unit of a string. */
const MOST_BYTES = 3;
const END_OF_ROW = Buffer.from('</row>');

export const columnName = (index: number): string =>
  (index < 26 ? '' : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

/** What follows a cell's address. A text is written in place: a table of shared texts would have to wait in memory. */
function restOfCell({ value }: Written, style: number): string {
  if (value === null) return `" s="${style}"/>`;
  if (typeof value !== 'string')
    return `" s="${style}"><v>${value instanceof Date ? UNIX_EPOCH + value.getTime() / DAY : value}</v></c>`;
  const space = /\s/.test(value) ? ' xml:space="preserve"' : '';
  return `" s="${style}" t="inlineStr"><is><t${space}>${escaped(value)}</t></is></c>`;
}

/** For a few characters, this is quicker than a call into Buffer. Returns where they end. */
function putAscii(bytes: Buffer, start: number, ascii: string): number {
  for (let at = 0; at < ascii.length; at++) bytes[start + at] = ascii.charCodeAt(at);
  return start + ascii.length;
}

export class RowBytes {
  private bytes = Buffer.allocUnsafe(2 * CHUNK);
  private size = 0;
  private readonly starts: string[] = [];

  constructor(private readonly styles: Styles) {}

  get isFull(): boolean {
    return this.size >= CHUNK;
  }

  add(row: number, height: number, cells: Written[]): void {
    const number = String(row);
    this.makeRoom(0);
    this.size += this.bytes.write(`<row r="${number}" ht="${height}" customHeight="1">`, this.size);
    for (let column = 0; column < cells.length; column++) {
      const rest = this.restOf(cells[column]!);
      this.makeRoom(MOST_BYTES * rest.length);
      const start = (this.starts[column] ??= `<c r="${columnName(column)}`);
      const at = putAscii(this.bytes, putAscii(this.bytes, this.size, start), number);
      if (typeof rest === 'string') this.size = at + this.bytes.write(rest, at);
      else {
        this.bytes.set(rest, at);
        this.size = at + rest.length;
      }
    }
    this.size += END_OF_ROW.copy(this.bytes, this.size);
  }

  /** What has been added since the last time. */
  take(): Buffer {
    const taken = Buffer.from(this.bytes.subarray(0, this.size));
    this.size = 0;
    return taken;
  }

  /** A cell that comes a second time is likely to come again, so it then keeps its bytes. */
  private restOf(cell: Written): string | Buffer {
    if (cell.xml === undefined) return (cell.xml = restOfCell(cell, this.styles.of(cell)));
    return typeof cell.xml === 'string' ? (cell.xml = Buffer.from(cell.xml)) : cell.xml;
  }

  private makeRoom(more: number): void {
    const needed = this.size + more + ROOM_FOR_TAGS;
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * needed);
  }
}
