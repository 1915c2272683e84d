// The goods in transit, oldest first.
import { strategiesRead } from '../../../strategies/load/business-views/reading.js';
import type { Config } from '../../../strategies/model.js';
import type { BusinessView, Lack } from '../../../strategies/view-model.js';
import type { Database } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { describeViews } from '../../views/dictionary.js';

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
  /** Why there are no figures. */
  lacks?: Lack[];
  readAt: number;
}

export const MOST_IN_TRANSIT = 50_000;
const TIME_TO_READ = 120_000;

const inTransitViews = ({ businessViews }: Config): BusinessView[] =>
  businessViews.filter(({ file, kept }) => file === 'transfer_out_in_transit' && kept);

/** Those whose tables the views read. Empty if the config has no such view. */
export const transitStrategies = (config: Config): string[] =>
  inTransitViews(config).flatMap((view) => strategiesRead(config, view));

export async function readTransit(hub: Database, config: Config): Promise<Transit> {
  const names = inTransitViews(config).map(({ name }) => name);
  const described = await describeViews(hub, { ...config, businessViews: inTransitViews(config) });
  const lacks = described
    .filter(({ state }) => state === 'refuses' || state === 'not made')
    .flatMap((view) => view.lacks);
  if (lacks.length > 0) return { rows: [], cut: false, lacks, readAt: Date.now() };
  const selects = names.map(
    (
      view,
    ) => `SELECT connection, state, COALESCE(transfer_out_no, last_transfer_in_no) AS number, date, age_days AS age,
      COALESCE(from_org_name, from_org) AS \`from\`, COALESCE(to_org_name, to_org) AS \`to\`, material, material_name AS materialName,
      unit, sent_qty AS sent, received_qty AS received, lost_qty AS lost,
      excess_qty AS excess, in_transit_qty AS \`left\` FROM ${quoteName(view)}`,
  );
  const readAt = Date.now();
  const rows = await hub
    .lane('goods in transit', AbortSignal.timeout(TIME_TO_READ))
    .rows<InTransit>(`${selects.join(' UNION ALL ')} ORDER BY age DESC, number, material LIMIT ${MOST_IN_TRANSIT + 1}`);
  const kept = rows.slice(0, MOST_IN_TRANSIT).map((row) => ({ ...row, age: Number(row.age) }));
  return { rows: kept, cut: rows.length > kept.length, readAt };
}
