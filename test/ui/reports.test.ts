import { expect, test } from 'vitest';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { openConsole } from '../support/console.js';
import { openWorkbook } from '../support/workbook.js';
import { OUT, startWorld } from '../support/world.js';
import { openBrowser } from './console-browser.js';

test('finance finds what has been in transit for over a week for one organisation, and takes it to Excel', async () => {
  const world = await startWorld({ bills: 0, strategies: { [OUT]: { use: OUT }, in: { use: 'transfer-in' } } });
  const flow = transferFlow(world.galaxy);
  const wanted = [95, 40, 12].map((daysAgo) => flow.send({ from: 2, daysAgo }, [{ material: 1, qty: daysAgo * 30 }]));
  flow.receive(wanted[1], { daysAgo: 39 }, [{ material: 1, qty: 150, lost: 2 }]);
  flow.send({ from: 2, daysAgo: 7 }, [{ material: 2, qty: 12 }]);
  flow.send({ daysAgo: 30 }, [{ material: 3, qty: 1 }]);
  await world.ok('backfill', '--all');
  const site = await openConsole(world);
  const { page, errors, press, showing, look } = await openBrowser(world, site.url);

  await look('reports', '/reports');
  await press('link', /^在途物资/);
  await showing('共 5 行');
  const [{ 'FStockOrgID.FName': organisation }] = world.galaxy.rows(
    wanted[0].form,
    ['FID', 'FStockOrgID.FName'],
    ({ FID }) => String(FID) === wanted[0].id,
  );
  await page.getByLabel('组织', { exact: true }).fill(organisation);
  await page.getByLabel('在途天数超过').fill('7');
  await press('button', '筛选');
  await showing('共 3 行');
  await page.waitForFunction(() => globalThis.Chart?.getChart(document.querySelector('canvas')));
  await look('report');

  const [file] = await Promise.all([page.waitForEvent('download'), press('link', '下载 Excel')]);
  expect(file.suggestedFilename()).toBe('在途物资.xlsx');
  const rows = (await openWorkbook(await file.path())).list('在途物资');
  expect(rows.map((row) => row.调出单编号)).toEqual(wanted.map(({ number }) => number));

  await page.getByRole('link', { name: wanted[1].number }).click();
  await showing('目标表中的数据与金蝶一致');
  expect(errors).toEqual([]);
});
