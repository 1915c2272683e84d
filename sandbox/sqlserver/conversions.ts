// How SQL Server converts a text to a number or a time. It rounds without a word, and fails on what is out of range.
import { SqlError } from './errors.js';

interface Type {
  type: string;
  bytes: number;
  digits: number;
  scale: number;
}

const TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(?:\.(\d{1,7}))?)?$/;

const overflow = (type: string): SqlError => new SqlError(8115, `Arithmetic overflow error converting to ${type}.`);

/** As a whole number of units of the last decimal, with a half rounded away from zero. */
function inUnits(whole: string, fraction: string, scale: number): bigint {
  return BigInt(whole + fraction.padEnd(scale, '0').slice(0, scale)) + (Number(fraction[scale]) >= 5 ? 1n : 0n);
}

function toInteger({ type, bytes }: Type, text: string): string {
  if (!/^\s*[+-]?\d+\s*$/.test(text)) throw new SqlError(245, `Conversion of the value '${text}' to ${type} failed.`);
  const number = BigInt(text);
  if (type === 'bit') return number === 0n ? '0' : '1';
  if (BigInt.asIntN(8 * bytes, number) !== number) throw overflow(type);
  return String(number);
}

function toDecimal({ type, digits, scale }: Type, text: string): string {
  const [, sign, whole, fraction = ''] = /^([+-]?)(\d+)(?:\.(\d*))?$/.exec(text) ?? [];
  if (!whole) throw new SqlError(8114, 'Error converting data type nvarchar to numeric.');
  const units = inUnits(whole, fraction, scale);
  if (units >= (type === 'money' ? 2n ** 63n : 10n ** BigInt(digits))) throw overflow(type);
  const spelled = String(units).padStart(scale + 1, '0');
  const point = spelled.length - scale;
  return (
    (sign === '-' && units > 0n ? '-' : '') + spelled.slice(0, point) + (scale > 0 ? `.${spelled.slice(point)}` : '')
  );
}

function toTime({ type, scale }: Type, text: string): string {
  const [, day = '', time = '00:00:00', fraction = ''] = TIME.exec(text) ?? [];
  const moment = new Date(`${day}T${time}Z`);
  if (!moment.toJSON()?.startsWith(day) || day < '0001' || (type === 'datetime' && fraction.length > 3)) {
    throw new SqlError(241, 'Conversion failed when converting date and/or time from character string.');
  }
  if (type === 'date') return day;
  if (type === 'datetime' && day < '1753') throw new SqlError(242, 'The conversion resulted in an out-of-range value.');
  let units = Number(inUnits('0', fraction, scale));
  if (type === 'datetime') units = Math.round(Math.round(units * 0.3) / 0.3);
  const second = new Date(moment.getTime() + 1000 * Math.floor(units / 10 ** scale)).toJSON().slice(0, 19);
  return second.replace('T', ' ') + (scale > 0 ? `.${String(units % 10 ** scale).padStart(scale, '0')}` : '');
}

/** The value as the server prints it in full. */
export function convert(to: Type, text: string): string {
  if (/int$|^bit$/.test(to.type)) return toInteger(to, text);
  if (to.type === 'float') return String(Number(text));
  return to.type.startsWith('date') ? toTime(to, text) : toDecimal(to, text);
}
