// The source of each step of a strategy. A new kind of source is added here, and no workflow changes.
import { AUDIT_GATE } from '../../strategies/load/writeback.js';
import type { Mirror, SourceQuery, Writeback } from '../../strategies/model.js';
import type { Systems } from '../systems.js';
import { cosmicSource } from './cosmic/source.js';
import { galaxySource } from './galaxy/source.js';
import { listSource } from './keyed/list.js';
import { reportSource } from './keyed/report.js';
import type { Source, SourceContext } from './source.js';

export function queryOf(strategy: Mirror | Writeback, step: number): SourceQuery {
  return strategy.kind === 'mirror' ? strategy.source : strategy.steps[step]!.source;
}

/** Whether a sync can ask for less than everything. */
export const isIncremental = (query: SourceQuery): boolean =>
  query.changeDates.length > 0 || (query.type === 'report' && query.periods !== undefined);

/** Every bill that the Kingdee user may see. A Cosmic API has no filter apart from its own. */
export function unfilteredSourceOf(
  systems: Systems,
  strategy: Mirror | Writeback,
  step: number,
  context: SourceContext,
): Source {
  const query = queryOf(strategy, step);
  if (query.type === 'list')
    return listSource(systems.galaxy(strategy.from), { ...query, conditions: [] }, context, []);
  if (query.type !== 'galaxy') return sourceOf(systems, strategy, step, context);
  const client = systems.galaxy(strategy.from);
  return galaxySource(client, { ...query, conditions: [] }, client.connection.pageSize, context);
}

export function sourceOf(systems: Systems, strategy: Mirror | Writeback, step: number, context: SourceContext): Source {
  const query = queryOf(strategy, step);
  const text = textFieldsOf(strategy, step);
  if (query.type === 'galaxy') {
    const client = systems.galaxy(strategy.from);
    const open = (conditions: string[]): Source =>
      galaxySource(client, { ...query, conditions }, client.connection.pageSize, context, text);
    if (strategy.kind === 'mirror') return open(query.conditions);
    // That no bill is audited is no sign of a lost permission.
    const ofAnyStatus = open(query.conditions.filter((condition) => !AUDIT_GATE.includes(condition)));
    return { ...open(query.conditions), isEmpty: () => ofAnyStatus.isEmpty() };
  }
  if (query.type === 'list') return listSource(systems.galaxy(strategy.from), query, context, text);
  if (query.type === 'report') return reportSource(systems.galaxy(strategy.from), query, context, text);
  const dates = strategy.kind === 'mirror' ? strategy.columns.filter(({ type }) => type.startsWith('date')) : [];
  return cosmicSource(systems.cosmic(strategy.from), query, context, { dates: dates.map(({ from }) => from), text });
}

/** The fields in which a mask could pass for a value. Any other type of column refuses asterisks by itself. */
export function textFieldsOf(strategy: Mirror | Writeback, step: number): string[] {
  if (strategy.kind === 'writeback') return [...new Set([strategy.steps[step]!.sId, strategy.steps[step]!.number])];
  const text = strategy.columns.filter(({ type, lookup, codeMap }) => type.endsWith('text') || lookup || codeMap);
  return [...new Set(text.map(({ from }) => from))];
}
