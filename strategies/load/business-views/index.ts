// The business views of a config: those that kdflow ships, fitted to its mirrors, and the user's own.
import type { Config, Connection, Language, Mirror } from '../../model.js';
import { sameName, suggest, under, type Report } from '../../problems.js';
import type { ViewSettings } from '../../schema/view-schema.js';
import { viewFiles, type FileReading, type ViewFile } from '../../view-files.js';
import type { BusinessView, KeptView, Lack, ViewDataCentre } from '../../view-model.js';
import { findSource, holds, shortDigest, usualTableOf } from './sources.js';
import { readersSelect } from './sql.js';

interface Surroundings extends Pick<Config, 'strategies' | 'joinedViews' | 'connections'> {
  language: Language;
}

/** What one data centre can give a view. */
interface Offer {
  dataCentre: ViewDataCentre;
  lacks: Lack[];
  /** It mirrors enough for the view to be made. */
  isEnough: boolean;
}

const LONGEST_NAME = 64;
const OWN_KEYS = ['label', 'meaning', 'columns', 'key', 'date'] as const;

export function loadBusinessViews(
  written: Record<string, ViewSettings | null>,
  config: Surroundings,
  report: Report,
): BusinessView[] {
  const mirrors = Object.values(config.strategies).filter((strategy) => strategy.kind === 'mirror');
  const files = viewFiles().map(({ name }) => name);
  const taken = [
    ...mirrors.flatMap(({ table, views }) => [table, ...Object.keys(views)]),
    ...config.joinedViews.map(({ name }) => name),
  ];
  const isTaken = (name: string): boolean => taken.some((other) => sameName(other, name));
  function claim(name: string, here: Report): void {
    if (/^kdflow_/i.test(name)) here([], "Names that start with kdflow_ are reserved for kdflow's own tables.");
    if (isTaken(name)) here([], `Another table or view of this config is called ${name}. Choose another name.`);
    taken.push(name);
  }

  const own = Object.entries(written).flatMap(([name, settings]) => {
    const here = under(report, name);
    if (settings?.sql) return (claim(name, here), ownView(name, settings, here));
    if (!files.some((file) => sameName(file, name)))
      here([], `kdflow ships no such view. For one of your own, add sql. ${suggest(name, files)}`);
    for (const key of OWN_KEYS)
      if (settings?.[key]) here([key], 'Only a view with its own sql has this key. Remove it.');
    return [];
  });

  const shipped = viewFiles().flatMap((file) => {
    const [key = file.name, settings = {}] = Object.entries(written).find(([name]) => sameName(name, file.name)) ?? [];
    if (settings === null || settings.sql) return [];
    return shippedViews(file, settings, mirrors, config, under(report, key)).map((view): BusinessView => {
      if (settings.name) claim(view.name, under(report, key, 'name'));
      // A config that has a table or a view of that name keeps it.
      else if (isTaken(view.name)) return { ...view, kept: undefined, unmade: [{ why: 'nameTaken' }] };
      else if (view.kept) taken.push(view.name);
      return view;
    });
  });
  return [...shipped, ...own];
}

function ownView(name: string, settings: ViewSettings, report: Report): BusinessView {
  const { sql, label = name, meaning, columns = {}, key = [], date } = settings;
  for (const shipped of ['name', 'waive'] as const)
    if (settings[shipped]) report([shipped], 'Only a view that kdflow ships has this key. Remove it.');
  const inAll = (words: string) => ({ en: words, zh: words });
  return {
    ...{ name, key, date, unmade: [], select: sql! },
    label: inAll(label),
    meaning: meaning === undefined ? undefined : inAll(meaning),
    columns: Object.entries(columns).map(([column, { label = column, per }]) => ({
      name: column,
      label: inAll(label),
      per,
    })),
  };
}

function shippedViews(
  file: ViewFile,
  settings: ViewSettings,
  mirrors: Mirror[],
  { connections, language }: Surroundings,
  report: Report,
): BusinessView[] {
  const waived = waivedSources(file, settings.waive ?? [], mirrors, report);
  const inUse = Object.values(connections).filter(
    ({ name, type }) => type === 'galaxy' && mirrors.some(({ from }) => from === name),
  );
  const concerned = inUse.filter(({ name }) =>
    mirrors.some(
      (mirror) => mirror.from === name && file.sources.some((source) => !source.lookup && holds(mirror, source.name)),
    ),
  );
  const offers = concerned.map((connection) => offerOf(file, connection, mirrors, waived));
  const { label, meaning, columns, key, date } = file;
  const described = { label, meaning, columns, key, date, file: file.name };
  if (!offers.some(({ isEnough }) => isEnough)) {
    const needed = file.sources.filter(({ name, optional, lookup }) => !(optional && lookup) && !waived.includes(name));
    const unmade = offers.flatMap(({ lacks }) => lacks.filter(({ isAllowed }) => !isAllowed));
    const missing = needed.map(({ name }): Lack => ({ why: 'missing', source: name }));
    return [
      { ...described, name: settings.name ?? file.name, select: '', unmade: unmade.length > 0 ? unmade : missing },
    ];
  }

  const uncovered = inUse
    .filter((connection) => !concerned.includes(connection) && !file.showsDoubt)
    .map(({ name }): Lack => ({ why: 'uncovered', connection: name, isAllowed: true }));
  const byName = new Map<string, Offer[]>();
  for (const offer of offers.filter(({ isEnough }) => isEnough || !file.showsDoubt)) {
    const name = settings.name ?? nameOf(file, offer.dataCentre, mirrors);
    byName.set(name, [...(byName.get(name) ?? []), offer]);
  }
  return [...byName].map(([name, some]) => {
    const kept: KeptView = {
      // A history must be found again under any name.
      table: tableBehind(file.isHistory ? file.name : name),
      columns: columns
        .filter((column) => !column.daysSince && !['connection', 'warning', 'form', 'bill_id'].includes(column.name))
        .map(({ name: column, type, from }) => ({
          name: column,
          type,
          from: file.showsDoubt || file.isHistory ? [] : [column, ...from],
        })),
      ...{ indexes: file.indexes, statements: file.statements, isHistory: file.isHistory, language },
      dataCentres: some.map(({ dataCentre }) => dataCentre),
      lacks: [...some.flatMap(({ lacks }) => lacks), ...uncovered],
    };
    return { ...described, name, kept, unmade: [], select: readersSelect(name, file, kept) };
  });
}

/** People know a source by its built-in's name, or by their own strategy's. */
function waivedSources({ sources }: ViewFile, typed: string[], mirrors: Mirror[], report: Report): string[] {
  const names = sources.map(({ name }) => name);
  return typed.flatMap((one, index) => {
    const meant = mirrors.filter(({ name, group = name }) => sameName(name, one) || sameName(group, one));
    const found = names.filter((name) => sameName(name, one) || meant.some((mirror) => holds(mirror, name)));
    if (found.length === 0) report(['waive', index], `This view does not read ${one}. ${suggest(one, names)}`);
    return found;
  });
}

export function offerOf(file: FileReading, connection: Connection, all: Mirror[], waived: string[]): Offer {
  const { name, acctId, timeZone } = connection as Extract<Connection, { type: 'galaxy' }>;
  const mirrors = all.filter(({ from }) => from === name);
  const digest = shortDigest(acctId);
  const found = file.sources.map((source) => findSource(file, source, mirrors, digest));
  const lacks = found.flatMap(({ source, unstored }, index): Lack[] => {
    const about = { connection: name, source: source.name };
    const isWaived = waived.includes(source.name);
    if (source.tables.length > 0) {
      const filtered = source.tables.filter(({ conditions }) => conditions.length > 0);
      const isAllowed = isWaived || file.showsDoubt;
      return filtered.map(({ strategy, conditions }) => ({
        why: 'filtered',
        ...about,
        isAllowed,
        strategy,
        filter: conditions.join(' and '),
      }));
    }
    if (unstored.size > 0)
      return [...unstored].map(([strategy, fields]) => ({
        why: 'unstored',
        ...about,
        isAllowed: isWaived,
        strategy,
        fields,
      }));
    return file.sources[index]!.optional ? [] : [{ why: 'missing', ...about, isAllowed: isWaived }];
  });
  const sources = found.map(({ source }) => source);
  const isThere = ({ name: source, tables }: (typeof sources)[number], index: number): boolean =>
    tables.length > 0 || waived.includes(source) || file.sources[index]!.optional;
  const isEnough = sources.every(isThere) && sources.some(({ tables, isLookup }) => tables.length > 0 && !isLookup);
  return { dataCentre: { connection: name, digest, timeZone, sources }, lacks, isEnough };
}

/** After a table, so that configs can share a hub. The tables of a group end in their connection. */
function nameOf({ name, namedAfter }: ViewFile, { sources }: ViewDataCentre, mirrors: Mirror[]): string {
  const first = sources.find((source) => source.name === namedAfter)?.tables[0];
  if (!first) return name;
  const { table, group, from } = mirrors.find((mirror) => mirror.name === first.strategy)!;
  const stem = group ? table.slice(0, -from.length - 1) : table;
  const ending = name.slice(usualTableOf(namedAfter!).length);
  return [...stem].slice(0, LONGEST_NAME - ending.length).join('') + ending;
}

function tableBehind(view: string): string {
  const name = [...`kdflow_view_${view}`];
  return name.length <= LONGEST_NAME ? name.join('') : `${name.slice(0, 50).join('')}_${shortDigest(view)}`;
}
