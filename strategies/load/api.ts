// The source of a mirror of a Cosmic query API.
import { entriesOf, placeOf, type ApiQuery } from '../api-query.js';
import { sameName, suggest, type Report } from '../problems.js';
import type { Query } from '../queries.js';
import type { ApiMirrorSettings } from '../schema/api-schema.js';
import { createSpeller, spellKeys, type SourcePlan } from './source.js';

export function planApi(settings: ApiMirrorSettings, report: Report): SourcePlan {
  const { lineKey, changeDates } = settings;
  // A plain snapshot's fields stay as they are written, since its table is loaded again when they change.
  const spell = lineKey || changeDates.length > 0 ? createSpeller() : (field: string): string => field;
  const keys = spellKeys(settings, spell);
  checkLines(settings, report);
  return {
    keys,
    spell,
    businessDate: 'bizdate',
    isOnHeader: (field) => placeOf(keys, field).depth === 0,
    query: ({ fields }) => apiQueryOf(settings, { ...keys, fields }, report),
  };
}

function checkLines(settings: ApiMirrorSettings, report: Report): void {
  const { lineKey, billKey, billNumber, changeDates, columns } = settings;
  if (!lineKey) return;
  const entries = entriesOf(settings);
  if (entries.length === 0) return report(['lineKey'], "Begin with the name of the bill's entry, as in billentry.id.");
  for (const [key, fields] of Object.entries({ billKey: [billKey], billNumber: [billNumber ?? ''], changeDates })) {
    if (fields.some((field) => field.includes('.'))) report([key], "Name a field of the bill's header, not of a line.");
  }
  const wholeEntries = entries.map((_, depth) => entries.slice(0, depth + 1).join('.'));
  for (const [name, column] of Object.entries(columns)) {
    const field = column?.from ?? '';
    if (placeOf(settings, field).name.includes('.') || wholeEntries.some((entry) => sameName(entry, field))) {
      report(
        ['columns', name],
        `Name a field of the header, or one of the lines, as in ${wholeEntries.at(-1)}.qty. Another entry needs a strategy of its own.`,
      );
    }
  }
}

/** For a mirror, or a step of a write-back. */
export function apiQueryOf(
  settings: Pick<ApiMirrorSettings, 'path' | 'method' | 'data' | 'pageSize' | 'maxRows' | 'inputs'>,
  query: Query & Pick<ApiQuery, 'only'>,
  report: Report,
): ApiQuery {
  const { path, method, data, pageSize, maxRows, inputs } = settings;
  const fields = [...query.fields, ...(query.only ?? []).map(({ field }) => field)];
  for (const [field, names] of Object.entries(inputs ?? {})) {
    const here = (message: string): void => report(['inputs', field], message);
    const isList = [query.billKey, query.billNumber ?? ''].some((key) => sameName(key, field));
    if (!fields.some((read) => sameName(read, field))) here(`No column reads ${field}. ${suggest(field, fields)}`);
    else if (isList && names.length > 1) here('Name the one input that takes a list of its values.');
    else if (names.length > 2) here('Name two inputs: the start, and then the end.');
  }
  return { type: 'cosmic', path, method, data, pageSize, maxRows, ...query, ...(inputs && { inputs }) };
}
