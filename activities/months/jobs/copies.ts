// A proof also compares its month in each copy that depends on the mirror, and says what it found there.
import type { Copy } from '../../../strategies/model.js';
import { ofCopies } from '../../contract/catalogue/copies.js';
import type { Text } from '../../contract/catalogue/text.js';
import { readApplied } from '../../hub/strategies.js';
import type { PassContext } from '../../pipeline/context.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { compareCopy } from '../../targets/copy/proof.js';
import { windowOfMonth } from './input.js';

/** Only a copy that is wrong for no known reason is a doubt. One that is down or behind keeps no month from closing. */
export async function proveCopies(context: PassContext, month: string): Promise<{ said: Text[]; doubts: Text[] }> {
  const { config, systems, strategy, hub, scope, signal } = context;
  const copies = Object.values(config.strategies).filter(
    (one): one is Copy => one.kind === 'copy' && one.mirrors.includes(strategy.name),
  );
  const [said, doubts, down] = [[] as Text[], [] as Text[], new Set<string>()];

  async function judge(copy: Copy): Promise<Text> {
    const applied = await readApplied(hub, config, copy.name);
    const { filledRevision, copied } = applied?.targetState ?? {};
    if (!applied || filledRevision !== applied.revision || copied?.followed === undefined) return ofCopies.unfilled;
    // A copy that has no business date is compared whole.
    const window = copy.businessDate ? { ...windowOfMonth(month), by: copy.businessDate } : {};
    const isNotTheHubs = ({ system, transient }: Fault): boolean => system?.type !== 'hub' || !transient;
    const found = down.has(copy.to)
      ? undefined
      : await orFault(compareCopy(systems, copy, window, scope, signal), isNotTheHubs);
    if (found instanceof Fault && found.kind === 'Unavailable') down.add(copy.to);
    if (!found || found instanceof Fault) return ofCopies.unread;
    if (found.differing > 0) doubts.push(ofCopies.mustBeRepaired(copy.name));
    return ofCopies.compared(found);
  }

  for (const copy of copies) said.push(ofCopies.about(copy.table, copy.to, await judge(copy)));
  return { said, doubts };
}
