// prove and workbook: the two commands that write a workbook.
import { Option } from 'commander';
import { findProof, latestOfMonth } from '../../activities/months/admin/index.js';
import type { Hub } from '../../activities/months/admin/open.js';
import type { Proof } from '../../activities/months/store/model.js';
import { writeWorkbook, type WorkbookOptions } from '../../activities/months/workbook/index.js';
import { showZonedTime } from '../../activities/contract/times.js';
import { readMonth } from '../../activities/months/jobs/input.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Language } from '../../strategies/model.js';
import { describeClosed } from './months.js';
import { chooseStrategies, takingStrategies } from '../choose.js';
import { systemsOf } from '../hub-lookups.js';
import { examples, type DefineCommand, type Invocation } from '../invocation.js';
import { reportJobs } from '../jobs/report.js';
import { runJobs } from '../jobs/run.js';
import { requireWritable, writeWhole } from '../out-file.js';

interface Options {
  all?: boolean;
  month?: string;
  out?: string;
  language?: Language;
  proof?: string;
  json?: boolean;
  detach?: boolean;
}

export const languageOption = (): Option =>
  new Option('--language <language>', "the workbook's language, in place of the config's").choices(['en', 'zh']);

export const proveCommand: DefineCommand = (command, invocation) => {
  takingStrategies(command, 'every strategy that has months or balances')
    .requiredOption('--month <month>', 'such as 2026-03')
    .option('--by <columns>', "group the totals by these columns, separated by commas, in place of the strategy's")
    .option('--out <file>', 'the workbook to write; without it, the proof is only kept in the hub')
    .addOption(languageOption())
    .option('--allow-empty', 'the month truly has no bills')
    .option('--repair', 'reconcile the month first')
    .option('--no-sync', 'prove the table as it stands')
    .option('--restart', 'start over, instead of going on from an unfinished one')
    .option('--detach', 'start the job and do not wait for it')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples(
        'kdflow prove transfer-out transfer-in --month 2026-03 --out march.xlsx',
        'kdflow prove transfer-out --month 2026-03 --by FMaterialID_FNumber',
      ),
    )
    .action((typed: string[], options: Options) => prove(invocation, typed, options));
};

export const workbookCommand: DefineCommand = (command, invocation) => {
  takingStrategies(command, 'every strategy that has a proof of the month')
    .option('--month <month>', "the month, for each strategy's latest proof of it")
    .option('--proof <id>', 'one proof, by its id, in place of strategies and a month')
    .requiredOption('--out <file>', 'the workbook to write')
    .addOption(languageOption())
    .addHelpText(
      'after',
      examples(
        'kdflow workbook transfer-out --month 2026-03 --out march.xlsx',
        'kdflow workbook --proof 5f2c0d9a41be --out march.xlsx',
      ),
    )
    .action((typed: string[], options: Options) => fetchWorkbook(invocation, typed, options));
};

async function prove(invocation: Invocation, typed: string[], options: Options): Promise<void> {
  const { all, out, language, json, ...flags } = options;
  if (flags.detach && out) {
    throw new Fault('BadRequest', 'Give either --detach or --out. Once the job has ended, run: kdflow workbook');
  }
  const choice = chooseStrategies(invocation.config(), typed, { all });
  const file = out === undefined ? undefined : await requireWritable(invocation.cwd, out);
  const endings = await runJobs(invocation, 'prove', choice, flags);
  await reportJobs(invocation, choice, endings, json);

  if (all && !json && !flags.detach)
    invocation.terminal.print(await describeClosed(systemsOf(invocation), readMonth(flags.month)));
  const asked = endings.filter(({ outcome }) => outcome !== 'skipped');
  const done = asked.filter(({ outcome }) => outcome === 'done');
  if (done.length === 0) return;
  const names = done.map(({ strategy }) => strategy).join(' ');
  const again = `kdflow workbook ${all ? '--all' : names} --month ${readMonth(flags.month)} --out FILE.xlsx`;
  if (!file) return invocation.terminal.say(`Write the workbook with: ${again}`);
  const proofs = await Promise.all(done.map(({ job }) => findProof(systemsOf(invocation), job!)));
  const unfinished = asked.filter((ending) => !done.includes(ending)).map(({ strategy }) => strategy);
  await save(invocation, proofs, file, { language, unfinished, isOfAll: all }, ` The proof is kept, so run: ${again}`);
}

async function fetchWorkbook(invocation: Invocation, typed: string[], options: Options): Promise<void> {
  const { all, month, proof, out, language } = options;
  if (proof === undefined ? month === undefined : all || month !== undefined || typed.length > 0) {
    throw new Fault('BadRequest', 'Give either strategies and --month, or --proof.');
  }
  const systems = systemsOf(invocation);
  const file = await requireWritable(invocation.cwd, out!);
  const { proofs, unfinished } =
    proof === undefined
      ? await latestOf(systems, typed, { all, month })
      : { proofs: [await findProof(systems, proof)], unfinished: [] };
  for (const { strategy, month, outcome, id, provedAt, timeZone } of proofs) {
    invocation.terminal.print(
      `${strategy}, ${month}: ${outcome}, by the proof ${id} of ${showZonedTime(provedAt, timeZone)}.`,
    );
  }
  await save(invocation, proofs, file, { language, unfinished, isOfAll: all });
}

async function latestOf(systems: Hub, typed: string[], { all, month: given }: Options) {
  const { strategies } = chooseStrategies(systems.config, typed, { all });
  const month = readMonth(given);
  const latest = await latestOfMonth(systems, month, all ? undefined : strategies);
  const lacking = all ? latest.proofs.length === 0 && '--all' : latest.unfinished[0];
  if (lacking)
    throw new Fault('BadRequest', `There is no proof of ${month}. Run: kdflow prove ${lacking} --month ${month}`);
  return latest;
}

async function save(invocation: Invocation, proofs: Proof[], file: string, options: WorkbookOptions, ifNot?: string) {
  await writeWhole(file, (out) => writeWorkbook(systemsOf(invocation), proofs, out, options), ifNot);
  invocation.terminal.say(`Wrote ${file}`);
}
