// The line numbers of rows that the hub knows only by their ids.
import type { Strategy } from '../../../strategies/model.js';
import type { Database } from '../../databases/mysql/database.js';
import { nameRow, namingOf } from '../../display/rows.js';
import { layoutOf, requireShape } from '../../targets/mysql/layout.js';
import { wholeRows } from '../../targets/mysql/whole-rows.js';

const TIME_FOR_THE_TABLE = 2000;

/** By row key. It lacks a row that never reached the table, and all of them while the table does not answer. */
export async function readRowNames(
  hub: Database,
  mirror: Strategy,
  rowKeys: string[],
): Promise<Map<string, string | null>> {
  if (mirror.kind !== 'mirror' || rowKeys.length === 0) return new Map();
  const rows = await hub
    .lane(mirror.name, AbortSignal.timeout(TIME_FOR_THE_TABLE))
    .transaction(async (tx) => {
      const shape = await requireShape(tx, mirror);
      return wholeRows(tx, mirror, shape, layoutOf(mirror, shape)).withKeys(rowKeys);
    })
    .catch(() => []);
  const naming = namingOf(mirror);
  return new Map(rows.map(({ rowKey, cells }) => [rowKey, nameRow(naming, cells)]));
}
