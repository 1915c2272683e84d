// What a report needs from the tenant's base data: its books or organisations, and the codes behind the names it shows.
import type { ListedKind, ReportQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import type { GalaxyClient } from '../galaxy/client.js';
import { isRefusal } from '../galaxy/diagnose.js';
import { readRecords, type Row } from '../galaxy/records.js';

type CurrencyPart = keyof typeof CURRENCY;

/** A book or an organisation. The report is asked once for each. */
export interface Entity {
  id: string;
  code: string;
  name?: string;
  /** Of the book, or of the organisation's first book. */
  currency: Record<CurrencyPart, string | undefined>;
  policy: string;
}

export interface Lists {
  entities(): Promise<Entity[]>;
  /** What the Kingdee user may read of the books' currencies. */
  currencyParts(): Promise<CurrencyPart[]>;
  /** Undefined if the Kingdee user may not read that list. */
  codesOf(kind: ListedKind): Promise<CodeOfName | undefined>;
}

/** Where several records have the name, the one that is used by the named organisation is meant. */
export type CodeOfName = (name: string, organisation: unknown) => string | null;

const CURRENCY = { code: 'FCurrencyID.FNumber', name: 'FCurrencyID.FName' };
const [ORG, POLICY] = ['FAccountOrgID', 'FAcctPolicyID.FNumber'];
const USED_BY = 'FUseOrgId.FName';
/** The accounting policy that every tenant starts with. */
const PRESET_POLICY = 'KJZC01_SYS';

export const LISTS = {
  book: {
    form: 'BD_AccountBook',
    key: 'FBookID',
    optionalFields: ['FName', 'FDocumentStatus', CURRENCY.code, CURRENCY.name, ORG, POLICY],
  },
  organisation: { form: 'ORG_Organizations', key: 'FOrgID', optionalFields: ['FName'] },
  warehouse: { form: 'BD_STOCK', key: 'FSTOCKID', optionalFields: ['FName', USED_BY] },
};

/** A page, its last record again, and the empty page that ends it. */
const CALLS_FOR_A_LIST = 3;

export const callsForLists = ({ each, codes = {} }: Pick<ReportQuery, 'each' | 'codes'>): number =>
  CALLS_FOR_A_LIST * new Set([...(each ? [each.of, 'book'] : []), ...Object.values(codes)]).size;

export function createLists(client: GalaxyClient, { report, each }: ReportQuery, signal?: AbortSignal): Lists {
  const read = new Map<string, Row[] | Fault>();
  async function list(kind: keyof typeof LISTS): Promise<Row[] | Fault> {
    const refusal = (error: unknown): Fault => {
      if (isRefusal(error) && !error.transient) return error;
      throw error;
    };
    const records = { ...LISTS[kind], numericKey: true, fields: ['FNumber'] };
    if (!read.has(kind)) read.set(kind, await readRecords(client, records, signal).catch(refusal));
    return read.get(kind)!;
  }
  const rowsOf = async (kind: keyof typeof LISTS): Promise<Row[]> =>
    list(kind).then((rows) => (rows instanceof Fault ? [] : rows));
  // A book that is not audited cannot be chosen in a report.
  const books = async (): Promise<Row[]> =>
    (await rowsOf('book')).filter((book) => (book.FDocumentStatus ?? 'C') === 'C');

  return {
    async entities() {
      const { of, codes } = each!;
      const { form, key } = LISTS[of];
      const all = await list(of);
      if (all instanceof Fault) {
        const advice = `Let the Kingdee user read it, or name one ${of} in the strategy's model.`;
        const problem = `The report ${report} is read for each ${of}, but Kingdee refuses their list, ${form}.`;
        throw new Fault('BadQuery', `${problem} ${advice} ${all.message}`);
      }
      const audited = await books();
      return (of === 'book' ? audited : all)
        .filter((row, at, rows) => rows.findIndex(({ FNumber }) => FNumber === row.FNumber) === at)
        .filter(({ FNumber }) => codes?.some((code) => code.toLowerCase() === FNumber!.toLowerCase()) ?? true)
        .map((row) => {
          const book = of === 'book' ? row : audited.find((book) => book[ORG] === row[key]);
          const policy = book?.[POLICY] || PRESET_POLICY;
          const currency = { code: book?.[CURRENCY.code], name: book?.[CURRENCY.name] };
          return { id: row[key]!, code: row.FNumber!, name: row.FName, currency, policy };
        });
    },
    async currencyParts() {
      const audited = await books();
      return (['code', 'name'] as const).filter((part) => audited.some((book) => CURRENCY[part] in book));
    },
    async codesOf(kind) {
      const rows = (await rowsOf(kind)).filter(({ FName }) => FName);
      if (rows.length === 0) return undefined;
      const byName = new Map<string, Row[]>();
      for (const row of rows) byName.set(row.FName!, [...(byName.get(row.FName!) ?? []), row]);
      const onlyCode = (rows: Row[]): string | undefined =>
        rows.every(({ FNumber }) => FNumber === rows[0]!.FNumber) ? rows[0]?.FNumber : undefined;
      return (name, organisation) => {
        const named = byName.get(name.trim()) ?? [];
        return onlyCode(named) ?? onlyCode(named.filter((row) => row[USED_BY] === organisation)) ?? null;
      };
    },
  };
}
