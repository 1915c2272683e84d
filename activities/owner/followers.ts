// After a mirror's job, each push and copy that follows it is asked to take what is new.
import type { Run } from '../contract/jobs.js';
import { FOLLOW } from '../contract/signals.js';
import { journalEnd } from '../journal/store.js';
import { followersOf, mirrorsOf, readOwnApplied, strategyId } from '../hub/strategies.js';
import type { Systems } from '../systems.js';
import type { SignalOwner } from './signal.js';

export async function wakeFollowers(
  { config, hub }: Systems,
  signalOwner: SignalOwner,
  mirror: string,
  runs: Run[],
): Promise<void> {
  if (!Object.values(config.strategies).some((other) => mirrorsOf(other).includes(mirror))) return;
  const applied = await readOwnApplied(hub, config);
  const end = await journalEnd(hub, strategyId(config, mirror));
  const wrote = runs.some(({ counts }) => counts.written || counts.removed);
  for (const { definition, targetState } of followersOf(applied, mirror)) {
    // One cursor cannot say how far each of several journals has been followed.
    if ((targetState.cursor ?? end) < end || (wrote && mirrorsOf(definition).length > 1))
      await signalOwner(definition.name, FOLLOW);
  }
}
