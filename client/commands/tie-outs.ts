// tie-outs: a month's bills against Kingdee's own reports, and the signing of gaps.
import { outcomeOf, titleOf } from '../../activities/contract/catalogue/tie-outs.js';
import { showZonedTime, zoneOf } from '../../activities/contract/times.js';
import { grouped, oneLine, plural } from '../../activities/contract/words.js';
import { readMonth } from '../../activities/months/jobs/input.js';
import { signGaps, tieOutsOf } from '../../activities/months/tie-outs/index.js';
import type { TieOut } from '../../activities/months/tie-outs/model.js';
import { systemsOf } from '../hub-lookups.js';
import { EXIT, userName, type Invocation } from '../invocation.js';
import { table } from '../table.js';

const GAPS_LISTED = 50;

interface Options {
  month: string;
  sign?: string[];
  note?: string;
  by?: string;
  json?: boolean;
}

export function tieOutsCommand(invocation: Invocation, options: Options): Promise<void> {
  return options.sign ? sign(invocation, options) : show(invocation, options);
}

async function sign(
  invocation: Invocation,
  { month, sign = [], note, by = userName() ?? '', json }: Options,
): Promise<void> {
  const ids = sign.map((id) => id.trim().toLowerCase());
  const signed = await signGaps(systemsOf(invocation), month, ids, { by, note });
  if (json) invocation.terminal.data({ signed });
  else invocation.terminal.print(`${plural(signed, 'gap')} signed.`);
}

async function show(invocation: Invocation, options: Options): Promise<void> {
  const [systems, month] = [systemsOf(invocation), readMonth(options.month)];
  const tieOuts = await tieOutsOf(systems, month);
  const isMade = tieOuts.some(({ outcome }) => outcome !== 'lacks');
  if (!isMade || tieOuts.some(({ outcome }) => outcome === 'gaps')) invocation.exitCode = EXIT.failed;
  if (options.json) return invocation.terminal.data({ month, tieOuts });
  const sections = tieOuts.map((tieOut) => describe(tieOut, month, zoneOf(systems.config)).join('\n'));
  invocation.terminal.print(sections.join('\n\n') || 'Tie-outs are made from the mirrors of a Galaxy connection.');
}

function describe(tieOut: TieOut, month: string, zone: string): string[] {
  const { id, outcome, gaps, findings, usualReasons, readAt } = tieOut;
  const rows = gaps
    .slice(0, GAPS_LISTED)
    .map(({ id, code, name, per, measure, bills, report, gap, places, signed }) => [
      ...[id, oneLine(`${code} ${name}`), oneLine(per), measure.en, bills, report, gap, oneLine(places.join(', '))],
      signed ? oneLine(`${signed.by}: ${signed.note}`) : '',
    ]);
  const heading = ['Id', 'Of', 'In', 'Figure', 'Bills', 'Report', 'Gap', 'Where', 'Signed'];
  const lines = [
    ...findings.map(({ en }) => oneLine(en, 2000)),
    usualReasons && `Usual reasons: ${usualReasons.en}`,
    readAt && `Read from Kingdee at ${showZonedTime(readAt, zone)} or later.`,
    gaps.length > rows.length && `--json lists the other ${grouped(gaps.length - rows.length)} gaps too.`,
    outcome === 'gaps' && `To sign them all: kdflow tie-outs --month ${month} --sign ${id} --note "…"`,
  ];
  return [
    `${titleOf(tieOut).en}: ${outcomeOf(tieOut).en}`,
    ...(rows.length > 0 ? [table(heading, rows, '  ')] : []),
    ...lines.flatMap((line) => (line ? `  ${line}` : [])),
  ];
}
