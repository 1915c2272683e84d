// `from: [a, b]` stands for one strategy in each data centre. Each has a table of its own, so that their ids cannot
// collide and one that is down holds up no other. Views put the tables together again.
import type { JoinedView, Mirror, Strategy } from '../model.js';
import { isMapping, sameName, under, type Report } from '../problems.js';
import type { MirrorSettings } from './mirror.js';
import { columnsOfView } from './views.js';

export const DATA_CENTRE = 'data_centre';

export interface Entry {
  written: unknown;
  /** For one of a group: its name in the config, and its connection. */
  member?: { group: string; connection: string };
}

export const memberName = (group: string, connection: string): string => `${group}-${connection}`;

/** The strategies that the config stands for, by name. A push from a group is a group too. */
export function expandGroups(written: Record<string, unknown>, report: Report): Map<string, Entry> {
  const keysOf = (name: unknown): Record<string, unknown> => {
    const keys = typeof name === 'string' && Object.hasOwn(written, name) && written[name];
    return isMapping(keys) ? keys : {};
  };
  const entries = new Map<string, Entry>();
  function add(name: string, entry: Entry, here: Report): void {
    if (entries.has(name) || (entry.member && Object.hasOwn(written, name))) {
      here([], `It stands for ${name}, which is the name of another strategy. Rename one.`);
    } else entries.set(name, entry);
  }

  for (const group of Object.keys(written)) {
    const [keys, here] = [keysOf(group), under(report, group)];
    const isPush = sameName(String(keys.kind), 'push');
    const list = isPush ? keysOf(keys.from).from : keys.from;
    if (!Array.isArray(list)) {
      add(group, { written: written[group] }, here);
      continue;
    }
    if (list.length === 0) here(['from'], 'Name at least one connection.');
    if (new Set(list).size < list.length) here(['from'], 'A connection is named twice. Remove one.');
    for (const connection of new Set(list.map(String))) {
      const from = isPush ? memberName(String(keys.from), connection) : connection;
      const { renamedFrom: former } = keys;
      const renamed = typeof former === 'string' && { renamedFrom: memberName(former, connection) };
      add(
        memberName(group, connection),
        { written: { ...keys, from, ...renamed }, member: { group, connection } },
        here,
      );
    }
  }
  return entries;
}

/** The strategies that a name means to one that reads `connection`: of a group, its own data centre's, or else all. */
export function resolveName(entries: Map<string, Entry>, name: string, connection: string): string[] {
  const members = [...entries].filter(([, { member }]) => member?.group === name);
  const own = members.filter(([, { member }]) => member!.connection === connection);
  return members.length === 0 ? [name] : (own.length > 0 ? own : members).map(([other]) => other);
}

export const suffixed = (name: string, connection: string): string => `${name}_${connection.replaceAll('-', '_')}`;

/** One data centre's own table and views. */
export function inDataCentre<Settings extends MirrorSettings>(settings: Settings, report: Report): Settings {
  const { from, columns } = settings;
  const table = suffixed(settings.table, from);
  if ([...table].length > 64)
    report(['table'], `${table} is longer than MySQL's 64 characters. Shorten the table's name.`);
  if (Object.keys(columns).some((name) => sameName(name, DATA_CENTRE))) {
    report(
      ['columns', DATA_CENTRE],
      'kdflow adds this column itself, to say which data centre a row is from. Rename yours.',
    );
  }
  const views = Object.entries(settings.views).map(([name, condition]) => [
    name.includes('{table}') ? name : suffixed(name, from),
    condition,
  ]);
  return {
    ...settings,
    table,
    columns: { [DATA_CENTRE]: { value: from, label: '数据中心' }, ...columns },
    views: Object.fromEntries(views) as Settings['views'],
  };
}

/** The name that the members' table or view goes by together. */
export function sharedName({ table, from }: Pick<Mirror, 'table' | 'from'>, name: string): string {
  const ending = suffixed('', from);
  return name.includes(table) ? name.replace(table, table.slice(0, -ending.length)) : name.slice(0, -ending.length);
}

/** For each group, a view of all its tables, and one for each of their views. */
export function groupViews(strategies: Strategy[]): JoinedView[] {
  const mirrors = strategies.filter((strategy) => strategy.kind === 'mirror');
  const firsts = mirrors.filter((one) => one.group && mirrors.find(({ group }) => group === one.group) === one);
  return firsts.flatMap((first) => {
    const members = mirrors.filter(({ group }) => group === first.group);
    const all = [...first.columns, ...first.computed].map(({ name }) => name);
    const columnsOf = (part: string): string =>
      columnsOfView(first, part, all)
        .map((name) => `\`${name}\``)
        .join(', ');
    const partsOf = ({ table, views }: Mirror): string[] => [table, ...Object.keys(views)];
    return partsOf(first).map((part, index) => ({
      name: sharedName(first, part),
      select: members
        .map((member) => `SELECT ${columnsOf(part)} FROM \`${partsOf(member)[index]}\``)
        .join('\nUNION ALL '),
      strategies: members.map(({ name }) => name),
    }));
  });
}
