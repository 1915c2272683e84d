import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { FormQuery } from '../../strategies/model.js';
import { bills, form, lineKey, setUp, transfers } from './galaxy-support.js';
import { billsOf, faultOf, linesOf, pagesOf } from './kingdee-support.js';

describe('paging', () => {
  test.each([1, 2, 3, 7, 2000])('every bill comes whole and once when the server caps pages at %i', async (pageCap) => {
    const { out, source, expected } = await setUp({ ...bills(12), pageCap });
    for (const lines of [25, 10, 0, 1, 21]) out.create({ lines });
    const found = await billsOf(source().read({}, {}));
    expect(found.map(({ key }) => key)).toEqual(out.ids());
    expect(found.flatMap(({ lines }) => lines)).toEqual(expected());
  });

  test('large ids, long decimals and awkward text arrive exactly', async () => {
    const { out, source } = await setUp();
    const FNOTE = '😀 "急" \\ it\'s 1,2]]';
    const lines = ['3', '4', '5'].map((last) => ({ id: `900719925474099${last}`, FQty: '12345678901234.567891' }));
    out.create({ id: '9007199254740993', header: { FNOTE }, lines });
    const found = await linesOf(source(2, { fields: ['FID', lineKey, 'FQty', 'FNOTE'], changeDates: [] }).read({}, {}));
    expect(found).toEqual(lines.map(({ id, FQty }) => ['9007199254740993', id, FQty, FNOTE]));
  });

  test.each([null, 0] as const)('a header whose entry id is %s is a bill with no lines', async (emptyEntryId) => {
    const { out, source } = await setUp({ emptyEntryId });
    const { id } = out.create({ lines: 0 });
    expect(await billsOf(source().read({}, {}))).toMatchObject([{ key: id, lines: [], header: { 0: id } }]);
    expect(await source().count({}, {})).toBe(0);
  });

  test('a reading can stop after any page and go on from its last bill', async () => {
    const { source, expected } = await setUp(bills(20));
    const lines = [];
    for (let after, more = true; more;) {
      more = false;
      for await (const page of source().read({}, { after }).pages) {
        lines.push(...page.bills.flatMap((bill) => bill.lines));
        [after, more] = [page.bills.at(-1)!.key, true];
        break;
      }
    }
    expect(lines).toEqual(expected());
  });

  test('bills deleted behind the cursor make it skip nothing', async () => {
    const { galaxy, out, source, expected } = await setUp(bills(30));
    const all = expected();
    const lines = [];
    for await (const page of source().read({}, {}).pages) {
      lines.push(...page.bills.flatMap((bill) => bill.lines));
      for (const { key } of page.bills) out.delete(key);
    }
    expect(lines).toEqual(all);
    expect(galaxy.rows(form, ['FID'])).toEqual([]);
  });

  test('a long bill that is edited between its pages is read again', async () => {
    const { galaxy, out, source, expected, queries } = await setUp();
    const { id, lineIds } = out.create({ lines: 25, stamp: galaxy.now(-60_000) });
    galaxy.settings.beforeQuery = () => queries().length === 2 && out.removeLines(id, lineIds.slice(0, 3));
    expect(await linesOf(source().read({}, {}))).toEqual(expected());
  });

  test('a long bill that is deleted between its pages is not yielded in part', async () => {
    const { galaxy, out, source, queries } = await setUp();
    const { id } = out.create({ lines: 25 });
    galaxy.settings.beforeQuery = () => queries().length === 2 && out.delete(id);
    expect(await billsOf(source().read({}, {}))).toEqual([]);
  });

  test('a long bill that never holds still is a transient fault', async () => {
    const { galaxy, out, source, queries } = await setUp();
    const { id } = out.create({ lines: 25 });
    galaxy.settings.beforeQuery = () => out.edit(id, {}, galaxy.now(queries().length * 1000));
    expect((await faultOf(billsOf(source().read({}, {})))).kind).toBe('Unavailable');
  });

  test('a text key pages too, quotes and all', async () => {
    const { out, source } = await setUp();
    const numbers = ["a'1", "a'2", 'b\\', "c' or 1=1 --", 'd'];
    for (const FBillNo of numbers) out.create({ header: { FBillNo }, lines: 3 });
    const found = await billsOf(
      source(4, { billKey: 'FBillNo', numericKeys: { bill: false, line: true } }).read({}, {}),
    );
    expect(found.map(({ key, lines }) => [key, lines.length]).sort()).toEqual(numbers.map((number) => [number, 3]));
  });
});

describe('keys that are not unique', () => {
  const byNumber = {
    billKey: 'FBillNo',
    lineKey: undefined,
    fields: ['FBillNo'],
    numericKeys: { bill: false, line: false },
  };
  const expectBadKey = async (reading: Parameters<typeof billsOf>[0], words: RegExp) =>
    expect(await faultOf(billsOf(reading))).toMatchObject({ kind: 'BadData', message: expect.stringMatching(words) });

  test.each([1, 2, 3, 4, 5, 6])('one repeated bill number is caught with pages of %i', async (pageSize) => {
    const { out, source } = await setUp();
    for (const FBillNo of ['A', 'B', 'C', 'D', 'D', 'E']) out.create({ header: { FBillNo } });
    await expectBadKey(source(pageSize, byNumber).read({}, {}), /billKey FBillNo .* not unique.*FID/);
  });

  test('FMasterId repeats across organisations', async () => {
    const { source } = await setUp({ data: { BD_MATERIAL: { bills: 40 } } });
    const query = { form: 'BD_MATERIAL', billKey: 'FMasterId', lineKey: undefined, fields: ['FMasterId'] };
    await expectBadKey(source(10, query).read({}, {}), /FMasterId .* not unique.*FMATERIALID/);
  });

  test('a draft has a blank number', async () => {
    const { out, source } = await setUp();
    out.create({ status: 'Z' });
    await expectBadKey(source(10, byNumber).read({}, {}), /blank/);
  });

  test('line fields need a lineKey', async () => {
    const { source } = await setUp(bills(5));
    await expectBadKey(source(10, { lineKey: undefined }).read({}, {}), /set lineKey/);
  });

  test('a line number repeats in the next bill', async () => {
    const { source } = await setUp(bills(5));
    const query = { lineKey: 'FSTKTRSOUTENTRY_FSeq', fields: ['FID', 'FSTKTRSOUTENTRY_FSeq'] };
    await expectBadKey(source(50, query).read({}, {}), /lineKey .* not unique/);
  });

  test('a line key that repeats just across a page boundary is caught', async () => {
    const { out, source } = await setUp();
    out.create({ lines: ['a', 'b', 'c', 'c', 'd'].map((FEntryNote) => ({ FEntryNote })) });
    const query = { lineKey: 'FEntryNote', fields: ['FID', 'FEntryNote'], numericKeys: { bill: true, line: false } };
    await expectBadKey(source(3, query).read({}, {}), /lineKey .* not unique/);
  });
});

describe('selections', () => {
  test('a window takes any change date, from its start up to but not including its end', async () => {
    const { out, source } = await setUp();
    const [early, atStart, audited] = ['01', '02', '01', '03'].map((day) =>
      out.create({ stamp: `2025-01-${day}T00:00:00` }),
    );
    out.audit(audited!.id, '2025-01-02T12:00:00');
    out.audit(early!.id, '2025-01-04T00:00:00');
    const found = await billsOf(source().read({ from: '2025-01-02 00:00:00', to: '2025-01-03 00:00:00' }, {}));
    expect(found.map(({ key }) => key)).toEqual([atStart!.id, audited!.id]);
  });

  test('an idle sync is one query, even if the filter has an `or`', async () => {
    const { galaxy, source, queries } = await setUp(bills(5));
    const reading = source(10, { conditions: ['FID > 0 or FID < 0'] }).read(
      { from: galaxy.now().replace('T', ' ') },
      {},
    );
    expect(await pagesOf(reading)).toEqual([]);
    expect(queries()).toHaveLength(1);
    expect(reading.startedAt()).toBeLessThanOrEqual(queries()[0]!.time);
  });

  test('keys go in lists of 500, and those that cannot exist match nothing', async () => {
    const { out, source, queries } = await setUp(bills(620));
    const keys = out.ids().slice(10);
    const found = await billsOf(
      source(2000).read({ keys: [...keys.toReversed(), ...keys, '1) or (1=1', '', '1'] }, {}),
    );
    expect(found.map(({ key }) => key)).toEqual(keys);
    expect(Math.max(...queries().map(({ filter }) => filter.split(',').length))).toBe(500);
  });

  test('a bill number stays text', async () => {
    const { out, source } = await setUp(bills(5));
    const { id } = out.create({ header: { FBillNo: "O'Hara" } });
    const found = await billsOf(source().read({ numbers: ["O'Hara", "x') or ('a'='a"] }, {}));
    expect(found.map(({ key }) => key)).toEqual([id]);
  });

  test('a lost permission shows as an empty source', async () => {
    const { galaxy, source } = await setUp(bills(1));
    expect(await source().isEmpty()).toBe(false);
    galaxy.plant({ kind: 'empty' });
    expect(await source().isEmpty()).toBe(true);
  });
});

describe.each(['lines', 'headersOnly', 'unsupported'] as const)('where count(1) is %s', (count) => {
  test('clumped keys split into like ranges, whose counts are exact', async () => {
    const { out, source, expected } = await setUp({ count, data: { [form]: { lines: 2000, clumps: 3 } } });
    out.create({ lines: 0 });
    const { ranges } = await source(100).split({}, 4);
    const parts = await Promise.all(ranges.map((range) => linesOf(source(100).read({}, range))));
    expect(parts.flat()).toEqual(expected());
    expect(parts.map(({ length }) => length > 330 && length < 600)).toEqual([true, true, true, true]);
    expect(await Promise.all(ranges.map((range) => source(100).count({}, range)))).toEqual(
      parts.map(({ length }) => length),
    );
  });

  test('two pages are not worth splitting', async () => {
    const { source, queries } = await setUp({ count, data: { [form]: { lines: 200 } } });
    expect((await source(100).split({}, 4)).ranges).toEqual([{}]);
    expect(queries()).toHaveLength(count === 'unsupported' ? 3 : 1);
  });
});

test('a split that fails leaves none of its probes under way', async () => {
  const { galaxy, source } = await setUp({ data: { [form]: { lines: 2000 } } });
  const isFirstBound = ({ startRow }) => startRow === 499;
  galaxy.plant({ kind: 'msgCode', code: 2 }, { when: isFirstBound });
  let answered = 0;
  galaxy.settings.beforeQuery = (call) => call.startRow > 499 && sleep(300).then(() => answered++);

  await expect(source(100).split({}, 4)).rejects.toThrow('denied');

  // Two more bounds, and the check of the count.
  expect(answered).toBe(3);
});

describe('a refused query', () => {
  test('absent optional fields are remembered and left out, also of the filter', async () => {
    const { out, source, context, expected, queries } = await setUp(bills(5));
    const optionalFields = ['FApproveDate', 'FNOTE', 'FQty'];
    const fields = transfers.fields.filter((field) => field !== 'FApproveDate' && field !== 'FNOTE');
    const lines = expected(fields);
    out.hideFields(['FApproveDate', 'FNOTE']);
    const read = () => pagesOf(source(100, { optionalFields }).read({ from: '2000-01-01 00:00:00' }, {}));
    const pages = await read();
    expect(pages[0]?.fields).toEqual(fields);
    expect(pages.flatMap((page) => page.bills.flatMap((bill) => bill.lines))).toEqual(lines);
    expect(context.absentFields).toEqual(['FApproveDate', 'FNOTE']);

    const before = queries().length;
    await read();
    expect(
      queries()
        .slice(before)
        .filter((call) => call.msgCode),
    ).toEqual([]);
  });

  test.each<[Partial<FormQuery>, RegExp]>([
    [{ fields: ['FNope', ...transfers.fields, 'FQty.FNo'] }, /no field FNope, FQty\.FNo\./],
    [{ form: 'STK_NOPE' }, /does not know the form STK_NOPE/],
    [{ conditions: ['FNope = 1'] }, /refuses the filter/],
    [{ fields: [...transfers.fields, 'FNope'], conditions: ['FID ='] }, /no field FNope.*refuses the filter/],
  ])('the fault for %j names the cause', async (changes, words) => {
    const { source, context } = await setUp(bills(1));
    const fault = await faultOf(billsOf(source(10, changes).read({}, {})));
    expect(fault).toMatchObject({ kind: 'BadQuery', message: expect.stringMatching(words) });
    expect(context.absentFields).toEqual([]);
  });
});
