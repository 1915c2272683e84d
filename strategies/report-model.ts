// A report's model, and the placeholders in it that stand for one period, and for one book or organisation.
import { DateTime } from 'luxon';

/** Galaxy has no older books. */
export const EARLIEST_PERIOD = '2010-01';

export const PLACEHOLDERS = {
  period: ['{year}', '{period}', '{firstDay}', '{lastDay}'],
  book: ['{book}'],
  organisation: ['{org}', '{orgId}', '{policy}'],
};
const PLACEHOLDER = /\{[A-Za-z]+\}/g;

/** Those of one kind, or else every word in braces. They are in lower case. */
export function placeholdersIn(model: unknown, kind?: keyof typeof PLACEHOLDERS): string[] {
  const used = new Set(JSON.stringify(model).toLowerCase().match(PLACEHOLDER));
  return [...used].filter((name) => !kind || PLACEHOLDERS[kind].some((known) => known.toLowerCase() === name));
}

/** `period` is `YYYY-MM`. `code`, `id` and `policy` are those of a book or an organisation. */
export function fillModel(
  model: object,
  period?: string,
  { code, id, policy }: { code?: string; id?: string; policy?: string } = {},
): object {
  const month = period ? DateTime.fromISO(period, { zone: 'utc' }) : undefined;
  const values: Record<string, unknown> = {
    '{year}': month?.year,
    '{period}': month?.month,
    '{firstday}': month?.toISODate(),
    '{lastday}': month?.endOf('month').toISODate(),
    ...{ '{book}': code, '{org}': code, '{orgid}': id, '{policy}': policy },
  };
  const fill = (text: string): string => text.replace(PLACEHOLDER, (name) => String(values[name.toLowerCase()]));
  return JSON.parse(JSON.stringify(model), (_, value: unknown) =>
    typeof value === 'string' ? fill(value) : value,
  ) as object;
}
