// Turns Kingdee's cells into column values. A value is text in one spelling, so equal values compare equal.
import type { ColumnType } from '../../../strategies/model.js';
import { because, type ReasonKey, type ReasonPart } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { Stored } from '../../databases/mysql/database.js';
import type { Cell } from '../../sources/source.js';
import type { Capacity } from './table-shape.js';

export type Value = string | null;

/** Why a cell cannot be stored, in words that do not quote it. */
export class Unfit {
  readonly reason: Text;

  constructor(key: ReasonKey, ...parts: ReasonPart[]) {
    this.reason = because(key, ...parts);
  }
}

export const MASKED: Unfit = new Unfit('masked');

export function toValue(cell: Cell, type: ColumnType): Value | Unfit {
  if (cell === null) return null;
  // A table may keep its flags in any integer column.
  const text = String(type === 'integer' && typeof cell === 'boolean' ? Number(cell) : cell);
  if (text.trim() === '') return null;
  // Kingdee gives an empty reference the id 0.
  return type === 'id' && text === '0' ? null : SPELLINGS[type](text);
}

/** Whether the table holds this value. Here a blank or a zero is not NULL: someone put it there. */
export function isStored(stored: Stored, value: Value, type: ColumnType): boolean {
  if (stored === null || value === null) return stored === value;
  return String(stored) === value || spelled(stored, type) === value;
}

/** A stored value in the one spelling, or as it is if it has none. */
export function spelled(stored: Stored, type: ColumnType): Value {
  if (stored === null) return null;
  const value = SPELLINGS[type === 'id' || type === 'boolean' ? 'integer' : type](String(stored));
  return value instanceof Unfit ? String(stored) : value;
}

const ID = /^-?[1-9]\d*$/;

const SPELLINGS: Record<ColumnType, (text: string) => string | Unfit> = {
  text: asText,
  longtext: asText,
  id: (text) => (ID.test(text) ? text : new Unfit('notAnId')),
  integer: (text) => {
    const number = asDecimal(text);
    return number instanceof Unfit || !number.includes('.') ? number : new Unfit('notWhole');
  },
  decimal: asDecimal,
  datetime: asDateTime,
  date: (text) => {
    const time = asDateTime(text);
    if (time instanceof Unfit) return time;
    return time.endsWith(' 00:00:00') ? time.slice(0, 10) : new Unfit('hasTime');
  },
  boolean: (text) => (/^(true|1)$/i.test(text) ? '1' : /^(false|0)$/i.test(text) ? '0' : new Unfit('notAFlag')),
};

function asText(text: string): string | Unfit {
  return text.isWellFormed() ? text : new Unfit('halfCharacter');
}

const USUAL_NUMBER = /^(0|-?[1-9]\d*)(\.\d+)?$/;

function withoutLastZeros(text: string): string {
  let end = text.length;
  while (text[end - 1] === '0') end--;
  return text.slice(0, text[end - 1] === '.' ? end - 1 : end);
}

/** No exponent, sign of zero, or needless zeros. */
function asDecimal(text: string): string | Unfit {
  if (USUAL_NUMBER.test(text)) return text.includes('.') ? withoutLastZeros(text) : text;
  const [, sign, whole = '', fraction = '', exponent] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text.trim()) ?? [];
  if (whole + fraction === '') {
    return /^\*+$/.test(text) ? MASKED : new Unfit('notANumber');
  }
  const point = whole.length + Number(exponent ?? 0);
  const digits = '0'.repeat(Math.max(-point, 0)) + (whole + fraction).padEnd(point, '0');
  const before = digits.slice(0, Math.max(point, 0)).replace(/^0+/, '') || '0';
  const after = digits.slice(Math.max(point, 0)).replace(/0+$/, '');
  const number = after ? `${before}.${after}` : before;
  return sign === '-' && number !== '0' ? `-${number}` : number;
}

const DAY_OF_EVERY_MONTH = /-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$/;

/** As Kingdee spells nearly all: on a day that every month has, and with no needless zeros. */
const USUAL_TIME = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d*[1-9])?$/;

const isRealDay = (day: string): boolean =>
  DAY_OF_EVERY_MONTH.test(day) || new Date(day).getUTCDate() === Number(day.slice(8));

/** Wall-clock time stays as it is: it never passes through a time zone. */
function asDateTime(text: string): string | Unfit {
  if (USUAL_TIME.test(text)) return [text.slice(0, 10), text.slice(11)].join(' ');
  const [, day, time = '00:00:00', fraction = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(?:\.(\d+))?)?$/.exec(text.trim()) ?? [];
  if (!day || !isRealDay(day)) return new Unfit('notADate');
  // A join gives one flat string, which is smaller to keep than the parts of a template.
  return [day, fraction ? withoutLastZeros(`${time}.${fraction}`) : time].join(' ');
}

/** MySQL rounds numbers and times, and trims spaces, without an error in any mode. So fit is checked here. */
export function checkFit(value: string, capacity: Capacity): string | Unfit {
  switch (capacity.family) {
    case 'text': {
      const { characters, bytes, keepsTrailingSpaces } = capacity;
      if (value.length * 3 > bytes && Buffer.byteLength(value) > bytes && characters * 4 > bytes) {
        return new Unfit('tooManyBytes', bytes);
      }
      if (value.length > characters && [...value].length > characters) {
        return new Unfit('tooManyCharacters', characters);
      }
      return keepsTrailingSpaces || !value.endsWith(' ') ? value : new Unfit('endsInSpace');
    }
    case 'number': {
      const { wholeDigits, scale, min, max } = capacity;
      const point = value.indexOf('.');
      if (point >= 0 && value.length - point - 1 > scale) return new Unfit('tooManyDecimals', scale);
      const sign = value[0] === '-' ? 1 : 0;
      const digits = value[sign] === '0' ? 0 : (point < 0 ? value.length : point) - sign;
      const nearLimit = max !== undefined && (digits === wholeDigits || sign > 0);
      const outOfRange = digits > wholeDigits || (nearLimit && (BigInt(value) > max || BigInt(value) < min!));
      return outOfRange ? new Unfit('outOfRange') : value;
    }
    case 'datetime':
      return value.length - 20 > capacity.decimals ? new Unfit('tooFine') : value;
    default:
      return value;
  }
}
