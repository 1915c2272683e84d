// Judges the hub after every fault, so that nothing that comes later can repair a loss unseen.
import { compareTable } from '../../sandbox/compare.js';
import { followJournal } from '../support/follower.js';
import { FORM } from './business.js';

export function startJudge({ company: { galaxy }, business, strategies, withHub }) {
  const mirrors = strategies.filter(({ kind, source }) => kind === 'mirror' && source.form);
  const main = mirrors.find(({ source }) => source.form === FORM);
  /** By strategy: the changes before this time have been found in its table. */
  const judgedUpTo = {};
  const verdicts = new Map<string, string>();
  let hub;
  let restoresNotToldOf = 0;
  const follower = followJournal((...query) => hub.sql(...query), `kdflow-${main.name}`, main.table);

  async function differencesIn({ table, source, columns: all }, bills: string[]) {
    if (bills.length === 0) return [];
    const columns = all.filter(({ lookup, codeMap }) => !lookup && !codeMap);
    const nameOf = (field: string) => columns.find(({ from }) => from === field).name;
    const where = `${nameOf(source.billKey)} IN (${bills})`;
    // At once, since bills go on changing.
    const truth = galaxy.rows(source.form, source.fields, (row) => bills.includes(row[source.billKey]));
    const key = nameOf(source.lineKey ?? source.billKey);
    return (await compareTable(hub.db, { table, columns, key, where }, truth)).differences;
  }

  /** Every dated change before the watermark must be in the table. */
  async function judgeWatermark(mirror, { at, ahead }) {
    const [from, to] = [judgedUpTo[mirror.name] ?? 0, at - ahead - 1];
    const due = [...business.changedAt(mirror.source.form)].filter(([, time]) => time >= from && time < to);
    judgedUpTo[mirror.name] = to;
    if (mirror === main) business.judgedUpTo = to;
    const bills = due.map(([bill]) => bill);
    return (await differencesIn(mirror, bills)).map((words) => `The watermark has passed a change: ${words}`);
  }

  async function judgeVerdict({ outcome, startedAt, summary }) {
    if (verdicts.has(startedAt)) return [];
    verdicts.set(startedAt, outcome);
    const edited = [...business.silentEdits].flatMap(([bill, at]) =>
      at < Date.parse(startedAt) && !business.changedAt(FORM).has(bill) ? bill : [],
    );
    const differences = outcome === 'equal' ? await differencesIn(main, edited) : [];
    return differences.map((words) => `A verify said "${summary}", but ${words}`);
  }

  /** The feed tells of each restore once, when kdflow has noticed it. A reader then starts from a snapshot. */
  const judgeJournal = () =>
    follower.check().catch(async (error) => {
      if (!error.message.includes('the hub was restored') || restoresNotToldOf-- <= 0) throw error;
      await follower.takeSnapshot();
      return [];
    });

  return {
    verdicts,
    afterRestore: () => (restoresNotToldOf++, follower.startAgain()),
    check: () =>
      withHub(async (opened) => {
        hub = opened;
        await hub.sql('START TRANSACTION WITH CONSISTENT SNAPSHOT');
        const targetStates = await readTargetStates(hub.sql);
        const problems = [];
        for (const mirror of mirrors) {
          const { watermark, verdict } = targetStates[mirror.name];
          if (watermark) problems.push(...(await judgeWatermark(mirror, watermark)));
          if (watermark && mirror === main) problems.push(...(await judgeJournal()));
          if (verdict && mirror === main) problems.push(...(await judgeVerdict(verdict)));
        }
        return problems;
      }),
  };
}

/** By the strategy's name. */
export async function readTargetStates(sql) {
  const rows = await sql(
    'SELECT name, standing AS targetState FROM kdflow_standing JOIN kdflow_strategy USING (strategy)',
  );
  return Object.fromEntries(rows.map(({ name, targetState }) => [name, JSON.parse(targetState)]));
}
