// The first sheet of a workbook with several proofs, which is signed for them all.
import type { Language } from '../../../strategies/model.js';
import { closing } from '../../contract/catalogue/proofs.js';
import { phrases, type Text } from '../../contract/catalogue/text.js';
import { outcomes } from '../../contract/catalogue/verdicts.js';
import { cover, headings, values } from '../../contract/catalogue/workbook.js';
import type { PageRow } from '../../spreadsheet/book.js';
import { number, text, type Cell } from '../../spreadsheet/cells.js';
import type { Proof } from '../store/model.js';
import { dataCentreOf, factRows, GAP, head, headingRow, SIGNATURES, spread } from './cover.js';
import { titleOfProof, type Unproved } from './titles.js';

export const SUMMARY_WIDTHS: number[] = [24, 24, 12, 22, 11, 15];

export interface Summed {
  proof: Proof;
  /** How the month stands now. Absent for a table that has no months. */
  month?: { isClosed: boolean; waiting: number };
}

export interface Others {
  /** Strategies that were asked for too, and have no proof. */
  unfinished: Omit<Unproved, 'why'>[];
  skipped: Unproved[];
  /** How many strategies have closed the month, and how many could. */
  closed: [number, number];
  tieOuts: PageRow[];
}

/** A Chinese reader knows it by its form's title, and an English one by the config's name for it. */
function nameCells({ strategy, title = '' }: Omit<Unproved, 'why'>, prefix = ''): Cell[] {
  const names: Text[] = [
    { en: prefix + strategy, zh: prefix + (title || strategy) },
    { en: title, zh: title && strategy },
  ];
  return names.map((name) => text(name, 'wrapped'));
}

function closeCell({ month }: Summed): Cell {
  if (!month) return text(cover.needsNoClose, 'faint');
  const { isClosed, waiting } = month;
  return text(
    phrases(isClosed ? cover.isClosed : cover.isOpen, waiting > 0 && cover.waiting(waiting)),
    waiting > 0 ? 'wrong' : undefined,
  );
}

export function summaryPage(
  all: Summed[],
  { unfinished, skipped, closed, tieOuts }: Others,
  language: Language,
): PageRow[] {
  const has = (outcome: Proof['outcome']): boolean => all.some(({ proof }) => proof.outcome === outcome);
  const outcome = has('differs') ? 'differs' : has('unproven') || unfinished.length > 0 ? 'unproven' : 'equal';
  const proved = all.map((one, index): Cell[] => {
    const { strategy, id, rows, outcome } = one.proof;
    return [
      ...nameCells({ strategy, title: titleOfProof(one.proof) }, `${index + 1}. `),
      ...[text(outcomes[outcome], outcome === 'equal' ? undefined : 'wrong'), closeCell(one), number(String(rows)), id],
    ];
  });
  const dataCentres = [...new Set(all.map(({ proof }) => dataCentreOf(proof)[language]))];
  const second: Text = { en: headings.source.en, zh: headings.strategy.zh };
  return [
    ...head(cover.title(all[0]!.proof.month), outcome, cover.several),
    ...factRows([headings.dataCentre, dataCentres.join('\n')], language),
    ...factRows([headings.close, closed[1] > 0 ? closing.count(...closed) : ''], language),
    GAP,
    headingRow([headings.subject, second, headings.verdict, headings.close, headings.rows, headings.id]),
    ...proved.map((cells) => ({ cells })),
    ...unfinished.map((one) => spread([...nameCells(one), text(values.noProof, 'wrong')])),
    ...skipped.map((one) => spread([...nameCells(one), text(one.why, 'wrapped')])),
    ...tieOuts,
    ...SIGNATURES,
  ];
}
