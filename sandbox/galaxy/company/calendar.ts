/** Days are wall-clock milliseconds at midnight, and periods are `YYYY-MM`. */
import { DAY, formatStamp } from '../values.js';

export const dayOf = (stamp: number): number => stamp - (stamp % DAY);
export const dateText = (stamp: number): string => formatStamp(stamp).slice(0, 10);
export const periodOf = (stamp: number): string => formatStamp(stamp).slice(0, 7);

export function firstDay(period: string, monthsLater = 0): number {
  return Date.UTC(Number(period.slice(0, 4)), Number(period.slice(5)) - 1 + monthsLater);
}

export const lastDay = (period: string): number => firstDay(period, 1) - DAY;
export const addMonths = (period: string, months: number): string => periodOf(firstDay(period, months));

/** A year's adjustment period is written so that it sorts between December and January. */
export const adjustmentOf = (period: string): string => `${period.slice(0, 4)}-13`;
export const isAdjustment = (period: string): boolean => period.endsWith('-13');
