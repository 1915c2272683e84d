// A bill's cells, laid out as Kingdee shows a bill: what all lines share, and then the lines.
import type { ComponentChildren, VNode } from 'preact';
import { findColumn, labelOf, withoutIds, type DescribedTable } from '../../../activities/display/columns.js';
import { hasNoBills, namingOf } from '../../../activities/display/rows.js';
import type { Cells } from '../../../activities/journal/store.js';
import { nameColumnOf } from '../../../strategies/load/totals.js';
import type { Strategy } from '../../../strategies/model.js';
import { useVisit } from '../visit.js';
import { bills as words } from '../words/bills.js';
import { Cell, FieldName, tableOf } from './cells.js';
import { Facts, Table } from './parts.js';

const MOST_SHOWN = 200;

/** Kingdee's rows go by field, and the table's by column. */
export function byColumn(table: DescribedTable, row: Cells): Cells {
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [findColumn(table, name) ?? name, value]));
}

interface Shown {
  /** A record's code and its name are shown as one. */
  columns: string[];
  isOfLines: boolean;
}

/** Without internal ids, and without the columns that are blank throughout. */
function columnsShown(strategy: Strategy, rows: Cells[]): Shown[] {
  const filled = Object.keys(rows[0]!).filter((name) => rows.some((row) => row[name]?.trim()));
  const varies = (name: string): boolean => rows.some((row) => row[name] !== rows[0]![name]);
  if (strategy.kind !== 'mirror') return filled.map((name) => ({ columns: [name], isOfLines: varies(name) }));

  const { columns, source, totals, header } = strategy;
  const isKey = (name: string): boolean =>
    columns.some(
      (one) =>
        one.name === name &&
        (one.from === source.billKey || one.from === source.lineKey) &&
        one.from !== source.billNumber,
    );
  const kept = withoutIds(tableOf(strategy), filled).filter((name) => !isKey(name));
  const nameOf = (code: string): string[] => kept.filter((name) => name === nameColumnOf(columns, code));
  const names = new Set(kept.flatMap(nameOf));
  const figures = [namingOf(strategy).line, ...Object.keys(totals.sums).filter((name) => !header.includes(name))];
  const hasLines = source.lineKey !== undefined && !hasNoBills(strategy);
  return kept
    .filter((name) => !names.has(name))
    .map((name) => [name, ...nameOf(name)])
    .map((some) => ({ columns: some, isOfLines: some.some(varies) || (hasLines && figures.includes(some[0])) }));
}

export function BillRows({ strategy, rows }: { strategy: Strategy; rows: Cells[] }): VNode {
  const { t, language } = useVisit();
  const table = tableOf(strategy);
  const all = columnsShown(strategy, rows).map(({ columns, isOfLines }) => {
    const [first = '', second] = columns;
    const label = second && language === 'zh' && labelOf(table, first).zh.replace(/编码$/, '');
    return {
      isOfLines,
      head: label ? <span title={columns.join(', ')}>{label}</span> : <FieldName table={table} name={first} />,
      number: table.columns[first]?.type === 'decimal',
      cell: (row: Cells): ComponentChildren =>
        columns.map(
          (name, at) =>
            (at === 0 || row[name]) && [at > 0 && ' ', <Cell table={table} name={name} of={row[name]} row={row} />],
        ),
    };
  });
  const ofLines = all.filter(({ isOfLines }) => isOfLines);
  return (
    <>
      <Facts as="cells" of={all.map(({ head, cell, isOfLines }) => !isOfLines && [head, cell(rows[0]!)])} />
      {ofLines.length > 0 && <h3>{t(words.lines)}</h3>}
      {ofLines.length > 0 && <Table rows={rows} most={MOST_SHOWN} columns={ofLines} scrolls={words.lines} />}
    </>
  );
}
