// Gives a strategy's rows in the hub its new name. Its record moves at once, and the rest, which may be large, in batches.
import type { Config } from '../../strategies/model.js';
import type { OwnerRecord, OwnerState } from '../contract/owner.js';
import type { Database, Session } from '../databases/mysql/database.js';
import { quoteName } from '../databases/mysql/statements.js';
import { raiseEpoch } from './epoch.js';
import { appendGap, journalEnd } from '../journal/store.js';
import { changeTargetState } from './target-state.js';
import { strategyId } from './strategies.js';

/** Each has one row, or a few, that say what the strategy is. */
const RECORD = ['kdflow_strategy', 'kdflow_standing', 'kdflow_object'];
const MOVED_AT_ONCE = 20_000;

/** From its commit, nothing more is written under the old name, and nothing under the new one until `moveRest` ends. */
export async function moveRecord(
  tx: Session,
  config: Config,
  from: string,
  to: string,
  table?: { from: string; to: string },
): Promise<void> {
  const [former, id] = [strategyId(config, from), strategyId(config, to)];
  // The old row stays, to shut out late writes. An owner takes a lower position than it knows for a restored backup.
  const { epoch, earlier } = (await raiseEpoch(tx, former)).position;
  await raiseEpoch(tx, id);
  await tx.run('UPDATE kdflow_epoch SET epoch = GREATEST(epoch, ?), earlier_batches = ? WHERE strategy = ?', [
    epoch,
    earlier,
    id,
  ]);
  // What an earlier rename away from this name left behind.
  for (const name of ['kdflow_journal', 'kdflow_journal_end', 'kdflow_standing'])
    await tx.run(`DELETE FROM ${name} WHERE strategy = ?`, [id]);
  for (const name of RECORD) await tx.run(`UPDATE ${name} SET strategy = ? WHERE strategy = ?`, [id, former]);
  await changeTargetState(tx, id, (targetState) => (targetState.renaming = { from, table }));

  const [saved] = await tx.rows<Record<'state' | 'record', string | null>>(
    'SELECT owner_state AS state, owner_record AS record FROM kdflow_strategy WHERE strategy = ?',
    [id],
  );
  const state = saved!.state && (JSON.parse(saved!.state) as OwnerState);
  const record = saved!.record && (JSON.parse(saved!.record) as OwnerRecord);
  await tx.run('UPDATE kdflow_strategy SET name = ?, owner_state = ?, owner_record = ? WHERE strategy = ?', [
    to,
    // A workflow that asks again under the old name fails, and must not take its job with it.
    state && JSON.stringify({ ...state, strategy: to, jobs: state.jobs.map((job) => ({ ...job, standalone: true })) }),
    record && JSON.stringify({ ...record, strategy: to }),
    id,
  ]);
}

/** Safe to run again after it was killed. */
export async function moveRest(db: Database, config: Config, from: string, to: string): Promise<void> {
  const [former, id] = [strategyId(config, from), strategyId(config, to)];
  const tables = await db.rows<{ name: string }>(
    `SELECT TABLE_NAME AS name FROM information_schema.COLUMNS
    WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME LIKE 'kdflow|_%' ESCAPE '|' AND COLUMN_NAME = 'strategy'
      AND TABLE_NAME NOT IN (?) AND TABLE_NAME IN
        (SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE = 'BASE TABLE')`,
    [[...RECORD, 'kdflow_epoch']],
  );
  for (const { name } of tables) {
    const move = `UPDATE ${quoteName(name)} SET strategy = ? WHERE strategy = ? LIMIT ${MOVED_AT_ONCE}`;
    while ((await db.run(move, [id, former])) === MOVED_AT_ONCE);
  }
  await db.transaction(async (tx) => {
    // A reader of the feed that still asks for the old name gets an error, where no rows would pass for no changes.
    if ((await journalEnd(tx, id)) > 0) await appendGap(tx, former);
    await changeTargetState(tx, id, (targetState) => (targetState.renaming = { from, moved: true }));
  });
}
