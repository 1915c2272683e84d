// What counts as the same value in another tool's table, and what does not.
import { expect, test } from 'vitest';
import { judgeOf } from '../../activities/admin/compare/cells.js';

const text = (characters, charset = 'utf8mb4') => ({
  type: 'varchar',
  charset,
  capacity: { family: 'text', characters },
});
const OLD = {
  float: { type: 'float', capacity: { family: 'other' } },
  double: { type: 'double', capacity: { family: 'other' } },
  cents: { type: 'decimal(18,2)', capacity: { family: 'number', scale: 2 } },
  int: { type: 'int', capacity: { family: 'number', scale: 0 } },
  seconds: { type: 'datetime', capacity: { family: 'datetime', decimals: 0 } },
  millis: { type: 'datetime(3)', capacity: { family: 'datetime', decimals: 3 } },
  date: { type: 'date', capacity: { family: 'date' } },
  text: text(30),
  short: text(3, 'utf8mb3'),
};

test.each([
  ['decimal', '19.9900000000', 'float', '19.989999771118164', 'float'],
  ['decimal', '1234567.89', 'float', '1234567.875', 'float'],
  ['decimal', '19.99', 'float', '19.979999542236328', 'stale'],
  ['decimal', '0.3', 'double', '0.30000000000000004', 'float'],
  ['decimal', '123456789012.01', 'double', '123456789012.02', 'stale'],
  ['decimal', '1234567890123.01', 'double', '1234567890123.02', 'stale'],
  ['decimal', '0.00001', 'text', '1.0E-5', 'spelling'],
  ['decimal', '1234.5', 'text', '1,234.50', 'spelling'],
  ['decimal', '12', 'text', '12abc', 'stale'],
  ['decimal', '1.5000000000', 'cents', '1.50', 'same'],
  ['decimal', '1.505', 'cents', '1.51', 'cut'],
  ['decimal', '1.505', 'cents', '1.52', 'stale'],
  ['decimal', '0.4', 'int', '0', 'cut'],
  ['decimal', '5', 'cents', null, 'stale'],
  ['id', null, 'int', '0', 'blank'],
  ['id', '1234567890123456789', 'text', '1234567890123456788', 'stale'],
  ['boolean', '0', 'text', '', 'blank'],
  ['boolean', '1', 'text', 'True', 'spelling'],
  ['boolean', '1', 'text', '', 'stale'],
  ['datetime', '2026-03-31 23:59:59.647', 'seconds', '2026-03-31 23:59:59', 'milliseconds'],
  ['datetime', '2026-03-31 23:59:59.647', 'seconds', '2026-04-01 00:00:00', 'milliseconds'],
  ['datetime', '2026-03-31 23:59:59.347', 'seconds', '2026-04-01 00:00:00', 'stale'],
  ['datetime', '2026-03-31 08:00:00.647', 'millis', '2026-03-31 08:00:00.000', 'milliseconds'],
  ['datetime', '2026-03-31 08:00:00.647', 'millis', '2026-03-31 08:00:00.600', 'stale'],
  ['datetime', '2026-03-31 08:00:00.640', 'text', '2026-03-31T08:00:00.64', 'spelling'],
  ['datetime', '2026-03-31 08:00:00.000', 'date', '2026-03-31', 'cut'],
  ['date', '2026-03-31', 'seconds', '2026-03-31 00:00:00', 'same'],
  ['datetime', null, 'seconds', '0000-00-00 00:00:00', 'blank'],
  ['text', null, 'text', ' ', 'blank'],
  ['text', null, 'text', '0', 'stale'],
  ['text', 'ab', 'text', 'AB', 'stale'],
  ['text', 'abcd', 'text', 'abc', 'stale'],
  ['text', 'abcd', 'short', 'abc', 'cut'],
  ['text', '𠮷田', 'short', '?田', 'cut'],
  ['text', '100', 'int', '100', 'same'],
  ['text', '001', 'int', '1', 'cut'],
  ['text', '001', 'text', '1', 'stale'],
])('the %s %j against the %s %j is %s', (type, mirror, column, old, verdict) => {
  expect(judgeOf(type, OLD[column])(mirror, old)).toBe(verdict);
});
