// Reads one period of a report whole, and refuses it unless it is complete and adds up.
import type { ReportQuery } from '../../../strategies/model.js';
import { ADDED } from '../../../strategies/queries.js';
import { fillModel } from '../../../strategies/report-model.js';
import { LARGEST_PAGE } from '../../../strategies/schema/connection-schema.js';
import { oneLine } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import type { GalaxyClient, ReportAnswer } from '../galaxy/client.js';
import type { Cell, SourceContext } from '../source.js';
import { Shifted, untilSteady } from './by-offset.js';
import { readCell } from './display-text.js';
import { carryDown, showMerged } from './merged-cells.js';
import { isBlank, joinKey, repeatedKey } from './row-key.js';
import type { Entity } from './report-lists.js';
import { readPages } from './report-pages.js';
import { cellsOf, keyFieldsOf, ownFields, type Shown } from './shown.js';
import { findTotals, notAddingUp } from './total-rows.js';

export interface ReportRows {
  /** The row's key comes first. */
  fields: string[];
  rows: Cell[][];
  /** Undefined if there was nothing to ask. */
  startedAt?: number;
  notes: string[];
  /** An entity's rows that have no amount at all are left out. This is the fault, if no other entity has rows. */
  unfilled?: Fault;
}

/** A report that is one snapshot has no period. */
export interface ReportReader {
  read(period?: string, entity?: Entity): Promise<ReportRows>;
  hasRows(period?: string, entity?: Entity): Promise<boolean>;
  /** Those of the fields that the report refuses. */
  refused(fields: string[], period?: string, entity?: Entity): Promise<string[]>;
}

/** What one reading is of. */
interface Part {
  period?: string;
  entity?: Entity;
}

export function nameOfReport({ report, each }: ReportQuery, period?: string, entity?: Entity): string {
  const ofEntity = entity ? ` of the ${each!.of} ${oneLine(entity.code, 60)}` : '';
  return `the report ${report}${ofEntity}${period ? ` for ${period}` : ''}`;
}

export function createReportReader(client: GalaxyClient, query: ReportQuery, context: SourceContext): ReportReader {
  const { report, scheme, optionalFields, blankInTotals = [] } = query;
  const key = keyFieldsOf(query);
  const own = ownFields(query, [...new Set([...query.fields, ...blankInTotals])]);
  const absent = new Set(context.absentFields);
  const present = (): string[] => own.filter((field) => !absent.has(field));
  const nameOf = ({ period, entity }: Part): string => nameOfReport(query, period, entity);

  function call(fields: string[], part: Part, startRow: number, limit: number): Promise<ReportAnswer> {
    const model = fillModel(query.model, part.period, part.entity);
    return client.report({ report, scheme, model, fields, startRow, limit }, context.signal);
  }

  async function refused(fields: string[], part: Part): Promise<string[]> {
    const answer = await orFault(call(fields, part, 0, 1));
    if (!(answer instanceof Fault)) return [];
    if (answer.kind !== 'BadQuery') throw answer;
    const half = fields.length >> 1;
    return half === 0
      ? fields
      : [...(await refused(fields.slice(0, half), part)), ...(await refused(fields.slice(half), part))];
  }

  /** Leaves out the optional columns that the report turns out to lack, and explains any other refusal. */
  async function ask(part: Part, startRow: number, limit: number): Promise<ReportAnswer> {
    const answer = await orFault(call(present(), part, startRow, limit));
    if (!(answer instanceof Fault)) return answer;
    if (answer.kind !== 'BadQuery') throw answer;
    const bad = await refused(present(), part);
    // Some servers refuse a page past the end, where rows have just gone.
    if (bad.length === 0 && startRow > 0) throw new Shifted();
    if (bad.length === 0 || bad.length === present().length) {
      const advice = "Check the strategy's report and model. Kingdee's API serves only simple reports (简单账表).";
      const orLeaveOut = part.entity ? ` If only this ${query.each!.of} is refused, list the others under orgs.` : '';
      throw new Fault('BadQuery', `Kingdee refuses ${nameOf(part)}. ${advice}${orLeaveOut} ${answer.message}`);
    }
    const needed = bad.filter((field) => !optionalFields.includes(field) || field === key[0]);
    if (needed.length > 0) {
      const cause = "Its layout may have changed. Kingdee's WebAPI test page shows its keys.";
      throw new Fault('BadQuery', `The report ${report} has no column ${needed.join(', ')}. ${cause}`);
    }
    for (const field of bad) absent.add(field);
    await context.rememberAbsent([...absent]);
    return ask(part, startRow, limit);
  }

  /** `earlierTotals` are the total rows of earlier readings that did not add up. */
  async function* readOnce(part: Part, limit: number, earlierTotals: string[]): AsyncGenerator<ReportRows> {
    const where = nameOf(part);
    const { rows, isOnePage, isJoinedByNames, startedAt } = await readPages(
      { query, where, fields: present },
      (startRow) => ask(part, startRow, limit),
    );

    const shown = { query, where, fields: present(), rows };
    const totals = findTotals(shown);
    const { rows: real, further, merged } = carryDown({ ...shown, rows: rows.filter((_, index) => !totals[index]) });
    const mayRepeat = (index: number): boolean => query.key.length === 0 || further.has(index);
    const distinct = real.filter((_, index) => !mayRepeat(index));
    if (!isOnePage && new Set(distinct.map(String)).size < distinct.length) throw new Shifted();
    const keyed = withKeys({ ...shown, rows: real }, mayRepeat, part);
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
    refused: (fields, period, entity) => refused(fields, { period, entity }),
    async read(period, entity) {
      const part = { period, entity };
      const earlierTotals: string[] = [];
      let readings = 0;
      // Rows cannot move within one page, so a report that has moved is asked for in as few as possible.
      const limit = (): number => Math.max(client.connection.pageSize, readings++ === 0 ? 2 : LARGEST_PAGE);
      const first = await untilSteady(nameOf(part), () => readOnce(part, limit(), earlierTotals)).next();
      return first.value as ReportRows;
    },
    async hasRows(period, entity) {
      const { rows } = await ask({ period, entity }, 0, 3);
      return rows.some((row) => !isBlank(row[present().indexOf(key[0]!)])) || rows.length === 3;
    },
  };
}

/** An amount that the model does not fill is null in every row. It is left out, so that it blanks nothing. */
function withKeys(
  shown: Shown,
  mayRepeat: (index: number) => boolean,
  { period, entity }: Part,
): Pick<ReportRows, 'fields' | 'rows' | 'unfilled'> {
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
    const fault = new Fault(
      'BadData',
      `Kingdee fills none of the amounts in ${where}: ${numbers.join(', ')}. ${advice}`,
    );
    if (!entity) throw fault;
    return { fields: [ADDED.rowKey], rows: [], unfilled: fault };
  }
  const given = fields.filter((field) => !unfilled.includes(field));
  const places = given.map((field) => fields.indexOf(field));
  const { dimensions = [] } = query;
  const partsOf = (cells: Cell[], some: string[]): (string | undefined)[] =>
    some.map((field) => cells[given.indexOf(field)]?.toString().replace(/ 00:00:00$/, ''));
  // By its id, an entity keeps its rows when it is renumbered.
  const start = [period, entity?.id].filter((part) => part !== undefined);
  const read = rows.map((row) => {
    const cells = given.map((field, at) => readCell(query, field, row[places[at]!]!));
    return { cells, own: [...start, ...partsOf(cells, keyFieldsOf(query))] };
  });
  const sharing = new Map<string, number>();
  for (const key of read.map(({ own }) => joinKey(own))) sharing.set(key, (sharing.get(key) ?? 0) + 1);
  const seen = new Map<string, number>();
  const keyed = read.map(({ cells, own }, index) => {
    const parts = sharing.get(joinKey(own)) === 1 ? own : [...own, ...partsOf(cells, dimensions)];
    const key = joinKey(parts);
    const nth = (seen.get(key) ?? 0) + 1;
    seen.set(key, nth);
    if (nth > 1 && !mayRepeat(index)) {
      const told = [...query.key, ...dimensions.filter((field) => fields.includes(field))];
      throw repeatedKey(told, fields, where, 'If none does, leave key out.');
    }
    return [nth === 1 && query.key.length > 0 ? key : joinKey([...parts, String(nth)]), ...cells];
  });
  return { fields: [ADDED.rowKey, ...given], rows: keyed };
}
