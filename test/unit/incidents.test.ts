// One cause is one notice and one recovery, however many strategies it strikes.
import { expect, test } from 'vitest';
import { faultProblem, problemOf } from '../../activities/contract/health.js';
import { followIncidents, noteHubOutage } from '../../activities/contract/incidents.js';

const NAMES = Array.from({ length: 35 }, (_, index) => `s${index}`);
const ERP = { type: 'kingdee', name: 'erp' };
const HUB = { type: 'hub', name: 'warehouse' };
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
    fail: (name: string, kind: string, system?: object, more = {}) =>
      self.set(name, {
        problems: [faultProblem({ kind, system, message: `Said at ${self.now}.`, ...more }, self.now)],
        retrying: kind === 'Unavailable',
      }),
    heal: (name: string) => self.set(name, { problems: [], retrying: false, lastGoodSync: self.now }),
    events: () => self.told.map(({ event, strategies }) => `${event} ${strategies[0]}`),
  };
  return self;
}

test.each([
  ['Unavailable', ERP],
  ['Unavailable', HUB],
  ['Unavailable', { type: 'sqlserver', name: 'stores' }],
  ['Unavailable', { type: 'receiver', name: 'wms' }],
  ['Credentials', ERP],
  ['Config', ERP],
  ['Outdated', undefined],
  ['NoRows', undefined],
])('%s, met by 35 strategies in turn, is told once and ends once (%#)', (kind, system) => {
  const site = installation();
  for (const name of [...NAMES, ...NAMES]) site.fail(name, kind, system);
  NAMES.toReversed().forEach(site.heal);
  expect(site.events()).toEqual(['failing s0', 'recovered s0']);
  expect(site.told[1].strategies).toEqual(NAMES);
  expect(site.incidents).toEqual([]);
});

test('a refusal of one query or one table is told for each, and one of the whole connection once', () => {
  const site = installation();
  for (const name of ['s0', 's1']) site.fail(name, 'BadQuery', ERP, { message: 'The same words.' });
  for (const name of ['s2', 's3']) site.fail(name, 'Config', HUB, { table: name });
  for (const name of ['s4', 's5']) site.fail(name, 'Credentials', ERP);
  for (const name of ['s6', 's7']) site.fail(name, 'Credentials', ERP, { symptom: 'login-refused' });
  expect(site.events()).toEqual(['s0', 's1', 's2', 's3', 's4', 's6'].map((name) => `failing ${name}`));
  expect(site.told.at(-1).what.en).toMatch(/^Kingdee \(erp\) refused the login/);
});

test('a notice quotes what a system said, and never a message that may say to run something', () => {
  const site = installation();
  const quoted = ['Unavailable', 'BadQuery', 'Credentials'];
  const kinds = [...quoted, 'RemovalRefused', 'NoRows', 'FieldLost', 'Config', 'Outdated', 'OfALaterRelease'];
  kinds.forEach((kind, index) => site.fail(NAMES[index], kind, { ...ERP, name: kind }, { message: kind }));
  site.fail('s20', 'Credentials', ERP, { symptom: 'login-refused' });
  expect(site.told).toHaveLength(kinds.length + 1);
  expect(site.told.flatMap(({ detail }) => detail ?? [])).toEqual(quoted);
});

test('a lasting fault of one strategy does not hide a later outage, nor one connection another', () => {
  const site = installation();
  site.fail('s0', 'Unavailable', ERP);
  for (const name of ['s1', 's2']) site.heal(name);
  for (const name of ['s1', 's2']) site.fail(name, 'Unavailable', ERP);
  site.fail('s3', 'Unavailable', { ...ERP, name: 'west' });
  for (const name of ['s1', 's2']) site.heal(name);
  expect(site.events()).toEqual(['failing s0', 'failing s1', 'failing s3', 'recovered s1']);
});

test('the recovery waits for those that still try, but not for one that runs only at night', () => {
  const site = installation();
  for (const name of ['s0', 's1', 's2']) site.fail(name, 'Unavailable', ERP);
  site.set('s2', { retrying: false });
  site.heal('s0');
  site.set('s1', { problems: [] });
  expect(site.events()).toEqual(['failing s0']);
  site.heal('s1');
  site.set('s2', { retrying: true });
  expect(site.events()).toEqual(['failing s0', 'recovered s0']);
  expect(site.told[1].means.en).toMatch(/except .*: s2\.$/);

  site.fail('s2', 'Unavailable', ERP);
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
  site.fail('s2', 'Unavailable', HUB);
  for (let round = 0; round < 4; round++) site.heal('s1');
  expect(site.events()).toEqual([]);
  site.heal('s2');
  expect(site.events()).toEqual(['recovered s0']);
});

test('a strategy that goes stale during its Kingdee’s outage is no news, until that is over', () => {
  const site = installation();
  site.fail('s0', 'Unavailable', ERP);
  site.set('s1', { problems: [stale()] });
  expect(site.events()).toEqual(['failing s0']);
  site.set('s2', { problems: [stale()], from: 'west' });
  site.heal('s0');
  site.heal('s0');
  expect(site.events()).toEqual(['failing s0', 'failing s2', 'recovered s0']);
  expect(site.incidents).toMatchObject([{ cause: 'stale', struck: ['s2', 's1'] }]);
});
