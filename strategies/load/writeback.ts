import type { WritebackStep } from '../model.js';
import { sameName, under, type Report } from '../problems.js';
import type { ApiWritebackSettings, FormWritebackSettings } from '../schema/strategy-schema.js';
import { checkInputs } from './api.js';
import { conditionsOf, createSpeller } from './selection.js';

type Settings = FormWritebackSettings | ApiWritebackSettings;
type StepOf<S extends Settings> = NonNullable<S['steps'][string]>;
type Query = WritebackStep['source'];
/** The part of a step that depends on what it reads. */
type Reading = Pick<WritebackStep, 'source' | 'sId' | 'number' | 'orgField'>;

/** Not a setting: a draft's number would make a store receive goods too early. */
export const AUDIT_GATE: string[] = ["FDocumentStatus = 'C'", "FCancelStatus = 'A'"];
const AUDITED = 'C';

/** The same bills, of any status. */
export function withoutAuditGate(query: Query): Query {
  return query.type === 'cosmic'
    ? { ...query, only: query.only!.slice(1) }
    : { ...query, conditions: query.conditions.filter((one) => !AUDIT_GATE.includes(one)) };
}

/** The form, or the API's path. */
export const sourceOfStep = ({ source }: WritebackStep): string =>
  source.type === 'cosmic' ? source.path : source.form;

export const readsApi = (settings: Settings): settings is ApiWritebackSettings =>
  !Object.values<object | null>(settings.steps).some((step) => step && 'form' in step) &&
  Object.values<object | null>(settings.steps).some(Boolean);

export function buildSteps(settings: Settings, timeZone: string, report: Report): WritebackStep[] {
  const spell = createSpeller();
  const steps: WritebackStep[] = [];

  for (const [name, own] of Object.entries<StepOf<Settings> | null>(settings.steps)) {
    if (!own) continue;
    const reportAtKey: Report = (path, message) =>
      report(`${path[0]}` in own ? ['steps', name, ...path] : path, message);
    if (!(own.sId ?? settings.sId)) {
      report(
        ['sId'],
        'This key is missing. Name the Kingdee field that holds the key of the SQL Server row, here or in every step. It has no default, since a wrong guess would put numbers on unrelated rows.',
      );
    }
    const { table, keyColumn, column } = own;
    if (sameName(column, keyColumn)) report(['steps', name, 'column'], 'This is the keyColumn. Name another column.');
    const { orgField, ...reading } =
      'form' in own
        ? formReading(settings as FormWritebackSettings, own, spell, timeZone, reportAtKey)
        : apiReading(settings, own, under(report, 'steps', name));
    const guarded = settings.onWithdrawn === 'clear' && orgField && { orgField };
    steps.push({ name, ...reading, ...guarded, table, keyColumn, column });
  }
  if (steps.length === 0) report(['steps'], 'A write-back needs at least one step. Add one.');
  return steps;
}

function formReading(
  settings: FormWritebackSettings,
  own: StepOf<FormWritebackSettings>,
  spell: (field: string) => string,
  timeZone: string,
  report: Report,
): Reading {
  const step = { ...settings, ...own };
  const billNumber = spell('FBillNo');
  const changeDates = ['FModifyDate', 'FApproveDate'].map(spell);
  const billKey = spell(step.billKey);
  const sId = spell(step.sId ?? '');
  const number = spell(step.number ?? settings.number);
  // A step's other keys replace the strategy's, but both filters hold.
  const sharedFilter = own.filter && settings.filter ? [settings.filter] : [];
  const source: Query = {
    type: 'galaxy',
    form: step.form,
    billKey,
    billNumber,
    changeDates,
    fields: [...new Set([billKey, billNumber, sId, number, ...changeDates])],
    numericKeys: { bill: true, line: false },
    optionalFields: [],
    conditions: [...conditionsOf(step, timeZone, report), ...sharedFilter, ...AUDIT_GATE],
  };
  return { source, sId, number, orgField: step.orgField };
}

function apiReading(settings: Settings, step: StepOf<ApiWritebackSettings>, report: Report): Reading {
  const spell = createSpeller();
  const { path, method, data, pageSize, maxRows, inputs, statusField, orgField } = step;
  const billKey = spell(step.billKey);
  const billNumber = spell(step.billNumber);
  const changeDates = [...new Set(step.changeDates.map(spell))];
  const sId = spell(step.sId ?? settings.sId ?? '');
  const number = spell(step.number ?? settings.number ?? billNumber);
  const fields = [...new Set([billKey, billNumber, sId, number, ...changeDates])];
  const filter = Object.entries(step.only).map(([field, values]) => ({ field, values }));
  const only = [{ field: statusField, values: [AUDITED] }, ...filter];

  if (changeDates.length === 0) report(['changeDates'], 'Name the time that an audit sets, such as auditdate.');
  // Without the other bills, an un-audited one could not be told from one that a lost permission hides.
  for (const key of ['data', 'only'] as const) {
    for (const field of Object.keys(step[key]).filter((one) => sameName(one, statusField)))
      report([key, field], 'Remove this. A write-back chooses the audited bills by itself.');
  }
  const read = [...fields, ...only.map(({ field }) => field)];
  checkInputs(step, read, report);
  const keys = { billKey, billNumber, changeDates, fields };
  const source: Query = {
    type: 'cosmic',
    path,
    method,
    data,
    pageSize,
    maxRows,
    ...keys,
    only,
    ...(inputs && { inputs }),
  };
  return { source, sId, number, orgField };
}
