// prove and workbook: the two commands that write a workbook.
import { findProof, latestOfMonth } from '../../activities/months/admin/index.js';
import type { Hub } from '../../activities/months/admin/open.js';
import type { Proof } from '../../activities/months/store/model.js';
import { writeWorkbook, type WorkbookOptions } from '../../activities/months/workbook/index.js';
import { showZonedTime } from '../../activities/contract/times.js';
import { readMonth } from '../../activities/months/jobs/input.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Language } from '../../strategies/model.js';
import { describeClosed } from './months.js';
import { chooseStrategies } from '../choose.js';
import { systemsOf } from '../hub-lookups.js';
import type { Invocation } from '../invocation.js';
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

export async function proveCommand(invocation: Invocation, typed: string[], options: Options): Promise<void> {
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

export async function workbookCommand(invocation: Invocation, typed: string[], options: Options): Promise<void> {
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
