// prove and workbook: the two commands that write a workbook.
import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Option } from 'commander';
import { findProof, monthHistory, writeWorkbook, type Proof } from '../../activities/months/admin/index.js';
import type { Hub } from '../../activities/months/admin/open.js';
import type { WorkbookOptions } from '../../activities/months/workbook/index.js';
import { showZonedTime } from '../../activities/contract/times.js';
import { isDated, readMonth } from '../../activities/months/jobs/input.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Language } from '../../strategies/model.js';
import { chooseStrategies } from '../choose.js';
import type { Invocation } from '../invocation.js';
import { reportJobs } from '../jobs/report.js';
import { runJobs } from '../jobs/run.js';
import { systemsOf } from './systems.js';

interface Options {
  all?: boolean;
  month?: string;
  out?: string;
  language?: Language;
}

export const languageOption = (): Option =>
  new Option('--language <language>', "the workbook's language, in place of the config's").choices(['en', 'zh']);

export async function prove(
  invocation: Invocation,
  typed: string[],
  { all, out, language, json, ...flags }: Options & { json?: boolean; detach?: boolean },
): Promise<void> {
  if (flags.detach && out) {
    throw new Fault('BadRequest', 'Give either --detach or --out. Once the job has ended, run: kdflow workbook');
  }
  const choice = chooseStrategies(invocation.config(), typed, { all });
  const file = out === undefined ? undefined : await requireWritable(invocation, out);
  const endings = await runJobs(invocation, 'prove', choice, flags);
  await reportJobs(invocation, choice, endings, json);

  const asked = endings.filter(({ outcome }) => outcome !== 'skipped');
  const done = asked.filter(({ outcome }) => outcome === 'done');
  if (done.length === 0) return;
  const names = done.map(({ strategy }) => strategy).join(' ');
  const again = `kdflow workbook ${names} --month ${readMonth(flags.month)} --out FILE.xlsx`;
  if (!file) return invocation.terminal.say(`Write the workbook with: ${again}`);
  const proofs = await Promise.all(done.map(({ job }) => findProof(systemsOf(invocation), job!)));
  const unfinished = asked.filter((ending) => !done.includes(ending)).map(({ strategy }) => strategy);
  await save(invocation, proofs, file, { language, unfinished }, ` The proof is kept, so run: ${again}`);
}

export async function fetchWorkbook(
  invocation: Invocation,
  typed: string[],
  { all, month, proof, out, language }: Options & { proof?: string },
): Promise<void> {
  if (proof === undefined ? month === undefined : all || month !== undefined || typed.length > 0) {
    throw new Fault('BadRequest', 'Give either strategies and --month, or --proof.');
  }
  const systems = systemsOf(invocation);
  const file = await requireWritable(invocation, out!);
  const proofs =
    proof === undefined ? await latestOf(systems, typed, { all, month }) : [await findProof(systems, proof)];
  for (const { strategy, month, outcome, id, provedAt, timeZone } of proofs) {
    invocation.terminal.print(
      `${strategy}, ${month}: ${outcome}, by the proof ${id} of ${showZonedTime(provedAt, timeZone)}.`,
    );
  }
  await save(invocation, proofs, file, { language });
}

async function latestOf(systems: Hub, typed: string[], { all, month }: Options): Promise<Proof[]> {
  const proofs: Proof[] = [];
  const { strategies } = chooseStrategies(systems.config, typed, { all });
  const lacking = (name: string): Fault =>
    new Fault(
      'BadRequest',
      `There is no proof of ${readMonth(month)}. Run: kdflow prove ${name} --month ${readMonth(month)}`,
    );
  for (const { name } of all ? strategies.filter(isDated) : strategies) {
    const [latest] = (await monthHistory(systems, name, month!)).proofs;
    if (latest) proofs.push(latest);
    else if (!all) throw lacking(name);
  }
  if (proofs.length === 0) throw lacking('--all');
  return proofs;
}

const draftOf = (file: string): string => join(dirname(file), `.kdflow-${randomBytes(4).toString('hex')}.tmp`);

function cannotWrite(file: string, error: unknown, more = ''): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  const hints: Record<string, string> = {
    ENOENT: 'its folder does not exist',
    EBUSY: 'it may be open in Excel',
    EPERM: 'it may be open in Excel',
    EACCES: 'permission denied',
    ENOSPC: 'the disk is full',
  };
  return syscall ? new Fault('BadRequest', `Cannot write ${file}: ${hints[code!] ?? code}.${more}`) : error;
}

/** Before a job that may take an hour. */
async function requireWritable({ cwd }: Invocation, typed: string): Promise<string> {
  const file = resolve(cwd, typed);
  if (!/\.xlsx$/i.test(file) || (await stat(file).catch(() => undefined))?.isFile() === false) {
    throw new Fault('BadRequest', '--out must name a file that ends in .xlsx.');
  }
  const draft = draftOf(file);
  await writeFile(draft, '').catch((error: unknown) => Promise.reject(cannotWrite(file, error) as Error));
  await rm(draft);
  return file;
}

/** A file that was there is replaced only by a whole workbook. */
async function save(
  invocation: Invocation,
  proofs: Proof[],
  file: string,
  options: WorkbookOptions,
  ifNot?: string,
): Promise<void> {
  const draft = draftOf(file);
  try {
    await writeWorkbook(systemsOf(invocation), proofs, createWriteStream(draft), options);
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw cannotWrite(file, error, ifNot);
  }
  invocation.terminal.say(`Wrote ${file}`);
}
