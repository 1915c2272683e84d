// Prints the figures of docs/reference/performance.md. It asserts no time, and runs only with KDFLOW_MEASURE set.
import { expect, test } from 'vitest';
import { viewFiles } from '../../strategies/view-files.js';
import { openConsole } from '../support/console.js';
import { OUT, startWorld } from '../support/world.js';

const [STRATEGIES, LETTERS, RUNS, TIMES] = [40, 100_000, 14 * 24 * 60, 5];
const median = (times: number[]) => Math.round(times.sort((a, b) => a - b)[times.length >> 1]);

test.runIf(process.env.KDFLOW_MEASURE)(
  'pages with 40 strategies and 100,000 dead letters',
  { timeout: 900_000 },
  async () => {
    const columns = { no: 'FBillNo', day: { from: 'FDate', type: 'datetime' } };
    const copies = Array.from({ length: STRATEGIES - 1 }, (_, n) => [
      `copy${n}`,
      { form: 'STK_TRANSFEROUT', table: `copy${n}`, billKey: 'FID', columns },
    ]);
    const world = await startWorld({ bills: 3, strategies: { [OUT]: { use: OUT }, ...Object.fromEntries(copies) } });
    await world.ok('backfill', '--all');
    const id = `${world.queue}-${OUT}`;
    const digit = `(${[...Array(10).keys()].map((n) => `SELECT ${n} AS d`).join(' UNION ALL ')})`;
    const numbers = `(SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d AS n
    FROM ${digit} a, ${digit} b, ${digit} c, ${digit} e, ${digit} f) numbers`;
    await world.sql(`INSERT INTO kdflow_dead_letter (strategy, step, bill, row_key, kind, bill_number, column_name, value, reason, opened_at)
    SELECT '${id}', '', 900000 + n DIV 4, n, 'rejected', CONCAT('BAD', n DIV 4), 'FQty', 'x', IF(n % 10, 'not a number', 'not a date'),
      UTC_TIMESTAMP(3) FROM ${numbers} WHERE n < ${LETTERS}`);
    await world.sql(`INSERT INTO kdflow_run (strategy, ended_at, job, kind, outcome, started_at, summary, counts, notes)
    SELECT '${id}', UTC_TIMESTAMP() - INTERVAL n MINUTE, n, 'sync', 'done', UTC_TIMESTAMP() - INTERVAL n MINUTE, '', '{"read":1}', '[]'
    FROM ${numbers} WHERE n < ${RUNS}`);
    await world.sql(
      `INSERT INTO kdflow_worker VALUES ('worker', '${world.queue}', 'host', UTC_TIMESTAMP() + INTERVAL 1 HOUR)`,
    );

    const letters = `/strategies/${OUT}/letters?kind=rejected&column=FQty&cause=not+a+number`;
    const pages = {
      '/': '100,000 dead letters',
      [`/strategies/${OUT}`]: '90,000',
      [letters]: '90,000 rows',
      [`${letters}&page=1800`]: '90,000 rows',
      [`/bills?number=${world.out.bill(world.out.ids()[0]).number}`]: 'copy38',
      '/months': 'No month has been proved',
    };
    const figures = {};
    for (const [path, expected] of Object.entries(pages)) {
      const times = { first: [], again: [] };
      for (let round = 0; round < TIMES; round++) {
        // A new console has read nothing yet, and has no connection open.
        const site = await openConsole(world);
        for (const taken of Object.values(times)) {
          const began = performance.now();
          expect((await site.get(path)).text).toContain(expected);
          taken.push(performance.now() - began);
        }
        await site.stop();
      }
      figures[path] = { 'first (ms)': median(times.first), 'again (ms)': median(times.again) };
    }
    console.table(figures);
  },
);

const REPORT_LINES = Number(process.env.KDFLOW_MEASURE_LINES ?? 1_000_000);

test.runIf(process.env.KDFLOW_MEASURE)('reports on large views', { timeout: 3_600_000 }, async () => {
  const files = viewFiles().filter(({ name }) => (process.env.KDFLOW_MEASURE_VIEWS ?? name).includes(name));
  const world = await startWorld({
    galaxy: { company: {}, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(files.flatMap(({ sources }) => sources.map(({ name }) => [name, { use: name }]))),
  });
  await world.ok('backfill', '--all');
  const figures = {};
  for (const { name } of files) {
    // The view's own rows, repeated over five years.
    const table = `kdflow_view_${name}`;
    const columns = (await world.sql(`SHOW COLUMNS FROM ${table} WHERE Extra = ''`)).map(({ Field, Type }) => ({
      name: Field,
      value: Type === 'date' ? `${Field} - INTERVAL kdflow_row % 256 DAY` : Field,
    }));
    for (let rows; (rows = await world.count(table)) < REPORT_LINES;)
      await world.sql(`INSERT INTO ${table} (${columns.map(({ name }) => name)})
        SELECT ${columns.map(({ value }) => value)} FROM ${table} LIMIT ${REPORT_LINES - rows}`);
    const times = { page: [], totals: [] };
    for (let round = 0; round < 3; round++) {
      const site = await openConsole(world);
      const began = performance.now();
      expect((await site.glance(`/reports/${name}`)).text).toContain('Next page');
      times.page.push(performance.now() - began);
      expect((await site.get(`/reports/${name}`)).text).toMatch(/Totals [\d,]+ rows/);
      times.totals.push(performance.now() - began);
      await site.stop();
    }
    figures[name] = { 'first page (ms)': median(times.page), 'with totals and chart (ms)': median(times.totals) };
    await world.sql(`TRUNCATE ${table}`);
  }
  console.table(figures);
});
