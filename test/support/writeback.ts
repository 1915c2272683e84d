// A world with a write-back, `numbers`, and the store's two tables in SQL Server.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { NewBill } from '../../sandbox/galaxy/index.js';
import type { TableDefinition } from '../../sandbox/sqlserver/index.js';
import { transferTable, type SqlServerFixture } from './sqlserver.js';
import { startWorld, type WorldOptions } from './world.js';

export const NUMBERS = 'numbers';
export const COLUMN = 'F_CDPS_INTEGRATIONNO';
export const TABLES = { in: 'T_STK_STKTRANSFERIN', out: 'T_STK_STKTRANSFEROUT' };
export const HOUR = 3_600_000;
/** Halves the work of a job, for tests that are not about the order of steps. */
export const ONLY_OUT = { steps: { 'transfer-in': null } };

interface Options extends WorldOptions {
  /** More keys for the strategy. */
  numbers?: object;
  /** In place of the usual columns of the transfer-out table. */
  columns?: TableDefinition['columns'];
}

export async function startWriteback<S extends SqlServerFixture>(
  store: S,
  { numbers, columns, ...options }: Options = {},
) {
  onTestFinished(() => store.stop());
  await store.createTable(transferTable(TABLES.in));
  await store.createTable(transferTable(TABLES.out, columns));
  const strategies = (more?: object) => ({
    [NUMBERS]: { use: 'transfer-writeback', to: 'stores', sId: 'F_CDPS_SID', ...numbers, ...more },
  });
  const world = await startWorld({ ...options, apply: false, worker: false });
  const { host, port, user, password, database, trustServerCertificate, ca } = store.connection;
  if (ca) writeFileSync(join(world.folder, 'stores.pem'), ca);
  const stores = { type: 'sqlserver', host, port, user, password, database, trustServerCertificate };
  world.configure({
    strategies: strategies(),
    connections: { ...options.connections, stores: { ...stores, caFile: ca && 'stores.pem' } },
  });
  if (options.apply !== false) await world.ok('apply');
  if (options.worker !== false) await world.work();
  const forms = { in: world.galaxy.form('STK_TRANSFERIN'), out: world.out };

  return {
    ...world,
    store,
    /** A bill that names the row `key`: a transfer-out that was audited an hour ago, unless told otherwise. */
    bill(key: string | number, { side = 'out', header, ...bill }: NewBill & { side?: 'in' | 'out' } = {}) {
      const usual = { status: 'C' as const, stamp: world.galaxy.now(-HOUR) };
      return forms[side].create({ ...usual, ...bill, header: { F_CDPS_SID: String(key), ...header } });
    },
    addRows: (keys: number[], value: string | null = null, table = TABLES.out) =>
      store.insert(
        table,
        keys.map((FID) => ({ FID, [COLUMN]: value, FNOTE: `note ${FID}` })),
      ),
    setRow: (FID: number, value: string | null) => store.update(TABLES.out, { FID }, { [COLUMN]: value }),
    /** The rows that hold a value, by key. Fails if any row's other column has changed. */
    async filled(table = TABLES.out) {
      const rows = await store.rows(table);
      expect(rows.filter(({ FID, FNOTE }) => FNOTE !== `note ${FID}`)).toEqual([]);
      return Object.fromEntries(rows.filter((row) => row[COLUMN] !== null).map((row) => [row.FID, row[COLUMN]]));
    },
    /** Every entry as [key, old, new], by key and then by age. Fails if one is not confirmed. */
    async ledger() {
      const entries = await world.sql('SELECT * FROM kdflow_ledger ORDER BY row_key + 0, id');
      expect(entries.filter(({ state }) => state !== 'written')).toEqual([]);
      return entries.map((entry) => [Number(entry.row_key), entry.old_value, entry.new_value]);
    },
    /** The open dead letters, as `key kind: reason`. */
    async letters() {
      const open = await world.sql(
        'SELECT * FROM kdflow_dead_letter WHERE closed_at IS NULL ORDER BY row_key + 0, bill',
      );
      return open.map((letter) => `${letter.row_key} ${letter.kind}: ${letter.reason}`);
    },
    job: (kind: string, ...flags: string[]) => world.ok(kind, NUMBERS, '--json', ...flags),
    /** Runs a job that may fail. */
    attempt: (kind: string, ...flags: string[]) => world.kdflow(kind, NUMBERS, '--json', ...flags),
    /** Writes the config with these keys of the strategy changed. */
    setNumbers: (more: object) => world.configure({ strategies: strategies(more) }),
  };
}

/** Matches a line of `letters()`. */
export const letter = (start: string, words = '') => expect.stringMatching(new RegExp(`^${start}: .*${words}`));

export const range = (first: number, count: number) => Array.from({ length: count }, (_, n) => first + n);
