// Reads a workbook with another library than the one that wrote it, and adds up the simulator's own rows.
import { join } from 'node:path';
import readWorkbook from 'read-excel-file/node';

export const MARCH = '2026-03';

/** A number is given as `{ number }` with the file's own digits, so that it is told from text and never rounded. */
export async function openWorkbook(source) {
  const sheets = await readWorkbook(source, { trim: false, parseNumber: (number) => ({ number }) });
  const rows = (name) => sheets.find(({ sheet }) => sheet === name).data;
  return {
    names: sheets.map(({ sheet }) => sheet),
    rows,
    /** A list's rows, by its headings. */
    list(name) {
      const [head, ...body] = rows(name);
      return body.map((row) => Object.fromEntries(head.map((heading, at) => [heading, row[at]])));
    },
    /** What a first sheet says beside each heading. */
    facts: (name = sheets[0].sheet) => Object.fromEntries(rows(name).map(([heading, said]) => [heading, said])),
    verdict: (name = sheets[0].sheet) => `${rows(name)[1][0]}: ${rows(name)[2][0]}`,
  };
}

/** Runs a proof, and opens its workbook. */
export async function prove(world, ...args) {
  const month = args.includes('--month') ? [] : ['--month', MARCH];
  const ended = await world.kdflow('prove', ...args, ...month, '--out', 'proof.xlsx', '--json');
  if (!ended.stderr.includes('Wrote ')) throw new Error(ended.stdout + ended.stderr);
  return { ...ended, book: await openWorkbook(join(world.folder, 'proof.xlsx')) };
}

const DECIMALS = 20;

/** A cell or a decimal as a whole number of very small units. */
export function units(cell) {
  const [digits, exponent = 0] = String(cell?.number ?? cell).split('e');
  const [whole, fraction = ''] = digits.split('.');
  return BigInt(whole + fraction.padEnd(DECIMALS + Number(exponent), '0'));
}

/** `sums` gives each row's `[what, unit, amount]`. The result is keyed as `totalsIn` keys a sheet. */
export function addUp(rows, { group, sums, bill = (row) => row.FID }) {
  const [totals, bills] = [{}, new Set()];
  const add = (key, amount) => (totals[key.join('|')] = (totals[key.join('|')] ?? 0n) + units(amount));
  for (const row of rows) {
    if (bills.size < bills.add(String([group(row), bill(row)])).size) add([...group(row), 'Bills', ''], 1);
    add([...group(row), 'Lines', ''], 1);
    for (const [what, unit, amount] of sums(row)) if (amount !== null) add([...group(row), what, unit], amount);
  }
  return totals;
}

/** One side of an English list of totals. A column goes by its name, and a unit by its code. */
export function totalsIn(list, side, by = []) {
  const named = (label) => /\((\w+)\)$/.exec(label)?.[1] ?? label;
  const entries = list.map((row) => {
    const cells = Object.fromEntries(Object.entries(row).map(([heading, cell]) => [named(heading), cell]));
    const unit = String(row['Unit or currency']?.split(' / ').map((words) => words.split(' ')[0]) ?? '');
    return [
      [row['Which bills'], ...by.map((column) => cells[column]), named(row['Total of']), unit].join('|'),
      units(row[side]),
    ];
  });
  return Object.fromEntries(entries.filter(([, amount]) => amount !== 0n));
}

export const withoutZeros = (totals) => Object.fromEntries(Object.entries(totals).filter(([, sum]) => sum !== 0n));

const OUT_FIELDS = [
  'FID',
  'FDate',
  'FDocumentStatus',
  'FCancelStatus',
  'FIsGenForIOS',
  'FQty',
  'FUnitID.FNumber',
  'FTransferDirect',
];
export const OUT_GROUPS = ['FStockOrgID_FNumber', 'FSrcStockID_FNumber'];

/** What Kingdee has of transfer-out in a month. */
export function transferTotals({ galaxy }, by = OUT_GROUPS, month = MARCH) {
  const fields = by.map((column) => column.replace('_', '.'));
  const rows = galaxy.rows('STK_TRANSFEROUT', [...OUT_FIELDS, ...fields], (row) => String(row.FDate).startsWith(month));
  const counts = (row) =>
    row.FDocumentStatus === 'C' && row.FCancelStatus !== 'B' && !['1', 'true'].includes(String(row.FIsGenForIOS));
  return withoutZeros(
    addUp(rows, {
      group: (row) => [counts(row) ? 'Counted' : 'Not counted', ...fields.map((field) => row[field])],
      sums: (row) => [['FQty', `${row['FUnitID.FNumber']},${row.FTransferDirect.toLowerCase()}`, row.FQty]],
    }),
  );
}

/** Moves the first bills into a month, and stamps them long ago. */
export function dateBills(form, count, month = MARCH) {
  const ids = form.ids().slice(0, count);
  for (const [index, id] of ids.entries()) {
    form.edit(id, { FDate: `${month}-${String((index % 28) + 1).padStart(2, '0')}T00:00:00` }, null);
  }
  for (const id of form.ids().slice(count)) form.edit(id, { FDate: '2025-07-07T00:00:00' }, null);
  return ids.map((id) => form.bill(id));
}
