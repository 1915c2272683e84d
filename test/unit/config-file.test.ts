import { rootCertificates } from 'node:tls';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadConfig } from '../../strategies/load/index.js';
import { starterConfig, starterEnv } from '../../strategies/starter.js';
import { CONNECTIONS, load, mirror, refusal, withStrategies } from './config-files.js';

const HUB = 'connections:\n  hub:\n    type: mysql\n';
const hubWith = (password: string) => `${HUB}    host: db\n    user: u\n    database: d\n    password: ${password}\n`;
const galaxyWith = (keys: string) => CONNECTIONS.replace('appId: app, appSecret: s1', keys);

describe('a config with only connections', () => {
  it('gets every default', () => {
    const config = load(`${CONNECTIONS}strategies: {}\ntemporal:\n`);
    const day = 86_400_000;
    expect(config.strategies).toEqual({});
    expect(config.metrics).toBeUndefined();
    expect(config).toMatchObject({
      temporal: { taskQueue: 'kdflow' },
      timing: { firstRetry: 5000, longestRetry: 300_000, workerTimeout: 30_000 },
      retention: { runs: 90 * day, closedLetters: 30 * day, removedRows: 30 * day },
      hub: { name: 'warehouse', host: 'db', port: 3306, database: 'kingdee', tls: true },
      connections: {
        erp: { auth: 'sign', timeZone: 'Asia/Shanghai', sessions: 4, timeout: 120_000, maxReplyBytes: 67_108_864 },
        cloud: { auth: 'token', accountId: '1' },
        stores: { port: 1433, encrypt: true, trustServerCertificate: false },
      },
    });
  });

  it('turns TLS on for a CA file beside the config', () => {
    const yaml = `${hubWith('p')}    caFile: ca.pem\n`;
    const pem = rootCertificates[0]!;
    expect(load(yaml, { files: { 'ca.pem': pem } }).hub).toMatchObject({ tls: true, ca: pem });
    expect(refusal(yaml, { files: { 'ca.pem': 'hello' } })).toContain('holds no PEM certificate');
    expect(refusal(yaml)).toContain('cannot be read (ENOENT)');
    expect(refusal(`${yaml}    tls: false\n`, { files: { 'ca.pem': pem } })).toContain('no use with TLS off');
  });

  it('lists its secrets for scrubbing', () => {
    const { secrets } = load(`${CONNECTIONS}webhook: { url: 'https://example.com/hook', secret: 'a/b' }`, {
      env: { TEMPORAL_API_KEY: 'key', TEMPORAL_NAMESPACE: 'prod' },
    });
    const expected = ['s1', 's2', 's3', 's4', 'https://example.com/hook', 'a/b', 'a%2Fb', 'key'];
    expect(secrets).toEqual(expect.arrayContaining(expected));
    expect(secrets).not.toContain('prod');
  });
});

describe('values as people type them', () => {
  it.each(['6512e3456789', '1900000000000000001', '001', '0x1F', '1.10', '1e3', '100', 'True', '.inf', '+1', '-0'])(
    'keeps the unquoted id %s, also as a code',
    (id) => {
      const config = load(
        withStrategies(
          `m: { use: materials, from: erp, orgs: [${id}], columns: { kind: { from: FErpClsID, codeMap: k } } }`,
        ).replace('acctId: a1', `acctId: ${id}`) + `codeMaps:\n  k: { codes: { ${id}: ${id}, 1: one } }`,
      );
      expect(config.connections.erp).toMatchObject({ acctId: id });
      expect(config.strategies.m).toMatchObject({
        source: { conditions: [`FUseOrgId.FNumber in ('${id}')`] },
        columns: expect.arrayContaining([
          expect.objectContaining({ codeMap: { name: 'k', codes: { [id]: id, 1: 'one' }, unlisted: 'dead-letter' } }),
        ]),
      });
    },
  );

  it('keeps numbers and booleans typed in Cosmic data, and long ids exact', () => {
    const data = '{ a: 1, b: 1.50, c: True, d: "1", e: 1900000000000000001, f: [007, null] }';
    expect(mirror(`u: { use: users, from: cloud, data: ${data} }`).source).toHaveProperty('data', {
      a: 1,
      b: 1.5,
      c: true,
      d: '1',
      e: '1900000000000000001',
      f: ['007', null],
    });
  });

  it('keeps a password of $ # @ : in the YAML, in a URL and unquoted in .env', () => {
    const passwords = fc.string({ unit: fc.constantFrom(...'$#@:/?=\\a1密'), minLength: 1 });
    fc.assert(
      fc.property(passwords, (password) => {
        const files = { '.env': `P=${password} # the password\nURL=mysql://u:${password}@db:3307/d\n` };
        expect(load(hubWith(`'${password}'`)).hub.password).toBe(password);
        expect(load(hubWith('${P}'), { files }).hub.password).toBe(password);
        expect(load(`${HUB}    url: \${URL}`, { files }).hub).toMatchObject({
          user: 'u',
          password,
          host: 'db',
          port: 3307,
        });
      }),
    );
  });

  it.each([
    ['mysql://u:p%40ss@[::1]/d', { password: 'p@ss', host: '::1' }],
    ['mysql://u:100%@db/d', { password: '100%' }],
    ['mysql://u@server:p@db/d', { user: 'u@server', password: 'p' }],
    ['mysql://root@db/d', { user: 'root', password: '' }],
  ])('reads the URL %s', (url, parts) => {
    expect(load(`${HUB}    url: ${url}`).hub).toMatchObject(parts);
  });

  it('gives the same result for files saved on Windows', () => {
    const yaml = withStrategies(
      't:',
      '  use: transfer-out',
      '  from: ${FROM}',
      '  filter: |',
      '    FID > 1',
      '    or FID < 0',
    );
    const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    const clean = load(yaml, { files: { '.env': 'FROM=erp\n' } });
    expect(load(windows(yaml), { files: { '.env': windows('FROM=erp\n') } }).strategies).toEqual(clean.strategies);
  });

  it('follows YAML anchors and merges', () => {
    const yaml = withStrategies('a: &a { use: transfer-out, from: erp }', 'b: { <<: *a, table: copy }');
    expect(load(yaml).strategies.b).toMatchObject({ table: 'copy', source: { form: 'STK_TRANSFEROUT' } });
  });
});

describe('variables', () => {
  it('come from the environment before .env, and are replaced only once', () => {
    const files = { '.env': 'P=file\nQ=other\n' };
    expect(load(hubWith('${P}'), { files, env: { P: '${Q}: [$&' } }).hub.password).toBe('${Q}: [$&');
  });

  it('work unquoted inside braces, for numbers and switches, and with a default', () => {
    const yaml = 'connections: { hub: { type: mysql, url: ${URL}, port: ${PORT}, tls: ${TLS:-true} } }';
    expect(load(yaml, { env: { URL: 'mysql://u@db/d', PORT: '3310' } }).hub).toMatchObject({ port: 3310, tls: true });
  });

  it('hand TEMPORAL_ settings on', () => {
    const files = { '.env': 'TEMPORAL_ADDRESS=a:1\nTEMPORAL_NAMESPACE=file\nOTHER=x\n' };
    expect(load(CONNECTIONS, { files, env: { TEMPORAL_NAMESPACE: 'real' } }).temporal.env).toEqual({
      TEMPORAL_ADDRESS: 'a:1',
      TEMPORAL_NAMESPACE: 'real',
    });
  });

  it('are named once when unset', () => {
    expect(refusal(`${HUB}    url: \${MYSQL_URL}`)).toBe(
      'kdflow.yaml:4: connections.hub.url: MYSQL_URL is not set. Set it in the environment, or in .env beside this file.',
    );
  });
});

describe('a bad file', () => {
  it('has every problem listed with its line, key and fix', () => {
    const yaml = withStrategies(
      'a:',
      '  use: transfer-out',
      '  from: erp',
      '  shedule: manual',
      'b: { use: users, from: clod }',
    );
    expect(refusal(`${yaml}timing:\n  firstRetry: 5\n`).split('\n')).toEqual([
      'kdflow.yaml:10: strategies.a.shedule: Unknown key. Did you mean schedule?',
      'kdflow.yaml:11: strategies.b.from: There is no connection clod. Did you mean cloud?',
      'kdflow.yaml:13: timing.firstRetry: Give a duration with its unit, such as 30s, 10m, 2h or 30d.',
    ]);
  });

  it.each([
    ['nothing in it', '', 'connections: This key is missing'],
    ['a list', '- a', 'Give a map'],
    ['a misspelt section', `${CONNECTIONS}strategys: {}`, 'Did you mean strategies?'],
    ['a misspelt type', CONNECTIONS.replace('galaxy', 'galxy'), 'Did you mean galaxy?'],
    ['no hub', CONNECTIONS.replace(/ {2}warehouse.*\n/, ''), 'no MySQL connection'],
    ['two hubs', `${CONNECTIONS}  other: { type: mysql, url: 'mysql://u@h/d' }`, 'such as hub: warehouse'],
    ['a hub that is not MySQL', `${CONNECTIONS}hub: stores`, 'no MySQL connection stores. Choose from: warehouse'],
    ['no database', `${HUB}    url: mysql://u:p@db`, 'hub.database: This key is missing'],
    ['only a password', galaxyWith('password: p'), 'add auth: password'],
    ['the wrong credentials', galaxyWith('auth: headers, password: p'), 'erp.appSecret: This key is missing'],
    ['no password', galaxyWith('auth: password'), 'erp.password: This key is missing'],
    ['an ambiguous zone', galaxyWith('auth: password, password: p, timeZone: CST'), 'such as Asia/Shanghai'],
    ['the address of a page', CONNECTIONS.replace('/k3cloud', '/k3cloud/html5/index.aspx'), 'base address'],
    ['a task queue with a space', `${CONNECTIONS}temporal: { taskQueue: a b }`, 'at most 60 letters'],
    ['an unquoted cron line', withStrategies('a:', '  schedule: */5 * * * *'), ':8: schedule: Not valid YAML'],
    ['a key given twice', `${HUB}    type: mysql`, ':4: type: Not valid YAML. This key is given twice'],
    ['a tab', 'connections:\n\thub: {}', 'indented with a tab'],
    ['a tab after a sibling', `${HUB}\turl: x`, 'indented with a tab'],
    [
      'a full-width colon',
      `${HUB}    host：db\n    user: u`,
      ':4: Not valid YAML. This key ends in a full-width colon',
    ],
    ['a no-break space', `${HUB}    host:\u00A0db\n    user: u`, 'no-break or full-width space'],
    ['an alias inside itself', 'connections: &a { b: *a }', 'cannot be expanded'],
    ['UTF-16', Buffer.from(`\uFEFF${CONNECTIONS}`, 'utf16le'), 'Save it as UTF-8'],
    ['GBK', Buffer.from([0x23, 0xb5, 0xf7, 0xb2, 0xa6]), 'Save it as UTF-8'],
  ])('is refused for %s', (_, yaml, message) => {
    expect(refusal(yaml)).toContain(message);
  });

  it('is pointed to init when absent', () => {
    expect(() => loadConfig('absent/kdflow.yaml', {})).toThrow('kdflow init');
  });

  it.each([
    ...['@', '*', '!', '&', '#', '|', '%', '"', '"\\q', '[', '{', 'a: '].map((start) => hubWith(`${start}hunter2`)),
    `${HUB}    url: mysql://u:hunter2@db/d?ssl=true`,
    `${HUB}    url: postgres://u:hunter2@db/d`,
    `${HUB}    url: mysql://u@db/d\n    pasword: hunter2`,
    galaxyWith('appId: a, appSecret: a,hunter2'),
    galaxyWith('appId: a, appSecret:hunter2'),
    CONNECTIONS.replace('https://erp', 'https://u:hunter2@erp'),
    `${CONNECTIONS}webhook: { url: example.com/hunter2 }`,
  ])('never has its secret repeated (%#)', (yaml) => {
    expect(refusal(yaml)).toMatch(/^kdflow.yaml:\d+: /);
    expect(refusal(yaml)).not.toContain('hunter2');
  });
});

describe('the starter files', () => {
  const filledIn = starterEnv.replace(/=$/gm, '=x');

  it('load once the blanks are filled, with the example commented out or not', () => {
    for (const text of [starterConfig(), starterConfig().replace(/# (?=[\w-]+: \{)/g, '')])
      expect(load(text, { files: { '.env': filledIn } }).strategies).toHaveProperty('sales-deliveries');
  });

  it('name each blank until then', () => {
    expect(refusal(starterConfig(), { files: { '.env': starterEnv } }).match(/\w+(?=: This is empty)/g)).toEqual([
      'acctId',
      'username',
      'appId',
      'appSecret',
    ]);
  });
});
