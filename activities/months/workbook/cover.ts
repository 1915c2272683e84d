// The sheets that are printed and signed: one for each proof, and before several of them one for all.
import type { Language } from '../../../strategies/model.js';
import { counted } from '../../contract/catalogue/jobs.js';
import { closing as closingWords } from '../../contract/catalogue/proofs.js';
import { sentences, type Text } from '../../contract/catalogue/text.js';
import { headlines, outcomes } from '../../contract/catalogue/verdicts.js';
import { cover, headings, values } from '../../contract/catalogue/workbook.js';
import { showTime } from '../../contract/times.js';
import type { ChangeCounts } from '../store/late-changes.js';
import type { Close, Effect, Proof, Total } from '../store/model.js';
import type { PageRow } from '../../spreadsheet/book.js';
import { number, text, type Cell } from '../../spreadsheet/cells.js';
import { titleOf, type Skipped } from './titles.js';
import {
  byImportance,
  conditionOf,
  effectCells,
  labelOf,
  MEASURE_HEADINGS,
  TOTAL_HEADINGS,
  totalCells,
} from './totals.js';

/** So that the signatures are on the page of the verdict. The others follow them. */
const TOTALS_ABOVE_SIGNATURES = 24;
export const TOTALS_ON_COVER = 500;

/** A proof, and how its month stood at the time. */
export interface Covered extends ChangeCounts {
  proof: Proof;
  /** One more than are shown, if there are more. */
  totals: Total[];
  close?: Close;
  /** Of all changes since that close. */
  effects: Effect[];
}

export type Fact = [heading: Text, said: Text | string];

export const PAGE_WIDTHS: number[] = [20, 22, 20, 16, 16, 14];
/** A row cannot be as tall as a page, so a longer text takes several. */
const LONGEST_FACT = 800;
const COLUMNS_NAMED = 8;

export const GAP: PageRow = { cells: [], height: 8 };
export const spread = (cells: Cell[], height?: number): PageRow => ({ cells, height, spreads: true });
export const headingRow = (titles: Text[]): PageRow => ({
  cells: titles.map((title) => text(title, 'heading')),
  height: 18,
});

const head = (month: string, outcome: Proof['outcome'], why: Text): PageRow[] => [
  spread([text(cover.title(month), 'title')], 36),
  spread([text(headlines[outcome], outcome)], 30),
  spread([text(why, 'wrapped')]),
  GAP,
];

/** One that says nothing has no row. */
export function factRows([heading, said]: Fact, language: Language): PageRow[] {
  const parts = (typeof said === 'string' ? said : said[language]).match(new RegExp(`.{1,${LONGEST_FACT}}`, 'gsu'));
  return (parts ?? []).map((part, index) => spread([text(index > 0 ? null : heading, 'label'), text(part, 'wrapped')]));
}

const [LINE, SPACE] = [text(null, 'signature'), text(null, 'signer')];
const SIGNATURES = [headings.preparedBy, headings.reviewedBy].map((who): PageRow => ({
  cells: [text(who, 'signer'), LINE, SPACE, text(headings.signedOn, 'signer'), LINE, LINE],
  height: 34,
}));

/** `more` goes above the signatures. */
export function coverPage(covered: Covered, language: Language, more: PageRow[]): PageRow[] {
  const { proof, totals, effects } = covered;
  const { month, outcome, doubts } = proof;
  const rows = byImportance(proof, totals.slice(0, TOTALS_ON_COVER)).map((total) => ({
    cells: totalCells(proof, total, 'wrapped'),
  }));
  const [first, rest] = [rows.slice(0, TOTALS_ABOVE_SIGNATURES), rows.slice(TOTALS_ABOVE_SIGNATURES)];
  const note = sentences(
    cover.aboutTotals,
    rest.length > 0 && cover.continued,
    totals.length > rows.length && cover.moreTotals,
  );
  const table = (heading: Text[], body: PageRow[]): PageRow[] =>
    body.length > 0 ? [GAP, headingRow(heading), ...body] : [];
  return [
    ...head(month, outcome, sentences(outcome !== 'unproven' && cover[outcome], ...doubts)),
    ...factsOf(covered, language).flatMap((fact) => factRows(fact, language)),
    ...table(TOTAL_HEADINGS, first),
    ...(first.length > 0 ? [spread([text(note, 'note')])] : []),
    ...more,
    ...SIGNATURES,
    ...table(TOTAL_HEADINGS, rest),
    ...table(
      [...MEASURE_HEADINGS, headings.monthEffect],
      byImportance(proof, effects).map((effect) => ({ cells: effectCells(proof, effect) })),
    ),
  ];
}

export const formOf = (source: string): Text => ({ en: source, zh: titleOf(source) ?? source });

function factsOf({ proof, totals, close, changes, waiting }: Covered, language: Language): Fact[] {
  const { plan, timeZone } = proof;
  const shown = (time: number): string => showTime(time, timeZone);
  const organisations = proof.organisations.map((cells) => cells.filter(Boolean).join(' ')).join('; ') || values.none;
  const found = counted(proof.found);
  const closing = sentences(
    close && cover.closed(close.closed.by, shown(close.closed.at)),
    close?.reopened && cover.reopened(close.reopened.by, shown(close.reopened.at)),
    close && !close.reopened && cover.changes(changes, waiting),
  );
  return [
    [headings.strategy, proof.strategy],
    [headings.source, formOf(proof.source)],
    [headings.filter, proof.filter.map((line) => conditionOf(proof, line)[language]).join('\n') || values.none],
    [headings.date, plan.date ? labelOf(proof, plan.date) : plan.period ? cover.byPeriod : cover.snapshot],
    [headings.dataCentre, `${proof.dataCentre} (${proof.connection}, ${proof.server})`],
    [headings.user, cover.user(proof.user)],
    [headings.organisations, plan.organisations.length > 0 ? organisations : cover.noOrganisationColumn],
    [headings.table, `${proof.database}.${proof.table}`],
    [headings.ran, cover.ran(shown(proof.begunAt), shown(proof.provedAt), timeZone)],
    [headings.rows, cover.rows(proof.rows, Object.keys(proof.columns).length)],
    [headings.found, found.en ? found : cover.noDifferences],
    [headings.counting, plan.counted ? conditionOf(proof, plan.counted) : ''],
    [headings.close, closing],
    [headings.remarks, remarksOn(proof, totals, language)],
    [headings.digest, proof.digest],
    [headings.id, proof.id],
  ];
}

function remarksOn(proof: Proof, totals: Total[], language: Language): Text {
  const { absentColumns: absent, waived = [], undated, outcome, month } = proof;
  const named = absent.slice(0, COLUMNS_NAMED).map((column) => labelOf(proof, column)[language]);
  return sentences(
    (proof.plan.date ?? proof.plan.period) !== undefined &&
      showTime(proof.begunAt, proof.timeZone).slice(0, 7) <= month &&
      cover.notOver,
    outcome === 'equal' && totals.length === 0 && cover.allowedEmpty,
    undated > 0 && cover.undated(undated),
    waived.length > 0 && cover.waived(waived),
    absent.length > 0 && cover.absent(named, absent.length),
  );
}

/** What the first sheet says beside the proofs. */
export interface Others {
  /** Strategies that were asked for too, and have no proof. */
  unfinished: Omit<Skipped, 'why'>[];
  skipped: Skipped[];
  /** How many strategies have closed the month, and how many could. */
  closed: [number, number];
  tieOuts: PageRow[];
}

export function summaryPage(
  proofs: Proof[],
  { unfinished, skipped, closed, tieOuts }: Others,
  language: Language,
): PageRow[] {
  const has = (outcome: Proof['outcome']): boolean => proofs.some((proof) => proof.outcome === outcome);
  const outcome = has('differs') ? 'differs' : has('unproven') || unfinished.length > 0 ? 'unproven' : 'equal';
  const proved = proofs.map(({ strategy, source, dataCentre, id, rows, outcome }, index) => [
    ...[`${index + 1}. ${strategy}`, formOf(source), dataCentre, id].map((words) => text(words, 'wrapped')),
    number(String(rows)),
    text(outcomes[outcome], outcome === 'equal' ? undefined : 'wrong'),
  ]);
  const left = unfinished.map(({ strategy, source = '' }) => [
    ...[text(strategy, 'wrapped'), text(formOf(source), 'wrapped')],
    ...[null, null, null, text(values.noProof, 'wrong')],
  ]);
  return [
    ...head(proofs[0]!.month, outcome, cover.several),
    headingRow([headings.strategy, headings.source, headings.dataCentre, headings.id, headings.rows, headings.verdict]),
    ...[...proved, ...left].map((cells) => ({ cells })),
    ...skipped.map(({ strategy, source, why }) =>
      spread([text(strategy, 'wrapped'), text(source && formOf(source), 'wrapped'), text(why, 'wrapped')]),
    ),
    GAP,
    ...factRows([headings.close, closed[1] > 0 ? closingWords.count(...closed) : ''], language),
    ...factRows([headings.digest, proofs.map(({ digest }, index) => `${index + 1}. ${digest}`).join('\n')], language),
    ...tieOuts,
    ...SIGNATURES,
  ];
}
