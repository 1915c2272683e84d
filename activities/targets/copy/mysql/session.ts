// Reading and writing a copy's rows in a second MySQL.
import { because } from '../../../contract/catalogue/reasons.js';
import type { FaultFields } from '../../../contract/faults.js';
import { loadInBulk } from '../../../databases/mysql/bulk.js';
import type { Session } from '../../../databases/mysql/database.js';
import { RowRefused } from '../../../databases/mysql/errors.js';
import { fitsAlone, inGroups, lists, literal, quoteName, renewing } from '../../../databases/mysql/statements.js';
import { mostBytesOf } from '../../../databases/tab-separated.js';
import { tuples } from '../../mysql/tuples.js';
import { MOST_KEYS_WITHOUT_BILL, type ActualColumn, type CopySession, type Row, type Table } from '../database.js';

const PACKET_TOO_LARGE = 1153;

/** Numbers go unquoted, or MySQL might compare them as doubles. */
const literalFor = ({ capacity }: ActualColumn, value: string): string =>
  capacity.family === 'number' && /^-?\d+(\.\d+)?$/.test(value) ? value : literal(value);

const namesOf = ({ columns }: Table): string[] => columns.map(({ name }) => quoteName(name));

export function sessionOn(tx: Session, system: FaultFields['system']): CopySession {
  /** Conditions that between them match these values. */
  const among = (column: ActualColumn, values: string[]): string[] =>
    lists(
      tx,
      values.map((value) => literalFor(column, value)),
    ).map((list) => `${quoteName(column.name)} IN (${list})`);

  async function select(sqls: string[]): Promise<Row[]> {
    const found: Row[] = [];
    for (const sql of sqls) {
      for (const row of await tx.arrays(sql)) found.push(row.map((cell) => (cell === null ? null : String(cell))));
    }
    return found;
  }

  async function write(table: Table, rows: Row[], ending = ''): Promise<void> {
    for (const group of inGroups(tx, rows, mostBytesOf)) {
      const values = tuples(group);
      if (!fitsAlone(tx, values)) {
        const reason = because('overPacket');
        const message = `A row of ${table.name} is ${reason.en}.`;
        throw new RowRefused(message, PACKET_TOO_LARGE, '', reason, { system, table: table.name });
      }
      await tx.run(`INSERT INTO ${quoteName(table.name)} (${namesOf(table).join(',')}) VALUES ${values}${ending}`);
    }
  }

  return {
    read(table, by, values, lock) {
      const start = `SELECT ${namesOf(table).join(',')} FROM ${quoteName(table.name)}`;
      return select(among(by, values).map((condition) => `${start} WHERE ${condition}${lock ? ' FOR UPDATE' : ''}`));
    },

    async insert(table, rows) {
      if (!(await loadInBulk(tx, { table: table.name, columns: table.columns }, rows))) await write(table, rows);
    },

    /** The key is set too. So where another unique key leads to another row, that is an error. */
    update: (table, rows) => write(table, rows, ` ON DUPLICATE KEY UPDATE ${renewing(...namesOf(table))}`),

    async remove({ name, key }, keys) {
      for (const condition of among(key, keys)) await tx.run(`DELETE FROM ${quoteName(name)} WHERE ${condition}`);
    },

    async summarise(table, bills) {
      const cells = namesOf(table).map((name) => `IFNULL(CAST(${name} AS BINARY), 0x00)`);
      const sql = `SELECT COUNT(*), SUM(CRC32(CONCAT_WS(0x1f, ${cells.join(',')}))) FROM ${quoteName(table.name)}`;
      const parts = await select(
        bills ? among(table.bill, bills).map((condition) => `${sql} WHERE ${condition}`) : [sql],
      );
      return {
        rows: parts.reduce((rows, [count]) => rows + Number(count), 0),
        sum: parts.reduce((sum, [, part]) => sum + BigInt(part ?? 0), 0n),
      };
    },

    async listBills(table, { after, limit, period }) {
      const bill = quoteName(table.bill.name);
      const bound = (column: ActualColumn | undefined, sign: string, value?: string): string =>
        column && value !== undefined ? ` AND ${quoteName(column.name)} ${sign} ${literalFor(column, value)}` : '';
      const bounds =
        bound(table.bill, '>', after) +
        bound(period?.column, '>=', period?.from) +
        bound(period?.column, '<', period?.to);
      const sql = `SELECT DISTINCT ${bill} FROM ${quoteName(table.name)} WHERE ${bill} IS NOT NULL${bounds}
        ORDER BY ${bill} LIMIT ${limit}`;
      return (await select([sql])).map(([id]) => id!);
    },

    async keysWithoutBill(table) {
      const { name, key, bill } = table;
      const sql = `SELECT ${quoteName(key.name)} FROM ${quoteName(name)}
        WHERE ${quoteName(bill.name)} IS NULL LIMIT ${MOST_KEYS_WITHOUT_BILL}`;
      return (await select([sql])).flatMap(([key]) => key ?? []);
    },
  };
}
