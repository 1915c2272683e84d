// What rows show of the fields. Cosmic refuses no field: it leaves it out, or masks it in every row.
import { placeOf, type ApiQuery } from '../../../strategies/api-query.js';
import { isAsterisks } from '../masks.js';
import { linesOf, readerOf } from './cells.js';
import type { ApiRow } from './client.js';

export interface Survey {
  add(rows: ApiRow[]): void;
  /** Whether any row has the field, even as null. */
  gives(field: string): boolean;
  /** Whether rows that would have the field were met, and none had it. */
  lacks(field: string): boolean;
  /** Whether it has held asterisks, and nothing else. One bill's are typed text, if the whole list has no others. */
  masks(field: string, ofWholeList: boolean): boolean;
}

export function createSurvey(query: ApiQuery, fields: string[]): Survey {
  const surveyed = new Map(
    fields.map((field) => {
      const facts = { met: false, given: false, plain: false, starred: new Set<unknown>() };
      return [field, { ...facts, depth: placeOf(query, field).depth, read: readerOf(query, field) }];
    }),
  );
  const billKey = readerOf(query, query.billKey);

  return {
    add(rows) {
      const open = [...surveyed.values()].filter(({ plain }) => !plain);
      for (const row of open.length > 0 ? rows : []) {
        const lines = linesOf(query, row);
        for (const facts of open) {
          for (const line of facts.depth === 0 ? [[row]] : lines) {
            const cell = facts.read(line);
            facts.met = true;
            facts.given ||= cell !== undefined;
            if (!isAsterisks(cell)) facts.plain ||= String(cell ?? '').trim() !== '';
            else if (facts.starred.size < 2) facts.starred.add(billKey(line));
          }
        }
      }
    },
    gives: (field) => surveyed.get(field)!.given,
    lacks: (field) => surveyed.get(field)!.met && !surveyed.get(field)!.given,
    masks(field, ofWholeList) {
      const { plain, starred } = surveyed.get(field)!;
      return !plain && starred.size >= (ofWholeList ? 2 : 1);
    },
  };
}
