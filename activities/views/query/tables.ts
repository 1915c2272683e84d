// The tables that can be queried. Each is read as it was last applied, since that is what the hub holds.
import { sharedName } from '../../../strategies/load/data-centres.js';
import { countedView } from '../../../strategies/load/views.js';
import type { Config, Mirror } from '../../../strategies/model.js';
import type { BusinessView } from '../../../strategies/view-model.js';
import { mistakes } from '../../contract/catalogue/queries.js';
import type { Sql } from '../../databases/mysql/database.js';
import { requireCurrentHub } from '../../hub/migrations.js';
import { readOwnApplied } from '../../hub/strategies.js';
import { describeViews } from '../dictionary.js';
import { readSourceFacts } from '../follow.js';
import { readStoredViews } from '../store.js';
import { QueryFault } from './fault.js';
import { mirrorLabel, mirrorSource, type MirrorReading } from './mirror-source.js';
import type { Table } from './model.js';
import { findNamed, suggestFrom, type Named } from './names.js';
import type { Source } from './source.js';
import { viewSource } from './view-source.js';

export type Entry = Named &
  ({ kind: 'view' | 'own'; business: BusinessView } | ({ kind: 'mirror' } & Omit<MirrorReading, 'allRows'>));

/** The config, with the definitions that the hub has in place of its own. */
export async function asInHub(db: Sql, config: Config): Promise<Config> {
  await requireCurrentHub(db);
  const strategies = { ...config.strategies };
  for (const { definition, retired } of await readOwnApplied(db, config))
    if (!retired && Object.hasOwn(strategies, definition.name)) strategies[definition.name] = definition;
  const stored = await readStoredViews(db, config);
  const businessViews = config.businessViews.map((view) => ({
    ...view,
    kept: view.kept && (stored.find(({ name }) => name === view.name)?.kept ?? view.kept),
  }));
  return { ...config, strategies, businessViews };
}

function entriesOfMirrors(name: string, mirrors: Mirror[], isGroup = false): Entry[] {
  const first = mirrors[0]!;
  const called = (part: string): string => (isGroup ? sharedName(first, part) : part);
  const views = Object.keys(first.views).flatMap((part, view): Entry[] => {
    const own = called(part);
    return part === countedView(first)
      ? []
      : [{ kind: 'mirror', name: own, label: { en: own, zh: own }, mirrors, view }];
  });
  // A group's title stands for all of its data centres.
  const label = first.group && !isGroup ? { en: name, zh: name } : mirrorLabel(name, first);
  return [
    { kind: 'mirror', name, label, otherNames: [first.table, countedView(first)].map(called), mirrors },
    ...views,
  ];
}

/** `only` has those to keep, by any of their names. */
export function entriesOf(config: Config, only?: string[]): Entry[] {
  const mirrors = Object.values(config.strategies).filter((strategy) => strategy.kind === 'mirror');
  const groups = new Set(mirrors.flatMap(({ group }) => group ?? []));
  const all = [
    ...config.businessViews
      // A table of the config has the name, and keeps it.
      .filter(({ unmade }) => !unmade.some(({ why }) => why === 'nameTaken'))
      .map((business): Entry => {
        const { name, label, file } = business;
        return { kind: file ? 'view' : 'own', name, label, business };
      }),
    ...[...groups].flatMap((group) =>
      entriesOfMirrors(
        group,
        mirrors.filter((mirror) => mirror.group === group),
        true,
      ),
    ),
    ...mirrors.flatMap((mirror) => entriesOfMirrors(mirror.name, [mirror])),
  ];
  const kept = only?.map((name) => entryOf(all, name));
  return all.filter((entry) => kept?.includes(entry) ?? true);
}

export function entryOf(entries: Entry[], typed: string): Entry {
  const found = findNamed(entries, typed);
  if (!found) throw new QueryFault(mistakes.noTable(typed, suggestFrom(entries, typed)));
  return found;
}

export async function sourcesOf(db: Sql, config: Config, entries: Entry[], allRows?: boolean): Promise<Source[]> {
  const has = (kind: Table['kind']): boolean => entries.some((entry) => entry.kind === kind);
  const asked = entries.flatMap((entry) => (entry.kind === 'mirror' ? [] : entry.business));
  // A view of the user's is judged by those that it reads.
  const businessViews = has('own') ? config.businessViews : asked;
  const described = asked.length > 0 ? await describeViews(db, { ...config, businessViews }) : [];
  const facts = has('mirror') ? await readSourceFacts(db, config) : undefined;
  const sources: Source[] = [];
  for (const entry of entries) {
    sources.push(
      await (entry.kind === 'mirror'
        ? mirrorSource(db, facts!, { ...entry, allRows })
        : viewSource(db, config, entry.business, described[businessViews.indexOf(entry.business)]!)),
    );
  }
  return sources;
}
