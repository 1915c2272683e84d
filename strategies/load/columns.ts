import type { CodeMap, Column, ColumnType, Lookup, Strategy } from '../model.js';
import { sameName, suggest, under, type Report } from '../problems.js';
import type { ColumnSettings } from '../schema/shared-keys.js';
import { LIMITS, USE_A_LOOKUP } from './limits.js';

/** What a column may refer to. An entry without a value is declared, but has problems of its own. */
export interface References {
  codeMaps: ReadonlyMap<string, CodeMap | undefined>;
  strategies: ReadonlyMap<string, Strategy | undefined>;
}

/** A field that the table must store as it is. */
export interface StoredField {
  field: string;
  role: keyof typeof TYPES_OF_ROLE;
}

/** The first type is the default. */
const TYPES_OF_ROLE = {
  key: ['id', 'integer', 'text'],
  'bill number': ['text', 'id', 'integer'],
  'change date': ['datetime'],
  'business date': ['datetime', 'date'],
  'joined key': ['text'],
  'part of the key': ['text', 'id', 'integer', 'decimal', 'date', 'datetime', 'boolean'],
  period: ['text'],
  "period's start": ['date'],
} satisfies Record<string, ColumnType[]>;

const WHOLE: [RegExp, string] = [/^-?\d+$/, '100'];
const CONSTANTS: Partial<Record<ColumnType, [RegExp, string]>> = {
  id: WHOLE,
  integer: WHOLE,
  decimal: [/^-?\d+(\.\d+)?$/, '0.13'],
  date: [/^\d{4}-\d\d-\d\d$/, '2026-03-01'],
  datetime: [/^\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?$/, '2026-03-01 08:00:00'],
  boolean: [/^(true|false|1|0)$/i, 'true'],
};

export function plainColumn(columns: Column[], field: string | undefined): Column | undefined {
  return columns.find((column) => column.from === field && !column.lookup && !column.codeMap);
}

/** The column that holds a field as it is, or else through a code map. */
export function codeColumn<C extends Column>(columns: C[], field: string): C | undefined {
  const holding = columns.filter(({ from, lookup }) => from === field && !lookup);
  return holding.find(({ codeMap }) => !codeMap) ?? holding[0];
}

export function findColumn(columns: Column[], name: string, report: Report): Column | undefined {
  const column = columns.find((candidate) => sameName(candidate.name, name));
  const names = columns.map((candidate) => candidate.name);
  if (!column) report([], `There is no column ${name}. ${suggest(name, names)}`);
  return column;
}

/** The written columns, and one more for each stored field that has no plain column. */
export function buildColumns(
  written: [string, ColumnSettings][],
  stored: StoredField[],
  references: References,
  report: Report,
): Column[] {
  const columns: Column[] = [];
  const names = new Set<string>();
  for (const [name, settings] of written) {
    if (names.has(name.toLowerCase())) {
      report([name], 'Another column has this name, and MySQL ignores letter case. Rename one.');
    }
    names.add(name.toLowerCase());
    const role = settings.lookup || settings.codeMap ? undefined : stored.find((s) => s.field === settings.from)?.role;
    const type = settings.type ?? (role && TYPES_OF_ROLE[role][0]);
    columns.push(buildColumn(name, { ...settings, type }, references, under(report, name)));
  }

  for (const { field, role } of stored) {
    const types: ColumnType[] = TYPES_OF_ROLE[role];
    const column = plainColumn(columns, field);
    if (column) {
      if (types.includes(column.type)) continue;
      report([column.name, 'type'], `This column stores the ${role} ${field}. Make it ${types.join(' or ')}.`);
      continue;
    }
    const name = field.replaceAll('.', '_');
    if (columns.some((other) => sameName(other.name, name))) {
      report([name], `The ${role} ${field} must be stored as it is. Add a column for it with no lookup or codeMap.`);
    }
    columns.push(buildColumn(name, { from: field, type: types[0] }, references, report));
  }
  let codes = 0;
  const isPastLimit = ({ codeMap }: Column): boolean =>
    (codes += Object.keys(codeMap?.codes ?? {}).length) > LIMITS.codes;
  const past = columns.find(isPastLimit);
  if (past) {
    const counts = `${codes.toLocaleString('en')} codes, and the limit is ${LIMITS.codes.toLocaleString('en')}`;
    report([past.name, 'codeMap'], `With this one, the strategy's code maps have ${counts}. ${USE_A_LOOKUP}`);
  }
  return columns;
}

/** Those that read a field as it is, and whose type nothing in the config decides. */
export function untypedColumns(written: [string, ColumnSettings][], stored: StoredField[]): string[] {
  return written.flatMap(([name, { from, type, length, codeMap, lookup }]) =>
    !from || type || length || codeMap || lookup || stored.some(({ field }) => field === from) ? [] : name,
  );
}

function buildColumn(name: string, settings: ColumnSettings, references: References, report: Report): Column {
  const found = settings.lookup && resolveLookup(settings.lookup, references, under(report, 'lookup'));
  // A looked-up value fits a column like the one that it comes from.
  const like = settings.type ? undefined : found?.source;
  const column: Column = { name, from: settings.from ?? '', type: settings.type ?? like?.type ?? 'text' };
  checkOrigin(settings, report);

  if (column.type === 'text') column.length = settings.length ?? like?.length ?? 255;
  else if (settings.length !== undefined) report(['length'], 'Only text has a length. Remove it, or set type: text.');
  if (column.type === 'decimal') {
    column.precision = settings.precision ?? like?.precision ?? 38;
    column.scale = settings.scale ?? like?.scale ?? 10;
    if (column.scale > column.precision)
      report(['scale'], `Set a scale of at most the precision, ${column.precision}.`);
  } else if ((settings.precision ?? settings.scale) !== undefined) {
    report(['type'], 'Only a decimal has a precision and a scale. Remove them, or set type: decimal.');
  }

  if (found) column.lookup = found.lookup;
  if (settings.codeMap) {
    const names = [...references.codeMaps.keys()];
    column.codeMap = references.codeMaps.get(settings.codeMap);
    if (!names.includes(settings.codeMap)) {
      report(['codeMap'], `codeMaps has no ${settings.codeMap}. ${suggest(settings.codeMap, names)}`);
    }
    if (settings.lookup) report(['codeMap'], 'A column takes a lookup or a codeMap. Remove one.');
  }
  if (settings.value !== undefined) {
    column.value = settings.value;
    const example = CONSTANTS[column.type];
    if (example && !example[0].test(settings.value))
      report(['value'], `This is no ${column.type}. Write it as in ${example[1]}.`);
  }
  if (settings.label) column.label = settings.label;
  return column;
}

function checkOrigin(settings: ColumnSettings, report: Report): void {
  const [origin, another] = (['from', 'value', 'sql'] as const).filter((key) => settings[key] !== undefined);
  if (!origin)
    report(
      ['from'],
      'This key is missing. Add it: The Kingdee field to read. A constant has value, and a computed column sql.',
    );
  if (another) report([another], `A column takes only one of from, value and sql. Remove this or ${origin}.`);
  for (const key of origin && origin !== 'from' ? (['lookup', 'codeMap', 'optional'] as const) : []) {
    if (settings[key]) report([key], `Only a column that reads a field has ${key}. Remove it.`);
  }
  if (origin === 'sql' && !settings.type)
    report(['type'], 'This key is missing. Say what MySQL computes, as in type: decimal.');
}

function resolveLookup(
  settings: Omit<Lookup, 'table'>,
  references: References,
  report: Report,
): { lookup: Lookup; source: Column } | undefined {
  const other = references.strategies.get(settings.strategy);
  if (!other) return undefined;
  if (other.kind !== 'mirror') {
    report(['strategy'], `${other.name} has no table in the hub. Name a strategy that has.`);
    return undefined;
  }
  const match = findColumn(other.columns, settings.match, under(report, 'match'));
  const source = findColumn(other.columns, settings.value, under(report, 'value'));
  return (
    match && source && { lookup: { ...settings, table: other.table, match: match.name, value: source.name }, source }
  );
}
