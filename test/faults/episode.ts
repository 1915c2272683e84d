// One episode: a new tenant is loaded, and goes on changing, while faults strike a mirror, its push, its copy and a write-back.
import { createHash } from 'node:crypto';
import { together } from '../../activities/runtime/together.js';
import { DATED_CHANGES } from '../../sandbox/galaxy/index.js';
import { Random } from '../../sandbox/galaxy/random.js';
import { backUp, backUpPostgres } from '../support/backup.js';
import { CALL_TIMEOUT, takeOverClocks } from './clocks.js';
import { startJudge } from './judge.js';
import { startOwner } from './owner.js';
import { PERMISSIONS } from './permissions.js';
import { renameMaterial } from './renames.js';
import { COPY, FORM, MIRROR, PUSH, TABLE, WRITEBACK } from './site.js';
import { takeTurns } from './turns.js';
import { startWorker } from './worker.js';

export const FAULTS_IN_AN_EPISODE = 100;
/** So that an episode is not spent on its first load. */
const MOST_FAULTS_IN_A_ROUND = 20;
const MANY_BILLS = 18;
const CHANGES = [...DATED_CHANGES, 'edit', 'editLine', 'audit', 'void', 'unaudit', 'delete'];
const COPY_JOBS = ['sync', 'sync', 'sync', 'sync', 'verify', 'reconcile'];
/** `change` is for each activity and each call, in a round in which Kingdee is busy. */
const CHANCE = {
  busyRound: 0.5,
  change: 0.06,
  rename: 0.15,
  renameIsMet: 0.7,
  backup: 0.015,
  permissionBack: 0.6,
  receiverMended: 0.4,
  editByHand: 0.5,
};

export async function runEpisode(site, { seed, episode, faults = FAULTS_IN_AN_EPISODE, log = undefined }) {
  const random = new Random(createHash('sha256').update(`${seed} ${episode}`).digest().readInt32BE());
  const clocks = takeOverClocks();
  const tenant = {
    seed: random.between(1, 1_000_000),
    // Within the write-back's window, and before any time that a clock is put back to.
    data: { [FORM]: { bills: 30, linesPerBill: [1, 4], fromDaysAgo: 15, toDaysAgo: 5 } },
    pageCap: random.pick([5, 12, 2000]),
  };
  const place = await site
    .begin(tenant, { pageSize: random.pick([8, 20, 500]), sessions: 1, timeout: `${CALL_TIMEOUT}ms` })
    .catch((error) => (clocks.giveBack(), Promise.reject(error)));
  const { galaxy, store, sql } = place;
  clocks.drive(galaxy);

  const struck = {};
  const trace = createHash('sha256');
  const guarded = new Set<string>();
  let [ids, changes, isBusy, isCalm] = [0, 0, false, false];
  let [backup, showAgain, storeIsUpAt] = [undefined, undefined, undefined];
  /** The followers that have had their first load. */
  let loaded = new Set<string>();
  let copyBackup;
  let [restores, meddlings, spared, failsOverIn] = [0, 0, 0, 0];

  function noteChange(made) {
    world.log(`${made.kind} ${made.id}`);
    judge.noteChange(made);
    changes++;
  }

  /** Often a bill that holds it is edited next, so that a sync meets it. */
  function rename() {
    const id = renameMaterial(world, ++changes);
    world.log(`a material of ${id} is renamed`);
    judge.noteRename();
    clocks.tick();
    if (!random.chance(CHANCE.renameIsMet)) return;
    galaxy.form(FORM).edit(id, {});
    noteChange({ kind: 'edit', id });
    clocks.tick();
  }

  function change() {
    if (random.chance(CHANCE.rename)) rename();
    const made = galaxy.churn({ forms: [FORM], kinds: CHANGES });
    noteChange(made);
    clocks.tick();
    return made;
  }

  async function takeBackup() {
    world.log('a backup is taken');
    backup = { restore: await backUp(place), known: judge.noteBackup(loaded.has(PUSH)), loaded: new Set(loaded) };
  }

  const world = {
    ...place,
    clocks,
    random,
    turn: takeTurns(random),
    /** The bills that the receiver throws on. */
    poisoned: new Set<string>(),
    newId: () => `job${++ids}`,
    /** A clock that goes back and is put right between two syncs is a stated limit, so each jumps only one way. */
    drift: random.pick([-1, -1, 1]),
    signalOwner: async (strategy, ...signal) => void owners[strategy].inbox.push(signal),
    askToAllowDeletes: (strategy: string) => void guarded.add(strategy),
    problemsOf: (strategy: string) => worker.problemsOf(strategy, owners[strategy].record()),
    wasRestored: () => restores > 0,
    stormy: () => !isCalm && faults > spared,

    /** `remark` may differ from run to run. */
    log(event: string, counts = undefined, remark = '') {
      const line = `${event} ${counts ? Object.values(counts) : ''}`;
      trace.update(line);
      log?.(`${new Date(clocks.now).toISOString().slice(11, 19)} ${line} ${remark}`);
    },
    noteStruck(name: string) {
      faults--;
      struck[name] = (struck[name] ?? 0) + 1;
      world.log(`FAULT ${name}`);
    },

    betweenCalls: () => void (isBusy && random.chance(CHANCE.change) && change()),
    async betweenActivities() {
      if (judge.problems.length > 0) throw new Objection();
      if (store.logins.length >= storeIsUpAt) store.refuseLogins();
      if (isBusy && random.chance(CHANCE.change)) change();
      if (world.stormy() && random.chance(CHANCE.backup)) await takeBackup();
      if (world.stormy() && random.chance(CHANCE.backup)) copyBackup = await backUpPostgres(place.onBi);
      if (--failsOverIn === 0 && world.stormy() && backup) {
        world.log('the replica takes over');
        await world.restore();
      }
    },

    /** Between a third and two thirds of the bills with these values, if there are enough. */
    changeMany(kind: string, header: object) {
      const bills = random.shuffled(galaxy.form(FORM).find(header));
      if (bills.length < MANY_BILLS) return false;
      for (const id of bills.slice(0, (bills.length * random.between(34, 66)) / 100)) {
        galaxy.form(FORM)[kind](id);
        noteChange({ kind, id });
      }
    },
    /** It is a bill that changes, so that there is a message to throw on. */
    poison: () => void world.poisoned.add(change().id),
    async failOver() {
      await takeBackup();
      failsOverIn = random.between(1, 3);
    },
    async restore() {
      if (!backup) return false;
      // A restore outlasts any activity, and the time by which MySQL's clock has been put back.
      await worker.runAllLate();
      clocks.now -= Math.min(clocks.ahead.hub, 0);
      await judge.aroundRestore(backup.known, backup.restore);
      [loaded, restores] = [new Set(backup.loaded), restores + 1];
      clocks.tick();
    },
    /** Someone else changes the copy's database. */
    meddle: (change) => (meddlings++, judge.aroundMeddling(change)),
    restoreCopy: async () => Boolean(copyBackup) && world.meddle(copyBackup),
    hide(name: string) {
      if (showAgain || !judge.isLoaded(MIRROR) || !judge.isLoaded(WRITEBACK)) return false;
      const { show, ...hidden } = PERMISSIONS[name](world);
      world.log(`hidden: ${name}`);
      judge.noteHidden(hidden);
      showAgain = () => (show(), judge.noteShown(), world.log('shown again'), (showAgain = undefined));
    },
    async restartStore(errors: number[]) {
      await store.restart();
      store.refuseLogins(...errors);
      storeIsUpAt = store.logins.length + random.between(1, 5);
    },
  };
  const judge = (world.judge = startJudge(world));
  const worker = (world.worker = startWorker(world));
  const owners = Object.fromEntries([MIRROR, PUSH, COPY, WRITEBACK].map((name) => [name, startOwner(world, name)]));

  /** A strategy that a restore has left without its first load gets a backfill instead. */
  const run = (strategy: string, kind: string, flags?: object) =>
    owners[strategy].request(judge.isLoaded(strategy) ? kind : 'backfill', flags);

  /** Gives the job's result if it was done, and the hub was not restored meanwhile. */
  async function follow(strategy: string, kind = 'sync') {
    const before = restores;
    const result = await owners[strategy].request(loaded.has(strategy) ? kind : 'backfill');
    if (restores !== before || result?.outcome !== 'done') return undefined;
    loaded.add(strategy);
    return result;
  }

  const push = () => (judge.notePush(), follow(PUSH));

  /** While the mirror stands still. Says whether the job was done. */
  async function copyAndJudge(asked: string) {
    const [kind, before] = [loaded.has(COPY) ? asked : 'backfill', meddlings];
    const result = await follow(COPY, kind);
    if (result && meddlings === before) await judge.judgeCopy(kind, result);
    return Boolean(result);
  }

  async function editByHand() {
    const rows = await sql(`SELECT id, FID FROM ${TABLE} ORDER BY id`);
    const { id, FID } = random.pick(rows);
    world.log(`line ${id} of ${FID} is edited by hand`);
    await judge.aroundEditByHand(id, 'FQty', () => sql(`UPDATE ${TABLE} SET FQty = FQty + 1 WHERE id = ?`, [id]));
  }

  /** What a person does when the guard has held real deletions. No permission may be lost meanwhile. */
  async function allowDeletes() {
    [isCalm, backup] = [true, undefined];
    for (const strategy of guarded) await run(strategy, 'reconcile', { allowDeletes: true });
    guarded.clear();
    isCalm = false;
  }

  async function playRound() {
    if (random.chance(CHANCE.permissionBack)) showAgain?.();
    if (random.chance(CHANCE.receiverMended)) world.poisoned.clear();
    if (!showAgain && guarded.size > 0) await allowDeletes();
    for (let count = random.between(0, 6); count > 0; count--) change();
    const kind = random.pick(['sync', 'sync', 'sync', 'sync', 'call', 'call', 'verify', 'verify', 'reconcile']);
    if (kind !== 'sync' && kind !== 'call' && judge.isLoaded(MIRROR) && random.chance(CHANCE.editByHand))
      await editByHand();
    clocks.tick();

    isBusy = random.chance(CHANCE.busyRound);
    await together(
      () => run(MIRROR, kind),
      () => random.chance(0.6) && run(WRITEBACK, random.pick(['sync', 'sync', 'call', 'verify', 'reconcile'])),
      () => loaded.has(PUSH) && random.chance(0.3) && push(),
      () => judge.isLoaded(MIRROR) && random.chance(0.4) && follow(COPY, random.pick(COPY_JOBS)),
    );
    isBusy = false;
    if (judge.isLoaded(MIRROR) && random.chance(0.6) && (await push())) await judge.judgeReceiver();
    if (judge.isLoaded(MIRROR) && random.chance(0.6)) await copyAndJudge(random.pick(COPY_JOBS));
  }

  /** The syncs are judged first, so that the reconciles hide nothing. */
  async function settle() {
    showAgain?.();
    world.poisoned.clear();
    worker.endSpells();
    store.refuseLogins();
    await world.turn(worker.runAllLate);
    clocks.tick();
    for (const kind of ['sync', 'reconcile']) {
      await together(
        () => run(MIRROR, kind),
        () => run(WRITEBACK, kind),
      );
      await allowDeletes();
    }
    if (await push()) await judge.judgeReceiver();
    else judge.object('The push did not catch up.');
    // Owners run here only when it is their turn, and the copy may have signalled the mirror.
    const afterMirrorsTurn = () => owners[MIRROR].request().then(() => copyAndJudge('sync'));
    if (!(await copyAndJudge('sync')) && !(await afterMirrorsTurn())) judge.object('The copy did not catch up.');
    await judge.judgeEnd();
  }

  try {
    while (faults > 0) {
      spared = Math.max(faults - MOST_FAULTS_IN_A_ROUND, 0);
      await playRound();
    }
    await settle();
  } catch (error) {
    if (!(error instanceof Objection)) judge.object(error.stack);
  } finally {
    store.refuseLogins();
    await worker.stop();
    await place.end();
    clocks.giveBack();
  }
  return {
    episode,
    struck,
    changes,
    ...judge.judged,
    problems: judge.problems,
    trace: trace.digest('hex').slice(0, 16),
  };
}

/** Ends an episode at its first problem. */
class Objection extends Error {}
