// An entry under `views`: a view of the user's own, or settings for one that kdflow ships.
import { z } from 'zod';
import { withoutComments, withoutTexts } from './conditions.js';
import { filled, list, matching, scalar, text, withShorthand } from './values.js';

export const viewName = scalar(matching(/^[\p{L}\p{N}_$-]{1,64}$/u, 'Use at most 64 letters, digits, _, - and $.'));

function readSelect(typed: string): string {
  const sql = withoutComments(filled(typed))
    .replace(/[\s;]+$/, '')
    .trim();
  if (!/^[\s(]*(SELECT|WITH)\b/i.test(sql)) throw new Error('Give a query that starts with SELECT.');
  if (withoutTexts(sql).includes(';'))
    throw new Error('A view is one query. Remove the semicolon, and what follows it.');
  return sql;
}

const column = z.strictObject({
  label: text.optional().describe('What people call it.'),
  per: text.optional().describe('The column with its currency or its unit.'),
});

export const viewSchema = z.strictObject({
  sql: scalar(readSelect).optional().describe('The SELECT of a view of your own.'),
  label: text.optional().describe('What people call it.'),
  meaning: text.optional().describe('What one row is, and what is counted.'),
  columns: z
    .record(
      z.string(),
      withShorthand(column, text, (label) => ({ label })),
    )
    .optional()
    .describe('The labels of its columns.'),
  key: list(text).optional().describe('The columns that tell its rows apart.'),
  date: text.optional().describe('The column that says which day or month a row belongs to.'),
  name: viewName.optional().describe('Another name for a view that kdflow ships.'),
  waive: list(text)
    .optional()
    .describe('The strategies that may be missing or filtered, for a view that kdflow ships.'),
});

export type ViewSettings = z.output<typeof viewSchema>;
