// What a nightly pass would change in one step.
import type { Writeback, WritebackStep } from '../../../strategies/model.js';
import type { AuditedSource } from '../../sources/source.js';
import type { Systems } from '../../systems.js';
import type { BillStatus } from './bills.js';
import { inChunks, isToBeCleared, judge, type Decision } from './judge.js';
import { billsInLedger, readStamps } from './ledger.js';
import { connectStep, windowAt } from './connected-step.js';

export interface WritebackChange {
  step: string;
  billNumber: string | null;
  key: string | null;
  old: string | null;
  new: string | null;
  /** `write`, `clear`, or a dead letter's kind and reason. */
  action: string;
}

export async function previewStep(
  systems: Systems,
  strategy: Writeback,
  step: WritebackStep,
  source: AuditedSource,
  limit: number,
  onlyNumber?: string,
): Promise<WritebackChange[]> {
  const { hub } = systems;
  const connected = await connectStep(systems, strategy, step, source);
  const window = windowAt(systems, strategy);
  const hasLedger = connected.ledgerScope.columnId !== '';

  async function numbered(number: string): Promise<BillStatus[]> {
    const { kingdee, ledgerScope } = connected;
    const audited = await kingdee.where(step.source.billNumber!, [number]);
    const recent = audited.flatMap(({ id, changedAt }) => (changedAt && changedAt >= window.from! ? id : []));
    const stamps = hasLedger ? await hub.session((db) => readStamps(db, ledgerScope, 'bill_number', [number])) : [];
    return kingdee.byId([...new Set([...recent, ...stamps.map(({ bill }) => bill)])]);
  }

  async function* chunks(): AsyncGenerator<BillStatus[], void, void> {
    if (onlyNumber !== undefined) return yield await numbered(onlyNumber);
    const seen = new Set<string>();
    for await (const bills of connected.kingdee.inWindow(window)) {
      for (const { id } of bills) seen.add(id);
      yield* inChunks(bills);
    }
    for (let after: string | undefined = ''; hasLedger && after !== undefined;) {
      const stamped = await billsInLedger(hub, connected.ledgerScope, {}, after);
      for (const ids of inChunks(stamped.filter((id) => !seen.has(id)))) yield await connected.kingdee.byId(ids);
      after = stamped.at(-1);
    }
  }

  function describe(decision: Decision): string {
    const { action, reason } = decision;
    if (isToBeCleared(strategy, decision)) return 'clear';
    return action === 'write' || action === 'clear' ? action : `${action}: ${reason!.en}`;
  }

  const changes: WritebackChange[] = [];
  for await (const bills of chunks()) {
    const decisions = await (hasLedger
      ? hub.session((db) => judge(connected, db, bills))
      : judge(connected, undefined, bills));
    for (const decision of decisions) {
      const { action, billNumber, key, old, value } = decision;
      if (action === 'equal' || action === 'forget') continue;
      changes.push({ step: step.name, billNumber, key: key || null, old, new: value, action: describe(decision) });
    }
    if (changes.length >= limit) break;
  }
  return changes.slice(0, limit);
}
