import { plural } from '../../activities/contract/words.js';
import { accept } from '../../activities/owner/chores.js';
import { appliedStrategy, systemsOf } from '../hub-lookups.js';
import type { Invocation } from '../invocation.js';

interface Options {
  all?: boolean;
  bill?: string[];
  column?: string;
  note?: string;
  undo?: boolean;
}

export async function acceptCommand(
  invocation: Invocation,
  typed: string,
  { bill: bills, ...options }: Options,
): Promise<void> {
  const { name } = await appliedStrategy(invocation, typed);
  const count = await accept(systemsOf(invocation), name, { ...options, bills });
  invocation.terminal.print(`${name}: ${plural(count, 'dead letter')} ${options.undo ? 'no longer ' : ''}accepted.`);
}
