import { describe, expect, it } from 'vitest';
import { startWorld } from '../support/world.js';

const decimal = (from) => ({ from, type: 'decimal' });
const COLUMNS = {
  bill: 'FBillNo',
  customer: 'FCustomer',
  line: { from: 'FSeq', type: 'integer' },
  material: 'FMaterial',
  gift: { from: 'FIsFree', type: 'boolean' },
  unit: 'FUnit',
  qty: { from: 'FOrderQty', type: 'text' },
  amount: decimal('FOrderAmount'),
  delivery: 'FOutBillNo',
  delivered: decimal('FOutAmount'),
  returned: 'FReturnBillNo',
};

/** A further row of an order has spaces, and a further row of a line has nothing. */
const ORDERS = [
  'SO-1|C-1|1|M-1|否|罐|10|100|D-1|40|',
  ' | |||否||||D-2|60|',
  ' | |2|M-2|否|箱|5|1,200.5|||',
  'SO-2|C-2|1|M-1|否|罐|-2|-20|||R-1',
  'SO-3|C-1|1|M-3|是|罐|4|8|D-3|2|',
  ' | |||否||||D-4|3|',
  ' | |||否||||D-4|3|',
];
const AS_PEOPLE_READ_IT = [
  'SO-1|C-1|1|M-1|0|罐|10|100|D-1|40|',
  'SO-1|C-1|1|M-1|0|罐||0|D-2|60|',
  'SO-1|C-1|2|M-2|0|箱|5|1200.5||0|',
  'SO-2|C-2|1|M-1|0|罐|-2|-20||0|R-1',
  'SO-3|C-1|1|M-3|1|罐|4|8|D-3|2|',
  'SO-3|C-1|1|M-3|1|罐||0|D-4|3|',
  'SO-3|C-1|1|M-3|1|罐||0|D-4|3|',
];

/** A world with a strategy, and a table, for each set of keys. All read one report, whose rows `show` sets. */
async function withReport(columns, strategies) {
  const world = await startWorld({
    strategies: Object.fromEntries(
      Object.entries(strategies).map(([table, keys]) => [table, { report: 'Orders', table, columns, ...keys }]),
    ),
  });
  const fields = Object.values(columns).map((column) => column.from ?? column);
  const show = (rows) => {
    const laidOut = rows.map((row) => Object.fromEntries(row.split('|').map((cell, at) => [fields[at], cell])));
    world.galaxy.reports.byId.set('orders', { columns: fields, run: () => ({ real: [], laidOut }) });
  };
  const rowsOf = async (table) =>
    (await world.sql(`SELECT ${Object.keys(columns)} FROM ${table}`))
      .map((row) => Object.values(row).map((cell) => String(cell ?? '').replace(/\.0+$|(\.\d+?)0+$/, '$1')))
      .map((cells) => cells.join('|'))
      .sort();
  const refusal = async (table) => (await world.kdflow('backfill', table)).stderr;
  return { world, show, rowsOf, refusal };
}

describe('a report with merged cells', () => {
  it('has its names carried down on each level and across pages, and never its amounts', async () => {
    const strategies = {
      by_line: { key: ['FBillNo', 'FSeq'] },
      by_order: { key: ['FBillNo'] },
      no_key: {},
      stated: { merged: ['FBillNo, FCustomer'.split(', '), 'fseq, FMaterial, FIsFree, FUnit'.split(', ')] },
    };
    const { world, show, rowsOf } = await withReport(COLUMNS, strategies);
    const { settings } = world.galaxy.reports;
    show(ORDERS);
    expect(await world.ok('check', 'no_key')).toContain(
      'merged: [[FBillNo, FCustomer], [FSeq, FMaterial, FIsFree, FUnit]]',
    );
    settings.pageCap = 2;
    for (const table of Object.keys(strategies)) {
      await world.ok('backfill', table);
      expect(await rowsOf(table)).toEqual(AS_PEOPLE_READ_IT.toSorted());
    }

    // Totals change nothing, and nor does a server that names the order again at the top of each page.
    const subtotal = ' | ||小计|||15|1,300.5||100|';
    show([...ORDERS.slice(0, 3), subtotal, ...ORDERS.slice(3), ' | |||||17|1,288.5||108|']);
    settings.tamper = (rows, { startRow }) => startRow === 2 && rows[2].splice(0, 2, 'SO-1', 'C-1');
    for (const table of Object.keys(strategies))
      expect((await world.ok('sync', table, '--json')).counts).toEqual({ read: 7 });

    // A new row moves the keys of its own order only.
    settings.tamper = undefined;
    show(ORDERS.toSpliced(1, 0, ' | |||否||||D-0|1|'));
    expect((await world.ok('sync', 'no_key', '--json')).counts).toEqual({ read: 8, written: 3 });
  });

  it('adds up by order, whichever of its columns are the key, and with no type given', async () => {
    const columns = { bill: 'FOrder', customer: 'FCustomer', material: 'FMaterial', amount: 'FAmount' };
    const strategies = { whole: { key: 'FOrder, FMaterial' }, part: { key: 'FMaterial' } };
    const { world, show } = await withReport(columns, strategies);
    show(['SO-1|C-1|M-1|100', ' | |M-2|1,200.5']);
    for (const table of Object.keys(strategies)) {
      await world.ok('backfill', table);
      expect(await world.sql(`SELECT bill, SUM(amount) AS total FROM ${table} GROUP BY bill`)).toEqual([
        { bill: 'SO-1', total: '1300.5000000000' },
      ]);
    }
  });

  it('is refused where a blank may be merged or empty, until the config says which', async () => {
    const strategies = {
      unstated: {},
      stated: { merged: [['FBillNo', 'FCustomer'], 'FSeq, FMaterial, FIsFree, FUnit'] },
      wrong: { merged: ['FBillNo', 'FMaterial'] },
      totals: { blankInTotals: ['FBillNo'] },
    };
    const { world, show, rowsOf, refusal } = await withReport(COLUMNS, strategies);
    // Is the return the whole line's, or only this row's?
    show(ORDERS.with(0, `${ORDERS[0]}R-0`));
    expect(await refusal('unstated')).toMatch(/cannot tell whether FReturnBillNo.*merged: \[\[FBillNo, FCustomer\]/);
    await world.ok('backfill', 'stated');
    expect(await rowsOf('stated')).toEqual(AS_PEOPLE_READ_IT.with(0, `${AS_PEOPLE_READ_IT[0]}R-0`).toSorted());
    show(ORDERS);
    expect(await refusal('wrong')).toContain('FMaterial is filled in rows where FBillNo is blank');
    expect(await refusal('totals')).toContain('blankInTotals');
    expect([await world.count('unstated'), await world.count('totals')]).toEqual([0, 0]);
  });

  it('is told from one whose cells are only empty', async () => {
    const columns = { section: 'FSection', item: 'FItem', model: 'FModel', amount: decimal('FAmount') };
    const strategies = { keyed: { key: 'FItem' }, unstated: {}, flat: { merged: [] }, down: { merged: 'FSection' } };
    const { world, show, rowsOf, refusal } = await withReport(columns, strategies);
    show(['A|one|250g|1', '|two| |2', 'B|three|1kg|3', '|four|2kg|4']);
    expect(await refusal('unstated')).toMatch(/cannot tell whether FSection.*merged: \[\]/);
    for (const table of ['keyed', 'flat', 'down']) await world.ok('backfill', table);
    const flat = ['A|one|250g|1', 'B|three|1kg|3', '|four|2kg|4', '|two||2'];
    expect([await rowsOf('keyed'), await rowsOf('flat')]).toEqual([flat, flat]);
    expect(await rowsOf('down')).toEqual(['A|one|250g|1', 'A|two||2', 'B|four|2kg|4', 'B|three|1kg|3']);

    world.configure({ strategies: { bad: { report: 'Orders', table: 'bad', columns, merged: 'FAmount, FNone' } } });
    const { stderr } = await world.kdflow('check');
    expect(stderr).toMatch(/FAmount is an amount[^]*No column reads FNone/);
  });
});
