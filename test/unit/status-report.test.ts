import stringWidth from 'string-width';
import { afterEach, expect, test, vi } from 'vitest';
import { faultProblem, problemOf } from '../../activities/contract/health.js';
import { statusReport } from '../../client/status/report.js';
import { load, withStrategies } from './config-files.js';

const NOW = Date.parse('2026-03-02T01:00:00Z');
const config = load(withStrategies('s: { use: warehouses, from: erp }'));
const NAMES = Array.from({ length: 40 }, (_, index) => `purchase-receipts-${index}`);
config.strategies = Object.fromEntries(NAMES.map((name) => [name, config.strategies.s]));
afterEach(() => void vi.unstubAllEnvs());

function report(language: string) {
  vi.stubEnv('COLUMNS', '80');
  const outage = faultProblem({
    kind: 'Unavailable',
    system: { type: 'kingdee', name: 'erp' },
    message: 'Connection "erp": Kingdee answered HTTP 502.',
  });
  const args = { strategy: NAMES[0], count: 100_000, examples: ['CGRK00000001 (FQty)', 'CGRK00000002 (FQty)'] };
  const strategies = NAMES.map((strategy, index) => {
    const problemDetails = index === 0 ? [problemOf('dead-letters', { key: 'deadLetters', args })] : [outage];
    return {
      ...{ strategy, phase: 'live', jobs: [], rows: 12_345_678, rowsEstimated: true, openDeadLetters: 100_000 },
      ...{ problemDetails, problems: problemDetails.map(({ message }) => message), failing: index > 0 && 'yes' },
      lastGoodSync: '2026-03-02T00:50:00Z',
      lastVerification: { outcome: 'equal', whole: false, at: '2026-03-01T22:00:00Z' },
      paused: index === 1 && { holding: true, until: '2026-03-02T10:00:00Z', by: 'li', reason: '月末结账' },
    };
  });
  const lines = statusReport({ ...config, language }, { strategies, problems: [], problemDetails: [] }, NOW).split(
    '\n',
  );
  expect(lines.filter((line) => stringWidth(line) > 80)).toEqual([]);
  expect(lines.length).toBeLessThan(NAMES.length + 25);
  return lines.join('\n');
}

test('the status of 40 strategies fits 80 columns, says an outage once, and names its zone', () => {
  const english = report('en');
  expect(english).toMatch(/^purchase-receipts-0 +live +10m ago +~12,345,678 +100,000 +equal\* 3h$/m);
  expect(english).toContain('paused, until 2026-03-02 18:00:00, by li: 月末结账');
  expect(english).toMatch(/^ +kdflow dead-letters purchase-receipts-0$/m);
  expect(english.match(/502/g)).toHaveLength(1);
  expect(english).toContain('Times are in Asia/Shanghai.');

  const chinese = report('zh');
  expect(chinese).toMatch(/^purchase-receipts-2 +故障 +10分钟前 +~12,345,678 +100,000 +一致\* 3小时前$/m);
  expect(chinese.replaceAll('\n', '')).toMatch(
    /另有 ?37 ?个）：金蝶（erp）无法访问或响应异常。 +技术详情：.*502.*处理办法/,
  );
});
