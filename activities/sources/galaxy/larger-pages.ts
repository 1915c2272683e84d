// Finds out how large a page may be. Above its cap a server may cut a page, which a scan allows for anyway, or fail in
// any way. So only a quick, full page leads to a larger one, and a larger one that fails is asked for again as usual.
import { DAY } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { LoginFailure, SessionLost } from '../faults.js';

/** A page waits in memory whole. */
const MOST_CELLS = 600_000;
/** Well within a gateway's patience, and a sync waits for the calls ahead of it. */
const LONGEST_CALL = 8000;

interface Timed {
  rows: unknown[];
  /** In milliseconds, without the wait for a turn. */
  took: number;
}

/** Makes one attempt at a page of `usual` rows, or of up to `most` where that has proved safe. */
export type ReadLarger = <Page extends Timed>(
  page: { usual: number; most: number },
  ask: (limit: number) => Promise<Page>,
) => Promise<Page>;

export function createLargerPages(fields: number, timeout: number): ReadLarger {
  const longest = Math.min(LONGEST_CALL, timeout / 4);
  /** How many rows would come in that time. */
  let inTime = 0;
  /** Half of the smallest page that has failed. It lapses, since the cause may have been another. */
  let ceiling = { rows: Infinity, until: 0 };
  const allowed = (): number => (performance.now() < ceiling.until ? ceiling.rows : Infinity);

  return async ({ usual, most }, ask) => {
    const limit = Math.max(usual, Math.floor(Math.min(most, inTime, allowed(), MOST_CELLS / fields)));
    try {
      const page = await ask(limit);
      if (page.rows.length >= usual) inTime = (page.rows.length * longest) / page.took;
      return page;
    } catch (error) {
      if (limit === usual || !mayBeTooLarge(error)) throw error;
      [inTime, ceiling] = [0, { rows: Math.min(allowed(), limit / 2), until: performance.now() + DAY }];
      if (error.transient) throw error;
      return ask(usual);
    }
  };
}

const mayBeTooLarge = (error: unknown): error is Fault =>
  error instanceof Fault &&
  ['Unavailable', 'BadQuery', 'BadData', 'Config'].includes(error.kind) &&
  !(error instanceof SessionLost || error instanceof LoginFailure);
