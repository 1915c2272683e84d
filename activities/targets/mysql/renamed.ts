// Finds the bills whose rows may hold a renamed record as it was.
import type { Column, Mirror } from '../../../strategies/model.js';
import type { Session } from '../../databases/mysql/database.js';
import { fitsAlone, quoteName } from '../../databases/mysql/statements.js';
import type { Names, Rename } from '../../hub/record-names.js';
import { lookedUpIn } from '../../journal/follow/renames.js';
import { changedBy, isTitle, referencesOf, sharedBy, type Reference } from '../../journal/record/references.js';
import { groupByEach } from '../../runtime/collections.js';
import type { Holders } from '../target.js';
import { storedCode, type Layout } from './layout.js';
import { keyLiteral, keyOf } from './table.js';
import { spelled, type Value } from './values.js';

const ROWS_AT_ONCE = 20_000;
/** With more values to look for, every row is read instead. */
const MOST_VALUES = 5000;
/** Fields such as FMaterialName show a record's attribute, and do not say whose. */
const LOOSE_NAME = /(name|number|specification|model)$/i;

/** A reference, or one column that stands for one, with the renames as its columns would spell them. */
interface Holder extends Pick<Reference, 'id' | 'attributes'> {
  /** By `valueKey`. */
  renames: Map<string, Rename[]>;
}

export async function findHolders(tx: Session, mirror: Mirror, layout: Layout, renames: Rename[]): Promise<Holders[]> {
  const holders = holdersOf(mirror, layout, renames);
  const { columns, rowKey, billKey } = layout;
  const read = [...new Set([rowKey, billKey, ...holders.flatMap(columnsOf)])];
  const nameAt = (column: number): string => quoteName(columns[column]!.name);
  const select = `SELECT ${read.map(nameAt).join()} FROM ${quoteName(mirror.table)} WHERE (${conditionOf(tx, layout, holders)})`;

  const versions = new Map<string, Holders | undefined>();
  for (let after = 'IS NOT NULL', more = holders.length > 0; more;) {
    const rows = await tx.arrays(`${select} AND ${nameAt(rowKey)} ${after} ORDER BY 1 LIMIT ${ROWS_AT_ONCE}`);
    for (const stored of rows) {
      const row: Value[] = [];
      for (const [at, column] of read.entries()) row[column] = spelled(stored[at]!, columns[column]!.type);
      for (const [index, holder] of holders.entries()) {
        const key = JSON.stringify([index, columnsOf(holder).map((column) => row[column])]);
        if (!versions.has(key)) versions.set(key, versionInDoubt(layout, holder, row));
        versions.get(key)?.bills.add(keyOf(row[billKey]));
      }
    }
    more = rows.length === ROWS_AT_ONCE;
    if (more) after = `> ${keyLiteral(columns[rowKey]!, keyOf(rows.at(-1)![0]))}`;
  }
  return [...versions.values()].filter((version) => version !== undefined);
}

const columnsOf = ({ id, attributes }: Holder): number[] => [
  ...(id === undefined ? [] : [id]),
  ...attributes.map(([, column]) => column),
];

const valueKey = (attribute: string, value: Value | undefined): string => JSON.stringify([attribute, value]);

function holdersOf(mirror: Mirror, { columns, billKey, rowKey }: Layout, renames: Rename[]): Holder[] {
  const byValue = (some: Rename[]): Holder['renames'] =>
    groupByEach(some, (rename) => {
      const changed = changedBy(rename);
      const old = Object.entries(rename.old).filter(([name]) => isTitle(name) || changed.includes(name));
      const sought = changed.includes('number') ? [...old, ['number', rename.new.number!] as const] : old;
      return sought.flatMap(([name, value]) => (value === null ? [] : valueKey(name, value)));
    });
  const asGiven = byValue(renames);
  const alone = (attribute: string, column: number, some = asGiven): Holder => ({
    attributes: [[attribute, column]],
    renames: some,
  });
  function throughCodeMap(attribute: string, column: Column): Rename[] {
    const stored = ({ [attribute]: code }: Names): Names => ({ [attribute]: code ? storedCode(column, code) : null });
    return renames.map(({ id, old, new: now }) => ({ id, old: stored(old), new: stored(now) }));
  }

  const references = referencesOf(mirror, columns);
  const taken = new Set([billKey, rowKey, ...references.flatMap(({ attributes }) => attributes.map(([, at]) => at))]);
  const isLoose = ({ from, type, codeMap }: Column, at: number): boolean =>
    !taken.has(at) && !codeMap && type.endsWith('text') && (mirror.source.type === 'report' || LOOSE_NAME.test(from));
  const holders = [
    ...references.map(({ id, attributes }) => ({ id, attributes, renames: asGiven })),
    ...references.flatMap(({ attributes, derived }) =>
      derived
        .filter(([name, at]) => columns[at]!.codeMap && attributes.every(([other]) => other !== name))
        .map(([name, at]) => alone(name, at, byValue(throughCodeMap(name, columns[at]!)))),
    ),
    ...columns.flatMap((column, at) => {
      const guessed = isLoose(column, at) ? ['number', 'name', 'specification'] : [];
      return (column.lookup ? [lookedUpIn(column.name)] : guessed).map((name) => alone(name, at));
    }),
  ];
  const changed = new Set(renames.flatMap(changedBy));
  return holders.filter(({ attributes }) => attributes.some(([name]) => changed.has(name)));
}

/** It holds for more rows than are in doubt, since MySQL may ignore case. */
function conditionOf(tx: Session, { columns }: Layout, holders: Holder[]): string {
  const conditions = new Set<string>();
  for (const { attributes, renames } of holders) {
    if (renames.size > MOST_VALUES) return 'TRUE';
    const sought = Array.from(renames.keys(), (key) => JSON.parse(key) as [string, string]);
    for (const [attribute, at] of attributes) {
      const values = sought.flatMap(([name, value]) => (name === attribute && keyLiteral(columns[at]!, value)) || []);
      if (values.length > 0) conditions.add(`${quoteName(columns[at]!.name)} IN (${values.join()})`);
    }
  }
  const condition = [...conditions].join(' OR ') || 'FALSE';
  return fitsAlone(tx, condition) ? condition : 'TRUE';
}

function versionInDoubt({ columns }: Layout, holder: Holder, row: Value[]): Holders | undefined {
  const id = row[holder.id ?? -1] ?? null;
  const names: Names = Object.fromEntries(holder.attributes.map(([name, column]) => [name, row[column]!]));
  const renames = Object.entries(names).flatMap(([name, value]) => holder.renames.get(valueKey(name, value)) ?? []);
  if (!renames.some((rename) => putsInDoubt(rename, id, names))) return undefined;
  const cells = Object.fromEntries(columnsOf(holder).map((column) => [columns[column]!.from, row[column]!]));
  return { bills: new Set(), cells: id === null ? undefined : cells };
}

/** Ids alone do not tell: each organisation has its own copy of a record, and two kinds of record may share an id. */
function putsInDoubt(rename: Rename, id: string | null, names: Names): boolean {
  const { old, new: now } = rename;
  // An empty column may be one that the tenant lacks, or that is not filled yet.
  const shared = sharedBy(names, old).filter((name) => names[name] !== null || old[name] === null);
  const changed = shared.filter((name) => old[name] !== now[name]);
  const isAs = (side: Names, some: string[]): boolean => some.every((name) => names[name] === side[name]);
  const isThatRecord = id !== null && id === rename.id;
  // With an id, Kingdee is asked first. So a copy that has a name of its own can be doubted by its code.
  const mustAgree = isThatRecord ? [] : id === null ? shared : shared.filter((name) => name === 'number');
  if (changed.some((name) => names[name] === old[name]) && isAs(old, mustAgree)) return true;

  // The record that had the new code has been given another, as when two are swapped.
  const isRenamedCopy = isThatRecord || (shared.length > 1 && isAs(now, shared));
  return changed.includes('number') && names.number === now.number && !isRenamedCopy;
}
