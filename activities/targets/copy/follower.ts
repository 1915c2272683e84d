// Which bills a copy must read: those that changed in the hub, or all of them once it may have missed something.
import { goesByJournal } from '../../../strategies/load/copies.js';
import type { Copy } from '../../../strategies/model.js';
import { notices } from '../../contract/catalogue/notices.js';
import type { Window } from '../../contract/ranges.js';
import { rowsForLists } from '../../databases/mysql/statements.js';
import { addSuspects, suspectAll } from '../../hub/bill-lists.js';
import { billsWithOtherDigests } from '../../hub/copied.js';
import { billsWithLetters } from '../../hub/dead-letters.js';
import { raiseNotice } from '../../hub/notices.js';
import { billsPushed } from '../../hub/pushed.js';
import { outdateSavedChanges } from '../../hub/saved-rows.js';
import { changeTargetState, type Copied } from '../../hub/target-state.js';
import { billsLeftOver } from '../../hub/unsettled.js';
import { billsInDoubt } from '../../hub/waiting-letters.js';
import { findChangedBills } from '../../journal/follow/cursor.js';
import { inPages } from '../../runtime/collections.js';
import { Fault } from '../../runtime/fault.js';
import type { Following, Survey } from '../follower.js';
import { NO_KEY } from '../mysql/table.js';
import type { CopyDatabase, CopySession, Summary } from './database.js';
import { billsInWindow, copiedAs, datesOf, readOriginal } from './original.js';
import { spelled } from '../mysql/values.js';
import type { CopyLayout } from './rows.js';
import { digestOfRow, isOfOwnView } from './source.js';
import { planTable } from './table-plan.js';
import type { CopyTarget } from './target.js';

const BILLS_AT_ONCE = 10_000;
const REFUSALS_TRIED = 500;
const LARGE = { rows: 20_000, summarisedEvery: 5 * 60_000 };

/** The bills that the copy holds in a window. If it lacks the window's dates, that is all of them. */
export async function* billsInCopy(
  db: CopyDatabase,
  { original, table, types, bill }: CopyLayout,
  window: Window,
  signal?: AbortSignal,
): AsyncGenerator<string[]> {
  const dates = datesOf(original, window)
    .flatMap((date) => table.columns[original.columns.indexOf(copiedAs(original.columns, date)!)] ?? [])
    .filter(({ capacity }) => capacity.family !== 'text');
  for (const column of dates.length > 0 ? dates : [undefined]) {
    const period = column && { column, from: window.from, to: window.to };
    const list = (limit: number, after?: string): Promise<string[]> =>
      db.transaction((tx) => tx.listBills(table, { limit, after, period }), { signal });
    for await (const keys of inPages(BILLS_AT_ONCE, list)) yield keys.map((key) => spelled(key, types[bill]!)!);
  }
  if ((await db.transaction((tx) => tx.keysWithoutBill(table), { signal })).length > 0) yield [NO_KEY];
}

/** It reads the whole table. So in a large one, the syncs that a busy mirror sets off do it only now and then. */
function mustSummarise({ request, applied: { targetState, readAt } }: Following): boolean {
  const { rows = 0, summarisedAt = 0 } = targetState.copied ?? {};
  return !request.light || rows < LARGE.rows || Math.abs(readAt - summarisedAt) > LARGE.summarisedEvery;
}

const isAsLeft = (left: Copied, now: Pick<Copied, 'rows' | 'sum' | 'writes'>): boolean =>
  left.rows === now.rows && left.sum === now.sum && left.writes === now.writes && left.writesSeen <= left.writes;

export async function surveyCopy(copy: Copy, following: Following): Promise<Survey> {
  const { systems, hub, signal, scope, applied, request, mirrors, movesCursor, view, fenced } = following;
  const { cursor, filledRevision } = applied.targetState;
  // Until then the copy is the newer of the two.
  const restored = mirrors.find(({ targetState }) => targetState.isBehindRestore);
  if (restored) throw new Fault('Waiting', `The hub was restored. Waiting for ${restored.definition.name} to sync.`);

  const db = await systems.copyDatabase(copy.to);
  const original = await readOriginal(hub, systems.config, copy);
  // Outside the hub's transaction, so that a database that does not answer keeps none of the hub's connections.
  const plan = await planTable(db, systems.config, copy, original, signal);
  if (plan.problems.length > 0) throw new Fault('Config', plan.problems.join(' '));
  const mayWrite = request.kind !== 'verify' && !request.dryRun;
  if (mayWrite && plan.needsRefill)
    await fenced((tx) => changeTargetState(tx, applied.id, ({ copied }) => delete copied?.followed));
  if (mayWrite) await plan.make?.();

  const journals = await Promise.all(mirrors.map(({ id }) => findChangedBills(hub, id, cursor ?? 0)));
  const { layout, copied } = await following.withTarget(async (opened, tx) => {
    const target = opened as CopyTarget;
    if (!movesCursor) return { layout: target.layout };
    const { writes } = (await target.fence()).row;
    const summarise = (session: CopySession): Promise<Summary> => session.summarise(target.layout.table);
    const found = mustSummarise(following) ? await db.transaction(summarise, { signal }) : undefined;
    const now = found && {
      rows: found.rows,
      sum: String(found.sum),
      writes,
      writesSeen: writes,
      summarisedAt: applied.readAt,
    };
    let isChanged = false;
    const { copied } = await changeTargetState(tx, applied.id, (targetState) => {
      const before = targetState.copied;
      isChanged = Boolean(before && now && !isAsLeft(before, now));
      const followed = isChanged ? undefined : before?.followed;
      targetState.copied = { ...before!, ...now, followed, following: { job: scope.job, viewsRead: view?.mark ?? '' } };
    });
    if (isChanged && filledRevision === applied.revision)
      await raiseNotice(tx, applied.id, notices.copyChanged(plan.name, copy.to), `copy changed ${scope.job}`);
    return { layout: target.layout, copied };
  });

  async function findChanges(): Promise<string[] | undefined> {
    if (request.kind !== 'sync' || copied?.followed === undefined) return undefined;
    const retried = [billsWithLetters(scope, 'to retry'), billsInDoubt(scope, REFUSALS_TRIED), billsLeftOver(scope)];
    const { bills, gaps } = journals[0]!;
    if (goesByJournal(copy)) return Object.keys(gaps).length > 0 ? undefined : [bills, ...retried];
    const rewritten = view?.billsSince(copied.followed);
    if (rewritten) return fenced((tx) => addSuspects(tx, scope, rewritten)).then(() => retried);
    if (isOfOwnView(systems.config, copy)) await fenced((tx) => outdateSavedChanges(tx, scope));
    const rows = `SELECT ${original.bill.sql} AS bill, ${digestOfRow(original)} AS digest
      FROM ${original.table} WHERE ${original.where} AND ${original.bill.sql} IS NOT NULL`;
    return [billsWithOtherDigests(applied.id, rows), ...retried];
  }

  return {
    cursor: Math.max(...journals.map(({ end }) => end)),
    changed: await findChanges(),
    async billsNumbered(tx, numbers) {
      const { number, bill, table } = original;
      const select = `SELECT DISTINCT CAST(${bill.sql} AS CHAR) AS \`key\`, ${number?.sql} AS number FROM ${table}`;
      return number ? rowsForLists(tx, numbers, (list) => `${select} WHERE ${number.sql} IN (${list})`) : [];
    },
    async suspectEveryBill(window) {
      await fenced((tx) => suspectAll(tx, scope, billsInWindow(original, window)));
      if (movesCursor && !goesByJournal(copy)) await fenced((tx) => suspectAll(tx, scope, billsPushed(applied.id)));
      for await (const keys of billsInCopy(db, layout, window, signal))
        await fenced((tx) => addSuspects(tx, scope, keys));
    },
  };
}
