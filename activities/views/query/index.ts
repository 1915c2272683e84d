// The one query. It takes no SQL, and reads its rows and their freshness in one snapshot that locks no row.
import type { Config } from '../../../strategies/model.js';
import { mistakes, queryNotes } from '../../contract/catalogue/queries.js';
import { explain } from '../../contract/catalogue/problems.js';
import { sentences, type Text } from '../../contract/catalogue/text.js';
import { describeLacks } from '../../contract/catalogue/views.js';
import type { Database, Snapshot } from '../../databases/mysql/database.js';
import { MysqlFault } from '../../databases/mysql/errors.js';
import { countWorkers } from '../../hub/upkeep.js';
import { refusing } from '../lacks.js';
import { QueryFault } from './fault.js';
import { readFreshness } from './freshness.js';
import type { About, Answer, Health, PageOptions, Query, ReadOptions, Row, Table } from './model.js';
import { planQuery, type Plan } from './plan.js';
import { readPage, readTotals } from './rows.js';
import type { Source } from './source.js';
import { asInHub, entriesOf, entryOf, sourcesOf, type Entry } from './tables.js';

const TIME_LIMIT = 30_000;
/** MariaDB's and MySQL's errors for a statement that ran out of time. MySQL 5.7 says "sort aborted" in a sort. */
const OUT_OF_TIME = [1969, 3024, 1028];

/** `work` gets the config as it was applied. */
export async function inSnapshot<T>(
  hub: Database,
  config: Config,
  { signal, timeLimit = TIME_LIMIT }: ReadOptions,
  work: (tx: Snapshot, applied: Config) => Promise<T>,
  lane = 'queries',
): Promise<T> {
  try {
    return await hub.lane(lane, signal).snapshot(async (tx) => work(tx, await asInHub(tx, config)), timeLimit);
  } catch (error) {
    if (!(error instanceof MysqlFault && OUT_OF_TIME.includes(error.errno))) throw error;
    throw new QueryFault(mistakes.tooSlow(timeLimit), 'tooSlow');
  }
}

/** Also those that cannot answer. */
export function listTables(
  hub: Database,
  config: Config,
  kinds?: Table['kind'][],
  options: ReadOptions = {},
): Promise<Table[]> {
  return inSnapshot(hub, config, options, async (tx, applied) => {
    const entries = entriesOf(applied, options.only).filter(({ kind }) => kinds?.includes(kind) ?? true);
    return (await sourcesOf(tx, applied, entries)).map(({ table }) => table);
  });
}

async function openSource(tx: Snapshot, config: Config, query: Query, { only }: ReadOptions): Promise<Source> {
  const [source] = await sourcesOf(tx, config, [entryOf(entriesOf(config, only), query.table)], query.allRows);
  return source!;
}

export const describeTable = (
  hub: Database,
  config: Config,
  table: string,
  options: ReadOptions = {},
): Promise<Table> =>
  inSnapshot(hub, config, options, async (tx, applied) => (await openSource(tx, applied, { table }, options)).table);

const warningsOf = ({ table: { lacks }, isBehind }: Source): Text[] => [
  ...(lacks.length > 0 ? [describeLacks(lacks)] : []),
  ...(isBehind ? [queryNotes.behind] : []),
];

/** Of one table, or of all that the config can make. */
export function readHealth(hub: Database, config: Config, table?: string, options: ReadOptions = {}): Promise<Health> {
  return inSnapshot(hub, config, options, async (tx, applied) => {
    const all = entriesOf(applied, options.only);
    const isMade = (entry: Entry): boolean => entry.kind === 'mirror' || entry.business.unmade.length === 0;
    const entries = table === undefined ? all.filter((one) => options.only ?? isMade(one)) : [entryOf(all, table)];
    const sources = await sourcesOf(tx, applied, entries);
    const tables = sources.map((source) => ({ ...source.table, warnings: warningsOf(source) }));
    const freshness = await readFreshness(tx, applied, [...new Set(tables.flatMap(({ strategies }) => strategies))]);
    if ((await countWorkers(tx, config.temporal.taskQueue)) === 0) {
      const { what, means } = explain({ key: 'noWorker', args: undefined });
      freshness.warnings.unshift(sentences(what, means));
    }
    // A filter or a waiver is someone's choice, and no fault.
    const isWell = ({ answers, lacks }: Table): boolean => answers && lacks.every(({ why }) => why !== 'rejected');
    return { healthy: freshness.warnings.length === 0 && tables.every(isWell), tables, freshness };
  });
}

/** Throws if the query has a mistake, or its table may not answer. */
export async function prepare(
  tx: Snapshot,
  config: Config,
  query: Query,
  options: ReadOptions,
): Promise<[Plan, About]> {
  const source = await openSource(tx, config, query, options);
  const { table } = source;
  const { name, lacks, answers, kind, strategies } = table;
  if (!answers)
    throw new QueryFault(mistakes.refuses(name, describeLacks(refusing(lacks)), kind !== 'mirror'), 'refuses');
  const freshness = await readFreshness(tx, config, strategies);
  freshness.warnings.unshift(...warningsOf(source));
  const plan = planQuery(source, query, freshness.timeZone);
  return [plan, { table, columns: plan.outputs.map(({ column }) => column), freshness, notes: plan.notes }];
}

export function runQuery(hub: Database, config: Config, query: Query, options: PageOptions): Promise<Answer> {
  const { limit, offset = 0 } = options;
  return inSnapshot(hub, config, options, async (tx, applied) => {
    const [plan, about] = await prepare(tx, applied, query, options);
    const page = limit > 0 ? await readPage(tx, plan, limit, offset) : { rows: [], hasMore: false, notes: [] };
    const whole = options.totals ? await readTotals(tx, plan) : undefined;
    return { ...about, ...page, totals: whole?.totals, notes: [...about.notes, ...(whole ?? page).notes] };
  });
}

/** The strategy that has the bill whose number is in this column. The row needs its `form` and its data centre. */
export function strategyOfBill({ columns, roles }: Table, column: string, row: Row): string | undefined {
  const bills = columns.find(({ name }) => name === column)?.bills ?? [];
  const here = bills.filter(({ connection }) => !roles.dataCentre || row[roles.dataCentre] === connection);
  return (here.find(({ form }) => form === row.form) ?? here[0])?.strategy;
}
