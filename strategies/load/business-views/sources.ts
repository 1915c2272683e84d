// Finds the mirrors that hold a view's sources, whatever their names, tables and columns.
import { hash } from 'node:crypto';
import { builtIns, mergeWithBuiltIn } from '../../built-ins.js';
import type { Column, Mirror } from '../../model.js';
import { sameName } from '../../problems.js';
import { ENTITY_FIELDS } from '../../queries.js';
import { isOneOf, termsOf, wordsOf } from '../../schema/conditions.js';
import type { FileSource, FileReading } from '../../view-files.js';
import type { SourceTable, ViewSource } from '../../view-model.js';
import { plainColumn } from '../columns.js';
import { countedView, fieldsBehind, withWaivers } from '../views.js';
import { asText, quoted, text } from './sql.js';

export interface Found {
  source: ViewSource;
  /** For each strategy, the needed fields that it has no plain column for. */
  unstored: Map<string, string[]>;
}

interface BuiltInKeys {
  columns: Record<string, Pick<Column, 'from'> & Partial<Column>>;
  views?: Record<string, string>;
  waive?: string[];
}

export const shortDigest = (value: unknown): string => hash('sha256', JSON.stringify(value)).slice(0, 12);

const builtInNamed = (name: string) => builtIns().find((builtIn) => builtIn.name === name)!;
export const usualTableOf = (source: string): string => builtInNamed(source).table!;

const known = new Map<string, BuiltInKeys>();
function keysOf(name: string): BuiltInKeys {
  if (!known.has(name)) known.set(name, mergeWithBuiltIn(name, {}, () => {}) as unknown as BuiltInKeys);
  return known.get(name)!;
}

function columnOf({ columns, source }: Mirror, field: string | undefined): Column | undefined {
  const spelled = source.fields.find((each) => sameName(each, field ?? ''));
  return spelled === undefined ? undefined : plainColumn(columns, spelled);
}

/** The key of another entry or of a sub-entry would give other rows, or repeat each line's. */
export function holds({ source }: Mirror, name: string): boolean {
  const { form = '', lineKey = '' } = builtInNamed(name);
  if (source.type === 'report') return sameName(source.report, form) && source.periods !== undefined;
  return 'form' in source && sameName(source.form, form) && sameName(source.lineKey ?? '', lineKey);
}

function filterOf({ source }: Mirror): string[] {
  if (source.type !== 'report') return 'conditions' in source ? source.conditions : [];
  const { each } = source;
  if (!each) return ['the organisation is the one in its model'];
  return each.codes ? [isOneOf(ENTITY_FIELDS[each.of].code, each.codes)] : [];
}

type Counted = { from: string; reads: string[]; unstored: string[] };

/** Each view asks. */
const countedBefore = new WeakMap<Mirror, Record<string, Counted>>();

function countedRows(mirror: Mirror, name: string): Counted {
  if (!countedBefore.has(mirror)) countedBefore.set(mirror, {});
  return (countedBefore.get(mirror)![name] ??= findCountedRows(mirror, name));
}

/** The mirror's view of what counts, or else the built-in's condition, put in the mirror's own columns. */
function findCountedRows(mirror: Mirror, name: string): Counted {
  const view = Object.keys(mirror.views).find((other) => sameName(other, countedView(mirror)));
  if (view) return { from: quoted(view), reads: fieldsBehind(mirror, wordsOf(mirror.views[view]!)), unstored: [] };
  const { columns, views, waive = [] } = keysOf(name);
  const usual = views?.['{table}_counted'];
  const fieldsIn = (sql: string): string[] => wordsOf(sql).flatMap((word) => columns[word]?.from ?? []);
  const terms = usual ? termsOf(usual).filter((term) => fieldsIn(term).every((field) => columnOf(mirror, field))) : [];
  const condition = terms
    .join(' AND ')
    .replace(/\w+/g, (word) =>
      Object.hasOwn(columns, word) ? quoted(columnOf(mirror, columns[word]!.from)!.name) : word,
    )
    .replaceAll('`{table}`', () => quoted(mirror.table));
  return {
    from: `(SELECT * FROM ${quoted(mirror.table)} WHERE ${withWaivers(mirror, condition || 'TRUE')})`,
    reads: fieldsBehind(mirror, wordsOf(condition)),
    unstored: fieldsIn(usual ?? '').filter((field) => !columnOf(mirror, field) && !waive.includes(field)),
  };
}

/** A table that was there before kdflow may have any character set, and any type that holds the values. */
function valueOf(type: Column['type'] | undefined, columns: string[]): string {
  const first = (values: string[]): string => (values.length > 1 ? `COALESCE(${values.join(', ')})` : values[0]!);
  const given = columns.length > 0 ? columns : ['NULL'];
  if (type === 'date' || type === 'datetime') return `DATE(${first(given)})`;
  if (type === 'decimal') return `CAST(${first(given)} AS DECIMAL(38,10))`;
  return type === 'id' || type === 'integer' || type === 'boolean' ? first(given) : asText(given);
}

/** Every source has every name, so that one SELECT can read any of them. */
function valuesOf(file: FileReading, own: FileSource, mirror?: Mirror): string {
  const typeOf = ({ name, fields }: FileSource, field: string): Column['type'] | undefined =>
    Object.values(keysOf(name).columns).find(({ from }) => sameName(from, fields[field]![0]!))?.type;
  const columnsOf = (fields: (string | undefined)[] = []): string[] =>
    fields.flatMap((field) => (mirror && columnOf(mirror, field)) ?? []).map(({ name }) => `r.${quoted(name)}`);
  const { billKey, lineKey = billKey } = mirror?.source ?? {};
  const values = new Map([
    ['form', text(builtInNamed(own.name).form!)],
    ['bill_id', columnsOf([billKey])[0] ?? 'NULL'],
    ['line_id', columnsOf([lineKey])[0] ?? 'NULL'],
  ]);
  for (const source of file.sources)
    for (const name of Object.keys({ ...source.fields, ...source.constants })) values.set(name, 'NULL');
  for (const [name, fields] of Object.entries(own.fields))
    values.set(name, valueOf(typeOf(own, name), columnsOf(fields)));
  for (const [name, value] of Object.entries(own.constants))
    values.set(name, typeof value === 'string' ? text(value) : String(value));
  return [...values].map(([name, value]) => `${value} AS ${quoted(name)}`).join(', ');
}

function unstoredIn(file: FileReading, own: FileSource, mirror: Mirror): string[] {
  const { waive = [] } = keysOf(own.name);
  const ofNames = file.needs.flatMap((name) => {
    const fields = own.fields[name] ?? [];
    return fields.some((field) => columnOf(mirror, field) || waive.includes(field)) ? [] : fields.slice(0, 1);
  });
  const ofRule = countedRows(mirror, own.name).unstored;
  return [...new Set([...ofNames, ...ofRule.filter((field) => !file.showsDoubt || field === 'FDocumentStatus')])];
}

function tableOf(file: FileReading, own: FileSource, mirror: Mirror, tenant: string): SourceTable {
  // Where two columns hold the line's id, the first is the primary key, but another tool's table numbers that itself.
  const lineId = plainColumn(mirror.columns.toReversed(), mirror.source.lineKey ?? mirror.source.billKey)!;
  const { from, reads } = countedRows(mirror, own.name);
  const stored = (name: string): Column[] => (own.fields[name] ?? []).flatMap((field) => columnOf(mirror, field) ?? []);
  const gives = Object.fromEntries(
    Object.keys(own.fields).map((name) => [name, stored(name).map((column) => column.from)]),
  );
  const read = mirror.columns.filter((column) => [...reads, ...Object.values(gives).flat()].includes(column.from));
  const needs = [...reads, ...file.needs.flatMap((name) => gives[name]?.at(-1) ?? [])];
  return {
    ...{ strategy: mirror.name, table: mirror.table, gives, conditions: filterOf(mirror) },
    values: valuesOf(file, own, mirror),
    from: `${from} r WHERE TRUE`,
    lineId: asText([`r.${quoted(lineId.name)}`]),
    billColumn: columnOf(mirror, mirror.source.billKey)!.name,
    linkColumns: own.links.flatMap(stored).map(({ name }) => name),
    needs: [...new Set(needs)].filter((field) => !mirror.waived?.includes(field)),
    columns: Object.fromEntries(read.map((column) => [column.from, (columnOf(mirror, column.from) ?? column).name])),
    digest: shortDigest([
      tenant,
      filterOf(mirror),
      mirror.views[countedView(mirror)],
      mirror.computed,
      read.map((column) => [column.name, column.from, column.codeMap, column.lookup]),
    ]),
  };
}

/** `mirrors` are those of one data centre. A form may be split over several, but one without a filter holds it all. */
export function findSource(file: FileReading, own: FileSource, mirrors: Mirror[], tenant: string): Found {
  const all = mirrors.filter((mirror) => holds(mirror, own.name));
  const fit = all.filter((mirror) => unstoredIn(file, own, mirror).length === 0);
  const whole = fit.find((mirror) => filterOf(mirror).length === 0);
  const used = whole ? [whole] : fit;
  const unfit = whole ? [] : all.filter((mirror) => !fit.includes(mirror));
  return {
    source: {
      ...{ name: own.name, form: builtInNamed(own.name).form!, isLookup: own.lookup },
      isAsked: file.statements.some((sql) => sql.includes(`{${own.name} covers `)),
      empty: `SELECT ${valuesOf(file, own)} FROM DUAL WHERE FALSE`,
      tables: used.map((mirror) => tableOf(file, own, mirror, tenant)),
    },
    unstored: new Map(unfit.map((mirror) => [mirror.name, unstoredIn(file, own, mirror)])),
  };
}
