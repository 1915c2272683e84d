// Finds a table or a column by its name or its label, as people type them.
import { suggest } from '../../../strategies/problems.js';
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

/** A label that is nearly right is suggested too. */
export function suggestFrom(all: Named[], typed: string): string {
  const start = typed.slice(0, 100);
  const isLike = ({ label }: Named): boolean => Object.values(label).some((one) => folded(one).includes(folded(start)));
  const like = start.trim() && !/^\w+$/.test(start) ? all.filter(isLike) : [];
  if (like.length === 0) return suggest(start, namesOf(all));
  return `Did you mean ${like.map(({ name, label }) => `${name} (${label.zh})`).join(', ')}?`;
}

export function columnOf<T extends Named>({ name, columns }: { name: string; columns: T[] }, typed: string): T {
  const found = findNamed(columns, typed);
  if (!found) throw new QueryFault(mistakes.noColumn(typed, name, suggestFrom(columns, typed)));
  return found;
}
