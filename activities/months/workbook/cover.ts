// The sheets that are printed and signed: one for each proof, and before several of them one for all.
import { counted } from '../../contract/catalogue/jobs.js';
import { sentences, type Text } from '../../contract/catalogue/text.js';
import { headlines, outcomes } from '../../contract/catalogue/verdicts.js';
import { cover, headings, sheets, values } from '../../contract/catalogue/workbook.js';
import { showTime } from '../../contract/times.js';
import type { ChangeCounts } from '../store/late-changes.js';
import type { Close, Proof, Total } from '../store/model.js';
import { heightOf, type AddRow, type Book } from './book.js';
import { number, text, type Cell } from './cells.js';
import type { Look } from './styles.js';
import { headed, labelOf, totalCells, totalHeadings } from './totals.js';

/** So that the signatures are on the page of the verdict. */
export const TOTALS_ON_COVER = 24;

/** A proof, and how its month stood at the time. */
export interface Covered extends ChangeCounts {
  proof: Proof;
  /** One more than are shown, if there are more. */
  totals: Total[];
  close?: Close;
}

const WIDTHS = [20, 22, 20, 16, 16, 14];
/** A row cannot be as tall as a page, so a longer text takes several. */
const LONGEST_FACT = 800;
const COLUMNS_NAMED = 8;

function layOut(book: Book, add: AddRow) {
  /** The last cell takes the rest of the row. */
  function spread(before: Cell[], words: string, look: Look, height?: number): void {
    const width = WIDTHS.slice(before.length).reduce((sum, one) => sum + one);
    const rest = WIDTHS.slice(before.length + 1).map(() => text(null, look));
    add([...before, text(words, look), ...rest], height ?? heightOf(words, width), before.length);
  }
  return {
    spread,
    head: (month: string, outcome: Proof['outcome'], why: Text): void => {
      spread([], book.say(cover.title(month)), 'title', 36);
      spread([], book.say(headlines[outcome]), outcome, 30);
      spread([], book.say(why), 'wrapped');
      add([], 8);
    },
    fact: (heading: Text, said: Text | string): void => {
      const words = typeof said === 'string' ? said : book.say(said);
      for (const [index, part] of (words.match(new RegExp(`.{1,${LONGEST_FACT}}`, 'gsu')) ?? []).entries()) {
        spread([text(index === 0 ? book.say(heading) : null, 'label')], part, 'wrapped');
      }
    },
    signatures: (): void => {
      const [line, gap] = [text(null, 'signature'), text(null, 'signer')];
      const label = (words: Text): Cell => text(book.say(words), 'signer');
      for (const who of [headings.preparedBy, headings.reviewedBy]) {
        add([label(who), line, gap, label(headings.signedOn), line, line], 34);
      }
    },
  };
}

export function addCover(book: Book, name: string, { proof, totals, ...month }: Covered): void {
  const { plan, timeZone, outcome } = proof;
  const shown = (time: number): string => showTime(time, timeZone);
  const none = book.say(values.none);
  const organisations = proof.organisations.map((cells) => cells.filter(Boolean).join(' '));
  const found = counted(proof.found);
  const { closed, reopened } = month.close ?? {};

  book.page(name, WIDTHS, (add) => {
    const { head, fact, spread, signatures } = layOut(book, add);
    head(proof.month, outcome, sentences(outcome !== 'unproven' && cover[outcome], ...proof.doubts));
    fact(headings.strategy, proof.strategy);
    fact(headings.source, proof.source);
    fact(headings.filter, proof.filter.join('\n') || none);
    fact(headings.date, labelOf(book, proof, plan.date));
    fact(headings.dataCentre, `${proof.dataCentre} (${proof.connection}, ${proof.server})`);
    fact(headings.user, cover.user(proof.user));
    fact(
      headings.organisations,
      plan.organisations.length > 0 ? organisations.join('; ') || none : cover.noOrganisationColumn,
    );
    fact(headings.table, `${proof.database}.${proof.table}`);
    fact(headings.ran, cover.ran(shown(proof.begunAt), shown(proof.provedAt), timeZone));
    fact(headings.rows, cover.rows(proof.rows, Object.keys(proof.columns).length));
    fact(headings.found, found.en ? found : cover.noDifferences);
    fact(headings.counting, plan.counted ?? '');
    fact(
      headings.close,
      sentences(
        closed && cover.closed(closed.by, shown(closed.at)),
        reopened && cover.reopened(reopened.by, shown(reopened.at)),
        closed && cover.changes(month.changes, month.waiting),
      ),
    );
    fact(headings.remarks, remarksOn(book, proof, totals));
    fact(headings.digest, proof.digest);
    fact(headings.id, proof.id);

    if (totals.length > 0) {
      add([], 8);
      add(totalHeadings(book), 18);
      for (const total of totals.slice(0, TOTALS_ON_COVER)) {
        const cells = totalCells(book, proof, total);
        add(cells.map((cell) => (cell.right ? cell : { ...cell, look: 'wrapped' })));
      }
      spread([], book.say(sentences(cover.aboutTotals, totals.length > TOTALS_ON_COVER && cover.moreTotals)), 'note');
    }
    signatures();
  });
}

function remarksOn(book: Book, proof: Proof, totals: Total[]): Text {
  const { absentColumns: absent, waived = [], undated, outcome, month } = proof;
  const named = absent.slice(0, COLUMNS_NAMED).map((column) => labelOf(book, proof, column));
  return sentences(
    showTime(proof.begunAt, proof.timeZone).slice(0, 7) <= month && cover.notOver,
    outcome === 'equal' && totals.length === 0 && cover.allowedEmpty,
    undated > 0 && cover.undated(undated),
    waived.length > 0 && cover.waived(waived),
    absent.length > 0 && cover.absent(named, absent.length),
  );
}

/** `unfinished` are the strategies that were asked for too, and have no proof. */
export function addSummary(book: Book, proofs: Proof[], unfinished: string[]): void {
  const has = (outcome: Proof['outcome']): boolean => proofs.some((proof) => proof.outcome === outcome);
  const outcome = has('differs') ? 'differs' : has('unproven') || unfinished.length > 0 ? 'unproven' : 'equal';

  book.page(book.say(sheets.proof), WIDTHS, (add) => {
    const { head, fact, signatures } = layOut(book, add);
    head(proofs[0]!.month, outcome, cover.several);
    const { strategy, source, dataCentre, id, rows, verdict } = headings;
    add(headed(book, strategy, source, dataCentre, id, rows, verdict), 18);
    for (const [index, proof] of proofs.entries()) {
      add([
        ...[`${index + 1}. ${proof.strategy}`, proof.source, proof.dataCentre, proof.id].map((words) =>
          text(words, 'wrapped'),
        ),
        number(String(proof.rows)),
        text(book.say(outcomes[proof.outcome]), proof.outcome === 'equal' ? undefined : 'wrong'),
      ]);
    }
    for (const name of unfinished) {
      add([text(name, 'wrapped'), ...WIDTHS.slice(2).map(() => text(null)), text(book.say(values.noProof), 'wrong')]);
    }
    add([], 8);
    fact(headings.digest, proofs.map(({ digest }, index) => `${index + 1}. ${digest}`).join('\n'));
    signatures();
  });
}
