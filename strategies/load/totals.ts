// How a proof adds a table up. Whatever is missing, it never adds quantities of different units, or amounts of different currencies.
import type { Column, Totals } from '../model.js';
import { sameName, under, type Report } from '../problems.js';
import type { TotalsSettings } from '../schema/totals-schema.js';
import { findColumn } from './columns.js';

/** Kingdee's usual fields, and the references that say what they are measured in. */
const USUAL_SUMS: [sum: RegExp, unit: RegExp][] = [
  [/^F(Real)?Qty$/i, /^FUnitID(\.|$)/i],
  [/^FBase(Unit)?Qty$/i, /^FBaseUnitID(\.|$)/i],
  [/^F(All|Tax)?Amount$/i, /^F(SettleCurrId|CurrencyId)(\.|$)/i],
];
const CODE_OR_NAME = /[._]F?(Number|Name)$/i;

interface TableSettings {
  use?: string;
  /** Null for a built-in's column that the config drops. */
  columns: Record<string, { sql?: string } | null>;
  orgField?: string;
}

export function buildTotals(
  totals: TotalsSettings | undefined,
  columns: Column[],
  report: Report,
  settings: TableSettings,
): Totals {
  const written = (name: string) => Object.entries(settings.columns).find(([known]) => sameName(known, name))?.[1];
  // A built-in's totals go on without a column that the config has dropped, or has made into something else.
  const object: Report = (path, message) => void (settings.use === undefined && report(path, message));
  function find(name: string, ...path: string[]): Column | undefined {
    const computed = written(name)?.sql;
    if (computed)
      object(path, `MySQL computes ${name}, so Kingdee has no value for it. Name the columns that it reads.`);
    return computed || written(name) === null ? undefined : findColumn(columns, name, under(report, ...path));
  }

  const { by, sums } = totals ?? {};
  const summed = Object.entries(sums ?? {}).flatMap(([name, units]): [string, string[]][] => {
    const column = units && find(name, 'sums', name);
    if (!column) return [];
    if (!isNumeric(column)) object(['sums', name], `${column.name} is ${column.type}. Make it decimal or integer.`);
    const found = units.flatMap((unit) => find(unit, 'sums', name)?.name ?? []);
    return found.length < units.length || !isNumeric(column) ? [] : [[column.name, found]];
  });
  return {
    by: by
      ? [...new Set(by.flatMap((name) => find(name, 'by')?.name ?? []))]
      : (organisationColumns(columns, settings.orgField)[0]?.slice(0, 1) ?? []),
    sums: Object.fromEntries(sums ? summed : usualSums(columns)),
  };
}

const isNumeric = ({ type }: Column): boolean => type === 'decimal' || type === 'integer';

/** A code map or a lookup could give two units one name, so their columns are not gone by. */
function usualSums(columns: Column[]): [string, string[]][] {
  const plain = columns.filter(({ codeMap, lookup }) => !codeMap && !lookup);
  return USUAL_SUMS.flatMap(([sum, unit]) => {
    const units = plain.filter(({ from }) => unit.test(from) && (CODE_OR_NAME.test(from) || !from.includes('.')));
    return plain
      .filter((column) => units.length > 0 && isNumeric(column) && sum.test(column.from))
      .map(({ name }): [string, string[]] => [name, units.map((column) => column.name)]);
  });
}

const referenceOf = (field: string): string => field.replace(CODE_OR_NAME, '').toLowerCase();
const isName = ({ from }: Column): boolean => /[._]F?Name$/i.test(from);

/** The column that holds the names of another's codes. A report's fields say nothing of that, but their labels do. */
export function nameColumnOf(columns: Column[], codes: string): string | undefined {
  const code = columns.find((column) => column.name === codes && !isName(column));
  if (!code) return undefined;
  const nameLabel = code.label?.endsWith('编码') && code.label.replace(/编码$/, '名称');
  const name =
    columns.find((column) => isName(column) && referenceOf(column.from) === referenceOf(code.from)) ??
    columns.find(({ label }) => label === nameLabel);
  return name?.name;
}

/** The code and the name of the organisation that bills belong to. If the config does not say which that is, of each. */
export function organisationColumns(columns: Column[], orgField?: string): string[][] {
  const named = columns.filter(({ from }) =>
    orgField ? referenceOf(from) === referenceOf(orgField) : /org(id)?$/.test(referenceOf(from)),
  );
  return [...new Set(named.map(({ from }) => referenceOf(from)))].map((reference) => {
    const own = named.filter(({ from }) => referenceOf(from) === reference);
    const readable = own.filter(({ from }) => CODE_OR_NAME.test(from));
    return (readable.length > 0 ? readable : own).toSorted((a, b) => +isName(a) - +isName(b)).map(({ name }) => name);
  });
}
