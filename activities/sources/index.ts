// The source of each step of a strategy. A new kind of source is added here, and no workflow changes.
import { sourceOfStep, withoutAuditGate } from '../../strategies/load/writeback.js';
import type { Mirror, SourceQuery, Writeback, WritebackStep } from '../../strategies/model.js';
import { Fault } from '../runtime/fault.js';
import type { Systems } from '../systems.js';
import type { Adapter, FieldKinds } from './adapter.js';
import { apiAdapter } from './cosmic/adapter.js';
import { formAdapter } from './galaxy/adapter.js';
import { listAdapter, reportAdapter } from './keyed/adapters.js';
import type { AuditedSource, Source, SourceContext } from './source.js';

const NO_KINDS: FieldKinds = { text: [], dates: [] };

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

/** Every bill that the Kingdee user may see. A report's model and a Cosmic API's inputs stay. */
export function unfilteredSourceOf(
  systems: Systems,
  strategy: Mirror | Writeback,
  step: number,
  context: SourceContext,
): Source {
  const query = queryOf(strategy, step);
  const open = (lifted: SourceQuery): Source => adapterOf(systems, strategy, step, lifted).open(context, NO_KINDS);
  if ('conditions' in query) return open({ ...query, conditions: [] });
  return 'only' in query ? open({ ...query, only: [] }) : sourceOf(systems, strategy, step, context);
}

export function sourceOf(systems: Systems, strategy: Mirror | Writeback, step: number, context: SourceContext): Source {
  const kinds = fieldKindsOf(strategy, step);
  return strategy.kind === 'mirror'
    ? adapterOf(systems, strategy, step).open(context, kinds)
    : auditedSourceOf(systems, strategy, strategy.steps[step]!, context.signal, kinds.text);
}

/** `text` are the fields in which asterisks are told from a mask, which costs calls. */
export function auditedSourceOf(
  systems: Systems,
  strategy: Writeback,
  step: WritebackStep,
  signal?: AbortSignal,
  text: string[] = [],
): AuditedSource {
  const { source: query } = step;
  // Were a lost sId taken for a blank one, every number would be withdrawn.
  function refuseAbsent(fields: string[]): never {
    const problem = `No row of ${sourceOfStep(step)} has ${fields.join(' or ')}, which ${step.name} needs.`;
    throw new Fault('BadQuery', `${problem} Have Kingdee give that field, or name another.`);
  }
  const context = { signal, absentFields: [], rememberAbsent: refuseAbsent };
  const open = (asked: SourceQuery): Source =>
    adapterOf(systems, strategy, strategy.steps.indexOf(step), asked).open(context, { text, dates: query.changeDates });
  const ofAnyStatus = open(withoutAuditGate(query));
  return {
    ...open(query),
    ofAnyStatus,
    // That no bill is audited is no sign of a lost permission.
    isEmpty: () => ofAnyStatus.isEmpty(),
    numberedBy: (field) => open({ ...query, billNumber: field }),
  };
}

/** Any type of column but text refuses asterisks by itself. */
export function fieldKindsOf(strategy: Mirror | Writeback, step: number): FieldKinds {
  if (strategy.kind === 'writeback')
    return { text: [...new Set([strategy.steps[step]!.sId, strategy.steps[step]!.number])], dates: [] };
  const text = strategy.columns.filter(({ type, lookup, codeMap }) => type.endsWith('text') || lookup || codeMap);
  const dates = strategy.columns.filter(({ type }) => type.startsWith('date'));
  return { text: [...new Set(text.map(({ from }) => from))], dates: dates.map(({ from }) => from) };
}
