// Reads one period of a report whole, and refuses it unless it is complete and adds up.
import type { ReportQuery } from '../../../strategies/model.js';
import { ADDED } from '../../../strategies/queries.js';
import { fillModel } from '../../../strategies/report-model.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import type { GalaxyClient, ReportAnswer } from '../galaxy/client.js';
import type { Cell, SourceContext } from '../source.js';
import { Shifted, untilSteady } from './by-offset.js';
import { readCell } from './display-text.js';
import { carryDown, showMerged } from './merged-cells.js';
import { isBlank, joinKey, repeatedKey } from './row-key.js';
import { readPages } from './report-pages.js';
import { cellsOf, isAdded, keyFieldsOf, type Shown } from './shown.js';
import { findTotals, notAddingUp } from './total-rows.js';

const LARGEST_PAGE = 10_000;

export interface ReportRows {
  /** The row's key comes first. */
  fields: string[];
  rows: Cell[][];
  startedAt: number;
  notes: string[];
}

/** A report that is one snapshot has no period. */
export interface ReportReader {
  read(period?: string): Promise<ReportRows>;
  hasRows(period?: string): Promise<boolean>;
  /** Those of the fields that the report refuses. */
  refused(fields: string[], period?: string): Promise<string[]>;
}

export function createReportReader(client: GalaxyClient, query: ReportQuery, context: SourceContext): ReportReader {
  const { report, scheme, optionalFields, blankInTotals = [] } = query;
  const key = keyFieldsOf(query);
  const own = [...new Set([...query.fields, ...blankInTotals])].filter((field) => !isAdded(field));
  const absent = new Set(context.absentFields);
  const present = (): string[] => own.filter((field) => !absent.has(field));
  const nameOf = (period?: string): string => `the report ${report}${period ? ` for ${period}` : ''}`;

  function call(fields: string[], period: string | undefined, startRow: number, limit: number): Promise<ReportAnswer> {
    const model = period ? fillModel(query.model, period) : query.model;
    return client.report({ report, scheme, model, fields, startRow, limit }, context.signal);
  }

  async function refused(fields: string[], period?: string): Promise<string[]> {
    const answer = await orFault(call(fields, period, 0, 1));
    if (!(answer instanceof Fault)) return [];
    if (answer.kind !== 'BadQuery') throw answer;
    const half = fields.length >> 1;
    return half === 0
      ? fields
      : [...(await refused(fields.slice(0, half), period)), ...(await refused(fields.slice(half), period))];
  }

  /** Leaves out the optional columns that the report turns out to lack, and explains any other refusal. */
  async function ask(period: string | undefined, startRow: number, limit: number): Promise<ReportAnswer> {
    const answer = await orFault(call(present(), period, startRow, limit));
    if (!(answer instanceof Fault)) return answer;
    if (answer.kind !== 'BadQuery') throw answer;
    const bad = await refused(present(), period);
    // Some servers refuse a page past the end, where rows have just gone.
    if (bad.length === 0 && startRow > 0) throw new Shifted();
    if (bad.length === 0 || bad.length === present().length) {
      const advice = "Check the strategy's report and model. Kingdee's API serves only simple reports (简单账表).";
      throw new Fault('BadQuery', `Kingdee refuses ${nameOf(period)}. ${advice} ${answer.message}`);
    }
    const needed = bad.filter((field) => !optionalFields.includes(field) || field === key[0]);
    if (needed.length > 0) {
      const cause = "Its layout may have changed. Kingdee's WebAPI test page shows its keys.";
      throw new Fault('BadQuery', `The report ${report} has no column ${needed.join(', ')}. ${cause}`);
    }
    for (const field of bad) absent.add(field);
    await context.rememberAbsent([...absent]);
    return ask(period, startRow, limit);
  }

  /** `earlierTotals` are the total rows of earlier readings that did not add up. */
  async function* readOnce(
    period: string | undefined,
    limit: number,
    earlierTotals: string[],
  ): AsyncGenerator<ReportRows> {
    const where = nameOf(period);
    const { rows, isOnePage, isJoinedByNames, startedAt } = await readPages(
      { query, where, fields: present },
      (startRow) => ask(period, startRow, limit),
    );

    const shown = { query, where, fields: present(), rows };
    const totals = findTotals(shown);
    const { rows: real, further, merged } = carryDown({ ...shown, rows: rows.filter((_, index) => !totals[index]) });
    const mayRepeat = (index: number): boolean => query.key.length === 0 || further.has(index);
    const distinct = real.filter((_, index) => !mayRepeat(index));
    if (!isOnePage && new Set(distinct.map(String)).size < distinct.length) throw new Shifted();
    const keyed = withKeys({ ...shown, rows: real }, mayRepeat, period);
    const wrong = notAddingUp(shown, totals, real);
    // Each page is computed anew. If the total has moved since the last reading, postings explain the gap.
    const total = String(rows.at(-1));
    const isMoving = !isOnePage && isJoinedByNames && earlierTotals.some((earlier) => earlier !== total);
    if (wrong.length > 0 && !isMoving) {
      if (!isOnePage && !earlierTotals.includes(total)) {
        earlierTotals.push(total);
        throw new Shifted();
      }
      const advice = "If that column's total is no plain sum, name those that are under addsUp.";
      throw new Fault(
        'BadData',
        `The rows of ${where} do not add up to its total row in ${wrong.join(', ')}. ${advice}`,
      );
    }
    const notes = [
      real.length < rows.length && "The report's total rows are left out.",
      further.size > 0 && `The report merges cells. These are carried down, level by level: ${showMerged(merged)}`,
    ];
    yield { ...keyed, startedAt, notes: notes.filter((note) => note !== false) };
  }

  return {
    refused,
    async read(period) {
      const earlierTotals: string[] = [];
      let readings = 0;
      // Rows cannot move within one page, so a report that has moved is asked for in as few as possible.
      const limit = (): number => Math.max(client.connection.pageSize, readings++ === 0 ? 2 : LARGEST_PAGE);
      const first = await untilSteady(nameOf(period), () => readOnce(period, limit(), earlierTotals)).next();
      return first.value as ReportRows;
    },
    async hasRows(period) {
      const { rows } = await ask(period, 0, 3);
      return rows.some((row) => !isBlank(row[present().indexOf(key[0]!)])) || rows.length === 3;
    },
  };
}

/** An amount that the model does not fill is null in every row. It is left out, so that it blanks nothing. */
function withKeys(
  shown: Shown,
  mayRepeat: (index: number) => boolean,
  period?: string,
): Pick<ReportRows, 'fields' | 'rows'> {
  const { query, where, fields, rows } = shown;
  if (query.key.length > 0 && rows.some((row) => cellsOf(shown, row, query.key).every(isBlank))) {
    throw new Fault(
      'BadData',
      `${query.key.join(', ')} of ${where} is blank in rows that are not marked as totals. The report's layout may have ` +
        'changed. Choose a key that every row has, or none, or say by blankInTotals which rows are totals.',
    );
  }
  const numbers = fields.filter((field) => query.shownAs[field] === 'number');
  const unfilled = numbers.filter((field) => rows.every((row) => row[fields.indexOf(field)] === null));
  if (rows.length > 0 && numbers.length > 0 && unfilled.length === numbers.length) {
    const advice = "Check the strategy's model, such as its currency, and whether these columns belong to that choice.";
    throw new Fault('BadData', `Kingdee fills none of the amounts in ${where}: ${numbers.join(', ')}. ${advice}`);
  }
  const given = fields.filter((field) => !unfilled.includes(field));
  const places = given.map((field) => fields.indexOf(field));
  const keyPlaces = keyFieldsOf(query).map((field) => given.indexOf(field));
  const seen = new Map<string, number>();
  const keyed = rows.map((row, index) => {
    const cells = given.map((field, at) => readCell(query, field, row[places[at]!]!));
    const parts = [
      ...(period ? [period] : []),
      ...keyPlaces.map((at) => cells[at]?.toString().replace(/ 00:00:00$/, '')),
    ];
    const key = joinKey(parts);
    const nth = (seen.get(key) ?? 0) + 1;
    seen.set(key, nth);
    if (nth > 1 && !mayRepeat(index)) throw repeatedKey(query.key, fields, where, 'If none does, leave key out.');
    return [nth === 1 && query.key.length > 0 ? key : joinKey([...parts, String(nth)]), ...cells];
  });
  return { fields: [ADDED.rowKey, ...given], rows: keyed };
}
