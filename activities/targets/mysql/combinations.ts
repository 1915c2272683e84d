import type { Stored } from '../../databases/mysql/database.js';

interface Branch<T> {
  next: Map<Stored, Branch<T>>;
  made?: T;
}

/** Makes one thing for each combination of values. A key for every row would cost a proof several times as much. */
export function perCombination<T, V extends Stored = Stored>(make: (values: V[]) => T): (values: V[]) => T {
  const root: Branch<T> = { next: new Map() };
  return (values) => {
    let branch = root;
    for (const value of values) {
      branch = branch.next.get(value) ?? branch.next.set(value, { next: new Map() }).get(value)!;
    }
    return (branch.made ??= make(values));
  };
}
