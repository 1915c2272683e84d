import { randomBytes } from 'node:crypto';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeBook } from '../../activities/spreadsheet/book.js';
import { date, number, text } from '../../activities/spreadsheet/cells.js';
import { covers, sameSelection } from '../../activities/contract/requests.js';
import { readJobInput } from '../../activities/owner/requests.js';
import { load, mirror, refusal, withStrategies } from './config-files.js';

const config = load(
  withStrategies('out: { use: transfer-out, from: erp }', 'materials: { use: materials, from: erp, orgs: all }'),
);
const request = (kind, options, strategy = 'out') => readJobInput(config, kind, { strategy, ...options }).request;

test('a month is read as people type it, and ends where the next begins', () => {
  for (const month of ['2026-3', '2026/03', '202603', 202603, '2026年3月', ' ２０２６－０３ ']) {
    expect(request('verify', { month }), String(month)).toMatchObject({
      ...{ month: '2026-03', by: 'FDate' },
      ...{ from: '2026-03-01 00:00:00', to: '2026-04-01 00:00:00' },
    });
  }
  expect(request('prove', { month: '2026-12' }).to).toBe('2027-01-01 00:00:00');
  expect(() => request('prove', {})).toThrow('Say which month');
  expect(() => request('verify', { month: '' })).toThrow('is not a month');
  expect(() => request('verify', { month: '2026-03' }, 'materials')).toThrow('has no business date');
});

test('a range of business dates and one of change dates are never taken for each other', () => {
  const [march, changed, quarter, recent, all] = [
    { month: '2026-03' },
    { from: '2026-03-01', to: '2026-03-31' },
    { datedFrom: '2026-01-01', datedTo: '2026-03-31' },
    { days: 3650 },
    {},
  ].map((options) => request('reconcile', options));

  expect([changed, quarter, recent, all].map((failed) => covers(march, failed))).toEqual([false, false, false, false]);
  expect([changed, quarter, recent, all].map((done) => covers(done, march))).toEqual([false, true, false, true]);
  expect(sameSelection(march, changed)).toBe(false);
  expect(sameSelection(request('prove', { month: '2026-03' }), request('prove', { month: '2026-03', by: 'FID' }))).toBe(
    false,
  );
});

test('a column is summed only with its unit or its currency', () => {
  const own = (columns, more = '') =>
    `s: { from: erp, form: F, billKey: FID, table: t, columns: { q: { from: FQty, type: decimal }, a: { from: FAmount, type: decimal }, ${columns} } ${more} }`;
  expect(mirror(own('c: FSettleCurrId.FNumber, o: FSaleOrgId.FNumber')).totals).toEqual({
    by: ['o'],
    sums: { a: ['c'] },
  });
  expect(mirror(own('u: FUnitID.FNumber, b: FBaseUnitID.FNumber')).totals.sums).toEqual({ q: ['u'] });
  expect(refusal(withStrategies(own('u: FUnitID', ', totals: { sums: { u: [] } }')))).toContain('u is text');

  for (const columns of ['FUnitID_FNumber: null', 'FQty: { from: FQty, type: text }']) {
    expect(mirror(`out: { use: transfer-out, from: erp, columns: { ${columns} } }`).totals.sums).toEqual({});
  }
});

test('what Excel would change stays text', () => {
  const values = ['123456789012.345', '1234567890123.456', '0.0000000001', '-100000000000000000000'];
  expect(values.map((value) => number(value).value)).toEqual([123456789012.345, values[1], 1e-10, values[3]]);
  const dates = ['2026-03-01 08:00:00.5', '1753-01-01 00:00:00', '2026-03-01 08:00:00.1234'];
  expect(dates.map((value) => date(value).value)).toEqual([new Date('2026-03-01T08:00:00.5Z'), dates[1], dates[2]]);
});

test('a workbook reads its rows no faster than its destination takes them', async () => {
  const ROWS = 3000;
  let read = 0;
  async function* rows() {
    for (; read < ROWS; read++) yield [text(randomBytes(3000).toString('base64'))];
  }
  const stuck = new Writable({ write() {} });
  const writing = writeBook(stuck, { language: 'en', footer: '', mostRows: 500 }, (book) =>
    book.list('L', [text('H')], rows()),
  );

  for (let before = 0; read === 0 || read > before; await sleep(200)) before = read;
  expect(read).toBeLessThan(ROWS);
  stuck.destroy();
  await expect(writing).rejects.toThrow('Premature close');
});
