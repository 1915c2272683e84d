// After a mirror's job, each push that follows it is asked to send what is new.
import { FOLLOW } from '../contract/signals.js';
import { journalEnd } from '../journal/store.js';
import { followsMirror, pushesOf, readOwnApplied, strategyId } from '../hub/strategies.js';
import type { Systems } from '../systems.js';
import type { SignalOwner } from './signal.js';

export async function wakeFollowers({ config, hub }: Systems, signalOwner: SignalOwner, mirror: string): Promise<void> {
  if (!Object.values(config.strategies).some((other) => followsMirror(other) && other.mirror === mirror)) return;
  const applied = await readOwnApplied(hub, config);
  const end = await journalEnd(hub, strategyId(config, mirror));
  for (const { definition, targetState } of pushesOf(applied, mirror)) {
    if ((targetState.cursor ?? end) < end) await signalOwner(definition.name, FOLLOW);
  }
}
