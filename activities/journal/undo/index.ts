// `kdflow undo`: puts back what one job changed, except where that has changed again since.
import { randomBytes } from 'node:crypto';
import type { Strategy } from '../../../strategies/model.js';
import { plural } from '../../contract/words.js';
import { epochLane, fenced, raiseEpoch } from '../../hub/epoch.js';
import { logRun } from '../../hub/runs.js';
import { asApplied, requireApplied } from '../../hub/strategies.js';
import { Fault } from '../../runtime/fault.js';
import type { Systems } from '../../systems.js';
import { undoInMirror } from './mirror.js';
import type { Undoing, UndoneBill } from './undoing.js';

export interface UndoReport {
  /** The undo's own job, if it was made. */
  job?: string;
  bills: number;
  rows: number;
  /** The first few of those bills. */
  examples: UndoneBill[];
  leftAlone: UndoneBill[];
  /** The bills that an earlier undo has put back. */
  alreadyBack: number;
}

const EXAMPLES = 20;

/** To be made, it needs the strategy paused. It shuts out whatever of an earlier job may still be writing. */
export async function undoJob(
  systems: Systems,
  { name }: Strategy,
  undone: string,
  make: boolean,
): Promise<UndoReport> {
  const { config } = systems;
  const hub = systems.hub.lane(name);
  const applied = await requireApplied(hub, config, name);
  const strategy = asApplied(config, applied);
  if (strategy.kind !== 'mirror' && strategy.kind !== 'writeback') {
    throw new Fault(
      'BadRequest',
      `${name} is a ${strategy.kind}. Only a mirror's or a write-back's job can be undone.`,
    );
  }
  const [startedAt, job] = [Date.now(), randomBytes(6).toString('hex')];
  const fence = make && (await epochLane(hub, name).transaction((tx) => raiseEpoch(tx, applied.id)));
  const undoing: Undoing = {
    ...{ systems, undone, make },
    scope: { strategy: applied.id, step: '', job, round: 0 },
    transaction: (work) => (fence ? fenced(hub, applied.id, fence.epoch, work) : hub.transaction(work)),
  };

  const report: UndoReport = {
    job: make ? job : undefined,
    bills: 0,
    rows: 0,
    examples: [],
    leftAlone: [],
    alreadyBack: 0,
  };
  const bills =
    strategy.kind === 'mirror'
      ? undoInMirror(undoing, strategy)
      : (await import('./writeback.js')).undoInWriteback(undoing, strategy);
  for await (const bill of bills) {
    if (bill.leftAlone) report.leftAlone.push(bill);
    else if (bill.isBack) report.alreadyBack += 1;
    else {
      if (report.bills++ < EXAMPLES) report.examples.push(bill);
      report.rows += bill.rows.length;
    }
  }
  if (report.bills + report.alreadyBack + report.leftAlone.length === 0) {
    const why = 'It may have changed nothing, been a first load, or be older than the journal';
    throw new Fault(
      'BadRequest',
      `${name} has no changes on record for the job ${undone}. ${why}. See: kdflow runs ${name}`,
    );
  }
  if (make) {
    const summary = `Put back ${plural(report.rows, 'row')} that the job ${undone} had changed, and left ${plural(report.leftAlone.length, 'bill')} alone.`;
    const run = { strategy: name, kind: 'undo', job, outcome: 'done', summary, counts: {} } as const;
    await logRun(hub, applied.id, { ...run, notes: [], startedAt, endedAt: Date.now() });
  }
  return report;
}
