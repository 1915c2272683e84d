// The source of each step of a strategy. A new kind of source is added here, and no workflow changes.
import { AUDIT_GATE } from '../../strategies/load/writeback.js';
import type { Mirror, SourceQuery, Writeback } from '../../strategies/model.js';
import type { Systems } from '../systems.js';
import type { Adapter, FieldKinds } from './adapter.js';
import { apiAdapter } from './cosmic/adapter.js';
import { formAdapter } from './galaxy/adapter.js';
import { listAdapter, reportAdapter } from './keyed/adapters.js';
import type { Source, SourceContext } from './source.js';

export function queryOf(strategy: Mirror | Writeback, step: number): SourceQuery {
  return strategy.kind === 'mirror' ? strategy.source : strategy.steps[step]!.source;
}

/** Whether a sync can ask for less than everything. */
export const isIncremental = (query: SourceQuery): boolean =>
  query.changeDates.length > 0 || (query.type === 'report' && query.periods !== undefined);

export function adapterOf(
  systems: Systems,
  strategy: Mirror | Writeback,
  step: number,
  query: SourceQuery = queryOf(strategy, step),
): Adapter {
  switch (query.type) {
    case 'galaxy':
      return formAdapter(systems.galaxy(strategy.from), query);
    case 'list':
      return listAdapter(systems.galaxy(strategy.from), query);
    case 'report':
      return reportAdapter(systems.galaxy(strategy.from), query);
    case 'cosmic':
      return apiAdapter(systems.cosmic(strategy.from), query);
  }
}

/** Every bill that the Kingdee user may see. A report and a Cosmic API have no filter apart from their own. */
export function unfilteredSourceOf(
  systems: Systems,
  strategy: Mirror | Writeback,
  step: number,
  context: SourceContext,
): Source {
  const query = queryOf(strategy, step);
  if (!('conditions' in query)) return sourceOf(systems, strategy, step, context);
  return adapterOf(systems, strategy, step, { ...query, conditions: [] }).open(context, { text: [], dates: [] });
}

export function sourceOf(systems: Systems, strategy: Mirror | Writeback, step: number, context: SourceContext): Source {
  const open = (query?: SourceQuery): Source =>
    adapterOf(systems, strategy, step, query).open(context, fieldKindsOf(strategy, step));
  if (strategy.kind === 'mirror') return open();
  // That no bill is audited is no sign of a lost permission.
  const { source } = strategy.steps[step]!;
  const ofAnyStatus = open({ ...source, conditions: source.conditions.filter((one) => !AUDIT_GATE.includes(one)) });
  return { ...open(), isEmpty: () => ofAnyStatus.isEmpty() };
}

/** Any type of column but text refuses asterisks by itself. */
export function fieldKindsOf(strategy: Mirror | Writeback, step: number): FieldKinds {
  if (strategy.kind === 'writeback')
    return { text: [...new Set([strategy.steps[step]!.sId, strategy.steps[step]!.number])], dates: [] };
  const text = strategy.columns.filter(({ type, lookup, codeMap }) => type.endsWith('text') || lookup || codeMap);
  const dates = strategy.columns.filter(({ type }) => type.startsWith('date'));
  return { text: [...new Set(text.map(({ from }) => from))], dates: dates.map(({ from }) => from) };
}
