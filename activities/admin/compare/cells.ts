// Holds a cell of the old table against the mirror's, and allows for the ways in which other tools store values.
import Big from 'big.js';
import type { ColumnType } from '../../../strategies/model.js';
import type { ColumnShape } from '../../targets/mysql/table-shape.js';
import { spelled, type Value } from '../../targets/mysql/values.js';
import type { Habit } from './model.js';

/** `cut`: the old column cannot hold Kingdee's value, and has what is left of it. */
export type CellVerdict = 'same' | Habit | 'cut' | 'stale';

export const NUMBER = /^-?\d+(\.\d+)?$/;
const WITH_COMMAS = /^-?\d{1,3}(,\d{3})+(\.\d+)?$/;
/** What tools write where they have no date. */
const NO_DATE = /^(0000-00-00|(0001|1900|1970)-01-01)([ T]0[08]:00:00(\.0+)?)?$/;
/** PHP prints a double with this many digits. */
const DOUBLE_DIGITS = 14;
const HALF_A_CENT = '0.005';
const SECOND = 1000;

/** The shortest decimal that a FLOAT would store as this one. */
function shortestFloat(stored: number): string {
  for (let digits = 1; ; digits++) {
    const short = stored.toPrecision(digits);
    if (digits === 9 || Math.fround(Number(short)) === Math.fround(stored)) return short;
  }
}

/** The old table's value as the mirror would spell it. */
export function readerOf(type: ColumnType, old: ColumnShape): (stored: Value) => Value {
  const [isFloat, isDouble] = [old.type.startsWith('float'), old.type.startsWith('double')];
  return (stored) => {
    const text = stored?.trim();
    if (!text) return null;
    if (type.startsWith('date')) return NO_DATE.test(text) ? null : spelled(text.replaceAll('/', '-'), 'datetime');
    if (type === 'boolean') return /^true$/i.test(text) ? '1' : /^false$/i.test(text) ? '0' : spelled(text, 'decimal');
    if (isFloat) return spelled(shortestFloat(Number(text)), 'decimal');
    if (isDouble) return spelled(type === 'decimal' ? Number(text).toPrecision(15) : text, 'decimal');
    if (type.endsWith('text')) return text;
    const number = spelled(WITH_COMMAS.test(text) ? text.replaceAll(',', '') : text, 'decimal');
    return type === 'id' && number === '0' ? null : number;
  };
}

/** The mirror's value in that spelling. */
export const exact = (stored: Value, type: ColumnType): Value =>
  type.endsWith('text') ? stored?.trim() || null : spelled(stored, type === 'date' ? 'datetime' : type);

export function judgeOf(type: ColumnType, shape: ColumnShape): (mirror: Value, old: Value) => CellVerdict {
  const { capacity } = shape;
  const read = readerOf(type, shape);
  const [isFloat, isDouble] = [shape.type.startsWith('float'), shape.type.startsWith('double')];
  const isNumeric = capacity.family === 'number' || isFloat || isDouble;
  const declaredScale = /^(?:float|double)\(\d+,(\d+)\)/.exec(shape.type)?.[1];
  const scale = capacity.family === 'number' ? capacity.scale : declaredScale && Number(declaredScale);

  function ofNumbers(mirror: string, old: string, stored: string): CellVerdict {
    if (!NUMBER.test(mirror) || !NUMBER.test(old)) return 'stale';
    if (isFloat && Math.fround(Number(mirror)) === Math.fround(Number(stored))) return 'float';
    // A DECIMAL column holds what it was given, and an id is never near enough.
    const viaDouble = isDouble || (capacity.family === 'text' && type === 'decimal');
    const digits = (text: string): string => Number(text).toPrecision(DOUBLE_DIGITS);
    const isNear =
      type === 'decimal'
        ? digits(mirror) === digits(old) && Big(mirror).minus(old).abs().lt(HALF_A_CENT)
        : Number(mirror) === Number(old);
    if (viaDouble && isNear) return 'float';
    if (typeof scale !== 'number') return 'stale';
    return [Big.roundHalfUp, Big.roundDown].some((way) => Big(mirror).round(scale, way).eq(old)) ? 'cut' : 'stale';
  }

  function ofTimes(mirror: string, old: string): CellVerdict {
    const [a, b] = [mirror, old].map((time) => Date.parse(`${time.replace(' ', 'T')}Z`)) as [number, number];
    // Some servers round the fraction, and others drop it.
    const step = SECOND / 10 ** Math.max(old.length - 20, 0);
    const keepsFraction = capacity.family === 'datetime' && capacity.decimals >= 3 && step < SECOND;
    if (!keepsFraction && [Math.floor, Math.round].some((way) => way(a / step) * step === b)) return 'milliseconds';
    return old === `${mirror.slice(0, 10)} 00:00:00` && capacity.family !== 'datetime' ? 'cut' : 'stale';
  }

  function ofTexts(mirror: string, old: string, stored: string): CellVerdict {
    const number = isNumeric && spelled(mirror, 'decimal')!;
    // As a number, the code 001 has lost its zeros.
    if (number && number === spelled(old, 'decimal')) return /^0\d/.test(mirror) ? 'cut' : 'spelling';
    if (number) return ofNumbers(number, spelled(old, 'decimal')!, stored);
    if (capacity.family !== 'text') return 'stale';
    const [whole, kept] = [[...mirror].slice(0, capacity.characters).join('').trimEnd(), old];
    const withoutRare = (text: string): string => text.replace(/[\u{10000}-\u{10FFFF}?]+/gu, '?');
    return whole === kept || (shape.charset !== 'utf8mb4' && withoutRare(whole) === withoutRare(kept))
      ? 'cut'
      : 'stale';
  }

  const isOwnKind = type.startsWith('date') ? capacity.family !== 'text' : !type.endsWith('text') && isNumeric;
  return (ofMirror, stored) => {
    if (ofMirror === stored) return 'same';
    const isNoDate = type.startsWith('date') && NO_DATE.test(ofMirror ?? '');
    const [mirror, old] = [isNoDate ? null : exact(ofMirror, type), read(stored)];
    if (mirror === old && mirror !== null && (isFloat || isDouble))
      return exact(stored, type) === mirror ? 'same' : 'float';
    if (mirror === old) return mirror === null ? 'blank' : isOwnKind ? 'same' : 'spelling';
    // PHP writes false as nothing, and a column that may not be NULL has 0.
    if (mirror === null || old === null)
      return (mirror ?? old) === '0' && (isNumeric || !type.endsWith('text')) ? 'blank' : 'stale';
    if (type.startsWith('date')) return ofTimes(mirror, old);
    return (type.endsWith('text') ? ofTexts : ofNumbers)(mirror, old, stored!);
  };
}
