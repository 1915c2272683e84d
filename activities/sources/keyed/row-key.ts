// The key of a row that has no id: the values of its key fields, joined.
import { hash } from 'node:crypto';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import { Fault } from '../../runtime/fault.js';
import { refusedKeyPart } from '../refused-key.js';
import type { Cell } from '../source.js';

const LONGEST_KEY = 255;

export const isBlank = (cell: Cell | undefined): boolean => String(cell ?? '').trim() === '';

/** Different values never give one key, also where MySQL ignores a space at the end. */
export function joinKey(parts: (Cell | undefined)[]): string {
  const key = parts.map((part) => (isBlank(part) ? '' : String(part).replace(/[\\|]/g, '\\$&'))).join('|');
  const fits = key.length <= LONGEST_KEY && !key.endsWith(' ');
  return fits ? key : `${key.slice(0, 200).toWellFormed()}\\#${hash('sha256', key).slice(0, 32)}`;
}

/** `where` names the form, or the report and its period. `given` are the fields that Kingdee gives. */
export function repeatedKey(key: string[], given: string[], where: string, orElse = ''): Fault {
  const refused = key.filter((field) => !given.includes(field));
  if (refused.length > 0) return refusedKeyPart(refused, where, 'two rows cannot be told apart');
  return new Fault(
    'BadData',
    `The key [${key.join(', ')}] is not unique in ${where}: two rows have the same values in it, and would overwrite ` +
      `each other. Add the field that tells them apart to key, such as a currency or a dimension. ${orElse}`.trimEnd(),
    { reason: ofJobs.repeatedKey(key) },
  );
}
