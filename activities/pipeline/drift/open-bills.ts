// Later bills write quantities and amounts back to an open bill, and move none of its dates.
import { addSuspects } from '../../hub/bill-lists.js';
import type { PassContext } from '../context.js';

/** The last write-back closes a bill, so those that only the table holds as open count too. False if nothing can be open. */
export async function suspectOpen({ strategy, source, scope, fenced, withTarget }: PassContext): Promise<boolean> {
  if (strategy.kind !== 'mirror' || !strategy.open || !source.where) return false;
  for await (const { bills } of source.where(strategy.open.inKingdee).read({}, {}, []).pages) {
    await fenced((tx) =>
      addSuspects(
        tx,
        scope,
        bills.map(({ key }) => key),
      ),
    );
  }
  for (let after: string | undefined, more = true; more;) {
    await withTarget(async (target, tx) => {
      const { bills, next } = await target.listBills({ after, open: true });
      await addSuspects(
        tx,
        scope,
        bills.map(({ key }) => key),
      );
      [after, more] = [next, next !== undefined];
    });
  }
  return true;
}
