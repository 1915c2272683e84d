// The commands that read the tables and their past.
import { InvalidArgumentError, Option } from 'commander';
import type { Condition, Grouping, Query } from '../../activities/views/query/model.js';
import { examples } from '../usage.js';
import { positiveInteger, type Definitions } from './shared.js';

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

function cursor(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a cursor that this command printed.');
}

export const DATA: Definitions = {
  views: {
    summary: 'Show the business views: what each means, its columns, and what it still needs',
    flags: (command) =>
      command
        .argument('[name]', 'one view, in full')
        .option('--refill', 'first work out all of its rows again, as after someone has edited them')
        .option('--json', 'print the views as JSON')
        .addHelpText('after', examples('kdflow views', 'kdflow views net_sales')),
    load: async () => (await import('../commands/views.js')).viewsCommand,
  },
  export: {
    summary: "Write a business view or a strategy's table as .xlsx or .csv",
    flags: (command) =>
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
        ),
    load: async () => (await import('../commands/export.js')).exportCommand,
  },
  mcp: {
    summary: 'Serve the tables and views to an AI assistant, read-only, on standard input and output',
    flags: (command) => command.addHelpText('after', examples('kdflow mcp --config /srv/kdflow/kdflow.yaml')),
    load: async () => (await import('../commands/mcp.js')).mcpCommand,
  },
  trace: {
    summary: 'Show a bill in Kingdee and in the target, why they differ, and its past',
    flags: (command) =>
      command
        .argument('<strategy>', 'or a group, to look in each of its data centres')
        .argument('<bill>', 'a number that it has or had, or its id')
        .option('--as-of <time>', "show its rows as they were then, in Kingdee's time; a bare date is that day's end")
        .option('--json', 'print everything as JSON, with whole values')
        .addHelpText(
          'after',
          examples(
            'kdflow trace transfer-out FBDC000123',
            'kdflow trace transfer-out FBDC000123 --as-of "2026-03-01 18:00"',
          ),
        ),
    load: async () => (await import('../commands/trace.js')).traceCommand,
  },
  undo: {
    summary: 'Show what a job changed and could be put back. With --yes, pause the strategy and put it back',
    flags: (command) =>
      command
        .argument('<strategy>')
        .argument('<job>', 'as kdflow runs and kdflow trace show it')
        .option('--yes', 'make the changes')
        .option('--json', 'print the result as JSON')
        .addHelpText(
          'after',
          examples('kdflow undo transfer-out 3fa85f642b1c', 'kdflow undo transfer-out 3fa85f642b1c --yes'),
        ),
    load: async () => (await import('../commands/undo.js')).undoCommand,
  },
  changes: {
    summary: "Print a mirror's changes after a cursor, as JSON, and the cursor to go on from",
    flags: (command) =>
      command
        .argument('<strategy>')
        .option('--after <cursor>', 'without it, only the present cursor is printed', cursor)
        .option('--limit <n>', 'the most changes', positiveInteger, 1000)
        .addHelpText(
          'after',
          examples('kdflow changes transfer-out', 'kdflow changes transfer-out --after 1772323200000000'),
        ),
    load: async () => (await import('../commands/changes.js')).changesCommand,
  },
  'support-bundle': {
    summary: 'Write what a maintainer needs to find a fault, with no business data, secrets or addresses',
    flags: (command) =>
      command
        .option('--out <file>', 'the file to write', 'kdflow-support.json')
        .option('--no-kingdee', "leave out the tests of Kingdee's server and of each query, and make no call")
        .addHelpText(
          'after',
          examples('kdflow support-bundle', 'kdflow support-bundle --no-kingdee --out bundle.json'),
        ),
    load: async () => (await import('../commands/support-bundle.js')).supportBundleCommand,
  },
};
