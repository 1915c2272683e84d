// Grouping and paging, which Node 20 lacks.

/** As `Map.groupBy`. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(item);
  }
  return groups;
}

/** An item is in the group of each of its keys. */
export function groupByEach<T>(items: T[], keysOf: (item: T) => string[]): Map<string, T[]> {
  const pairs = items.flatMap((item) => keysOf(item).map((key) => ({ key, item })));
  return new Map(
    Array.from(
      groupBy(pairs, ({ key }) => key),
      ([key, some]) => [key, some.map(({ item }) => item)],
    ),
  );
}

/** Only neighbours with the same key are put together. */
export function groupNeighbours<T>(items: T[], keyOf: (item: T) => string): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && keyOf(last[0]!) === keyOf(item)) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** Pages of the hub's own tables, by key. `read` gets the last item of the page before. A short page is the last. */
export async function* inPages<T>(size: number, read: (size: number, last?: T) => Promise<T[]>): AsyncGenerator<T[]> {
  let page: T[] = [];
  do yield (page = await read(size, page.at(-1)));
  while (page.length === size);
}

export async function mapInTurn<T, Result>(items: T[], work: (item: T) => Promise<Result>): Promise<Result[]> {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}
