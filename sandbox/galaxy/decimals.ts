/** Exact arithmetic on decimal cells. A cell that holds no number, such as `***`, counts as 0. */
import { NUMBER, type Cell } from './values.js';

const PLACES = 10;
const ONE = 10n ** BigInt(PLACES);

function scaled(cell: Cell): bigint {
  const text = typeof cell === 'number' ? String(cell) : cell;
  if (typeof text !== 'string' || !NUMBER.test(text)) return 0n;
  const [whole = '', fraction = ''] = text.split('.');
  return BigInt(whole + fraction.padEnd(PLACES, '0').slice(0, PLACES));
}

/** Rounds half away from zero, and keeps one decimal place at least, as Kingdee writes `10.0`. */
function written(value: bigint, places = PLACES): string {
  const step = 10n ** BigInt(PLACES - places);
  const size = (((value < 0n ? -value : value) + step / 2n) / step) * step;
  const fraction = String(size % ONE).padStart(PLACES, '0');
  return `${value < 0n && size > 0n ? '-' : ''}${size / ONE}.${fraction.replace(/(?<=.)0+$/, '')}`;
}

export const sum = (...cells: Cell[]): string => written(cells.reduce<bigint>((all, cell) => all + scaled(cell), 0n));
export const minus = (a: Cell, b: Cell): string => written(scaled(a) - scaled(b));
export const times = (a: Cell, b: Cell, places?: number): string => written((scaled(a) * scaled(b)) / ONE, places);
export const divided = (a: Cell, b: Cell, places?: number): string =>
  written((scaled(a) * ONE) / (scaled(b) || ONE), places);
export const exceeds = (a: Cell, b: Cell): boolean => scaled(a) > scaled(b);
