import { InvalidArgumentError, Option } from 'commander';
import { outcomes } from '../../activities/contract/catalogue/verdicts.js';
import { showZonedTime } from '../../activities/contract/times.js';
import { grouped, plural } from '../../activities/contract/words.js';
import { exportQuery, type Exported } from '../../activities/views/query/export.js';
import {
  FORMATS,
  type Condition,
  type ExportOptions,
  type Grouping,
  type Query,
} from '../../activities/views/query/model.js';
import { examples, type DefineCommand, type Invocation } from '../invocation.js';
import { endingOf, requireWritable, writeWhole } from '../out-file.js';
import { progressDisplay } from '../progress.js';
import { paragraph } from '../table.js';

interface Options extends Omit<Query, 'table'>, Pick<ExportOptions, 'raw'> {
  out: string;
  language?: ExportOptions['language'];
  json?: boolean;
}

/** A Chinese keyboard gives the signs in full width. */
const CONDITION = /^(.+?)(?:([!<>！＜＞][=＝]|<>|[<>=＜＞＝])|\s(contains|starts|empty|filled)(?:\s|$))(.*)$/is;

function readCondition(typed: string): Condition {
  const [, column, sign = '', word, rest = ''] = CONDITION.exec(typed.trim()) ?? [];
  if (!column) {
    throw new InvalidArgumentError(
      'Write a column, then =, !=, <, <=, >, >=, contains or starts, and a value. Or write a column, then empty or filled.',
    );
  }
  const is = word?.toLowerCase() ?? sign.normalize('NFKC').replace('<>', '!=');
  const value = rest.split(/(?<!\\)\|/).map((one) => one.replaceAll('\\|', '|').trim());
  return { column, is: is as Condition['is'], value };
}

function readGrouping(typed: string): Grouping {
  const [, column = typed, how] = /^(.+)[:：]\s*(day|month|year|[-\d/ ]+)$/i.exec(typed) ?? [];
  if (how && /\d/.test(how)) return { column, bands: how.split('/').map((top) => (top.trim() ? Number(top) : NaN)) };
  return { column, by: how?.toLowerCase() as Grouping['by'] };
}

function readOrder(typed: string): NonNullable<Query['order']>[number] {
  const [, column = typed, way = ''] = /^(.+)[:： ]\s*(asc|desc)$/i.exec(typed) ?? [];
  return { column, descending: way.toLowerCase() === 'desc' };
}

/** The flag may be given again, and each may have a list. */
const listOf =
  <T>(read: (typed: string) => T) =>
  (typed: string, before: T[] = []): T[] => [...before, ...typed.split(/[,，、]/).map((one) => read(one.trim()))];

export const exportCommand: DefineCommand = (command, invocation) => {
  command
    .argument('<name>', 'a view, a strategy or its table, by its name or its label')
    .requiredOption('--out <file>', 'the file to write, which ends in .xlsx or .csv')
    .option('--month <month>', 'only the rows of this month, such as 2026-03')
    .option('--from <date>', 'only the rows from this day on')
    .option('--to <date>', 'only the rows up to this day, which is included')
    .option(
      '--where <condition>',
      'such as "org=100|101", "age_days>7", "note contains 急" or "lot empty"; repeat it for more',
      (typed: string, before: Condition[] = []) => [...before, readCondition(typed)],
    )
    .option('--columns <list>', 'only these columns, by name or label', listOf(String))
    .option(
      '--group-by <list>',
      'one row for each value of these; also date:month, or bands as in age_days:7/30',
      listOf(readGrouping),
    )
    .option('--sum <list>', 'add these up, split by their currency or unit', listOf(String))
    .option('--count <list>', 'count the different values of these', listOf(String))
    .option('--order <list>', 'such as date or amount:desc', listOf(readOrder))
    .option('--all-rows', "also a strategy's rows that do not count, such as drafts")
    .addOption(new Option('--language <language>', "of the headings (default: the config's)").choices(['en', 'zh']))
    .option('--raw', 'for programs: names as headings, and each value exactly as it is stored')
    .option('--json', 'print the number of rows, and how fresh they are, as JSON')
    .addHelpText(
      'after',
      examples(
        'kdflow export net_sales --month 2026-03 --out sales.xlsx',
        'kdflow export net_sales --group-by customer --sum amount --out sums.xlsx',
        'kdflow export transfer-out --where "FQty>100" --out large.csv',
      ),
    )
    .action((table: string, options: Options) => runExport(invocation, table, options));
};

async function runExport(invocation: Invocation, table: string, options: Options): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config('hub');
  const { out: typed, language = config.language, raw, json, ...query } = options;
  const file = await requireWritable(invocation.cwd, typed, FORMATS);
  const format = endingOf(file) as ExportOptions['format'];
  const progress = progressDisplay(terminal);
  const onRows = terminal.streams.stderr.isTTY
    ? (rows: number): void => progress.show('rows', `${grouped(rows)} rows`, 0)
    : undefined;
  const result = await writeWhole(file, (out) =>
    exportQuery(invocation.hub(), config, { table, ...query }, out, { format, language, raw, onRows }),
  ).finally(() => progress.stop());

  const { rows, freshness, notes } = result;
  if (json) terminal.json({ file, rows, freshness, notes });
  else terminal.print(describe(file, result));
  for (const warning of freshness.warnings) terminal.say(paragraph(`Warning: ${warning.en}`));
}

function describe(file: string, { rows, freshness, notes }: Exported): string {
  const { sources, timeZone } = freshness;
  const states = sources.map(({ strategy, syncedAt, verdict }) => {
    const synced = syncedAt ? `last synced at ${showZonedTime(syncedAt, timeZone)}` : 'never synced';
    const judged = verdict && `${outcomes[verdict.outcome].en}, at ${showZonedTime(verdict.at, timeZone)}`;
    return `${strategy} was ${synced}. Last verdict: ${judged ?? 'none yet'}.`;
  });
  return [`Wrote ${plural(rows, 'row')} to ${file}.`, ...[...notes.map(({ en }) => en), ...states].map(paragraph)].join(
    '\n',
  );
}
