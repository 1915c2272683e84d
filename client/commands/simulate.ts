import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { IANAZone } from 'luxon';
import { Fault } from '../../activities/runtime/fault.js';
import { DIFFERENCES, TEST_BILL } from '../../sandbox/practice/differences.js';
import type { Practice, PracticeOptions } from '../../sandbox/practice/index.js';
import { examples, type DefineCommand } from '../invocation.js';
import { writeNew } from '../write-new.js';

type Flags = Omit<PracticeOptions, 'lacking'> & { lacking?: number; print: 'env' | 'config'; write?: boolean };

const MOST_BILLS = 20_000;

export const simulateCommand: DefineCommand = (command, invocation) => {
  command
    .option('--services', 'also start an empty MySQL and Temporal, which end with it')
    .addOption(new Option('--print <what>', 'what goes to standard output').choices(['env', 'config']).default('env'))
    .option('--write', 'put that in .env or kdflow.yaml instead, until it stops. Overwrites nothing')
    .option(
      '--port <port>',
      "Galaxy's port; Cosmic takes the next. 0 takes any that are free",
      between(0, 65_534),
      8480,
    )
    .option('--bills <count>', `how many sales orders it starts with, up to ${MOST_BILLS}`, between(1, MOST_BILLS), 200)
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
    )
    .action(async ({ lacking = 0, ...flags }: Flags) => {
      const { terminal, configFile } = invocation;
      const { startPractice } = await import('../../sandbox/practice/index.js');
      terminal.say(`Starting the practice tenant${flags.services ? ', MySQL and Temporal' : ''}…`);
      const practice = await startPractice({ ...flags, lacking }).catch(explain);
      const listening = new AbortController();
      try {
        const settings = `${practice[flags.print]}\n`;
        const file = flags.write && (flags.print === 'env' ? join(dirname(configFile), '.env') : configFile);
        if (!file) terminal.print(practice[flags.print]);
        else if (!writeNew(file, settings)) {
          throw new Fault('BadRequest', `${file} is already there, and was kept.\nPractise in a new folder.`);
        }
        const stopped = ['SIGINT', 'SIGTERM'].map((name) => once(process, name, { signal: listening.signal }));
        terminal.say(invitation(practice, flags));
        await Promise.any(stopped);
        // Its addresses end with this process. A file that someone has changed is theirs.
        if (file && (await readFile(file, 'utf8').catch(() => '')) === settings) await rm(file);
      } finally {
        listening.abort();
        await practice.stop();
      }
    });
};

const between =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

function zone(text: string): string {
  if (/^UTC$|\//.test(text) && IANAZone.isValidZone(text)) return text;
  throw new InvalidArgumentError('It must be a zone such as Asia/Tokyo.');
}

function share(text: string): number {
  const [, above, below = 1, percent] = /^(\d*\.?\d+)(?:\/(\d+)|(%))?$/.exec(text) ?? [];
  const value = Number(above) / (percent ? 100 : Number(below));
  if (value <= 1) return value;
  throw new InvalidArgumentError('It must be from 0 to 1, such as 0.5, 1/3 or 25%.');
}

function explain({ code, port, message }: NodeJS.ErrnoException & { port?: number }): never {
  if (code === 'EADDRINUSE') {
    const advice = 'Stop what uses it, or choose two other ports with --port.';
    throw new Fault('Unavailable', `Port ${port} is in use, perhaps by another kdflow simulate.\n${advice}`);
  }
  throw new Fault('Unavailable', `The practice tenant did not start: ${message}`);
}

function invitation({ galaxyUrl, cosmicUrl, services, connections }: Practice, flags: Flags): string {
  const { print, changesPerMinute: pace } = flags;
  const has = flags.write ? 'This folder now has' : 'Standard output has';
  const env = `${has} the .env for the config that kdflow survey or init writes.
To use Cosmic too, or to do without a .env, put this in kdflow.yaml:

${connections}`;
  const own =
    'It needs a MySQL of your own: set MYSQL_URL to an empty database.\nOr add --services, which starts MySQL and Temporal.';
  return `
${print === 'env' ? env : `${has} a whole kdflow.yaml.`}

Galaxy       ${galaxyUrl}
Cosmic       ${cosmicUrl}
${services ? `MySQL        ${services.mysqlUrl}\nTemporal UI  ${services.temporalUi}` : `\n${own}`}

Next, in another terminal: ${print === 'env' ? 'kdflow survey --write' : 'kdflow check'}, and then kdflow start
The practice tenant is ready, and ${pace > 0 ? `makes ${pace} changes a minute` : 'changes nothing'}. Ctrl-C stops it.`;
}
