// For a copy that no journal can lead: a digest of each bill as it was last read. They lie where a push keeps its own.
import type { Session } from '../databases/mysql/database.js';
import { insertAll, literal, renewing, rowsForLists, runForLists } from '../databases/mysql/statements.js';

/** A bill's digest is the sum of its rows', cut to fit a BIGINT. */
export const DIGEST_BITS = 62;

const of = (strategy: string): string => `kdflow_pushed WHERE strategy = ${literal(strategy)}`;

export async function readBillDigests(tx: Session, strategy: string, bills: string[]): Promise<Map<string, string>> {
  const select = (list: string): string => `SELECT bill, version FROM ${of(strategy)} AND bill IN (${list})`;
  const found = await rowsForLists<{ bill: string; version: string }>(tx, bills, select);
  return new Map(found.map(({ bill, version }) => [bill, String(version)]));
}

/** That of a bill with no rows is dropped. */
export async function saveBillDigests(
  tx: Session,
  strategy: string,
  bills: { key: string; digest?: string }[],
): Promise<void> {
  const rows = bills.flatMap(({ key, digest }) => (digest ? [[strategy, key, digest, '', false]] : []));
  const into = 'INSERT INTO kdflow_pushed (strategy, bill, version, digest, is_removal)';
  await insertAll(tx, into, rows, renewing('version'));
  const gone = bills.flatMap(({ key, digest }) => (digest ? [] : literal(key)));
  await runForLists(tx, gone, (list) => `DELETE FROM ${of(strategy)} AND bill IN (${list})`);
}

/** A query for `suspectUnseen`. `rows` gives the `bill` and the `digest` of each row as it is now, and is run once. */
export const billsWithOtherDigests = (strategy: string, rows: string): string =>
  `SELECT bill FROM (
    SELECT CONVERT(bill USING utf8mb4) COLLATE utf8mb4_bin AS bill, MOD(SUM(digest), ${2n ** BigInt(DIGEST_BITS)}) AS digest
    FROM (${rows}) each_row GROUP BY 1
    UNION ALL SELECT bill, version FROM ${of(strategy)}
  ) both_sides GROUP BY bill HAVING COUNT(*) = 1 OR MIN(digest) <> MAX(digest)`;
