// Finds the bills that a person has named, by their numbers or their dead letters.
import type { Checked } from '../contract/passes.js';
import { listed, oneLine, plural } from '../contract/words.js';
import { addSuspects, keysOf, noteNumbersFound, numbersFound, suspectUnseen } from '../hub/bill-lists.js';
import { readBillNumbers } from '../hub/bill-numbers.js';
import { billsWithLetters } from '../hub/dead-letters.js';
import { heldWithoutNumber } from '../hub/unsettled.js';
import type { PassContext } from './context.js';

const NUMBERS_NAMED = 100;

/** The bills that a replay names, or those that have dead letters. */
export async function suspectNamed(context: PassContext): Promise<Checked> {
  const { pass, query, source, scope, fenced, withTarget } = context;
  const { billList, deadLetters } = pass.request;
  if (deadLetters) await fenced((tx) => suspectUnseen(tx, scope, billsWithLetters(scope)));
  if (!billList) return {};

  const numbers = await takeHeldIds(context, billList);
  if (numbers.length === 0) return {};
  // The target is asked too, for bills that have left Kingdee or been given another number.
  const found = await withTarget((target) => target.billsNumbered(numbers));
  for await (const { fields, bills } of source.read({ numbers }, {}).pages) {
    const position = fields.indexOf(query.billNumber!);
    for (const { key, lines, header } of bills) found.push({ key, number: String((lines[0] ?? header)?.[position]) });
  }
  await noteNumbered(context, found);
  return {};
}

/** A held row with no number is named by its id. This notes those in the list, and returns the rest of it. */
export async function takeHeldIds(context: PassContext, list: string): Promise<string[]> {
  const named = await readBillNumbers(context.hub, list);
  const ids = new Set(await heldWithoutNumber(context.hub, context.scope, named));
  if (ids.size > 0)
    await noteNumbered(
      context,
      Array.from(ids, (key) => ({ key, number: key })),
    );
  return named.filter((name) => !ids.has(name));
}

export function noteNumbered({ scope, fenced }: PassContext, found: { key: string; number: string }[]): Promise<void> {
  return fenced(async (tx) => {
    await addSuspects(tx, scope, keysOf(found));
    const numbers = found.map(({ number }) => fold(number));
    await noteNumbersFound(tx, scope, numbers);
  });
}

/** Names the numbers that no step has matched. */
export async function listUnmatched({ pass, scope, fenced }: PassContext): Promise<Checked> {
  const { billList } = pass.request;
  if (!billList) return {};
  const unmatched = await fenced(async (tx) => {
    const numbers = await readBillNumbers(tx, billList);
    const matched = await numbersFound(tx, scope.job);
    return numbers.filter((number) => !matched.has(fold(number)));
  });
  if (unmatched.length === 0) return {};
  const named = listed(
    unmatched.slice(0, NUMBERS_NAMED).map((number) => oneLine(number)),
    unmatched.length,
  );
  return { notes: [`${plural(unmatched.length, 'number')} matched no bill within the filter: ${named}.`] };
}

const fold = (number: string): string => number.trim().toLowerCase();
