// A strategy by the name that someone typed.
import type { Config, Strategy } from '../../strategies/model.js';
import { sameName } from '../../strategies/problems.js';
import { ofRequests } from '../contract/catalogue/refusals.js';
import { refusal } from '../runtime/fault.js';

export function findStrategy({ strategies }: Config, name: unknown): Strategy {
  const names = Object.keys(strategies);
  const typed = typeof name === 'string' ? name.trim() : undefined;
  const isTyped = (known?: string): boolean => Boolean(known && typed && sameName(known, typed));
  // No two names differ only in letter case.
  const found = names.find(isTyped);
  if (found) return strategies[found]!;
  const members = names.filter((name) => isTyped(strategies[name]!.group));
  if (members.length > 0) throw refusal(ofRequests.group(typed!, members));
  const renamed = Object.values(strategies).find(({ renamedFrom }) => typed && renamedFrom === typed);
  if (renamed) throw refusal(ofRequests.renamed(typed!, renamed.name));
  const problem =
    typed === undefined ? ofRequests.unnamedStrategy(names[0] ?? 'transfer-out') : ofRequests.noStrategy(typed);
  throw refusal(problem, `The strategies are: ${names.join(', ') || 'none'}.`);
}
