// A mirror with the old table's columns, under their old names.
import { sameName } from '../../../strategies/problems.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { keysIn } from '../../sources/galaxy/filter.js';
import { fieldBehind } from '../../sources/galaxy/metadata.js';
import { columnsFor, plainText } from '../check/draft-columns.js';
import { freeName, type Draft, type DraftColumn } from './draft.js';
import { joinTerms } from './filter.js';
import { builtInColumn, fieldNamed, typeOf, type KnownForm, type Tenant } from './forms.js';
import { keysOf } from './keys.js';
import { rowItemsOf, textIn } from './side.js';
import { filterOf } from './source.js';
import type { Written } from './target.js';
import { readValue, type Origin } from './values.js';

/** A lookup is finished once every scheme has been read. */
export interface OpenLookup {
  draft: Draft;
  column: string;
  scheme: string;
  match: string;
  value: string;
}

const COLUMN_NAME = /^[\p{L}\p{N}_$-]{1,64}$/u;
const LONGEST_LABEL = 60;

const fieldsOf = (origin: Origin): string[] =>
  'field' in origin
    ? [origin.field]
    : ('formula' in origin ? origin.formula : []).flatMap((part) => (typeof part === 'string' ? [] : part.field));

/** Adds the keys and the columns to a draft that has its form. */
export async function draftMirror(draft: Draft, written: Written[], tenant: Tenant): Promise<OpenLookup[]> {
  const { scheme, row, obstacles, notCarried, remarks } = draft;
  const [form, settings] = [draft.form!, draft.settings!];
  const filter = filterOf(draft);
  const origins = originsOf(draft, written);

  const fields = (): string[] => [...new Set([...origins.values()].flatMap(fieldsOf))];
  const canAsk = form.metadata && fields().length > 0;
  const diagnosis = canAsk ? await tenant.diagnose(form.id, fields(), filter.terms) : undefined;
  for (const [column, origin] of origins) {
    const refused = fieldsOf(origin).find((field) => diagnosis?.badFields.includes(field));
    if (refused && origins.delete(column)) notCarried.push(`The column ${column.name}: Kingdee refuses ${refused}.`);
  }
  if (diagnosis?.refused?.part === 'filter') obstacles.push('Kingdee refuses its filter. Correct it.');
  if (fields().length === 0) {
    obstacles.push(`None of its columns has a known Kingdee field.${form.metadata ? '' : ' Only the tenant can say.'}`);
    delete draft.settings;
    return [];
  }

  const own = (key: string): string | undefined => row?.fieldOf(textIn(scheme.source, key));
  const read = scheme.source ? rowItemsOf(scheme.source).flatMap(({ name }) => row!.fieldOf(name) ?? []) : fields();
  const used = [...fields(), ...keysIn(filter.terms)];
  const keys = keysOf(form, { used, read, id: own('id'), number: own('number'), syncDates: filter.syncDates });
  if (typeof keys === 'string') obstacles.push(keys);
  else {
    Object.assign(settings, keys, { header: keys.header?.length ? keys.header : undefined });
    if (keys.changeDates.length === 0)
      remarks.push('No date is known to show its changes, so each sync reads it whole.');
    else if (!keys.changeDates.some((date) => sameName(date, 'FModifyDate')))
      remarks.push('Add FModifyDate to changeDates if the form has it. Without it, an edit waits for a reconcile.');
  }
  const rowKey = typeof keys === 'string' ? '' : (keys.lineKey ?? keys.billKey);
  draft.lacksKey = !fields().some((field) => sameName(field, rowKey));
  if (filter.terms.length > 0) settings.filter = joinTerms(filter.terms);

  const columns: Record<string, DraftColumn> = (settings.columns = Object.create(null) as Record<string, DraftColumn>);
  const lookups: OpenLookup[] = [];
  for (const [{ name, label = '' }, origin] of origins) {
    const given = sameName(label, name) ? {} : labelled(label);
    if ('constant' in origin) columns[name] = { value: origin.constant, ...given };
    else if ('formula' in origin) columns[name] = { sql: '', type: origin.type, ...given };
    else if (!origin.lookup) columns[name] = { ...plainColumn(form, origin.field), ...given };
    else {
      columns[name] = { from: origin.field, lookup: { strategy: '', match: '', value: '' }, ...given };
      lookups.push({ draft, column: name, ...origin.lookup });
    }
  }
  // Only now is it known which fields have a column.
  for (const [{ name }, origin] of origins) if ('formula' in origin) columns[name]!.sql = sqlOf(draft, origin.formula);
  // A text key needs its type, and the others say which month a row is of, and whether it counts.
  const isOnForm = (field: string): boolean => Boolean(form.metadata && fieldBehind(form.metadata, field));
  const wanted = typeof keys === 'string' ? [] : [keys.billKey, keys.lineKey ?? []].flat();
  for (const field of [...wanted, ...['FDate', 'FDocumentStatus'].filter(isOnForm)]) columnHolding(draft, field);
  addTotals(draft, isOnForm);
  return lookups;
}

function originsOf({ form, row, notCarried }: Draft, written: Written[]): Map<Written, Origin> {
  const origins = new Map<Written, Origin>();
  for (const column of written) {
    const { name, byName, value, unread = [] } = column;
    const field = byName ? fieldNamed(form!, name) : undefined;
    const { origin, lost } = !COLUMN_NAME.test(name)
      ? { lost: 'a name in kdflow has at most 64 letters, digits, _, - and $' }
      : unread.length > 0
        ? { lost: `Qeasy changes its value by a ${unread.join(' and a ')}` }
        : field
          ? { origin: { field } }
          : byName || column.lost
            ? { lost: column.lost ?? 'no Kingdee field is known by this name' }
            : readValue(name, value, row!);
    if (origin) origins.set(column, origin);
    if (lost) notCarried.push(`${origin ? 'Of the' : 'The'} column ${name}: ${lost}.`);
  }
  return origins;
}

function labelled(label = ''): { label?: string } {
  const shown = [...plainText(label)].slice(0, LONGEST_LABEL).join('').trim();
  return shown ? { label: shown } : {};
}

function plainColumn(form: KnownForm, from: string): DraftColumn {
  const field = form.metadata && fieldBehind(form.metadata, from);
  const usual = field && columnsFor(field, false).find((column) => sameName(column.from, from));
  const known = builtInColumn(form, from);
  const type = [usual, known].some((column) => column?.type === 'longtext') ? 'longtext' : typeOf(form, from);
  const label = usual?.label ?? known?.label ?? (field && sameName(field.key, from) ? field.label : '');
  return { from, type, ...labelled(label) };
}

/** The name of the column that holds a field as it is. One is added if there is none. */
export function columnHolding({ form, settings }: Draft, field: string): string {
  const columns = settings!.columns!;
  const found = Object.entries(columns).find(([, { from = '', lookup }]) => sameName(from, field) && !lookup);
  if (found) return found[0];
  const taken = new Set(Object.keys(columns).map((name) => name.toLowerCase()));
  const name = freeName(field.replaceAll('.', '_').slice(-60), taken, '_');
  columns[name] = plainColumn(form!, field);
  return name;
}

function sqlOf(draft: Draft, formula: Extract<Origin, { formula: unknown }>['formula']): string {
  const pieces = formula.map((part) => {
    if (typeof part === 'string') return part;
    const column = quoteName(columnHolding(draft, part.field));
    return part.blank ? `COALESCE(${column}, ${part.blank})` : column;
  });
  const isClose = (piece: string, before = '('): boolean =>
    before === '(' ||
    /^[),]$/.test(piece) ||
    (piece === '(' && /^(?!(AND|OR|NOT|IN|CASE|WHEN|THEN|ELSE)$)[A-Z]+$/i.test(before));
  return pieces.map((piece, index) => (isClose(piece, pieces[index - 1]) ? piece : ` ${piece}`)).join('');
}

/** A scheme seldom keeps the unit or the currency of its figures, and without them they cannot be added up. */
function addTotals(draft: Draft, isOnForm: (field: string) => boolean): void {
  const [{ builtIn, metadata }, settings] = [draft.form!, draft.settings!];
  if (!builtIn || !sameName(builtIn.source.lineKey ?? '', (settings.lineKey as string | undefined) ?? '')) return;
  const fieldOf = (name: string): string => builtIn.columns.find((column) => column.name === name)!.from;
  const isRead = (field: string): boolean =>
    Object.values(settings.columns!).some(({ from = '', lookup }) => sameName(from, field) && !lookup);
  const sums = Object.entries(builtIn.totals.sums)
    .map(([sum, units]) => [sum, ...units].map(fieldOf))
    .filter(([sum, ...units]) => isRead(sum!) && (!metadata || units.every(isOnForm)))
    .map((fields) => fields.map((field) => columnHolding(draft, field)));
  if (sums.length > 0) settings.totals = { sums: Object.fromEntries(sums.map(([sum, ...units]) => [sum!, units])) };
}
