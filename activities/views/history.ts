// A history is taken month by month, and never loses one. Its SQL gives each month that a source can tell of, with a
// `distance`. A month is replaced only by rows that are at least as near to its end.
import { DateTime } from 'luxon';
import { quoted } from '../../strategies/load/business-views/sql.js';
import type { Lack } from '../../strategies/view-model.js';
import { describeLacks } from '../contract/catalogue/views.js';
import { literal } from '../databases/mysql/statements.js';
import { journalEnd } from '../journal/store.js';
import { refusing, tablesOf, type Placed } from './lacks.js';
import { followChanges, type Keeping } from './rows.js';
import { insertOf, listOf, selectsOf, type Bills } from './statements.js';

export const lacksOf = (lacks: Lack[], { dataCentre, source }: Placed): Lack[] =>
  lacks.filter((lack) => lack.connection === dataCentre.connection && lack.source === source.name);

async function takeMonths(keeping: Keeping, placed: Placed, bills?: Bills, since = ''): Promise<void> {
  const { tx, kept, judged, facts } = keeping;
  const { dataCentre, source, table } = placed;
  const readAt = DateTime.fromMillis(facts.get(table.strategy)!.targetState.watermark!.at, {
    zone: dataCentre.timeZone,
  });
  const statement = kept.statements.filter((sql) => sql.includes(`{${source.name}}`));
  const [all] = selectsOf(statement, dataCentre, { bills, readAt: readAt.toFormat('yyyy-MM-dd HH:mm:ss') });
  const select = `SELECT * FROM (${all}) m WHERE m.month >= ${literal(since)}`;
  const connection = literal(dataCentre.connection);
  const own = `${quoted(kept.table)} WHERE connection = ${connection}`;

  const nearer = await tx.arrays(
    `SELECT n.month FROM (SELECT month, MIN(distance) AS distance FROM (${select}) m GROUP BY month) n
    WHERE (n.distance > (SELECT distance FROM ${own} AND month = n.month LIMIT 1)) IS NOT TRUE`,
  );
  if (nearer.length === 0) return;
  const months = listOf(nearer.map(([month]) => String(month)));
  const warning = describeLacks(lacksOf(judged.lacks, placed))[kept.language] || null;
  const values = {
    connection,
    data_centre: literal(dataCentre.digest),
    distance: 'v.distance',
    warning: literal(warning),
  };
  await tx.run(`DELETE FROM ${own} AND month IN (${months})`);
  await tx.run(`${insertOf(kept, select, values)} WHERE v.month IN (${months})`);
}

export async function keepHistory(keeping: Keeping, isNew: boolean): Promise<void> {
  const { tx, kept, judged, facts, state } = keeping;
  for (const { connection, digest } of isNew ? kept.dataCentres : []) {
    const others = listOf(kept.dataCentres.map((other) => other.connection));
    const renamed = `data_centre = ${literal(digest)} AND connection NOT IN (${others})`;
    await tx.run(`UPDATE ${quoted(kept.table)} SET connection = ${literal(connection)} WHERE ${renamed}`);
  }
  for (const placed of tablesOf(kept)) {
    const { dataCentre, source, table } = placed;
    const known = state.sources[table.strategy]!;
    if (refusing(lacksOf(judged.lacks, placed)).length > 0) {
      known.cursor = known.readAt = undefined;
      continue;
    }
    const { id, targetState } = facts.get(table.strategy)!;
    const [before, now] = [isNew ? undefined : known.readAt, targetState.watermark!.at];
    // A source with no months of its own is a snapshot, which is right only for the time at which it was read.
    const hasMonths = source.tables.every(({ linkColumns }) => linkColumns.length > 0);
    const isFollowed =
      hasMonths &&
      before !== undefined &&
      (await followChanges(keeping, placed, (bills) => takeMonths(keeping, placed, bills)));
    if (!isFollowed) known.cursor = await journalEnd(tx, id);
    const monthOf = (time: number): string =>
      DateTime.fromMillis(time, { zone: dataCentre.timeZone }).toFormat('yyyy-MM');
    if (!isFollowed && (hasMonths || before !== now)) await takeMonths(keeping, placed);
    else if (isFollowed && monthOf(before) !== monthOf(now))
      await takeMonths(keeping, placed, undefined, monthOf(before));
    known.readAt = now;
  }
}
