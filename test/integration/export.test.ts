// `kdflow export`: what a spreadsheet gets, and what is left after a failure.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openHub } from '../../activities/hub/open.js';
import { exportQuery } from '../../activities/views/query/export.js';
import { loadConfig } from '../../strategies/load/index.js';
import { MAIN } from '../support/processes.js';
import { openWorkbook, units } from '../support/workbook.js';
import { OUT, startWorld, until } from '../support/world.js';

/** By RFC 4180. */
function readCsv(text: string): string[][] {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/gy)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end !== ',') rows.push([]);
  }
  return rows.slice(0, -1);
}

const CONVERTED = [
  '=1+1',
  '+86 138',
  '-x',
  '@SUM(A1)',
  '00123',
  '1E5',
  '3-4',
  'MAR-01',
  'Sept 2',
  'true',
  '＝1',
  '¥5',
  ' 7',
];
const SAFE = ['急件，"加急"', 'a,b\r\nc', 'Marble', '😀', 'FBDC001'];

test('text stays text and digits stay exact, in both formats', async () => {
  const notes = [...CONVERTED, ...SAFE];
  const world = await startWorld({ bills: notes.length, sections: { language: 'zh' } });
  const [ids, times] = [world.out.ids(), ['08:30:00', '08:30:00.250']];
  for (const [index, id] of ids.entries())
    world.out.edit(id, { FNote: notes[index], FDate: `2026-03-${10 + index}T${times[index] ?? '00:00:00'}` }, null);
  await world.job('backfill');
  const lines = world.galaxy.rows('STK_TRANSFEROUT', ['FID', 'FNote', 'FQty', 'FDate', 'FDocumentStatus']);
  const exported = async (out: string, ...flags: string[]) => {
    const columns = ['--columns', 'FID,FNote', '--columns', 'FQty，日期,counted'];
    const { rows } = await world.ok(
      'export',
      'transfer_out',
      '--all-rows',
      ...columns,
      ...flags,
      '--out',
      out,
      '--json',
    );
    return { rows, file: join(world.folder, out) };
  };

  const csv = await exported('a.CSV', '--month', '2026年3月');
  const text = readFileSync(csv.file, 'utf8');
  const [head, ...body] = readCsv(text.slice(1));
  expect([text[0], csv.rows, head]).toEqual([
    '\uFEFF',
    lines.length,
    ['单据内码', '备注', '调出数量', '日期', '是否有效'],
  ]);
  expect(body.map(([id, note, qty]) => [id, note, units(qty)])).toEqual(
    lines.map(({ FID, FNote, FQty }) => [`\t${FID}`, CONVERTED.includes(FNote) ? `\t${FNote}` : FNote, units(FQty)]),
  );
  expect(body.filter(([, , qty]) => /\.\d*0$/.test(qty))).toEqual([]);
  expect(['是', '否']).toContain(body[0][4]);
  // Excel shows a time with milliseconds as its minutes and seconds alone.
  expect([...new Set(body.map((row) => row[3]))].slice(0, 3)).toEqual([
    '2026-03-10 08:30:00',
    '\t2026-03-11 08:30:00.25',
    '2026-03-12',
  ]);

  const raw = readCsv(readFileSync((await exported('raw.csv', '--raw')).file, 'utf8'));
  expect(raw.map((row) => row.slice(0, 2))).toEqual([
    ['FID', 'FNOTE'],
    ...lines.map((row) => [`${row.FID}`, row.FNote]),
  ]);

  const book = await openWorkbook((await exported('a.xlsx', '--where', 'FNote filled')).file);
  expect(book.names).toEqual(['分步式调出单', '说明与合计']);
  const unspelled = (cell) => cell.replaceAll('_x000D_', '\r');
  expect(
    book.list(book.names[0]).map((row) => [row.单据内码, unspelled(row.备注), units(row.调出数量), row.日期]),
  ).toEqual(lines.map(({ FID, FNote, FQty, FDate }) => [`${FID}`, FNote, units(FQty), new Date(`${FDate}Z`)]));
  const about = book.rows('说明与合计');
  expect(book.facts('说明与合计')).toMatchObject({ 过滤条件: '备注 不为空', 行数: `${lines.length}` });
  expect(about.filter(([what]) => what === '调出数量').reduce((sum, row) => sum + units(row[2]), 0n)).toBe(
    lines.reduce((sum, { FQty }) => sum + units(FQty), 0n),
  );

  const inWords = await exported('words.csv', '--columns', 'FDocumentStatus', '--where', 'FDocumentStatus=C');
  expect(readCsv(readFileSync(inWords.file, 'utf8'))[1].at(-1)).toBe('已审核');

  const chosen = await exported('b.csv', '--raw', '--where', 'FNote==1+1|Marble', '--order', 'FID:desc');
  expect(new Set(readCsv(readFileSync(chosen.file, 'utf8')).map((row) => row[1]))).toEqual(
    new Set(['FNOTE', 'Marble', '=1+1']),
  );
  await world.ok('export', OUT, '--all-rows', '--group-by', '日期:month', '--count', 'FID', '--out', 'c.csv');
  expect(readFileSync(join(world.folder, 'c.csv'), 'utf8')).toBe(
    `\uFEFF日期（月）,行数,单据内码（个数）\r\n"\t2026-03",${lines.length},${ids.length}\r\n`,
  );

  // What a sheet cannot hold goes on in the next, and a table that is wrong says so on a sheet's tab.
  await world.sql(`UPDATE transfer_out SET FQty = FQty + 1 WHERE FID = ${ids[0]}`);
  await world.kdflow('verify', OUT);
  const config = loadConfig(world.file, world.env);
  const [hub, long] = [openHub(config), join(world.folder, 'long.xlsx')];
  const options = { format: 'xlsx', language: 'en', mostRows: Math.ceil(lines.length / 2) + 1 };
  await exportQuery(hub, config, { table: OUT, allRows: true }, createWriteStream(long), options).finally(hub.close);
  const { names, list } = await openWorkbook(long);
  expect(names).toEqual([OUT, `${OUT} (2)`, 'WARNINGS']);
  expect(list(names[0]).length + list(names[1]).length).toBe(lines.length);
  expect((await world.kdflow('export', OUT, '--out', 'd.csv')).stderr).toContain('Warning: transfer-out: Differs');
});

test('a mistake, a lost connection and Ctrl-C leave the old file, and nothing else', async () => {
  const slow = { sql: "SELECT FID, REPEAT('x', 200000) AS filler, SLEEP(1) AS waited FROM transfer_out", key: ['FID'] };
  const world = await startWorld({ bills: 40, sections: { views: { slow } } });
  await world.job('backfill');
  const running = async () =>
    (await world.sql('SHOW FULL PROCESSLIST')).find(
      ({ db, Info }) => db === world.queue && Info?.includes('FROM `slow` WHERE'),
    );

  for (const name of ['old.csv', 'old.xlsx']) {
    writeFileSync(join(world.folder, name), 'old');
    const before = readdirSync(world.folder);
    const expectUntouched = () =>
      expect([readdirSync(world.folder), readFileSync(join(world.folder, name), 'utf8')]).toEqual([before, 'old']);

    expect(await world.kdflow('export', OUT, '--sum', 'FQtty', '--out', name)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean FQty?'),
    });
    expectUntouched();

    const cut = world.kdflow('export', 'slow', '--out', name);
    await world.sql(`KILL ${(await until(running)).Id}`);
    expect(await cut).toMatchObject({ code: 1, stderr: expect.stringContaining('is unavailable') });
    expectUntouched();

    await until(async () => !(await running()));
    const child = spawn(process.execPath, [MAIN, 'export', 'slow', '--out', name], {
      env: world.env,
      cwd: world.folder,
    });
    const { Id } = await until(running);
    // Nothing waits for the export.
    await world.job('sync');
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
    expectUntouched();
    await world.sql(`KILL ${Id}`).catch(() => undefined);
    await until(async () => !(await running()));
  }
  expect((await world.kdflow('export', OUT, '--out', 'a.xls')).stderr).toContain('ends in .xlsx or .csv');
});
