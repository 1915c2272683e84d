// From a call to the trigger until the row is in MySQL, and until the bill is at a push's receiver.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse, stringify } from 'yaml';
import { startReceiver } from '../../sandbox/receiver.js';
import { freePort } from '../../sandbox/services/index.js';
import { MAIN, runKdflow } from '../support/processes.js';

const CALLS = 11;
const STORM = { calls: 500, every: 10 };
const SECRET = 'a-secret-for-the-benchmark';
/** Past the second look, so that each call finds its owner idle. */
const REST = 6000;

const seconds = (times: number[]) => {
  const sorted = times.map((time) => (time / 1000).toFixed(2)).sort((a, b) => Number(a) - Number(b));
  return `median ${sorted[times.length >> 1]} s (${sorted[0]} to ${sorted.at(-1)})`;
};

export async function measureTrigger({ galaxy, db, config, run }, show) {
  const receiver = await startReceiver();
  const listen = `127.0.0.1:${await freePort()}`;
  const settings = parse(readFileSync(config, 'utf8'));
  settings.trigger = { listen, secret: SECRET };
  settings.connections.wms = { type: 'http', url: receiver.url, secret: receiver.secret };
  // The push has only the new bills, so that its first load takes no time.
  settings.strategies['transfer-out'].views.called = "FNOTE LIKE 'call %'";
  settings.strategies.wms = { kind: 'push', from: 'transfer-out', view: 'called', to: 'wms', schedule: 'manual' };
  writeFileSync(config, stringify(settings));
  execFileSync(process.execPath, [MAIN, 'apply', '--config', config]);

  async function call() {
    const reply = await fetch(`http://${listen}/sync/STK_TRANSFEROUT?key=${SECRET}`, { method: 'POST' });
    if (!reply.ok) throw new Error(await reply.text());
  }

  async function timeOne(note: string) {
    const id = await galaxy.ask('enter', note);
    let arrived;
    receiver.answer = ({ bill }) => void (bill.id === id && (arrived = performance.now()));
    const began = performance.now();
    await call();
    const answered = performance.now() - began;
    while ((await db.query('SELECT 1 FROM transfer_out WHERE FID = ?', [id]))[0].length === 0) await sleep(10);
    const inTable = performance.now() - began;
    while (!arrived) await sleep(10);
    return { answered, inTable, pushed: arrived - began };
  }

  const syncs = async () =>
    Number((await db.query("SELECT COUNT(*) AS n FROM kdflow_run WHERE strategy LIKE '%-transfer-out'"))[0][0].n);

  await run('backfill', 'sync', async () => {
    await runKdflow(config, 'backfill', 'wms');
    const all = [];
    for (let calls = 0; calls < CALLS; calls++) {
      all.push(await timeOne(`call ${calls}`));
      await sleep(REST);
    }
    show('the call is answered', seconds(all.map(({ answered }) => answered)));
    show('the row is in MySQL', seconds(all.map(({ inTable }) => inTable)));
    show('the bill is at the receiver', seconds(all.map(({ pushed }) => pushed)));

    const before = await syncs();
    const storm = [];
    for (let calls = 0; calls < STORM.calls; calls++) storm.push(call(), await sleep(STORM.every));
    await Promise.all(storm);
    await sleep(2 * REST);
    show(`a storm of ${STORM.calls} calls`, `${(await syncs()) - before} syncs`);
  }).finally(() => receiver.stop());
}
