import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { openConsole, USERS } from '../support/console.js';
import { holdPagesAfter, onTemporal, OUT, until } from '../support/world.js';
import { openBrowser } from './console-browser.js';

const IN = 'transfer-in';
const MARKUP = `<img src="/markup" onerror="throw 1"> ${'W'.repeat(60)}`;

test('ops and finance do their work in the console, by keyboard, in both languages and at both widths', async () => {
  const world = await onTemporal({
    erp: { pageSize: 10, sessions: 1, timeout: '10m', callsPerDay: 5000 },
    strategies: { [OUT]: { use: OUT }, [IN]: { use: IN } },
  });
  const flow = transferFlow(world.galaxy);
  flow.seed({ transfers: 20, fromDaysAgo: 120 });
  const bill = flow.send({ daysAgo: 40 }, [
    { material: 3, qty: 1200, values: { FEntryNote: MARKUP } },
    { material: 4, qty: 24 },
  ]);
  const receipt = flow.receive(bill, { daysAgo: 38 }, [{ material: 3, qty: 200, values: { FQty: MARKUP } }]);
  const month = bill.day.slice(0, 7);
  const site = await openConsole(world, { settings: { users: USERS, temporalUi: world.servers.ui } });
  const { context, page, origins, errors, press, type, showing, showsGreen, measure, look } = await openBrowser(
    world,
    site.url,
  );

  await page.goto('/');
  await showing('用户名');
  await look('login');
  await type('用户名', '运维');
  await type('密码', USERS.运维.password);
  await page.keyboard.press('Enter');
  await showing('2 个策略未加载');

  // The open page follows the load by itself.
  const held = holdPagesAfter(world, 3);
  const loading = world.job('backfill');
  await page.getByRole('progressbar').waitFor();
  await look('loading');
  held.open();
  const { job } = await loading;
  await world.ok('backfill', IN);
  await showing('2 个策略中有 1 个需要处理。');
  await look('overview');

  await press('link', `分步式调入单（${IN}）`);
  await showing('最近 14 天');
  await look('strategy');
  expect(await page.evaluate(() => Object.keys(Chart.instances).length)).toBe(4);
  await press('link', '不是数字');
  await showing(MARKUP);
  await look('letters');
  await type('接受的理由', '测试单据');
  await press('checkbox', receipt.number, 'Space');
  await press('button', '接受所选');
  await showing('1 行已接受');

  await page.goto(`/strategies/${OUT}`);
  await press('link', '暂停');
  await showing('暂停原因');
  await look('pause');
  await type('暂停原因', '月末盘点');
  await page.keyboard.press('Enter');
  await showing(/由 运维 于 .* 暂停/);
  expect((await world.status()).paused).toMatchObject({ reason: '月末盘点', by: '运维' });
  await look('paused');
  await press('button', '恢复');
  await showing('恢复，已执行');
  const link = await page.getByRole('link', { name: '全量加载 ↗' }).getAttribute('href');
  const { location } = (await context.request.get(link, { maxRedirects: 0 })).headers();
  expect(location).toMatch(new RegExp(`^${world.servers.ui}/namespaces/default/workflows/.*${job}`));
  await world.client.workflow.getHandle(location.split('/').at(-1)).describe();

  await press('link', '月度核对');
  await page.getByRole('combobox', { name: '月份' }).selectOption(month);
  await press('button', '查看');
  await page.waitForURL(/month=/);
  await press('button', '开始核对');
  await press('link', `分步式调出单（${OUT}）`);
  await showing('与金蝶一致');
  const [download] = await Promise.all([page.waitForEvent('download'), press('link', '下载 Excel 报告')]);
  expect([download.suggestedFilename(), await download.failure()]).toEqual([`${OUT}-${month}.xlsx`, null]);
  await press('button', '结账');
  await showing('结账后没有变动。');
  // What is being typed outlasts the refresh that brings the change.
  await type(/备注/, '已向仓库核实');
  world.out.editLine(bill.id, world.out.bill(bill.id).lineIds[0], { FQty: '1100' });
  await world.job('sync');
  await showing('1 处尚未确认');
  expect(await page.evaluate(() => document.activeElement.value)).toBe('已向仓库核实');
  const path = page.url();
  await look('months', '/months');
  await look('month', path);
  await press('checkbox', bill.number, 'Space');
  await press('button', '确认所选变动');
  await showing('均已确认');

  await press('link', '查单据');
  await type('单据编号', bill.number.toLowerCase());
  await page.keyboard.press('Enter');
  await showing('目标表中的数据与金蝶一致');
  await look('bill');
  await look('bill-differs', `/strategies/${IN}/bill?number=${receipt.number}`);
  await look('search', `/bills?number=${encodeURIComponent(MARKUP)}`);
  for (const name of ['mapping', 'jobs']) await look(name, `/strategies/${OUT}/${name}`);
  for (const name of ['activity', 'nothing']) await look(name, `/${name}`);

  // Another port of this machine is another site, though the browser sends it the login's cookie.
  const other = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(`<iframe src="${site.url}/"></iframe>
      <form method="post" action="${site.url}/pause"><input name="reason" value="forged"><button>Go</button></form>`),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => other.close().closeAllConnections());
  await once(other, 'listening');
  const stranger = await context.newPage();
  await stranger.goto(`http://127.0.0.1:${other.address().port}/`);
  expect(await stranger.frames()[1].content()).not.toContain(OUT);
  const read = (url) =>
    fetch(url, { credentials: 'include' }).then(
      (reply) => reply.text(),
      () => 'refused',
    );
  expect(await stranger.evaluate(read, site.url)).toBe('refused');
  await stranger.getByRole('button').click();
  await stranger.getByText('已被拒绝').waitFor();
  expect((await world.status()).paused).toBeUndefined();
  await stranger.close();

  await page.goto('/');
  await showing('一切正常。');
  expect(await showsGreen()).toBe(true);
  await world.stopWorkers();
  await showing('同步已全部停止。');
  expect(await showsGreen()).toBe(false);
  await look('no-worker');
  await world.work();
  await until(showsGreen);
  await site.stop();
  await showing('与控制台的连接已中断。');
  expect(await showsGreen()).toBe(false);
  await measure('no-console-zh');

  expect([...origins]).toEqual([site.url]);
  expect(errors).toEqual([]);
});
