import Big from 'big.js';
import { describe, expect, test } from 'vitest';
import { ALL_CHANGES, DATED_CHANGES, FORM_IDS } from '../../sandbox/galaxy/index.js';
import { start } from './galaxy-wire.js';

const SEEDED = FORM_IDS.filter((id) => id !== 'GL_BALANCE');
const everyForm = (bills: number) => Object.fromEntries(SEEDED.map((id) => [id, { bills }]));
const total = (rows, key) => rows.reduce((sum, row) => sum.plus(row[key]), Big(0)).toFixed();
const groups = (rows, ...keys) => {
  const byKey = new Map();
  for (const row of rows) {
    const key = keys.map((name) => row[name]).join();
    byKey.set(key, [...(byKey.get(key) ?? []), row]);
  }
  return [...byKey.values()];
};

describe('forms', () => {
  test('every key in the metadata can be queried, also on a tenant that lacks a third of the optional ones', async () => {
    const { galaxy, query, refusal, metadata } = await start({
      company: { orders: 1 },
      data: everyForm(1),
      unknownKeys: 'accepted',
    });
    const listed = async (form) => (await metadata(form)).Entrys.map(({ Fields }) => Fields.map(({ Key }) => Key));
    const whole = await Promise.all(FORM_IDS.map(listed));
    const lacking = galaxy.lackFields(1 / 3);
    for (const [index, form] of FORM_IDS.entries()) {
      const entities = await listed(form);
      const gone = whole[index].flat().filter((key) => !entities.flat().includes(key));
      expect(gone.sort(), form).toEqual(lacking[form].filter((key) => key !== 'FMasterId').sort());
      expect(gone.length, form).toBeGreaterThan(0);
      expect(gone.join()).not.toMatch(/\b(FBillNo|FNumber|FModifyDate|FUpdateTime)\b/);
      expect(await refusal(form, gone[0])).toBe(9);
      for (const keys of entities.filter(({ length }) => length > 0)) {
        expect((await query(form, keys.join(), { Limit: 1 }))[0], form).toHaveLength(keys.length);
      }
    }
  });

  test('keys that real tenants refuse are refused, and those nobody has seen are by a switch', async () => {
    const { galaxy, refusal } = await start({ data: everyForm(1) });
    const unseen = [
      ['STK_InStock', 'FApproveDate'],
      ['ORG_Organizations', 'FModifyDate'],
      ['SEC_User', 'FNumber'],
      ['SAL_OUTSTOCK', 'FEntity_Link_FLinkId'],
    ];
    const never = [
      ['BD_Supplier', 'FApproveDate'],
      ['BD_Customer', 'FPhone'],
      ['SAL_OUTSTOCK', 'FCustId'],
      ['PUR_PurchaseOrder', 'FBaseQty'],
      ['PRD_MO', 'FBillTypeID'],
      ['GL_VOUCHER', 'FEntity_FSeq'],
      ['GL_BALANCE', 'FID'],
      ['STK_Inventory', 'FModifyDate'],
      ['AR_receivable', 'FNOTWRITTENOFFAMOUNTFOR'],
      ['SAL_OUTSTOCK', 'FAuxPropId.FName'],
      ['SAL_OUTSTOCK', 'FAUXPROPID__FF100001'],
      ['SAL_OUTSTOCK', 'FSBillId'],
    ];
    for (const [form, key] of [...unseen, ...never]) expect(await refusal(form, key), key).toBe(9);
    galaxy.settings.unknownKeys = 'accepted';
    for (const [form, key] of unseen) expect(await refusal(form, key), key).toBeUndefined();
    for (const [form, key] of never) expect(await refusal(form, key), key).toBe(9);
    expect(await refusal('PUR_PurchaseOrder', 'FQty,FAmount')).toBe(8);
  });

  test('amounts and vouchers add up, as seeded and after any changes', async () => {
    const { galaxy } = await start({ data: everyForm(30) });
    for (const changes of [0, 1500]) {
      for (let made = 0; made < changes; made++) galaxy.churn({ kinds: [...ALL_CHANGES, 'writeBack', 'close'] });
      const keys = ['FID', 'FQty', 'FPrice', 'FAmount', 'FAllAmount', 'FBillAllAmount', 'FSettleCurrId', 'FUnitID'];
      const lines = galaxy.rows('SAL_SaleOrder', keys);
      for (const line of lines) expect(Big(line.FQty).times(line.FPrice).toFixed(2)).toBe(Big(line.FAmount).toFixed(2));
      for (const bill of groups(lines, 'FID'))
        expect(total(bill, 'FAllAmount')).toBe(Big(bill[0].FBillAllAmount).toFixed());
      expect(Math.min(groups(lines, 'FSettleCurrId').length, groups(lines, 'FUnitID').length)).toBeGreaterThan(1);

      for (const voucher of groups(galaxy.rows('GL_VOUCHER', ['FVOUCHERID', 'FDEBIT', 'FCREDIT']), 'FVOUCHERID')) {
        expect(total(voucher, 'FDEBIT')).toBe(total(voucher, 'FCREDIT'));
        expect(total(voucher, 'FDEBIT')).not.toBe('0');
      }
    }
  });

  test('a form is audited, written back to and renamed by its own dates', async () => {
    const { galaxy } = await start({ data: { BD_Supplier: { bills: 8 }, PUR_PurchaseOrder: { bills: 20 } } });
    const suppliers = galaxy.form('BD_Supplier');
    const { id } = suppliers.create({ stamp: '2025-01-02' });
    suppliers.audit(id, '2025-01-03');
    expect(galaxy.rows('BD_Supplier', ['FModifyDate', 'FAuditDate']).at(-1)).toEqual({
      FModifyDate: '2025-01-02T00:00:00',
      FAuditDate: '2025-01-03T00:00:00',
    });

    const orders = galaxy.form('PUR_PurchaseOrder');
    const header = { 'FSupplierId.FNumber': 'VEN002' };
    const order = orders.create({ status: 'C', stamp: '2025-01-02', header, lines: [{ FQty: '10.0' }] });
    const keys = ['FRemainStockINQty', 'FCloseStatus', 'FMrpCloseStatus', 'FModifyDate', 'FSupplierId.FName'];
    const read = () => Object.values(galaxy.rows('PUR_PurchaseOrder', keys).at(-1));
    orders.writeBack(order.id, '0.4');
    expect(read()).toEqual(['6.0', 'A', 'A', '2025-01-02T00:00:00', '东莞松湖电子']);
    orders.writeBack(order.id);
    suppliers.edit(suppliers.find({ FNumber: 'VEN002' })[0], { FName: '改名' });
    expect(read()).toEqual(['0.0', 'B', 'B', '2025-01-02T00:00:00', '改名']);
  });

  test.each([
    ['all', 4],
    ['original', 1],
    ['none', 0],
  ])('a new number shows on old bills, and moves the dates of %s', async (renameMovesDates, moved) => {
    const { galaxy, query } = await start({ data: { BD_MATERIAL: { bills: 8 } }, renameMovesDates });
    galaxy.form('SAL_SaleOrder').create({ stamp: '2025-01-02', lines: [{ FMaterialId: 200_011 }] });
    galaxy.renumber('material', 'M-0002', 'N-2');
    expect(await query('SAL_SaleOrder', 'FMaterialId,FMaterialId.FNumber,FModifyDate')).toEqual([
      [200_011, 'N-2', '2025-01-02T00:00:00'],
    ]);
    const FilterString = `FNumber = 'N-2' and FModifyDate > '${galaxy.now(-60_000)}'`;
    expect(await query('BD_MATERIAL', 'FMaterialId', { FilterString })).toHaveLength(moved);
  });

  test('a dated change moves a date that the tenant shows, on every form with a modify date', async () => {
    const { galaxy, query, metadata } = await start({ data: everyForm(4), lacking: 1 / 3, unknownKeys: 'accepted' });
    galaxy.settings.clockOffsetMs = 60_000;
    for (const form of SEEDED) {
      const { PkFieldName, Entrys } = await metadata(form);
      const dates = Entrys[0].Fields.map(({ Key }) => Key).filter((key) => /Modify|Approve|Audit|Update/.test(key));
      for (const kind of DATED_CHANGES) {
        galaxy.settings.clockOffsetMs += 60_000;
        const since = galaxy.now(-1000);
        const { id } = galaxy.churn({ forms: [form], kinds: [kind] });
        const FilterString = dates
          .filter((key) => !/Id$/.test(key))
          .map((key) => `${key} >= '${since}'`)
          .join(' or ');
        expect((await query(form, PkFieldName, { FilterString })).flat().map(String), `${form} ${kind}`).toEqual([id]);
      }
    }
  });

  test('text keys are paged by key, and the list of forms has what a real one has', async () => {
    const { galaxy, query, refusal } = await start({ pageCap: 7, data: { STK_Inventory: { bills: 20 } } });
    const all = async (form, keys) => {
      const read = [];
      for (let page = [['']]; page.length > 0; read.push(...page)) {
        page = await query(form, keys, { FilterString: `FID > '${page.at(-1)[0]}'`, OrderString: 'FID' });
      }
      return read;
    };
    const ids = (await all('STK_Inventory', 'FID')).flat();
    expect(ids).toEqual(galaxy.form('STK_Inventory').ids().sort());
    expect(new Set(ids).size).toBe(20);

    const forms = await all('BOS_ObjectType', 'FID,FName,FModelTypeId,FSubSystemId');
    expect(forms.map(([id]) => id)).toEqual(expect.arrayContaining(FORM_IDS));
    expect(forms.filter(([, name]) => name === '销售订单')).toEqual([
      [expect.stringMatching(/^[\da-f-]{36}$/), '销售订单', 100, '23'],
      ['SAL_MobileOrder', '销售订单', 500, '23'],
      ['SAL_SaleOrder', '销售订单', 100, '23'],
    ]);
    expect(forms).toContainEqual(['GL_RPT_AccountBalance', '科目余额表', 900, '30']);
    expect(await all('BOS_SubSystem', 'FID,FName,FTopClassId.FName')).toContainEqual(['23', '销售管理', '供应链']);
    expect(await refusal('SAL_MobileOrder', 'FID')).toBe(6);
  });
});

describe('balances', () => {
  const KEY = ['FACCOUNTBOOKID', 'FYear', 'FPeriod', 'FAdjustPeriod', 'FAccountID', 'FCurrencyID', 'FDetailID'];

  test('they are paged by StartRow, and can be changed, added and removed', async () => {
    const company = { orders: 3, dimensions: false, allCurrencies: false };
    const { galaxy, query } = await start({ pageCap: 10, company });
    const balances = galaxy.form('GL_BALANCE');
    for (const id of balances.ids().slice(25)) balances.delete(id);
    const added = balances.create({ header: { FYear: 2020, FPeriod: 1, FDebit: '5.0' } });
    balances.edit(balances.find({ FYear: 2020 })[0], { FDebit: '6.5' });
    balances.delete(balances.ids()[0]);
    const read = [];
    for (const StartRow of [0, 10, 20, 30]) {
      read.push(...(await query('GL_BALANCE', [...KEY, 'FDebit'].join(), { OrderString: KEY.join(), StartRow })));
    }
    const expected = galaxy.rows('GL_BALANCE', [...KEY, 'FDebit']).map((row) => Object.values(row).map(Number));
    expect(read).toEqual(expected.sort((a, b) => a.map((cell, at) => cell - b[at]).find(Boolean)));
    expect([read.length, added.number, read.find((row) => row[1] === 2020).at(-1)]).toEqual([25, '', 6.5]);
    expect(read.filter((row) => row[5] === 0 || row[6] !== 0)).toEqual([]);
  });
});

describe('under a line', () => {
  const OUT = 'SAL_OUTSTOCK';
  const SERIAL = 'FSerialSubEntity_FDetailID';

  test.each([null, 0])('a line with no sub-rows, or no links, gives one row with %s', async (blank) => {
    const { galaxy, query, refusal, metadata } = await start({ emptySubEntryId: blank });
    const [orders, deliveries] = [galaxy.form('SAL_SaleOrder'), galaxy.form(OUT)];
    const order = orders.create({ lines: 2 });
    const { id, lineIds } = deliveries.create({ lines: 2 });
    const [first, second] = lineIds.map(Number);
    const serials = ['A', 'B', 'C'].map((FSerialNo) =>
      deliveries.addSubRow(id, first, 'FSerialSubEntity', { FSerialNo }),
    );
    deliveries.removeSubRows(id, [serials[0]]);
    deliveries.editSubRow(id, serials[2], { FSerialNo: 'D' });
    for (const lineId of order.lineIds) deliveries.link(id, second, { form: 'SAL_SaleOrder', id: order.id, lineId });

    const by = (key) => ({ OrderString: `FID,FEntity_FEntryID,${key} desc` });
    expect(await query(OUT, `FEntity_FEntryID,${SERIAL},FSerialSubEntity_FSeq,FSerialNo`, by(SERIAL))).toEqual([
      [first, Number(serials[2]), 2, 'D'],
      [first, Number(serials[1]), 1, 'B'],
      [second, blank, null, null],
    ]);
    expect(await query(OUT, 'FEntity_FEntryID,FEntity_Link_FSId,FSrcBillNo', by('FEntity_Link_FSId'))).toEqual([
      [first, blank, ' '],
      ...order.lineIds.toReversed().map((lineId) => [second, Number(lineId), order.number]),
    ]);
    const count = async (FilterString) => (await query(OUT, 'count(1)', { FilterString }))[0][0];
    const filters = ['', `${SERIAL} > 0`, `FSerialNo = 'b'`, `FEntity_Link_FSBillId = ${order.id}`];
    expect(await Promise.all(filters.map(count))).toEqual([1, 2, 1, 2]);
    expect(galaxy.rows(OUT, ['FSerialNo'])).toEqual([{ FSerialNo: 'B' }, { FSerialNo: 'D' }]);
    expect(await refusal(OUT, 'FSerialNo,FEntity_Link_FSId')).toBe(8);

    const { Entrys, LinkSet } = await metadata(OUT);
    expect(Entrys[2]).toMatchObject({
      EntityType: 'SubEntryEntity',
      ParentKey: 'FEntity',
      EntryPkFieldName: 'FDetailID',
    });
    expect(LinkSet.LinkEntitys).toMatchObject([{ Key: 'FEntity_Link', ParentEntityKey: 'FEntity' }]);
    expect(JSON.stringify(Entrys)).not.toContain('_Link');
  });

  test('seeded links name real lines, and seeded sub-rows add up to theirs', async () => {
    const { galaxy } = await start({
      data: { [OUT]: { bills: 60 }, SAL_SaleOrder: { bills: 60 }, STK_TRANSFERIN: { bills: 9 } },
    });
    const facts = ['FMaterialId', 'FSaleOrgId', 'FPrice'];
    const ordered = galaxy.rows('SAL_SaleOrder', [
      'FID',
      'FSaleOrderEntry_FEntryID',
      'FBillNo',
      'FCustId',
      'FStockOutQty',
      'FIsFree',
      ...facts,
    ]);
    const linked = galaxy.rows(OUT, [
      'FEntity_Link_FSBillId',
      'FEntity_Link_FSId',
      'FSrcBillNo',
      'FCustomerID',
      'FRealQty',
      ...facts,
    ]);
    expect(linked.length).toBeGreaterThan(30);
    for (const line of linked) {
      const { FIsFree, ...source } = ordered.find((row) => row.FSaleOrderEntry_FEntryID === line.FEntity_Link_FSId);
      expect(Object.values(line)).toEqual(Object.values(FIsFree ? { ...source, FPrice: line.FPrice } : source));
    }
    expect(groups(galaxy.rows('STK_TRANSFERIN', ['FSrcBillNo']), 'FSrcBillNo').map(([row]) => row.FSrcBillNo)).toEqual([
      ' ',
    ]);

    const serials = groups(galaxy.rows(OUT, ['FEntity_FEntryID', 'FRealQty', 'FSerialNo']), 'FEntity_FEntryID');
    const plans = groups(
      galaxy.rows('SAL_SaleOrder', ['FSaleOrderEntry_FEntryID', 'FQty', 'FPlanQty']),
      'FSaleOrderEntry_FEntryID',
    );
    expect(Math.min(serials.length, plans.length)).toBeGreaterThan(5);
    for (const line of serials) expect(line.length).toBe(Number(line[0].FRealQty));
    for (const line of plans) expect(total(line, 'FPlanQty')).toBe(Big(line[0].FQty).toFixed());
  });

  test('a flex field is read, set and filtered by dimension', async () => {
    const { galaxy, query, metadata } = await start({});
    const customer = 'FDETAILID.FFLEX6.FNumber';
    const lines = [{ FDETAILID: null, [customer]: 'C002', 'FDETAILID.FFLEX5.FNumber': 'BM02' }, { FDETAILID: null }];
    galaxy.form('GL_VOUCHER').create({ lines });
    const keys = 'FDETAILID.FFLEX6.FName,FDETAILID.FFLEX5.FName,FDETAILID.FFLEX4.FNumber';
    expect(await query('GL_VOUCHER', keys, { OrderString: 'FEntity_FEntrySeq' })).toEqual([
      ['北京北辰百货', '销售部', null],
      [null, null, null],
    ]);
    expect(await query('GL_VOUCHER', 'FEntity_FEntrySeq', { FilterString: `${customer} = 'C002'` })).toEqual([[1]]);
    const container = (await metadata('GL_VOUCHER')).Entrys[1].Fields.find(({ Key }) => Key === 'FDETAILID');
    expect(container.FlexFields).toContainEqual(
      expect.objectContaining({ Key: 'FDETAILID__FFLEX6', FieldName: 'FFLEX6' }),
    );
  });
});
