// Mirrors whose rows have no id of their own: a form with a compound key, and a report.
import { z } from 'zod';
import { common, formId, selection, target, tenantKeys, when } from './shared-keys.js';
import { choice, fieldKey, flag, integer, list, text, withShorthand } from './values.js';

const fields = list(fieldKey);
const key = fields.refine((given) => given.length > 0, 'Name at least one field.');
/** A plain list is one level. */
const levels = z
  .preprocess(
    (value): unknown => (Array.isArray(value) && (value.length === 0 || value.some(Array.isArray)) ? value : [value]),
    z.array(key),
  )
  .meta({ shorthand: { type: 'string' } });

export const listMirror = z.strictObject({
  ...common,
  schedule: when.prefault('hourly').describe('When to read the whole form, or manual.'),
  form: formId.describe("The Galaxy form's id, such as GL_BALANCE."),
  key: key.describe('The fields that together tell one row from another.'),
  changeDates: fields
    .refine((given) => given.length === 0, 'A form with a compound key is read whole. Remove changeDates.')
    .optional()
    .describe('None.'),
  maxRows: integer(1, 10_000_000).prefault(1_000_000).describe('A larger snapshot is refused.'),
  ...selection,
  requireOrgs: flag.prefault(false).describe('Refuses the strategy until orgs is set.'),
  tenantKeys,
  ...target,
});

export const reportMirror = z.strictObject({
  ...common,
  schedule: when.prefault('hourly').describe('When to read the recent periods again, or manual.'),
  report: formId.describe("The Galaxy report's id, such as GL_RPT_AccountBalance."),
  model: z
    .record(z.string(), z.unknown())
    .prefault({})
    .describe("The report's filter dialog. It may hold placeholders, such as {year}, {period}, {book} and {org}."),
  orgs: selection.orgs.describe('The codes that {book} or {org} stands for; all by default.'),
  scheme: text.optional().describe('The id of a saved filter scheme.'),
  since: text.optional().describe('The first period, such as 2026-01. By default, the first that has rows.'),
  recentPeriods: integer(1, 120).prefault(3).describe('How many periods each sync reads again, with the present one.'),
  key: fields
    .prefault([])
    .describe('The columns that together tell one row of a period from another. With none, rows are numbered.'),
  dimensions: fields.optional().describe('Further columns that join the key, in the rows that it does not tell apart.'),
  codes: z
    .record(fieldKey, choice(['warehouse', 'organisation']))
    .optional()
    .describe('Columns that hold names, and of what. The field COLUMN_code then gives the code.'),
  merged: levels
    .optional()
    .describe('The columns that a row shares with the row above when they are blank: one list for each level.'),
  blankInTotals: fields.optional().describe('The columns that are all blank in a total row.'),
  addsUp: fields.optional().describe("The columns whose rows must add up to the report's total row."),
  maxRows: integer(1, 1_000_000).prefault(100_000).describe('A larger period is refused.'),
  ...target,
  reconcile: withShorthand(
    z.strictObject({ all: when.prefault('weekly').describe('When to read every period again.') }),
    when,
    (all) => ({ all }),
  )
    .prefault({})
    .describe('The scheduled reconcile.'),
});

export type ListMirrorSettings = z.output<typeof listMirror>;
export type ReportMirrorSettings = z.output<typeof reportMirror>;
