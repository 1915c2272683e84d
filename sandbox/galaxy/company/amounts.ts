/** The company keeps amounts and quantities as whole hundredths, and exchange rates as ten-thousandths. */

export const RATE_ONE = 10_000n;

export const total = <T>(items: Iterable<T>, of: (item: T) => bigint): bigint => {
  let sum = 0n;
  for (const item of items) sum += of(item);
  return sum;
};

export const abs = (value: bigint): bigint => (value < 0n ? -value : value);
export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);

/** `value` × `part` / `whole`, rounded half away from zero. */
export function share(value: bigint, part: bigint, whole: bigint): bigint {
  const size = (2n * abs(value * part) + abs(whole)) / (2n * abs(whole));
  return value * part < 0n === whole < 0n ? size : -size;
}

export const atRate = (amount: bigint, rate: bigint): bigint => share(amount, rate, RATE_ONE);

/** Divides an amount in proportion to the weights. The last one that has a weight takes what rounding leaves. */
export function spread(amount: bigint, weights: bigint[]): bigint[] {
  const whole = total(weights, (weight) => weight);
  const parts = weights.map((weight) => (whole ? share(amount, weight, whole) : 0n));
  const last = weights.findLastIndex(Boolean);
  return parts.map((part, index) => (index === last ? part + amount - total(parts, (other) => other) : part));
}

export function exact(value: bigint, places = 2): string {
  const digits = String(abs(value)).padStart(places + 1, '0');
  return `${value < 0n ? '-' : ''}${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

export function parseExact(text: string, places = 2): bigint {
  const [whole = '', fraction = ''] = text.split('.');
  if (fraction.length > places) throw new Error(`${text} has more than ${places} decimal places`);
  return BigInt(whole + fraction.padEnd(places, '0'));
}

/** As Kingdee writes a decimal: `10.0`, `10.5`, `10.55`. */
export const decimalCell = (value: bigint, places = 2): string =>
  value === 0n ? '0.0' : exact(value, places).replace(/(\.\d+?)0+$/, '$1');
