// Compares a copy with the hub for a mirror's proof. It changes nothing, and the copy's own jobs go on meanwhile.
import { randomInt } from 'node:crypto';
import type { Copy } from '../../../strategies/model.js';
import type { Window } from '../../contract/ranges.js';
import type { Session } from '../../databases/mysql/database.js';
import { addSuspects, type JobScope } from '../../hub/bill-lists.js';
import { lettersOfBills } from '../../hub/dead-letters.js';
import { strategyId } from '../../hub/strategies.js';
import type { Systems } from '../../systems.js';
import { billsInCopy } from './follower.js';
import { billsInWindow } from './original.js';
import { copySource, isOfOwnView } from './source.js';
import { copyTarget, type CopyTarget } from './target.js';

/** Apart from `rows`, these count bills. */
export interface CopyComparison {
  rows: number;
  differing: number;
  /** They have changed in the hub, and are on their way. */
  waiting: number;
  deadLetters: number;
}

export async function compareCopy(
  systems: Systems,
  copy: Copy,
  window: Window,
  proof: JobScope,
  signal: AbortSignal,
): Promise<CopyComparison> {
  const hub = systems.hub.lane(`the proof of ${copy.name}`, signal);
  const scope = { strategy: strategyId(systems.config, copy.name), step: '', job: '', round: 0 };
  const open = (tx: Session): Promise<CopyTarget> =>
    copyTarget(systems, copy, { ...scope, tx, signal, absentFields: [], readOnly: true });

  async function compare(all: string[]) {
    // A list of its own, apart from the proof's rounds, so that each look at a view is a new one.
    const list = { ...proof, round: -randomInt(2, 2 ** 31) };
    if (isOfOwnView(systems.config, copy)) await hub.transaction((tx) => addSuspects(tx, list, all));
    const source = copySource(systems, copy, signal, { scope: list, fenced: (work) => hub.transaction(work) });
    const found = { rows: 0, differing: new Set<string>(), waiting: new Set<string>(), deadLetters: new Set<string>() };
    for (let at = 0; at < all.length;) {
      const listed = all.slice(at, at + source.batch!.bills);
      const keys = listed.slice(0, await source.batch!.countFitting!(listed, {}));
      at += keys.length;
      for await (const page of source.read({ keys }, {}).pages) {
        found.rows += page.bills.reduce((sum, { lines }) => sum + lines.length, 0);
        await hub.transaction(async (tx) => {
          const target = await open(tx);
          const { mismatches } = await target.compare(await target.map(page));
          const filed = new Set(Array.from((await lettersOfBills(tx, scope, keys)).values(), ({ bill }) => bill));
          for (const { bill, obstacle, isAsLeft } of mismatches)
            found[obstacle || filed.has(bill) ? 'deadLetters' : isAsLeft ? 'waiting' : 'differing'].add(bill);
        });
      }
    }
    return found;
  }

  const { layout } = await hub.transaction(open);
  const bills = new Set((await hub.arrays(billsInWindow(layout.original, window))).map(String));
  for await (const keys of billsInCopy(await systems.copyDatabase(copy.to), layout, window, signal))
    for (const key of keys) bills.add(key);
  const first = await compare([...bills]);
  // A sync of the copy may have come between the reads of its two sides.
  const second = await compare([...first.differing, ...first.waiting]);
  const deadLetters = first.deadLetters.size + second.deadLetters.size;
  return { rows: first.rows, differing: second.differing.size, waiting: second.waiting.size, deadLetters };
}
