import iconv from 'iconv-lite';
import { convert } from './conversions.js';
import { SqlError } from './errors.js';

const CODE_PAGES = {
  Chinese_PRC_CI_AS: 936,
  Chinese_PRC_CS_AS: 936,
  Chinese_PRC_CI_AS_WS: 936,
  SQL_Latin1_General_CP1_CI_AS: 1252,
  Latin1_General_BIN2: 1252,
  // Babelfish spells them in lower case.
  chinese_prc_ci_as: 936,
};
const FIXED_SIZES = {
  bit: 1,
  smallint: 2,
  int: 4,
  bigint: 8,
  money: 8,
  float: 8,
  date: 3,
  datetime: 8,
  uniqueidentifier: 16,
};

export interface ColumnDefinition {
  type:
    | keyof typeof FIXED_SIZES
    | `${'n' | ''}${'var' | ''}char(${number | 'max'})`
    | `decimal(${number},${number})`
    | `datetime2(${number})`;
  notNull?: boolean;
  unique?: boolean;
  /** By default the first column has an index, and so has each unique one. */
  indexed?: boolean;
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
  digits: number;
  scale: number;
  nullable: boolean;
  indexed: boolean;
  /** Its extended property MS_Description. */
  description?: string;
  /** Both are null unless the column holds text. */
  collation: string | null;
  codePage: number | null;
}

export function defineColumn(name: string, definition: ColumnDefinition, first: boolean): Column {
  const { notNull, unique = false, indexed = first, collation = 'Chinese_PRC_CI_AS' } = definition;
  const [type = '', length, decimals] = definition.type.split(/[(,)]/);
  const sizes = { decimal: [length, decimals], datetime2: [27, length], money: [19, 4], datetime: [23, 3] }[type];
  const [digits = 0, scale = 0] = sizes?.map(Number) ?? [];
  const column = { name, type, digits, scale, nullable: !notNull, indexed: unique || indexed };
  if (digits > 38) throw new SqlError(2750, `Column '${name}': the precision is greater than the maximum of 38.`);
  if (!type.endsWith('char')) {
    return { ...column, bytes: FIXED_SIZES[type as keyof typeof FIXED_SIZES] ?? 17, collation: null, codePage: null };
  }
  const bytes = length === 'max' ? -1 : Number(length) * (type.startsWith('n') ? 2 : 1);
  if (bytes > 8000) throw new SqlError(2717, `The size given to the column '${name}' exceeds the maximum.`);
  return { ...column, bytes, collation, codePage: CODE_PAGES[collation] };
}

/**
 * A text that is the same for all that the collation takes as equal. Trailing spaces never count. Width counts only
 * under _WS, case only under _CS, and both under _BIN2.
 */
export function collate(collation: string, text: string): string {
  const has = (...flags: string[]) => flags.some((flag) => collation.toUpperCase().split('_').includes(flag));
  const narrow = (wide: string) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0);
  const sized = has('WS', 'BIN2') ? text : text.replace(/[！-～]/g, narrow);
  return (has('CS', 'BIN2') ? sized : sized.toLowerCase()).replace(/ +$/, '');
}

/** The form in which the column compares a value. */
export function comparable({ type, collation }: Column, value: Value): string | null {
  if (value === null) return null;
  if (type === 'uniqueidentifier') return toGuid(String(value));
  return collation ? collate(collation, String(value)) : String(value);
}

/** As on the real server, whatever follows the 36th character is dropped. */
function toGuid(text: string): string {
  const guid = /^\{?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})/i.exec(text)?.[1];
  if (!guid) throw new SqlError(8169, 'Conversion failed when converting a character string to uniqueidentifier.');
  return guid.toUpperCase();
}

/** What the column holds once given this value: `?` for what its code page lacks, and padding if it is fixed. */
export function toStored(column: Column, value: Value): string | null {
  const { name, type, bytes, nullable, codePage } = column;
  if (value === null) {
    if (nullable) return null;
    throw new SqlError(515, `Column '${name}' does not allow nulls.`);
  }
  if (type === 'uniqueidentifier') return toGuid(String(value));
  if (!codePage) return convert(column, String(value));

  const unicode = type.startsWith('n');
  const encoding = unicode ? 'utf16le' : `cp${codePage}`;
  const encoded = iconv.encode(String(value), encoding);
  if (bytes !== -1 && encoded.length > bytes) {
    throw new SqlError(2628, `Data would be truncated in column '${name}'. Value: '${value}'.`);
  }
  const padding = type.includes('var') ? 0 : (bytes - encoded.length) / (unicode ? 2 : 1);
  return iconv.decode(encoded, encoding, { stripBOM: false }) + ' '.repeat(padding);
}
