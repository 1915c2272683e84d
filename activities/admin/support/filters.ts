// The pieces from which `contents.ts` says what may go in a bundle. Each gives only values that it knows to be harmless.
import { builtInNames, builtInText } from '../../../strategies/built-ins.js';
import { isMapping } from '../../../strategies/problems.js';

/** Gives what may be kept of a value, or undefined. */
export type Filter = (value: unknown) => unknown;

/** Stands for a text that is not on its list. */
const OTHER = 'other';

export const number: Filter = (value) => (typeof value === 'number' ? value : undefined);
export const flag: Filter = (value) => (typeof value === 'boolean' ? value : undefined);
export const isSet: Filter = (value) => (value ? true : undefined);
export const size: Filter = (value) => (value && typeof value === 'object' && Object.keys(value).length) || undefined;

export const oneOf =
  (...texts: string[]): Filter =>
  (value) =>
    typeof value === 'string' ? (texts.find((text) => text === value) ?? OTHER) : undefined;

/** The part of a text that matches. The pattern must allow no letters but those that it spells out. */
export const matching =
  (pattern: RegExp): Filter =>
  (value) =>
    typeof value === 'string' ? (pattern.exec(value)?.[0] ?? OTHER) : undefined;

/** From epoch milliseconds or ISO 8601. */
export const time: Filter = (value) =>
  typeof value === 'number' || typeof value === 'string' ? (new Date(value).toJSON() ?? undefined) : undefined;

export const list =
  (item: Filter): Filter =>
  (value) =>
    Array.isArray(value) && value.length > 0 ? value.map(item) : undefined;

/** Any other key is left out. */
export const only =
  (keys: Record<string, Filter>): Filter =>
  (value) =>
    isMapping(value)
      ? Object.fromEntries(Object.entries(keys).map(([key, keep]) => [key, keep(value[key])]))
      : undefined;

export const each = (keys: string, filter: Filter): Record<string, Filter> =>
  Object.fromEntries(keys.split(/\s+/).map((key) => [key, filter]));

let shippedWords: Set<string> | undefined;

/** A name, a form or a field key, if the built-ins have it too. Those are public. */
export const shipped: Filter = (value) => {
  shippedWords ??= new Set(
    builtInNames().flatMap((name) => [
      name,
      ...(builtInText(name)
        .toLowerCase()
        .match(/[a-z/][\w./-]*\w/g) ?? []),
    ]),
  );
  if (typeof value !== 'string' || value === '') return undefined;
  return shippedWords.has(value.toLowerCase()) ? value : OTHER;
};
