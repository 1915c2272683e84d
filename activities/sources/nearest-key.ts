import { closest, distance } from 'fastest-levenshtein';

export const editsBetween = (a: string, b: string): number => distance(a.toLowerCase(), b.toLowerCase());

export function nearestOf(typed: string, keys: string[]): string | undefined {
  const lowered = keys.map((key) => key.toLowerCase());
  return keys[lowered.indexOf(closest(typed.toLowerCase(), lowered))];
}
