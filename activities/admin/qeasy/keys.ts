// How an imported strategy tells its rows apart, and finds their changes.
import { sameName } from '../../../strategies/problems.js';
import { changeDatesOf } from '../../sources/galaxy/check/field-keys.js';
import { entityOf, fieldBehind, isOnHeader, lineageOf, type FormMetadata } from '../../sources/galaxy/metadata.js';
import type { KnownForm } from './forms.js';

/** What the scheme itself says. All are field keys. */
export interface Clues {
  /** Those that the table and the filter use. */
  used: string[];
  /** All that the source reads. */
  read: string[];
  id?: string;
  number?: string;
  syncDates: string[];
}

export interface Keys {
  billKey: string;
  lineKey?: string;
  billNumber: string | null;
  changeDates: string[];
  header?: string[];
}

const LINE_KEY = /_F(Entry|Detail)ID$/i;
const BILL_NUMBERS = ['FBillNo', 'FNumber'];
const ASK_TENANT = 'Import it again with a config that reaches the tenant.';

const ownOf = (field: string): string => field.split('.')[0]!;
const among = (fields: string[], wanted: string): string | undefined => fields.find((one) => sameName(one, wanted));

/** A text says why they are not known. */
export function keysOf(form: KnownForm, clues: Clues): Keys | string {
  return form.metadata ? byTenant(form.metadata, clues) : byScheme(form, clues);
}

function byTenant(metadata: FormMetadata, { used, number }: Clues): Keys | string {
  const { form, primaryKey } = metadata;
  if (!primaryKey) return `${form} has no id of its own. Write its strategy with key, or use its built-in.`;
  const onHeader = (field: string): boolean => isOnHeader(metadata, field);
  const onLines = used.filter((field) => !onHeader(field));
  const entities = [...new Set(onLines.flatMap((key) => entityOf(metadata, fieldBehind(metadata, key)?.entity) ?? []))];
  const deepest = entities.find((one) => entities.every((other) => lineageOf(metadata, one).includes(other)));
  if (entities.length > 0 && !deepest) {
    const names = entities.map(({ key }) => key).join(' and ');
    return `It reads the entries ${names}, and a table holds one. Write a strategy for each.`;
  }
  return {
    billKey: primaryKey,
    lineKey: deepest?.lineKey,
    billNumber: [...BILL_NUMBERS, number ?? ''].find((key) => !sameName(key, primaryKey) && onHeader(key)) ?? null,
    // No other date is known to move with every edit.
    changeDates: onHeader('FModifyDate') ? changeDatesOf(metadata) : [],
    header: deepest && [...new Set(used.filter(onHeader).map(ownOf))],
  };
}

function byScheme({ builtIn }: KnownForm, { used, read, id, number, syncDates }: Clues): Keys | string {
  const isBillNumber = (field = ''): boolean => BILL_NUMBERS.some((name) => sameName(name, field));
  const lineKeys = read.filter((field) => LINE_KEY.test(field));
  const ownId = id && lineKeys.length === 0 && !isBillNumber(id) && /^F\w*ID$/i.test(id) ? id : undefined;
  const billKey = builtIn?.source.billKey ?? among(read, 'FID') ?? ownId;
  if (!billKey) return `The scheme does not say which field is the form's primary key. ${ASK_TENANT}`;

  const placeOf = (field: string): 'header' | 'line' | undefined => {
    const column = builtIn?.columns.find(({ from }) => sameName(ownOf(from), ownOf(field)));
    return column && (builtIn!.header.includes(column.name) ? 'header' : 'line');
  };
  const places = used.map(placeOf);
  const isAllOnHeader = places.every((place) => place === 'header') || (builtIn && !builtIn.source.lineKey);
  const byBuiltIn = places.includes('line') && lineKeys.length === 0 ? builtIn!.source.lineKey : undefined;
  const named = among(lineKeys, id ?? '') ?? (lineKeys.length === 1 ? lineKeys[0] : byBuiltIn);
  const lineKey = isAllOnHeader && !used.some((field) => LINE_KEY.test(field)) ? undefined : named;
  const isOneRowABill = isAllOnHeader || (lineKeys.length === 0 && among([billKey, ...BILL_NUMBERS], id ?? ''));
  if (!lineKey && !isOneRowABill) return `The scheme does not say whether a row is a bill or a line. ${ASK_TENANT}`;

  const stamps = [among(read, 'FModifyDate') ?? [], syncDates.filter((date) => !sameName(date, 'FDate'))].flat();
  // A built-in's other dates are optional, and this tenant may lack them.
  const dates = builtIn?.source.changeDates.filter(
    (date) => /^FModifyDate$/i.test(date) || among([...read, ...syncDates], date),
  );
  return {
    billKey,
    lineKey,
    billNumber: builtIn?.source.billNumber ?? read.find(isBillNumber) ?? number ?? null,
    changeDates: dates ?? stamps.filter((date) => among(stamps, date) === date),
    header: lineKey ? [...new Set(used.filter((field) => placeOf(field) === 'header').map(ownOf))] : undefined,
  };
}
