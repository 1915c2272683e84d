// What a mirror has yet to follow: the renames in its data centre, and those in the tables that its lookups read.
import type { Config, Lookup, Mirror } from '../../../strategies/model.js';
import type { Database } from '../../databases/mysql/database.js';
import { renamesAfter, type Rename } from '../../hub/record-names.js';
import { strategyId } from '../../hub/strategies.js';
import type { RenameCursors } from '../../hub/target-state.js';
import { lookUp } from '../../targets/mysql/lookups.js';
import { neighboursOf } from '../record/references.js';
import type { Entry } from '../store.js';
import { readStretch } from './cursor.js';

const ENTRIES_AT_ONCE = 2000;

/** To the table that holds it, a looked-up value is a record with this one attribute. */
export const lookedUpIn = (column: string): string => `lookup ${column}`;

export async function readRenames(
  hub: Database,
  config: Config,
  mirror: Mirror,
  from: RenameCursors,
): Promise<{ renames: Rename[]; upTo: RenameCursors }> {
  const upTo = structuredClone(from);
  const cursors = neighboursOf(config, mirror).map((id): [string, number] => [id, from.renames[id] ?? from.start]);
  const met = await renamesAfter(hub, cursors);
  for (const { strategy, position } of met) upTo.renames[strategy] = position;

  const renames: Rename[] = met;
  for (const name of new Set(mirror.columns.flatMap(({ lookup }) => lookup?.strategy ?? []))) {
    const id = strategyId(config, name);
    for (let stretch; (stretch = await readStretch(hub, id, upTo.journals[id] ?? from.start, ENTRIES_AT_ONCE));) {
      upTo.journals[id] = stretch.upTo;
      const entries = stretch.entries.filter(({ cause }) => cause === 'rename');
      for (const { name: column, lookup } of mirror.columns) {
        for (const value of lookup?.strategy === name ? await valuesInDoubt(hub, lookup, entries) : [])
          renames.push({ id: null, old: { [lookedUpIn(column)]: value }, new: { [lookedUpIn(column)]: null } });
      }
    }
  }
  return { renames, upTo };
}

/** Those that were renamed, and those that a renumbered code finds: it may have found another record's meanwhile. */
async function valuesInDoubt(hub: Database, lookup: Lookup, entries: Entry[]): Promise<Set<string>> {
  const changing = (column: string): Entry[] => entries.filter((entry) => entry.old![column] !== entry.new![column]);
  const codes = changing(lookup.match).flatMap((entry) => entry.new![lookup.match] ?? []);
  const found = codes.length > 0 ? await hub.session((session) => lookUp(session, lookup, codes)) : [];
  return new Set([
    ...changing(lookup.value).flatMap(({ old }) => old![lookup.value] ?? []),
    ...[...found].flatMap(([, values]) => [...values].flatMap((value) => value?.toString() ?? [])),
  ]);
}
