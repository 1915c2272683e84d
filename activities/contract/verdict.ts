// What a comparison found.
import type { Text } from './catalogue/text.js';

export interface Verdict {
  outcome: 'equal' | 'differs' | 'unproven';
  /** Which bills were compared, and by which dates. */
  covered: string;
  /** Whether that was all of them. */
  whole: boolean;
  /** When the comparison began and ended, in ISO 8601. */
  startedAt: string;
  at: string;
  /** With the first bill numbers and columns, never a value. */
  summary: string;
  /** `covered` and `summary` in every language. Where that names bills, `withoutBills` is the rest of it. */
  text: { covered: Text; summary: Text; withoutBills?: Text };
  /** In a status: every bill that it named has been put right since. */
  mended?: boolean;
}
