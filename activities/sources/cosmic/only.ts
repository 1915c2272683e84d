// A query's `only`. Rows are tested here, and the API's inputs serve only for counting, once they are seen to work.
import type { ApiQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { isAsterisks } from '../masks.js';
import { cellOf } from './cells.js';
import type { ApiRow, CosmicClient } from './client.js';
import { among, firstPage } from './inputs.js';

const NO_SUCH_VALUE = 'kdflow-none';

/** A field that is lost or masked must not pass for a bill that has left the selection. */
export function isChosen({ only = [], path }: ApiQuery, row: ApiRow): boolean {
  return only.every(({ field, values }) => {
    const cell = String(cellOf(row, field) ?? '').trim();
    if (cell !== '' && !isAsterisks(cell)) return values.includes(cell);
    const problem = `${field} of ${path} is missing, blank or masked in some rows, so bills cannot be chosen by it.`;
    throw new Fault('BadQuery', `${problem} Have the API give that field, and let the user see it.`);
  });
}

/** The query with `only` among its inputs, as far as the API has them. */
export const withOnlyAsInputs = (query: ApiQuery): ApiQuery =>
  (query.only ?? []).reduce((asked, { field, values }) => among(asked, field, values) ?? asked, query);

/** Whether the API selects by each of those inputs. It costs a call for each. */
export async function selectsByOnly(client: CosmicClient, query: ApiQuery): Promise<boolean> {
  for (const { field } of query.only ?? []) {
    const page = await firstPage(client, among(query, field, [NO_SUCH_VALUE]));
    if (page?.rows.length !== 0) return false;
  }
  return true;
}
