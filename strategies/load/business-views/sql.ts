// The SELECT that readers of a shipped view run, and the pieces of SQL that it shares with the sources.
import type { ViewFile } from '../../view-files.js';
import type { KeptView } from '../../view-model.js';
import { todayIn } from './today.js';

export const quoted = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

/** Means the same in every sql_mode, and compares with a reader's text in any collation. */
export const text = (value: string): string =>
  `_utf8mb4 ${/^[\w .:-]*$/.test(value) ? `'${value}'` : `X'${Buffer.from(value).toString('hex')}'`} COLLATE utf8mb4_bin`;

/** The first of these that is not NULL. */
export const asText = (values: string[]): string =>
  `COALESCE(${values.map((value) => `CONVERT(${value} USING utf8mb4)`).join(', ')}) COLLATE utf8mb4_bin`;

/**
 * It only renames the kept table, so every server merges it into the reader's query and uses the table's indexes. The
 * view's own row in `kdflow_view` is read first, so the query fails even where it would find no rows. `more` are
 * further columns of the kept table.
 */
export function readersSelect(
  name: string,
  file: ViewFile,
  { table, dataCentres }: KeptView,
  more: string[] = [],
): string {
  const days = dataCentres.map(({ connection, timeZone }) => `WHEN ${text(connection)} THEN ${todayIn(timeZone)}`);
  const today = `CASE k.connection ${days.join(' ')} END`;
  const lacksMonth = dataCentres.map(
    ({ connection }) =>
      `IF(EXISTS (SELECT 1 FROM ${quoted(table)} m WHERE m.month = k.month AND m.connection = ${text(connection)}), NULL,
      ${text(`This month was not taken from ${connection}.`)})`,
  );
  const warning = !file.isHistory
    ? 's.warning'
    : `NULLIF(CONCAT_WS(' ', ${['k.warning', ...(dataCentres.length > 1 ? lacksMonth : [])].join(', ')}), '')`;
  const columns = file.columns.map(({ name: column, daysSince }) => {
    const value = daysSince ? `DATEDIFF(${today}, k.${quoted(daysSince)})` : `k.${quoted(column)}`;
    return `${column === 'warning' ? warning : value} AS ${quoted(column)}`;
  });
  columns.push(...more.map((column) => `k.${quoted(column)}`));
  // A view cannot signal an error, but an overflow quotes its expression.
  const refusal = `~0 + LENGTH(CONCAT('kdflow: these figures would be incomplete. To see why, run: kdflow views', s.name))`;
  const conditions = [`s.name = ${text(name)}`, `IF(s.answers, 1, ${refusal}) = 1`];
  if (file.isHistory) conditions.push(`k.month < LEFT(${today}, 7)`);
  return `SELECT ${columns.join(', ')}\nFROM kdflow_view s JOIN ${quoted(table)} k\nWHERE ${conditions.join(' AND ')}`;
}
