import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { surveyTenant, type Survey } from '../../activities/admin/survey/index.js';
import { mapAt, readSetup, withReach, type Setup } from '../../activities/admin/survey/setup.js';
import type { Step } from '../../activities/admin/survey/watch-step.js';
import { watchBill } from '../../activities/admin/survey/watch.js';
import { plural } from '../../activities/contract/words.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Finding } from '../../activities/runtime/findings.js';
import { ConfigError } from '../../strategies/config-error.js';
import { describeFindings } from '../findings.js';
import { EXIT, type Invocation } from '../invocation.js';
import { progressDisplay } from '../progress.js';
import { describeStep, describeSurvey, findingsOf } from '../survey-report.js';
import { paragraph } from '../table.js';
import { writeNew } from '../write-new.js';
import { chooseConnection } from './forms.js';
import { readAreas, writeBesideConfig } from './init.js';

interface Options {
  from?: string;
  area?: string[];
  write?: string | true;
  takeMatches?: boolean;
  watch?: string;
  form?: string;
  json?: boolean;
}

/** Where `--write` goes beside a config that is there already. */
const SECOND_CONFIG = 'kdflow.survey.yaml';
/** A watch that is forgotten must not use up the day's calls. */
const LONGEST_WATCH = 30 * 60_000;

export function surveyCommand(invocation: Invocation, options: Options): Promise<void> {
  if (options.form !== undefined && options.watch === undefined)
    throw new Fault('BadRequest', '--form goes with --watch.');
  const { setup, name } = prepareSurvey(invocation, options.from);
  return (options.watch === undefined ? survey : watch)(invocation, setup, name, options);
}

export function prepareSurvey(
  { configFile, env, terminal }: Invocation,
  from?: string,
): { setup: Setup; name: string } {
  const setup = readSetup(configFile, env);
  const name = chooseConnection({ connections: mapAt(setup.written, 'connections') }, from);
  terminal.secrets = (setup.whole ?? setup.load(name)).secrets;
  return { setup, name };
}

const hasProblem = (findings: Finding[]): boolean => findings.some(({ level }) => level === 'problem');
const isThere = (file: string): Fault =>
  new Fault('BadRequest', `${file} is already there. Name another file after --write.`);

async function survey(
  invocation: Invocation,
  setup: Setup,
  name: string,
  { area, write, takeMatches, json }: Options,
): Promise<void> {
  const { terminal, configFile, cwd } = invocation;
  const areas = area && readAreas(area);
  const usual = existsSync(configFile) ? join(dirname(configFile), SECOND_CONFIG) : configFile;
  const file = write === true ? usual : write && resolve(cwd, write);
  if (file && existsSync(file)) throw isThere(file);
  if (setup.own instanceof ConfigError)
    terminal.say(`Only the connection ${name} is used, since the config has mistakes:\n${setup.own.message}\n`);

  const display = progressDisplay(terminal);
  const onProgress = (stage: string, done: number, total: number): void =>
    display.show(stage, total > 1 ? `${stage}: ${done} of ${total}` : `${stage}…`, done / total);
  const found = await surveyTenant(setup, name, { areas, takeMatches, onProgress }).finally(() => display.stop());
  const { config } = found;
  if (!config || hasProblem(findingsOf(found))) invocation.exitCode = EXIT.failed;
  // The config's text may hold a secret, as the user's own file does.
  if (json) terminal.json({ ...found, config: config && { ...config, text: undefined } });
  else terminal.print(describeSurvey(found));

  const tell = (text: string): void => (json ? terminal.say(text) : terminal.print(text));
  if (!config) return tell(`${file ? 'No config was written. ' : ''}It made ${plural(found.calls, 'call')}.`);
  if (!file) return tell(`It made ${plural(found.calls, 'call')}. To write that config: kdflow survey --write`);
  if (!writeNew(file, config.text)) throw isThere(file);
  const written = [`Wrote ${file}`, ...(file === configFile ? writeBesideConfig(dirname(file)) : [])];
  tell([`It made ${plural(found.calls, 'call')}.`, ...written, '', ...nextSteps(found, file, configFile)].join('\n'));
}

function nextSteps({ builtIns, config }: Survey, file: string, configFile: string): string[] {
  const hasEmpty = builtIns.some(({ builtIn, isEmpty }) => isEmpty && config?.strategies.includes(builtIn));
  const steps = [
    file !== configFile && `It has none of your own strategies. Copy what you need from it into ${configFile}.`,
    'With MYSQL_URL set, try it on your database: kdflow check',
    'Create the tables, and keep the worker and the console running: kdflow start',
    `Load them: kdflow backfill --all${hasEmpty ? ' (with --allow-empty, if the forms with no bills truly have none)' : ''}`,
    'Follow a test bill: kdflow survey --watch NUMBER',
  ].flatMap((step) => step || []);
  return ['Next:', ...steps.map((step, index) => `  ${index + 1}. ${step}`)];
}

function watch(
  invocation: Invocation,
  setup: Setup,
  name: string,
  { watch: typed, form, json }: Options,
): Promise<void> {
  const { terminal } = invocation;
  const number = typed!.trim();
  if (!number) throw new Fault('BadRequest', "Give the bill's number after --watch.");
  return withReach(setup, name, async (reach) => {
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const watching = await watchBill(setup, name, reach, { number, form: form?.trim(), signal: ending.signal });
    const timer = setTimeout(end, LONGEST_WATCH);
    process.once('SIGINT', end);
    const steps: Step[] = [];
    try {
      const heading = `Watching ${number} of ${watching.form}, for ${watching.strategies.join(' and ')}.`;
      const task =
        'In Kingdee, edit it, submit it, audit it, un-audit it, and delete it. After each step, wait until it shows here. Ctrl-C ends the watch.';
      terminal.say(`${describeFindings(heading, watching.findings)}${paragraph(task)}\n`);
      for await (const seen of watching.steps) {
        steps.push(...seen);
        terminal[json ? 'say' : 'print'](
          seen.map((step) => describeStep(step, watching.strategies.length > 1)).join('\n'),
        );
      }
    } finally {
      clearTimeout(timer);
      process.off('SIGINT', end);
    }
    const missed = steps.filter(({ findings }) => hasProblem(findings));
    if (steps.length === 0 || missed.length > 0 || hasProblem(watching.findings)) invocation.exitCode = EXIT.failed;
    if (json) return terminal.json({ form: watching.form, findings: watching.findings, steps });
    if (steps.length === 0) return terminal.print('The bill did not change, so nothing was tested.');
    const what = [...new Set(missed.map((step) => step.what))].join(', ');
    terminal.print(
      missed.length > 0 ? `These steps need attention: ${what}.` : 'Syncs would bring every step that was made.',
    );
  });
}
