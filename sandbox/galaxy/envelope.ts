/** Reads a call's arguments from any of the bodies that Galaxy accepts. */
import { isRecord, parseJson } from '../http.js';

/** Arguments as text, by lower-case name. `positions` names those of a login; other calls have one, the query. */
export function readArguments(body: string, positions?: string[]): Record<string, string> {
  const outer = named(parseJson(body) ?? Object.fromEntries(new URLSearchParams(body)));
  const parameters = unwrapped(outer.parameters);
  const list: unknown[] | undefined = Array.isArray(parameters) ? parameters : undefined;
  const values = positions
    ? list
      ? Object.fromEntries(positions.map((name, index) => [name, list[index]]))
      : outer
    : { formid: outer.formid, ...named(unwrapped(list ? list[0] : outer.data)) };
  return Object.fromEntries(
    Object.entries(values)
      .filter(([, value]) => value !== undefined && value !== null && !(Array.isArray(value) && value.length === 0))
      .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

function unwrapped(value: unknown): unknown {
  return typeof value === 'string' ? parseJson(value) : value;
}

function named(value: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(isRecord(value) ? value : {}).map(([key, item]) => [key.toLowerCase(), item]),
  );
}
