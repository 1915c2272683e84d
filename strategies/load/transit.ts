// The views of goods in transit, for each data centre whose two transfer forms are mirrored.
import type { Config, JoinedView, Mirror } from '../model.js';
import {
  mirrorsOf,
  neededOf,
  REQUISITION,
  stores,
  TRANSFER_IN,
  TRANSFER_OUT,
  type TransferForm,
} from './transit/lines.js';
import { flow, inTransit, type Transfers } from './transit/selects.js';

const [IN_TRANSIT, FLOW] = ['_in_transit', '_flow'];
const LONGEST_NAME = 64;

function addNeeds(form: TransferForm, mirrors: Mirror[]): void {
  for (const mirror of mirrors) mirror.needed = [...new Set([...(mirror.needed ?? []), ...neededOf(form, mirror)])];
}

/** `timeZoneOf` gives a connection's. The mirrors are told which fields the views need. */
export function transitViews(mirrors: Mirror[], timeZoneOf: (connection: string) => string): JoinedView[] {
  const views = new Map<string, JoinedView>();
  function add(name: string, select: string, read: Mirror[]): void {
    const strategies = read.map((mirror) => mirror.name);
    const others = views.get(name);
    if (others) {
      others.select += `\nUNION ALL\n${select}`;
      others.strategies.push(...strategies);
    } else views.set(name, { name, select, strategies });
  }

  for (const transfers of transfersIn(mirrors, timeZoneOf)) {
    const { outs, ins, requisitions } = transfers;
    add(nameOf(outs[0]!, IN_TRANSIT), inTransit(transfers), [...outs, ...ins]);
    addNeeds(TRANSFER_OUT, outs);
    addNeeds(TRANSFER_IN, ins);
    if (requisitions.length === 0 || !outs.every((out) => stores(out, ['FSrcBillNo']))) continue;
    add(nameOf(outs[0]!, FLOW), flow(transfers), [...outs, ...ins, ...requisitions]);
    addNeeds(REQUISITION, requisitions);
  }
  // A config that has a table or a view of that name keeps it.
  const taken = mirrors.flatMap(({ table, views }) => [table, ...Object.keys(views)]).map((name) => name.toLowerCase());
  return [...views.values()].filter(({ name }) => !taken.includes(name.toLowerCase()));
}

/** The names of a config's views of goods in transit. */
export function inTransitViews({ strategies, joinedViews }: Config): string[] {
  const mirrors = Object.values(strategies).filter((strategy) => strategy.kind === 'mirror');
  const names = transfersIn(mirrors, () => 'utc').map(({ outs }) => nameOf(outs[0]!, IN_TRANSIT));
  return joinedViews.map(({ name }) => name).filter((name) => names.includes(name));
}

/** Bill numbers repeat between data centres, so each is added up by itself. */
function transfersIn(mirrors: Mirror[], timeZoneOf: (connection: string) => string): Transfers[] {
  return [...new Set(mirrors.map(({ from }) => from))].flatMap((connection) => {
    const own = mirrors.filter(({ from }) => from === connection);
    const [outs, ins] = [mirrorsOf(TRANSFER_OUT, own), mirrorsOf(TRANSFER_IN, own)];
    if (outs.length === 0 || ins.length === 0) return [];
    return { connection, timeZone: timeZoneOf(connection), outs, ins, requisitions: mirrorsOf(REQUISITION, own) };
  });
}

/** After the transfer-out table, so that configs can share a hub. The tables of a group end in their connection. */
function nameOf({ table, group, from }: Mirror, ending: string): string {
  const stem = group ? table.slice(0, -from.length - 1) : table;
  return [...stem].slice(0, LONGEST_NAME - ending.length).join('') + ending;
}
