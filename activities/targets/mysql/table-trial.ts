// The server judges a table's DDL on an empty stand-in, so that `apply` cannot fail on it half way.
import type { Database, Session } from '../../databases/mysql/database.js';
import { MysqlFault, ROW_TOO_LARGE } from '../../databases/mysql/errors.js';
import { lockName, withLock } from '../../databases/mysql/locks.js';
import { quoteName } from '../../databases/mysql/statements.js';

/** What follows the table's name in its CREATE or its ALTER. `fits` decides where the user may make no stand-in. */
export type Trial = ({ definition: string } | { alteration: string }) & { fits: boolean };

type Verdict = MysqlFault | 'accepted' | 'untried';

const STAND_IN = 'kdflow_trial';
const KEY_TOO_LONG = [1071, 1709];
/** A temporary table cannot be compressed or partitioned, or have a full-text index. */
const NOT_AS_TEMPORARY = [1005, 1031, 1478, 1506, 1562, 1796, 3500, 4047];

export async function trialProblems(db: Database, table: string, trial: Trial): Promise<string[]> {
  // A temporary table reaches no replica, and goes even if kdflow is killed. But it takes a privilege of its own.
  let verdict = await db.session((session) => tryOn(session, 'TEMPORARY TABLE', table, trial));
  if (verdict === 'untried') {
    verdict = await withLock(db, lockName(db, STAND_IN), (session) => tryOn(session, 'TABLE', table, trial));
  }
  if (verdict === 'accepted') return [];
  if (verdict === 'untried') return trial.fits ? [] : [tooWide(table)];
  if (verdict.errno === ROW_TOO_LARGE) return [tooWide(table)];

  const fix = KEY_TOO_LONG.includes(verdict.errno)
    ? 'under `indexes` or `uniqueKeys`, put fewer columns in one index, or give its texts a smaller `length`'
    : 'change its `columns` or `indexes`';
  const words = serverWords(verdict).replaceAll(STAND_IN, table);
  return [`MySQL refuses the plan for ${quoteName(table)}: ${words}. Fix: ${fix}.`];
}

/** On one line, though they quote a statement that has several. */
export const serverWords = ({ serverMessage, errno }: MysqlFault): string =>
  `${serverMessage.replace(/\s+/g, ' ').replace(/\.$/, '')} (error ${errno})`;

const tooWide = (table: string): string =>
  `The columns of ${quoteName(table)} are wider than a MySQL row, which holds about 190 texts. Fix: map fewer ` +
  'fields, or share them between two strategies. An indexed text takes its full `length`, so make that smaller.';

async function tryOn(
  session: Session,
  kind: 'TABLE' | 'TEMPORARY TABLE',
  table: string,
  trial: Trial,
): Promise<Verdict> {
  const drop = `DROP ${kind} IF EXISTS ${STAND_IN}`;
  const create = `CREATE ${kind} ${STAND_IN}`;
  const statements =
    'definition' in trial
      ? [`${create} ${trial.definition}`]
      : [`${create} LIKE ${quoteName(table)}`, `ALTER TABLE ${STAND_IN} ${trial.alteration}`];

  async function run(sqls: string[]): Promise<Verdict> {
    try {
      for (const sql of sqls) await session.run(sql);
      return 'accepted';
    } catch (error) {
      if (!(error instanceof MysqlFault) || error.transient) throw error;
      const cannotTry = error.kind === 'Credentials' || (kind !== 'TABLE' && NOT_AS_TEMPORARY.includes(error.errno));
      return cannotTry ? 'untried' : error;
    }
  }

  // So nothing is made that could not be dropped, and what a killed command left is swept.
  if ((await run([drop])) !== 'accepted') return 'untried';
  return run(statements).finally(() => session.run(drop));
}
