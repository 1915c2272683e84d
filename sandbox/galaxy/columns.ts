/** Turns a field key into a way to read it. */
import { hasTextId, isAuxiliary, type BaseKind } from './base-data.js';
import type { Bill, Line, Slot, Table } from './table.js';
import { isAmong, type Tenant } from './tenant.js';
import { Refusal } from './types.js';
import type { Cell, ValueType } from './values.js';

export type Reader<T> = (bill: Bill, line: Line | undefined) => T;

export interface Column {
  type: ValueType;
  onLine: boolean;
  /** Which of the form's entries, if it is on a line. */
  entry?: number;
  /** Which of the table's sub-entries, if it is on a sub-row. */
  sub?: number;
  role?: 'billKey' | 'lineKey';
  /** Whether most bills have a value that no other has. */
  distinct: boolean;
  /** What the row holds: for a dotted key, the reference's id. */
  stored: Reader<Cell>;
  /** From what the row holds to the value, for a dotted key. */
  follow?: (stored: Cell) => Cell;
}

export function readerOf({ stored, follow }: Column): Reader<Cell> {
  return follow ? (bill, line) => follow(stored(bill, line)) : stored;
}

/** The column as a caller sees it: hidden fields do not exist. */
export function visibleColumn(tenant: Tenant, table: Table, key: string): Column {
  const [head = ''] = key.toLowerCase().split('.');
  const [usual = head] = [...table.otherKeys].find(([, own]) => own.toLowerCase() === head) ?? [];
  const meant = usual + key.slice(head.length);
  if (table.otherKeys.has(head) || tenant.lacks(table, meant)) throw unknownField(key);
  return column(tenant, table, usual === head ? key : meant);
}

/** The column as a reply holds it. */
export function shownColumn(tenant: Tenant, table: Table, key: string): Column {
  const found = visibleColumn(tenant, table, key);
  if (!isAmong(table.masked, key)) return found;
  const { onLine, entry, sub } = found;
  const isBlank = (line?: Line): boolean => onLine && !(sub === undefined ? line : line?.subRow);
  return { type: 'text', onLine, entry, sub, distinct: false, stored: (_, line) => (isBlank(line) ? null : '***') };
}

export function column(tenant: Tenant, table: Table, key: string): Column {
  const lower = key.toLowerCase();
  const id = idColumn(tenant, table, lower);
  if (id) return id;

  const [head = '', ...path] = lower.split('.');
  const slot = table.slot(head);
  if (!slot) throw unknownField(key);
  const { field, place, entry, sub } = slot;
  const distinct = place === 'own' && !field.base && !field.captions;
  const plain = {
    type: field.type,
    onLine: entry !== undefined,
    entry,
    sub,
    distinct,
    stored: reader(tenant, table, slot),
  };
  if (path.length === 0) return plain;
  const { base, otherBase, dimensions } = field;
  if (!base) throw unknownField(key);
  if (!dimensions) return { ...plain, ...followed(tenant, base, path, key, otherBase) };

  const [name = '', ...rest] = path;
  const dimension = dimensions[name.toUpperCase()];
  if (!dimension) throw unknownField(key);
  const isText = hasTextId(dimension.base);
  const valueOf = (set: Cell): Cell => (set ? (tenant.attribute(base, set, name) ?? (isText ? ' ' : 0)) : null);
  if (rest.length === 0) return { ...plain, type: isText ? 'text' : 'integer', follow: valueOf };
  const { type, follow } = followed(tenant, dimension.base, rest, key);
  return { ...plain, type, follow: (set) => follow(valueOf(set)) };
}

/** The id of a bill, a line or a sub-row, or the number of one of the last two. */
function idColumn(tenant: Tenant, table: Table, lower: string): Column | undefined {
  const { billKey, textKey, entries } = table.form;
  if (billKey && lower === billKey.toLowerCase()) {
    return {
      type: textKey ? 'text' : 'integer',
      distinct: true,
      onLine: false,
      role: 'billKey',
      stored: (bill) => bill.id,
    };
  }
  const { settings } = tenant;
  const is = (prefix: string, key?: string): boolean => !!key && lower === `${prefix}_${key}`.toLowerCase();
  for (const [entry, { key, idKey, seqKey, subEntries = [] }] of entries.entries()) {
    const numeric = { type: 'integer', distinct: true, onLine: true, entry } as const;
    if (is(key, idKey))
      return { ...numeric, role: 'lineKey', stored: (_, line) => (line ? line.id : settings.emptyEntryId) };
    if (is(key, seqKey)) return { ...numeric, distinct: false, stored: (_, line) => line?.seq ?? null };
    for (const subEntry of subEntries) {
      const sub = table.subEntries.indexOf(subEntry);
      if (is(subEntry.key, subEntry.idKey)) {
        return { ...numeric, sub, stored: (_, line) => line?.subRow?.id ?? settings.emptySubEntryId };
      }
      if (is(subEntry.key, subEntry.seqKey)) return { ...numeric, sub, stored: (_, line) => line?.subRow?.seq ?? null };
    }
  }
  return undefined;
}

/** The commonest cases are read directly, since the benchmark shares its processor with this. */
function reader(tenant: Tenant, table: Table, slot: Slot): Reader<Cell> {
  const { field, place, index, sub = -1 } = slot;
  if (table.subEntries[sub]?.link && field.type === 'integer') {
    return (bill, line) => (line?.subRow ? table.read(slot, bill, line) : tenant.settings.emptySubEntryId);
  }
  if (field.derive || place === 'sub') return (bill, line) => table.read(slot, bill, line);
  if (place === 'own') return (bill) => bill.own[index] ?? null;
  return place === 'shared' ? (bill) => bill.shared[index] ?? null : (_, line) => line?.shared[index] ?? null;
}

const MORE_ATTRIBUTES: Partial<Record<BaseKind, string[]>> = {
  material: ['fspecification', 'fmasterid', 'fisinventory'],
  account: ['fisdetail'],
};

function followed(
  tenant: Tenant,
  base: BaseKind,
  path: string[],
  key: string,
  otherBase?: BaseKind,
): Required<Pick<Column, 'type' | 'follow'>> {
  const [attribute = ''] = path;
  const name = isAuxiliary(base) ? 'fdatavalue' : 'fname';
  const attributes = ['fnumber', name, ...(MORE_ATTRIBUTES[base] ?? [])];
  if (path.length > 1 || !attributes.includes(attribute)) throw unknownField(key);
  return {
    type: attribute === 'fmasterid' ? 'integer' : attribute.startsWith('fis') ? 'boolean' : 'text',
    follow: (id) =>
      tenant.attribute(base, id, attribute) ?? (otherBase ? tenant.attribute(otherBase, id, attribute) : null),
  };
}

export interface Join {
  entry: number;
  sub?: number;
}

/** The entry, and the sub-entry, whose rows the columns join. What a real server does with two at once is not known. */
export function joinOf(columns: Column[]): Join {
  const [entry = 0, anotherEntry] = new Set(columns.flatMap(({ entry }) => entry ?? []));
  const [sub, anotherSub] = new Set(columns.flatMap(({ sub }) => sub ?? []));
  if (anotherEntry !== undefined || anotherSub !== undefined) throw new Refusal(8, '不能同时查询多个单据体的字段。');
  return { entry, sub };
}

export function unknownField(key: string): Refusal {
  return new Refusal(9, /^[\w.()]*$/.test(key) ? `元数据中标识为${key}的字段不存在` : `当前查询串无法解析--${key}`);
}
