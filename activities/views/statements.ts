// Puts a data centre's tables in place of the placeholders in a view's SQL.
import { quoted, text } from '../../strategies/load/business-views/sql.js';
import type { KeptView, SourceTable, ViewDataCentre, ViewSource } from '../../strategies/view-model.js';
import { literal } from '../databases/mysql/statements.js';

/** Bill keys, by form. */
export type Bills = Map<string, Set<string>>;

export interface Filling {
  /** Without it, every bill is read. */
  bills?: Bills;
  doubted?: string[];
  /** When the source was last read, by Kingdee's clock. */
  readAt?: string;
}

const PLACEHOLDER = /\{([\w-]+)(?: covers ([\w.]+), ([\w.]+))?\}/g;

export const listOf = (values: Iterable<string>): string => [...values].map(literal).join(',');

/** A derived table. MySQL merges that of one mirror into the query, so its bills and lines are found by index. */
function rowsOf({ tables, empty, form, isLookup }: ViewSource, bills?: Bills): string {
  const keys = bills && !isLookup ? (bills.get(form) ?? new Set()) : undefined;
  if (tables.length === 0 || keys?.size === 0) return `(${empty})`;
  const some = ({ from, billColumn }: SourceTable): string =>
    keys ? `${from} AND r.${quoted(billColumn)} IN (${listOf(keys)})` : from;
  return tables.length === 1 ? `(SELECT ${tables[0]!.values} FROM ${some(tables[0]!)})` : eachLineOnce(tables, some);
}

/** Filters may overlap, and a bill that moves is in two mirrors for a while. The first that has a line gives it. */
function eachLineOnce(tables: SourceTable[], from: (table: SourceTable) => string): string {
  const union = (more: (table: SourceTable) => string): string =>
    tables
      .map((table, at) => `SELECT ${at} AS kdflow_part, ${table.lineId} AS kdflow_id${more(table)} FROM ${from(table)}`)
      .join(' UNION ALL ');
  // Joined by a number, since MySQL will not index long texts in a derived table. With IS NOT TRUE in the last
  // condition, MySQL 5.7 would make it an inner join.
  return `(SELECT all_lines.* FROM (${union(({ values }) => `, ${values}`)}) all_lines
    LEFT JOIN (SELECT SQL_BIG_RESULT kdflow_id, CRC32(kdflow_id) AS slot, MIN(kdflow_part) AS first_part
      FROM (${union(() => '')}) ids GROUP BY kdflow_id HAVING COUNT(*) > 1) repeated
    ON repeated.slot = CRC32(all_lines.kdflow_id) AND (repeated.kdflow_id = all_lines.kdflow_id) IS TRUE
    WHERE repeated.first_part IS NULL OR repeated.first_part = all_lines.kdflow_part)`;
}

/**
 * Whether these tables are sure to hold the bills of an organisation from a day on. Never NULL. Only what `orgs` and
 * `since` select can be told from another bill: any other condition may have left out any of them.
 */
function covers({ tables }: ViewSource, org: string, day: string, doubted: string[] = []): string {
  const each = tables.map(({ strategy, conditions }) => {
    const tests = conditions.map((condition) => {
      const [, since] = /^FDate >= '([\d :-]+)'$/i.exec(condition) ?? [];
      if (since) return `${day} >= '${since}'`;
      const [, list] = /^FStockOrgID\.FNumber in \(((?:'(?:[^']|'')*'(?:, ?)?)+)\)$/i.exec(condition) ?? [];
      const codes = list?.match(/'(?:[^']|'')*'/g)?.map((code) => text(code.slice(1, -1).replaceAll("''", "'")));
      return codes ? `${org} IN (${codes.join(', ')})` : 'FALSE';
    });
    return doubted.includes(strategy) ? 'FALSE' : tests.join(' AND ') || 'TRUE';
  });
  return `COALESCE(${each.join(' OR ') || 'NULL'}, FALSE)`;
}

/** The queries that give a data centre's rows. A statement with `{each}` is one query for each source. */
export function selectsOf(
  statements: KeptView['statements'],
  { sources }: ViewDataCentre,
  filling: Filling = {},
): string[] {
  const { bills, doubted, readAt } = filling;
  const fill = (sql: string, each?: ViewSource): string =>
    sql.replace(PLACEHOLDER, (_, name: string, org?: string, day?: string) => {
      if (name === 'read_at') return `CAST(${literal(readAt ?? null)} AS DATETIME)`;
      const source = name === 'each' ? each! : sources.find((one) => one.name === name)!;
      return org ? covers(source, org, day!, doubted) : rowsOf(source, bills);
    });
  const read = sources.filter(
    ({ tables, form, isLookup }) => tables.length > 0 && !isLookup && (bills?.get(form)?.size ?? !bills),
  );
  return statements.flatMap((sql) => (sql.includes('{each}') ? read.map((each) => fill(sql, each)) : fill(sql)));
}

/** `own` has the values of the table's own columns. The query is `v`. */
export function insertOf(
  kept: KeptView,
  select: string,
  own: Record<string, string>,
  emptyColumns: string[] = [],
): string {
  const given = kept.columns
    .filter(({ name }) => !emptyColumns.includes(name))
    .map(({ name }) => [name, `v.${quoted(name)}`] as const);
  const columns = [...Object.entries(own), ...given];
  const [names, values] = [columns.map(([name]) => quoted(name)), columns.map(([, value]) => value)];
  return `INSERT INTO ${quoted(kept.table)} (${names.join(', ')}) SELECT ${values.join(', ')} FROM (${select}) v`;
}
