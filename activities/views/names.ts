// kdflow never replaces a table or a view that is not its own.
import type { Config } from '../../strategies/model.js';
import type { Sql } from '../databases/mysql/database.js';
import type { OwnedObject } from '../hub/objects.js';
import type { AppliedStrategy } from '../hub/strategies.js';
import { readTableShape } from '../targets/mysql/table-shape.js';

/** Whether something has this name, and is not a view that this config may make again. `applied` may be of any task queue. */
export async function isAnothers(
  db: Sql,
  { temporal }: Config,
  name: string,
  { objects, applied }: { objects: OwnedObject[]; applied: AppliedStrategy[] },
): Promise<boolean> {
  const existing = await readTableShape(db, name);
  const owned = objects.find((object) => object.name === name);
  const isTheirs = applied.some(
    ({ id, taskQueue, retired }) => id === owned?.strategy && taskQueue !== temporal.taskQueue && !retired,
  );
  return existing !== undefined && !(existing.isView && owned?.kind === 'view' && !isTheirs);
}
