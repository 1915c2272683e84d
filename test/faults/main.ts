// npm run faults [-- --faults N] [--seed N] [--processes N] [--episode N]
// With --episode, only that episode of the seed runs, and each of its steps is printed.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { startMysql, useOrStartMysql, useOrStartPostgres } from '../../sandbox/services/index.js';
import { FAULTS_IN_AN_EPISODE, runEpisode } from './episode.js';
import { FAULTS } from './faults.js';
import { openSite } from './site.js';

const options = Object.fromEntries(
  ['faults', 'seed', 'processes', 'episode'].map((name) => [name, { type: 'string' }]),
);
const given = Object.entries(parseArgs({ options }).values).map(([name, text]) => [name, Number(text)]);
if (!given.every(([, number]) => Number.isInteger(number) && number > 0)) throw new Error('Each flag takes a number.');
const { faults = 10_000, seed = 1, processes = availableParallelism(), episode } = Object.fromEntries(given);

/** A child runs the episodes that it is sent, until it is sent 0. */
async function serve() {
  const site = await openSite({
    mysql: process.env.KDFLOW_TEST_MYSQL_URL,
    postgres: process.env.KDFLOW_TEST_POSTGRES_URL,
  });
  const log = episode && console.log;
  for (let next, result = {}; process.send(result), ([next] = await once(process, 'message')), next > 0;) {
    result = await runEpisode(site, { seed, episode: next, log });
  }
  await site.close();
  process.disconnect();
}

async function direct() {
  // The server is never killed here, so nothing needs to reach its disk.
  const serverArgs = ['--innodb-flush-log-at-trx-commit=0', '--skip-log-bin', '--performance-schema=OFF'];
  const mysql = await (process.env.KDFLOW_TEST_MYSQL_URL ? useOrStartMysql() : startMysql({ serverArgs }));
  const postgres = await useOrStartPostgres();
  const began = performance.now();
  const episodes = episode
    ? [episode]
    : Array.from({ length: Math.ceil(faults / FAULTS_IN_AN_EPISODE) }, (_, n) => n + 1);
  const results = [];

  async function runChild() {
    const child = fork(process.argv[1], process.argv.slice(2), {
      env: { ...process.env, KDFLOW_TEST_MYSQL_URL: mysql.url, KDFLOW_TEST_POSTGRES_URL: postgres.url },
    });
    child.on('message', (result) => {
      if (result.episode) report(results[results.push(result) - 1]);
      child.send(episodes.shift() ?? 0);
    });
    const [code] = await once(child, 'exit');
    if (code !== 0) throw new Error(`A process of the run ended with code ${code}.`);
  }
  await Promise.all(Array.from({ length: Math.min(processes, episodes.length) }, runChild)).finally(() =>
    Promise.all([mysql.stop(), postgres.stop()]),
  );

  const sum = (count) => results.reduce((total, result) => total + (count(result) ?? 0), 0);
  const struck = Object.fromEntries(Object.keys(FAULTS).map((name) => [name, sum((result) => result.struck[name])]));
  const counts = ['changes', 'jobs', 'equal', 'differs', 'unproven', 'held', 'late'];
  const failed = results.filter(({ problems }) => problems.length > 0).map((result) => result.episode);
  console.log({
    ...{ seed, seconds: Math.round((performance.now() - began) / 1000), episodes: results.length, struck },
    faults: Object.values(struck).reduce((total, times) => total + times),
    ...Object.fromEntries(counts.map((name) => [name, sum((result) => result[name])])),
    failed,
  });
  process.exitCode = failed.length === 0 ? 0 : 1;
}

function report({ episode, trace, problems }) {
  console.log(`Episode ${episode} (trace ${trace}): ${problems.length === 0 ? 'passed' : 'FAILED'}`);
  for (const problem of problems.slice(0, 5)) console.log(`  ${problem}`);
  if (problems.length > 0) console.log(`  To see it again: npm run faults -- --seed ${seed} --episode ${episode}`);
}

await (process.send ? serve() : direct());
