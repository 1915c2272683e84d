// The hub as a follower's source, and a mirror's table as a push's: whole bills as they are now.
import type { HttpConnection, Mirror, Push } from '../../../strategies/model.js';
import { lettersOfBills, type OpenLetter } from '../../hub/dead-letters.js';
import { readRowDigests } from '../../hub/row-digests.js';
import { strategyId, type Follower } from '../../hub/strategies.js';
import type { Session } from '../../databases/mysql/database.js';
import { Fault } from '../../runtime/fault.js';
import type { Page, Source } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import { layoutOf, requireShape } from '../../targets/mysql/layout.js';
import { tableQueries } from '../../targets/mysql/table-queries.js';
import { byBill, wholeRows } from '../../targets/mysql/whole-rows.js';

export const mirrorOf = ({ config }: Pick<Systems, 'config'>, push: Follower): Mirror =>
  config.strategies[push.mirror] as Mirror;

export async function queriesOn(tx: Session, mirror: Mirror): Promise<ReturnType<typeof tableQueries>> {
  return tableQueries(tx, mirror, layoutOf(mirror, await requireShape(tx, mirror)));
}

/** Its fields are the table's columns. `id` is the mirror's. */
export async function readWholeBills(
  tx: Session,
  id: string,
  mirror: Mirror,
  push: Push,
  keys: string[],
): Promise<Page> {
  const shape = await requireShape(tx, mirror);
  const whole = wholeRows(tx, mirror, shape, layoutOf(mirror, shape));
  const readLetters = async (): Promise<OpenLetter[]> => [
    ...(await lettersOfBills(tx, { strategy: id, step: '', job: '', round: 0 }, keys)).values(),
  ];
  // On both sides of the rows, since a write may open or close a letter meanwhile.
  const before = await readLetters();
  const followed = byBill(await whole.ofBills(keys, { where: push.condition }));
  const all = push.condition ? byBill(await whole.ofBills(keys)) : followed;
  const rowDigests = await readRowDigests(tx, id, keys);
  const letters = [...before, ...(await readLetters())];

  const sent = new Set([...push.header, ...(push.lines ?? [])].map(({ column }) => column));
  const spoils = ({ kind, column, acceptedAt }: OpenLetter): boolean =>
    kind === 'rejected' || (sent.has(column!) && !acceptedAt);
  const spoilt = new Set(letters.filter(spoils).map(({ bill }) => bill));
  const fields = mirror.columns.map(({ name }) => name);
  const bills = keys.map((key) => ({
    key,
    lines: (followed.get(key) ?? []).map(({ cells }) => fields.map((field) => cells[field] ?? null)),
    // With fewer rows than kdflow wrote, someone has deleted some from the table.
    incomplete: spoilt.has(key) || (rowDigests.get(key)?.rows.size ?? 0) > (all.get(key)?.length ?? 0),
  }));
  return { fields, bills };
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

export function pushSource(systems: Systems, push: Push, signal?: AbortSignal): Source {
  const { config, hub } = systems;
  const [mirror, id] = [mirrorOf(systems, push), strategyId(config, push.mirror)];
  const { callsPerMinute, sessions } = config.connections[push.to] as HttpConnection;
  return followedSource(
    (keys) => hub.lane(push.name, signal).transaction((tx) => readWholeBills(tx, id, mirror, push, keys)),
    // A pause waits for the batch under way, so one holds only a few seconds of messages.
    { bills: Math.min(Math.ceil(callsPerMinute / 4), 50 * sessions) },
  );
}
