// months: what has been proved and closed, and what has changed since.
import { countClosed, listMonths, monthHistory, type MonthHistory } from '../../activities/months/admin/index.js';
import type { Close, Effect, LateChange, LateRename, Signature } from '../../activities/months/store/model.js';
import type { Hub } from '../../activities/months/admin/open.js';
import type { UnwrittenChange } from '../../activities/months/admin/unwritten.js';
import { sumEffects } from '../../activities/months/store/effects.js';
import { columnsThatDiffer } from '../../activities/journal/store.js';
import { groupBy } from '../../activities/runtime/collections.js';
import { actions, causes, closing, minorKinds } from '../../activities/contract/catalogue/proofs.js';
import { showTime, zoneOf } from '../../activities/contract/times.js';
import { grouped, listed, nameBill, oneLine, showValue } from '../../activities/contract/words.js';
import { isProvable, readMonth, requireProvable } from '../../activities/months/jobs/input.js';
import { chooseStrategies } from '../choose.js';
import { systemsOf } from '../hub-lookups.js';
import type { Invocation } from '../invocation.js';
import { table } from '../table.js';

const MOST_CHANGES = 1000;
const LINES_NAMED = 10;

type Options = { month?: string; json?: boolean };

export async function monthsCommand(invocation: Invocation, typed: string[], options: Options): Promise<void> {
  const { terminal } = invocation;
  const systems = systemsOf(invocation);
  const { strategies, all } = chooseStrategies(systems.config, typed, { all: typed.length === 0 });
  const mirrors = all ? strategies.filter(isProvable) : strategies.map(requireProvable);
  const zone = zoneOf(systems.config, mirrors);

  if (options.month === undefined) {
    const months = (await Promise.all(mirrors.map(({ name }) => listMonths(systems, name)))).flat();
    if (options.json) return terminal.data({ months });
    if (months.length === 0) return terminal.print('No month has a proof yet. Make one with: kdflow prove');
    const rows = months.map(({ strategy, month, proof, close, changes, waiting, isOutdated }) => [
      ...[
        strategy,
        month,
        `${proof.outcome}${isOutdated ? ', outdated' : ''}`,
        showTime(proof.provedAt, zone),
        close ? 'closed' : 'open',
      ],
      changes > 0 ? `${grouped(changes)}, ${grouped(waiting)} not acknowledged` : '',
    ]);
    return terminal.print(
      table(['Strategy', 'Month', 'Last proof', `At (${zone})`, 'State', 'Changes after close'], rows),
    );
  }

  const month = readMonth(options.month);
  const months = await Promise.all(
    mirrors.map(async ({ name: strategy }) => {
      const { summary, ...history } = await monthHistory(systems, strategy, month, { limit: MOST_CHANGES });
      return { strategy, month, unwritten: summary?.unwritten ?? [], ...history };
    }),
  );
  if (options.json) return terminal.data({ months });
  const sections = months.map(({ strategy, changes, more, effects, renames, unwritten, ...history }) => [
    `${strategy}, ${month}${history.proofs.length === 0 ? ': no proof.' : ''}`,
    ...describeHistory(history, zone),
    ...describeUnwritten(unwritten),
    ...section(
      'Effect on the month',
      effects.map((effect) => `    ${describeEffect(effect)}`),
    ),
    ...changes.flatMap((change) => (change.minor ? [] : describeChange(change, zone))),
    ...section('Changes that move no figure', [
      ...renames.map(describeRename),
      ...changes.flatMap(({ minor, bill, billNumber }) =>
        minor && minor !== 'rename' ? `    ${nameBill(bill!, billNumber)}: ${minorKinds[minor].en}` : [],
      ),
    ]),
    ...(more ? ['  The view kdflow_closed_month_change has the rest.'] : []),
  ]);
  terminal.print(sections.map((lines) => lines.join('\n')).join('\n\n'));
  if (all) terminal.print(`\n${await describeClosed(systems, month)}`);
}

export const describeClosed = async (systems: Hub, month: string): Promise<string> =>
  `${month}: ${closing.count(...(await countClosed(systems, month))).en}.`;

const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [`\n  ${title}`, ...lines] : []);

const describeUnwritten = (changes: UnwrittenChange[]): string[] =>
  section(
    closing.unwritten(changes.length).en,
    changes.map(
      ({ bill, billNumber, reason, isNew }) =>
        `    ${nameBill(bill, billNumber)}: ${oneLine(reason.en)}${isNew ? ` (${closing.mayBeElsewhere.en})` : ''}`,
    ),
  );

const describeValues = (old: LateRename['old'], now: LateRename['new']): string[] =>
  columnsThatDiffer(now, old).map(
    (column) => `${column} ${showValue(old[column] ?? null)} -> ${showValue(now[column] ?? null)}`,
  );

const describeRename = ({ old, new: now, bills }: LateRename): string =>
  `    ${describeValues(old, now).join(', ')}, ${closing.onBills(bills).en}`;

const signedBy = ({ by, at, note }: Signature, zone: string): string =>
  `by ${oneLine(by)} at ${showTime(at, zone)}${note ? `: ${oneLine(note)}` : ''}`;

function describeHistory({ proofs, closes }: Pick<MonthHistory, 'proofs' | 'closes'>, zone: string): string[] {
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
  const all = entries.flatMap(({ rowKey, line, action, cause, old, new: now }) => {
    const values = old && now ? describeValues(old, now) : [];
    const why = cause === 'kingdee' ? '' : ` (${causes[cause].en})`;
    return (values.length > 0 ? values : [action]).map((what) => ({ said: what + why, line: oneLine(line ?? rowKey) }));
  });
  const cells = [...groupBy(all, ({ said }) => said)].map(([said, some]) => {
    const named = some.slice(0, LINES_NAMED).map(({ line }) => line);
    return `    ${some.length > 1 ? 'lines' : 'line'} ${listed(named, some.length)}: ${said}`;
  });
  return [
    `\n  Change ${id}, ${showTime(seenAt, zone)}, ${state}`,
    `    ${bill === null ? actions.gap.en : nameBill(bill, billNumber)}`,
    ...cells,
    ...sumEffects(effects).map((effect) => `    ${describeEffect(effect)}`),
  ];
}

function describeEffect({ counted, of, column = of, unit = {}, change }: Effect): string {
  const where = counted ? 'counted' : 'not counted';
  const amount = [`${change.startsWith('-') ? '' : '+'}${change}`, ...Object.values(unit).map(showValue)].join(' ');
  return `total of ${column} (${where}): ${amount}`;
}
