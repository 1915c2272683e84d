// The sheet that says what an export holds: which rows, how fresh they are, and their totals.
import type { Language } from '../../../strategies/model.js';
import { FLAG } from '../../contract/catalogue/codes.js';
import { addedLabels, exported, operatorWords } from '../../contract/catalogue/queries.js';
import type { Text } from '../../contract/catalogue/text.js';
import { outcomes } from '../../contract/catalogue/verdicts.js';
import { headings, values } from '../../contract/catalogue/workbook.js';
import { showTime, showZonedTime } from '../../contract/times.js';
import { currencyDecimals } from '../../display/values.js';
import type { Book, PageRow } from '../../spreadsheet/book.js';
import { number, text, type Cell } from '../../spreadsheet/cells.js';
import type { About, Column, Query, Row, Totals } from './model.js';
import { columnOf } from './names.js';

const WIDTHS = [24, 30, 24, 30];
const GAP: PageRow = { cells: [], height: 8 };

const fact = (heading: Text, said: Text | string, look: 'wrapped' | 'wrong' = 'wrapped'): PageRow => ({
  cells: [text(heading, look === 'wrong' ? look : 'label'), text(said, 'wrapped')],
  spreads: true,
});

const tableOf = (titles: Text[], rows: Cell[][]): PageRow[] =>
  rows.length > 0 ? [GAP, ...[titles.map((title) => text(title, 'heading')), ...rows].map((cells) => ({ cells }))] : [];

function conditionsOf({ table }: About, { month, from, to, where = [] }: Query, language: Language): string[] {
  const dates = [
    { is: '=', value: month },
    { is: '>=', value: from },
    { is: '<=', value: to },
  ] as const;
  const all = [...dates.flatMap((one) => (one.value ? { ...one, column: table.roles.date! } : [])), ...where];
  return all.map(({ column, is, value = [] }) => {
    const labels = [column].flat().map((name) => columnOf(table, name).label[language]);
    return [labels.join(' / '), operatorWords[is][language], [value].flat().join(' / ')].join(' ').trim();
  });
}

function wordsFor({ type, label, codes }: Column, value: Row[string] | undefined, language: Language): string[] {
  if (!value) return [];
  if (type === 'boolean') return [`${label[language]}: ${FLAG[value]![language]}`];
  return [codes && Object.hasOwn(codes, value) ? codes[value]![language] : value];
}

export function addAboutSheet(
  book: Book,
  about: About,
  query: Query,
  totals: Totals,
  language: Language,
): Promise<void> {
  const { table, freshness, notes } = about;
  const { timeZone, warnings } = freshness;
  const conditions = conditionsOf(about, query, language);
  const time = (iso?: string): Cell => (iso ? showTime(iso, timeZone) : values.none);
  const sources = freshness.sources.map(({ strategy, syncedAt, verdict }): Cell[] => [
    strategy,
    time(syncedAt),
    verdict ? text(`${outcomes[verdict.outcome][language]} ${showTime(verdict.at, timeZone)}`) : values.none,
    verdict?.text.covered,
  ]);
  const sums = totals.sums.flatMap(({ column, per, parts }) =>
    parts.map(({ of, sum }): Cell[] => [
      text(column.label, 'wrapped'),
      per.flatMap((split) => wordsFor(split, of[split.name], language)).join(' '),
      sum === null ? null : number(sum, { decimals: currencyDecimals(Object.values(of)) }),
    ]),
  );
  return book.page((warnings.length > 0 ? exported.warningsSheet : exported.sheet)[language], WIDTHS, [
    { cells: [text(table.label, 'title')], height: 36, spreads: true },
    ...warnings.map((warning) => fact(exported.warning, warning, 'wrong')),
    fact(exported.table, table.name),
    ...(table.meaning && table.kind !== 'mirror' ? [fact(exported.meaning, table.meaning)] : []),
    ...(conditions.length > 0 ? conditions : [values.none]).map((condition) => fact(headings.filter, condition)),
    fact(addedLabels.rows, totals.rows.toLocaleString('en-US')),
    fact(exported.readAt, showZonedTime(freshness.readAt, timeZone)),
    ...notes.map((note) => fact(headings.remarks, note)),
    ...tableOf([headings.strategy, exported.syncedAt, exported.verdict, exported.covered], sources),
    ...tableOf([headings.measure, headings.unit, exported.total], sums),
  ]);
}
