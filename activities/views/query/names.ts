// Finds a table or a column by its name or its label, as people type them.
import { mistakes } from '../../contract/catalogue/queries.js';
import type { Text } from '../../contract/catalogue/text.js';
import { QueryFault } from './fault.js';

export interface Named {
  name: string;
  label: Text;
  otherNames?: string[];
}

/** Letter case, the width of brackets, and spaces make no difference. */
export const folded = (typed: string): string =>
  typed
    .normalize('NFKC')
    .replace(/[\s\p{Cf}]/gu, '')
    .replaceAll('’', "'")
    .toLowerCase();

/** A name wins over another's label. A label that several have is refused. */
export function findNamed<T extends Named>(all: T[], typed: string): T | undefined {
  const wanted = folded(typed);
  const ways = [(one: T) => [one.name], (one: T) => one.otherNames ?? [], (one: T) => Object.values(one.label)];
  const matches = ways.map((wordsOf) => all.filter((one) => wordsOf(one).some((words) => folded(words) === wanted)));
  const found = matches.find(({ length }) => length > 0) ?? [];
  if (found.length > 1) throw new QueryFault(mistakes.ambiguous(typed, namesOf(found)));
  return found[0];
}

export const namesOf = (all: { name: string }[]): string[] => all.map(({ name }) => name);

export function columnOf<T extends Named>({ name, columns }: { name: string; columns: T[] }, typed: string): T {
  const found = findNamed(columns, typed);
  if (!found) throw new QueryFault(mistakes.noColumn(typed, name, namesOf(columns)));
  return found;
}
