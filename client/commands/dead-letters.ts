import { awaitsLookup } from '../../activities/contract/catalogue/letters.js';
import { iso } from '../../activities/contract/owner.js';
import { showTime, zoneOf } from '../../activities/contract/times.js';
import { grouped, showValue } from '../../activities/contract/words.js';
import { inEnglish, letterGroups, lettersInGroup } from '../../activities/hub/dead-letters.js';
import { fromUtc } from '../../activities/hub/runs.js';
import { chooseStrategies } from '../choose.js';
import { appliedStrategy } from '../hub-lookups.js';
import type { Invocation } from '../invocation.js';
import { paragraph, table } from '../table.js';

export async function deadLettersCommand(
  invocation: Invocation,
  typed: string[],
  { all, limit, json }: { all?: boolean; limit: number; json?: boolean },
): Promise<void> {
  const { terminal } = invocation;
  const { strategies, only } = chooseStrategies(invocation.config(), typed, { all });
  const reasons = [];
  for (const { name } of strategies) {
    const { id } = await appliedStrategy(invocation, name);
    for (const group of await letterGroups(invocation.hub(), id)) {
      const letters = (await lettersInGroup(invocation.hub(), id, group, limit)).map((letter) => ({
        ...inEnglish(letter),
        openedAt: iso(fromUtc(letter.openedAt)),
        acceptedAt: letter.acceptedAt && iso(fromUtc(letter.acceptedAt)),
      }));
      reasons.push({ strategy: only ? undefined : name, ...inEnglish(group), newest: undefined, letters });
    }
  }
  if (json) return terminal.json(reasons);
  if (reasons.length === 0) return terminal.print(`${only ? `${only.name} has` : 'There are'} no open dead letters.`);

  const zone = zoneOf(invocation.config(), strategies);
  for (const { strategy, count, accepted, kind, step, column, reason, letters } of reasons) {
    const tally = `${grouped(count)} ${kind}${accepted ? ` (${grouped(accepted)} accepted)` : ''}`;
    terminal.print(paragraph([strategy, tally, step, column, reason].filter(Boolean).join(': ')));
    const rows = letters.map((l) => [
      l.billNumber ?? `(id ${l.bill})`,
      l.rowKey,
      showTime(l.openedAt, zone),
      showValue(l.value),
      l.acceptedAt ? (l.acceptedNote ?? 'yes') : '',
    ]);
    terminal.print(table(['Bill', 'Key', `Since (${zone})`, 'Value', 'Accepted'], rows, '  '));
    terminal.print(count > letters.length ? `  and ${grouped(count - letters.length)} more\n` : '');
  }
  const names = only ? [only.name] : [...new Set(reasons.map(({ strategy }) => strategy!))];
  if (reasons.some(({ awaiting }) => awaiting > 0)) terminal.print(paragraph(awaitsLookup.en));
  if (reasons.some(({ awaiting, count }) => awaiting < count))
    terminal.print(`Once the cause is repaired: kdflow replay ${names.join(' ')} --dead-letters`);
  terminal.print(`To live with some: kdflow accept ${names[0]} --bill NUMBER`);
}
