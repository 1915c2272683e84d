/**
 * A simulator of the OpenAPI of Kingdee Cosmic and Galaxy Flagship, on a real socket.
 *
 *     const cosmic = await startCosmic({ users: 250, totalCount: 'missing' });
 *     cosmic.settings.beforeQuery = ({ pageNo }) => pageNo === 2 && cosmic.removeUser('1');
 *     cosmic.plant({ kind: 'error', code: '429' }, { times: 1 });
 *     const expected = cosmic.users();
 *     await cosmic.stop();
 *
 * Settings, faults and the call log are described in types.ts.
 */
import { Faults, listen, Stats, type FaultScope, type ListenOptions, type PlantedFault } from '../http.js';
import { ORDERS_PATH, salesOrders, type Orders } from './orders.js';
import { handle } from './server.js';
import { Tokens } from './tokens.js';
import { DEFAULT_CREDENTIALS, DEFAULT_SETTINGS } from './types.js';
import type { CosmicCall, CosmicCredentials, CosmicFault, CosmicRow, CosmicSettings, QueryApi } from './types.js';
import { user } from './users.js';

export { raw } from '../galaxy/values.js';
export type { CosmicCall, CosmicCredentials, CosmicFault, CosmicRow, CosmicSettings, QueryApi } from './types.js';

export { ORDERS_PATH, type Orders };
export const USERS_PATH = '/kapi/v2/xkbase/bos_user/queryUserList';

export interface CosmicOptions extends ListenOptions, Partial<CosmicSettings> {
  /**
   * How many users to make up. Default 50. The first 20 (E-0001 to E-0020) are the employees on the Galaxy simulator's
   * bills; among the next six are two blank numbers, a null name and a second E-0024.
   */
  users?: number;
  /** How many sales orders to make up, over the last 180 days. Default 0. */
  orders?: number;
  /** What the base URL ends in. Default `/ierp`; may be empty. */
  prefix?: string;
  credentials?: Partial<CosmicCredentials>;
}

export interface Cosmic {
  /** The base URL, with its prefix. */
  url: string;
  /** What the server accepts. Assign to a key to rotate a secret. */
  credentials: CosmicCredentials;
  /** Assign to a key at any time: `cosmic.settings.pageCap = 7`. */
  settings: CosmicSettings;
  stats: Stats<CosmicCall>;

  /** A copy of the simulator's own users, in the order served. */
  users: () => CosmicRow[];
  /** Adds a user, at the end unless `position` is given, and returns its id. What is not given is made up. */
  addUser: (values?: CosmicRow, position?: number) => string;
  editUser: (id: string, values: CosmicRow) => void;
  removeUser: (id: string) => void;
  /** The sales orders under ORDERS_PATH: bills with entries. */
  orders: Orders;
  /** Publishes a query API under a path that starts with /kapi/v2/. */
  register: (path: string, api: QueryApi) => void;

  /** Plants a fault: for `times` calls, for the calls that `when` picks, or until it is cleared. */
  plant: (fault: CosmicFault, scope?: FaultScope<CosmicCall>) => PlantedFault;
  clearFaults: () => void;
  /** Ends every token now, whatever its holder was told. */
  expireTokens: () => void;
  /** Lifts the lock that five wrong secrets in a row put on the app, which otherwise lasts 180 seconds. */
  unlock: () => void;
  stop: () => Promise<void>;
}

export async function startCosmic(options: CosmicOptions = {}): Promise<Cosmic> {
  const {
    host,
    port,
    users: count = 50,
    orders: bills = 0,
    prefix = '/ierp',
    credentials: given,
    ...overrides
  } = options;
  const settings = { ...DEFAULT_SETTINGS, ...overrides };
  const credentials = { ...DEFAULT_CREDENTIALS, ...given };
  const users = Array.from({ length: count }, (_, index) => user(index));
  let usersMade = count;

  function userOf(id: string): CosmicRow {
    const found = users.find((row) => row.id === id);
    if (!found) throw new Error(`No user has the id ${id}`);
    return found;
  }

  const stats = new Stats<CosmicCall>();
  const faults = new Faults<CosmicFault, CosmicCall>();
  const tokens = new Tokens(settings, credentials, stats);
  const apis = new Map<string, QueryApi>([[USERS_PATH, { rows: users, inputs: ['number', 'enable'] }]]);
  const orders = salesOrders(settings, () => tokens.now());
  orders.seed({ bills });
  apis.set(ORDERS_PATH, orders.api);
  const platform = { prefix, settings, credentials, tokens, apis, faults, stats };
  const { origin, stop } = await listen(
    { host, port },
    () => tokens.now(),
    (request) => handle(platform, request),
  );

  return {
    url: origin + prefix,
    credentials,
    settings,
    stats,
    users: () => users.map((row) => ({ ...row })),
    addUser(values = {}, position = users.length) {
      const added = { ...user(usersMade++), ...values };
      users.splice(position, 0, added);
      return added.id as string;
    },
    editUser: (id, values) => void Object.assign(userOf(id), values),
    removeUser: (id) => void users.splice(users.indexOf(userOf(id)), 1),
    orders,
    register: (path, api) => void apis.set(path, api),
    plant: (fault, scope) => faults.plant(fault, scope),
    clearFaults: () => faults.clear(),
    expireTokens: () => tokens.expireAll(),
    unlock: () => tokens.unlock(),
    stop,
  };
}
