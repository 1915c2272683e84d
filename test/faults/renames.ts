// Materials get new names and codes. No date of a bill moves, so a sync need only follow once the table has met one.
import type { Moment, Row, Rows } from './history.js';
import { FORM } from './site.js';

const versionOf = (row: Row) => `${row.FMaterialID_FNumber} ${row.FMaterialID_FName}`;

/** Each code and name is new, so that a version never comes back. Returns one of the bills that hold it. */
export function renameMaterial({ galaxy, random }, serial: number) {
  const lines = galaxy.rows(FORM, ['FID', 'FMaterialID.FNumber']);
  const isShared = (one) =>
    lines.some((other) => other.FID !== one.FID && other['FMaterialID.FNumber'] === one['FMaterialID.FNumber']);
  const line = random.pick(lines.some(isShared) ? lines.filter(isShared) : lines);
  const code = line['FMaterialID.FNumber'];
  if (random.chance(0.5)) galaxy.rename('material', code, `名称第${serial}次修改`);
  else galaxy.renumber('material', code, `N-${serial}`);
  return line.FID;
}

/** By id: the versions of each material that the table has held. */
export type Held = Map<string, Set<string>>;

/**
 * The rows that the next sync must read again, each with the moment that outdated it: they hold a version that the
 * table has now seen replaced, under an id that it knew. Adds the table's versions to `held`.
 */
export function findOutdated(held: Held, stored: Rows, moments: Moment[]) {
  const rows = [...stored.values()].filter((row) => row.FMaterialID);
  const endOf = (row: Row) =>
    moments.findLastIndex(({ rows }) => rows.has(row.id) && versionOf(rows.get(row.id)) === versionOf(row)) + 1;
  const met = rows.filter((row) => held.get(row.FMaterialID)?.has(versionOf(row)) === false);
  const outdated = rows.flatMap((row) => {
    const index = endOf(row);
    const next = moments[index]?.rows.get(row.id);
    const isMet = (newer: Row) =>
      held.get(newer.FMaterialID).has(versionOf(row)) &&
      next &&
      endOf(newer) > index &&
      versionOf(newer) !== versionOf(row);
    return met.some(isMet) ? [{ id: row.id, bill: row.FID, index }] : [];
  });
  for (const row of rows) held.set(row.FMaterialID, new Set(held.get(row.FMaterialID)).add(versionOf(row)));
  return outdated;
}
