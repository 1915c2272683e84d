import { hash } from 'node:crypto';
import type { Config, KingdeeConnection } from '../../strategies/model.js';

/** A digest of all in a config that can make a job wait. When it changes, a job that waits must look again. */
export function limitsOf({ connections, strategies }: Config): string {
  const limits = Object.values(connections).map((connection) => {
    const { name, url, username, callsPerDay, quietHours, heavyHours, timeZone } = connection as KingdeeConnection;
    return (
      (callsPerDay ?? quietHours ?? heavyHours) && [name, url, username, callsPerDay, quietHours, heavyHours, timeZone]
    );
  });
  // The schedules decide how many calls are kept for syncs.
  const schedules = Object.values(strategies).map(({ from, schedules }) => [from, schedules]);
  return hash('sha256', JSON.stringify([limits, schedules])).slice(0, 8);
}
