// Which of a table's columns hold a record's id, code and name, and when a change to them is a rename.
import type { Column, Config, KingdeeConnection, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import type { Names, Rename } from '../../hub/record-names.js';
import { strategyId } from '../../hub/strategies.js';
import { isAsterisks } from '../../sources/masks.js';
import type { Value } from '../../targets/mysql/values.js';

/** The numbers are positions among the table's columns. */
export interface Reference {
  /** In lower case. It is empty in a table of base data, for the record that the row itself is. */
  field: string;
  id?: number;
  attributes: [attribute: string, column: number][];
  /** The columns that hold one of its attributes through a code map or a lookup. */
  derived: [attribute: string, column: number][];
}

const ATTRIBUTES = 'number|name|datavalue|specification|shortname|fullname';
const IN_GALAXY = new RegExp(`^(?:(?<field>.+)\\.)?F(?<attribute>${ATTRIBUTES})$`, 'i');
const IN_COSMIC = new RegExp(`^(?:(?<field>.+)(?<separator>[._]))?(?<attribute>${ATTRIBUTES})$`, 'i');
const LONGEST_NAME = 1000;

/** Only those columns count that `isRead` holds for. */
export function referencesOf(
  mirror: Mirror,
  columns: Column[],
  isRead: (column: Column) => boolean = () => true,
): Reference[] {
  const { type, billKey, lineKey } = mirror.source;
  const isPlain = (column: Column): boolean => !column.codeMap && !column.lookup;
  const references = new Map<string, Reference>();
  for (const [position, column] of columns.entries()) {
    const named = type !== 'report' && (type === 'cosmic' ? IN_COSMIC : IN_GALAXY).exec(column.from)?.groups;
    if (!named || !isRead(column) || (isPlain(column) && !column.type.endsWith('text'))) continue;
    const { field = '', separator, attribute = '' } = named;
    const idField = !field ? billKey : separator ? `${field}${separator}id` : field;
    // These are a line's own.
    if (idField === lineKey || (!field && !mirror.header.includes(column.name))) continue;

    const id = columns.findIndex((other) => sameName(other.from, idField) && isPlain(other) && isRead(other));
    const key = field.toLowerCase();
    const reference = references.get(key) ?? { field: key, id: id < 0 ? undefined : id, attributes: [], derived: [] };
    const name = attribute.toLowerCase().replace('datavalue', 'name');
    reference[isPlain(column) ? 'attributes' : 'derived'].push([name, position]);
    references.set(key, reference);
  }
  return [...references.values()].filter(({ field, attributes }) => field || attributes.some(([one]) => isTitle(one)));
}

/** Every record has these, and is known by them. */
export const isTitle = (attribute: string): boolean => attribute === 'number' || attribute === 'name';

export const namesIn = ({ attributes }: Reference, row: Value[]): Names =>
  Object.fromEntries(attributes.flatMap(([name, at]) => (row[at]?.[LONGEST_NAME] ? [] : [[name, row[at]!]])));

export const sharedBy = (a: Names, b: Names): string[] => Object.keys(a).filter((name) => Object.hasOwn(b, name));
export const changedBy = ({ old, new: now }: Rename): string[] =>
  sharedBy(old, now).filter((name) => old[name] !== now[name]);

/** Between two versions of one record. A value that goes, or a code or name that comes, is more likely a permission. */
export function renameBetween(id: string | null, old: Names, now: Names): Rename | undefined {
  const pick = (names: Names): Names => Object.fromEntries(sharedBy(old, now).map((name) => [name, names[name]!]));
  const rename = { id, old: pick(old), new: pick(now) };
  const changed = changedBy(rename);
  const isGiven = (value: Value | undefined): boolean => value !== null && !isAsterisks(value);
  const isRename =
    changed.some((name) => isGiven(now[name])) &&
    changed.filter(isTitle).every((name) => isGiven(old[name]) && isGiven(now[name]));
  return isRename ? rename : undefined;
}

/** The hub's ids of the mirrors that read the same data centre as this one, which is among them. */
export function neighboursOf(config: Config, mirror: Mirror): string[] {
  function dataCentreOf({ from }: Mirror): string {
    const connection = config.connections[from] as KingdeeConnection;
    return `${connection.url} ${connection.type === 'galaxy' ? connection.acctId : connection.accountId}`;
  }
  return Object.values(config.strategies).flatMap((other) =>
    other.kind === 'mirror' && dataCentreOf(other) === dataCentreOf(mirror) ? strategyId(config, other.name) : [],
  );
}
