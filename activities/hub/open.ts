import type { Config } from '../../strategies/model.js';
import { openDatabase, type Database } from '../databases/mysql/database.js';

const HUB_CONNECTIONS = 16;

/** Nothing connects until it is used. */
export function openHub(config: Config, connections = HUB_CONNECTIONS): Database {
  return openDatabase(config.hub, { connections, silenceLimit: config.timing.workerTimeout });
}
