// The keys that several kinds of strategy have.
import { z } from 'zod';
import { builtInNames, readBuiltInName } from '../built-ins.js';
import { readWhen } from '../schedules.js';
import { checkFilter, checkViewCondition } from './conditions.js';
import { totals } from './totals-schema.js';
import {
  choice,
  duration,
  fieldKey,
  filled,
  flag,
  idPart,
  integer,
  list,
  matching,
  scalar,
  text,
  verbatim,
  withShorthand,
} from './values.js';

const sqlName = scalar(matching(/^[\p{L}\p{N}_$-]{1,64}$/u, 'Use at most 64 letters, digits, _, - and $.'));
export const formId = scalar(matching(/^[\w.-]+$/, 'A form id holds only letters, digits and _, as in SAL_SaleOrder.'));
const code = scalar(matching(/^[^，、]+$/, 'Separate the codes with an ASCII comma, as in [100, 101].'));
const codes = list(code).refine((given) => given.length > 0, 'An empty list would select nothing. Give a code.');
export const when = scalar(readWhen, {
  type: 'string',
  examples: ['*/10 * * * *', 'every 30s', 'hourly', 'nightly', 'weekly', 'manual'],
});

export const kingdeeFilter = scalar((typed) => checkFilter(filled(typed)));
const strategyKind = choice(['mirror', 'keep-alive', 'writeback', 'push', 'copy']);

export const common = {
  use: scalar(readBuiltInName, choice(builtInNames()).meta())
    .optional()
    .describe('A built-in strategy; any of its keys can be overridden.'),
  kind: strategyKind.optional().describe('What the strategy does: mirror, unless it has steps.'),
  from: text
    .meta({ shorthand: { type: 'array', items: { type: 'string' } } })
    .describe('The name of the Kingdee connection to read, or a list of several data centres.'),
  renamedFrom: idPart.optional().describe('Its former name, whose state it takes over.'),
  after: list(text).prefault([]).describe('Strategies whose first load must finish first.'),
  schedule: when.prefault('*/10 * * * *').describe('When to sync. manual means no schedule of any kind.'),
  lookBack: duration('0s').prefault('10m').describe('How far before the watermark a sync looks, for late commits.'),
  staleAfter: duration().optional().describe('How long without a good sync counts as stale.'),
};

export const selection = {
  filter: kingdeeFilter.optional().describe("A Kingdee filter, such as FSaleOrgId.FNumber = '100'."),
  orgs: codes.optional().describe('Organisation codes to keep, or all.'),
  orgField: fieldKey.optional().describe('The field that orgs selects on.'),
  billTypes: codes.optional().describe('Codes of the bill types to keep; every type by default.'),
  billTypeField: fieldKey.optional().describe('The field that billTypes selects on.'),
  since: text.optional().describe('Keeps only bills from this date on.'),
  sinceField: fieldKey.optional().describe('The field that since selects on; FDate by default.'),
};

const ownKey = scalar(
  matching(/^[A-Za-z_]\w*$/, "Give the field's own key, with no dot: FCustId covers FCustId.FName."),
);

export const tenantKeys = z
  .record(ownKey, ownKey)
  .optional()
  .describe('Fields that this tenant has under other keys: each usual key, and the key to ask for instead.');

const lookup = z.strictObject({
  strategy: text.describe('The strategy whose table to look in.'),
  match: text.describe('Its column that must equal the field.'),
  value: text.describe('Its column to take.'),
  required: flag.prefault(false).describe('Makes a miss a dead letter, instead of NULL.'),
});

const column = z.strictObject({
  from: fieldKey.optional().describe('The Kingdee field to read.'),
  value: verbatim.optional().describe('A constant, in place of a field.'),
  sql: scalar((typed) => checkViewCondition(filled(typed)))
    .optional()
    .describe('What MySQL computes from other columns, in place of a field.'),
  label: scalar(matching(/^.{1,255}$/, 'Give one line of at most 255 characters.'))
    .optional()
    .describe("The column's COMMENT, and its heading in workbooks."),
  type: choice(['id', 'text', 'longtext', 'integer', 'decimal', 'date', 'datetime', 'boolean'])
    .optional()
    .describe("The table's own by default, or else Kingdee's; id for a key, datetime for a change date."),
  length: integer(1, 16_383).optional().describe('The characters of a text; 255 by default.'),
  precision: integer(1, 65).optional().describe('All digits of a decimal; 38 by default.'),
  scale: integer(0, 30).optional().describe('The digits after the point; 10 by default.'),
  optional: flag.optional().describe('Leaves the column NULL on a tenant that lacks the field.'),
  codeMap: text.optional().describe('The name of a table under codeMaps.'),
  lookup: lookup.optional().describe("Takes the value from another strategy's table."),
});

const NO_COLUMN = 'Name at least one column.';

export const target = {
  to: text.optional().describe('The name of the MySQL connection.'),
  table: sqlName.describe('The MySQL table to keep equal to Kingdee.'),
  columns: z
    .record(sqlName, withShorthand(column, fieldKey, (from) => ({ from })).nullable())
    .describe("Each column's name and its Kingdee field. null drops a built-in's column."),
  indexes: z
    .array(list(text).refine((names) => names.length > 0, NO_COLUMN))
    .prefault([])
    .describe('Indexes, each a column or a list of columns.'),
  // No shorthand: [a, b] read as two keys would merge different rows.
  uniqueKeys: z.array(z.array(text).min(1, NO_COLUMN)).prefault([]).describe('Unique keys, each a list of columns.'),
  views: z
    .record(text, scalar((typed) => checkViewCondition(filled(typed))).nullable())
    .prefault({})
    .describe("Each view's name, which may hold {table}, and its SQL condition. null drops a built-in's view."),
  write: choice(['upsert', 'replace']).prefault('upsert').describe('replace writes with REPLACE INTO.'),
  writeBatch: integer(1, 100_000).prefault(2000).describe('The most rows in one statement.'),
  header: list(fieldKey).prefault([]).describe("The fields that are the same on all of a bill's lines."),
  billAmounts: list(text)
    .prefault([])
    .describe("Columns that repeat a whole bill's amount on each line. The view {table}_counted leaves them out."),
  waive: list(fieldKey)
    .prefault([])
    .describe('Fields that the views and totals may do without, if Kingdee lacks them.'),
  businessDate: fieldKey.optional().describe('The date that says which month a bill belongs to; FDate by default.'),
  totals: totals.optional().describe('How a proof adds the table up.'),
  journal: flag.prefault(true).describe('Records every change to the table.'),
};

export const reconcile = withShorthand(
  z.strictObject({
    recent: when.prefault('nightly').describe('When to reconcile recently changed bills.'),
    days: integer(1, 36_500).prefault(30).describe('How many days count as recent.'),
    all: when.prefault('weekly').describe('When to reconcile every bill.'),
  }),
  when,
  (all) => ({ recent: 'manual', all }),
)
  .prefault({})
  .describe('The scheduled reconciles.');

export type ColumnSettings = z.output<typeof column>;
export type TableSettings = z.output<z.ZodObject<typeof target>>;
export type FilterSettings = z.output<z.ZodObject<typeof selection>>;
