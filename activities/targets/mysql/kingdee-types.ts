// A new column that the config gives no type gets Kingdee's. From then on, the table keeps it.
import type { Column, ColumnType, Mirror } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { adapterOf } from '../../sources/index.js';
import type { Systems } from '../../systems.js';
import { retyped } from './column-types.js';
import { readTableShape } from './table-shape.js';

/** Kingdee's dates may hold a time of day, and 0 is a value unless the config says that it is an id. */
const SAFER: Partial<Record<ColumnType, ColumnType>> = { date: 'datetime', id: 'integer' };

export async function withKingdeeTypes(systems: Systems, mirror: Mirror): Promise<Mirror> {
  const [{ untyped = [] }, { readTypes }] = [mirror, adapterOf(systems, mirror, 0)];
  if (!readTypes || untyped.length === 0) return mirror;
  const shape = await readTableShape(systems.hub, mirror.table);
  // The metadata does not describe what is read through a reference.
  const asked = mirror.columns.filter(
    ({ name, from }) => untyped.includes(name) && !shape?.columns.has(name.toLowerCase()) && !from.includes('.'),
  );
  if (asked.length === 0) return mirror;

  const typeOf = await orFault(readTypes());
  if (typeOf instanceof Fault) {
    // A user who may not read the metadata never will, and `check` says so.
    if (!typeOf.transient && typeOf.kind !== 'Credentials') return mirror;
    const names = asked.map(({ name }) => name).join(', ');
    const why = `${mirror.name}: The type of ${names} is Kingdee's to say. Give each a \`type\`, or apply again later.`;
    throw new Fault(typeOf.kind, `${why} ${typeOf.message}`, typeOf);
  }
  const indexed = [...mirror.indexes, ...mirror.uniqueKeys].flat();
  const typed = (column: Column): Column => {
    const type = asked.includes(column) ? typeOf(column.from) : undefined;
    if (!type || type === 'text' || (type === 'longtext' && indexed.includes(column.name))) return column;
    return retyped(column, SAFER[type] ?? type);
  };
  return { ...mirror, columns: mirror.columns.map(typed) };
}
