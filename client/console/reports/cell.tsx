// A value of a report, as people read it.
import type { VNode } from 'preact';
import type { DescribedTable } from '../../../activities/display/columns.js';
import { formatOf, showNumber } from '../../../activities/display/values.js';
import { describeAnswer } from '../../../activities/views/query/described.js';
import type { Column, Row, Table } from '../../../activities/views/query/model.js';
import { Value } from '../pages/parts.js';
import { useVisit, type Visit } from '../visit.js';
import { frame } from '../words/frame.js';
import { columnNamed } from './layout.js';

const described = new WeakMap<Table, DescribedTable>();

const describe = (table: Table): DescribedTable =>
  described.get(table) ?? described.set(table, describeAnswer({ table, columns: table.columns })).get(table)!;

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
