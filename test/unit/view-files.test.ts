// The shipped views as data: their page of the manual, and how a config bears on them.
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { builtInsOfViews, viewFiles } from '../../strategies/view-files.js';
import { withNote } from '../../strategies/view-model.js';
import { load, refusal, withStrategies } from './config-files.js';

const files = viewFiles();
const using = (...names) => withStrategies(...names.map((name) => `${name}: { use: ${name}, from: erp }`));

const code = (...texts) => texts.map((text) => `\`${text}\``).join(', ');
const grid = (head, rows) => [head, head.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function sectionOf({ name, label, meaning, sources, key, columns }) {
  const names = code(...sources.map((source) => source.name));
  return [
    `## ${name}`,
    `${label.en} (${label.zh}). ${meaning.en}`,
    meaning.zh,
    `It needs ${sources.every(({ optional }) => optional) ? 'one of ' : ''}${names}. Its key is ${code(...key)}.`,
    grid(
      ['Column', 'Meaning', '含义', 'In'],
      columns.map((column) => [
        code(column.name),
        ...Object.values(withNote(column.label, column.note)),
        column.per ? code(column.per) : '',
      ]),
    ),
    ...columns
      .filter(({ codes }) => codes)
      .map((column) =>
        grid(
          [code(column.name), 'Meaning', '含义'],
          Object.entries(column.codes).map(([value, means]) => [
            code(value),
            ...Object.values(withNote(means, means.note)),
          ]),
        ),
      ),
  ];
}

test('the dictionary is current (vitest --update writes it)', async () => {
  const page = [
    '# Dictionary of the business views',
    '<!-- Written from strategies/views by: npx vitest run test/unit/view-files.test.ts --update -->',
    '[Business figures](figures.md) says how to use them. Add up a value only within the currency or the unit that it is in.',
    grid(
      ['View', 'Meaning', '含义'],
      files.map(({ name, label }) => [`[${code(name)}](#${name})`, label.en, label.zh]),
    ),
    ...files.flatMap(sectionOf),
  ].join('\n\n');
  const options = { ...(await resolveConfig('docs/analysts/dictionary.md')), parser: 'markdown' };
  await expect(await format(page, options)).toMatchFileSnapshot('../../docs/analysts/dictionary.md');
});

test('each is described in both languages, and each amount and quantity has its currency or its unit', () => {
  for (const { name, label, meaning, columns, key, date, indexes, report } of files) {
    const texts = [
      label,
      meaning,
      ...columns
        .flatMap(({ label, note, codes = {} }) => [{ ...label, note }, ...Object.values(codes)])
        .flatMap((text) => [text, text.note ?? text]),
    ];
    expect(
      texts.filter(({ en, zh }) => /\p{Script=Han}/u.test(en) || !/\p{Script=Han}/u.test(zh)),
      name,
    ).toEqual([]);
    const beside = columns.filter(({ type }) => type === 'decimal').map(({ per }) => per);
    const named = [
      ...key,
      ...indexes.flat(),
      ...beside,
      ...(date ? [date] : []),
      ...report.columns,
      ...Object.values(report.chart),
    ];
    expect(
      columns.map((column) => column.name),
      name,
    ).toEqual(expect.arrayContaining(named));
  }
});

test('the built-ins store every field that the views read', () => {
  for (const { name, unmade, kept } of load(using(...builtInsOfViews())).businessViews) {
    expect([...unmade, ...kept.lacks], name).toEqual([]);
    for (const { strategy, gives } of kept.dataCentres[0].sources.flatMap(({ tables }) => tables))
      expect(
        Object.keys(gives).filter((field) => gives[field].length === 0),
        `${name} ${strategy}`,
      ).toEqual([]);
  }
});

test('a report that is read for only some organisations is a filtered source', () => {
  for (const keys of ['orgs: [100]', "model: { FACCTGORGID: { FNumber: '100' } }"]) {
    const { businessViews } = load(withStrategies(`s: { use: stock-summary, from: erp, ${keys} }`));
    const { kept } = businessViews.find(({ name }) => name === 'stock_at_month_end');
    expect(kept.lacks).toMatchObject([{ why: 'filtered', strategy: 's', isAllowed: false }]);
  }
});

test.each([
  ['net_sale: {}', 'kdflow ships no such view. For one of your own, add sql. Did you mean net_sales?'],
  ['net_sales: { waive: [vouchers] }', 'This view does not read vouchers.'],
  ['net_sales: { label: Sales }', 'Only a view with its own sql has this key.'],
  ['net_sales: { name: sales_return }', 'Another table or view of this config is called sales_return.'],
  ['Sales_Delivery: { sql: SELECT 1 }', 'Another table or view of this config is called Sales_Delivery.'],
  ['kdflow_mine: { sql: SELECT 1 }', 'Names that start with kdflow_ are reserved'],
  ['mine: { sql: DROP TABLE sales_return }', 'Give a query that starts with SELECT.'],
  ['mine: { sql: "SELECT 1; DROP TABLE sales_return" }', 'A view is one query.'],
  ['mine: { sql: SELECT 1, waive: [sales-returns] }', 'Only a view that kdflow ships has this key.'],
])('%s is refused', (entry, message) => {
  expect(refusal(`${using('sales-deliveries', 'sales-returns')}\nviews:\n  ${entry}`)).toContain(message);
});
