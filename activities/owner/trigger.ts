// What a call to the trigger does: it names some strategies, and their owners hear of it, though not of every call.
import type { Config, Strategy } from '../../strategies/model.js';
import { sameName } from '../../strategies/problems.js';
import { factsOf } from '../../strategies/query-facts.js';
import { TRIGGER, type TriggerCall } from '../contract/signals.js';
import type { Sql } from '../databases/mysql/database.js';
import { hoursOf } from '../hub/facts.js';
import { requireCallsForLongJob } from '../sources/daily-calls.js';
import { callsToday } from '../sources/shared-budget.js';
import type { SignalOwner } from './signal.js';

/** A call is part of a storm if it comes so soon after the last, or after so many in a minute. */
const STORM = { gap: 500, calls: 20, within: 60_000 };
/** Less than any `lookAgainAfter`, so that the look after a signal also serves the calls that were not passed on. */
const SIGNAL_IN_A_STORM_EVERY = 900;

function formsOf(strategy: Strategy): string[] {
  const readers = strategy.kind === 'mirror' ? [strategy] : strategy.kind === 'writeback' ? strategy.steps : [];
  return readers.map(({ source }) => factsOf(source).name);
}

/** By its own name, by that of its group, or by a form that it reads. With `from`, only those of that connection. */
export function strategiesCalled({ strategies }: Config, name: string, from?: string): Strategy[] {
  return Object.values(strategies).filter(
    (strategy) =>
      strategy.kind !== 'keep-alive' &&
      (from === undefined || sameName(strategy.from, from)) &&
      [strategy.name, strategy.group ?? [], formsOf(strategy)].flat().some((known) => sameName(known, name)),
  );
}

/** Gives the function that takes a call for one strategy. That fails if the day's calls are short, or Temporal is away. */
export function callTaker(config: Config, hub: Sql, signalOwner: SignalOwner): (strategy: Strategy) => Promise<void> {
  const { lookAgainAfter } = config.trigger!;
  const recent = new Map<string, { calls: number[]; signalledAt: number; signal: Promise<void> }>();

  async function pass(strategy: Strategy, atOnce: boolean): Promise<void> {
    const connection = hoursOf(config, strategy);
    // A hub that is away is for the owner to wait for.
    if (connection?.callsPerDay)
      requireCallsForLongJob(config, connection, await callsToday(hub, connection).catch(() => 0));
    await signalOwner(strategy.name, TRIGGER, { atOnce, lookAgainAfter } satisfies TriggerCall);
  }

  return (strategy) => {
    const now = performance.now();
    const before = recent.get(strategy.name);
    const calls = before?.calls.filter((at) => now - at < STORM.within) ?? [];
    const isStorm = calls.length >= STORM.calls || calls.some((at) => now - at < STORM.gap);
    const { signalledAt, signal } =
      isStorm && now - before!.signalledAt < SIGNAL_IN_A_STORM_EVERY
        ? before!
        : { signalledAt: now, signal: pass(strategy, !isStorm) };
    recent.set(strategy.name, { calls: [...calls, now].slice(-STORM.calls), signalledAt, signal });
    return signal;
  };
}
