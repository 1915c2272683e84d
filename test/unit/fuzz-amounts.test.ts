// The references are big.js for a number's value, and Intl for how people see it.
import Big from 'big.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAmount } from '../../activities/sources/keyed/display-text.js';
import { checkFit, isStored, toValue, Unfit } from '../../activities/targets/mysql/values.js';
import { attempt, digits, fullWidth, fuzz, joined, maybe, spoilt } from '../support/fuzz.js';

const plain = joined(maybe(fc.constant('-')), digits(1, 22), maybe(joined(fc.constant('.'), digits(1, 12))));
const onTheWire = joined(plain, maybe(joined(fc.constantFrom('e', 'E', 'E+', 'E-'), digits(1, 2))));

const valueOf = (text: string) =>
  attempt(() =>
    Big(text.trim().replace(/^\+(?!-)/, ''))
      .toFixed()
      .replace(/^-0$/, '0'),
  );
const orUndefined = (value) => (value instanceof Unfit ? undefined : value);

test('a number on the wire keeps its value, in one spelling', () => {
  fuzz(onTheWire, (cell) => {
    const value = valueOf(cell);
    expect(toValue(cell, 'decimal')).toBe(value);
    expect(orUndefined(toValue(cell, 'integer'))).toBe(value.includes('.') ? undefined : value);
  });
});

test('a spoilt number is refused, unless it is still a number', () => {
  fuzz(spoilt(plain, [...'+-., *x_１', 'e', '0x']), (cell) => {
    // An exponent of more digits is refused, so that no cell becomes megabytes of zeros.
    if (cell.trim() === '' || /e[+-]?\d{4}/.test(cell)) return;
    expect(orUndefined(toValue(cell, 'decimal'))).toBe(valueOf(cell));
  });
});

test('a stored number equals a cell only if their values are equal', () => {
  const nearby = plain.chain((stored) => fc.tuple(fc.constant(stored), spoilt(fc.constant(stored), '01')));
  fuzz(nearby, ([stored, cell]) => {
    if (valueOf(cell) === undefined) return;
    expect(isStored(stored, toValue(cell, 'decimal') as string, 'decimal')).toBe(Big(stored).eq(cell));
  });
});

test('a number fits a DECIMAL column only if nothing is rounded or cut', () => {
  fuzz(fc.tuple(plain, fc.nat(22), fc.nat(12)), ([cell, wholeDigits, scale]) => {
    const number = Big(cell);
    const fits = number.round(scale).eq(number) && number.abs().lt(Big(10).pow(wholeDigits));
    expect(checkFit(valueOf(cell), { family: 'number', wholeDigits, scale }) instanceof Unfit).toBe(!fits);
  });
});

test('a whole number fits an integer column only within its range', () => {
  const column = fc.tuple(fc.constantFrom(8n, 16n, 24n, 32n, 64n), fc.boolean()).map(([bits, signed]) => {
    const [min, max] = signed ? [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n] : [0n, 2n ** bits - 1n];
    return { family: 'number' as const, wholeDigits: String(max).length, scale: 0, min, max };
  });
  fuzz(fc.tuple(column, fc.nat(3), fc.bigInt(-3n, 3n)), ([capacity, edge, step]) => {
    const number = [capacity.min, capacity.max, 0n, capacity.max * 10n][edge] + step;
    expect(checkFit(String(number), capacity) instanceof Unfit).toBe(number < capacity.min || number > capacity.max);
  });
});

const FORMATS = [
  new Intl.NumberFormat('zh-CN', { maximumFractionDigits: 12 }),
  new Intl.NumberFormat('zh-CN', { minimumFractionDigits: 12, useGrouping: false }),
  ...['CNY', 'USD', 'EUR', 'GBP'].flatMap((currency) =>
    (['standard', 'accounting'] as const).map(
      (currencySign) =>
        new Intl.NumberFormat('en', {
          ...{ style: 'currency', currency, currencySign, currencyDisplay: 'narrowSymbol' },
          maximumFractionDigits: 12,
        }),
    ),
  ),
];
const RESPELLINGS = [
  (text: string) => text,
  (text: string) => ` ${text}\u00a0`,
  (text: string) => text.replace(/^-(.*)/, '$1-'),
  (text: string) => text.replace('-', '−'),
  fullWidth,
];
const shown = fc
  .tuple(plain, fc.constantFrom(...FORMATS), fc.constantFrom(...RESPELLINGS))
  .map(([number, format, respell]) => ({ number, text: respell(format.format(number as `${number}`)) }));

test("a report's amount is read as the number that it shows", () => {
  fuzz(shown, ({ number, text }) => expect(valueOf(readAmount(text) ?? 'refused')).toBe(valueOf(number)));
});

test('a spoilt amount is refused, or its digits and its sign are kept and its commas were thousands', () => {
  const texts = shown.map(({ text }) => text);
  fuzz(spoilt(texts, ',.-()% 万1²½①'), (text) => {
    const read = readAmount(text);
    if (read === undefined) return;
    const narrow = text.replace(/[！-～]/g, (wide) => wide.normalize('NFKC'));
    const body = narrow.replace(/[^\d,.]/g, '');
    expect(read).toBe(`${/[-−(]/.test(narrow) ? '-' : ''}${body.replaceAll(',', '')}`);
    const whole = body.split('.')[0];
    if (body.includes(',')) expect(whole).toBe(BigInt(whole.replaceAll(',', '')).toLocaleString('en'));
    expect(narrow).not.toMatch(/[%万]/);
  });
});

test('an amount with a decimal comma is never read as another number', () => {
  const formats = ['de', 'fr'].map((locale) => new Intl.NumberFormat(locale, { minimumFractionDigits: 2 }));
  const cents = fc.bigInt(-(10n ** 12n), 10n ** 12n).map((count) => Big(String(count)).div(100).toFixed(2));
  fuzz(fc.tuple(cents, fc.constantFrom(...formats)), ([number, format]) =>
    expect(readAmount(format.format(number as `${number}`))).toBeUndefined(),
  );
});
