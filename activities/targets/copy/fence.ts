// The fence in the copy's own database: a row for each table in `kdflow_copy`, with the epoch that may write to it.
// An epoch takes the row before it reads, and each transaction locks the row before it commits. So a worker that
// froze has either committed before the newer work looked, or finds that it is too late.
import type { Config, Copy } from '../../../strategies/model.js';
import { overtaken } from '../../hub/epoch.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { capacityFor } from '../mysql/column-types.js';
import type { CopyDatabase, CopySession, Table, WantedColumn } from './database.js';

export const FENCES = 'kdflow_copy';

const COLUMNS: WantedColumn[] = ['table_name', 'task_queue', 'made_by', 'epoch', 'writes'].map((name) => ({
  name,
  type: 'text',
  capacity: capacityFor({ name, from: '', type: 'text', length: 128 }),
}));

export interface FenceRow {
  /** That of the config which fills the table. */
  taskQueue: string;
  /** kdflow made the table, and did not adopt it. */
  created: boolean;
  epoch: string;
  /** How many transactions have written to the table. */
  writes: number;
}

export const fenceStatements = (db: CopyDatabase): string[] =>
  db.statementsFor({
    ...{ table: FENCES, added: COLUMNS, widened: [], relabelled: [], indexes: [] },
    create: { key: 'table_name', label: 'Which kdflow worker may write to each copy' },
  });

export async function readFences(db: CopyDatabase, signal?: AbortSignal): Promise<Table | undefined> {
  const actual = await db.readTable(FENCES, signal);
  const columns = actual?.columns.slice(0, COLUMNS.length);
  return actual && { name: actual.name, columns: columns!, key: columns![0]!, bill: columns![0]! };
}

export async function readFence(
  tx: CopySession,
  fences: Table,
  table: string,
  lock = false,
): Promise<FenceRow | undefined> {
  const [row] = await tx.read(fences, fences.key, [table.toLowerCase()], lock);
  return row && { taskQueue: row[1]!, created: row[2] === 'kdflow', epoch: row[3]!, writes: Number(row[4]) };
}

const cellsOf = (table: string, { taskQueue, created, epoch, writes }: FenceRow): string[] => [
  ...[table.toLowerCase(), taskQueue],
  ...[created ? 'kdflow' : 'someone else', epoch, String(writes)],
];

/** Comes before the table is made or adopted. */
export async function addFence(
  db: CopyDatabase,
  { temporal: { taskQueue } }: Config,
  { table, created }: { table: string; created: boolean },
  signal?: AbortSignal,
): Promise<void> {
  // Another copy may be making it at the same time.
  const failed = (await readFences(db, signal)) ? undefined : await orFault(db.define(fenceStatements(db), signal));
  const fences = await readFences(db, signal);
  if (!fences) throw failed ?? overtaken();
  await db.transaction(
    async (tx) => {
      const before = await readFence(tx, fences, table, true);
      await tx[before ? 'update' : 'insert'](fences, [cellsOf(table, { taskQueue, created, epoch: '', writes: 0 })]);
    },
    { signal },
  );
}

export interface Fence {
  row: FenceRow;
  /** A transaction that commits only if no newer work has begun. */
  transaction<T>(work: (tx: CopySession) => Promise<T>): Promise<T>;
}

interface Holder {
  epoch: number;
  signal: AbortSignal;
  /** Fails unless the hub still has this epoch. */
  confirm: () => Promise<unknown>;
}

export const lostTable = ({ name, to }: Copy, table: string): Fault =>
  new Fault(
    'Config',
    `${table} in ${to} is not as kdflow left it. To make it again, run: kdflow apply. A sync of ${name} does that too.`,
  );

export async function takeFence(db: CopyDatabase, copy: Copy, table: string, holder: Holder): Promise<Fence> {
  const { signal, confirm } = holder;
  const epoch = String(holder.epoch);
  const fences = await readFences(db, signal);
  let row = fences && (await db.transaction((tx) => readFence(tx, fences, table), { signal }));
  if (!fences || !row) throw lostTable(copy, FENCES);
  if (row.epoch !== epoch) {
    await confirm();
    await db.endWriters?.(table, signal);
    // Epochs are not compared by size, since a restored hub may give out lower ones. The hub is asked, under the lock.
    async function take(tx: CopySession): Promise<FenceRow> {
      const taken = { ...row!, ...(await readFence(tx, fences!, table, true)), epoch };
      await confirm();
      await tx.update(fences!, [cellsOf(table, taken)]);
      return taken;
    }
    row = await db.transaction(take, { signal });
  }
  return {
    row,
    transaction: (work) =>
      db.transaction(
        async (tx) => {
          const result = await work(tx);
          const locked = await readFence(tx, fences, table, true);
          if (locked?.epoch !== epoch) throw overtaken();
          await tx.update(fences, [cellsOf(table, { ...locked, writes: locked.writes + 1 })]);
          await confirm();
          return result;
        },
        { signal, writes: table },
      ),
  };
}
