// The goods in transit, oldest first.
import type { Config } from '../../../strategies/model.js';
import { inTransitViews } from '../../../strategies/load/transit.js';
import type { Database } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';

/** One material of one transfer. Quantities are MySQL's digits. */
export interface InTransit extends Record<
  'number' | 'from' | 'to' | 'material' | 'materialName' | 'unit' | 'left',
  string | null
> {
  connection: string;
  state: string;
  date: string;
  age: number;
  sent: string;
  received: string;
  lost: string;
  excess: string;
}

export interface Transit {
  rows: InTransit[];
  /** There were more than `MOST_IN_TRANSIT`. */
  cut: boolean;
  readAt: number;
}

export const MOST_IN_TRANSIT = 50_000;
const TIME_TO_ADD_UP = 120_000;

/** Those whose tables the views read. Empty if the config has no such view. */
export const transitStrategies = (config: Config): string[] =>
  config.joinedViews
    .filter(({ name }) => inTransitViews(config).includes(name))
    .flatMap(({ strategies }) => strategies);

/** A view adds up its whole tables for each SELECT, so there is one, in a lane of its own. */
export async function readTransit(hub: Database, config: Config): Promise<Transit> {
  const selects = inTransitViews(config).map(
    (
      view,
    ) => `SELECT connection, state, COALESCE(transfer_out_no, last_transfer_in_no) AS number, date, age_days AS age,
      COALESCE(from_org_name, from_org) AS \`from\`, COALESCE(to_org_name, to_org) AS \`to\`, material, material_name AS materialName,
      unit, sent_qty AS sent, received_qty AS received, lost_qty AS lost,
      excess_qty AS excess, in_transit_qty AS \`left\` FROM ${quoteName(view)}`,
  );
  const readAt = Date.now();
  const rows = await hub
    .lane('goods in transit', AbortSignal.timeout(TIME_TO_ADD_UP))
    .rows<InTransit>(`${selects.join(' UNION ALL ')} ORDER BY age DESC, number, material LIMIT ${MOST_IN_TRANSIT + 1}`);
  const kept = rows.slice(0, MOST_IN_TRANSIT).map((row) => ({ ...row, age: Number(row.age) }));
  return { rows: kept, cut: rows.length > kept.length, readAt };
}
