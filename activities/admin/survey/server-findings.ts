// What each trait of a server means for kdflow.
import { LARGEST_PAGE } from '../../../strategies/schema/connection-schema.js';
import { FixedOffsetZone } from 'luxon';
import type { GalaxyConnection } from '../../../strategies/model.js';
import { duration, grouped, plural } from '../../contract/words.js';
import { notice, ok, problem, type Finding } from '../../runtime/findings.js';
import { describeClock } from '../../sources/check-login.js';
import { canBeRead, type ServerTraits } from './server.js';
import type { ConnectionKeys } from './setup.js';

/** No two zones are closer than this. */
export const NEARLY_NOW = 10 * 60_000;
const UNREADABLE = 'kdflow cannot read this server safely. Please report it, with the file of kdflow support-bundle.';

const COUNTS: Record<NonNullable<ServerTraits['counts']>, Finding> = {
  lines: ok('It counts lines, so the next sync finds a deleted or un-audited bill.'),
  bills: notice(
    'It counts bills, and not lines. The next sync finds a deleted or un-audited bill, but a line that goes with no date moving waits for a reconcile.',
  ),
  refused: notice('It will not count. Deleted and un-audited bills are found by reading recent keys, once an hour.'),
  wrong: notice(
    'Its counts do not agree with its rows. Deleted and un-audited bills are found by reading recent keys, once an hour.',
  ),
};

const DATES: Record<NonNullable<ServerTraits['dates']>, Finding> = {
  exact: ok('It selects by date, to the second.'),
  refused: problem(`It refuses a date in a filter, which every sync sends. ${UNREADABLE}`),
  wrong: problem(`It selects the wrong bills by date, so syncs would miss changes. ${UNREADABLE}`),
};

/** `connection` is as the user has it, and `fitted` what the survey would change. */
export function describeServer(traits: ServerTraits, connection: GalaxyConnection, fitted: ConnectionKeys): Finding[] {
  const { version, clockAhead, callTime, counts, dates, blankLineId, limitedAt } = traits;
  const findings = [
    ok(`Logged in as ${connection.username}${version ? `, to Galaxy ${version}` : ''}.`),
    clockAhead !== undefined && describeClock(clockAhead),
    ...describeZone(traits, connection, fitted),
    ...describeOrder(traits),
    describePage(traits, fitted),
    counts && COUNTS[counts],
    dates && DATES[dates],
    traits.keepsFractions === false && ok('It ignores fractions of a second in a filter. kdflow sends none.'),
    blankLineId && ok(`A bill with no lines has the line id ${blankLineId}.`),
    callTime !== undefined && ok(`A call for one row takes ${grouped(callTime)} ms.`),
    limitedAt !== undefined &&
      notice(
        `It asked for a wait after ${plural(limitedAt, 'call')} in a minute. Other programs may share that limit.${fitted.callsPerMinute ? ` Set callsPerMinute: ${fitted.callsPerMinute}` : ''}`,
      ),
  ].flatMap((finding) => finding || []);
  const untested = Object.entries({ order: traits.keepsOrder, 'page size': traits.page, counts, dates })
    .filter(([, result]) => result === undefined)
    .map(([what]) => what);
  if (untested.length === 0 || !canBeRead(traits)) return findings;
  return [...findings, notice(`The user sees too few bills to test these: ${untested.join(', ')}.`)];
}

function describeZone(traits: ServerTraits, { timeZone }: GalaxyConnection, fitted: ConnectionKeys): Finding[] {
  const { utcOffset, newestBillAge: age } = traits;
  const zone = fitted.timeZone ?? timeZone;
  const inFuture = age !== undefined && age < -NEARLY_NOW;
  const future = notice(
    `Its newest bill is dated ${duration(-(age ?? 0))} in the future, by ${zone}. Its dates may be in a zone further east: if so, set timeZone to that.`,
  );
  if (utcOffset === undefined) {
    if (inFuture) return [future];
    if (age !== undefined && age < NEARLY_NOW) return [ok(`The date of its newest bill agrees with ${zone}.`)];
    const advice = `To test that it is ${zone}, edit a bill while kdflow survey --watch follows it.`;
    return [notice(`This login does not reveal the server's time zone. ${advice}`)];
  }
  const said = fitted.timeZone
    ? notice(
        `The server is at ${FixedOffsetZone.instance(utcOffset).name}, but timeZone is ${timeZone}. Set timeZone: ${zone}, or your own zone if the server has summer time.`,
      )
    : ok(`Its time zone agrees with ${zone}.`);
  return inFuture ? [said, future] : [said];
}

function describeOrder({ keepsOrder, keepsStartRow, selectsAfterKey }: ServerTraits): Finding[] {
  if (keepsOrder === undefined) return [];
  const failed = [
    !keepsOrder && 'It does not sort rows as asked.',
    keepsStartRow === false && 'It does not start at the row that is asked for.',
    selectsAfterKey === false && 'It does not go on after the key that is asked for.',
  ].filter(Boolean);
  return [failed.length > 0 ? problem(`${failed.join(' ')} ${UNREADABLE}`) : ok('It sorts and pages by key.')];
}

function describePage({ page }: ServerTraits, fitted: ConnectionKeys): Finding | undefined {
  if (!page) return undefined;
  const rows = plural(page.rows, 'row');
  const said = {
    cut: `It cuts pages at ${rows}, without saying so.`,
    refused: `It takes pages of ${rows}, and refuses much larger ones.`,
    untested:
      page.rows < LARGEST_PAGE
        ? `It gave all ${rows} of the largest form in one page, so its limit is at least that.`
        : `It gives pages of ${rows}, the most that pageSize can be.`,
  }[page.larger];
  return fitted.pageSize ? notice(`${said} Set pageSize: ${fitted.pageSize}`) : ok(said);
}
