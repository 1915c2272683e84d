import type { WritebackStep } from '../model.js';
import { sameName, type Report } from '../problems.js';
import type { WritebackSettings } from '../schema/strategy-schema.js';
import { conditionsOf, createSpeller } from './selection.js';

/** Not a setting: a draft's number would make a store receive goods too early. */
export const AUDIT_GATE: string[] = ["FDocumentStatus = 'C'", "FCancelStatus = 'A'"];

export function buildSteps(settings: WritebackSettings, timeZone: string, report: Report): WritebackStep[] {
  const spell = createSpeller();
  const billNumber = spell('FBillNo');
  const changeDates = ['FModifyDate', 'FApproveDate'].map(spell);
  const steps: WritebackStep[] = [];

  for (const [name, own] of Object.entries(settings.steps)) {
    if (!own) continue;
    const step = { ...settings, ...own };
    const reportAtKey: Report = (path, message) =>
      report(`${path[0]}` in own ? ['steps', name, ...path] : path, message);
    if (!step.sId) {
      report(
        ['sId'],
        'This key is missing. Name the Kingdee field that holds the key of the SQL Server row, here or in every step. It has no default, since a wrong guess would put numbers on unrelated rows.',
      );
    }
    const { form, table, keyColumn, column } = step;
    if (sameName(column, keyColumn)) report(['steps', name, 'column'], 'This is the keyColumn. Name another column.');
    const billKey = spell(step.billKey);
    const sId = spell(step.sId ?? '');
    const number = spell(step.number ?? settings.number);
    // A step's other keys replace the strategy's, but both filters hold.
    const sharedFilter = own.filter && settings.filter ? [settings.filter] : [];
    steps.push({
      name,
      source: {
        type: 'galaxy',
        form,
        billKey,
        billNumber,
        changeDates,
        fields: [...new Set([billKey, billNumber, sId, number, ...changeDates])],
        numericKeys: { bill: true, line: false },
        optionalFields: [],
        conditions: [...conditionsOf(step, timeZone, reportAtKey), ...sharedFilter, ...AUDIT_GATE],
      },
      sId,
      number,
      ...(settings.onWithdrawn === 'clear' && step.orgField && { orgField: step.orgField }),
      table,
      keyColumn,
      column,
    });
  }
  if (steps.length === 0) report(['steps'], 'A write-back needs at least one step. Add one.');
  return steps;
}
