import type { Value } from './values.js';

const [FIRST, SECOND] = [0x85ebca6b | 0, 0xc2b2ae35 | 0];
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/**
 * Gives each row a digest of eight characters, which only has to tell it from an edit of it. A library's hash of the
 * whole row took a tenth of a load's CPU; this one hashes a value only when it differs from the one above.
 */
export function rowDigester(width: number): (row: Value[]) => string {
  const hashes = new Int32Array(2 * width);
  let above: Value[] = [];
  return (row) => {
    let first = 0;
    let second = 0;
    for (let column = 0; column < width; column++) {
      if (row[column] !== above[column]) hashValue(row[column] ?? '', hashes, 2 * column);
      first = stir(first, hashes[2 * column]!, FIRST);
      second = stir(second, hashes[2 * column + 1]!, SECOND);
    }
    above = row;
    return lettersOf(first) + lettersOf(second);
  };
}

export const digestOfRow = (row: Value[]): string => rowDigester(row.length)(row);

const stir = (hash: number, more: number, odd: number): number => Math.imul(hash ^ (hash >>> 15) ^ more, odd);

function hashValue(value: string, hashes: Int32Array, at: number): void {
  const { length } = value;
  let first = stir(1, length, FIRST);
  let second = stir(1, length, SECOND);
  for (let index = 0; index < length; index++) {
    const code = value.charCodeAt(index);
    first = stir(first, code, FIRST);
    second = stir(second, code, SECOND);
  }
  hashes[at] = first;
  hashes[at + 1] = second;
}

/** The highest 24 bits, which are the best stirred. */
function lettersOf(hash: number): string {
  const letter = (shift: number): number => LETTERS.charCodeAt((hash >>> shift) & 63);
  return String.fromCharCode(letter(26), letter(20), letter(14), letter(8));
}
