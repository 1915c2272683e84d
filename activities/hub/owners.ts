// Each owner's copy in the hub: its state, from which a new owner starts, and the record that everyone else reads.
import { newOwnerState, recordOf, type OwnerCopy, type OwnerRecord, type OwnerState } from '../contract/owner.js';
import { jsonOf, type Session, type Sql } from '../databases/mysql/database.js';
import { tuple } from '../databases/mysql/statements.js';
import { Fault } from '../runtime/fault.js';
import { recordNews } from './actions.js';
import { logRun } from './runs.js';
import type { AppliedStrategy } from './strategies.js';

export const readOwnerState = <State = OwnerState>(db: Sql, id: string): Promise<State | undefined> =>
  jsonOf(db, 'SELECT owner_state FROM kdflow_strategy WHERE strategy = ?', [id]);

/** In the same order. */
export async function readOwnerRecords(db: Sql, all: AppliedStrategy[]): Promise<OwnerRecord[]> {
  if (all.length === 0) return [];
  const ids = tuple(all.map(({ id }) => id));
  const rows = await db.arrays(`SELECT strategy, owner_record FROM kdflow_strategy WHERE strategy IN ${ids}`);
  const saved = new Map(rows as [string, string | null][]);
  return all.map(({ id, definition }) =>
    saved.get(id) ? (JSON.parse(saved.get(id)!) as OwnerRecord) : recordOf(newOwnerState(definition.name), []),
  );
}

export const readOwnerRecord = async (db: Sql, applied: AppliedStrategy): Promise<OwnerRecord> =>
  (await readOwnerRecords(db, [applied]))[0]!;

export async function saveOwnerCopy(tx: Session, id: string, copy: OwnerCopy): Promise<void> {
  const { state, record } = copy;
  const { savedAt = 0 } = state;
  // The hub keeps the lists of these jobs.
  const needed = [...state.jobs, ...state.parked].flatMap(({ id, request }) => [id, request.billList ?? []].flat());
  const saved = await tx.run(
    `UPDATE kdflow_strategy SET owner_state = ?, owner_record = ?, owner_jobs = ?, saved_at = ?
    WHERE strategy = ? AND saved_at <= ?`,
    [JSON.stringify(state), JSON.stringify(record), JSON.stringify(needed), savedAt, id, savedAt],
  );
  if (saved === 0) throw new Fault('Superseded', 'The hub already holds a newer state of this strategy.');
  for (const run of copy.runs) await logRun(tx, id, run);
  for (const news of copy.actions) await recordNews(tx, id, news);
}
