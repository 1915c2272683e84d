// months: what has been proved and closed, and what has changed since.
import {
  listLateChanges,
  listMonths,
  monthHistory,
  type Close,
  type Effect,
  type LateChange,
  type MonthHistory,
  type Signature,
} from '../../activities/months/admin/index.js';
import { actions, causes } from '../../activities/contract/catalogue/proofs.js';
import { showTime, zoneOf } from '../../activities/contract/times.js';
import { grouped, listed, nameBill, oneLine, showValue } from '../../activities/contract/words.js';
import { isDated, readMonth, requireDated } from '../../activities/months/jobs/input.js';
import { chooseStrategies } from '../choose.js';
import type { Invocation } from '../invocation.js';
import { table } from '../table.js';
import { systemsOf } from './systems.js';

const MOST_CHANGES = 1000;
const LINES_NAMED = 10;

export async function showMonths(
  invocation: Invocation,
  typed: string[],
  options: { month?: string; json?: boolean },
): Promise<void> {
  const { terminal } = invocation;
  const systems = systemsOf(invocation);
  const { strategies, all } = chooseStrategies(systems.config, typed, { all: typed.length === 0 });
  const mirrors = all ? strategies.filter(isDated) : strategies.map(requireDated);
  const zone = zoneOf(systems.config, mirrors);

  if (options.month === undefined) {
    const months = (await Promise.all(mirrors.map(({ name }) => listMonths(systems, name)))).flat();
    if (options.json) return terminal.data({ months });
    if (months.length === 0) return terminal.print('No month has a proof yet. Make one with: kdflow prove');
    const rows = months.map(({ strategy, month, proof, close, changes, waiting }) => [
      ...[strategy, month, proof.outcome, showTime(proof.provedAt, zone), close ? 'closed' : 'open'],
      changes > 0 ? `${grouped(changes)}, ${grouped(waiting)} not acknowledged` : '',
    ]);
    return terminal.print(
      table(['Strategy', 'Month', 'Last proof', `At (${zone})`, 'State', 'Changes after close'], rows),
    );
  }

  const month = readMonth(options.month);
  const months = await Promise.all(
    mirrors.map(async ({ name: strategy }) => {
      const changes = await listLateChanges(systems, strategy, month, { limit: MOST_CHANGES + 1 });
      const history = await monthHistory(systems, strategy, month);
      return {
        strategy,
        month,
        ...history,
        changes: changes.slice(0, MOST_CHANGES),
        more: changes.length > MOST_CHANGES,
      };
    }),
  );
  if (options.json) return terminal.data({ months });
  const sections = months.map(({ strategy, changes, more, ...history }) => [
    `${strategy}, ${month}${history.proofs.length === 0 ? ': no proof.' : ''}`,
    ...describeHistory(history, zone),
    ...changes.flatMap((change) => describeChange(change, zone)),
    ...(more ? ['  The view kdflow_closed_month_change has the rest.'] : []),
  ]);
  terminal.print(sections.map((lines) => lines.join('\n')).join('\n\n'));
}

const signedBy = ({ by, at, note }: Signature, zone: string): string =>
  `by ${oneLine(by)} at ${showTime(at, zone)}${note ? `: ${oneLine(note)}` : ''}`;

function describeHistory({ proofs, closes }: MonthHistory, zone: string): string[] {
  const rows = proofs.map(({ id, outcome, provedAt, rows, digest }) => [
    ...[id, outcome, showTime(provedAt, zone)],
    ...[grouped(rows), digest.slice(0, 16)],
  ]);
  const describeClose = ({ proof, closed, reopened }: Close): string[] => [
    `  Closed on the proof ${proof}, ${signedBy(closed, zone)}`,
    ...(reopened ? [`  Reopened ${signedBy(reopened, zone)}`] : []),
  ];
  const proved = rows.length > 0 ? [table(['Proof', 'Verdict', `At (${zone})`, 'Rows', 'Digest'], rows, '  ')] : [];
  return [...proved, ...closes.flatMap(describeClose)];
}

function describeChange(change: LateChange, zone: string): string[] {
  const { id, bill, billNumber, seenAt, entries, effects, acknowledged, reopened } = change;
  const state = acknowledged
    ? `acknowledged ${signedBy(acknowledged, zone)}`
    : reopened
      ? 'since reopened'
      : 'not acknowledged';
  // A change to the header is on every line.
  const lines = new Map<string, string[]>();
  for (const { rowKey, line, action, cause, old, new: now } of entries) {
    const values = Object.keys((old && now) ?? {}).map(
      (column) => `${column} ${showValue(old![column] ?? null)} -> ${showValue(now![column] ?? null)}`,
    );
    for (const what of values.length > 0 ? values : [action]) {
      const said = cause === 'kingdee' ? what : `${what} (${causes[cause].en})`;
      (lines.get(said) ?? lines.set(said, []).get(said)!).push(oneLine(line ?? rowKey));
    }
  }
  const cells = [...lines].map(
    ([said, some]) =>
      `    ${some.length > 1 ? 'lines' : 'line'} ${listed(some.slice(0, LINES_NAMED), some.length)}: ${said}`,
  );
  return [
    `\n  Change ${id}, ${showTime(seenAt, zone)}, ${state}`,
    `    ${bill === null ? actions.gap.en : nameBill(bill, billNumber)}`,
    ...cells,
    ...effects.map((effect) => `    ${describeEffect(effect)}`),
  ];
}

function describeEffect({ counted, group = {}, of, column = of, unit = {}, change }: Effect): string {
  const where = [counted ? 'counted' : 'not counted', ...Object.values(group).map(showValue)].join(', ');
  const amount = [`${change.startsWith('-') ? '' : '+'}${change}`, ...Object.values(unit).map(showValue)].join(' ');
  return `total of ${column} (${where}): ${amount}`;
}
