// A mirror of a Cosmic query API.
import { z } from 'zod';
import { common, reconcile, target, when } from './shared-keys.js';
import { choice, fieldKey, integer, list, matching, scalar, text } from './values.js';

export const apiMirror = z.strictObject({
  ...common,
  schedule: when.prefault('nightly').describe('When to sync, or manual.'),
  path: scalar(matching(/^\/(?!\/)[^\s?#\\]+$/, 'Give only the path, as in /kapi/v2/base/bos_user/getList.')).describe(
    "The Cosmic query API's path.",
  ),
  method: choice(['POST', 'GET']).prefault('POST').describe('How the API is published.'),
  data: z.record(z.string(), z.unknown()).prefault({}).describe("The API's inputs."),
  pageSize: integer(1, 100_000).prefault(100).describe('The most bills asked for in one call.'),
  maxRows: integer(1, 10_000_000).prefault(100_000).describe('A list with more bills is refused.'),
  billKey: fieldKey.prefault('id').describe('The field that identifies a row.'),
  lineKey: fieldKey.optional().describe('The entry and its id, such as billentry.id. Each line is then a row.'),
  billNumber: fieldKey.nullable().prefault(null).describe('The field that names a row in reports.'),
  changeDates: list(fieldKey)
    .prefault([])
    .describe('The times that a change moves, such as modifytime. With none, each sync reads the whole list.'),
  inputs: z
    .record(fieldKey, list(text))
    .optional()
    .describe("For a field, the API's inputs that select by it. A time's are start_FIELD and end_FIELD by default."),
  ...target,
  reconcile,
});

export type ApiMirrorSettings = z.output<typeof apiMirror>;
