// A report's totals and its chart. They read every row that matches, so the page does not wait long for them.
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { QueryFault } from '../../../activities/views/query/fault.js';
import { runQuery } from '../../../activities/views/query/index.js';
import type { Answer, Grouping, PageOptions, Query, Row, Table } from '../../../activities/views/query/model.js';
import { within } from '../../../activities/runtime/within.js';
import type { Visit } from '../visit.js';
import { layoutOf } from './layout.js';

export interface Figures {
  whole: Answer;
  /** Its first column is what the bars stand for, and its last but any warning is their height. */
  chart?: { grouping: Grouping; answer: Answer };
  /** To choose from. Each has a code, and perhaps a name. */
  organisations: [code: string, name?: string | null][];
}

const TIME_TO_WAIT = 300;
/** Long enough to turn a few pages. A sync of any source ends it sooner. */
const FIGURES_LAST = 30_000;
const ORGANISATIONS_LAST = 600_000;
const MOST_GROUPS = 5000;
const MOST_ORGANISATIONS = 300;
const MOST_DAYS_DRAWN = 62;
const BANDS: Record<string, number[]> = { age_days: [7, 30, 90], days_overdue: [0, 30, 60, 90, 180, 365] };

function groupingOf({ roles }: Table, column: string, { from, to }: Query): Grouping {
  if (column === roles.age) return { column, bands: BANDS[column] };
  if (column !== roles.date) return { column };
  const days = ((to ? Date.parse(to) : Date.now()) - Date.parse(from ?? '')) / 86_400_000;
  return { column, by: days <= MOST_DAYS_DRAWN ? 'day' : 'month' };
}

/** Undefined while they are being added up. A text says why there are none. */
export function figuresSoon(visit: Visit, query: Query, page: Answer): Promise<Figures | Text | undefined> {
  const { backend, config } = visit;
  const { table, freshness } = page;
  const { columns, chart } = layoutOf(table);
  const rows = { ...query, order: undefined };
  const ask = (asked: Query, options: PageOptions): Promise<Answer> => runQuery(backend.hub(), config, asked, options);

  async function readChart(): Promise<Figures['chart']> {
    if (!chart) return undefined;
    const grouping = groupingOf(table, chart.by.name, query);
    const figure = chart.of.per ? { sum: [chart.of.name] } : { count: [chart.of.name] };
    const height = chart.of.per ? chart.of.name : `${chart.of.name}_count`;
    const order = (grouping.by ?? grouping.bands) ? [] : [{ column: height, descending: true }];
    return { grouping, answer: await ask({ ...rows, groupBy: [grouping], ...figure, order }, { limit: MOST_GROUPS }) };
  }

  async function readOrganisations(): Promise<Figures['organisations']> {
    const coded = columns.filter(({ name }) => table.roles.organisation.includes(name));
    if (coded.length === 0) return [];
    const groupBy = coded.map(({ name }) => ({ column: name }));
    const found = await ask({ table: table.name, groupBy }, { limit: MOST_GROUPS });
    const pairsIn = (row: Row) =>
      coded.flatMap(({ name, names = '' }) => (row[name] ? [[row[name], row[names]] as const] : []));
    return [...new Map(found.rows.flatMap(pairsIn))].sort().slice(0, MOST_ORGANISATIONS);
  }

  async function read(): Promise<Figures | Text> {
    try {
      const sum = columns.filter(({ per }) => per).map(({ name }) => name);
      // Each reads every row, and MySQL gives a statement only one core.
      const [whole, drawn, organisations] = await Promise.all([
        ask({ ...rows, columns: sum.length > 0 ? sum : undefined }, { limit: 0, totals: true }),
        readChart(),
        backend.shared(`organisations of ${table.name}`, ORGANISATIONS_LAST, readOrganisations),
      ]);
      return { whole, chart: drawn, organisations };
    } catch (error) {
      // Kept like an answer, or an open page would start the same slow query again and again.
      if (error instanceof QueryFault) return error.reason;
      throw error;
    }
  }

  const key = JSON.stringify(['figures', rows, freshness.sources]);
  return within<Figures | Text | undefined>(TIME_TO_WAIT, backend.shared(key, FIGURES_LAST, read), () => undefined);
}
