// `kind: copy` stands for one strategy for each table that it fills, so that one table's trouble holds up no other.
import type { Config, Copy, Mirror } from '../model.js';
import { isMapping, sameName, suggest, under, type Report } from '../problems.js';
import { createTimetable, planSchedules } from '../schedules.js';
import { wordsOf } from '../schema/conditions.js';
import { strategySchemas, type CopySettings } from '../schema/strategy-schema.js';
import { idPart } from '../schema/values.js';
import type { BusinessView } from '../view-model.js';
import { strategiesRead } from './business-views/reading.js';
import { shortDigest } from './business-views/sources.js';
import { memberName, sharedName, suffixed } from './data-centres.js';
import type { Connections } from './strategies.js';
import { validate, withoutNulls } from './validate.js';
import { columnsOfView } from './views.js';

type Loaded = Pick<Config, 'strategies' | 'joinedViews' | 'businessViews' | 'hub' | 'connections'>;

/** A table or a view of the hub. */
interface Copyable extends Pick<
  Copy,
  'original' | 'mirrors' | 'isBusinessView' | 'condition' | 'sql' | 'businessDate'
> {
  /** What `from` may call it. The first is its own, and the others may stand for several data centres. */
  names: string[];
  /** Absent for one of the user's own views, whose columns only MySQL knows. */
  columns?: string[];
  /** Its connection, if it is one of several data centres'. */
  dataCentre?: string;
}

export const isCopy = (written: unknown): boolean =>
  isMapping(written) && sameName(String(written.kind).trim(), 'copy');

function partsOf(mirror: Mirror): Copyable[] {
  const { name, group, table, views, computed, businessDate, from } = mirror;
  const all = [...mirror.columns, ...computed].map((column) => column.name);
  return [table, ...Object.keys(views)].map((original) => ({
    names: [
      ...(original === table ? [name, group ?? name] : []),
      ...[original, group ? sharedName(mirror, original) : original],
    ],
    ...{ original, businessDate, mirrors: [name], isBusinessView: false, dataCentre: group && from },
    condition: original === table ? undefined : views[original],
    sql: computed.map(({ sql }) => sql),
    columns: columnsOfView(mirror, original, all),
  }));
}

function viewAsCopyable(config: Loaded, view: BusinessView): Copyable {
  const { name, file, select, columns, key, date } = view;
  const isDated = columns.some((column) => column.name === date && column.type?.startsWith('date'));
  return {
    ...{ names: [name], original: name, mirrors: strategiesRead(config, view), isBusinessView: true },
    ...(file ? { sql: [], columns: columns.map((column) => column.name) } : { sql: [select, ...key] }),
    businessDate: isDated ? date : undefined,
  };
}

/** `others` are the names of the config's other strategies, those with mistakes too. */
export function loadCopies(
  written: Record<string, unknown>,
  config: Loaded,
  { connections, others }: { connections: Connections; others: string[] },
  report: Report,
): Copy[] {
  const strategies = Object.values(config.strategies);
  const views = config.businessViews.filter(({ unmade }) => unmade.length === 0);
  const copyable = [
    ...strategies.flatMap((strategy) => (strategy.kind === 'mirror' ? partsOf(strategy) : [])),
    ...views.map((view) => viewAsCopyable(config, view)).filter(({ mirrors }) => mirrors.length > 0),
  ];

  function find(typed: string, here: Report): Copyable[] {
    const own = copyable.find(({ names }) => sameName(names[0]!, typed));
    const found = own ? [own] : copyable.filter(({ names }) => names.some((name) => sameName(name, typed)));
    if (found.length > 0) return found;
    if (sameName(typed, 'all')) return copyable;
    const view = config.businessViews.find(({ name }) => sameName(name, typed));
    if (view?.unmade.length) here([], `This config cannot make ${typed}. To see why, run: kdflow views ${typed}`);
    else if (view) here([], `${typed} reads no mirror, so nothing says when it changes.`);
    else if (strategies.some(({ name, group }) => name === typed || group === typed))
      here([], `${typed} has no table to copy. Name a mirror or a view.`);
    else if (!others.includes(typed)) {
      const known = ['all', ...copyable.map(({ names }) => names[0]!)];
      here([], `There is no mirror or view ${typed}. ${suggest(typed, known)}`);
    }
    return [];
  }

  const copies: Copy[] = [];
  const timetable = createTimetable();
  for (const [group, given] of Object.entries(written)) {
    const here = under(report, group);
    validate(idPart, group, (path, message) => here(path, `This name cannot be used. ${message}`));
    const { copy: schema } = strategySchemas;
    const settings = validate(schema, withoutNulls(given as Record<string, unknown>, Object.keys(schema.shape)), here);
    if (!settings) continue;
    const { to, table } = settings;
    checkDestination(to, config, connections, under(here, 'to'));
    const chosen = [...new Set(settings.from.flatMap((typed) => find(typed, under(here, 'from'))))];
    const isList = settings.from.length > 1 || sameName(settings.from[0]!, 'all');
    for (const key of ['table', 'columns'] as const) {
      if (isList && settings[key]) here([key], 'This is for a copy of one mirror or view. Write a copy for each.');
    }
    const after = settings.after.flatMap((typed) => {
      const meant = strategies.filter((other) => other.name === typed || other.group === typed);
      if (!others.includes(typed) && meant.length === 0) here(['after'], `There is no strategy ${typed} to wait for.`);
      if (meant[0]?.kind === 'keep-alive') here(['after'], `${typed} has no first load to wait for. Remove it.`);
      return meant.map(({ name }) => name);
    });

    for (const one of chosen) {
      const { names, dataCentre, columns, ...copied } = one;
      const isMember =
        isList ||
        Boolean(dataCentre && !sameName(names[0]!, settings.from[0]!) && !sameName(one.original, settings.from[0]!));
      const name = isMember ? nameOfMember(group, isList ? names[0]! : dataCentre!) : group;
      const { from } = config.strategies[one.mirrors[0]!]!;
      const timeZone = connections.get(from)?.timeZone ?? 'UTC';
      const copy: Copy = {
        ...{ kind: 'copy', name, from, to, lookBack: 0, ...(isMember && { group }), ...copied },
        ...planSchedules(name, { ...settings, reconcile: { all: settings.reconcile } }, timeZone, timetable),
        after: [...new Set([...one.mirrors, ...after])],
        mirror: one.mirrors[0]!,
        table: table && isMember && dataCentre ? suffixed(table, dataCentre) : (table ?? one.original),
        columns: chooseColumns(columns, settings, under(here, 'columns')),
      };
      const taken = [...others, ...Object.keys(config.strategies), ...copies.map((other) => other.name)];
      if ([...taken, ...Object.keys(written).filter((other) => other !== group)].some((other) => sameName(other, name)))
        here([], `It stands for ${name}, which is the name of another strategy. Rename one.`);
      const rival = copies.find((other) => other.to === to && sameName(other.table, copy.table));
      if (rival) here(['from'], `${rival.group ?? rival.name} fills the table ${copy.table} in ${to} already.`);
      if (/^kdflow_/i.test(copy.table)) here(['table'], "Names that start with kdflow_ are kdflow's own.");
      copies.push(copy);
    }
  }
  return copies;
}

/** A view's name may be too long for a strategy, or in Chinese. */
function nameOfMember(group: string, part: string): string {
  const name = memberName(group, part);
  return idPart.safeParse(name).success ? name : `${name.replace(/[^\w-]/g, '').slice(0, 47)}-${shortDigest(name)}`;
}

function checkDestination(to: string, { hub, connections: loaded }: Loaded, all: Connections, report: Report): void {
  const suitable = [...all]
    .filter(([name, { type }]) => name !== hub.name && (!type || ['postgres', 'mysql', 'sqlserver'].includes(type)))
    .map(([name]) => name);
  const fix = suitable.length > 0 ? suggest(to, suitable) : 'Add one of type postgres, sqlserver or mysql.';
  const found = loaded[to];
  const isHub =
    found?.type === 'mysql' && (['host', 'port', 'database'] as const).every((part) => found[part] === hub[part]);
  if (isHub) report([], `${to} is the hub's own database. A copy goes to another.`);
  else if (!all.has(to)) report([], `There is no connection ${to}. ${fix}`);
  else if (!suitable.includes(to)) report([], `${to} is not a database. ${fix}`);
}

function chooseColumns(all: string[] | undefined, { columns }: CopySettings, report: Report): Copy['columns'] {
  if (!columns) return all?.map((name) => ({ name, column: name }));
  if (Object.keys(columns).length === 0) report([], 'Name at least one column, or remove the key to copy them all.');
  return Object.entries(columns).map(([name, typed]) => {
    const column = all ? all.find((known) => sameName(known, typed)) : typed;
    if (!column) report([name], `There is no column ${typed}. ${suggest(typed, all!)}`);
    return { name, column: column ?? typed };
  });
}

/** With any of these, a row can enter or leave a view although its own bill has not changed. */
const LOOKS_ELSEWHERE =
  /^(SELECT|NOW|SYSDATE|CUR(DATE|TIME)|(CURRENT|UTC|UNIX)_(DATE|TIME|TIMESTAMP)|LOCALTIME(STAMP)?)$/i;

/** Whether its mirror's journal names every bill that changes. If not, each bill's digest is compared in the hub. */
export const goesByJournal = ({ isBusinessView, condition = '' }: Copy): boolean =>
  !isBusinessView && !wordsOf(condition).some((word) => LOOKS_ELSEWHERE.test(word));
