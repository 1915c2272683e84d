// The workbook of one month's stored proofs.
import type { Writable } from 'node:stream';
import type { Language } from '../../../strategies/model.js';
import { headings, sheets } from '../../contract/catalogue/workbook.js';
import { closesOfMonth } from '../store/closes.js';
import { countLateChanges } from '../store/late-changes.js';
import type { Proof } from '../store/model.js';
import { firstTotals } from '../store/proofs.js';
import { strategyId } from '../../hub/strategies.js';
import type { Hub } from '../admin/open.js';
import { writeBook } from './book.js';
import type { Cell } from './cells.js';
import { coverPage, PAGE_WIDTHS, summaryPage, TOTALS_ON_COVER, type Covered } from './cover.js';
import {
  changesList,
  differencesList,
  effectsList,
  groupsList,
  notComparedList,
  totalsList,
  type List,
} from './lists.js';

export interface WorkbookOptions {
  /** The config's by default. */
  language?: Language;
  /** Strategies that were asked for too, and have no proof. The first sheet names them. */
  unfinished?: string[];
  /** In a sheet. Excel's limit by default. */
  mostRows?: number;
}

const EXCELS_ROWS = 1_048_576;

/** Ends `out`, or destroys it on a failure. */
export async function writeWorkbook(
  systems: Hub,
  proofs: Proof[],
  out: Writable,
  { language = systems.config.language, unfinished = [], mostRows = EXCELS_ROWS }: WorkbookOptions = {},
): Promise<void> {
  const isOne = proofs.length + unfinished.length === 1;
  const footer = `kdflow ${proofs[0]!.month}${isOne ? ` ${proofs[0]!.id}` : ''}`;

  await writeBook(out, { language, footer, mostRows }, async (book) => {
    async function* rowsOfAll(list: List): AsyncGenerator<Cell[]> {
      for (const proof of proofs) {
        for await (const row of list.rows(systems, proof)) yield isOne ? row : [proof.strategy, ...row];
      }
    }
    const addShared = (list: List): Promise<void> =>
      book.list(list.name[language], isOne ? list.heading : [headings.strategy, ...list.heading], rowsOfAll(list));
    const numbered = (name: string, index: number): string => (isOne ? name : `${index + 1}. ${name}`);

    if (!isOne) await book.page(sheets.proof[language], PAGE_WIDTHS, summaryPage(proofs, unfinished, language));
    let wasClosed = false;
    for (const [index, proof] of proofs.entries()) {
      const covered = await readCovered(systems, proof);
      wasClosed ||= covered.close !== undefined;
      const name = numbered(isOne ? sheets.proof[language] : proof.strategy, index);
      await book.page(name, PAGE_WIDTHS, coverPage(covered, language));
    }
    await addShared(totalsList);
    for (const [index, proof] of proofs.entries()) {
      if (proof.plan.by.length === 0) continue;
      const list = groupsList(proof);
      await book.list(numbered(list.name[language], index), list.heading, list.rows(systems, proof));
    }
    for (const list of [differencesList, notComparedList, ...(wasClosed ? [changesList, effectsList] : [])])
      await addShared(list);
  });
}

async function readCovered({ config, hub }: Hub, proof: Proof): Promise<Covered> {
  const { month, provedAt } = proof;
  const id = strategyId(config, proof.strategy);
  const close = (await closesOfMonth(hub, id, month)).findLast(({ closed }) => closed.at <= provedAt);
  return {
    proof,
    totals: await firstTotals(hub, proof.id, TOTALS_ON_COVER + 1),
    close: close && { ...close, reopened: (close.reopened?.at ?? Infinity) <= provedAt ? close.reopened : undefined },
    ...(await countLateChanges(hub, id, month, provedAt)),
  };
}
