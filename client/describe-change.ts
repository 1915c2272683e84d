import { showValue } from '../activities/contract/words.js';
import type { Change } from '../activities/journal/store.js';

const COLUMNS_SHOWN = 8;

const MOST_IN_COMMON = 30;
const CONTEXT = 10;

/** Long values are cut, which must not hide the change. */
function fromWhereTheyDiffer(old: string | null, now: string | null): (string | null)[] {
  const [before, after] = [[...(old ?? '')], [...(now ?? '')]];
  const at = [...before, ''].findIndex((character, index) => character !== after[index]);
  return at <= MOST_IN_COMMON ? [old, now] : [before, after].map((text) => `…${text.slice(at - CONTEXT).join('')}`);
}

export function describeChange(change: Pick<Change, 'action' | 'old' | 'new'>): string {
  if (change.action !== 'changed') return change.action;
  // Those that stay say which record was renamed.
  const cells = Object.entries(change.new!).flatMap(([column, value]) => {
    const old = change.old![column]!;
    const values = old === value ? [value] : fromWhereTheyDiffer(old, value);
    return old === null && value === null ? [] : `${column}: ${values.map(showValue).join(' → ')}`;
  });
  const more = cells.length - COLUMNS_SHOWN;
  return [...cells.slice(0, COLUMNS_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
}
