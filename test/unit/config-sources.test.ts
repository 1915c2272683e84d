import { describe, expect, it } from 'vitest';
import { readAmount } from '../../activities/sources/keyed/display-text.js';
import { joinKey } from '../../activities/sources/keyed/row-key.js';
import { parseMonth } from '../../strategies/dates.js';
import { CONNECTIONS, load, refusal, withStrategies } from './config-files.js';

const west = CONNECTIONS.split('\n')
  .find((line) => line.includes('erp:'))
  .replace('erp:', 'west:');
const twoCentres = (...lines) => withStrategies(...lines).replace('connections:\n', `connections:\n${west}\n`);
const report = (keys) => `r: { from: erp, report: R, table: r, key: [FA], columns: { a: FA }, ${keys} }`;
const out = (columns) => `t: { use: transfer-out, from: erp, columns: { ${columns} } }`;

describe('a list of data centres', () => {
  it('stands for one strategy in each, which waits only for its own', () => {
    const { strategies, joinedViews } = load(
      twoCentres(
        'm: { use: materials, from: [erp, west], orgs: all }',
        't: { use: transfer-out, from: [erp, west], after: m }',
        'u: { use: users, from: cloud, after: m }',
      ),
    );
    expect(strategies['t-west']).toMatchObject({
      group: 't',
      from: 'west',
      table: 'transfer_out_west',
      after: ['m-west'],
    });
    expect(strategies.u.after).toEqual(['m-erp', 'm-west']);
    expect(joinedViews.map(({ name }) => name)).toEqual([
      'material_all',
      'material',
      'transfer_out',
      'transfer_out_counted',
    ]);
  });
});

describe('a snapshot', () => {
  it.each(['t: { use: transfer-out, from: erp, changeDates: [] }', report('model: { a: 1 }')])(
    'needs no reconcile: %s',
    (line) => {
      expect(Object.values(load(withStrategies(line)).strategies)[0].schedules.map(({ job }) => job)).toEqual(['sync']);
    },
  );
});

it.each([
  ['t: { use: transfer-out, from: [] }', 'Name at least one connection'],
  ['t: { use: transfer-out, from: [erp, erp] }', 'named twice'],
  ['t: { use: transfer-out, from: [erp, wset] }', 'strategies.t.from: There is no connection wset. Did you mean west?'],
  ['t: { use: transfer-out, from: [erp] }\n  t-erp: { use: transfer-in, from: erp }', 'the name of another strategy'],
  [
    't: { use: transfer-out, from: [erp] }\n  u: { use: transfer-in, from: erp, table: transfer_out }',
    'already belongs to',
  ],
  ['t: { use: transfer-writeback, from: [erp, west], to: stores, sId: FID }', 'A write-back reads one connection'],
  [out('a: { from: FA, value: 1 }'), 'only one of from, value and sql'],
  [out('a: { sql: FQty * 2 }'), 'Say what MySQL computes'],
  [out('a: { sql: "1) STORED; DROP TABLE t", type: integer }'), 'semicolon'],
  [out('a: { value: abc, type: decimal }'), 'is no decimal'],
  [report('model: { y: "{year}", p: "{month}" }'), 'There is no placeholder {month}'],
  [report('model: { y: "{year}" }'), 'a month at a time'],
  [report('model: { b: "{book}", o: "{org}" }'), 'Use {book} or {org}, not both'],
  [
    'r: { use: account-balances, from: erp, orgs: [2], model: { FACCTBOOKID: { FNumber: 1 } } }',
    'The model has no {book}',
  ],
  ['r: { use: stock-summary, from: erp, columns: { FOWNERNAME: null } }', 'No column reads FOWNERNAME'],
  [report('since: 2026-01'), 'it is one snapshot'],
  [report('model: { d: "{firstDay}" }, since: 2026-13'), 'is not a month'],
  [report('addsUp: [FA]'), 'is not read as a number'],
  ['b: { from: erp, form: F, table: b, key: [FA], changeDates: [FModifyDate], columns: {} }', 'is read whole'],
])('refuses %s', (line, message) => {
  expect(refusal(twoCentres(line))).toContain(message);
});

it('reads placeholders that are not in quotes', () => {
  const { source } = load(withStrategies(report('model: { y: {year}, p: {period} }'))).strategies.r;
  expect(source.model).toEqual({ y: '{year}', p: '{period}' });
});

it('reads months as people type them', () => {
  const typed = ['2026-03', '2026-3', '2026/03', '202603', '2026年3月', '２０２６．３', '2026-03-15'];
  expect(typed.map(parseMonth)).toEqual(typed.map(() => '2026-03'));
});

it('reads a displayed amount only where it is beyond doubt', () => {
  const good = {
    '9,801,360.09': '9801360.09',
    '-110.4': '-110.4',
    '(1,000)': '-1000',
    '12.50-': '-12.50',
    '-￥6,000': '-6000',
    '0': '0',
  };
  expect(Object.keys(good).map(readAmount)).toEqual(Object.values(good));
  expect(['1.234,50', '1,23', '0,123', '12%', '1 000', '--1', '()', '-', '1万'].filter(readAmount)).toEqual([]);
});

it('gives different values different row keys', () => {
  const long = 'x'.repeat(300);
  const keys = [
    ['a|b', 'c'],
    ['a', 'b|c'],
    ['a\\', '|c'],
    ['a', 'b'],
    ['a', 'b '],
    [long, '1'],
    [long, '2'],
  ].map(joinKey);
  expect(new Set(keys.map((key) => key.trimEnd().slice(0, 255))).size).toBe(keys.length);
});
