import iconv from 'iconv-lite';
import { SqlError } from './errors.js';

const CODE_PAGES = { Chinese_PRC_CI_AS: 936, Chinese_PRC_CS_AS: 936, SQL_Latin1_General_CP1_CI_AS: 1252 };
const FIXED_SIZES = { smallint: 2, int: 4, bigint: 8, datetime: 8 };

export interface ColumnDefinition {
  type: keyof typeof FIXED_SIZES | `${'n' | ''}${'var' | ''}char(${number | 'max'})`;
  notNull?: boolean;
  unique?: boolean;
  /** For text. The default is Chinese_PRC_CI_AS. */
  collation?: keyof typeof CODE_PAGES;
}

export type Value = string | number | bigint | null;

export interface Column {
  name: string;
  /** Without its length. */
  type: string;
  /** As in sys.columns: -1 for `max`. */
  bytes: number;
  nullable: boolean;
  /** Both are null unless the column holds text. */
  collation: string | null;
  codePage: number | null;
}

export function defineColumn(name: string, definition: ColumnDefinition): Column {
  const { notNull, collation = 'Chinese_PRC_CI_AS' } = definition;
  const [type = '', length] = definition.type.split(/[()]/);
  const column = { name, type, nullable: !notNull };
  if (!length) {
    return { ...column, bytes: FIXED_SIZES[type as keyof typeof FIXED_SIZES], collation: null, codePage: null };
  }
  const bytes = length === 'max' ? -1 : Number(length) * (type.startsWith('n') ? 2 : 1);
  return { ...column, bytes, collation, codePage: CODE_PAGES[collation] };
}

/** An SQLite expression that compares as the column does: without trailing spaces, and without case under _CI_. */
export function comparable({ collation }: Column, expression: string): string {
  if (!collation) return expression;
  return collation.includes('_CI_') ? `lower(rtrim(${expression}))` : `rtrim(${expression})`;
}

/** What the column holds once given this value: `?` for what its code page lacks, and padding if it is fixed. */
export function toStored({ name, type, bytes, nullable, codePage }: Column, value: Value): string | null {
  if (value === null) {
    if (nullable) return null;
    throw new SqlError(515, `Column '${name}' does not allow nulls.`);
  }
  if (!codePage) return String(value);

  const unicode = type.startsWith('n');
  const encoding = unicode ? 'utf16le' : `cp${codePage}`;
  const encoded = iconv.encode(String(value), encoding);
  if (bytes !== -1 && encoded.length > bytes) {
    throw new SqlError(2628, `Data would be truncated in column '${name}'. Value: '${value}'.`);
  }
  const padding = type.includes('var') ? 0 : (bytes - encoded.length) / (unicode ? 2 : 1);
  return iconv.decode(encoded, encoding, { stripBOM: false }) + ' '.repeat(padding);
}
