// Whether a form has lines with certain values, in few calls.
import { mapInTurn } from '../../runtime/collections.js';
import type { FieldValue } from '../source.js';
import { isEqual, realLines } from './filter.js';
import { keysOf, type Reader } from './reader.js';

const LINES_SAMPLED = 10;

export async function hasAnyLine(reader: Reader): Promise<boolean> {
  const { rows } = await reader.ask((query) => ({ fields: keysOf(query), conditions: realLines(query), limit: 1 }));
  return rows.length > 0;
}

/** A line that has one of the values usually shows others too. Only a question of its own proves that one is absent. */
export async function hasValues(reader: Reader, asked: FieldValue[]): Promise<boolean[]> {
  const met = new Set<FieldValue>();
  for (let left = asked, before = Infinity; left.length > 1 && left.length < before;) {
    const fields = [...new Set([...keysOf(reader.query()), ...left.map(([field]) => field)])];
    const { rows } = await reader
      .where(left.map(([field, value]) => isEqual(field, value)).join(' or '))
      .ask((query) => ({ fields, conditions: realLines(query), limit: LINES_SAMPLED }));
    for (const one of left) if (rows.some((row) => row[fields.indexOf(one[0])] === one[1])) met.add(one);
    [before, left] = [left.length, left.filter((one) => !met.has(one))];
  }
  return mapInTurn(asked, async (one) => met.has(one) || hasAnyLine(reader.where(isEqual(one[0], one[1]))));
}
