// Holds what kdflow has written, and what it has said, against the simulators' own data.
import { compareTable } from '../../sandbox/compare.js';
import { NUMBER_COLUMN, STORE_KEY_FIELD } from '../../sandbox/demo/company.js';
import { followJournal } from '../support/follower.js';
import { plain } from '../support/journal.js';
import { trackDues } from './dues.js';
import { FORM, LINE_KEY, MIRROR, PUSH, PUSHED, STORE_TABLE, TABLE, WRITEBACK } from './site.js';

/** What a job may fail with while a permission is lost. */
const GUARDS = ['RemovalRefused', 'NoRows', 'FieldLost', 'MostlyRejected'];
/** In every note that the simulator's churn writes. */
const A_CELL = '次修改';

export function startJudge(world) {
  const { config, galaxy, receiver, store, db, sql, clocks, turn } = world;
  const mirror = config.strategies[MIRROR];
  const problems: string[] = [];
  const object = (problem: string) => void problems.push(problem);
  const dues = { [MIRROR]: trackDues(clocks), [WRITEBACK]: trackDues(clocks) };
  const follower = followJournal(sql, `${config.temporal.taskQueue}-${MIRROR}`, TABLE);
  const judged = { jobs: 0, equal: 0, differs: 0, unproven: 0, late: 0 };
  /** By the line's id, and by the key of its row in SQL Server. They keep the bills that have been deleted. */
  const [billOfLine, billOfKey] = [new Map(), new Map()];
  /** Kingdee's clock at each bill's last dated change. */
  const stampedAt = new Map();
  const [audited, editedByHand] = [new Set(), new Set()];
  /** What a restored hub no longer knows that it wrote, and so cannot take back. */
  const forgotten = { [PUSH]: new Set(), [WRITEBACK]: new Set() };
  const bodies = new Map();
  let [restoredAt, hiddenFrom, hiddenUntil] = [-1, Infinity, -1];
  /** Kingdee's clock when the last good sync began, or earlier. */
  let syncedFrom = -Infinity;

  function meetNewBills() {
    for (const row of galaxy.rows(FORM, ['FID', LINE_KEY])) billOfLine.set(row[LINE_KEY], row.FID);
    for (const { FID, [STORE_KEY_FIELD]: key } of galaxy.rows(FORM, ['FID', STORE_KEY_FIELD])) {
      if (!billOfKey.has(key)) store.data.insert(STORE_TABLE, [{ FID: key }]);
      billOfKey.set(key, FID);
    }
  }
  meetNewBills();

  const storeRows = () =>
    store.data.rows(STORE_TABLE).map((row) => [billOfKey.get(String(row.FID)), row[NUMBER_COLUMN]]);
  const filledBills = () => storeRows().flatMap(([bill, value]) => (value === null ? [] : bill));

  /** Each gives what differs, by bill. */
  const DIFFERENCES = {
    async [MIRROR]() {
      const truth = galaxy.iterateRows(FORM, mirror.source.fields);
      const { differences } = await compareTable(db, { table: TABLE, columns: mirror.columns, key: 'id' }, truth);
      return new Map(differences.map((words) => [billOfLine.get(/row (\d+)/.exec(words)?.[1]), words]));
    },
    async [WRITEBACK]() {
      const bills = galaxy.rows(FORM, ['FID', 'FBillNo', 'FDocumentStatus', 'FCancelStatus']);
      const due = bills.filter((bill) => bill.FDocumentStatus === 'C' && bill.FCancelStatus === 'A');
      const numbers = new Map(due.map(({ FID, FBillNo }) => [FID, FBillNo]));
      const wrong = storeRows().filter(([bill, value]) =>
        numbers.has(bill) ? value !== numbers.get(bill) : value !== null && !forgotten[WRITEBACK].has(bill),
      );
      return new Map(wrong.map(([bill, value]) => [bill, `its row holds ${value}, not ${numbers.get(bill) ?? null}`]));
    },
  };

  function objectTo(differences, excused, when: string) {
    for (const [bill, words] of differences) if (!excused.has(bill)) object(`${when}, bill ${bill} differs: ${words}`);
  }

  const wasHiddenSince = (time: number) => hiddenUntil >= time;
  const isUndisturbedSince = (time: number) => restoredAt < time && !wasHiddenSince(time);

  function judgeVerdict(strategy: string, { kind, verdict, counts }, startedAt: number, differences) {
    const about = `The ${kind} of ${strategy} said "${verdict.summary}"`;
    const changed = dues[strategy].changedSince(startedAt);
    judged[verdict.outcome]++;
    if (verdict.outcome === 'equal' && strategy === MIRROR && hiddenFrom < startedAt && hiddenUntil === Infinity) {
      object(`${about}, though part of the form was hidden from it.`);
    }
    if (!isUndisturbedSince(startedAt)) return;
    if (verdict.outcome === 'differs' && differences.size + changed.size + forgotten[WRITEBACK].size === 0) {
      object(`${about}, though nothing differs.`);
    }
    // A doubt, such as overdue syncs, must not hide what a verify could see.
    if (verdict.outcome === 'differs' || (verdict.outcome === 'unproven' && kind !== 'verify')) return;
    // A verify passes a change that the next sync will bring, but must say that it met some.
    const awaitsSync = [...stampedAt].flatMap(([bill, at]) => (at >= syncedFrom || strategy !== MIRROR ? bill : []));
    objectTo(differences, new Set([...changed, ...(kind === 'verify' && counts.unsynced ? awaitsSync : [])]), about);
  }

  /** Real deletions that the guard holds wait for a person, but only as differences that everyone can see. */
  async function noteHeld(strategy: string, job: string) {
    world.askToAllowDeletes(strategy);
    const held = await sql('SELECT bill FROM kdflow_open_difference WHERE job = ?', [job]);
    for (const { bill } of held) dues[strategy].note(bill, 'reconcile');
  }

  /** A stated limit: a permission that hides only a bill or two of a write-back passes for their deletion. */
  function noteFewHidden(differences, { removed = 0 }) {
    const excused = dues[WRITEBACK].excused();
    const cleared = [...differences.keys()].filter((bill) => !excused.has(bill) && !filledBills().includes(bill));
    if (cleared.length <= Math.min(removed, 2)) for (const bill of cleared) dues[WRITEBACK].note(bill, 'count');
  }

  async function judgeJob(strategy: string, { checkpoint, askedAt }, run, fault) {
    const { kind, outcome, summary } = run;
    const { startedAt = askedAt } = checkpoint ?? {};
    judged.jobs++;
    world.log(`${strategy}: the ${kind} is ${outcome}`, undefined, summary);
    // A restore can bring back the note that a field is lost. The job then reads without it, and must fail.
    const hadStaleNote = fault?.kind === 'FieldLost' && restoredAt >= startedAt && wasHiddenSince(0);
    if (outcome !== 'done' && !hadStaleNote && !(GUARDS.includes(fault?.kind) && wasHiddenSince(startedAt))) {
      if (fault?.kind === 'RemovalRefused') await noteHeld(strategy, run.job);
      else object(`The ${kind} of ${strategy} failed: ${summary}`);
    }
    if (strategy === PUSH) return;

    if (outcome === 'done' && isUndisturbedSince(startedAt)) {
      dues[strategy].settle(kind, startedAt);
      if (strategy === MIRROR && (kind === 'sync' || kind === 'backfill')) {
        syncedFrom =
          Math.min(clocks.of('kingdee') - (clocks.now - startedAt), world.kingdeeClockAt(startedAt)) - 60_000;
      }
    }
    if (!dues[strategy].isLoaded()) return;
    const differences = await DIFFERENCES[strategy]();
    if (strategy === WRITEBACK && wasHiddenSince(startedAt)) noteFewHidden(differences, run.counts);
    objectTo(differences, dues[strategy].excused(), `After the ${kind} of ${strategy}`);
    if (run.verdict) judgeVerdict(strategy, run, startedAt, differences);
    if (strategy === MIRROR) for (const problem of await follower.check(editedByHand)) object(problem);
  }

  async function stateOfTargets() {
    const tables = [TABLE, 'kdflow_standing', 'kdflow_journal', 'kdflow_dead_letter', 'kdflow_open_difference'];
    return JSON.stringify([await sql(`CHECKSUM TABLE ${tables}`), storeRows().filter(([, value]) => value)]);
  }

  return {
    problems,
    judged,
    object,
    isLoaded: (strategy: string) => dues[strategy].isLoaded(),
    afterJob: (strategy, job, run, fault) => turn(() => judgeJob(strategy, job, run, fault)),

    noteChange({ kind, id }) {
      const movesNoDate = kind === 'delete' || kind === 'unaudit';
      // An audit that is taken back leaves no date, and only a status that is counted now and then.
      dues[MIRROR].note(id, kind === 'unaudit' && audited.has(id) ? 'reconcile' : movesNoDate ? 'count' : 'date');
      dues[WRITEBACK].note(id, movesNoDate || kind === 'void' ? 'count' : 'date');
      if (kind === 'audit') audited.add(id);
      if (!movesNoDate) stampedAt.set(id, Math.max(clocks.of('kingdee'), stampedAt.get(id) ?? 0));
      meetNewBills();
    },
    noteEditByHand(bill: string, line: string) {
      dues[MIRROR].note(bill, 'reconcile');
      editedByHand.add(line);
    },
    noteHidden() {
      [hiddenFrom, hiddenUntil] = [clocks.now, Infinity];
    },
    noteShown(foundBy) {
      hiddenUntil = clocks.now;
      dues[MIRROR].leaveOpenTo(foundBy);
      dues[WRITEBACK].leaveOpenTo('reconcile');
    },
    largestOrganisation() {
      const all = galaxy.rows(FORM, ['FStockOrgID.FNumber']).map((row) => row['FStockOrgID.FNumber']);
      const billsOf = (organisation) => all.filter((other) => other === organisation).length;
      return all.toSorted((a, b) => billsOf(b) - billsOf(a))[0];
    },

    /** Returns what to call when the hub has been put back to how it is now. */
    backUp() {
      const [putBack, synced] = [Object.values(dues).map((one) => one.backUp()), syncedFrom];
      return async () => {
        [restoredAt, syncedFrom] = [clocks.now, synced];
        putBack.forEach((one) => one());
        follower.startAgain();
        const known = async (query: string) => (await sql(query)).map(({ bill }) => bill);
        const stamped = await known('SELECT bill FROM kdflow_stamp');
        const pushed = await known('SELECT bill FROM kdflow_pushed WHERE NOT is_removal');
        for (const bill of filledBills()) if (!stamped.includes(bill)) forgotten[WRITEBACK].add(bill);
        for (const { id } of receiver.bills()) if (!pushed.includes(id)) forgotten[PUSH].add(id);
      };
    },

    /** A repair would put right what the job has lost, so the table is judged before each. */
    async beforeActivity({ strategy, checkpoint }, name: string, [pass]) {
      if (name !== 'writeBatch' || pass.write !== 'repair' || strategy === PUSH) return;
      const { startedAt } = checkpoint;
      const hasCaughtUp = ['sync', 'backfill'].includes(pass.request.kind) && isUndisturbedSince(startedAt);
      if (!hasCaughtUp && !dues[strategy].isLoaded()) return;
      const excused = dues[strategy].excused(hasCaughtUp ? startedAt : 0);
      // The job has seen these go, and they wait for the guard.
      for (const { bill } of await sql('SELECT bill FROM kdflow_removal WHERE job = ?', [pass.job])) excused.add(bill);
      objectTo(await DIFFERENCES[strategy](), excused, `Before a repair by the ${pass.request.kind} of ${strategy}`);
    },

    /** An activity of a slice that is over must change nothing. */
    async watchLate({ name, args: [pass] }, run) {
      const id = `${config.temporal.taskQueue}-${pass.strategy}`;
      const newer = await sql('SELECT 1 FROM kdflow_epoch WHERE strategy = ? AND epoch > ?', [id, pass.epoch ?? null]);
      if (newer.length === 0) return run();
      const before = await stateOfTargets();
      await run();
      judged.late++;
      if ((await stateOfTargets()) !== before)
        object(`A late ${name} of ${pass.strategy} wrote after a newer slice began.`);
    },

    seeMessage(id: string, body: string) {
      if (!bodies.has(id)) bodies.set(id, body);
      if (bodies.get(id) !== body && restoredAt < 0) object(`Two different messages had the id ${id}.`);
    },
    /** What Temporal would keep. */
    seeHistory(payloads: unknown) {
      const text = JSON.stringify(payloads);
      const secrets = [galaxy.credentials.appSecret, receiver.secret, store.password, config.hub.password];
      if (text.includes(A_CELL)) object(`A cell reached Temporal: ${text.slice(0, 300)}`);
      if (secrets.some((secret) => secret?.length > 8 && text.includes(secret))) object('A secret reached Temporal.');
    },

    /** After a push's job, during which the table stood still. */
    async judgeReceiver() {
      const spell = (row) => JSON.stringify(PUSHED.map((column) => row[column]));
      const rows = (await sql(`SELECT * FROM ${TABLE} ORDER BY id`)).map(plain);
      const held = new Map(
        receiver
          .bills()
          .map(({ id, header, lines }) => [id, lines.map((line) => spell({ ...header, ...line })).sort()]),
      );
      const lettered = await sql('SELECT bill FROM kdflow_dead_letter WHERE strategy = ? AND closed_at IS NULL', [
        `${config.temporal.taskQueue}-${PUSH}`,
      ]);
      for (const bill of new Set([...rows.map(({ FID }) => FID), ...held.keys()])) {
        const own = rows.filter(({ FID }) => FID === bill);
        if (own.length === 0 ? forgotten[PUSH].has(bill) : own.some(({ id }) => editedByHand.has(id))) continue;
        // Lines that the guard holds keep their old header, and a bill with two headers is a dead letter.
        const headers = new Set(own.map((row) => String([row.FDocumentStatus, row.FNOTE])));
        if (headers.size > 1 && lettered.some((letter) => letter.bill === bill)) continue;
        const [want, got] = [String(own.map(spell).sort()), String(held.get(bill) ?? [])];
        if (want !== got) object(`The receiver holds bill ${bill} as ${got || 'removed'}, not ${want || 'removed'}`);
      }
    },

    /** Once nothing changes or fails any more, and every strategy has reconciled. */
    async judgeEnd() {
      for (const strategy of [MIRROR, WRITEBACK]) objectTo(await DIFFERENCES[strategy](), new Set(), 'In the end');
      const values = new Map();
      for (const entry of await sql('SELECT * FROM kdflow_ledger ORDER BY id')) {
        const { row_key: key, old_value: old, new_value: value, state } = entry;
        const follows = restoredAt >= 0 || (values.get(key) ?? null) === old;
        if (state === 'intended' || !follows)
          object(`The ledger's entry for row ${key} is ${state}, from ${old} to ${value}.`);
        values.set(key, value);
      }
      for (const { FID, [NUMBER_COLUMN]: value } of restoredAt < 0 ? store.data.rows(STORE_TABLE) : []) {
        if ((values.get(String(FID)) ?? null) !== value)
          object(`The ledger does not say that row ${FID} holds ${value}.`);
      }
    },
  };
}
