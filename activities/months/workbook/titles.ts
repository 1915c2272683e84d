// What finance calls a form, and which strategies have no month.
import { builtInOf, builtIns } from '../../../strategies/built-ins.js';
import type { Config, Strategy } from '../../../strategies/model.js';
import { factsOf } from '../../../strategies/query-facts.js';
import { skipped } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { isProvable } from '../jobs/input.js';

/** Of a form, a report or an API's path that a built-in reads. */
export const titleOf = (source = ''): string | undefined =>
  (builtInOf(source) ?? builtIns().find(({ path }) => path === source))?.title;

export const sourceOf = (strategy: Strategy): string | undefined =>
  strategy.kind === 'mirror' ? factsOf(strategy.source).name : undefined;

/** In Chinese the form's title comes first. The name stays, since two strategies may read one form. */
export function titled(name: string, source?: string): Text {
  const title = source && titleOf(source);
  return { en: name, zh: title ? `${title}（${name}）` : name };
}

export interface Skipped {
  strategy: string;
  source?: string;
  why: Text;
}

export const skippedStrategies = ({ strategies }: Config): Skipped[] =>
  Object.values(strategies)
    .filter((strategy): boolean => !isProvable(strategy))
    .map((strategy) => ({ strategy: strategy.name, source: sourceOf(strategy), why: skipped[strategy.kind] }));
