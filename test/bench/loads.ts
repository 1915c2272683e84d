// The parts of the benchmark that load a mirror: against the source's limit, against plain scripts, and for memory.
import { setTimeout as sleep } from 'node:timers/promises';
import { buildRelease, LAST_RELEASE } from '../upgrade/release.js';
import { serialScript, sourceLimit } from './references.js';
import { figure, megabytes, percent, show, speed, times, whole } from './report.js';

export function loadParts(lines: number, latency: object) {
  const sample = (rows: number) => Math.min(rows, Math.floor(lines / 8000) * 8000);
  const instant = { erp: { callsPerMinute: 60_000 } };

  async function againstTheLimit({ galaxy, columns, run }, pageSize = 2000) {
    const backfill = await run('backfill');
    const limit = await sourceLimit(galaxy, columns, sample(pageSize > 2000 ? 400_000 : 160_000), pageSize);
    show("source's limit", `${whole(limit)} rows/s`);
    show('backfill, start to live', speed(backfill));
    figure("of the source's limit", backfill.rate / limit, percent);
    figure("the worker's peak memory", backfill.megabytes, megabytes);
    return backfill;
  }

  const againstTheScript = (rows: number) =>
    async function ({ galaxy, db, columns, run }) {
      const backfill = await run('backfill');
      const tuned = await serialScript(galaxy, db, columns, { pageSize: 2000, rows });
      show('tuned script', `${whole(tuned)} rows/s`);
      show('backfill, start to live', speed(backfill));
      figure('against the tuned script', backfill.rate / tuned, times);
      figure("the worker's peak memory", backfill.megabytes, megabytes);
      return backfill;
    };

  return {
    model: {
      title: `${whole(lines)} lines, modelled latency, default settings`,
      options: { lines, latency },
      measure: (installation) => againstTheLimit(installation),
    },
    'large-pages': {
      title: 'The same, from a server that gives pages of 10,000',
      options: { lines, latency, pageCap: 10_000 },
      measure: (installation) => againstTheLimit(installation, 10_000),
    },
    clumps: {
      title: 'The same, with pages of 2,000 and the keys in four clumps',
      options: { lines, latency, clumps: 4 },
      measure: (installation) => againstTheLimit(installation),
    },
    scripts: {
      title: `${whole(lines)} lines, modelled latency: the plain scripts, and a verify`,
      options: { lines, latency },
      async measure({ galaxy, db, columns, run }) {
        const [backfill, verify] = [await run('backfill'), await run('verify')];
        const tuned = await serialScript(galaxy, db, columns, { pageSize: 2000, rows: sample(40_000) });
        const usual = await serialScript(galaxy, db, columns, { pageSize: 100, rows: sample(8000) });
        show('tuned script', `${whole(tuned)} rows/s`);
        show('usual script', `${whole(usual)} rows/s`);
        show('backfill, start to live', speed(backfill));
        figure('against the tuned script', backfill.rate / tuned, times);
        figure('against the usual script', backfill.rate / usual, times);
        show('verify', speed(verify));
        figure("of the backfill's time", verify.seconds / backfill.seconds, percent);
      },
    },
    small: {
      title: `${whole(lines / 50)} lines, modelled latency`,
      options: { lines: lines / 50, latency },
      measure: againstTheScript(lines / 50),
    },
    'no-latency': {
      title: `${whole(lines)} lines, with no modelled latency and the call budget lifted`,
      options: { lines, ...instant },
      measure: againstTheScript(lines),
    },
    'small-no-latency': {
      title: `The same with ${whole(lines / 5)} lines`,
      options: { lines: lines / 5, ...instant },
      measure: againstTheScript(lines / 5),
    },
    'last-release': {
      title: `${whole(lines)} lines with no latency, against ${LAST_RELEASE}`,
      options: { lines, ...instant },
      async measure({ run }, another) {
        const now = await run('backfill');
        const old = await another({ main: buildRelease(LAST_RELEASE) }, ({ run }) => run('backfill'));
        show('backfill, start to live', speed(now));
        show(`${LAST_RELEASE}, start to live`, speed(old));
        figure(`of ${LAST_RELEASE}'s speed`, now.rate / old.rate, percent);
        figure(`of ${LAST_RELEASE}'s CPU`, now.cpuSeconds / old.cpuSeconds, percent);
      },
    },
    memory: {
      title: `The worker's peak memory in each job on ${whole(0.4 * lines)} lines, with no latency and pages of 10,000`,
      options: { lines: 0.4 * lines, ...instant, pageCap: 10_000 },
      async measure({ galaxy, db, run, settings, configure, apply }) {
        const peak = async (name: string, job) => figure(name, (await run(job)).megabytes, megabytes);
        for (const kind of ['backfill', 'verify']) await peak(kind, kind);
        await galaxy.ask('editAll', 'changed');
        await peak('a sync of every line', 'sync');
        configure({ columns: { ...settings.columns, material_name: 'FMaterialID.FName' } });
        apply();
        await peak('the reload for a new column', async () => {
          while ((await db.query("SELECT 1 FROM kdflow_run WHERE kind = 'reconcile'"))[0].length === 0)
            await sleep(500);
        });
        await db.query('TRUNCATE transfer_out');
        await peak('a reconcile of an emptied table', 'reconcile');
      },
    },
  };
}
