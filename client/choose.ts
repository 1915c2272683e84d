// Which strategies a command is for: some names, a group's name for all its data centres, or --all.
import { findStrategy } from '../activities/owner/find-strategy.js';
import { Fault } from '../activities/runtime/fault.js';
import type { Config, Strategy } from '../strategies/model.js';
import { sameName } from '../strategies/problems.js';

export interface Choice {
  /** Each once, in the config's order. */
  strategies: Strategy[];
  /** Nobody named them, so those that the command does not apply to are skipped. */
  all: boolean;
  /** Set when one strategy was named. It decides the output's form, which must not depend on the config's size. */
  only?: Strategy;
}

/** For a command that only looks, pass `all: typed.length === 0`. */
export function chooseStrategies(config: Config, typed: string[], { all = false }: { all?: boolean } = {}): Choice {
  // As lists are often typed, and as kdflow prints them.
  const names = typed.flatMap((text) => text.split(/[,，]/)).filter((name) => name.trim() !== '');
  if (all === names.length > 0) throw new Fault('BadRequest', 'Name one or more strategies, or give --all.');
  const every = Object.values(config.strategies);
  if (all) return { strategies: every, all };

  const membersOf = (name: string): Strategy[] => every.filter(({ group }) => group && sameName(group, name.trim()));
  const named = names.flatMap((name) => (membersOf(name).length > 0 ? membersOf(name) : findStrategy(config, name)));
  const isOne = names.length === 1 && membersOf(names[0]!).length === 0;
  return { strategies: every.filter((strategy) => named.includes(strategy)), all, only: isOne ? named[0] : undefined };
}

/** For a command that takes one strategy, and cannot serve a group. */
export function chooseOne(config: Config, typed: string): Strategy {
  const { only, strategies } = chooseStrategies(config, [typed]);
  if (only) return only;
  const names = strategies.map(({ name }) => name).join(', ');
  throw new Fault('BadRequest', `This command takes one strategy, and ${typed.trim()} stands for: ${names}. Name one.`);
}
