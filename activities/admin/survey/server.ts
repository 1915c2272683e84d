// Tests, by reading, what kdflow assumes of a Galaxy server. The results hold nothing of the tenant's data.
import { DateTime } from 'luxon';
import { LARGEST_PAGE } from '../../../strategies/schema/connection-schema.js';
import type { FormQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { ignoring } from '../../sources/faults.js';
import type { BillQuery, GalaxyClient } from '../../sources/galaxy/client.js';
import { isRefusal } from '../../sources/galaxy/diagnose.js';
import { afterLine, compareNumbers, inRange, inWindow, isWholeNumber, realLines } from '../../sources/galaxy/filter.js';
import { keysOf } from '../../sources/galaxy/reader.js';
import type { Cell } from '../../sources/source.js';

/** Each is absent if the tenant has no bills that could show it. Times are milliseconds. */
export interface ServerTraits {
  version?: string;
  /** In minutes, from the login's reply. */
  utcOffset?: number;
  clockAhead?: number;
  /** By Kingdee's clock, with dates taken to be in `timeZone`. */
  newestBillAge?: number;
  /** The median of the calls for one row. */
  callTime?: number;
  /** The largest page of keys, and what became of a larger one. `untested` if no form has more rows. */
  page?: { rows: number; larger: 'cut' | 'refused' | 'untested'; time: number };
  keepsOrder?: boolean;
  keepsStartRow?: boolean;
  selectsAfterKey?: boolean;
  counts?: 'lines' | 'bills' | 'refused' | 'wrong';
  dates?: 'exact' | 'refused' | 'wrong';
  keepsFractions?: boolean;
  blankLineId?: 'null' | '0';
  /** The calls that it had taken in a minute when it asked for a wait. */
  limitedAt?: number;
}

/** A form that has bills, and its newest. */
interface Subject {
  query: FormQuery;
  top: string;
  stamp?: string;
  size: number;
  age?: number;
  time: number;
}

const PAGES = [LARGEST_PAGE, 5000, 2000, 1000, 500, 100];
const FEW_ROWS = 100;
/** Searches go no further back than this many ids, so that none reads a whole table. */
const RECENT_IDS = 10_000n;
const MODIFIED = 'FModifyDate';

type Call = Omit<BillQuery, 'form'>;
type Ask = (query: FormQuery, call: Call) => Promise<Cell[][] | undefined>;

export const stampIn = (stamp: Cell | undefined, zone: string): number =>
  DateTime.fromISO(String(stamp), { zone }).toMillis();

/** `queries` are the forms to choose from. Where Kingdee will not count, the first that has bills is taken. */
export async function testServer(client: GalaxyClient, queries: FormQuery[]): Promise<ServerTraits> {
  const ask: Ask = async ({ form }, call) => (await client.query({ form, ...call }).catch(ignoring(isRefusal)))?.rows;
  const subjects = await findSubjects(client, ask, queries);
  const [largest] = subjects;
  if (!largest) return {};
  const ages = subjects.flatMap(({ age }) => age ?? []);
  const times = subjects.map(({ time }) => time).sort((a, b) => a - b);
  const traits: ServerTraits = {
    ...(ages.length > 0 && { newestBillAge: Math.min(...ages) }),
    callTime: Math.round(times[times.length >> 1]!),
    ...(await testOrder(ask, largest.query)),
  };
  // The other tests, like kdflow itself, rely on those.
  if (!canBeRead(traits)) return traits;
  const { page, rows } = await testPage(client, ask, largest);
  return {
    ...{ ...traits, page },
    counts: await testCount(ask, largest.query, rows),
    ...(await testDates(ask, subjects)),
    blankLineId: await findBlankLine(ask, subjects),
  };
}

export const canBeRead = ({ keepsOrder, keepsStartRow, selectsAfterKey }: ServerTraits): boolean =>
  ![keepsOrder, keepsStartRow, selectsAfterKey].includes(false);

/** Those with lines first, and the largest of them first. */
async function findSubjects(client: GalaxyClient, ask: Ask, queries: FormQuery[]): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const query of queries.filter(({ numericKeys, changeDates }) => numericKeys.bill && changeDates.length > 0)) {
    const { form, billKey } = query;
    const call = { conditions: realLines(query), orderBy: [billKey], descending: true, limit: 1 };
    const began = performance.now();
    const answer = await client.query({ form, fields: [billKey, MODIFIED], ...call }).catch(ignoring(isRefusal));
    const time = performance.now() - began;
    const [top, stamp] = answer?.rows[0] ?? [];
    if (!answer || typeof top !== 'string' || !isWholeNumber(top)) continue;
    const age = answer.startedAt - stampIn(stamp, client.connection.timeZone);
    const size = (await countIn(ask, query, realLines(query))) ?? 0;
    subjects.push({ query, top, size, time, ...(!Number.isNaN(age) && { age, stamp: String(stamp) }) });
  }
  return subjects.sort((a, b) => Number(!a.query.lineKey) - Number(!b.query.lineKey) || b.size - a.size);
}

async function countIn(ask: Ask, query: FormQuery, conditions: string[]): Promise<number | undefined> {
  const rows = await ask(query, { fields: ['count(1)'], conditions, limit: 0 });
  return rows?.length === 1 && /^\d+$/.test(String(rows[0]![0])) ? Number(rows[0]![0]) : undefined;
}

const inKeyOrder = (query: FormQuery, ...conditions: string[]): Omit<Call, 'limit'> => ({
  fields: keysOf(query),
  orderBy: keysOf(query),
  conditions: [...realLines(query), ...conditions],
});

/** On the oldest bills, which nobody is changing. */
async function testOrder(ask: Ask, query: FormQuery): Promise<ServerTraits> {
  const rows = ((await ask(query, { ...inKeyOrder(query), limit: FEW_ROWS })) ?? []).map((row) => row.map(String));
  if (rows.length < 2 || !rows.flat().every(isWholeNumber)) return {};
  const follows = ([bill, line = '0']: string[], [lastBill, lastLine = '0']: string[]): boolean =>
    (compareNumbers(bill!, lastBill!) || compareNumbers(line, lastLine)) > 0;
  if (!rows.slice(1).every((row, index) => follows(row, rows[index]!))) return { keepsOrder: false };

  const middle = rows.length >> 1;
  const [bill, line] = rows[middle - 1]! as [string, string];
  const after = query.lineKey ? [afterLine(query, bill, line)] : inRange(query, { after: bill });
  const givesMiddle = async (call: Omit<Call, 'limit'>): Promise<boolean> =>
    String((await ask(query, { ...call, limit: 1 }))?.[0]) === String(rows[middle]);
  return {
    keepsOrder: true,
    keepsStartRow: await givesMiddle({ ...inKeyOrder(query), startRow: middle }),
    selectsAfterKey: await givesMiddle(inKeyOrder(query, ...after)),
  };
}

async function testPage(client: GalaxyClient, ask: Ask, { query, top }: Subject) {
  // A bill that is made meanwhile must not pass for the rest of a page that was cut.
  const call = inKeyOrder(query, ...inRange(query, { upTo: top }));
  for (const limit of PAGES) {
    const began = performance.now();
    const mayBeTheSize = (fault: Fault): boolean =>
      limit !== PAGES.at(-1) && (isRefusal(fault) || (fault as Fault).kind === 'Unavailable');
    const answer = await orFault(client.query({ form: query.form, ...call, limit }), mayBeTheSize);
    if (answer instanceof Fault) continue;
    const { rows } = answer;
    const time = Math.round(performance.now() - began);
    const isCut = rows.length < answer.limit && (await ask(query, { ...call, startRow: rows.length, limit: 1 }))?.[0];
    const larger = isCut ? 'cut' : answer.limit < LARGEST_PAGE ? 'refused' : 'untested';
    return { rows, page: { rows: larger === 'refused' ? answer.limit : rows.length, larger, time } as const };
  }
  return { rows: [] };
}

/** Counts the bills of a page, but for the last, which may go on past it. */
async function testCount(ask: Ask, query: FormQuery, page: Cell[][]): Promise<ServerTraits['counts']> {
  const whole = page.slice(0, FEW_ROWS).map(([bill]) => String(bill));
  const lines = whole.filter((bill) => bill !== whole.at(-1));
  if (lines.length === 0) return undefined;
  const count = await countIn(ask, query, [...realLines(query), ...inRange(query, { upTo: lines.at(-1) })]);
  const bills = new Set(lines).size;
  if (count === undefined) return 'refused';
  if (count === lines.length) return count > bills ? 'lines' : undefined;
  return count === bills ? 'bills' : 'wrong';
}

/** A sync's own condition must find a bill in the second of its date, and not in the next. */
async function testDates(ask: Ask, subjects: Subject[]): Promise<ServerTraits> {
  for (const { query, top, stamp } of subjects.toSorted((a, b) => (b.age ?? 0) - (a.age ?? 0))) {
    if (!stamp) continue;
    const at = DateTime.fromISO(stamp, { zone: 'utc' });
    const second = (more: number): string => at.plus({ seconds: more }).toFormat('yyyy-MM-dd HH:mm:ss');
    const read = (conditions: string[]) =>
      ask(query, { fields: [MODIFIED], conditions: [`${query.billKey} = ${top}`, ...conditions], limit: 1 });
    const finds = async (from: string, to?: string): Promise<boolean | undefined> =>
      (await read(inWindow(query, { from, to, by: MODIFIED })))?.some(Boolean);

    const [inIts, inNext] = [await finds(second(0), second(1)), await finds(second(1))];
    if (inIts === undefined || inNext === undefined) return { dates: 'refused' };
    // Someone may have changed the bill meanwhile.
    if (!inIts || inNext) {
      if ((await read([]))?.[0]?.[0] === stamp) return { dates: 'wrong' };
      continue;
    }
    // SQL Server keeps times to about three milliseconds.
    const later = at.plus({ milliseconds: 10 }).toFormat('yyyy-MM-dd HH:mm:ss.SSS');
    return { dates: 'exact', keepsFractions: (await finds(later)) === false };
  }
  return {};
}

const recent = ({ query, top }: Subject): string[] => inRange(query, { after: String(BigInt(top) - RECENT_IDS) });

async function findBlankLine(ask: Ask, subjects: Subject[]): Promise<ServerTraits['blankLineId']> {
  for (const subject of subjects) {
    const { lineKey, numericKeys } = subject.query;
    if (!lineKey || !numericKeys.line) continue;
    const conditions = [...recent(subject), `${lineKey} is null or ${lineKey} = 0`];
    const [row] = (await ask(subject.query, { fields: [lineKey], conditions, limit: 1 })) ?? [];
    if (row) return row[0] === null ? 'null' : '0';
  }
  return undefined;
}
