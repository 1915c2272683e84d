// An action does exactly what the person saw, and the record tells what came of it.
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { openConsole, USERS, withWorker } from '../support/console.js';
import { onTemporal, OUT, startWorld } from '../support/world.js';
import { openBrowser } from './console-browser.js';

const IN = 'transfer-in';
const PAGE = `/strategies/${OUT}`;
const users = { ...USERS, 小李: { password: 'another operator’s password', role: 'operator' } };

async function visit(world, name: string) {
  const site = await openConsole(world, { settings: { users } });
  const browser = await openBrowser(world, site.url);
  const { page, context } = browser;
  await page.goto('/');
  await page.getByLabel('用户名').fill(name);
  await page.getByLabel('密码').fill(users[name].password);
  await page.getByRole('button').click();
  await page.getByRole('navigation').waitFor();

  const button = (label, within = page) => within.getByRole('button', { name: label, exact: true });
  /** Waits until the notice of the last action says all of this. */
  const told = (words: RegExp, on = page) => on.locator('#done', { hasText: words }).waitFor();
  /** A second tab that keeps what it first showed, as one does in the background. */
  async function leftOpen(path: string) {
    const tab = await context.newPage();
    await tab.route('**/console.js', (route) => route.abort());
    await tab.goto(path);
    return tab;
  }
  async function pause(reason: string, { path = `${PAGE}/pause`, until = '' } = {}) {
    await page.goto(path);
    await page.getByLabel('暂停原因').fill(reason);
    await page.getByLabel('自动恢复时间').fill(until);
    await button('暂停').click();
  }
  /** The rows of the record, newest first. */
  async function record() {
    await page.goto('/activity');
    return (await page.locator('tbody tr').allInnerTexts()).map((row) => row.replace(/\s+/g, ' '));
  }
  return { ...browser, site, button, told, leftOpen, pause, record };
}

test('each person’s pause is lifted by name, and an outcome follows when a worker starts', async () => {
  const world = await onTemporal({ bills: 2, strategies: { [OUT]: { use: OUT }, [IN]: { use: IN } } });
  await world.job('backfill');
  const { page, site, errors, look, button, told, leftOpen, pause, record } = await visit(world, '运维');
  const pausers = async (name = OUT) => (await world.status(name)).paused?.each.map(({ by }) => by);
  const other = site.visitor();
  await other.post('/login', { name: '小李', password: users.小李.password });
  for (const path of ['/', PAGE]) {
    await page.goto(path);
    expect(await button(/恢复|解除/).count()).toBe(0);
  }

  await other.post(`${PAGE}/pause`, { reason: '盘点' });
  await pause('盘点');
  await told(/暂停，已执行/);
  await pause('盘点');
  await told(/暂停，没有改动.*已有一条相同的暂停/);
  const end = DateTime.now().setZone('Asia/Shanghai').plus({ days: 1 }).startOf('minute');
  await pause('盘点', { until: end.toFormat("yyyy-MM-dd'T'HH:mm") });
  await told(new RegExp(`暂停，已执行.*现改为于 ${end.toFormat('yyyy-MM-dd HH:mm')}.*届时还有其他暂停`));
  expect((await world.status()).paused.each.map(({ by, until }) => [by, until])).toEqual([
    ['小李', undefined],
    ['运维', end.toJSDate().toISOString()],
  ]);
  await look('two-pauses', PAGE);

  const old = await leftOpen(PAGE);
  const liftTheirs = (on) => button('解除这一条暂停', on.locator('.notice', { hasText: '由 小李' })).click();
  await liftTheirs(page);
  await told(/恢复，已执行.*已解除 小李 设置的暂停。仍有其他暂停/);
  await liftTheirs(old);
  await told(/恢复，没有改动.*该暂停此前已经解除/, old);
  expect(await pausers()).toEqual(['运维']);

  await other.post('/pause', { reason: '升级' });
  await pause('升级', { path: '/pause' });
  await told(/暂停，已执行/);
  await look('two-pauses-of-all', '/');
  await button(/解除“全部暂停”.*小李/).click();
  await told(/恢复，已执行.*已解除 小李 设置的暂停/);
  expect([await pausers(), await pausers(IN)]).toEqual([['运维', '运维'], ['运维']]);
  await button(/解除“全部暂停”/).click();
  await told(/已解除 运维 设置的暂停/);
  expect(await button(/解除“全部暂停”/).count()).toBe(0);

  await world.stopWorkers();
  await page.goto(`/strategies/${IN}`);
  await button('立即同步').click();
  await told(/立即同步，已提交，等待同步服务启动/);
  await page.goto(PAGE);
  await button('恢复').click();
  await told(/恢复，已提交，等待同步服务启动/);
  await world.work();
  await told(/恢复，已执行/);
  expect(await pausers()).toBeUndefined();
  await world.ok('pause', IN, '--reason', '换网线', '--by', '小王', '--until', '2s');
  await page.goto('/activity');
  for (const words of [/暂停到期，自动解除换网线 · 由 小王 暂停/, /立即同步.*被拒绝.*还没有完成全量加载/])
    await page.locator('tr', { hasText: words }).waitFor();

  await page.goto(PAGE);
  await button('与金蝶核对').click();
  await told(/与金蝶核对，已执行.*范围：/);
  expect((await world.runs()).map(({ kind }) => kind)).toContain('verify');
  expect((await record()).filter((row) => /已提交|尚无结果/.test(row))).toEqual([]);
  await look('outcomes');
  expect(errors).toEqual([]);
});

test('accepting, allowing and acknowledging take what the page showed, and a verdict follows the repairs', async () => {
  const world = await startWorld();
  const flow = transferFlow(world.galaxy);
  const send = (more = {}) => flow.send({ daysAgo: 40, ...more }, [{ material: 2, qty: 12 }]);
  const [first, second] = [send(), send()];
  const gone = [send({ from: 2 }), send({ from: 2 })];
  const bad = (count: number) =>
    Array.from(
      { length: count },
      () => flow.send({ daysAgo: 0 }, [{ material: 2, qty: 1, values: { FQty: 'many' } }]).number,
    );
  const seen = bad(8);
  await withWorker(world);
  await world.job('backfill');
  const { page, errors, look, button, told, leftOpen, record } = await visit(world, '运维');

  await page.goto(PAGE);
  await page.getByRole('link', { name: '不是数字' }).click();
  await button('全部接受（8 行）').waitFor();
  const later = bad(5);
  await world.kdflow('sync', OUT);
  await button('全部接受（8 行）').click();
  await told(new RegExp(`接受异常数据，已执行.*共 8 行：${seen.join('、')}。`));
  const waiting = await world.sql('SELECT bill_number FROM kdflow_dead_letter WHERE accepted_at IS NULL ORDER BY 1');
  expect(waiting.map((row) => row.bill_number)).toEqual(later);
  expect((await world.kdflow('status', '--check')).code).toBe(1);
  expect((await record())[0]).toContain(`共 8 行：${seen.join('、')}。`);
  await world.ok('accept', OUT, '--all');

  await world.sql('UPDATE transfer_out SET FQty = 999 WHERE FID IN (?)', [[first.id, second.id]]);
  await page.goto(PAGE);
  await button('与金蝶核对').click();
  const verdict = (words: RegExp) => page.locator('#summary', { hasText: words }).waitFor();
  await verdict(new RegExp(`${first.number}.*${second.number}`));
  await world.job('replay', '--bill', first.number);
  await verdict(new RegExp(`尚未修复：${second.number}`));
  expect(await page.locator('#summary').innerText()).not.toContain(first.number);
  await world.job('replay', '--bill', second.number);
  await verdict(/此后已修复.*均已修复/);
  expect(await page.locator('#summary').innerText()).not.toContain(second.number);
  await look('mended');

  const month = first.day.slice(0, 7);
  await world.ok('prove', OUT, '--month', month);
  await world.ok('close', OUT, '--month', month);
  world.out.editLine(first.id, world.out.bill(first.id).lineIds[0], { FQty: '11' });
  await world.job('sync');
  await page.goto(`/months/${OUT}/${month}`);
  const old = await leftOpen(page.url());
  await button(/全部确认/).click();
  await told(/确认变动，已执行.*已确认 1 处变动/);
  await button(/全部确认/, old).click();
  await told(/确认变动，没有改动.*此前已/, old);

  for (const bill of gone) flow.withdraw(bill, 'delete');
  await world.kdflow('sync', OUT);
  await look('held', PAGE);
  const why = /失败.*情形很像权限被收回.*4 行中将删除 2 行.*组织 102/;
  await page.locator('#jobs tr', { hasText: why }).waitFor();
  const stale = await leftOpen(PAGE);
  const allowFirst = async (on) => {
    await on.getByRole('checkbox', { name: gone[0].number }).check();
    await button('确认删除所选单据', on).click();
  };
  await allowFirst(page);
  await told(/确认删除所选单据，已执行.*删除 1 行/);
  await allowFirst(stale);
  await told(new RegExp(`被拒绝.*已不在暂缓删除之列：${gone[0].number}`), stale);
  await world.kdflow('sync', OUT);
  const left = await world.sql('SELECT FID FROM transfer_out WHERE FID IN (?)', [gone.map(({ id }) => id)]);
  expect(left).toEqual([{ FID: gone[1].id }]);
  await look('record', '/activity');
  expect(errors).toEqual([]);

  const viewer = await visit(world, 'audit');
  for (const path of ['/', PAGE, `/months?month=${month}`, `/months/${OUT}/${month}`]) {
    await viewer.page.goto(path);
    await viewer.showing('您的账号只能查看');
    expect(await viewer.page.locator('main form[method=post] :is(button, [type=checkbox])').count(), path).toBe(0);
  }
  await viewer.look('viewer', PAGE);
});

test('the field mapping has every rule', async () => {
  const lookup = { strategy: 'materials', match: 'FNumber', value: 'FName' };
  const columns = {
    ...Object.fromEntries(['strict', 'kept', 'blank'].map((map) => [map, { from: 'FDocumentStatus', codeMap: map }])),
    must: { from: 'FMaterialId.FNumber', lookup: { ...lookup, required: true } },
    may: { from: 'FMaterialId.FNumber', lookup },
  };
  const codes = { C: 'audited' };
  const world = await startWorld({
    galaxy: { unknownKeys: 'accepted' },
    strategies: {
      ...Object.fromEntries(['receivables', 'gl-balances'].map((use) => [use, { use }])),
      materials: { use: 'materials', orgs: [100] },
      [OUT]: { use: OUT, columns },
    },
    sections: {
      codeMaps: { strict: { codes }, kept: { codes, unlisted: 'keep' }, blank: { codes, unlisted: 'blank' } },
    },
  });
  const { page, look } = await openBrowser(world, (await openConsole(world)).url);
  const rule = (column: string) => page.locator('tr', { has: page.getByText(column, { exact: true }) }).innerText();

  await look('mapping-rules', `${PAGE}/mapping`);
  expect(await Promise.all(Object.keys(columns).map(rule))).toEqual(
    [
      'C → audited，其他编码会使该行成为异常数据',
      'C → audited，其他编码原样保留',
      'C → audited，其他编码留空',
      '找不到时，该行不写入',
      '找不到时留空，并列为异常数据',
    ].map((words) => expect.stringContaining(words)),
  );
  await look('mapping-open', '/strategies/receivables/mapping');
  expect(await page.locator('main').innerText()).toMatch(/每小时重新读取的单据\s+.*(FWrittenOffStatus|核销状态)/);
  await look('mapping-key', '/strategies/gl-balances/mapping');
  expect(await page.getByText('联合主键的一部分').count()).toBe(7);
  expect(await rule('FYear')).toContain('联合主键的一部分');
  expect(await rule('row_key')).toContain('由联合主键的各部分拼成');
  expect(await rule('FDebit')).toContain('金蝶没有该字段时报告问题');
});
