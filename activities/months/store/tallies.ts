// Each bill's tally, while its proof runs. A bill that is read again takes the place of what it was, so no retry and no
// second look adds anything twice.
import { hash, randomUUID } from 'node:crypto';
import type { Session, Sql, Stored } from '../../databases/mysql/database.js';
import { insertAll, literal, renewing, tuple } from '../../databases/mysql/statements.js';
import { inPages } from '../../runtime/collections.js';
import type { BillTally } from './model.js';

export interface TalliedBill {
  key: string;
  /** How many were compared. */
  rows: number;
  /** Of Kingdee's rows in the month, if it has any. */
  digest: string | null;
  kingdee: BillTally;
  table: BillTally;
}

type Key = BillTally[number][0];
/** Many bills share a key, so a part holds a short id in its place. */
type StoredPart = [id: string, lines: number, sums: BillTally[number][2]];

const AT_ONCE = 5000;
/** So that a piece fits in a statement. */
const IN_A_PIECE = 200;
/** The piece of a row that holds no bill, but the keys of some ids. */
const KEYS = -1;

const pieceOf = (items: unknown[], piece: number): string =>
  JSON.stringify(items.slice(piece * IN_A_PIECE, (piece + 1) * IN_A_PIECE));

export async function saveTallies(tx: Session, job: string, bills: TalliedBill[]): Promise<void> {
  const ids = new Map<Key, string>();
  const idOf = (key: Key): string =>
    ids.get(key) ?? ids.set(key, hash('sha256', JSON.stringify(key), 'base64').slice(0, 14)).get(key)!;
  const stored = (tally: BillTally): StoredPart[] => tally.map(([key, lines, sums]) => [idOf(key), lines, sums]);

  const values = bills.flatMap(({ key, rows, digest, kingdee, table }) => {
    const sides = [stored(kingdee), stored(table)];
    const pieces = Math.ceil(Math.max(kingdee.length, table.length, 1) / IN_A_PIECE);
    return Array.from({ length: pieces }, (_, piece) => {
      const [inKingdee, inTable] = sides.map((parts) => pieceOf(parts, piece));
      return tuple([job, key, piece, pieces, rows, digest, inKingdee!, inTable === inKingdee ? null : inTable!]);
    });
  });
  const keys = [...ids];
  for (let piece = 0; piece * IN_A_PIECE < keys.length; piece++) {
    values.push(tuple([job, randomUUID(), KEYS, 0, 0, null, pieceOf(keys, piece), null]));
  }
  const columns = ['pieces', 'row_count', 'digest', 'in_kingdee', 'in_table'];
  const into = `INSERT INTO kdflow_proof_bill (job, bill, piece, ${columns.join(', ')})`;
  await insertAll(tx, into, values, renewing(...columns));
}

/** A few at a time, in the order of the bills' keys. Parts with equal keys share one array for it. */
export async function* readTallies(db: Sql, job: string): AsyncGenerator<TalliedBill[]> {
  const select = (rest: string): Promise<Stored[][]> =>
    db.arrays(
      `SELECT bill, pieces, row_count, digest, in_kingdee, in_table FROM kdflow_proof_bill WHERE job = ${literal(job)} AND ${rest}`,
    );
  const rowsOf = (piece: number, atOnce: number): AsyncGenerator<Stored[][]> =>
    inPages(atOnce, (size, last) =>
      select(`${last ? `bill > ${literal(last[0])}` : 'TRUE'} AND piece = ${piece} ORDER BY bill LIMIT ${size}`),
    );

  const keys = new Map<string, Key>();
  for await (const rows of rowsOf(KEYS, AT_ONCE / 50)) {
    for (const [key, id] of rows.flatMap((row) => JSON.parse(String(row[4])) as [Key, string][])) keys.set(id, key);
  }
  const tallyIn = (json: Stored | undefined): BillTally =>
    (JSON.parse(String(json)) as StoredPart[]).map(([id, lines, sums]) => [keys.get(id)!, lines, sums]);
  function sidesIn([, , , , inKingdee, inTable]: Stored[]): Pick<TalliedBill, 'kingdee' | 'table'> {
    const kingdee = tallyIn(inKingdee);
    return { kingdee, table: inTable === null ? kingdee : tallyIn(inTable) };
  }

  for await (const firsts of rowsOf(0, AT_ONCE)) {
    const bills: TalliedBill[] = [];
    for (const first of firsts) {
      const [key, pieces, rows, digest] = first as string[];
      const bill = { key: key!, rows: Number(rows), digest: digest!, ...sidesIn(first) };
      // An earlier reading may have left more pieces than the last one made.
      const rest = Number(pieces) > 1 ? await select(`bill = ${literal(key)} AND piece > 0 AND piece < ${pieces}`) : [];
      for (const { kingdee, table } of rest.map(sidesIn)) {
        Object.assign(bill, { kingdee: bill.kingdee.concat(kingdee), table: bill.table.concat(table) });
      }
      bills.push(bill);
    }
    yield bills;
  }
}
