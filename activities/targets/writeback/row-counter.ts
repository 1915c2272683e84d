// The ledger has only the bills that kdflow wrote, so a write-back is counted by a list of every audited bill.
import { ALL_ROWS } from '../../hub/unsettled.js';
import { countOf, type Session } from '../../databases/mysql/database.js';
import { literal, runForLists } from '../../databases/mysql/statements.js';
import { keyConditions, tableCounter } from '../row-counter.js';
import type { RowCounter, Target } from '../target.js';
import type { BillStatus } from './bills.js';
import { billsOnceCleared, readStamps, type LedgerScope } from './ledger.js';

const BILLS_AT_ONCE = 10_000;
const keyLiteral = (key: string): string => String(BigInt(key));

export async function noteAudited(
  tx: Session,
  { columnId }: LedgerScope,
  bills: Pick<BillStatus, 'id' | 'audited'>[],
): Promise<void> {
  const ids = (audited: boolean): string[] =>
    bills.filter((bill) => bill.audited === audited).map(({ id }) => keyLiteral(id));
  const rows = ids(true).map((id) => `(${literal(columnId)},${id})`);
  await runForLists(tx, rows, (list) => `INSERT IGNORE INTO kdflow_audited_bill (place, bill) VALUES ${list}`);
  await runForLists(
    tx,
    ids(false),
    (list) => `DELETE FROM kdflow_audited_bill WHERE place = ${literal(columnId)} AND bill IN (${list})`,
  );
}

/** Those of a few bills that are on the list. */
export async function listedAsAudited(tx: Session, { columnId }: LedgerScope, ids: string[]): Promise<Set<string>> {
  const where = `place = ${literal(columnId)} AND bill IN (${ids.map(keyLiteral).join()})`;
  return new Set(
    (await tx.arrays(`SELECT bill FROM kdflow_audited_bill WHERE ${where}`)).map(([bill]) => String(bill)),
  );
}

export function writebackRowCounter(
  tx: Session,
  ledgerScope: LedgerScope,
  listLedger: Target['listBills'],
): RowCounter<BillStatus[]> {
  const where = `place = ${literal(ledgerScope.columnId)}`;
  const counted = { table: 'kdflow_audited_bill', where, bill: 'bill', keyLiteral, watched: [] };
  const note = (ids: Iterable<string>, audited: boolean): Promise<void> =>
    noteAudited(
      tx,
      ledgerScope,
      Array.from(ids, (id) => ({ id, audited })),
    );
  return {
    ...tableCounter(tx, counted),
    fields: [],
    countRows: (enough = Number.MAX_SAFE_INTEGER) =>
      countOf(tx, `SELECT COUNT(*) FROM (SELECT 1 FROM kdflow_audited_bill WHERE ${where} LIMIT ${enough}) counted`),
    async listBills(scope) {
      // Only the ledger knows when a bill last changed.
      if (scope.from) return listLedger(scope);
      const conditions = [where, ...keyConditions(counted, scope)].join(' AND ');
      const rows = await tx.arrays(
        `SELECT bill FROM kdflow_audited_bill WHERE ${conditions} ORDER BY bill LIMIT ${BILLS_AT_ONCE}`,
      );
      const bills = rows.map(([key]) => ({ key: String(key) }));
      return { bills, next: bills[BILLS_AT_ONCE - 1]?.key };
    },
    countsIn: (bills) => new Map(bills.filter(({ audited }) => audited).map(({ id }) => [id, { [ALL_ROWS]: 1 }])),
    async learn(ids, given, from) {
      const recent = new Set(given.flatMap((bill) => (bill.audited && (bill.changedAt ?? '') >= from ? bill.id : [])));
      const due = new Set([...ids.filter((id) => recent.has(id)), ...(await billsOnceCleared(tx, ledgerScope, ids))]);
      // Those that are due are listed when they are written. Until then every count shows them.
      await note(
        ids.filter((id) => !due.has(id)),
        true,
      );
      return [...due];
    },
    async forget(ids) {
      const written = new Set((await readStamps(tx, ledgerScope, 'bill', ids)).map(({ bill }) => bill));
      await note(
        ids.filter((id) => !written.has(id)),
        false,
      );
      return written;
    },
  };
}
