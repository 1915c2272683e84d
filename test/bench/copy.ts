// A copy in PostgreSQL: its backfill against a plain script, and its sync against the mirror's own.
import pg from 'pg';
import { COPY } from './installation.js';

const [ROWS_IN_A_PAGE, ROWS_IN_AN_INSERT] = [10_000, 1000];

/** Pages by key from MySQL, and multi-row INSERTs into a table like kdflow's. Returns the seconds that it took. */
async function plainScript(hub, bi: pg.Client, names: string[]): Promise<number> {
  await bi.query('CREATE TABLE reference (LIKE transfer_out INCLUDING ALL)');
  const began = performance.now();
  const sql = `SELECT ${names} FROM transfer_out WHERE id > ? ORDER BY id LIMIT ${ROWS_IN_A_PAGE}`;
  const readAfter = async (id: number) => (await hub.query({ sql, rowsAsArray: true, dateStrings: true }, [id]))[0];
  for (let page = await readAfter(0); page.length > 0; page = await readAfter(page.at(-1)[names.indexOf('id')])) {
    for (let first = 0; first < page.length; first += ROWS_IN_AN_INSERT) {
      const rows = page.slice(first, first + ROWS_IN_AN_INSERT);
      const places = rows.map((row, n) => `(${row.map((_, column) => `$${n * row.length + column + 1}`)})`);
      await bi.query(`INSERT INTO reference (${names}) VALUES ${places}`, rows.flat());
    }
  }
  return (performance.now() - began) / 1000;
}

export async function measureCopy({ galaxy, db, columns, run, postgres }, lines: number) {
  const bi = new pg.Client(postgres);
  await bi.connect();
  async function expectRows(wanted: number, from: string) {
    const [{ count }] = (await bi.query(`SELECT count(*) FROM ${from}`)).rows;
    if (Number(count) !== wanted) throw new Error(`${from} has ${count} rows, not ${wanted}.`);
    // So that no part pays for the writes of the one before.
    await bi.query('CHECKPOINT');
  }

  try {
    const load = await run('backfill');
    const backfill = await run((job) => job('backfill', { strategy: COPY }));
    await expectRows(lines, 'transfer_out');
    const names = columns.map(({ name }) => name);
    const script = await plainScript(db, bi, names);
    await expectRows(lines, 'reference');
    await bi.query('DROP TABLE reference');

    const changed = await galaxy.ask('editEvery', 10, 'changed');
    const syncs = await run(async (job) => {
      const mirror = await job('sync');
      // The mirror's sync has started one for the copy. This one ends after it.
      return { mirror: mirror.seconds, copy: (await job('sync', { strategy: COPY })).seconds };
    });
    await expectRows(changed, "transfer_out WHERE FNOTE = 'changed'");
    const idle = await run((job) => job('sync', { strategy: COPY }));
    return { load, backfill, script, changed, syncs, idle };
  } finally {
    await bi.end();
  }
}
