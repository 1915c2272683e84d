// What finance calls a form, and a strategy.
import { builtInOf, builtIns } from '../../strategies/built-ins.js';
import type { Config, Strategy } from '../../strategies/model.js';
import { sameName } from '../../strategies/problems.js';
import { factsOf } from '../../strategies/query-facts.js';
import type { Text } from '../contract/catalogue/text.js';

/** Of a form, a report or an API's path that a built-in reads. A form's other lines, such as its plan, have their own. */
export function titleOfSource(source: string, lineKey = ''): string | undefined {
  const same = builtIns().find((one) => sameName(one.form ?? '', source) && sameName(one.lineKey ?? '?', lineKey));
  return (same ?? builtInOf(source) ?? builtIns().find(({ path }) => path === source))?.title;
}

/** Only a mirror of a form that kdflow knows has one. */
export const titleOf = (strategy?: Strategy): string | undefined =>
  strategy?.kind === 'mirror' ? titleOfSource(factsOf(strategy.source).name, strategy.source.lineKey) : undefined;

/** In Chinese the title comes first. The name stays, since two strategies may read one form. */
export const titled = (name: string, title?: string): Text => ({ en: name, zh: title ? `${title}（${name}）` : name });

export const nameOfStrategy = ({ strategies }: Config, name: string): Text => titled(name, titleOf(strategies[name]));
