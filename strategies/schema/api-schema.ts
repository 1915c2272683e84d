// A mirror of a Cosmic query API.
import { z } from 'zod';
import { common, target, when } from './shared-keys.js';
import { choice, fieldKey, integer, matching, scalar } from './values.js';

export const apiMirror = z.strictObject({
  ...common,
  schedule: when.prefault('nightly').describe('When to take a snapshot, or manual.'),
  path: scalar(matching(/^\/(?!\/)[^\s?#\\]+$/, 'Give only the path, as in /kapi/v2/base/bos_user/getList.')).describe(
    "The Cosmic query API's path.",
  ),
  method: choice(['POST', 'GET']).prefault('POST').describe('How the API is published.'),
  data: z.record(z.string(), z.unknown()).prefault({}).describe("The API's inputs."),
  pageSize: integer(1, 100_000).prefault(100).describe('The rows asked for in one call.'),
  maxRows: integer(1, 10_000_000).prefault(100_000).describe('A larger snapshot is refused.'),
  billKey: fieldKey.prefault('id').describe('The field that identifies a row.'),
  billNumber: fieldKey.nullable().prefault(null).describe('The field that names a row in reports.'),
  ...target,
});

export type ApiMirrorSettings = z.output<typeof apiMirror>;
