// `quietHours` and `heavyHours`: the faults that make work wait for its time.
import { barredUntil, type Hours } from '../../strategies/hours.js';
import type { Config } from '../../strategies/model.js';
import type { Wait } from '../contract/faults.js';
import type { JobRequest } from '../contract/jobs.js';
import { isHeavy } from '../contract/owner.js';
import { showZonedTime } from '../contract/times.js';
import { hoursOf } from '../hub/facts.js';
import { MustWait } from '../runtime/fault.js';

type Named = Hours & { name: string };

function waitFor({ name, timeZone }: Named, hold: Wait): MustWait {
  const until = showZonedTime(hold.until, timeZone);
  const said =
    hold.why === 'quiet'
      ? `is in its quiet hours, so Kingdee is not called until ${until}.`
      : `keeps this job for its heavy hours, so it goes on at ${until}. To run it at once, ask for it again with --now.`;
  return new MustWait(`Connection "${name}" ${said}`, hold, { type: 'kingdee', name });
}

/** Every request to Kingdee comes by here, a login's too. */
export function requireNotQuiet(connection: Named): void {
  const until = barredUntil(connection, 'light', Date.now());
  if (until) throw waitFor(connection, { why: 'quiet', until });
}

/** Asked before a job's slice, and before each of its batches. */
export function requireHoursFor(config: Config, name: string, request: JobRequest): void {
  const strategy = config.strategies[name];
  const connection = strategy && hoursOf(config, strategy);
  // An undo does not call Kingdee.
  if (!connection || request.kind === 'undo') return;
  const now = Date.now();
  const until = isHeavy(request) && !request.now && barredUntil(connection, 'heavy', now);
  if (until && until !== barredUntil(connection, 'light', now)) throw waitFor(connection, { why: 'heavy', until });
  requireNotQuiet(connection);
}
