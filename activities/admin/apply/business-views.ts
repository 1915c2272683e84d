// What `apply` does for a business view besides making it: its record in the hub, and the table behind it.
import type { BusinessView } from '../../../strategies/view-model.js';
import type { Sql } from '../../databases/mysql/database.js';
import { runDdl } from '../../databases/mysql/ddl.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { orFault } from '../../runtime/findings.js';
import { readTableShape } from '../../targets/mysql/table-shape.js';
import { whyViewIsRefused } from '../../targets/mysql/view-trial.js';
import { isApplied } from '../../views/dictionary.js';
import { followViews } from '../../views/follow.js';
import { selectsOf } from '../../views/statements.js';
import { createTableOf, defineView, forgetView, standInFor, type StoredView } from '../../views/store.js';
import type { Hub } from './hub.js';
import type { ApplyStep } from './step.js';

export const storedAs = ({ views }: Hub, name: string): StoredView | undefined =>
  views.find((view) => view.name === name);

/** Of a shipped view, the queries that fill its table are tried. */
export async function tryBusinessView(
  db: Sql,
  { select, kept, columns }: BusinessView,
  future: ReadonlyMap<string, string | null>,
): Promise<{ refusal?: string; standIn: string }> {
  // As a derived table, it is also refused for two columns of one name.
  if (!kept) return whyViewIsRefused(db, `SELECT * FROM (${select}) kdflow_own`, future);
  const standIn = standInFor(
    kept,
    columns.map(({ name }) => name),
  );
  for (const query of kept.dataCentres.flatMap((dataCentre) => selectsOf(kept.statements, dataCentre))) {
    const { refusal } = await whyViewIsRefused(db, query, future);
    if (refusal) return { refusal, standIn };
  }
  return { standIn };
}

/** Before the view itself is made. A history's table is never dropped. */
export async function prepareView(hub: Hub, { name, kept }: BusinessView): Promise<void> {
  const { db, config } = hub;
  const stored = storedAs(hub, name);
  const hasTable = !kept || (await readTableShape(db, kept.table)) !== undefined;
  if (isApplied(kept, stored) && hasTable) return;
  const tableOf = (view?: Pick<StoredView, 'kept'>): string | undefined => view?.kept && createTableOf(view.kept);
  if (tableOf(stored) !== tableOf({ kept })) await dropRows(hub, stored?.kept ? stored : { kept });
  await db.transaction((tx) => defineView(tx, config, name, kept));
  if (kept) await runDdl(db, createTableOf(kept));
}

async function dropRows({ db }: Hub, { kept }: Pick<StoredView, 'kept'>): Promise<void> {
  if (kept && !kept.isHistory) await runDdl(db, `DROP TABLE IF EXISTS ${quoteName(kept.table)}`);
}

/** After the view itself has been dropped. */
export async function removeView(hub: Hub, name: string): Promise<void> {
  const stored = storedAs(hub, name);
  if (stored) await dropRows(hub, stored).then(() => forgetView(hub.db, name));
}

/** The names of those that are to be there. A history stays when its strategies have left. */
export const wantedBusinessViews = (hub: Hub): string[] =>
  hub.config.businessViews
    .filter(
      ({ name, unmade }) =>
        unmade.length === 0 || (storedAs(hub, name)?.kept?.isHistory && unmade[0]!.why !== 'nameTaken'),
    )
    .map(({ name }) => name);

/** It fills the new ones, and makes those refuse whose tables are to be reloaded. If it cannot, the workers will. */
export const followAll = ({ db, config }: Hub): ApplyStep => ({
  make: () => orFault(followViews(db, config, { retryNow: true })),
});
