// The only code that changes SQL Server. No transaction spans both databases, so each change is recorded as an
// intent, made only where the old value still holds, and then confirmed.
import { setTimeout as sleep } from 'node:timers/promises';
import { sourceOfStep } from '../../../strategies/load/writeback.js';
import { because } from '../../contract/catalogue/reasons.js';
import type { Database, Session } from '../../databases/mysql/database.js';
import { Fault } from '../../runtime/fault.js';
import type { BillStatus } from './bills.js';
import { readRows } from '../../databases/sqlserver/read.js';
import { compareAndSet, type Outcome } from '../../databases/sqlserver/update.js';
import { sameValue } from '../../databases/sqlserver/values.js';
import { judge, type Decision } from './judge.js';
import { abandonIntents, confirmIntents, readIntents, recordIntents, type Intent } from './ledger.js';
import type { ConnectedStep } from './connected-step.js';
import { noteAudited } from './row-counter.js';

export interface Writer {
  connected: ConnectedStep;
  hub: Database;
  /** The batch's transaction, which holds the epoch. */
  tx: Session;
  job: string;
  signal: AbortSignal;
  /** Takes Kingdee's word even when it gives no bills at all. */
  allowDeletes?: boolean;
  /** Each change that is confirmed is added here. */
  confirmed: Intent[];
}

const OLDEST_STATUS = 30_000;
const ATTEMPTS = 5;
const PAUSE = 100;

class StaleStatus extends Fault {
  constructor({ name }: ConnectedStep['table']) {
    const why = `the bills' status was over ${OLDEST_STATUS / 1000} s old by the time it could commit`;
    super('Unavailable', `An update of ${name} was rolled back: ${why}. Kingdee or SQL Server is slow.`);
  }
}

/** Finds out from the rows themselves what became of the writes that were interrupted. */
export async function settleIntents(writer: Writer): Promise<void> {
  const { connected, hub, tx } = writer;
  const intents = await readIntents(tx, connected.ledgerScope);
  const latest = new Map(intents.map((intent) => [intent.key, intent]));
  // Locking waits for a commit that is still on its way.
  const rows = await readRows(connected.server, connected.table, [...latest.keys()], true);
  const holds = ({ key }: Intent, value: string | null) => rows.get(key)!.some((row) => sameValue(row.value, value));
  // An intent that changed nothing is dropped before the next one on its row, so those before the last were written.
  const wasWritten = (intent: Intent) => latest.get(intent.key) !== intent || holds(intent, intent.value);
  const others = intents.filter((intent) => !wasWritten(intent));
  const unwritten = others.filter((intent) => holds(intent, intent.old));
  const changedSince = others.filter((intent) => !holds(intent, intent.old));
  await abandonIntents(hub, unwritten, changedSince);
  await confirm(writer, intents.filter(wasWritten));
}

async function confirm({ connected, tx, confirmed }: Writer, intents: Intent[]): Promise<void> {
  await confirmIntents(tx, connected.ledgerScope, intents);
  for (const intent of intents) confirmed.push(intent);
}

/**
 * Makes the changes that these bills call for, and returns what it found. `mayClear` picks the withdrawn rows that
 * the guard has passed.
 */
export async function applyBills(
  writer: Writer,
  staged: BillStatus[],
  mayClear: (decision: Decision) => boolean = () => false,
): Promise<Decision[]> {
  const { connected, tx, signal } = writer;
  const bills = new Map(staged.map((bill) => [bill.id, bill]));
  // Many refusals take long, and an attempt that began them again would never get to the other rows in time.
  const refused = new Map<string, Outcome>();

  /** Returns nothing if a bill or a row changed under it. */
  async function attempt(): Promise<Decision[] | undefined> {
    if ([...bills.values()].some(({ audited }) => !audited)) await requireSomeBills(writer);
    const decisions = await judge(connected, tx, [...bills.values()]);
    for (const decision of decisions)
      if (decision.action === 'withdrawn' && mayClear(decision)) decision.action = 'clear';
    const due = decisions.filter(({ action }) => action === 'write' || action === 'clear');
    if (due.length === 0) return decisions;

    const readAt = performance.now();
    const fresh = await connected.kingdee.byId([...new Set(due.map(({ bill }) => bill))]);
    const changed = fresh.filter((bill) => !saysTheSame(bill, bills.get(bill.id)!));
    for (const bill of await connected.kingdee.withOrganisations(changed)) bills.set(bill.id, bill);
    return changed.length === 0 && (await update(writer, due, readAt, refused)) ? decisions : undefined;
  }

  for (let attempts = 1; ; attempts++) {
    signal.throwIfAborted();
    try {
      const decisions = await attempt();
      if (decisions) {
        // As they were last read, or a bill that has vanished since would pass for dealt with.
        await noteAudited(tx, connected.ledgerScope, [...bills.values()]);
        return decisions;
      }
    } catch (error) {
      const rolledBack = error instanceof StaleStatus || (error instanceof Fault && error.kind === 'Deadlock');
      if (!rolledBack) throw error;
      await settleIntents(writer);
      if (attempts === ATTEMPTS) throw error;
      await sleep(PAUSE * attempts * (1 + Math.random()), undefined, { signal });
    }
    if (attempts === ATTEMPTS) {
      throw new Fault('Unavailable', `The bills or the rows of ${connected.table.name} kept changing during a write.`);
    }
  }
}

function saysTheSame(a: BillStatus, b: BillStatus): boolean {
  return a.audited && b.audited ? a.sId === b.sId && a.value === b.value : a.audited === b.audited;
}

async function requireSomeBills({ connected: { kingdee, step, strategy }, allowDeletes }: Writer): Promise<void> {
  if (allowDeletes || !(await kingdee.givesNothing())) return;
  throw new Fault(
    'RemovalRefused',
    `Kingdee gives no bills of ${sourceOfStep(step)} at all, as after a lost permission, so none was taken for withdrawn. ` +
      `If its permissions are in order, run: kdflow reconcile ${strategy.name} --allow-deletes`,
  );
}

/** Turns a decision that the table refuses into a dead letter. False if someone changed a row since it was judged. */
export async function update(
  writer: Writer,
  due: Decision[],
  readAt: number,
  refused?: Map<string, Outcome>,
): Promise<boolean> {
  const { connected, hub, tx, job, signal } = writer;
  async function requireStillAllowed(): Promise<void> {
    // A worker that froze has lost its hub transaction, and the epoch with it.
    await tx.run('DO 0');
    signal.throwIfAborted();
    if (performance.now() - readAt > OLDEST_STATUS) throw new StaleStatus(connected.table);
  }

  const changes = due.map((decision) => ({ ...decision, expected: decision.old, decision }));
  const intents = await recordIntents(hub, connected.ledgerScope, job, changes, requireStillAllowed);
  let mayHaveCommitted = false;
  async function beforeCommit(): Promise<void> {
    await requireStillAllowed();
    mayHaveCommitted = true;
  }
  const results = await compareAndSet(connected.server, connected.table, intents, { beforeCommit, refused }).catch(
    async (error) => {
      // Better than judging by the rows later, which someone else may have changed by then.
      if (!mayHaveCommitted) await abandonIntents(hub, intents);
      throw error;
    },
  );

  const [written, unwritten]: [Intent[], Intent[]] = [[], []];
  let asJudged = true;
  for (const { change, outcome } of results) {
    (outcome.status === 'written' ? written : unwritten).push(change);
    const reason = 'reason' in outcome ? outcome.reason : outcome.status === 'several-rows' && because('severalRows');
    if (outcome.status === 'refused')
      Object.assign(change.decision, { isRefused: true, detail: outcome.detail ?? change.decision.detail });
    if (reason) Object.assign(change.decision, { action: change.value === null ? 'withdrawn' : 'rejected', reason });
    else if (outcome.status !== 'written') asJudged = false;
  }
  await abandonIntents(hub, unwritten);
  await confirm(writer, written);
  return asJudged;
}
