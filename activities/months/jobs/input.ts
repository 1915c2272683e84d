// Reads what a request says about months: which one, of which strategy, and how it is grouped.
import { DateTime } from 'luxon';
import { parseMonth } from '../../../strategies/dates.js';
import type { Mirror, Strategy } from '../../../strategies/model.js';
import { sameName, suggest } from '../../../strategies/problems.js';
import { ofMonths } from '../../contract/catalogue/refusals.js';
import type { Window } from '../../contract/ranges.js';
import { refusal } from '../../runtime/fault.js';

export type DatedMirror = Mirror & { businessDate: string };

const isDated = (strategy: Strategy): strategy is DatedMirror =>
  strategy.kind === 'mirror' && strategy.businessDate !== undefined;

/** The columns of the accounting year and period, in a table that has these in place of a business date. */
export function periodColumns({ columns, businessDate }: Mirror): string[] | undefined {
  const found = ['FYear', 'FPeriod'].flatMap(
    (field) => columns.find(({ from, codeMap, lookup }) => sameName(from, field) && !codeMap && !lookup)?.name ?? [],
  );
  return businessDate === undefined && found.length === 2 ? found : undefined;
}

/** Whether each of its rows belongs to a month, so that a month of it can be closed. */
export const hasMonths = (mirror: Mirror): boolean => (mirror.businessDate ?? periodColumns(mirror)) !== undefined;

/** One with sums and no months, such as the stock on hand, is proved as it stands. */
export const isProvable = (strategy: Strategy): strategy is Mirror =>
  strategy.kind === 'mirror' && (hasMonths(strategy) || Object.keys(strategy.totals.sums).length > 0);

export const requireProvable = (strategy: Strategy): Mirror =>
  isProvable(strategy) ? strategy : requireDated(strategy);

/** By Kingdee's calendar. */
export const isOver = (month: string, zone: string): boolean =>
  month < DateTime.now().setZone(zone).toISODate()!.slice(0, 7);

export function requireDated(strategy: Strategy): DatedMirror {
  if (isDated(strategy)) return strategy;
  throw strategy.kind === 'mirror'
    ? refusal(ofMonths.undated(strategy.name), 'Name the field in its config, as in businessDate: FDate.')
    : refusal(ofMonths.noTable(strategy.name));
}

export function readMonth(text: string | undefined): string {
  if (text === undefined) throw refusal(ofMonths.unnamed);
  try {
    return parseMonth(text.slice(0, 100));
  } catch (error) {
    throw refusal(ofMonths.unreadable((error as Error).message));
  }
}

export function windowOfMonth(month: string): Window {
  const start = DateTime.fromISO(`${month}-01`, { zone: 'utc' });
  const [from, to] = [start, start.plus({ months: 1 })].map((day) => `${day.toISODate()} 00:00:00`);
  return { from, to };
}

/** A column goes by its name, its label or its field. */
export function readGrouping({ name, columns }: Mirror, typed: string | string[]): string[] {
  const words = [typed].flat().flatMap((list) => list.split(/[,，、]/));
  const found = words
    .map((word) => word.trim())
    .filter(Boolean)
    .map((word) => {
      const column = (['name', 'label', 'from'] as const)
        .map((key) => columns.find((known) => sameName(known[key] ?? '', word)))
        .find(Boolean);
      if (column) return column.name;
      const names = columns.map((known) => known.name);
      throw refusal(ofMonths.noColumn(name, word), suggest(word.slice(0, 100), names));
    });
  if (found.length === 0) throw refusal(ofMonths.noGrouping);
  return [...new Set(found)];
}
