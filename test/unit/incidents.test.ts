// One cause is one notice and one recovery, however many strategies it strikes.
import { expect, test } from 'vitest';
import { faultProblem, problemOf } from '../../activities/contract/health.js';
import { followIncidents, noteHubOutage } from '../../activities/contract/incidents.js';

const NAMES = Array.from({ length: 35 }, (_, index) => `s${index}`);
const stale = (quiet = false) => problemOf('stale', { key: 'stale', args: { age: 1 } }, { quiet });
const differs = problemOf('differs', { key: 'differs', args: { strategy: 's', count: 1, examples: ['A1'] } });

function installation() {
  const seen = Object.fromEntries(
    NAMES.map((strategy) => [strategy, { strategy, from: 'erp', problems: [], retrying: false }]),
  );
  const self = {
    now: 1,
    incidents: [],
    told: [],
    /** Each change is followed by a round. */
    set(name: string, change: object) {
      Object.assign(seen[name], change);
      const next = followIncidents(JSON.parse(JSON.stringify(self.incidents)), Object.values(seen), ++self.now);
      self.incidents = next.incidents;
      self.told.push(...next.told);
      self.now += 1;
    },
    fail: (name: string, kind: string, message: string) =>
      self.set(name, { problems: [faultProblem({ kind, message }, self.now)], retrying: kind === 'Unavailable' }),
    heal: (name: string) => self.set(name, { problems: [], retrying: false, lastGoodSync: self.now }),
    events: () => self.told.map(({ event, strategies }) => `${event} ${strategies[0]}`),
  };
  return self;
}

test.each([
  ['Unavailable', (n) => `Connection "erp": Kingdee answered HTTP ${500 + (n % 4)}.`],
  ['Unavailable', (n) => `MySQL "warehouse": the connections for s${n} have all been busy.`],
  ['Unavailable', (n) => `SQL Server "stores" (db:1433) cannot serve requests just now (error 1 on t${n}).`],
  ['Unavailable', () => 'The receiver "wms" answered HTTP 503.'],
  ['Credentials', () => 'Connection "erp": Kingdee refused the login: "no".'],
  ['Outdated', (n) => `This worker's config for s${n} differs from the one that was applied, so it waits.`],
  ['NoRows', (n) => `Kingdee gives no rows at all. If there truly are none, run: kdflow sync s${n} --allow-empty`],
])('%s, met by 35 strategies in turn, is told once and ends once (%#)', (kind, message) => {
  const site = installation();
  for (const round of [0, 1]) NAMES.forEach((name, index) => site.fail(name, kind, message(index + round)));
  NAMES.toReversed().forEach(site.heal);
  expect(site.events()).toEqual(['failing s0', 'recovered s0']);
  expect(site.told[1].strategies).toEqual(NAMES);
  expect(site.incidents).toEqual([]);
});

const DOWN = 'Connection "erp": no answer.';

test('a lasting fault of one strategy does not hide a later outage, nor one connection another', () => {
  const site = installation();
  site.fail('s0', 'Unavailable', DOWN);
  for (const name of ['s1', 's2']) site.heal(name);
  for (const name of ['s1', 's2']) site.fail(name, 'Unavailable', DOWN);
  site.fail('s3', 'Unavailable', 'Connection "west": no answer.');
  for (const name of ['s1', 's2']) site.heal(name);
  expect(site.events()).toEqual(['failing s0', 'failing s1', 'failing s3', 'recovered s1']);
});

test('the recovery waits for those that still try, but not for one that runs only at night', () => {
  const site = installation();
  for (const name of ['s0', 's1', 's2']) site.fail(name, 'Unavailable', DOWN);
  site.set('s2', { retrying: false });
  site.heal('s0');
  site.set('s1', { problems: [] });
  expect(site.events()).toEqual(['failing s0']);
  site.heal('s1');
  site.set('s2', { retrying: true });
  expect(site.events()).toEqual(['failing s0', 'recovered s0']);
  expect(site.told[1].means.en).toMatch(/except .*: s2\.$/);

  site.fail('s2', 'Unavailable', DOWN);
  site.heal('s2');
  expect(site.events().slice(2)).toEqual(['failing s2', 'recovered s2']);
});

test('a strategy is told of once for each cause, recovers only after the last, and never for a quiet one', () => {
  const site = installation();
  const failing = faultProblem({ kind: 'BadQuery', message: 'no such field' }, 1);
  for (const problems of [[failing], [failing], [failing, differs], [differs], [stale(true)]])
    site.set('s0', { problems });
  site.set('s1', { problems: [stale(true)] });
  site.heal('s1');
  expect(site.events()).toEqual(['failing s0', 'failing s0']);
  site.heal('s0');
  expect(site.events()).toEqual(['failing s0', 'failing s0', 'recovered s0']);
});

test('what owners save once the hub is back belongs to its outage', () => {
  const site = installation();
  noteHubOutage(site.incidents, NAMES, 0, 8);
  site.set('s1', { problems: [stale()] });
  site.fail('s2', 'Unavailable', 'MySQL "warehouse": db:3306 is unavailable: ECONNREFUSED');
  for (let round = 0; round < 4; round++) site.heal('s1');
  expect(site.events()).toEqual([]);
  site.heal('s2');
  expect(site.events()).toEqual(['recovered s0']);
});

test('a strategy that goes stale during its Kingdee’s outage is no news, until that is over', () => {
  const site = installation();
  site.fail('s0', 'Unavailable', DOWN);
  site.set('s1', { problems: [stale()] });
  expect(site.events()).toEqual(['failing s0']);
  site.set('s2', { problems: [stale()], from: 'west' });
  site.heal('s0');
  site.heal('s0');
  expect(site.events()).toEqual(['failing s0', 'failing s2', 'recovered s0']);
  expect(site.incidents).toMatchObject([{ cause: 'stale', struck: ['s2', 's1'] }]);
});
