// What is true of a strategy's target. It lies beside the rows that it describes, so a backup restores both together.
import type { Text } from '../contract/catalogue/text.js';
import type { Counts } from '../contract/counts.js';
import type { FaultFields, FaultKind } from '../contract/faults.js';
import type { Clock } from '../contract/jobs.js';
import type { Answered } from '../contract/progress.js';
import type { Verdict } from '../contract/verdict.js';
import type { Session } from '../databases/mysql/database.js';
import type { CountedState } from './unsettled.js';

/** Times are epoch milliseconds. */
export interface TargetState {
  /** Absent until a backfill has finished. */
  watermark?: Clock;
  lastGoodSync?: number;
  /** When the last good reconcile ended: of every bill, and of at least the recent ones. */
  reconciled?: { all?: number; recent?: number };
  verdict?: Verdict;
  /** The revision of the config that the whole target was last written under. Absent once Kingdee gives a needed field that it lacked. */
  filledRevision?: string;
  /** Where the reload of the applied revision need not read every field. */
  fill?: Fill;
  /** When each column that was added to a live table had been filled; null until then. */
  filledAt?: Record<string, number | null>;
  /** Some of those that are not filled yet take the place of other columns. */
  hasRenamedColumns?: boolean;
  /** What `lastGoodSync` was in the last backup that was restored. */
  restoredTo?: number;
  /** Until its next good sync or full reconcile, a restored table is older than what its followers were given. */
  isBehindRestore?: boolean;
  /** The epoch that the owner had reached when it found that restore. */
  lostEpoch?: number;
  /** The ids of a write-back's columns in which it has yet to look for what it wrote after that backup. */
  toRecover?: string[];
  /** The columns of its table that a mirror once filled, and that have left its config. */
  formerColumns?: string[];
  /** A live mirror has been given another table, and has not filled it yet. */
  newTable?: boolean;
  /** It has been given another table or filter, which only the reload may fill. */
  newSelection?: boolean;
  /** How far a mirror has followed renames, and how far it will have once this sync has ended well with no bills `waiting`. */
  renameCursors?: RenameCursors;
  followed?: { job: string; upTo: RenameCursors; waiting: number };
  /** How far a push or a copy has followed its mirror's journal. */
  cursor?: number;
  copied?: Copied;
  /** The position of the last restore for which a push has begun to send every bill again. */
  resentFor?: number;
  /** How many rows `apply` was allowed to let go, until the reload has removed them. */
  allowedLoss?: number;
  /** How many rows it had when Kingdee began to give one more part of their key, until a sync has replaced them. */
  rowsUnderOldKey?: number;
  /** By step, while Kingdee gives no rows at all: whether a person has said that this is right. */
  empty?: Record<string, { allowed: boolean }>;
  /** Optional fields that Kingdee does not give, and whether their columns hold values, once that is known. */
  absent?: Record<string, { holdsValues?: boolean }>;
  /** Fields that Kingdee gives with no value on any row, and whether a person has let their values go. */
  masked?: Record<string, { allowed?: boolean }>;
  /** By step: how many audited bills that a write-back never wrote have vanished since the watermark last moved. */
  vanishedUnwritten?: Record<string, number>;
  /** By step. */
  counting?: Record<string, Counting>;
  answered?: Answered;
  /** Why a keep-alive's last call failed. */
  callFault?: string;
  callFailed?: FaultFields & { kind: FaultKind; at: number };
  /** New dead letters that no notice has told of yet, and the job that filed the first. */
  untold?: { job: string; counts: Counts };
  pausedSchedules?: string[];
  searchable?: boolean;
  /** While `apply` renames the strategy: its former name, its table's names, and whether all its rows in the hub have moved. */
  renaming?: { from: string; table?: { from: string; to: string }; moved?: boolean };
  /** Each column that a write-back's steps have filled, and the name of its pages in the ledger. */
  places?: Place[];
}

/** What a copy's table should hold. */
export interface Copied {
  /** Its summary, as kdflow's own writes leave it. Any other means that one side was changed or restored. */
  rows: number;
  sum: string;
  /** How many writes are in that summary, and the most that the copy has shown. With one lacking, it proves nothing. */
  writes: number;
  writesSeen: number;
  /** When the table was last asked for it, by the hub's clock. */
  summarisedAt: number;
  /** Absent until every bill has been compared since then. For a shipped view, it stands for the rows that were read. */
  followed?: string;
  /** The last job that set out to follow every change, and what it makes of `followed` if it gets there. */
  following: { job: string; viewsRead: string };
}

export interface RenameCursors {
  /** By strategy: positions among the renames that it has met, and in its journal if the mirror looks values up there. */
  renames: Record<string, number>;
  journals: Record<string, number>;
  /** For the other strategies. What came before it is in the table's first load. */
  start: number;
}

export interface Fill {
  /** The names of the columns whose fields it reads. */
  columns: string[];
  /** The table's columns under each config since it was last filled. A row's digest covers one of these lists. */
  layouts: string[][];
}

/** How a sync looks for changes that moved no date. */
export interface Counting {
  /** What Kingdee's count was found to be of, and when to find that out again. */
  unit?: 'lines' | 'bills' | 'nothing';
  askAgainAt?: number;
  /** In how many syncs in a row it differed just as much after every key had been read. */
  doubts?: number;
  /** Picks the state to count by, among those of the values that the table was last found to hold. */
  turn?: number;
  values?: HeldValues;
  slowUntil?: number;
  /** When the recent keys, and the open bills, were last read. */
  scannedAt?: number;
  openReadAt?: number;
  /** By the clock that gave these times. */
  notedAt?: number;
  /** Why deletions are found later than by the next sync. */
  remark?: Text;
  search?: Search;
  /** How far the counts differ, while that is left to the heavy hours. */
  leftOver?: number;
}

/** By watched field. */
export type HeldValues = Record<string, string[]>;

/** The count that was last found to differ: how many more Kingdee had, and how many rows the target had. */
export interface Search {
  state?: CountedState;
  unit: 'lines' | 'bills';
  surplus: number;
  rows: number;
}

export interface Place {
  /** Absent once no step fills the column. */
  step?: string;
  /** Stands for the server, the column and the form. */
  column: string;
  place: string;
}

export async function changeTargetState(
  tx: Session,
  strategy: string,
  change: (targetState: TargetState) => unknown,
): Promise<TargetState> {
  await tx.run(
    `INSERT INTO kdflow_standing (strategy, standing) VALUES (?, '{}') ON DUPLICATE KEY UPDATE strategy = strategy`,
    [strategy],
  );
  const [row] = await tx.rows<{ targetState: string }>(
    'SELECT standing AS targetState FROM kdflow_standing WHERE strategy = ?',
    [strategy],
  );
  const targetState = JSON.parse(row!.targetState) as TargetState;
  change(targetState);
  await tx.run('UPDATE kdflow_standing SET standing = ? WHERE strategy = ?', [JSON.stringify(targetState), strategy]);
  return targetState;
}

/** Those that are lost, and those of which a job ended before it could tell. */
export const fieldsInDoubt = ({ absent = {} }: TargetState): string[] =>
  Object.keys(absent).filter((field) => absent[field]!.holdsValues !== false);

export const maskedFields = ({ masked = {} }: TargetState): string[] =>
  Object.keys(masked).filter((field) => !masked[field]!.allowed);

/** Those whose columns hold values that Kingdee no longer gives. */
export function lostFields(targetState: TargetState): string[] {
  const { absent = {} } = targetState;
  return [
    ...new Set([...Object.keys(absent).filter((field) => absent[field]!.holdsValues), ...maskedFields(targetState)]),
  ];
}

/** The steps for which Kingdee gives no rows, and nobody has said that this is right. */
export const stepsWithNoRows = ({ empty = {} }: TargetState): string[] =>
  Object.keys(empty).filter((step) => !empty[step]!.allowed);
