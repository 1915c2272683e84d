// How a proof adds a table up.
import { z } from 'zod';
import { list, text } from './values.js';

export const totals = z.strictObject({
  by: list(text).optional().describe('The columns to group by.'),
  sums: z
    .record(text, list(text).nullable())
    .optional()
    .describe('Each column to add up, and the columns of its unit or its currency.'),
});

export type TotalsSettings = z.output<typeof totals>;
