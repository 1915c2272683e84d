import type { Column, Totals } from '../model.js';
import { under, type Report } from '../problems.js';
import type { TotalsSettings } from '../schema/totals-schema.js';
import { findColumn } from './columns.js';

export function buildTotals(settings: TotalsSettings | undefined, columns: Column[], report: Report): Totals {
  const named = (names: string[], report: Report): string[] =>
    names.flatMap((name) => findColumn(columns, name, report)?.name ?? []);
  const sums = Object.entries(settings?.sums ?? {}).flatMap(([column, within]) =>
    within
      ? named([column], under(report, 'sums')).map(
          (name) => [name, named(within, under(report, 'sums', column))] as const,
        )
      : [],
  );
  return { by: named(settings?.by ?? [], under(report, 'by')), sums: Object.fromEntries(sums) };
}
