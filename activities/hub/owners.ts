// Each owner's copy in the hub: its state, from which a new owner starts, and the record that everyone else reads.
import { newOwnerState, recordOf, type OwnerCopy, type OwnerRecord, type OwnerState } from '../contract/owner.js';
import { jsonOf, type Session, type Sql } from '../databases/mysql/database.js';
import { Fault } from '../runtime/fault.js';
import { recordNews } from './actions.js';
import { logRun } from './runs.js';
import type { AppliedStrategy } from './strategies.js';

export const readOwnerState = <State = OwnerState>(db: Sql, id: string): Promise<State | undefined> =>
  jsonOf(db, 'SELECT owner_state FROM kdflow_strategy WHERE strategy = ?', [id]);

export async function readOwnerRecord(db: Sql, { id, definition }: AppliedStrategy): Promise<OwnerRecord> {
  const record = await jsonOf<OwnerRecord>(db, 'SELECT owner_record FROM kdflow_strategy WHERE strategy = ?', [id]);
  return record ?? recordOf(newOwnerState(definition.name), []);
}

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
