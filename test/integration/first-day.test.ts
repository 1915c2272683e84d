// The README's path on the real commands, from an empty folder. A second company with the same seed gives the answers.
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import mysql from 'mysql2/promise';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { runCommand } from '../../client/program.js';
import { startCompany } from '../../sandbox/practice/company.js';
import { freePort } from '../../sandbox/services/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { expectAnswers, namesOfColumns } from '../support/answers.js';
import { READY, spawnService, spawnStart } from '../support/service.js';
import { expectRefusal } from '../support/views.js';

const BILLS = 30;

async function emptyDatabase() {
  const name = `t${randomBytes(5).toString('hex')}`;
  const exact = { dateStrings: true, supportBigNumbers: true, bigNumberStrings: true, charset: 'utf8mb4' };
  const db = mysql.createPool({ uri: inject('servers').mysql, ...exact });
  await db.query(`CREATE DATABASE ${name} CHARACTER SET utf8mb4`);
  const url = `${inject('servers').mysql}/${name}`;
  const own = mysql.createPool({ uri: url, ...exact });
  onTestFinished(async () => void (await own.end(), await db.query(`DROP DATABASE ${name}`), await db.end()));
  return { url, sql: async (statement: string) => (await own.query(statement))[0] };
}

test('survey, start and backfill give views that are right, or that name exactly the fields which they lack', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const { url, sql } = await emptyDatabase();
  async function kdflow(...args: string[]) {
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const reading = Promise.all([text(stdout), text(stderr)]);
    const code = await runCommand(args, { stdout, stderr, env: {}, cwd: folder });
    for (const stream of [stdout, stderr]) stream.end();
    const [out, err] = await reading;
    expect(code, `kdflow ${args.join(' ')}\n${out}${err}`).toBe(0);
    return out;
  }

  const flags = ['--port', '0', '--bills', String(BILLS), '--changes-per-minute', '0'];
  const simulate = spawnService(folder, 'simulate', '--lacking', '--write', ...flags);
  const twin = await startCompany({ port: 0, bills: BILLS, seed: 1, lacking: 0, allChanges: false });
  onTestFinished(twin.stop);
  const { galaxy } = twin;
  const hidden = galaxy.lackFields(1 / 3);
  await simulate.shows(/is ready/);

  // Only so that the test is shorter, Kingdee may be called faster, and one area is enough.
  const erp = {
    type: 'galaxy',
    url: '${KINGDEE_URL}',
    acctId: '${KINGDEE_ACCT_ID}',
    username: '${KINGDEE_USERNAME}',
    appId: '${KINGDEE_APP_ID}',
    appSecret: '${KINGDEE_APP_SECRET}',
    callsPerMinute: 60_000,
  };
  writeFileSync(
    join(folder, 'fast.yaml'),
    stringify({ connections: { erp, warehouse: { type: 'mysql', url: '${MYSQL_URL}' } } }),
  );
  await kdflow('survey', '--config', 'fast.yaml', '--area', 'sales', '--write', 'kdflow.yaml');
  appendFileSync(join(folder, '.env'), `MYSQL_URL=${url}\nKDFLOW_TEMPORAL_PORT=${await freePort()}\n`);
  const start = spawnStart(folder);
  await start.shows(READY);
  await kdflow('backfill', '--all');

  const { strategies } = loadConfig(join(folder, 'kdflow.yaml'), {});
  /** Returns the views that were compared, and by form the keys that the others say they lack. */
  async function judgeViews() {
    const [compared, named] = [[], {}];
    for (const { name, state, lacks, emptyColumns } of JSON.parse(await kdflow('views', '--json'))) {
      if (state === 'not made') {
        expect(
          lacks.filter(({ why, source }) => why === 'missing' && !strategies[source]),
          name,
        ).not.toEqual([]);
        continue;
      }
      expect(
        lacks.filter(({ why }) => why !== 'absent'),
        name,
      ).toEqual([]);
      for (const { strategy, fields } of lacks)
        (named[strategies[strategy].source.form] ??= []).push(...fields.map((key) => key.split('.')[0].toLowerCase()));
      if (state === 'refuses') {
        expect(lacks, name).not.toEqual([]);
        await expectRefusal({ sql }, name);
        continue;
      }
      for (const column of emptyColumns)
        expect(await sql(`SELECT ${column} FROM ${name} WHERE ${column} IS NOT NULL`), name).toEqual([]);
      const without = namesOfColumns(name, emptyColumns);
      await expectAnswers({ sql, galaxy }, name, without);
      compared.push(name);
    }
    return { compared, named };
  }

  // Each field that a view names is one that the tenant lacks.
  const { named } = await judgeViews();
  expect(Object.keys(named).sort()).toEqual(['SAL_OUTSTOCK', 'SAL_RETURNSTOCK', 'SAL_SaleOrder']);
  for (const [form, keys] of Object.entries(named))
    expect(
      hidden[form].map((key) => key.toLowerCase()),
      form,
    ).toEqual(expect.arrayContaining(keys));

  // And they name all that they need: with those fields and no others, every view answers, and is right.
  for (const [form, keys] of Object.entries(named))
    galaxy.form(form).hideFields(hidden[form].filter((key) => !keys.includes(key.toLowerCase())));
  await simulate.kill();
  appendFileSync(join(folder, '.env'), `KINGDEE_URL=${galaxy.url}\n`);
  await kdflow('apply');
  await start.shows(/(Following the applied config.*){2}/s);
  const lacking = Object.values(strategies).filter(({ source }) => named[source.form]);
  await kdflow('reconcile', ...lacking.map(({ name }) => name));
  // A field that has come back is filled by a reload.
  await vi.waitUntil(async () => !(await kdflow('views', '--json')).includes('"reloading"'), {
    timeout: 240_000,
    interval: 2000,
  });
  const after = await judgeViews();
  expect(after.named).toEqual({});
  expect(after.compared).toEqual(['net_sales', 'open_sales_orders']);
  expect(await start.kill('SIGINT')).toBe(0);
}, 600_000);
