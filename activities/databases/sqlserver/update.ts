import type mssql from 'mssql';
import { because } from '../../contract/catalogue/reasons.js';
import { refusalIn, type RowRefusal } from './faults.js';
import { withPool, type SqlServer } from './pool.js';
import {
  inGroups,
  KEYS_PER_STATEMENT,
  ROWS_PER_UPDATE,
  selectRows,
  updateRows,
  type KeyedValue,
  type ValueUpdate,
} from './statements.js';
import type { KeyedTable } from './table.js';
import { compareKeys, sameValue, whyBadKey, whyUnfit } from './values.js';

/** Only `written` changed a row. No reason quotes a key or a value. */
export type Outcome =
  /** `found` is what the row held: the old value, the new one already, or something that was not expected. */
  | { status: 'written' | 'equal' | 'conflict'; found: string | null }
  | { status: 'no-row' }
  | { status: 'several-rows'; rows: number }
  /** Two of the changes name this row. */
  | { status: 'claimed-twice' }
  /** `unfit` was never sent; `refused` was, and the table rejected or altered it. */
  | ({ status: 'bad-key' | 'unfit' | 'refused' } & RowRefusal);

export interface UpdateOptions {
  /** Runs last in each transaction that wrote, with the rows locked. Throwing rolls that transaction back. */
  beforeCommit?: () => void | Promise<void>;
  /** What the table has refused, which is added to and not sent again. It outlives a call that throws. */
  refused?: Map<string, Outcome>;
}

type Outcomes = Map<ValueUpdate, Outcome>;

/**
 * Many triggers are written for one row, and miss the others of an update without a word. So where there may be a
 * trigger, each row gets an update of its own, and the transactions are small, to stay short.
 */
function groupSizes({ triggers, isView }: KeyedTable): { transaction: number; update: number } {
  if (triggers.length > 0 || isView) return { transaction: 50, update: 1 };
  return { transaction: KEYS_PER_STATEMENT, update: ROWS_PER_UPDATE };
}

function refuseUnsendable(table: KeyedTable, changes: ValueUpdate[]): Outcomes {
  const outcomes: Outcomes = new Map();
  for (const change of changes) {
    const badKey = whyBadKey(table, change.key);
    const unfit = change.value && whyUnfit(table.value, change.value);
    if (badKey) outcomes.set(change, { status: 'bad-key', reason: badKey });
    else if (unfit) outcomes.set(change, { status: 'unfit', reason: unfit });
  }
  return outcomes;
}

/** What the rows say of each change just now. `written` is one that is due. */
async function decide(request: mssql.Request, table: KeyedTable, changes: ValueUpdate[]): Promise<Outcomes> {
  const keys = changes.map((change) => change.key);
  const found = await selectRows(request, table, keys, true);
  const claims = new Map<string, number>();
  for (const { key } of found.flat()) claims.set(key, (claims.get(key) ?? 0) + 1);

  function outcomeOf({ expected, value }: ValueUpdate, rows: KeyedValue[]): Outcome {
    const [row, second] = rows;
    if (!row) return { status: 'no-row' };
    if (second) return { status: 'several-rows', rows: rows.length };
    if (claims.get(row.key)! > 1) return { status: 'claimed-twice' };
    if (sameValue(row.value, value)) return { status: 'equal', found: row.value };
    return { status: sameValue(row.value, expected) ? 'written' : 'conflict', found: row.value };
  }
  return new Map(changes.map((change, n) => [change, outcomeOf(change, found[n]!)]));
}

const only = (outcomes: Outcomes, keep: (status: Outcome['status']) => boolean): Outcomes =>
  new Map([...outcomes].filter(([, { status }]) => keep(status)));

/**
 * One transaction. If anything is amiss it rolls back, and settles only the changes at fault. Where it cannot tell
 * which those are, it returns the refusal.
 */
async function attempt(
  pool: mssql.ConnectionPool,
  table: KeyedTable,
  changes: ValueUpdate[],
  options: UpdateOptions,
): Promise<Outcomes | RowRefusal> {
  const transaction = await pool.transaction().begin();
  const rollBack = (atFault: Outcomes) => transaction.rollback().then(() => atFault);
  let updating: ValueUpdate[] | undefined;
  try {
    const outcomes = await decide(transaction.request(), table, changes);
    const rivals = only(outcomes, (status) => status === 'claimed-twice');
    if (rivals.size > 0) return await rollBack(rivals);
    const due = [...only(outcomes, (status) => status === 'written').keys()];

    for (const group of inGroups(due, groupSizes(table).update)) {
      const changed = await updateRows(transaction.request(), table, (updating = group));
      updating = undefined;
      if (changed === group.length) continue;
      await transaction.rollback();
      const overtaken = only(await decide(pool.request(), table, due), (status) => status !== 'written');
      return overtaken.size > 0 ? overtaken : { reason: because('miscounted') };
    }
    if (due.length > 0) {
      const lost = only(await decide(transaction.request(), table, due), (status) => status !== 'equal');
      for (const [change, { status }] of lost) {
        if (status !== 'several-rows') lost.set(change, { status: 'refused', reason: because('notKept') });
      }
      if (lost.size > 0) return await rollBack(lost);
      await options.beforeCommit?.();
    }
    await transaction.commit();
    return outcomes;
  } catch (error) {
    // This fails where the server has rolled back already, and must not hide the first error.
    await transaction.rollback().catch(() => undefined);
    const refusal = updating && refusalIn(error);
    if (!refusal) throw error;
    return updating!.length > 1 ? refusal : new Map([[updating![0]!, { status: 'refused', ...refusal }]]);
  }
}

/**
 * Sets each row's value, where its key has exactly one row and that row holds what is expected. Returns the changes
 * with their outcomes, in the order given. It may take several transactions, so after a fault the earlier ones stay
 * committed: a repeat finds their rows `equal`.
 */
export async function compareAndSet<C extends ValueUpdate>(
  server: SqlServer,
  table: KeyedTable,
  changes: C[],
  options: UpdateOptions = {},
): Promise<{ change: C; outcome: Outcome }[]> {
  const outcomes = refuseUnsendable(table, changes);
  const { refused = new Map<string, Outcome>() } = options;
  const idOf = ({ key, value }: ValueUpdate): string => JSON.stringify([key, value]);
  for (const change of changes) if (refused.has(idOf(change))) outcomes.set(change, refused.get(idOf(change))!);
  function note(change: ValueUpdate, outcome: Outcome): void {
    outcomes.set(change, outcome);
    if (outcome.status === 'refused') refused.set(idOf(change), outcome);
  }
  const unsettled = (some: ValueUpdate[]) => some.filter((change) => !outcomes.has(change));

  async function settle(pool: mssql.ConnectionPool, group: ValueUpdate[]): Promise<void> {
    const [first, second] = group;
    if (!first) return;
    const result = await attempt(pool, table, group, options);
    if (result instanceof Map) for (const [change, outcome] of result) note(change, outcome);
    // The group is halved until the row at fault is alone.
    else if (second) await settle(pool, group.slice(0, group.length >> 1));
    else note(first, { status: 'refused', ...result });
    await settle(pool, unsettled(group));
  }

  // Clearing comes first, since a unique column takes a number that moves only once it has left its old row.
  const ordered = unsettled(changes).sort(
    (a, b) => Number(a.value !== null) - Number(b.value !== null) || compareKeys(table, a.key, b.key),
  );
  for (const group of inGroups(ordered, groupSizes(table).transaction)) {
    await withPool(server, table.name, (pool) => settle(pool, group));
  }
  return changes.map((change) => ({ change, outcome: outcomes.get(change)! }));
}
