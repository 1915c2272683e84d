// What a strategy does, under its name.
import type { Text } from '../../activities/contract/catalogue/text.js';
import { titleOf } from '../../activities/display/titles.js';
import type { Strategy } from '../../strategies/model.js';
import { factsOf } from '../../strategies/query-facts.js';
import { kinds } from './words/strategy.js';

export function subtitleOf(strategy: Strategy): Text {
  if (strategy.kind !== 'mirror') return kinds[strategy.kind];
  const { table } = strategy;
  const form = factsOf(strategy.source).name.split('/').at(-1);
  return { en: `${form} → ${table}`, zh: `${titleOf(strategy) ? '' : `${form} `}同步到表 ${table}` };
}
