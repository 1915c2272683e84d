// Writes a strategy for any form, from its metadata and from what the tenant lets be queried.
import { builtInOf } from '../../../strategies/built-ins.js';
import { sameName } from '../../../strategies/problems.js';
import { fieldKey } from '../../../strategies/schema/values.js';
import { Fault } from '../../runtime/fault.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { diagnose, diagnosisFault } from '../../sources/galaxy/diagnose.js';
import { isNested, realLines } from '../../sources/galaxy/filter.js';
import {
  entityOf,
  isOnHeader,
  lineageOf,
  type FormEntity,
  type FormField,
  type FormMetadata,
} from '../../sources/galaxy/metadata.js';
import { columnsFor, isPersonal, lineFor, plainText, thatFit, type Drafted } from './draft-columns.js';
import { changeDatesOf } from '../../sources/galaxy/check/field-keys.js';

const BILL_NUMBERS = ['FBillNo', 'FNumber'];
/** Of the header, a table of links takes only what says which bill it is, and whether it counts. */
const BESIDE_LINKS = [...BILL_NUMBERS, 'FDate', 'FDocumentStatus', 'FCancelStatus'];

/** How the strategy tells its rows apart and finds their changes. */
interface Keys {
  settings: string[];
  /** The fields that those settings name. */
  required: string[];
  remark?: string;
}

/** YAML, indented to go under `strategies`. */
export async function draftStrategy(client: GalaxyClient, metadata: FormMetadata, entryKey?: string): Promise<string> {
  const { form, primaryKey } = metadata;
  const builtIn = builtInOf(form);
  const hasBuiltIn = builtIn && `kdflow has a built-in for this form: use: ${builtIn.name}`;
  if (!primaryKey) {
    const advice =
      hasBuiltIn ??
      'Write the strategy yourself: with report if it is one, and with key set to the fields that tell its rows apart.';
    throw new Fault('BadQuery', `${form} has no primary key. ${advice}`);
  }
  const entry = chooseEntry(metadata, entryKey, builtIn?.lineKey);
  const offered = fieldsFor(metadata, entry)
    .filter(({ key }) => fieldKey.safeParse(key).success)
    .flatMap((field) => columnsFor(field, !isOnHeader(metadata, field.key)))
    .filter(({ name }, index, all) => all.findIndex((other) => sameName(other.name, name)) === index);

  const diagnosis = await diagnose(client, { form, fields: offered.map(({ from }) => from), conditions: [] });
  const { badFields } = diagnosis;
  const columns = offered.filter(({ from }) => !badFields.includes(from));
  const ids = [primaryKey, ...lineageOf(metadata, entry).flatMap(({ lineKey }) => lineKey ?? [])];
  const hasNoId = entry?.kind === 'link' && badFields.includes(entry.lineKey!);
  const keys = hasNoId ? compoundKey(entry, ids[2] ?? primaryKey, badFields) : ownKeys(metadata, entry, columns);
  const required = [...ids.filter((id) => !hasNoId || id !== entry.lineKey), ...keys.required];
  if (diagnosis.refused || required.some((key) => badFields.includes(key))) {
    throw diagnosisFault(client, form, diagnosis);
  }

  const wanted = columns.filter((column) => required.includes(column.from) || !isPersonal(column));
  const kept = thatFit(wanted, required);
  const table = [form, entry && (entryKey ? entry.key : 'line')]
    .filter(Boolean)
    .join('_')
    .replace(/\W/g, '_')
    .toLowerCase();
  const others = metadata.entities.filter(({ lineKey, parent }) =>
    entry ? sameName(parent ?? '', entry.key) : lineKey && !entryKey,
  );
  const remarks = [
    `${metadata.label}: paste this under strategies, and remove the columns that you do not need.`,
    !entry?.parent && hasBuiltIn,
    keys.remark,
    badFields.length > 0 && `Left out, since Kingdee will not query them: ${badFields.join(', ')}.`,
    others.length > 0 && `For a table of other rows, add --entry: ${listOf(others)}.`,
    wanted.length < columns.length && 'Fields that look like personal or bank data are commented out.',
    kept.size < wanted.length && 'One MySQL row cannot hold every field, so some are commented out.',
  ];
  const header = [...kept].flatMap(({ from, onLine }) => (onLine ? [] : from.split('.')[0]!));
  const billType = columns.find(({ from }) => sameName(from, 'FBillType.FNumber'));
  return [
    ...remarks.flatMap((remark) => (remark ? `  # ${plainText(remark)}` : [])),
    `  ${table.replaceAll('_', '-').slice(0, 60)}:`,
    ...[
      `from: ${JSON.stringify(client.connection.name).replace(/^"([A-Za-z][\w-]*)"$/, '$1')}`,
      `form: ${form}`,
      `table: ${table.slice(0, 64)}`,
      ...keys.settings,
      ...(billType ? [`billTypeField: ${billType.from}`] : []),
      ...(entry && !hasNoId ? [`header: [${[...new Set(header)].join(', ')}]`] : []),
      'columns:',
    ].map((line) => `    ${line}`),
    ...columns.map((column) => `      ${kept.has(column) ? '' : '# '}${lineFor(column, ids)}`),
  ].join('\n');
}

function chooseEntry(metadata: FormMetadata, typed?: string, usualLineKey = ''): FormEntity | undefined {
  const { form, entities } = metadata;
  if (typed === undefined) {
    const entries = entities.filter(({ kind, lineKey }) => kind === 'entry' && lineKey);
    const usual = entries.find(({ lineKey }) => sameName(lineKey!, usualLineKey));
    if (usual) return usual;
    // A record of base data, such as an employee, is whole without the lines of its entries, and may have none.
    if (isOnHeader(metadata, 'FNumber') && !isOnHeader(metadata, 'FBillNo')) return undefined;
    if (entries.length < 2) return entries[0];
  }
  const choices = entities.filter(({ kind, lineKey }) => kind === 'head' || lineKey);
  const chosen = entityOf({ ...metadata, entities: choices }, typed?.trim());
  if (chosen) return chosen.lineKey ? chosen : undefined;
  const cause = typed === undefined ? 'has several entries, and a table holds one' : `has no entry ${typed}`;
  throw new Fault('BadRequest', `${form} ${cause}. Choose with --entry: ${listOf(choices)}.`);
}

const listOf = (entities: FormEntity[]): string => entities.map(({ key, label }) => `${key} (${label})`).join(', ');

/** The header's and the entry's own. The line above a sub-entry or a link gives its id and its number, to join on. */
function fieldsFor(metadata: FormMetadata, entry?: FormEntity): FormField[] {
  const above = lineageOf(metadata, entry).slice(1);
  const besideLinks = [metadata.primaryKey, ...BESIDE_LINKS, ...changeDatesOf(metadata)];
  return metadata.fields.filter(({ key, entity }) => {
    if (isOnHeader(metadata, key)) return entry?.kind !== 'link' || besideLinks.some((other) => sameName(other, key));
    return entity === entry?.key || above.some((line) => line.key === entity && key.startsWith(`${entity}_`));
  });
}

function ownKeys(metadata: FormMetadata, entry: FormEntity | undefined, columns: Drafted[]): Keys {
  const onHeader = (name: string) => columns.find(({ from, onLine }) => sameName(from, name) && !onLine);
  const billNumber = BILL_NUMBERS.map(onHeader).find((column) => column?.type === 'text')?.from;
  // No other date is known to move with every edit.
  const changeDates = onHeader('FModifyDate') ? changeDatesOf(metadata).filter(onHeader) : [];
  const lineKey = entry?.lineKey;
  const numericKeys = { line: columns.find(({ from }) => from === lineKey)?.type !== 'text' };
  // The source knows a sub-entry by the usual name of its id, and leaves out the blank rows by itself.
  const needsFilter = entry?.kind === 'sub-entry' && !isNested({ lineKey });
  return {
    settings: [
      `billKey: ${metadata.primaryKey}`,
      ...(lineKey ? [`lineKey: ${lineKey}`] : []),
      `billNumber: ${billNumber ?? 'null'}`,
      `changeDates: [${changeDates.join(', ')}]`,
      ...(changeDates.length === 0 ? ['schedule: hourly'] : []),
      ...(needsFilter ? [`filter: ${realLines({ lineKey, numericKeys }).join()}`] : []),
    ],
    required: [...changeDates, ...(billNumber ? [billNumber] : [])],
    remark: changeDates.length === 0 ? 'It has no FModifyDate, so each sync reads it whole.' : undefined,
  };
}

/** A line is linked to each source line once. Ids can collide across source forms, which the table's name tells apart. */
function compoundKey(link: FormEntity, above: string, badFields: string[]): Keys {
  const [table, bill, line] = ['FSTableName', 'FSBillId', 'FSId'].map((ending) => `${link.key}_${ending}`);
  const key = [above, ...(badFields.includes(table!) ? [] : [table!]), bill!, line!];
  return {
    settings: [`key: [${key.join(', ')}]`, `filter: ${bill} > 0`, 'schedule: hourly'],
    required: key,
    remark: "Kingdee will not query a link's own id, so each sync reads every link. Set since to read fewer.",
  };
}
