// What month end, the business views and the console's pages cost in the practice company, and in one ten times its size.
import { viewFiles } from '../../strategies/view-files.js';
import { costsOfCommands, showGrowth } from './commands.js';
import type { Servers } from './installation.js';
import { show, whole } from './report.js';

const SOURCES = viewFiles().flatMap(({ sources }) => sources.map(({ name }) => name));
const OF_TIE_OUTS = ['vouchers', 'receivables-summary', 'payables-summary'];
/** Of all the forms together. */
const LINES_FOR_AN_ORDER = 45;
const CHANGES = 20;

function costsAt(servers: Servers, lines: number) {
  const company = { orders: Math.ceil(lines / LINES_FOR_AN_ORDER), months: 3 };
  const strategies = Object.fromEntries(
    [...SOURCES, ...OF_TIE_OUTS].map((use) => [use, { use, schedule: 'manual', reconcile: undefined }]),
  );

  return costsOfCommands(servers, { company }, strategies, async ({ db, galaxy, measure, run, time, start, open }) => {
    const month = await galaxy.ask('lastMonth');
    const ofMonth = (command: string) => time(`${command} --month ${month}`, `${command.split(' --out')[0]} --month`);
    await start();
    await run('backfill --all --allow-empty');
    const [[{ bills }]] = await db.query('SELECT COUNT(*) AS bills FROM kdflow_imprint');
    show(`${Object.keys(strategies).length} strategies`, `${whole(bills)} bills and other records`);

    await ofMonth('prove --all --allow-empty');
    await ofMonth('tie-outs');
    await ofMonth('workbook --all --out month.xlsx');
    await ofMonth('close --all');
    await galaxy.ask('trade', CHANGES);
    await time('sync --all', `sync --all, after ${CHANGES} changes`);
    await galaxy.ask('runCosting');
    await time('sync --all', 'sync --all, after costing');
    await ofMonth('months');
    for (const { name } of viewFiles()) await time(`views ${name} --refill`, `refill ${name}`);

    const [[{ number }]] = await db.query('SELECT MAX(FBillNo) AS number FROM sales_delivery');
    const pages = {
      overview: '/',
      Months: `/months?month=${month}`,
      'one month': `/months/sales-deliveries/${month}`,
      'search by ending': `/bills?number=${number.slice(-4)}`,
      ...Object.fromEntries(viewFiles().map(({ name }) => [name, `/reports/${name}`])),
    };
    for (const [title, path] of Object.entries(pages)) await measure(`page: ${title}`, () => open(path));
  });
}

export async function measureMonthEnd(servers: Servers, lines: number) {
  showGrowth(await costsAt(servers, lines / 10), await costsAt(servers, lines));
}
