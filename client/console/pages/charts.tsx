// Bar charts, and those of a strategy's last days. `console.js` draws them, and a table has the same figures.
import type { VNode } from 'preact';
import type { Day } from '../../../activities/admin/console/days.js';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { grouped } from '../../../activities/contract/words.js';
import { kingdeeOf } from '../../../activities/systems.js';
import type { Strategy } from '../../../strategies/model.js';
import { useVisit } from '../visit.js';
import { heads } from '../words/frame.js';
import { strategy as words } from '../words/strategy.js';
import { Card, Table } from './parts.js';

interface Chart {
  title: Text;
  series: { label: Text; tone: string; of: (day: Day) => number | undefined }[];
  limit?: { label: Text; value: number };
}

interface BarsProps {
  title: string;
  labels: string[];
  series: { label: string; tone: string; values: (number | undefined)[] }[];
  limit?: { label: string; value: number };
}

export const Bars = ({ title, labels, series, limit }: BarsProps): VNode => (
  <figure>
    <figcaption>{title}</figcaption>
    <div data-chart={JSON.stringify({ labels, series, limit })}>
      <canvas role="img" aria-label={title} />
    </div>
  </figure>
);

const minutes = (time?: number): number | undefined => time && Math.round(time / 6000) / 10;
const limit = (label: Text, value?: number): Chart['limit'] => (value ? { label, value } : undefined);

export function Charts({ strategy, days }: { strategy: Strategy; days: Day[] }): VNode {
  const { t, config } = useVisit();
  const { name, callsPerDay } = kingdeeOf(config, strategy);
  const rows: Chart = {
    title: words.rowsChart,
    series: [
      { label: words.written, tone: 'bar', of: ({ written }) => written },
      { label: words.removed, tone: 'ink', of: ({ removed }) => removed },
    ],
  };
  const charts: Chart[] = [
    ...(strategy.kind === 'keep-alive' ? [] : [rows]),
    { title: words.failuresChart, series: [{ label: words.failedJobs, tone: 'bad', of: ({ failures }) => failures }] },
    {
      title: words.freshnessChart,
      series: [{ label: words.oldest, tone: 'bar', of: ({ oldest }) => minutes(oldest) }],
      limit: limit(words.staleAfter, minutes(strategy.staleAfter)),
    },
    {
      title: words.callsChart(name),
      series: [{ label: words.calls, tone: 'bar', of: ({ calls }) => calls }],
      limit: limit(words.budget, callsPerDay),
    },
  ];
  const columns = [
    { head: heads.day, cell: ({ date }: Day) => <time>{date}</time> },
    ...charts
      .flatMap(({ series }) => series)
      .map(({ label, of }) => ({ head: label, cell: (day: Day) => (of(day) === undefined ? '' : grouped(of(day)!)) })),
  ];
  return (
    <Card id="days" title={words.days(days.length)}>
      <div class="charts">
        {charts.map(({ title, series, limit }) => (
          <Bars
            title={t(title)}
            labels={days.map(({ date }) => date.slice(5))}
            series={series.map(({ label, tone, of }) => ({ label: t(label), tone, values: days.map(of) }))}
            limit={limit && { ...limit, label: t(limit.label) }}
          />
        ))}
      </div>
      <details>
        <summary>{t(words.figures)}</summary>
        <Table rows={days.toReversed()} columns={columns} scrolls={words.days(days.length)} />
      </details>
    </Card>
  );
}
