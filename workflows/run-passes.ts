// Runs a job's passes from its checkpoint: open, then fetch, map and write for each batch, then close.
// Nothing here knows of Temporal, so tests run jobs on the real activities without it.
import { sumCounts } from '../activities/contract/counts.js';
import type { JobRequest, Plan } from '../activities/contract/jobs.js';
import {
  newCheckpoint,
  type Checkpoint,
  type Fetched,
  type PassInput,
  type PassResult,
  type ScanProgress,
} from '../activities/contract/passes.js';
import { capitalised, plural } from '../activities/contract/words.js';
import type { PassActivities } from '../activities/index.js';
import { ACTIONS } from './jobs/actions.js';
import { jobFor } from './jobs/index.js';
import type { JobPass, Step } from './jobs/job.js';
import { earliest } from './jobs/shared.js';

export interface SliceInput {
  strategy: string;
  job: string;
  epoch: number;
  request: JobRequest;
  plan: Plan;
  checkpoint: Checkpoint;
}

export interface Host {
  /**
   * `summary` is what the Temporal UI shows. A quick activity needs no trip through Temporal. With a `queue`, it runs
   * on that one worker.
   */
  activities(summary: string, quick?: boolean, queue?: string): PassActivities;
  /** Asked before each pass and each batch. */
  shouldStop(): boolean;
  onProgress(): void;
  /** How many batches this slice has written. */
  written: number;
}

/** Unwinds a job's function when its slice ends first. */
class Suspended extends Error {}

/** In full batches. One takes several times the memory once it is mapped, so the others wait as they were fetched. */
const BATCHES_MAPPED_AT_ONCE = 2;
/** The largest first batch, as a share of a full one. Larger ones would be cut off by time, and so end together. */
const FIRST_BATCHES = 0.75;

type Range = ScanProgress['ranges'][number];

/** Moves the checkpoint on until the job or its step ends, or the host stops it. */
export async function runPasses(input: SliceInput, host: Host): Promise<void> {
  const { strategy, job, epoch, request, plan, checkpoint } = input;
  const doneBefore = checkpoint.done.length;
  let position = 0;

  async function pass(step: number, definition: JobPass): Promise<PassResult> {
    const { title, write, keepOnRestart } = definition;
    const done = checkpoint.done[position++];
    if (done?.title === title && done.step === step) return done.result;
    if (done || (checkpoint.scan && checkpoint.pass?.title !== title)) {
      // Another version of kdflow made the checkpoint, with other passes.
      const fresh = newCheckpoint(plan.revision, plan.watermark, checkpoint.rounds + 1);
      Object.assign(checkpoint, { pass: undefined, scan: undefined, loads: undefined }, fresh);
      throw new Suspended();
    }

    const changesStep = step !== checkpoint.step;
    if (changesStep || (definition.newLists && !checkpoint.scan)) checkpoint.round = ++checkpoint.rounds;
    const loaded = title === 'load' && checkpoint.loads?.find((load) => load.step === step);
    if (loaded) Object.assign(checkpoint, loaded, { loads: checkpoint.loads!.filter((load) => load !== loaded) });
    Object.assign(checkpoint, { step, pass: { title, write } });
    // Each step has slices of its own.
    if (host.shouldStop() || (changesStep && checkpoint.done.length > doneBefore)) throw new Suspended();
    host.onProgress();

    const first = !checkpoint.done.some((earlier) => earlier.step === step && earlier.readBills);
    const [{ round }, urgent] = [checkpoint, request.kind === 'sync'];
    const result = await run(
      { request, ...definition, strategy, job, epoch, step, round, first, urgent },
      checkpoint,
      host,
    );
    checkpoint.done.push({ title, keepOnRestart, readBills: definition.select !== undefined, step, round, result });
    checkpoint.scan = undefined;
    return result;
  }

  const steps = plan.steps.map((_, step): Step => ({
    pass: (definition) => pass(step, definition),
    do: (action, given) => pass(step, { ...ACTIONS[action], ...given }),
  }));
  try {
    await jobFor(request, plan)({ request, plan, watermark: checkpoint.watermark, steps, ...steps.at(-1)! });
    checkpoint.finished = true;
  } catch (error) {
    if (!(error instanceof Suspended)) throw error;
  }
}

async function run(pass: PassInput, checkpoint: Checkpoint, host: Host): Promise<PassResult> {
  const title = capitalised(pass.title);
  if (pass.select) {
    // Only splitting Kingdee's keys takes long enough to be worth a trip through Temporal.
    const opener = host.activities(`${title}: prepare`, pass.select !== 'requested' && !pass.keyScan?.split);
    const open = (input: PassInput) => opener.openPass(input);
    checkpoint.scan ??= { ...(await counted(host, pass, 'open', open)), rows: 0, elapsed: 0 };
    await scanRanges(pass, checkpoint, checkpoint.scan, host);
  }

  const { rows = 0, clock } = checkpoint.scan ?? {};
  const window = pass.window ?? checkpoint.scan?.window ?? {};
  const totals = {
    window,
    rows,
    clock,
    counts: checkpoint.counts,
    startedAt: checkpoint.startedAt,
    batches: host.written,
    wrote: checkpoint.wroteIn === pass.step,
  };
  const closer = host.activities(pass.select ? `${title}: check` : title, pass.quick ?? !(pass.checks ?? pass.actions));
  const close = (input: PassInput) => closer.closePass(input, totals);
  const { counts, notes = [], verdict, ...result } = await counted(host, pass, 'close', close);
  checkpoint.counts = sumCounts(checkpoint.counts, counts);
  checkpoint.notes = [...new Set([...checkpoint.notes, ...notes])];
  checkpoint.verdict = verdict;
  return { ...result, window, clock, rows, different: checkpoint.counts.different ?? 0 };
}

/** Suspects and notes are written with no batch. Unless these count too, a hub that has lost them goes unnoticed. */
async function counted<T>(
  host: Host,
  pass: PassInput,
  name: string,
  activity: (pass: PassInput) => Promise<T>,
): Promise<T> {
  const result = await activity({ ...pass, countAs: `${name} ${host.written}` });
  host.written += 1;
  return result;
}

/** Reads the ranges in parallel. When one fails, the others stop at their next batch. */
async function scanRanges(pass: PassInput, checkpoint: Checkpoint, scan: ScanProgress, host: Host): Promise<void> {
  const title = capitalised(pass.title);
  const failures: unknown[] = [];
  const noteFailure = (error: unknown): false => (failures.push(error), false);
  let timedAt = Date.now();
  // Batches are held in memory, so when Kingdee is faster than the target, fetches wait.
  const room = limitTo(Math.max(scan.ranges.length, BATCHES_MAPPED_AT_ONCE + 1) * scan.batchRows);
  const writers = limitTo(BATCHES_MAPPED_AT_ONCE * scan.batchRows);

  /** Each fetch overlaps the map and write of the batch before it. */
  async function scanRange(range: Range, index: number): Promise<void> {
    let { after, rows: read = 0, done } = range;
    let committed = Promise.resolve(true);
    let isTargetSlower = false;
    while (!done) {
      const from = after === undefined ? 'from the start' : `after key ${encodeURIComponent(after)}`;
      const portion = { after, upTo: range.upTo, rows: batchSize(scan, index, read, isTargetSlower) };
      const free = await room(portion.rows);
      const ask = (input: PassInput) =>
        host.activities(`${title}: fetch ${from}`).fetchBatch(input, scan.window, portion);
      const fetch = () => (pass.write ? ask(pass) : counted(host, pass, `range ${index}`, ask));
      const fetched = failures.length === 0 && !host.shouldStop() && (await fetch().catch(noteFailure));
      isTargetSlower = (range.rows ?? 0) < read;
      if (!fetched || !(await committed)) {
        free();
        break;
      }
      committed = commit(range, fetched).catch(noteFailure).finally(free);
      after = fetched.after ?? after;
      read += fetched.rows;
      done = fetched.done;
    }
    await committed;
  }

  /** Saves a trip through Temporal, if the workflow's own worker holds the batch. A map writes nothing. */
  async function mapHere(batch: string, rows: number): Promise<boolean> {
    const here = host.activities(`${title}: map ${plural(rows, 'row')}`, true);
    return here.mapBatch(pass, batch, true).catch(() => false);
  }

  /** The cursor moves only after the write has committed. */
  async function commit(range: Range, { batch, queue, rows, after, done, clock }: Fetched): Promise<true> {
    if (batch) {
      const toDo = (verb: string) => host.activities(`${title}: ${verb} ${plural(rows, 'row')}`, false, queue);
      const verb = pass.write === 'write' || pass.write === 'repair' ? 'write' : 'compare';
      const free = await writers(Math.min(rows, scan.batchRows));
      const counts = await mapHere(batch, rows)
        .then((isMapped) => isMapped || toDo('map').mapBatch(pass, batch))
        .then(() => toDo(verb).writeBatch(pass, batch))
        .finally(free);
      checkpoint.counts = sumCounts(checkpoint.counts, counts);
      if (counts.written) checkpoint.wroteIn = pass.step;
      host.written += 1;
    }
    Object.assign(range, { after: after ?? range.after, done, rows: (range.rows ?? 0) + rows });
    scan.rows += rows;
    scan.clock = earliest([scan.clock, clock]);
    scan.elapsed += Date.now() - timedAt;
    timedAt = Date.now();
    checkpoint.batches += 1;
    host.onProgress();
    return true;
  }

  await Promise.all(scan.ranges.map(scanRange));
  if (failures.length > 0) throw failures[0];
  if (scan.ranges.some(({ done }) => !done)) throw new Suspended();
}

/** Hands out shares of a whole in the order asked for. Each comes as the function that gives it back. */
function limitTo(vacant: number): (share: number) => Promise<() => void> {
  const waiting: { share: number; admit: () => void }[] = [];
  function serve(freed = 0): void {
    for (vacant += freed; waiting[0] && waiting[0].share <= vacant;) {
      vacant -= waiting[0].share;
      waiting.shift()!.admit();
    }
  }
  return (share) =>
    new Promise((resolve) => {
      waiting.push({ share, admit: () => resolve(() => serve(share)) });
      serve();
    });
}

/**
 * How many rows a range's next batch should have, once `read` of them have been fetched. The ranges start with
 * batches of different sizes, so that they do not all write at once. They end with small ones, since Kingdee idles
 * while the last are written. Where fetches already wait for writes, small batches would only add to Temporal's work.
 */
function batchSize(scan: ScanProgress, range: number, read: number, isTargetSlower: boolean): number {
  const { batchRows, expected, ranges } = scan;
  // Past the end that was expected, they grow again.
  const left = expected === undefined || isTargetSlower ? Infinity : Math.abs(expected / ranges.length - read);
  const full = read === 0 && ranges.length > 1 ? (FIRST_BATCHES * batchRows * (range + 1)) / ranges.length : batchRows;
  const least = batchRows / 10;
  // The last has room to spare, or a few rows would be left for one more.
  return Math.ceil(left < 1.5 * least ? 2 * least : Math.max(Math.min(full, left / 2), least));
}
