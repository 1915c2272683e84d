// What a strategy is, in the words that Kingdee's users know.
import type { Text } from '../../activities/contract/catalogue/text.js';
import { titleOf } from '../../activities/months/workbook/titles.js';
import type { Strategy } from '../../strategies/model.js';
import { factsOf } from '../../strategies/query-facts.js';
import { kinds } from './words.js';

export function subtitleOf(strategy: Strategy): Text {
  if (strategy.kind !== 'mirror') return kinds[strategy.kind];
  const { table } = strategy;
  const source = factsOf(strategy.source).name;
  const name = source.split('/').at(-1);
  return { en: `${name} → ${table}`, zh: `${titleOf(source) ?? name} → ${table}` };
}
