import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import stringWidth from 'string-width';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommand } from '../../client/program.js';
import { MAIN } from '../support/processes.js';
import { withStrategies } from './config-files.js';

async function printedBy(...args: string[]) {
  const stdout = new PassThrough();
  const printed = text(stdout);
  expect(await runCommand(args, { stdout, stderr: stdout, env: {}, cwd: '.' })).toBe(0);
  stdout.end();
  return printed;
}

test("--version prints the package's version, which the changelog describes", async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await printedBy('--version')).toBe(`${version}\n`);
  expect(readFileSync('CHANGELOG.md', 'utf8')).toContain(`## ${version}\n`);
});

test("every command's --help has examples, which use only options that it lists", async () => {
  const listed = (await printedBy('--help')).split('Commands:')[1]!.split('Examples:')[0]!;
  const commands = listed.match(/(?<=^ {2})(?!help)[a-z-]+/gm)!;
  expect(commands).toEqual(expect.arrayContaining(['demo', 'worker', 'dead-letters']));
  for (const command of commands) {
    const [usage, examples = ''] = (await printedBy(command, '--help')).split('\nExamples:\n');
    expect(examples).toContain(`  kdflow ${command}`);
    for (const option of examples.match(/(?<= )--[a-z-]+/g) ?? []) expect(usage, command).toContain(option);
  }
});

test('every --help fits 80 columns', async () => {
  vi.stubEnv('COLUMNS', '80');
  onTestFinished(() => void vi.unstubAllEnvs());
  const top = await printedBy('--help');
  const commands = top
    .split('Commands:')[1]!
    .split('Examples:')[0]!
    .match(/(?<=^ {2})(?!help)[a-z-]+/gm)!;
  const pages = [top, ...(await Promise.all(commands.map((command) => printedBy(command, '--help'))))];
  expect(pages.flatMap((page) => page.split('\n')).filter((line) => stringWidth(line) > 80)).toEqual([]);
});

test('kdflow help COMMAND is the same as its --help', async () => {
  expect(await printedBy('help', 'sync')).toBe(await printedBy('sync', '--help'));
  expect(await printedBy('help')).toBe(await printedBy('--help'));
});

/** The files that the built command loads, as V8 lists them. */
function modulesOf(command: string, exitCode: number) {
  const cwd = mkdtempSync(join(tmpdir(), 'kdflow-help-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'kdflow.yaml'), withStrategies('s: { use: transfer-out, from: erp }'));
  const env = { NODE_V8_COVERAGE: 'loaded' };
  expect(spawnSync(process.execPath, [MAIN, ...command.split(' ')], { cwd, env }).status).toBe(exitCode);
  const { result } = JSON.parse(readFileSync(join(cwd, 'loaded', readdirSync(join(cwd, 'loaded'))[0]), 'utf8'));
  return result.map(({ url }) => url).filter((url) => url.startsWith('file:'));
}

test.each([
  ['--help', 25, 0],
  ['--version', 25, 0],
  ['backfill --help', 25, 0],
  ['export net_sales --where nonsense', 25, 2],
  ['check --offline', 520, 0],
  ['mcp', 800, 0],
])("kdflow %s loads at most %i modules, and neither Temporal's client nor axios", (command, most, exitCode) => {
  const modules = modulesOf(command, exitCode);
  expect(modules.length).toBeLessThanOrEqual(most);
  expect(modules.filter((url) => /@temporalio|node_modules\/axios/.test(url))).toEqual([]);
});
