// A report's model, and the placeholders in it that stand for one period.
import { DateTime } from 'luxon';

/** Galaxy has no older books. */
export const EARLIEST_PERIOD = '2010-01';

export const PLACEHOLDERS = ['year', 'period', 'firstDay', 'lastDay'] as const;
const PLACEHOLDER = /\{[A-Za-z]+\}/g;

export const placeholdersIn = (model: object): string[] => [...new Set(JSON.stringify(model).match(PLACEHOLDER))];

/** `period` is `YYYY-MM`. */
export function fillModel(model: object, period: string): object {
  const month = DateTime.fromISO(period, { zone: 'utc' });
  const values: Record<string, unknown> = {
    '{year}': month.year,
    '{period}': month.month,
    '{firstday}': month.toISODate(),
    '{lastday}': month.endOf('month').toISODate(),
  };
  return JSON.parse(JSON.stringify(model).replace(PLACEHOLDER, (name) => String(values[name.toLowerCase()]))) as object;
}
