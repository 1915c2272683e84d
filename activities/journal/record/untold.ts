// A table that follows a rename meets it again, and must not set the other tables off a second time.
import type { Rename } from '../../hub/record-names.js';
import { groupByEach } from '../../runtime/collections.js';
import { changedBy, sharedBy } from './references.js';

/** Those that were `met`, apart from those that an earlier one covers. `told` is oldest first. */
export function untold(told: Rename[], met: Rename[]): Rename[] {
  // What has been renamed back may be renamed again.
  const standing = new Map<string, Rename>();
  for (const rename of told) {
    standing.delete(keyOf({ id: rename.id, old: rename.new, new: rename.old }));
    standing.set(keyOf(rename), rename);
  }
  const byChange = groupByEach([...standing.values()], (rename) =>
    changesOf(rename).flatMap((change) => [change, change + rename.old.number]),
  );
  return met.filter(
    (rename) => !byChange.get(changesOf(rename)[0]! + (rename.old.number ?? ''))?.some((one) => covers(one, rename)),
  );
}

const changesOf = (rename: Rename): string[] =>
  changedBy(rename).map((name) => JSON.stringify([name, rename.old[name], rename.new[name]]));

const keyOf = (rename: Rename): string => `${rename.id} ${changesOf(rename).sort().join()}`;

/** Whether a table that follows the first has followed the second too. */
const covers = (told: Rename, rename: Rename): boolean =>
  changedBy(rename).every((name) => Object.hasOwn(told.old, name)) &&
  sharedBy(told.old, rename.old).every(
    (name) => told.old[name] === rename.old[name] && told.new[name] === rename.new[name],
  );
