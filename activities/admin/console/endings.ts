// Finds bills' numbers by how they end. No index of a mirror leads to an ending, and one would slow its loads. So the
// workers keep a list of each mirror's numbers written backwards. A list that is behind costs time, and hides no bill.
import { shortDigest } from '../../../strategies/load/business-views/sources.js';
import { plainColumn } from '../../../strategies/load/columns.js';
import type { Config, Mirror } from '../../../strategies/model.js';
import type { Database, Session, Sql } from '../../databases/mysql/database.js';
import { literal, quoteName, tuple } from '../../databases/mysql/statements.js';
import { requireAppliedRelease } from '../../hub/applying.js';
import { isLive } from '../../hub/facts.js';
import { readOwnApplied, type AppliedStrategy } from '../../hub/strategies.js';
import { findMissed } from '../../journal/follow/cursor.js';
import { journalEnd, numbersAfter } from '../../journal/store.js';

/** Where one mirror keeps its numbers. */
interface Numbers {
  id: string;
  /** Another name, table or column is another list. */
  list: string;
  /** A query whose column is `number`. */
  inTable: string;
}

function numbersOf(id: string, { table, columns, source }: Mirror): Numbers | undefined {
  const column = plainColumn(columns, source.billNumber)?.name;
  if (column === undefined) return undefined;
  const inTable = `SELECT ${quoteName(column)} AS number FROM ${quoteName(table)}`;
  return { id, list: shortDigest([id, table, column]), inTable };
}

/** Queries for the numbers that a list lacks, when it has followed the journal up to `position`. */
async function unlisted(db: Sql, { id, inTable }: Numbers, position: number | undefined): Promise<string[]> {
  const missed = position === undefined ? undefined : await findMissed(db, id, position);
  const isWhole = missed && !missed.isUnknown && Object.keys(missed.gaps).length === 0;
  return isWhole ? numbersAfter(id, position) : [inTable, ...numbersAfter(id)];
}

async function positionOf(db: Sql, list: string, lock = ''): Promise<number | undefined> {
  const [[position] = []] = await db.arrays(`SELECT position FROM kdflow_number_list WHERE list = '${list}' ${lock}`);
  return position === undefined || position === null ? undefined : Number(position);
}

/** `endings` have no wildcard. */
export const endsIn = (column: string, endings: string[]): string =>
  `(${endings.map((ending) => `${column} LIKE ${literal(`%${ending}`)}`).join(' OR ')})`;

/**
 * At least the highest `most` that are in the table or the journal. A list never forgets a number, so `known` says
 * which of some are still there.
 */
export async function numbersEndingIn(
  { tx, id, mirror }: { tx: Session; id: string; mirror: Mirror },
  endings: string[],
  most: number,
  known: (numbers: string[]) => Promise<string[]>,
): Promise<string[]> {
  const numbers = numbersOf(id, mirror);
  if (!numbers) return [];
  const highest = async (select: string, skip = 0): Promise<string[]> =>
    (await tx.arrays(`${select} ORDER BY 1 DESC LIMIT ${skip}, ${most}`)).map(String);

  const found: string[] = [];
  for (const query of await unlisted(tx, numbers, await positionOf(tx, numbers.list)))
    found.push(...(await highest(`SELECT DISTINCT number FROM (${query}) n WHERE ${endsIn('number', endings)}`)));

  const starts = endings.map((ending) => `reversed LIKE ${literal(`${[...ending].reverse().join('')}%`)}`);
  const inList = `SELECT REVERSE(reversed) FROM kdflow_reversed_number WHERE list = '${numbers.list}' AND (${starts.join(' OR ')})`;
  const listed = new Set<string>();
  for (let skip = 0; listed.size < most; skip += most) {
    const some = await highest(inList, skip);
    for (const number of some.length > 0 ? await known(some) : []) listed.add(number);
    if (some.length < most) break;
  }
  return [...found, ...listed];
}

async function bringUpToDate(tx: Session, taskQueue: string, numbers: Numbers): Promise<void> {
  const { id, list } = numbers;
  await tx.run('INSERT INTO kdflow_number_list (list, task_queue) VALUES (?) ON DUPLICATE KEY UPDATE list = list', [
    [list, taskQueue],
  ]);
  const position = await positionOf(tx, list, 'FOR UPDATE');
  // Read first, so that whatever commits meanwhile lies beyond it.
  const end = await journalEnd(tx, id);
  for (const query of end === position ? [] : await unlisted(tx, numbers, position)) {
    // In order, since each row would otherwise go to another page of the index.
    await tx.run(
      `INSERT IGNORE INTO kdflow_reversed_number (list, reversed)
      SELECT '${list}', REVERSE(LEFT(number, 255)) FROM (${query}) n WHERE number IS NOT NULL GROUP BY number ORDER BY 2`,
    );
  }
  await tx.run('UPDATE kdflow_number_list SET position = ? WHERE list = ?', [end, list]);
}

/** None while a mirror's changes are not journalled, since each of them would have the whole table read again. */
function listOf(applied: AppliedStrategy): Numbers | undefined {
  const { id, definition, retired, targetState } = applied;
  const isLoaded = !retired && isLive(applied) && !targetState.newTable;
  return isLoaded && definition.kind === 'mirror' && definition.journal ? numbersOf(id, definition) : undefined;
}

export async function keepNumberLists(hub: Database, config: Config, signal?: AbortSignal): Promise<void> {
  const { taskQueue } = config.temporal;
  const { behind, unused } = await hub.transaction(async (tx) => {
    await requireAppliedRelease(tx, config);
    // Before the strategies, so that a list which another worker has just begun is not taken for an unused one.
    const stored = await tx.arrays(
      `SELECT list, position FROM kdflow_number_list WHERE task_queue = ${literal(taskQueue)}`,
    );
    const wanted = (await readOwnApplied(tx, config)).flatMap((applied) => listOf(applied) ?? []);
    const ids = tuple([null, ...wanted.map(({ id }) => id)]);
    const ends = await tx.arrays(`SELECT strategy, position FROM kdflow_journal_end WHERE strategy IN ${ids}`);
    const [positions, endOf] = [stored, ends].map(
      (rows) => new Map(rows.map(([key, at]) => [String(key), String(at)])),
    );
    return {
      behind: wanted.filter(({ id, list }) => positions!.get(list) !== (endOf!.get(id) ?? '0')),
      unused: [...positions!.keys()].filter((list) => !wanted.some((one) => one.list === list)),
    };
  });

  const lane = hub.lane('the lists of numbers', signal);
  for (const list of unused) {
    await lane.transaction(async (tx) => {
      for (const table of ['kdflow_number_list', 'kdflow_reversed_number'])
        await tx.run(`DELETE FROM ${table} WHERE list = '${list}'`);
    });
  }
  // One table that cannot be read does not keep the others waiting.
  const errors: unknown[] = [];
  for (const numbers of behind)
    await lane.transaction((tx) => bringUpToDate(tx, taskQueue, numbers)).catch((error: unknown) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}
