// The workbook of one month's stored proofs.
import type { Writable } from 'node:stream';
import type { Language } from '../../../strategies/model.js';
import { headings, sheets } from '../../contract/catalogue/workbook.js';
import { titled, titleOf } from '../../display/titles.js';
import { strategyId } from '../../hub/strategies.js';
import { closesOfMonth } from '../store/closes.js';
import { countLateChanges, readMonthEffects } from '../store/late-changes.js';
import type { Proof } from '../store/model.js';
import { firstTotals } from '../store/proofs.js';
import type { Hub } from '../admin/open.js';
import { tieOutsOf } from '../tie-outs/index.js';
import { addGapsList, tieOutRows } from '../tie-outs/sheet.js';
import { writeBook } from '../../spreadsheet/book.js';
import type { Cell } from '../../spreadsheet/cells.js';
import { coverPage, PAGE_WIDTHS, TOTALS_ON_COVER, type Covered } from './cover.js';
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
import { SUMMARY_WIDTHS, summaryPage, type Summed } from './summary.js';
import { skippedStrategies, titleOfProof } from './titles.js';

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
    // Ids and column names are for engineers. A Chinese sheet has labels and line numbers in their place.
    const shown = <One>({ ids = 0 }: List, row: One[]): One[] =>
      language === 'zh' ? row.slice(0, row.length - ids) : row;
    async function* rowsOfAll(list: List): AsyncGenerator<Cell[]> {
      for (const proof of proofs) {
        const name = isOne ? [] : [titled(proof.strategy, titleOfProof(proof))];
        for await (const row of list.rows(systems, proof)) yield [...name, ...shown(list, row)];
      }
    }
    const addShared = (list: List): Promise<void> =>
      book.list(
        list.name[language],
        [...(isOne ? [] : [headings.subject]), ...shown(list, list.heading)],
        rowsOfAll(list),
      );
    const hasSeveralCentres = proofs.some(({ connection }) => connection !== proofs[0]!.connection);
    function sheetOf(proof: Proof): string {
      const title = language === 'zh' && titleOfProof(proof);
      const name = title ? title + (hasSeveralCentres ? `（${proof.connection}）` : '') : proof.strategy;
      return `${proofs.indexOf(proof) + 1}. ${name}`;
    }

    if (!isOne) {
      const others = {
        unfinished: unfinished.map((strategy) => ({ strategy, title: titleOf(config.strategies[strategy]) })),
        skipped,
        tieOuts: tieOutRows(tieOuts, timeZone),
        closed: await countClosed(systems, month, [...proofs.map(({ strategy }) => strategy), ...unfinished]),
      };
      const all = [];
      for (const proof of proofs) all.push(await readSummed(systems, proof));
      await book.page(sheets.proof[language], SUMMARY_WIDTHS, summaryPage(all, others, language));
    }
    let wasClosed = false;
    for (const proof of proofs) {
      const covered = await readCovered(systems, proof);
      wasClosed ||= covered.close !== undefined && !covered.close.reopened;
      const name = isOne ? sheets.proof[language] : sheetOf(proof);
      await book.page(name, PAGE_WIDTHS, coverPage(covered, language, isOne ? tieOutRows(tieOuts, timeZone) : []));
    }
    await addShared(totalsList);
    for (const [index, proof] of proofs.entries()) {
      if (proof.plan.by.length === 0) continue;
      const list = groupsList(proof);
      const name = language === 'zh' ? sheetOf(proof) + list.name.zh : `${index + 1}. ${list.name.en}`;
      await book.list(isOne ? list.name[language] : name, list.heading, list.rows(systems, proof));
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

async function readSummed({ config, hub }: Hub, proof: Proof): Promise<Summed> {
  if ((proof.plan.date ?? proof.plan.period) === undefined) return { proof };
  const close = (await closesOfMonth(hub, strategyId(config, proof.strategy), proof.month)).at(-1);
  const { waiting } = await countLateChanges(hub, close);
  return { proof, month: { isClosed: close !== undefined && !close.reopened, waiting } };
}
