// The commands that run a made-up Kingdee.
import { InvalidArgumentError, Option } from 'commander';
import { DIFFERENCES, TEST_BILL } from '../../sandbox/practice/differences.js';
import { examples } from '../usage.js';
import { type Definitions } from './shared.js';

const MOST_BILLS = 20_000;

const between =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

function zone(text: string): string {
  if (/^UTC$|\//.test(text) && isZone(text)) return text;
  throw new InvalidArgumentError('It must be a zone such as Asia/Tokyo.');
}

function share(text: string): number {
  const [, above, below = 1, percent] = /^(\d*\.?\d+)(?:\/(\d+)|(%))?$/.exec(text) ?? [];
  const value = Number(above) / (percent ? 100 : Number(below));
  if (value <= 1) return value;
  throw new InvalidArgumentError('It must be from 0 to 1, such as 0.5, 1/3 or 25%.');
}

export const PRACTICE: Definitions = {
  demo: {
    summary: 'Start Temporal, MySQL, PostgreSQL, simulated Kingdee and a worker here, and show them working',
    flags: (command) =>
      command
        .option('--once', 'backfill, change some bills, sync, compare every table, and exit')
        .addHelpText('after', examples('kdflow demo', 'kdflow demo --once')),
    load: async () => (await import('../commands/demo.js')).demoCommand,
  },
  simulate: {
    summary: 'Serve a made-up Kingdee tenant on this machine to practise on, and print the settings for it',
    flags: (command) =>
      command
        .option('--services', 'also start an empty MySQL and Temporal, which end with it')
        .addOption(
          new Option('--print <what>', 'what goes to standard output').choices(['env', 'config']).default('env'),
        )
        .option('--write', 'put that in .env or kdflow.yaml instead, until it stops. Overwrites nothing')
        .option(
          '--port <port>',
          "Galaxy's port; Cosmic takes the next. 0 takes any that are free",
          between(0, 65_534),
          8480,
        )
        .option(
          '--bills <count>',
          `how many sales orders it starts with, up to ${MOST_BILLS}`,
          between(1, MOST_BILLS),
          200,
        )
        .option('--seed <number>', 'another number gives other data', between(0, 2 ** 31 - 1), 1)
        .option('--changes-per-minute <count>', 'how busy its users are; 0 changes nothing', between(0, 6000), 30)
        .option('--all-changes', 'also un-audit and delete bills, rename records, and change bills with no date moving')
        .addOption(
          new Option('--lacking [share]', 'lack this share of the optional fields, as real tenants do')
            .preset('1/3')
            .argParser(share),
        )
        .addOption(
          new Option(
            '--test-bill [seconds]',
            `edit, audit and delete the order ${TEST_BILL} again and again, for survey --watch`,
          )
            .preset('15')
            .argParser(between(1, 3600)),
        )
        .option('--page-cap <rows>', 'the most rows that Galaxy gives in a page; 2000 by default', between(10, 10_000))
        .addOption(new Option('--counts <how>', 'how Galaxy counts').choices(['lines', 'bills', 'refused', 'wrong']))
        .option('--clock-ahead <seconds>', "how far Galaxy's clock is ahead, or behind", between(-86_400, 86_400))
        .option('--zone <zone>', "Galaxy's time zone; Asia/Shanghai by default", zone)
        .option('--calls-per-minute <count>', 'the most calls that Galaxy takes', between(1, 1_000_000))
        .addOption(new Option('--differs <ways...>', 'other ways in which Galaxy differs').choices(DIFFERENCES))
        .addHelpText(
          'after',
          examples(
            'kdflow simulate --services --write',
            'kdflow simulate --print config --write',
            'kdflow simulate --all-changes --lacking',
            'kdflow simulate --page-cap 500 --counts bills --differs masks own-forms',
          ),
        ),
    load: async () => (await import('../commands/simulate.js')).simulateCommand,
  },
};
