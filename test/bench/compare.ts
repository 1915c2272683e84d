// What a comparison with another tool's table costs, against a verify of the same rows.
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { MAIN } from '../support/processes.js';
import { PRINT_USAGE_AT_EXIT } from './installation.js';

const OLD_TYPES = { id: 'VARCHAR(30)', decimal: 'DOUBLE', datetime: 'DATETIME', date: 'DATETIME', longtext: 'TEXT' };

/** It has no index, is in no order, and has every habit. One row in 250 has each of four errors. */
async function makeOldTable({ db, columns }) {
  const kept = columns.filter(({ name }) => name !== 'id');
  const cells = kept.map(({ name, type }) => (type.endsWith('text') ? `COALESCE(${name}, ' ')` : name));
  const copy = (where: string) =>
    db.query(`INSERT INTO old SELECT ${cells} FROM transfer_out WHERE ${where} ORDER BY CRC32(id)`);
  await db.query(
    `CREATE TABLE old (${kept.map(({ name, type }) => `${name} ${OLD_TYPES[type] ?? 'VARCHAR(255)'}`)}) CHARSET utf8mb4`,
  );
  await copy('id % 250 <> 0');
  await copy('id % 250 = 1');
  const line = 'FSTKTRSOUTENTRY_FEntryID';
  await db.query(`UPDATE old SET FQty = FQty + 1 WHERE ${line} % 250 = 2`);
  await db.query(`UPDATE old SET ${line} = CAST(${line} AS SIGNED) + 1000000000 WHERE ${line} % 250 = 3`);
}

export async function measureCompare(installation, figure, show) {
  const { config, run } = installation;
  await run('backfill');
  await makeOldTable(installation);
  const seconds = { verify: 0, compare: 0 };
  let usage;
  // In this order, so that a machine that speeds up or slows down favours neither.
  for (const kind of ['verify', 'compare', 'compare', 'verify']) {
    if (kind === 'verify') {
      seconds.verify += (await run('verify')).seconds / 2;
      continue;
    }
    const began = performance.now();
    const flags = ['--table', 'old', '--json', '--out', join(dirname(config), 'old.xlsx'), '--config', config];
    const args = ['--import', PRINT_USAGE_AT_EXIT, MAIN, 'compare', 'transfer-out', ...flags];
    const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
    seconds.compare += (performance.now() - began) / 2000;
    const lines = stdout.trim().split('\n');
    usage = JSON.parse(lines.pop());
    const found = Object.keys(JSON.parse(lines.join('') || '{}').found ?? {}).join();
    if (found !== 'deleted,stale,repeated,neverLoaded') throw new Error(`It found ${found}. ${stderr}`);
  }
  show('verify', `${seconds.verify.toFixed(1)} s`);
  show(
    'compare --out, start to exit',
    `${seconds.compare.toFixed(1)} s, ${(usage.userCPUTime / 1e6).toFixed(1)} s of CPU`,
  );
  figure("of the verify's time", seconds.compare / seconds.verify, (ratio) => `${(100 * ratio).toFixed(1)}%`);
  figure('its peak memory', (usage.maxRSS * 1024) / 1e6, (size) => `${Math.round(size)} MB`);
}
