import { expect, onTestFinished, test, vi } from 'vitest';
import { callTaker, strategiesCalled } from '../../activities/owner/trigger.js';
import { CONNECTIONS, load } from './config-files.js';

const TRIGGER = 'trigger: { secret: a-secret-of-some-length }\n';
const SECOND_ERP = CONNECTIONS.match(/^ +erp:.*\n/m)[0]
  .replace('erp:', 'erp2:')
  .replace('a1', 'a2');
const STRATEGIES = `strategies:
  out: { use: transfer-out, from: [erp, erp2] }
  again: { use: transfer-out, from: erp, table: again, views: { '{table}_counted': null } }
  materials: { use: materials, from: erp, orgs: all }
  alive: { use: keep-alive, from: erp }
`;
const config = load(CONNECTIONS + SECOND_ERP + STRATEGIES + TRIGGER);

test.each([
  ['OUT-erp2', undefined, ['out-erp2']],
  ['out', undefined, ['out-erp', 'out-erp2']],
  ['stk_transferout', undefined, ['again', 'out-erp', 'out-erp2']],
  ['STK_TRANSFEROUT', 'erp2', ['out-erp2']],
  ['alive', undefined, []],
  ['constructor', undefined, []],
])('a call for %s from %s syncs %j', (name, from, names) => {
  expect(
    strategiesCalled(config, name, from)
      .map((strategy) => strategy.name)
      .sort(),
  ).toEqual(names);
});

async function signalsFor(calls: number, every: number) {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const signals = [];
  const take = callTaker(config, undefined, async (_, __, call) => void signals.push(call));
  for (let call = 0; call < calls; call++) {
    await take(config.strategies.materials);
    vi.advanceTimersByTime(every);
  }
  return { all: signals.length, atOnce: signals.filter(({ atOnce }) => atOnce).length };
}

test('only the first call of a storm syncs at once, and the owner hears of about one a second', async () => {
  expect(await signalsFor(1000, 10)).toEqual({ all: 12, atOnce: 1 });
  expect(await signalsFor(100, 1000)).toEqual({ all: 100, atOnce: 20 });
  expect(await signalsFor(100, 4000)).toEqual({ all: 100, atOnce: 100 });
});

test('the secret is long, is scrubbed, and crosses no network in clear text', () => {
  const withKeys = (keys: string) => () => load(`${CONNECTIONS}trigger: { ${keys} }`);
  const exposed = 'secret: a-secret-of-some-length, listen: "0.0.0.0:8235"';
  expect(config.secrets).toContain('a-secret-of-some-length');
  expect(withKeys('listen: "127.0.0.1:1"')).toThrow('trigger.secret');
  expect(withKeys('secret: short')).toThrow('at least 12 characters');
  expect(withKeys(exposed)).toThrow(/trigger.listen: .* in clear text/);
  for (const fix of ['allowCleartext: true', 'proxies: [10.0.0.1]', 'tls: { certFile: a, keyFile: b }'])
    expect(withKeys(`${exposed}, ${fix}`)).not.toThrow();
});
