import fc from 'fast-check';
import stringWidth from 'string-width';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { showZonedTime, zoneOf } from '../../activities/contract/times.js';
import { table, upright } from '../../client/table.js';

beforeEach(() => void vi.stubEnv('COLUMNS', '80'));
afterEach(() => void vi.unstubAllEnvs());

const sorted = (text: string) => [...text.replace(/\s/g, '')].sort().join('');

test('any table fits 80 columns, with every character and every id whole', () => {
  const id = fc.stringMatching(/^[A-Z]{2,4}[-_]?\d{6,36}$/);
  const piece = fc.oneof(
    id,
    fc.stringMatching(/^[调拨单据物料，。]{1,50}$/),
    fc.stringMatching(/^( [a-z]{1,9}){1,12} $/),
  );
  const cell = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join('的'));
  const rows = fc.integer({ min: 1, max: 7 }).chain((length) => {
    return fc.array(fc.array(cell, { minLength: length, maxLength: length }), { minLength: 1, maxLength: 3 });
  });
  fc.assert(
    fc.property(rows, (cells) => {
      const drawn = table(
        cells[0].map(() => '#'),
        cells,
        '  ',
      );
      expect(drawn.split('\n').filter((line) => stringWidth(line) > 80)).toEqual([]);
      expect(sorted(drawn.replace(/#:?/g, ''))).toBe(sorted(cells.flat().join('')));
      for (const whole of cells.join(' ').match(/[A-Z][-\w]+/g) ?? []) expect(drawn).toContain(whole);
    }),
  );
});

test('columns line up with Chinese, a column with no room goes under its row, and a wider terminal is used', () => {
  const head = ['Bill', 'Job', 'Result'];
  const rows = [['调拨单'.repeat(3), 'j'.repeat(40), 'It read '.repeat(6).trim()]];
  expect(table(head, rows).split('\n')).toEqual([
    `Bill${' '.repeat(16)}Job`,
    `${rows[0][0]}  ${rows[0][1]}`,
    `  Result: ${rows[0][2]}`,
  ]);
  vi.stubEnv('COLUMNS', '120');
  expect(table(head, rows).split('\n')[1]).toBe(rows[0].join('  '));
});

test('records that do not fit side by side go on in another table', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((letter) => letter.repeat(30));
  const drawn = upright(
    ['', '1', '2', '3'],
    [
      ['id', a, b, c],
      ['same', 'x', undefined, undefined],
    ],
  );
  expect(drawn.split('\n').slice(1)).toEqual([`id    ${a}  ${b}`, 'same  x', '', '    3', `id  ${c}`]);
});

test("a time is shown in its strategies' zone, or the first connection's where they differ", () => {
  const connections = {
    hub: { name: 'hub' },
    east: { name: 'east', timeZone: 'Asia/Shanghai' },
    west: { name: 'west', timeZone: 'America/Los_Angeles' },
  };
  const [east, west] = [{ from: 'east' }, { from: 'west' }];
  const config = { connections, strategies: { west, east } };
  expect(showZonedTime('2026-02-28T16:00:00Z', zoneOf(config))).toBe('2026-03-01 00:00:00 Asia/Shanghai');
  expect(showZonedTime('2026-02-28T16:00:00Z', zoneOf(config, [west]))).toBe('2026-02-28 08:00:00 America/Los_Angeles');
});
