// One way through a list that pages by number. Rows shift between calls, so each page begins with the end of the last.
import { hash } from 'node:crypto';
import type { ApiQuery } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { keyOf, repeatedBill } from './cells.js';
import type { ApiPage, ApiRow, CosmicClient } from './client.js';

/** The share of a page that is asked for again. */
const OVERLAP = 0.05;
/** How many calls in a row may bring nothing new, beyond those that the list's growth explains. */
const MOST_IDLE_CALLS = 30;

/** What a walk has met so far. */
export class Trail {
  /** A digest of each row, by key. */
  readonly rows = new Map<string, number>();
  /** Each key that came with two contents, and their digests. An edit does that, but not alike in walk after walk. */
  readonly clashes = new Set<string>();
  /** The first and the latest totalCount, and the sum of its falls. */
  firstTotal?: number;
  total?: number;
  fallen = 0;
  /** Rows may have come, gone or moved. */
  disturbed = false;
  /** The pages were not shown to join up in one order. */
  doubtful = false;

  noteTotal(total?: number): void {
    if (total === undefined) return;
    this.firstTotal ??= total;
    this.disturbed ||= total !== this.firstTotal;
    this.fallen += Math.max((this.total ?? total) - total, 0);
    this.total = total;
  }
}

interface Place {
  pageNo: number;
  size: number;
}

/** Every row that stays as it is meanwhile is in a page, if the API's order is a fixed one. Some come twice. */
export async function* walk(client: CosmicClient, query: ApiQuery, trail: Trail): AsyncGenerator<ApiPage> {
  let largest = query.pageSize;
  /** The offset up to which the list has been read, and those of the last page's rows. */
  let [end, previous] = [0, new Map<string, number>()];
  let [idleCalls, stepsBack] = [0, 0];

  for (;;) {
    const growth = (trail.total ?? 0) - (trail.firstTotal ?? 0);
    if (idleCalls++ > MOST_IDLE_CALLS + Math.max(growth, 0) / largest) throw endless(query, trail);
    const { pageNo, size } = nextPlace(end, largest);
    const offset = (pageNo - 1) * size;
    const page = await client.page(query, pageNo, size);
    const rows = page.rows.map((row) => ({ key: keyOf(query, row), digest: digestOf(row) }));
    if (new Set(rows.map(({ key }) => key)).size < rows.length) throw repeatedBill(query);
    // What a page past the end says of the total is not to be relied on.
    if (rows.length > 0 || pageNo === 1) trail.noteTotal(page.totalCount);

    const known = rows.flatMap(({ key, digest }, at) => (trail.rows.get(key) === digest ? { key, at } : []));
    const overlaps = offset < end;
    if (overlaps && offset > 0 && known.length === 0) {
      // So many rows have gone that some unread ones may lie before this page.
      trail.disturbed = true;
      end = Math.max(end - Math.ceil(largest / 2) * 2 ** stepsBack++, 0);
      continue;
    }
    if (offset > 0) {
      const firstNew = rows.findIndex(({ key }) => !trail.rows.has(key));
      const before = known.flatMap(({ key }) => previous.get(key) ?? []);
      const inOrder = before.every((place, index) => index === 0 || place > before[index - 1]!);
      // Without a total, one row's move can make up for another's deletion.
      trail.disturbed ||= trail.total === undefined;
      trail.doubtful ||= !overlaps || !inOrder || (firstNew >= 0 && firstNew < known.at(-1)!.at);
    }
    trail.disturbed ||= known.some(({ key, at }) => previous.get(key) !== offset + at);

    const had = trail.rows.size;
    for (const { key, digest } of rows) {
      const other = trail.rows.get(key) ?? digest;
      if (other !== digest) trail.clashes.add(`${key} ${other} ${digest}`);
      trail.rows.set(key, digest);
    }
    const anyNew = trail.rows.size > had;
    if (anyNew) [idleCalls, stepsBack] = [0, 0];
    yield page;
    if (isLast(page, { pageNo, size }, overlaps || anyNew)) return;

    // A server that cuts pages short may still count offsets by the size asked for, and so skip rows.
    if (pageNo === 1 && rows.length < size) largest = rows.length;
    end = offset + Math.min(size, largest);
    previous = new Map(rows.map(({ key }, at) => [key, offset + at]));
  }
}

/** The page that begins a little before `end` and reaches furthest. Only its size can put it there. */
function nextPlace(end: number, largest: number): Place {
  const reach = ({ pageNo, size }: Place): number => pageNo * size;
  let best = { pageNo: 1, size: largest };
  if (end === 0) return best;
  // Of tiny pages, there may be none that overlaps.
  for (const overlap of [Math.ceil(largest * OVERLAP), 1, 0]) {
    for (let size = largest; size > 0; size--) {
      const place = { pageNo: Math.floor(Math.max(end - overlap, 0) / size) + 1, size };
      if (reach(place) > reach(best)) best = place;
    }
    if (reach(best) > end) break;
  }
  return best;
}

function isLast({ rows, lastPage, totalCount }: ApiPage, { pageNo, size }: Place, mayGoOn: boolean): boolean {
  // An API that does not page gives everything at once.
  if (rows.length === 0 || rows.length > size) return true;
  const reached = (pageNo - 1) * size + rows.length;
  const cutShort = pageNo === 1 && reached < (totalCount ?? 0);
  if (lastPage !== undefined) return lastPage && !cutShort;
  if (totalCount !== undefined) return reached >= totalCount;
  // Asked for a page past the end, a server may give the last one again.
  return !mayGoOn || (pageNo > 1 && rows.length < size);
}

/** Without its entries, whose lines come in any order. */
function digestOf(row: ApiRow): number {
  const cells = Object.values(row).filter((cell) => !Array.isArray(cell) && !String(cell).startsWith('[{'));
  return hash('sha1', JSON.stringify(cells), 'buffer').readInt32BE() >> 1;
}

function endless({ path }: ApiQuery, { total, firstTotal }: Trail): Fault {
  const problem = `${path} gives the same rows page after page. Check that the API obeys pageNo, and has a sort order.`;
  return new Fault(total === firstTotal ? 'BadData' : 'Unavailable', problem);
}
