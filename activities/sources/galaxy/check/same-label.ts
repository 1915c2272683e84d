// What a form's metadata offers for a key that it lacks. A key that only looks alike is never offered.
import type { Column, Mirror } from '../../../../strategies/model.js';
import { sameName } from '../../../../strategies/problems.js';
import { fieldBehind, isOnHeader, type FormField, type FormMetadata } from '../metadata.js';

export const ownKeyOf = (key: string): string => key.split('.')[0]!;

const SAME_TYPE: Partial<Record<Column['type'], Column['type']>> = {
  longtext: 'text',
  date: 'datetime',
  id: 'integer',
};
const kindOf = (type: Column['type']): Column['type'] => SAME_TYPE[type] ?? type;

/** A reference's columns add a word to its label, and so does Kingdee at times. */
const ADDED_WORD = /(?<=.)(内码|编码|名称|id|code|name)$/i;

function plainLabel(label: string, isReference: boolean): string {
  const plain = label.normalize('NFKC').replace(/\s+/g, '').toLowerCase();
  return isReference ? plain.replace(ADDED_WORD, '') : plain;
}

/** What the mirror calls a field, or a reference. */
export function labelOfKey({ columns }: Mirror, key: string): string {
  const reading = columns.filter(({ from }) => sameName(from, key) || sameName(ownKeyOf(from), key));
  const label = reading.find((column) => column.label)?.label ?? '';
  return reading.some(({ from }) => !sameName(from, key)) ? label.replace(ADDED_WORD, '') : label;
}

/** The one field with the label and the type of this key's column, in the same part of the bill, that no column reads. */
export function withSameLabel(metadata: FormMetadata, mirror: Mirror, key: string): FormField | undefined {
  const { source, header } = mirror;
  const own = ownKeyOf(key);
  const columns = mirror.columns.filter(({ from }) => sameName(ownKeyOf(from), own));
  const column = columns.find(({ label }) => label);
  if (!column || fieldBehind(metadata, own)) return undefined;
  const isReference = columns.some(({ from }) => from.includes('.'));
  const entry = metadata.entities.find(({ lineKey }) => sameName(lineKey ?? '', source.lineKey ?? '-'));
  const found = metadata.fields.filter(
    (field) =>
      plainLabel(field.label, isReference) === plainLabel(column.label!, isReference) &&
      (isReference ? field.reference : !field.reference && kindOf(field.type) === kindOf(column.type)) &&
      (header.includes(column.name) ? isOnHeader(metadata, field.key) : field.entity === entry?.key) &&
      !field.container &&
      !source.fields.some((read) => sameName(ownKeyOf(read), field.key)),
  );
  return found.length === 1 ? found[0] : undefined;
}

/** The form's own ids, where they are not the mirror's. Its lines are those of the one entry that has their fields. */
export function otherIds(metadata: FormMetadata, { source, columns, header }: Mirror): Record<string, string> {
  const { billKey, lineKey } = source;
  const ofLines = columns.filter(({ name }) => !header.includes(name));
  const holding = new Set(ofLines.map(({ from }) => fieldBehind(metadata, from)?.entity));
  const entries = metadata.entities.filter(({ kind, key }) => kind === 'entry' && holding.has(key));
  const ids = [
    [billKey, metadata.primaryKey],
    [lineKey, entries.length === 1 ? entries[0]!.lineKey : undefined],
  ];
  return Object.fromEntries(
    ids.flatMap(([usual, own]) => (usual && own && !fieldBehind(metadata, usual) ? [[usual, own]] : [])),
  );
}
