// Which bills a view must add up again: those that a journal names, and all that are tied to them.
import { quoted } from '../../strategies/load/business-views/sql.js';
import type { SourceTable, ViewDataCentre } from '../../strategies/view-model.js';
import type { Session } from '../databases/mysql/database.js';
import type { Entry } from '../journal/store.js';
import { tablesOf } from './lacks.js';
import { listOf, type Bills } from './statements.js';

/** More would not fit in a statement. */
const MOST_BILLS = 10_000;

/** The values that tied these rows to others before they changed. Undefined if the journal does not say. */
export function formerLinks({ linkColumns }: SourceTable, entries: Entry[]): string[] | undefined {
  if (linkColumns.length > 0 && entries.some(({ action, old }) => action === 'removed' && !old)) return undefined;
  return entries.flatMap(({ old }) => linkColumns.flatMap((column) => old?.[column] ?? []));
}

/** Follows the links from bill to bill until no more are found. Undefined if they are too many. */
export async function billsTiedTo(
  tx: Session,
  dataCentre: ViewDataCentre,
  changed: Bills,
  former: string[],
): Promise<Bills | undefined> {
  const bills: Bills = new Map(dataCentre.sources.map(({ form }) => [form, new Set(changed.get(form))]));
  const links = new Set(former);
  const linked = tablesOf({ dataCentres: [dataCentre] }).filter(({ table }) => table.linkColumns.length > 0);
  let asked = { bills: changed, links: [...links] };
  while (asked.links.length > 0 || [...asked.bills.values()].some(({ size }) => size > 0)) {
    const found = { bills: new Map([...bills.keys()].map((form) => [form, new Set<string>()])), links: [] as string[] };
    for (const { source, table } of linked) {
      const columns = [table.billColumn, ...table.linkColumns].map(quoted);
      const selects = columns.flatMap((column, index) => {
        const list = listOf(index === 0 ? (asked.bills.get(source.form) ?? []) : asked.links);
        return list
          ? `SELECT DISTINCT ${columns.join(', ')} FROM ${quoted(table.table)} WHERE ${column} IN (${list})`
          : [];
      });
      if (selects.length === 0) continue;
      const rows = await tx.arrays(`${selects.join(' UNION ')} LIMIT ${MOST_BILLS}`);
      const known = bills.get(source.form)!;
      if (rows.length === MOST_BILLS || known.size + links.size > 2 * MOST_BILLS) return undefined;
      for (const [bill, ...values] of rows.map((row) => row.map((value) => (value === null ? '' : String(value))))) {
        if (!known.has(bill!)) found.bills.get(source.form)!.add(bill!);
        known.add(bill!);
        for (const value of values) if (value && !links.has(value) && links.add(value)) found.links.push(value);
      }
    }
    asked = found;
  }
  return bills;
}
