// An owner sees only its own jobs. A worker tells it of the rest: a sync that is overdue, a schedule that was paused,
// a limit that was raised.
import type { Client } from '@temporalio/client';
import { outlookOf } from '../contract/health.js';
import { REFRESH } from '../contract/signals.js';
import { changeTargetState } from '../hub/target-state.js';
import { ownerSignaller } from '../owner/signal.js';
import { limitsOf } from '../runtime/limits.js';
import type { Systems } from '../systems.js';
import { scheduleId } from './apply/schedules.js';
import type { Judged } from './notices/raise.js';

const LIST_TIME = 10_000;

export async function refreshOwners({ config, hub }: Systems, client: Client, judged: Judged[]): Promise<void> {
  const isScheduled = judged.some(({ applied }) => applied.definition.schedules.length > 0);
  const paused = isScheduled ? await pausedSchedules(client) : new Set();
  const limits = limitsOf(config);
  for (const { applied, record, facts } of judged) {
    const { name, schedules } = applied.definition;
    const names = schedules.flatMap((schedule) =>
      paused.has(scheduleId(config, name, schedule.name)) ? schedule.name : [],
    );
    if (String(names) !== String(facts.pausedSchedules))
      await hub.transaction((tx) =>
        changeTargetState(tx, applied.id, (targetState) => (targetState.pausedSchedules = names)),
      );
    const outlook = outlookOf(record, { ...facts, pausedSchedules: names }, Date.now());
    // An owner that was terminated cannot end its own pause.
    const pauseIsOver = Date.parse(record.paused?.until ?? '') <= Date.now();
    const limitsChanged = !record.paused && record.jobs.some(({ held }) => held && held.limits !== limits);
    if (pauseIsOver || limitsChanged || (record.shown ?? outlook) !== outlook)
      await ownerSignaller(client, config)(name, REFRESH, limits);
  }
}

/** One call for all of them. Describing each would be billed as an action on Temporal Cloud. */
function pausedSchedules(client: Client): Promise<Set<string>> {
  return client.withDeadline(Date.now() + LIST_TIME, async () => {
    const paused = new Set<string>();
    for await (const { scheduleId: id, state } of client.schedule.list()) if (state.paused) paused.add(id);
    return paused;
  });
}
