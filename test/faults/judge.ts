// Holds what kdflow has written, and what it has said, against the simulators' own data and the episode's record.
// Nothing in kdflow's own tables can excuse anything.
import { storedCell } from '../../sandbox/compare.js';
import { NUMBER_COLUMN } from '../../sandbox/demo/company.js';
import { followJournal } from '../support/follower.js';
import { startCopyJudge } from './copy-judge.js';
import { byId, startHistory } from './history.js';
import { startReceiverJudge } from './receiver-judge.js';
import { COPY, MIRROR, PUSH, STORE_TABLE, TABLE, WRITEBACK } from './site.js';
import { startTargetJudge } from './target-judge.js';

/** In every note that the simulator's churn writes. */
const A_CELL = '次修改';
/** These tell of what happened outside the hub, so they are written whatever the epoch. */
const UNFENCED = ['kdflow_ledger', 'kdflow_pushed', 'kdflow_connection', 'kdflow_call_day'];

export function startJudge(world) {
  const { config, galaxy, receiver, store, sql, clocks, turn } = world;
  const { columns } = config.strategies[MIRROR];
  const problems: string[] = [];
  const object = (problem: string) => void problems.push(problem);
  const judged = { jobs: 0, equal: 0, differs: 0, unproven: 0, held: 0, late: 0 };
  const history = startHistory(world);
  const follower = followJournal(sql, `${config.temporal.taskQueue}-${MIRROR}`, TABLE);
  /** By the key of its row in SQL Server. It keeps the bills that have been deleted. */
  const billOfKey = new Map();
  /** The bills whose numbers changed between a backup and its restore, which the ledger has therefore lost. */
  const notInLedger = new Set();
  const sliceBeganAt = {};
  let hidden;

  function recordKingdee() {
    for (const { id, key } of history.record(hidden)) {
      if (!billOfKey.has(key)) store.data.insert(STORE_TABLE, [{ FID: key }]);
      billOfKey.set(key, id);
    }
  }
  recordKingdee();

  async function readTable() {
    const cellsOf = (row) => Object.fromEntries(columns.map(({ name, type }) => [name, storedCell(row[name], type)]));
    return byId((await sql(`SELECT * FROM ${TABLE}`)).map(cellsOf));
  }
  const readStore = () =>
    byId(
      store.data.rows(STORE_TABLE).flatMap(({ FID: key, [NUMBER_COLUMN]: FBillNo }) => {
        const id = billOfKey.get(String(key));
        return FBillNo === null ? [] : { id, FID: id, FBillNo };
      }),
    );

  const targets = Object.fromEntries(
    Object.entries({ [MIRROR]: readTable, [WRITEBACK]: readStore }).map(([strategy, read]) => [
      strategy,
      startTargetJudge(world, strategy, { history: history.of(strategy), read, object }),
    ]),
  );
  const pushes = startReceiverJudge(world, object);
  const copy = startCopyJudge(world, { readTable, history: history.of(MIRROR), object });
  /** The owners that have begun no slice since a restore. Until all have, the feed may yet refuse a cursor. */
  let unaware = new Set<string>();
  async function checkJournal() {
    if (unaware.size > 0) follower.startAgain();
    (await follower.check()).forEach(object);
  }

  async function judgeJob(strategy: string, job, run, fault) {
    const { kind, outcome, summary, verdict } = run;
    judged.jobs++;
    if (verdict) judged[verdict.outcome]++;
    if (fault?.kind === 'RemovalRefused') judged.held++;
    world.log(`${strategy}: the ${kind} is ${outcome}`, undefined, summary);
    if (targets[strategy]) await targets[strategy].afterJob(job, run, fault);
    else if (outcome !== 'done') object(`The ${kind} of ${strategy} failed: ${summary}`);
    if (strategy === MIRROR && targets[MIRROR].dues.isLoaded()) await checkJournal();
  }

  async function stateOfEverything() {
    const tables = (await sql(`SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'`)).map((row) => Object.values(row)[0]);
    const sums = await sql(`CHECKSUM TABLE ${tables.filter((table) => !UNFENCED.includes(table))}`);
    return [
      ...sums,
      { Table: 'PostgreSQL', Checksum: await copy.state() },
      { Table: 'SQL Server', Checksum: String([...readStore().values()].map(Object.values)) },
    ];
  }

  async function judgeLedger() {
    const values = new Map();
    for (const entry of await sql('SELECT * FROM kdflow_ledger ORDER BY id')) {
      const { row_key: key, old_value: old, new_value: value, state } = entry;
      const follows = notInLedger.has(billOfKey.get(key)) || (values.get(key) ?? null) === old;
      if (state === 'intended' || !follows)
        object(`The ledger's entry for row ${key} is ${state}, from ${old} to ${value}.`);
      values.set(key, value);
    }
    for (const { FID, [NUMBER_COLUMN]: value } of store.data.rows(STORE_TABLE)) {
      if (!notInLedger.has(billOfKey.get(String(FID))) && (values.get(String(FID)) ?? null) !== value)
        object(`The ledger does not say that row ${FID} holds ${value}.`);
    }
  }

  return {
    problems,
    judged,
    object,
    isLoaded: (strategy: string) => targets[strategy].dues.isLoaded(),
    afterJob: (strategy, job, run, fault) => turn(() => judgeJob(strategy, job, run, fault)),
    beforeActivity: async ({ strategy, checkpoint }, name: string, [pass]) =>
      pass?.epoch && targets[strategy]?.beforeActivity(name, pass, checkpoint),
    afterActivity: async ({ args: [pass] }) => pass?.epoch && [MIRROR, COPY].includes(pass.strategy) && copy.look(),
    noteSlice(strategy: string) {
      sliceBeganAt[strategy] = clocks.now;
      if (unaware.delete(strategy)) follower.startAgain();
    },

    noteChange({ kind, id }) {
      recordKingdee();
      for (const { dues } of Object.values(targets)) dues.noteChange(id, kind);
    },
    noteRename() {
      recordKingdee();
      targets[MIRROR].dues.noteRename();
    },
    noteHidden(what: object) {
      hidden = { ...what, at: clocks.now };
      recordKingdee();
    },
    noteShown() {
      for (const { dues } of Object.values(targets)) dues.noteShown(hidden.at);
      hidden = undefined;
      recordKingdee();
    },
    async aroundEditByHand(id: string, column: string, edit) {
      await checkJournal();
      const { FID: bill, [column]: before } = (await readTable()).get(id);
      await copy.aroundEditByHand(bill, edit);
      const row = (await readTable()).get(id);
      await follower.takeSnapshot();
      recordKingdee();
      targets[MIRROR].dues.noteEditByHand(row, column);
      pushes.noteEditByHand({ id, column, before, after: row[column] });
    },

    /** Returns what `aroundRestore` needs to know of now. */
    noteBackup: (isPushLoaded: boolean) => ({
      ofTargets: Object.values(targets).map((target) => target.backUp(readStore)),
      ofReceiver: pushes.backUp(isPushLoaded),
      numbers: readStore(),
    }),
    async aroundRestore({ ofTargets, ofReceiver, numbers }, restore) {
      for (const { before } of ofTargets) await before();
      await restore();
      for (const { after } of ofTargets) await after();
      ofReceiver(await readTable());
      unaware = new Set([MIRROR, PUSH, COPY]);
      await copy.look();
      const now = readStore();
      for (const bill of billOfKey.values()) if (now.has(bill) !== numbers.has(bill)) notInLedger.add(bill);
    },

    /** An activity of a slice that is over must change nothing. */
    async watchLate({ name, args: [pass], askedAt }, run) {
      if (!pass?.epoch || sliceBeganAt[pass.strategy] <= askedAt) return run();
      const before = await stateOfEverything();
      await run();
      judged.late++;
      const changed = (await stateOfEverything()).find(({ Checksum }, index) => Checksum !== before[index].Checksum);
      if (changed) object(`A late ${name} of ${pass.strategy} wrote to ${changed.Table} after a newer slice began.`);
    },

    notePush: pushes.notePush,
    seeMessage: pushes.seeMessage,
    /** What Temporal would keep. */
    seeHistory(payloads: unknown) {
      const text = JSON.stringify(payloads);
      const secrets = [
        galaxy.credentials.appSecret,
        receiver.secret,
        store.password,
        config.hub.password,
        config.connections.bi.password,
      ];
      if (text.includes(A_CELL)) object(`A cell reached Temporal: ${text.slice(0, 300)}`);
      if (secrets.some((secret) => secret?.length > 8 && text.includes(secret))) object('A secret reached Temporal.');
    },

    /** A restored table is older than what the receiver has, so the push waits until the mirror has caught up. */
    judgeReceiver: async () =>
      targets[MIRROR].isBehindRestore() ||
      pushes.judge(await readTable(), targets[MIRROR].dues.wasMaskedSinceReconcile()),
    aroundMeddling: copy.aroundMeddling,
    judgeCopy: async (kind: string, result) =>
      targets[MIRROR].isBehindRestore() || copy.judge(kind, result, targets[MIRROR].dues.wasMaskedSinceReconcile()),
    async judgeEnd() {
      await copy.judgeEnd();
      for (const target of Object.values(targets)) await target.judgeEnd();
      await judgeLedger();
    },
  };
}
