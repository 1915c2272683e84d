// A mirror, a copy of it, and the PostgreSQL database that holds the copy.
import { expect } from 'vitest';
import { compareTable } from '../../sandbox/compare.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startPostgresDatabase } from './postgres-database.js';
import { OUT, startWorld, until } from './world.js';

export const COPY = 'to-bi';

/** `url` changes the address that kdflow is given. */
export async function startCopy({ copy = {}, mirror = {}, others = {}, url = (own) => own, ...options } = {}) {
  const bi = await startPostgresDatabase();
  const strategies = (more = {}, moreOfMirror = {}) => ({
    [OUT]: { use: OUT, ...mirror, ...moreOfMirror },
    [COPY]: { kind: 'copy', from: OUT, to: 'bi', ...copy, ...more },
    ...others,
  });
  const connections = { bi: { type: 'postgres', url: await url(bi.url, bi) } };
  const world = await startWorld({ bills: 20, strategies: strategies(), connections, ...options });

  /** Every cell of the copy against the simulator's own rows, of which `keep` says which belong. */
  async function differences(keep?, table = 'transfer_out') {
    const { source, columns: all } = loadConfig(world.file, world.env).strategies[OUT];
    const columns = all.filter(({ from }) => from).map((column) => ({ ...column, name: column.name.toLowerCase() }));
    const list = columns.map(({ name, type }) => (type === 'boolean' ? `${name}::int` : name));
    const reader = { escapeId: String, query: async () => [await bi.sql(`SELECT ${list.join()} FROM ${table}`)] };
    const rows = world.galaxy.iterateRows(source.form, source.fields, keep);
    return (await compareTable(reader, { table, columns, key: 'id' }, rows)).differences.slice(0, 10);
  }
  const idle = (name = COPY) => until(async () => (await world.status(name)).jobs.length === 0);
  return {
    ...{ world, bi, connections, strategies, differences, idle },
    job: (kind, ...flags) => world.ok(kind, COPY, '--json', ...flags),
    /** For a job that may fail. */
    attempt: async (kind, ...flags) => (await world.kdflow(kind, COPY, '--json', ...flags)).json,
    expectEqual: async (keep?, table?) => expect(await differences(keep, table)).toEqual([]),
    async goLive() {
      await world.job('backfill');
      await world.ok('backfill', COPY);
    },
    /** The mirror alone is asked. */
    async syncMirror() {
      const before = (await world.runs(COPY)).length;
      await world.job('sync');
      await until(async () => (await world.runs(COPY)).length > before);
      await idle();
    },
    /** Which transaction last wrote each row. */
    versions: async (table = 'transfer_out', key = 'id') =>
      Object.fromEntries((await bi.sql(`SELECT ${key} AS key, xmin FROM ${table}`)).map((row) => [row.key, row.xmin])),
  };
}
