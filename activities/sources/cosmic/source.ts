import type { ApiQuery } from '../../../strategies/model.js';
import type { KeyRange } from '../../contract/ranges.js';
import { Fault } from '../../runtime/fault.js';
import type { FieldKinds } from '../adapter.js';
import { isAsterisks } from '../masks.js';
import type { Bill, Cell, Page, Reading, Selection, Source, SourceContext } from '../source.js';
import { asWallTime, cellOf, isKey, keyOf, linesOf, readerOf, type Line } from './cells.js';
import type { ApiRow, CosmicClient } from './client.js';
import { firstPage, ignoresDate, totalOf, within } from './inputs.js';
import { isChosen, selectsByOnly, withOnlyAsInputs } from './only.js';
import { scan } from './scan.js';
import { datesOf, find } from './select.js';
import { createSurvey } from './survey.js';

const ROWS_PER_PAGE = 2000;
const keyOrder = new Intl.Collator('en', { numeric: true });

export function cosmicSource(shared: CosmicClient, query: ApiQuery, context: SourceContext, kinds: FieldKinds): Source {
  const { billKey, lineKey, fields, path } = query;
  /** Every call of this source ends with its activity. */
  const client: CosmicClient = {
    ...shared,
    page: (api, pageNo, size) => shared.page(api, pageNo, size, context.signal),
  };
  const { timeZone } = client.connection;
  let knownAbsent = context.absentFields;

  /** Reads the list only until some page passes the test. */
  async function anyPage(passes: (rows: ApiRow[]) => boolean): Promise<boolean> {
    for await (const { rows } of scan(client, { ...query, maxRows: Infinity })) if (passes(rows)) return true;
    return false;
  }

  function billMaker(given: string[], masks: string[]): (row: ApiRow) => Bill {
    const readers = given.map((field) => ({ read: readerOf(query, field), isDate: kinds.dates.includes(field) }));
    const cellsOf = (line: Line): Cell[] =>
      readers.map(({ read, isDate }) => (isDate ? asWallTime(read(line) ?? null, timeZone) : (read(line) ?? null)));
    const lineKeys = new Set<string>();
    return (row) => {
      const lines = linesOf(query, row).map(cellsOf);
      for (const { [given.indexOf(lineKey ?? '')]: key } of lineKey ? lines : []) {
        if (!isKey(key)) throw badLineKey(query, 'is blank or missing in some lines');
        if (lineKeys.size === lineKeys.add(key).size)
          throw badLineKey(query, 'is not unique: two lines have the same value');
      }
      const masked = masks.filter((field) => lines.some((cells) => isAsterisks(cells[given.indexOf(field)])));
      return {
        key: keyOf(query, row),
        lines,
        ...(lines.length === 0 && { header: cellsOf([row]) }),
        ...(masked.length > 0 && { masked }),
      };
    };
  }

  function read(selection: Selection, { after }: KeyRange, wanted = fields): Reading {
    const asked = [...new Set([...(wanted === fields ? [] : [billKey, lineKey ?? billKey]), ...wanted])];
    const dates = datesOf(query, selection);
    const survey = createSurvey(query, [...new Set([...fields, ...asked, ...dates])]);
    let startedAt: number | undefined;
    /** Whether the survey has seen the whole list, and whether it has seen at least its first page. */
    let [seenAll, seenFirst] = [false, false];

    /** A few bills do not show that a field has gone or is masked, so the list is asked. */
    async function surveyFurther(): Promise<void> {
      const inDoubt = (): boolean => asked.some((field) => survey.lacks(field) && !knownAbsent.includes(field));
      const mayMask = asked.some((field) => kinds.text.includes(field) && survey.masks(field, false));
      if (!seenAll && (inDoubt() || (mayMask && !seenFirst))) {
        seenAll = !(await anyPage((rows) => (survey.add(rows), !inDoubt())));
        seenFirst = true;
      }
      const absent = fields.filter((field) =>
        knownAbsent.includes(field) ? !survey.gives(field) : seenAll && survey.lacks(field),
      );
      if (String(absent) !== String(fields.filter((field) => knownAbsent.includes(field))))
        await context.rememberAbsent((knownAbsent = absent));
    }

    async function pageOf(rows: ApiRow[]): Promise<Page> {
      await surveyFurther();
      const given = asked.filter((field) => !survey.lacks(field) || field === lineKey);
      const masks = given.filter((field) => kinds.text.includes(field) && survey.masks(field, seenAll));
      const bills = rows.map(billMaker(given, masks));
      return { fields: given, bills: bills.sort((left, right) => keyOrder.compare(left.key, right.key)) };
    }

    async function* pages(): AsyncGenerator<Page> {
      const search = find(client, query, selection, after);
      const taken = new Set<string>();
      let [waiting, lines] = [[] as ApiRow[], 0];
      for await (const page of search.pages) {
        startedAt ??= page.startedAt;
        survey.add(page.rows);
        for (const row of page.rows) {
          if (!search.matches(row) || !isChosen(query, row) || taken.size === taken.add(keyOf(query, row)).size)
            continue;
          if (lines >= ROWS_PER_PAGE) {
            yield await pageOf(waiting);
            [waiting, lines] = [[], 0];
          }
          waiting.push(row);
          lines += linesOf(query, row).length || 1;
        }
        if (page.resumeAfter === undefined || waiting.length === 0) continue;
        yield { ...(await pageOf(waiting)), resumeAfter: page.resumeAfter };
        [waiting, lines] = [[], 0];
      }
      seenAll ||= search.isWhole();
      if (dates.length > 0 && dates.every((date) => survey.lacks(date))) {
        const problem = `No row of ${path} has ${dates.join(' or ')}, so none can be selected by date.`;
        throw new Fault('BadQuery', `${problem} Have the API give that field, or name another.`);
      }
      if (waiting.length > 0) yield await pageOf(waiting);
    }
    return { pages: pages(), startedAt: () => startedAt };
  }

  const counted = withOnlyAsInputs(query);

  return {
    resumable: false,
    read,
    split: () => Promise.resolve({ ranges: [{}] }),
    count: () => Promise.resolve(undefined),
    counter: {
      count: () => totalOf(client, counted),
      countsBillsWithoutLines: true,
      // The first count shows whether the API gives one.
      unit: async () => ((await selectsByOnly(client, query)) ? 'bills' : undefined),
      byDate: {
        countFrom: async (date, from) => (await firstPage(client, within(client, counted, date, { from })))?.totalCount,
        async ignored(dates) {
          const ignored: string[] = [];
          for (const date of dates) if (await ignoresDate(client, query, date)) ignored.push(date);
          return ignored;
        },
      },
    },
    async isEmpty() {
      if (!lineKey && !query.only?.length) return (await client.page(query, 1, 1)).rows.length === 0;
      return !(await anyPage((rows) => rows.some((row) => isChosen(query, row) && linesOf(query, row).length > 0)));
    },
    async has(asked) {
      const met = asked.map(() => false);
      function meetsTheRest(rows: ApiRow[]): boolean {
        for (const [at, [field, value]] of asked.entries())
          met[at] ||= rows.some((row) => cellOf(row, field) === value);
        return met.every(Boolean);
      }
      if (asked.length > 0) await anyPage(meetsTheRest);
      return met;
    },
    async valuesOf(field, keys) {
      const found = new Map<string, string>();
      const search = find(client, query, { keys });
      for await (const { rows } of search.pages) {
        for (const row of rows.filter((one) => search.matches(one) && cellOf(one, field) !== undefined))
          found.set(keyOf(query, row), String(cellOf(row, field) ?? ''));
      }
      return found;
    },
    stillAbsent: () => Promise.resolve([]),
  };
}

function badLineKey({ lineKey = '', path }: ApiQuery, problem: string): Fault {
  const fix = `Use the line's own id, usually ${lineKey.replace(/\w+$/, 'id')}, and have the API give it.`;
  return new Fault('BadData', `The lineKey ${lineKey} of ${path} ${problem}. ${fix}`);
}
