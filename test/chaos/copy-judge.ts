// Holds the copy in PostgreSQL against the simulator's own data, while bills go on changing.
import pg from 'pg';
import { groupBy } from '../../activities/runtime/collections.js';
import { compareRows, readPostgres } from '../../sandbox/compare.js';
import { FORM } from './business.js';

export function startCopyJudge({ company: { galaxy }, business, strategies, bi, until }) {
  const { table, source, columns: all } = strategies.find((one) => one.kind === 'mirror' && one.source.form === FORM);
  const columns = all.filter(({ lookup, codeMap }) => !lookup && !codeMap);
  /** The bills that the copy has held rightly, as they were then. None while it may rightly go back. */
  let arrived: Map<string, string> | undefined;

  /** For each bill, what Kingdee has and how the copy differs. Nothing while PostgreSQL is away. */
  async function compare() {
    const client = new pg.Client(bi).on('error', () => undefined);
    if (!(await client.connect().catch(() => undefined))) return undefined;
    const truthOf = () => groupBy(galaxy.rows(FORM, source.fields), ({ FID }) => String(FID));
    const [before, rows] = [truthOf(), await readPostgres(client, table, columns).finally(() => client.end())];
    const [truth, stored] = [truthOf(), groupBy(rows, ({ FID }) => FID)];
    return [...new Set([...truth.keys(), ...stored.keys()])].flatMap((bill: string) => {
      const lines = truth.get(bill) ?? [];
      const state = JSON.stringify([lines, business.changedAt(FORM).get(bill)]);
      if (JSON.stringify(before.get(bill) ?? []) !== JSON.stringify(lines)) return [];
      const layout = { table: `PostgreSQL's ${table}`, columns, key: 'id' };
      return { bill, state, difference: compareRows(layout, stored.get(bill) ?? [], lines).differences[0] };
    });
  }

  return {
    /** A bill that has arrived, and has not changed since, must stay. Else older work has undone newer. */
    async check() {
      const known = arrived;
      const bills = (known && (await compare())) ?? [];
      if (known !== arrived) return [];
      const undone = bills.filter(({ bill, state, difference }) => difference && known.get(bill) === state);
      for (const { bill, state, difference } of bills) if (!difference) known.set(bill, state);
      return undone.map(({ difference }) => `The copy has gone back: ${difference}`);
    },
    /** Before something that may rightly put the copy back. */
    suspend: () => void (arrived = undefined),
    /** Waits until every dated change so far has arrived, with nothing but the schedules to bring it. */
    async catchUp() {
      const now = Date.now();
      const isDue = (bill: string) =>
        (business.changedAt(FORM).get(bill) ?? 0) < now && !business.silentEdits.has(bill);
      let left;
      await until(
        'the copy',
        async () => {
          const bills = await compare();
          left = bills?.find(({ bill, difference }) => difference && isDue(bill));
          return bills && !left;
        },
        2000,
      ).catch((error) => Promise.reject(new Error(`${error.message} ${left?.difference ?? ''}`)));
      arrived ??= new Map();
    },
  };
}
