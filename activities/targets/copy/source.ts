// The hub as the source of a copy: whole bills, as they all were at one moment.
import { hash } from 'node:crypto';
import { goesByJournal } from '../../../strategies/load/copies.js';
import type { Config, Copy } from '../../../strategies/model.js';
import type { KeyRange } from '../../contract/ranges.js';
import type { Database, Snapshot } from '../../databases/mysql/database.js';
import { rowsIn } from '../../databases/mysql/row-bytes.js';
import { lists } from '../../databases/mysql/statements.js';
import { lettersOfBills } from '../../hub/dead-letters.js';
import { countSaved, outdateSaved, readSaved, saveSuspects, type SavedView } from '../../hub/saved-rows.js';
import { strategyId } from '../../hub/strategies.js';
import { countWithin, followedSource } from '../../journal/follow/table.js';
import type { Bill, Page, Source } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import type { ReadingJob } from '../follower.js';
import { keyLiteral } from '../mysql/table.js';
import { businessViewOf, copiedAs, digestInSql, readOriginal, type Original } from './original.js';

/** A batch is one transaction in the copy, and waits in memory. */
const BATCH = { bills: 10_000, cells: 350_000 };

/** A page's last fields: the bill's number if it is not copied, and the row's digest where the copy goes by digests. */
export const NUMBER = 'kdflow_number';
export const DIGEST = 'kdflow_digest';

export const digestOfRow = ({ columns }: Original): string => {
  const values = columns.flatMap(({ column, sql }) => (column.startsWith('kdflow_') ? [] : sql));
  return `CAST(CONV(${digestInSql(values, 15)}, 16, 10) AS UNSIGNED)`;
};

const literalsOf = ({ bill }: Original, keys: string[]): string[] =>
  keys.flatMap((key) => keyLiteral({ capacity: bill.holds }, key) ?? []);

const ofBills = ({ table, where, bill }: Original, list: string): string =>
  `${table} WHERE ${where} AND ${bill.sql} IN (${list || 'NULL'})`;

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

/** A page's fields. */
function selectedOf(copy: Copy, original: Original): { name: string; sql: string }[] {
  const { columns, number } = original;
  const selected: { name: string; sql: string }[] = [...columns];
  if (number && !copiedAs(columns, number)) selected.push({ name: NUMBER, sql: number.sql });
  if (!goesByJournal(copy)) selected.push({ name: DIGEST, sql: digestOfRow(original) });
  return selected;
}

export const isOfOwnView = (config: Config, copy: Copy): boolean =>
  copy.isBusinessView && !businessViewOf(config, copy)!.kept;

/** How a job saves the rows of one of the user's views. */
function savedFor({ scope }: ReadingJob, copy: Copy, original: Original): SavedView & { rows: string } {
  const cells = selectedOf(copy, original).map(({ sql }) => `CAST(${sql} AS CHAR)`);
  const rows = `SELECT ${original.bill.sql} AS bill, JSON_ARRAY(${cells.join(', ')}) AS cells FROM ${original.table}`;
  return { ...scope, rows, query: hash('sha256', rows + copy.sql?.join()).slice(0, 12) };
}

/** `saver` is a job that may have saved the rows. */
async function readPage(tx: Snapshot, config: Config, copy: Copy, keys: string[], saver?: ReadingJob): Promise<Page> {
  const original = await readOriginal(tx, config, copy);
  const selected = selectedOf(copy, original);
  const [billAt, keyAt] = [original.bill, original.key].map((column) => selected.indexOf(column));
  const bills = new Map(keys.map((key): [string, Bill] => [key, { key, lines: [] }]));
  function add(lines: (string | null)[][]): void {
    for (const line of lines) bills.get(line[billAt!]!)?.lines.push(line);
  }
  const saved = saver && (await readSaved(tx, savedFor(saver, copy, original), keys));
  const literals = literalsOf(original, keys);
  // With a very long list, MySQL gives up its index. One of the user's views has none, and is worked out for each list.
  const each = saved ? [] : isOfOwnView(config, copy) ? [literals.join()] : lists(tx, literals);
  if (saved) add(saved);
  for (const list of each) {
    const select = `SELECT ${selected.map(({ sql }) => sql).join(', ')} FROM ${ofBills(original, list)}`;
    for await (const bytes of tx.stream(select)) add(rowsIn(bytes, selected.length));
  }
  if (copy.isBusinessView) for (const bill of bills.values()) numberRepeats(bill, keyAt!);
  else {
    const mirror = { strategy: strategyId(config, copy.mirror), step: '', job: '', round: 0 };
    for (const { bill, kind, acceptedAt } of (await lettersOfBills(tx, mirror, keys)).values())
      if (kind === 'rejected' && !acceptedAt && bills.has(bill)) bills.get(bill)!.incomplete = true;
  }
  return { fields: selected.map(({ name }) => name), bills: [...bills.values()] };
}

/** How many rows each of these bills has. */
async function countLines(hub: Database, original: Original, keys: string[]): Promise<Map<string, number>> {
  // The index alone answers this, which it could not with a view's condition.
  const all = { ...original, where: 'TRUE' };
  const list = literalsOf(original, keys).join();
  const counts = await hub.arrays(`SELECT ${original.bill.sql}, COUNT(*) FROM ${ofBills(all, list)} GROUP BY 1`);
  return new Map(counts.map(([bill, rows]) => [String(bill), Number(rows)]));
}

export function copySource({ config, hub }: Systems, copy: Copy, signal?: AbortSignal, job?: ReadingJob): Source {
  const lane = hub.lane(copy.name, signal);
  const saver = isOfOwnView(config, copy) ? job : undefined;

  /** It saves the rest of the range, unless these few bills are all that the job reads there. */
  async function countInView(job: ReadingJob, original: Original, keys: string[], range: KeyRange) {
    const view = savedFor(job, copy, original);
    const count = () => lane.transaction((tx) => countSaved(tx, view, keys));
    const lines = await count();
    if (lines.size === keys.length || (lines.size === 0 && keys.length < BATCH.bills)) return lines;
    await job.fenced((tx) => saveSuspects(tx, view, range, view.rows));
    return count();
  }

  async function countFitting(keys: string[], range: KeyRange): Promise<number> {
    const original = await readOriginal(lane, config, copy);
    const inView = saver && (await countInView(saver, original, keys, range));
    const linesOf = async (some: string[]) => inView ?? (await countLines(lane, original, some));
    return countWithin(BATCH.cells / original.columns.length, keys, linesOf);
  }

  async function read(keys: string[]): Promise<Page> {
    if (saver) await lane.transaction((tx) => outdateSaved(tx, saver.scope, keys));
    return lane.snapshot((tx) => readPage(tx, config, copy, keys, saver));
  }

  return followedSource(read, { bills: BATCH.bills, countFitting });
}
