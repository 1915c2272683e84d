// npm run planted [-- WORDS]
// Plants each bug, or those with these words in their names, in a copy of the project, and shows which test catches it.
import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { startTemporal, useOrStartMysql, useOrStartPostgres } from '../../sandbox/services/index.js';
import { BUGS, planted } from './bugs.js';

/** For a bug that makes a unit test wait for ever. */
const UNIT_TEST_LIMIT = 20_000;

const words = process.argv.slice(2).join(' ').toLowerCase();
const bugs = BUGS.filter(({ name }) => name.toLowerCase().includes(words));
if (bugs.length === 0) throw new Error(`No bug in test/planted/bugs.ts has "${words}" in its name.`);
for (const bug of bugs) planted(readFileSync(bug.file, 'utf8'), bug);

const [temporal, mysql, postgres] = await Promise.all([startTemporal(), useOrStartMysql(), useOrStartPostgres()]);
const copy = mkdtempSync(join(tmpdir(), 'kdflow-planted-'));
const servers = { temporal: temporal.address, mysql: mysql.url, postgres: postgres.url };
const env = { ...process.env, KDFLOW_TEST_SERVERS: JSON.stringify(servers) };
const node = (...args: string[]) =>
  promisify(execFile)(process.execPath, args, { cwd: copy, env, maxBuffer: Infinity });

/** Runs one file's tests, or all, until one fails. A file that does not load has caught nothing. */
async function firstFailure([file, name]: string[] = []) {
  const report = join(copy, 'report.json');
  rmSync(report, { force: true });
  const exit = await node(
    ...['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/planted/vitest.config.js', '--root', '.'],
    ...['--bail', '1', '--reporter', 'json', '--outputFile', report],
    ...(file ? [`test/${file}.test.ts`] : []),
    ...(name ? ['--testNamePattern', name] : []),
    ...(file?.startsWith('unit/') ? ['--testTimeout', String(UNIT_TEST_LIMIT)] : []),
  ).catch((error) => error);
  if (!existsSync(report)) throw new Error(`The tests did not run:\n${exit.stderr}`);
  const { testResults, numPassedTests } = JSON.parse(readFileSync(report, 'utf8'));
  for (const { name: path, assertionResults } of testResults) {
    const failed = assertionResults.find(({ status }) => status === 'failed');
    if (failed) return { test: `${relative(copy, path)}: ${failed.fullName}`, why: failed.failureMessages[0] };
  }
  if (numPassedTests === 0) throw new Error(`No test ran for ${file} ${name}. ${testResults[0]?.message ?? ''}`);
  return undefined;
}

/** The whole suite needs the bug in the built package too. */
async function hunt(bug) {
  const [path, source] = [join(copy, bug.file), readFileSync(bug.file, 'utf8')];
  writeFileSync(path, planted(source, bug));
  let failure = await firstFailure(bug.test);
  if (!failure) {
    console.log(`  ${bug.test.join(': ')} passes, so the whole suite runs.`);
    failure = await node('scripts/build.js').then(() => firstFailure());
    cpSync('dist', join(copy, 'dist'), { recursive: true });
  }
  writeFileSync(path, source);
  return failure;
}

try {
  for (const name of readdirSync('.').filter((one) => !['.git', 'node_modules'].includes(one))) {
    cpSync(name, join(copy, name), { recursive: true });
  }
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));

  const passesUnplanted = new Set<string>();
  let caught = 0;
  for (const bug of bugs) {
    if (!passesUnplanted.has(String(bug.test))) {
      const failure = await firstFailure(bug.test);
      if (failure) throw new Error(`With no bug planted, this fails: ${failure.test}\n${failure.why}`);
      passesUnplanted.add(String(bug.test));
    }
    console.log(`Promise ${bug.promise}: ${bug.name}`);
    const failure = await hunt(bug);
    console.log(
      failure ? `  caught by ${failure.test}\n  ${failure.why.split('\n')[0].slice(0, 200)}` : '  NOT CAUGHT',
    );
    if (failure) caught++;
  }
  console.log(`${caught} of ${bugs.length} planted bugs were caught.`);
  process.exitCode = caught === bugs.length ? 0 : 1;
} finally {
  await Promise.all([temporal.stop(), mysql.stop(), postgres.stop()]);
  rmSync(copy, { recursive: true, force: true });
}
