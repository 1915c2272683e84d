// The hub as a follower's source, and a mirror's table as a push's: whole bills as they are now.
import type { Mirror, Push } from '../../../strategies/model.js';
import { lettersOfBills, type OpenLetter } from '../../hub/dead-letters.js';
import { countRowDigests } from '../../hub/row-digests.js';
import { strategyId, type Follower } from '../../hub/strategies.js';
import type { Session } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { Fault } from '../../runtime/fault.js';
import type { Cell, Page, Source } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import type { Receiver } from '../../targets/http/receiver.js';
import { layoutOf, requireShape, type Layout } from '../../targets/mysql/layout.js';
import { tableQueries } from '../../targets/mysql/table-queries.js';
import { keyOf, matching } from '../../targets/mysql/table.js';
import { spelled } from '../../targets/mysql/values.js';

export const mirrorOf = ({ config }: Pick<Systems, 'config'>, push: Follower): Mirror =>
  config.strategies[push.mirror] as Mirror;

export async function queriesOn(tx: Session, mirror: Mirror): Promise<ReturnType<typeof tableQueries>> {
  return tableQueries(tx, mirror, layoutOf(mirror, await requireShape(tx, mirror)));
}

/** By bill, in the order of their keys. */
async function readLines(
  tx: Session,
  { table }: Mirror,
  layout: Layout,
  columns: Layout['columns'],
  keys: string[],
  where = 'TRUE',
): Promise<Map<string, Cell[][]>> {
  const [bill, rowKey] = [layout.columns[layout.billKey]!, layout.columns[layout.rowKey]!];
  const select = `SELECT ${[...columns, bill].map(({ name }) => quoteName(name)).join()} FROM ${quoteName(table)}`;
  const lines = new Map(keys.map((key): [string, Cell[][]] => [key, []]));
  for (const condition of matching(tx, bill, keys)) {
    for (const row of await tx.arrays(`${select} WHERE ${condition} AND (${where}) ORDER BY ${quoteName(rowKey.name)}`))
      lines.get(keyOf(row.at(-1)))?.push(columns.map(({ type }, index) => spelled(row[index]!, type)));
  }
  return lines;
}

/** Its fields are the columns that are sent, and the bill's number. `id` is the mirror's. */
export async function readWholeBills(
  tx: Session,
  id: string,
  mirror: Mirror,
  push: Push,
  keys: string[],
): Promise<Page> {
  const layout = layoutOf(mirror, await requireShape(tx, mirror));
  const sent = new Set([...push.header, ...(push.lines ?? [])].map(({ column }) => column));
  const columns = layout.columns.filter(({ name }, index) => sent.has(name) || index === layout.billNumber);
  const readLetters = async (): Promise<OpenLetter[]> => [
    ...(await lettersOfBills(tx, { strategy: id, step: '', job: '', round: 0 }, keys)).values(),
  ];
  // On both sides of the rows, since a write may open or close a letter meanwhile.
  const before = await readLetters();
  const followed = await readLines(tx, mirror, layout, columns, keys, push.condition);
  const all = push.condition ? await readLines(tx, mirror, layout, [], keys) : followed;
  const written = await countRowDigests(tx, id, keys);
  const letters = [...before, ...(await readLetters())];

  const spoils = ({ kind, column, acceptedAt }: OpenLetter): boolean =>
    kind === 'rejected' || (sent.has(column!) && !acceptedAt);
  const spoilt = new Set(letters.filter(spoils).map(({ bill }) => bill));
  const bills = keys.map((key) => ({
    key,
    lines: followed.get(key)!,
    // With fewer rows than kdflow wrote, someone has deleted some from the table.
    incomplete: spoilt.has(key) || (written.get(key) ?? 0) > all.get(key)!.length,
  }));
  return { fields: columns.map(({ name }) => name), bills };
}

/** A follower lists the bills that it must read, so its source is read by key only. */
export const followedSource = (read: (keys: string[]) => Promise<Page>, batch: Source['batch']): Source => ({
  resumable: true,
  batch,
  read(selection) {
    async function* pages(): AsyncGenerator<Page> {
      if (!('keys' in selection)) throw new Fault('Bug', 'A follower reads its bills by key.');
      yield await read(selection.keys);
    }
    return { pages: pages(), startedAt: () => undefined };
  },
  split: () => Promise.resolve({ ranges: [{}] }),
  count: () => Promise.resolve(undefined),
  isEmpty: () => Promise.resolve(false),
  stillAbsent: () => Promise.resolve([]),
});

const BILLS_COUNTED_AT_ONCE = 2000;

/** How many of these bills make a batch of about `most` lines. Those far past its end are not counted. */
export async function countWithin(
  most: number,
  keys: string[],
  linesOf: (keys: string[]) => Promise<Map<string, number>>,
): Promise<number> {
  let rows = 0;
  for (let first = 0; first < keys.length; first += BILLS_COUNTED_AT_ONCE) {
    const some = keys.slice(first, first + BILLS_COUNTED_AT_ONCE);
    const lines = await linesOf(some);
    const last = some.findIndex((key) => (rows += lines.get(key) ?? 0) >= most);
    if (last >= 0) return first + last + 1;
  }
  return keys.length;
}

/** A pause waits for the batch under way, so one holds only a few seconds of messages. It also waits in memory. */
const PUSHED_AT_ONCE = { milliseconds: 5000, bills: 20_000, cells: 400_000, leastForEachSession: 50 };

function billsInBatch(receiver: Receiver): number {
  const { callsPerMinute, sessions } = receiver.connection;
  const { milliseconds, bills, leastForEachSession } = PUSHED_AT_ONCE;
  const inTime = milliseconds * Math.min(callsPerMinute / 60_000, sessions / (receiver.usualTime() || Infinity));
  const least = Math.min(callsPerMinute / 4, leastForEachSession * sessions);
  return Math.ceil(Math.max(least, Math.min(inTime, bills)));
}

export function pushSource(systems: Systems, push: Push, signal?: AbortSignal): Source {
  const [mirror, id] = [mirrorOf(systems, push), strategyId(systems.config, push.mirror)];
  const lane = systems.hub.lane(push.name, signal);
  return followedSource((keys) => lane.transaction((tx) => readWholeBills(tx, id, mirror, push, keys)), {
    bills: billsInBatch(systems.receiver(push.to)),
    // Between two parts, no message is on its way, and the sessions are given back.
    isOnePart: true,
    countFitting(keys) {
      const most = PUSHED_AT_ONCE.cells / (push.header.length + (push.lines?.length ?? 0) + 1);
      return lane.transaction(async (tx) => {
        const { lines } = await queriesOn(tx, mirror);
        return countWithin(most, keys, (some) => lines.countOf(some));
      });
    },
  });
}
