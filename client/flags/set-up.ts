// The commands that lead to a config.
import { Option } from 'commander';
import { PREVIEW_LIMITS } from '../../activities/targets/kind.js';
import { AREAS } from '../../strategies/areas.js';
import { examples, MOST_IN_FULL } from '../usage.js';
import { languageOption, positiveInteger, takingStrategies, type Definitions } from './shared.js';

const addToList = (typed: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...typed.split(/[,，]/).filter((item) => item.trim() !== ''),
];

export const SET_UP: Definitions = {
  survey: {
    summary: 'Find out what a Galaxy tenant holds and how its server behaves. Needs only a connection, and only reads',
    flags: (command) =>
      command
        .option('--from <connection>', 'the Galaxy connection, if there are several')
        .option('--write [file]', 'write a config that fits the tenant. Overwrites nothing')
        .option('--area <areas...>', "that config's built-ins, as for kdflow init")
        .option('--take-matches', 'have that config read each field with the label and type of a key that is missing')
        .addOption(
          new Option('--watch <bill>', 'follow the bill with this number while you change it in Kingdee').conflicts([
            'write',
            'area',
            'takeMatches',
          ]),
        )
        .option('--form <form>', "that bill's form or strategy, if several have its number")
        .option('--json', 'print the findings as JSON')
        .addHelpText(
          'after',
          examples('kdflow survey --write', 'kdflow survey --area all --json', 'kdflow survey --watch XSDD000123'),
        ),
    load: async () => (await import('../commands/survey.js')).surveyCommand,
  },
  init: {
    summary: 'Write a first config, .env.example, .gitignore and the JSON Schema for editors. Overwrites nothing',
    flags: (command) =>
      command
        .option(
          '--area <areas...>',
          `start with the built-ins of these: ${Object.keys(AREAS).join(', ')}, or all. By default, those that the business views read`,
        )
        .addHelpText(
          'after',
          examples(
            'kdflow init --area sales stock',
            'kdflow init --area all',
            'kdflow init --config /etc/kdflow/kdflow.yaml',
          ),
        ),
    load: async () => (await import('../commands/init.js')).initCommand,
  },
  check: {
    summary: 'Try the connections, fields, filters and tables. Needs no Temporal, and changes no data',
    flags: (command) =>
      takingStrategies(command, 'every strategy, as when none is named')
        .option('--verbose', `show every finding, also for more than ${MOST_IN_FULL} strategies`)
        .option('--send-test', 'send a test notice to the webhook')
        .addOption(new Option('--offline', 'check only the file, with no server and no secret').conflicts('sendTest'))
        .option('--json', 'print the findings as JSON')
        .addHelpText('after', examples('kdflow check', 'kdflow check materials', 'kdflow check --offline')),
    load: async () => (await import('../commands/check.js')).checkCommand,
  },
  preview: {
    summary: 'Show a few rows as they would be written. Needs no Temporal, and writes nothing',
    flags: (command) =>
      command
        .argument('<strategy>')
        .option(
          '--limit <n>',
          `how many (default: ${PREVIEW_LIMITS.rows} rows, or ${PREVIEW_LIMITS.changes} changes for each step of a write-back)`,
          positiveInteger,
        )
        .option('--bill <number>', 'the rows of this bill')
        .option('--json', 'print the rows as JSON, with values uncut')
        .addHelpText(
          'after',
          examples(
            'kdflow preview transfer-out',
            'kdflow preview transfer-out --bill FBDC000123',
            'kdflow preview users --limit 50 --json',
          ),
        ),
    load: async () => (await import('../commands/preview.js')).previewCommand,
  },
  forms: {
    summary: "Find a Galaxy form's id by its name, and say which forms have a built-in",
    flags: (command) =>
      command
        .argument('[words...]', "words that must all be in the form's name or id")
        .option('--from <connection>', 'the Galaxy connection, if there are several')
        .option('--all', 'also list dialogs, lists and extensions, which hold no rows of their own')
        .option('--json', 'print the forms as JSON')
        .addHelpText('after', examples('kdflow forms 销售', 'kdflow forms 其他 应付', 'kdflow forms STK_ --json')),
    load: async () => (await import('../commands/forms.js')).formsCommand,
  },
  'built-ins': {
    summary: 'List the built-in strategies, or print one with all of its columns',
    flags: (command) =>
      command
        .argument('[name]', 'a built-in, such as sales-orders')
        .addHelpText('after', examples('kdflow built-ins', 'kdflow built-ins sales-orders')),
    load: async () => (await import('../commands/forms.js')).builtInsCommand,
  },
  fields: {
    summary: "List a Galaxy form's field keys, labels and types, or print a strategy for it",
    flags: (command) =>
      command
        .argument('<form>', "the form's id or name, such as SAL_SaleOrder or 销售订单")
        .option('--from <connection>', 'the Galaxy connection, if there are several')
        .option('--strategy', 'print a strategy to paste into the config')
        .addOption(
          new Option(
            '--entry <key>',
            "the strategy's entry, sub-entry or link, or the header for one row a bill",
          ).implies({
            strategy: true,
          }),
        )
        .addOption(new Option('--json', 'print the fields as JSON').conflicts(['strategy', 'entry']))
        .addHelpText(
          'after',
          examples(
            'kdflow fields 销售订单',
            'kdflow fields BD_Customer --strategy',
            'kdflow fields SAL_SaleOrder --strategy --entry FSaleOrderEntry',
            'kdflow fields SAL_OUTSTOCK --entry FSerialSubEntity',
          ),
        ),
    load: async () => (await import('../commands/fields.js')).fieldsCommand,
  },
  import: {
    summary: 'Print strategies for Qeasy schemes, and list what could not be carried over',
    flags: (command) =>
      command
        .argument('[files...]', "JSON files, each with whole schemes or with one side's metadata")
        .option('--table <table>', 'with no scheme: draft a strategy from the names of its columns')
        .option('--in <connection>', 'the MySQL connection that has it; the hub by default')
        .option('--form <form>', 'the Galaxy form, for a table or a scheme that names none')
        .option('--from <connection>', 'the Galaxy connection, if there are several')
        .option('--to <connection>', "a write-back's SQL Server connection, if there are several")
        .option('--offline', 'read no config, and do not ask Kingdee')
        .addHelpText(
          'after',
          examples(
            'kdflow import schemes/*.json > imported.yaml',
            'kdflow import source.json target.json --form SAL_OUTSTOCK',
            'kdflow import --table old_deliveries --form SAL_OUTSTOCK',
          ),
        ),
    load: async () => (await import('../commands/import.js')).importCommand,
  },
  compare: {
    summary: "Explain each difference between another tool's table and a mirror. Exits 0 only if equal",
    flags: (command) =>
      command
        .argument('<strategy>')
        .requiredOption('--table <table>', 'the old table, as TABLE or DATABASE.TABLE')
        .option('--in <connection>', 'the MySQL connection that has it; the hub by default')
        .option('--filter <filter>', "the old tool's Kingdee filter, or '' if it has none")
        .option('--map <old=column>', 'match an old column to a column or a field', addToList)
        .option('--ignore <columns>', 'old columns not to compare', addToList)
        .option('--key <columns>', "the old columns that tell its rows apart, if it lacks Kingdee's id", addToList)
        .option('--out <file>', 'write a workbook with every difference')
        .addOption(languageOption())
        .option('--json', 'print the result as JSON')
        .addHelpText(
          'after',
          examples(
            'kdflow compare deliveries --table old_deliveries --out old.xlsx',
            'kdflow compare deliveries --table bi.sales --map qty=FRealQty,no=FBillNo',
            `kdflow compare deliveries --table sales --filter "FDocumentStatus = 'C'"`,
          ),
        ),
    load: async () => (await import('../commands/compare.js')).compareCommand,
  },
};
