// npm run bench [-- --lines N] [--only model|clumps|no-latency|small|counting|journal|proof]
import { arch, availableParallelism, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Client, Connection } from '@temporalio/client';
import { startMysql, startTemporal } from '../../sandbox/services/index.js';
import { longestHistory } from '../support/history-size.js';
import { measureCounting } from './counting.js';
import { install } from './installation.js';
import { measureProof } from './proof.js';
import { serialScript, sourceLimit } from './references.js';

const { values } = parseArgs({
  options: { lines: { type: 'string', default: '1000000' }, only: { type: 'string', multiple: true } },
});
const lines = Number(values.lines);
const latency = { perCallMs: 150, perRowMs: 0.25 };
const sample = (rows: number) => Math.min(rows, Math.floor(lines / 8000) * 8000);

const whole = (number: number) => Math.round(number).toLocaleString('en');
const percent = (ratio: number) => `${(100 * ratio).toFixed(1)}%`;
const times = (ratio: number) => `${ratio.toFixed(2)} times`;
const show = (measure: string, value: string) => console.log(`  ${measure.padEnd(34)} ${value}`);
const speed = ({ rate, seconds, calls, megabytes, cpuSeconds }) =>
  `${whole(rate)} rows/s (${seconds.toFixed(1)} s, ${calls} calls; worker: ${whole(megabytes)} MB, ${whole(cpuSeconds)} s of CPU)`;

const SCENARIOS = {
  model: {
    title: `${whole(lines)} lines, modelled latency, default settings`,
    options: { lines, latency },
    async measure({ galaxy, db, columns, run }) {
      const backfill = await run('backfill');
      const verify = await run('verify');
      const limit = await sourceLimit(galaxy, columns, sample(160_000));
      const tuned = await serialScript(galaxy, db, columns, { pageSize: 2000, rows: sample(40_000) });
      const recipe = await serialScript(galaxy, db, columns, { pageSize: 100, rows: sample(8000) });
      show("source's limit", `${whole(limit)} rows/s`);
      show('tuned script', `${whole(tuned)} rows/s`);
      show('usual recipe', `${whole(recipe)} rows/s`);
      show('backfill, start to live', speed(backfill));
      show(
        '',
        `${percent(backfill.rate / limit)} of the limit, ${times(backfill.rate / tuned)} the tuned script, ${times(backfill.rate / recipe)} the recipe`,
      );
      show('verify', speed(verify));
      show('', `${percent(verify.seconds / backfill.seconds)} of the backfill's time`);
    },
  },
  clumps: {
    title: 'The same, with the keys in four clumps',
    options: { lines, latency, clumps: 4 },
    async measure({ galaxy, columns, run }) {
      const backfill = await run('backfill');
      show('backfill, start to live', speed(backfill));
      show('', `${percent(backfill.rate / (await sourceLimit(galaxy, columns, sample(160_000))))} of the limit`);
    },
  },
  'no-latency': {
    title: 'No modelled latency, and the call budget lifted',
    options: { lines, erp: { callsPerMinute: 60_000 } },
    async measure({ galaxy, db, columns, run }) {
      const backfill = await run('backfill');
      const tuned = await serialScript(galaxy, db, columns, { pageSize: 2000, rows: lines });
      show('tuned script', `${whole(tuned)} rows/s`);
      show('backfill, start to live', speed(backfill));
      show('', `${times(backfill.rate / tuned)} the tuned script`);
    },
  },
  small: {
    title: `${whole(lines / 10)} lines, for memory`,
    options: { lines: lines / 10, latency },
    measure: async ({ run }) => show('backfill, start to live', speed(await run('backfill'))),
  },
  journal: {
    title: `A sync of ${whole(lines / 10)} changed lines, with the journal and without`,
    options: { lines: lines / 10 },
    async measure({ galaxy, configure, run }) {
      await run('backfill');
      for (const [title, model] of Object.entries({ 'modelled latency': latency, 'no latency': {} })) {
        await galaxy.ask('setLatency', model);
        const seconds = { true: 0, false: 0 };
        for (const journal of [false, true, true, false]) {
          configure({ journal });
          // With the journal just turned on, this gives each row the digest that it would have had.
          if (journal && seconds.true === 0) await run('verify');
          await galaxy.ask('editAll', `${title} ${seconds.true + seconds.false}`);
          const sync = await run('sync');
          if (sync.counts.written !== lines / 10) throw new Error(`The sync wrote ${sync.counts.written} rows.`);
          seconds[journal] += sync.seconds / 2;
        }
        show(
          title,
          `${seconds.true.toFixed(1)} s: ${times(seconds.true / seconds.false)} the ${seconds.false.toFixed(1)} s without`,
        );
      }
    },
  },
  proof: {
    title: `A proof of a month of ${whole(lines)} lines, modelled latency, default settings`,
    options: { lines, latency },
    measure: (installation) => measureProof(installation, show),
  },
  counting: {
    title: `What changes that move no date cost Kingdee, among ${whole(lines)} lines`,
    options: { lines, erp: { callsPerMinute: 60_000 } },
    measure: (installation) => installation.run('backfill', 'sync', (job) => measureCounting(installation, job, show)),
  },
};

const [temporal, mysql] = await Promise.all([startTemporal(), startMysql()]);
const client = new Client({ connection: await Connection.connect({ address: temporal.address }) });
try {
  console.log(
    `${arch()}, ${availableParallelism()} cores, ${whole(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
  );
  for (const [name, { title, options, measure }] of Object.entries(SCENARIOS)) {
    if (values.only && !values.only.includes(name)) continue;
    console.log(`\n${title}`);
    const installation = await install(
      { temporal: temporal.address, mysql: mysql.url, client },
      name.replace('-', '_'),
      options,
    );
    await measure(installation).finally(installation.remove);
  }
  const { events, bytes } = await longestHistory(client);
  console.log(`\nLongest workflow history: ${whole(events)} events, ${(bytes / 1e6).toFixed(2)} MB`);
} finally {
  await client.connection.close();
  await Promise.all([temporal.stop(), mysql.stop()]);
}
