// Which of a view's columns its page shows, and what its chart draws.
import type { Text } from '../../../activities/contract/catalogue/text.js';
import type { Table, TableColumn } from '../../../activities/views/query/model.js';
import { viewFiles } from '../../../strategies/view-files.js';

export interface Layout {
  /** A column of codes stands for its names too. */
  columns: TableColumn[];
  chart?: { of: TableColumn; by: TableColumn };
}

export const columnNamed = ({ columns }: Table, name?: string): TableColumn | undefined =>
  columns.find((column) => column.name === name);

/** A shipped view's file says it. A user's own view shows every column, and draws its first sum. */
export function layoutOf(table: Table): Layout {
  const { report } = viewFiles().find(({ name }) => name === table.file) ?? {};
  const { columns: all, roles } = table;
  const own = all.filter(({ name }) => !all.some(({ names }) => names === name));
  const columns = report
    ? [roles.dataCentre, ...report.columns].flatMap((name) => columnNamed(table, name) ?? [])
    : own;
  const of = report ? columnNamed(table, report.chart.of) : own.find(({ per }) => per);
  const by =
    columnNamed(table, report?.chart.by ?? roles.date) ??
    own.find(({ name, type }) => type === 'text' && !of?.per?.includes(name));
  const isDrawn = of && by && !by.isEmpty && (of.per ?? of.bills);
  return { columns: columns.filter(({ isEmpty }) => !isEmpty), chart: isDrawn ? { of, by } : undefined };
}

/** Where a code is shown with its name, the heading is of neither alone. */
export function headingOf({ label, names }: Pick<TableColumn, 'label' | 'names'>): Text {
  const { en, zh } = label;
  return { en, zh: names ? zh.replace(/编码$/, '') : zh };
}
