// What a strategy asks of Galaxy.

/** Each field key is spelled one way throughout a strategy, so keys compare with `===`. */
export interface Query {
  billKey: string;
  lineKey?: string;
  billNumber?: string;
  changeDates: string[];
  /** Every field to read, once each, including the keys, the bill number and the change dates. */
  fields: string[];
}

export interface FormQuery extends Query {
  type: 'galaxy';
  form: string;
  /** Whether a key is a whole number; the others are text. */
  numericKeys: { bill: boolean; line: boolean };
  /** Those of `fields` that a tenant may lack. */
  optionalFields: string[];
  /** Filter conditions that must all hold, in order. Each has balanced brackets and quotes, and no comment. */
  conditions: string[];
  /** The key to send in place of each of these, on a tenant that has the field under another. */
  tenantKeys?: Record<string, string>;
}

/** The fields that kdflow adds to rows which have no id of their own, and to those of a report's period. */
export const ADDED = { rowKey: 'row_key', period: 'period', periodStart: 'period_start' } as const;

/** The fields that it adds to a report which is read for each book, or for each organisation. */
export const ENTITY_FIELDS = {
  book: { id: 'book_id', code: 'book_code', name: 'book_name' },
  organisation: { id: 'org_id', code: 'org_code', name: 'org_name' },
} as const;
export const CURRENCY_FIELDS = { code: 'currency_code', name: 'currency_name' } as const;

/** The base data whose codes can be found from the names that a report shows. */
export type ListedKind = 'warehouse' | 'organisation';
export const codeFieldOf = (name: string): string => `${name}_code`;

/** All the fields that are kdflow's, and no columns of the report. */
export const addedTo = ({ codes = {} }: Pick<ReportQuery, 'codes'>): string[] => [
  ...[ADDED, CURRENCY_FIELDS, ...Object.values(ENTITY_FIELDS)].flatMap((fields) => Object.values<string>(fields)),
  ...Object.keys(codes).map(codeFieldOf),
];

/** Kingdee does not describe a report's columns, but it names its amounts, quantities and prices alike. */
export const isAmount = (field: string): boolean =>
  /(qty|amount|amt|price|percent|debit|credit|bal|balance)(for|local|_lc)?$/i.test(field) &&
  !/^FIs(?!sue)/i.test(field);

interface KeyedQuery extends Query {
  /** The fields that tell one row from another. Their values, joined, are the added row key. A report may have none. */
  key: string[];
  optionalFields: string[];
  /** The most rows that are read as one whole. */
  maxRows: number;
}

/** A form that has no id of its own. It is read whole, and each row is a bill. */
export interface ListQuery extends KeyedQuery {
  type: 'list';
  form: string;
  conditions: string[];
  tenantKeys?: FormQuery['tenantKeys'];
}

/** With `periods`, each period is a bill and its rows are the lines. Without, each row is a bill. */
export interface ReportQuery extends KeyedQuery {
  type: 'report';
  report: string;
  /** The report's filter dialog, with its placeholders. */
  model: Record<string, unknown>;
  scheme?: string;
  /** `since` is `YYYY-MM`. Each sync reads the `recent` latest again. */
  periods?: { since?: string; recent: number };
  /** It is read once for each of these that the tenant has, or for those with the `codes`. */
  each?: { of: keyof typeof ENTITY_FIELDS; codes?: string[] };
  /** Further fields that join the key, in the rows that it does not tell apart. */
  dimensions?: string[];
  /** The fields that hold names, and of what. Each gets an added field with the code. */
  codes?: Record<string, ListedKind>;
  /** A row in which all of these are blank, or end in a total's label, is a total. */
  blankInTotals?: string[];
  /** The fields that further rows share with the row above, by level, the outermost first. Absent, they are found. */
  merged?: string[][];
  /** The fields that must add up to the total row's. */
  addsUp?: string[];
  /** The fields whose display text stands for something other than text. */
  shownAs: Record<string, 'number' | 'date' | 'flag'>;
}
