// Puts back what one job changed, except where that has changed again since.
import type { Mirror, Strategy, Writeback } from '../../../strategies/model.js';
import { ofRequests } from '../../contract/catalogue/refusals.js';
import type { Checked } from '../../contract/passes.js';
import { nameBill } from '../../contract/words.js';
import { asApplied, requireApplied } from '../../hub/strategies.js';
import { countOf, type Sql } from '../../databases/mysql/database.js';
import { refusal } from '../../runtime/fault.js';
import type { Systems } from '../../systems.js';
import { billsOfJob } from '../store.js';
import { undoInMirror } from './mirror.js';
import type { Undoing, UndoneBill } from './undoing.js';

/** Bills, their rows, and the first few of them. */
export interface UndoPart {
  bills: number;
  rows: number;
  examples: UndoneBill[];
}

export interface UndoReport {
  due: UndoPart;
  /** Already as they were before the job. */
  back: UndoPart;
  leftAlone: UndoneBill[];
}

const EXAMPLES = 20;

export function requireUndoable(strategy: Strategy): Mirror | Writeback {
  if (strategy.kind === 'mirror' || strategy.kind === 'writeback') return strategy;
  throw refusal(ofRequests.cannotUndo(strategy.name, strategy.kind));
}

/** Asked before the strategy is paused for it. */
export async function requireChanges(db: Sql, id: string, { name, kind }: Strategy, job: string): Promise<void> {
  const isOnRecord =
    kind === 'writeback'
      ? await countOf(db, 'SELECT 1 FROM kdflow_ledger WHERE strategy = ? AND job = ? LIMIT 1', [id, job])
      : (await billsOfJob(db, id, job, 1)).length;
  if (isOnRecord) return;
  throw refusal(ofRequests.nothingToUndo(name, job), `See: kdflow runs ${name}`);
}

async function goThrough(undoing: Undoing, strategy: Mirror | Writeback): Promise<UndoReport> {
  const none = (): UndoPart => ({ bills: 0, rows: 0, examples: [] });
  const report: UndoReport = { due: none(), back: none(), leftAlone: [] };
  const bills =
    strategy.kind === 'mirror'
      ? undoInMirror(undoing, strategy)
      : (await import('./writeback.js')).undoInWriteback(undoing, strategy);
  for await (const bill of bills) {
    const part = bill.isBack ? report.back : report.due;
    if (bill.leftAlone) report.leftAlone.push(bill);
    else if (bill.rows.length > 0) {
      if (part.bills++ < EXAMPLES) part.examples.push(bill);
      part.rows += bill.rows.length;
    }
  }
  return report;
}

/** How the job's bills stand now. It changes nothing. */
export async function previewUndo(systems: Systems, name: string, undone: string): Promise<UndoReport> {
  const hub = systems.hub.lane(name);
  const applied = await requireApplied(hub, systems.config, name);
  const strategy = requireUndoable(asApplied(systems.config, applied));
  await requireChanges(hub, applied.id, strategy, undone);
  const scope = { strategy: applied.id, step: '', job: '', round: 0 };
  const { signal } = new AbortController();
  return goThrough(
    { systems, undone, make: false, scope, signal, transaction: (work) => hub.transaction(work) },
    strategy,
  );
}

/** One step's work. An attempt that follows an interrupted one finds some of it done, and counts that too. */
export async function makeUndo(undoing: Omit<Undoing, 'make'>, whole: Strategy): Promise<Checked> {
  let strategy = requireUndoable(whole);
  if (strategy.kind === 'writeback')
    strategy = { ...strategy, steps: strategy.steps.filter(({ name }) => name === undoing.scope.step) };
  const { due, back, leftAlone } = await goThrough({ ...undoing, make: true }, strategy);
  const named = leftAlone
    .toSorted((a, b) => Number(b.isRefused ?? 0) - Number(a.isRefused ?? 0))
    .slice(0, EXAMPLES)
    .map(({ bill, billNumber, leftAlone: why }) => `${nameBill(bill, billNumber)} was left alone: ${why}.`);
  return {
    counts: { putBack: due.rows + back.rows, leftAlone: leftAlone.length },
    notes: [`It undid the job ${undoing.undone}.`, ...named],
  };
}
