// Reads one side of a tie-out for one month. It goes to the mirrors' tables, since a view refuses while a form is missing.
import { DateTime } from 'luxon';
import { offerOf } from '../../../strategies/load/business-views/index.js';
import { quoted } from '../../../strategies/load/business-views/sql.js';
import type { GalaxyConnection, Mirror } from '../../../strategies/model.js';
import type { Lack, SourceTable, ViewDataCentre } from '../../../strategies/view-model.js';
import type { Sql } from '../../databases/mysql/database.js';
import { literal } from '../../databases/mysql/statements.js';
import type { Facts } from '../../views/follow.js';
import { judgeView } from '../../views/lacks.js';
import { selectsOf } from '../../views/statements.js';
import { windowOfMonth } from '../jobs/input.js';
import type { Side } from './definitions.js';

export interface Reading {
  db: Sql;
  month: string;
  connection: GalaxyConnection;
  mirrors: Mirror[];
  facts: Facts;
}

export interface OpenSide {
  /** Without the tables that cannot be read now. */
  dataCentre: ViewDataCentre;
  mirrors: Mirror[];
  lacks: Lack[];
}

export type Sum = Record<'code' | 'name' | 'per' | 'place' | 'one' | 'two', string>;

/** A table with one of these would give wrong sums, so it is taken as missing. */
const UNREADABLE: Lack['why'][] = ['unloaded', 'reloading', 'absent'];

export function openSide({ connection, mirrors, facts }: Reading, side: Side): OpenSide {
  const offer = offerOf(side, connection, mirrors, []);
  const { lacks } = judgeView({ dataCentres: [offer.dataCentre], lacks: offer.lacks, columns: [] }, facts);
  const isReadable = ({ strategy }: SourceTable): boolean =>
    !lacks.some((lack) => UNREADABLE.includes(lack.why) && 'strategy' in lack && lack.strategy === strategy);
  const sources = offer.dataCentre.sources.map((source) => ({ ...source, tables: source.tables.filter(isReadable) }));
  const read = sources.flatMap(({ tables }) => tables.map(({ strategy }) => strategy));
  return {
    dataCentre: { ...offer.dataCentre, sources },
    mirrors: mirrors.filter(({ name }) => read.includes(name)),
    lacks,
  };
}

/** On the table's own columns, so that its index is used. */
function ofMonth(table: SourceTable, month: string): SourceTable {
  const column = (name: string): string => `r.${quoted(table.columns[table.gives[name]![0]!]!)}`;
  const { from, to } = windowOfMonth(month);
  const [year, period] = month.split('-').map(Number);
  const condition = table.gives.period
    ? `${column('period')} = ${literal(month)}`
    : table.gives.year
      ? `${column('year')} = ${year} AND ${column('period_no')} = ${period}`
      : `${column('date')} >= ${literal(from)} AND ${column('date')} < ${literal(to)}`;
  return { ...table, from: `${table.from} AND ${condition}` };
}

/** Each source's rows of the month. What a statement looks up in another source may be of any month. */
export function selectsOfMonth({ dataCentre }: OpenSide, statements: string[], month: string): string[] {
  return dataCentre.sources.flatMap((own) => {
    const sources = dataCentre.sources.map((source) =>
      source === own
        ? { ...source, tables: source.tables.map((table) => ofMonth(table, month)) }
        : { ...source, isLookup: true },
    );
    return selectsOf(statements, { ...dataCentre, sources });
  });
}

export async function readSums({ db, month }: Reading, open: OpenSide, { statements }: Side): Promise<Sum[]> {
  let sums: Sum[] = [];
  for (const select of selectsOfMonth(open, statements, month)) {
    const rows = await db.rows<Sum>(
      `SELECT COALESCE(code, '') AS code, COALESCE(MAX(name), '') AS name, COALESCE(per, '') AS per,
        COALESCE(place, '') AS place, COALESCE(SUM(one), 0) AS one, COALESCE(SUM(two), 0) AS two
      FROM (${select}) v GROUP BY v.code, v.per, v.place`,
    );
    sums = sums.concat(rows);
  }
  return sums;
}

/** When this month was last read from Kingdee. A sync reads only a report's recent periods. */
export function lastRead({ month, connection, facts }: Reading, { name, source }: Mirror): number {
  const { lastGoodSync = 0, reconciled } = facts.get(name)!.targetState;
  const recent = source.type === 'report' && source.periods?.recent;
  if (!recent) return lastGoodSync;
  const synced = DateTime.fromMillis(lastGoodSync, { zone: connection.timeZone });
  const firstRecent = synced
    .minus({ months: recent - 1 })
    .toISODate()!
    .slice(0, 7);
  return month >= firstRecent ? lastGoodSync : (reconciled?.all ?? 0);
}
