import { expect, test } from 'vitest';
import { load, refusal, withStrategies } from './config-files.js';

const lines = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n));
const withCodes = (count: number, columns = 'a: { from: FNOTE, codeMap: old }') =>
  withStrategies(`s: { use: transfer-out, from: erp, columns: { ${columns} } }`) +
  ['codeMaps:', '  old:', '    codes:', ...lines(count, (n) => `      M${n}: N${n}`)].join('\n');

test('a code map may have 50,000 codes', () => {
  const { codeMap } = load(withCodes(50_000)).strategies.s.columns.find(({ name }) => name === 'a');
  expect(Object.keys(codeMap.codes)).toHaveLength(50_000);
  expect(codeMap.codes.M49999).toBe('N49999');
});

test('hundreds of strategies may share one anchor', () => {
  const others = lines(300, (n) => `s${n}: { <<: *usual, table: t${n} }`);
  const { strategies } = load(withStrategies('first: &usual { use: warehouses, from: erp }', ...others));
  expect(strategies.s299).toMatchObject({ from: 'erp', table: 't299' });
});

test.each([
  ['200,000 codes', () => withCodes(200_000), 'kdflow.yaml: This file is over the limit of 2 MB. For a long list'],
  [
    'a map that many columns store',
    () => withCodes(6000, lines(9, (n) => `c${n}: { from: FNOTE, codeMap: old }`).join()),
    "strategies.s.columns.c8.codeMap: With this one, the strategy's code maps have 54,000 codes, and the limit is 50,000.",
  ],
  [
    '1,001 columns',
    () => withStrategies(`s: { form: X, from: erp, table: t, columns: { ${lines(1001, (n) => `c${n}: F${n}`)} } }`),
    'strategies.s.columns: There are 1,001 columns, and the limit is 1,000.',
  ],
  [
    '1,001 strategies',
    () => withStrategies(...lines(1001, (n) => `s${n}: { use: warehouses, from: erp, table: t${n} }`)),
    'strategies: There are 1,001 strategies, and the limit is 1,000.',
  ],
  [
    'aliases that stand for millions of values',
    () => `a: &a [${lines(5000, String)}]\nb: [${lines(900, () => '*a')}]`,
    'cannot be expanded',
  ],
])('a config is refused for %s', (_, yaml, message) => {
  expect(refusal(yaml())).toContain(message);
});
