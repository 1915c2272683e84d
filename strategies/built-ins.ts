import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { distance } from 'fastest-levenshtein';
import { Document, isMap, parse, visit } from 'yaml';
import { inFull } from './built-in-fields.js';
import { readYaml } from './load/document.js';
import type { Totals } from './model.js';
import { AREAS } from './areas.js';
import { isMapping, sameName, suggest, under, type Report } from './problems.js';
import { codeFieldOf } from './queries.js';
import { wordsOf } from './schema/conditions.js';

type Written = Record<string, unknown>;

const FOLDER = fileURLToPath(new URL('./built-in', import.meta.url));
const MOST_SUGGESTED = 4;

const fileOf = (name: string): string => join(FOLDER, `${name}.yaml`);

const read = new Map<string, Written>();

/** The built-in's keys, as a config would write them. */
function keysOf(name: string): Written {
  if (!read.has(name)) read.set(name, inFull(mapOf(readYaml(fileOf(name)).value)));
  return structuredClone(read.get(name)!);
}

export function builtInNames(): string[] {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'))
    .sort();
}

export interface BuiltIn {
  name: string;
  title: string;
  /** One of `AREAS`, or other. */
  area: string;
  summary: string;
  notes: string[];
  /** The keys that it cannot load without, as `kdflow init` writes them. */
  firstKeys?: string;
  /** The Galaxy form or report that it mirrors. */
  form?: string;
  lineKey?: string;
  table?: string;
  /** The Cosmic API that it mirrors. */
  path?: string;
}

/**
 * In the order of the areas. Each file describes itself in its opening comment: `# TITLE (AREA): SUMMARY`, then notes,
 * and perhaps `# init: KEYS`.
 */
export const builtIns = (): readonly BuiltIn[] => (described ??= describeAll());

let described: BuiltIn[] | undefined;

function describeAll(): BuiltIn[] {
  const areas = [...Object.keys(AREAS), 'other'];
  const all = builtInNames().map((name): BuiltIn => {
    const text = readFileSync(fileOf(name), 'utf8').replaceAll('\r\n', '\n');
    const [heading = '', ...comments] = /^(# .*\n)*/.exec(text)![0].match(/(?<=^# ).*/gm) ?? [];
    const [, title = '', area = '', summary = ''] = /^(.+) \((\w+)\): (.+)$/.exec(heading) ?? [];
    const init = comments.find((comment) => comment.startsWith('init: '));
    // To parse every file whole would delay a command by a third of a second.
    const plainKeys = text.match(/^(form|report|lineKey|table|path): .*/gm)?.join('\n') ?? '{}';
    const { form, report, lineKey, table, path } = parse(plainKeys) as Record<string, string | undefined>;
    return {
      ...{ name, title, area, summary, lineKey, table, path },
      notes: comments.filter((comment) => comment !== init),
      firstKeys: init?.slice('init: '.length).replaceAll('{this year}', String(new Date().getFullYear())),
      form: table && (form ?? report),
    };
  });
  return all.sort((a, b) => areas.indexOf(a.area) - areas.indexOf(b.area));
}

/** Where several read one form, the one with the shortest name has its main lines. */
export const builtInOf = (form: string): BuiltIn | undefined =>
  builtIns()
    .filter((builtIn) => sameName(builtIn.form ?? '', form))
    .sort((a, b) => a.name.length - b.name.length)[0];

/** The built-in with every column written out, as a strategy that can be copied into a config. */
export function builtInText(name: string): string {
  const { title, area, summary, notes } = builtIns().find((builtIn) => builtIn.name === name)!;
  const document = new Document({ ...keysOf(name), ifNamed: undefined }, { aliasDuplicateObjects: false });
  visit(document, {
    Collection: (_, node, parents) => void (node.flow = !isMap(node) || parents.filter(isMap).length > 1),
  });
  const comments = [`${title} (${area}): ${summary}`, ...notes].map((line) => `# ${line}\n`);
  return (
    comments.join('') + document.toString({ lineWidth: 0, singleQuote: true }).replace(/\[ | \]/g, (s) => s.trim())
  );
}

/** There are too many built-ins to list in a message, so it names those that come close. */
export function readBuiltInName(typed: string): string {
  const wanted = typed
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-');
  if (builtInNames().includes(wanted)) return wanted;
  const all = builtIns();
  const exact = all.filter(({ title, form = '' }) => [title, form].some((other) => sameName(other, typed.trim())));
  const close = all.filter(
    ({ name, title }) =>
      distance(name, wanted) <= Math.max(2, wanted.length / 4) ||
      (wanted.length > 1 && `${name} ${title}`.includes(wanted)),
  );
  const meant = (exact.length > 0 ? exact : close).slice(0, MOST_SUGGESTED).map(({ name }) => name);
  const guess = meant.length > 0 ? ` Did you mean ${meant.join(' or ')}?` : '';
  throw new Error(`There is no such built-in.${guess} To list them all: kdflow built-ins`);
}

/** Lays what the user wrote over a built-in, if one is named. Maps merge by name, and anything else replaces.
 * Where the user's model names one book or organisation, the built-in's `ifNamed` is laid over it first. */
export function mergeWithBuiltIn(name: string | undefined, own: Written, report: Report): Written {
  const { ifNamed, ...base } = name ? keysOf(name) : {};
  const isNamed = Object.entries(mapOf(own.model)).some(
    ([key, value]) =>
      !standsForEach(value) &&
      Object.entries(mapOf(base.model)).some(([known, usual]) => sameName(known, key) && standsForEach(usual)),
  );
  return mergeKeys(isNamed ? mergeKeys(base, mapOf(ifNamed), report) : base, own, report);
}

const standsForEach = (value: unknown): boolean => /\{(book|org|orgId)\}/i.test(JSON.stringify(value));

function mergeKeys(base: Written, own: Written, report: Report): Written {
  const merged = { ...base, ...own };
  const merge = (key: string, combine: (base: Written, own: Written, report: Report) => Written): void => {
    if (isMapping(base[key]) && isMapping(own[key])) merged[key] = combine(base[key], own[key], under(report, key));
  };
  const viewName = (view: string): string => view.replaceAll('{table}', String(merged.table));
  merge('reconcile', (a, b) => ({ ...a, ...b }));
  merge('model', (a, b, report) => mergeByName(a, b, report, (_, value) => value));
  merge('steps', (a, b, report) => mergeByName(a, b, report, mergeStep));
  merge('views', (a, b, report) => mergeByName(a, b, report, (_, view) => view, viewName));
  merge('columns', (a, b, report) => mergeByName(a, b, report, (x, y) => mergeColumn(x, y, merged.changeDates)));
  // An empty `columns:` is one whose lines were all commented out.
  if (own.columns === null) merged.columns = base.columns;

  keepCodesForViews(base, merged);

  const isKept = (column: unknown): boolean => mapOf(merged.columns)[String(column)] !== null;
  for (const key of ['indexes', 'uniqueKeys']) {
    const lists = base[key];
    if (!(key in own) && Array.isArray(lists)) merged[key] = lists.filter((columns) => [columns].flat().every(isKept));
  }

  // What the built-in says of a column holds only while the user leaves that column as it is.
  const columns = mapOf(merged.columns);
  const readers = (field: unknown): Written[] =>
    Object.values(columns)
      .map((column) => (isMapping(column) ? column : { from: column }))
      .filter(({ from }) => sameName(String(from), String(field)));
  const isRead = (field: unknown): boolean => readers(field).length > 0;
  if (!('watch' in own) && Array.isArray(base.watch)) merged.watch = base.watch.filter(isRead);
  if (Array.isArray(base.waive))
    merged.waive = [...[own.waive ?? []].flat(), ...(base.waive as unknown[]).filter(isRead)];
  if (!('businessDate' in own) && base.form && readers(base.businessDate).every(isTranslated))
    delete merged.businessDate;
  if (isMapping(base.totals) && (own.totals === undefined || isMapping(own.totals))) {
    merged.totals = mergeTotals(base.totals, own.totals ?? {}, columns, under(report, 'totals', 'sums'));
  }
  return merged;
}

const isTranslated = ({ lookup, codeMap }: Written): boolean => Boolean(lookup ?? codeMap);

/** A built-in's view tests Kingdee's codes. Where the user translates such a column, another one keeps them for it. */
function keepCodesForViews(base: Written, merged: Written): void {
  if (!isMapping(merged.columns) || !isMapping(merged.views)) return;
  const [columns, views] = [(merged.columns = { ...merged.columns }), (merged.views = { ...merged.views })];
  const unchanged = Object.keys(mapOf(base.views)).filter((view) => views[view] === mapOf(base.views)[view]);
  for (const [name, column] of Object.entries(mapOf(base.columns))) {
    const reading = unchanged.filter((view) => wordsOf(String(views[view])).includes(name));
    if (reading.length === 0 || !isTranslated(mapOf(columns[name]))) continue;
    const codes = codeFieldOf(name);
    columns[codes] ??= column;
    for (const view of reading) views[view] = String(views[view]).replace(new RegExp(`\\b${name}\\b`, 'g'), codes);
  }
}

function mergeTotals(base: Written, own: Written, columns: Written, report: Report): Written {
  const { by = [], sums = {} } = base as Partial<Totals>;
  const isKept = (name: string): boolean => columns[name] !== null;
  const canAdd = (name: string): boolean =>
    ['decimal', 'integer'].includes(String(mapOf(columns[name]).type)) && sums[name]!.every(isKept);
  const left = Object.fromEntries(Object.entries(sums).map(([name, within]) => [name, canAdd(name) ? within : null]));
  const merged = { by: by.filter(isKept), sums: left, ...own };
  return isMapping(own.sums) ? { ...merged, sums: mergeByName(left, own.sums, report, (_, within) => within) } : merged;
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
