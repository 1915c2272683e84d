// The tie-outs in a month's workbook: a few rows on the first sheet, and a list of their gaps.
import { Readable } from 'node:stream';
import { names, sentences } from '../../contract/catalogue/text.js';
import { heads, outcomeOf, titleOf, words } from '../../contract/catalogue/tie-outs.js';
import { showTime } from '../../contract/times.js';
import type { Book, PageRow } from '../../spreadsheet/book.js';
import { date, number, text, type Cell } from '../../spreadsheet/cells.js';
import type { Language } from '../../../strategies/model.js';
import { decimalsOf, type TieOut } from './model.js';

/** They say nothing of the verdict, which is about the copy alone. */
export function tieOutRows(tieOuts: TieOut[], zone: string): PageRow[] {
  if (tieOuts.length === 0) return [];
  const rows = tieOuts.map((tieOut): PageRow => {
    const { outcome, findings, readAt } = tieOut;
    const said = sentences(outcomeOf(tieOut), ...findings, readAt && words.readAt(showTime(readAt, zone).slice(0, 16)));
    const title = text(titleOf(tieOut), outcome === 'gaps' ? 'wrong' : 'label');
    return { cells: [title, text(said, 'wrapped')], spreads: true };
  });
  const hasGaps = tieOuts.some(({ gaps }) => gaps.length > 0);
  return [
    { cells: [], height: 8 },
    { cells: [text(words.title, 'heading')], spreads: true, height: 18 },
    ...rows,
    { cells: [text(sentences(words.apart, hasGaps && words.seeTheSheet), 'note')], spreads: true },
  ];
}

export async function addGapsList(book: Book, tieOuts: TieOut[], zone: string, language: Language): Promise<void> {
  const rows = tieOuts.flatMap((tieOut) =>
    tieOut.gaps.map((one, index): Cell[] => {
      const { code, name, per, measure, bills, report, gap, places, signed } = one;
      return [
        ...[titleOf(tieOut), code, name, per, measure],
        ...[bills, report, gap].map((amount) => number(amount, { decimals: decimalsOf(tieOut, one) })),
        ...[names(places), signed?.by, signed && date(showTime(signed.at, zone)), signed?.note],
        index === 0 ? tieOut.usualReasons : null,
      ];
    }),
  );
  const { tieOut, code, name, per, measure, bills, report, gap, places, signedBy, signedAt, note, usualReasons } =
    heads;
  const heading = [
    tieOut,
    code,
    name,
    per,
    measure,
    bills,
    report,
    gap,
    places,
    signedBy,
    signedAt,
    note,
    usualReasons,
  ];
  if (rows.length > 0) await book.list(words.gaps[language], heading, Readable.from(rows));
}
