// Changes to a closed month that became dead letters. They are in no journal, since the table still has the old values.
import type { Mirror } from '../../../strategies/model.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { Database } from '../../databases/mysql/database.js';
import { quoteName, rowsForLists } from '../../databases/mysql/statements.js';
import { fromUtc, toUtc } from '../../hub/runs.js';
import type { Cells } from '../../journal/store.js';
import { groupBy } from '../../runtime/collections.js';
import { columnsHolding, requireShape } from '../../targets/mysql/layout.js';
import { planTotals } from '../jobs/totals.js';
import { monthTest } from '../store/in-month.js';
import type { Close } from '../store/model.js';

export interface UnwrittenChange {
  bill: string;
  billNumber: string | null;
  reason: Text;
  /** The column that refused it, and one of the values. */
  column: string | null;
  value: string | null;
  /** When the last of its rows was refused, in epoch milliseconds. */
  seenAt: number;
  /** The table has no row of the bill, so it may belong to another month. */
  isNew: boolean;
}

type Letter = Pick<UnwrittenChange, 'bill' | 'billNumber' | 'column' | 'value'> & Text & { at: string };

/** For any of these closes. They are read once for all. */
export async function readUnwritten(
  hub: Database,
  mirror: Mirror,
  strategy: string,
  closes: Close[],
): Promise<(close: Close) => UnwrittenChange[]> {
  if (closes.length === 0) return () => [];
  const letters = await hub.rows<Letter>(
    `SELECT bill, MAX(bill_number) AS billNumber, reason AS en, COALESCE(MAX(reason_zh), reason) AS zh,
      column_name AS \`column\`, MAX(value) AS value, MAX(opened_at) AS at
    FROM kdflow_dead_letter WHERE strategy = ? AND closed_at IS NULL AND kind = 'rejected' AND opened_at >= ?
    GROUP BY bill, reason, column_name ORDER BY bill`,
    [strategy, toUtc(Math.min(...closes.map(({ closed }) => closed.at)))],
  );
  if (letters.length === 0) return () => [];
  const plan = planTotals(mirror, closes[0]!.month);
  const key = columnsHolding(mirror.columns, mirror.source.billKey)[0]!.name;
  const selected = [key, plan.date ?? plan.period ?? []].flat().map(quoteName).join(', ');
  const rows = await hub.lane(mirror.name).transaction(async (tx) => {
    await requireShape(tx, mirror);
    return rowsForLists<Cells>(
      tx,
      letters.map(({ bill }) => bill),
      (list) => `SELECT DISTINCT ${selected} FROM ${quoteName(mirror.table)} WHERE ${quoteName(key)} IN (${list})`,
    );
  });
  const inTable = groupBy(rows, (row) => String(row[key]));
  const changes = letters.map(({ en, zh, at, ...rest }) => ({
    ...rest,
    ...{ reason: { en, zh }, seenAt: fromUtc(at), isNew: !inTable.has(rest.bill) },
  }));
  return ({ month, closed }) => {
    const isInMonth = monthTest<Cells>({ ...plan, month }, (column) => (row) => row[column]);
    return changes.filter(({ bill, seenAt }) => seenAt >= closed.at && (inTable.get(bill)?.some(isInMonth) ?? true));
  };
}
