// Reading and writing a copy's rows in SQL Server. Every value travels as text, and the server converts it: the driver
// would pass a decimal through a double, cut a time to milliseconds, and encode a varchar in the wrong code page.
import mssql from 'mssql';
import { inGroups, KEYS_PER_STATEMENT, textType } from '../../../databases/sqlserver/statements.js';
import { quote } from '../../../databases/sqlserver/table.js';
import { MOST_KEYS_WITHOUT_BILL, type ActualColumn, type CopySession, type Row, type Table } from '../database.js';

/** Runs one request of the transaction. Only an error of one that `writes` can be a row's. */
export type Send = <T>(table: string, work: (request: mssql.Request) => Promise<T>, writes?: boolean) => Promise<T>;

/** A call takes 2,100, and the driver uses two. */
const MOST_PARAMETERS = 2098;
/** Each load must end within the connection's `timeout`. */
const ROWS_PER_LOAD = 5000;
const AS_ANY_INSERT = { checkConstraints: true, fireTriggers: true, keepNulls: true };

const cell = ({ name }: ActualColumn): string => `t.${quote(name)}`;
const isLong = ({ type }: ActualColumn): boolean => type.endsWith('(max)');

function asText(column: ActualColumn): string {
  const { capacity, type } = column;
  if (capacity.family === 'text') {
    const text = type.startsWith('n') ? cell(column) : `CAST(${cell(column)} AS nvarchar(max))`;
    return capacity.keepsTrailingSpaces ? text : `RTRIM(${text})`;
  }
  // The usual styles round money to cents, and spell a datetime in words.
  const style = type.endsWith('money') ? 2 : type.startsWith('date') ? 121 : 0;
  return `CONVERT(nvarchar(50), ${cell(column)}, ${style})`;
}

/** Brings a value to the column's type and collation. The other way round, the server could not use its index. */
const like = ({ type, definition = '' }: ActualColumn, value: string): string =>
  `CAST(${value}${definition} AS ${type})`;

/** SQL Server 2012 hashes at most 8,000 bytes. So long texts come last, and their lengths count too. */
function digestOf(columns: ActualColumn[]): string {
  const long = columns.filter(isLong).map(cell);
  const parts = [
    ...long.map((one) => `DATALENGTH(${one})`),
    ...columns.filter((one) => !isLong(one)).map(cell),
    ...long,
  ];
  const bytes = parts.map((part) => `COALESCE(CAST(${part} AS varbinary(8000)), 0x00)`).join(' + 0x1f + ');
  return `CAST(CAST(HASHBYTES('MD5', CAST(${bytes} AS varbinary(8000))) AS binary(4)) AS bigint)`;
}

export function sessionOn(send: Send): CopySession {
  /** `sql` calls `bind` for each of its values. */
  function query(
    { name }: Table,
    sql: (bind: (value: string | null) => string) => string,
    writes = false,
  ): Promise<Row[]> {
    async function run(request: mssql.Request): Promise<Row[]> {
      let count = 0;
      request.arrayRowMode = true;
      const text = sql((value) => (request.input(`p${count}`, textType(value), value), `@p${count++}`));
      return (await request.query<Row[]>(text)).recordset ?? [];
    }
    return send(name, run, writes);
  }

  /** `start` is a statement up to its WHERE. */
  async function among(table: Table, start: string, column: ActualColumn, values: string[]): Promise<Row[]> {
    const found: Row[][] = [];
    for (const group of inGroups(values, KEYS_PER_STATEMENT)) {
      const sql: Parameters<typeof query>[1] = (bind) => `${start} WHERE ${cell(column)} IN
        (SELECT ${like(column, 'v.k')} FROM (VALUES ${group.map((value) => `(${bind(value)})`).join(', ')}) AS v (k))`;
      found.push(await query(table, sql, start.startsWith('DELETE')));
    }
    return found.flat();
  }

  const from = ({ name }: Table): string => `FROM ${quote(name)} AS t`;

  return {
    read(table, by, values, lock) {
      const hint = lock ? ' WITH (UPDLOCK, ROWLOCK)' : '';
      return among(table, `SELECT ${table.columns.map(asText).join(', ')} ${from(table)}${hint}`, by, values);
    },

    async insert({ name, columns }, rows) {
      for (const group of inGroups(rows, ROWS_PER_LOAD)) {
        const load = new mssql.Table(quote(name));
        for (const column of columns) {
          // The server refuses a load that differs from the table in what is `max`, or in what allows NULL.
          const type = mssql.NVarChar(isLong(column) ? mssql.MAX : 4000);
          load.columns.add(column.name.replaceAll(']', ']]'), type, { nullable: column.nullable });
        }
        load.rows.push(...group);
        await send(name, (request) => request.bulk(load, AS_ANY_INSERT), true);
      }
    },

    async update(table, rows) {
      const { columns, key } = table;
      const names = columns.map((_, n) => `c${n}`);
      const keyAt = columns.findIndex(({ name }) => name === key.name);
      const changes = columns.flatMap(({ name }, n) => (n === keyAt ? [] : `${quote(name)} = v.c${n}`));
      for (const group of changes.length > 0 ? inGroups(rows, Math.floor(MOST_PARAMETERS / columns.length)) : []) {
        const sql: Parameters<typeof query>[1] = (bind) => `UPDATE t SET ${changes.join(', ')}
          FROM (VALUES ${group.map((row) => `(${row.map(bind).join(', ')})`).join(', ')}) AS v (${names.join(', ')})
          JOIN ${quote(table.name)} AS t ON ${cell(key)} = ${like(key, `v.c${keyAt}`)}`;
        await query(table, sql, true);
      }
    },

    remove: async (table, keys) => void (await among(table, `DELETE t ${from(table)}`, table.key, keys)),

    async summarise(table, bills) {
      const sql = `SELECT CAST(COUNT_BIG(*) AS nvarchar(50)), CAST(SUM(${digestOf(table.columns)}) AS nvarchar(50))
        ${from(table)}`;
      const parts = await (bills ? among(table, sql, table.bill, bills) : query(table, () => sql));
      return {
        rows: parts.reduce((rows, [count]) => rows + Number(count), 0),
        sum: parts.reduce((sum, [, part]) => sum + BigInt(part ?? 0), 0n),
      };
    },

    async listBills(table, { after, limit, period }) {
      const { bill } = table;
      const rows = await query(table, (bind) => {
        const bound = (column: ActualColumn | undefined, sign: string, value?: string): string =>
          column && value !== undefined ? ` AND ${cell(column)} ${sign} ${like(column, bind(value))}` : '';
        const bounds =
          bound(bill, '>', after) + bound(period?.column, '>=', period?.from) + bound(period?.column, '<', period?.to);
        return `SELECT TOP (${limit}) ${asText(bill)} ${from(table)} WHERE ${cell(bill)} IS NOT NULL${bounds}
          GROUP BY ${cell(bill)} ORDER BY ${cell(bill)}`;
      });
      return rows.map(([id]) => id!);
    },

    async keysWithoutBill(table) {
      const sql = `SELECT TOP (${MOST_KEYS_WITHOUT_BILL}) ${asText(table.key)} ${from(table)} WHERE ${cell(table.bill)} IS NULL`;
      return (await query(table, () => sql)).flatMap(([key]) => key ?? []);
    },
  };
}
