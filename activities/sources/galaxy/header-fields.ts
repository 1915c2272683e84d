// Knows which fields lie on a form's header, at the cost of one call for each form.
import { Fault } from '../../runtime/fault.js';
import { ignoring } from '../faults.js';
import { isOnHeader, type FormMetadata } from './metadata.js';

/** Metadata that Kingdee would not give is not asked for again this soon. */
const ASK_AGAIN_AFTER = 60 * 60_000;

/** Those of the fields that are known to lie on the header: none, where Kingdee does not describe the form. */
export type HeaderFields = (form: string, fields: string[], signal?: AbortSignal) => Promise<string[]>;

export function createHeaderFields(
  describe: (form: string, signal?: AbortSignal) => Promise<FormMetadata>,
): HeaderFields {
  const answers = new Map<string, { metadata?: FormMetadata; until: number }>();

  return async (form, fields, signal) => {
    if ((answers.get(form)?.until ?? 0) <= performance.now()) {
      const metadata = await describe(form, signal).catch(ignoring((error) => error instanceof Fault));
      answers.set(form, { metadata, until: metadata ? Infinity : performance.now() + ASK_AGAIN_AFTER });
    }
    const { metadata } = answers.get(form)!;
    return metadata ? fields.filter((field) => isOnHeader(metadata, field)) : [];
  };
}
