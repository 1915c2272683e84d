// Sends a batch of messages, and tells the fault of one from the fault of the receiver. A failure is the message's
// own if the receiver takes another message afterwards.
import { setMaxListeners } from 'node:events';
import { listed } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { NotTaken, type Message, type Receiver } from './receiver.js';

export interface Outgoing {
  message: Message;
  /** Its bill, as people know it. */
  name: string;
  /** The receiver has failed its bill before, so its failure says nothing about the receiver. */
  isSetAside?: boolean;
  /** What came of its last attempt. */
  outcome?: 'taken' | NotTaken;
}

export interface Batch {
  messages: Outgoing[];
  /** Messages from outside the batch that can show whether the receiver works. Asked for only after a failure. */
  others(): Promise<Outgoing[]>;
  /** Any number that changes from one attempt at the batch to the next. */
  turn: number;
  /** In a first load, refusals are filed however many they are, so that people can read the receiver's replies. */
  isFirstLoad: boolean;
}

/** So many failures in a row are put to the test, even if each looked like its message's own. */
const MOST_IN_A_ROW = 20;
const TESTS_FROM_THE_BATCH = 2;
const BILLS_NAMED = 5;

/** Sets the outcome of each message. Throws if the fault is the receiver's. */
export async function deliver(receiver: Receiver, batch: Batch, signal: AbortSignal): Promise<void> {
  const waiting = batch.messages.filter(({ isSetAside }) => !isSetAside).reverse();
  const inARow: Outgoing[] = [];
  const failedBeforeASuccess: Outgoing[] = [];
  let hasPassedTest = false;

  /** The first error stops the others, which may be waiting out the same Retry-After. */
  async function sendAll(next: () => Outgoing | undefined, attempts: 'one' | 'several'): Promise<void> {
    const failed = new AbortController();
    const stopped = AbortSignal.any([signal, failed.signal]);
    setMaxListeners(0, stopped);
    async function sendInTurn(): Promise<void> {
      for (let one; !stopped.aborted && (one = next());) {
        one.outcome = await receiver.send(one.message, stopped, attempts);
        if (one.outcome === 'taken') failedBeforeASuccess.push(...inARow.splice(0));
        else inARow.push(one);
      }
    }
    const sessions = Array.from({ length: receiver.connection.sessions }, sendInTurn);
    await Promise.all(sessions.map((session) => session.catch((error) => failed.abort(error))));
    stopped.throwIfAborted();
  }

  /** Once the receiver has passed a test, it gets the next only after many failures, or at the end. */
  function needsTest(): boolean {
    const unexplained = inARow.filter(({ outcome }) => !(outcome as NotTaken).isRefusal).length;
    if ((batch.isFirstLoad ? unexplained : inARow.length) >= MOST_IN_A_ROW) return true;
    return unexplained > 0 && (!hasPassedTest || waiting.length === 0);
  }

  async function takesOneOf(tests: Outgoing[]): Promise<boolean> {
    for (const test of tests) {
      const only = [test];
      await sendAll(() => only.pop(), 'one');
      if (test.outcome === 'taken') return true;
    }
    return false;
  }

  async function takesAnother(): Promise<boolean> {
    // Not the next in line, since neighbours often fail for the same reason.
    for (let tests = 0; tests < TESTS_FROM_THE_BATCH && waiting.length > 0; tests++) {
      if (await takesOneOf(waiting.splice((batch.turn >>> (8 * tests)) % waiting.length, 1))) return true;
    }
    return takesOneOf(await batch.others());
  }

  while (waiting.length > 0) {
    await sendAll(() => (needsTest() ? undefined : waiting.pop()), 'several');
    if (!needsTest()) continue;
    const failures = [...inARow];
    if (!(await takesAnother())) throw faultOfReceiver(failures);
    hasPassedTest = true;
  }

  // The receiver may have been away for a moment.
  const again = new Set(failedBeforeASuccess);
  const last = batch.messages.filter((one) => one.isSetAside || again.has(one)).reverse();
  await sendAll(() => last.pop(), 'one');
}

function faultOfReceiver(failures: Outgoing[]): Fault {
  const faults = failures.map(({ outcome }) => outcome as NotTaken);
  const fault = faults.find(({ isRefusal }) => !isRefusal) ?? faults[0]!;
  const bills = listed(
    failures.slice(0, BILLS_NAMED).map(({ name }) => name),
    failures.length,
  );
  const advice = fault.isRefusal ? ' To read its reply, replay one of them, and list the dead letters.' : '';
  const message = `${fault.message} It did not take ${bills}, nor any bill since.${advice}`;
  return new Fault(fault.isRefusal ? 'Unavailable' : fault.kind, message, fault);
}
