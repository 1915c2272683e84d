// What the sources of rows with no id share.
import { ofJobs, ofSelections } from '../../contract/catalogue/refusals.js';
import type { Window } from '../../contract/ranges.js';
import { Fault, refusal } from '../../runtime/fault.js';
import { isAsterisks } from '../masks.js';
import type { Bill, Cell, Selection } from '../source.js';

/** No filter can show what asterisks hide here, so they are never taken for text. */
export function billOf(key: string, fields: string[], lines: Cell[][], textFields: string[]): Bill {
  const masked = fields.filter(
    (field, at) => textFields.includes(field) && lines.some((line) => isAsterisks(line[at])),
  );
  return { key, lines, ...(masked.length > 0 && { masked }) };
}

/** For a source that is read whole, whatever is wanted of it. */
export function keysWanted(name: string, selection: Selection): Set<string> | undefined {
  if ('numbers' in selection) throw refusal(ofSelections.unnumberedRows(name));
  return 'keys' in selection ? new Set(selection.keys) : undefined;
}

export function refuseChangeDates(name: string, { from, to, by }: Window): void {
  if (by || (!from && !to)) return;
  throw refusal(ofSelections.noChangeDates(name), 'Select by --month, or leave the time out.');
}

export function tooManyRows(where: string, maxRows: number): Fault {
  return new Fault('BadData', `${where} has more than ${maxRows} rows. Select fewer, or raise maxRows.`, {
    reason: ofJobs.tooManyRows(maxRows),
  });
}
