// The source of a mirror of a Galaxy form.
import type { Column } from '../model.js';
import { sameName, suggest, type Report } from '../problems.js';
import { ADDED } from '../queries.js';
import type { FilterSettings } from '../schema/shared-keys.js';
import type { ListMirrorSettings } from '../schema/snapshot-schema.js';
import type { FormMirrorSettings } from '../schema/strategy-schema.js';
import { plainColumn } from './columns.js';
import { conditionsOf } from './selection.js';
import { createSpeller, spellKeys, type SourcePlan } from './source.js';

export function planForm(settings: FormMirrorSettings, timeZone: string, report: Report): SourcePlan {
  const spell = createSpeller();
  const keys = spellKeys(settings, spell);
  if (keys.lineKey === keys.billKey) report(['lineKey'], 'This is the billKey. Remove it if the form has no lines.');

  return {
    keys,
    spell,
    businessDate: 'FDate',
    query({ fields, optionalFields, columns }) {
      for (const key of ['billKey', 'lineKey', 'billNumber'] as const) {
        if (optionalFields.includes(keys[key] ?? '')) {
          report([key], `${keys[key]} cannot be optional. Remove optional from its column.`);
        }
      }
      if (keys.changeDates.length > 0 && keys.changeDates.every((date) => optionalFields.includes(date))) {
        report(
          ['changeDates'],
          'A sync finds changes by date. Name at least one that is not optional, such as FModifyDate, or write [] to read the whole form each time.',
        );
      }
      const isNumeric = (key?: string): boolean => key !== undefined && plainColumn(columns, key)?.type !== 'text';
      const numericKeys = { bill: isNumeric(keys.billKey), line: isNumeric(keys.lineKey) };
      const conditions = conditionsFor(settings, columns, timeZone, report);
      const form = { form: settings.form, ...tenantKeysOf(settings, fields, report) };
      return { type: 'galaxy', ...form, ...keys, fields, numericKeys, optionalFields, conditions };
    },
  };
}

export function planList(settings: ListMirrorSettings, timeZone: string, report: Report): SourcePlan {
  const { form, maxRows } = settings;
  const { spell, key } = spellKey(settings.key, [ADDED.rowKey]);
  const keys = { billKey: ADDED.rowKey, changeDates: [] };
  return {
    keys,
    spell,
    stored: [
      { field: ADDED.rowKey, role: 'joined key' },
      ...key.map((field) => ({ field, role: 'part of the key' as const })),
    ],
    businessDate: 'FDate',
    query({ fields, optionalFields, columns }) {
      if (key.every((field) => optionalFields.includes(field)))
        report(['key'], 'At least one of its fields must not be optional.');
      const conditions = conditionsFor(settings, columns, timeZone, report);
      const otherKeys = tenantKeysOf(settings, fields, report);
      return { type: 'list', form, ...otherKeys, ...keys, fields, key, optionalFields, maxRows, conditions };
    },
  };
}

/** The added fields are spelled first, so that any spelling of them is known. */
export function spellKey(typed: string[], added: string[]): { spell: SourcePlan['spell']; key: string[] } {
  const spell = createSpeller();
  added.forEach(spell);
  return { spell, key: [...new Set(typed.map(spell))] };
}

type TenantKeys = Pick<FormMirrorSettings, 'tenantKeys'>;

function tenantKeysOf({ tenantKeys = {} }: TenantKeys, fields: string[], report: Report): TenantKeys {
  const read = [...new Set(fields.map((field) => field.split('.')[0]!))];
  for (const key of Object.keys(tenantKeys)) {
    if (!read.some((other) => sameName(other, key)))
      report(['tenantKeys', key], `No column reads the field ${key}. ${suggest(key, read)}`);
  }
  return Object.keys(tenantKeys).length > 0 ? { tenantKeys } : {};
}

function conditionsFor(
  settings: FilterSettings & { requireOrgs: boolean },
  columns: Column[],
  timeZone: string,
  report: Report,
): string[] {
  if (settings.requireOrgs && !settings.orgs) {
    report(
      ['orgs'],
      'This key is missing, and Kingdee holds a copy of each record for every organisation. Add orgs: [100, 101] with your codes, or orgs: all.',
    );
  }
  const billTypeField = settings.billTypeField ?? columns.find(({ from }) => /^FBillType\.FNumber$/i.test(from))?.from;
  return conditionsOf({ ...settings, billTypeField }, timeZone, report);
}
