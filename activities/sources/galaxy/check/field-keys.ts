// Finds a typed key in a form's metadata, or the one that was meant.
import type { Mirror, SourceQuery } from '../../../../strategies/model.js';
import { editsBetween, sameName } from '../../../../strategies/problems.js';
import { isNested, keysIn } from '../filter.js';
import { fieldBehind, isOnHeader, type FormMetadata } from '../metadata.js';
import { ownKeyOf, withSameLabel } from './same-label.js';

/** Dates that Kingdee stamps when it changes a record, unlike those that people type, which may lie in the future. */
const CHANGE_DATES = [
  'FModifyDate',
  'FApproveDate',
  'FAuditDate',
  'FCreateDate',
  'FCancelDate',
  'FCloseDate',
  'FChangeDate',
  'FForbidDate',
  'FUpdateTime',
];

/** The header's dates of that kind, as the form spells them. */
export function changeDatesOf(metadata: FormMetadata): string[] {
  return CHANGE_DATES.flatMap((name) => {
    const field = fieldBehind(metadata, name);
    return field?.type.startsWith('date') && isOnHeader(metadata, name) ? field.key : [];
  });
}

/** What to do about a key that Kingdee refuses. */
export function adviceOn(metadata: FormMetadata, key: string, mirror?: Mirror): string {
  const own = fieldBehind(metadata, key);
  const tail = key.slice((own?.key ?? ownKeyOf(key)).length);
  const flex = metadata.fields.filter(({ container }) => container && container === own?.key);
  if (flex.length > 0 && tail) {
    const keys = flex.map(({ key, nameKey, label }) => `${key}${nameKey ? '.FNumber' : ''} (${label})`);
    return `${own!.key} holds flex fields, and this tenant's are ${keys.join(', ')}.`;
  }
  if (own && !tail) return `Its metadata lists the key (${own.label}), but Kingdee will not query it. Drop it.`;
  if (own?.nameKey === 'FDataValue' && sameName(tail, '.FName')) {
    return `Auxiliary data has its name in ${own.key}.FDataValue (${own.label}).`;
  }

  if (own?.nameKey) return `${own.key} (${own.label}) has its code in .FNumber, and its name in .${own.nameKey}.`;
  if (own) return `${own.key} (${own.label}) refers to nothing, so no key can follow it.`;

  // A line's fields take no prefix, though its id and its number do.
  const prefixed = metadata.entities.find((entity) => key.toLowerCase().startsWith(`${entity.key.toLowerCase()}_`));
  const spellings = [prefixed && key.slice(prefixed.key.length + 1), key.replace(/_(F(Number|Name))$/i, '.$1')];
  const meant = spellings.find((other) => other && other !== metadata.primaryKey && fieldBehind(metadata, other));
  if (meant) return `Write ${meant} (${fieldBehind(metadata, meant)!.label}).`;
  const advice = (mirror && adviceOnLabel(metadata, mirror, key)) ?? adviceOnTyping(metadata, key);
  return advice ?? `kdflow fields ${metadata.form} lists the keys.`;
}

/** Keys that differ by more than a letter, or a forgotten Id, are mostly those of other fields. */
function adviceOnTyping({ fields }: FormMetadata, key: string): string | undefined {
  const own = ownKeyOf(key);
  const [meant, another] = fields.filter((one) => editsBetween(one.key, own) === 1 || sameName(one.key, `${own}Id`));
  return meant && !another ? `Did you mean ${meant.key}${key.slice(own.length)} (${meant.label})?` : undefined;
}

export function adviceOnLabel(metadata: FormMetadata, mirror: Mirror, key: string): string | undefined {
  const [own, field] = [ownKeyOf(key), withSameLabel(metadata, mirror, key)];
  return (
    field &&
    `${field.key} has the label (${field.label}) and the type of ${own}. If it is that field, set tenantKeys: { ${own}: ${field.key} }.`
  );
}

/** The same, for a key that is read because of a setting, perhaps one left at its default. */
export function adviceOnSetting(metadata: FormMetadata, query: SourceQuery, key: string): string | undefined {
  const keysOf = (wanted: string) =>
    metadata.entities.flatMap(({ kind, lineKey }) => (kind === wanted && lineKey) || []);
  const lineKeys = [...keysOf('entry'), ...(isNested({ lineKey: key }) ? keysOf('sub-entry') : [])];
  const link = metadata.entities.find(({ kind, lineKey }) => kind === 'link' && sameName(lineKey!, key));
  if (link) return `This prints a strategy that does without it: kdflow fields ${metadata.form} --entry ${link.key}`;
  if (key === query.billKey) return `It is the billKey, and this form's is ${metadata.primaryKey}.`;
  if (key === query.lineKey) {
    return lineKeys.length > 0
      ? `It is the lineKey, and this form's is ${lineKeys.join(' or ')}.`
      : 'This form has no lines, so remove lineKey.';
  }
  if (key === query.billNumber) return 'It is the billNumber: set that to another field, such as FNumber, or to null.';
  if (!query.changeDates.includes(key)) return undefined;
  const dates = changeDatesOf(metadata);
  const isEnough = dates.some((date) => sameName(date, 'FModifyDate'));
  const fix = isEnough ? `[${dates.join(', ')}]` : '[], so that each sync reads the whole form';
  return `It is among the changeDates: set those to ${fix}.`;
}

/** The keys in a filter that the metadata does not list. */
export function unknownKeysIn(metadata: FormMetadata, conditions: string[]): string[] {
  return keysIn(conditions).filter((key) => !fieldBehind(metadata, key));
}
