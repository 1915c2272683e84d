// The values of a form or of a query string.
import type { LetterCause } from '../../activities/hub/dead-letters.js';

const valueOf = (fields: unknown, name: string): unknown => (fields as Record<string, unknown> | undefined)?.[name];

/** Every value under the name, as of checkboxes. */
export const fieldList = (fields: unknown, name: string): string[] =>
  [valueOf(fields, name)].flat().filter((value) => typeof value === 'string');

/** Empty if it is absent. */
export const field = (fields: unknown, name: string): string => fieldList(fields, name)[0]?.trim() ?? '';

/** Undefined unless it is a whole number above 0. */
export const numberField = (fields: unknown, name: string): number | undefined =>
  /^[1-9]\d{0,11}$/.test(field(fields, name)) ? Number(field(fields, name)) : undefined;

/** A reason is kept to the letter, since it must match what the hub holds. */
export function causeIn(fields: unknown): LetterCause {
  const en = fieldList(fields, 'cause')[0] ?? '';
  const zh = field(fields, 'causeZh') || en;
  const kind = field(fields, 'kind') as LetterCause['kind'];
  return { step: field(fields, 'step'), kind, column: field(fields, 'column') || null, reason: { en, zh } };
}
