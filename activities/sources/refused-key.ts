import { Fault } from '../runtime/fault.js';

/** `harm` says what a job would do without those fields. */
export function refusedKeyPart(fields: string[], where: string, harm: string): Fault {
  return new Fault(
    'BadQuery',
    `Kingdee refuses ${fields.join(', ')}, which is a part of the key of ${where}, and without it ${harm}. Check the ` +
      "Kingdee user's right to that field, and whether this tenant calls it something else.",
  );
}
