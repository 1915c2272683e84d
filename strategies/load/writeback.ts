import type { WritebackStep } from '../model.js';
import { sameName, under, type Report } from '../problems.js';
import type { ApiWritebackSettings, FormWritebackSettings } from '../schema/strategy-schema.js';
import { apiQueryOf } from './api.js';
import { conditionsOf } from './selection.js';
import { createSpeller, spellKeys, type Keys, type Spell } from './source.js';

type Settings = FormWritebackSettings | ApiWritebackSettings;
type StepOf<S extends Settings> = NonNullable<S['steps'][string]>;
type Query = WritebackStep['source'];
/** The part of a step that depends on what it reads. */
type Reading = Pick<WritebackStep, 'source' | 'sId' | 'number' | 'orgField'>;

/** Not a setting: a draft's number would make a store receive goods too early. */
const AUDIT_GATE = ["FDocumentStatus = 'C'", "FCancelStatus = 'A'"];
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

/** What a step reads, from either kind of Kingdee. */
function spellFields(typed: Keys & { billNumber: string; sId?: string; number: string }, spell: Spell) {
  const keys = spellKeys(typed, spell);
  const [sId, number] = [spell(typed.sId ?? ''), spell(typed.number)];
  const fields = [...new Set([keys.billKey, keys.billNumber!, sId, number, ...keys.changeDates])];
  return { query: { ...keys, fields }, sId, number };
}

function formReading(
  settings: FormWritebackSettings,
  own: StepOf<FormWritebackSettings>,
  spell: Spell,
  timeZone: string,
  report: Report,
): Reading {
  const step = { ...settings, ...own };
  const typed = { ...step, billNumber: 'FBillNo', changeDates: ['FModifyDate', 'FApproveDate'] };
  const { query, sId, number } = spellFields(typed, spell);
  // A step's other keys replace the strategy's, but both filters hold.
  const sharedFilter = own.filter && settings.filter ? [settings.filter] : [];
  const source: Query = {
    type: 'galaxy',
    form: step.form,
    ...query,
    numericKeys: { bill: true, line: false },
    optionalFields: [],
    conditions: [...conditionsOf(step, timeZone, report), ...sharedFilter, ...AUDIT_GATE],
  };
  return { source, sId, number, orgField: step.orgField };
}

function apiReading(settings: Settings, step: StepOf<ApiWritebackSettings>, report: Report): Reading {
  const { statusField, orgField, changeDates } = step;
  const typed = { sId: settings.sId, number: settings.number ?? step.billNumber, ...step };
  const { query, sId, number } = spellFields(typed, createSpeller());
  const filter = Object.entries(step.only).map(([field, values]) => ({ field, values }));
  const only = [{ field: statusField, values: [AUDITED] }, ...filter];

  if (changeDates.length === 0) report(['changeDates'], 'Name the time that an audit sets, such as auditdate.');
  // Without the other bills, an un-audited one could not be told from one that a lost permission hides.
  for (const key of ['data', 'only'] as const) {
    for (const field of Object.keys(step[key]).filter((one) => sameName(one, statusField)))
      report([key, field], 'Remove this. A write-back chooses the audited bills by itself.');
  }
  return { source: apiQueryOf(step, { ...query, only }, report), sId, number, orgField };
}
