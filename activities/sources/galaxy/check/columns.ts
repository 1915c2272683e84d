// Compares a strategy's keys and column types with what Kingdee's metadata says of their fields.
import type { Column, ColumnType, Mirror } from '../../../../strategies/model.js';
import { sameName } from '../../../../strategies/problems.js';
import { notice, problem, type Finding } from '../../../runtime/findings.js';
import { entityOf, fieldBehind, lineageOf, type FormField, type FormMetadata } from '../metadata.js';

/** For each type of field: the column types that suit it, and those that can hold at least some of its values. */
const FITS: Record<ColumnType, { suit: ColumnType[]; hold: ColumnType[] }> = {
  id: { suit: ['id', 'integer'], hold: ['decimal'] },
  integer: { suit: ['integer', 'id', 'decimal'], hold: ['boolean'] },
  decimal: { suit: ['decimal'], hold: ['integer'] },
  date: { suit: ['datetime', 'date'], hold: [] },
  datetime: { suit: ['datetime'], hold: ['date'] },
  boolean: { suit: ['boolean', 'integer'], hold: [] },
  // Kingdee keeps some flags as the text 0 or 1.
  text: { suit: ['text', 'longtext', 'boolean'], hold: ['id', 'integer', 'decimal', 'date', 'datetime'] },
  longtext: { suit: ['longtext'], hold: [] },
};

const isText = (type: ColumnType): boolean => type === 'text' || type === 'longtext';

/** `fields` are those that the tenant has. */
export function checkColumns(metadata: FormMetadata, { columns }: Mirror, fields: string[]): Finding[] {
  return columns.flatMap((column) => {
    const field = fieldBehind(metadata, column.from);
    if (!field || !fields.includes(column.from) || column.lookup || column.codeMap) return [];
    if (/\.F(Number|Name|DataValue)$/i.test(column.from)) return checkType(column, field, 'text');
    if (!sameName(column.from, field.key)) return [];
    return field.reference && isText(column.type) ? checkReference(column, field, fields) : checkType(column, field);
  });
}

function checkReference({ name, from }: Column, { label, type, nameKey }: FormField, fields: string[]): Finding[] {
  const said = `The column ${name} reads ${from} (${label}), which gives Kingdee's internal id. For the code, write ${from}.FNumber, and for the name ${from}.${nameKey}.`;
  if (type === 'id') return [problem(`${said} To keep the id, set type: id.`)];
  // Text is the only type for such an id, so it may be meant.
  return fields.some((other) => sameName(other, `${from}.FNumber`)) ? [] : [notice(said)];
}

function checkType({ name, from, type }: Column, field: FormField, given = field.type): Finding[] {
  const { suit, hold } = FITS[given];
  if (suit.includes(type)) return [];
  const said = `The column ${name} is ${type}, but ${from} (${field.label}) gives ${given} values`;
  const fix = `Set type: ${suit[0]}.`;
  if (isText(type)) {
    return [notice(`${said}, ${isText(given) ? 'which may be too long' : 'which would sort as text'}. ${fix}`)];
  }
  return [hold.includes(type) ? notice(`${said}, and not all may fit. ${fix}`) : problem(`${said}. ${fix}`)];
}

/** A sample shows only the repeats that it happens to hold; the metadata tells which keys can never repeat. */
export function checkKeys(metadata: FormMetadata, { source }: Mirror, fields: string[]): Finding[] {
  const { billKey, lineKey } = source;
  const findings: Finding[] = [];
  if (fields.includes(billKey) && !sameName(billKey, metadata.primaryKey)) {
    const risk = 'Any other key must never repeat, change or be blank';
    findings.push(notice(`The billKey ${billKey} is not the primary key. ${risk}, so prefer ${metadata.primaryKey}.`));
  }

  if (lineKey && !fields.includes(lineKey)) return findings;

  // Each entity that is read multiplies the rows, unless it is the lineKey's own or lies above that.
  const own = metadata.entities.find((entity) => sameName(entity.lineKey ?? '', lineKey ?? '-'));
  const firstReadOf = (entity: string) => fields.find((key) => fieldBehind(metadata, key)?.entity === entity);
  const beyond = metadata.entities.filter(
    (entity) => entity.lineKey && firstReadOf(entity.key) && !lineageOf(metadata, own).includes(entity),
  );
  for (const entity of beyond) {
    const read = firstReadOf(entity.key)!;
    if (entity.kind === 'link') {
      const risk = 'a line that was made from several source lines comes once for each, which stops the strategy';
      const fix = `Keep it only if these bills never merge lines. For a table of links: kdflow fields ${metadata.form} --entry ${entity.key}`;
      findings.push(notice(`With ${read}, ${risk}. ${fix}`));
      continue;
    }
    if (beyond.some((other) => other.kind !== 'link' && entityOf(metadata, other.parent) === entity)) continue;
    const said = `${read} belongs to the lines of ${entity.key} (${entity.label})`;
    const fix = `Set lineKey: ${entity.lineKey}${own ? ', or read it with a strategy of its own' : ''}.`;
    findings.push(
      lineKey && !own
        ? notice(`${said}, but the lineKey ${lineKey} is not their id, and may repeat. ${fix}`)
        : problem(`${said}, so ${lineKey ?? billKey} is not unique among the rows. ${fix}`),
    );
  }
  return findings;
}
