/** The vocabulary in which forms are described: each field has a key, a label, a type and a way to make up values. */
import { BASE_DATA, hasTextId, MATERIALS_ON_BILLS, material, recordsOf, type BaseKind } from './base-data.js';
import { cycle, type Random } from './random.js';
import { DAY, type Cell, type ValueType } from './values.js';

/** The facts that the made-up values of one bill, or one of its lines, must agree on. */
export interface Scene {
  random: Random;
  /** Indexes of the sending and the receiving organisation. */
  from: number;
  to: number;
  /** Index of the line's material. */
  material: number;
  quantity: string;
  /** How many records, or sub-rows, the form had before this one. */
  serial: number;
  day: number;
  /** True that often in seeded data, and never in a bill that a test creates. */
  odd: (probability: number) => boolean;
}

type Sample = (scene: Scene) => Cell;

/** A bill, a line or a sub-row, as a derived field sees it. */
export interface View {
  /** A field of this row, or of its line or its header. */
  get: (key: string) => Cell;
  /** A line field's value in each line of the bill. */
  each: (key: string) => Cell[];
  /** The row's id, its place from 1, and how many rows there are beside it, itself included. */
  id: number;
  seq: number;
  of: number;
}

export type Derive = (view: View) => Cell;

export interface Field {
  key: string;
  label: string;
  type: ValueType;
  /** FieldType and ElementType in the metadata. */
  sqlType: number;
  element: number;
  base?: BaseKind;
  /** What else it may point at, as an owner may be a supplier. */
  otherBase?: BaseKind;
  captions?: Record<string, string>;
  /** Absent where each bill has a value of its own, such as its number; the other values are shared between bills. */
  sample?: Sample;
  /** Makes it follow from other fields, as an amount does, until a control sets it. */
  derive?: Derive;
  /** A flex field's dimensions, by key. */
  dimensions?: Record<string, { label: string; base: BaseKind }>;
  /** No source says whether real tenants have it: see the setting `unknownKeys`. */
  unknown?: boolean;
}

export interface Form {
  id: string;
  name: string;
  table: string;
  /** Blank where the form has none. */
  billKey: string;
  numberKey: string;
  /** The key is text, not a whole number. */
  textKey?: boolean;
  /** Default FModifyDate. */
  modifyKey?: string;
  numberPrefix: string;
  header: Field[];
  entries: Entry[];
  /** The keys that some tenant may lack. Default: all but the ids, the number and the modify date. */
  optional?: string[];
  /** Base data: the records that references of this kind point at, and how to make up more. */
  lists?: { base: BaseKind; more: (serial: number) => Record<string, Cell>; copied?: boolean };
  /** Later bills raise the line field `done`, until it reaches the line field `of`. */
  progress?: { done: string; of: string };
  /** The form that seeded bills are drawn from, and the field of its lines that is written back to. */
  source?: { form: string; writeBack: string; share?: string };
  /** The metadata that it was made from, which QueryBusinessInfo gives back. */
  described?: { Entrys: { Fields: { Key: string }[] }[] };
}

export interface Entry {
  key: string;
  table: string;
  /** What follows the entry's key in those of a line's id and its number. */
  idKey: string;
  seqKey?: string;
  fields: Field[];
  label?: string;
  /** The quantity or the amount that users change. Default FQty. */
  measure?: string;
  /** The fewest and the most rows that are made up, where a bill's usual number of lines does not suit. */
  rows?: [number, number];
  subEntries?: SubEntry[];
}

export interface SubEntry extends Omit<Entry, 'subEntries' | 'measure'> {
  /** One row for each unit of the line's quantity. */
  serials?: boolean;
  /** A link to source lines, with the line fields that name the source bill. */
  link?: { numberKey?: string; typeKey?: string };
}

export function entry(key: string, table: string, fields: Field[], more: Partial<Entry> = {}): Entry {
  return { key, table, idKey: 'FEntryID', seqKey: 'FSEQ', fields, ...more };
}

export function subEntry(key: string, label: string, table: string, fields: Field[], rows: [number, number]): SubEntry {
  return { key, label, table, idKey: 'FDetailID', seqKey: 'FSEQ', fields, rows };
}

/** Unlike a sub-entry's keys, a link's keep their prefix. */
export function link(prefix: string, entryTable: string, source: SubEntry['link']): SubEntry {
  const key = `${prefix}_Link`;
  const fields = [
    integer(`${key}_FSBillId`, '源单内码'),
    integer(`${key}_FSId`, '源单分录内码'),
    text(`${key}_FSTableName`, '源单表'),
    text(`${key}_FRuleId`, '转换规则'),
  ];
  return { key, table: `${entryTable}_LK`, idKey: 'FLinkId', fields, link: source };
}

export const derived = (field: Field, derive: Derive): Field => ({ ...field, sample: undefined, derive });
export const unknown = (field: Field): Field => ({ ...field, unknown: true });

export function text(key: string, label: string, sample?: Sample, element = 1): Field {
  return { key, label, type: 'text', sqlType: 231, element, sample };
}

const NOTES = [
  '门店补货',
  '加急，请于周五前送达',
  '月末盘点调整',
  "客户指定 O'Neil 包装",
  '样品 "勿压"',
  '促销备货 50%',
];

export function note(key: string, label = '备注'): Field {
  return text(key, label, ({ random }) => (random.chance(0.6) ? ' ' : random.pick(NOTES)));
}

/** A drop-down. Its first value is the usual one. */
export function choice(key: string, label: string, captions: Record<string, string>, sample?: Sample): Field {
  const values = Object.keys(captions);
  sample ??= (scene) => (scene.odd(0.15) ? scene.random.pick(values) : cycle(values, 0));
  return { key, label, type: 'text', sqlType: 167, element: 9, captions, sample };
}

export function status(key: string, label: string, captions: Record<string, string>): Field {
  return { key, label, type: 'text', sqlType: 175, element: 40, captions };
}

export function stamp(key: string, label: string, element = 4): Field {
  return { key, label, type: 'date', sqlType: 61, element };
}

/** A lot's date, `days` from the bill's. Only every third material is kept in lots. */
export function lotDate(key: string, label: string, days: number): Field {
  return { ...stamp(key, label), sample: (scene) => (scene.material % 3 ? null : scene.day + days * DAY) };
}

export function lot(key: string): Field {
  return reference(key, '批号', 'lot', (scene) => (scene.material % 3 ? 0 : anyOf('lot', scene)));
}

export function decimal(key: string, label: string, sample: Sample = (scene) => scene.quantity): Field {
  return { key, label, type: 'decimal', sqlType: 106, element: 2, sample };
}

export function integer(key: string, label: string, sample?: Sample): Field {
  return { key, label, type: 'integer', sqlType: 56, element: 3, sample };
}

export function checkbox(key: string, label: string, sample: Sample): Field {
  return { key, label, type: 'boolean', sqlType: 175, element: 8, sample };
}

export function reference(key: string, label: string, base: BaseKind, sample?: Sample): Field {
  const element = base === 'org' ? 7 : base === 'user' ? 18 : 13;
  const id = hasTextId(base) ? ({ type: 'text', sqlType: 167 } as const) : ({ type: 'integer', sqlType: 127 } as const);
  return { key, label, ...id, element, base, sample: sample ?? ((scene) => anyOf(base, scene)) };
}

/** A reference that is sometimes empty. */
export function optional(key: string, label: string, base: BaseKind): Field {
  return reference(key, label, base, (scene) => (scene.odd(0.2) ? 0 : anyOf(base, scene)));
}

/** A reference that follows from the material, such as its unit. */
export function ofMaterial(key: string, label: string, base: BaseKind = 'unit'): Field {
  return reference(key, label, base, (scene) => idAt(base, scene.material));
}

/** A reference that follows from the row's id, so that it takes no draw from a seed's other values. */
export function byRowId(key: string, label: string, base: BaseKind): Field {
  return derived(reference(key, label, base), ({ id }) => idAt(base, id));
}

export function org(key: string, label: string, side: 'from' | 'to'): Field {
  return reference(key, label, 'org', (scene) => idAt('org', scene[side]));
}

export function materialOf(key: string, label: string, side: 'from' | 'to'): Field {
  return reference(key, label, 'material', (scene) => material(scene.material % MATERIALS_ON_BILLS, scene[side]).id);
}

export function flex(
  key: string,
  label: string,
  base: BaseKind,
  dimensions: Field['dimensions'],
  sample?: Sample,
): Field {
  return { ...reference(key, label, base, sample), element: 60_523, dimensions };
}

export function billType(prefix: string, key = 'FBillTypeID'): Field {
  const types = BASE_DATA.billType.records.filter((type) => type.fnumber.startsWith(prefix));
  const sample: Sample = (scene) => (scene.odd(0.3) ? scene.random.pick(types) : cycle(types, 0)).id;
  return reference(key, '单据类型', 'billType', sample);
}

export function idAt(base: BaseKind, index: number): Cell {
  return cycle(recordsOf(base), index).id;
}

function anyOf(base: BaseKind, scene: Scene): Cell {
  return scene.random.pick(recordsOf(base)).id;
}
