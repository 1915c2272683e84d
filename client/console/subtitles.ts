// What a strategy is, in the words that Kingdee's users know.
import type { Text } from '../../activities/contract/catalogue/text.js';
import { builtInOf, builtIns } from '../../strategies/built-ins.js';
import type { Mirror, Strategy } from '../../strategies/model.js';
import { kinds } from './words.js';

export const sourceName = ({ source }: Mirror): string =>
  source.type === 'cosmic' ? source.path : source.type === 'report' ? source.report : source.form;

export function subtitleOf(strategy: Strategy): Text {
  if (strategy.kind !== 'mirror') return kinds[strategy.kind];
  const { table } = strategy;
  const source = sourceName(strategy);
  const known = builtInOf(source) ?? builtIns().find(({ path }) => path === source);
  const name = source.split('/').at(-1);
  return { en: `${name} → ${table}`, zh: `${known?.title ?? name} → ${table}` };
}
