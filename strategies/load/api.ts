// The source of a mirror of a Cosmic query API.
import { entriesOf, placeOf } from '../api-query.js';
import { sameName, suggest, type Report } from '../problems.js';
import type { ApiMirrorSettings } from '../schema/api-schema.js';
import { createSpeller } from './selection.js';
import type { Keys, SourcePlan } from './source.js';

export function planApi(settings: ApiMirrorSettings, report: Report): SourcePlan {
  const { path, method, data, pageSize, maxRows, lineKey, billNumber, inputs } = settings;
  // A plain snapshot's fields stay as they are written, since its table is loaded again when they change.
  const spell = lineKey || settings.changeDates.length > 0 ? createSpeller() : (field: string): string => field;
  const keys: Keys = {
    billKey: spell(settings.billKey),
    ...(lineKey && { lineKey: spell(lineKey) }),
    ...(billNumber && { billNumber: spell(billNumber) }),
    changeDates: [...new Set(settings.changeDates.map(spell))],
  };
  checkLines(settings, report);
  return {
    keys,
    spell,
    businessDate: 'bizdate',
    isOnHeader: (field) => placeOf(keys, field).depth === 0,
    query({ fields }) {
      checkInputs(settings, fields, report);
      return { type: 'cosmic', path, method, data, pageSize, maxRows, ...keys, fields, ...(inputs && { inputs }) };
    },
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

export function checkInputs(
  { inputs = {}, billKey, billNumber }: Pick<ApiMirrorSettings, 'inputs' | 'billKey' | 'billNumber'>,
  fields: string[],
  report: Report,
): void {
  for (const [field, names] of Object.entries(inputs)) {
    const isList = [billKey, billNumber ?? ''].some((key) => sameName(key, field));
    if (!fields.some((read) => sameName(read, field))) {
      report(['inputs', field], `No column reads ${field}. ${suggest(field, fields)}`);
    } else if (names.length > (isList ? 1 : 2)) {
      report(
        ['inputs', field],
        isList
          ? 'Name the one input that takes a list of its values.'
          : 'Name two inputs: the start, and then the end.',
      );
    }
  }
}
