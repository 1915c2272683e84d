// Later bills write quantities and amounts back to an open bill, and move none of its dates.
import { addSuspects, keysOf } from '../../hub/bill-lists.js';
import type { PassContext } from '../context.js';
import { billsIn, forEachListed } from './match.js';

/** The last write-back closes a bill, so those that only the table holds as open count too. False if nothing can be open. */
export async function suspectOpen(context: PassContext): Promise<boolean> {
  const { strategy, source, scope, fenced } = context;
  if (strategy.kind !== 'mirror' || !strategy.open || !source.where) return false;
  for await (const { bills } of source.where(strategy.open.inKingdee).read({}, {}, []).pages)
    await fenced((tx) => addSuspects(tx, scope, keysOf(bills)));
  await forEachListed(context, billsIn({ open: true }), (bills, _, tx) => addSuspects(tx, scope, keysOf(bills)));
  return true;
}
