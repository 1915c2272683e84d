// A proof's sheet, which is printed and signed.
import type { Language } from '../../../strategies/model.js';
import { ofCopies } from '../../contract/catalogue/copies.js';
import { counted } from '../../contract/catalogue/jobs.js';
import { sentences, type Text } from '../../contract/catalogue/text.js';
import { headlines } from '../../contract/catalogue/verdicts.js';
import { cover, headings, values } from '../../contract/catalogue/workbook.js';
import { showTime } from '../../contract/times.js';
import { headingOf, withLabels } from '../../display/columns.js';
import { describeCondition, describeFilter } from '../../display/conditions.js';
import { titleOfSource } from '../../display/titles.js';
import { ADDED } from '../../../strategies/queries.js';
import type { ChangeCounts } from '../store/late-changes.js';
import type { Close, Effect, Proof, Total } from '../store/model.js';
import { byImportance } from '../store/order.js';
import { shareOfPage, type PageRow } from '../../spreadsheet/book.js';
import { text, type Cell } from '../../spreadsheet/cells.js';
import { titleOfProof } from './titles.js';
import { effectCells, MEASURE_HEADINGS, TOTAL_HEADINGS, totalCells } from './totals.js';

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

export const PAGE_WIDTHS: number[] = [18, 20, 24, 19, 16, 14];
/** A row cannot be as tall as a page, so a longer text takes several. */
const LONGEST_FACT = 800;
const COLUMNS_NAMED = 8;

export const GAP: PageRow = { cells: [], height: 8 };
export const spread = (cells: Cell[], height?: number): PageRow => ({ cells, height, spreads: true });
export const headingRow = (titles: Text[]): PageRow => ({
  cells: titles.map((title) => text(title, 'heading')),
  height: 18,
});

export const head = (title: Text, outcome: Proof['outcome'], why: Text): PageRow[] => [
  spread([text(title, 'title')], 36),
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
export const SIGNATURES = [headings.preparedBy, headings.reviewedBy].map((who): PageRow => ({
  cells: [text(who, 'signer'), LINE, SPACE, text(headings.signedOn, 'signer'), LINE, LINE],
  height: 34,
}));

const table = (heading: Text[], body: PageRow[]): PageRow[] =>
  body.length > 0 ? [GAP, headingRow(heading), ...body] : [];

/**
 * The signatures are on the page of the verdict. Above them go `more`, and as many totals as there is room for, among
 * them those that differ. The other totals follow the signatures.
 */
export function coverPage(covered: Covered, language: Language, more: PageRow[]): PageRow[] {
  const { proof, totals, effects } = covered;
  const { month, outcome, doubts } = proof;
  const why = sentences(outcome !== 'unproven' && cover[outcome], ...doubts);
  const top = [
    ...head(cover.title(month, titleOfProof(proof)), outcome, why),
    ...factsOf(covered, language).flatMap((fact) => factRows(fact, language)),
  ];
  const rows = byImportance(proof, totals.slice(0, TOTALS_ON_COVER)).map((total) => ({
    cells: totalCells(proof, total, 'wrapped'),
    differs: total.difference !== '0',
  }));
  const ofEffects = table(
    [...MEASURE_HEADINGS, headings.monthEffect],
    byImportance(proof, effects).map((effect) => ({ cells: effectCells(proof, effect, 'wrapped') })),
  );
  const signed = (first: PageRow[], below: PageRow[] = []): PageRow[] => {
    const note = sentences(
      cover.aboutTotals,
      first.length < rows.length && cover.continued,
      totals.length > rows.length && cover.moreTotals,
    );
    const aboutTotals = rows.length > 0 ? [spread([text(note, 'note')])] : [];
    return [...top, ...table(TOTAL_HEADINGS, first), ...aboutTotals, ...below, ...more, ...SIGNATURES];
  };
  const fits = (page: PageRow[]): boolean => shareOfPage(page, PAGE_WIDTHS, language) <= 1;
  if (fits(signed(rows, ofEffects))) return signed(rows, ofEffects);

  const chosen = new Set<PageRow>();
  for (const row of rows.toSorted((a, b) => Number(b.differs) - Number(a.differs))) {
    if (!fits(signed([...chosen, row]))) break;
    chosen.add(row);
  }
  const [first, rest] = [rows.filter((row) => chosen.has(row)), rows.filter((row) => !chosen.has(row))];
  return [...signed(first), ...table(TOTAL_HEADINGS, rest), ...ofEffects];
}

export const formOf = (source: string): Text => ({ en: source, zh: titleOfSource(source) ?? source });

export const dataCentreOf = ({ dataCentre, connection, server }: Proof): Text =>
  cover.dataCentre(dataCentre, connection, server);

export function sinceClose({ changes, waiting, minor }: ChangeCounts): Text {
  return changes > 0 ? cover.changes(changes, waiting) : minor > 0 ? cover.noFigureChanged : cover.noChanges;
}

function monthGoesBy(proof: Proof): Text {
  const { date, period } = proof.plan;
  if (!date) return period ? cover.byPeriod : cover.snapshot;
  return proof.columns[date]?.from === ADDED.periodStart ? cover.byReportPeriod : headingOf(proof, date);
}

/** What finance checks comes first, and what an engineer needs to find the proof again comes last. */
function factsOf(covered: Covered, language: Language): Fact[] {
  const { proof, totals, close } = covered;
  const { plan, timeZone } = proof;
  const shown = (time: number): string => showTime(time, timeZone);
  const organisations = proof.organisations.map((cells) => cells.filter(Boolean).join(' '));
  const [found, filter] = [counted(proof.found), describeFilter(proof, proof.filter)];
  const closing = sentences(
    close && cover.closed(close.closed.by, shown(close.closed.at)),
    close?.reopened && cover.reopened(close.reopened.by, shown(close.reopened.at)),
    close && !close.reopened && sinceClose(covered),
  );
  const seen = organisations.join(language === 'zh' ? '；' : '; ') || values.none;
  return [
    [headings.source, { en: proof.source, zh: titleOfProof(proof) ?? proof.source }],
    [headings.dataCentre, dataCentreOf(proof)],
    [headings.organisations, plan.organisations.length > 0 ? seen : cover.noOrganisationColumn],
    [headings.user, cover.user(proof.user)],
    [headings.date, monthGoesBy(proof)],
    [headings.filter, filter.en ? filter : values.none],
    [headings.counting, plan.counted ? describeCondition(proof, plan.counted) : ''],
    [headings.ran, cover.ran(shown(proof.begunAt), shown(proof.provedAt), timeZone)],
    [headings.rows, cover.rows(proof.rows, Object.keys(proof.columns).length)],
    [headings.found, found.en ? found : cover.noDifferences],
    [ofCopies.heading, sentences(...(proof.copies ?? []))],
    [headings.close, closing],
    [headings.remarks, remarksOn(proof, totals, language)],
    [headings.strategy, proof.strategy],
    [headings.table, `${proof.database}.${proof.table}`],
    [headings.digest, proof.digest],
    [headings.id, proof.id],
  ];
}

function remarksOn(proof: Proof, totals: Total[], language: Language): Text {
  const { absentColumns: absent, waived = [], undated, outcome, month } = proof;
  const named = absent.slice(0, COLUMNS_NAMED).map((column) => headingOf(proof, column)[language]);
  return sentences(
    (proof.plan.date ?? proof.plan.period) !== undefined &&
      showTime(proof.begunAt, proof.timeZone).slice(0, 7) <= month &&
      cover.notOver,
    outcome === 'equal' && totals.length === 0 && cover.allowedEmpty,
    undated > 0 && cover.undated(undated),
    waived.length > 0 && withLabels(proof, cover.waived(waived)),
    absent.length > 0 && cover.absent(named, absent.length),
  );
}
