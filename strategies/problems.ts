import { closest, distance } from 'fastest-levenshtein';

export type Path = readonly (string | number)[];

export interface Problem {
  path: Path;
  message: string;
}

/** Notes a problem and carries on, so that the user hears of them all at once. */
export type Report = (path: Path, message: string) => void;

export function under(report: Report, ...prefix: Path): Report {
  return (path, message) => report([...prefix, ...path], message);
}

export const editsBetween = (a: string, b: string): number => distance(a.toLowerCase(), b.toLowerCase());

export function nearestOf(typed: string, names: readonly string[]): string | undefined {
  const lowered = names.map((name) => name.toLowerCase());
  return names[lowered.indexOf(closest(typed.toLowerCase(), lowered))];
}

/** Suggests the nearest of `known`, or lists them when none is near. */
export function suggest(typed: string, known: readonly string[]): string {
  const nearest = nearestOf(typed, known);
  if (nearest === undefined) return 'There are none.';
  const isNear = editsBetween(typed, nearest) <= Math.max(2, typed.length / 3);
  return isNear ? `Did you mean ${nearest}?` : `Choose from: ${known.join(', ')}.`;
}

export function sameName(a: string, b: string): boolean {
  return a.length === b.length && a.toLowerCase() === b.toLowerCase();
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a path of keys, if the JSON has that shape. */
export function valueAt(json: unknown, ...path: (string | number)[]): unknown {
  return path.reduce<unknown>(
    (value, key) => (typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined),
    json,
  );
}
