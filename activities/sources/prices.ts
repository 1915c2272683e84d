// What the sources share in working out a day's cost.
import type { Strategy } from '../../strategies/model.js';
import { DAY } from '../contract/words.js';
import type { Asked, Prices } from './adapter.js';
import { syncsPerDay } from './daily-calls.js';

export const RECENT_DAYS = 30;

export function add(total: Asked, times: number, { calls, rows }: Asked): void {
  total.calls += times * calls;
  total.rows += times * rows;
}

export const readWhole = (whole: Asked): Prices => ({ sync: whole, reconcile: () => Promise.resolve(whole) });

export const paged = (pageSize: number, rows: number, moreCalls: number): Asked => ({
  rows,
  calls: Math.ceil(rows / pageSize) + moreCalls,
});

/** The look-back has each change read by more than one sync. */
export const timesRead = (strategy: Strategy): number => 1 + (strategy.lookBack * syncsPerDay(strategy)) / DAY;
