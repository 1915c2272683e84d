import { z } from 'zod';
import { mergeWithBuiltIn } from '../built-ins.js';
import type { Config, Connection, Mirror, Strategy } from '../model.js';
import { isMapping, suggest, under, type Path, type Report } from '../problems.js';
import { placeholdersIn } from '../report-model.js';
import { createTimetable, planSchedules, type Timetable } from '../schedules.js';
import { strategySchemas, type PushSettings } from '../schema/strategy-schema.js';
import { idPart } from '../schema/values.js';
import type { References } from './columns.js';
import { expandGroups, groupViews, inDataCentre, resolveName } from './data-centres.js';
import { buildMirror } from './mirror.js';
import { checkOwnership } from './ownership.js';
import { buildPush } from './push.js';
import { LIMITS } from './limits.js';
import { validate, withoutNulls } from './validate.js';
import { buildSteps } from './writeback.js';

type Schema = (typeof strategySchemas)[Exclude<keyof typeof strategySchemas, 'copy'>];
type Settings = z.output<Schema>;

/** Every declared connection, with as much as is known of it. */
export type Connections = ReadonlyMap<string, { type?: Connection['type']; timeZone?: string }>;

const { use, kind } = strategySchemas.formMirror.shape;
const head = z.looseObject({ use, kind });

export function loadStrategies(
  written: Record<string, unknown>,
  connections: Connections,
  codeMaps: References['codeMaps'],
  report: Report,
): Pick<Config, 'strategies' | 'joinedViews'> {
  const entries = expandGroups(written, report);
  if (!isWithin(entries.size, 'strategies', report)) return { strategies: {}, joinedViews: [] };
  const names = [...entries.keys()];
  const firstSpelled = new Map(names.toReversed().map((name) => [name.toLowerCase(), name]));
  const strategies = new Map<string, Strategy | undefined>();
  const timetable = createTimetable();

  // Depth first, since a lookup needs the columns of the strategy that it reads.
  const load = (name: string, waiting: string[]): void => {
    if (strategies.has(name)) return;
    strategies.set(name, undefined);
    const { written: own, member } = entries.get(name)!;
    const here = under(report, member?.group ?? name);
    validate(idPart, name, (path, message) => here(path, `This name cannot be used. ${message}`));
    const twin = firstSpelled.get(name.toLowerCase());
    if (twin !== name) here([], `This name differs from ${twin} only in letter case. Rename one.`);
    const given = readSettings(own, connections, here);
    if (!given) return;
    if (member && 'steps' in given)
      here(['from'], 'A write-back reads one connection. Write one for each data centre.');
    const resolve = (other: string): string[] => resolveName(entries, other, member?.connection ?? given.from);
    const settings = withMembers(member && 'table' in given ? inDataCentre(given, here) : given, resolve, here);

    const chain = [...waiting, name];
    for (const [other, path] of awaited(settings)) {
      if (!names.includes(other)) {
        here(path, `There is no strategy ${other}. ${suggest(other, names)}`);
      } else if (chain.includes(other)) {
        const cycle = [...chain.slice(chain.indexOf(other)), other].join(' → ');
        here(path, `These strategies wait for each other in a cycle: ${cycle}. Remove one after or lookup.`);
      } else {
        load(other, chain);
        if (strategies.get(other)?.kind === 'keep-alive')
          here(path, `${other} has no first load to wait for. Remove it.`);
      }
    }
    const strategy = build(name, settings, connections, { codeMaps, strategies }, timetable, here);
    if (strategy.kind === 'mirror' && 'use' in given) strategy.builtInColumns = notNamedIn(own, strategy);
    strategies.set(name, { ...strategy, ...(member && { group: member.group }) });
  };
  for (const name of names) load(name, []);

  const loaded = names.flatMap((name) => strategies.get(name) ?? []);
  const mirrors = loaded.filter((strategy) => strategy.kind === 'mirror');
  const joinedViews = groupViews(loaded);
  checkOwnership(mirrors, joinedViews, report);
  return { strategies: Object.fromEntries(loaded.map((strategy) => [strategy.name, strategy])), joinedViews };
}

function isWithin(count: number, what: 'strategies' | 'columns', report: Report): boolean {
  const [given, most] = [count, LIMITS[what]].map((number) => number.toLocaleString('en'));
  if (count > LIMITS[what]) report([], `There are ${given} ${what}, and the limit is ${most}. Split them up.`);
  return count <= LIMITS[what];
}

function notNamedIn(written: unknown, { columns }: Mirror): string[] {
  const named = new Set(Object.keys((isMapping(written) && written.columns) || {}).map((name) => name.toLowerCase()));
  return columns.map(({ name }) => name).filter((name) => !named.has(name.toLowerCase()));
}

/** With each group that it waits for or looks in replaced by the members that are meant. */
function withMembers(settings: Settings, resolve: (name: string) => string[], report: Report): Settings {
  const after = settings.after.flatMap(resolve);
  if (!('table' in settings)) return { ...settings, after };
  const columns = Object.entries(settings.columns).map(([name, column]) => {
    if (!column?.lookup) return [name, column] as const;
    const [strategy = '', ...others] = resolve(column.lookup.strategy);
    if (others.length > 0) {
      report(
        ['columns', name, 'lookup', 'strategy'],
        `${column.lookup.strategy} does not read ${settings.from}. Name one of its data centres: ${[strategy, ...others].join(', ')}.`,
      );
    }
    return [name, { ...column, lookup: { ...column.lookup, strategy } }] as const;
  });
  return { ...settings, after, columns: Object.fromEntries(columns) };
}

function readSettings(written: unknown, connections: Connections, report: Report): Settings | undefined {
  const own = validate(head, written, report);
  if (!own) return undefined;
  const merged = mergeWithBuiltIn(own.use, own, report);
  const columns = Object.values(isMapping(merged.columns) ? merged.columns : {}).filter((column) => column !== null);
  if (!isWithin(columns.length, 'columns', under(report, 'columns'))) return undefined;
  const schema = schemaOf(merged, connections);
  // null unsets a key, but a billNumber of null says that the form has none.
  const unsettable = Object.keys(schema.shape).filter((key) => key !== 'billNumber');
  return validate<Settings>(schema, withoutNulls(merged, unsettable), report);
}

function schemaOf(merged: Record<string, unknown>, connections: Connections): Schema {
  const kind = merged.kind ?? ('steps' in merged ? 'writeback' : 'mirror');
  const isCosmic = connections.get(String(merged.from))?.type === 'cosmic';
  const isApi = (given: object[]): boolean =>
    !given.some((keys) => 'form' in keys) && (isCosmic || given.some((keys) => 'path' in keys));
  if (kind === 'writeback') {
    const steps = isMapping(merged.steps) ? Object.values(merged.steps).filter(isMapping) : [];
    return isApi(steps) ? strategySchemas.apiWriteback : strategySchemas.writeback;
  }
  if (kind === 'push') return strategySchemas.push;
  if (kind === 'keep-alive') return strategySchemas.keepAlive;
  if ('report' in merged) return strategySchemas.reportMirror;
  if ('key' in merged) return strategySchemas.listMirror;
  return isApi([merged]) ? strategySchemas.apiMirror : strategySchemas.formMirror;
}

const isPush = (settings: Settings): settings is PushSettings => settings.kind === 'push';

/** The strategies that this one waits for, each with the key that names it. */
function awaited(settings: Settings): [string, Path][] {
  const columns = 'table' in settings ? Object.entries(settings.columns) : [];
  return [
    ...(isPush(settings) ? [[settings.from, ['from']] as [string, Path]] : []),
    ...settings.after.map((other): [string, Path] => [other, ['after']]),
    ...columns.flatMap(([name, column]): [string, Path][] =>
      column?.lookup ? [[column.lookup.strategy, ['columns', name, 'lookup', 'strategy']]] : [],
    ),
  ];
}

function build(
  name: string,
  settings: Settings,
  connections: Connections,
  references: References,
  timetable: Timetable,
  report: Report,
): Strategy {
  const mirror = references.strategies.get(settings.from);
  const { from, lookBack } = isPush(settings) ? { from: mirror?.from ?? '', lookBack: 0 } : settings;
  const readers = 'steps' in settings ? Object.values<object | null>(settings.steps) : [settings];
  const isApi = readers.some((reader) => reader && 'path' in reader);
  if (!isPush(settings)) checkConnection(from, isApi ? 'cosmic' : 'galaxy', connections, under(report, 'from'));
  if ('to' in settings && settings.to) {
    const type = isPush(settings) ? 'http' : 'steps' in settings ? 'sqlserver' : 'mysql';
    checkConnection(settings.to, type, connections, under(report, 'to'));
  }
  // Without a zone the connection has been reported, and the rest is only checked.
  const timeZone = connections.get(from)?.timeZone ?? 'UTC';
  const after = [...new Set(awaited(settings).map(([other]) => other))];
  const { schedule, staleAfter, renamedFrom } = settings;
  // The sync of a snapshot already reads and repairs everything.
  const isSnapshot =
    'model' in settings
      ? placeholdersIn(settings.model, 'period').length === 0
      : 'changeDates' in settings && !settings.changeDates?.length;
  const reconcile = 'reconcile' in settings && !isSnapshot ? settings.reconcile : undefined;
  const schedules = planSchedules(name, { schedule, staleAfter, reconcile }, timeZone, timetable);
  const shared = { name, ...(renamedFrom && { renamedFrom }), from, after, lookBack, ...schedules };

  if (isPush(settings)) return { ...shared, ...buildPush(settings, mirror, report) };
  if ('table' in settings) return { ...shared, ...buildMirror(settings, timeZone, references, report) };
  if ('field' in settings) return { ...shared, kind: 'keep-alive', form: settings.form, field: settings.field };
  const { to, days, overwrite, onWithdrawn } = settings;
  const steps = buildSteps(settings, timeZone, report);
  return { ...shared, kind: 'writeback', to, steps, days, overwrite, onWithdrawn };
}

function checkConnection(name: string, wanted: Connection['type'], connections: Connections, report: Report): void {
  const found = connections.get(name);
  const suitable = [...connections].filter(([, { type }]) => type === wanted).map(([other]) => other);
  const fix = suitable.length > 0 ? suggest(name, suitable) : `Add one of type ${wanted} under connections.`;
  if (!found) report([], `There is no connection ${name}. ${fix}`);
  else if (found.type && found.type !== wanted)
    report([], `${name} is a ${found.type} connection, not ${wanted}. ${fix}`);
}
