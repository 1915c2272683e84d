import { expect, test } from 'vitest';
import { diagnose } from '../../activities/sources/galaxy/diagnose.js';
import { setUp } from './galaxy-support.js';
import { faultOf } from './kingdee-support.js';

const form = 'SAL_OUTSTOCK';
const lineKey = 'FSerialSubEntity_FDetailID';
const fields = ['FID', lineKey, 'FEntity_FEntryID', 'FBillNo', 'FModifyDate', 'FSerialNo'];
const serials = { form, lineKey, fields, changeDates: ['FModifyDate'] };

async function billsOf({ pages }) {
  const bills = [];
  for await (const page of pages) bills.push(...page.bills);
  return bills;
}

test.each([null, 0])('lines without sub-rows are no rows, at any page size, where their id is %s', async (blank) => {
  const { galaxy, source, queries } = await setUp({ emptyEntryId: blank, emptySubEntryId: blank });
  const deliveries = galaxy.form(form);
  // The sub-rows of each line. Blank rows fill pages by themselves, and so do real ones.
  const shapes = [[0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 1], [], [2, 0, 9, 0], [1], [0], [0, 3, 0], [0, 0, 0, 0]];
  const ids = shapes.map((shape) => {
    const { id, lineIds } = deliveries.create({ lines: shape.length });
    // Backwards, so that the sub-rows' order is not their lines'.
    for (let line = shape.length - 1; line >= 0; line--) {
      for (let row = 0; row < shape[line]; row++) deliveries.addSubRow(id, lineIds[line], 'FSerialSubEntity');
    }
    return id;
  });
  const expected = galaxy.rows(form, fields).map((row) => fields.map((field) => row[field]));
  expected.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const window = { from: '2020-01-01 00:00:00' };

  for (const pageSize of [2, 3, 7, 100]) {
    const read = source(pageSize, serials);
    for (const selection of [{}, window, { keys: ids }]) {
      const bills = await billsOf(read.read(selection, {}));
      expect(bills.flatMap(({ lines }) => lines)).toEqual(expected);
      if (Object.keys(selection).length === 0) continue;
      // A bill with no sub-rows is seen, once, so that those which it had can go.
      expect(bills.map(({ key, header }) => [key, Boolean(header)])).toEqual(
        ids.map((id, at) => [id, !shapes[at].some(Boolean)]),
      );
    }
  }
  for (const count of ['lines', 'headersOnly', 'unsupported']) {
    galaxy.settings.count = count;
    expect(await source(3, serials).count({}, {})).toBe(16);
  }
  const before = queries().length;
  await billsOf(source(100, serials).read({}, {}));
  expect(queries()[before].rows).toBe(16);
});

test("blank values of a lineKey that is no sub-entry's id are refused, and no line is dropped", async () => {
  const { galaxy, source } = await setUp();
  galaxy.form(form).create({ lines: [{ FStockID: null }, { FStockID: null }] });
  const query = { ...serials, lineKey: 'FStockID', fields: ['FID', 'FStockID'] };
  expect((await faultOf(billsOf(source(10, query).read({}, {})))).message).toMatch(/lineKey FStockID .* is blank/);
});

test('a further condition on a field that the tenant lacks matches nothing, but the filter must be right', async () => {
  const { galaxy, source, context } = await setUp({ data: { [form]: { bills: 3 } } });
  galaxy.form(form).hideFields(['FCancelStatus', 'FDate']);
  const optionalFields = ['FCancelStatus', 'FDate'];
  const query = { ...serials, lineKey: undefined, fields: ['FID', ...optionalFields], optionalFields };
  const matching = (condition) => billsOf(source(10, query).where(condition).read({}, {}, []));
  expect(await matching("fcancelstatus = 'A'")).toEqual([]);
  expect(context.absentFields).toEqual(optionalFields);
  expect(await matching("FBillNo <> 'FCancelStatus'")).toHaveLength(3);
  expect((await faultOf(matching('FNothing = 1'))).message).toContain('refuses the filter');
  const filtered = source(10, { ...query, conditions: ["FCancelStatus = 'A'"] });
  expect((await faultOf(billsOf(filtered.read({}, {})))).message).toContain('no field FCancelStatus to select bills');
  const month = source(10, query).read({ by: 'FDate', from: '2026-03-01 00:00:00' }, {});
  expect((await faultOf(billsOf(month))).message).toContain('no field FDate to select bills');
});

test('absent fields cost one call each, and are found without the metadata too', async () => {
  const { galaxy, client } = await setUp();
  const references = ['FCustomerID', 'FStockID', 'FMaterialID', 'FUnitID', 'FStockOrgId', 'FSaleOrgId'];
  const keys = ['FID', 'FRealQty', ...references.flatMap((key) => [`${key}.FNumber`, `${key}.FName`])];
  galaxy.form(form).hideFields(['FStockID', 'FUnitID', 'FRealQty']);
  const query = { form, fields: keys, conditions: [] };
  const badFields = keys.filter((key) => /^F(StockID|UnitID|RealQty)/.test(key));
  expect(await diagnose(client, query)).toEqual({ badFields });
  expect(galaxy.stats.calls.filter(({ kind }) => kind === 'query').length).toBeLessThanOrEqual(3 + 4);
  // The metadata lists this reference, but not what can be read through it.
  const more = { ...query, fields: [...keys, 'FMaterialID.FNothing'] };
  expect(await diagnose(client, more)).toEqual({ badFields: [...badFields, 'FMaterialID.FNothing'] });
  galaxy.plant({ kind: 'msgCode', code: 2 }, { when: ({ kind }) => kind === 'metadata' });
  expect(await diagnose(client, query)).toEqual({ badFields });
});
