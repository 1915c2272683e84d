// What `kdflow check` says of a strategy's schedules.
import type { Strategy } from '../../../strategies/model.js';
import { nextRuns } from '../../../strategies/next-runs.js';
import { showTime } from '../../contract/times.js';
import { ok, type Finding } from '../../runtime/findings.js';

export function describeSchedules({ schedules }: Strategy, zone: string): Finding {
  if (schedules.length === 0) return ok('It has no schedule, and runs only when asked.');
  const next = schedules.map((schedule) => {
    const times = nextRuns(schedule, schedule.job === 'sync' ? 2 : 1);
    return `${schedule.name} at ${times.map((time) => showTime(time, zone).replace(/:00$/, '')).join(' and ')}`;
  });
  return ok(`Next scheduled (${zone}): ${next.join('; ')}.`);
}
