// An installation of a released kdflow, and ways to catch its jobs in the middle.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { run } from '../../sandbox/services/install.js';
import { loadConfig } from '../../strategies/load/index.js';
import { spawnWorker } from '../support/processes.js';
import { standInFixture, transferTable } from '../support/sqlserver.js';
import { gate, isPage, until } from '../support/world.js';
import { TABLES } from '../support/writeback.js';

export const IN = { name: 'in', form: 'STK_TRANSFERIN', table: 'transfer_in' };
export const HIDDEN = { name: 'requisitions', form: 'STK_TRANSFERAPPLY', table: 'tp_jd_transpferapply' };
export const TIMING = { firstRetry: '500ms', longestRetry: '2s', workerTimeout: '10s' };

export async function installOld(world, main: string) {
  const old = (...args: string[]) => run(process.execPath, [main, ...args], world.env);
  await old('apply');
  const worker = spawnWorker(world.file, {}, [], main);
  onTestFinished(async () => void (await worker.kill()));
  await worker.started;
  return { old, worker };
}

/** Has the config do without what its built-ins have gained, so that no reload takes the place of the work under way. */
export async function keepReleasedColumns(world) {
  const config = parse(readFileSync(world.file, 'utf8'));
  const { strategies } = loadConfig(world.file, world.env);
  for (const { name, definition } of await world.sql('SELECT name, definition FROM kdflow_strategy')) {
    const { kind, columns, views } = JSON.parse(definition);
    if (kind !== 'mirror') continue;
    const gained = strategies[name].columns.filter((column) => !columns.some((old) => old.name === column.name));
    Object.assign(config.strategies[name], {
      views,
      columns: Object.fromEntries(gained.map(({ name }) => [name, null])),
    });
  }
  writeFileSync(world.file, stringify(config));
}

/** A stand-in knows only its own release's statements, so the store's rows move to today's at the upgrade. */
export async function oldStore(main: string) {
  const { startSqlServer } = await import(join(main, '../../sandbox/sqlserver/index.js'));
  const store = await standInFixture({}, startSqlServer);
  Object.assign(store.connection, { ca: undefined, trustServerCertificate: true });
  return store;
}

export async function renewStore(store) {
  const tables = await Promise.all(Object.values(TABLES).map(async (name) => [name, await store.rows(name)]));
  await store.stop();
  const { port, password } = store.connection;
  Object.assign(store, await standInFixture({ port, password }));
  for (const [name, rows] of tables) await store.createTable(transferTable(name), rows);
}

/** SQL Server commits the next update, and answers nothing from then on. So its intent stays unconfirmed. */
export function silenceAfterCommit({ standIn }) {
  const held = gate();
  let updated = false;
  standIn.intercept(({ kind }, moment) => {
    updated ||= kind === 'update';
    if (held.reached || (updated && kind === 'commit' && moment === 'after')) return held.wait();
  });
  return held;
}

/** Holds every page of transfer-out, and those of transfer-in once a quarter of its rows are in the table. */
export function holdReading(world) {
  const [sync, backfill] = [gate(), gate()];
  const total = world.galaxy.rows(IN.form, ['FQty']).length;
  world.galaxy.settings.beforeQuery = async (call) => {
    if (isPage(call) && call.form === 'STK_TRANSFEROUT') await sync.wait();
    if (isPage(call) && call.form === IN.form && (await world.count(IN.table)) > total / 4) await backfill.wait();
  };
  return { sync, backfill, total, open: () => [sync, backfill].forEach((held) => held.open()) };
}

/** How many rows the backfill's checkpoint in the hub has, once that is more than a quarter of them. */
export function checkpointedRows(world, total: number): Promise<number> {
  return until(async () => {
    const [{ owner_state: state }] = await world.sql('SELECT owner_state FROM kdflow_strategy WHERE name = ?', [
      IN.name,
    ]);
    const rows = JSON.parse(state)?.jobs[0]?.checkpoint?.scan?.rows;
    return rows > total / 4 && rows;
  });
}

export const rowsServedOf = ({ galaxy }, form: string): number =>
  galaxy.stats.calls.filter((call) => isPage(call) && call.form === form).reduce((sum, { rows }) => sum + rows, 0);

/** A permission hides the requisitions of one organisation. Returns how many rows the table must keep. */
export async function hideOrganisation(world) {
  const field = 'FAPPORGID.FNumber';
  world.galaxy.form(HIDDEN.form).hideBills({ field, value: world.galaxy.rows(HIDDEN.form, [field])[0][field] });
  return world.count(HIDDEN.table);
}
