// What people call one row of a table: a line's number, or what a row of balances is about. Its id means nothing to them.
import { nameColumnOf } from '../../strategies/load/totals.js';
import type { Mirror } from '../../strategies/model.js';
import { sameName } from '../../strategies/problems.js';
import { factsOf } from '../../strategies/query-facts.js';
import { ENTITY_FIELDS } from '../../strategies/queries.js';
import type { Text } from '../contract/catalogue/text.js';
import { excerpt } from '../contract/words.js';

/** A bill's line goes by the column `line`. Any other row goes by `namedBy`: for each thing, its code and its name. */
export interface RowNaming {
  line?: string;
  namedBy?: string[][];
}

/** The hub keeps this much of a name. */
export const LONGEST_ROW_NAME = 255;

/** Its rows are balances or records, and no lines of bills. */
export const hasNoBills = ({ source }: Mirror): boolean =>
  source.type === 'report' || (source.billNumber ?? source.lineKey) === undefined;

export function namingOf(mirror: Mirror): RowNaming {
  const { columns, source, totals } = mirror;
  if (!hasNoBills(mirror)) return { line: columns.find(({ from }) => /(^|[_.])F?(Entry)?Seq$/i.test(from))?.name };
  const holding = (...fields: string[]): string | undefined =>
    fields.map((field) => columns.find(({ from }) => sameName(from, field))?.name).find(Boolean);
  const each = source.type === 'report' && source.each ? [ENTITY_FIELDS[source.each.of].code] : [];
  const key = [...each, ...factsOf(source).key].filter((field) => !/^F(Year|Period)$/i.test(field));
  // A row with an id of its own, such as the stock on hand, goes by its group and its material.
  const codes =
    key.length > 0
      ? key.map((field) => holding(`${field}.FNumber`, field))
      : [...totals.by, holding('FMaterialId.FNumber'), holding('FLot.FNumber')];
  return { namedBy: codes.flatMap((code) => (code ? [[code, nameColumnOf(columns, code) ?? []].flat()] : [])) };
}

/** A line's number is all digits, and a name never is. */
export function nameRow({ line, namedBy = [] }: RowNaming, row?: Record<string, string | null> | null): string | null {
  if (line) return row?.[line] ?? null;
  // An id of 0 stands for none.
  const parts = namedBy.map((columns) => columns.flatMap((column) => row?.[column]?.trim().replace(/^0$/, '') || []));
  const name = parts.flatMap((part) => part.join(' ') || []).join(' / ');
  return name ? excerpt(isLineNumber(name) ? `#${name}` : name, LONGEST_ROW_NAME) : null;
}

export const isLineNumber = (name: string): boolean => /^\d+$/.test(name);

/** A row with no name goes by its id. */
export function rowWords(name: string | null | undefined, rowKey: string): Text {
  if (!name) return { en: `Row ${rowKey}`, zh: `行内码 ${rowKey}` };
  return isLineNumber(name) ? { en: `Line ${name}`, zh: `第 ${name} 行` } : { en: name, zh: name };
}
