// Shrinks the pages that Kingdee, or a gateway before it, keeps failing on, and lets them grow back.
import { Fault } from '../runtime/fault.js';
import { withRetries } from './retry.js';

const SMALLEST = 10;
/** How many full pages must pass before a larger one is tried. It rises each time that a larger one fails. */
const PAGES_BEFORE_GROWING = { first: 2, factor: 4, most: 64 };

/** Makes attempts at one page, each of `limit` rows. That is the number wanted, or fewer unless it `isFixed`. */
type ReadPage = <Page extends { rows: unknown[] }>(
  page: { wanted: number; isFixed?: boolean; signal?: AbortSignal },
  ask: (limit: number, attempt: number) => Promise<Page>,
) => Promise<Page>;

/** Keeps a size for each kind of page, since what is too much depends on the form and on the fields. */
export function createPageSizes(): (kind: string) => ReadPage {
  const sizes = new Map<string, ReadPage>();
  return (kind) => sizes.get(kind) ?? sizes.set(kind, createPageSize()).get(kind)!;
}

function createPageSize(): ReadPage {
  let size = Infinity;
  let mostWanted = 0;
  /** How the size last changed, until a full page has passed at it. */
  let untried: 'smaller' | 'larger' | undefined;
  let passed = 0;
  let needed = PAGES_BEFORE_GROWING.first;

  function shrink(failed: number): void {
    const { factor, most } = PAGES_BEFORE_GROWING;
    if (untried === 'larger') needed = Math.min(needed * factor, most);
    [size, untried, passed] = [Math.max(Math.floor(failed / 2), SMALLEST), 'smaller', 0];
  }

  function pass(): void {
    if (untried === 'larger') needed = PAGES_BEFORE_GROWING.first;
    untried = undefined;
    if (size >= mostWanted) size = Infinity;
    else if (++passed >= needed) [size, untried, passed] = [Math.min(2 * size, mostWanted), 'larger', 0];
  }

  return ({ wanted, isFixed, signal }, ask) =>
    withRetries(async (attempt) => {
      if (!isFixed) mostWanted = Math.max(mostWanted, wanted);
      const limit = isFixed ? wanted : Math.min(wanted, size);
      try {
        const page = await ask(limit, attempt);
        if (page.rows.length >= size) pass();
        return page;
      } catch (error) {
        // One fault proves nothing of a size that has worked. A page larger than the size is from before it shrank.
        const blamed = (attempt > 1 || untried) && limit > SMALLEST && limit <= size;
        if (blamed && error instanceof Fault && error.kind === 'Unavailable') shrink(limit);
        throw error;
      }
    }, signal);
}
