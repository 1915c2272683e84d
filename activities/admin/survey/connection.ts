// Logs in, tests the server, and works out the connection's keys that fit it.
import { SystemZone } from 'luxon';
import { parse } from 'yaml';
import { builtInOf, builtIns, type BuiltIn } from '../../../strategies/built-ins.js';
import type { GalaxyConnection, Mirror } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { ANY_FORM, firstAnswered, type Probe } from '../../sources/check-login.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import { zoneMismatch } from '../../sources/galaxy/time-zone.js';
import { testServer, type ServerTraits } from './server.js';
import type { ConnectionKeys, Reach, Setup, Written } from './setup.js';

/** They have the most lines on most tenants. */
const LARGE_FORMS = ['vouchers', 'sales-deliveries', 'sales-orders'];
/** Leaves room for the other programs that call Kingdee. */
const SHARE_OF_THE_LIMIT = 0.8;
/** A wait after fewer calls than this was caused by someone else's. */
const LEAST_LIMIT = 20;

/** Those that mirror something of Galaxy's. */
export const galaxyBuiltIns = (): BuiltIn[] => builtIns().filter(({ form, area }) => form && area !== 'other');

/** A built-in as a config uses it. */
export const usedAs = ({ name, firstKeys = '' }: BuiltIn, from: string, tenantKeys: Written = {}): Written => ({
  ...{ use: name, from },
  ...(parse(`{${firstKeys}}`) as Written),
  ...(Object.keys(tenantKeys).length > 0 && { tenantKeys }),
});

/** Every such built-in as it is shipped, by name. */
export function loadBuiltIns(setup: Setup, name: string, keys?: ConnectionKeys): Record<string, Mirror> {
  const strategies = Object.fromEntries(galaxyBuiltIns().map((builtIn) => [builtIn.name, usedAs(builtIn, name)]));
  return setup.load(name, keys, strategies).strategies as Record<string, Mirror>;
}

/** Loads the built-in with a tenant's own keys. */
export const loadFitted =
  (setup: Setup, from: string, builtIn: BuiltIn) =>
  (tenantKeys: Record<string, string>): Mirror =>
    setup.load(from, {}, { [builtIn.name]: usedAs(builtIn, from, tenantKeys) }).strategies[builtIn.name] as Mirror;

export interface LoggedIn {
  client: GalaxyClient;
  keys: ConnectionKeys;
  clockAhead?: number;
}

const PROBES: Probe[] = [ANY_FORM, { form: 'ORG_Organizations', fields: ['FOrgID'] }];

/** A server in another zone refuses no login: kdflow does, so it is tried again in that zone. */
export async function logIn(setup: Setup, name: string, reach: Reach, keys: ConnectionKeys = {}): Promise<LoggedIn> {
  const client = reach.systemsOf(setup.load(name, keys)).galaxy(name);
  const answered = await orFault(firstAnswered(client, PROBES));
  if (!(answered instanceof Fault)) return { client, keys, clockAhead: answered?.drift };
  const offset = client.utcOffset();
  const fits = (zone: string): boolean => !zoneMismatch(zone, offset!, Date.now());
  const timeZone =
    offset !== undefined && !keys.timeZone && !fits(client.connection.timeZone) && zonesAt(offset).find(fits);
  if (!timeZone) throw answered;
  return logIn(setup, name, reach, { timeZone });
}

/** The likeliest first. The signs of Etc/GMT are reversed. */
function zonesAt(offset: number): string[] {
  const fixed =
    offset % 60 === 0 ? [offset === 0 ? 'UTC' : `Etc/GMT${offset > 0 ? '-' : '+'}${Math.abs(offset) / 60}`] : [];
  return [SystemZone.instance.name, ...fixed, ...Intl.supportedValuesOf('timeZone')].filter((zone) =>
    /^UTC$|\//.test(zone),
  );
}

/** Throws if Kingdee no longer answers. */
export const requireAnswer = (client: GalaxyClient): Promise<unknown> => firstAnswered(client, PROBES);

export async function surveyServer({ client, clockAhead }: LoggedIn, mirrors: Mirror[]): Promise<ServerTraits> {
  const rank = ({ name }: Mirror): number => (LARGE_FORMS.includes(name) ? LARGE_FORMS.indexOf(name) : Infinity);
  const queries = mirrors
    .toSorted((a, b) => rank(a) - rank(b) || 0)
    .flatMap(({ name, source }) => (source.type === 'galaxy' && builtInOf(source.form)?.name === name ? source : []));
  return {
    version: client.version(),
    utcOffset: client.utcOffset(),
    clockAhead,
    ...(await testServer(client, queries)),
  };
}

/** Only ever gentler than the user's own. */
export function fittedKeys(connection: GalaxyConnection, { page, limitedAt = 0 }: ServerTraits): ConnectionKeys {
  const pace = Math.floor(limitedAt * SHARE_OF_THE_LIMIT);
  return {
    ...(page && page.larger !== 'untested' && page.rows < connection.pageSize && { pageSize: page.rows }),
    ...(limitedAt >= LEAST_LIMIT && pace < connection.callsPerMinute && { callsPerMinute: pace }),
  };
}
