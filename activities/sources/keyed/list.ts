// A Galaxy form with a compound key, such as GL_BALANCE. It is read whole, in the key's order, and each row is a bill.
import type { FormQuery, ListQuery } from '../../../strategies/model.js';
import type { Window } from '../../contract/ranges.js';
import { mapInTurn } from '../../runtime/collections.js';
import { Fault } from '../../runtime/fault.js';
import type { GalaxyClient } from '../galaxy/client.js';
import { refusedAmong } from '../galaxy/diagnose.js';
import { inWindow, isEqual } from '../galaxy/filter.js';
import { createReader } from '../galaxy/reader.js';
import type { Cell, Page, Source, SourceContext } from '../source.js';
import { byOffset, Shifted, untilSteady } from './by-offset.js';
import { isBlank, joinKey, repeatedKey } from './row-key.js';
import { billOf, keysWanted, refuseChangeDates, tooManyRows } from './rows-as-bills.js';

/** A reading that is not chasing new rows has one short page, before the last row alone. */
const SHORT_PAGES_IN_A_CHASE = 3;

/** What Kingdee itself is asked: the key's fields first, and not the key that kdflow adds. */
export function asFormQuery({ form, key, billKey, fields, optionalFields, conditions }: ListQuery): FormQuery {
  return {
    ...{
      type: 'galaxy',
      form,
      billKey: key.find((field) => !optionalFields.includes(field))!,
      changeDates: [],
      numericKeys: { bill: false, line: false },
      conditions,
    },
    fields: [...new Set([...key, ...fields.filter((field) => field !== billKey)])],
    optionalFields,
  };
}

export function listSource(
  client: GalaxyClient,
  query: ListQuery,
  context: SourceContext,
  textFields: string[],
): Source {
  const { form, key, maxRows } = query;
  const reader = createReader(client, asFormQuery(query), context);
  /** A part of the key that the tenant lacks counts as blank. */
  const keyIn = ({ fields } = reader.query()): string[] => key.filter((field) => fields.includes(field));
  let fields: string[] = [];
  const partsOf = (row: Cell[]): (Cell | undefined)[] => key.map((field) => row[fields.indexOf(field)]);
  const keyOf = (row: Cell[]): string => joinKey(partsOf(row));

  async function oneRow(conditions: string[], place: { startRow?: number; descending?: boolean } = {}) {
    const probe = { conditions, ...place, limit: 1 };
    return (await reader.ask((now) => ({ ...probe, fields: keyIn(now), orderBy: keyIn(now) }))).rows[0];
  }
  const anyRow = async (conditions: string[], startRow = 0): Promise<boolean> =>
    (await oneRow(conditions, { startRow })) !== undefined;

  /** If the last row of the page before has gone, two others of its rows must show that the order is the same. */
  function join(page: Cell[][], before: Cell[][]): number {
    const places = new Map(page.map((row, at) => [keyOf(row), at]));
    const known = before.flatMap((row) => places.get(keyOf(row)) ?? []);
    const isInOrder = known.every((at, index) => index === 0 || at > known[index - 1]!);
    return isInOrder && (known.length > 1 || places.has(keyOf(before.at(-1)!))) ? known.at(-1)! : -1;
  }

  /** Rows with one key are neighbours, and neighbours always share a page. */
  function requireKeys(rows: Cell[][]): void {
    if (rows.some((row) => partsOf(row).every(isBlank))) {
      throw new Fault(
        'BadData',
        `The key [${key.join(', ')}] is blank in some rows of ${form}. Name fields that every row has.`,
      );
    }
    if (new Set(rows.map(keyOf)).size < rows.length) throw repeatedKey(key, fields, form);
  }

  return {
    resumable: false,

    read(selection) {
      const wanted = keysWanted(form, selection);
      const conditions = wanted ? [] : inWindow(reader.query(), selection as Window);
      const seen = new Set<string>();
      const limit = Math.max(client.connection.pageSize, 2);
      let startedAt: number | undefined;
      let [shortPages, lastKey] = [0, ''];

      async function ask(startRow: number): Promise<Cell[][]> {
        const answer = await reader.ask((now) => ({
          fields: now.fields,
          conditions,
          orderBy: keyIn(now),
          startRow,
          limit,
        }));
        startedAt ??= answer.startedAt;
        ({ fields } = answer.query);
        requireKeys(answer.rows);
        // After one empty reply, or from a server that gives one row at a time, there would seem to be no more.
        const given = answer.rows.length;
        if (startRow === 0 && given < 2 && (await anyRow(conditions, given))) throw new Shifted();
        return answer.rows;
      }

      /** Rows that arrive after the last one was looked up are the next sync's. */
      async function isAtEnd(page: Cell[][]): Promise<boolean> {
        if (seen.has(lastKey)) return true;
        if (page.length < limit / 2 && ++shortPages % SHORT_PAGES_IN_A_CHASE === 0)
          lastKey = keyOf((await oneRow(conditions, { descending: true })) ?? []);
        return false;
      }

      async function* pages(): AsyncGenerator<Page> {
        for await (const rows of byOffset({ ask, join, isAtEnd })) {
          const page: Page = { fields: [...fields, query.billKey], bills: [] };
          for (const row of rows) {
            const id = keyOf(row);
            const isNew = seen.size < seen.add(id).size;
            if (isNew && (wanted?.has(id) ?? true))
              page.bills.push(billOf(id, page.fields, [[...row, id]], textFields));
          }
          if (seen.size > maxRows) throw tooManyRows(form, maxRows);
          if (page.bills.length > 0) yield page;
        }
      }
      return { pages: untilSteady(form, pages), startedAt: () => startedAt };
    },

    split(window) {
      refuseChangeDates(form, window);
      return Promise.resolve({ ranges: [{}] });
    },
    count: () => Promise.resolve(undefined),
    isEmpty: async () => !(await anyRow([])),
    has: (asked) => mapInTurn(asked, ([field, value]) => anyRow([isEqual(field, value)])),
    stillAbsent: (fields) => refusedAmong(client, form, fields, context.signal),
  };
}
