// The faults of a chaos run. Each resolves once it has struck and is over, and throws if it hits nothing.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { backUp, backUpPostgres } from '../support/backup.js';
import { onPostgres } from '../support/postgres-database.js';
import { FORM } from './business.js';

export const WORKER_TIMEOUT = 6000;
const HOUR = 3_600_000;
/** An activity gets three attempts, so a fourth shows that the fault has outlasted its slice. */
const PAST_THE_RETRIES = 4;
const TABLE_IS_FULL = 1114;

const MANY_BILLS = 50;

/** A count that takes long puts off the next ones, and the run ends too soon to wait for that. */
const isNoCount = ({ kind, fields }) => kind === 'query' && !/count/i.test(fields[0]);

const inKingdee = (weight: number, faultOf) => ({
  weight,
  overlaps: true,
  async strike({ company, random, until }) {
    const { times = 1, when, ...fault } = faultOf(random);
    const planted = company.galaxy.plant(fault, { times, when });
    await until('a call to Kingdee', () => planted.hits > 0);
  },
});

/** Hides the commonest value of a field. The rows that `mustStay` picks may not leave the table meanwhile. */
const hiding = (field: string, mustStay: string, isOnLines = false) => ({
  weight: 1,
  afterLoads: true,
  async strike({ company: { galaxy }, business, sql, run, until, problems, copyJudge }) {
    const [{ value }] = await sql(
      `SELECT ${field.replace('.', '_')} AS value FROM transfer_out GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1`,
    );
    const rows = () => sql(`SELECT id, FID FROM transfer_out WHERE ${mustStay}`);
    const refusals = async (name: string) =>
      (await sql(`SELECT 1 FROM kdflow_run WHERE strategy = 'kdflow-${name}' AND outcome = 'failed'`)).length;
    // A bill that is deleted while kdflow takes it for hidden would wait for a person.
    const syncBoth = () => Promise.all([run('sync', 'transfer-out'), run('sync', 'numbers')]);
    copyJudge.suspend();
    // That a write-back clears the numbers of one or two hidden bills is a stated limit, so there must be more.
    business.createAudited(5, isOnLines ? { lines: [{ [field]: value }] } : { header: { [field]: value } });
    business.hide(true);
    await syncBoth();
    const before = await rows();
    const refusedBefore = { mirror: await refusals('transfer-out'), numbers: await refusals('numbers') };
    galaxy.form(FORM).hideBills({ field, value });
    await until("the write-back's guard", async () => {
      await run('sync', 'numbers').catch(() => undefined);
      return (await refusals('numbers')) > refusedBefore.numbers;
    });
    await until('the guard', async () => (await refusals('transfer-out')) > refusedBefore.mirror);
    const after = new Set((await rows()).map(({ id }) => id));
    galaxy.form(FORM).hideBills(undefined);
    await syncBoth();
    business.hide(false);
    const lost = before.filter(({ id, FID }) => !after.has(id) && !business.changedAt(FORM).has(FID));
    if (lost.length > 0) problems.push(`A lost permission removed ${lost.length} rows.`);
  },
});

/** `weight` is how often it is drawn. One that `overlaps` goes on while others strike. Some wait for the first loads. */
export const FAULTS = {
  'A worker is killed with SIGKILL': {
    weight: 4,
    async strike({ workers, startWorker, random }) {
      const index = random.between(0, workers.length - 1);
      await workers[index].kill();
      await (workers[index] = startWorker()).started;
    },
  },
  'A worker is frozen past its time-out, then woken': {
    weight: 2,
    async strike({ workers, random }) {
      const { child } = random.pick(workers);
      child.kill('SIGSTOP');
      await sleep(WORKER_TIMEOUT * 2 + random.between(0, 3000));
      child.kill('SIGCONT');
    },
  },

  'MySQL restarts': { weight: 1, strike: ({ mysql, random }) => mysql.restart(() => sleep(random.between(0, 2000))) },
  "MySQL's connections go silent": { weight: 2, overlaps: true, strike: ({ relay }) => relay.silence() },
  'MySQL refuses writes to a table for a while': {
    weight: 2,
    afterLoads: true,
    async strike({ sql, business, until }) {
      // MyISAM keeps the count of refusals when their transactions roll back.
      await sql('CREATE TABLE IF NOT EXISTS outside.refusal (at TIMESTAMP) ENGINE = MyISAM');
      await sql('DELETE FROM outside.refusal');
      await sql(`CREATE TRIGGER refuse BEFORE INSERT ON transfer_out FOR EACH ROW BEGIN
        INSERT INTO outside.refusal VALUES (NOW()); SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = ${TABLE_IS_FULL}; END`);
      business.edit(FORM, 5);
      await until('writes', async () => (await sql('SELECT 1 FROM outside.refusal')).length >= PAST_THE_RETRIES);
      await sql('DROP TRIGGER refuse');
    },
  },
  'The hub is restored from a backup': {
    weight: 1,
    afterLoads: true,
    async strike({ withHub, judge, copyJudge, check, random }) {
      await withHub(async ({ sql }) => {
        await sql('START TRANSACTION WITH CONSISTENT SNAPSHOT');
        const restore = await backUp({ sql });
        await sql('COMMIT');
        await sleep(random.between(3000, 10_000));
        await check();
        copyJudge.suspend();
        const tables = await sql(`SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'`);
        await sql('SET autocommit = 0');
        await sql(`LOCK TABLES ${tables.map((row) => `${Object.values(row)[0]} WRITE`)}`);
        await restore();
        await sql('COMMIT');
      });
      judge.afterRestore();
      await copyJudge.catchUp();
    },
  },

  'PostgreSQL restarts': {
    weight: 2,
    afterLoads: true,
    async strike({ postgres, copyJudge, random }) {
      await postgres.restart(() => sleep(random.between(0, 12_000)));
      await copyJudge.catchUp();
    },
  },
  "PostgreSQL's connections go silent": { weight: 2, overlaps: true, strike: ({ biRelay }) => biRelay.silence() },
  'The copy is truncated': {
    weight: 1,
    afterLoads: true,
    async strike({ bi, copyJudge }) {
      copyJudge.suspend();
      await onPostgres(bi, 'TRUNCATE transfer_out');
      await copyJudge.catchUp();
    },
  },
  "The copy's database is restored from a backup": {
    weight: 1,
    afterLoads: true,
    async strike({ bi, business, copyJudge }) {
      const restore = await backUpPostgres((statement, values) => onPostgres(bi, statement, values));
      business.edit(FORM, 5);
      await sleep(1);
      await copyJudge.catchUp();
      copyJudge.suspend();
      await restore();
      await copyJudge.catchUp();
    },
  },

  'Temporal restarts': {
    weight: 1,
    strike: ({ temporal, random }) => temporal.restart(() => sleep(random.between(0, 2000))),
  },
  'Temporal loses all its state': {
    weight: 1,
    async strike({ temporal, folder, apply, loadWhatIsNot }) {
      const files = ['', '-wal', '-shm', '-journal'].map((ending) => join(folder, 'temporal', `temporal.db${ending}`));
      await temporal.restart(() => Promise.all(files.map((file) => rm(file, { force: true }))));
      await apply();
      await loadWhatIsNot();
    },
  },

  'Kingdee loses a session': inKingdee(2, () => ({ kind: 'sessionLost' })),
  'Kingdee limits the rate': inKingdee(2, () => ({ kind: 'rateLimit', waitSeconds: 1 })),
  "Kingdee's gateway gives 502 pages": inKingdee(2, (random) => ({ kind: 'badGateway', times: random.between(1, 5) })),
  "Kingdee's reply is cut short": inKingdee(2, (random) => ({ kind: 'cutShort', cleanly: random.chance(0.5) })),
  "Kingdee's reply never comes": inKingdee(2, () => ({ kind: 'hang', when: isNoCount })),
  'Kingdee takes calls and answers none, until the status names it': {
    weight: 1,
    afterLoads: true,
    async strike({ company: { galaxy }, problemsOf, until }) {
      const planted = galaxy.plant({ kind: 'hang' }, { when: isNoCount });
      const isNamed = ({ args }) => args?.symptom === 'time-out' && args.system.name === 'erp';
      await until('the status', async () => planted.hits > 0 && (await problemsOf('transfer-out')).some(isNamed));
      planted.clear();
    },
  },
  'Many old bills are un-audited at once': {
    weight: 1,
    afterLoads: true,
    async strike({ business, sql, start, until }) {
      const bills = business.unauditOld(MANY_BILLS);
      if (bills.length === 0) throw new Error('No old bill is still audited.');
      await start('sync', 'transfer-out');
      // A bill that is audited again in the meantime has a date for it.
      const stale = `SELECT 1 FROM transfer_out WHERE FID IN (${bills}) AND FApproveDate < NOW() - INTERVAL 7 DAY`;
      await until('the un-audits', async () => (await sql(stale)).length === 0);
    },
  },
  "Kingdee's clock jumps ahead, and is put right": {
    weight: 1,
    afterLoads: true,
    async strike({ company: { galaxy }, targetStates, start, until, random }) {
      const isAhead = ({ watermark }) => watermark?.ahead > HOUR / 2;
      // A clock that goes back and forth between two syncs is a stated limit, so the last jump must have been seen.
      for (const [name, targetState] of Object.entries(await targetStates()))
        if (isAhead(targetState)) await start('sync', name);
      await until('syncs after the last jump', async () => !Object.values(await targetStates()).some(isAhead));
      galaxy.settings.clockOffsetMs = random.between(1, 12) * HOUR;
      await until('a sync', async () => isAhead((await targetStates())['transfer-out']));
      galaxy.settings.clockOffsetMs = 0;
    },
  },
  "A permission hides an organisation's bills, and comes back": hiding('FStockOrgID.FNumber', 'TRUE'),
  "A permission hides a warehouse's lines, and comes back": hiding(
    'FSrcStockID.FNumber',
    "FDocumentStatus = 'C'",
    true,
  ),

  'SQL Server restarts, and refuses logins while it starts': {
    weight: 2,
    overlaps: true,
    async strike({ company: { stores }, start, until, random }) {
      stores.refuseLogins(...random.pick([[4060, 18456], [18401], [922, 18456], [40613]]));
      await stores.restart(() => sleep(random.between(0, 2000)));
      const enough = stores.logins.length + random.between(1, PAST_THE_RETRIES);
      // Temporal may be away. The schedule asks too.
      await start('sync', 'numbers').catch(() => undefined);
      await until('logins', () => stores.logins.length >= enough);
      stores.refuseLogins();
    },
  },
  'The receiver fails for a while': {
    weight: 2,
    afterLoads: true,
    async strike({ wms, business, start, until, random }) {
      const failure = random.pick([
        () => ({ status: 503 }),
        () => ({ status: 429, headers: { 'Retry-After': '1' } }),
        () => Promise.reject(new Error('It hangs up.')),
      ]);
      let failed = 0;
      wms.answer = () => (failed++, failure());
      business.edit('BD_MATERIAL', 5);
      await start('sync', 'materials');
      await until('messages', () => failed >= 2 * PAST_THE_RETRIES);
      wms.answer = undefined;
    },
  },
  'The receiver throws on one bill, and takes all others': {
    weight: 1,
    afterLoads: true,
    async strike({ wms, business, start, until, problemsOf }) {
      const [poison, ...others] = business.editPushed(0, 5);
      let failed = 0;
      wms.answer = ({ bill }) => (bill.id === poison.id ? (failed++, { status: 500 }) : undefined);
      await start('sync', 'materials');
      await until('its message', () => failed > 0);
      const later = [...others, ...business.editPushed(5, 10)];
      await start('sync', 'materials');
      const hasArrived = ({ id, isNew }) =>
        wms.bills().some((bill) => bill.id === id && isNew(bill.header.description));
      await until('the other bills', () => later.every(hasArrived));
      const namesIt = ({ message }) => message.includes(poison.number);
      await until('the status', async () => (await problemsOf('materials-to-wms')).some(namesIt));
      wms.answer = undefined;
    },
  },
  "The receiver's proxy answers 404 for a while": {
    weight: 1,
    afterLoads: true,
    async strike({ wms, business, start, until }) {
      let failed = 0;
      wms.answer = () => (failed++, { status: 404, body: '<h1>Not Found</h1>' });
      business.editPushed(0, 5);
      await start('sync', 'materials');
      await until('messages', () => failed >= 5);
      wms.answer = undefined;
    },
  },
};
