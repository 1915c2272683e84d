// Tells a mask from typed asterisks by a filter, which Kingdee runs on the true values.
import type { FormQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { ignoring, ServerError } from '../faults.js';
import { isAsterisks } from '../masks.js';
import type { Bill, Cell, Page } from '../source.js';
import type { GalaxyClient } from './client.js';
import { inLists, isLike } from './filter.js';
import { keysOf } from './reader.js';

interface Doubt {
  bill: Bill;
  /** The row's keys. */
  id: string;
  asterisks: string;
}

const willNotPass = (error: unknown): boolean =>
  error instanceof ServerError || (error instanceof Fault && !error.transient);

/** Sets `masked` on the page's bills. It makes no call for a field without asterisks. */
export async function markMasks(
  client: GalaxyClient,
  query: FormQuery,
  { fields, bills }: Page,
  textFields: string[],
  signal?: AbortSignal,
): Promise<void> {
  const keys = keysOf(query);
  const idOf = (row: Cell[]): string => JSON.stringify(keys.map((key) => row[fields.indexOf(key)]));

  /** Takes the rows that really hold asterisks out of `unconfirmed`. */
  async function confirm(field: string, doubts: Doubt[], unconfirmed: Set<string>): Promise<void> {
    const typed = [...new Set(doubts.map(({ asterisks }) => isLike(field, asterisks)))].join(' or ');
    const billKeys = doubts.map(({ bill }) => bill.key);
    const probe = { form: query.form, fields: keys, orderBy: keys, limit: client.connection.pageSize };
    for (const list of inLists(query.billKey, billKeys, query.numericKeys.bill)) {
      for (let startRow = 0; unconfirmed.size > 0;) {
        const { rows } = await client.query({ ...probe, conditions: [list, typed], startRow }, signal);
        if (rows.length === 0) break;
        for (const row of rows) unconfirmed.delete(JSON.stringify(row));
        startRow += rows.length;
      }
    }
  }

  const positions = textFields.map((field) => fields.indexOf(field));
  const found = textFields.map((): Doubt[] => []);
  for (const bill of bills) {
    for (const row of bill.header ? [bill.header] : bill.lines) {
      for (let index = 0; index < positions.length; index++) {
        const cell = positions[index]! < 0 ? null : row[positions[index]!];
        if (isAsterisks(cell)) found[index]!.push({ bill, id: idOf(row), asterisks: cell });
      }
    }
  }

  for (const [index, field] of textFields.entries()) {
    const doubts = found[index]!;
    if (doubts.length === 0) continue;
    const unconfirmed = new Set(doubts.map(({ id }) => id));
    await confirm(field, doubts, unconfirmed).catch(ignoring(willNotPass));
    const masked = new Set(doubts.filter(({ id }) => unconfirmed.has(id)).map(({ bill }) => bill));
    for (const bill of masked) (bill.masked ??= []).push(field);
  }
}
