// npm run bench [-- --lines N] [--runs N] [--only PART]
import { arch, availableParallelism, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Client, Connection } from '@temporalio/client';
import { startMysql, startPostgres, startTemporal } from '../../sandbox/services/index.js';
import { longestHistory } from '../support/history-size.js';
import { buildRelease, LAST_RELEASE } from '../upgrade/release.js';
import { actionsOfATick } from './actions.js';
import { measureCopies, measureReading } from './analysts.js';
import { measureCompare } from './compare.js';
import { measureCopy } from './copy.js';
import { measureCounting } from './counting.js';
import { measureExports } from './exports.js';
import { measureFirstDay, measureIdle } from './first-day.js';
import { install } from './installation.js';
import { loadParts } from './loads.js';
import { measureMonthEnd } from './month-end.js';
import { measureProof } from './proof.js';
import { measurePush } from './push.js';
import { figure, figures, megabytes, percent, show, speed, times, whole } from './report.js';
import { serialScript, sourceLimit } from './references.js';
import { measureSyncs } from './scale.js';
import { measureTicks } from './ticks.js';
import { measureTrigger } from './trigger.js';

const { values } = parseArgs({
  options: {
    lines: { type: 'string', default: '1000000' },
    runs: { type: 'string', default: '1' },
    only: { type: 'string', multiple: true },
  },
});
const lines = Number(values.lines);
const latency = { perCallMs: 150, perRowMs: 0.25 };
const sample = (rows: number) => Math.min(rows, Math.floor(lines / 8000) * 8000);

const SCENARIOS = {
  ...loadParts(lines, latency),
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
  copy: {
    title: `A copy of ${whole(lines)} lines in PostgreSQL, with no modelled latency`,
    options: { lines, erp: { callsPerMinute: 60_000 } },
    copies: true,
    async measure(installation) {
      const { load, backfill, script, changed, syncs, idle } = await measureCopy(installation, lines);
      show("the mirror's backfill", speed(load));
      show('plain script', `${whole(lines / script)} rows/s (${script.toFixed(1)} s)`);
      show("the copy's backfill", speed(backfill));
      figure('against the plain script', script / backfill.seconds, times);
      figure("of the mirror's peak memory", backfill.megabytes / load.megabytes, percent);
      show(
        `${whole(changed)} changed lines`,
        `${syncs.mirror.toFixed(1)} s to the mirror, ${syncs.copy.toFixed(1)} s on to the copy`,
      );
      figure("of the mirror's sync", syncs.copy / syncs.mirror, percent);
      show('a sync with nothing to do', `${idle.seconds.toFixed(1)} s`);
    },
  },
  push: {
    title: `A push of ${whole(lines / 5)} lines, with its rate limit lifted`,
    options: { lines: lines / 5, erp: { callsPerMinute: 60_000 } },
    async measure(installation) {
      const { bills, push, script } = await measurePush(installation, lines / 5);
      show('plain script', `${whole(bills / script)} bills/s (${script.toFixed(1)} s)`);
      const worker = `worker: ${megabytes(push.megabytes)}, ${whole(push.cpuSeconds)} s of CPU`;
      show("the push's backfill", `${whole(bills / push.seconds)} bills/s (${push.seconds.toFixed(1)} s; ${worker})`);
      figure('against the plain script', script / push.seconds, times);
      figure('MySQL statements for each bill', push.statements / bills, (each) => each.toFixed(2));
    },
  },
  proof: {
    title: `A proof of a month of ${whole(lines)} lines, modelled latency, default settings`,
    options: { lines, latency },
    measure: (installation) => measureProof(installation, show),
  },
  compare: {
    title: `Another tool's table of ${whole(lines)} lines, against a verify with no latency`,
    options: { lines, erp: { callsPerMinute: 60_000 } },
    measure: (installation) => measureCompare(installation, figure, show),
  },
  exports: {
    title: `Exports of ${whole(lines)} lines`,
    options: { lines, erp: { callsPerMinute: 60_000 } },
    measure: (installation) => measureExports(installation, lines, show, figure),
  },
  binlog: {
    title: `What ${whole(lines / 10)} lines write to the binlog`,
    options: { lines: lines / 10, erp: { callsPerMinute: 60_000 } },
    serverArgs: ['--log-bin=binlog', '--server-id=1', '--binlog-format=ROW'],
    async measure({ galaxy, db, columns, run }, another) {
      const size = async () =>
        (await db.query('SHOW BINARY LOGS'))[0].reduce((sum, log) => sum + Number(log.File_size), 0);
      async function logged(measure: string, work: () => Promise<unknown>) {
        const before = await size();
        await work();
        show(measure, `${(((await size()) - before) / 1e6).toFixed(1)} MB`);
      }
      for (const kind of ['backfill', 'verify']) await logged(kind, () => run(kind));
      await logged('tuned script', () => serialScript(galaxy, db, columns, { pageSize: 2000, rows: lines / 10 }));
      await another({ main: buildRelease(LAST_RELEASE) }, async (old) => {
        for (const kind of ['backfill', 'verify']) await logged(`${LAST_RELEASE}'s ${kind}`, () => old.run(kind));
      });
    },
  },
  rejects: {
    title: 'With 0.5% bad rows: the rows that MySQL reads for a backfill',
    options: { lines: lines / 10, erp: { callsPerMinute: 60_000 } },
    async measure(small, another) {
      async function readsOf({ galaxy, db, run }) {
        const reads = async () =>
          (await db.query("SHOW GLOBAL STATUS LIKE 'Handler_read%'"))[0].reduce(
            (sum, { Value }) => sum + Number(Value),
            0,
          );
        await galaxy.ask('spoil', 200);
        const before = await reads();
        await run('backfill');
        return (await reads()) - before;
      }
      const [few, many] = [await readsOf(small), await another({ lines: 0.4 * lines }, readsOf)];
      show(
        `${whole(lines / 10)} and ${whole(0.4 * lines)} lines`,
        `${whole(few)} and ${whole(many)}: ${times(many / few)}`,
      );
    },
  },
  actions: {
    title: "Temporal's actions for a scheduled sync of one batch",
    options: { lines: 10_000, schedule: '0 0 29 2 *' },
    metrics: true,
    async measure(installation, another) {
      const now = await actionsOfATick(installation);
      const both = { now, [LAST_RELEASE]: await another({ main: buildRelease(LAST_RELEASE) }, actionsOfATick) };
      for (const [version, actions] of Object.entries(both)) {
        figure(
          version,
          Object.values(actions).reduce((sum, each) => sum + each),
          String,
        );
        for (const [type, each] of Object.entries(actions)) show('', `${each} ${type}`);
      }
    },
  },
  'first-day': {
    title: `The first day's commands: 3 strategies on forms of ${whole(lines / 100)} lines, and 30 on forms of ${whole(lines / 10)}`,
    onRequest: true,
    measure: ({ servers }) => measureFirstDay(servers, lines / 10),
    options: { lines: 10 },
  },
  idle: {
    title: 'kdflow start with nothing to do, with 3 strategies and with 30',
    onRequest: true,
    measure: ({ servers }) => measureIdle(servers),
    options: { lines: 10 },
  },
  'month-end': {
    title: `Month end, the views and the console, in companies of about ${whole(lines / 100)} and ${whole(lines / 10)} lines`,
    onRequest: true,
    measure: ({ servers }) => measureMonthEnd(servers, lines / 10),
    options: { lines: 10 },
  },
  reading: {
    title: `The short commands, exports and mcp, in companies of about ${whole(lines / 10)} and ${whole(lines)} lines`,
    onRequest: true,
    measure: ({ servers }) => measureReading(servers, lines),
    options: { lines: 10 },
  },
  copies: {
    title: `Copies in each database, in companies of about ${whole(lines / 100)} and ${whole(lines / 10)} lines`,
    onRequest: true,
    copies: true,
    measure: ({ servers }) => measureCopies(servers, lines / 10),
    options: { lines: 10 },
  },
  ticks: {
    title: '40 strategies on one worker, for 500 ticks',
    onRequest: true,
    measure: ({ servers }) => measureTicks(servers, show),
    options: { lines: 10 },
  },
  scale: {
    title: `${whole(10 * lines)} lines against ${whole(lines)}, modelled latency, default settings`,
    options: { lines: 10 * lines, latency },
    onRequest: true,
    async measure(installation, another) {
      const small = await another({ lines }, ({ run }) => run('backfill'));
      show(`${whole(lines)} lines`, speed(small));
      const large = await installation.run('backfill');
      show(`${whole(10 * lines)} lines`, speed(large));
      show(
        '',
        `${times(large.seconds / small.seconds)} the time, ${times(large.megabytes / small.megabytes)} the memory`,
      );
      show(
        "of the source's limit",
        percent(large.rate / (await sourceLimit(installation.galaxy, installation.columns, sample(160_000)))),
      );
      await measureSyncs(installation, 10 * lines, show);
    },
  },
  trigger: {
    title: `From a call to the trigger until a new bill has arrived, among ${whole(lines)} lines, modelled latency`,
    options: { lines, latency },
    measure: (installation) => measureTrigger(installation, show),
  },
  counting: {
    title: `What changes that move no date cost Kingdee, among ${whole(lines)} lines`,
    options: { lines, erp: { callsPerMinute: 60_000 } },
    measure: (installation) => installation.run('backfill', 'sync', (job) => measureCounting(installation, job, show)),
  },
};

console.log(`${arch()}, ${availableParallelism()} cores, ${whole(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
let installed = 0;
for (const [name, { title, options, serverArgs, metrics, copies, onRequest, measure }] of Object.entries(SCENARIOS)) {
  if (values.only ? !values.only.includes(name) : onRequest) continue;
  const [temporal, mysql] = await Promise.all([startTemporal({ metrics }), startMysql({ serverArgs })]);
  const postgres = copies && (await startPostgres({ settings: { shared_buffers: '512MB' } }));
  const client = new Client({ connection: await Connection.connect({ address: temporal.address }) });
  const servers = {
    temporal: temporal.address,
    metrics: temporal.metricsUrl,
    mysql: mysql.url,
    postgres: postgres?.url,
    client,
  };
  async function another(changes: object, work) {
    const installation = await install(servers, `bench${++installed}`, { ...options, ...changes });
    return work(installation).finally(installation.remove);
  }
  try {
    for (let run = 0; run < Number(values.runs); run++) {
      console.log(`\n${title}`);
      await another({}, (installation) => measure(installation, another));
    }
    const { events, bytes } = await longestHistory(client);
    show('longest workflow history', `${whole(events)} events, ${(bytes / 1e6).toFixed(2)} MB`);
  } finally {
    await client.connection.close();
    await Promise.all([temporal.stop(), mysql.stop(), postgres?.stop()]);
  }
  for (const [measure, { values: all, spell }] of values.runs === '1' ? [] : figures) {
    show(`median: ${measure}`, spell(all.toSorted((a, b) => a - b)[all.length >> 1]));
  }
  figures.clear();
}
