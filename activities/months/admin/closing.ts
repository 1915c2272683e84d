// Closing a month, acknowledging its changes, and reopening it. Each records who did it.
import { unmetNeeds } from '../../../strategies/load/views.js';
import type { Mirror } from '../../../strategies/model.js';
import { objections } from '../../contract/catalogue/proofs.js';
import { ofMonths } from '../../contract/catalogue/refusals.js';
import type { Text } from '../../contract/catalogue/text.js';
import { readOwnerState } from '../../hub/owners.js';
import { planTotals } from '../jobs/totals.js';
import { holdJournal } from '../../journal/store.js';
import { closedMonths, saveClose, saveReopening, type Signer } from '../store/closes.js';
import { acknowledgeLateChanges, type ChosenChanges } from '../store/late-changes.js';
import type { Close, Proof } from '../store/model.js';
import { proofsOfMonth } from '../store/proofs.js';
import { problemsOf } from '../../hub/unsettled.js';
import type { Session } from '../../databases/mysql/database.js';
import { hasMonths, readMonth } from '../jobs/input.js';
import { billsOf, changesTo, followStretch, readNextEdits } from '../jobs/closed-months.js';
import { Fault, refusal } from '../../runtime/fault.js';
import { openMonths, type Hub } from './open.js';

export interface MonthRequest extends Signer {
  strategy: string;
  /** As someone typed it. */
  month: string;
  /** For a close: the id of the proof that the person saw. */
  proof?: string;
}

/** `why` finishes a sentence. */
export class CloseRefused extends Fault {
  constructor(
    strategy: string,
    month: string,
    readonly why: Text,
    remedy = '',
  ) {
    super('BadData', `${month} of ${strategy} cannot be closed: ${why.en}.${remedy && ` ${remedy}`}`);
  }
}

interface LockedMonth {
  tx: Session;
  mirror: Mirror;
  id: string;
  revision: string;
  month: string;
  /** The journal's end, which every closed month has reached. */
  end: number;
  close?: Close;
}

const BILLS_NAMED = 5;

/** No change can commit meanwhile, so each falls on one side of what `work` does. */
async function withMonthLocked<T>(
  systems: Hub,
  request: MonthRequest,
  work: (locked: LockedMonth) => Promise<T>,
): Promise<T> {
  const month = readMonth(request.month);
  if (request.by.trim() === '') throw refusal(ofMonths.noSigner);
  const { mirror, id, revision } = await openMonths(systems, request.strategy);
  return systems.hub.lane(mirror.name).transaction(async (tx) => {
    const end = await holdJournal(tx, id);
    while (await followStretch(tx, mirror, id, -end));
    const close = (await closedMonths(tx, id)).find((closed) => closed.month === month);
    return work({ tx, mirror, id, revision, month, end, close });
  });
}

/** On its latest proof, which must be equal and still true. `already` if it was closed before, and nothing was done. */
export function closeMonth(systems: Hub, request: MonthRequest): Promise<Close & { already: boolean }> {
  return withMonthLocked(systems, request, async (locked) => {
    const { tx, mirror, id, month, end, close } = locked;
    if (close) return { ...close, already: true };
    const refuse = (why: Text, remedy?: string): Fault => new CloseRefused(mirror.name, month, why, remedy);
    if (!hasMonths(mirror)) throw refuse(objections.snapshot);
    if (!mirror.journal) throw refuse(objections.noJournal, 'Remove journal: false.');
    const { jobs = [] } = (await readOwnerState(tx, id)) ?? {};
    if (jobs.some(({ request: job }) => job.kind === 'prove' && job.month === month))
      throw refuse(objections.underWay, 'Wait for its verdict.');

    const [proof] = await proofsOfMonth(tx, id, month, 1);
    if (proof && request.proof && proof.id !== request.proof) throw refuse(objections.newerProof);
    const objection = proof ? await objectionTo(proof, locked) : objections.noProof;
    if (objection) throw refuse(objection, `Run: kdflow prove ${mirror.name} --month ${month}`);
    await saveClose(tx, id, proof!, end, request);
    return { ...(await closedMonths(tx, id)).at(-1)!, already: false };
  });
}

async function objectionTo(proof: Proof, { tx, mirror, id, revision }: LockedMonth): Promise<Text | undefined> {
  if (proof.outcome !== 'equal') return objections[proof.outcome];
  const absent = mirror.columns.filter(({ name }) => proof.absentColumns.includes(name)).map(({ from }) => from);
  const needed = unmetNeeds(mirror, absent);
  if (needed.length > 0) return objections.needed(needed);
  if (proof.revision !== revision || planTotals(mirror, proof.month).date !== proof.plan.date) return objections.config;
  for (
    let stretch, after = proof.position;
    (stretch = await readNextEdits(tx, mirror, id, after));
    after = stretch.upTo
  ) {
    if (!stretch.edits) return objections.gap;
    const bills = billsOf(await changesTo({ month: proof.month, by: [] }, stretch));
    if (bills.length > 0) return objections.changed(bills.slice(0, BILLS_NAMED), bills.length);
  }
  // Such a bill is not in the journal, and the table cannot say in which month Kingdee has it.
  const [unequal] = await tx.rows<{ bill: string }>(
    `SELECT COALESCE(bill_number, bill) AS bill FROM (
      ${problemsOf(id)}
      UNION ALL SELECT bill, bill_number, opened_at FROM kdflow_dead_letter WHERE strategy = ? AND closed_at IS NULL
    ) known WHERE found_at > (SELECT begun_at FROM kdflow_proof WHERE job = ?) LIMIT 1`,
    [id, proof.id],
  );
  return unequal && objections.unequal(unequal.bill);
}

function requireClosed({ mirror, month, close }: LockedMonth): Close {
  if (close) return close;
  throw refusal(ofMonths.notClosed(mirror.name, month));
}

/** Its changes so far stay on record, and wait for nobody any more. */
export function reopenMonth(systems: Hub, request: MonthRequest): Promise<void> {
  return withMonthLocked(systems, request, (locked) => saveReopening(locked.tx, requireClosed(locked), request));
}

/** Returns how many it acknowledged. */
export function acknowledgeChanges(systems: Hub, request: MonthRequest & ChosenChanges): Promise<number> {
  return withMonthLocked(systems, request, (locked) =>
    acknowledgeLateChanges(locked.tx, locked.id, requireClosed(locked).month, request, request),
  );
}
