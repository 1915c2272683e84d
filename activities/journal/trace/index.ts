// `kdflow trace`: one bill in Kingdee now, in the target now, why they differ, and its past.
import type { Mirror, Strategy, Writeback } from '../../../strategies/model.js';
import { ofTraces } from '../../contract/catalogue/refusals.js';
import { showZonedTime, zoneOf } from '../../contract/times.js';
import { billsOnceNumbered, entriesOfBills, latestGap, type Cells, type Entry } from '../store.js';
import { asApplied, followsMirror, requireApplied, type AppliedStrategy } from '../../hub/strategies.js';
import type { Session } from '../../databases/mysql/database.js';
import { Fault, refusal } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { stepsOf, type Systems } from '../../systems.js';
import { openTarget } from '../../targets/index.js';
import { layoutOf, requireShape } from '../../targets/mysql/layout.js';
import { rewind, rowsOf, withoutRepairs } from '../follow/rewind.js';
import { wholeRows } from '../../targets/mysql/whole-rows.js';
import { billsOnceWritten, entriesOfBill, type LedgerEntry } from '../../targets/writeback/ledger.js';
import { compareNow, findInKingdee, type Now } from './now.js';
import { findPeople, type People } from './people.js';

export interface TracedBill extends Now {
  id: string;
  step: string;
  /** A mirror's rows: now, or at the time that was asked for. */
  rows?: Cells[];
  past: Entry[];
  writebacks: LedgerEntry[];
}

export interface Trace {
  /** Epoch milliseconds. Changes before this are not on record. */
  journalFrom?: number;
  /** Why Kingdee could not be asked. The past is shown all the same. */
  unasked?: string;
  /** Several, if a number has been given to one bill after another. */
  bills: TracedBill[];
}

interface Tracing {
  systems: Systems;
  strategy: Mirror | Writeback;
  applied: AppliedStrategy;
  tx: Session;
  /** Does nothing for a trace without Kingdee, or once Kingdee has failed. */
  ask: <T>(question: () => Promise<T>) => Promise<T | undefined>;
}

export interface TraceOptions {
  /** In epoch milliseconds. Kingdee is not asked about the past. */
  asOf?: number;
  /** Gives only what the hub knows. */
  withoutKingdee?: boolean;
}

/**
 * What someone may have meant, with the plainest last. A Chinese keyboard gives full-width letters and digits, and a
 * number that is pasted may have spaces and invisible characters inside.
 */
export function spellingsOf(typed: string): string[] {
  const plain = typed.normalize('NFKC').replace(/[\s\p{C}\p{Default_Ignorable_Code_Point}]/gu, '');
  return [...new Set([plain.toUpperCase(), plain, typed.normalize('NFKC'), typed])].reverse();
}

/** `typed` is a bill's number, or else its id. */
export async function traceBill(
  systems: Systems,
  { name }: Strategy,
  typed: string,
  options: TraceOptions = {},
): Promise<Trace> {
  const { asOf, withoutKingdee = Boolean(asOf) } = options;
  const applied = await requireApplied(systems.hub, systems.config, name);
  const strategy = asApplied(systems.config, applied);
  if (strategy.kind === 'keep-alive') throw refusal(ofTraces.noBills(name));
  if (followsMirror(strategy))
    throw refusal(ofTraces.follower(name, strategy.mirror), `Trace its mirror: kdflow trace ${strategy.mirror} BILL`);
  if (asOf && strategy.kind !== 'mirror') throw refusal(ofTraces.noPast);

  // Traces that wait for Kingdee must leave a connection for those that do not.
  return systems.hub.lane(withoutKingdee ? name : `the traces of ${name}`).transaction(async (tx) => {
    // Rows and entries must be of one moment, and a write adds its entries under this lock.
    if (asOf) await tx.rows('SELECT 1 FROM kdflow_journal_end WHERE strategy = ? LOCK IN SHARE MODE', [applied.id]);
    const journalFrom = strategy.kind === 'mirror' ? (await latestGap(tx, applied.id))?.seenAt : undefined;
    if (asOf && journalFrom && asOf <= journalFrom) {
      const start = showZonedTime(journalFrom, zoneOf(systems.config, [strategy]));
      throw refusal(ofTraces.tooEarly(name, start));
    }
    let unasked: string | undefined;
    async function ask<T>(question: () => Promise<T>): Promise<T | undefined> {
      const answer = withoutKingdee || unasked ? undefined : await orFault(question());
      if (!(answer instanceof Fault)) return answer;
      unasked = answer.message;
      return undefined;
    }
    const bills: TracedBill[] = [];
    for (const step of stepsOf(strategy).keys())
      bills.push(...(await traceStep({ systems, strategy, applied, tx, ask }, step, typed, asOf)));
    return { journalFrom, unasked, bills };
  });
}

/** What a mirror's table and journal say, as the mirror was applied. It asks nothing of this process's config. */
export function traceInTable(
  systems: Systems,
  applied: AppliedStrategy,
  tx: Session,
  typed: string,
): Promise<TracedBill[]> {
  const strategy = applied.definition as Mirror;
  return traceStep({ systems, strategy, applied, tx, ask: () => Promise.resolve(undefined) }, 0, typed);
}

async function traceStep(tracing: Tracing, step: number, typed: string, asOf?: number): Promise<TracedBill[]> {
  const { systems, strategy, applied, tx, ask } = tracing;
  const absentFields = Object.keys(applied.targetState.absent ?? {});
  const signal = new AbortController().signal;
  const target = await openTarget(systems, strategy, step, {
    tx,
    strategy: applied.id,
    job: '',
    signal,
    absentFields,
    readOnly: true,
  });
  const stepName = stepsOf(strategy)[step]!;
  const asking = { ...tracing, step, target };

  const spellings = spellingsOf(typed);
  const known = [...(await target.billsNumbered(spellings)), ...(await billsOnceNumbered(tx, applied.id, spellings))];
  const ids = new Set([
    ...known.map(({ key }) => key),
    ...(await billsOnceWritten(tx, applied.id, stepName, typed)),
    ...((await ask(() => findInKingdee(asking, spellings))) ?? []),
  ]);

  const bills: TracedBill[] = [];
  for (const id of ids.size > 0 ? ids : [typed]) {
    const past = (await entriesOfBills(tx, applied.id, [id])).get(id)!;
    const rows = strategy.kind === 'mirror' ? await rowsAt(tracing, strategy, id, past, asOf) : undefined;
    const now: Now = (await ask(() => compareNow(asking, id))) ?? { differences: [] };
    const numbers = [typed, now.number, ...past.flatMap(({ billNumber, formerNumber }) => [billNumber, formerNumber])];
    const writebacks = await entriesOfBill(
      tx,
      id,
      numbers.filter((number) => typeof number === 'string'),
    );
    // Of a bill that has gone, its removal has the last row.
    const last = rows?.[0] ?? (asOf ? undefined : past.findLast(({ action }) => action === 'removed')?.old);
    const people = strategy.kind === 'mirror' && last && !now.kingdee?.length ? await peopleIn(strategy, last) : {};
    const bill: TracedBill = { id, step: stepName, ...people, ...now, rows, past, writebacks };
    if (ids.size > 0 || past.length > 0 || rows?.length || bill.kingdee?.length) bills.push(bill);
  }
  return bills;
}

function peopleIn({ columns }: Mirror, row: Cells): Promise<People> {
  const plain = columns.filter(({ codeMap, lookup }) => !codeMap && !lookup);
  return findPeople(Object.fromEntries(plain.map(({ name, from }) => [from, row[name] ?? null])));
}

async function rowsAt(
  { tx, applied }: Tracing,
  mirror: Mirror,
  id: string,
  past: Entry[],
  asOf = Infinity,
): Promise<Cells[]> {
  const shape = await requireShape(tx, mirror);
  const layout = layoutOf(mirror, shape);
  const now = rowsOf(await wholeRows(tx, mirror, shape, layout).ofBills([id]));
  const then = rewind(now, withoutRepairs(past.filter(({ seenAt }) => seenAt >= asOf)));
  // The journal knows nothing of the user's own columns, or of one before it was filled.
  const { filledAt = {} } = applied.targetState;
  const columns = layout.columns
    .map(({ name }) => name)
    .filter((name) => !(name in filledAt) || (filledAt[name] ?? Infinity) <= asOf);
  const keys = [...then.keys()].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return keys.map((key) => Object.fromEntries(columns.map((column) => [column, then.get(key)![column] ?? null])));
}
