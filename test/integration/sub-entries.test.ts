import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { startWorld } from '../support/world.js';

const [FORM, LINK] = ['SAL_OUTSTOCK', 'FEntity_Link'];
const few = (...forms: string[]) => Object.fromEntries(forms.map((form) => [form, { bills: 6 }]));

test('drafts of sub-entries, links, flex fields and undated forms load, and follow changes', async () => {
  const data = few('SAL_SaleOrder', 'SAL_DELIVERYNOTICE', FORM, 'GL_VOUCHER', 'STK_Inventory', 'PRD_MO');
  const world = await startWorld({ galaxy: { data }, strategies: {}, apply: false, worker: false });
  const { galaxy, ok, sql, kdflow } = world;
  const draft = async (...args) => Object.values<object>(parse(await ok('fields', ...args, '--strategy')))[0];
  const deliveries = galaxy.form(FORM);
  const bill = deliveries.create({ lines: 3 });
  const serials = ['A1', 'A2'].map((FSerialNo) =>
    deliveries.addSubRow(bill.id, bill.lineIds[1], 'FSerialSubEntity', { FSerialNo }),
  );
  const order = galaxy.form('SAL_SaleOrder').create({ lines: 2 });
  const links = order.lineIds.map((lineId) =>
    deliveries.link(bill.id, bill.lineIds[0], { form: 'SAL_SaleOrder', id: order.id, lineId }),
  );

  const listing = await ok('fields', '销售出库单');
  expect(listing).toMatch(/FSerialSubEntity \(.*\), sub-entry of FEntity\n.*FEntity_Link \(.*\), link of FEntity/s);
  expect(await ok('fields', 'vouchers')).toMatch(/FDETAILID\.FFLEX6 +核算维度\.客户/i);
  expect(await ok('fields', 'BD_Empinfo', '--strategy')).toMatch(/personal or bank data.*# FMobile: /s);

  const strategies = {
    serials: await draft(FORM, '--entry', 'fserialsubentity'),
    'links-by-key': await draft(FORM, '--entry', LINK),
    vouchers: await draft('GL_VOUCHER'),
    stock: await draft('STK_Inventory'),
    made: await draft('PRD_MO'),
  };
  galaxy.settings.unknownKeys = 'accepted';
  strategies.links = { ...(await draft(FORM, '--entry', LINK)), table: 'links' };
  expect(strategies.serials.columns).toMatchObject({
    FEntity_FEntryID: { type: 'id' },
    FSerialNo: { label: '序列号' },
  });
  expect(strategies['links-by-key']).toMatchObject({ key: expect.arrayContaining(['FEntity_FEntryID']) });
  expect([strategies.links.lineKey, strategies.stock.changeDates]).toEqual([`${LINK}_FLinkId`, []]);
  expect(Object.keys(strategies.vouchers.columns).join()).toMatch(/FDETAILID_FFLEX6_FNumber/i);

  expect(strategies.stock.columns.FAuxPropId_FF100001_FDataValue.label).toBe('辅助属性.颜色名称');

  const type = 'FBillType.FNumber';
  const [{ [type]: kept }] = galaxy.rows('PRD_MO', [type]);
  galaxy.form('PRD_MO').create({ header: { [type]: 'OTHER' } });
  strategies.made.billTypes = [kept];
  strategies.orders = { use: 'production-orders', billTypes: [kept] };
  await world.reconfigure({ strategies });
  const checked = (await ok('check')).replace(/\s+/g, ' ');
  expect(await ok('check', 'vouchers')).toMatch(/The flex field FDETAILID.FFLEX6 is "核算维度.客户"/i);
  expect(checked).toMatch(/made, orders notice Bills of these types are left out: OTHER/);
  await ok('backfill', '--all');

  const linkKeys = ['FEntity_FEntryID', `${LINK}_FSBillId`, `${LINK}_FSId`];
  async function expectLinksAndSerials() {
    for (const name of ['serials', 'links']) await world.expectEqual(name);
    const held = await sql(`SELECT ${linkKeys.join()} FROM ${strategies['links-by-key'].table}`);
    const spelled = (rows) => rows.map((row) => JSON.stringify(row)).sort();
    expect(spelled(held)).toEqual(spelled(galaxy.rows(FORM, linkKeys)));
  }
  await expectLinksAndSerials();
  for (const name of ['vouchers', 'stock']) await world.expectEqual(name);
  for (const name of ['made', 'orders']) await world.expectEqual(name, (row) => row[type] === kept);

  // One bill loses all of its sub-rows and a link, and another gains its first.
  const other = deliveries.create({ lines: 2 });
  deliveries.addSubRow(other.id, other.lineIds[1], 'FSerialSubEntity', { FSerialNo: 'B1' });
  deliveries.removeSubRows(bill.id, [...serials, links[0]]);
  await ok('sync', 'serials', 'links', 'links-by-key');
  await expectLinksAndSerials();
  await ok('verify', 'serials', 'links');

  galaxy.settings.unknownKeys = 'refused';
  const line = { form: FORM, billKey: 'FID', lineKey: 'FEntity_FEntryID' };
  world.configure({
    strategies: {
      repeats: { ...line, table: 'a', columns: { serial: 'FSerialNo' } },
      flex: { use: 'vouchers', columns: { customer: 'FDETAILID.FName' } },
      links: strategies.links,
    },
  });
  const refused = (await kdflow('check')).stdout.replace(/\s+/g, ' ');
  expect(refused).toMatch(
    /FSerialNo belongs to the lines of FSerialSubEntity.*Set lineKey: FSerialSubEntity_FDetailID/,
  );
  expect(refused).toMatch(/FDETAILID holds flex fields, and this tenant's are .*FDETAILID\.FFLEX6\.FNumber/i);
  expect(refused).toContain(`does without it: kdflow fields ${FORM} --entry ${LINK}`);
});

test('forms finds a form by its name, whatever the server makes of a search', async () => {
  const { galaxy, ok, kdflow } = await startWorld({ strategies: {}, apply: false, worker: false });
  const found = async (...words) => (await kdflow('forms', ...words, '--json')).json.map(({ form }) => form);
  const expected = galaxy
    .rows('BOS_ObjectType', ['FID', 'FName', 'FModelTypeId'])
    .filter(({ FID, FName, FModelTypeId }) => FName.includes('销售') && FID.includes('_') && FModelTypeId !== '500')
    .map(({ FID }) => FID);
  galaxy.settings.pageCap = 7;
  expect((await found('销售')).sort()).toEqual(expected.sort());
  for (const fault of [{ kind: 'msgCode', code: 9 }, { kind: 'empty' }]) {
    galaxy.plant(fault, { when: ({ filter }) => filter.includes('like') });
    expect((await found('销售')).sort()).toEqual(expected);
    galaxy.clearFaults();
  }
  expect(await found('sal_', '出库')).toEqual(['SAL_OUTSTOCK']);
  expect(await found('销售订单', '--all')).toHaveLength(5);
  expect(await ok('forms', '销售订单')).toMatch(/^Form.*\nSAL_SaleOrder +销售订单 +sales-orders +bill +销售管理\n/);
  expect(await kdflow('forms', "%' or 1=1")).toMatchObject({ code: 1, stdout: 'No form matches.\n' });

  expect((await ok('fields', ' 销售订单 ', '--json')).form).toBe('SAL_SaleOrder');
  expect((await kdflow('fields', '客户')).stderr).toMatch(
    /Several forms are named 客户.*BD_Customer .*BD_Customer_All/,
  );
  expect((await kdflow('fields', '出库')).stderr).toMatch(/No form is named 出库\. These come close: .*SAL_OUTSTOCK/);
  expect((await kdflow('fields', 'GL_BALANCE', '--strategy')).stderr).toContain('use: gl-balances');

  galaxy.plant({ kind: 'msgCode', code: 2 }, { when: ({ form }) => form === 'BOS_ObjectType' });
  expect(await kdflow('forms', '采购')).toMatchObject({
    stdout: expect.stringMatching(/PUR_PurchaseOrder +采购订单 +purchase-orders/),
    stderr: expect.stringContaining('only those of the built-ins were searched'),
  });
  expect((await ok('fields', '客户', '--json')).form).toBe('BD_Customer');

  const manual = (await ok('built-ins')).trimEnd().split('\n').at(-1);
  expect(readFileSync(manual, 'utf8')).toContain('## sales-orders');
  expect(await ok('built-ins', 'Vouchers')).toMatch(/^# 凭证 .*\n {2}FDebit: \{ from: FDebit, type: decimal, /s);

  // init overwrites nothing, so it prints what it would have written.
  const added = (await ok('init', '--area', '生产，Purchasing')).split(/:\n\n/)[1];
  expect(Object.keys(parse(added)).join()).toMatch(/^(purchase-[a-z]+,)+suppliers,boms(,production-[a-z-]+)+$/);
  expect(await kdflow('init', '--area', 'sale')).toMatchObject({ code: 2, stderr: expect.stringContaining('sales?') });
});
