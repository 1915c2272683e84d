import { parseWhen } from '../dates.js';
import { sameName, type Report } from '../problems.js';
import { isOneOf } from '../schema/conditions.js';
import type { FilterSettings } from '../schema/shared-keys.js';

export const BILL_TYPE = 'FBillTypeID.FNumber';

/** The filter conditions that a strategy's or a step's keys stand for, organisations first. */
export function conditionsOf(selection: FilterSettings, timeZone: string, report: Report): string[] {
  const { orgs, orgField, billTypes, since, sinceField = 'FDate', filter } = selection;
  const restricts = (codes?: string[]): codes is string[] => !!codes && !sameName(codes.join(), 'all');
  const conditions: string[] = [];
  if (restricts(orgs)) {
    if (orgField) conditions.push(isOneOf(orgField, orgs));
    else report(['orgs'], 'Add orgField, the field that holds the organisation, such as FUseOrgId.FNumber.');
  }
  if (restricts(billTypes)) conditions.push(isOneOf(selection.billTypeField ?? BILL_TYPE, billTypes));
  try {
    if (since) conditions.push(`${sinceField} >= '${parseWhen(since, timeZone, 'from')}'`);
  } catch (error) {
    report(['since'], (error as Error).message);
  }
  return filter ? [...conditions, filter] : conditions;
}
