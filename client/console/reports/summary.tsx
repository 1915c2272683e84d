// A report's totals and its chart. Each currency and each unit has a line of the totals, and a chart, to itself.
import type { VNode } from 'preact';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { groupBy } from '../../../activities/runtime/collections.js';
import type { Answer, Column, Row, Table as View } from '../../../activities/views/query/model.js';
import { Bars } from '../pages/charts.js';
import { Card, Notice, Table } from '../pages/parts.js';
import { useVisit } from '../visit.js';
import { strategy } from '../words/strategy.js';
import { Shown, textOf } from './cell.js';
import type { Figures } from './figures.js';
import { columnNamed, headingOf, layoutOf } from './layout.js';
import { reports as words } from './words.js';

const MOST_TOTALS = 24;
const MOST_CHARTS = 4;
const MOST_NAMES = 12;

export function Summary({ figures }: { figures?: Figures | Text }): VNode {
  const { t } = useVisit();
  if (!figures)
    return <Card title={words.totals} children={<p class="muted" data-soon children={t(words.addingUp)} />} />;
  if (!('whole' in figures)) return <Notice tone="warn" title={figures} />;
  const { table, totals, notes } = figures.whole;
  const bySplit = groupBy(totals!.sums, ({ per }) => per.map(({ name }) => name).join());
  return (
    <Card id="totals" title={words.totals} aside={<span class="muted">{t(words.rowCount(totals!.rows))}</span>}>
      <div class="totals">
        {[...bySplit.values()].map((sums) => {
          const rows = sums[0]!.parts.map(({ of }, index) => ({
            ...of,
            ...Object.fromEntries(sums.map(({ column, parts }) => [column.name, parts[index]!.sum])),
          }));
          const columns = [...sums[0]!.per, ...sums.map(({ column }) => column)];
          return <Lines table={table} columns={columns} rows={rows} most={MOST_TOTALS} />;
        })}
      </div>
      {notes.map((note) => (
        <small>{t(note)}</small>
      ))}
      {figures.chart && <Charts {...figures.chart} />}
    </Card>
  );
}

/** A code whose name is there too is left out. */
function Lines({ table, columns, rows, most }: { table: View; columns: Column[]; rows: Row[]; most?: number }): VNode {
  const names = columns.flatMap(({ name }) => columnNamed(table, name)?.names ?? []);
  return (
    <div>
      <Table
        {...{ rows, most }}
        columns={columns
          .filter(({ name }) => !names.includes(name))
          .map((column) => ({
            head: headingOf({ ...column, names: columnNamed(table, column.name)?.names }),
            number: column.type === 'decimal' || column.type === 'integer',
            cell: (row: Row) => <Shown table={table} column={column} row={row} />,
          }))}
      />
    </div>
  );
}

function Charts({ answer, grouping }: NonNullable<Figures['chart']>): VNode {
  const visit = useVisit();
  const { t } = visit;
  const { table, columns, rows } = answer;
  const { of, by } = layoutOf(table).chart!;
  const [across, height] = [columns[0]!, columns.find(({ name }) => name === (of.per ? of.name : `${of.name}_count`))!];
  const splits = (of.per ?? []).filter((name) => name !== by.name).map((name) => columnNamed(table, name)!);
  const isOfNames = !grouping.by && !grouping.bands;
  const what = of.per ? headingOf(of) : words.bills;
  const title = t(words.chart(what, grouping.by ? words[grouping.by === 'day' ? 'day' : 'month'] : headingOf(by)));
  const rowsIn = (some: Answer['rows']): number => some.reduce((all, row) => all + Number(row.rows), 0);
  const sizeOf = (row: Row): number => Math.abs(Number(row[height.name]));
  const parts = [...groupBy(rows, (row) => JSON.stringify(splits.map(({ name }) => row[name]))).values()];
  const drawn = parts
    .sort((one, other) => rowsIn(other) - rowsIn(one))
    .slice(0, MOST_CHARTS)
    .map((part) => {
      const largest = part.toSorted((one, other) => sizeOf(other) - sizeOf(one)).slice(0, MOST_NAMES);
      return isOfNames ? { rows: largest, isCut: part.length > MOST_NAMES } : { rows: part, isCut: false };
    });
  return (
    <>
      <div class="charts">
        {drawn.map(({ rows: part, isCut }) => {
          const about = [
            ...splits.map((split) => textOf(visit, table, split, part[0]!)),
            isCut && t(words.largest(MOST_NAMES)),
          ];
          // Only a bar's height passes through a double. The table below has the digits.
          const series = [{ label: t(what), tone: 'bar', values: part.map((row) => Number(row[height.name])) }];
          const labels = part.map((row) => textOf(visit, table, across, row));
          return <Bars title={[title, ...about].filter(Boolean).join(' · ')} labels={labels} series={series} />;
        })}
      </div>
      {parts.length > drawn.length && <small>{t(words.moreCharts(parts.length - drawn.length))}</small>}
      <details>
        <summary>{t(strategy.figures)}</summary>
        <Lines
          table={table}
          columns={[across, ...splits, { ...height, label: what }]}
          rows={drawn.flatMap((part) => part.rows)}
        />
      </details>
    </>
  );
}
