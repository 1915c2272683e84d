// A mirror is counted by its table's real rows.
import { codeColumn } from '../../../strategies/load/columns.js';
import type { Mirror } from '../../../strategies/model.js';
import type { RowCounts } from '../../hub/unsettled.js';
import type { Session, Stored } from '../../databases/mysql/database.js';
import type { State } from '../../sources/source.js';
import { addRows, tableCounter } from '../row-counter.js';
import type { RowCounter, Target } from '../target.js';
import { storedCode, type LaidColumn, type Layout } from './layout.js';
import { groupBy } from '../../runtime/collections.js';
import type { MappedBill } from './map-page.js';
import { keyLiteral } from './table.js';
import { toValue, Unfit } from './values.js';

interface Page {
  bills: MappedBill[];
}

/** Through a code map, one stored value can stand for several of Kingdee's codes. */
function statesOf(column: LaidColumn): (stored: Stored | undefined) => State | undefined {
  let listed: Map<unknown, string[]> | undefined;
  const states = new Map<Stored | undefined, State | undefined>();
  function stateOf(stored: Stored | undefined): State | undefined {
    const value = toValue(stored?.toString() ?? null, column.type);
    if (value === null || value instanceof Unfit) return undefined;
    listed ??= groupBy(Object.keys(column.codeMap?.codes ?? {}), (code) => storedCode(column, code));
    const codes = [...new Set([...(listed.get(value) ?? []), value])].filter(
      (code) => storedCode(column, code) === value,
    );
    return codes.length > 0 ? { field: column.from, value, codes } : undefined;
  }
  return (stored) => (states.has(stored) ? states : states.set(stored, stateOf(stored))).get(stored);
}

export function mirrorRowCounter(
  tx: Session,
  mirror: Mirror,
  layout: Layout,
  { listBills, countRows }: Pick<Target, 'listBills' | 'countRows'>,
  unreadFields: string[],
): RowCounter<Page> {
  const billKey = layout.columns[layout.billKey]!;
  // A field that Kingdee does not give cannot be counted by.
  const fields = mirror.watch.filter((field) => !unreadFields.includes(field));
  const watched = fields.map((field) => {
    const laid = codeColumn(layout.columns, field)!;
    return { field, laid, column: laid.name, position: layout.columns.indexOf(laid), stateOf: statesOf(laid) };
  });

  function countsOfBill({ rows }: MappedBill): RowCounts {
    const counts: RowCounts = {};
    for (const row of rows) {
      const states = watched.map(({ position, stateOf }) => stateOf(row[position]));
      addRows(counts, states);
    }
    return counts;
  }

  return {
    ...tableCounter(tx, {
      table: mirror.table,
      bill: billKey.name,
      keyLiteral: (key) => keyLiteral(billKey, key),
      watched,
    }),
    ...{ fields, listBills, countRows },
    stateOf(field, code) {
      const { laid, stateOf } = watched[fields.indexOf(field)]!;
      return stateOf(storedCode(laid, code));
    },
    countsIn: ({ bills }) => new Map(bills.map((bill) => [bill.key, countsOfBill(bill)])),
  };
}
