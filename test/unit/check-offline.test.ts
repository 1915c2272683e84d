import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommand } from '../../client/program.js';

process.env.COLUMNS = '10000';

/** A folder in which no command can open a connection. */
function offlineFolder() {
  const cwd = mkdtempSync(join(tmpdir(), 'kdflow-offline-'));
  const connect = vi.spyOn(Socket.prototype, 'connect').mockImplementation(() => expect.unreachable('It connected'));
  onTestFinished(() => {
    expect(connect).not.toHaveBeenCalled();
    connect.mockRestore();
    rmSync(cwd, { recursive: true });
  });
  async function kdflow(...args: string[]) {
    const stdout = new PassThrough();
    const printed = text(stdout);
    const code = await runCommand(args, { stdout, stderr: stdout, env: {}, cwd });
    stdout.end();
    return { code, printed: await printed };
  }
  const write = (name: string, content: string) => writeFileSync(join(cwd, name), content);
  return { kdflow, write, read: (name: string) => readFileSync(join(cwd, name), 'utf8') };
}

const CONFIG = `
temporal: { address: '\${TEMPORAL}', taskQueue: '\${TASK_QUEUE}' }
connections:
  erp: &erp
    type: galaxy
    url: \${KINGDEE_URL}
    acctId: \${EAST}
    username: \${KINGDEE_USERNAME}
    appId: \${KINGDEE_APP_ID}
    appSecret: \${KINGDEE_APP_SECRET}
    callsPerMinute: \${CALLS}
  west: { <<: *erp, acctId: '\${WEST}' }
  warehouse: { type: mysql, url: 'mysql://kdflow:\${PASSWORD}@db/kingdee' }
  wms: { type: http, url: '\${WMS}', secret: '\${WMS_SECRET}', headers: { Authorization: 'Bearer \${TOKEN}' } }
console:
  users: { ops: { password: '\${OPS}' } }
  tls: { certFile: '\${CERT}', keyFile: '\${KEY}' }
webhook: { url: '\${ROBOT}', format: dingtalk, secret: '\${ROBOT_SECRET}' }
strategies:
  deliveries: { use: sales-deliveries, from: [erp, west], since: '\${SINCE:-2024-01-01}' }
  to-wms: { kind: push, from: deliveries, to: wms }
`;

test("init's config passes with no variables, and with the blanks of .env.example", async () => {
  const { kdflow, write, read } = offlineFolder();
  await kdflow('init');
  const passed = { code: 0, printed: expect.stringMatching(/all that they need: .*net_sales.*No problems/s) };
  expect(await kdflow('check', '--offline')).toEqual(passed);
  write('.env', read('.env.example'));
  expect(await kdflow('check', '--offline')).toEqual(passed);
});

test('every secret and address may be unset, and it says what a view lacks and what it has not tried', async () => {
  const { kdflow, write } = offlineFolder();
  write('kdflow.yaml', CONFIG);
  const { code, printed } = await kdflow('check', '--offline');
  expect(code, printed).toBe(0);
  expect(printed).toMatch(/notice +net_sales: .*sales-returns.*No server was asked/s);
  expect((await kdflow('check')).printed).toContain('KINGDEE_URL is not set');
});

test.each([
  ['callsPerMinute:', 'callsAMinute:', 2, /kdflow\.yaml:11: connections\.erp\.callsAMinute: Unknown key/],
  ['to: wms', 'to: vms', 2, /strategies\.to-wms.*wms/],
  ['${SINCE:-2024-01-01}', '${SINCE}', 2, /SINCE is not set/],
  ['since:', "schedule: '61 * * * *', since:", 2, /strategies\.deliveries\.schedule/],
  ['since:', 'uniqueKeys: [[FBillNo]], since:', 1, /PROBLEM +The unique key \(FBillNo\) could merge/],
  ["'${WMS}'", "'http://wms.example.com/?token=1'", 2, /in clear text/],
])('with %s changed to %s, it fails', async (right, wrong, code, message) => {
  const { kdflow, write } = offlineFolder();
  write(
    'kdflow.yaml',
    CONFIG.replace(right, () => wrong),
  );
  expect(await kdflow('check', '--offline')).toEqual({ code, printed: expect.stringMatching(message) });
});
