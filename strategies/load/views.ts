// A mirror's views, and the fields that its views and totals cannot do without.
import type { Column, Mirror } from '../model.js';
import { sameName, suggest, under, type Report } from '../problems.js';
import { termsOf, wordsOf } from '../schema/conditions.js';
import type { TableSettings } from '../schema/shared-keys.js';
import { findColumn } from './columns.js';

type Settings = Pick<TableSettings, 'table' | 'columns' | 'views' | 'waive' | 'billAmounts'>;

export const countedView = ({ table }: Pick<Mirror, 'table'>): string => `${table}_counted`;

/** Those that a view selects by name, where it cannot have them all. */
export function columnsOfView(mirror: Mirror, view: string, all: string[]): string[] {
  const leftOut = sameName(view, countedView(mirror)) ? (mirror.billAmounts ?? []) : [];
  return all.filter((name) => !leftOut.some((other) => sameName(other, name)));
}

/** The fields behind these words, also through computed columns. */
export function fieldsBehind({ columns, computed }: Pick<Mirror, 'columns' | 'computed'>, words: string[]): string[] {
  const read = [...words];
  const isRead = ({ name }: Column): boolean => read.some((word) => sameName(word, name));
  // A computed column may read those before it.
  for (const column of computed.toReversed()) if (isRead(column)) read.push(...wordsOf(column.sql));
  return [...new Set(columns.filter(isRead).flatMap(({ from }) => from || []))];
}

/** Of the fields that Kingdee does not give, those that are needed: by anything, or by one view's condition. */
export function unmetNeeds(mirror: Mirror, absent: string[], condition?: string): string[] {
  const read = condition === undefined ? undefined : fieldsBehind(mirror, wordsOf(condition));
  return (mirror.needed ?? []).filter((field) => absent.includes(field) && (read?.includes(field) ?? true));
}

/** A test that cannot be made without a waived field lets the row pass. */
export function withWaivers(mirror: Pick<Mirror, 'columns' | 'computed' | 'waived'>, condition: string): string {
  const isWaived = (sql: string): boolean =>
    fieldsBehind(mirror, wordsOf(sql)).some((field) => mirror.waived?.includes(field));
  if (!isWaived(condition)) return condition;
  return termsOf(condition)
    .map((term) => (isWaived(term) ? `(${term}) IS NOT FALSE` : term))
    .join(' AND ');
}

export function waivedFields({ waive }: Settings, fields: string[], report: Report): string[] {
  const found = waive.flatMap((typed, index) => {
    const field = fields.find((known) => sameName(known, typed));
    if (!field) report(['waive', index], `No column reads the field ${typed}. ${suggest(typed, fields)}`);
    return field ?? [];
  });
  return [...new Set(found)];
}

export function buildViews(
  settings: Settings,
  mirror: Pick<Mirror, 'columns' | 'computed' | 'totals' | 'businessDate' | 'waived'>,
  report: Report,
): Pick<Mirror, 'views' | 'needed' | 'billAmounts'> {
  const all = [...mirror.columns, ...mirror.computed];
  const dropped = Object.keys(settings.columns).filter((name) => !all.some((kept) => sameName(kept.name, name)));
  const isDropped = (name: string): boolean => dropped.some((column) => sameName(column, name));
  const views = new Map<string, string>();
  for (const [template, written] of Object.entries(settings.views)) {
    if (written === null) continue;
    const here = under(report, 'views', template);
    const name = template.replaceAll('{table}', settings.table);
    const condition = written.replaceAll('`{table}`', `\`${settings.table}\``);
    if (!/^[\p{L}\p{N}_$-]{1,64}$/u.test(name))
      here([], `${name} cannot name a view. Use at most 64 letters, digits, _, - and $.`);
    if (views.has(name)) here([], `The view ${name} is given twice. Remove one.`);
    const lacking = dropped.filter((column) => wordsOf(condition).some((word) => sameName(word, column)));
    if (lacking.length > 0) {
      here(
        [],
        `The view ${name} needs the dropped ${lacking.join(' and ')}. Keep the column, rewrite the view, or drop it too with views: { ${name}: null }.`,
      );
    }
    views.set(name, withWaivers(mirror, condition));
  }

  const { totals, businessDate, waived = [] } = mirror;
  const words = [...[...views.values()].flatMap(wordsOf), ...totals.by, ...Object.entries(totals.sums).flat(2)];
  const needed = new Set([...fieldsBehind(mirror, words), ...(businessDate ? [businessDate] : [])]);
  return {
    views: Object.fromEntries(views),
    needed: [...needed].filter((field) => !waived.includes(field)),
    billAmounts: settings.billAmounts.flatMap((name, index) =>
      isDropped(name) ? [] : (findColumn(all, name, under(report, 'billAmounts', index))?.name ?? []),
    ),
  };
}
