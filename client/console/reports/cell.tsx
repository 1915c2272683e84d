// A value of a report, as people read it.
import type { VNode } from 'preact';
import { describeView, type DescribedTable } from '../../../activities/display/columns.js';
import { formatOf, showNumber } from '../../../activities/display/values.js';
import type { Column, Row, Table } from '../../../activities/views/query/model.js';
import { Value } from '../pages/parts.js';
import { useVisit, type Visit } from '../visit.js';
import { frame } from '../words/frame.js';
import { columnNamed } from './layout.js';

const described = new WeakMap<Table, DescribedTable>();

function describe(table: Table): DescribedTable {
  const columns = () =>
    table.columns.map(({ type, per, ...rest }) => ({
      ...rest,
      type: type === 'month' ? 'text' : type,
      per: per?.at(-1),
    }));
  return described.get(table) ?? described.set(table, describeView(columns())).get(table)!;
}

/** A code goes by its name, where the row has that. */
export function textOf({ t }: Visit, table: Table, { name, type }: Column, row: Row): string {
  const { names = '', codes } = columnNamed(table, name) ?? {};
  const value = row[name];
  if (value && type === 'integer' && !codes) return showNumber(value);
  return row[names] || t(formatOf(describe(table), name).text(value, row) ?? frame.blank);
}

export const Shown = ({ table, column, row }: { table: Table; column: Column; row: Row }): VNode => (
  <Value of={textOf(useVisit(), table, column, row)} />
);
