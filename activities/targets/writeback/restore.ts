// A hub that is restored from a backup has lost the stamps of what was written since. They are found again in the rows.
import { notices } from '../../contract/catalogue/notices.js';
import { showZonedTime, zoneOf } from '../../contract/times.js';
import { lettersOfBills } from '../../hub/dead-letters.js';
import { raiseNotice } from '../../hub/notices.js';
import { changeTargetState, type TargetState } from '../../hub/target-state.js';
import type { Systems } from '../../systems.js';
import type { Writer } from './apply.js';
import type { AuditedBill } from './bills.js';
import { listedAsAudited, noteAudited } from './row-counter.js';
import { windowAt } from './connected-step.js';
import { sameValue } from '../../databases/sqlserver/values.js';
import { inChunks, judge } from './judge.js';
import { putStamps, readStamps } from './ledger.js';

/** It must come before any other work, which would add to the backup's list of audited bills. */
export async function recoverStamps(systems: Systems, writer: Writer, { restoredTo }: TargetState): Promise<void> {
  const { tx, connected } = writer;
  const { strategy, step, kingdee, ledgerScope } = connected;
  const window = windowAt(systems, strategy, restoredTo);
  // Before its first load was over, the hub did not know which rows others had filled.
  for await (const page of kingdee.inWindow(window))
    for (const bills of inChunks(page)) {
      const due = restoredTo === undefined ? new Set<string>() : await dueSinceBackup(writer, bills);
      await stampFilledRows(writer, bills, due);
    }
  // What is left has been withdrawn already. It is listed as audited, so that the count misses it in Kingdee.
  for await (const page of kingdee.ofAnyStatus(window))
    for (const bills of inChunks(page)) await stampFilledRows(writer, bills, new Set());

  await changeTargetState(tx, ledgerScope.strategy, (targetState) => {
    targetState.toRecover = targetState.toRecover?.filter((id) => id !== ledgerScope.columnId);
  });
  if (step !== strategy.steps[0]) return;
  const since = restoredTo === undefined ? undefined : showZonedTime(restoredTo, zoneOf(systems.config, [strategy]));
  await raiseNotice(tx, ledgerScope.strategy, notices.restoredWriteback(strategy.days, since));
}

/** The bills that kdflow was to write: those audited since the backup, those it had written, and those that awaited a row. */
async function dueSinceBackup(
  { tx, job, connected: { ledgerScope } }: Writer,
  bills: AuditedBill[],
): Promise<Set<string>> {
  const ids = bills.map(({ id }) => id);
  const listed = await listedAsAudited(tx, ledgerScope, ids);
  const stamps = await readStamps(tx, ledgerScope, 'bill', ids);
  const letters = await lettersOfBills(tx, { ...ledgerScope, job, round: 0 }, ids);
  return new Set([
    ...ids.filter((id) => !listed.has(id)),
    ...stamps.flatMap(({ bill, unsure }) => (unsure ? [] : bill)),
    ...[...letters.values()].flatMap(({ bill, kind }) => (kind === 'no-row-yet' ? bill : [])),
  ]);
}

/** Stamps each row that holds its bill's number and has no stamp for it. Only those of the `due` bills are kdflow's for sure. */
async function stampFilledRows(
  { tx, signal, connected }: Writer,
  bills: AuditedBill[],
  due: Set<string>,
): Promise<void> {
  signal.throwIfAborted();
  const found = (await judge(connected, tx, await connected.kingdee.withOrganisations(bills), false))
    .filter(({ action, old, stamp }) => action === 'equal' && !(stamp && sameValue(old, stamp.value)))
    .map((decision) => ({ ...decision, value: decision.value!, unsure: !due.has(decision.bill) }));
  await putStamps(tx, connected.ledgerScope, found);
  await noteAudited(
    tx,
    connected.ledgerScope,
    found.map(({ bill }) => ({ id: bill, audited: true })),
  );
}
