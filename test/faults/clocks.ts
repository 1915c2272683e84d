// Made-up time. It moves only when an episode says so, so a seed gives the same stamps and watermarks on any machine.
const START = Date.parse('2026-03-16T01:00:00Z');
/** Longer than any call really takes, since kdflow takes that off Kingdee's clock. */
const TICK = 30_000;
/** The waits between a call's retries are shorter than this, and every deadline is longer. */
const SKIPPED_BELOW = 1000;
/** For a call to Kingdee. No other deadline is as long. */
export const CALL_TIMEOUT = 97_000;

export function takeOverClocks() {
  const real = { now: Date.now, setTimeout };
  const clocks = {
    /** The true time, which is also Temporal's. */
    now: START,
    /** How far each machine's clock is ahead of it. */
    ahead: { kingdee: 0, hub: 0, worker: 0 },
    inWorker: false,
    of: (machine: string) => clocks.now + clocks.ahead[machine],
    /** Ends the wait for the latest call to Kingdee, as if its time were up. */
    timeOutCall: (): void => undefined,
    tick: () => void (clocks.now += TICK),
    /** The simulator adds this to the process's clock. */
    drive: (galaxy) =>
      Object.defineProperty(galaxy.settings, 'clockOffsetMs', { get: () => clocks.of('kingdee') - Date.now() }),
    giveBack() {
      [Date.now, globalThis.setTimeout] = [real.now, real.setTimeout];
    },
  };
  Date.now = () => (clocks.inWorker ? clocks.of('worker') : clocks.now);
  globalThis.setTimeout = (work, wait, ...args) => {
    if (wait === CALL_TIMEOUT) clocks.timeOutCall = work;
    return real.setTimeout(work, clocks.inWorker && wait < SKIPPED_BELOW ? 0 : wait, ...args);
  };
  return clocks;
}
