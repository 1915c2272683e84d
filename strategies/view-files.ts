// Reads the business views that kdflow ships. Each is a SQL file that opens with a comment in YAML.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { z } from 'zod';
import { withoutComments } from './schema/conditions.js';
import { VIEW_COLUMN_TYPES, type ViewColumn, type ViewMeaning } from './view-model.js';

export interface ViewFile extends ViewMeaning {
  name: string;
  columns: FileColumn[];
  /** Its page in the console: the columns that it shows, and the figure that it draws. Bill numbers are counted. */
  report: { columns: string[]; chart: { of: string; by: string } };
  indexes: string[][];
  /** The view is made where the first is mirrored, and any that is neither `optional` nor waived. */
  sources: FileSource[];
  /** The names without which the rows would be wrong. Without any other, a column is empty. */
  needs: string[];
  /** The source whose table gives the view its name. */
  namedAfter?: string;
  /** Its rows say for themselves what is in doubt, so it also takes filtered tables, and has no `warning`. */
  showsDoubt: boolean;
  isHistory: boolean;
  statements: string[];
}

/** As much of a file as says what is read. */
export type FileReading = Pick<ViewFile, 'sources' | 'needs' | 'statements'> & Partial<Pick<ViewFile, 'showsDoubt'>>;

export interface FileColumn extends ViewColumn {
  type: NonNullable<ViewColumn['type']>;
  /** Other names than its own, without which it is left empty. */
  from: string[];
  /** It is counted when it is read, from this column to today. */
  daysSince?: string;
  /** The source whose bill numbers it holds, in a view whose rows have no `form`. */
  billOf?: string;
}

export interface FileSource {
  /** A built-in. */
  name: string;
  /** Kingdee's keys for each name. The first that a row has a value for is taken. */
  fields: Record<string, string[]>;
  constants: Record<string, string | number>;
  links: string[];
  lookup: boolean;
  optional: boolean;
}

const FOLDER = fileURLToPath(new URL('./views', import.meta.url));

const label = { en: z.string(), zh: z.string() };
const noted = { ...label, note: z.strictObject(label).optional() };
const names = z.array(z.string()).default([]);
const flag = z.boolean().default(false);
const fields = z.record(z.string(), z.union([z.string(), z.array(z.string()), z.null()])).default({});
const heading = z.strictObject({
  label: z.strictObject(label),
  meaning: z.strictObject(label),
  key: names,
  date: z.string().optional(),
  report: z.strictObject({ columns: names, chart: z.strictObject({ of: z.string(), by: z.string() }) }),
  indexes: z.array(z.array(z.string())),
  namedAfter: z.string().optional(),
  showsDoubt: flag,
  isHistory: flag,
  needs: names,
  fields,
  sources: z.record(
    z.string(),
    z.strictObject({
      fields,
      constants: z.record(z.string(), z.union([z.string(), z.number()])).default({}),
      links: names,
      lookup: flag,
      optional: flag,
    }),
  ),
  columns: z.record(
    z.string(),
    z.strictObject({
      ...noted,
      type: z.enum(VIEW_COLUMN_TYPES).default('text'),
      per: z.string().optional(),
      apart: z.array(z.string()).optional(),
      billOf: z.string().optional(),
      codes: z.record(z.string(), z.strictObject(noted)).optional(),
      from: names,
      daysSince: z.string().optional(),
    }),
  ),
});

const CONNECTION: FileColumn = {
  name: 'connection',
  type: 'text',
  from: [],
  label: { en: 'Data centre', zh: '数据中心' },
};
const WARNING: FileColumn = {
  ...{ name: 'warning', type: 'longtext', from: [] },
  label: { en: 'What the figures leave out, if anything', zh: '数据未包含的内容（如有）' },
};

let files: ViewFile[] | undefined;

export const viewFiles = (): readonly ViewFile[] =>
  (files ??= readdirSync(FOLDER)
    .filter((file) => file.endsWith('.sql'))
    .sort()
    .map((file) => readViewFile(basename(file, '.sql'))));

/** The names of the built-ins that the views read. */
export const builtInsOfViews = (): string[] => [
  ...new Set(viewFiles().flatMap(({ sources }) => sources.map(({ name }) => name))),
];

const read = (name: string): string => readFileSync(join(FOLDER, `${name}.sql`), 'utf8');

const sqlOf = (name: string): string =>
  withoutComments(read(name)).replace(/\{(shared\/\w+)\}/g, (_, part: string) => sqlOf(part));

function readViewFile(name: string): ViewFile {
  const text = read(name);
  const { fields: common, sources, columns, ...rest } = heading.parse(parse(text.slice(2, text.indexOf('*/'))));
  const sql = sqlOf(name);
  const own = Object.entries(columns).map(([column, { en, zh, ...more }]) => ({
    name: column,
    label: { en, zh },
    ...more,
  }));
  return {
    ...{ name, ...rest, key: [CONNECTION.name, ...rest.key] },
    columns: [CONNECTION, ...own, ...(rest.showsDoubt ? [] : [WARNING])],
    sources: Object.entries(sources).map(([source, keys]) => ({
      ...{ name: source, ...keys },
      fields: spellOut({ ...common, ...keys.fields }, sql),
    })),
    statements: sql.split(';').flatMap((statement) => statement.replace(/\s+/g, ' ').trim() || []),
  };
}

/** `party: FCustId.*` stands for `party`, its code, and for `party_name` and `party_id` where the SQL has those. */
function spellOut(written: z.output<typeof fields>, sql: string): FileSource['fields'] {
  const all = Object.entries(written).flatMap(([name, keys]): [string, string[]][] => {
    if (typeof keys !== 'string' || !keys.endsWith('.*')) return keys ? [[name, [keys].flat()]] : [];
    const parts = Object.entries({ '': '.FNumber', _name: '.FName', _id: '' });
    return parts.map(([ending, part]) => [name + ending, [keys.slice(0, -2) + part]]);
  });
  const words = new Set(sql.match(/\w+/g));
  return Object.fromEntries(all.filter(([name]) => words.has(name)));
}
