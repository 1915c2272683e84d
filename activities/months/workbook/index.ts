// The workbook of one month's stored proofs.
import type { Writable } from 'node:stream';
import type { Language } from '../../../strategies/model.js';
import { headings, sheets } from '../../contract/catalogue/workbook.js';
import { countLateChanges, readMonthEffects } from '../store/late-changes.js';
import type { Proof } from '../store/model.js';
import { firstTotals } from '../store/proofs.js';
import type { Hub } from '../admin/open.js';
import { tieOutsOf } from '../tie-outs/index.js';
import { addGapsList, tieOutRows } from '../tie-outs/sheet.js';
import { writeBook } from '../../spreadsheet/book.js';
import type { Cell } from '../../spreadsheet/cells.js';
import { coverPage, PAGE_WIDTHS, summaryPage, TOTALS_ON_COVER, type Covered } from './cover.js';
import {
  billEffectsList,
  changesList,
  closeBefore,
  minorList,
  differencesList,
  effectsList,
  groupsList,
  notComparedList,
  totalsList,
  type List,
} from './lists.js';
import { countClosed } from '../admin/index.js';
import { skippedStrategies, sourceOf, titled, titleOf } from './titles.js';

export interface WorkbookOptions {
  /** The config's by default. */
  language?: Language;
  /** Strategies that were asked for too, and have no proof. The first sheet names them. */
  unfinished?: string[];
  /** It is of the whole config, so the first sheet also has the tie-outs, and the strategies that have no month. */
  isOfAll?: boolean;
  /** In a sheet. Excel's limit by default. */
  mostRows?: number;
}

/** Ends `out`, or destroys it on a failure. */
export async function writeWorkbook(
  systems: Hub,
  proofs: Proof[],
  out: Writable,
  { language = systems.config.language, unfinished = [], isOfAll, mostRows }: WorkbookOptions = {},
): Promise<void> {
  const { config } = systems;
  const skipped = isOfAll ? skippedStrategies(config) : [];
  const isOne = proofs.length + unfinished.length + skipped.length === 1;
  const footer = `kdflow ${proofs[0]!.month}${isOne ? ` ${proofs[0]!.id}` : ''}`;

  const { month, timeZone } = proofs[0]!;
  const tieOuts = isOfAll ? await tieOutsOf(systems, month) : [];

  await writeBook(out, { language, footer, mostRows }, async (book) => {
    async function* rowsOfAll(list: List): AsyncGenerator<Cell[]> {
      for (const proof of proofs) {
        for await (const row of list.rows(systems, proof))
          yield isOne ? row : [titled(proof.strategy, proof.source), ...row];
      }
    }
    const addShared = (list: List): Promise<void> =>
      book.list(list.name[language], isOne ? list.heading : [headings.strategy, ...list.heading], rowsOfAll(list));
    const numbered = (name: string, index: number): string => (isOne ? name : `${index + 1}. ${name}`);

    if (!isOne) {
      const others = {
        unfinished: unfinished.map((strategy) => ({ strategy, source: sourceOf(config.strategies[strategy]!) })),
        skipped,
        tieOuts: tieOutRows(tieOuts, timeZone),
        closed: await countClosed(systems, proofs[0]!.month, [
          ...proofs.map(({ strategy }) => strategy),
          ...unfinished,
        ]),
      };
      await book.page(sheets.proof[language], PAGE_WIDTHS, summaryPage(proofs, others, language));
    }
    let wasClosed = false;
    for (const [index, proof] of proofs.entries()) {
      const covered = await readCovered(systems, proof);
      wasClosed ||= covered.close !== undefined && !covered.close.reopened;
      // A sheet's name cannot have these characters.
      const title = language === 'zh' ? titleOf(proof.source)?.replace(/[\\/?*:[\]]/g, ' ') : undefined;
      const name = numbered(isOne ? sheets.proof[language] : (title ?? proof.strategy), index);
      await book.page(name, PAGE_WIDTHS, coverPage(covered, language, isOne ? tieOutRows(tieOuts, timeZone) : []));
    }
    await addShared(totalsList);
    for (const [index, proof] of proofs.entries()) {
      if (proof.plan.by.length === 0) continue;
      const list = groupsList(proof);
      await book.list(numbered(list.name[language], index), list.heading, list.rows(systems, proof));
    }
    for (const list of [
      differencesList,
      notComparedList,
      ...(wasClosed ? [changesList, billEffectsList, effectsList, minorList] : []),
    ])
      await addShared(list);
    await addGapsList(book, tieOuts, timeZone, language);
  });
}

async function readCovered(systems: Hub, proof: Proof): Promise<Covered> {
  const { hub } = systems;
  const close = await closeBefore(systems, proof);
  return {
    ...{ proof, close },
    totals: await firstTotals(hub, proof.id, TOTALS_ON_COVER + 1),
    effects: close && !close.reopened ? await readMonthEffects(hub, close, proof.provedAt) : [],
    ...(await countLateChanges(hub, close, proof.provedAt)),
  };
}
