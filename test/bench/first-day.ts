// What the first day's commands cost, with a few strategies and bills, and with ten times as many of both.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { batch, scheme, source } from '../support/qeasy.js';
import { costsOfCommands, showGrowth } from './commands.js';
import type { Servers } from './installation.js';

const FORMS = { 'sales-orders': 'SAL_SaleOrder', payables: 'AP_Payable', 'transfer-out': 'STK_TRANSFEROUT' };
const KEYS = ['FBillNo', 'FDate', 'FDocumentStatus'];

/** Three strategies, or some times as many. */
function tenantOf(times: number, lines: number) {
  const forms = Object.entries(FORMS);
  const data = Object.fromEntries(forms.map(([, form]) => [form, { lines }]));
  const each = Array.from({ length: forms.length * times }, (_, n) => forms[n % forms.length]);
  return { data, each, strategies: Object.fromEntries(each.map(([use], n) => [`s${n}`, { use, table: `t${n}` }])) };
}

function costsAt(servers: Servers, times: number, lines: number) {
  const { data, each, strategies } = tenantOf(times, lines);
  return costsOfCommands(servers, { data }, strategies, async ({ cwd, db, measure, run, time, start }) => {
    const columns = Object.fromEntries(KEYS.map((key) => [key, `{{${key}}}`]));
    const schemes = each.map(([, form], n) => scheme(source(form, KEYS), batch(`old${n}`, columns)));
    writeFileSync(join(cwd, 'schemes.json'), JSON.stringify(schemes));
    for (const command of ['survey', 'import schemes.json', 'check --offline', 'check', 'apply']) await time(command);
    await measure('start', start);
    await run('backfill s0 s1 s2');

    // One row in a hundred is stale.
    await db.query(
      `CREATE TABLE old2 AS SELECT FSTKTRSOUTENTRY_FEntryID, ${KEYS}, FQty + (id % 100 = 0) AS FQty FROM t2`,
    );
    await time('compare s2 --table old2 --out old.xlsx', 'compare', 1);
    await time('check', 'check, once loaded');
    for (const command of ['status', 'support-bundle']) await time(command);
    await time('apply', 'apply, with no change');
  });
}

/** `lines` are those of each form, at the larger size. */
export async function measureFirstDay(servers: Servers, lines: number) {
  showGrowth(await costsAt(servers, 1, lines / 10), await costsAt(servers, 10, lines));
}

export async function measureIdle(servers: Servers) {
  function idleWith(times: number) {
    const { data, strategies } = tenantOf(times, 100);
    return costsOfCommands(servers, { data }, strategies, async ({ measure, run, start }) => {
      await start();
      await run('backfill s0 s1 s2');
      // Every owner has looked at its strategy by then.
      await sleep(60_000);
      await measure('a minute', () => sleep(60_000));
    });
  }
  showGrowth(await idleWith(1), await idleWith(10));
}
