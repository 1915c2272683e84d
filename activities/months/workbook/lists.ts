// The lists of a workbook. Each reads its rows from the hub as they are written.
import { letterReason } from '../../contract/catalogue/letters.js';
import { actions, causes } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { cover, headings, sheets, values } from '../../contract/catalogue/workbook.js';
import { showTime } from '../../contract/times.js';
import { readDifferingCells, type DifferingCell } from '../../hub/differences.js';
import { readLateChanges } from '../store/late-changes.js';
import type { LateChange, LateEntry, Proof } from '../store/model.js';
import { readTotals } from '../store/proofs.js';
import { strategyId } from '../../hub/strategies.js';
import type { Hub } from '../admin/open.js';
import type { Book } from './book.js';
import { date, number, text, typed, type Cell } from './cells.js';
import {
  decimalsOf,
  headed,
  labelOf,
  measureCells,
  spellCodes,
  totalCells,
  totalHeadings,
  valueCell,
} from './totals.js';

/** A list that all of a workbook's proofs share. */
export interface List {
  name: Text;
  heading: Cell[];
  rows(proof: Proof): AsyncIterable<Cell[]>;
}

const CHANGES_AT_ONCE = 200;

export const totalsList = (book: Book, { hub }: Hub): List => ({
  name: sheets.totals,
  heading: totalHeadings(book),
  async *rows(proof) {
    for await (const total of readTotals(hub, proof.id, 'month')) {
      yield totalCells(book, proof, total);
    }
  },
});

/** Each proof has its own, since each has its own columns. */
export function addGroups(book: Book, { hub }: Hub, name: string, proof: Proof): Promise<void> {
  const { by, names } = proof.plan;
  const hasName = (column: string): boolean => Object.hasOwn(names, column);
  const columns = by.flatMap((column) => (hasName(column) ? [column, names[column]!] : column));
  const labels = columns.map((column) => text(labelOf(book, proof, column, '\n'), 'heading'));
  async function* rows(): AsyncGenerator<Cell[]> {
    for await (const total of readTotals(hub, proof.id, 'group')) {
      const group = by.flatMap((column) => [
        valueCell(book, proof, column, total.group![column] ?? null),
        ...(hasName(column) ? [text(total.names[column])] : []),
      ]);
      yield totalCells(book, proof, total).toSpliced(1, 0, ...group);
    }
  }
  return book.list(name, totalHeadings(book).toSpliced(1, 0, ...labels), rows());
}

const { bill, dated, line, field, kingdee, table, column, billId, lineId } = headings;
const CELL = [bill, dated, line, field, kingdee, table];
const IDS = [column, billId, lineId];

const lineCell = (line: string | null): Cell => (line === null ? text(null) : typed(line, 'integer'));
const fieldCell = ({ columns }: Proof, column: string | null): Cell =>
  text(column && (columns[column]?.label ?? column));
const idCells = ({ column, bill, rowKey }: DifferingCell): Cell[] => [column, bill, rowKey].map((id) => text(id));

function cellsInSheet(book: Book, proof: Proof, cell: DifferingCell): Cell[] {
  const { column, difference } = cell;
  const side = (value: string | null, lacksRow: boolean): Cell =>
    column === null || lacksRow ? text(null) : valueCell(book, proof, column, value);
  return [
    ...[text(cell.billNumber), date(cell.dated), lineCell(cell.line), fieldCell(proof, column)],
    ...[side(cell.kingdee, difference === 'extra'), side(cell.table, difference === 'missing')],
  ];
}

export const differencesList = (book: Book, { hub }: Hub): List => ({
  name: sheets.differences,
  heading: headed(book, headings.kind, ...CELL, headings.remarks, ...IDS),
  async *rows(proof) {
    for await (const cell of readDifferingCells(hub, proof.id, ['missing', 'extra', 'different', 'unsynced'])) {
      yield [
        text(book.say(values[cell.difference ?? 'different'])),
        ...cellsInSheet(book, proof, cell),
        text(cell.kind === 'unsynced' ? book.say(values.unsynced) : null),
        ...idCells(cell),
      ];
    }
  },
});

export const notComparedList = (book: Book, { hub }: Hub): List => ({
  name: sheets.notCompared,
  heading: headed(book, headings.reason, ...CELL, headings.accepted, ...IDS),
  async *rows(proof) {
    const ofColumn = (why: Text, name: string): Cell[] => [
      text(book.say(why), 'wrapped'),
      ...CELL.map((heading) => (heading === field ? fieldCell(proof, name) : text(null))),
      ...[null, name, null, null].map((words) => text(words)),
    ];
    yield* proof.lostColumns.map((name) => ofColumn(values.lostColumn, name));
    for await (const cell of readDifferingCells(hub, proof.id, ['unproven', 'accepted'])) {
      const accepted = [book.say(cell.kind === 'accepted' ? values.yes : values.no), cell.acceptedNote];
      yield [
        text(cell.reason && book.say(letterReason(cell.reason)), 'wrapped'),
        ...cellsInSheet(book, proof, cell),
        text(accepted.filter(Boolean).join(': ')),
        ...idCells(cell),
      ];
    }
    yield* proof.absentColumns.map((name) => ofColumn(values.absentColumn, name));
  },
});

/** As they stood when the proof was made, so that its workbook is the same whenever it is fetched. */
async function* changesBefore({ config, hub }: Hub, { strategy, month, provedAt }: Proof): AsyncGenerator<LateChange> {
  for (let after: number | undefined = 0; after !== undefined;) {
    const page = await readLateChanges(hub, strategyId(config, strategy), month, { after, limit: CHANGES_AT_ONCE });
    yield* page.filter(({ seenAt }) => seenAt <= provedAt);
    after = page.at(-1)?.id;
  }
}

const changeCells = ({ timeZone }: Proof, { id, seenAt, billNumber }: LateChange): Cell[] => [
  typed(String(id), 'integer'),
  date(showTime(seenAt, timeZone)),
  text(billNumber),
];

function handling(book: Book, { provedAt, timeZone }: Proof, { acknowledged, reopened }: LateChange): Cell {
  const { by, at = Infinity, note } = acknowledged ?? reopened ?? {};
  if (at > provedAt) return text(book.say(values.waiting), 'wrong');
  const when = showTime(at, timeZone);
  return text([acknowledged ? `${by}, ${when}` : book.say(cover.reopened(by!, when)), note].filter(Boolean).join(' '));
}

/** A line that came or went is shown by what it adds to the totals. */
function columnsShown({ plan }: Proof, { old, new: now }: LateEntry): (string | null)[] {
  const columns =
    old && now ? Object.keys(now) : plan.sums.flatMap(({ column }) => ((old ?? now)?.[column] ? column : []));
  return columns.length > 0 ? columns : [null];
}

export const changesList = (book: Book, systems: Hub): List => ({
  name: sheets.changes,
  heading: headed(
    book,
    ...[headings.change, headings.seenAt, bill, line, headings.kind, field, headings.old, headings.new],
    ...[headings.cause, headings.handled, ...IDS],
  ),
  async *rows(proof) {
    const blanks = (count: number): Cell[] => Array.from({ length: count }, () => text(null));
    for await (const change of changesBefore(systems, proof)) {
      const [about, handled] = [changeCells(proof, change), handling(book, proof, change)];
      if (change.bill === null)
        yield [...about, ...blanks(5), text(book.say(actions.gap), 'wrapped'), handled, ...blanks(3)];
      // A change to the header is on every line, and is shown once.
      const shown = new Set<string>();
      for (const entry of change.entries) {
        for (const name of columnsShown(proof, entry)) {
          const isHeader = name !== null && entry.action === 'changed' && proof.columns[name]?.header;
          const key = isHeader && JSON.stringify([name, entry.old![name], entry.new![name]]);
          if (key && shown.size === shown.add(key).size) continue;
          yield [
            ...[
              ...about,
              lineCell(isHeader ? null : entry.line),
              text(book.say(actions[entry.action])),
              fieldCell(proof, name),
            ],
            ...[entry.old, entry.new].map((row) =>
              row && name ? valueCell(book, proof, name, row[name] ?? null) : text(null),
            ),
            ...[text(book.say(causes[entry.cause])), handled],
            ...[name, change.bill, isHeader ? null : entry.rowKey].map((id) => text(id)),
          ];
        }
      }
    }
  },
});

export const effectsList = (book: Book, systems: Hub): List => ({
  name: sheets.effects,
  heading: headed(
    book,
    ...[headings.change, headings.seenAt, bill, headings.group, headings.counted],
    ...[headings.measure, headings.unit, headings.effect],
  ),
  async *rows(proof) {
    for await (const change of changesBefore(systems, proof)) {
      for (const effect of change.effects) {
        yield [
          ...[...changeCells(proof, change), text(spellCodes(book, effect.group!, effect))],
          ...[...measureCells(book, proof, effect), number(effect.change, { decimals: decimalsOf(proof, effect) })],
        ];
      }
    }
  },
});
