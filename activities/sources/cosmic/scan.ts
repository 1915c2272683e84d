// Reads a whole list, holding only its keys. It ends only once nothing is shown to be missing.
import type { ApiQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { keyOf, repeatedBill } from './cells.js';
import type { ApiPage, CosmicClient } from './client.js';
import { Trail, walk } from './walk.js';

const MOST_WALKS = 4;

/**
 * Gives each row once, as it was first met. A row that was added or edited meanwhile may have gone to a page that had
 * been read, as a rule the first. So after a disturbed walk another begins, and goes only as far as it must.
 */
export async function* scan(client: CosmicClient, query: ApiQuery): AsyncGenerator<ApiPage> {
  const given = new Set<string>();
  const trails: Trail[] = [];

  /** Rows that were read and then deleted count too, so in doubt they are allowed for. */
  function seemsWhole(total?: number): boolean {
    const doubtful = trails.some((trail) => trail.doubtful);
    if (total === undefined) return !doubtful;
    return given.size >= total + (doubtful ? trails.reduce((sum, { fallen }) => sum + fallen, 0) : 0);
  }

  while (trails.length < MOST_WALKS) {
    const [earlier, trail, had] = [trails.at(-1), new Trail(), given.size];
    trails.push(trail);
    // With no total to fall short of, only a whole second walk tells a repeated key from an edit.
    const mayRepeat = (): boolean => trails[0]!.clashes.size > 0 && trail.total === undefined;

    for await (const page of walk(client, query, trail)) {
      if (page.rows.length === 0 && trail.rows.size === 0 && given.size > 0) throw unsettled(query);
      const rows = page.rows.filter((row) => given.size < given.add(keyOf(query, row)).size);
      if (Math.max(given.size, trail.total ?? 0) > query.maxRows) throw tooManyRows(query);
      yield { ...page, rows };
      if (earlier && !mayRepeat() && rows.at(-1) !== page.rows.at(-1) && seemsWhole(trail.firstTotal)) return;
    }

    if ([...trail.clashes].some((clash) => earlier?.clashes.has(clash))) throw repeatedBill(query);
    const { total, firstTotal = total, rows, disturbed, doubtful } = trail;
    if (!disturbed && (total === undefined ? !doubtful && !mayRepeat() : rows.size >= total)) return;
    if (earlier && (seemsWhole(total && Math.min(total, firstTotal!)) || (total === undefined && given.size === had)))
      return;
    rows.clear();
  }
  throw unsettled(query);
}

function unsettled({ path, billKey }: ApiQuery): Fault {
  const problem = `${path} did not give a complete list, as its rows kept shifting between pages.`;
  return new Fault('Unavailable', `${problem} If this lasts, have the API sort by ${billKey}, or raise pageSize.`);
}

function tooManyRows({ path, maxRows }: ApiQuery): Fault {
  return new Fault('BadData', `${path} has more than ${maxRows} rows. Narrow it with data, or raise maxRows.`);
}
