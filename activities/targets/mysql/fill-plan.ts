// Whether a changed config lets its reload read only some fields.
import { isDeepStrictEqual } from 'node:util';
import type { Column, Config, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { fingerprintOf, type AppliedStrategy } from '../../hub/strategies.js';
import type { Fill } from '../../hub/target-state.js';

/** Undefined where every field must be read again. `altered` are the columns that `apply` adds to the table, or widens. */
export function planFill(config: Config, mirror: Mirror, before: AppliedStrategy, altered: string[]): Fill | undefined {
  const { definition: old, targetState } = before;
  // Without dates, nothing shows that a bill has changed. Other sources give every field whatever is asked.
  if (old.kind !== 'mirror' || old.source.type !== 'galaxy' || mirror.source.type !== 'galaxy') return undefined;
  if (mirror.source.changeDates.length === 0) return undefined;

  const { fields, optionalFields, changeDates } = old.source;
  const source = { ...mirror.source, fields, optionalFields, changeDates };
  const hasSameRows = fingerprintOf(config, { ...mirror, source, columns: old.columns }) === before.fingerprint;
  // A row's digest covers every column that it had.
  const keepsColumns = old.columns.every(({ name }) => twinOf(name, mirror));
  const earlier = targetState.filledRevision === before.revision ? { columns: [], layouts: [] } : targetState.fill;
  if (!hasSameRows || !keepsColumns || !earlier) return undefined;

  // `apply` forgets which fields Kingdee withheld, and it may give them by now.
  const withheld = Object.keys({ ...targetState.absent, ...targetState.masked });
  const isDue = (column: Column): boolean =>
    [...earlier.columns, ...altered].some((name) => sameName(name, column.name)) ||
    withheld.includes(column.from) ||
    !isDeepStrictEqual(contentsOf(column), contentsOf(twinOf(column.name, old)));
  return {
    columns: mirror.columns.filter(isDue).map(({ name }) => name),
    layouts: [...earlier.layouts, old.columns.map(({ name }) => name)],
  };
}

const twinOf = (name: string, { columns }: Mirror): Column | undefined =>
  columns.find((column) => sameName(column.name, name));

/** As the hub stores it. */
const contentsOf = (column?: Column): unknown => JSON.parse(JSON.stringify({ ...column, label: undefined }));
