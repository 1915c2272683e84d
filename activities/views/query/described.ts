import type { ColumnFacts, DescribedTable } from '../../display/columns.js';
import type { About, TableColumn } from './model.js';

/** The answer's columns, for the one way in which kdflow shows values. */
export function describeAnswer({ table, columns }: Pick<About, 'table' | 'columns'>, raw?: boolean): DescribedTable {
  const known = (name: string): TableColumn | undefined => table.columns.find((column) => column.name === name);
  const facts = columns.map(({ name, label, type, codes }): [string, ColumnFacts] => {
    const per = known(name)?.per?.flatMap((split) => [split, known(split)?.names ?? []].flat());
    return [name, { label, type: type === 'month' ? 'text' : type, codes: raw ? {} : codes, per }];
  });
  return { source: '', columns: Object.fromEntries(facts) };
}
