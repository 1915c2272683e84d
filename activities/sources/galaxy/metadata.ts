import type { ColumnType } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { listAt, textAt } from '../json.js';

export interface FormMetadata {
  form: string;
  label: string;
  primaryKey: string;
  entities: FormEntity[];
  /** Every key to query by, including the primary key, the master id, and each entry's id and line number, links and flex fields. */
  fields: FormField[];
}

export interface FormEntity {
  key: string;
  label: string;
  kind: 'head' | 'sub-head' | 'entry' | 'sub-entry' | 'link';
  /** The field key of a row's id, for all but the header. A link's may not be open to queries. */
  lineKey?: string;
  /** The key of the entity that a sub-entry or a link lies under. */
  parent?: string;
}

export interface FormField {
  key: string;
  label: string;
  /** The column type that suits the bare key. */
  type: ColumnType;
  /** The key of its entity. */
  entity: string;
  /** Its name in a whole bill, as Kingdee's View gives one. */
  property?: string;
  /** The form that it refers to. The bare key then gives an internal id, and `.FNumber` its code. */
  reference?: string;
  /** What follows a reference's key for its name. */
  nameKey?: 'FName' | 'FDataValue';
  /** For a flex field, such as a bin or a voucher's dimension: the key of the field that holds it. */
  container?: string;
}

const ENTITY_KINDS: Record<string, FormEntity['kind']> = {
  HeadEntity: 'head',
  SubHeadEntity: 'sub-head',
  SubEntryEntity: 'sub-entry',
};
/**
 * These say more than the SQL type: multi-line text is stored as any other, and a checkbox as a character. The element
 * "date" says nothing, since audit dates have it too, and carry a time of day.
 */
const ELEMENT_TYPES: Record<string, ColumnType> = { 6: 'longtext', 8: 'boolean' };
const AUXILIARY_DATA = '30';
/** What people type in, and do not pick: text, numbers and dates. */
const TYPED_ELEMENTS = ['1', '2', '3', '4', '5', '6'];
/** The metadata names a link, and none of these. */
const LINK_FIELDS: [ending: string, type: ColumnType, english: string, chinese: string][] = [
  ['FLinkId', 'id', 'Link id', '关联内码'],
  ['FSTableName', 'text', 'Source table', '源单表'],
  ['FSBillId', 'id', 'Source bill id', '源单内码'],
  ['FSId', 'id', 'Source line id', '源单分录内码'],
];
const CHINESE = [2052, 3076];
/** By SQL Server's type ids. */
const FIELD_TYPES: Record<string, ColumnType> = {
  35: 'longtext',
  48: 'integer',
  52: 'integer',
  56: 'integer',
  61: 'datetime',
  99: 'longtext',
  106: 'decimal',
  108: 'decimal',
  127: 'id',
};

/** The form's own field behind a key: `FCustId` for `FCustId.FName`. A flex field counts as one. */
export function fieldBehind(metadata: FormMetadata, key: string): FormField | undefined {
  const named = (parts: number) =>
    metadata.fields.find((field) => sameName(field.key, key.split('.', parts).join('.')));
  return named(2) ?? named(1);
}

export const entityOf = (metadata: FormMetadata, key: string | undefined): FormEntity | undefined =>
  metadata.entities.find((entity) => sameName(entity.key, key ?? ''));

/** The entity, and those that it lies under, nearest first. */
export function lineageOf(metadata: FormMetadata, entity: FormEntity | undefined): FormEntity[] {
  const lineage: FormEntity[] = [];
  for (let next = entity; next && !lineage.includes(next); next = entityOf(metadata, next.parent)) lineage.push(next);
  return lineage;
}

/** Whether the form has this key, with one value for a whole bill. */
export function isOnHeader(metadata: FormMetadata, key: string): boolean {
  const entity = fieldBehind(metadata, key)?.entity;
  return metadata.entities.some(({ key, kind }) => key === entity && kind.endsWith('head'));
}

/** Reads the `NeedReturnData` of a QueryBusinessInfo reply, with labels in the language `lcid` where it has them. */
export function readMetadata(data: unknown, lcid: number): FormMetadata {
  const labelOf = (item: unknown) => {
    const names = listAt(item, 'Name');
    return textAt(names.find((name) => textAt(name, 'Key') === String(lcid)) ?? names[0], 'Value');
  };
  /** For the labels that the metadata does not give. */
  const own = (english: string, chinese: string): string => (CHINESE.includes(lcid) ? chinese : english);
  const primaryKey = textAt(data, 'PkFieldName').trim();
  const masterKey = textAt(data, 'MasterPKFieldName');
  const keyTypeOf = (item: unknown) => (textAt(item, 'PkFieldType').includes('String') ? 'text' : 'id');
  const entities: FormEntity[] = [];
  const fields: FormField[] = [];

  for (const item of listAt(data, 'Entrys')) {
    const entity = textAt(item, 'Key');
    const kind = ENTITY_KINDS[textAt(item, 'EntityType')] ?? 'entry';
    const lineId = textAt(item, 'EntryPkFieldName');
    const lineKey = lineId && (kind === 'entry' || kind === 'sub-entry') ? `${entity}_${lineId}` : undefined;
    const parent = kind === 'sub-entry' && textAt(item, 'ParentKey');
    entities.push({ key: entity, label: labelOf(item), kind, lineKey, ...(parent && { parent }) });

    const add = (key: string, type: ColumnType, label: string) => fields.push({ key, label, type, entity });
    if (kind === 'head' && primaryKey) add(primaryKey, keyTypeOf(data), own('Primary key', '内码'));
    if (kind === 'head' && masterKey) add(masterKey, keyTypeOf(data), own('Master id', '主数据内码'));
    if (lineKey) {
      const type = keyTypeOf(textAt(item, 'PkFieldType') ? item : data);
      add(lineKey, type, parent ? own('Sub-row id', '子分录内码') : own('Line id', '分录内码'));
      const seqKey = textAt(item, 'SeqFieldKey').replace(/^FSEQ$/i, 'FSeq');
      const seqLabel = parent ? own('Sub-row number', '子分录序号') : own('Line number', '序号');
      if (seqKey) add(`${entity}_${seqKey}`, 'integer', seqLabel);
    }
    for (const field of listAt(item, 'Fields')) {
      fields.push(...withFlexFields(field, labelOf).map((found) => ({ ...found, entity })));
    }
  }
  for (const link of listAt(data, 'LinkSet', 'LinkEntitys')) {
    const [entity, parent] = [textAt(link, 'Key'), textAt(link, 'ParentEntityKey')];
    const label = own('Links to source bills', '关联关系表');
    entities.push({ key: entity, label, kind: 'link', lineKey: `${entity}_FLinkId`, parent });
    for (const [ending, type, english, chinese] of LINK_FIELDS) {
      fields.push({ key: `${entity}_${ending}`, label: own(english, chinese), type, entity });
    }
  }
  const distinct = fields.filter(({ key }, index) => fields.findIndex((other) => sameName(other.key, key)) === index);
  return { form: textAt(data, 'Id'), label: labelOf(data), primaryKey, entities, fields: distinct };
}

function readField(field: unknown): Omit<FormField, 'label' | 'entity'> {
  const key = textAt(field, 'Key');
  const element = textAt(field, 'ElementType');
  const type = ELEMENT_TYPES[element] ?? FIELD_TYPES[textAt(field, 'FieldType')] ?? 'text';
  const reference = textAt(field, 'LookUpObjectFormId').trim();
  const property = textAt(field, 'PropertyName') || undefined;
  if (!reference) return { key, type, property };
  const nameKey = element === AUXILIARY_DATA || /^BOS_ASSISTANTDATA/i.test(reference) ? 'FDataValue' : 'FName';
  return { key, type: type === 'integer' ? 'id' : type, property, reference, nameKey };
}

/** A container has no code or name of its own. A flex field that says nothing of its type is taken for a reference. */
function withFlexFields(field: unknown, labelOf: (item: unknown) => string): Omit<FormField, 'entity'>[] {
  const [read, label] = [readField(field), labelOf(field)];
  const flex = listAt(field, 'FlexFields').filter((item) => textAt(item, 'FieldName'));
  if (flex.length === 0) return [{ ...read, label }];
  const container = read.key;
  return [
    { key: container, label, type: 'id' },
    ...flex.map((item) => {
      const name = textAt(item, 'FieldName');
      const described = readField(item);
      const element = textAt(item, 'ElementType');
      const isValue = !described.reference && TYPED_ELEMENTS.includes(element);
      const nameKey = described.nameKey ?? (element === AUXILIARY_DATA ? 'FDataValue' : 'FName');
      const key = `${container}.${name}`;
      return { ...described, ...(!isValue && { nameKey }), key, label: `${label}.${labelOf(item) || name}`, container };
    }),
  ];
}
