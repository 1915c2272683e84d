import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { DateTime } from 'luxon';
import stringWidth from 'string-width';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommand } from '../../client/program.js';
import { startWorld } from '../support/world.js';

const NAME = 'transfers-between-organisations';
const ZONE = 'Asia/Shanghai';

test("every command's tables fit 80 columns, and its times are in Kingdee's zone, which it names", async () => {
  const strategies = {
    [NAME]: { use: 'transfer-out', columns: { FQty: { scale: 2 } } },
    ...Object.fromEntries(
      [1, 2, 3, 4, 5, 6].map((n) => [`alive-${n}`, { use: 'keep-alive', ...(n === 1 && { schedule: 'every 10m' }) }]),
    ),
  };
  const world = await startWorld({ bills: 2, strategies });
  const { out, kdflow, ok } = world;
  const note = '从华东仓库调拨到西南仓库，'.repeat(8);
  const bill = out.create({ header: { FNOTE: note }, lines: [{ FQty: '1' }, { FQty: '2' }, { FQty: '3' }] });
  out.create({ lines: [{ FQty: '1.2345' }] });
  await ok('backfill', NAME);
  out.edit(bill.id, { FNOTE: `${note}已改` });
  const { job } = await ok('sync', NAME, '--json');
  await world.sql('UPDATE transfer_out SET FNOTE = ? WHERE FBillNo <> ?', [note, bill.number]);

  /** The test's engine has a status of its own, with no table. */
  async function status(...args) {
    const stdout = new PassThrough();
    const printed = text(stdout);
    await runCommand(args, { stdout, stderr: stdout, env: world.env, cwd: world.folder }).finally(() => stdout.end());
    return { stdout: await printed, stderr: '' };
  }
  vi.stubEnv('COLUMNS', '80');
  onTestFinished(() => void vi.unstubAllEnvs());
  // Each with something that it must show whole, and whether it shows a time of day.
  for (const [line, whole, showsTimes] of [
    ['check', 'Strategies alive-1, alive-2'],
    ['check alive-1', 'Next scheduled', true],
    [`preview ${NAME} --bill ${bill.number}`, bill.number],
    ['forms 单', 'STK_TRANSFEROUT'],
    ['fields STK_TRANSFEROUT', 'FSTKTRSOUTENTRY_FEntryID'],
    [`verify ${NAME}`, 'Example', true],
    ['verify --all', NAME],
    [`verify ${NAME} --days 1`, 'Example', true],
    [`runs ${NAME}`, job, true],
    ['dead-letters --all', '1.2345', true],
    [`trace ${NAME} ${bill.number}`, job, true],
    [`trace ${NAME} ${bill.number} --as-of 2020-01-01`, 'goes back only', true],
    [`undo ${NAME} ${job}`, '，已改', true],
    [`pause ${NAME} --reason ${note} --until 2h`, NAME],
    ['status', NAME],
    [`status ${NAME}`, NAME, true],
  ]) {
    const { stdout, stderr } = await (line.startsWith('status') ? status : kdflow)(...line.split(' '));
    const printed = stdout + stderr;
    expect.soft(printed, line).toContain(whole);
    // A sentence on a line of its own is left to the terminal to wrap.
    const tabular = printed.split('\n').filter((row) => row.includes('  '));
    expect
      .soft(
        tabular.filter((row) => stringWidth(row) > 80),
        line,
      )
      .toEqual([]);

    const times = printed.match(/\d{4}-\d\d-\d\d[ T]\d\d:\d\d/g) ?? [];
    // A bill's business date is a midnight, which in the morning is eight hours ago too.
    const hoursAway = times
      .filter((time) => !time.endsWith('00:00'))
      .map((time) => DateTime.fromISO(time.replace(' ', 'T'), { zone: ZONE }).diffNow().as('hours'));
    // UTC is eight hours behind, and the pause ends in two.
    expect
      .soft(
        hoursAway.filter((hours) => Math.abs(hours + 8) < 0.5 || Math.abs(hours + 6) < 0.5),
        line,
      )
      .toEqual([]);
    expect.soft(printed, line).not.toMatch(/UTC|\dZ\b/);
    if (showsTimes)
      expect
        .soft(
          hoursAway.some((hours) => Math.abs(hours) < 0.5),
          line,
        )
        .toBe(true);
    if (times.length > 0) expect.soft(printed, line).toContain(ZONE);
  }
});
