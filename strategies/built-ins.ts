import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readYaml } from './load/document.js';
import { isMapping, sameName, suggest, under, type Report } from './problems.js';

type Written = Record<string, unknown>;

const FOLDER = fileURLToPath(new URL('./built-in', import.meta.url));

export function builtInNames(): string[] {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'))
    .sort();
}

/** Lays what the user wrote over a built-in, if one is named. Maps merge by name, and anything else replaces. */
export function mergeWithBuiltIn(name: string | undefined, own: Written, report: Report): Written {
  const base = name ? mapOf(readYaml(join(FOLDER, `${name}.yaml`)).value) : {};
  const merged = { ...base, ...own };
  const merge = (key: string, combine: (base: Written, own: Written, report: Report) => Written): void => {
    if (isMapping(base[key]) && isMapping(own[key])) merged[key] = combine(base[key], own[key], under(report, key));
  };
  const viewName = (view: string): string => view.replaceAll('{table}', String(merged.table));
  merge('reconcile', (a, b) => ({ ...a, ...b }));
  merge('totals', (a, b) => ({ ...a, ...b }));
  merge('model', (a, b, report) => mergeByName(a, b, report, (_, value) => value));
  merge('steps', (a, b, report) => mergeByName(a, b, report, mergeStep));
  merge('views', (a, b, report) => mergeByName(a, b, report, (_, view) => view, viewName));
  merge('columns', (a, b, report) => mergeByName(a, b, report, (x, y) => mergeColumn(x, y, merged.changeDates)));
  // An empty `columns:` is one whose lines were all commented out.
  if (own.columns === null) merged.columns = base.columns;

  const isKept = (column: unknown): boolean => mapOf(merged.columns)[String(column)] !== null;
  for (const key of ['indexes', 'uniqueKeys']) {
    const lists = base[key];
    if (!(key in own) && Array.isArray(lists)) merged[key] = lists.filter((columns) => [columns].flat().every(isKept));
  }
  return merged;
}

function mapOf(value: unknown): Written {
  return isMapping(value) ? value : {};
}

function mergeByName(
  base: Written,
  own: Written,
  report: Report,
  combine: (base: unknown, own: unknown) => unknown,
  fullName = (name: string): string => name,
): Written {
  const merged = new Map(Object.entries(base));
  const overridden = new Set<string>();
  for (const [name, value] of Object.entries(own)) {
    const known = Object.keys(base).find((candidate) => sameName(fullName(candidate), fullName(name)));
    if (known === undefined) {
      if (value === null) report([name], `The built-in has no such entry to drop. ${suggest(name, Object.keys(base))}`);
      else merged.set(name, value);
      continue;
    }
    if (overridden.has(known)) report([name], `${known} is given twice, in two spellings. Remove one.`);
    overridden.add(known);
    merged.set(known, combine(base[known], value));
  }
  return Object.fromEntries(merged);
}

function mergeStep(base: unknown, own: unknown): unknown {
  return isMapping(own) ? { ...mapOf(base), ...own } : own;
}

/** A column that names its field starts afresh; one that does not changes only the keys that it gives. */
function mergeColumn(base: unknown, own: unknown, changeDates: unknown): unknown {
  const column = isMapping(base) ? base : { from: base };
  if (own === null) {
    // A change date is stored in any case, and only its own column says that it is optional.
    const isChangeDate = [changeDates].flat().some((date) => sameName(String(date), String(column.from)));
    return isChangeDate ? column : null;
  }
  if (!isMapping(own) || 'from' in own || 'value' in own || 'sql' in own) return own;
  const isRetyped = 'type' in own && own.type !== (column.type ?? 'text');
  return { ...(isRetyped ? { from: column.from, optional: column.optional, label: column.label } : column), ...own };
}
