// The pieces of a FilterString. Values enter one only through `literal`.
import type { FormQuery } from '../../../strategies/model.js';
import { ofSelections } from '../../contract/catalogue/refusals.js';
import type { KeyRange, Window } from '../../contract/ranges.js';
import { refusal } from '../../runtime/fault.js';

const LONGEST_LIST = 500;

/** Each condition gets its own brackets, so that an `or` in one cannot escape the others. */
export function allOf(conditions: string[]): string {
  return conditions.map((condition) => `(${condition})`).join(' and ');
}

export function isWholeNumber(key: string): boolean {
  return /^-?\d{1,19}$/.test(key);
}

export function compareNumbers(left: string, right: string): number {
  return Number(BigInt(left) - BigInt(right));
}

function literal(value: string, numeric = false): string {
  if (!numeric) return `'${value.replaceAll("'", "''")}'`;
  if (!isWholeNumber(value)) throw refusal(ofSelections.notWholeKeys);
  return value;
}

export function isEqual(field: string, value: string): string {
  return `${field} = ${literal(value)}`;
}

/** Unlike `=`, this takes a field of any type. */
export function isLike(field: string, pattern: string): string {
  return `${field} like ${literal(pattern)}`;
}

export function inRange({ billKey, numericKeys }: FormQuery, { after, upTo }: KeyRange): string[] {
  return [
    ...(after === undefined ? [] : [`${billKey} > ${literal(after, numericKeys.bill)}`]),
    ...(upTo === undefined ? [] : [`${billKey} <= ${literal(upTo, numericKeys.bill)}`]),
  ];
}

/** The rest of a bill, and the bills after it. */
export function afterLine({ billKey, lineKey, numericKeys }: FormQuery, bill: string, line: string): string {
  const key = literal(bill, numericKeys.bill);
  return `${billKey} > ${key} or (${billKey} = ${key} and ${lineKey} > ${literal(line, numericKeys.line)})`;
}

/** Leaves out the row that stands for a header with no lines. Naming a line field also makes count(1) count lines. */
export function realLines({ lineKey, numericKeys }: { lineKey?: string; numericKeys: { line: boolean } }): string[] {
  if (!lineKey) return [];
  return [numericKeys.line ? `${lineKey} > 0` : `${lineKey} is not null and ${lineKey} <> '0'`];
}

/** Whether the rows are those of a sub-entry or a link. Each line that has none then gives a row with a blank key. */
export function isNested({ lineKey = '' }: Pick<FormQuery, 'lineKey'>): boolean {
  return /_(FDetailID|Link_FLinkId)$/i.test(lineKey);
}

/** The field keys that the conditions name. */
export function keysIn(conditions: string[]): string[] {
  const code = conditions.join(' ').replace(/'[^']*'/g, ' ');
  return [...new Set(code.match(/(?<![\w.])F[\w.]+(?![\w.]|\s*\()/gi))];
}

export function inWindow(query: FormQuery, { from, to, by }: Window): string[] {
  const { form } = query;
  const changeDates = by ? [by] : query.changeDates;
  const bounds = [
    ...(from === undefined ? [] : [`>= ${literal(from)}`]),
    ...(to === undefined ? [] : [`< ${literal(to)}`]),
  ];
  if (bounds.length === 0) return [];
  if (changeDates.length === 0) {
    throw refusal(ofSelections.noChangeDates(form), 'Set changeDates to a date that this tenant has.');
  }
  return [changeDates.map((date) => `(${bounds.map((bound) => `${date} ${bound}`).join(' and ')})`).join(' or ')];
}

/** Conditions that together match the values, each short enough for one query. A value that cannot exist is left out. */
export function inLists(field: string, values: string[], numeric: boolean): string[] {
  const possible = [...new Set(values)].filter((value) => (numeric ? isWholeNumber(value) : value.trim() !== ''));
  if (numeric) possible.sort(compareNumbers);
  const literals = possible.map((value) => literal(value, numeric));
  const conditions: string[] = [];
  while (literals.length > 0) conditions.push(`${field} in (${literals.splice(0, LONGEST_LIST).join(',')})`);
  return conditions;
}
