// A keep-alive: one query, which keeps an API licence from lapsing and shows that the connection works.
import { randomBytes } from 'node:crypto';
import { ofOwners } from '../contract/catalogue/refusals.js';
import { fieldsOf, refusalOf, type FaultReport } from '../contract/faults.js';
import { becauseOf, type JobResult, type Run } from '../contract/jobs.js';
import { REFRESH } from '../contract/signals.js';
import { readOwnerRecord } from '../hub/owners.js';
import { logRun } from '../hub/runs.js';
import { changeTargetState, type TargetState } from '../hub/target-state.js';
import { asApplied, requireApplied } from '../hub/strategies.js';
import { Fault, MustWait } from '../runtime/fault.js';
import { withoutSecrets } from '../runtime/secrets.js';
import type { Systems } from '../systems.js';
import type { SignalOwner } from './signal.js';

interface Attempt {
  name: string;
  /** Whether a transient fault, too, now counts as a failure. */
  isLast: boolean;
  signal: AbortSignal;
}

export async function keepAlive(
  systems: Systems,
  signalOwner: SignalOwner,
  { name, isLast, signal }: Attempt,
): Promise<Run & JobResult> {
  const { config, hub } = systems;
  const startedAt = Date.now();
  const ended = (outcome: Run['outcome'], why?: FaultReport): Run & JobResult => {
    const job = randomBytes(6).toString('hex');
    return {
      strategy: name,
      kind: 'sync',
      job,
      outcome,
      ...(why ? becauseOf(why) : { summary: 'Kingdee answered.' }),
      counts: {},
      notes: [],
      startedAt,
      endedAt: Date.now(),
    };
  };
  const applied = await requireApplied(hub, config, name);
  if ((await readOwnerRecord(hub, applied)).paused) return ended('skipped', refusalOf(ofOwners.paused(name)));

  let callFault: string | undefined;
  let callFailed: TargetState['callFailed'];
  try {
    const strategy = asApplied(config, applied);
    if (strategy.kind !== 'keep-alive') return ended('skipped', refusalOf(ofOwners.noLongerKeepAlive(name)));
    await systems.galaxy(strategy.from).query({ form: strategy.form, fields: [strategy.field], limit: 1 }, signal);
  } catch (error) {
    if (error instanceof Fault && error.kind === 'Outdated') return ended('skipped', error);
    if (error instanceof MustWait && error.hold.why === 'quiet') {
      if (isLast) return ended('skipped', error);
      // Temporal retries this kind after its wait. A daily call in the quiet hours would otherwise never be made.
      throw new Fault('RateLimited', error.message, { system: error.system, retryAfter: error.retryAfter });
    }
    if (!(error instanceof Fault) || (error.transient && !isLast)) throw error;
    callFault = withoutSecrets(error.message, config.secrets);
    callFailed = { ...fieldsOf(error), kind: error.kind, at: Date.now() };
  }

  const run = callFault ? ended('failed', { ...callFailed!, message: callFault }) : ended('done');
  await hub.transaction(async (tx) => {
    await changeTargetState(tx, applied.id, (targetState) =>
      Object.assign(targetState, { callFault, callFailed }, !callFault && { lastGoodSync: run.endedAt }),
    );
    await logRun(tx, applied.id, run);
  });
  // The owner only shows it, so it hears only of a change.
  if (callFault !== applied.targetState.callFault) await signalOwner(name, REFRESH);
  return run;
}
