// The hub as the source of a copy: whole bills, as they all were at one moment.
import { goesByJournal } from '../../../strategies/load/copies.js';
import type { Config, Copy } from '../../../strategies/model.js';
import type { Database, Snapshot } from '../../databases/mysql/database.js';
import { rowsIn } from '../../databases/mysql/row-bytes.js';
import { lettersOfBills } from '../../hub/dead-letters.js';
import { strategyId } from '../../hub/strategies.js';
import { countWithin, followedSource } from '../../journal/follow/table.js';
import type { Bill, Page, Source } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import { keyLiteral } from '../mysql/table.js';
import { businessViewOf, copiedAs, digestInSql, readOriginal, type Original } from './original.js';

/** A batch is one transaction in the copy, and waits in memory. */
const BATCH = { bills: 10_000, cells: 700_000 };

/** A page's last fields: the bill's number if it is not copied, and the row's digest where the copy goes by digests. */
export const NUMBER = 'kdflow_number';
export const DIGEST = 'kdflow_digest';

export const digestOfRow = ({ columns }: Original): string => {
  const values = columns.flatMap(({ column, sql }) => (column.startsWith('kdflow_') ? [] : sql));
  return `CAST(CONV(${digestInSql(values, 15)}, 16, 10) AS UNSIGNED)`;
};

function ofBills({ table, where, bill }: Original, keys: string[]): string {
  const list = keys.flatMap((key) => keyLiteral({ capacity: bill.holds }, key) ?? []);
  return `${table} WHERE ${where} AND ${bill.sql} IN (${list.join(',') || 'NULL'})`;
}

/** Rows of a view may share their key. They are then numbered in an order that depends only on their values. */
function numberRepeats({ lines }: Bill, at: number): void {
  if (new Set(lines.map((line) => line[at])).size === lines.length) return;
  const met = new Map<unknown, number>();
  for (const line of lines.sort((a, b) => (String(a.at(-1)) < String(b.at(-1)) ? -1 : 1))) {
    const count = (met.get(line[at]) ?? 0) + 1;
    met.set(line[at], count);
    if (count > 1) line[at] += `-${count}`;
  }
}

async function readPage(tx: Snapshot, config: Config, copy: Copy, keys: string[]): Promise<Page> {
  const original = await readOriginal(tx, config, copy);
  const { columns, number } = original;
  const selected: { name: string; sql: string }[] = [...columns];
  if (number && !copiedAs(columns, number)) selected.push({ name: NUMBER, sql: number.sql });
  if (!goesByJournal(copy)) selected.push({ name: DIGEST, sql: digestOfRow(original) });
  const [billAt, keyAt] = [original.bill, original.key].map((column) => selected.indexOf(column));
  const bills = new Map(keys.map((key): [string, Bill] => [key, { key, lines: [] }]));
  const select = `SELECT ${selected.map(({ sql }) => sql).join(', ')} FROM ${ofBills(original, keys)}`;
  for await (const bytes of tx.stream(select)) {
    for (const line of rowsIn(bytes, selected.length)) bills.get(line[billAt!]!)?.lines.push(line);
  }
  if (copy.isBusinessView) for (const bill of bills.values()) numberRepeats(bill, keyAt!);
  else {
    const mirror = { strategy: strategyId(config, copy.mirror), step: '', job: '', round: 0 };
    for (const { bill, kind, acceptedAt } of (await lettersOfBills(tx, mirror, keys)).values())
      if (kind === 'rejected' && !acceptedAt && bills.has(bill)) bills.get(bill)!.incomplete = true;
  }
  return { fields: selected.map(({ name }) => name), bills: [...bills.values()] };
}

/** How many of these bills make a batch. One of the user's views would have to be worked out again to tell. */
async function countFitting(hub: Database, config: Config, copy: Copy, keys: string[]): Promise<number> {
  if (copy.isBusinessView && !businessViewOf(config, copy)!.kept) return keys.length;
  const original = await readOriginal(hub, config, copy);
  // The index alone answers this, which it could not with a view's condition.
  const all = { ...original, where: 'TRUE' };
  const counts = await hub.arrays(`SELECT ${original.bill.sql}, COUNT(*) FROM ${ofBills(all, keys)} GROUP BY 1`);
  const lines = new Map(counts.map(([bill, rows]) => [String(bill), Number(rows)]));
  return countWithin(BATCH.cells / original.columns.length, keys, lines);
}

export function copySource({ config, hub }: Systems, copy: Copy, signal?: AbortSignal): Source {
  const lane = hub.lane(copy.name, signal);
  return followedSource((keys) => lane.snapshot((tx) => readPage(tx, config, copy, keys)), {
    bills: BATCH.bills,
    countFitting: (keys) => countFitting(lane, config, copy, keys),
  });
}
