// The source of a mirror of a Cosmic query API.
import type { Report } from '../problems.js';
import type { ApiMirrorSettings } from '../schema/api-schema.js';
import type { SourcePlan } from './source.js';

export function planApi(settings: ApiMirrorSettings, _report: Report): SourcePlan {
  const { path, method, data, pageSize, maxRows, billKey, billNumber } = settings;
  const keys = { billKey, ...(billNumber && { billNumber }), changeDates: [] };
  return {
    keys,
    spell: (field) => field,
    query: ({ fields }) => ({ type: 'cosmic', path, method, data, pageSize, maxRows, ...keys, fields }),
  };
}
