// A Galaxy report as a source. A period is a bill and its rows are the lines, so each period is replaced as a whole.
import { DateTime } from 'luxon';
import { parseMonth } from '../../../strategies/dates.js';
import type { ReportQuery } from '../../../strategies/model.js';
import { ADDED } from '../../../strategies/queries.js';
import { EARLIEST_PERIOD } from '../../../strategies/report-model.js';
import { ofSelections } from '../../contract/catalogue/refusals.js';
import type { KeyRange, Window } from '../../contract/ranges.js';
import { mapInTurn } from '../../runtime/collections.js';
import { refusal } from '../../runtime/fault.js';
import type { GalaxyClient } from '../galaxy/client.js';
import type { Page, Reading, Selection, Source, SourceContext } from '../source.js';
import { toWallTime } from '../wall-time.js';
import { forEachEntity, withCodes } from './report-entities.js';
import { createLists } from './report-lists.js';
import { createReportReader, type ReportReader } from './report-reader.js';
import { billOf, keysWanted, refuseChangeDates } from './rows-as-bills.js';

/** With no `since`, the books are taken to begin after this many empty periods. */
export const EMPTY_BEFORE_THE_FIRST = 12;
const BILLS_PER_PAGE = 2000;

export function reportSource(
  client: GalaxyClient,
  query: ReportQuery,
  context: SourceContext,
  textFields: string[],
): Source {
  const lists = createLists(client, query, context.signal);
  const ofOne = createReportReader(client, query, context);
  const reader = withCodes(query.each ? forEachEntity(ofOne, query, lists) : ofOne, query, lists);
  const present = toWallTime(Date.now(), client.connection.timeZone).slice(0, 7);
  return {
    ...(query.periods ? byPeriod(reader, query, present, textFields) : asOneSnapshot(reader, query, textFields)),
    count: () => Promise.resolve(undefined),
    stillAbsent: (fields) => reader.refused(fields, query.periods && present),
    has: (asked) =>
      mapInTurn(asked, async ([, code]) => {
        // An entity's rows in other periods say nothing of the one that has lost them.
        const entity = query.periods ? undefined : (await lists.entities()).find((one) => one.code === code);
        return entity !== undefined && reader.hasRows(undefined, entity);
      }),
  };
}

type Reads = Omit<Source, 'count' | 'stillAbsent'>;

const shift = (period: string, months: number): string =>
  DateTime.fromISO(period, { zone: 'utc' }).plus({ months }).toISODate()!.slice(0, 7);
const startOf = (period: string): string => `${period}-01 00:00:00`;

function byPeriod(reader: ReportReader, query: ReportQuery, present: string, textFields: string[]): Reads {
  const { since, recent } = query.periods!;
  const all: string[] = [];
  for (let period = since ?? EARLIEST_PERIOD; period <= present; period = shift(period, 1)) all.push(period);

  /** The periods that have rows, latest first. */
  async function* filled(): AsyncGenerator<string> {
    let empty = 0;
    for (const period of all.toReversed()) {
      if (await reader.hasRows(period)) {
        empty = 0;
        yield period;
      } else if (!since && ++empty === EMPTY_BEFORE_THE_FIRST) return;
    }
  }

  /** Nothing dates a posting, so a sync's changes are the periods that were recent when it last ran. */
  const isRecent = (period: string, from: string): boolean => period >= shift(from.slice(0, 7), 1 - recent);

  async function inWindow({ from, to, by }: Window): Promise<string[]> {
    const first = from?.slice(0, 7) ?? '';
    if (by) {
      const begins = (period: string): boolean =>
        by === ADDED.periodStart ? startOf(period) >= (from ?? '') : period >= first;
      return all.filter((period) => begins(period) && (!to || startOf(period) < to));
    }
    if (from) return all.filter((period) => isRecent(period, from));
    let earliest = since ?? present;
    if (!since) for await (const period of filled()) earliest = period;
    return all.filter((period) => period >= earliest);
  }

  async function selected(selection: Selection, { after, upTo = present }: KeyRange): Promise<string[]> {
    const named = 'keys' in selection ? selection.keys : 'numbers' in selection && selection.numbers.map(readPeriod);
    // A range that has a start was cut from all the periods already.
    const isCut = after !== undefined && !(selection as Window).from && !(selection as Window).to;
    const periods = named
      ? all.filter((period) => named.includes(period))
      : isCut
        ? all
        : await inWindow(selection as Window);
    return periods.filter((period) => period > (after ?? '') && period <= upTo);
  }

  return {
    resumable: true,
    isRecent,
    read(selection, range): Reading {
      let startedAt: number | undefined;
      async function* pages(): AsyncGenerator<Page> {
        for (const period of await selected(selection, range)) {
          const read = await reader.read(period);
          startedAt ??= read.startedAt;
          const fields = [...read.fields, ADDED.period, ADDED.periodStart];
          const lines = read.rows.map((row) => [...row, period, startOf(period)]);
          yield { fields, bills: [billOf(period, fields, lines, textFields)], notes: read.notes };
        }
      }
      return { pages: pages(), startedAt: () => startedAt };
    },
    async split(window, parts) {
      refuseChangeDates(query.report, window);
      const periods = await inWindow(window);
      const size = Math.max(Math.ceil(periods.length / parts), recent);
      const starts = periods.filter((_, index) => index % size === 0).map((period) => shift(period, -1));
      return { ranges: starts.length > 0 ? starts.map((after, index) => ({ after, upTo: starts[index + 1] })) : [{}] };
    },
    isEmpty: async () => (await filled().next()).done === true,
  };
}

function readPeriod(typed: string): string {
  try {
    return parseMonth(typed);
  } catch (error) {
    throw refusal(ofSelections.notAPeriod((error as Error).message));
  }
}

function asOneSnapshot(reader: ReportReader, { report }: ReportQuery, textFields: string[]): Reads {
  return {
    resumable: false,
    read(selection): Reading {
      const wanted = keysWanted(report, selection);
      const { from, to, by } = selection as Window;
      let startedAt: number | undefined;
      async function* pages(): AsyncGenerator<Page> {
        const first = await reader.read();
        // A row that is not found by its key is removed, which one empty reply must not bring about.
        const { fields, rows, notes, ...read } = wanted && first.rows.length === 0 ? await reader.read() : first;
        ({ startedAt } = read);
        const isDated = (date: unknown): boolean =>
          typeof date === 'string' && date >= (from ?? '0') && date < (to ?? ':');
        const bills = rows
          .filter((row) => (wanted?.has(String(row[0])) ?? true) && (!by || isDated(row[fields.indexOf(by)])))
          .map((row) => billOf(String(row[0]), fields, [row], textFields));
        while (bills.length > 0) yield { fields, bills: bills.splice(0, BILLS_PER_PAGE), notes };
      }
      return { pages: pages(), startedAt: () => startedAt };
    },
    split(window) {
      refuseChangeDates(report, window);
      return Promise.resolve({ ranges: [{}] });
    },
    isEmpty: async () => !(await reader.hasRows()),
  };
}
