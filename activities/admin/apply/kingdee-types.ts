// A new column that the config gives no type gets Kingdee's. From then on, the table keeps it.
import type { Column, ColumnType, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { fieldBehind } from '../../sources/galaxy/metadata.js';
import type { Systems } from '../../systems.js';
import { retyped } from '../../targets/mysql/column-types.js';
import { readTableShape } from '../../targets/mysql/table-shape.js';

/** Kingdee's dates may hold a time of day, and 0 is a value unless the config says that it is an id. */
const SAFER: Partial<Record<ColumnType, ColumnType>> = { date: 'datetime', id: 'integer' };

export async function withKingdeeTypes(systems: Systems, mirror: Mirror): Promise<Mirror> {
  const { source, untyped = [] } = mirror;
  if (!('form' in source) || untyped.length === 0) return mirror;
  const shape = await readTableShape(systems.hub, mirror.table);
  // The metadata does not describe what is read through a reference.
  const asked = mirror.columns.filter(
    ({ name, from }) => untyped.includes(name) && !shape?.columns.has(name.toLowerCase()) && !from.includes('.'),
  );
  if (asked.length === 0) return mirror;

  const metadata = await orFault(systems.galaxy(mirror.from).metadata(source.form));
  if (metadata instanceof Fault) {
    // A user who may not read the metadata never will, and `check` says so.
    if (!metadata.transient && metadata.kind !== 'Credentials') return mirror;
    const names = asked.map(({ name }) => name).join(', ');
    const why = `${mirror.name}: The type of ${names} is Kingdee's to say. Give each a \`type\`, or apply again later.`;
    throw new Fault(metadata.kind, `${why} ${metadata.message}`, metadata);
  }
  const indexed = [...mirror.indexes, ...mirror.uniqueKeys].flat();
  const typed = (column: Column): Column => {
    const field = asked.includes(column) ? fieldBehind(metadata, column.from) : undefined;
    if (!field || field.reference || !sameName(field.key, column.from)) return column;
    if (field.type === 'text' || (field.type === 'longtext' && indexed.includes(column.name))) return column;
    return retyped(column, SAFER[field.type] ?? field.type);
  };
  return { ...mirror, columns: mirror.columns.map(typed) };
}
