import { describe, expect, test } from 'vitest';
import { sourceOf } from '../../activities/sources/index.js';
import { bills, form, lineKey, setUp, transfers } from './galaxy-support.js';
import { billsOf, faultOf, linesOf, pagesOf } from './kingdee-support.js';

const ORG = 'FStockOrgID.FNumber';

describe('a lost permission', () => {
  test.each([null, 0] as const)('headers whose entry id is %s make an empty source', async (emptyEntryId) => {
    const { out, source, expected } = await setUp({ ...bills(5), emptyEntryId });
    out.hideLines(true);
    expect(await billsOf(source().read({}, {}))).toMatchObject(out.ids().map((key) => ({ key, lines: [] })));
    expect([await source().isEmpty(), await source().count({}, {})]).toEqual([true, 0]);
    out.hideLines(false);
    expect([await source().isEmpty(), await source().count({}, {})]).toEqual([false, expected().length]);
  });

  test.each([
    [ORG, '101'],
    ['FSrcStockID.FNumber', 'CK002'],
  ])('one call shows that no line has %s = %s any more', async (field, value) => {
    const { galaxy, out, source, queries } = await setUp(bills(30));
    expect(await source().has!([[field, value]])).toEqual([true]);
    expect(queries()).toHaveLength(1);

    out.hideBills({ field, value });
    const left = galaxy.rows(form, ['FID', lineKey, field], (row) => row[field] !== value).map(Object.values);
    expect(await source().has!([[field, value]])).toEqual([false]);
    expect(await linesOf(source().read({}, {}, [field]))).toEqual(left);
    expect(await billsOf(source().read({}, {}))).toHaveLength(new Set(left.map(([id]) => id)).size);
    expect(await source().count({}, {})).toBe(left.length);

    out.hideBills(undefined);
    expect(await source().has!([[field, value]])).toEqual([true]);
  });

  test('a value counts only on a real line within the filter, and stays text', async () => {
    const { out, source } = await setUp();
    out.create({ header: { [ORG]: '100' }, lines: 0 });
    out.create({ header: { [ORG]: '101' }, status: 'A' });
    out.create({ header: { [ORG]: '102' }, status: 'C' });
    const filtered = source(10, { conditions: ["FDocumentStatus = 'C' or FID < 0"] });
    const asked = ['101', '102', "x' or 'a'='a"].map((value) => [ORG, value]);
    expect(await filtered.has!(asked)).toEqual([false, true, false]);
    expect(await source().has!([[ORG, '100']])).toEqual([false]);
  });

  test('one probe for each absent field shows which are back', async () => {
    const { galaxy, out, source, queries } = await setUp(bills(1));
    out.hideFields(['FNOTE']);
    expect(await source().stillAbsent(['FApproveDate', 'FNOTE'])).toEqual(['FNOTE']);
    expect(queries()).toHaveLength(2);
    galaxy.plant({ kind: 'badGateway' });
    expect((await faultOf(source().stillAbsent(['FNOTE']))).transient).toBe(true);
  });
});

describe('a reading of some fields', () => {
  test('it holds the keys and those alone, less any that the tenant lacks', async () => {
    const { out, source, expected, context } = await setUp(bills(8));
    expect(await linesOf(source().read({}, {}, []))).toEqual(expected(['FID', lineKey]));
    out.hideFields(['FNOTE']);
    const pages = await pagesOf(source(100, { optionalFields: ['FNOTE'] }).read({}, {}, ['FNOTE', 'FQty', 'FID']));
    expect(pages[0]!.fields).toEqual(['FID', lineKey, 'FQty']);
    expect(pages.flatMap((page) => page.bills.flatMap(({ lines }) => lines))).toEqual(expected(pages[0]!.fields));
    expect(context.absentFields).toEqual(['FNOTE']);
  });
});

describe('asterisks', () => {
  const noted = { fields: [...transfers.fields, 'FEntryNote'] };
  const probes = (queries) => queries().filter(({ filter }) => filter.includes(' like '));

  test('a page without them costs no call', async () => {
    const { out, source, queries } = await setUp(bills(5));
    out.create({ header: { FNOTE: '*急*' } });
    expect((await billsOf(source().read({}, {}))).filter(({ masked }) => masked)).toEqual([]);
    expect(probes(queries)).toEqual([]);
  });

  test.each([2, 2000])('typed ones are no mask, where pages hold %i rows', async (pageCap) => {
    const { out, source, expected } = await setUp({ ...bills(3), pageCap });
    out.create({ header: { FNOTE: '***' }, lines: [{ FEntryNote: '*' }, { FEntryNote: 'x' }, { FEntryNote: '****' }] });
    out.create({ header: { FNOTE: '**' }, lines: 0 });
    const found = await billsOf(source(100, noted).read({}, {}));
    expect(found.flatMap(({ lines }) => lines)).toEqual(expected(noted.fields));
    expect(found.filter(({ masked }) => masked)).toEqual([]);
  });

  test('a mask is named in each bill that it hides anything of', async () => {
    const { out, source } = await setUp();
    out.create({ header: { FNOTE: '12.50' }, lines: [{ FEntryNote: '***' }, { FEntryNote: '7' }] });
    out.create({ header: { FNOTE: '***' }, lines: [{ FEntryNote: '***' }] });
    out.create({ header: { FNOTE: '*' }, lines: 0 });
    const masks = async () => (await billsOf(source(100, noted).read({}, {}))).map(({ masked }) => masked);

    out.maskFields(['FNOTE', 'FEntryNote', 'FQty']);
    expect(await masks()).toEqual([['FNOTE', 'FEntryNote', 'FQty'], ['FQty'], ['FNOTE']]);
    out.maskFields([]);
    expect(await masks()).toEqual([undefined, undefined, undefined]);
  });

  test('they are told apart in text, looked-up and coded columns alone', async () => {
    const { client, out, context } = await setUp(bills(1));
    const columns = [
      { from: 'FNOTE', type: 'longtext' },
      { from: 'FBillNo', type: 'integer', codeMap: {} },
      { from: 'FMaterialID.FName', type: 'id', lookup: {} },
      { from: 'FQty', type: 'decimal' },
    ];
    out.maskFields(columns.map(({ from }) => from));
    const source = sourceOf({ galaxy: () => client }, { kind: 'mirror', source: transfers, columns }, 0, context);
    expect((await billsOf(source.read({}, {})))[0]!.masked).toEqual(['FNOTE', 'FBillNo', 'FMaterialID.FName']);
  });

  test.each([2, 6, 9])('where the filter gets error %i, they count as a mask', async (code) => {
    const { galaxy, out, source } = await setUp();
    out.create({ header: { FNOTE: '***' } });
    galaxy.plant({ kind: 'msgCode', code }, { when: ({ filter }) => filter.includes(' like ') });
    expect(await billsOf(source().read({}, {}))).toMatchObject([{ masked: ['FNOTE'] }]);
  });

  test('an outage decides nothing', async () => {
    const { galaxy, out, source } = await setUp();
    out.create({ header: { FNOTE: '***' } });
    galaxy.plant({ kind: 'badGateway' }, { when: ({ filter }) => filter.includes(' like ') });
    expect((await faultOf(billsOf(source().read({}, {})))).transient).toBe(true);
  });
});
