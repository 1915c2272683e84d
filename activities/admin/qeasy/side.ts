// One side of a scheme: its `meta_data`, which is mostly lists of fields.
import { isMapping, sameName } from '../../../strategies/problems.js';

export type Json = Record<string, unknown>;

export interface Item {
  name: string;
  label: string;
  /** Undefined for null, and for a list or an object. */
  value?: string;
  children: Item[];
  /** Its keys that change its value in Qeasy, and that kdflow does not follow. */
  unread: string[];
}

export const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;
/** Qeasy replaces these even where they have no braces. */
export const VARIABLE =
  /LAST_(SYNC|WRITE)_TIME|CURRENT_TIME|MAX_DATA_ID|PAGINATION_\w+|(DAYS|HOURE|MINUTE)_AGO_\w+|MAIN_REQUEST/;
const QUERY_PARAMETERS = /^(FormId|FieldKeys|FilterString|OrderString|Limit|StartRow|TopRowCount|SubSystemId)$/i;

export const keyIn = (json: unknown, key: string): unknown =>
  isMapping(json) ? Object.entries(json).find(([known]) => sameName(known.trim(), key))?.[1] : undefined;

export function textIn(json: unknown, key: string): string {
  const value = keyIn(json, key);
  return typeof value === 'string' ? value.trim() : '';
}

export const isFilled = (value: unknown): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).some(isFilled) : Boolean(value);

function listIn(json: unknown, key: string): Item[] {
  const list = keyIn(json, key);
  return (Array.isArray(list) ? list : []).filter(isMapping).map((item) => {
    const value = keyIn(item, 'value');
    return {
      name: textIn(item, 'field'),
      label: textIn(item, 'label'),
      value: typeof value === 'string' || typeof value === 'boolean' ? String(value) : undefined,
      children: listIn(item, 'children'),
      unread: ['parser', 'mapping', 'default'].filter((name) => isFilled(keyIn(item, name))),
    };
  });
}

/** Qeasy merges the two lists into one call. */
export const itemsOf = (side: Json): Item[] => [...listIn(side, 'request'), ...listIn(side, 'otherRequest')];

export const itemNamed = (items: Item[], name: string): Item | undefined =>
  items.find((item) => item.name === name) ?? items.find((item) => sameName(item.name, name));

export const parameterOf = (side: Json, name: string): string => itemNamed(itemsOf(side), name)?.value?.trim() ?? '';

/** What a source's rows hold. Each has its field key as its value, unless the scheme only lists what comes back. */
export function rowItemsOf(source: Json): Item[] {
  const asked = listIn(source, 'request').filter(({ name }) => !QUERY_PARAMETERS.test(name));
  if (asked.length > 0) return asked;
  return listIn(source, 'response').map((item) => ({ ...item, value: undefined }));
}

export const rowNamesOf = (source: Json): string[] =>
  [...rowItemsOf(source).map(({ name }) => name), textIn(source, 'id'), textIn(source, 'number')].filter(Boolean);

/** The names that a target reads from the source's rows. */
export function placeholdersIn(target: Json): string[] {
  const valuesOf = ({ value = '', children }: Item): string[] => [value, ...children.flatMap(valuesOf)];
  const paths = [...itemsOf(target).flatMap(valuesOf).join().matchAll(PLACEHOLDER)].map(([, path]) => path!);
  return paths.filter((path) => !VARIABLE.test(path)).map((path) => path.split('|')[0]!.split('.').at(-1)!.trim());
}
