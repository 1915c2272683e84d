// After a config change that adds columns, a reload reads only the keys, the dates and those fields.
import type { Checked } from '../contract/passes.js';
import { addSuspects } from '../hub/bill-lists.js';
import type { OpenLetter } from '../hub/dead-letters.js';
import type { PassContext } from './context.js';
import { suspectOpen } from './drift/open-bills.js';
import type { Given } from './drift/unsettled.js';

/** Undefined for all of them. */
export function fieldsToFill({ strategy, query, applied }: PassContext): string[] | undefined {
  const { fill } = applied.targetState;
  if (strategy.kind !== 'mirror' || !fill) return undefined;
  const fields = strategy.columns.flatMap(({ name, from }) => (from && fill.columns.includes(name) ? from : []));
  return [...query.changeDates, ...fields];
}

/**
 * Keeps the bills that the target holds in the very version that was read, as whole bills. The others are suspects, so
 * that no bill becomes a mixture of two versions.
 */
export async function completeBills<Work extends Given & { bills: string[]; filed: Map<string, OpenLetter> }>(
  work: Work,
): Promise<Work> {
  const { context, target, tx, seen, known, filed } = work;
  if (!fieldsToFill(context)) return work;
  const doubted = new Set([...known.keys(), ...Array.from(filed.values(), ({ bill }) => bill)]);
  const { mapped, bills } = await target.filler!.complete(work.mapped, doubted);
  const whole = new Set(bills);
  const others = work.bills.filter((bill) => !whole.has(bill));
  await addSuspects(tx, context.scope, others);
  return { ...work, mapped, bills, seen: seen.filter(({ key }) => whole.has(key)), known: new Map(), filed: new Map() };
}

/** An open bill changes with no date, so its dates do not tell its version. */
export const suspectUndated = (context: PassContext): Promise<Checked> => suspectOpen(context).then(() => ({}));
