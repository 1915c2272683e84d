// The Galaxy simulator in a process of its own, so that its work is not the benchmark's. The parent asks by message.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { startGalaxy, type GalaxyOptions } from '../../sandbox/galaxy/index.js';

export async function forkGalaxy(options: GalaxyOptions) {
  const child = fork(fileURLToPath(import.meta.url), ['serve', JSON.stringify(options)], {
    execArgv: [...process.execArgv, '--max-old-space-size=12000'],
  });
  const [{ url, credentials }] = await once(child, 'message');
  return {
    url,
    credentials,
    /** Has the simulator do one of its tasks. */
    async ask(task: keyof ReturnType<typeof tasksOn>, ...args: unknown[]) {
      child.send({ task, args });
      return (await once(child, 'message'))[0].result;
    },
    stop: () => (child.kill(), once(child, 'exit')),
  };
}

const FORM = 'STK_TRANSFEROUT';
const DATES = ['FModifyDate', 'FApproveDate', 'FCreateDate', 'FCancelDate'];
const DAY = 86_400_000;

function tasksOn(galaxy) {
  const form = galaxy.form(FORM);
  const count = (keys, keep?) => galaxy.rows(FORM, ['FQty', ...keys], keep).length;
  let turn = 0;
  /** Audited bills that lie evenly among the keys, and other ones each time. */
  function scattered(bills: number) {
    const rows = galaxy.rows(FORM, ['FID', 'FDocumentStatus'], (row) => row.FDocumentStatus === 'C');
    const ids = [...new Set(rows.map(({ FID }) => FID))];
    const offset = (++turn * 0.618) % 1;
    return Array.from({ length: bills }, (_, n) => ids[Math.floor(((n + offset) * ids.length) / bills)]);
  }
  return {
    /** The queries since it was last asked, and the rows that they gave. */
    tally() {
      const queries = galaxy.stats.calls.filter(({ kind }) => kind === 'query');
      galaxy.stats.reset();
      return { calls: queries.length, rows: queries.reduce((sum, { rows }) => sum + rows, 0) };
    },
    /** Makes each of these changes in turn. */
    damage: (bills: number, ...changes: string[]) =>
      scattered(bills).forEach((id, n) => form[changes[n % changes.length]](id)),
    deleteOne() {
      const ids = form.ids();
      const id = ids[Math.floor(ids.length / 3)];
      const { lineIds } = form.bill(id);
      form.delete(id);
      return { id, had: lineIds.length };
    },
    /** Lets time pass, in which a new bill of this many lines is entered. */
    work(minutes: number, lines: number) {
      galaxy.settings.clockOffsetMs += minutes * 60_000;
      form.create({ status: 'C', lines });
    },
    enter: (FNOTE: string) => form.create({ status: 'C', lines: 5, header: { FNOTE } }).id,
    editAll: (FNOTE: string) => form.ids().forEach((id) => form.edit(id, { FNOTE })),
    /** Edits one bill in every so many, and says how many lines those have. */
    editEvery(every: number, FNOTE: string) {
      form.ids().forEach((id, index) => index % every === 0 && form.edit(id, { FNOTE }));
      return count(['FNOTE'], (row) => row.FNOTE === FNOTE);
    },
    dateAll: (FDate: string) => form.ids().forEach((id) => form.edit(id, { FDate }, null)),
    /** Gives one line in every so many a quantity that cannot be stored. */
    spoil(every: number) {
      const keys = ['FID', 'FSTKTRSOUTENTRY_FEntryID'];
      const rows = galaxy.rows(FORM, keys).filter((_, index) => index % every === 0);
      for (const row of rows) form.editLine(row.FID, row[keys[1]], { FQty: '***' }, null);
    },
    lastMonth: () => galaxy.company.periods.at(-2),
    trade: (changes: number) => void galaxy.company.trade(changes),
    runCosting: () => (galaxy.company.runCosting(), galaxy.company.postVouchers()),
    setLatency: (latency) => void (galaxy.settings.latency = latency),
    lines: () => ({ all: count([]), audited: count(['FDocumentStatus'], (row) => row.FDocumentStatus === 'C') }),
    linesOfLast(days: number) {
      const from = galaxy.now(-days * DAY);
      return count(DATES, (row) => DATES.some((date) => row[date] >= from));
    },
  };
}

if (process.argv[2] === 'serve') {
  const galaxy = await startGalaxy(JSON.parse(process.argv[3]));
  process.on('disconnect', () => process.exit());
  const tasks = tasksOn(galaxy);
  process.on('message', ({ task, args }) => process.send({ result: tasks[task](...args) }));
  process.send({ url: galaxy.url, credentials: galaxy.credentials });
}
