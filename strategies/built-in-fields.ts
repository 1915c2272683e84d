// Turns the short form in which a built-in lists its fields into the keys of an ordinary strategy.
import { fileURLToPath } from 'node:url';
import { readYaml } from './load/document.js';
import { ADDED } from './queries.js';

type Written = Record<string, unknown>;
type Column = Written & { from: string };
/** `KIND LABEL`, `shared` for a group, a column in full, or null to leave out a field of a group. */
type Fields = Record<string, string | Column | null>;

interface Shared {
  kinds: Record<string, Record<string, Written & { label: string }>>;
  groups: Record<string, Fields>;
  kitCondition: string;
}

interface ShortForm extends Written {
  fields?: Fields;
  lineFields?: Fields;
  /** Besides the ids, the number and FModifyDate. Every other field is optional. */
  required?: string[];
  /** The column by which a kit's own line and its parts show which of them carries the money. */
  kitAmount?: string;
  views?: Record<string, string>;
}

const COUNTED = '{table}_counted';

let read: Shared | undefined;
const shared = (): Shared =>
  (read ??= readYaml(fileURLToPath(new URL('./built-in/shared/fields.yaml', import.meta.url))).value as Shared);

export function inFull(short: ShortForm): Written {
  const { fields, lineFields, required = [], kitAmount, billKey, lineKey, billNumber = 'FBillNo' } = short;
  if (!fields) return short;
  const needed = [billKey, lineKey, billNumber, 'FModifyDate', ...Object.values(ADDED), ...required];
  const [header, lines] = [columnsOf(fields), columnsOf(lineFields ?? {})];
  const columns = [...header, ...lines].map(([name, column]) => {
    const { label, ...rest } = column;
    return [name, needed.includes(column.from) ? column : { ...rest, optional: true, label }] as const;
  });
  const onHeader = header.map(([, { from }]) => from.split('.')[0]).filter((field) => field !== lineKey);
  const kit = kitAmount && shared().kitCondition.replaceAll('AMOUNT', kitAmount);
  const replaced: Record<string, Written> = {
    fields: { ...(lineFields && { header: [...new Set(onHeader)] }), columns: Object.fromEntries(columns) },
    ...{ lineFields: {}, required: {}, kitAmount: {} },
    ...(kit && { views: { views: { ...short.views, [COUNTED]: `${short.views![COUNTED]} AND ${kit}` } } }),
  };
  // In the file's order, since `kdflow built-ins` prints it.
  return Object.fromEntries(
    Object.entries(short).flatMap(([key, value]) => Object.entries(replaced[key] ?? { [key]: value })),
  );
}

/** A field that follows its group takes the place of the group's own. */
const withGroups = (fields: Fields): Fields =>
  Object.fromEntries(
    Object.entries(fields).flatMap(([key, field]) =>
      field === 'shared' ? Object.entries(withGroups(shared().groups[key]!)) : [[key, field]],
    ),
  );

function columnsOf(fields: Fields): [string, Column][] {
  return Object.entries(withGroups(fields)).flatMap(([key, field]): [string, Column][] => {
    if (typeof field !== 'string') return field ? [[key, field]] : [];
    const [kind = '', label = ''] = field.split(' ');
    return Object.entries(shared().kinds[kind]!).map(([pattern, column]) => {
      const from = pattern.replace('KEY', key);
      return [from.replaceAll('.', '_'), { from, ...column, label: column.label.replace('LABEL', label) }];
    });
  });
}
