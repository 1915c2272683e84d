// What each tool takes. A key that is not known is refused, since a condition that was passed over would give a wrong figure.
import { z } from 'zod';
import { OPERATORS } from '../../activities/views/query/model.js';
import { suggest } from '../../strategies/problems.js';

export const USUAL_ROWS = 50;
export const MOST_ROWS = 500;

function only<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const unknown = (key: string): string =>
    `There is no argument ${JSON.stringify(key.slice(0, 60))}. ${suggest(key.slice(0, 60), Object.keys(shape))}`;
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? unknown(issue.keys[0]!) : undefined),
  });
}

const words = z.string().max(1000);
const table = words.describe('A name from list_tables, or its label.');
const column = words.describe('A name from describe_table, or its label.');
const exactNumber = z
  .number()
  .refine((number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER, 'Give a number this long as a string.');
const VALUES = [words, exactNumber, z.boolean()] as const;

const condition = only({
  column,
  is: z.enum(OPERATORS).describe('contains and starts ignore letter case. empty and filled take no value.'),
  value: z
    .union([...VALUES, z.array(z.union(VALUES))], 'Give a string, a number or a boolean, or a list of these.')
    .optional()
    .describe('With a list, any may match; for != none may. A date is 2026-03-01, and 2026-03 or 2026 is all of it.'),
});

const GROUPINGS = `Give a column's name, {"column":"date","by":"month"} (or day, or year), or {"column":"age_days","bands":[7,30]}.`;
const grouping = only({
  column,
  by: z.enum(['day', 'month', 'year']).optional().describe('For a date.'),
  bands: z.array(z.int()).optional().describe('For a number: the top of each band. [0, 30] gives ≤ 0, 1–30 and > 30.'),
});

export const inputs = {
  list: only({}),
  describe: only({ table }),
  query: only({
    table,
    columns: z.array(column).optional().describe('By default all. Not together with groupBy, sum or count.'),
    where: z
      .array(condition, 'Give a list, as in [{"column":"org","is":"=","value":"100"}].')
      .optional()
      .describe('Every condition must hold.'),
    month: words.optional().describe("Such as 2026-03. It goes by the table's date column, as from and to do."),
    from: words.optional().describe('The first day, such as 2026-03-01.'),
    to: words.optional().describe('The last day, which is included.'),
    groupBy: z
      .array(z.union([column, grouping], GROUPINGS))
      .optional()
      .describe('One row for each value, with its number of rows.'),
    sum: z.array(column).optional().describe('Each sum is exact, and is always split by its currency or its unit.'),
    count: z
      .array(column)
      .optional()
      .describe('Counts the different values of each, as NAME_count. bill_no counts bills.'),
    order: z
      .array(only({ column, descending: z.boolean().optional() }))
      .optional()
      .describe("A sum goes by its column's name, and the number of rows by rows."),
    totals: z.boolean().optional().describe('Also the number of rows and the sums over all pages.'),
    allRows: z.boolean().optional().describe('For a mirror: also the rows that do not count, such as drafts.'),
    limit: z.int().min(0).max(MOST_ROWS).optional().describe(`${USUAL_ROWS} by default.`),
    offset: z.int().min(0).optional().describe('How many rows to skip.'),
  }),
  trace: only({
    bill: z.string().trim().min(1).max(255).describe('A number that the bill has or had, or its last digits.'),
    table: table.optional().describe('Where to look. By default, in every mirror.'),
  }),
  health: only({ table: table.optional().describe('By default, every table and view.') }),
};

export type Input<Tool extends keyof typeof inputs> = z.output<(typeof inputs)[Tool]>;
