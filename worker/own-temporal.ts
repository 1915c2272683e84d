// Whether `kdflow start` may run a Temporal of its own. A hub must never have two, so in doubt it does not.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../activities/databases/mysql/database.js';
import {
  describeTemporal,
  isSamePlace,
  readLastApplies,
  temporalAt,
  type TemporalRecord,
} from '../activities/hub/last-apply.js';
import { readAllApplied } from '../activities/hub/strategies.js';
import { countWorkers } from '../activities/hub/upkeep.js';
import { Fault } from '../activities/runtime/fault.js';
import { orFault } from '../activities/runtime/findings.js';
import type { Config } from '../strategies/model.js';
import { readTemporalSettings } from './temporal-settings.js';
import { reachTemporal } from './temporal.js';

/** Kept beside Temporal's own file, to tell which Temporal a folder holds without starting it. */
export interface FolderNote {
  id: string;
  port: number;
}

const NOTE = 'kdflow.json';
const TEMPORAL_STATE = 'temporal.db';

export function readFolderNote(folder: string): FolderNote | undefined {
  try {
    if (!existsSync(join(folder, TEMPORAL_STATE))) return undefined;
    return JSON.parse(readFileSync(join(folder, NOTE), 'utf8')) as FolderNote;
  } catch {
    return undefined;
  }
}

/** Histories hold bill numbers, so the folder is private, and git ignores it wherever it is. */
export function prepareFolder(folder: string): void {
  try {
    const isNew = mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined;
    if (isNew) writeFileSync(join(folder, '.gitignore'), '*\n');
    writeFileSync(join(folder, NOTE), '', { flag: 'a' });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Fault(
      'Config',
      `Temporal's state cannot be kept in ${folder} (${code}). Name another folder with --state.`,
    );
  }
}

export const writeFolderNote = (folder: string, note: FolderNote): void =>
  writeFileSync(join(folder, NOTE), JSON.stringify(note));

export interface Choice {
  /** False if the Temporal to use answers. */
  runsOwn: boolean;
  /** The hub had one in this folder, and its state is gone. */
  lostState?: boolean;
}

/** A fault of the kind Unavailable is for a server that may only be down for a while. */
export async function chooseTemporal(
  config: Config,
  hub: Database,
  { folder, takeOver }: { folder: string; takeOver?: boolean },
): Promise<Choice> {
  const { isNamed, connection, namespace } = readTemporalSettings(config.temporal);
  const applies = (await readLastApplies(hub)).filter(({ temporal }) => temporal);
  const last = applies.find(({ taskQueue }) => taskQueue === config.temporal.taskQueue) ?? applies[0];
  const recorded = last?.temporal;

  const found = await orFault(reachTemporal(config));
  if (!(found instanceof Fault)) {
    if (recorded?.folder && recorded.id === found.id) throw alreadyRunning(recorded);
    return { runsOwn: false };
  }
  if (isNamed || found.kind !== 'Unavailable') throw found;

  const here = temporalAt(connection.address, namespace);
  const holdsIt = recorded !== undefined && readFolderNote(folder)?.id === recorded.id;
  // It would answer here if it were running.
  if (recorded?.folder === folder && isSamePlace(recorded, here)) return { runsOwn: true, lostState: !holdsIt };
  if (!recorded && (await readAllApplied(hub)).length === 0) return { runsOwn: true };

  const owner = recorded ? describeTemporal(recorded) : 'the Temporal that an earlier release of kdflow used';
  const belongs = `The hub ${config.hub.database} belongs to ${owner}, so kdflow starts no second one.`;
  if (holdsIt || takeOver) {
    // The folder may be a copy, and the other Temporal only out of this machine's reach.
    if ((await countWorkers(hub, last?.taskQueue ?? config.temporal.taskQueue)) === 0) return { runsOwn: true };
    throw new Fault('Config', `${belongs} A worker has reported to the hub just now. Stop the workers first.`);
  }
  const ifGone = 'If it is gone for good, run: kdflow start --take-over';
  if (recorded?.folder)
    throw new Fault('Config', `${belongs} Run kdflow start there, or name that state with --state. ${ifGone}`);
  const mayReturn = recorded && isSamePlace(recorded, here);
  throw new Fault(
    mayReturn ? 'Unavailable' : 'Config',
    `${belongs} Start it, or name it in temporal.address. ${ifGone}`,
  );
}

/** A second process would lose its Temporal whenever the first one ended. */
const alreadyRunning = (recorded: TemporalRecord): Fault =>
  new Fault(
    'Config',
    `kdflow start is running already: ${describeTemporal(recorded)}, answers. ` +
      'To change the config, run kdflow apply. To add a worker, run kdflow worker.',
  );
