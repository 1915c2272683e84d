// Which bills the old table is meant to hold: by the filter that was given, or else by what the table itself shows.
import { organisationColumns } from '../../../strategies/load/totals.js';
import { checkFilter, filterInMysql } from '../../../strategies/schema/conditions.js';
import type { Sql } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import type { Value } from '../../targets/mysql/values.js';
import { joinTerms, splitFilter } from '../qeasy/filter.js';
import type { Comparison, Row } from './model.js';
import type { Plan } from './plan.js';

export interface OldFilter {
  terms: string[];
  /** On the mirror's columns. */
  sql: string;
}

/** `typed` may be a scheme's FilterString as it is. An empty one means that the old tool has no filter. */
export async function readOldFilter(hub: Sql, plan: Plan, typed: string): Promise<OldFilter> {
  function refuse(problem: string): never {
    throw new Fault('BadRequest', `--filter: ${problem}`);
  }
  const { terms } = splitFilter(typed) ?? refuse("Remove Qeasy's placeholders, and give the conditions that remain.");
  let filter = joinTerms(terms);
  try {
    filter = checkFilter(filter);
  } catch (error) {
    refuse((error as Error).message);
  }
  function columnFor(field: string): string {
    const at = plan.holding(field) ?? refuse(`${plan.mirror.name} has no column for ${field}. Add one, and apply.`);
    const { name, type, from } = plan.columns[at]!;
    // Kingdee has a blank or 0 where the mirror has NULL, but not through an empty reference.
    const blank = from.includes('.') ? undefined : type === 'id' ? '0' : type.endsWith('text') ? "''" : undefined;
    return blank ? `COALESCE(${quoteName(name)}, ${blank})` : quoteName(name);
  }
  const sql = filter ? filterInMysql(filter, columnFor, refuse) : 'TRUE';
  const trial = hub.arrays(`SELECT (${sql}) IS TRUE FROM ${quoteName(plan.mirror.table)} LIMIT 0`);
  const fault = await orFault(trial, ({ kind }) => kind === 'Config');
  if (fault instanceof Fault) refuse('This is not a condition. Check its spelling.');
  return { terms, sql };
}

export interface Scope {
  sawMirror(row: Row, isMatched: boolean): void;
  /** An old row that differs from the mirror's, or has none there. */
  sawOld(row: Row, mirror?: Row): void;
  /** The rest is for when every row has been seen. */
  belongs(row: Row): boolean;
  leftOut(): Comparison['seemsLeftOut'];
}

/** One or two bills that are missing may be chance. */
const BILLS_TO_SHOW_A_FILTER = 3;
/** A bill with these has never been audited. */
const NEVER_AUDITED = ['Z', 'A'];
export const isNeverAudited = (status: Value): boolean => NEVER_AUDITED.includes(status!);

/** It goes by the status, the organisation, the bill type and the first month. */
export function watchScope(plan: Plan, monthOf: (row: Row) => Value): Scope {
  const { columns, mirror, status } = plan;
  const hasStatus = plan.isPaired(status?.at);
  const isAudited = (row: Row): boolean => !status || row[status.at] === status.audited;
  const billAt = plan.holding(mirror.source.billKey)!;
  const [organisation] = organisationColumns(columns, mirror.orgField);
  const billType = columns.find(({ from }) => /^FBillType(ID)?\.FNumber$/i.test(from));
  const kinds = [organisation?.[0], billType?.name].flatMap((name) => {
    const at = columns.findIndex((column) => column.name === name);
    return at < 0 ? [] : [{ column: name!, of: (row: Row): Value => row[at]! }];
  });
  const date = columns[plan.holding(mirror.businessDate) ?? -1]?.name;
  const watched = [...kinds, ...(date ? [{ column: date, of: monthOf }] : [])].map((kind) => ({
    ...kind,
    held: new Set<Value>(),
    missing: new Map<Value, Set<Value>>(),
  }));
  // A matched row whose old status differs is seen twice, and then counts by the old one.
  let unaudited = 0;
  let leftOut: Comparison['seemsLeftOut'] | undefined;

  function findLeftOut(): Comparison['seemsLeftOut'] {
    const found = watched.flatMap(({ column, held, missing }): Comparison['seemsLeftOut'] => {
      const never = [...missing].filter(([value]) => value !== null && !held.has(value) && held.size > 0);
      if (column !== date) {
        const many = never.filter(([, bills]) => bills.size >= BILLS_TO_SHOW_A_FILTER);
        return many.map(([value]) => ({ column, test: '=', value: value! }));
      }
      const first = [...held].filter(Boolean).sort()[0] ?? '';
      const before = never.reduce((sum, [month, bills]) => sum + (month! < first ? bills.size : 0), 0);
      return before >= BILLS_TO_SHOW_A_FILTER ? [{ column, test: '<', value: `${first}-01` }] : [];
    });
    if (!status || unaudited > 0) return found;
    return [{ column: columns[status.at]!.name, test: '<>', value: status.audited ?? '' }, ...found];
  }

  const scope: Scope = {
    sawMirror(row, isMatched) {
      if (isMatched && !isAudited(row) && (hasStatus || isNeverAudited(row[status!.at]!))) unaudited++;
      for (const { of, held, missing } of watched) {
        const value = of(row);
        if (isMatched) held.add(value);
        else if (isAudited(row) && !held.has(value)) {
          const bills = missing.get(value) ?? missing.set(value, new Set()).get(value)!;
          if (bills.size < BILLS_TO_SHOW_A_FILTER) bills.add(row[billAt]!);
        }
      }
    },
    sawOld(row, ofMirror) {
      if (hasStatus) unaudited += Number(!isAudited(row)) - Number(ofMirror !== undefined && !isAudited(ofMirror));
    },
    leftOut: () => (leftOut ??= findLeftOut()),
    belongs: (row) =>
      !scope.leftOut().some(({ column, test, value }) => {
        const own = row[columns.findIndex(({ name }) => name === column)]!;
        return test === '=' ? own === value : test === '<>' ? own !== value : own !== null && own < value;
      }),
  };
  return scope;
}
