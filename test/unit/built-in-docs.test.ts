// The built-ins as data: their page of the manual, and the rules that they all follow.
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { callsOfIdleSyncs, syncsPerDay } from '../../activities/sources/daily-calls.js';
import { AREAS } from '../../strategies/areas.js';
import { builtIns, builtInText, readBuiltInName } from '../../strategies/built-ins.js';
import { nextRuns } from '../../strategies/next-runs.js';
import { parse } from 'yaml';
import { load, mirror, refusal, withStrategies } from './config-files.js';

const all = builtIns().map((builtIn) => ({ ...builtIn, text: builtInText(builtIn.name) }));
const NEEDS = { users: 'from: cloud', 'transfer-writeback': 'from: erp, to: stores, sId: FID' };
const usage = ({ name, firstKeys }) =>
  `${name}: { use: ${name}, ${[NEEDS[name] ?? 'from: erp', firstKeys].filter(Boolean).join(', ')} }`;
const config = load(withStrategies(...all.map(usage)));
const mirrors = Object.values(config.strategies).filter(({ kind }) => kind === 'mirror');
/** Their tables exist, so their columns stay as they were released. */
const RELEASED = ['transfer-out', 'transfer-in', 'transfer-requisition', 'materials', 'users'];

const code = (...texts) => texts.map((text) => `\`${text}\``).join(', ');
const grid = (head, rows) => [head, head.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function sectionOf({ name, title, summary, notes, text, form }) {
  const opening = [`## ${name}`, [`${title}: ${summary}`, ...notes].join('\n')];
  const strategy = config.strategies[name];
  if (strategy.kind !== 'mirror') return opening;
  const { source, table, columns, views, watch, open, orgField, totals, waived } = strategy;
  const inUnits = ([column, units]) => code(column) + (units.length > 0 ? ` for each ${code(...units)}` : '');
  const sums = Object.entries(totals.sums).map(inUnits);
  const facts = [
    `Reads ${code(form ?? source.path)} into ${code(table)}, keyed by ${code(...(source.key ?? [source.lineKey ?? source.billKey]))}.`,
    source.changeDates.length > 0 && `Change dates: ${code(...source.changeDates)}.`,
    watch.length > 0 && source.changeDates.length > 0 && `Watches ${code(...watch)}.`,
    open && `Open: ${code(open.inKingdee)}.`,
    orgField && `\`orgs\` selects on ${code(orgField)}${parse(text).requireOrgs ? ', and must be set' : ''}.`,
    waived.length > 0 && `Its view can do without ${code(...waived)}.`,
    ...Object.entries(views).map(([view, condition]) => `View ${code(view)}: ${code(condition)}.`),
    sums.length > 0 && `Totals${totals.by.length > 0 ? ` by ${code(...totals.by)}` : ''}: ${sums.join('; ')}.`,
  ];
  const rows = columns.map(({ name, from, label = '', type, length }) => [
    code(name) + (name === from.replaceAll('.', '_') ? '' : ` (${code(from)})`),
    label,
    length ? `${type} ${length}` : type,
    source.optionalFields?.includes(from) ? '' : 'yes',
  ]);
  const list = facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join('\n');
  return [...opening, list, grid(['Column', 'Label', 'Type', 'Required'], rows)];
}

test('docs/reference/built-ins.md is current (vitest --update writes it)', async () => {
  const overview = all.map(({ area, name, title, form, table, text }) => [
    area,
    `[${code(name)}](#${name})`,
    title,
    form ? code(form) : '',
    table ? code(table) : '',
    code(parse(text).schedule ?? 'hourly'),
  ]);
  const page = [
    '# Built-ins and their columns',
    `<!-- Written from strategies/built-in by: npx vitest run test/unit/built-in-docs.test.ts --update -->`,
    `[Galaxy forms](forms.md) says how to use them. \`kdflow built-ins NAME\` prints one in full.
A column is named after its field, so \`FCustId_FNumber\` holds \`FCustId.FNumber\`. Its label is its COMMENT in MySQL.
A column that is not required stays NULL on a tenant that lacks its field.`,
    grid(['Area', 'Built-in', 'Title', 'Form or report', 'Table', 'Schedule'], overview),
    ...all.flatMap(sectionOf),
  ].join('\n\n');
  const options = { ...(await resolveConfig('docs/reference/built-ins.md')), parser: 'markdown' };
  await expect(await format(page, options)).toMatchFileSnapshot('../../docs/reference/built-ins.md');
});

test('each has an area, and a Chinese label of its own on every column', () => {
  expect(all.filter(({ area, summary }) => !summary || !(area in AREAS || area === 'other'))).toEqual([]);
  for (const { name, text } of all.filter(({ table }) => table)) {
    const columns = Object.values<{ from: string; label: string }>(parse(text).columns);
    expect(
      columns.filter(({ label = '' }) => !/\p{Script=Han}/u.test(label)),
      name,
    ).toEqual([]);
    expect(new Set(columns.map(({ label }) => label)).size, name).toBe(new Set(columns.map(({ from }) => from)).size);
  }
});

test('a form needs only its ids, its number and one date, and gives no personal or bank data', () => {
  for (const { name, source } of mirrors.filter(({ source }) => ['galaxy', 'list'].includes(source.type))) {
    expect(source.fields.filter((field) => /mobile|phone|^FTel|mail|bank|address|cert/i.test(field))).toEqual([]);
    if (RELEASED.includes(name)) continue;
    const allowed = [source.billKey, source.lineKey, source.billNumber, 'FModifyDate', ...(source.key ?? [])];
    const required = source.fields.filter((field) => !source.optionalFields.includes(field));
    expect(allowed, name).toEqual(expect.arrayContaining(required));
  }
});

test('together they leave most of the default calls free, in the busiest minute too', () => {
  const starting = new Map<number, number>();
  for (const strategy of Object.values(config.strategies).filter(({ from }) => from === 'erp')) {
    const [sync] = strategy.schedules;
    for (const time of nextRuns(sync, 60, new Date('2026-03-01T00:00:00Z')).map(Number)) {
      starting.set(time, (starting.get(time) ?? 0) + callsOfIdleSyncs(strategy, config.timing) / syncsPerDay(strategy));
    }
  }
  expect(Math.max(...starting.values())).toBeLessThan(config.connections.erp.callsPerMinute / 4);
});

test('a column that is dropped or changed leaves the totals, the watch and the business date', () => {
  const columns = '{ fdate: null, FMrpFreezeStatus: null, FUnitId_FNumber: null, FAmount: { type: text } }';
  const orders = mirror(`o: { use: sales-orders, from: erp, columns: ${columns} }`);
  expect(orders.totals).toEqual({ by: ['FSaleOrgId_FNumber'], sums: { FAllAmount: ['FSettleCurrId_FNumber'] } });
  expect([orders.businessDate, orders.watch.at(-1)]).toEqual([undefined, 'FMrpTerminateStatus']);
  const byCustomer = mirror('o: { use: sales-orders, from: erp, totals: { by: [FCustId_FNumber] } }').totals;
  expect([byCustomer.by, Object.keys(byCustomer.sums)]).toEqual([
    ['FCustId_FNumber'],
    ['FQty', 'FAmount', 'FAllAmount'],
  ]);
  const { sums } = mirror('o: { use: sales-orders, from: erp, totals: { sums: { fqty: null, FARQty: [] } } }').totals;
  expect(Object.keys(sums)).toEqual(['FAmount', 'FAllAmount', 'FARQty']);
});

test("every code that is read through a reference has the reference's id beside it, and every bill its people", () => {
  for (const { name, source } of mirrors.filter(({ source }) => source.form)) {
    const ids = source.fields.filter((field) => field.includes('.')).map((field) => field.split('.')[0]);
    expect(source.fields, name).toEqual(expect.arrayContaining(ids));
    const people = source.fields.filter((field) => /^F(Creat[oe]r|Modifier|Approver|Checker)Id\.FName$/.test(field));
    if (source.billNumber === 'FBillNo') expect(people, name).toHaveLength(3);
  }
});

test('a name that is not known gets the few that come close', () => {
  expect(readBuiltInName(' Sales_Orders ')).toBe('sales-orders');
  for (const [typed, meant] of [
    ['sales-order', 'sales-orders'],
    ['SAL_SaleOrder', 'sales-orders'],
    ['销售订单', 'sales-orders'],
    ['purchase', 'purchase-orders or purchase-receipts or purchase-returns'],
  ]) {
    expect(refusal(withStrategies(`s: { use: ${typed}, from: erp }`))).toContain(`Did you mean ${meant}?`);
  }
  expect(() => readBuiltInName('payroll')).toThrow(/^There is no such built-in. To list them all: kdflow built-ins$/);
});
