// Rows as the server sends them, for reads so long that making a string of every cell would be most of the work.
// Each cell is its length and then its text in UTF-8, and nothing stands between two rows.

const NULL = 0xfb;
/** How many bytes hold the length, by the byte before them. Any lower byte is the length itself. */
const LENGTH_BYTES: Record<number, number> = { 0xfc: 2, 0xfd: 3, 0xfe: 8 };

/** Walks the cells of some whole rows. */
export class CellReader {
  start = 0;
  end = 0;

  constructor(readonly bytes: Buffer) {}

  get hasMore(): boolean {
    return this.end < this.bytes.length;
  }

  /** Moves `start` and `end` to the next cell. False if it is NULL. */
  next(): boolean {
    const first = this.bytes[this.end]!;
    this.start = this.end + 1;
    if (first <= NULL) {
      this.end = first === NULL ? this.start : this.start + first;
      return first !== NULL;
    }
    const length = this.bytes.readUIntLE(this.start, Math.min(LENGTH_BYTES[first]!, 6));
    this.start += LENGTH_BYTES[first]!;
    this.end = this.start + length;
    return true;
  }
}

function repeats(bytes: Buffer, start: number, end: number, earlier: number): boolean {
  while (start < end) if (bytes[start++] !== bytes[earlier++]) return false;
  return true;
}

/** `width` is the number of columns. Most cells repeat the one above, and then share its string. */
export function rowsIn(bytes: Buffer, width: number): (string | null)[][] {
  const rows: (string | null)[][] = [];
  const [starts, lengths] = [new Int32Array(width), new Int32Array(width).fill(-1)];
  const texts = new Array<string>(width).fill('');
  for (const cell = new CellReader(bytes); cell.hasMore;) {
    const row = new Array<string | null>(width);
    for (let at = 0; at < width; at++) {
      const isNull = !cell.next();
      const { start, end } = cell;
      if (!isNull && (lengths[at] !== end - start || !repeats(bytes, start, end, starts[at]!))) {
        texts[at] = bytes.toString('utf8', start, end);
        starts[at] = start;
        lengths[at] = end - start;
      }
      row[at] = isNull ? null : texts[at]!;
    }
    rows.push(row);
  }
  return rows;
}
