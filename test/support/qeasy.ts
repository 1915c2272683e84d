// Schemes in Qeasy's format, and a table filled in the way that it fills one.
const item = (field, value, more = {}) => ({ field, label: field, type: 'string', value, ...more });
const items = (values: object) =>
  Object.entries(values).map(([field, value]) =>
    typeof value === 'object' && value ? item(field, null, value) : item(field, value),
  );

export const SINCE_LAST_SYNC = "FApproveDate>='{{LAST_SYNC_TIME|dateTime}}'";

/** Each key is read under its name with `_` for `.`. */
export const source = (form: string | undefined, keys: string[], filter = '', more = {}) => ({
  api: 'executeBillQuery',
  type: 'QUERY',
  request: keys.map((key) => item(key.replaceAll('.', '_'), key)),
  otherRequest: items({
    Limit: '{{PAGINATION_PAGE_SIZE}}',
    FilterString: filter,
    FieldKeys: '{{MAIN_REQUEST}}',
    ...(form && { FormId: form }),
  }),
  ...more,
});

/** The older shape, which lists what comes back. */
export const sourceByProperties = (form: string, names: string[]) => ({
  api: 'ExecuteBillQuery',
  id: 'FId',
  request: items({ Limit: '{{PAGINATION_PAGE_SIZE}}', FilterString: null, FormId: form }),
  response: names.map((name) => item(name, null)),
});

/** Values go by position, so their own names say nothing. */
export const batch = (table: string, columns: Record<string, string | object>) => ({
  api: 'batchexecute',
  request: items(Object.fromEntries(Object.values(columns).map((value, index) => [`v${index}`, value]))),
  otherRequest: items({
    main_sql: `REPLACE INTO \`${table}\` (${Object.keys(columns).map((name) => `\`${name}\``)}) VALUES`,
    limit: '200',
  }),
});

export const named = (sql: string, parameters: object, more = {}) => ({
  api: 'execute',
  request: items({ main_params: { type: 'object', children: items(parameters) } }),
  otherRequest: items({ main_sql: sql, ...more }),
});

export const scheme = (from: object, to: object, { cron = '*/7 * * * *', ...more }: Record<string, unknown> = {}) => ({
  ...more,
  source: { crontab: cron, meta_data: from },
  target: { meta_data: to },
});

/** `columns` gives each column's field and SQL type. The table has no index. */
export async function fillOldTable({ sql, galaxy }, table: string, form: string, columns, keep?) {
  const entries = Object.entries<[string, string]>(columns);
  await sql(`CREATE TABLE ${table} (${entries.map(([name, [, type]]) => `\`${name}\` ${type}`)}) CHARSET utf8mb4`);
  const asQeasyWrites = (value, type: string) =>
    value === null || String(value).trim() === ''
      ? /char/i.test(type)
        ? ' '
        : null
      : String(value).replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d).*/, '$1 $2');
  const rows = galaxy
    .rows(form, [...new Set([...entries.map(([, [field]]) => field), 'FDocumentStatus'])])
    .filter(keep ?? (() => true))
    .map((row) => entries.map(([, [field, type]]) => asQeasyWrites(row[field], type)));
  await sql(`INSERT INTO ${table} VALUES ?`, [rows.toReversed()]);
}
