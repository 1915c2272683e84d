// A push with its rate limit lifted, against a plain script. The receiver has a process of its own.
import { fork } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';
import { startReceiver } from '../../sandbox/receiver.js';
import { runKdflow } from '../support/processes.js';

const [PUSH, SESSIONS, BILLS_IN_A_PAGE] = ['to-wms', 4, 1000];
const HEADER = ['FBillNo', 'FDate', 'FDocumentStatus', 'FStockOrgID_FNumber', 'FNOTE'];
const LINE = ['id', 'FMaterialID_FNumber', 'FMaterialID_FName', 'FQty', 'FSrcStockID_FNumber'];

async function withReceiver<T>(work: (receiver) => Promise<T>): Promise<T> {
  const child = fork(fileURLToPath(import.meta.url), ['receive']);
  const [receiver] = await once(child, 'message');
  /** What it holds, which it then forgets. */
  const tally = async () => (child.send('tally'), (await once(child, 'message'))[0]);
  return work({ ...receiver, tally }).finally(() => child.kill());
}

/** Pages by key from MySQL, and signed posts on kept connections. It remembers nothing. Returns its seconds. */
async function plainScript(db, { url, secret }): Promise<number> {
  const began = performance.now();
  const [agent, key] = [new http.Agent({ keepAlive: true }), Buffer.from(secret.slice('whsec_'.length), 'base64')];
  const pick = (row, names: string[]) => Object.fromEntries(names.map((name) => [name, row[name]]));
  async function post([id, rows]) {
    const data = {
      id,
      version: Date.now() * 1000,
      header: pick(rows[0], HEADER),
      lines: rows.map((row) => pick(row, LINE)),
    };
    const [body, time] = [JSON.stringify({ type: 'bill.updated', data }), Math.floor(Date.now() / 1000)];
    const signature = createHmac('sha256', key).update(`${id}.${time}.${body}`).digest('base64');
    const headers = { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': `v1,${signature}` };
    const [reply] = await once(http.request(url, { method: 'POST', agent, headers }).end(body), 'response');
    await once(reply.resume(), 'end');
    if (reply.statusCode >= 300) throw new Error(`The receiver answered ${reply.statusCode}.`);
  }
  const page = `SELECT DISTINCT FID FROM transfer_out WHERE FID > ? ORDER BY FID LIMIT ${BILLS_IN_A_PAGE}`;
  const sql = `SELECT FID, ${HEADER}, ${LINE} FROM transfer_out JOIN (${page}) page USING (FID) ORDER BY FID`;
  const readAfter = async (id: number) => (await db.query({ sql, dateStrings: true }, [id]))[0];
  for (let rows = await readAfter(0); rows.length > 0; rows = await readAfter(rows.at(-1).FID)) {
    const bills = new Map();
    for (const row of rows) bills.set(String(row.FID), [...(bills.get(String(row.FID)) ?? []), row]);
    const waiting = bills.entries();
    await Promise.all(
      Array.from({ length: SESSIONS }, async () => {
        for (const bill of waiting) await post(bill);
      }),
    );
  }
  agent.destroy();
  return (performance.now() - began) / 1000;
}

export function measurePush({ db, config, run }, lines: number) {
  const statements = async () => Number((await db.query("SHOW GLOBAL STATUS LIKE 'Questions'"))[0][0].Value);
  return withReceiver(async ({ url, secret, tally }) => {
    async function countBills(): Promise<number> {
      const held = await tally();
      if (held.lines !== lines) throw new Error(`The receiver has ${held.lines} of ${lines} lines.`);
      return held.bills;
    }
    await run('backfill');
    const settings = parse(readFileSync(config, 'utf8'));
    settings.connections.wms = { type: 'http', url, secret, sessions: SESSIONS, callsPerMinute: 10_000_000 };
    const columns = Object.fromEntries([...HEADER, ...LINE].map((name) => [name, name]));
    settings.strategies[PUSH] = { kind: 'push', from: 'transfer-out', to: 'wms', columns, schedule: 'manual' };
    writeFileSync(config, stringify(settings));
    const { code, stderr } = await runKdflow(config, 'apply');
    if (code !== 0) throw new Error(stderr);

    const push = await run(async (job) => {
      const before = await statements();
      const { seconds } = await job('backfill', { strategy: PUSH });
      return { seconds, statements: (await statements()) - before };
    });
    const bills = await countBills();
    const script = await plainScript(db, { url, secret });
    await countBills();
    return { bills, push, script };
  });
}

if (process.argv[2] === 'receive') {
  const receiver = await startReceiver();
  let lines = new Map<string, number>();
  receiver.answer = ({ bill }) => (lines.set(bill.id, bill.lines.length), { status: 204 });
  process.on('disconnect', () => process.exit());
  process.on('message', () => {
    process.send({ bills: lines.size, lines: [...lines.values()].reduce((sum, each) => sum + each, 0) });
    lines = new Map();
  });
  process.send({ url: receiver.url, secret: receiver.secret });
}
