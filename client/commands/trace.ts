import { DateTime } from 'luxon';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { traceBill, type TracedBill } from '../../activities/journal/trace/index.js';
import { showTime, zoneOf } from '../../activities/contract/times.js';
import { nameBill, oneLine, plural, showValue } from '../../activities/contract/words.js';
import type { Cause, Cells } from '../../activities/journal/store.js';
import { Fault } from '../../activities/runtime/fault.js';
import { parseWhen } from '../../strategies/dates.js';
import { chooseStrategies } from '../choose.js';
import { describeChange } from '../describe-change.js';
import { EXIT, type Invocation } from '../invocation.js';
import { table, upright } from '../table.js';

const CAUSES: Record<Cause, string> = {
  kingdee: 'Kingdee',
  rename: 'a rename in Kingdee',
  repair: 'repair of an edit in MySQL',
  both: 'Kingdee, and an edit in MySQL',
  unknown: 'unknown',
  config: 'new config',
  undo: 'undo',
};

export function traceCommand(
  invocation: Invocation,
  typed: string,
  bill: string,
  options: { asOf?: string; json?: boolean },
): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config();
  const { strategies, only } = chooseStrategies(config, [typed]);
  const zone = zoneOf(config, strategies);
  const asOf = options.asOf === undefined ? undefined : readInstant(options.asOf, zone);
  if (!/^.{1,255}$/.test(bill.trim())) throw new Fault('BadRequest', 'Give one bill number.');

  return withLocalSystems(config, async (systems) => {
    const traces = await Promise.all(
      strategies.map(async (strategy) => ({
        strategy,
        ...(await traceBill(systems, strategy, bill.trim(), { asOf })),
      })),
    );
    const found = traces.filter(({ bills }) => bills.length > 0);
    const unasked = traces.flatMap((trace) => trace.unasked ?? []);
    if (found.length === 0 || unasked.length > 0) invocation.exitCode = EXIT.failed;
    for (const why of unasked) terminal.say(`Kingdee could not be asked. ${why}`);
    if (found.length === 0) terminal.say(`${only?.name ?? oneLine(typed)} knows no bill ${oneLine(bill)}.`);
    if (options.json) {
      const all = traces.map(({ strategy, journalFrom, bills }) => ({
        strategy: strategy.name,
        journalFrom,
        bills,
      }));
      return terminal.data(only ? { ...all[0], strategy: undefined } : { strategies: all });
    }
    for (const { strategy, bills, journalFrom } of found) {
      const clock = clockOf(zone, zoneOf(config, [strategy]));
      if (!only) terminal.print(`In ${strategy.name}:`);
      for (const one of bills) terminal.print(describeBill(one, bill, clock, asOf));
      if (journalFrom) terminal.print(`The journal has what each sync saw since ${clock.at(journalFrom)}.`);
    }
    if (found.length > 0) terminal.print(`Times are in ${zone}.`);
  });
}

interface Clock {
  at: (time: number) => string;
  /** For a time that Kingdee stamped. */
  stamped: (time: string) => string;
}

/** The data centres of a group may be in several zones. */
function clockOf(zone: string, kingdeeZone: string): Clock {
  const at = (time: number): string => showTime(time, zone);
  return {
    at,
    stamped: (time) => (zone === kingdeeZone ? time : at(DateTime.fromSQL(time, { zone: kingdeeZone }).toMillis())),
  };
}

function readInstant(text: string, zone: string): number {
  try {
    return DateTime.fromSQL(parseWhen(text, zone, 'to'), { zone }).toMillis();
  } catch (error) {
    throw new Fault('BadRequest', `--as-of: ${(error as Error).message}`);
  }
}

function describeBill(bill: TracedBill, typed: string, { at, stamped }: Clock, asOf?: number): string {
  const { id, step, number = typed, inKingdee, kingdee = [], rows, differences, past, writebacks } = bill;
  const section = (title: string, head: string[], cells: string[][]): string[] =>
    cells.length > 0 ? [`${title}:`, table(head, cells, '  ')] : [];
  const person = (did: string, who?: TracedBill['changedBy']): string[] =>
    who ? [`${did} by ${oneLine(who.name)}${who.at ? ` at ${stamped(who.at)}` : ''}.`] : [];
  const given = {
    'within the filter': plural(kingdee.length, 'line'),
    'outside the filter': `${plural(kingdee.length, 'line')}, outside the filter`,
    'not given': 'deleted, or hidden from its user',
  };
  return [
    `${nameBill(id, number)} (id ${oneLine(id)}${step && `, ${step}`})`,
    ...(inKingdee ? [`In Kingdee now: ${given[inKingdee]}.`] : []),
    ...person('Last changed', bill.changedBy),
    ...person('Audited', bill.auditedBy),
    ...(rows ? [`In the table ${asOf ? `at ${at(asOf)}` : 'now'}: ${plural(rows.length, 'row')}.`] : []),
    ...sideBySide(rows?.length || asOf ? rows! : kingdee),
    ...(inKingdee && differences.length === 0 ? ['The target is as it should be.'] : []),
    ...section(
      'Differences',
      ['Row', 'Is', 'Columns', 'Kingdee', 'Target', 'Why'],
      differences.map(({ rowKey, difference = 'unproven', columns, kingdee, target, why }) => [
        rowKey,
        difference,
        columns.join(', '),
        ...(columns.length > 0 ? [kingdee, target].map(showValue) : ['', '']),
        why,
      ]),
    ),
    ...section(
      'Past',
      ['Seen', "Kingdee's date", 'Job', 'Cause', 'Row', 'Change'],
      past.map((entry) => [
        at(entry.seenAt),
        entry.changedAt ? stamped(entry.changedAt) : '',
        entry.job,
        CAUSES[entry.cause],
        entry.rowKey,
        describeChange(entry),
      ]),
    ),
    ...section(
      'Written back',
      ['When', 'Job', 'Table', 'Row', 'Change', 'State'],
      writebacks.map(({ writtenAt, job, table, key, old, value, state }) => [
        at(writtenAt),
        job,
        table,
        key,
        `${showValue(old)} → ${showValue(value)}`,
        state,
      ]),
    ),
    '',
  ].join('\n');
}

/** A form has many columns and a bill few lines, so each column is a line of the output. Repeats are left blank. */
function sideBySide(rows: Cells[]): string[] {
  const shown = rows.slice(0, 5);
  const lines = Object.keys(rows[0] ?? {}).map((column) => {
    const values = shown.map((row) => oneLine(showValue(row[column]!), 30));
    return [column, ...values.map((value, index) => (index > 0 && new Set(values).size === 1 ? undefined : value))];
  });
  const more = rows.length > shown.length ? [`  --json shows all ${rows.length}.`] : [];
  return rows.length > 0 ? [upright(['', ...shown.map((_, index) => `${index + 1}`)], lines, '  '), ...more] : [];
}
