import { describe, expect, test } from 'vitest';
import { asWallTime } from '../../activities/sources/cosmic/cells.js';
import { cosmicSource } from '../../activities/sources/cosmic/source.js';
import type { CosmicOptions } from '../../sandbox/cosmic/index.js';
import type { ApiQuery } from '../../strategies/model.js';
import { billsOf, cosmicAndClient, faultOf, linesOf, pagesOf, USERS } from './kingdee-support.js';

async function setUp(options: CosmicOptions = {}) {
  const { cosmic, client, queries } = await cosmicAndClient(options);
  const remembered: string[][] = [];
  const context = {
    absentFields: [] as string[],
    rememberAbsent: async (fields: string[]) => void remembered.push((context.absentFields = fields)),
  };
  return {
    cosmic,
    queries,
    remembered,
    source: (changes: Partial<ApiQuery> = {}) =>
      cosmicSource(client, { ...USERS, changeDates: [], ...changes }, context, {
        dates: ['modifytime'],
        text: ['name', 'email'],
      }),
    expected: () => cosmic.users().map((user) => USERS.fields.map((field) => user[field])),
  };
}

describe.each(['number', 'missing'] as const)('where totalCount is %s', (totalCount) => {
  test.each([0, 7, 10, 35])('all of %i users are read, though the server caps pages', async (users) => {
    const { source, expected } = await setUp({ totalCount, users, pageCap: 7 });
    expect(await linesOf(source().read({}, {}))).toEqual(expected());
  });

  test('a user removed in mid-scan hides no other', async () => {
    const { cosmic, source, expected, queries } = await setUp({ totalCount });
    const atTheStart = expected();
    cosmic.settings.beforeQuery = () => queries().length === 3 && cosmic.removeUser('1');
    expect(await linesOf(source().read({}, {}))).toEqual(atTheStart);
  });

  test('a user added in mid-scan doubles no other', async () => {
    const { cosmic, source, expected, queries } = await setUp({ totalCount });
    cosmic.settings.beforeQuery = () => queries().length === 3 && cosmic.addUser({ id: '2' }, 1);
    expect(await linesOf(source().read({}, {}))).toEqual(expected());
  });

  test.each([1, 25])('a key that the user at %i shares with the first is refused', async (position) => {
    const { cosmic, source } = await setUp({ totalCount });
    cosmic.addUser({ username: 'user1' }, position);
    const fault = await faultOf(billsOf(source({ billKey: 'username', fields: ['username'] }).read({}, {})));
    expect(fault).toMatchObject({ kind: 'BadData', message: expect.stringContaining('not unique') });
  });

  test('more than maxRows is refused as soon as it shows', async () => {
    const { source, queries } = await setUp({ totalCount, users: 500 });
    expect((await faultOf(billsOf(source({ maxRows: 25 }).read({}, {})))).message).toContain('maxRows');
    expect(queries()).toHaveLength(totalCount === 'number' ? 1 : 4);
  });
});

test('a transient fault costs one page, not the scan', async () => {
  const { cosmic, source, expected, queries } = await setUp({ users: 30 });
  cosmic.plant({ kind: 'badGateway' }, { after: 1, times: 1 });
  expect(await linesOf(source().read({}, {}))).toEqual(expected());
  expect(queries().map(({ pageNo }) => pageNo)).toEqual([1, 2, 2, 3, 3]);
});

test('pages shrink to what a gateway lets through, and no user is skipped', async () => {
  const { cosmic, source, expected } = await setUp({ users: 130 });
  cosmic.plant({ kind: 'badGateway', status: 504 }, { when: ({ pageSize }) => pageSize > 30 });
  for (let readings = 0; readings < 3; readings++) {
    expect(await linesOf(source({ pageSize: 100 }).read({}, {}))).toEqual(expected());
  }
});

test('a token that is refused in unknown words is renewed', async () => {
  const { cosmic, source, expected } = await setUp();
  const onFirstToken = ({ kind }) => kind === 'query' && cosmic.stats.loginsAttempted === 1;
  cosmic.plant({ kind: 'error', code: '777', message: '上下文无效' }, { when: onFirstToken });
  expect(await linesOf(source().read({}, {}))).toEqual(expected());
});

test('pages hold 2,000 bills, with only the fields asked for', async () => {
  const { source } = await setUp({ users: 2100 });
  const pages = await pagesOf(source({ pageSize: 1000, fields: ['id', 'UserName', 'absent'] }).read({}, {}));
  expect(pages.map(({ bills }) => bills.length)).toEqual([2000, 100]);
  expect(pages[0]!.bills[0]).toEqual({ key: '1', lines: [['1', 'user1']] });
});

test('a reading of some fields holds the key and those alone', async () => {
  const { cosmic, source, remembered } = await setUp();
  const users = cosmic.users();
  expect(await linesOf(source().read({}, {}, []))).toEqual(users.map(({ id }) => [id]));
  expect(await pagesOf(source().read({ numbers: [users[1]!.number] }, {}, ['username', 'id']))).toEqual([
    { fields: ['id', 'username'], bills: [{ key: users[1]!.id, lines: [[users[1]!.id, users[1]!.username]] }] },
  ]);
  expect(remembered).toEqual([]);
});

test('a field that no row has is left out and remembered, until it is back', async () => {
  const { cosmic, source, remembered } = await setUp({ users: 25 });
  const fieldsRead = async () => (await pagesOf(source().read({}, {})))[0]?.fields;
  for (const { id } of cosmic.users()) cosmic.editUser(id, { name: undefined, number: null });
  expect(await fieldsRead()).toEqual(['id', 'number', 'modifytime']);
  await fieldsRead();
  cosmic.plant({ kind: 'empty' }, { times: 1 });
  expect(await fieldsRead()).toBeUndefined();
  expect(remembered).toEqual([['name']]);

  cosmic.editUser(cosmic.users().at(-1)!.id, { name: null });
  expect(await fieldsRead()).toEqual(USERS.fields);
  expect(remembered).toEqual([['name'], []]);
});

test.each([
  [
    ['***', ' ', '****', null],
    [['name'], undefined, ['name'], undefined],
  ],
  [['***', '***', '王伟', null], new Array(4).fill(undefined)],
  [['***', '', null, null], new Array(4).fill(undefined)],
])('of the names %j, these are masked: %j', async (names, masked) => {
  const { cosmic, source } = await setUp({ users: 4 });
  cosmic.users().forEach(({ id }, index) => cosmic.editUser(id, { name: names[index] }));
  expect((await billsOf(source().read({}, {}))).map((bill) => bill.masked)).toEqual(masked);
  expect((await billsOf(source().read({ keys: ['1'] }, {})))[0]!.masked).toEqual(masked[0]);
});

test('a blank key is refused', async () => {
  const { source } = await setUp();
  expect((await faultOf(billsOf(source({ billKey: 'number' }).read({}, {})))).message).toContain('blank');
});

test.each(['offset', 'utc'] as const)('%s times become wall time, but only in date fields', async (timeFormat) => {
  const { source, expected } = await setUp({ timeFormat });
  expect(await linesOf(source().read({}, {}))).toEqual(expected());
  expect((await linesOf(source({ fields: ['id', 'createtime'] }).read({}, {})))[0]![1]).toMatch(/T.*(Z|\+08:00)$/);
});

test.each([
  ['2025-03-11T16:00:00.120Z', '2025-03-12 00:00:00.12'],
  ['2025-03-11', '2025-03-11 00:00:00'],
  ['2025-13-11T16:00:00Z', '2025-13-11T16:00:00Z'],
  ['***', '***'],
])('the time %s is given as %s', (sent, given) => {
  expect(asWallTime(sent, 'Asia/Shanghai')).toBe(given);
});

test('keys, numbers and windows pick from the complete scan', async () => {
  const { cosmic, source } = await setUp({ timeFormat: 'utc' });
  const [, second, third] = cosmic.users() as Record<string, string>[];
  const selections = [
    { keys: [second!.id!, 'nope'] },
    { numbers: [second!.number!] },
    { from: second!.modifytime, to: third!.modifytime },
  ];
  for (const selection of selections) {
    expect((await billsOf(source(USERS).read(selection, {}))).map(({ key }) => key)).toEqual([second!.id]);
  }
  const undated = source().read({ from: second!.modifytime }, {});
  expect((await faultOf(billsOf(undated))).kind).toBe('BadRequest');
});

test('an API whose filter was edited shows as empty', async () => {
  const { cosmic, source } = await setUp();
  expect(await source().isEmpty()).toBe(false);
  cosmic.plant({ kind: 'empty' });
  expect(await source().isEmpty()).toBe(true);
});
