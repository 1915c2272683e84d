// A column of a SQL Server table as a target.
import type { Writeback, WritebackStep } from '../../../strategies/model.js';
import { rowId, type Obstacle, type RowRef } from '../../hub/dead-letters.js';
import { Fault } from '../../runtime/fault.js';
import type { AuditedSource } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import { digestOf } from '../digest.js';
import type { BillScope, Listed, Mismatch, Target, TargetContext } from '../target.js';
import { applyBills, settleIntents, type Writer } from './apply.js';
import { billsOf, type BillStatus } from './bills.js';
import { writebackRowCounter } from './row-counter.js';
import { requireFitToGoLive } from './check.js';
import { sameValue } from '../../databases/sqlserver/values.js';
import { inChunks, isToBeCleared, judge, type Decision } from './judge.js';
import {
  billsInLedger,
  billsStampedIn,
  countStamps,
  dropStamps,
  putStamps,
  readIntents,
  readStamps,
} from './ledger.js';
import { recoverStamps } from './restore.js';
import { connectStep, ledgerScopeOf, targetStateOf, whyReadOnly } from './connected-step.js';

export async function writebackTarget(
  systems: Systems,
  strategy: Writeback,
  step: WritebackStep,
  source: AuditedSource,
  { tx, job, signal, allowDeletes, readOnly }: TargetContext,
): Promise<Target<BillStatus[]>> {
  const targetState = await targetStateOf(systems.config, tx, strategy);
  const ledgerScope = ledgerScopeOf(systems.config, strategy, step, targetState);
  const wasRestored = targetState.toRecover?.includes(ledgerScope.columnId);
  const connect = () => connectStep(systems, strategy, step, source, ledgerScope);
  let opened: Promise<Writer> | undefined;

  /** What interrupted writes did, and what a restored hub has forgotten, is settled before any row is judged. */
  function openWriter(): Promise<Writer> {
    return (opened ??= connect().then(async (connected) => {
      const writer: Writer = { connected, hub: systems.hub.aside, tx, job, signal, allowDeletes, confirmed: [] };
      if (readOnly) return writer;
      await settleIntents(writer);
      if (wasRestored) await recoverStamps(systems, writer, targetState);
      return writer;
    }));
  }

  async function decideInChunks<T>(items: T[], decide: (writer: Writer, some: T[]) => Promise<Decision[]>) {
    const decisions: Decision[][] = [];
    for (const some of inChunks(items)) {
      signal.throwIfAborted();
      decisions.push(await decide(await openWriter(), some));
    }
    return decisions.flat();
  }

  async function apply(writer: Writer, bills: BillStatus[], mayClear?: (decision: Decision) => boolean) {
    const decisions = await applyBills(writer, await writer.connected.kingdee.withOrganisations(bills), mayClear);
    const outdated = decisions.filter(outdatesStamp);
    const stands = ({ old, stamp }: Decision): boolean => sameValue(old, stamp!.value);
    const renewed = outdated
      .filter(stands)
      .map((decision) => ({ ...decision, value: decision.value!, unsure: decision.stamp!.unsure }));
    await putStamps(tx, ledgerScope, renewed);
    await dropStamps(tx, ledgerScope, [
      ...outdated.filter((d) => !stands(d)),
      ...decisions.filter((d) => d.action === 'forget'),
    ]);
    return decisions;
  }

  function lossOf({ stamp }: Decision): Mismatch['loss'] {
    const { orgField } = step;
    const organisation = stamp?.organisation;
    return {
      wholeBill: true,
      audited: true,
      references: orgField && organisation ? [[orgField, organisation, 'organisation']] : [],
    };
  }

  function obstacleOf({ action: kind, reason, detail = null, isRefused, hasRival }: Decision): Obstacle | undefined {
    if (kind === 'equal' || kind === 'write' || kind === 'clear' || kind === 'forget') return undefined;
    // A row arrives, or one of two rivals is voided. The other letters wait for a person, or for the nightly pass.
    const retryDays = kind === 'no-row-yet' || hasRival ? strategy.days : undefined;
    return {
      kind,
      column: step.column,
      value: detail,
      reason: reason!,
      retryDays,
      isRefused: isRefused && kind === 'rejected',
    };
  }

  function mismatchOf(decision: Decision): Mismatch[] {
    const { action, billNumber, old, value, changedAt } = decision;
    if (action === 'equal' && !outdatesStamp(decision)) return [];
    const left = action === 'withdrawn' || action === 'clear';
    const difference = left ? 'extra' : sameValue(old, null) ? 'missing' : 'different';
    const clears = isToBeCleared(strategy, decision);
    const details = { columns: [step.column], kingdee: value, target: old, kept: old, digest: digestOf(old, value) };
    return [
      {
        ...rowOf(decision),
        billNumber,
        difference: action === 'equal' || action === 'forget' ? undefined : difference,
        obstacle: obstacleOf(decision),
        mayBeTheirs: action === 'withdrawn' && decision.stamp?.unsure,
        loss: clears ? lossOf(decision) : undefined,
        details: () => details,
        // A withdrawal moves no date, so no sync would find it.
        changedAt: () => (action === 'withdrawn' ? undefined : (changedAt ?? undefined)),
      },
    ];
  }

  async function listBills({ after, ...window }: BillScope): Promise<Listed> {
    const keys = await billsInLedger(tx, ledgerScope, window, after);
    return { bills: keys.map((key) => ({ key })), next: keys.at(-1) };
  }

  return {
    async check(writes) {
      const why = whyReadOnly(await connect());
      if (writes && why) throw new Fault('Credentials', why);
    },
    takeover: { requireFitToGoLive: async (window) => requireFitToGoLive(await connect(), window) },

    map: (page) => Promise.resolve(billsOf(step, page)),

    async compare(bills) {
      const decisions = await decideInChunks(bills, async ({ connected }, some) =>
        judge(connected, tx, await connected.kingdee.withOrganisations(some), false),
      );
      return { mismatches: decisions.flatMap(mismatchOf) };
    },

    async write(bills) {
      const decisions = await decideInChunks(bills, apply);
      const confirmed = (await openWriter()).confirmed.splice(0);
      const moved = confirmed.filter(({ value }) => value === null).length;
      const takenOver = decisions.flatMap(({ action, bill, stamp }) =>
        (action === 'write' || action === 'equal') && stamp && stamp.bill !== bill ? rowOf(stamp) : [],
      );
      return { mismatches: decisions.flatMap(mismatchOf), written: confirmed.length - moved, moved, takenOver };
    },

    async remove(rows) {
      const asked = new Set(rows.map(rowId));
      const isAsked = (decision: Decision): boolean => asked.has(rowId(rowOf(decision)));
      const decisions = await decideInChunks([...new Set(rows.map(({ bill }) => bill))], async (writer, ids) =>
        apply(writer, await writer.connected.kingdee.byId(ids), isAsked),
      );
      const cleared = (await openWriter()).confirmed.splice(0).filter(({ value }) => value === null);
      const refused = decisions.filter((decision) => decision.action === 'withdrawn' && isAsked(decision));
      return { removed: cleared.map(rowOf), refused: refused.flatMap(mismatchOf) };
    },

    listBills,
    rowCounter: writebackRowCounter(tx, ledgerScope, listBills),
    billsNumbered: async (numbers) =>
      (await readStamps(tx, ledgerScope, 'bill_number', numbers)).map((s) => ({ key: s.bill, number: s.billNumber! })),
    countRows: () => countStamps(tx, ledgerScope),
    references: {
      rowsWith: async (_, organisation, most) =>
        (await billsStampedIn(tx, ledgerScope, organisation, most)).map((bill) => ({ bill, rowKey: bill })),
    },
    retries: {
      async unfinishedBills() {
        // A sync may have nothing to write. Settling the intents takes them off the list, so they are read first.
        const intents = await readIntents(tx, ledgerScope);
        if (wasRestored) await openWriter();
        return intents.map(({ bill }) => bill);
      },
    },
  };
}

const rowOf = ({ bill, key }: { bill: string; key: string }): RowRef => ({ bill, rowKey: key });

/** The row is right, but its stamp tells of another bill, value or organisation, or of an earlier change. */
function outdatesStamp({ action, bill, old, changedAt, organisation, stamp }: Decision): boolean {
  if (action !== 'equal' || !stamp) return false;
  const isSameBill = stamp.bill === bill && stamp.changedAt === changedAt && stamp.organisation === organisation;
  return !isSameBill || !sameValue(old, stamp.value);
}
