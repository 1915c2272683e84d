// Reading and writing a copy's rows in PostgreSQL.
import type { Connection } from '../../../databases/postgres/connection.js';
import { quoteName } from '../../../databases/postgres/database.js';
import { tabSeparated } from '../../../databases/tab-separated.js';
import { MOST_KEYS_WITHOUT_BILL, type ActualColumn, type CopySession, type Table } from '../database.js';

const ROWS_PER_UPDATE = 2000;

/** With no size, since a cast to a size cuts and rounds without an error. */
const baseType = ({ type }: ActualColumn): string => type.replace(/\(.*\)/, '').replace('character', 'bpchar');

function asText({ name, type }: ActualColumn): string {
  if (type === 'boolean') return `${quoteName(name)}::int`;
  // The cast drops the padding.
  return type.startsWith('character') ? `${quoteName(name)}::text` : quoteName(name);
}

const isAmong = (column: ActualColumn): string => `${quoteName(column.name)} = ANY ($1::${baseType(column)}[])`;

export function sessionOn(tx: Connection): CopySession {
  const send = ({ name }: Table, sql: string, values?: unknown[]) => tx.send(sql, values, { table: name });
  return {
    read(table, by, values, lock) {
      const from = `FROM ${quoteName(table.name)} WHERE ${isAmong(by)}${lock ? ' FOR UPDATE' : ''}`;
      return send(table, `SELECT ${table.columns.map(asText).join(', ')} ${from}`, [values]);
    },

    insert({ name, columns }, rows) {
      const names = columns.map((column) => quoteName(column.name)).join(', ');
      return tx.copyIn(`COPY ${quoteName(name)} (${names}) FROM STDIN`, tabSeparated(rows), { table: name });
    },

    async update(table, rows) {
      const { name, columns, key } = table;
      const cell = (column: ActualColumn): string =>
        `(given.cells ->> ${columns.findIndex(({ name }) => name === column.name)})::${baseType(column)}`;
      const changes = columns.flatMap((column) =>
        column.name === key.name ? [] : `${quoteName(column.name)} = ${cell(column)}`,
      );
      const sql = `UPDATE ${quoteName(name)} AS target SET ${changes.join(', ')}
        FROM jsonb_array_elements($1) AS given (cells) WHERE target.${quoteName(key.name)} = ${cell(key)}`;
      for (let at = 0; at < rows.length && changes.length > 0; at += ROWS_PER_UPDATE) {
        await send(table, sql, [JSON.stringify(rows.slice(at, at + ROWS_PER_UPDATE))]);
      }
    },

    async remove(table, keys) {
      await send(table, `DELETE FROM ${quoteName(table.name)} WHERE ${isAmong(table.key)}`, [keys]);
    },

    /** `xmin` is the transaction that last wrote a row, so no cell has to be read. */
    async summarise(table, bills) {
      const sql = `SELECT count(*), COALESCE(sum(xmin::text::bigint), 0) FROM ${quoteName(table.name)}`;
      const [row] = await (bills ? send(table, `${sql} WHERE ${isAmong(table.bill)}`, [bills]) : send(table, sql));
      return { rows: Number(row![0]), sum: BigInt(row![1]!) };
    },

    async listBills(table, { after, limit, period }) {
      const bill = quoteName(table.bill.name);
      const values: string[] = [];
      const bound = (column: ActualColumn | undefined, sign: string, value?: string): string =>
        column && value !== undefined ? ` AND ${quoteName(column.name)} ${sign} $${values.push(value)}` : '';
      const bounds =
        bound(table.bill, '>', after) +
        bound(period?.column, '>=', period?.from) +
        bound(period?.column, '<', period?.to);
      const sql = `SELECT DISTINCT ${bill} FROM ${quoteName(table.name)} WHERE ${bill} IS NOT NULL${bounds}
        ORDER BY ${bill} LIMIT ${limit}`;
      const rows = await send(table, sql, values);
      return rows.map(([id]) => (table.bill.type.startsWith('character') ? id!.replace(/ +$/, '') : id!));
    },

    async keysWithoutBill(table) {
      const { name, key, bill } = table;
      const sql = `SELECT ${asText(key)} FROM ${quoteName(name)}
        WHERE ${quoteName(bill.name)} IS NULL LIMIT ${MOST_KEYS_WITHOUT_BILL}`;
      return (await send(table, sql)).flatMap(([key]) => key ?? []);
    },
  };
}
