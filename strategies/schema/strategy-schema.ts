import { z } from 'zod';
import { apiMirror } from './api-schema.js';
import { common, formId, kingdeeFilter, reconcile, selection, target, tenantKeys, when } from './shared-keys.js';
import { listMirror, reportMirror } from './snapshot-schema.js';
import { choice, fieldKey, flag, integer, list, matching, scalar, text, withShorthand } from './values.js';

const formMirror = z.strictObject({
  ...common,
  form: formId.describe("The Galaxy form's id, such as SAL_SaleOrder."),
  billKey: fieldKey.describe("The form's primary key, usually FID."),
  lineKey: fieldKey.optional().describe('The entry id, such as FEntity_FEntryID. Absent for a form without lines.'),
  billNumber: fieldKey.nullable().prefault('FBillNo').describe('The field that names a bill in reports, or null.'),
  changeDates: list(fieldKey)
    .prefault(['FModifyDate', 'FApproveDate'])
    .describe('The dates that a change moves. With none, each sync reads the whole form.'),
  watch: list(fieldKey).optional().describe('Fields that change with no date; by default the mapped status fields.'),
  open: kingdeeFilter
    .optional()
    .describe("Bills that later bills still write back to, such as FCloseStatus = 'A'. They are read again hourly."),
  ...selection,
  requireOrgs: flag.prefault(false).describe('Refuses the strategy until orgs is set.'),
  tenantKeys,
  ...target,
  reconcile,
});

const keepAlive = z.strictObject({
  ...common,
  form: formId.describe('A Galaxy form that the user may read.'),
  field: fieldKey.describe('One field of that form.'),
});

const S_ID = "The Kingdee field that holds the target row's key.";

const filledColumn = {
  table: text.describe('The SQL Server table.'),
  keyColumn: text.describe('Its column that equals sId; it must be unique.'),
  column: text.describe('Its column to write.'),
};

const step = z.strictObject({
  form: formId.describe('The Galaxy form to read.'),
  billKey: fieldKey.prefault('FID').describe("The form's primary key."),
  sId: fieldKey.optional().describe(S_ID),
  number: fieldKey.optional().describe('The Kingdee field whose value is written.'),
  ...selection,
  ...filledColumn,
});

const { path, method, data, pageSize, maxRows, billKey, inputs } = apiMirror.shape;

const apiStep = z.strictObject({
  ...{ path, method, data, pageSize, maxRows, billKey, inputs },
  billNumber: fieldKey.prefault('billno').describe('The field that names a bill in reports.'),
  changeDates: list(fieldKey)
    .prefault(['modifytime', 'auditdate'])
    .describe('The times that an edit or an audit moves.'),
  statusField: fieldKey.prefault('billstatus').describe('The field that holds C once a bill is audited.'),
  only: z
    .record(fieldKey, list(text))
    .prefault({})
    .describe('Header fields, and the values that a bill must have in them.'),
  orgField: fieldKey.optional().describe('The field that holds the organisation, such as org_number.'),
  sId: step.shape.sId,
  number: step.shape.number,
  ...filledColumn,
});

const stepName = scalar(matching(/^[A-Za-z][\w-]{0,59}$/, 'Use letters, digits, - and _, starting with a letter.'));

const writeback = z.strictObject({
  ...common,
  to: text.describe('The name of the SQL Server connection.'),
  sId: fieldKey.optional().describe(`${S_ID} It has no default.`),
  number: fieldKey.prefault('FBillNo').describe('The Kingdee field whose value is written.'),
  ...selection,
  steps: z.record(stepName, step.nullable()).describe("The steps by name, in order. null drops a built-in's step."),
  days: integer(1, 36_500).prefault(30).describe('The backfill and the nightly pass cover this many days of audits.'),
  overwrite: flag.prefault(false).describe('Replaces a different value that kdflow did not write.'),
  onWithdrawn: choice(['list', 'clear']).prefault('list').describe('What to do when a written bill is withdrawn.'),
  reconcile: withShorthand(
    z.strictObject({ all: when.prefault('nightly').describe('When to pass over the whole window.') }),
    when,
    (all) => ({ all }),
  )
    .prefault({})
    .describe('The pass that fills what was missed.'),
});

const { to, sId, days, overwrite, onWithdrawn } = writeback.shape;

const apiWriteback = z.strictObject({
  ...common,
  ...{ to, sId, days, overwrite, onWithdrawn },
  number: fieldKey.optional().describe("The Kingdee field whose value is written. By default, the step's billNumber."),
  steps: z.record(stepName, apiStep.nullable()).describe('The steps by name, in order.'),
  reconcile: writeback.shape.reconcile,
});

const names = list(text);

const chosenColumns = withShorthand(z.record(text, text), names, (given) =>
  Object.fromEntries((names.safeParse(given).data ?? []).map((name) => [name, name])),
)
  .meta({ shorthand: { type: ['array', 'string'] } })
  .optional();

const push = z.strictObject({
  kind: common.kind,
  from: text.describe('The mirror strategy whose bills to send.'),
  to: text.describe('The name of the http connection.'),
  view: text.optional().describe("One of the mirror's views. A row that leaves it is removed."),
  columns: chosenColumns.describe(
    "The mirror's columns to send: a list, or each name in the message and its column. All by default.",
  ),
  renamedFrom: common.renamedFrom,
  after: common.after,
  schedule: when
    .prefault('*/10 * * * *')
    .describe("When to look for changes, besides after each of the mirror's jobs."),
  staleAfter: common.staleAfter,
});

const copy = z.strictObject({
  kind: common.kind,
  from: names
    .refine((given) => given.length > 0, 'Name a mirror or a view, or write all.')
    .describe('A mirror, one of its views, a business view, a list of them, or all.'),
  to: text.describe('The name of a postgres, sqlserver or second mysql connection.'),
  table: target.table.optional().describe('The table to fill. By default it has the name that it has in the hub.'),
  columns: chosenColumns.describe(
    'The columns to copy: a list, or each name in the copy and its column. All by default.',
  ),
  after: common.after,
  schedule: push.shape.schedule,
  staleAfter: common.staleAfter,
  reconcile: when.prefault('weekly').describe('When to compare every cell with the hub, and repair what differs.'),
});

export const strategySchemas = {
  formMirror,
  listMirror,
  reportMirror,
  apiMirror,
  keepAlive,
  writeback,
  apiWriteback,
  push,
  copy,
};

export type FormMirrorSettings = z.output<typeof formMirror>;
export type FormWritebackSettings = z.output<typeof writeback>;
export type ApiWritebackSettings = z.output<typeof apiWriteback>;
export type PushSettings = z.output<typeof push>;
export type CopySettings = z.output<typeof copy>;
