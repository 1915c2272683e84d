// Finds the strategies that know a bill's number. It asks the hub, and never Kingdee.
import PQueue from 'p-queue';
import type { Mirror, Strategy, Writeback } from '../../../strategies/model.js';
import { billsOnceNumbered } from '../../journal/store.js';
import { spellingsOf } from '../../journal/trace/index.js';
import { readOwnApplied } from '../../hub/strategies.js';
import type { Session } from '../../databases/mysql/database.js';
import { tuple } from '../../databases/mysql/statements.js';
import type { Systems } from '../../systems.js';
import { openTarget } from '../../targets/index.js';
import { endsIn, numbersEndingIn } from './endings.js';

export interface Search {
  /** With the number as that strategy spells it. */
  found: { strategy: string; number: string }[];
  /** Their tables did not answer, so they may know it too. */
  unsearched: string[];
  /** The numbers that end in it were looked for too. */
  byEnding?: boolean;
  /** A strategy has more of them than were taken. */
  hasMore?: boolean;
}

interface Searched {
  tx: Session;
  mirror: Mirror;
  id: string;
  signal: AbortSignal;
}

/** One way to find bills' numbers. */
interface Match {
  condition: (column: string) => string;
  inMirror: (searched: Searched) => Promise<string[]>;
}

const ENDING = /^[A-Z\d-]{3,}$/;
const MOST_FOUND = 20;
const AT_ONCE = 6;
const TIME_FOR_A_TABLE = 5000;
/** Where a bill shows that never reached its table. */
const HUB_TABLES = ['kdflow_dead_letter', 'kdflow_unsettled_bill'];

export const isTraceable = (strategy: Strategy): strategy is Mirror | Writeback =>
  strategy.kind === 'mirror' || strategy.kind === 'writeback';

export async function searchBill(systems: Systems, typed: string): Promise<Search> {
  const spellings = spellingsOf(typed);
  const whole = await search(systems, wholeNumber(systems, spellings));
  const ending = spellings.at(-1)!;
  // Digits may be one record's whole code, such as a warehouse's, and also the end of the bill that is wanted.
  const isSettled = whole.found.length > 0 && !/^\d+$/.test(ending);
  if (isSettled || whole.unsearched.length > 0 || !ENDING.test(ending)) return whole;
  const { found, ...rest } = await search(systems, endingIn(systems, ending));
  return {
    ...rest,
    found: [...whole.found, ...found.filter(({ number }) => !spellings.includes(number))],
    byEnding: true,
  };
}

/** Those of these numbers that a bill of the mirror has, and then those that one has had. */
async function knownOf(systems: Systems, { tx, mirror, id, signal }: Searched, numbers: string[]): Promise<string[]> {
  const context = { tx, strategy: id, job: '', signal, absentFields: [], readOnly: true };
  const now = await (await openTarget(systems, mirror, 0, context)).billsNumbered(numbers);
  return [...now, ...(await billsOnceNumbered(tx, id, numbers))].map(({ number }) => number);
}

const wholeNumber = (systems: Systems, spellings: string[]): Match => ({
  condition: (column) => `${column} IN ${tuple(spellings)}`,
  inMirror: async (searched) => (await knownOf(systems, searched, spellings)).slice(0, 1),
});

function endingIn(systems: Systems, ending: string): Match {
  const endings = [...new Set([ending, ending.toLowerCase()])];
  return {
    condition: (column) => endsIn(column, endings),
    inMirror: (searched) =>
      numbersEndingIn(searched, endings, MOST_FOUND + 1, (numbers) => knownOf(systems, searched, numbers)),
  };
}

async function search({ config, hub }: Systems, match: Match): Promise<Search> {
  const among = (table: string): string =>
    `SELECT strategy, bill_number FROM ${table} WHERE ${match.condition('bill_number')}`;
  // A write-back has no table. Its ledger is kept for good, so only the index of its numbers is read through.
  const inLedger = `SELECT strategy, numbers.bill_number FROM (SELECT DISTINCT bill_number FROM kdflow_ledger
    WHERE ${match.condition('bill_number')}) numbers STRAIGHT_JOIN kdflow_ledger l ON l.bill_number = numbers.bill_number`;
  const [applied, inHub] = await Promise.all([
    readOwnApplied(hub, config),
    hub.arrays([...HUB_TABLES.map(among), inLedger].join(' UNION ')),
  ]);

  const result: Search = { found: [], unsearched: [] };
  function inMirror(mirror: Mirror, id: string): Promise<string[]> {
    const signal = AbortSignal.timeout(TIME_FOR_A_TABLE);
    const searching = hub.lane(mirror.name, signal).transaction((tx) => match.inMirror({ tx, mirror, id, signal }));
    return searching.catch(() => (result.unsearched.push(mirror.name), []));
  }

  const searches = applied
    .filter(({ definition, retired }) => !retired && definition.name in config.strategies && isTraceable(definition))
    .map(({ id, definition }) => async () => {
      const known = inHub.flatMap(([strategy, number]) => (strategy === id ? String(number) : []));
      const numbers = new Set([...known, ...(definition.kind === 'mirror' ? await inMirror(definition, id) : [])]);
      result.hasMore ||= numbers.size > MOST_FOUND;
      const latest = [...numbers].sort().reverse().slice(0, MOST_FOUND);
      return latest.map((number) => ({ strategy: definition.name, number }));
    });
  result.found = (await new PQueue({ concurrency: AT_ONCE }).addAll(searches)).flat();
  return result;
}
