import type { Column, ComputedColumn, Mirror } from '../model.js';
import { sameName, under, type Report } from '../problems.js';
import type { ApiMirrorSettings } from '../schema/api-schema.js';
import type { ListMirrorSettings, ReportMirrorSettings } from '../schema/snapshot-schema.js';
import type { FormMirrorSettings } from '../schema/strategy-schema.js';
import { planApi } from './api.js';
import {
  buildColumns,
  codeColumn,
  findColumn,
  plainColumn,
  untypedColumns,
  type References,
  type StoredField,
} from './columns.js';
import { planForm, planList } from './form.js';
import { planReport } from './report.js';
import type { Keys, SourcePlan, Written } from './source.js';
import { buildTotals } from './totals.js';
import { buildViews, waivedFields } from './views.js';
import { buildWatching, columnsToWatch } from './watching.js';

export type MirrorSettings = FormMirrorSettings | ListMirrorSettings | ReportMirrorSettings | ApiMirrorSettings;

/** InnoDB's 3,072 bytes, at four bytes a character. */
const LONGEST_INDEXED_TEXT = 768;

export function buildMirror(
  settings: MirrorSettings,
  timeZone: string,
  references: References,
  report: Report,
): Omit<Mirror, 'name' | 'from' | 'after' | 'schedules' | 'lookBack'> {
  const plan = planSource(settings, timeZone, report);
  const { keys, spell } = plan;
  const written: Written = Object.entries(settings.columns).flatMap(([name, column]): Written => {
    if (!column) return [];
    const from = column.from && spell(column.from);
    const isPlain = from && !column.length && !column.lookup && !column.codeMap;
    return [[name, { ...column, from, type: column.type ?? (isPlain ? plan.usualType?.(from) : undefined) }]];
  });
  const isWatched = 'form' in settings && !('key' in settings);
  if (isWatched) written.push(...columnsToWatch(settings, written));
  const ownDate = settings.businessDate && spell(settings.businessDate);
  const stored = storedFields(plan, ownDate);
  const all = buildColumns(written, stored, references, under(report, 'columns'));
  const formulas = new Map(written.map(([name, { sql }]) => [name, sql]));
  const columns = all.filter(({ name }) => !formulas.get(name));
  const computed = all.flatMap((column): ComputedColumn[] => {
    const sql = formulas.get(column.name);
    return sql ? [{ ...column, sql }] : [];
  });

  const fields = [...new Set(columns.flatMap(({ from }) => from || []))];
  const waived = waivedFields(settings, fields, report);
  const optionalFields = fields.filter((field) => {
    const readers = written.filter(([, column]) => column.from === field);
    return waived.includes(field) || (readers.length > 0 && readers.every(([, column]) => column.optional));
  });
  const usualDate = plainColumn(columns, plan.businessDate && spell(plan.businessDate));
  const businessDate = ownDate ?? (usualDate?.type.startsWith('date') ? usualDate.from : undefined);
  const watching = isWatched ? buildWatching(settings, columns, report) : { watch: [] };
  const totals = buildTotals(settings.totals, columns, under(report, 'totals'), settings);
  return {
    kind: 'mirror',
    source: plan.query({ fields, optionalFields, columns }),
    table: settings.table,
    ...('orgField' in settings && settings.orgField && { orgField: settings.orgField }),
    columns,
    computed,
    businessDate,
    totals,
    waived,
    untyped: untypedColumns(written, stored),
    ...watching,
    ...indexesOf(settings, { ...keys, businessDate }, watching.watch, all, report),
    ...buildViews(settings, { columns, computed, totals, businessDate, waived }, report),
    write: settings.write,
    writeBatch: settings.writeBatch,
    header: headerOf([...settings.header, ...fields.filter((field) => plan.isOnHeader?.(field))], keys, columns),
    journal: settings.journal,
  };
}

function planSource(settings: MirrorSettings, timeZone: string, report: Report): SourcePlan {
  if ('report' in settings) return planReport(settings, report);
  if ('path' in settings) return planApi(settings, report);
  return 'key' in settings ? planList(settings, timeZone, report) : planForm(settings, timeZone, report);
}

/** A reference stands for all that is read through it. */
function headerOf(fields: string[], { billKey, billNumber = billKey, lineKey }: Keys, columns: Column[]): string[] {
  const isOnHeader = ({ from }: Column): boolean =>
    [billKey, billNumber, '', ...fields].some((field) => sameName(field, from) || sameName(field, from.split('.')[0]!));
  return columns.filter((column) => !lineKey || isOnHeader(column)).map(({ name }) => name);
}

/** A field's first role gives its column's type. */
function storedFields({ keys, stored = [] }: SourcePlan, businessDate?: string): StoredField[] {
  const inRole = (role: StoredField['role'], fields: (string | undefined)[]): StoredField[] =>
    fields.flatMap((field) => (field ? [{ field, role }] : []));
  return [
    ...stored.filter(({ role }) => role !== 'part of the key'),
    ...inRole('key', [keys.lineKey, keys.billKey]),
    ...inRole('bill number', [keys.billNumber]),
    ...inRole('change date', keys.changeDates),
    ...inRole('business date', [businessDate]),
    ...stored,
  ];
}

const lengthOf = (columns: Column[]): number =>
  columns.reduce((sum, column) => sum + (column.type === 'longtext' ? Infinity : (column.length ?? 0)), 0);

function indexesOf(
  settings: MirrorSettings,
  keys: Keys & { businessDate?: string },
  watch: string[],
  columns: Column[],
  report: Report,
): Pick<Mirror, 'indexes' | 'uniqueKeys'> {
  const namesOf = (indexed: (Column | undefined)[], report: Report): string[] => {
    const found = [...new Set(indexed)].filter((column) => column !== undefined);
    const names = found.map((column) => column.name);
    if (lengthOf(found) > LONGEST_INDEXED_TEXT) {
      report(
        [],
        `MySQL cannot index ${names.join(', ')}. Use text of at most ${LONGEST_INDEXED_TEXT} characters in all.`,
      );
    }
    return names;
  };
  const declared = (key: 'indexes' | 'uniqueKeys'): string[][] =>
    settings[key].map((names, index) => {
      const here = under(report, key, index);
      return namesOf(
        names.map((name) => findColumn(columns, name, here)),
        here,
      );
    });
  const indexOn = (field?: string): string[] => namesOf([plainColumn(columns, field)], under(report, 'columns'));

  const [indexes, uniqueKeys] = [declared('indexes'), declared('uniqueKeys')];
  const primaryKey = indexOn(keys.lineKey ?? keys.billKey);
  // Every sync counts by these, and an index that holds them all spares it the rows.
  const counted = [...new Set([keys.billKey, ...watch])].flatMap((field) => codeColumn(columns, field) ?? []);
  if (counted.length > 1 && lengthOf(counted) <= LONGEST_INDEXED_TEXT) indexes.push(counted.map(({ name }) => name));
  for (const index of [keys.billKey, keys.billNumber, ...keys.changeDates, keys.businessDate].map(indexOn)) {
    const isLed = [primaryKey, ...indexes, ...uniqueKeys].some(([first]) => first === index[0]);
    if (index.length > 0 && !isLed) indexes.push(index);
  }
  return { indexes, uniqueKeys };
}
