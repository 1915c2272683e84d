// Whether a scan has read every bill that Kingdee has.
import type { Checked, PassTotals } from '../../contract/passes.js';
import { addSuspects, countSeen, highestSeen, keysOf, linesSeen } from '../../hub/bill-lists.js';
import type { PassContext } from '../context.js';
import { changesSince } from '../selections.js';

/** Compares the lines that the job saw with Kingdee's count. `since` is when the job last read changes. */
export async function checkScan(
  context: PassContext,
  { window, clock = context.pass.since }: PassTotals,
): Promise<Checked> {
  const { source, hub, scope, together } = context;
  const [counted, { lines }] = await together(
    () => source.count(window, {}),
    () => countSeen(hub, scope),
  );
  if (counted === undefined || counted === lines) return { agrees: true };
  // With no dates, nothing tells rows that have just arrived from those that the scan missed.
  if (context.query.changeDates.length === 0) return { agrees: false };

  // On a busy source: the count agrees over the keys that were read, and the next sync will bring every bill above them.
  const highest = await highestSeen(hub, scope);
  if (highest === undefined || (await source.count(window, { upTo: highest })) !== lines) return { agrees: false };
  const above = await source.count(window, { after: highest });
  return { agrees: above! <= (await source.count(changesSince(context, clock), { after: highest }))! };
}

/** A scan ends early if Kingdee answers one page with no rows. A bill that the target lacks too would go unnoticed. */
export async function suspectOverlooked(context: PassContext, totals: PassTotals): Promise<Checked> {
  const { source, scope, fenced } = context;
  if ((await checkScan(context, totals)).agrees) return {};
  for await (const { bills } of source.read(totals.window, {}, []).pages) {
    await fenced(async (tx) => {
      const seen = await linesSeen(tx, scope, keysOf(bills));
      await addSuspects(tx, scope, keysOf(bills.filter(({ key, lines }) => lines.length !== (seen.get(key) ?? 0))));
    });
  }
  return {};
}
