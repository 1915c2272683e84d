// The lists of a workbook. Each reads its rows from the hub as they are written.
import { actions, causes, closing, minorKinds } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { headings, sheets, values } from '../../contract/catalogue/workbook.js';
import { showTime } from '../../contract/times.js';
import { headingOf, labelOf, withoutIds } from '../../display/columns.js';
import { isLineNumber } from '../../display/rows.js';
import { valueCell, type RowValues } from '../../display/values.js';
import { readDifferingCells, type DifferingCell } from '../../hub/differences.js';
import { strategyId } from '../../hub/strategies.js';
import { columnsThatDiffer } from '../../journal/store.js';
import { inPages } from '../../runtime/collections.js';
import type { Hub } from '../admin/open.js';
import { closesOfMonth } from '../store/closes.js';
import { sumEffects, unitsOf } from '../store/effects.js';
import { readLateChanges, readLateRenames, type ChangeFilter } from '../store/late-changes.js';
import type { Close, LateChange, LateEntry, Proof, Total } from '../store/model.js';
import { byImportance, isMoneyTotal } from '../store/order.js';
import { readTotals } from '../store/proofs.js';
import { date, text, typed, type Cell } from '../../spreadsheet/cells.js';
import * as totals from './totals.js';

export interface List {
  name: Text;
  heading: Text[];
  /** How many of its last columns hold Kingdee's ids and the table's column names. */
  ids?: number;
  rows(systems: Hub, proof: Proof): AsyncIterable<Cell[]>;
}

const CHANGES_AT_ONCE = 200;

export const totalsList: List = {
  name: sheets.totals,
  heading: totals.TOTAL_HEADINGS,
  async *rows({ hub }, proof) {
    for await (const total of readTotals(hub, proof.id, 'month')) yield totals.totalCells(proof, total);
  },
};

/** Each proof has its own, since each has its own columns. The other lists are shared by all of a workbook's proofs. */
export function groupsList(proof: Proof): List {
  const { by, names } = proof.plan;
  const hasName = (column: string): boolean => Object.hasOwn(names, column);
  const columns = by.flatMap((column) => (hasName(column) ? [column, names[column]!] : column));
  return {
    name: sheets.groups,
    heading: totals.TOTAL_HEADINGS.toSpliced(1, 0, ...columns.map((column) => headingOf(proof, column, '\n'))),
    async *rows({ hub }) {
      for await (const total of readTotals(hub, proof.id, 'group')) {
        const group = by.flatMap((column) => [
          valueCell(proof, column, total.group![column]),
          ...(hasName(column) ? [total.names[column]] : []),
        ]);
        yield totals.totalCells(proof, total).toSpliced(1, 0, ...group);
      }
    },
  };
}

const { bill, dated, lineOrRow: line, field, kingdee, table, column, billId, lineId } = headings;
const CELL = [bill, dated, line, field, kingdee, table];
const IDS = [column, billId, lineId];

const blanks = (count: number): Cell[] => Array<Cell>(count).fill(null);
const lineCell = (line: string | null): Cell => (line !== null && isLineNumber(line) ? typed(line, 'integer') : line);
/** In English too, since the column's name is at the row's end. */
const fieldCell = (proof: Proof, column: string | null): Cell => column && labelOf(proof, column).zh;
/** A draft goes by its id. A table of balances has no bills, and its rows have names. */
const billCell = ({ plan }: Proof, id: string | null, number: string | null): Cell =>
  plan.namedBy ? null : (number ?? (id && `#${id}`));
const idCells = ({ column, bill, rowKey }: DifferingCell): Cell[] => [column, bill, rowKey];

/** A differing cell is kept without its currency. So it is padded no further than any currency of the month allows. */
async function shortestCurrency({ hub }: Hub, proof: Proof): Promise<RowValues> {
  const amounts: Total[] = [];
  for await (const total of readTotals(hub, proof.id, 'month')) if (isMoneyTotal(proof, total)) amounts.push(total);
  amounts.sort((one, other) => totals.decimalsOf(proof, other) - totals.decimalsOf(proof, one));
  return unitsOf(proof.plan, amounts);
}

function cellsInSheet(proof: Proof, cell: DifferingCell, units?: RowValues): Cell[] {
  const { column, difference } = cell;
  const side = (value: string | null, lacksRow: boolean): Cell =>
    column === null || lacksRow ? null : valueCell(proof, column, value, units);
  return [
    ...[billCell(proof, cell.bill, cell.billNumber), date(cell.dated), lineCell(cell.line), fieldCell(proof, column)],
    ...[side(cell.kingdee, difference === 'extra'), side(cell.table, difference === 'missing')],
  ];
}

export const differencesList: List = {
  name: sheets.differences,
  heading: [headings.kind, ...CELL, headings.remarks, ...IDS],
  ids: IDS.length,
  async *rows(systems, proof) {
    const units = await shortestCurrency(systems, proof);
    for await (const cell of readDifferingCells(systems.hub, proof.id, ['missing', 'extra', 'different', 'unsynced'])) {
      const remark = cell.kind === 'unsynced' ? values.unsynced : null;
      yield [values[cell.difference ?? 'different'], ...cellsInSheet(proof, cell, units), remark, ...idCells(cell)];
    }
  },
};

/** The note, if there is one, comes after the words. */
const noted = (words: Text, between: string, note?: string | null): Text =>
  note ? { en: words.en + between + note, zh: words.zh + between + note } : words;

export const notComparedList: List = {
  name: sheets.notCompared,
  heading: [headings.reason, ...CELL, headings.accepted, ...IDS],
  ids: IDS.length,
  async *rows({ hub }, proof) {
    const ofColumn = (why: Text, name: string): Cell[] => [
      text(why, 'wrapped'),
      ...CELL.map((heading) => (heading === field ? fieldCell(proof, name) : null)),
      ...[null, name, null, null],
    ];
    yield* proof.lostColumns.map((name) => ofColumn(values.lostColumn, name));
    for await (const cell of readDifferingCells(hub, proof.id, ['unproven', 'accepted'])) {
      const why = text(cell.reason, 'wrapped');
      const accepted = noted(cell.kind === 'accepted' ? values.yes : values.no, ': ', cell.acceptedNote);
      yield [why, ...cellsInSheet(proof, cell), accepted, ...idCells(cell)];
    }
    yield* proof.absentColumns.map((name) => ofColumn(values.absentColumn, name));
  },
};

/** The month's last close before the proof, as it stood then, so that a workbook is the same whenever it is fetched. */
export async function closeBefore(
  { config, hub }: Hub,
  { strategy, month, provedAt }: Proof,
): Promise<Close | undefined> {
  const closes = await closesOfMonth(hub, strategyId(config, strategy), month);
  const close = closes.findLast(({ closed }) => closed.at <= provedAt);
  return close && { ...close, reopened: (close.reopened?.at ?? Infinity) <= provedAt ? close.reopened : undefined };
}

/** A proof of a reopened month starts afresh: the earlier changes are part of what it proves. */
async function* changesBefore(
  systems: Hub,
  proof: Proof,
  filter: Pick<ChangeFilter, 'only' | 'parts'>,
): AsyncGenerator<LateChange> {
  const close = await closeBefore(systems, proof);
  if (!close || close.reopened) return;
  const read = (limit: number, last?: LateChange): Promise<LateChange[]> =>
    readLateChanges(systems.hub, close, { ...filter, after: last?.id, limit });
  for await (const page of inPages(CHANGES_AT_ONCE, read)) yield* page.filter(({ seenAt }) => seenAt <= proof.provedAt);
}

const CHANGE = [headings.change, headings.seenAt, bill];

const changeCells = (proof: Proof, { id, seenAt, bill, billNumber }: LateChange): Cell[] => [
  typed(String(id), 'integer'),
  date(showTime(seenAt, proof.timeZone)),
  billCell(proof, bill, billNumber),
];

function handling({ provedAt, timeZone }: Proof, { acknowledged }: LateChange): Cell {
  const { by, at = Infinity, note } = acknowledged ?? {};
  return at > provedAt
    ? text(values.waiting, 'wrong')
    : [`${by}, ${showTime(at, timeZone)}`, note].filter(Boolean).join(' ');
}

/** A line that came or went is shown by what it adds to the totals. */
function columnsShown(proof: Proof, { old, new: now }: LateEntry): (string | null)[] {
  const columns =
    old && now
      ? withoutIds(proof, columnsThatDiffer(now, old))
      : proof.plan.sums.flatMap(({ column }) => ((old ?? now)?.[column] ? column : []));
  return columns.length > 0 ? columns : [null];
}

/** A change to the header is on every line, and is shown once. */
function* cellsChanged(
  proof: Proof,
  { entries }: LateChange,
): Generator<[LateEntry, string | null, isHeader: boolean]> {
  const shown = new Set<string>();
  for (const entry of entries.filter(({ cause }) => cause !== 'rename')) {
    for (const name of columnsShown(proof, entry)) {
      const isHeader = name !== null && entry.action === 'changed' && proof.columns[name]?.header === true;
      const key = isHeader && JSON.stringify([name, entry.old![name], entry.new![name]]);
      if (!key || shown.size < shown.add(key).size) yield [entry, name, isHeader];
    }
  }
}

const EDIT = [field, headings.old, headings.new];

const editCells = (
  proof: Proof,
  edit: Pick<LateEntry, 'old' | 'new'>,
  name: string | null,
  units?: RowValues,
): Cell[] => [
  fieldCell(proof, name),
  ...[edit.old, edit.new].map((row) => row && name && valueCell(proof, name, row[name], { ...units, ...row })),
];

export const changesList: List = {
  name: sheets.changes,
  heading: [...CHANGE, line, headings.kind, ...EDIT, headings.cause, headings.handled, ...IDS],
  ids: IDS.length,
  async *rows(systems, proof) {
    for await (const change of changesBefore(systems, proof, { only: 'figures' })) {
      const [about, handled] = [changeCells(proof, change), handling(proof, change)];
      const [cells, units] = [[...cellsChanged(proof, change)], unitsOf(proof.plan, change.effects)];
      const why = change.bill === null ? actions.gap : minorKinds.rename;
      if (cells.length === 0) yield [...about, ...blanks(5), text(why, 'wrapped'), handled, ...blanks(3)];
      for (const [entry, name, isHeader] of cells) {
        yield [
          ...[
            ...about,
            lineCell(isHeader ? null : entry.line),
            actions[entry.action],
            ...editCells(proof, entry, name, units),
          ],
          ...[causes[entry.cause], handled, name, change.bill, isHeader ? null : entry.rowKey],
        ];
      }
    }
  },
};

export const minorList: List = {
  name: sheets.minor,
  heading: [headings.kind, headings.seenAt, bill, line, ...EDIT],
  async *rows(systems, proof) {
    const close = await closeBefore(systems, proof);
    if (!close || close.reopened) return;
    const seen = (at: number): Cell => date(showTime(at, proof.timeZone));
    for (const rename of await readLateRenames(systems.hub, close, proof.provedAt)) {
      const about = [minorKinds.rename, seen(rename.seenAt), closing.onBills(rename.bills), null];
      yield* columnsThatDiffer(rename.new, rename.old).map((name) => [...about, ...editCells(proof, rename, name)]);
    }
    for await (const change of changesBefore(systems, proof, { only: 'others', parts: ['entries'] })) {
      const about = [minorKinds[change.minor!], seen(change.seenAt), billCell(proof, change.bill, change.billNumber)];
      for (const [entry, name, isHeader] of cellsChanged(proof, change))
        yield [...about, lineCell(isHeader ? null : entry.line), ...editCells(proof, entry, name)];
    }
  },
};

export const billEffectsList: List = {
  name: sheets.billEffects,
  heading: [...CHANGE, ...totals.MEASURE_HEADINGS, headings.effect],
  async *rows(systems, proof) {
    for await (const change of changesBefore(systems, proof, { only: 'figures', parts: ['effects'] })) {
      for (const effect of byImportance(proof, sumEffects(change.effects)))
        yield [...changeCells(proof, change), ...totals.effectCells(proof, effect)];
    }
  },
};

export const effectsList: List = {
  name: sheets.effects,
  heading: [...CHANGE, headings.group, ...totals.MEASURE_HEADINGS, headings.effect],
  async *rows(systems, proof) {
    for await (const change of changesBefore(systems, proof, { only: 'figures', parts: ['effects'] })) {
      for (const effect of change.effects) {
        const group = totals.groupWords(proof, effect);
        yield [...changeCells(proof, change), group, ...totals.effectCells(proof, effect)];
      }
    }
  },
};
