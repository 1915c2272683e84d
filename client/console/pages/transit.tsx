// Goods that were sent and have not arrived, by age.
import type { VNode } from 'preact';
import {
  MOST_IN_TRANSIT,
  transitStrategies,
  type InTransit,
  type Transit,
} from '../../../activities/admin/console/transit.js';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { describeLacks } from '../../../activities/contract/catalogue/views.js';
import { healthOf } from '../health.js';
import { pathWith, useVisit, type Visit } from '../visit.js';
import { frame, heads, transit as words, transitStates } from '../words.js';
import type { Page } from './layout.js';
import { Badge, Card, decimal, Heading, Notice, PAGE_SIZE, Pager, Table, Value } from './parts.js';

const AGES = [7, 30, 90, Infinity];

const isOnItsWay = ({ state }: InTransit): boolean => state === 'in_transit' || state === 'returning';

const GROUPS: { id?: string; label: Text; has: (row: InTransit) => boolean }[] = [
  { label: frame.all, has: () => true },
  ...AGES.map((to, index) => {
    const after = AGES[index - 1] ?? -Infinity;
    const from = Math.max(after + 1, 0);
    return {
      id: `from-${from}`,
      label: words.ages(from, to),
      has: (row: InTransit) => isOnItsWay(row) && row.age > after && row.age <= to,
    };
  }),
  { id: 'check', label: words.toCheck, has: (row) => !isOnItsWay(row) },
];

const billsIn = (rows: InTransit[]): number =>
  new Set(rows.map(({ connection, number }) => `${connection} ${number}`)).size;

export function transitPage(
  { t, here, config, overview }: Visit,
  transit: Transit | undefined,
  show: string,
  page: number,
): Page {
  const frameOf = { title: words.title, section: 'transit' } as const;
  const heading = <Heading title={t(words.title)} />;
  if (!transit || transit.lacks)
    return {
      ...frameOf,
      content: (
        <>
          {heading}
          <Card>{t(transit?.lacks ? describeLacks(transit.lacks) : words.notSetUp)}</Card>
        </>
      ),
    };

  const read = transitStrategies(config);
  const doubtful = overview!.strategies.filter(
    (seen) => read.includes(seen.strategy) && healthOf(overview!, seen).tone !== 'good',
  );
  const chosen = GROUPS.find(({ id }) => id === show) ?? GROUPS[0]!;
  const rows = transit.rows.filter(chosen.has);
  const content = (
    <>
      {heading}
      {doubtful.length > 0 && <Notice tone="warn" title={words.doubtful(doubtful.map(({ strategy }) => strategy))} />}
      {transit.cut && <Notice tone="warn" title={words.cut(MOST_IN_TRANSIT)} />}
      <ul class="tiles">
        {GROUPS.map(({ id, label, has }) => (
          <li>
            <a class="card" href={here({ show: id, page: undefined })} aria-current={id === chosen.id || undefined}>
              <small>{t(label)}</small>
              {t(words.billCount(billsIn(transit.rows.filter(has))))}
            </a>
          </li>
        ))}
      </ul>
      <Card>
        {rows.length > 0 ? <Goods rows={rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)} /> : t(words.none)}
        <Pager page={page} hasMore={rows.length > page * PAGE_SIZE} />
      </Card>
    </>
  );
  return { ...frameOf, readAt: transit.readAt, content };
}

function Goods({ rows }: { rows: InTransit[] }): VNode {
  const { t } = useVisit();
  const hasSeveralCentres = rows.some(({ connection }) => connection !== rows[0]!.connection);
  return (
    <Table
      rows={rows}
      columns={[
        {
          head: heads.bill,
          cell: ({ number, date, connection }) => (
            <>
              {number && (
                <a class="whole" href={pathWith('/bills', { number })}>
                  {number}
                </a>
              )}
              <small>{hasSeveralCentres ? `${date} · ${connection}` : date}</small>
            </>
          ),
        },
        { head: words.age, number: true, cell: ({ age }) => age },
        {
          head: heads.state,
          cell: (row) => (
            <Badge
              tone={isOnItsWay(row) ? 'busy' : 'warn'}
              label={transitStates[row.state] ?? transitStates.unknown!}
            />
          ),
        },
        {
          head: words.route,
          cell: ({ from, to }) => (
            <>
              <Value of={from} />
              <small>
                → <Value of={to} />
              </small>
            </>
          ),
        },
        {
          head: words.material,
          cell: ({ material, materialName }) => (
            <>
              <Value of={materialName} />
              <small>
                <Value of={material} />
              </small>
            </>
          ),
        },
        { head: words.sent, number: true, cell: ({ sent }) => decimal(sent) },
        {
          head: words.received,
          number: true,
          cell: ({ received, lost }) => (
            <>
              {decimal(received)}
              {decimal(lost) !== '0' && (
                <small>
                  {t(words.lost)} {decimal(lost)}
                </small>
              )}
            </>
          ),
        },
        {
          head: words.left,
          number: true,
          cell: ({ left, excess, unit }) => (
            <>
              <b>{left === null ? '?' : decimal(left)}</b> <span class="aside">{unit}</span>
              {decimal(excess) !== '0' && (
                <small>
                  {t(words.excess)} {decimal(excess)}
                </small>
              )}
            </>
          ),
        },
      ]}
    />
  );
}
