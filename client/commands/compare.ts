import { compareTables, type Request } from '../../activities/admin/compare/index.js';
import { MONTH, REASON, type Comparison, type Difference, type Reason } from '../../activities/admin/compare/model.js';
import { openSpool } from '../../activities/admin/compare/spool.js';
import * as summary from '../../activities/admin/compare/summary.js';
import { writeComparison } from '../../activities/admin/compare/workbook.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { reasons } from '../../activities/contract/catalogue/compare.js';
import type { Text } from '../../activities/contract/catalogue/text.js';
import { showZonedTime } from '../../activities/contract/times.js';
import { grouped, nameBill, oneLine } from '../../activities/contract/words.js';
import type { Total } from '../../activities/months/store/model.js';
import { showTotal, unitWords } from '../../activities/months/workbook/totals.js';
import type { Language } from '../../strategies/model.js';
import { chooseOne } from '../choose.js';
import { EXIT, type Invocation } from '../invocation.js';
import { requireWritable, writeWhole } from '../out-file.js';
import { progressDisplay } from '../progress.js';
import { table } from '../table.js';

interface Options extends Omit<Request, 'strategy' | 'list' | 'progress'> {
  out?: string;
  language?: Language;
  json?: boolean;
}

const TOTALS_LISTED = 40;
const ROWS_WORTH_TELLING = 20_000;

export async function compareCommand(
  invocation: Invocation,
  typed: string,
  { out, language, json, ...asked }: Options,
): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config();
  const { name: strategy } = chooseOne(config, typed);
  const file = out === undefined ? undefined : await requireWritable(invocation.cwd, out);
  const list = file === undefined ? undefined : await openSpool<Difference>();
  const display = progressDisplay(terminal);
  const progress: Request['progress'] = (stage, rows) => {
    const done = `${stage === 'reading' ? 'Read' : 'Explained'} ${grouped(rows)} rows`;
    if (rows >= ROWS_WORTH_TELLING) display.show(stage, done, 0);
  };

  await withLocalSystems(config, async (systems) => {
    const comparison = await compareTables(systems, { ...asked, strategy, list, progress }).finally(() =>
      display.stop(),
    );
    if (json) terminal.data(asJson(comparison));
    else terminal.print(describe(comparison));
    if (comparison.outcome !== 'equal') invocation.exitCode = EXIT.failed;
    if (!file) return void (comparison.examples[0] && terminal.say('For every difference, add --out FILE.xlsx'));
    await writeWhole(file, (stream) => writeComparison(comparison, list!, stream, language ?? config.language));
    terminal.say(`Wrote ${file}`);
  }).finally(() => list?.close());
}

function asJson(comparison: Comparison): object {
  const { strategy, oldTable, outcome, rows, found, examples, compared, seemsLeftOut, remarks } = comparison;
  const figure = ({ group, counted, column, unit, table: old, kingdee, difference }: Total): object => ({
    ...{ month: group ? group[MONTH] : 'all', reason: group?.[REASON], counted, of: column ?? 'rows', unit },
    ...{ old, kingdee, difference },
  });
  return {
    ...{ strategy, oldTable, outcome, syncedAt: new Date(comparison.syncedAt), rows, found, examples },
    ...{ columns: compared, seemsLeftOut, remarks: remarks.map(({ en }) => en) },
    ...{ totals: comparison.totals.map(figure), byReason: comparison.byReason.map(figure) },
  };
}

function describe(comparison: Comparison): string {
  const { strategy, oldTable, found, examples, compared, remarks, syncedAt, timeZone, plan } = comparison;
  const english = (words?: Text | string): string => (typeof words === 'object' ? words.en : (words ?? ''));
  const counts = (Object.entries(found) as [Reason, number][]).map(([reason, rows]) => {
    const own = examples.filter((example) => example.reason === reason);
    const bills = new Set(own.map(({ key, billNumber }) => nameBill(key || 'none', billNumber)));
    return [reasons[reason].name.en, grouped(rows), [...bills].join(', '), reasons[reason].means.en];
  });
  const totals = summary.mainTotals(comparison).filter((total) => summary.isOff(total) || !total.group);
  const figures = totals.slice(0, TOTALS_LISTED).map((total) => {
    const words = [total.column ?? 'Rows', unitWords(comparison, total), summary.monthOf(total)].map(english);
    return [
      ...words,
      ...[total.table, total.kingdee, total.difference].map((sum) => showTotal(comparison, total, sum)),
    ];
  });
  const listOf = (heading: string, items: string[]): string | false =>
    items.length > 0 && `${heading}: ${items.join(', ')}.`;
  const [leftOut, habits] = [summary.leftOutOf(comparison), summary.habitsOf(compared).en];
  const notes = [
    totals.length > figures.length &&
      `The workbook and --json have the other ${grouped(totals.length - figures.length)} totals.`,
    plan.counted && 'The totals are of audited bills that are not voided.',
    listOf(
      'Cells that differ',
      compared.flatMap(({ old, differing }) => (differing ? `${old} ${grouped(differing)}` : [])),
    ),
    listOf(
      'Not compared',
      compared.flatMap(({ old, column }) => (column ? [] : old)),
    ),
    habits && `Allowed for: ${habits}.`,
    leftOut && `${leftOut.en} If that is not so, give --filter.`,
    ...remarks.map(({ en }) => en),
    `${strategy} stands for Kingdee as of its last sync, at ${showZonedTime(syncedAt, timeZone)}.`,
  ];
  return [
    `${oneLine(oldTable)}: ${summary.verdictOf(comparison).words.en}.\n${summary.gistOf(comparison).en}`,
    counts.length > 0 && table(['Reason', 'Rows', 'Such as', 'Meaning'], counts),
    figures.length > 0 && table(['Total of', 'In', 'Month', 'Old table', 'Should be', 'Off by'], figures),
    notes.flatMap((note) => (note ? oneLine(note) : [])).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
