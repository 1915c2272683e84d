// What a target is given to plan from, and what it tells `apply` to do. Planning only reads.
import type { Config, Mirror } from '../../strategies/model.js';
import type { Database, Session } from '../databases/mysql/database.js';
import type { OwnedObject } from '../hub/objects.js';
import type { AppliedStrategy } from '../hub/strategies.js';

/** The hub before `apply` changes anything, with the new names of the strategies that it renames. */
export interface Planning {
  db: Database;
  config: Config;
  /** Those of this config's task queue, and those of the others. */
  ours: AppliedStrategy[];
  theirs: AppliedStrategy[];
  objects: OwnedObject[];
  /** For each table that `apply` is to rename: its new name, and the one that it still has. */
  oldNames: ReadonlyMap<string, string>;
  /** The only connections that may be called, where some are known to refuse. */
  open?: ReadonlySet<string>;
}

type Parts = { verb: string; thing: 'strategy' | 'table' | 'view' | 'schedule'; name: string; rest: string };

/** One thing that `apply` does. All of them are planned, and can be printed, before any is made. */
export interface ApplyStep {
  /** Absent for bookkeeping that tells users nothing. */
  description?: string;
  /** The parts of a description that many steps may share, so that it can be said once for them all. */
  parts?: Parts;
  sql?: string;
  /** The MySQL privileges that it takes, where `sql` does not show them. */
  needs?: string[];
  /** Steps that follow each other and share this may be made side by side. */
  wave?: string;
  make(): Promise<unknown>;
}

/** `rest` follows the name, with its own punctuation. */
export function described(
  verb: string,
  thing: Parts['thing'],
  name: string,
  rest = '',
): Pick<ApplyStep, 'description' | 'parts'> {
  const description = `${verb} ${thing === 'strategy' ? '' : `the ${thing} `}${name}${rest}`;
  return { description, parts: { verb, thing, name, rest } };
}

export interface TargetPlan {
  steps?: ApplyStep[];
  /** Those that need the hub's views. */
  lastSteps?: ApplyStep[];
  /** With any, nothing may be changed. Each names its cause and its fix. */
  problems?: string[];
  /** What must fill or check the target again. By default, a reload follows any change to the fingerprint. */
  needs?: 'backfill' | 'reload' | 'nothing';
  /** Asks Kingdee how many rows that reload would remove. */
  foreseeLoss?(): Promise<ForeseenLoss | undefined>;
  /** In the transaction that records the strategy. With `refill`, a reload or a backfill follows. */
  record?(tx: Session, refill: boolean): Promise<void>;
  /** Its table in the hub's database, for views to read. */
  table?: PlannedTable;
}

export interface ForeseenLoss {
  rows: number;
  of: number;
}

export interface PlannedTable {
  /** With the types that its columns will have. */
  mirror: Mirror;
  exists: boolean;
  /** Each column that the table will have, and SQL that stands for it until then. */
  columns: Map<string, string>;
}

export const appliedAs = ({ ours }: Planning, name: string): AppliedStrategy | undefined =>
  ours.find(({ definition }) => definition.name === name);

/** Those that were applied under this task queue, and are no longer in the config. */
export const removedFrom = ({ ours, config }: Planning): AppliedStrategy[] =>
  ours.filter(({ definition }) => !Object.hasOwn(config.strategies, definition.name));

/** The strategy as it was last applied to this table. */
export function previousOn({ objects, ours, theirs }: Planning, { table }: Mirror): Mirror | undefined {
  const owned = objects.find(({ name }) => name === table);
  const previous = [...ours, ...theirs].find(({ id }) => id === owned?.strategy)?.definition;
  return previous?.kind === 'mirror' && previous.table === table ? previous : undefined;
}

/** The name under which its table can be read while `apply` plans. */
export const tableNow = ({ oldNames }: Planning, { table }: Mirror): string => oldNames.get(table) ?? table;
