// The workbook of a comparison. Its first sheet is for whoever decides whether to leave the old tool.
import { Readable, type Writable } from 'node:stream';
import type { Language } from '../../../strategies/model.js';
import { cover, headings, reasons, sheets, values } from '../../contract/catalogue/compare.js';
import { names, sentences, type Text } from '../../contract/catalogue/text.js';
import * as usual from '../../contract/catalogue/workbook.js';
import { showTime } from '../../contract/times.js';
import { headingOf } from '../../display/columns.js';
import { describeFilter } from '../../display/conditions.js';
import { valueCell } from '../../display/values.js';
import type { Total } from '../../months/store/model.js';
import { factRows, formOf, GAP, headingRow, spread, type Fact } from '../../months/workbook/cover.js';
import { decimalsOf, measureWords } from '../../months/workbook/totals.js';
import { writeBook, type PageRow } from '../../spreadsheet/book.js';
import { number, text, type Cell } from '../../spreadsheet/cells.js';
import { isError, REASON, type Comparison, type Difference, type Reason } from './model.js';
import type { Spool } from './spool.js';
import { byFigure, gistOf, habitsOf, isOff, leftOutOf, monthOf, shareOf, mainTotals, verdictOf } from './summary.js';

const WIDTHS = [22, 14, 12, 19, 19, 20, 13];
const TOTALS_ON_FIRST_SHEET = 500;
const FIGURE = [usual.headings.measure, usual.headings.unit, headings.month];
const SIDES = [headings.oldTable, headings.shouldBe, headings.offBy];

/** Ends `out`, or destroys it on a failure. */
export function writeComparison(
  comparison: Comparison,
  differences: Spool<Difference>,
  out: Writable,
  language: Language,
): Promise<void> {
  const { plan, byReason, compared } = comparison;
  const [whichHeading, which] = plan.counted
    ? [[usual.headings.counted], ({ counted }: Total): Cell[] => [counted ? values.audited : values.others]]
    : [[], (): Cell[] => []];
  return writeBook(out, { language, footer: 'kdflow' }, async (book) => {
    await book.page(sheets.first[language], WIDTHS, firstSheet(comparison, language));
    await book.list(
      sheets.totals[language],
      [...whichHeading, ...FIGURE, ...SIDES, headings.share],
      inTurn(byFigure(comparison).flat(), (total) => [...which(total), ...totalCells(comparison, total)]),
    );
    await book.list(
      sheets.byReason[language],
      [usual.headings.reason, ...whichHeading, ...FIGURE, headings.oldTable, usual.headings.kingdee, headings.offBy],
      inTurn(byReason, (total) => {
        const reason = total.group![REASON] as Reason;
        const cells = totalCells(comparison, total).slice(0, -2);
        return [reasons[reason].name, ...which(total), ...cells, isError(reason) ? offBy(comparison, total) : null];
      }),
    );
    const { reason, bill, field, kingdee } = usual.headings;
    await book.list(
      usual.sheets.differences[language],
      [reason, headings.month, bill, headings.rowKey, field, headings.oldTable, kingdee],
      differenceRows(comparison, differences),
    );
    await book.list(
      sheets.columns[language],
      [headings.oldTable, headings.mirror, field, headings.differing, headings.allowed],
      inTurn(compared, (one) => [
        one.old,
        one.column ?? text(headings.notCompared, 'faint'),
        one.column && headingOf(comparison, one.column),
        one.column && number(String(one.differing), { look: one.differing > 0 ? 'wrong' : undefined }),
        habitsOf([one]),
      ]),
    );
  });
}

const inTurn = <T>(items: T[], cellsOf: (item: T) => Cell[]): AsyncIterable<Cell[]> =>
  Readable.from(items).map(cellsOf);

const offBy = (comparison: Comparison, total: Total): Cell =>
  number(total.difference, { decimals: decimalsOf(comparison, total), look: isOff(total) ? 'wrong' : undefined });

function totalCells(comparison: Comparison, total: Total): Cell[] {
  const [, measure, unit] = measureWords(comparison, total);
  const [decimals, share] = [decimalsOf(comparison, total), shareOf(total)];
  const look = total.group ? undefined : 'label';
  return [
    ...[measure, unit, monthOf(total)].map((words) => text(words, look ?? 'wrapped')),
    ...[total.table, total.kingdee].map((sum) => number(sum, { decimals })),
    offBy(comparison, total),
    share === undefined ? null : number(share),
  ];
}

function firstSheet(comparison: Comparison, language: Language): PageRow[] {
  const { source, found, plan } = comparison;
  const { words, look } = verdictOf(comparison);
  const counts = (Object.entries(found) as [Reason, number][]).map(([reason, rows]) =>
    spread([
      text(reasons[reason].name, 'wrapped'),
      number(String(rows), { look: isError(reason) ? 'wrong' : undefined }),
      text(reasons[reason].means, 'wrapped'),
    ]),
  );
  const totals = mainTotals(comparison);
  const note = sentences(
    cover.aboutTotals,
    plan.counted && cover.onlyAudited,
    cover.moreTotals,
    totals.length > TOTALS_ON_FIRST_SHEET && cover.tooMany,
    ...comparison.remarks,
  );
  return [
    spread([text(cover.title(formOf(source)), 'title')], 36),
    spread([text(words, look)], 30),
    spread([text(gistOf(comparison), 'wrapped')]),
    GAP,
    ...(counts.length > 0
      ? [{ ...headingRow([usual.headings.reason, headings.rows, headings.means]), spreads: true }, ...counts, GAP]
      : []),
    spread([text(note, 'note')]),
    headingRow([...FIGURE, ...SIDES, headings.share]),
    ...totals.slice(0, TOTALS_ON_FIRST_SHEET).map((total) => ({ cells: totalCells(comparison, total) })),
    GAP,
    ...factsOf(comparison).flatMap((fact) => factRows(fact, language)),
  ];
}

function factsOf(comparison: Comparison): Fact[] {
  const { oldTable, table, rows, at, syncedAt, timeZone, filter, oldFilter, compared, plan } = comparison;
  const described = (terms: string[]): Text => (terms.length > 0 ? describeFilter(comparison, terms) : values.allBills);
  const notCompared = compared.flatMap(({ old, column }) => (column ? [] : old));
  return [
    [headings.oldTable, oldTable],
    [headings.oldFilter, oldFilter ? described(oldFilter) : sentences(cover.noFilter, leftOutOf(comparison))],
    [headings.mirror, cover.synced(table, rows.mirror, showTime(syncedAt, timeZone))],
    [headings.mirrorFilter, described(filter)],
    [usual.headings.date, plan.date ? headingOf(comparison, plan.date) : ''],
    [headings.key, names(compared.flatMap(({ old, isKey }) => (isKey ? old : [])))],
    [headings.notCompared, names(notCompared)],
    [headings.allowed, habitsOf(compared)],
    [usual.headings.ran, `${showTime(at, timeZone)} (${timeZone})`],
  ];
}

/** One for each cell that a difference has. */
async function* differenceRows(comparison: Comparison, differences: Spool<Difference>): AsyncGenerator<Cell[]> {
  for await (const page of differences.pages()) {
    for (const { reason, month, billNumber, key, cells, isIn } of page) {
      const row = [reasons[reason].name, month, billNumber, key];
      if (cells.length === 0) yield [...row, null, null, null];
      for (const { column, ...sides } of cells) {
        const shown = (['old', 'mirror'] as const).map((side) =>
          isIn === side || isIn === 'both' ? valueCell(comparison, column, sides[side]) : null,
        );
        yield [...row, headingOf(comparison, column), ...shown];
      }
    }
  }
}
