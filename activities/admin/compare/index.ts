// Compares another tool's table with a mirror, and gives each difference its reason. It writes to no database.
import type { Mirror } from '../../../strategies/model.js';
import { factsOf } from '../../../strategies/query-facts.js';
import { remarks } from '../../contract/catalogue/compare.js';
import { zoneOf } from '../../contract/times.js';
import { describeMirror } from '../../display/columns.js';
import { readFacts } from '../../hub/facts.js';
import { requireApplied, type AppliedStrategy } from '../../hub/strategies.js';
import { Fault } from '../../runtime/fault.js';
import type { Systems } from '../../systems.js';
import { requireShape } from '../../targets/mysql/layout.js';
import { exact } from './cells.js';
import { openKingdee } from './kingdee.js';
import { isDoubt, REASONS, type Comparison, type Difference, type Reason, type Row, type Suspect } from './model.js';
import { withOldTable, type OldTable, type Whereabouts } from './old-table.js';
import { planComparison, type Choices, type Plan } from './plan.js';
import { explainerOf, statusesOf } from './reasons.js';
import { readOldFilter, watchScope } from './scope.js';
import { openSpool, type Spool } from './spool.js';
import { startTotals, type Totals } from './totals.js';
import { walk } from './walk.js';

export interface Request extends Choices, Whereabouts {
  strategy: string;
  /** The old tool's, as Kingdee takes it. */
  filter?: string;
  /** Is given every difference. */
  list?: Spool<Difference>;
  progress?(stage: 'reading' | 'explaining', rows: number): void;
}

const EXAMPLES = 3;

export const compareTables = (systems: Systems, request: Request): Promise<Comparison> =>
  withOldTable(systems, request, (old) => compare(systems, request, old));

async function compare(systems: Systems, request: Request, old: OldTable): Promise<Comparison> {
  const { hub, config } = systems;
  const applied = await requireApplied(hub, config, request.strategy);
  const mirror = await requireLoaded(systems, applied);
  if (old.db === hub && [mirror.table, `${hub.name}.${mirror.table}`].includes(old.name)) {
    throw new Fault('BadRequest', `${old.name} is the table of ${mirror.name} itself. Name the other tool's table.`);
  }
  const plan = planComparison(mirror, await requireShape(hub, mirror), applied.targetState, old, request);
  const oldFilter = request.filter === undefined ? undefined : await readOldFilter(hub, plan, request.filter);
  const statuses = statusesOf(plan);
  const totals = startTotals(plan, statuses.seemsToCount);
  const scope = watchScope(plan, totals.monthOf);
  const found: Comparison['found'] = {};
  const examples: Difference[] = [];
  let equal = 0;

  const suspects = await openSpool<Suspect>();
  try {
    const walked = await walk(hub, plan, oldFilter?.sql, {
      sawMirror(row, isMatched) {
        scope.sawMirror(row, isMatched);
        totals.sawMirror(row);
      },
      agreed(row, meetsFilter) {
        // Whether the old table should still hold it is known only at the end.
        if (meetsFilter ?? (statuses.counts(row) || !statuses.seemsToCount(row))) return (equal++, totals.agreed(row));
        const spelled = plan.columns.map(({ type }, at) => exact(row[at]!, type));
        suspects.add({ old: spelled, mirror: spelled, meetsFilter });
      },
      suspect(suspect) {
        if (suspect.old && !suspect.is) scope.sawOld(suspect.old, suspect.mirror);
        suspects.add(suspect);
      },
      rest: (rows) => (request.progress?.('reading', rows), suspects.flush()),
    });

    const kingdee = await openKingdee(systems, applied, plan, [...statuses.positions, ...totals.needed]);
    const explain = explainerOf(plan, scope, kingdee);
    let explained = 0;
    for await (const page of suspects.pages()) {
      const answers = await kingdee.about(page.flatMap(({ old, mirror, is }) => (old && !mirror && !is ? [old] : [])));
      for (const suspect of page) {
        const { old: row, mirror: ofMirror } = suspect;
        const answer = row && answers.get(row);
        const { reason, right } = explain(suspect, answer);
        if (!reason) {
          equal++;
          totals.agreed(ofMirror!);
          continue;
        }
        if (typeof answer === 'object')
          for (const at of kingdee.asked) if (!plan.isPaired(at)) row![at] = answer.now[at]!;
        totals.differs(reason, { old: row, mirror: ofMirror, right });
        const isExample = (found[reason] = (found[reason] ?? 0) + 1) <= EXAMPLES;
        if (isExample) examples.push(describe(plan, totals, reason, suspect));
        request.list?.add(describe(plan, totals, reason, suspect));
      }
      await request.list?.flush();
      request.progress?.('explaining', (explained += page.length));
    }

    const { withoutUnit, ...sums } = totals.result();
    const reasons = REASONS.filter((reason) => found[reason]);
    const isUnproven = reasons.length > 0 || walked.old === 0;
    const notAdded = Object.keys(mirror.totals.sums).filter((name) =>
      plan.pairs.some(({ at }) => plan.columns[at]!.name === name && !totals.summed.includes(at)),
    );
    const hasUncounted = sums.totals.some(({ counted }) => !counted);
    const seemsLeftOut = oldFilter || !(found.outsideOldFilter ?? found.unaudited) ? [] : scope.leftOut();
    return {
      ...{ strategy: mirror.name, table: mirror.table, oldTable: old.name, source: factsOf(mirror.source).name },
      outcome: !reasons.every(isDoubt) ? 'differs' : isUnproven ? 'unproven' : 'equal',
      ...{ at: Date.now(), timeZone: zoneOf(config, [mirror]) },
      syncedAt: applied.targetState.lastGoodSync ?? applied.targetState.watermark!.at,
      rows: { old: walked.old, mirror: walked.mirror, equal },
      found: Object.fromEntries(reasons.map((reason) => [reason, found[reason]])),
      examples,
      compared: [...old.shape.columns.values()].map((column) => {
        const index = plan.pairs.findIndex((pair) => pair.old === column);
        const [pair, cells = { differing: 0, habits: {} }] = [plan.pairs[index], walked.cells[index]];
        return {
          old: column.name,
          column: pair && plan.columns[pair.at]!.name,
          isKey: plan.key.includes(pair!),
          ...cells,
        };
      }),
      ...{ filter: factsOf(mirror.source).conditions, oldFilter: oldFilter?.terms, seemsLeftOut },
      remarks: [
        kingdee.fault && remarks.notAsked(kingdee.fault.message),
        walked.old + walked.mirror === 0 && remarks.empty,
        totals.summed.length === 0 && remarks.noSums,
        notAdded.length > 0 && remarks.notAdded(notAdded),
        withoutUnit > 0 && remarks.withoutUnit(withoutUnit),
      ].flatMap((remark) => remark || []),
      columns: factsOfColumns(plan, sums.totals),
      plan: { ...totals.plan, counted: hasUncounted ? 'audited' : undefined },
      ...sums,
    };
  } finally {
    await suspects.close();
  }
}

/** A table that is half filled would make the old one look wrong. */
async function requireLoaded({ hub, config }: Systems, applied: AppliedStrategy): Promise<Mirror> {
  const { definition, targetState } = applied;
  const { name } = definition;
  if (definition.kind !== 'mirror')
    throw new Fault('BadRequest', `${name} is not a mirror, so it has no table to compare.`);
  const { live, unfilled } = await readFacts(hub, config, applied);
  if (!live) throw new Fault('BadRequest', `${name} has not been loaded. Run: kdflow backfill ${name}`);
  if (!unfilled && !targetState.newSelection) return definition;
  throw new Fault('BadRequest', `${name} is being loaded again. Compare it once that has ended: kdflow status ${name}`);
}

function describe(plan: Plan, totals: Totals, reason: Reason, suspect: Suspect): Difference {
  const { old, mirror, stale = [], cut = [] } = suspect;
  const row: Row = (old ?? mirror)!;
  const differing = [...new Set([...stale, ...cut])];
  const shown = reason === 'stale' || reason === 'cut' ? differing : [...new Set([...differing, ...totals.summed])];
  return {
    ...{ reason, month: totals.monthOf(row) },
    billNumber: row[plan.holding(plan.mirror.source.billNumber) ?? -1] ?? null,
    key: plan.key.map(({ at }) => row[at] ?? '').join(' / '),
    isIn: old && mirror ? 'both' : old ? 'old' : 'mirror',
    cells: shown.map((at) => ({
      column: plan.columns[at]!.name,
      old: old?.[at] ?? null,
      mirror: mirror?.[at] ?? null,
    })),
  };
}

function factsOfColumns({ mirror }: Plan, totals: Comparison['totals']): Comparison['columns'] {
  const columns: Comparison['columns'] = structuredClone(describeMirror(mirror).columns);
  for (const { column, table } of totals) {
    const facts = column === undefined ? undefined : columns[column];
    if (facts) facts.decimals = Math.max(facts.decimals ?? 0, table.split('.')[1]?.length ?? 0);
  }
  return columns;
}
