import type { Push, PushedColumn, Strategy } from '../model.js';
import { sameName, suggest, under, type Report } from '../problems.js';
import type { PushSettings } from '../schema/strategy-schema.js';
import { findColumn } from './columns.js';
import { sharedName } from './data-centres.js';

/** `mirror` is undefined if it has been reported. */
export function buildPush(
  settings: PushSettings,
  mirror: Strategy | undefined,
  report: Report,
): Pick<Push, 'kind' | 'mirror' | 'to' | 'condition' | 'header' | 'lines'> {
  const { from, to, view } = settings;
  if (mirror && mirror.kind !== 'mirror') report(['from'], `${from} has no table to send. Name a mirror.`);
  if (mirror?.kind !== 'mirror') return { kind: 'push', mirror: from, to, header: [] };
  if (!mirror.journal) report(['from'], `A push follows the journal, and ${from} has none. Remove its journal: false.`);

  const views = Object.keys(mirror.views);
  const followed =
    view === undefined
      ? undefined
      : views.find((name) => sameName(name, view) || (mirror.group && sameName(sharedName(mirror, name), view)));
  if (view !== undefined && !followed) report(['view'], `${from} has no view ${view}. ${suggest(view, views)}`);

  const chosen = Object.entries(settings.columns ?? Object.fromEntries(mirror.columns.map(({ name }) => [name, name])));
  if (chosen.length === 0) report(['columns'], 'Name at least one column, or remove the key to send them all.');
  const columns = chosen.flatMap(([name, typed]): PushedColumn[] => {
    const found = findColumn(mirror.columns, typed, under(report, 'columns', name));
    return found ? [{ name, column: found.name, type: found.type }] : [];
  });
  const isOnHeader = ({ column }: PushedColumn): boolean => mirror.header.includes(column);
  return {
    ...{ kind: 'push', mirror: from, to },
    ...(followed && { condition: mirror.views[followed] }),
    header: columns.filter(isOnHeader),
    ...(mirror.source.lineKey && { lines: columns.filter((column) => !isOnHeader(column)) }),
  };
}
