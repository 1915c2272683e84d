// Changing a table or a view that others are using.
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../runtime/fault.js';
import { countOf, type Database } from './database.js';
import { LOCK_WAIT_TIMEOUT, MysqlFault } from './errors.js';

const WAIT_SECONDS = 2;
const MOST_ATTEMPTS = 12;

/** By how a statement begins. Replacing a view counts as dropping it. */
const PRIVILEGES: Record<string, string[]> = {
  'CREATE TABLE': ['CREATE'],
  'ALTER TABLE': ['ALTER', 'CREATE', 'INSERT'],
  'CREATE OR REPLACE VIEW': ['CREATE VIEW', 'DROP'],
  DROP: ['DROP'],
};

export const DDL_PRIVILEGES = ['CREATE', 'ALTER', 'CREATE VIEW', 'DROP'];

export const privilegesFor = (sql = ''): string[] =>
  Object.entries(PRIVILEGES).flatMap(([start, privileges]) => (sql.startsWith(start) ? privileges : []));

/** While DDL waits for a table, every reader queues behind it. So it waits briefly, lets them through, and tries again. */
export function runDdl(db: Database, sql: string): Promise<void> {
  return db.session(async (session) => {
    const waitFor = (seconds: number): Promise<number> =>
      session.run('SET SESSION lock_wait_timeout = ?, innodb_lock_wait_timeout = ?', [seconds, seconds]);
    const usual = await countOf(session, 'SELECT @@lock_wait_timeout');
    const deadline = performance.now() + session.patience;
    await waitFor(WAIT_SECONDS);
    for (let attempt = 1; ; attempt++) {
      try {
        await session.run(sql);
        break;
      } catch (error) {
        if (!(error instanceof MysqlFault && error.errno === LOCK_WAIT_TIMEOUT)) throw error;
        if (attempt > 1 && (attempt === MOST_ATTEMPTS || performance.now() > deadline)) {
          throw new Fault(
            error.kind,
            `${error.message} It was tried ${attempt} times. When that session is done, run: kdflow apply`,
            error,
          );
        }
      }
      await sleep(Math.min(session.patience / 20, 3000));
    }
    await waitFor(usual);
  });
}
