// A bill as the hub alone knows it, for a reader who may see only some tables.
import { strategiesRead } from '../../../strategies/load/business-views/reading.js';
import { searchBill, type Search } from '../../admin/console/search.js';
import { tuple } from '../../databases/mysql/statements.js';
import { readOwnApplied } from '../../hub/strategies.js';
import { PROBLEM_REASONS } from '../../hub/unsettled.js';
import type { Systems } from '../../systems.js';
import { readFreshness } from '../../views/query/freshness.js';
import { inSnapshot } from '../../views/query/index.js';
import type { Freshness, ReadOptions } from '../../views/query/model.js';
import { entriesOf, entryOf, type Entry } from '../../views/query/tables.js';
import { latestGap } from '../store.js';
import { traceInTable, type TracedBill } from './index.js';

export interface HubTrace extends Search {
  /** The strategies that were searched. */
  searched: string[];
  /** None, if the number is only the ending of several. */
  traces: {
    strategy: string;
    number: string;
    bills: TracedBill[];
    /** Why the table may not have it as Kingdee does. */
    problems: string[];
    /** Epoch milliseconds. Changes before this are not on record. */
    journalFrom?: number;
  }[];
  freshness: Freshness;
}

/** A view shows only some rows or columns of its mirrors, so it gives no right to their past. */
const mirrorsOf = (entry: Entry): string[] =>
  entry.kind === 'mirror' && entry.view === undefined ? entry.mirrors.map(({ name }) => name) : [];

export async function traceInHub(
  systems: Systems,
  typed: string,
  table: string | undefined,
  options: ReadOptions,
): Promise<HubTrace> {
  const { config, hub } = systems;
  const all = entriesOf(config, options.only);
  const allowed = all.flatMap(mirrorsOf);
  const entry = table === undefined ? undefined : entryOf(all, table);
  const meant =
    entry && (entry.kind === 'mirror' ? entry.mirrors.map(({ name }) => name) : strategiesRead(config, entry.business));
  const searched = [...new Set(allowed)].filter((name) => meant?.includes(name) ?? true);
  const strategies = Object.fromEntries(searched.map((name) => [name, config.strategies[name]!]));

  return inSnapshot(
    hub,
    config,
    options,
    async (tx, asApplied) => {
      const search = await searchBill({ ...systems, config: { ...config, strategies } }, typed);
      const isOneBill = !search.byEnding || new Set(search.found.map(({ number }) => number)).size === 1;
      const applied = await readOwnApplied(tx, config);
      const traces: HubTrace['traces'] = [];
      for (const { strategy, number } of isOneBill ? search.found : []) {
        const own = applied.find(({ definition, retired }) => definition.name === strategy && !retired)!;
        const problems = await tx.rows<{ said: string }>(
          `SELECT CONCAT('A row is a dead letter. ', CONCAT_WS(': ', column_name, reason)) AS said FROM kdflow_dead_letter
          WHERE strategy = ? AND bill_number = ? AND closed_at IS NULL
        UNION SELECT CONCAT('Compared with Kingdee, the bill is: ', reason) FROM kdflow_unsettled_bill
          WHERE strategy = ? AND bill_number = ? AND reason IN ${tuple([...PROBLEM_REASONS])}`,
          [own.id, number, own.id, number],
        );
        const bills = await traceInTable(systems, own, tx, number);
        traces.push({
          ...{ strategy, number, problems: problems.map(({ said }) => said) },
          // The ledger is of other tables than those that the reader may see.
          bills: options.only ? bills.map((bill) => ({ ...bill, writebacks: [] })) : bills,
          journalFrom: (await latestGap(tx, own.id))?.seenAt,
        });
      }
      const read = traces.length > 0 ? [...new Set(traces.map(({ strategy }) => strategy))] : searched;
      return { ...search, searched, traces, freshness: await readFreshness(tx, asApplied, read) };
    },
    'traces',
  );
}
