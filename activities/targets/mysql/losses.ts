// How many rows a changed filter would take out of a table. Only Kingdee can say, so its keys are read.
import type { Mirror } from '../../../strategies/model.js';
import { factsOf } from '../../../strategies/query-facts.js';
import { fingerprintOf } from '../../hub/strategies.js';
import { countOf } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { requireCallsForLongJob } from '../../sources/daily-calls.js';
import { sourceOf } from '../../sources/index.js';
import { callsToday } from '../../sources/shared-budget.js';
import { kingdeeOf, type Systems } from '../../systems.js';
import { appliedAs, previousOn, tableNow, type ForeseenLoss, type Planning } from '../planning.js';
import { layoutOf, rowKeyField } from './layout.js';
import { readTableShape } from './table-shape.js';
import { matching } from './table.js';

export async function foreseeLoss(systems: Systems, hub: Planning, mirror: Mirror): Promise<ForeseenLoss | undefined> {
  const { db } = hub;
  const previous = previousOn(hub, mirror);
  const table = tableNow(hub, mirror);
  const shape = previous && mayNarrow(hub, previous, mirror) && (await readTableShape(db, table));
  if (!shape) return undefined;
  const count = `SELECT COUNT(*) FROM ${quoteName(table)}`;
  const held = await countOf(db, count);
  if (held === 0) return undefined;

  const layout = layoutOf(previous, shape);
  const source = sourceOf(systems, mirror, 0, { absentFields: [], rememberAbsent: () => Promise.resolve() });
  const connection = kingdeeOf(systems.config, mirror);
  let staying = 0;
  for await (const { fields, bills } of source.read({}, {}, []).pages) {
    if (connection.callsPerDay) requireCallsForLongJob(systems.config, connection, await callsToday(db, connection));
    const keys = bills.flatMap(({ lines }) => lines.map((line) => String(line[fields.indexOf(rowKeyField(mirror))])));
    await db.session(async (session) => {
      for (const condition of matching(session, layout.columns[layout.rowKey]!, keys)) {
        staying += await countOf(session, `${count} WHERE ${condition}`);
      }
    });
  }
  return staying < held ? { rows: held - staying, of: held } : undefined;
}

function mayNarrow(hub: Planning, previous: Mirror, { source, from }: Mirror): boolean {
  const applied = appliedAs(hub, previous.name);
  const otherTenant = applied && fingerprintOf(hub.config, { ...previous, from }) !== applied.fingerprint;
  const [old, now] = [factsOf(previous.source), factsOf(source)];
  const hasNewCondition = now.conditions.some((one) => !old.conditions.includes(one));
  return otherTenant || hasNewCondition || JSON.stringify(now.inputs) !== JSON.stringify(old.inputs);
}
