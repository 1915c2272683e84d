// A scheme's FilterString does two things: it says which bills belong in the table, and which of them to read now.
import { termsOf } from '../../../strategies/schema/conditions.js';
import { VARIABLE } from './side.js';

export interface SplitFilter {
  /** The conditions on which bills belong. */
  terms: string[];
  /** The dates that it compares with the last sync. */
  syncDates: string[];
  /** Those that it compares with another moving time, such as 30 days ago. */
  movingDates: string[];
  /** It reads a bill only when it is audited, without saying so. `terms` then says so. */
  impliesAudited: boolean;
}

const AUDITED = "FDocumentStatus = 'C'";
const AUDIT_DATE = /^F(Approve|Audit)Date$/i;
const WITH_TIME = /([A-Za-z_][\w.]*)\s*(>=?|<=?)\s*'?\{\{([^{}]*)\}\}[\d: ]*'?/g;

/** Its parts that must all hold, also those inside brackets. */
function allTerms(condition: string): string[] {
  return termsOf(condition).flatMap((term) => {
    const inner = /^\((.*)\)$/s.exec(term)?.[1];
    let depth = 0;
    const brackets = inner?.replace(/'[^']*'/g, '').match(/[()]/g) ?? [];
    const isWhole = inner && brackets.every((bracket) => (depth += bracket === '(' ? 1 : -1) >= 0);
    return isWhole ? allTerms(inner.trim()) : term;
  });
}

/** Undefined if the two cannot be told apart. */
export function splitFilter(filter: string): SplitFilter | undefined {
  if (/^\s*_[a-z]/i.test(filter)) return undefined;
  const split: SplitFilter = { terms: [], syncDates: [], movingDates: [], impliesAudited: false };
  for (const term of allTerms(filter.trim()).filter((one) => !/^(1\s*=\s*1)?$/.test(one))) {
    if (!term.includes('{{') && !VARIABLE.test(term)) {
      split.terms.push(term);
      continue;
    }
    const times = [...term.matchAll(WITH_TIME)];
    const isOnlyTimes = /^([\s()]|\b(and|or)\b)*$/i.test(term.replace(WITH_TIME, ' '));
    if (!isOnlyTimes || !times.every(([, , , time]) => VARIABLE.test(time!))) return undefined;
    const starts = times.filter(([, , operator]) => operator!.startsWith('>'));
    for (const [, date, , time] of starts) split[time!.includes('LAST_SYNC') ? 'syncDates' : 'movingDates'].push(date!);
    split.impliesAudited ||= starts.length > 0 && times.every(([, date]) => AUDIT_DATE.test(date!));
  }
  split.impliesAudited &&= !split.terms.some(isAuditedTerm);
  if (split.impliesAudited) split.terms.push(AUDITED);
  return split;
}

export const isAuditedTerm = (term: string): boolean => /^FDocumentStatus\s*=\s*'C'$/i.test(term);

export const joinTerms = (terms: string[]): string =>
  terms.map((term) => (terms.length > 1 && /\bor\b/i.test(term) ? `(${term})` : term)).join(' and ');
