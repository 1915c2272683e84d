// Every state that Kingdee has been in during an episode, from the simulator's own data.
import { wantedCell } from '../../sandbox/compare.js';
import { STORE_KEY_FIELD } from '../../sandbox/demo/company.js';
import { ORGANISATION } from './permissions.js';
import { FORM, MIRROR, WRITEBACK } from './site.js';

/** Cells by column. A write-back's `id` is its bill's. */
export type Row = { id: string; FID: string } & Record<string, string | null>;
export type Rows = Map<string, Row>;

/** One state of Kingdee, as it concerns one target. */
export interface Moment {
  index: number;
  at: number;
  /** What the target should hold, and what Kingdee lets kdflow see of that. */
  rows: Rows;
  shown: Rows;
  /** The headers that kdflow can see, in any status, by bill. */
  headers: Rows;
  /** The bills of which it cannot see everything. */
  hidden: Set<string>;
  /** What a lost permission hides, as permissions.ts gives it. */
  lines?: { column: string; value: string };
  absent?: string;
  masked?: string;
}

export const CHANGE_DATES = ['FModifyDate', 'FApproveDate', 'FCreateDate', 'FCancelDate'];
const HEADER = [
  ...['FID', 'FBillNo', 'FDocumentStatus', 'FCancelStatus'].map((name) => ({ name, from: name, type: 'text' })),
  ...CHANGE_DATES.map((name) => ({ name, from: name, type: 'datetime' })),
  { name: 'id', from: 'FID', type: 'id' },
  { name: 'key', from: STORE_KEY_FIELD, type: 'id' },
  { name: ORGANISATION.column, from: ORGANISATION.field, type: 'text' },
];

export const byId = (rows: Row[]): Rows => new Map(rows.map((row) => [row.id, row]));
export const billsOf = (rows: Row[]) => new Set(rows.map(({ FID }) => FID));

export function startHistory({ config, galaxy, clocks }) {
  const moments: Record<string, Moment[]> = { [MIRROR]: [], [WRITEBACK]: [] };

  const read = (columns): Row[] =>
    galaxy
      .rows(FORM, [...new Set(columns.map(({ from }) => from))])
      .map((row) => Object.fromEntries(columns.map(({ name, from, type }) => [name, wantedCell(row[from], type)])));

  /** Returns every bill's header. The argument says what a lost permission hides now. */
  function record({ lines: hiddenLines, everyLine, everything, absent, masked } = {}) {
    const [lines, bills] = [read(config.strategies[MIRROR].columns), read(HEADER)];
    const isHidden = (row: Row) => everything || (hiddenLines && row[hiddenLines.column] === hiddenLines.value);
    const [withLines, withShownLines] = [billsOf(lines), billsOf(lines.filter((line) => !isHidden(line)))];
    const headers = byId(
      bills.filter((bill) => (withLines.has(bill.id) ? withShownLines.has(bill.id) : !isHidden(bill))),
    );

    function add(strategy: string, rows: Row[], isShown, withheld = {}) {
      const column = withheld.absent ?? withheld.masked;
      const shown = rows.filter(isShown).map((row) => (column ? { ...row, [column]: null } : row));
      const hidden = billsOf(rows.filter((row) => !isShown(row) || column));
      for (const { id } of bills) if (!headers.has(id)) hidden.add(id);
      const { length: index } = moments[strategy];
      moments[strategy].push({
        index,
        at: clocks.now,
        rows: byId(rows),
        shown: byId(shown),
        headers,
        hidden,
        lines: hiddenLines,
        ...withheld,
      });
    }
    add(MIRROR, lines, (line) => !everyLine && !isHidden(line), { absent, masked });
    const audited = bills.filter((bill) => bill.FDocumentStatus === 'C' && bill.FCancelStatus === 'A');
    add(WRITEBACK, audited, ({ id }) => headers.has(id));
    return bills;
  }

  return {
    record,
    of: (strategy: string) => ({
      all: moments[strategy],
      /** The state at that time, and all later ones. */
      since(time: number) {
        const first = moments[strategy].findLastIndex(({ at }) => at < time);
        return moments[strategy].slice(Math.max(first, 0));
      },
    }),
  };
}

export interface Difference {
  id: string;
  bill: string;
  kind: 'missing' | 'extra' | 'different';
  words: string;
}

/**
 * Where a target's rows are as in none of the states that `statesOf` gives for their bill. `passes` may let a cell
 * differ.
 */
export function differences(
  stored: Rows,
  bills: Map<string, string>,
  statesOf: (bill: string) => Rows[],
  passes: (row: Row, column: string) => boolean = () => false,
): Difference[] {
  const ofBill = new Map([...new Set(bills.values())].map((bill) => [bill, statesOf(bill)]));
  const strangers = [...stored.values()].flatMap(({ id, FID }) => (bills.has(id) ? [] : [[id, FID]]));
  return [...bills, ...strangers].flatMap(([id, bill]) => {
    const [row, states] = [stored.get(id), ofBill.get(bill) ?? []];
    const versions = states.flatMap((rows) => rows.get(id) ?? []);
    const found = (kind, what = `is ${kind}`) => [{ id, bill, kind, words: `row ${id} of bill ${bill} ${what}` }];
    if (!row) return versions.length === states.length ? found('missing') : [];
    if (versions.length === 0) return found('extra');
    const column = Object.keys(row).find(
      (name) => !versions.some((version) => version[name] === row[name]) && !passes(row, name),
    );
    return column ? found('different', `has ${column} ${row[column]}, not ${versions.at(-1)[column]}`) : [];
  });
}

/** The bill of each row that these moments have. */
export const billsByRow = (moments: Moment[]) =>
  new Map(moments.flatMap(({ rows }) => Array.from(rows.values(), ({ id, FID }) => [id, FID] as const)));
