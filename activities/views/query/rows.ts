// Reads a plan's rows and its totals.
import Big from 'big.js';
import { queryNotes } from '../../contract/catalogue/queries.js';
import type { Sql, Stored } from '../../databases/mysql/database.js';
import { groupsOf, read, type Output } from './groups.js';
import type { Column, Row, TableColumn, Totals } from './model.js';
import { columnOf, namesOf } from './names.js';
import { selectOf, type Plan } from './plan.js';

const MOST_TOTALS = 10_000;

export function cellOf(value: Stored, type: Column['type']): string | null {
  if (value === null) return null;
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  return (type === 'decimal' || type === 'datetime') && text.includes('.') ? text.replace(/\.?0*$/, '') : text;
}

/** Also how many of the rows that each sum covers have no value, since SUM passes over them. */
async function readCounting(db: Sql, plan: Plan, sums: TableColumn[], limit: number, offset = 0) {
  const { outputs } = plan;
  const counts = sums.map((column): Output => ({ column, sql: `COUNT(*) - COUNT(${read(column.name)})` }));
  const select = selectOf({ ...plan, outputs: [...outputs, ...counts] });
  const found = await db.arrays(`${select} LIMIT ${limit + 1} OFFSET ${offset}`);
  const page = found.slice(0, limit);
  const notes = sums.flatMap(({ label }, index) => {
    const blanks = page.reduce((all, cells) => all + Number(cells[outputs.length + index]), 0);
    return blanks > 0 ? queryNotes.blanks(label, blanks) : [];
  });
  const rowOf = (cells: Stored[]): Row =>
    Object.fromEntries(outputs.map(({ column }, index) => [column.name, cellOf(cells[index] as Stored, column.type)]));
  return { rows: page.map(rowOf), hasMore: found.length > limit, notes };
}

type Page = Awaited<ReturnType<typeof readCounting>>;

export const readPage = (db: Sql, plan: Plan, limit: number, offset?: number): Promise<Page> =>
  readCounting(db, plan, plan.isGrouped ? plan.sums : [], limit, offset);

/** One pass splits the rows by every sum's columns. Each sum is then added up by its own. */
export async function readTotals(db: Sql, plan: Plan): Promise<{ totals: Totals } & Pick<Page, 'notes'>> {
  const { source, sums } = plan;
  const outputs = groupsOf(source, { sum: namesOf(sums) });
  const order = outputs.filter(({ isKey }) => isKey);
  const { rows, hasMore, notes } = await readCounting(db, { ...plan, outputs, order }, sums, MOST_TOTALS);
  if (hasMore) {
    const { totals } = await readTotals(db, { ...plan, sums: [] });
    return { totals, notes: [queryNotes.tooManyTotals(MOST_TOTALS)] };
  }
  const shownAs = (name: string): Column => outputs.find(({ column }) => column.name === name)!.column;

  const added = sums.map(({ name, per: splits = [] }) => {
    const per = splits.flatMap((split) => [split, columnOf(source.table, split).names ?? []].flat());
    const parts = new Map<string, { of: Row; sum?: Big }>();
    for (const row of rows) {
      const key = JSON.stringify(splits.map((split) => row[split]));
      const part = parts.get(key) ?? { of: Object.fromEntries(per.map((one) => [one, row[one] ?? null])) };
      const value = row[name];
      parts.set(key, value ? { ...part, sum: Big(value).plus(part.sum ?? 0) } : part);
    }
    return {
      ...{ column: shownAs(name), per: [...new Set(per)].map(shownAs) },
      parts: [...parts.values()].map(({ of, sum }) => ({ of, sum: sum?.toFixed() ?? null })),
    };
  });
  return { totals: { rows: rows.reduce((all, row) => all + Number(row.rows), 0), sums: added }, notes };
}
