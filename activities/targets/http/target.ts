// An HTTP receiver as a target. It cannot be asked what it holds, so the hub remembers what it has taken.
import type { Push } from '../../../strategies/model.js';
import { nameBill } from '../../contract/words.js';
import { lettersOfBills, type Obstacle } from '../../hub/dead-letters.js';
import { billsToTestWith, noteSending, noteTaken, readPushed, type Pushed } from '../../hub/pushed.js';
import { requireApplied, strategyId } from '../../hub/strategies.js';
import { findExplainedRemovals } from '../../journal/follow/removals.js';
import { countOf } from '../../databases/mysql/database.js';
import { MICROSECONDS_NOW } from '../../databases/mysql/statements.js';
import { withoutSecrets } from '../../runtime/secrets.js';
import type { Systems } from '../../systems.js';
import { mirrorOf, readWholeBills } from '../../journal/follow/table.js';
import type { Mismatch, Target, TargetContext } from '../target.js';
import { deliver, type Outgoing } from './delivery.js';
import { contentsOf, digestOfBill, messageOf, type Content } from './messages.js';

/** A bill's next message. If the bill is as it was, that is its last one again. */
interface Next {
  content: Content;
  pushed: Pushed;
  last?: Pushed;
  obstacle?: Obstacle;
}

const NEW_BILLS_TO_TEST_WITH = 2;

export function pushTarget(
  systems: Systems,
  push: Push,
  { tx, strategy, job, signal, resend, journal }: TargetContext,
): Target<Content[]> {
  const receiver = systems.receiver(push.to);
  const mirror = mirrorOf(systems, push);
  const mirrorId = strategyId(systems.config, mirror.name);
  const hubClock = (): Promise<number> => countOf(tx, `SELECT ${MICROSECONDS_NOW}`);
  const billsOf = (some: Next[]): string[] => some.map(({ pushed }) => pushed.bill);
  const isDue = ({ pushed }: Next): boolean => pushed.takenIn === null;

  async function findNext(contents: Content[], evenIfTaken = false): Promise<Next[]> {
    const bills = contents.map(({ bill }) => bill);
    const lastOf = new Map((await readPushed(tx, strategy, 'bill', bills)).map((pushed) => [pushed.bill, pushed]));
    const now = await hubClock();
    return contents.flatMap((content): Next[] => {
      const { bill, data, obstacle } = content;
      const last = lastOf.get(bill);
      if (!data && (!last || (obstacle && last.isRemoval))) return [];
      const billNumber = data ? content.billNumber : last!.billNumber;
      const digest = digestOfBill(billNumber, content);
      const isWantedAgain = evenIfTaken && last?.takenIn && last.takenIn !== job;
      if (last?.digest === digest && !obstacle && !isWantedAgain) return [{ content, last, pushed: last }];
      const version = Math.max(now, (last?.version ?? 0) + 1);
      return [
        { content, last, obstacle, pushed: { bill, billNumber, version, digest, isRemoval: !data, takenIn: null } },
      ];
    });
  }

  const findDue = async (contents: Content[]): Promise<Next[]> => (await findNext(contents, resend)).filter(isDue);

  /** The removals that must wait for the guard. One that was sent before has passed it. */
  async function findLosses(due: Next[]): Promise<Set<Next>> {
    const leaving = due.filter(({ pushed, last, obstacle }) => pushed.isRemoval && !last!.isRemoval && !obstacle);
    if (leaving.length === 0) return new Set();
    const applied = await requireApplied(tx, systems.config, push.name);
    const explained = await findExplainedRemovals(tx, mirrorId, applied, billsOf(leaving));
    return new Set(leaving.filter(({ pushed }) => !explained.has(pushed.bill)));
  }

  /** Bills that have changed since the job listed its own, or else one that the receiver has, under the same id. */
  async function findTests(): Promise<Next[]> {
    const { changed, taken } = await billsToTestWith(tx, strategy, mirrorId, job);
    const read = async (bills: string[]): Promise<Next[]> =>
      (await findNext(contentsOf(push, mirror, await readWholeBills(tx, mirrorId, mirror, push, bills)))).filter(
        ({ content, obstacle }) => content.data && !obstacle,
      );
    return [
      ...(await read(changed)).filter(isDue).slice(0, NEW_BILLS_TO_TEST_WITH),
      ...(await read(taken)).filter((next) => !isDue(next)).slice(0, 1),
    ];
  }

  /** Gives an obstacle to each that fails by its own fault. What was taken is noted in any case, for a retry to go on from. */
  async function sendAll(due: Next[]): Promise<void> {
    if (due.length === 0) return;
    const letters = await lettersOfBills(tx, { strategy, step: '', job, round: 0 }, billsOf(due));
    // A bill that only waited to be whole, or to have one header, has not been refused by the receiver.
    const unsent = new Set(billsOf(due.filter(({ last }) => last?.takenIn !== null)));
    const setAside = new Set(
      [...letters.values()].flatMap(({ bill, column }) => (column || unsent.has(bill) ? [] : bill)),
    );
    const sent = new Map<Next, Outgoing>();
    async function prepare(some: Next[]): Promise<Outgoing[]> {
      const messages = some.filter(isDue).map(({ pushed }) => pushed);
      await systems.hub.aside.transaction((aside) => noteSending(aside, strategy, messages));
      return some.map((next) => {
        const { pushed, content } = next;
        const [message, name] = [messageOf(strategy, push, pushed, content), nameBill(pushed.bill, pushed.billNumber)];
        return sent.set(next, { message, name, isSetAside: setAside.has(pushed.bill) }).get(next)!;
      });
    }
    const batch = {
      messages: await prepare(due),
      others: async () => prepare(await findTests()),
      turn: Math.floor((await hubClock()) / 1000),
      isFirstLoad: Boolean(journal?.firstLoad),
    };
    try {
      await deliver(receiver, batch, signal);
    } finally {
      const taken = [...sent].flatMap(([next, { outcome }]) => (outcome === 'taken' && isDue(next) ? next.pushed : []));
      await systems.hub.aside.transaction((aside) => noteTaken(aside, strategy, job, taken));
    }
    for (const [next, { outcome }] of sent) {
      if (typeof outcome !== 'object') continue;
      const value = outcome.reply && withoutSecrets(outcome.reply, systems.config.secrets);
      next.obstacle = { kind: 'rejected', column: null, value, reason: outcome.letterReason };
    }
  }

  return {
    check: () => Promise.resolve(),
    map: (page) => Promise.resolve(contentsOf(push, mirror, page)),
    compare: async (contents) => ({ mismatches: (await findDue(contents)).map(mismatchOf) }),

    async write(contents) {
      const due = await findDue(contents);
      const losses = await findLosses(due);
      const free = due.filter((next) => !losses.has(next));
      await sendAll(free.filter(({ obstacle }) => !obstacle));
      const taken = free.filter(({ obstacle }) => !obstacle);
      const moved = taken.filter(({ pushed }) => pushed.isRemoval).length;
      const loss = { wholeBill: true };
      const mismatches = [...free.map(mismatchOf), ...Array.from(losses, (next) => ({ ...mismatchOf(next), loss }))];
      return { mismatches, written: taken.length - moved, moved };
    },

    async remove(rows) {
      const due = await findDue(rows.map(({ bill }) => ({ bill, billNumber: null })));
      await sendAll(due);
      const refused = due.filter(({ obstacle }) => obstacle);
      const staying = new Set(billsOf(refused));
      return { removed: rows.filter(({ bill }) => !staying.has(bill)), refused: refused.map(mismatchOf) };
    },

    listBills: () => Promise.resolve({ bills: [] }),
    billsNumbered: async (numbers) =>
      (await readPushed(tx, strategy, 'bill_number', numbers)).map(({ bill, billNumber }) => ({
        key: bill,
        number: billNumber!,
      })),
    countRows: () =>
      countOf(tx, 'SELECT COUNT(*) FROM kdflow_pushed WHERE strategy = ? AND NOT is_removal', [strategy]),
  };
}

function mismatchOf({ pushed: { bill, billNumber, digest, isRemoval }, obstacle }: Next): Mismatch {
  const details = { columns: [], kingdee: null, target: null, kept: null, digest };
  return {
    bill,
    rowKey: bill,
    billNumber,
    obstacle,
    difference: isRemoval ? 'extra' : 'different',
    details: () => details,
  };
}
