// What the last `apply` of each task queue was made with: which Temporal, and which config file.
import { randomBytes, scryptSync } from 'node:crypto';
import { hostname } from 'node:os';
import { isLoopback } from '../../strategies/cleartext.js';
import type { Config } from '../../strategies/model.js';
import type { Sql } from '../databases/mysql/database.js';
import { Fault } from '../runtime/fault.js';
import { pendingMigrations } from './migrations.js';

export interface TemporalRecord {
  /** The namespace's id. It is the same by every address, and another once the server has lost its state. */
  id: string;
  address: string;
  namespace: string;
  /** The machine that a loopback address means. */
  host?: string;
  /** Where its state is, if `kdflow start` runs it. */
  folder?: string;
}

export interface LastApply {
  taskQueue: string;
  temporal?: TemporalRecord;
  /** New at each `apply`, once its strategies are in the hub. */
  stamp?: string;
}

export function temporalAt(address: string, namespace: string): Omit<TemporalRecord, 'id'> {
  return { address, namespace, host: isLoopback(address.replace(/:\d+$/, '')) ? hostname() : undefined };
}

const placeOf = ({ address, namespace, host }: Omit<TemporalRecord, 'id'>): string =>
  `${host ? address.replace(/.*:/, `${host}:`) : address}/${namespace}`.toLowerCase();

export const isSamePlace = (one: Omit<TemporalRecord, 'id'>, other: Omit<TemporalRecord, 'id'>): boolean =>
  placeOf(one) === placeOf(other);

export function describeTemporal({ address, namespace, host, folder }: Omit<TemporalRecord, 'id'>): string {
  const where = `${address}${host ? ` on ${host}` : ''}${namespace === 'default' ? '' : ` (namespace ${namespace})`}`;
  return folder ? `the Temporal that kdflow start runs at ${where}, from ${folder}` : `the Temporal at ${where}`;
}

/**
 * Two Temporals would each run every strategy. A new one in the old one's place has only lost its state, unless the old
 * one is that of `kdflow start`, whose port anything may take while it is stopped.
 */
export function requireHubsTemporal(
  { hub }: Config,
  recorded: TemporalRecord | undefined,
  found: TemporalRecord,
): void {
  if (!recorded || recorded.id === found.id || (!recorded.folder && isSamePlace(recorded, found))) return;
  throw new Fault(
    'Config',
    `The hub ${hub.database} belongs to ${describeTemporal(recorded)}, and the one that answers at ${found.address} is another. ` +
      'Check temporal.address and TEMPORAL_ADDRESS. To move the hub to this one, run: kdflow apply --take-over',
  );
}

/** Of every task queue. An earlier release recorded none. */
export async function readLastApplies(db: Sql): Promise<LastApply[]> {
  if ((await pendingMigrations(db)).left > 0) return [];
  const rows = await db.rows<{ taskQueue: string; temporal: string | null; stamp: string | null }>(
    'SELECT task_queue AS taskQueue, temporal, stamp FROM kdflow_apply ORDER BY task_queue',
  );
  return rows.map(({ taskQueue, temporal, stamp }) => ({
    taskQueue,
    temporal: temporal ? (JSON.parse(temporal) as TemporalRecord) : undefined,
    stamp: stamp ?? undefined,
  }));
}

export const readLastApply = async (db: Sql, { temporal }: Config): Promise<LastApply | undefined> =>
  (await readLastApplies(db)).find(({ taskQueue }) => taskQueue === temporal.taskQueue);

/** For a process that asks every few seconds. While `known` is still the last, it costs one statement. */
export async function readLastApplySince(db: Sql, config: Config, known?: LastApply): Promise<LastApply | undefined> {
  if (known) {
    const select = 'SELECT stamp FROM kdflow_apply WHERE task_queue = ? LOCK IN SHARE MODE';
    const [row] = await db.rows<{ stamp: string | null }>(select, [known.taskQueue]);
    if (row && (row.stamp ?? undefined) === known.stamp) return known;
  }
  return readLastApply(db, config);
}

async function save(db: Sql, { temporal }: Config, column: 'temporal' | 'stamp', value: string): Promise<void> {
  await db.run(
    `INSERT INTO kdflow_apply (task_queue, ${column}) VALUES (?, ?) ON DUPLICATE KEY UPDATE ${column} = VALUES(${column})`,
    [temporal.taskQueue, value],
  );
}

export const noteTemporal = (db: Sql, config: Config, temporal: TemporalRecord): Promise<void> =>
  save(db, config, 'temporal', JSON.stringify(temporal));

/** A slow hash, since the file may hold a password, and anyone who can read the hub can read this. */
const stampOf = ({ digest }: Config, salt: string): string => `${salt}:${scryptSync(digest, salt, 16).toString('hex')}`;

export const noteConfig = (db: Sql, config: Config): Promise<void> =>
  save(db, config, 'stamp', stampOf(config, randomBytes(8).toString('hex')));

export const isStampOf = (config: Config, stamp: string): boolean => stampOf(config, stamp.split(':')[0]!) === stamp;
