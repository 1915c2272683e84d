// A page of a report's rows. A heading sorts, a name filters, and a number leads to its bill.
import type { ComponentChildren, VNode } from 'preact';
import { strategyOfBill } from '../../../activities/views/query/index.js';
import type { Answer, Query, Row, TableColumn } from '../../../activities/views/query/model.js';
import { Card, Table, Value } from '../pages/parts.js';
import { paths, useVisit } from '../visit.js';
import { Shown } from './cell.js';
import { columnNamed, headingOf, layoutOf } from './layout.js';
import { reports as words } from './words.js';

export function Rows({ answer, order = [] }: { answer: Answer; order: Query['order'] }): VNode {
  const { t, here } = useVisit();
  const { table, rows, hasMore } = answer;
  const { columns } = layoutOf(table);
  const isNumber = ({ type }: TableColumn): boolean => type === 'decimal' || type === 'integer';

  function headOf(column: TableColumn): VNode {
    const sorted = order.find((one) => one.column === column.name);
    const href = here({ sort: column.name, order: sorted?.descending ? 'rising' : undefined, page: undefined });
    return (
      <a href={href} title={t(column.label)}>
        {t(headingOf(column))}
        {sorted && (sorted.descending ? '\u00a0↓' : '\u00a0↑')}
      </a>
    );
  }

  function cellOf(column: TableColumn, row: Row): ComponentChildren {
    const value = row[column.name];
    if (!value) return column.per && '?';
    const strategy = strategyOfBill(table, column.name, row);
    const name = column.names && row[column.names];
    if (strategy) return <a href={paths.bill(strategy, value)} children={<Value of={value} />} />;
    if (!name) return <Shown table={table} column={column} row={row} />;
    const only = here({ [`is.${column.name}`]: value, page: undefined });
    return <a class="quiet" href={only} title={t(words.showOnly)} children={<Value of={name} />} />;
  }

  /** The code under a name, and the currency or the unit under a figure. */
  function noteOf({ name, names, per }: TableColumn, row: Row): ComponentChildren {
    const unit = columnNamed(table, per?.at(-1));
    const note = unit ? (row[unit.names ?? ''] ?? row[unit.name]) : names && row[names] && row[name];
    return note && <Value of={note} />;
  }

  return (
    <Card id="rows">
      <Table
        {...{ rows, paged: true, empty: words.noRows, total: rows.length + Number(hasMore), scrolls: table.label }}
        columns={columns.map((column) => ({
          head: headOf(column),
          number: isNumber(column),
          cell: (row: Row) => cellOf(column, row),
          note: (row: Row) => noteOf(column, row),
        }))}
      />
    </Card>
  );
}
