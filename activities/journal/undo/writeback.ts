// Undoes a job in SQL Server by the write-back's own means: an intent, an update only where the job's value still
// stands, and a confirmation.
import type { Writeback } from '../../../strategies/model.js';
import { auditedSourceOf } from '../../sources/index.js';
import { settleIntents, update, type Writer } from '../../targets/writeback/apply.js';
import { readRows } from '../../databases/sqlserver/read.js';
import { sameValue } from '../../databases/sqlserver/values.js';
import type { Decision } from '../../targets/writeback/judge.js';
import { entriesOfRows, rowsOfJob, type LedgerEntry } from '../../targets/writeback/ledger.js';
import { connectStep } from '../../targets/writeback/connected-step.js';
import { doubtBills, type Undoing, type UndoneBill } from './undoing.js';

const ROWS_AT_ONCE = 500;

export async function* undoInWriteback(undoing: Undoing, strategy: Writeback): AsyncGenerator<UndoneBill> {
  const { systems, scope, undone, make, transaction } = undoing;
  for (const step of strategy.steps) {
    const connected = await connectStep(systems, strategy, step, auditedSourceOf(systems, strategy, step));
    for (let after = '', more = true; more;) {
      yield* await transaction(async (tx) => {
        const writer: Writer = {
          connected,
          tx,
          hub: systems.hub.aside,
          job: scope.job,
          signal: undoing.signal,
          confirmed: [],
        };
        if (make) await settleIntents(writer);
        const keys = await rowsOfJob(tx, connected.ledgerScope, undone, after, ROWS_AT_ONCE);
        [after, more] = [keys.at(-1)!, keys.length === ROWS_AT_ONCE];
        const bills = await undoRows(writer, keys, undoing);
        if (make) await doubtBills(tx, { ...scope, step: step.name }, bills);
        return bills;
      });
    }
  }
}

async function undoRows(writer: Writer, keys: string[], { undone, make }: Undoing): Promise<UndoneBill[]> {
  const { connected, tx, confirmed } = writer;
  const rows = await readRows(connected.server, connected.table, keys);
  const planned = Array.from(await entriesOfRows(tx, connected.ledgerScope, keys), ([key, entries]) => {
    const decision = reverse(entries, undone);
    const found = rows.get(key)!;
    const holds = (value: string | null): boolean => found.length === 1 && sameValue(found[0]!.value, value);
    return {
      decision,
      last: entries.findLast(({ job }) => job === undone)!,
      stands: holds(decision.old),
      isBack: holds(decision.value),
    };
  }).filter(({ decision }) => !sameValue(decision.old, decision.value));

  const due = planned.flatMap(({ decision, stands }) => (stands ? decision : []));
  confirmed.length = 0;
  if (make && due.length > 0) await update(writer, due, performance.now());
  const made = new Set((make ? confirmed : due).map(({ key }) => key));
  return planned.map(({ decision: { key, old, value, reason }, last: { bill, billNumber }, isBack }) => ({
    ...{ bill, billNumber, isBack },
    rows: [
      {
        rowKey: key,
        action: 'changed',
        old: { [connected.step.column]: old },
        new: { [connected.step.column]: value },
      },
    ],
    isRefused: reason !== undefined,
    leftAlone: isBack || made.has(key) ? undefined : (reason?.en ?? `the row ${key} has changed since`),
  }));
}

/** The old value is kdflow's own again only if it was before the job. */
function reverse(entries: LedgerEntry[], undone: string): Decision {
  const start = entries.findIndex(({ job }) => job === undone);
  const [earlier, first, last] = [entries[start - 1], entries[start]!, entries.findLast(({ job }) => job === undone)!];
  const wasOwn = earlier !== undefined && !earlier.theirs && sameValue(earlier.value, first.old);
  const { key, bill, billNumber, changedAt, organisation } = wasOwn && first.old !== null ? earlier : last;
  const about = { key, bill, billNumber, changedAt, organisation };
  return { ...about, action: 'write', old: last.value, value: first.old, theirs: !wasOwn };
}
