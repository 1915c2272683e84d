// After a mirror's job, each push and copy that follows it is asked to take what is new. After a restore, they ask it.
import type { Run } from '../contract/jobs.js';
import { FOLLOW } from '../contract/signals.js';
import { journalEnd } from '../journal/store.js';
import { countWaitingRemovals } from '../hub/removals.js';
import { followersOf, mirrorsOf, readOwnApplied, strategyId } from '../hub/strategies.js';
import type { PassContext } from '../pipeline/context.js';
import type { Systems } from '../systems.js';
import type { SignalOwner } from './signal.js';

export interface FollowerWaker {
  afterJobs(mirror: string, runs: Run[]): Promise<void>;
  /** Someone is waiting for a light sync, so its pushes need not wait for its end. */
  afterWrite(context: PassContext): Promise<void>;
  /** A follower goes on only once its mirrors have synced, and their schedules may be slow. */
  afterRestore(follower: string): Promise<void>;
}

export function followerWaker({ config, hub }: Systems, signalOwner: SignalOwner): FollowerWaker {
  /** By push: where the journal ended when a write woke it. The job's end then has nothing to add. */
  const wokenFor = new Map<string, number>();
  const followers = (mirror: string) =>
    Object.values(config.strategies).filter((other) => mirrorsOf(other).includes(mirror));

  return {
    async afterJobs(mirror, runs) {
      if (followers(mirror).length === 0) return;
      const applied = await readOwnApplied(hub, config);
      const end = await journalEnd(hub, strategyId(config, mirror));
      const wrote = runs.some(({ counts }) => counts.written || counts.removed);
      for (const { definition, targetState } of followersOf(applied, mirror)) {
        const hasHeard = wokenFor.get(definition.name) === end;
        wokenFor.delete(definition.name);
        // One cursor cannot say how far each of several journals has been followed.
        if (((targetState.cursor ?? end) < end && !hasHeard) || (wrote && mirrorsOf(definition).length > 1))
          await signalOwner(definition.name, FOLLOW);
      }
    },

    async afterWrite({ pass, scope }) {
      const pushes = followers(pass.strategy).filter(({ kind }) => kind === 'push');
      if (!pass.request.light || pass.select !== 'changes' || pushes.length === 0) return;
      // A bill still has the lines that it has lost.
      if ((await countWaitingRemovals(hub, scope)) > 0) return;
      const end = await journalEnd(hub, scope.strategy);
      for (const { name } of pushes) await signalOwner(name, FOLLOW).then(() => wokenFor.set(name, end));
    },

    async afterRestore(follower) {
      const strategy = config.strategies[follower];
      for (const mirror of strategy ? mirrorsOf(strategy) : []) await signalOwner(mirror, FOLLOW);
    },
  };
}
